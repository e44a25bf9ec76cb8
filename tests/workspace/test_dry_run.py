import os

import pytest

from sparetime.claude.reserved import RESERVED
from sparetime.errors import Conflict
from sparetime.landing.folder import change_folder
from sparetime.workspace.copy import Copy
from tests.workspace.kit import merge, save


def test_a_private_branch_leaves_no_trace_until_it_is_merged(project, task):
    project.git("remote", "add", "origin", "../remote.git")
    before = project.contents()
    workspace, agent, start = task(dry_run=True)
    assert agent.git("remote") == ""
    agent.commit({"a.txt": "one"})
    save(workspace, "Work")
    workspace.remove()
    assert workspace.open(RESERVED) == (start, True)
    agent.commit({"b.txt": "two"})
    save(workspace, "More")
    workspace.remove()
    assert [change.path for change in workspace.changes(start)] == ["a.txt", "b.txt"]
    with pytest.raises(Conflict, match="never pushed"):
        workspace.push()
    assert project.contents() == before
    merge(workspace)
    assert (project.read("a.txt"), project.branches(), workspace.home.exists()) == ("one", ["main"], False)


@pytest.fixture
def plain(folder):
    plain = folder("plain")
    plain.write({"a.txt": "a\r\n", "b.txt": "b", "c.txt": "c", ".gitattributes": "* text=auto"})
    return plain


@pytest.fixture
def copy(plain, tmp_path):
    return Copy(plain.path, tmp_path / "workspaces/1", "uuid")


def test_a_copy_is_applied_only_by_merge(plain, copy, folder):
    (plain.path / "a.txt").chmod(0o600)
    os.mkfifo(plain.path / "pipe")
    before = plain.contents()
    start = copy.open(RESERVED).start
    assert copy.save("Nothing") is None
    agent = folder(copy.root)
    agent.write({"a.txt": "agent\r\n", "b.txt": None, "d/new": "n"})
    assert copy.open(RESERVED) == (start, False)
    assert copy.save("Work") == copy.save("Again")
    copy.remove()
    assert [change.status for change in copy.changes(start)] == ["modified", "deleted", "added"]
    assert copy.open(RESERVED) == (start, True)
    assert agent.read("d/new") == "n"
    assert plain.contents() == before
    plain.write({"c.txt": "user"})
    change_folder(copy, *copy.save("Merge"))
    copy.clear_landed()
    assert plain.contents(but=".git") == {"a.txt": b"agent\r\n", "c.txt": b"user", "d/new": b"n"}
    assert ((plain.path / "a.txt").stat().st_mode & 0o777, copy.root.exists()) == (0o600, False)


def test_a_copy_is_not_applied_over_the_users_edits(plain, copy, folder):
    copy.open(RESERVED)
    folder(copy.root).write({"a.txt": "agent", "b.txt": "agent"})
    plain.write({"b.txt": "user"})
    before = plain.contents()
    with pytest.raises(Conflict, match=r"your changes to b\.txt"):
        change_folder(copy, *copy.save("Merge"))
    copy.discard()
    assert (plain.contents(), copy.home.exists()) == (before, False)


def test_a_copy_leaves_out_sparetimes_own_data(plain):
    plain.write({"data/token": "secret"})
    copy = Copy(plain.path, plain.path / "data/workspaces/1", "uuid")
    copy.open(RESERVED)
    assert sorted(os.listdir(copy.root)) == [".gitattributes", "a.txt", "b.txt", "c.txt"]
