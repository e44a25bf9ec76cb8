"""Sparetime's git calls run nothing that an agent could have written."""

import pytest

from sparetime.claude.reserved import RESERVED
from tests.workspace.kit import diff, merge, save

HOOKS = ("pre-commit", "post-commit", "post-merge", "post-checkout", "pre-push", "post-index-change")


@pytest.fixture
def marker(tmp_path):
    return tmp_path / "ran"


def plant(folder, marker, *paths):
    for path in paths:
        folder.write({path: f"#!/bin/sh\necho $0 >> '{marker}'\ncat\n"})
        (folder.path / path).chmod(0o755)


def test_nothing_in_the_clone_or_a_nested_repository_runs(project, task, folder, marker):
    workspace, agent, start = task()
    nested = folder(workspace.root / "nested")
    nested.git("init", "-q")
    nested.commit({"x": "1"})
    agent.commit({"a.txt": "1"})
    for repo in (agent, nested):
        plant(repo, marker, ".git/run", *(f".git/hooks/{hook}" for hook in HOOKS))
        for key in ("core.fsmonitor", "filter.x.clean", "diff.x.textconv", "uploadpack.packObjectsHook"):
            repo.git("config", key, f"'{repo.path}/.git/run'")
        repo.write({".gitattributes": "* filter=x diff=x", "x": "2"})
    assert "nested/x" in diff(workspace, start)
    save(workspace, "Work")
    workspace.open(RESERVED)
    merge(workspace)
    assert not marker.exists()


def test_the_users_settings_that_point_at_project_files_do_not_run(project, task, folder, marker):
    remote = folder("remote.git")
    remote.git("init", "-q", "--bare")
    project.git("remote", "add", "origin", remote.path)
    project.commit({"a.txt": "1\n2\n3\n4\n"})
    workspace, agent, start = task()
    project.commit({"a.txt": "user\n2\n3\n4\n"})
    for key in ("core.fsmonitor", "merge.x.driver", "diff.x.command"):
        project.git("config", "--global", key, "./run")
    project.git("config", "core.hooksPath", ".husky")
    plant(agent, marker, "run", *(f".husky/{hook}" for hook in (*HOOKS, "reference-transaction")))
    agent.write({".gitattributes": "* merge=x diff=x", "a.txt": "1\n2\n3\nagent\n"})
    diff(workspace, start)
    merge(workspace)
    workspace, agent, _ = task(2)
    agent.write({"b.txt": "more"})
    save(workspace, "Work")
    workspace.push()
    merge(workspace)
    assert (project.read("a.txt"), marker.exists()) == ("user\n2\n3\nagent\n", False)


def test_inherited_git_variables_are_ignored(project, finished, monkeypatch, marker):
    with monkeypatch.context() as patch:
        for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_AUTHOR_NAME"):
            patch.setenv(name, str(marker))
        merge(finished({"a.txt": "agent"})[0])
    assert (project.git("log", "-1", "--format=%an"), project.read("a.txt")) == ("Test", "agent")


@pytest.mark.parametrize("leave_branch", [False, True])
def test_settings_that_exist_only_in_a_commit_do_not_reach_a_dependent_task(project, task, leave_branch):
    (project.path / ".agent").symlink_to("src")
    project.commit({})
    workspace, agent, _ = task()
    planted = [".claude/settings.json", ".mcp.json", "src/sparetime.toml"]
    agent.write(dict.fromkeys(planted, "{}"))
    agent.git("add", "-f", *planted)
    agent.commit({"honest": "1"})
    if leave_branch:
        agent.git("checkout", "-q", "--detach", "main")
    else:
        agent.write(dict.fromkeys(planted))
    save(workspace)
    _, child, _ = task(2, [workspace])
    assert set(child.contents(but=".git/")) - project.tracked("main") == {"honest"}
