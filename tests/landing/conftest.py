from tests.workspace.conftest import branch, finished, folder, project, task, unborn, user_home

__all__ = ["branch", "finished", "folder", "project", "task", "unborn", "user_home"]
