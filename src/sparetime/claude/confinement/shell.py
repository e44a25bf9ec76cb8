"""Runs a command confined as the agent's shell is: a check, a setup command, a git hook."""

import asyncio
import os
import signal
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from sparetime.claude.confinement import builtin_sandbox, gate, own_files
from sparetime.claude.confinement.settings import claude_env
from sparetime.errors import Unavailable
from sparetime.processes import MARK, end_marked, marked
from sparetime.sandbox import dependencies, variables
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.environment import tools_env
from sparetime.sandbox.hints import hints
from sparetime.sandbox.limits import limited
from sparetime.sandbox.linux.sandbox import Plan, Sandbox, open_sandbox
from sparetime.sandbox.probe import sandbox_problem
from sparetime.sandbox.view import View

OUTPUT_BYTES = 16_000
TIMED_OUT = 124

Output = Callable[[bytes], None]
_Start = Callable[[str, Output], Awaitable[int]]


@dataclass(frozen=True)
class Ran:
    exit_code: int
    output: str
    """The end of standard output and standard error, interleaved."""
    timed_out: bool


class Shell:
    """Runs commands, one after another, in a sandbox that stays open between them."""

    def __init__(self, start: _Start, notes: list[str], view: View | None = None) -> None:
        self._start = start
        self._view = view
        self._notes = notes  # what the sandbox has refused or ended, to explain a failure

    async def run(self, command: str, *, timeout: float, output: Output | None = None) -> Ran:
        tail = bytearray()

        def keep(chunk: bytes) -> None:
            tail.extend(chunk)
            del tail[:-OUTPUT_BYTES]
            if output:
                output(chunk)

        self._notes.clear()
        try:
            async with asyncio.timeout(timeout):
                code = await self._start(command, keep)
        except TimeoutError:
            return Ran(TIMED_OUT, tail.decode(errors="replace"), timed_out=True)
        if code and self._view:
            self._notes += hints(self._view, tail.decode(errors="replace"))
        for note in self._notes if code else ():
            keep(f"\n{note}\n".encode())
        return Ran(code, tail.decode(errors="replace"), timed_out=False)


async def run_confined(
    bounds: Bounds, command: str, *, timeout: float, output: Output | None = None, unconfined: bool = False
) -> Ran:
    """Runs `command` with bash in `bounds.cwd`, and ends all that it started.

    `output` gets what it prints, as that comes. Set `unconfined` only once an operator has approved that.
    """
    async with open_shell(bounds, unconfined=unconfined) as shell:
        return await shell.run(command, timeout=timeout, output=output)


@asynccontextmanager
async def open_shell(bounds: Bounds, *, unconfined: bool = False) -> AsyncIterator[Shell]:
    """For several commands in one folder, which then share the cost of starting a sandbox."""
    notes: list[str] = []

    async def may_reach(host: str, port: int) -> bool:
        verdict = await asyncio.to_thread(gate.judge_host, bounds, host, port)
        if verdict.decision != "allow":
            notes.append(f"The sandbox refused a connection: {verdict.reason}")
        return verdict.decision == "allow"

    bounds.scratch.mkdir(parents=True, exist_ok=True)
    if unconfined:
        await asyncio.to_thread(dependencies.provide, bounds, can_layer=False)
        yield Shell(partial(_run_plainly, bounds), notes)
    elif not bounds.sandboxed:
        raise Unavailable(sandbox_problem(bounds.env) or "No sandbox was available. Retry the task.")
    elif bounds.own_sandbox:
        own_files.temporary_folder(bounds).mkdir(exist_ok=True)
        async with open_sandbox(Plan(bounds, own_files.view_of), may_reach, notes.append) as sandbox:
            await sandbox.ready()
            yield Shell(partial(_run_in, sandbox, bounds), notes, own_files.view_of(bounds))
    else:
        commands = partial(marked, f"{bounds.env.get(MARK, '')}command-")
        with builtin_sandbox.prepared(bounds) as env:
            async with limited(bounds, commands, notes.append):
                start = partial(builtin_sandbox.run, bounds, claude_env(bounds) | env)
                yield Shell(start, notes, own_files.view_of(bounds))


async def _run_in(sandbox: Sandbox, bounds: Bounds, command: str, output: Output) -> int:
    async with _streams(output) as streams:
        start = partial(sandbox.run, ["/bin/bash", "-c", command], str(bounds.cwd), streams)
        code = await start()
        # A command such as `cargo clean` fails on a layered folder, but leaves it ready to be removed.
        return await start() if code and sandbox.release_emptied() else code


async def _run_plainly(bounds: Bounds, command: str, output: Output) -> int:
    mark = f"{bounds.env.get(MARK, '')}command-{uuid.uuid4()}/"
    env = variables.passed(bounds, bounds.env) | tools_env(bounds) | {MARK: mark}
    async with _streams(output) as (stdin, stdout, stderr):
        shell = await asyncio.create_subprocess_exec(
            *("/bin/bash", "-c", command),
            cwd=bounds.cwd,
            env=env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            code = await shell.wait()
        finally:
            end_marked(mark)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(shell.pid, signal.SIGKILL)
            await shell.wait()
        return code if code >= 0 else 128 - code


@asynccontextmanager
async def _streams(output: Output) -> AsyncIterator[list[int]]:
    """No input, and one pipe for both outputs. Its end is not waited for, as a background job may hold it."""
    loop = asyncio.get_running_loop()
    ours, theirs = os.pipe()
    os.set_blocking(ours, False)

    def pass_on() -> None:
        with suppress(BlockingIOError):
            output(os.read(ours, 2**20))

    loop.add_reader(ours, pass_on)
    try:
        with open(os.devnull, "rb") as nothing:
            yield [nothing.fileno(), theirs, theirs]
    finally:
        loop.remove_reader(ours)
        pass_on()
        os.close(ours)
        os.close(theirs)
