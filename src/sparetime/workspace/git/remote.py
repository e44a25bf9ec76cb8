"""Everything that uses the network: pushing, pull requests, and mirrors for other machines."""

import os
import shutil
from pathlib import Path
from typing import Literal

from sparetime.errors import Invalid, Unavailable
from sparetime.workspace.folders import delete, locked
from sparetime.workspace.git import lfs
from sparetime.workspace.git.command import execute
from sparetime.workspace.git.environment import git_environment
from sparetime.workspace.git.filters import LFS
from sparetime.workspace.git.repository import Repository

TASK_BRANCHES = "sparetime/"


def remote_url(repo: Path) -> str | None:
    """The address that another machine would clone, without any password or token in it."""
    return Repository(repo).remote_url


def mirror(url: str, path: Path) -> Path:
    """Clone or refresh `url` at `path`, for use as a Branch's `repo`. Unpushed work there is kept."""
    path = path.absolute()
    with locked(path.parent):
        if not path.exists():
            draft = path.with_name(path.name + ".new")
            delete(draft)
            options = ["--bare", "--quiet", "--template=", "--origin=origin", "-c", "sparetime.mirror=true"]
            execute(["git", "clone", *options, "--", url, str(draft)], path.parent, git_environment())
            # Branches of its own would go stale and hide the remote's.
            git = Repository(draft).git
            heads = git.run("for-each-ref", "--format=delete %(refname)", "refs/heads").stdout
            git.run("update-ref", "--stdin", input=heads)
            git.run("config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
            draft.rename(path)
    source = Repository(path)
    with locked(source.common):
        source.git.run("config", "--", "remote.origin.url", url)
        before = _task_branches(source, "refs/remotes/origin/")
        source.git.run("fetch", "--quiet", "--prune", "--force", "--tags", "origin")
        after = _task_branches(source, "refs/remotes/origin/")
        local = _task_branches(source, "refs/heads/")
        for name in before.keys() - after.keys():
            if local.get(name) == before[name]:
                source.delete(name, before[name])
        for name, tip in after.items():
            old = local.get(name)
            if old != tip and (old in (None, before.get(name)) or source.git.contains(tip, str(old))):
                source.move(name, tip, old, "fetch")
    return path


def _task_branches(source: Repository, prefix: str) -> dict[str, str]:
    return {ref.removeprefix(prefix): tip for ref, tip in source.refs(prefix + TASK_BRANCHES).items()}


def _chosen(source: Repository, remote: str | None) -> str:
    name = remote or source.remote
    if name is None or name not in source.remotes:
        missing = f"no remote named {name}" if name else "no remote"
        raise Invalid(f"{source.path} has {missing}. Add one with `git remote add`.")
    return name


def push(source: Repository, branch: str, commit: str, remote: str | None) -> None:
    options = ("--quiet", "--no-verify", "--no-follow-tags")
    name = _chosen(source, remote)
    transfer_lfs("push", source, name, commit)
    source.git.run("push", *options, "--", name, f"{commit}:refs/heads/{branch}")


def transfer_lfs(direction: Literal["push", "fetch"], source: Repository, remote: str, commit: str) -> None:
    """Git LFS leaves this to a hook and to its filter, and for Sparetime neither uses the network."""
    if LFS in source.filters.names and lfs.is_used(source.git, commit):
        source.git.run("lfs", direction, "--", remote, commit)


def fetch(source: Repository, branch: str, remote: str | None) -> str | None:
    """The remote's tip of `branch`, with its objects, or None if it has no such branch."""
    name = _chosen(source, remote)
    if not source.git.text("ls-remote", "--", name, f"refs/heads/{branch}"):
        return None
    tracking = f"refs/remotes/{name}/{branch}"
    options = ("--quiet", "--no-tags", "--no-write-fetch-head")
    source.git.run("fetch", *options, "--", name, f"+refs/heads/{branch}:{tracking}")
    transfer_lfs("fetch", source, name, tracking)
    return source.git.resolve(tracking)[0]


def open_pull_request(source: Repository, branch: str, base: str, title: str, body: str) -> str:
    if not shutil.which("gh"):
        raise Unavailable(
            f"{branch} was pushed, but opening a pull request needs gh, GitHub's command line. "
            "Install it and try again, or open one on your remote's site."
        )
    command = [
        "gh",
        "pr",
        "create",
        f"--head={branch}",
        f"--title={title}".replace("\0", ""),
        "--body-file=-",
    ]
    names = (f"refs/remotes/{base}", f"refs/heads/{base}", f"refs/remotes/origin/{base}")
    remote, *branches = source.git.resolve(*names)
    if any(branches):
        command.append(f"--base={base}")
    elif remote:
        command.append(f"--base={base.partition('/')[2]}")
    env = {**git_environment(), "GH_PROMPT_DISABLED": "1"}
    result = execute(command, source.path, env, body.encode(errors="replace"), ok=(0, 1, 4), timeout=120)
    words = os.fsdecode(result.stderr if result.returncode else result.stdout).split()
    # For a branch that has a pull request, which the push has just updated, gh fails with its address.
    if words and (result.returncode == 0 or "exists:" in words):
        return words[-1]
    raise Unavailable(
        f"{branch} was pushed, but gh opened no pull request: {' '.join(words)}. Check `gh auth status`."
    )
