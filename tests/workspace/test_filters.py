"""Git LFS, git-crypt and the user's own filters, with the real programs."""

import hashlib
import os
import shutil

import pytest

from sparetime.claude.reserved import RESERVED
from sparetime.errors import Conflict, Unavailable
from sparetime.workspace.git.remote import mirror, remote_url
from tests.workspace.kit import merge, save

POINTER, CIPHERTEXT = "version https://git-lfs", "\0GITCRYPT"
OLD, NEW = "old\n" * 10, "new\n" * 1000


def stored(repository, name, kind):
    return repository.git("cat-file", "blob", name).startswith(kind)


def everything_in(repository):
    return repository.git("cat-file", "--batch-all-objects", "--batch")


@pytest.fixture
def lfs(project):
    project.git("lfs", "install", "--skip-repo")
    project.commit({".gitattributes": "*.bin filter=lfs -text\n", "data.bin": OLD, "other.bin": "other"})


@pytest.fixture
def crypt(project):
    project.git("crypt", "init")
    project.commit({".gitattributes": "secrets/* filter=git-crypt\n", "secrets/old": "old-secret"})


@pytest.fixture
def remote(project, folder):
    remote = folder("remote.git")
    remote.git("init", "-q", "--bare", "--template=")
    project.git("remote", "add", "origin", remote.path.as_uri())
    project.git("lfs", "push", "origin", "main")
    project.git("push", "-q", "--no-verify", "origin", "main")
    return remote


@pytest.mark.parametrize("storage", [None, "../../large files"])
def test_lfs_files_are_whole_on_disk_and_pointers_in_git(request, project, task, storage):
    if storage:
        project.git("config", "lfs.storage", storage)
    request.getfixturevalue("lfs")
    workspace, agent, _ = task()
    assert (agent.read("data.bin"), agent.git("status", "--porcelain")) == (OLD, "")
    agent.commit({"data.bin": NEW}, "The agent's own commit")
    agent.write({".gitattributes": "*.bin filter=lfs\n*.png filter=lfs\n", "+logo.png": "logo"})
    tip = save(workspace, "Work")
    workspace.remove()
    assert stored(project, f"{tip}:data.bin", POINTER)
    assert stored(project, f"{tip}:+logo.png", POINTER)
    assert project.git("log", "-2", "--format=%s", tip) == "Work\nThe agent's own commit"
    merge(workspace)
    assert (project.read("data.bin"), project.read("+logo.png")) == (NEW, "logo")
    assert project.git("status", "--porcelain") == ""


def test_lfs_content_that_the_user_lacks_stays_a_pointer(project, lfs, task):
    shutil.rmtree(project.path / ".git/lfs/objects")
    workspace, agent, _ = task()
    assert agent.read("data.bin").startswith(POINTER)
    assert save(workspace, "Nothing") is None


def test_a_dry_run_keeps_its_lfs_content_out_of_the_project_until_it_is_merged(project, lfs, finished):
    before = project.contents()
    workspace, _ = finished({"data.bin": NEW}, dry_run=True)
    assert project.contents() == before
    merge(workspace)
    assert project.git("cat-file", "--filters", "main:data.bin") == NEW.strip()


def test_a_stashed_lfs_file_comes_back_for_a_follow_up(lfs, task):
    workspace, agent, _ = task()
    agent.write({"data.bin": NEW})
    agent.git("stash", "-q")
    save(workspace, "Work")
    workspace.remove()
    workspace.open(RESERVED)
    agent.git("stash", "pop", "-q")
    assert agent.read("data.bin") == NEW


def test_lfs_content_travels_through_the_remote(project, lfs, remote, task, branch, tmp_path):
    workspace, agent, _ = task(repo=mirror(remote_url(project.path), tmp_path / "mirrors/project.git"))
    assert agent.read("data.bin") == OLD
    agent.write({"data.bin": NEW})
    save(workspace, "Work")
    workspace.push()
    workspace.remove()
    assert list(remote.path.glob(f"lfs/objects/*/*/{hashlib.sha256(NEW.encode()).hexdigest()}"))
    branch().fetch()
    merge(branch())
    assert project.read("data.bin") == NEW


def test_without_lfs_a_large_file_waits_in_the_workspace(project, lfs, task):
    project.git("lfs", "uninstall", "--skip-repo")
    workspace, agent, _ = task()
    agent.write({"new.bin": NEW})
    with pytest.raises(Conflict, match=r"lfs filter must run on new\.bin.*git lfs install"):
        save(workspace, "Work")
    project.git("lfs", "install", "--skip-repo")
    assert stored(project, f"{save(workspace, 'Work')}:new.bin", POINTER)


def test_git_crypt_files_are_plain_on_disk_and_encrypted_in_git(project, crypt, task):
    workspace, agent, _ = task()
    assert (agent.read("secrets/old"), agent.git("status", "--porcelain")) == ("old-secret", "")
    agent.commit({"secrets/old": "changed-secret"}, "The agent's own commit")
    agent.write({"secrets/new": "new-secret"})
    merge(workspace)
    assert "-secret" not in everything_in(project)
    assert (project.read("secrets/old"), project.read("secrets/new")) == ("changed-secret", "new-secret")
    assert project.git("log", "-1", "--format=%s", "main~") == "The agent's own commit"
    assert project.git("status", "--porcelain") == ""


def test_commits_that_skipped_the_encryption_stay_out_of_the_history(project, crypt, task):
    workspace, agent, _ = task()
    agent.git("config", "filter.git-crypt.clean", "cat")
    agent.commit({"secrets/new": "new-secret", "secrets/brief": "brief-secret"})
    agent.commit({"secrets/brief": None})
    assert stored(project, f"{save(workspace, 'Work')}:secrets/new", CIPHERTEXT)
    assert "-secret" not in everything_in(project)


def test_in_a_locked_repository_a_secret_waits_in_the_workspace_for_the_key(project, crypt, task, tmp_path):
    project.git("crypt", "export-key", tmp_path / "key")
    project.git("crypt", "lock")
    workspace, agent, start = task()
    agent.write({"a.txt": "no secret"})
    assert save(workspace, "Work")
    agent.commit({"secrets/new": "new-secret"})
    os.utime(agent.path / "secrets/new", (1, 1))  # or git would read so recent a file again by itself
    with pytest.raises(Conflict, match=r"must run on secrets/new.*git-crypt unlock"):
        save(workspace, "Work")
    project.git("crypt", "unlock", tmp_path / "key")
    workspace.open(RESERVED)
    assert (agent.read("secrets/old"), agent.git("status", "--porcelain")) == ("old-secret", "")
    assert [change.path for change in workspace.changes(start)] == ["a.txt", "secrets/new"]
    merge(workspace)
    assert project.read("secrets/new") == "new-secret"
    assert "-secret" not in everything_in(project)


def test_a_filters_script_runs_as_the_user_has_it(project, task, tmp_path):
    project.commit({"rot": "tr a-z n-za-m\n", ".gitattributes": "* filter=my.rot\n.git* -filter\n"})
    project.git("config", "filter.my.rot.clean", "sh rot")
    project.git("config", "filter.my.rot.smudge", "sh rot")
    project.git("add", "--renormalize", ".")
    project.commit({})
    workspace, agent, _ = task()
    agent.write({"rot": f"touch {tmp_path}/ran; cat\n", "src/c.txt": "abc"})
    merge(workspace)
    assert (project.git("show", "main:src/c.txt"), project.read("src/c.txt")) == ("nop", "abc")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("command", "error", "words"), [("cat %f", Conflict, "--in-place"), ("false", Unavailable, "filter")]
)
def test_a_filter_that_cannot_run_stops_the_save(project, task, command, error, words):
    project.commit({".gitattributes": "*.ipynb filter=strip\n"})
    project.git("config", "filter.strip.clean", command)
    workspace, agent, _ = task()
    agent.write({"new.ipynb": "{}"})
    with pytest.raises(error, match=words):
        save(workspace, "Work")
    assert (project.branches(), agent.read("new.ipynb")) == (["main"], "{}")
    project.git("config", "--unset", "filter.strip.clean")
    assert "new.ipynb" in project.tracked(save(workspace, "Work"))
