"""A second opinion: what a fresh agent found in a task's work, and what became of it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from sparetime.model.task import Task


class Verdict(StrEnum):
    PASSED = "passed"  # the reviewer found nothing
    MENDING = "mending"  # the author has the findings, and its one round to mend them
    MENDED = "mended"  # the reviewer looked again, and no finding stands
    OPEN = "open"  # some findings stand
    NONE = "none"  # the reviewer gave no verdict


CLEAR = frozenset({Verdict.PASSED, Verdict.MENDED})


class Finding(NamedTuple):
    path: str
    line: int  # in the changed file
    end_line: int
    text: str
    mended: bool = False

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" + f"-{self.end_line}" * (self.end_line > self.line)


class Opinion(NamedTuple):
    verdict: Verdict
    summary: str  # the reviewer's, or why there is none
    findings: Sequence[Finding] = ()
    tip: str | None = None  # the commit that it is about
    fingerprint: str = ""  # of the changed lines, which stay the same when only the base moves
    cost_usd: float = 0

    def is_outdated(self, task: Task) -> bool:
        return self.tip != task.workspace.tip and not task.merged

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.mended]

    @property
    def headline(self) -> str:
        found, left = len(self.findings), len(self.open_findings)
        findings = f"{found} finding{'s' * (found != 1)}"
        return {
            Verdict.PASSED: "Nothing found.",
            Verdict.MENDING: f"{findings}, not mended yet.",
            Verdict.MENDED: f"{findings}, {'all ' * (found > 1)}mended.",
            Verdict.OPEN: f"{findings}, {left} still open." if left < found else f"{findings} still open.",
            Verdict.NONE: "None was given, so the work is not reviewed.",
        }[self.verdict]
