"""One sandbox for a whole run. Its commands share a home, a /tmp, a network and their background jobs."""

import asyncio
import marshal
import os
import shutil
import socket
import sys
import uuid
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from sparetime.errors import Unavailable
from sparetime.processes import MARK, end_marked
from sparetime.sandbox import dependencies
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.dependencies import Layer
from sparetime.sandbox.environment import command_env, git_config
from sparetime.sandbox.limits import NICENESS, limited
from sparetime.sandbox.linux import proxy
from sparetime.sandbox.linux.mounts import Mounts, places_reserved
from sparetime.sandbox.network import local_ports
from sparetime.sandbox.own_caches import own_caches_env
from sparetime.sandbox.places import is_plain_folder, make_folders
from sparetime.sandbox.probe import advice, find_bubblewrap
from sparetime.sandbox.registry_logins import cleaned_settings
from sparetime.sandbox.repository import git_settings_restored
from sparetime.sandbox.view import View
from sparetime.workspace.folders import delete

PYTHON = (os.path.realpath(sys.executable), "-I", "-S")
_SCRIPTS = Path(__file__).parent
_THREADS_PER_PROCESS = 8
_SECONDS_TO_END = 10
_RELEASE_PORT = proxy.PORT + 1
# A layered folder is a mount point, which `rm` can empty but not remove. The runner can, once it is empty.
_RM = f"""#!/bin/bash
{{ complaint=$(/bin/rm "$@" 2>&1 >&3); }} 3>&1 && exit
read -r released </dev/tcp/127.0.0.1/{_RELEASE_PORT} && exec /bin/rm -f "$@"
printf '%s\\n' "$complaint" >&2; exit 1
"""
_SSH = f"Host *\n  ProxyCommand socat - PROXY:127.0.0.1:%h:%p,proxyport={proxy.PORT}\n"


class Plan(NamedTuple):
    """What a sandbox is made from."""

    bounds: Bounds
    view_of: Callable[[Bounds], View]
    """It takes a moment, so it is called as part of the start."""
    unversioned: Sequence[Path] = ()
    """Paths that git is to ignore."""
    scripts: Mapping[str, str] = {}
    """The text of more programs for the PATH, by their names."""


@asynccontextmanager
async def open_sandbox(
    plan: Plan, may_reach: proxy.MayReach, tell: Callable[[str], None]
) -> AsyncIterator["Sandbox"]:
    """Gives a sandbox that is still starting, so that other work can go on meanwhile.

    `may_reach` decides on each host. `tell` hears of commands that were ended for passing a limit.
    """

    def note_ended(reason: str) -> None:
        sandbox.ended.append(reason)
        tell(reason)

    async with AsyncExitStack() as stack:
        sandbox = Sandbox(plan, stack, may_reach)
        try:
            async with limited(plan.bounds, sandbox.commands, note_ended):
                yield sandbox
        finally:
            with suppress(Exception):  # whoever used it has heard of that
                await sandbox.ready()


class Sandbox:
    # Set as it starts.
    env: dict[str, str]
    _view: View
    _process: asyncio.subprocess.Process
    _control: socket.socket  # to the first process
    _is_nested: bool  # in an outer bubblewrap, which mounts the layers
    _complaint: str  # what it printed, if it did not start

    def __init__(self, plan: Plan, stack: AsyncExitStack, may_reach: proxy.MayReach) -> None:
        self._bounds, self._stack = plan.bounds, stack
        self._layered = dependencies.provide(self._bounds, can_layer=True)  # the workspace's own folders
        self._connections: set[asyncio.Task[None]] = set()
        # Not the run's own mark: its sweep would wait for the first process, which ignores SIGTERM.
        self._mark = f"{self._bounds.env.get(MARK, '').rstrip('/')}-sandbox-{uuid.uuid4()}/"
        self.ended: list[str] = []  # why commands were ended
        self._starting = asyncio.create_task(self._start(plan, may_reach))

    async def ready(self) -> None:
        """Raises Unavailable if it does not start. Until then, nothing may write in the task's folders."""
        await asyncio.shield(self._starting)

    async def _start(self, plan: Plan, may_reach: proxy.MayReach) -> None:
        bounds, stack = self._bounds, self._stack
        stack.callback(self._remove_mount_points)
        stack.callback(delete, bounds.scratch / "bin")  # it may hold logins to registries
        self._view = plan.view_of(bounds)
        self.env = command_env(self._view, plan.unversioned)
        self.env |= dict.fromkeys(("TMPDIR", "TMP", "TEMP"), "/tmp")
        if os.geteuid() == 0:  # tar would give files to their owners, and the sandbox has no other user
            self.env["TAR_OPTIONS"] = f"--no-same-owner {self.env.get('TAR_OPTIONS', '')}"
        stack.enter_context(places_reserved(self._view))
        stack.enter_context(git_settings_restored(bounds))
        self._furnish(plan.scripts)
        if not (listeners := await self._try_to_start(can_layer=True)):
            # Some kernels, file systems and security policies refuse layers.
            self._layered = await asyncio.to_thread(dependencies.provide, bounds, can_layer=False)
            if not (listeners := await self._try_to_start(can_layer=False)):
                raise Unavailable(advice(self._complaint))
            self.env |= own_caches_env(bounds)
        self.env |= proxy.proxy_env(self.env)
        await self._serve(listeners, may_reach)

    async def run(
        self, arguments: Sequence[str], cwd: str, streams: Sequence[int], env: Mapping[str, str] = {}
    ) -> int:
        """A command's exit code. Cancelling this ends the command; jobs that it leaves behind go on."""
        await self.ready()
        loop = asyncio.get_running_loop()
        (request, their_request), (reply, their_reply) = socket.socketpair(), socket.socketpair()
        with request, reply:
            request.setblocking(False)
            reply.setblocking(False)
            with suppress(OSError):  # a sandbox that has ended gives no reply either
                with their_request, their_reply:
                    descriptors = [their_request.fileno(), *streams, their_reply.fileno()]
                    socket.send_fds(self._control, [b"."], descriptors)
                await loop.sock_sendall(request, marshal.dumps((list(arguments), cwd, {**self.env, **env})))
                request.shutdown(socket.SHUT_WR)
            code = await loop.sock_recv(reply, 1)
        if not code:
            raise Unavailable("The sandbox ended before its command did. Run `sparetime doctor`.")
        return code[0]

    async def sharing_files(self) -> list[str]:
        """What to put before a command outside the sandbox, so that it sees the workspace's layers."""
        if self._layered:
            await self.ready()
        if not self._layered:  # also if the system has refused them
            return []
        namespaces = ("--user", "--mount", "--preserve-credentials", f"--target={self._monitor().pid}")
        return ["/usr/bin/nsenter", *namespaces, "/usr/bin/env", f"--chdir={self._bounds.cwd}"]

    def commands(self) -> list[psutil.Process]:
        if self._starting.done():
            with suppress(psutil.Error, IndexError):
                return self._monitor().children()[0].children(recursive=True)
        return []

    def release_emptied(self) -> bool:
        """Finishes deleting each layered folder that a command has emptied. False if there is none."""
        emptied = [layer for layer in self._layered if self._is_empty(layer)]
        for layer in emptied:
            self._layered.remove(layer)
            layer.target.rmdir()  # which also unmounts it
            delete(layer.folder)
        return bool(emptied)

    def _remove_mount_points(self) -> None:
        for layer in (layer for layer in self._layered if is_plain_folder(layer.target)):
            with suppress(OSError):
                layer.target.rmdir()

    def _is_empty(self, layer: Layer) -> bool:
        with suppress(OSError, psutil.Error, IndexError):
            inside = f"/proc/{self._monitor().pid}/root{layer.target}"
            return is_plain_folder(layer.target) and not os.listdir(inside) and not os.listdir(layer.target)
        return False

    def _monitor(self) -> psutil.Process:
        """The bubblewrap that stays outside the sandbox, as the parent of its first process."""
        outermost = psutil.Process(self._process.pid)
        return outermost.children()[0] if self._is_nested else outermost

    def _furnish(self, scripts: Mapping[str, str]) -> None:
        scratch = self._bounds.scratch
        for name in ("home", "tmp", "caches"):
            (scratch / name).mkdir(exist_ok=True)
            (scratch / name).chmod(0o700)
        self._put_in_home(Path(".gitconfig"), git_config(self._bounds))
        for file, cleaned in cleaned_settings(self._bounds).items():
            self._put_in_home(file.relative_to(self._bounds.home), cleaned.text.encode())
        shutil.copyfile(_SCRIPTS / "first_process.py", scratch / "bin/first_process.py")
        (scratch / "bin/ssh_config").write_text(_SSH)
        for name, script in scripts.items():
            self._put_on_path(name, script)

    def _put_on_path(self, name: str, script: str) -> None:
        (self._bounds.scratch / "bin" / name).write_text(script)
        (self._bounds.scratch / "bin" / name).chmod(0o755)

    def _put_in_home(self, name: Path, content: bytes) -> None:
        home = self._bounds.scratch / "home"
        make_folders(home, (home / name).parent)
        delete(home / name)
        (home / name).write_bytes(content)

    async def _try_to_start(self, can_layer: bool) -> list[int]:
        """As `_launch`. A socket that was to be hidden can vanish meanwhile, and then it starts afresh."""
        while True:
            mounts = Mounts(self._view, can_layer)
            listeners = await self._launch(self._command(mounts))
            if listeners or not mounts.is_outdated():
                return listeners

    def _command(self, mounts: Mounts) -> list[str]:
        bounds, programs = self._bounds, self._bounds.scratch / "bin"
        if self._layered:
            self._put_on_path("rm", _RM)
        mounts.show(programs / "ssh_config", at=Path("/etc/ssh/ssh_config"))
        bwrap = find_bubblewrap(bounds.env)
        command = [bwrap, *mounts.options, *PYTHON, str(programs / "first_process.py")]
        layers = [*self._layered, *mounts.layers.values()]
        self._is_nested = bool(layers)
        if not layers:
            return command
        for layer in layers:
            delete(layer.folder / "work")
            for name in ("upper", "work", "merged"):
                (layer.folder / name).mkdir(parents=True, exist_ok=True)
        outer = (bwrap, "--unshare-user", "--dev-bind", "/", "/", "--cap-add", "ALL")
        paths = (str(path) for layer in layers for path in layer)
        return [*outer, *PYTHON, str(_SCRIPTS / "mount_layers.py"), *paths, "--", *command]

    async def _launch(self, command: list[str]) -> list[int]:
        """The descriptors of the sockets that listen inside, or none if the sandbox did not start."""
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._stack.enter_context(self._control)
        threads = self._bounds.max_processes * _THREADS_PER_PROCESS
        numbers = (theirs.fileno(), NICENESS, threads, proxy.PORT, _RELEASE_PORT, *local_ports(self._bounds))
        with theirs:
            self._process = await asyncio.create_subprocess_exec(
                *command,
                *map(str, numbers),
                env={MARK: self._mark},
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._stack.push_async_callback(self._end, self._control, self._process)
        _, listeners, _, _ = await asyncio.to_thread(socket.recv_fds, self._control, 16, 250)
        if not listeners:
            self._complaint = (await self._process.communicate())[0].decode(errors="replace").strip()
        return listeners

    async def _end(self, control: socket.socket, process: asyncio.subprocess.Process) -> None:
        control.shutdown(socket.SHUT_RDWR)
        try:
            await asyncio.wait_for(process.wait(), _SECONDS_TO_END)
        except TimeoutError:
            await asyncio.to_thread(end_marked, self._mark)

    async def _serve(self, listeners: list[int], may_reach: proxy.MayReach) -> None:
        way_out = proxy.Proxy(may_reach, self._bounds.env)
        self._stack.callback(way_out.close)
        self._stack.callback(lambda: [connection.cancel() for connection in self._connections])
        for listener in (socket.socket(fileno=descriptor) for descriptor in listeners):
            port = listener.getsockname()[1]
            ours = {proxy.PORT: way_out.serve, _RELEASE_PORT: self._release}
            serve = ours.get(port, partial(proxy.forward, port))
            server = await asyncio.start_server(partial(self._accept, serve), sock=listener)
            self._stack.callback(server.close)

    def _accept(self, serve: proxy.Serve, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(serve(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)

    async def _release(self, _: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(b"released\n" if self.release_emptied() else b"")
        writer.close()
