"""Keeping the machine from falling asleep while there is work."""

import shutil
import subprocess
from contextlib import suppress

import psutil

_WHY = ("--who=Sparetime", "--why=Queued tasks are running or about to")
# Each holds its lock while `cat` reads our pipe, and the kernel closes that pipe however we end.
_INHIBITORS = (
    ("caffeinate", "-i", "cat"),
    # Desktops heed only the sleep lock, which a session without a seat may be refused.
    ("systemd-inhibit", "--what=idle:sleep", *_WHY, "cat"),
    ("systemd-inhibit", "--what=idle", *_WHY, "cat"),
)


class Awake:
    """Call `want` as often as you like, from one thread. It does nothing where the system offers no way."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._untried = list(_INHIBITORS)

    def want(self, wanted: bool) -> None:
        """Each way is tried once for as long as the wish lasts, so a refusal cannot become a loop."""
        if not wanted:
            self._release()
            self._untried = list(_INHIBITORS)
        elif not self.held:
            self._release()
            self._acquire()

    @property
    def held(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def _acquire(self) -> None:
        while self._untried and self._child is None:
            command = self._untried.pop(0)
            if shutil.which(command[0]):
                with suppress(OSError):
                    # With no terminal of its own, it cannot stop to ask for a password.
                    self._child = subprocess.Popen(
                        command,
                        stdin=subprocess.PIPE,
                        stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL,
                        start_new_session=True,
                    )

    def _release(self) -> None:
        child, self._child = self._child, None
        if child is None:
            return
        try:
            child.communicate(timeout=1)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()


def on_mains() -> bool:
    """False only when the machine is known to be running on its battery."""
    try:
        battery = psutil.sensors_battery()
    except OSError:
        return True  # Some containers have no power supply folder to look in.
    return battery is None or battery.power_plugged is not False
