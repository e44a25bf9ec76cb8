"""The one push that a level can grant: the task's own branch, by a fixed command."""

import shlex

from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.commands import Words
from sparetime.sandbox.repository import find_repository

_PUSH_OPTIONS = {"-u", "--set-upstream", "-q", "--quiet", "-v", "--verbose"}
# Takes the user's folder, the ref, and the clone if there is one. In place, hooks may be the agent's files.
# With no hooks, LFS content has to be taken from the clone and sent ahead by hand.
_PUSH = """cd "$1"; source=$2
git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor=false "$@"; }
remote=$({ git config remote.pushDefault || git remote | grep -x origin || git remote; } | head -n 1)
git remote get-url -- "$remote" >/dev/null
if [ -n "$3" ]; then
  source=refs/sparetime/outgoing/$2; trap 'git update-ref -d "$source"' EXIT
  git -c fetch.fsckObjects=true fetch -q --no-tags --no-recurse-submodules --no-write-fetch-head \\
    "$3" "+$2:$source"
fi
if git config filter.lfs.process >/dev/null && git grep -qF filter=lfs "$source" -- ':(glob)**/.gitattributes'
then
  [ ! -d "${3:-/dev/null}/.git/lfs/objects" ] || find "$3/.git/lfs/objects" -type f |
    while read -r content; do git lfs clean <"$content" >/dev/null; done
  git lfs push "$remote" "$source"
fi
git -c "remote.$remote.mirror=false" push --no-follow-tags --no-recurse-submodules "$remote" "$source:$2"
"""


def pushes_only(call: Words, branch: str) -> bool:
    names = (branch, f"refs/heads/{branch}")
    refspecs = {"HEAD", *names, *(f"{source}:{name}" for source in ("HEAD", *names) for name in names)}
    arguments = [word for word in call[1:] if word not in _PUSH_OPTIONS]
    return arguments in ([], ["origin"]) or (arguments[0] == "origin" and refspecs.issuperset(arguments[1:]))


def push_command(bounds: Bounds, branch: str) -> str:
    """A push of this branch alone, safe to run outside the sandbox.

    It runs in the user's repository, with their remote and credentials, and only fetches from the clone.
    """
    env, folder, clone = [f"PATH={bounds.trusted_path}"], bounds.project, str(bounds.root)
    if not bounds.branch and (repository := find_repository(bounds)):
        # A `commondir` file could otherwise lead git to settings that the agent wrote.
        env, folder, clone = [*env, f"GIT_COMMON_DIR={repository.shared}"], repository.top, ""
    arguments = ("push", str(folder), f"refs/heads/{branch}", clone)
    return shlex.join(["/usr/bin/env", *env, "/bin/sh", "-ec", _PUSH, *arguments])
