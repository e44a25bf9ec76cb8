"""Everything that uses the network: pushing, fetching, and mirrors for other machines."""

from pathlib import Path
from typing import Literal

from sparetime.errors import Invalid
from sparetime.workspace.folders import delete, locked
from sparetime.workspace.git import lfs
from sparetime.workspace.git.command import execute
from sparetime.workspace.git.environment import git_environment
from sparetime.workspace.git.filters import LFS
from sparetime.workspace.git.repository import Repository


def remote_url(repo: Path) -> str | None:
    """The address that another machine would clone, without any password or token in it."""
    return Repository(repo).remote_url


def mirror(url: str, path: Path) -> Path:
    """Clones or refreshes `url` at `path`, for use as a Branch's `repo`. Branches made there are kept."""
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
        source.git.run("fetch", "--quiet", "--prune", "--force", "--tags", "origin")
    return path


def push_remote(source: Repository) -> str:
    if source.remote is None:
        raise Invalid(f"{source.path} has no remote. Add one with `git remote add`.")
    return source.remote


def push(source: Repository, branch: str, commit: str, *, replacing: str | None = None) -> None:
    """With `replacing`, the push need not be a fast-forward, but the remote must still be at that commit."""
    remote, options = push_remote(source), ["--quiet", "--no-verify", "--no-follow-tags"]
    if replacing:
        options.append(f"--force-with-lease=refs/heads/{branch}:{replacing}")
    transfer_lfs("push", source, remote, commit)
    source.git.run("push", *options, "--", remote, f"{commit}:refs/heads/{branch}")


def transfer_lfs(direction: Literal["push", "fetch"], source: Repository, remote: str, commit: str) -> None:
    """Pushes or fetches LFS content. Git would leave that to a hook, and Sparetime runs none."""
    if LFS in source.filters.names and lfs.is_used(source.git, commit):
        source.git.run("lfs", direction, "--", remote, commit)


def fetch(source: Repository, branch: str) -> str | None:
    """The remote's tip of `branch`, with its objects, or None if it has no such branch."""
    name = push_remote(source)
    if not source.git.text("ls-remote", "--", name, f"refs/heads/{branch}"):
        return None
    tracking = f"refs/remotes/{name}/{branch}"
    options = ("--quiet", "--no-tags", "--no-write-fetch-head")
    source.git.run("fetch", *options, "--", name, f"+refs/heads/{branch}:{tracking}")
    transfer_lfs("fetch", source, name, tracking)
    return source.git.resolve(tracking)[0]
