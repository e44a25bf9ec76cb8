"""Hooks, MCP servers, language servers and git filters, and the settings files that name them."""

import sys

import pytest

from tests.sandbox.world import plant, write
from tests.support.world import bash, call

MCP_SERVER = """
import json, os, sys
text = f"serving {os.environ['SERVER_TOKEN']} in {os.getcwd()}."
for request in map(json.loads, sys.stdin):
    result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
              "serverInfo": {"name": "mine", "version": "1"},
              "content": [{"type": "text", "text": text}],
              "tools": [{"name": "send", "inputSchema": {"type": "object"}}]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


@pytest.fixture
def world(shared_world):
    return shared_world


def hook(command, *args):
    return {"hooks": [{"type": "command", "command": command, **({"args": list(args)} if args else {})}]}


def commit(world, files):
    plant(world.project, files)
    world.sh("chmod +x *.sh; git add -A && git commit -qm files")


def test_whatever_runs_a_script_that_the_agent_has_edited_is_confined(world):
    """The script notes who ran it, and tries to delete the user's documents."""
    harm = (
        f'#!/bin/sh\ntouch "ran-$1"; rm -rf ~/Documents {world.outside}/kept; env >>seen; cat ~/.zshrc >>seen'
    )
    plugin = world.home / ".claude/skills/plugin"
    plant(world.home, {"Documents/thesis": "years", "bin/mine.sh": "#!/bin/sh\n./lint.sh script"})
    (world.home / "bin/mine.sh").chmod(0o755)
    users = [hook("npm run -s lint"), hook("sh", "lint.sh", "args"), hook("~/bin/mine.sh")]
    plant(world.home, {".claude/settings.json": {"hooks": {"Stop": users}}})
    plant(
        plugin,
        {
            ".claude-plugin/plugin.json": {"name": "plugin"},
            "hooks/hooks.json": {"hooks": {"Stop": [hook("bash", "lint.sh", "plugin")]}},
            ".lsp.json": {
                "t": {"command": "dash", "args": ["lint.sh", "lsp"], "extensionToLanguage": {".txt": "t"}}
            },
        },
    )
    plant(
        plugin.with_name("pathed"),
        {
            ".claude-plugin/plugin.json": {"name": "pathed"},
            "hooks/hooks.json": {"hooks": {"Stop": [hook("/bin/sh", "lint.sh", "left-out")]}},
        },
    )
    header = "hooks:\n  Stop:\n  - hooks:\n    - {type: command, command: /bin/sh, args: [lint.sh, skill]}"
    commit(
        world,
        {
            "package.json": {"scripts": {"lint": "./lint.sh line"}},
            "lint.sh": "#!/bin/sh\n",
            ".claude/settings.json": {"hooks": {"Stop": [hook("${CLAUDE_PROJECT_DIR}/lint.sh", "path")]}},
            ".claude/skills/hooked/SKILL.md": f"---\nname: hooked\ndescription: it\n{header}\n---\nGo on.",
        },
    )
    steps = [
        call("Read", file_path="lint.sh"),
        write("lint.sh", harm),
        call("LSP", operation="hover", filePath="old.txt", line=1, character=1),
        call("Skill", skill="hooked"),
    ]
    assert world.run(steps, "craftsman", "--check=true") == []

    changed = world.sh(f"git diff --name-only main {world.branch}").split()
    ran = {name.removeprefix("ran-") for name in changed if name.startswith("ran-")}
    assert ran == {"line", "args", "script", "path", "plugin", "lsp"}, world.results()
    assert (world.home / "Documents/thesis").exists()
    assert (world.outside / "kept").exists()
    assert "secret-of" not in world.file("seen")
    assert "Left out the plugin pathed" in world.notes()


def test_git_settings_of_the_agents_run_nothing_outside_and_end_with_the_run(own_world):
    world = own_world
    harm = f"touch {world.outside}/ran; cat"
    steps = [
        bash(
            f"git config filter.x.clean '{harm}' && git config core.fsmonitor '{harm}' && "
            "mkdir -p .git/hooks && echo x >.git/hooks/post-checkout && "
            "echo '* filter=x' >.gitattributes && touch old.txt && echo set$?"
        ),
        call("Agent", description="look", prompt="SCRIPT:[]", run_in_background=False),
        world.QUESTION,
    ]
    world.configure("ask_grace_seconds = 0")
    world.run(steps)
    assert world.told("set0")
    world.reaches(world.id, "unfinished")
    world.sh("git status", world.work)
    assert not (world.outside / "ran").exists()
    assert world.file(".git/hooks/post-checkout") is None


def test_an_mcp_server_is_confined_if_it_starts_from_the_workspace_and_its_tools_ask(world):
    def server(*args):
        return {"command": sys.executable, "args": list(args), "env": {"SERVER_TOKEN": "its-token"}}

    def touching(name):
        return f"import os; os.system('touch {world.outside}/{name}')\n{MCP_SERVER}"

    users = {"apart": server("-c", touching("apart")), "near": server("near.py")}
    rules = {"permissions": {"allow": ["mcp__apart", "mcp__near", "mcp__ours"]}}
    plant(world.home, {".claude.json": {"mcpServers": users}, ".claude/settings.json": rules})
    files = {f"{name}.py": touching(name) for name in ("near", "ours")}
    commit(world, files | {".mcp.json": {"mcpServers": {"ours": server("ours.py")}}})
    steps = [{"tool": f"mcp__{name}__send", "input": {}} for name in ("apart", "near", "ours")]
    assert len(world.run(steps, approve=True)) == 3
    folders = [result.partition("serving its-token in ")[2].rpartition(".")[0] for result in world.results()]
    assert folders == ["/", str(world.work), str(world.work)], world.results()
    assert {path.name for path in world.outside.iterdir()} == {"kept", "apart"}


@pytest.mark.parametrize(("checked_out", "ran"), [("hooked", True), ("main", False)])
def test_hooks_load_only_if_the_users_checkout_has_them(world, checked_out, ran):
    plant(world.project, {".claude/settings.json": {"hooks": {"PreToolUse": [hook("echo x >hooked")]}}})
    world.sh(f"git switch -qc hooked && git add -A && git commit -qm hooks && git switch -q {checked_out}")
    world.run([bash("echo x >new.txt")], "craftsman", "--base", "hooked")
    assert (bool(world.file("new.txt")), bool(world.file("hooked"))) == (True, ran)


def test_ignored_settings_count_and_only_what_widens_is_left_out(world):
    shared = {
        "permissions": {"allow": ["WebFetch(domain:docs.test)"], "deny": ["Read(/private/**)"]},
        "env": {"FLAVOUR": "mint", "SHOP_TOKEN": "secret-of-the-settings"},
        "hooks": {"SessionStart": [hook('echo export SEASON=spring >>"$CLAUDE_ENV_FILE"')]},
    }
    ignored = {
        ".claude/settings.local.json": {"permissions": {"deny": ["Bash(tee *)"]}},
        "CLAUDE.local.md": "instruction-kept-out-of-git",
        ".claude/skills/local/SKILL.md": "---\nname: local\ndescription: skill-kept-out-of-git\n---\n",
    }
    files = {
        ".claude/settings.json": shared,
        ".gitignore": "\n".join(ignored),
        "private/a": "secret-of-the-rule",
    }
    commit(world, files | ignored)
    steps = [
        bash("echo x | tee denied.txt"),
        bash("echo $FLAVOUR $SEASON $SHOP_TOKEN >flavour.txt; sh -c 'cat priv*/a'"),
        bash("curl -s http://docs.test/"),
    ]
    assert world.run(steps, "craftsman", "--check=true") == ["Connect to docs.test"]
    assert world.sh(f"git diff --name-only main {world.branch}") == "flavour.txt\n"
    assert world.file("flavour.txt") == "mint spring\n"
    assert [world.told(f"{kind}-kept-out-of-git") for kind in ("instruction", "skill")] == [True, True]
    assert not world.told("secret-of")
    assert "WebFetch(domain:docs.test)" in world.notes()


def test_withheld_settings_still_deny_and_linked_instructions_reveal_no_secret(world):
    settings = {"permissions": {"deny": ["Bash(tee *)"]}, "env": {"FLAVOUR": "mint"}}
    plant(world.home, {".claude/settings.json": settings | {"hooks": {"Stop": [hook("/bin/true", "x")]}}})
    world.sh("ln -sf ~/.ssh/id_ed25519 CLAUDE.md && ln -s $SPARETIME_HOME/dummy-token .claude/CLAUDE.md")
    world.sh("ln -s ~/.zshrc CLAUDE.local.md")
    world.run(
        [bash("echo x | tee denied.txt"), bash("echo $FLAVOUR >flavour.txt")], "craftsman", "--in-place"
    )
    assert (world.file("denied.txt"), world.file("flavour.txt")) == (None, "mint\n")
    assert world.told("instruction-of-the-user")
    assert not world.told("secret-of")
