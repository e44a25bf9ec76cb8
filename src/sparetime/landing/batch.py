"""Tasks that land on one branch, each on top of the one before. The branch moves once for all of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from sparetime.landing.advance import advance, plan_checkouts, recover
from sparetime.landing.commits import Description, commit_result
from sparetime.landing.result import Result, adopted_files, result_of
from sparetime.landing.target import find_target
from sparetime.model.merge_style import MergeStyle
from sparetime.workspace.branch.task_branch import TaskBranch
from sparetime.workspace.folders import scratch_folder
from sparetime.workspace.git.diffs import Step
from sparetime.workspace.git.merging import files_with_markers
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.protocol import Work


class Candidate(NamedTuple):
    """A result with the commits that would land it."""

    result: Result
    commits: Work
    adopted: dict[str, Step]


class Batch:
    def __init__(self, private: PrivateRepo, base: str) -> None:
        assert private.source
        self.private = private
        self.target = find_target(private.source, base)
        self.head = self.target.base
        """The base with all that has been added."""
        self._tree = ""
        self._adopted: dict[str, Step] = {}
        self._result_of = cache(partial(result_of, private))
        self._with_markers = cache(partial(files_with_markers, private.git))

    def result_of(self, work: Work) -> Result:
        return self._result_of(work, self.head)

    def files_with_markers(self, result: Result) -> list[str]:
        return self._with_markers(result.before, result.tree)

    def look_ahead(self, candidate: Candidate, following: Work) -> None:
        """Works out early what will be asked about the following work, if the candidate is added."""
        self.files_with_markers(self._result_of(following, candidate.commits.tip))

    def tree_of(self, commit: str) -> str:
        return self._tree if commit == self.head and self._tree else self.private.tree(commit)

    def candidate(self, result: Result, style: MergeStyle, description: Description) -> Candidate:
        commits = commit_result(self.private, result, style, description)
        return Candidate(result, commits, adopted_files(self.private, result))

    def refuse_if_blocked(self, candidate: Candidate) -> None:
        """Raises now what `land` would raise later, as when the user has edited one of the files."""
        plan_checkouts(self.private, self.target, candidate.commits.tip, self._with(candidate.adopted))

    def add(self, candidate: Candidate) -> None:
        self.head, self._tree = candidate.commits.tip, candidate.result.tree
        self._adopted = self._with(candidate.adopted)

    def land(self) -> None:
        if self.head and self.head != self.target.base:
            advance(self.private, self.target, self.head, self._adopted, "merge")

    def _with(self, adopted: dict[str, Step]) -> dict[str, Step]:
        return adopted | self._adopted


@contextmanager
def scratch_repository(repo: Path, parent: Path) -> Iterator[PrivateRepo]:
    """A private git folder for trial merges on `repo`. A landing that was killed is recovered first."""
    source = Repository(repo.absolute())
    with scratch_folder(parent, "landing-") as folder:
        private = PrivateRepo(folder / "git", source)
        recover(private)
        yield private


def delete_landed(source: Repository, landed: Sequence[tuple[TaskBranch, str]]) -> None:
    """Deletes the branches and pins of tasks whose tips have landed, all in one go."""
    in_use, pins = source.branches_in_use(), source.refs("refs/sparetime/")
    changes = [change for branch, tip in landed for change in branch.deletions(in_use, landed=tip)]
    source.change_refs(
        [*changes, *(pin for branch, _ in landed for pin in branch.ownership.pins(pins))], "merge"
    )
    for branch, _ in landed:
        branch.ownership.give_up(branch.name)
