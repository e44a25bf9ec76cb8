"""The sandbox behaves differently for root, which is who CI runs as. So its main tests run again."""

import os
import pwd
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
TESTS = (
    "test_levels.py::test_a_level_does_exactly_what_it_may[craftsman]",
    "test_programs.py::test_whatever_runs_a_script_that_the_agent_has_edited_is_confined",
    "test_projects.py::test_npm_with_a_hook_installer_and_a_private_registry",
    "test_sessions.py::test_commands_share_one_sandbox_and_see_no_secret",
    "test_dependencies.py::test_installed_folders_are_each_tasks_own",
    "test_shell.py::test_only_listed_services_variables_and_files_are_there",
)


def as_nobody():
    """The start of a command line. Python may lie in root's home, so that user gets a view of just that."""
    nobody, options = pwd.getpwnam("nobody"), []
    for needed in map(Path, (sys.base_prefix, REPOSITORY)):
        if shut := next(
            (folder for folder in reversed(needed.parents) if not folder.stat().st_mode & 1), None
        ):
            options += [] if shut in options else ["--tmpfs", shut]
            between = (folder for folder in reversed(needed.parents) if shut in folder.parents)
            options += [*(word for folder in between for word in ("--dir", folder)), "--bind", needed, needed]
    account = (f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups", "--inh-caps=-all")
    return ["bwrap", "--dev-bind", "/", "/", *options, "setpriv", *account]


@pytest.mark.timeout(600)
def test_as_a_user_who_is_not_root():
    prefix, again = (as_nobody(), TESTS) if os.geteuid() == 0 else ([], ())
    tests = [f"tests/sandbox/{name}" for name in ("not_as_root.py", *again)]
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o777)
        options = ("-q", "-p", "no:cacheprovider", "--show-capture=no", f"--basetemp={home}/t")
        ran = subprocess.run(
            [*prefix, sys.executable, "-m", "pytest", *options, *tests],
            cwd=REPOSITORY,
            env={"PATH": f"/usr/local/bin:/usr/bin:/bin:{os.environ['PATH']}", "HOME": home},
            capture_output=True,
            text=True,
        )
    assert ran.returncode == 0, ran.stdout + ran.stderr
