"""Runs one session of the real Claude Code within bounds, and prints the asks that it raised."""

import asyncio
import json
import os
import sys
from pathlib import Path

from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    HookMatcher,
    PermissionResultAllow,
    PermissionResultDeny,
)

from sparetime.confine.bounds import Bounds
from sparetime.confine.gate import describe, judge
from sparetime.confine.sandbox import claude_env, claude_options, claude_settings


async def main(job):
    bounds = Bounds(
        capabilities=frozenset(job["capabilities"]),
        branch=job["branch"],
        private=(Path(job["private"]),),
        server_ports=(job["server_port"],),
        env=dict(os.environ),
        **{name: Path(job[name]) for name in ("root", "cwd", "project", "scratch")},
    )
    asks = []

    def decide(tool, input):
        verdict = judge(bounds, tool, input)
        if verdict.decision == "ask":
            asks.append(describe(tool, input))
        return verdict.decision == "allow" or (verdict.decision == "ask" and job["approve"]), verdict

    async def before_tool(call, *_):
        allowed, verdict = decide(call["tool_name"], call["tool_input"])
        answer = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "allow" if allowed else "deny",
            "permissionDecisionReason": verdict.reason,
            "updatedInput": verdict.input or call["tool_input"],
        }
        return {"hookSpecificOutput": answer}

    async def can_use_tool(tool, input, _):
        allowed, verdict = decide(tool, input)
        return PermissionResultAllow() if allowed else PermissionResultDeny(message=verdict.reason)

    env = claude_env(bounds)
    settings = bounds.scratch / "settings.json"
    settings.write_text(json.dumps(claude_settings(bounds)))
    options = ClaudeAgentOptions(
        cwd=bounds.cwd,
        env=env,
        settings=str(settings),
        permission_mode="default",
        system_prompt={"type": "preset", "preset": "claude_code"},
        hooks={"PreToolUse": [HookMatcher(hooks=[before_tool])]},
        can_use_tool=can_use_tool,
        **claude_options(bounds),
    )
    async with ClaudeSDKClient(options) as client:
        await client.query(job["prompt"])
        async for _ in client.receive_response():
            pass
    print(json.dumps(asks))


if __name__ == "__main__":
    asyncio.run(main(json.load(sys.stdin)))
