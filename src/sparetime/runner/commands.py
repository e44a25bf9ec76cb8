"""Runs Sparetime's own commands in a workspace, as the agent's shell would: setup, check and hook."""

import asyncio
import time
from typing import NamedTuple

from sparetime.checks.output import cannot_start, cause_of, plain
from sparetime.checks.script import strict
from sparetime.claude.confinement.shell import TIMED_OUT, Ran, run_confined
from sparetime.claude.endings import ASKED, Ending, text_of
from sparetime.claude.session.live_run import LiveRun
from sparetime.claude.session.prompts import COMMAND
from sparetime.model.actor import RUNNER
from sparetime.model.ask import AskKind
from sparetime.model.check import CommandKind, Running
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.processes import MARK, end_marked
from sparetime.sandbox.bounds import Bounds
from sparetime.times import span

MOST_OUTPUT_BYTES = 200_000_000
SEARCHED_BYTES = 200_000  # at each end of the output, for the cause
KEPT_HEAD, KEPT_TAIL, SHOWN_LIVE = 4000, 16_000, 2000
SECONDS_BETWEEN_NEWS = 1

_FLOODED = Ending(Transition.STALL, StopReason.CHECK_FAILED)


class Stopped(Exception):
    """The run must end, or ask the operator, before the command has a result."""

    def __init__(self, ending: Ending) -> None:
        self.ending = ending


class Result(NamedTuple):
    kind: CommandKind
    command: str
    exit_code: int
    output: str
    cause: str = ""
    timed_out: bool = False

    @property
    def cannot_start(self) -> bool:
        return cannot_start(self.command, self.output, self.exit_code)

    @property
    def name(self) -> str:
        return _name(self.kind, self.command)


def run_command(
    live: LiveRun, kind: CommandKind, command: str, seconds: float, bounds: Bounds | None = None
) -> Result:
    """Raises `Stopped`. With no sandbox, the operator decides whether it runs."""
    bounds = bounds or live.bounds(planning=False)
    if not bounds.sandboxed:
        _ask_to_run_unconfined(live, kind, command)
    progress = _Progress(live, Running(kind, command, live.store.now()))
    script = command if kind == CommandKind.SETUP else strict(command)
    work = run_confined(bounds, script, timeout=seconds, output=progress.add, unconfined=not bounds.sandboxed)
    try:
        ran = asyncio.run(live.watch(work, progress.look_in))
    finally:
        end_marked(live.env[MARK])
        progress.end()
    if isinstance(ran, Ending) and ran is not _FLOODED:
        raise Stopped(ran)
    result = _result(kind, command, ran, live.store.db.mask(progress.text()), seconds)
    if kind != CommandKind.BASE:
        said = {"text": result.output, "cause": result.cause or None, "timed_out": result.timed_out or None}
        entry = "setup" if kind == CommandKind.SETUP else "check"
        live.note(entry, command=command, exit_code=result.exit_code, **said)
    return result


def _result(kind: CommandKind, command: str, ran: Ran | Ending, output: str, seconds: float) -> Result:
    kept = output
    if len(output) > KEPT_HEAD + KEPT_TAIL:
        kept = f"{output[:KEPT_HEAD]}\n[…]\n{output[-KEPT_TAIL:]}"
    if isinstance(ran, Ending):
        flooded = f"It printed more than {MOST_OUTPUT_BYTES // 1_000_000} MB, and was stopped."
        return Result(kind, command, 1, kept, flooded)
    if ran.timed_out:
        last = output.strip().rpartition("\n")[2][:200]
        late = f"It was stopped after {span(seconds)}{f', at: {last}' if last else '.'}"
        return Result(kind, command, TIMED_OUT, kept, late, timed_out=True)
    if not ran.exit_code:
        return Result(kind, command, 0, kept)
    cause = cause_of(output, ran.exit_code) or f"It exited with code {ran.exit_code}, and printed nothing."
    return Result(kind, command, ran.exit_code, kept, cause)


def _name(kind: CommandKind, command: str) -> str:
    shown = " ".join(command.split())[:200]
    if kind == CommandKind.HOOK:
        return "the pre-commit hook"
    if kind == CommandKind.SETUP:
        return f"the setup command `{shown}`"
    return f"the check `{shown}`" + " on the base" * (kind == CommandKind.BASE)


class _Progress:
    """Keeps both ends of a command's output. One that takes a while is shown on its task as it runs."""

    def __init__(self, live: LiveRun, running: Running) -> None:
        self._live = live
        self._running = running
        self._head, self._tail, self._size = bytearray(), bytearray(), 0
        self._looked_at = self._told_at = time.monotonic()
        self._told_size: int | None = None

    def add(self, chunk: bytes) -> None:
        room = max(0, SEARCHED_BYTES - self._size)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        del self._tail[:-SEARCHED_BYTES]
        self._size += len(chunk)

    def text(self) -> str:
        gap = b"\n" * (self._size > 2 * SEARCHED_BYTES)
        return _text(self._head + gap + self._tail)

    def look_in(self) -> Ending | None:
        now = time.monotonic()
        if self._running.kind != CommandKind.SETUP:  # a check has a time limit of its own
            self._live.excuse(now - self._looked_at)
        self._looked_at = now
        if self._size > MOST_OUTPUT_BYTES:
            return _FLOODED
        if ending := self._live.must_stop():
            return ending
        if now - self._told_at >= SECONDS_BETWEEN_NEWS and self._size != self._told_size:
            self._tell()
        return None

    def end(self) -> None:
        live = self._live
        with live.store.write():
            live.update(detail=None)
            if self._told_size is not None:
                live.store.checks.update(live.task.id, running=None)
                took = f"It took {span(live.store.now() - self._running.since)}."
                live.store.history.record(live.task.id, RUNNER, "checked", took)

    def _tell(self) -> None:
        live, running = self._live, self._running
        last = live.store.db.mask(_text((self._head + self._tail)[-5 * SHOWN_LIVE :]))[-SHOWN_LIVE:]
        with live.store.runs.owning(live.run.id):
            live.store.checks.update(live.task.id, running=running._replace(output=last))
            if self._told_size is None:
                detail = f"Running {_name(running.kind, running.command)}."
                live.store.tasks.change(live.task.id, RUNNER, "checking", detail, detail=detail)
        self._told_at, self._told_size = time.monotonic(), self._size


def _text(output: bytearray) -> str:
    return text_of(plain(output.decode(errors="replace")))


def _ask_to_run_unconfined(live: LiveRun, kind: CommandKind, command: str) -> None:
    task, asks = live.task, live.store.asks
    if live.store.rules.allow(task.project, "Bash", command):
        return
    with live.store.runs.owning(live.run.id):
        asked = (COMMAND, live.store.db.mask(command))
        answer = next((ask for ask in asks.unused(task.id) if (ask.call_id, ask.text) == asked), None)
        if answer:
            asks.use(answer)
        elif task.may_ask:
            reason = f"This machine has no sandbox. If allowed, the {kind} command runs unconfined."
            call = {"tool": "Bash", "call_id": COMMAND, "signature": command}
            asks.open(task.id, AskKind.PERMISSION, command, reason, {"command": command}, **call)
    if not answer and task.may_ask:
        raise Stopped(ASKED)
    if not answer or not answer.allowed:
        raise Stopped(Ending(Transition.STALL, StopReason.REFUSED, f"The {kind} command was not allowed."))
