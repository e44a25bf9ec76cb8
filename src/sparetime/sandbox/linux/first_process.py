"""The first process in a sandbox. It starts each command, which so inherits all of its confinement.

A script that needs only the standard library, and imports little: every run and check waits for its start.
Its arguments are the descriptor of its socket to the runner, a niceness, the most threads, and ports.
It ends when the runner closes the socket or dies, and the system then ends all else in the sandbox.
"""

import _socket
import marshal
import os
import resource
import select
import sys
from _signal import SIG_DFL, SIGCHLD, SIGINT, SIGKILL, SIGPIPE, SIGXFSZ, set_wakeup_fd, signal  # type: ignore

_DESCRIPTORS = 5  # in a request: a socket with the command, its three streams, a socket for its exit code


def main(descriptor: int, niceness: int, threads: int, *ports: int) -> None:
    runner = _socket.socket(fileno=descriptor)
    os.set_inheritable(descriptor, False)
    _give_way(niceness, threads)
    listeners = [listener for port in ports for listener in _listen(port)]
    numbers = b"".join(listener.fileno().to_bytes(4, sys.byteorder) for listener in listeners)
    runner.sendmsg([b"ready"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, numbers)])
    for listener in listeners:
        listener.close()
    _serve(runner)


def _give_way(niceness: int, threads: int) -> None:
    """The user's own programs come first, for the processor and when memory runs out."""
    os.nice(niceness)
    most = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    if most == resource.RLIM_INFINITY or threads < most:
        resource.setrlimit(resource.RLIMIT_NPROC, (threads, threads))
    with open("/proc/self/oom_score_adj", "wb") as score:
        score.write(b"1000")


def _listen(port: int) -> list[_socket.socket]:
    """The runner accepts on these from outside, which is the only way out of the sandbox's network."""
    listeners = []
    for family, address in ((_socket.AF_INET, "127.0.0.1"), (_socket.AF_INET6, "::1")):
        try:
            listener = _socket.socket(family)
            listener.bind((address.encode(), port))
        except OSError:
            continue  # a machine without IPv6
        listener.listen(512)
        listeners.append(listener)
    return listeners


def _serve(runner: _socket.socket) -> None:
    ended, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    set_wakeup_fd(wake)
    signal(SIGCHLD, lambda *_: None)
    signal(SIGINT, SIG_DFL)  # a first process gets no signal from inside that it does not handle
    waiting: dict[int, int] = {}  # by process id, the socket on which the runner awaits its exit code
    while True:
        ready = select.select([runner.fileno(), ended, *waiting.values()], [], [])[0]
        for pid in [pid for pid, reply in waiting.items() if reply in ready]:  # the runner gave it up
            os.close(waiting.pop(pid))
            _kill(pid)
        if ended in ready:
            os.read(ended, 4096)
            _reap(waiting)
        if runner.fileno() in ready:
            space = _socket.CMSG_SPACE(4 * _DESCRIPTORS)
            message, attached, _, _ = runner.recvmsg(1, space, _socket.MSG_CMSG_CLOEXEC)
            if not message:
                os._exit(0)
            request, *streams, reply = memoryview(attached[0][2]).cast("i")
            waiting |= _start(request, streams, reply)


def _start(request: int, streams: list[int], reply: int) -> dict[int, int]:
    try:
        if not (pid := os.fork()):
            _become(request, streams)
        return {pid: reply}
    except OSError:  # too many processes
        _answer(reply, 126)
        return {}
    finally:
        for descriptor in (request, *streams):
            os.close(descriptor)


def _become(request: int, streams: list[int]) -> None:
    arguments = ["the command"]
    try:
        os.setsid()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        for ignored in (SIGPIPE, SIGXFSZ):
            signal(ignored, SIG_DFL)
        arguments, folder, env = marshal.loads(b"".join(iter(lambda: os.read(request, 65536), b"")))
        os.chdir(folder)
        os.execvpe(arguments[0], arguments, env)
    except OSError as error:
        os.write(2, os.fsencode(f"Cannot start {arguments[0]}: {error}\n"))
    finally:
        os._exit(127)


def _reap(waiting: dict[int, int]) -> None:
    try:
        while (child := os.waitpid(-1, os.WNOHANG))[0]:
            if child[0] in waiting:
                code = os.waitstatus_to_exitcode(child[1])
                _answer(waiting.pop(child[0]), code if code >= 0 else 128 - code)
    except ChildProcessError:
        return


def _answer(reply: int, code: int) -> None:
    try:
        os.write(reply, bytes([code]))
    except OSError:
        return  # nobody waits for it any more
    finally:
        os.close(reply)


def _kill(pid: int) -> None:
    try:
        os.killpg(pid, SIGKILL)
    except ProcessLookupError:
        os.kill(pid, SIGKILL)  # it has not made its group yet


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
