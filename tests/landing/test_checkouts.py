import pytest

from sparetime.errors import Conflict, Unavailable
from tests.workspace.kit import merge


def test_a_fast_forward_keeps_unrelated_edits_and_staged_state(project, finished):
    workspace, tip = finished({"a.txt": "agent", "src/c.txt": None, "d/new": "n"})
    project.write({"b.txt": "staged"})
    project.git("add", "b.txt")
    project.write({"b.txt": "edited", "notes": "untracked"})
    assert merge(workspace) == (tip, "main")
    assert project.git("status", "--porcelain") == "MM b.txt\n?? notes"
    assert (project.read("a.txt"), project.git("show", ":b.txt")) == ("agent", "staged")
    assert (project.branches(), (project.path / "src").exists()) == (["main"], False)
    with pytest.raises(Conflict, match="nothing to merge"):
        merge(workspace)


def test_a_base_that_moved_gets_a_merge_commit(project, finished):
    workspace, tip = finished({"a.txt": "agent"})
    later = project.commit({"b.txt": "later"})
    merge(workspace)
    assert project.git("log", "-1", "--format=%P %s") == f"{later} {tip} Merge task 1: Do it"


def test_a_conflict_changes_nothing(project, finished):
    workspace, _ = finished({"a.txt": "agent", "b.txt": "agent"})
    project.commit({"a.txt": "user"})
    before = project.contents()
    with pytest.raises(Conflict, match=r"conflict in a\.txt\."):
        merge(workspace)
    assert project.contents() == before


@pytest.mark.parametrize(
    ("edit", "staged"),
    [
        ({"a.txt": "user"}, False),
        ({"a.txt": "user"}, True),
        ({"a.txt": None}, False),
        ({"b.txt": "user"}, False),
        ({"d/new": "user"}, False),
        ({"d": "a file where a folder goes"}, False),
        ({"d/new/inside": "a folder where a file goes"}, False),
        ({".git/MERGE_HEAD": ""}, False),
    ],
)
def test_edits_in_the_way_change_nothing(project, finished, edit, staged):
    workspace, _ = finished({"a.txt": "agent", "b.txt": None, "d/new": "agent"})
    project.write(edit)
    if staged:
        project.git("add", "a.txt")
        project.write({"a.txt": "a\n"})
    before = project.contents()
    with pytest.raises(Conflict, match="then try again"):
        merge(workspace)
    assert project.contents() == before


def test_a_failure_at_the_last_step_puts_the_checkout_back(project, finished):
    workspace, _ = finished({"a.txt": "agent", "b.txt": None, "d/new": "agent"})
    project.write({".git/refs/heads/main.lock": ""})
    before = project.contents(but=".git/")
    with pytest.raises(Unavailable, match=r"main\.lock"):
        merge(workspace)
    assert (project.contents(but=".git/"), project.git("status", "--porcelain")) == (before, "")


def test_only_the_checkout_of_the_base_is_updated(project, finished, folder):
    project.git("checkout", "-qb", "topic")
    merge(finished({"a.txt": "one"}, 1)[0])
    linked = folder("linked")
    project.git("worktree", "add", "-q", linked.path, "main")
    merge(finished({"b.txt": "two"}, 2)[0])
    assert (linked.read("a.txt"), linked.read("b.txt"), project.read("a.txt")) == ("one", "two", "a\n")
    merge(finished({"b.txt": "three"}, 3, repo=linked.path)[0])
    assert linked.read("b.txt") == "three"
    assert linked.git("status", "--porcelain") == project.git("status", "--porcelain") == ""


def test_a_remote_base_lands_on_the_local_branch_of_that_name(project, finished):
    project.git("update-ref", "refs/remotes/origin/topic", "HEAD")
    workspace, tip = finished({"a.txt": "agent"}, base="origin/topic")
    assert merge(workspace) == (tip, "topic")
    assert project.read("a.txt") == "a\n"


def test_a_tag_lands_on_the_current_branch_if_that_contains_it(project, finished):
    project.git("tag", "v1")
    workspace, tip = finished({"a.txt": "agent"}, base="v1")
    project.git("checkout", "-q", "--detach")
    with pytest.raises(Conflict, match="not a branch"):
        merge(workspace)
    project.git("checkout", "-q", "main")
    assert merge(workspace) == (tip, "main")


def test_a_repository_without_commits_starts_from_its_files(unborn, finished):
    unborn.write({"a.txt": "a", "b.txt": "b", "gone": "g", "kept": "k"})
    unborn.git("add", "a.txt", "kept")
    one, _ = finished({"a.txt": "one", "gone": None}, 1)
    unborn.write({"later": "l"})
    two, _ = finished({"b.txt": "two"}, 2)
    merge(one)
    assert unborn.git("status", "--porcelain") == "?? later"
    merge(two)
    assert unborn.contents(but=".git/") == {"a.txt": b"one", "b.txt": b"two", "kept": b"k", "later": b"l"}


def test_files_left_out_of_the_users_first_commit_stay(unborn, finished):
    unborn.write({"a.txt": "a", "notes": "n"})
    workspace, _ = finished({"a.txt": "agent"})
    unborn.git("add", "a.txt")
    unborn.git("commit", "-m", "First")
    merge(workspace)
    assert (unborn.read("a.txt"), unborn.git("status", "--porcelain")) == ("agent", "?? notes")


def test_an_untracked_subfolder_comes_along(project, task):
    project.write({"new/app/x": "x", "new/app/y": "y", "elsewhere": "e"})
    workspace, agent, start = task(subdir="new/app")
    assert not (workspace.root / "elsewhere").exists()
    agent.write({"new/app/x": "agent"})
    assert [change[:2] for change in workspace.changes(start)] == [("new/app/x", "modified")]
    project.write({"new/app/y": "user"})
    merge(workspace)
    assert project.read("new/app/x") == "agent"
    assert project.git("status", "--porcelain") == " M new/app/y\n?? elsewhere"


@pytest.mark.parametrize("index", ["--no-sparse-index", "--sparse-index"])
def test_files_outside_a_sparse_checkout_are_merged_and_stay_outside(project, finished, index):
    project.commit({"src/d.txt": "d"})
    workspace, tip = finished({"a.txt": "agent", "src/c.txt": "agent", "src/d.txt": None})
    project.git("sparse-checkout", "set", index, "docs")
    assert merge(workspace)[0] == tip
    assert (project.read("a.txt"), project.git("status", "--porcelain")) == ("agent", "")
    assert not (project.path / "src").exists()


def test_modes_are_no_edits_on_a_disk_that_does_not_keep_them(project, finished):
    project.git("config", "core.fileMode", "false")
    (project.path / "a.txt").chmod(0o777)
    merge(finished({"a.txt": "agent"})[0])
    assert (project.read("a.txt"), project.git("status", "--porcelain")) == ("agent", "")
