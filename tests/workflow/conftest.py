import pytest

from tests.workflow.folder import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def computed(folder):
    folder.compute()
    return folder
