import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sparetime.claude.reserved import RESERVED
from sparetime.errors import Conflict, NotFound
from sparetime.workspace.protocol import Parent, Work
from tests.workspace.kit import diff, merge, save, work_of


def test_a_whole_task_leaves_the_checkout_index_and_other_branches_alone(project, task):
    project.write({"a.txt": "staged\n"})
    project.git("add", "a.txt")
    project.write({"b.txt": "edited\n", "notes": "untracked"})
    ours = (".git/objects", ".git/sparetime", ".git/refs/sparetime")
    ours += (".git/refs/heads/sparetime", ".git/logs/refs/heads/sparetime")
    before = project.contents(but=ours)
    workspace, agent, start = task()
    assert agent.read("a.txt") == "a\n"
    agent.commit({"a.txt": "agent\n"})
    agent.git("update-ref", "refs/heads/main", "HEAD")
    diff(workspace, start)
    save(workspace, "Work")
    workspace.remove()
    assert project.contents(but=ours) == before
    assert project.git("show", "sparetime/1:a.txt") == "agent"
    assert not workspace.home.exists()


def test_the_clone_is_private_and_has_the_users_identity_and_remote(project, task):
    project.git("config", "user.name", 'Local "Name"')
    project.git("remote", "add", "origin", "https://me:token@example.invalid/a.git")
    workspace, agent, _ = task()
    assert workspace.root.name == "my project"
    assert agent.git("status", "--porcelain", "--branch") == "## sparetime/1"
    assert agent.git("config", "user.name") == 'Local "Name"'
    assert agent.git("remote", "get-url", "origin") == "https://example.invalid/a.git"
    assert all(file.stat().st_nlink == 1 for file in workspace.root.rglob("*") if file.is_file())
    shutil.rmtree(workspace.root / ".git/objects")
    project.git("fsck", "--strict")


def test_without_an_identity_there_is_a_fallback(project, task, user_home):
    user_home.write({".gitconfig": "[commit]\ngpgSign = true\n[gpg]\nprogram = false\n"})
    workspace, agent, _ = task()
    agent.commit({"a.txt": "1"})
    agent.write({"b.txt": "2"})
    assert project.git("log", "-2", "--format=%an", save(workspace, "Work")) == "Sparetime\nSparetime"


def test_reopening_keeps_unsaved_edits_and_clears_a_stale_lock(project, task):
    workspace, agent, start = task()
    agent.write({"a.txt": "unsaved", ".git/index.lock": ""})
    project.commit({"b.txt": "later"})
    assert workspace.open(RESERVED) == (start, False)
    assert agent.git("status", "--porcelain") == " M a.txt"
    agent.git("add", "-A")


def test_a_half_built_workspace_is_built_again(project, branch, folder):
    workspace = branch()
    folder(workspace.root).write({"a.txt": "torn", "junk": ""})
    assert workspace.open(RESERVED).fresh
    assert folder(workspace.root).git("status", "--porcelain") == ""


def test_a_follow_up_comes_back_from_the_branch(project, task):
    workspace, agent, start = task()
    agent.write({"a.txt": "first"})
    save(workspace, "Work")
    workspace.remove()
    project.commit({"b.txt": "later"})
    assert workspace.open(RESERVED) == (start, True)
    assert (agent.read("a.txt"), agent.read("b.txt")) == ("first", "b\n")
    workspace.remove()
    assert workspace.open(RESERVED).start == start


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_follow_up_after_a_merge_starts_afresh(project, task, by_hand):
    workspace, agent, _ = task()
    agent.write({"a.txt": "first"})
    save(workspace, "Work")
    if by_hand:
        project.git("merge", "sparetime/1")
        project.git("branch", "-d", "sparetime/1")
    else:
        merge(workspace)
    later = project.commit({"b.txt": "later"})
    assert workspace.open(RESERVED) == (later, True)
    assert diff(workspace, later) == ""


def test_a_dependent_task_starts_from_its_parents_and_shows_only_its_own_diff(project, task, finished):
    parents = [finished({"a.txt": "one"}, 1)[0], finished({"b.txt": "two"}, 2)[0]]
    workspace, agent, start = task(3, parents)
    assert (agent.read("a.txt"), agent.read("b.txt")) == ("one", "two")
    assert save(workspace, "Nothing") is None
    agent.commit({"d.txt": "three"})
    assert [change.path for change in workspace.changes(start)] == ["d.txt"]


def test_a_conflict_between_parents_names_the_files(project, branch, finished):
    parents = [finished({"a.txt": "one"}, 1)[0], finished({"a.txt": "two"}, 2)[0]]
    with pytest.raises(Conflict, match=r"conflict .* in a\.txt"):
        branch(3).open(RESERVED, [Parent(work_of(parent)) for parent in parents])
    assert not branch(3).home.exists()


def test_a_missing_base_or_parent_is_reported(project, branch):
    with pytest.raises(NotFound, match="base topic is gone"):
        branch(base="topic").open(RESERVED)
    with pytest.raises(NotFound, match="depends on"):
        branch().open(RESERVED, [Parent(Work("1" * 40, "2" * 40))])


def test_the_agent_starts_in_the_subfolder(project, task):
    workspace, _, _ = task(subdir="src")
    assert (workspace.cwd / "c.txt").exists()


def test_included_files_are_copied_and_never_committed(project, task):
    project.commit({".worktreeinclude": "\ufeff.env\r\nbuild/keep*\r\nnotes\r\n"})
    project.write({".env": "secret", "src/.env": "s", "build/keep 1": "k", "build/big": "b", "notes": "n"})
    workspace, agent, start = task()
    assert set(agent.contents(but=".git/")) - project.tracked("main") == {".env", "src/.env", "build/keep 1"}
    agent.write({".gitignore": ""})
    agent.git("add", "-f", ".env")
    agent.commit({"a.txt": "work"})
    tip = save(workspace, "Work")
    assert set(project.git("log", "--format=", "--name-only", f"{start}..{tip}").split()) == {
        ".gitignore",
        "a.txt",
    }
    assert save(workspace, "Again") == tip


def test_shallow_and_sha256_repositories_work(project, folder, task):
    project.commit({"a.txt": "2"})
    shallow, modern = folder("shallow"), folder("modern")
    shallow.git("clone", "-q", "--depth=1", project.path.as_uri(), ".")
    modern.git("init", "-q", "--object-format=sha256")
    modern.commit({"a.txt": "a"})
    for id, repo in enumerate((shallow, modern)):
        workspace, agent, _ = task(id, repo=repo.path)
        agent.commit({"a.txt": "3"})
        agent.git("log")
        merge(workspace)
        assert repo.read("a.txt") == "3"


WORK = """
import sys
from pathlib import Path
from sparetime.workspace.branch.workspace import Branch
from sparetime.claude.reserved import RESERVED
repo, name, home, owner = sys.argv[1:]
workspace = Branch(repo=Path(repo), name=name, base="origin/main", home=Path(home), owner=owner).claimed()
workspace.open(RESERVED)
(workspace.root / "a.txt").write_text(workspace.name)
workspace.save("Work")
"""


def test_eight_tasks_open_at_once_from_threads_and_processes(project, branch):
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")

    def work(id):
        workspace = branch(id, base="origin/main")
        if id % 2:
            subprocess.run(
                [sys.executable, "-c", WORK, project.path, workspace.name, workspace.home, workspace.owner],
                check=True,
            )
        else:
            workspace.open(RESERVED)
            (workspace.root / "a.txt").write_text(workspace.name)
            save(workspace, "Work")
        return workspace.name

    with ThreadPoolExecutor(8) as pool:
        names = list(pool.map(work, range(8)))
    assert project.branches() == ["main", *names]
    assert [project.git("show", f"{name}:a.txt") for name in names] == names


def test_a_partial_clone_that_lacks_files_is_refused_with_the_way_forward(project, folder, task):
    project.git("config", "uploadpack.allowFilter", "true")
    partial = folder("partial")
    partial.git("clone", "-q", "--filter=blob:none", "--no-checkout", project.path.as_uri(), ".")
    with pytest.raises(Conflict, match=r"partial clone.*--in-place"):
        task(repo=partial.path)
    partial.git("checkout", "-q", "main")
    assert task(repo=partial.path)[1].read("src/c.txt") == "c\n"


def test_a_branch_in_the_way_of_the_tasks_is_named_before_any_work(project, task):
    project.git("branch", "sparetime")
    with pytest.raises(Conflict, match="git branch -m sparetime"):
        task()
