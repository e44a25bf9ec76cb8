"""Mounts copy-on-write layers, then becomes the sandbox. A script that needs only the standard library.

Bubblewrap can mount layers itself only from version 0.11, which Ubuntu 24.04 lacks. So an outer bubblewrap
gives this script a namespace and the right to mount in it.

    mount_layers.py [LOWER FOLDER TARGET]... -- COMMAND...
"""

import ctypes
import os
import sys

_PR_CAP_AMBIENT, _PR_CAP_AMBIENT_CLEAR_ALL = 47, 4
_SSH_SETTINGS = b"/etc/ssh/ssh_config.d"


def main(arguments: list[str]) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    end = arguments.index("--")
    for lower, folder, target in (arguments[start : start + 3] for start in range(0, end, 3)):
        # By descriptor, as the options have no way to quote a path. `volatile` spares a sync at the end.
        paths = (lower, f"{folder}/upper", f"{folder}/work")
        below, upper, work = (f"/proc/self/fd/{os.open(path, os.O_PATH)}" for path in paths)
        options = f"lowerdir={below},upperdir={upper},workdir={work},userxattr,volatile"
        if libc.mount(b"overlay", os.fsencode(target), b"overlay", 0, options.encode()):
            sys.exit(f"Cannot layer {lower}: {os.strerror(ctypes.get_errno())}")
    # In a user namespace root's files seem to be nobody's, and OpenSSH refuses to start over these.
    libc.mount(b"tmpfs", _SSH_SETTINGS, b"tmpfs", 0, None)
    libc.prctl(_PR_CAP_AMBIENT, _PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
    os.execv(arguments[end + 1], arguments[end + 1 :])


if __name__ == "__main__":
    main(sys.argv[1:])
