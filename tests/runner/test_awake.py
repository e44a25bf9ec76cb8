import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from sparetime.runner.awake import Awake, on_mains

HOLD = 'for last; do :; done; exec "$last"'


@pytest.fixture
def stub(tmp_path, monkeypatch):
    """Installs an inhibitor, and returns a function that lists its starts as [pid, arguments...]."""
    (tmp_path / "cat").symlink_to(shutil.which("cat"))
    monkeypatch.setenv("PATH", str(tmp_path))
    starts = tmp_path / "starts"
    starts.touch()

    def install(name, script):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$$ $*" >> "{starts}"\n{script}\n')
        (tmp_path / name).chmod(0o755)
        return lambda: [line.split() for line in starts.read_text().splitlines()]

    return install


def until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("name", ["systemd-inhibit", "caffeinate"])
def test_one_child_holds_the_lock_while_it_is_wanted(stub, name):
    starts, awake = stub(name, HOLD), Awake()
    for expected in (1, 2):
        for _ in range(5):
            awake.want(True)
        assert awake.held
        awake.want(False)
        awake.want(False)
        assert len(starts()) == expected
        assert gone(starts()[-1][0])


def test_the_lock_ends_with_a_killed_runner(stub):
    starts = stub("systemd-inhibit", HOLD)
    script = "from sparetime.runner.awake import Awake; awake = Awake(); awake.want(True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as runner:
        until(starts)
        assert not gone(starts()[0][0])
        runner.kill()
    until(lambda: gone(starts()[0][0]))


def test_a_refusal_gets_one_weaker_try_and_no_more(stub):
    starts, awake = stub("systemd-inhibit", "exit 1"), Awake()
    for _ in range(20):
        awake.want(True)
        until(lambda: not awake.held)
    assert [start[1] for start in starts()] == ["--what=idle:sleep", "--what=idle"]


def test_a_system_with_no_inhibitor_is_left_alone(stub):
    awake = Awake()
    awake.want(True)
    assert not awake.held


@pytest.mark.parametrize(
    ("battery", "expected"),
    [(None, True), *((SimpleNamespace(power_plugged=p), p is not False) for p in (True, False, None))],
)
def test_only_a_discharging_battery_is_not_mains(monkeypatch, battery, expected):
    monkeypatch.setattr(psutil, "sensors_battery", lambda: battery)
    assert on_mains() is expected
