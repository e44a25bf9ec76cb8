"""Users are not root, and the sandbox behaves differently for root, which is who CI runs as.

So root hands these files to the user `nobody`, and keeps only a few of their tests for itself as well.
"""

import os
import pwd
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
FILES = (
    *(f"e2e/test_{name}.py" for name in ("checks", "going_without", "disk")),
    *(f"sandbox/test_{name}.py" for name in ("projects", "sessions", "levels", "programs", "shell")),
    *(f"sandbox/test_{name}.py" for name in ("git_filters", "dependencies", "gate", "registries", "macos")),
    "workspace/test_filters.py",
)
ALSO_AS_ROOT = (
    "test_a_level_does_exactly_what_it_may[craftsman]",
    "test_whatever_runs_a_script_that_the_agent_has_edited_is_confined",
    "test_npm_with_a_hook_installer_and_a_private_registry",
    "test_commands_share_one_sandbox_and_see_no_secret",
    "test_installed_folders_are_each_tasks_own",
    "test_only_listed_services_variables_and_files_are_there",
    "test_a_check_is_confined_as_the_agents_shell_is",
    "test_a_socket_in_another_users_private_folder_neither_stops_the_start_nor_is_reached",
    "test_an_archive_of_another_users_files_unpacks",
)


def run_tests(file, home):
    """Runs a file of tests as an ordinary user, whose home folder is `home`."""
    rust = Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip())
    prefix = as_nobody(Path(sys.base_prefix), REPOSITORY, rust) if os.geteuid() == 0 else []
    env = {"PATH": f"{rust}/bin:/usr/local/bin:/usr/bin:/bin:{os.environ['PATH']}", "HOME": home}
    options = ("-q", "-p", "no:cacheprovider", "--show-capture=no", f"--basetemp={home}/t")
    return subprocess.run(
        [*prefix, sys.executable, "-m", "pytest", *options, f"tests/{file}"],
        cwd=REPOSITORY,
        env=env | {"CI": os.environ.get("CI", "")},
        capture_output=True,
        text=True,
    )


def as_nobody(*needed):
    """The start of a command line. What is needed may lie in root's home, so that user sees just that."""
    nobody, options = pwd.getpwnam("nobody"), []
    for path in needed:
        if shut := next((folder for folder in reversed(path.parents) if not folder.stat().st_mode & 1), None):
            options += [] if shut in options else ["--tmpfs", shut]
            between = (folder for folder in reversed(path.parents) if shut in folder.parents)
            options += [*(word for folder in between for word in ("--dir", folder)), "--bind", path, path]
    account = (f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups", "--inh-caps=-all")
    return ["bwrap", "--dev-bind", "/", "/", *options, "setpriv", *account]
