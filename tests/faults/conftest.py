from tests.workflow.conftest import computed, computed_once, folder

__all__ = ["computed", "computed_once", "folder"]
