"""Runs checks and setup commands, confined as the agent's shell is.

`claude mcp serve` offers Claude Code's own Bash tool, sandbox included, with no model and no login.
"""

import asyncio
import json
import os
import shlex
import signal
import tempfile
import uuid
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import psutil
from mcp import Client, StdioServerParameters, stdio_client

from sparetime.claude.confinement.settings import claude_env, claude_settings
from sparetime.errors import Unavailable
from sparetime.processes import MARK, end_marked
from sparetime.sandbox import places, variables
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.editable import python_path
from sparetime.sandbox.network import open_hosts
from sparetime.sandbox.probe import sandbox_problem

OUTPUT_BYTES = 16_000
TIMED_OUT = 124
_GRACE_SECONDS = 1


@dataclass(frozen=True)
class Ran:
    exit_code: int
    output: str
    """The end of standard output and standard error, interleaved."""
    timed_out: bool


async def run_confined(
    bounds: Bounds,
    command: str,
    *,
    claude: Path,
    env: Mapping[str, str],
    timeout: float,
    unconfined: bool = False,
) -> Ran:
    """Run `command` in `bounds.cwd`. Set `unconfined` only once an operator has approved that."""
    bounds = replace(bounds, env={**bounds.env, **env})
    secrets = variables.shell_secrets(bounds)
    env = {name: value for name, value in env.items() if name not in secrets}
    if unconfined:
        return await _run_plainly(bounds, command, env | python_path(bounds), timeout)
    if not bounds.sandboxed:
        raise Unavailable(sandbox_problem(bounds.env) or "No sandbox was available. Retry the task.")
    bounds = replace(bounds, allowed_domains=open_hosts(bounds, defaults=True))  # it has no gate to ask
    overrides = claude_env(bounds)
    with (
        tempfile.TemporaryDirectory(dir=bounds.scratch, ignore_cleanup_errors=True) as config,
        tempfile.NamedTemporaryFile(dir=places.cache(bounds)) as output,
        tempfile.NamedTemporaryFile(dir=places.cache(bounds)) as status,
    ):
        settings, script = Path(config, "sandbox.json"), Path(config, "command.sh")
        settings.write_text(json.dumps({"sandbox": claude_settings(bounds)["sandbox"]}))
        script.write_text(command)
        # A script of its own keeps the command clear of the aliases and the PATH in Claude Code's shell.
        path = shlex.quote(env.get("PATH", os.defpath))
        run = f"PATH={path} /bin/bash {shlex.quote(str(script))} </dev/null >>{shlex.quote(output.name)} 2>&1"
        line = f'[ -n "$SANDBOX_RUNTIME" ] && {{ {run}; echo $? >>{shlex.quote(status.name)}; }}'
        limit = int(timeout * 1000) + 60_000
        overrides |= {
            "CLAUDE_CONFIG_DIR": f"{config}/claude",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            "BASH_MAX_TIMEOUT_MS": str(limit),
        }
        arguments = ["--settings", str(settings), "--setting-sources=", "mcp", "serve"]
        server = StdioServerParameters(
            command=str(claude), args=arguments, cwd=bounds.cwd, env={**env, **overrides}
        )
        try:
            reply = await _call_bash(server, {"command": line, "timeout": limit}, timeout)
        except TimeoutError:
            return Ran(TIMED_OUT, _tail(output), timed_out=True)
        code = status.read(8).strip()
        if not code.isdigit():
            raise Unavailable(
                f"The sandbox did not run the command ({reply[-500:]}). Run `sparetime doctor`."
            )
        return Ran(int(code), _tail(output), timed_out=False)


async def _run_plainly(bounds: Bounds, command: str, env: Mapping[str, str], timeout: float) -> Ran:
    with tempfile.TemporaryFile() as output:
        try:
            async with _process(["/bin/bash", "-c", command], bounds.cwd, env, output) as shell:
                code = await asyncio.wait_for(shell.wait(), timeout)
        except TimeoutError:
            return Ran(TIMED_OUT, _tail(output), timed_out=True)
        return Ran(code if code >= 0 else 128 - code, _tail(output), timed_out=False)


async def _call_bash(server: StdioServerParameters, arguments: dict[str, Any], timeout: float) -> str:
    """What Claude Code's Bash tool replies, or why it gave no reply."""
    env = server.env or {}
    mark = f"{env.get(MARK, '')}command-{uuid.uuid4()}/"
    marked = server.model_copy(update={"env": env | {MARK: mark}})
    with open(os.devnull, "w") as unread:
        async with asyncio.timeout(timeout):
            try:
                async with Client(stdio_client(marked, unread), mode="legacy") as client:
                    try:
                        return str((await client.call_tool("Bash", arguments)).content)
                    finally:
                        end_marked(mark)
            except Exception as error:
                return repr(error)


@asynccontextmanager
async def _process(
    arguments: Sequence[str], cwd: Path, env: Mapping[str, str], output: IO[bytes]
) -> AsyncIterator[asyncio.subprocess.Process]:
    """A process that ends with the block, and its descendants with it."""
    try:
        process = await asyncio.create_subprocess_exec(
            *arguments,
            cwd=cwd,
            env=env,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=output,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise Unavailable(
            f"Could not start {arguments[0]} ({error.strerror}). Run `sparetime doctor`."
        ) from error
    try:
        yield process
    finally:
        # Claude Code gives each command a session of its own, so the process group is not enough.
        with suppress(psutil.Error):
            for child in (
                psutil.Process(process.pid).children(recursive=True) if process.returncode is None else ()
            ):
                with suppress(psutil.Error):
                    child.kill()
        try:
            # SIGTERM lets Claude Code take its placeholders out of the workspace.
            with suppress(ProcessLookupError, TimeoutError):
                process.terminate()
                await asyncio.wait_for(process.wait(), _GRACE_SECONDS)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        await process.wait()


def _tail(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - OUTPUT_BYTES))
    return output.read(OUTPUT_BYTES).decode(errors="replace")
