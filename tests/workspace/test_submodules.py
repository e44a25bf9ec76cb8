import shutil

import pytest

from sparetime.claude.reserved import RESERVED
from tests.workspace.kit import merge, save


@pytest.fixture
def library(project, folder):
    """The user's copy of a submodule whose remote is gone."""
    upstream = folder("upstream")
    upstream.git("init", "-q", "--template=")
    upstream.commit({"lib.txt": "1"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", upstream.path, "vendor/lib")
    project.commit({})
    shutil.rmtree(upstream.path)
    return folder(project.path / "vendor/lib")


def test_submodules_are_populated_from_the_users_copies(library, task):
    workspace, agent, _ = task()
    assert (agent.read("vendor/lib/lib.txt"), agent.git("status", "--porcelain")) == ("1", "")
    assert all(path.is_dir() for path in workspace.readable())
    assert len(workspace.readable()) == 2
    assert (save(workspace, "Nothing"), library.branches()) == (None, ["main"])


def test_edits_in_a_submodule_go_to_a_branch_there(project, library, task):
    workspace, agent, _ = task()
    agent.write({"vendor/lib/lib.txt": "2"})
    tip = save(workspace, "Work")
    assert save(workspace, "Again") == tip
    workspace.remove()
    assert project.git("rev-parse", f"{tip}:vendor/lib") == library.git("rev-parse", "sparetime/1")
    workspace.open(RESERVED)
    assert (agent.read("vendor/lib/lib.txt"), library.read("lib.txt")) == ("2", "1")
    workspace.discard()
    assert library.branches() == ["main"]


@pytest.mark.parametrize("dry_run", [False, True])
def test_merged_submodule_edits_are_one_update_away(project, library, finished, dry_run):
    workspace, _ = finished({"vendor/lib/lib.txt": "2"}, dry_run=dry_run)
    merge(workspace)
    project.git("submodule", "update", "--no-fetch")
    assert (library.read("lib.txt"), project.git("status", "--porcelain")) == ("2", "")


def test_files_in_an_unpopulated_submodule_are_saved_as_files(project, library, finished):
    project.git("submodule", "deinit", "--all")
    _, tip = finished({"vendor/lib/new": "n"})
    assert "vendor/lib/new" in project.tracked(tip)


def test_a_submodule_that_the_agent_fetched_is_set_aside(project, library, task, folder):
    project.git("submodule", "deinit", "--all")
    workspace, _, _ = task()
    fetched = folder(workspace.root / "vendor/lib")
    fetched.git("init", "-q")
    fetched.write({"edit": "e"})
    save(workspace, "Work")
    [kept] = workspace.remove()
    assert (kept / "edit").read_text() == "e"


def test_placeholders_do_not_replace_an_unpopulated_submodule(project, task):
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},.claude")
    project.git("commit", "-qm", "Share settings")
    workspace, _, _ = task()
    (workspace.root / ".gitmodules").touch(0o444)
    (workspace.root / ".claude/hooks").mkdir()
    assert save(workspace, "Nothing") is None
    workspace.open(RESERVED)
    assert {path.name for path in workspace.root.glob(".*")} == {".claude", ".git", ".gitignore"}
    assert save(workspace, "Nothing") is None
