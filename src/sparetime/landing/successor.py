"""What has become of a base branch that is gone."""

import os
import re

from sparetime.landing.detection import find_in_result
from sparetime.landing.result import result_of
from sparetime.workspace.folders import read
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.protocol import Work


def successor_of(private: PrivateRepo, base: str, last_seen: str | None) -> str | None:
    """The branch that `base` was renamed to or merged into. `last_seen` is a commit that it once had."""
    source = private.source
    assert source
    known = source.git.resolve(
        *_last_checked_out(source, base), f"refs/remotes/origin/{base}", last_seen or ""
    )
    if not (tip := next(filter(None, known), None)):
        return None
    branches = _candidates(source, base)
    containing = source.git.text(
        "for-each-ref", "--format=%(refname:lstrip=2)", "--contains", tip, "refs/heads"
    )
    if merged_into := next((name for name in branches if name in containing.split("\n")), None):
        return merged_into
    return next((name for name in branches[:3] if _was_squashed_into(private, tip, name)), None)


def _last_checked_out(source: Repository, branch: str) -> list[str]:
    """A deleted branch's own reflog goes with it, but HEAD's says where the user left it."""
    left = rb"^(\w+) .*\tcheckout: moving from %b to " % re.escape(os.fsencode(branch))
    return [commit.decode() for commit in re.findall(left, read(source.dir / "logs/HEAD"), re.MULTILINE)[-1:]]


def _candidates(source: Repository, base: str) -> list[str]:
    """The user's own branches, the likeliest first."""
    default = source.git.text("symbolic-ref", "-q", "refs/remotes/origin/HEAD", ok=(0, 1)).split("/", 3)[-1]
    likely = [*source.renamed_from(base), default, "main", "master", source.current_branch()]
    names = [ref.removeprefix("refs/heads/") for ref in source.refs("refs/heads/")]
    users = [name for name in names if not name.startswith("sparetime/") and not source.owner_of(name)]
    return sorted(users, key=lambda name: likely.index(name) if name in likely else len(likely))


def _was_squashed_into(private: PrivateRepo, tip: str, branch: str) -> bool:
    assert private.source
    [base] = private.source.git.resolve(f"refs/heads/{branch}")
    fork = private.git.text("merge-base", str(base), tip, ok=(0, 1))
    work = Work(fork, tip)
    return bool(fork and find_in_result(private, result_of(private, work, base), branch, work))
