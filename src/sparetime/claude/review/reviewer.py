"""One Claude Code process that reads and answers. It has no shell, no tool that writes, and no past."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, HookMatcher

from sparetime.claude.confinement.gate import judge as judge_call
from sparetime.claude.confinement.session import Confinement, confined_session
from sparetime.claude.endings import FINISHED, Ending, crashed, judge
from sparetime.claude.process import Frame
from sparetime.claude.review.briefs import ANSWER
from sparetime.claude.session import launch
from sparetime.claude.session.live_run import LiveRun
from sparetime.claude.session.recorder import tokens_in
from sparetime.claude.session.supervised import Supervised
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.sandbox.bounds import Bounds

READERS = ("Read", "Grep", "Glob")
MOST_TURNS = 80
NO_ANSWER = Ending(Transition.STALL, StopReason.UNCERTAIN, "The reviewer ended without a verdict.")


class Consulted(NamedTuple):
    ending: Ending  # FINISHED if there is an answer
    answer: dict[str, Any]
    cost_usd: float


def consult(live: LiveRun, brief: Sequence[str]) -> Consulted:
    """Its cost is added to the task's. Its conversation is not kept, so after a pause it starts anew."""

    async def no_host(host: str, port: int) -> bool:
        return False

    async def confined() -> Consulted:
        bounds = live.bounds(planning=True)
        async with confined_session(bounds, no_host, live.tell) as confinement:
            return await Reviewer(live, bounds, confinement).ask(brief)

    return asyncio.run(confined())


class Reviewer(Supervised):
    name = "The reviewer"

    def __init__(self, live: LiveRun, bounds: Bounds, confinement: Confinement) -> None:
        options = ["--no-session-persistence", "--disable-slash-commands", f"--tools={','.join(READERS)}"]
        options += [
            "--permission-mode=default",
            f"--max-turns={MOST_TURNS}",
            "--json-schema",
            json.dumps(ANSWER),
        ]
        command = launch.base_command(live, bounds, confinement, {"disableAllHooks": True})
        super().__init__(live, [*command, *options], bounds, confinement)
        self._bounds = bounds

    async def ask(self, brief: Sequence[str]) -> Consulted:
        interrupted = await self._see_through(partial(self._talk, brief=brief))
        result = self._result or {}
        cost, answer = float(result.get("total_cost_usd") or 0), result.get("structured_output") or {}
        self._live.spend(tokens_in(result.get("usage")), cost)
        return Consulted(interrupted or self._ending(answer), answer, cost)

    def _options(self) -> ClaudeAgentOptions:
        before, after = [HookMatcher(hooks=[self._before_tool])], [HookMatcher(hooks=[self._after_tool])]
        return ClaudeAgentOptions(
            hooks={"PreToolUse": before, "PostToolUse": after, "PostToolUseFailure": after}
        )

    async def _talk(self, client: ClaudeSDKClient, brief: Sequence[str]) -> None:
        if self._halt:
            return
        message = {"role": "user", "content": [{"type": "text", "text": text} for text in brief]}
        # Without `client_composed`, an `@path` in the diff would read a file past the gate.
        self._process.say({"type": "user", "message": message, "client_composed": True})
        async for _ in client.receive_response():  # `_hear` has had each message already
            pass

    async def _before_tool(self, hook: Any, *_: Any) -> Any:
        tool, given = hook.get("tool_name"), hook.get("tool_input")
        ruling: Frame = {
            "permissionDecision": "deny",
            "permissionDecisionReason": "You may only read this project.",
        }
        with suppress(Exception):  # to Claude Code, a hook that raises has no objection
            verdict = judge_call(self._bounds, tool, given)
            if tool in (*READERS, "StructuredOutput") and verdict.decision == "allow":
                ruling = {"permissionDecision": "allow", "updatedInput": verdict.input or given}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **ruling}}

    async def _after_tool(self, hook: Any, *_: Any) -> Any:
        if hook.get("tool_name") in READERS:
            self._pause = self._pause or self._live.should_pause(self._model)
        return {"continue_": False, "stopReason": self._pause.detail} if self._pause else {}

    def _ending(self, answer: dict[str, Any]) -> Ending:
        if answer and not self._halt:
            return FINISHED
        own = judge(self._result, self._error) if self._result else None
        ending = self._halt or self._pause or own or crashed(self._process.exit_code, self._process.noise)
        return NO_ANSWER if ending == FINISHED else ending
