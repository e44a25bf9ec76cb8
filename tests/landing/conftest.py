import pytest

from tests.workspace.conftest import branch, finished, folder, project, task, unborn, user_home

__all__ = ["branch", "finished", "folder", "project", "task", "unborn", "user_home"]


@pytest.fixture
def core(world):
    return world.core


@pytest.fixture
def shop(world):
    return world.repo()
