"""Asks Claude Code about the plan and the login outside any run. No credential passes through here."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from sparetime.claude.binary import billing_problem, billing_settings, find_claude
from sparetime.claude.endings import Ending, judge
from sparetime.claude.limits import Limits
from sparetime.claude.process import ClaudeProcess, Frame
from sparetime.claude.usage import from_request
from sparetime.machine import Machine
from sparetime.scheduling.readings import Readings
from sparetime.store.store import Store

# Generous, because a check that is killed while it refreshes the login can break the login.
PATIENCE_SECONDS = 90
PROBE_MODEL = "haiku"
SMALLEST = ("--model", PROBE_MODEL, "--tools=", "--system-prompt", "Answer in one word.", "--max-turns", "1")
APART = (
    "--no-session-persistence",
    "--strict-mcp-config",
    "--setting-sources=user",
    "--disable-slash-commands",
)


class ProbeResult(NamedTuple):
    account: Mapping[str, object] | None = None  # None if Claude Code did not answer
    read: bool = False  # the free usage request gave a reading
    ending: Ending | None = None  # how the model request went, if one was made


async def probe(
    store: Store, machine: Machine, readings: Readings, env: Mapping[str, str], request: bool
) -> ProbeResult:
    """Makes the free usage request.

    If that gives nothing and `request` is set, one minimal model request follows. It opens a five-hour
    window if none is open.
    """
    settings = json.dumps({"disableAllHooks": True, **billing_settings(machine.config.billing)})
    command = [str(find_claude(env)), *SMALLEST, *APART, "--settings", settings]
    process = ClaudeProcess(command, machine.home.run, env, lambda _: None)
    stream, probed = process.read_messages(), ProbeResult()
    try:
        await process.connect()
        with suppress(TimeoutError, ConnectionError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                probed = ProbeResult((await _reply(process, stream, "initialize")).get("account") or {})
                if billing_problem(probed.account or {}, machine.config.billing):
                    return probed
                limits = (await _reply(process, stream, "get_usage", skip_behaviors=True)).get("rate_limits")
                probed = probed._replace(read=readings.record("usage", *from_request(limits or {})))
                if request and not probed.read:
                    probed = probed._replace(
                        ending=await _request(
                            Limits(store, machine, readings, "probe", PROBE_MODEL), process, stream
                        )
                    )
        return probed
    finally:
        await process.close()


async def _reply(
    process: ClaudeProcess, stream: AsyncIterator[Frame], subtype: str, **fields: object
) -> Frame:
    process.request(subtype, **fields)
    async for frame in stream:
        if frame["type"] == "control_response" and frame["response"].get("request_id") == subtype:
            return dict(frame["response"].get("response") or {})
    return {}


async def _request(limits: Limits, process: ClaudeProcess, stream: AsyncIterator[Frame]) -> Ending | None:
    error = None
    process.say(
        {"type": "user", "message": {"role": "user", "content": "Say ok."}, "parent_tool_use_id": None}
    )
    async for frame in stream:
        if frame["type"] == "rate_limit_event":
            limits.hear(frame.get("rate_limit_info") or {})
        elif frame["type"] == "assistant":
            error = frame.get("error")
        elif frame["type"] == "result":
            return judge(frame, error)
    return None
