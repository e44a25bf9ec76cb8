"""What every Claude Code process of a run has in common: how it is started, listened to and stopped."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, ClaudeSDKError

from sparetime.claude.binary import billing_problem
from sparetime.claude.confinement.session import Confinement
from sparetime.claude.endings import Ending
from sparetime.claude.limits import Limits
from sparetime.claude.process import ClaudeProcess, Frame
from sparetime.claude.session.live_run import LiveRun
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.sandbox.bounds import Bounds

# How long an interrupt waits for its result, which says what the turn has cost, and then for the exit.
INTERRUPT_GRACE_SECONDS = 2
INTERRUPTED_EXIT_SECONDS = 0.2

Talk = Callable[[ClaudeSDKClient], Awaitable[None]]


class Supervised(ABC):
    """It is stopped at once if it would be billed, reaches a limit, or falls silent."""

    name = "Claude Code"

    def __init__(
        self, live: LiveRun, command: Sequence[str], bounds: Bounds, confinement: Confinement
    ) -> None:
        self._live = live
        self._confinement = confinement
        self._limits = Limits(
            live.store, live.machine, live.runner.capacity.readings(), "run", live.task.model
        )
        self._process = ClaudeProcess(command, bounds.cwd, confinement.env, self._hear)
        self._my_start = live.runner.start_lock.enter()
        self._heard_at = time.monotonic()
        self._model: str | None = None
        self._connected = False
        self._started = False
        self._delegated = False
        self._error: str | None = None
        self._result: Frame | None = None
        self._result_seen = asyncio.Event()
        self._pause: Ending | None = None  # we stopped the turn after a tool call
        self._halt: Ending | None = None  # what it said means that it must stop at once
        self._fault: Exception | None = None  # raised while acting on a frame

    @abstractmethod
    def _options(self) -> ClaudeAgentOptions: ...

    async def _see_through(self, talk: Talk) -> Ending | None:
        """Returns once nothing of the process is left. Gives the reason, if it was interrupted."""
        client, interrupted = None, None
        try:
            await self._process.connect()
            client = ClaudeSDKClient(self._options(), self._process)
            await self._confinement.ready()
            self._heard_at = time.monotonic()  # it had nothing to answer until now
            if interrupted := await self._live.watch(self._connect(client, talk), self._look_in):
                self._process.request("interrupt")
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._result_seen.wait(), INTERRUPT_GRACE_SECONDS * self._started)
        except Exception:
            # With nobody to judge its calls, it would go on through refusals, and might think itself done.
            self._process.request("interrupt")
            await self._process.close(INTERRUPTED_EXIT_SECONDS)
            raise
        finally:
            self._my_start.set()
            await (self._process.close(INTERRUPTED_EXIT_SECONDS) if interrupted else self._process.close())
            if client:
                await client.disconnect()
        if self._fault:
            raise self._fault
        self._limits.settle()
        return interrupted

    async def _connect(self, client: ClaudeSDKClient, talk: Talk) -> None:
        try:
            await client.connect()
            self._connected = True
            await talk(client)
        except ConnectionError:
            pass  # it has gone, and what it said last is judged
        except ClaudeSDKError as error:
            self._process.noise += f"\n{error}"

    def _look_in(self) -> Ending | None:
        """Says whether to interrupt."""
        if self._fault:
            raise self._fault
        return self._halt or self._live.must_stop() or self._silence()

    def _silence(self) -> Ending | None:
        config = self._live.machine.config
        limit = config.silence_seconds if self._started else config.startup_seconds
        if time.monotonic() - self._heard_at <= limit:
            return None
        what = "printed nothing for" if self._started else "did not start within"
        return Ending(Transition.FAIL, StopReason.SILENT, f"{self.name} {what} {limit:g} seconds.")

    def _hear(self, frame: Frame) -> None:
        self._heard_at = time.monotonic()
        try:
            self._on_frame(frame)
        except Exception as error:  # a callback has no caller to raise to
            self._fault = self._fault or error
            self._live.runner.wakeup.notify()

    def _on_frame(self, frame: Frame) -> None:
        match frame["type"]:
            case "control_response":
                self._check_billing((frame["response"].get("response") or {}).get("account") or {})
            case "system" if frame.get("subtype") == "init":
                self._on_start(frame)
            case "system" if frame.get("subtype") == "task_started":
                self._delegated = True
            case "assistant":
                self._on_reply(frame)
            case "rate_limit_event":
                info = frame.get("rate_limit_info") or {}
                self._stop_for(self._limits.hear(info, self._model, self._delegated))
            case "result":
                self._result = frame
                self._result_seen.set()

    def _on_start(self, frame: Frame) -> None:
        self._started, self._model = True, frame.get("model")
        self._check_billing(frame)
        if self._live.runner.start_lock.warm:
            self._my_start.set()

    def _on_reply(self, frame: Frame) -> None:
        self._started = True
        if frame.get("parent_tool_use_id"):
            self._delegated = True
        else:
            self._error, self._result = frame.get("error"), None
            self._result_seen.clear()
        self._live.runner.start_lock.login_worked(not frame.get("error"))
        self._my_start.set()
        if not frame.get("error"):
            self._limits.replied(frame.get("message") or {})

    def _check_billing(self, account: Frame) -> None:
        if problem := billing_problem(account, self._live.machine.config.billing):
            self._stop_for(Ending(Transition.PAUSE, StopReason.BILLING, problem))

    def _stop_for(self, ending: Ending | None) -> None:
        if ending and not self._halt:
            self._halt = ending
            self._process.request("interrupt")
            self._live.runner.wakeup.notify()
