"""Git, another task or the user can delete a file between the look that finds it and the read."""

import os
import shutil
from pathlib import Path

import pytest

from sparetime.workspace.branch.clone import read_refs
from sparetime.workspace.git.repository import Repository
from tests.support.world import git


@pytest.fixture
def shop(world):
    return world.repo()


@pytest.fixture
def vanishing(monkeypatch):
    """Makes a file or a folder go just as it is opened."""
    doomed = []

    def going_first(opening):
        def opened(path, *args, **options):
            if not isinstance(path, int) and Path(path) in doomed:
                doomed.remove(path := Path(path))
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            return opening(path, *args, **options)

        return opened

    monkeypatch.setattr(Path, "open", going_first(Path.open))
    monkeypatch.setattr(os, "scandir", going_first(os.scandir))
    yield doomed.append
    assert not doomed


def test_the_refs_are_read_while_the_agents_git_is_at_work(shop, vanishing):
    (lock := shop / ".git/refs/heads/main.lock").touch()
    vanishing(lock)
    assert read_refs(shop) == dict.fromkeys(("HEAD", "refs/heads/main"), git(shop, "rev-parse", "main"))


@pytest.mark.parametrize("going", ["sparetime", "sparetime/2"])
def test_a_renamed_branch_is_found_while_another_is_deleted(shop, vanishing, going):
    git(shop, "branch", "sparetime/1")
    git(shop, "branch", "sparetime/2")
    git(shop, "branch", "--move", "sparetime/1", "mine")
    vanishing(shop / ".git/logs/refs/heads" / going)
    assert Repository(shop).renamed_from("sparetime/1") == ["mine"]


def test_a_branch_that_its_task_is_giving_up_has_no_owner(shop, vanishing):
    claim = Repository(shop).claim_file("sparetime/1")
    claim.parent.mkdir(parents=True)
    claim.write_text("a task")
    vanishing(claim)
    assert Repository(shop).owner_of("sparetime/1") == ""
