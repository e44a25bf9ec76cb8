"""The environment of every git process that Sparetime starts. `sparetime add` imports it: keep it light."""

import os
from collections.abc import Mapping

# These say where the user's settings are and how to reach a remote, not which repository to act on.
INHERITED = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_SSH", "GIT_SSL_")

SETTINGS = (
    ("core.hooksPath", os.devnull),
    ("core.fsmonitor", "false"),
    ("core.quotePath", "false"),
    ("commit.gpgSign", "false"),
    ("push.gpgSign", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("submodule.recurse", "false"),
    ("fetch.recurseSubmodules", "false"),
    ("push.recurseSubmodules", "no"),
)


def git_environment(settings: Mapping[str, str] | None = None) -> dict[str, str]:
    """No hooks, no prompts, no optional locks, and `settings` above every config file."""
    env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(INHERITED)}
    env.update(
        # An entry such as `./bin` would find `git` or `git-lfs` among the agent's files.
        PATH=os.pathsep.join(filter(os.path.isabs, os.get_exec_path(env))),
        GIT_TERMINAL_PROMPT="0",
        GIT_ASKPASS="",
        GIT_OPTIONAL_LOCKS="0",
        SSH_ASKPASS_REQUIRE="never",
        GCM_INTERACTIVE="never",
    )
    pairs = [*SETTINGS, *(settings or {}).items()]
    for number, (key, value) in enumerate(pairs):
        env[f"GIT_CONFIG_KEY_{number}"] = key
        env[f"GIT_CONFIG_VALUE_{number}"] = value
    env["GIT_CONFIG_COUNT"] = str(len(pairs))
    return env
