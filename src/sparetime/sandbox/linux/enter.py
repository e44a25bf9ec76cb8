"""Has the runner start a command in the run's sandbox, with this process's streams, and ends as it does.

A script that needs only the standard library, and imports little: each of an agent's commands waits for it.

    enter.py FOLDER_OF_THE_SOCKET COMMAND...
"""

import _socket
import marshal
import posix  # `os` would add a tenth to the time
import sys
import time

_SECONDS_TO_BE_ENDED = 30


def main(folder: str, *command: str) -> None:
    runner = _socket.socket(_socket.AF_UNIX)
    descriptor = posix.open(folder, posix.O_PATH)  # the full path may be too long for a socket
    runner.connect(f"/proc/self/fd/{descriptor}/socket")
    request, theirs = _socket.socketpair()
    descriptors = b"".join(number.to_bytes(4, sys.byteorder) for number in (theirs.fileno(), 0, 1, 2))
    runner.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
    theirs.close()
    request.sendall(marshal.dumps((list(command), posix.getcwd(), posix.environ)))
    request.close()
    answer = marshal.loads(b"".join(iter(lambda: runner.recv(65536), b"")))
    if isinstance(answer, int):
        posix._exit(answer)
    if isinstance(answer, str):
        sys.exit(answer)
    arguments, cwd, env = answer  # it may run outside the sandbox, in this form
    posix.chdir(cwd)
    posix.execve(arguments[0], arguments, env)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (ConnectionError, EOFError) as error:
        # The runner has died, and its agent is about to be ended. A failure would make it go on meanwhile.
        time.sleep(_SECONDS_TO_BE_ENDED)
        sys.exit(f"The task's runner has ended ({error}).")
