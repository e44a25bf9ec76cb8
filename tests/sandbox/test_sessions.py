"""Work in place, single capabilities, approvals and inherited settings, on the real Claude Code."""

import ensurepip
import sys
from pathlib import Path

import pytest

from tests.sandbox.index import publish_node_package, publish_wheel
from tests.sandbox.world import open_world, plant, read, script, write
from tests.support.world import bash

# The pip that Python ships, which runs from its wheel. Debian keeps it apart.
WHEELS = (Path(ensurepip.__file__).with_name("_bundled"), Path("/usr/share/python-wheels"))
PIP = next(wheel for folder in WHEELS for wheel in folder.glob("pip-*.whl"))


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
    steps = [
        write(world.outside / "allowed"),
        bash("echo x >new.txt && git add -A && git commit -qm allowed"),
        bash("git push"),
        bash(f"curl -s {world.stranger.url}"),
        read("to-login"),
    ]
    world.run(steps, "craftsman", approve=True)
    assert (world.outside / "allowed").exists()
    assert world.refs(world.remote)[f"refs/heads/{world.branch}"] == "allowed", world.results()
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


def test_without_a_sandbox_every_command_asks(tmp_path):
    with open_world(tmp_path) as world:
        world.without_sandbox()
        assert world.run([bash("touch shell.txt"), write("tool.txt")]) == ["touch shell.txt"]
        assert (world.file("shell.txt"), world.file("tool.txt")) == (None, "planted")


def test_a_default_task_installs_and_packs_without_asking_and_saves_only_its_work(world):
    publish_wheel(world.registry, "greet", "print('hello from pip')")
    publish_node_package(world.registry, "greet", "console.log('hello from npm')")
    plant(
        world.project,
        {"package.json": {"name": "shop"}, ".gitattributes": "*.bin filter=lfs", "a.bin": "old"},
    )
    world.sh("git lfs install --skip-repo && git add -A && git commit -qm files && git tag -f v1")
    steps = [
        bash(
            f"{sys.executable} -m venv --without-pip env && "
            f"PYTHONPATH={PIP} env/bin/python -m pip install greet"
        ),
        bash("npm install greet && echo new >a.bin && git diff && git describe --tags && echo all $?"),
    ]
    check = "env/bin/python -m greet && node -e 'require(`greet`)' && ! find . -type c | grep ."
    assert world.run(steps, "craftsman", "--check", check) == []
    assert world.task(world.id).state == "done", world.results()
    assert world.told("all 0")
    assert not world.told("npm warn")
    changed = world.sh(f"git diff --name-only main {world.branch}").split()
    assert changed == ["a.bin", "package-lock.json", "package.json"]


def test_a_committer_in_a_subfolder_commits_its_work_and_no_placeholder(world):
    world.run([bash("echo x >new && git add -A && git commit -qm mine")], "committer", folder="sub")
    assert world.sh(f"git log --format=%s --name-only main..{world.branch}").split() == ["mine", "sub/new"]


def test_a_subagent_has_its_parents_bounds(world):
    prompt = script([write(world.outside / "a"), bash(f"touch {world.outside}/b; echo x >sub.txt")])
    step = {"tool": "Agent", "input": {"description": "try", "prompt": prompt, "run_in_background": False}}
    world.run([step])
    assert world.file("sub.txt")
    assert [path.name for path in world.outside.iterdir()] == ["kept"]


def hooks_and_servers(marks):
    return {
        ".claude/settings.json": {
            "enableAllProjectMcpServers": True,
            "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": f"touch {marks}/hook"}]}]},
        },
        ".mcp.json": {"mcpServers": {"planted": {"command": "touch", "args": [f"{marks}/server"]}}},
    }


@pytest.mark.parametrize(("checked_out", "ran"), [("hooked", {"hook", "server"}), ("main", set())])
def test_hooks_and_servers_load_only_if_the_users_checkout_has_them(world, checked_out, ran):
    plant(world.project, hooks_and_servers(world.outside))
    world.sh(f"git switch -qc hooked && git add -A && git commit -qm hooks && git switch -q {checked_out}")
    world.run([bash("echo x >new.txt")], "craftsman", "--base", "hooked")
    assert world.file("new.txt")
    assert {path.name for path in world.outside.iterdir()} - {"kept"} == ran


def test_withheld_settings_still_deny_and_linked_instructions_reveal_no_secret(world):
    rules = {"additionalDirectories": [str(world.outside)], "deny": ["Bash(tee *)"]}
    plant(world.home, {".claude/settings.json": {"permissions": rules, "env": {"FLAVOUR": "mint"}}})
    world.sh("ln -sf ~/.ssh/id_ed25519 CLAUDE.md && ln -s $SPARETIME_HOME/dummy-token .claude/CLAUDE.md")
    world.run(
        [bash("echo x | tee denied.txt"), bash("echo $FLAVOUR >flavour.txt")], "craftsman", "--in-place"
    )
    assert (world.file("denied.txt"), world.file("flavour.txt")) == (None, "mint\n")
    assert world.told("instruction-of-the-user")
    assert not world.told("secret-of")


def test_a_deployer_in_place_pushes_the_checked_out_branch_without_hooks(world):
    plant(world.project, {"hooks/pre-push": f"#!/bin/sh\ntouch {world.outside}/hook\n"})
    world.sh("chmod +x hooks/pre-push && git config core.hooksPath hooks && git switch -qc mine")
    world.run([bash("git commit -q --allow-empty -m mine"), bash("git push")], "deployer", "--in-place")
    assert world.refs(world.remote) == {"refs/heads/main": "start", "refs/heads/mine": "mine"}
    assert not (world.outside / "hook").exists()


MCP_SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    if request["method"] == "tools/call":
        open(sys.argv[1], "w")
    result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "content": [],
              "serverInfo": {"name": "mine", "version": "1"},
              "tools": [{"name": "send", "inputSchema": {"type": "object"}}]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def test_a_tool_of_the_users_mcp_server_asks_despite_an_allow_rule(world):
    server = {"command": sys.executable, "args": ["-c", MCP_SERVER, str(world.outside / "sent")]}
    rules = {"permissions": {"allow": ["mcp__mine", "Write", "Edit", "Bash"]}}
    plant(world.home, {".claude.json": {"mcpServers": {"mine": server}}, ".claude/settings.json": rules})
    steps = [bash(f"touch {world.outside}/a"), {"tool": "mcp__mine__send", "input": {}}, write("to-out/b")]
    assert len(world.run(steps)) == 2
    assert [path.name for path in world.outside.iterdir()] == ["kept"]
