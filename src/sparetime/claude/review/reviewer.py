"""One Claude Code process that reads and answers. It has no shell, no tool that writes, and no past."""

import asyncio
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, ClaudeSDKError, HookMatcher

from sparetime.claude.binary import billing_problem
from sparetime.claude.confinement.gate import judge as judge_call
from sparetime.claude.confinement.session import Confinement, confined_session
from sparetime.claude.endings import FINISHED, Ending, crashed, judge
from sparetime.claude.limits import Limits
from sparetime.claude.process import ClaudeProcess, Frame
from sparetime.claude.review.briefs import ANSWER
from sparetime.claude.session import launch
from sparetime.claude.session.live_run import LiveRun
from sparetime.claude.session.recorder import tokens_in
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.sandbox.bounds import Bounds

READERS = ("Read", "Grep", "Glob")
MOST_TURNS = 80
INTERRUPT_GRACE_SECONDS = 2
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


class Reviewer:
    def __init__(self, live: LiveRun, bounds: Bounds, confinement: Confinement) -> None:
        self._live = live
        self._bounds = bounds
        self._limits = Limits(
            live.store, live.machine, live.runner.capacity.readings(), "run", live.task.model
        )
        options = ["--no-session-persistence", "--disable-slash-commands", f"--tools={','.join(READERS)}"]
        options += [
            "--permission-mode=default",
            f"--max-turns={MOST_TURNS}",
            "--json-schema",
            json.dumps(ANSWER),
        ]
        command = launch.base_command(live, bounds, confinement, {"disableAllHooks": True})
        self._process = ClaudeProcess([*command, *options], bounds.cwd, confinement.env, self._hear)
        self._my_start = live.runner.start_lock.enter()
        self._heard_at = time.monotonic()
        self._model: str | None = None
        self._error: str | None = None
        self._result: Frame = {}
        self._result_seen = asyncio.Event()
        self._pause: Ending | None = None  # we stopped it after a tool call
        self._halt: Ending | None = None  # what it said means that it must stop at once
        self._fault: Exception | None = None  # raised while acting on a frame

    async def ask(self, brief: Sequence[str]) -> Consulted:
        after = [HookMatcher(hooks=[self._after_tool])]
        before = [HookMatcher(hooks=[self._before_tool])]
        options = ClaudeAgentOptions(
            hooks={"PreToolUse": before, "PostToolUse": after, "PostToolUseFailure": after}
        )
        client = ClaudeSDKClient(options, self._process)
        try:
            await self._process.connect()
            if interrupted := await self._live.watch(self._talk(client, brief), self._look_in):
                self._process.request("interrupt")  # so that it says what it has cost
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._result_seen.wait(), INTERRUPT_GRACE_SECONDS)
        finally:
            self._my_start.set()
            await self._process.close()
            await client.disconnect()
        if self._fault:
            raise self._fault
        self._limits.settle()
        cost = float(self._result.get("total_cost_usd") or 0)
        self._live.spend(tokens_in(self._result.get("usage")), cost)
        answer = self._result.get("structured_output") or {}
        return Consulted(interrupted or self._ending(answer), answer, cost)

    async def _talk(self, client: ClaudeSDKClient, brief: Sequence[str]) -> None:
        message = {"role": "user", "content": [{"type": "text", "text": text} for text in brief]}
        try:
            await client.connect()
            if not self._halt:
                # Without `client_composed`, an `@path` in the diff would read a file past the gate.
                self._process.say({"type": "user", "message": message, "client_composed": True})
                async for _ in client.receive_response():  # `_hear` has had each message already
                    pass
        except ConnectionError:
            pass  # it has gone, and what it said last is judged
        except ClaudeSDKError as error:
            self._process.noise += f"\n{error}"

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

    def _look_in(self) -> Ending | None:
        if self._fault:
            raise self._fault
        config = self._live.machine.config
        limit = config.silence_seconds if self._model else config.startup_seconds
        if time.monotonic() - self._heard_at > limit:
            return Ending(
                Transition.FAIL, StopReason.SILENT, f"The reviewer was silent for {limit:g} seconds."
            )
        return self._halt or self._live.must_stop()

    def _ending(self, answer: dict[str, Any]) -> Ending:
        if answer and not self._halt:
            return FINISHED
        own = judge(self._result, self._error) if self._result else None
        ending = self._halt or self._pause or own or crashed(self._process.exit_code, self._process.noise)
        return NO_ANSWER if ending == FINISHED else ending

    def _hear(self, frame: Frame) -> None:
        self._heard_at = time.monotonic()
        try:
            match frame["type"]:
                case "control_response":
                    self._check_billing((frame["response"].get("response") or {}).get("account") or {})
                case "system" if frame.get("subtype") == "init":
                    self._model = frame.get("model")
                    self._check_billing(frame)
                case "assistant":
                    self._error = frame.get("error")
                    self._my_start.set()
                    if not self._error:
                        self._limits.replied(frame.get("message") or {})
                case "rate_limit_event":
                    self._stop_for(self._limits.hear(frame.get("rate_limit_info") or {}, self._model))
                case "result":
                    self._result = frame
                    self._result_seen.set()
        except Exception as error:  # a callback has no caller to raise to
            self._fault = self._fault or error

    def _check_billing(self, account: Frame) -> None:
        if problem := billing_problem(account, self._live.machine.config.billing):
            self._stop_for(Ending(Transition.PAUSE, StopReason.BILLING, problem))

    def _stop_for(self, ending: Ending | None) -> None:
        if ending and not self._halt:
            self._halt = ending
            self._process.request("interrupt")
            self._live.runner.wakeup.notify()
