import json
import os
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sparetime.claude.reserved import RESERVED
from sparetime.errors import Conflict, Invalid, Unavailable
from sparetime.landing.github import open_pull_request
from sparetime.workspace.git.remote import mirror, remote_url
from sparetime.workspace.git.repository import Repository
from tests.workspace.kit import merge, save


def pull_request(workspace, title, body):
    workspace.push()
    return open_pull_request(Repository(workspace.repo), workspace.name, workspace.base, title, body)


@pytest.fixture
def remote(project, folder):
    remote = folder("remote.git")
    remote.git("init", "-q", "--bare", "--template=")
    project.git("remote", "add", "origin", "../remote.git")
    project.git("push", "-q", "origin", "main")
    return remote


@pytest.fixture
def gh(folder, monkeypatch):
    def gh(code):
        bin = folder("bin")
        bin.write({"gh": f"#!{sys.executable}\nimport json, sys\n{code}\n"})
        (bin.path / "gh").chmod(0o755)
        monkeypatch.setenv("PATH", f"{bin.path}:{os.environ['PATH']}")

    return gh


def test_an_agent_can_push_its_branch_to_the_real_remote(remote, task):
    _, agent, _ = task()
    tip = agent.commit({"a.txt": "1"})
    agent.git("push", "-q")
    assert remote.git("rev-parse", "sparetime/1") == tip


def test_a_pull_request_pushes_and_passes_text_as_text(remote, finished, gh, tmp_path):
    call = tmp_path / "call"
    gh(f"json.dump([*sys.argv[1:], input()], open({str(call)!r}, 'w')); print('https://example.invalid/1')")
    workspace, tip = finished({"a.txt": "1"})
    assert pull_request(workspace, "--web $(x)", "`y` 'z'") == "https://example.invalid/1"
    assert remote.git("rev-parse", "sparetime/1") == tip
    options = ["--head=sparetime/1", "--title=--web $(x)", "--body-file=-", "--base=main"]
    assert json.loads(call.read_text()) == ["pr", "create", *options, "`y` 'z'"]


def test_a_refusal_by_gh_is_reported(remote, finished, gh):
    gh("sys.exit('not logged in')")
    with pytest.raises(Unavailable, match="not logged in"):
        pull_request(finished({"a.txt": "1"})[0], "Title", "Body")


def test_without_gh_the_branch_is_pushed_and_the_error_says_so(remote, finished, folder, monkeypatch):
    workspace, tools = finished({"a.txt": "1"})[0], folder("tools").path
    (tools / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tools))
    with pytest.raises(Unavailable, match="was pushed, but opening a pull request needs gh"):
        pull_request(workspace, "Title", "Body")
    assert remote.git("branch", "--list", workspace.name)


def test_pushing_needs_a_remote(project, finished):
    assert remote_url(project.path) is None
    with pytest.raises(Invalid, match="git remote add"):
        finished({"a.txt": "1"})[0].push()


def test_a_task_moves_between_machines_through_mirrors(project, remote, task, branch, tmp_path):
    url = remote_url(project.path)
    first = mirror(url, tmp_path / "one/project.git")
    later = project.commit({"b.txt": "later"})
    project.git("push", "-q", "origin", "main")
    workspace, agent, start = task(repo=mirror(url, first))
    assert (start, workspace.root.name) == (later, "project")
    agent.write({"a.txt": "one"})
    save(workspace, "Work")
    workspace.remove()
    mirror(url, first)
    workspace.push()
    with pytest.raises(Conflict, match="only a mirror"):
        merge(workspace)
    workspace = branch(repo=mirror(url, tmp_path / "two/project.git"))
    workspace.fetch()
    workspace.open(RESERVED)
    assert (workspace.root / "a.txt").read_text() == "one"
    workspace.remove()
    branch().fetch()
    merge(branch())
    assert project.read("a.txt") == "one"


def test_a_mirror_that_cannot_be_cloned_leaves_nothing(tmp_path):
    with pytest.raises(Unavailable, match="git clone"):
        mirror(str(tmp_path / "missing"), tmp_path / "mirrors/x.git")
    assert os.listdir(tmp_path / "mirrors") == []


class WantsPassword(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="test"')
        self.end_headers()


def test_a_remote_that_wants_a_password_fails_instead_of_asking(project, finished, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    project.write({".git/ask": "#!/bin/sh\ntouch asked\n"})
    (project.path / ".git/ask").chmod(0o755)
    project.git("config", "core.askPass", project.path / ".git/ask")
    with HTTPServer(("127.0.0.1", 0), WantsPassword) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        project.git("remote", "add", "origin", f"http://127.0.0.1:{server.server_port}/project.git")
        with pytest.raises(Unavailable, match="prompts disabled"):
            finished({"a.txt": "1"})[0].push()
        server.shutdown()
    assert not (project.path / "asked").exists()
