"""Answers Claude Code's every question about a tool call: by the level, by a rule, or by the operator."""

import asyncio
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from claude_agent_sdk import PermissionResultAllow, PermissionResultDeny, ToolPermissionContext

from sparetime.claude.confinement.description import describe
from sparetime.claude.confinement.gate import changes_nothing, judge
from sparetime.claude.confinement.routing import with_pass
from sparetime.claude.endings import text_of
from sparetime.claude.session.going_without import GO_ON, LOOK_UPS, can_go_without
from sparetime.claude.session.live_run import LiveRun
from sparetime.claude.session.prompts import Prompts
from sparetime.claude.tool_calls import NETWORK, OUR_PREFIX
from sparetime.model.actor import RUNNER
from sparetime.model.ask import Ask, AskKind, Decision
from sparetime.model.task import Mode
from sparetime.sandbox.bounds import Bounds
from sparetime.wakeup import wait_for_wakeup

Input = dict[str, Any]

PARKED = "This waits for the operator. Stop here; the conversation goes on with what they say."


class Ruling(NamedTuple):
    decision: str  # allow, deny, or park: the operator has not answered yet
    reason: str = ""
    input: Input | None = None


class Permissions:
    def __init__(self, live: LiveRun, bounds: Bounds, prompts: Prompts) -> None:
        self._prompts = prompts
        self._live = live
        self._store = live.store
        self._bounds = bounds
        self._one_ask_at_a_time = asyncio.Lock()
        self._rulings: dict[str, Ruling] = {}  # by call id; Claude Code may ask twice about one call
        self._hosts: set[str] = set()
        self._nobody_answers = False
        self._unreached: set[str] = set()  # hosts that the agent has yet to hear about
        self.parked: Ask | None = None
        self.asking = False

    async def before_tool(self, hook: Any, call_id: str | None, _: Any) -> Any:
        """The PreToolUse hook. It sees every call, whatever allow rules the user's settings have."""
        ruling = await self._rule(hook.get("tool_name"), hook.get("tool_input"), call_id)
        answer: Input = {"hookEventName": "PreToolUse", "permissionDecision": ruling.decision}
        if ruling.decision == "park":
            # Only a call of the main conversation can be put off and made again by Claude Code itself.
            if self.parked and self.parked.call_id == call_id and not hook.get("agent_id"):
                return {"hookSpecificOutput": answer | {"permissionDecision": "defer"}}
            refusal = answer | {"permissionDecision": "deny", "permissionDecisionReason": PARKED}
            return {"hookSpecificOutput": refusal, "continue_": False}
        if ruling.decision == "deny":
            answer["permissionDecisionReason"] = ruling.reason
        elif ruling.input is not None:
            answer["updatedInput"] = ruling.input
        return {"hookSpecificOutput": answer}

    async def can_use_tool(
        self, tool: str, input: Input, context: ToolPermissionContext
    ) -> PermissionResultAllow | PermissionResultDeny:
        """Where the sandbox asks about a host, and where Claude Code has doubts of its own."""
        known = self._rulings.get(context.tool_use_id or "") if tool != NETWORK else None
        ruling = known or await self._rule(tool, input, None if tool == NETWORK else context.tool_use_id)
        if ruling.decision == "allow":
            return PermissionResultAllow(updated_input=ruling.input or input)
        return PermissionResultDeny(message=ruling.reason or PARKED, interrupt=ruling.decision == "park")

    async def may_reach(self, host: str, port: int) -> bool:
        """Where Sparetime's own sandbox asks about a host."""
        return (await self._rule(NETWORK, {"host": host, "port": port}, None)).decision == "allow"

    def news(self) -> str | None:
        """A command that cannot reach a host sees only a failed connection, so the agent is told why."""
        hosts, self._unreached = ", ".join(sorted(self._unreached)), set()
        return f"A command tried to connect to {hosts}. {GO_ON}" if hosts else None

    def note_denials(self, denials: list[Mapping[str, Any]]) -> None:
        """Refusals that Claude Code made by itself, such as for a deny rule in the user's settings."""
        for denial in denials:
            ruling = self._rulings.get(denial.get("tool_use_id", ""))
            if (not ruling or ruling.decision == "allow") and not self.parked:
                self._refuse(
                    denial.get("tool_name", ""), denial.get("tool_input") or {}, "Claude Code refused it."
                )

    async def _rule(self, tool: str, input: Input, call_id: str | None) -> Ruling:
        try:
            ruling = await self._decide(tool, input, call_id)
            if tool == "Bash" and ruling.decision == "allow":
                ruling = ruling._replace(input=with_pass(self._bounds, ruling.input or input))
        except Exception as error:  # to Claude Code, a hook that raises has no objection
            ruling = Ruling("deny", f"Sparetime could not judge this call: {error!r}")
            with suppress(Exception):
                self._refuse(tool, {}, ruling.reason)
        if call_id:
            self._rulings[call_id] = ruling
        return ruling

    async def _decide(self, tool: str, input: Input, call_id: str | None) -> Ruling:
        task = self._live.task
        self._store.runs.own(self._live.run.id)
        if self.parked or self._prompts.come_before(call_id):
            return Ruling("park")
        if tool.rpartition("__")[0] + "__" == OUR_PREFIX:
            return Ruling("allow")
        if tool == "AskUserQuestion":
            return await self._ask_questions(input, call_id)
        if tool in ("EnterPlanMode", "ExitPlanMode"):
            return self._put_plan(input) if tool == "ExitPlanMode" and task.planning else _NO_PLAN_NEEDED
        verdict = judge(self._bounds, tool, input)
        looks = changes_nothing(tool, input, self._bounds)
        if verdict.decision == "deny":
            return self._refuse(tool, input, verdict.reason)
        if (
            task.planning
            and verdict.decision == "ask"
            and not looks
            and (self._bounds.sandboxed or tool != "Bash")
        ):
            return Ruling("deny", "Nothing may change until the operator has approved the plan.")
        allowed = Ruling("allow", input=verdict.input)
        if verdict.decision == "allow" and (task.mode != Mode.ASK or looks or tool == NETWORK):
            return allowed
        signature = self._store.db.mask(_signature(tool, input))
        if self._has_standing_yes(tool, signature):
            return allowed
        reason = verdict.reason or "In this task's mode, every change asks first."
        if not task.may_ask:
            return self._refuse(tool, input, reason)
        ask = await self._ask(
            AskKind.PERMISSION, text_of(describe(tool, input)), reason, input, tool, call_id, signature
        )
        if not ask:
            return Ruling("park")
        if ask.decision == Decision.WITHDRAWN:
            self._unreached |= {signature} if tool == NETWORK else set()
            return Ruling("deny", GO_ON)
        if ask.allowed and tool == NETWORK:
            self._hosts.add(signature)
        return (
            allowed
            if ask.allowed
            else Ruling("deny", f"The operator refused this. {ask.answer or ''}".strip())
        )

    def _has_standing_yes(self, tool: str, signature: str) -> bool:
        task, asks = self._live.task, self._store.asks
        if tool in LOOK_UPS and any(ask.signature == signature for ask in asks.allowed_later(task.id, tool)):
            return True
        is_known_host = tool == NETWORK and signature in self._hosts
        return is_known_host or self._store.rules.allow(task.project, tool, signature)

    async def _ask_questions(self, input: Input, call_id: str | None) -> Ruling:
        if not self._live.task.may_ask or not self._bounds.may("write_checkpoint"):
            return _DECIDE_ALONE
        questions = input["questions"]
        text = text_of("\n\n".join(map(_question_text, questions)))
        ask = await self._ask(AskKind.QUESTION, text, "", input, "AskUserQuestion", call_id, "")
        if not ask:
            return Ruling("park")
        if not ask.allowed:
            return _DECIDE_ALONE._replace(reason=f"{_DECIDE_ALONE.reason} {ask.answer or ''}".strip())
        return Ruling("allow", input=input | {"answers": _answers(questions, ask.answer or "")})

    def _put_plan(self, input: Input) -> Ruling:
        """An approved plan needs a wider sandbox, and so a new process: a plan always parks."""
        with self._store.runs.owning(self._live.run.id):
            self.parked = self._store.asks.open(
                self._live.task.id, AskKind.PLAN, text_of(input.get("plan") or "")
            )
        return Ruling("park")

    async def _ask(
        self,
        kind: AskKind,
        text: str,
        reason: str,
        input: Input,
        tool: str,
        call_id: str | None,
        signature: str,
    ) -> Ask | None:
        """The operator's answer, used up. With none after the grace: the withdrawn ask, or None to park."""
        asks, task = self._store.asks, self._live.task
        optional = task.mode != Mode.ASK and can_go_without(tool, input)
        call: Input = {"tool": tool, "call_id": call_id, "signature": signature, "optional": int(optional)}
        async with self._one_ask_at_a_time:
            if self.parked:
                return None
            with self._store.runs.owning(self._live.run.id):
                ask = self._earlier(tool, signature, text, call_id)
                ask = ask or asks.open(task.id, kind, text, reason, input, **call)
            if not (optional and self._nobody_answers):
                ask = await self._answer_to(ask)
            with self._store.runs.owning(self._live.run.id):
                ask = asks.get(ask.id)
                if optional and ask.decision == (Decision.WITHDRAWN if ask.went_without else None):
                    self._nobody_answers = True
                    asks.go_without(ask)
                    return asks.get(ask.id)
                if ask.decision in (None, Decision.WITHDRAWN):
                    self.parked = ask
                    return None
                asks.use(ask)
                return ask

    def _earlier(self, tool: str, signature: str, text: str, call_id: str | None) -> Ask | None:
        """The same ask, if its answer is unused or the task has gone without it before."""
        asks, task_id, text = self._store.asks, self._live.task.id, self._store.db.mask(text)
        for ask in (*asks.unused(task_id), *asks.gone_without(task_id)):
            is_same_call = ask.text == text or (call_id and ask.call_id == call_id)
            if (ask.tool, ask.signature) == (tool, signature) and is_same_call:
                return ask
        return None

    async def _answer_to(self, ask: Ask) -> Ask:
        runner, began = self._live.runner, time.monotonic()
        deadline = began + (self._live.machine.config.ask_grace_seconds if runner.patient else 0)
        self.asking = True
        try:
            with runner.wakeup.subscribe() as woken:
                while not (ask := self._store.asks.get(ask.id)).decision and not runner.stopping.is_set():
                    if (left := deadline - time.monotonic()) <= 0:
                        break
                    await wait_for_wakeup(woken, min(left, 1))
            return ask
        finally:
            self.asking = False
            self._live.excuse(time.monotonic() - began)

    def _refuse(self, tool: str, input: Input, reason: str) -> Ruling:
        what = describe(tool, input).strip().partition("\n")[0][:200]
        refusal = text_of(f"{tool} was refused ({what}): {reason}")
        with self._store.write():
            self._live.update(refusal=refusal)
            self._store.history.record(self._live.task.id, RUNNER, "refused", refusal)
        return Ruling("deny", reason)


_NO_PLAN_NEEDED = Ruling("deny", "The operator sets this task's mode. Carry on in the mode you are in.")
_DECIDE_ALONE = Ruling(
    "deny", "The operator leaves this to you. Decide, and say what you chose in your report."
)


def _signature(tool: str, input: Input) -> str:
    """What an "always" answer covers: this command, file or host, or else the whole tool."""
    if tool == "Bash":
        outside = " [outside the sandbox]" if input.get("dangerouslyDisableSandbox") else ""
        return text_of(input.get("command")) + outside
    if tool == "WebFetch":
        return urlsplit(str(input.get("url"))).netloc
    if tool.startswith("mcp__"):
        return "*"
    return text_of(
        next((input[key] for key in ("file_path", "notebook_path", "path", "host") if key in input), "*")
    )


def _question_text(question: Mapping[str, Any]) -> str:
    options = (f"\n- {each.get('label')}: {each.get('description')}" for each in question.get("options", ()))
    return f"{question['question']}{''.join(options)}"


def _answers(questions: list[Mapping[str, Any]], answer: str) -> dict[str, str]:
    """One text answers every question. A JSON object answers each by its wording."""
    each: Any = None
    with suppress(ValueError):
        each = json.loads(answer)
    by_question = each if isinstance(each, dict) else {}
    return {q["question"]: str(by_question.get(q["question"], answer)) for q in questions}
