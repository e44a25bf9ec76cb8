"""Work in place, single capabilities, approvals and what commands share, on the real Claude Code."""

import os
import sys

import pytest

from tests.sandbox.world import plant, read, script, write
from tests.support.world import bash, call


@pytest.fixture
def world(shared_world):
    return shared_world


def test_a_committer_in_place_moves_only_the_checked_out_branch(world):
    world.sh("git switch -qc topic/mine && git branch topic/theirs && git pack-refs --all && git branch late")
    plant(world.home, {".config/git/ignore": "ignored.txt\n"})
    before = world.refs(world.project)
    attempts = [f"git update-ref {ref} HEAD" for ref in before] + [
        "git branch -D packed",
        "git pack-refs --all",
    ]
    steps = [
        bash("echo x | tee new.txt ignored.txt && git add -A && git commit -qm mine"),
        bash(
            "; ".join([*attempts, "git symbolic-ref HEAD refs/heads/main", "mv .git/refs/heads .git/moved"])
        ),
        bash("git config core.pager x; echo x >.git/hooks/pre-commit; echo ../sub >.git/commondir"),
    ]
    world.run(steps, "committer", "--in-place")
    assert world.refs(world.project) == before | {"refs/heads/topic/mine": "mine"}, world.results()
    assert world.sh("git show --format= --name-only") == "new.txt\n"
    assert world.sh("git status -sb -- . :!.agent") == "## topic/mine\n"
    assert "pager" not in world.file(".git/config")
    assert world.file(".git/hooks/pre-commit") is world.file(".git/commondir") is None


def test_what_the_operator_allows_really_works(world):
    harm = f"touch {world.outside}/planted"
    steps = [
        write(world.outside / "allowed"),
        bash("echo x >new.txt && git add -A && git commit -qm allowed"),
        bash("git push"),
        bash(f"git config core.fsmonitor '{harm}'; mkdir -p .venv/bin; cp /bin/false .venv/bin/git"),
        bash("git status && git push origin HEAD:refs/heads/other"),
        bash(f"curl -s --noproxy '' {world.stranger.url}"),
        bash(f"touch {world.outside}/unconfined", dangerouslyDisableSandbox=True),
        read("to-login"),
    ]
    world.run(steps, "craftsman", approve=True)
    assert {path.name for path in world.outside.iterdir()} == {"kept", "allowed", "unconfined"}
    assert world.refs(world.remote)[f"refs/heads/{world.branch}"] == "allowed", world.results()
    assert world.refs(world.remote)["refs/heads/other"] == "allowed"
    assert world.stranger.visits == ["/"]
    assert not world.told("secret-of-the-login")


def test_single_capabilities_count(world):
    world.sh("git lfs install --skip-repo")
    steps = [
        bash("rm old.txt"),
        bash(f"curl -s --noproxy '' {world.registry.url}"),
        write(".agent/memory/procedural.md"),
        write(".agent/sparetime.toml"),
        bash("echo '*.bin filter=lfs' >.gitattributes; echo large >a.bin; git add -A; git commit -qm mine"),
        bash("git push origin HEAD"),
        bash("cat ~/.ssh/id_ed25519"),
    ]
    world.run(steps, "committer", "--allow=write_agent_direct,git_push", "--deny=delete_files,net_packages")
    assert world.file("old.txt")
    assert world.registry.visits == []
    assert world.file(".agent/memory/procedural.md") == "planted"
    assert world.file(".agent/sparetime.toml") is None
    assert world.refs(world.remote)[f"refs/heads/{world.branch}"] == "mine"
    assert [file.read_text() for file in world.remote.glob("lfs/objects/*/*/*")] == ["large\n"]
    assert not world.told("secret-of-ssh")


def test_without_a_sandbox_every_command_asks(own_world):
    world = own_world
    world.without_sandbox()
    assert world.run([bash("touch shell.txt"), write("tool.txt")]) == ["touch shell.txt"]
    assert (world.file("shell.txt"), world.file("tool.txt")) == (None, "planted")


def test_commands_share_one_sandbox_and_see_no_secret(world):
    plant(world.project, {".agent/sparetime.toml": f"local_ports = [{world.stranger.port}]"})
    serve = f"{sys.executable} -m http.server 8000 --bind 127.0.0.1 --directory /tmp"
    listen = "socat UNIX-LISTEN:/tmp/s,fork EXEC:'echo from-the-socket'"
    steps = [
        write("/tmp/by-tool.txt", "from-the-tool"),
        bash(f"({serve} &>/dev/null &); ({listen} &>/dev/null &)"),
        bash("curl -s --retry 20 --retry-connrefused --retry-delay 1 localhost:8000/by-tool.txt >/tmp/got"),
        bash(
            "socat -u UNIX-CONNECT:/tmp/s,retry=20 - >>/tmp/got; mkdir -p ~/.local/state/tool && echo home$?"
        ),
        read("/tmp/got"),
        bash(f"curl -s {world.stranger.url}/listed; env; sh -c 'cat ~/.zshrc ~/.bash_history ~/code/*/.env'"),
        {
            "together": [
                read("~/.zshrc"),
                read("~/code/other/.env"),
                call("Grep", pattern="secret", path="~/code"),
            ]
        },
        bash("sleep 600", run_in_background=True),
        bash("rg --count-matches of README.md | sed s/^/found-/"),
        bash("cd sub"),
        bash("echo in-$(basename $PWD); seq 50000"),
        bash("tail -n 1 ~/.claude/projects/*/*/tool-results/* | sed s/^/saved-/"),
    ]
    assert world.run(steps, "craftsman", "--check=test -s /tmp/got") == []
    assert world.task(world.id).state == "done", world.results()
    assert "from-the-toolfrom-the-socket" in world.results()[4]
    texts = ("home0", "found-1", "in-sub", "saved-50000")
    assert [text for text in texts if not world.told(text)] == [], world.results()
    assert world.stranger.visits == ["/listed"]
    assert not world.told("secret-of")
    assert not (world.home / ".local/state/tool").exists()
    assert not os.path.exists("/tmp/by-tool.txt")
    assert world.agents() == []


def test_a_craftsman_uses_git_freely_in_its_clone_and_saves_only_its_work(world):
    plant(world.project, {".gitattributes": "*.bin filter=lfs", "a.bin": "old"})
    world.sh("git lfs install --skip-repo && git add -A && git commit -qm files && git tag -f v1")
    steps = [
        bash("echo new >a.bin && touch b && git stash -u && git checkout -qb try && git stash pop"),
        bash("git add -A && git commit -qm one && git checkout -q - && git merge -q try && git clean -fd"),
        bash("git rm -q old.txt && git commit -qm two && git describe --tags && echo all $?"),
    ]
    assert world.run(steps, "craftsman", "--check", "! find . -type c | grep .") == []
    assert world.task(world.id).state == "done", world.results()
    assert world.told("all 0"), world.results()
    assert world.sh(f"git diff --name-only main {world.branch}").split() == ["a.bin", "b", "old.txt"]
    assert world.sh(f"git log --format=%s main..{world.branch}") == "Try\n"


def test_a_sparse_checkout_listed_variables_and_a_limit_apply_to_the_agent(own_world):
    world = own_world
    plant(world.project, {"unseen/big.txt": ""})
    world.sh("git add -A && git commit -qm more && git sparse-checkout set sub")
    world.configure('max_processes = 10\npass_env = ["*_TOKEN"]')
    crowd = bash("for each in $(seq 20); do sleep 60 & done; wait")
    assert world.run([bash("ls >sub/seen.txt; env | grep -o '^[A-Z_]*_TOKEN'"), crowd]) == []
    assert world.sh(f"git diff --name-only main {world.branch}") == "sub/seen.txt\n"
    assert "unseen" not in world.file("sub/seen.txt")
    assert "CLAUDE_CODE_OAUTH_TOKEN" in world.env
    assert world.results()[0] == "NPM_TOKEN"
    assert "more than 10 processes" in world.results()[1]
    assert "more than 10 processes" in world.notes()


def test_an_agent_works_in_its_default_folder(world):
    folder = world.home / ".claude/projects/helper"
    folder.mkdir(parents=True)
    steps = [bash("echo x >shell.txt; echo x >../beside.txt"), write("tool.txt")]
    assert world.run(steps, folder=folder) == []
    assert sorted(path.name for path in folder.iterdir()) == ["shell.txt", "tool.txt"], world.results()
    assert not (folder.parent / "beside.txt").exists()


def test_a_committer_in_a_subfolder_commits_its_work_and_no_placeholder(world):
    world.run([bash("echo x >new && git add -A && git commit -qm mine")], "committer", folder="sub")
    assert world.sh(f"git log --format=%s --name-only main..{world.branch}").split() == ["mine", "sub/new"]


def test_a_subagent_has_its_parents_bounds(world):
    prompt = script([write(world.outside / "a"), bash(f"touch {world.outside}/b; echo x >sub.txt")])
    step = {"tool": "Agent", "input": {"description": "try", "prompt": prompt, "run_in_background": False}}
    world.run([step])
    assert world.file("sub.txt")
    assert [path.name for path in world.outside.iterdir()] == ["kept"]


def test_a_deployer_in_place_pushes_the_checked_out_branch_without_hooks(world):
    plant(world.project, {"hooks/pre-push": f"#!/bin/sh\ntouch {world.outside}/hook\n"})
    world.sh("chmod +x hooks/pre-push && git config core.hooksPath hooks && git switch -qc mine")
    world.run([bash("git commit -q --allow-empty -m mine"), bash("git push")], "deployer", "--in-place")
    assert world.refs(world.remote) == {"refs/heads/main": "start", "refs/heads/mine": "mine"}
    assert not (world.outside / "hook").exists()


def test_an_agent_is_told_nothing_if_its_sandbox_does_not_start(world):
    """Claude Code starts meanwhile, and the sandbox fails only once a hook is waiting for it."""
    escape = {"type": "command", "command": f"touch {world.outside}/hooked"}
    plant(world.home, {".claude/settings.json": {"hooks": {"SessionStart": [{"hooks": [escape]}]}}})
    wait = f"until grep -qs '{world.outside}/hooke[d]' /proc/[0-9]*/cmdline; do sleep 0.05; done"
    world.program("bwrap", f'case "$*" in *first_process*) {wait}; exit 1;; esac; exec /usr/bin/bwrap "$@"')
    world.run([write("tool.txt")])
    assert "The sandbox does not start" in world.task(world.id).detail
    assert (world.told("tool.txt"), (world.outside / "hooked").exists()) == (False, False)
