"""Has the runner start a command in the run's sandbox, with this process's streams, and ends as it does.

A script that needs only the standard library, and imports little: each of an agent's commands waits for it.

    enter.py FOLDER_OF_THE_SOCKET COMMAND...
"""

import _socket
import marshal
import os
import sys
import time

_SECONDS_TO_BE_ENDED = 30


def main(folder: str, *command: str) -> None:
    runner = _socket.socket(_socket.AF_UNIX)
    runner.connect(f"/proc/self/fd/{os.open(folder, os.O_PATH)}/socket")  # the full path may be too long
    request, theirs = _socket.socketpair()
    descriptors = b"".join(number.to_bytes(4, sys.byteorder) for number in (theirs.fileno(), 0, 1, 2))
    runner.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
    theirs.close()
    request.sendall(marshal.dumps((list(command), os.getcwd(), dict(os.environ))))
    request.close()
    answer = marshal.loads(b"".join(iter(lambda: runner.recv(65536), b"")))
    if isinstance(answer, int):
        os._exit(answer)
    if isinstance(answer, str):
        sys.exit(answer)
    arguments, cwd, env = answer  # it may run outside the sandbox, in this form
    os.chdir(cwd)
    os.execve(arguments[0], arguments, env)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (ConnectionError, EOFError) as error:
        # The runner has died, and its agent is about to be ended. A failure would make it go on meanwhile.
        time.sleep(_SECONDS_TO_BE_ENDED)
        sys.exit(f"The task's runner has ended ({error}).")
