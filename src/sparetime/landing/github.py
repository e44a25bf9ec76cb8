"""Pull requests, through gh, GitHub's command line."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import CompletedProcess

from sparetime.errors import Unavailable
from sparetime.workspace.git.command import execute
from sparetime.workspace.git.environment import git_environment
from sparetime.workspace.git.remote import push_remote
from sparetime.workspace.git.repository import Repository

PREFERRED_REMOTES = ("upstream", "github", "origin")
"""The order in which gh chooses the repository that a pull request goes to."""


def gh(
    args: Sequence[str], cwd: Path, input: bytes = b"", ok: Sequence[int] = (0,), timeout: float = 120
) -> CompletedProcess[bytes]:
    """Runs gh under the user's own login. It never prompts."""
    env = {**git_environment(), "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"}
    return execute(["gh", *args], cwd, env, input, ok, timeout)


def open_pull_request(source: Repository, branch: str, base: str, title: str, body: str) -> str:
    """For a branch that is pushed. Returns the address of the new pull request, or of the one that it has."""
    if not shutil.which("gh"):
        raise Unavailable(
            f"{branch} was pushed, but opening a pull request needs gh, GitHub's command line. "
            "Install it and try again, or open one on your remote's site."
        )
    command = ["pr", "create", f"--head={_head(source, branch)}", f"--title={title}".replace("\0", "")]
    command += ["--body-file=-", *_base_option(source, base)]
    done = gh(command, source.path, body.encode(errors="replace"), ok=(0, 1, 4))
    words = os.fsdecode(done.stderr if done.returncode else done.stdout).split()
    # For a branch that has a pull request, which the push has just updated, gh fails with its address.
    if words and (done.returncode == 0 or "exists:" in words):
        return words[-1]
    raise Unavailable(
        f"{branch} was pushed, but gh opened no pull request: {' '.join(words)}. Check `gh auth status`."
    )


def merge_commit_of(source: Repository, address: str) -> str | None:
    """The commit that merged a pull request. None if it is not merged, or if GitHub cannot be asked."""
    command = ["pr", "view", "--json=state,mergeCommit", "--", address]
    with suppress(Unavailable, ValueError, LookupError, TypeError):
        answer = json.loads(gh(command, source.path, timeout=15).stdout)
        if answer["state"] == "MERGED" and re.fullmatch(r"[0-9a-f]{40,64}", answer["mergeCommit"]["oid"]):
            return str(answer["mergeCommit"]["oid"])
    return None


def _head(source: Repository, branch: str) -> str:
    """A branch in a fork is named with the fork's owner, as the repository that gh turns to lacks it."""
    remote = push_remote(source)
    pushed_to = _full_name(
        source.config.get(f"remote.{remote}.pushurl") or source.config[f"remote.{remote}.url"]
    )
    is_fork = pushed_to and pushed_to.lower() != _destination(source).lower()
    return f"{pushed_to.partition('/')[0]}:{branch}" if is_fork else branch


def _destination(source: Repository) -> str:
    """The `owner/name` that gh will open the pull request in."""
    urls = {name: _full_name(source.config[f"remote.{name}.url"]) for name in source.remotes}
    order = [name for name in (*PREFERRED_REMOTES, *urls) if urls.get(name)]
    chosen = [os.environ.get("GH_REPO")]
    for name in order:  # `gh repo set-default` writes this
        resolved = source.config.get(f"remote.{name}.gh-resolved")
        chosen.append(urls[name] if resolved == "base" else resolved)
    named = next(filter(None, (*chosen, *(urls[name] for name in order))), "")
    return "/".join(named.split("/")[-2:])


def _full_name(url: str) -> str:
    """The `owner/name` in a remote's address. A folder has none."""
    found = re.fullmatch(r"(?!file:)(?:\w[\w+]*://[^/]+/|[^/:]+:/?)([^/]+/[^/]+?)(?:\.git)?/?", url)
    return found[1] if found else ""


def _base_option(source: Repository, base: str) -> list[str]:
    names = (f"refs/remotes/{base}", f"refs/heads/{base}", f"refs/remotes/origin/{base}")
    remote, *branches = source.git.resolve(*names)
    if any(branches):
        return [f"--base={base}"]
    return [f"--base={base.partition('/')[2]}"] if remote else []
