"""One Claude Code process on one task, from its start to the moment that nothing of it is left."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, HookMatcher, McpSdkServerConfig

from sparetime.claude.confinement.session import Confinement, confined_session
from sparetime.claude.endings import AGAIN, ASKED, FINISHED, LOST, Ending, crashed, judge, text_of
from sparetime.claude.process import Frame
from sparetime.claude.session import launch
from sparetime.claude.session.live_run import SHUTDOWN, LiveRun
from sparetime.claude.session.permissions import Permissions
from sparetime.claude.session.prompts import Prompt, Prompts
from sparetime.claude.session.recorder import Recorder
from sparetime.claude.session.supervised import Supervised
from sparetime.claude.tool_calls import OUR_SERVER
from sparetime.model.actor import RUNNER
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.sandbox.bounds import Bounds

# How long a shutdown waits for a tool call to end.
TOOL_GRACE_SECONDS = 10
# A hook that times out counts as no objection, so ours outlasts any wait for an answer.
NEVER_SECONDS = 7 * 86400


def converse(live: LiveRun) -> Ending:
    if ask := live.store.asks.waiting(live.task.id):
        if not ask.optional:
            return ASKED
        live.store.asks.go_without(ask)  # its runner died while it waited
    if ending := live.should_pause():
        return ending
    _use_session_id_once(live)
    prompts = Prompts(live)
    if not (first := prompts.first()):
        return FINISHED
    ending = asyncio.run(_hold_confined(live, prompts, None if first is True else first))
    if ending == LOST and live.task.conversation.resumable:
        note = "Claude Code no longer has the conversation, so a new one starts with the task and a summary."
        live.update(session_id=str(uuid.uuid4()), resumable=False, briefed=False, session_usd=0)
        live.store.history.record(live.task.id, RUNNER, "note", note)
        return AGAIN
    return ending


async def _hold_confined(live: LiveRun, prompts: Prompts, first: Prompt | None) -> Ending:
    bounds = live.bounds(live.task.planning)
    permissions = Permissions(live, bounds, prompts)
    async with confined_session(bounds, permissions.may_reach, live.tell) as confinement:
        return await Conversation(live, prompts, permissions, bounds, confinement).hold(first)


def _use_session_id_once(live: LiveRun) -> None:
    """After a crash between a start and its first reply, Claude Code would refuse the id as taken."""
    if live.task.conversation.resumable:
        return
    tried = live.home / "scratch" / "session"
    if tried.exists() and tried.read_text() == live.task.conversation.session_id:
        live.update(session_id=str(uuid.uuid4()))
        live.reload()
    tried.parent.mkdir(parents=True, exist_ok=True)
    tried.write_text(str(live.task.conversation.session_id))


class Conversation(Supervised):
    def __init__(
        self,
        live: LiveRun,
        prompts: Prompts,
        permissions: Permissions,
        bounds: Bounds,
        confinement: Confinement,
    ) -> None:
        super().__init__(live, launch.command(live, bounds, confinement), bounds, confinement)
        self._prompts = prompts
        self._permissions = permissions
        self._recorder = Recorder(live)
        self._replied = False  # in this turn
        self._finished_a_turn = False
        self._shutdown_at: float | None = None

    async def hold(self, first: Prompt | None) -> Ending:
        interrupted = await self._see_through(partial(self._talk, prompt=first))
        ending = self._ending(interrupted or self._halt)
        self._live.update(**({"mid_turn": False} if ending == FINISHED else {}))
        return ending

    def _options(self) -> ClaudeAgentOptions:
        tools = self._live.runner.tools(self._live.task, self._live.run.id)
        after = [HookMatcher(hooks=[self._after_tool])]
        return ClaudeAgentOptions(
            hooks={
                "PreToolUse": [HookMatcher(hooks=[self._permissions.before_tool], timeout=NEVER_SECONDS)],
                "PostToolUse": after,
                "PostToolUseFailure": after,
            },
            can_use_tool=self._permissions.can_use_tool,
            mcp_servers={OUR_SERVER: McpSdkServerConfig(type="sdk", name=OUR_SERVER, instance=tools)},
            verbatim_prompts=True,  # else `@path` in a prompt would read a file past the gate
            wait_for_background_agents=True,
        )

    async def _talk(self, client: ClaudeSDKClient, prompt: Prompt | None) -> None:
        if not (task := self._live.task).conversation.resumable:
            # Lists of conversations would else show its first line, which is that of our context.
            self._process.request("rename_session", title=f"Task {task.id}: {task.title}")
        while not self._halt:
            await self._turn(client, prompt)
            if self._ending(self._halt) != FINISHED or not self._process.is_ready():
                return
            self._live.update(mid_turn=False)
            prompt = None
            if self._prompts.in_flight:  # Claude Code holds it for a turn of its own
                self._replied = False
            elif self._live.should_pause(self._model) or not (prompt := self._prompts.next_turn()):
                return

    async def _turn(self, client: ClaudeSDKClient, prompt: Prompt | None) -> None:
        if prompt:
            self._result, self._replied = None, False
            self._result_seen.clear()
            await client.query(_as_stream(prompt))
        async for _ in client.receive_response():  # `_hear` has had each message already
            pass

    async def _after_tool(self, hook: Any, *_: Any) -> Any:
        """Before the next request to the model: the place to pause cleanly, or to pass on new messages."""
        self._pause = self._pause or self._live.should_pause(self._model)
        if self._pause:
            return {"continue_": False, "stopReason": self._pause.detail}
        if not (hook.get("agent_id") or self._permissions.parked or self._permissions.asking):
            for prompt in self._prompts.mid_turn():
                self._process.say(_frame(prompt))
        if news := self._permissions.news():
            return {
                "hookSpecificOutput": {"hookEventName": hook["hook_event_name"], "additionalContext": news}
            }
        return {}

    def _look_in(self) -> Ending | None:
        if self._permissions.asking:  # it is silent because it waits for us
            self._heard_at = time.monotonic()
        if ending := super()._look_in():
            return None if ending == SHUTDOWN and self._tool_may_finish() else ending
        if self._result and not self._connected:  # it has had its say without ever answering the SDK
            return self._ending(None)
        return None

    def _tool_may_finish(self) -> bool:
        self._shutdown_at = self._shutdown_at or time.monotonic()
        return (
            bool(self._recorder.tools_running) and time.monotonic() - self._shutdown_at < TOOL_GRACE_SECONDS
        )

    def _ending(self, interrupted: Ending | None) -> Ending:
        own = judge(self._result, self._error) if self._result else None
        # An agent may say that it has finished while a subagent of its own was cut short.
        if interrupted and (
            own != FINISHED or interrupted.transition == Transition.CANCEL or self._delegated
        ):
            return interrupted
        if self._permissions.parked:
            return ASKED
        if self._pause and own and (own == FINISHED or own.reason == StopReason.UNCERTAIN):
            return self._pause
        if not own and self._finished_a_turn and not self._replied:
            return FINISHED  # it left before reading the next message, which stays stored
        return own or crashed(self._process.exit_code, self._process.noise)

    def _on_frame(self, frame: Frame) -> None:
        super()._on_frame(frame)
        match frame["type"]:
            case "system":
                self._recorder.system(frame)
            case "user" if frame.get("isReplay"):
                self._replied = True
                self._prompts.arrived(frame.get("uuid"))
            case "user":
                self._recorder.tool_results(frame)
            case "assistant":
                self._acknowledge()
                self._recorder.reply(frame)
            case "stream_event":
                self._recorder.partial_reply(frame)
            case "result":
                self._on_result(frame)

    def _on_start(self, frame: Frame) -> None:
        super()._on_start(frame)
        if self._model and not self._live.task.model:
            self._live.runner.capacity.note_usual_model(self._model)

    def _on_result(self, frame: Frame) -> None:
        with self._live.store.write():
            if judge(frame, self._error) == FINISHED:
                self._acknowledge()
                self._finished_a_turn = True
                self._live.update(result=text_of(frame.get("result") or "") or None)
            self._recorder.result(frame)
            self._permissions.note_denials(frame.get("permission_denials") or [])
            parked, deferred = self._permissions.parked, frame.get("deferred_tool_use") or {}
            if parked and parked.call_id:  # a turn after the one that put the call off drops it
                self._live.store.asks.set_deferred(parked.id, parked.call_id == deferred.get("id"))

    def _acknowledge(self) -> None:
        """A reply proves that the prompt which began its turn arrived, even if that was not echoed."""
        if not self._replied:
            self._replied = True
            self._prompts.arrived()


def _frame(prompt: Prompt) -> Frame:
    message = {"role": "user", "content": prompt.text}
    return {
        "type": "user",
        "uuid": prompt.uuid,
        "message": message,
        "parent_tool_use_id": None,
        "client_composed": True,
    }


async def _as_stream(prompt: Prompt) -> AsyncIterator[Frame]:
    yield _frame(prompt)
