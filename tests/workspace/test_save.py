import os
import shutil

import pytest

from sparetime.claude.reserved import PLACEHOLDERS, RESERVED
from sparetime.errors import Conflict
from sparetime.workspace.protocol import FileChange, Work
from tests.workspace.kit import diff, merge, save


def test_commits_and_edits_are_saved_once_and_work_can_go_on(project, task):
    workspace, agent, start = task()
    agent.commit({"a.txt": "committed"}, "The agent's own")
    agent.write({"b.txt": None, "new.txt": "new", "build/out": "ignored"})
    tip = save(workspace, "--amend $(title)")
    assert save(workspace, "Again") == tip == project.git("rev-parse", "sparetime/1")
    assert project.git("log", "--format=%s", f"{start}..{tip}") == "--amend $(title)\nThe agent's own"
    assert project.tracked(tip) == {".gitignore", "a.txt", "new.txt", "src/c.txt"}
    agent.commit({"new.txt": "newer"})
    assert project.git("show", f"{save(workspace, 'More')}:new.txt") == "newer"
    project.git("merge-base", "--is-ancestor", tip, "sparetime/1")


def test_a_task_that_changes_nothing_leaves_no_branch(project, task):
    workspace, agent, start = task()
    agent.git("commit", "--allow-empty", "-m", "Nothing")
    assert save(workspace, "Work") is None
    agent.write({"build/.cache/x": "x"})
    (workspace.root / "build/.cache").chmod(0o500)
    workspace.remove()
    assert (project.branches(), diff(workspace, start), workspace.home.exists()) == (["main"], "", False)


def test_the_diff_has_unsaved_edits_and_outlasts_the_workspace(project, task):
    workspace, agent, start = task()
    agent.write({"a.txt": "1\n2\n", "b.txt": None, "src/c.txt": None, "moved.txt": "c\n", "x.bin": b"\0\1"})
    before = agent.contents()
    expected = [
        FileChange("a.txt", "modified", 2, 1),
        FileChange("b.txt", "deleted", 0, 1),
        FileChange("moved.txt", "renamed", 0, 0, old_path="src/c.txt"),
        FileChange("x.bin", "added", 0, 0, binary=True),
    ]
    assert workspace.changes(start) == expected
    patch = diff(workspace, start)
    assert "-a\n+1\n+2\n" in patch
    assert (agent.contents(), project.branches()) == (before, ["main"])
    tip = save(workspace, "Work")
    workspace.remove()
    assert (workspace.changes(start), diff(workspace, start)) == (expected, patch)
    merge(workspace)
    assert workspace.patch(Work(start, tip)).text == patch


@pytest.mark.parametrize("move", [("-b", "other", "main"), ("--detach", "main"), ("--orphan", "new")])
def test_an_agent_that_leaves_its_branch_loses_no_files(project, task, move):
    workspace, agent, _ = task()
    agent.commit({"first": "1"})
    agent.git("checkout", "-q", *move)
    agent.commit({"second": "2"})
    agent.write({"third": "3"})
    tip = save(workspace, "Work")
    assert project.tracked(tip) >= {"first", "second", "third", "a.txt"}
    assert save(workspace, "Again") == tip


def test_side_branches_and_the_stash_come_back_for_a_follow_up(project, task):
    workspace, agent, _ = task()
    agent.git("checkout", "-qb", "idea")
    agent.commit({"idea": "1"})
    agent.git("checkout", "-q", "sparetime/1")
    agent.write({"a.txt": "stashed"})
    agent.git("stash")
    assert save(workspace, "Work") is None
    workspace.remove()
    workspace.open(RESERVED)
    agent.git("stash", "pop")
    assert (agent.git("show", "idea:idea"), agent.read("a.txt")) == ("1", "stashed")


@pytest.mark.parametrize("damage", ["deleted", "objects", "HEAD", "link"])
def test_a_broken_clone_loses_no_files_and_is_mended(project, task, damage):
    workspace, agent, _ = task()
    agent.commit({"first": "1"})
    agent.write({"second": "2"})
    dir = workspace.root / ".git"
    if damage == "HEAD":
        agent.write({".git/HEAD": "nonsense"})
    elif damage == "objects":
        for folder in dir.glob("objects/??"):
            shutil.rmtree(folder)
    else:
        shutil.rmtree(dir)
    if damage == "link":
        dir.symlink_to(project.path / ".git")
    assert project.tracked(save(workspace, "Work")) >= {"first", "second"}
    assert not workspace.open(RESERVED).fresh
    assert agent.git("status", "--porcelain", "--branch") == "## sparetime/1"
    assert project.git("status", "--porcelain", "--branch") == "## main"


def test_the_users_commits_on_the_branch_are_kept_and_reach_the_agent(project, task):
    workspace, agent, start = task()
    agent.write({"a.txt": "agent"})
    save(workspace, "Work")
    project.git("checkout", "-q", "sparetime/1")
    project.commit({"b.txt": "user"})
    project.git("checkout", "-q", "main")
    agent.write({"more": "unsaved"})
    workspace.open(RESERVED)
    assert (agent.read("b.txt"), agent.read("more")) == ("user", "unsaved")
    assert {change.path for change in workspace.changes(start)} == {"a.txt", "b.txt", "more"}


def test_a_branch_that_the_user_has_checked_out_does_not_move(project, task):
    workspace, agent, start = task()
    agent.write({"a.txt": "one"})
    first = save(workspace, "Work")
    project.git("checkout", "-q", "sparetime/1")
    agent.write({"a.txt": "two"})
    second = save(workspace, "More")
    workspace.remove()
    assert (project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")) == (first, "")
    assert "+two" in diff(workspace, start)
    with pytest.raises(Conflict, match="checked out"):
        workspace.discard()
    project.git("checkout", "-q", "main")
    workspace.open(RESERVED)
    assert save(workspace, "Nothing new") == second == project.git("rev-parse", "sparetime/1")
    assert project.branches() == ["main", "sparetime/1"]
    workspace.discard()
    assert (project.branches(), workspace.home.exists()) == (["main"], False)


def test_conflicting_commits_of_the_user_and_the_task_both_survive(project, task):
    workspace, agent, _ = task()
    project.git("checkout", "-qb", "sparetime/1")
    project.commit({"a.txt": "user"})
    project.git("checkout", "-q", "main")
    agent.write({"a.txt": "agent"})
    save(workspace, "Work")
    assert project.git("show", "sparetime/1:a.txt") == "user"
    assert project.git("show", "sparetime/1-next:a.txt") == "agent"
    with pytest.raises(Conflict, match="Merge sparetime/1-next into sparetime/1"):
        merge(workspace)


def test_placeholders_stay_out_but_real_files_of_those_names_count(project, task):
    project.commit({".bashrc": "tracked", ".vscode/a.json": "{}"})
    workspace, agent, start = task(subdir="src")
    for path in (folder / name for folder in (workspace.root, workspace.cwd) for name in PLACEHOLDERS):
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.touch(0o444)
    assert (agent.git("status", "--porcelain"), diff(workspace, start)) == ("", "")
    agent.write({".profile": None})
    agent.write({".bashrc": "edited", ".vscode/b.json": "{}", ".profile": "real"})
    save(workspace, "Work")
    assert {change.path for change in workspace.changes(start)} == {".bashrc", ".vscode/b.json", ".profile"}


def test_the_users_ignores_apply_unless_the_agent_commits_the_file(project, task, user_home):
    user_home.write({".config/git/ignore": "*.swp\n"})
    project.write({".git/info/exclude": "*.local"})
    workspace, agent, start = task()
    agent.write({"a.swp": "1", "a.local": "2", "build/wanted": "3"})
    assert (agent.git("status", "--porcelain"), save(workspace, "Work")) == ("", None)
    agent.git("add", "-f", "build/wanted")
    agent.git("commit", "-m", "Add it")
    assert [change.path for change in workspace.changes(start)] == ["build/wanted"]


def test_odd_names_and_bytes_arrive_unchanged(project, task):
    names = ["-rf", "new\nline", 'q"\\', ":(top)*", "tab\there", "ünï ", os.fsdecode(b"latin\xe9")]
    workspace, agent, start = task()
    agent.write(dict.fromkeys(names, b"caf\xe9\r\n"))
    assert diff(workspace, start).encode().count(b"+caf") == len(workspace.changes(start)) == len(names)
    merge(workspace)
    assert {(project.path / name).read_bytes() for name in names} == {b"caf\xe9\r\n"}
    assert project.git("status", "--porcelain") == ""


def test_files_folders_and_links_can_replace_each_other(project, task):
    workspace, agent, _ = task()
    shutil.rmtree(workspace.root / "src")
    agent.write({"a.txt": None, "a.txt/c.txt": "now a folder", "b.txt": None})
    (workspace.root / "src").symlink_to("a.txt")
    os.mkfifo(workspace.root / "b.txt")
    merge(workspace)
    assert project.tracked("main") == {".gitignore", "a.txt/c.txt", "src"}
    assert (project.read("src/c.txt"), project.git("status", "--porcelain")) == ("now a folder", "")


def test_a_nested_repository_is_saved_as_files(project, task, folder):
    workspace, agent, _ = task()
    for path in ("committed", "loose", "loose/deeper"):
        nested = folder(workspace.root / path)
        nested.git("init", "-q")
        nested.commit({"x": "1"})
        if path == "committed":
            agent.commit({})
    added = project.tracked(save(workspace, "Work")) - project.tracked("main")
    assert added == {"committed/x", "loose/x", "loose/deeper/x"}


def test_files_from_before_a_rule_on_line_endings_change_only_if_the_task_changes_them(project, task):
    project.commit({"one.txt": "1\r\n", "two.txt": "2\r\n", 'th"ree.txt': "3\r\n"})
    project.write({".gitattributes": "*.txt text\n"})
    project.git("add", ".gitattributes")
    project.git("commit", "-qm", "Set the rule")
    workspace, agent, start = task()
    agent.write({'th"ree.txt': "3\r\n"})
    assert save(workspace, "Nothing") is None
    agent.git("add", "--renormalize", "one.txt")
    agent.git("commit", "-qm", "Normalise")
    assert [change.path for change in workspace.changes(start)] == ["one.txt"]


def test_what_tools_install_stays_out_unless_the_project_tracks_it(project, finished):
    project.commit({"vendored/node_modules/old/index.js": "old"})
    installed = ["env/pyvenv.cfg", "env/lib/a.py", "src/__pycache__/c.cpython-311.pyc", "node_modules/a/a.js"]
    wanted = ["vendored/node_modules/.package-lock.json", "fixture/node_modules/a/a.js", "environment.py"]
    _, tip = finished(dict.fromkeys([*installed, "node_modules/.package-lock.json", *wanted], "x"))
    assert project.tracked(tip) - project.tracked("main") == set(wanted)
