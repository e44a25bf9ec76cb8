import os
import plistlib
import stat

import pytest

from sparetime.errors import Invalid, Unavailable
from sparetime.runner import service

LAUNCHCTL = """
case "$1 $2" in
  "print "*/sparetime.runner) read -r state < "$HOME/state"; [ "$state" = loaded ] && echo "  pid = 77";;
  bootstrap*) read -r state < "$HOME/state"; [ "$state" != loaded ] && echo loaded > "$HOME/state";;
  bootout*) echo gone > "$HOME/state";;
esac
"""
RUNNING = '[ "$2" != show ] || printf "ActiveState=active\\nSubState=running\\nMainPID=77\\n"'


class Machine:
    """A home of its own, and a PATH that holds nothing but stubs."""

    def __init__(self, home):
        self.home, self.bin, self.log = home, home / "bin", home / "logs" / "100% runner.log"
        self.bin.mkdir()
        (home / "state").write_text("gone\n")
        self.stub("sparetime")

    def stub(self, name, script=""):
        (self.bin / name).write_text(f'#!/bin/sh\necho "$*" >> "$HOME/calls"\n{script}\n')
        (self.bin / name).chmod(0o755)

    def install(self, *arguments, **env):
        return service.install(["sparetime", "run", *arguments], env, self.log)

    def calls(self):
        return (self.home / "calls").read_text().splitlines()


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(machine.bin))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return machine


def test_the_unit_is_private_carries_path_and_is_started(machine):
    machine.stub("systemctl")
    path = machine.install()
    assert path == machine.home / ".config/systemd/user/sparetime.service"
    assert stat.S_IMODE(path.stat().st_mode) == stat.S_IMODE(machine.log.stat().st_mode) == 0o600
    assert {
        f'Environment="PATH={machine.bin}"',
        f"StandardOutput=append:{machine.home}/logs/100%% runner.log",
        "Restart=on-failure",
        "KillMode=mixed",
        "TimeoutStopSec=60",
    } <= set(path.read_text().splitlines())
    assert machine.calls()[1:] == [
        "--user daemon-reload",
        "--user enable sparetime.service",
        "--user restart sparetime.service",
    ]


def test_characters_that_systemd_would_interpret_are_escaped(machine):
    machine.stub("systemctl")
    lines = machine.install('a "b" $C %h \\', URL='p$w%40 "x" \\').read_text().splitlines()
    assert rf'ExecStart="{machine.bin}/sparetime" "run" "a \"b\" $$C %%h \\"' in lines
    assert r'Environment="URL=p$w%%40 \"x\" \\"' in lines


def test_a_linked_program_keeps_the_path_that_survives_an_upgrade(machine):
    machine.stub("systemctl")
    (machine.bin / "sparetime").rename(machine.home / "version-1")
    (machine.bin / "sparetime").symlink_to(machine.home / "version-1")
    assert f'ExecStart="{machine.bin}/sparetime" "run"' in machine.install().read_text()


@pytest.mark.parametrize("env", [{"A": "x\nExecStart=y"}, {"A B": "x"}, {"CLAUDE_CODE_OAUTH_TOKEN": "dummy"}])
def test_a_variable_that_must_not_be_stored_installs_nothing(machine, env):
    machine.stub("systemctl")
    with pytest.raises(Invalid):
        machine.install(**env)
    assert not (machine.home / ".config").exists()


def test_status_explains_lingering_until_it_is_on(machine):
    machine.stub("systemctl", RUNNING)
    assert "not installed" in service.status()
    machine.install()
    assert "running (pid 77)" in service.status()
    assert "loginctl enable-linger" in service.status()
    machine.stub("loginctl", "echo Linger=yes")
    assert "linger" not in service.status().replace(str(machine.home), "")


def test_status_reports_a_failed_unit(machine):
    machine.stub("systemctl", 'printf "ActiveState=failed\\nSubState=failed\\nMainPID=0\\n"')
    machine.install()
    assert "not running (failed" in service.status()


def test_uninstall_stops_the_unit_and_can_be_repeated(machine):
    machine.stub("systemctl")
    path = machine.install()
    assert service.uninstall() == path
    assert "--user disable --now sparetime.service" in machine.calls()
    assert not path.exists()
    assert service.uninstall() is None


def test_without_a_service_manager_it_says_what_to_do(machine):
    with pytest.raises(Unavailable, match=r"neither systemd nor launchd.*sparetime run"):
        machine.install()


def test_without_a_user_session_nothing_is_written(machine):
    machine.stub("systemctl", "echo Failed to connect to bus >&2; exit 1")
    with pytest.raises(Unavailable, match=r"Failed to connect to bus.*wsl\.conf"):
        machine.install()
    assert not (machine.home / ".config").exists()


def test_a_failed_start_is_an_error(machine):
    machine.stub("systemctl", '[ "$2" != restart ] || { echo bad unit >&2; exit 1; }')
    with pytest.raises(Unavailable, match="bad unit"):
        machine.install()


def test_the_launchd_agent_is_installed_replaced_and_removed(machine):
    machine.stub("launchctl", LAUNCHCTL)
    machine.install()
    path = machine.install("<&>", NAME='a "b" $c')
    agent = plistlib.loads(path.read_bytes())
    assert path.parent == machine.home / "Library/LaunchAgents"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert agent["ProgramArguments"] == [f"{machine.bin}/sparetime", "run", "<&>"]
    assert agent["EnvironmentVariables"] == {"PATH": str(machine.bin), "NAME": 'a "b" $c'}
    assert (agent["KeepAlive"], agent["ExitTimeOut"]) == ({"SuccessfulExit": False}, 60)
    assert machine.calls()[-1] == f"bootstrap gui/{os.getuid()} {path}"
    assert agent["ProcessType"] == "Interactive"
    assert "running (pid 77)" in service.status()
    assert "Full Disk Access" in service.status()
    service.uninstall()
    assert (machine.home / "state").read_text() == "gone\n"
    assert not path.exists()
