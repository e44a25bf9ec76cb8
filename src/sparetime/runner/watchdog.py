"""Outlives its runner just long enough to end the runner's agents, which survive even its SIGKILL.

The runner holds this process's standard input open, and the system closes that however the runner dies.
"""

import signal
import sys

from sparetime.processes import end_marked

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.stdin.buffer.read()
    end_marked(sys.argv[1])
