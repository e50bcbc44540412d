import pytest

from tests.workflow.folder import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(scope="session")
def computed_once(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("computed"))
    folder.compute()
    return folder


@pytest.fixture
def computed(computed_once, tmp_path):
    return computed_once.copy_to(tmp_path)
