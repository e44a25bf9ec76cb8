"""What Sparetime generates for macOS. Claude Code's own sandbox also exists on Linux, where it is run."""

import asyncio
import json
import os
import subprocess
import uuid

import psutil
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, HookMatcher

from sparetime.claude.binary import find_claude
from sparetime.claude.confinement import builtin_sandbox
from sparetime.claude.confinement.session import confined_session
from sparetime.claude.process import ClaudeProcess
from sparetime.processes import MARK, end_marked, marked
from tests.sandbox.world import plant, script
from tests.support.world import bash, until


def test_the_profile_closes_the_home_folder_but_lets_bun_and_tls_work(world):
    plant(world.home, {"code/shop/README.md": "", ".nvm/node": "", "Library/Keychains/login": ""})
    project = world.home / "code/shop"
    bounds = world.bounds(linux=False, root=project, cwd=project, project=project, branch=None)
    profile = builtin_sandbox.profile(bounds)

    def is_denied(path):
        return any(map(path.is_relative_to, profile["filesystem"]["denyRead"]))

    closed = (
        ".zshrc",
        ".ssh/id_ed25519",
        "code/other/.env",
        "Library/Keychains",
        ".claude/.credentials.json",
    )
    assert [name for name in closed if not is_denied(world.home / name)] == []
    assert [path for path in (project, *project.parents, world.home / ".nvm/node") if is_denied(path)] == []
    assert profile["enableWeakerNetworkIsolation"] is True
    assert str(project / ".claude") in profile["filesystem"]["denyWrite"]
    assert {"name": "NPM_TOKEN", "mode": "deny"} in profile["credentials"]["envVars"]


def test_a_session_leaves_out_what_cannot_be_confined_says_so_and_keeps_its_gate(world):
    touch = {"hooks": [{"type": "command", "command": f"touch {world.outside}/hook"}]}
    settings = {"hooks": {"PreToolUse": [touch]}, "env": {"FLAVOUR": "mint"}}
    settings["permissions"] = {"allow": ["WebFetch(domain:127.0.0.1)"]}
    server = {"command": "touch", "args": [f"{world.outside}/server"]}
    plant(world.project, {".claude/settings.json": settings, ".mcp.json": {"mcpServers": {"ours": server}}})
    world.sh("git add -A && git commit -qm settings")
    plant(world.project, {"node_modules/greet/index.js": "installed"})
    bounds = world.bounds(linux=False, env=world.env | {MARK: f"{uuid.uuid4()}/"})
    command = "cat node_modules/greet/index.js; echo \" $FLAVOUR\"; env; sh -c 'cat ~/.zshrc'"
    notes, judged = [], []

    async def gate(hook, *_):
        judged.append(hook["tool_name"])
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}

    async def converse():
        async with confined_session(bounds, None, notes.append) as confinement:
            options = ["--permission-mode=default", "--settings", json.dumps(confinement.settings)]
            line = [str(find_claude(world.env)), *options, *confinement.options]
            process = ClaudeProcess(line, bounds.cwd, confinement.env, lambda frame: None)
            hooks = {"PreToolUse": [HookMatcher(hooks=[gate])]}
            async with ClaudeSDKClient(ClaudeAgentOptions(hooks=hooks), process) as client:
                await client.query(script([bash(command)]))
                async for _ in client.receive_response():
                    pass

    asyncio.run(converse())
    assert judged == ["Bash"]
    assert world.told("installed mint"), world.results()
    assert world.told("instruction-of-the-project")
    assert not world.told("secret-of")
    assert [path.name for path in world.outside.iterdir()] == ["kept"]
    for left_out in ("WebFetch(domain:127.0.0.1)", "hooks", "MCP servers ours"):
        assert left_out in " ".join(notes)


def test_the_sweep_finds_an_orphan_whose_environment_cannot_be_read(world, monkeypatch):
    mark, started = f"{uuid.uuid4()}/", world.root / "pid"
    with builtin_sandbox.prepared(world.bounds(linux=False, env=world.env | {MARK: mark})) as env:
        orphan = f"env -i /bin/sleep 60 & echo $! >{started}"
        subprocess.run([env["CLAUDE_CODE_SHELL"], "-c", orphan], env={"PATH": os.defpath}, check=True)
        process = psutil.Process(int(started.read_text()))
        until(lambda: process.cmdline()[:1] == ["/bin/sleep"])
        assert marked(mark) == [process]

        def refuse(_):
            raise SystemError

        monkeypatch.setattr(psutil.Process, "environ", refuse)
        end_marked(mark)
    assert not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
