"""Sets up what confines one Claude Code process, and takes it down again."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

from sparetime.claude.confinement import builtin_sandbox, own_files, routing
from sparetime.claude.confinement.ignored_files import ignored_files_lent
from sparetime.claude.confinement.inheritance import inherit
from sparetime.claude.confinement.settings import claude_env, claude_options, claude_settings
from sparetime.claude.confinement.settings_files import Json, merged
from sparetime.processes import MARK, marked
from sparetime.sandbox import dependencies
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.limits import limited
from sparetime.sandbox.linux.command_server import accept_commands
from sparetime.sandbox.linux.proxy import MayReach
from sparetime.sandbox.linux.sandbox import Plan, Sandbox, open_sandbox
from sparetime.workspace.folders import delete


@dataclass(frozen=True)
class Confinement:
    """What Claude Code must be started with."""

    prefix: list[str]
    """Goes before its command line."""
    options: list[str]
    settings: Json
    env: dict[str, str]
    sandbox: Sandbox | None

    async def ready(self) -> None:
        """The sandbox starts while Claude Code does. Await this before saying anything to it."""
        if self.sandbox:
            await self.sandbox.ready()


@asynccontextmanager
async def confined_session(
    bounds: Bounds, may_reach: MayReach, tell: Callable[[str], None]
) -> AsyncIterator[Confinement]:
    """`may_reach` decides on each host. `tell` hears of all that is left out or ended, for the user."""
    bounds.scratch.mkdir(parents=True, exist_ok=True)
    async with AsyncExitStack() as stack:
        for name in ("routing", "servers.json"):
            stack.callback(delete, bounds.scratch / name)
        lent = stack.enter_context(ignored_files_lent(bounds))
        for note in inherit(bounds).notes:
            tell(note)
        for port in sorted({*bounds.local_ports} & {*bounds.server_ports}):
            tell(f"Left out port {port} of local_ports: Sparetime's own server or database listens there.")
        sandbox, prefix, env = None, [], claude_env(bounds)
        if bounds.own_sandbox:
            for folder in bounds.readable:  # what is put there later can be seen only if it is mounted now
                stack.enter_context(_made(folder))
            env |= routing.write_scripts(bounds)
            plan = Plan(bounds, own_files.view_of, lent, routing.ripgrep(bounds))
            sandbox = await stack.enter_async_context(open_sandbox(plan, may_reach, tell))
            router = routing.Router(bounds, sandbox, {**bounds.env, **env})
            await stack.enter_async_context(accept_commands(routing.folder_of(bounds), router.handle))
            prefix = await sandbox.sharing_files()
        elif bounds.sandboxed:
            env |= stack.enter_context(builtin_sandbox.prepared(bounds, lent))
            await stack.enter_async_context(limited(bounds, partial(_commands, bounds), tell))
            if bounds.local_ports:
                tell("On this system a task reaches local_ports only by HTTP, or by a database's socket.")
        else:
            await asyncio.to_thread(dependencies.provide, bounds, can_layer=False)
        # Claude Code applies the `env` of its settings over its own, so ours has to be there too.
        settings = merged(claude_settings(bounds), {"env": env})
        env = {**bounds.env, **env, "PWD": str(bounds.cwd)}
        yield Confinement(prefix, claude_options(bounds), settings, env, sandbox)


def _commands(bounds: Bounds) -> list[psutil.Process]:
    """The run's processes, but for Claude Code itself."""
    claudes = psutil.Process().children()
    return [process for process in marked(bounds.env[MARK]) if process not in claudes]


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """Makes a folder that is missing, and removes it again if it has stayed empty."""
    is_new = not folder.exists()
    if is_new:
        folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
