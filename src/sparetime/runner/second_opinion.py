"""The step after a check that passed: a reviewer looks, the author gets one round, the reviewer looks again.

Where things stand is stored after each look, so the step can be repeated after a crash or a pause. Whatever
goes wrong with the reviewer, the work is kept, and is never called reviewed.
"""

import hashlib
import logging
from collections.abc import Sequence
from itertools import pairwise

from sparetime.claude.binary import NoBinary
from sparetime.claude.endings import AGAIN, FINISHED, Ending, text_of
from sparetime.claude.review import briefs
from sparetime.claude.review.reviewer import Consulted, consult
from sparetime.claude.session.live_run import LiveRun
from sparetime.errors import StoreDown
from sparetime.model.actor import RUNNER
from sparetime.model.opinion import Finding, Opinion, Verdict
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.queue.lineage import work_of
from sparetime.queue.memory import report_of
from sparetime.store.tables.runs import Superseded

log = logging.getLogger(__name__)

TRIES = 2
OUT_OF_BUDGET = "The task's budget of time or dollars ran out."
LONGEST_DIFF, LONGEST_IN_MESSAGE = 20_000_000, 200_000
PASSING = (StopReason.CRASH, StopReason.SILENT, StopReason.SERVER_ERROR)


def second_opinion(live: LiveRun, checked: Ending) -> Ending:
    """`checked` is how the check ended. If it passed, the run ends the same way once the opinion is final."""
    if not live.task.second_opinion or (
        checked != FINISHED and checked.reason != StopReason.DRY_RUN_COMPLETE
    ):
        return checked
    return _after_passing(live, checked)


def _after_passing(live: LiveRun, passed: Ending) -> Ending:
    task = live.reload()
    workspace, work = live.runner.workspaces.of(task), work_of(task)
    if not workspace or not work:
        live.store.opinions.delete(task.id)
        return passed
    diff, _ = workspace.patch(work, LONGEST_DIFF)
    tip, fingerprint = work.tip, _fingerprint(diff)
    before = live.store.opinions.get(task.id) or Opinion(Verdict.NONE, "")
    mending = before.verdict == Verdict.MENDING
    if before.fingerprint == fingerprint and before.verdict != Verdict.NONE:
        if mending:
            _record(live, before._replace(verdict=Verdict.OPEN, tip=tip))  # the author changed nothing
        else:
            live.store.opinions.save(task.id, before._replace(tip=tip))
        return passed

    earlier = before.findings if mending else ()
    ending, answer, cost = _look(live, diff, earlier)
    if ending.transition in (Transition.PAUSE, Transition.CANCEL):
        return ending
    if ending == FINISHED:
        findings = briefs.findings_in(answer, str(workspace.root), earlier)
        verdict, summary = _verdict(findings, mending), text_of(answer["summary"])[:2000]
    else:
        findings, verdict = list(earlier), Verdict.OPEN if mending else Verdict.NONE
        why = OUT_OF_BUDGET if ending.reason in (StopReason.BUDGET, StopReason.TIMEOUT) else ending.detail
        summary = f"The {'second look' if mending else 'review'} did not finish. {why}"
    _record(live, Opinion(verdict, summary, findings, tip, fingerprint, before.cost_usd + cost))
    return AGAIN if verdict == Verdict.MENDING else passed


def _look(live: LiveRun, diff: str, earlier: Sequence[Finding]) -> Consulted:
    """A passing fault gets another try."""
    spent = 0.0
    for _ in range(TRIES):
        live.reload()  # for what is left of its budget
        if stop := live.should_pause():
            return Consulted(stop, {}, spent)
        live.store.history.record(live.task.id, RUNNER, "opinion", "A second agent reviews the work.")
        try:
            consulted = consult(live, _brief(live, diff, earlier))
        except (Superseded, StoreDown, NoBinary):
            raise
        except Exception as error:
            log.exception("The reviewer of task %s met an unexpected error.", live.task.id)
            consulted = Consulted(Ending(Transition.FAIL, StopReason.ERROR, text_of(error)), {}, 0)
        spent += consulted.cost_usd
        if consulted.ending.reason not in PASSING:
            break
    return consulted._replace(cost_usd=spent)


def _brief(live: LiveRun, diff: str, earlier: Sequence[Finding]) -> list[str]:
    task, diff = live.task, diff.encode(errors="replace").decode()
    if report := report_of(task):
        task = task._replace(result=report.summary)
    whole = None
    if len(diff) > LONGEST_IN_MESSAGE:
        whole = live.home / "inbox" / "work.diff"
        whole.parent.mkdir(exist_ok=True)
        whole.write_text(diff, encoding="utf-8")
    said = [
        each.text
        for each in live.store.messages.of_task(task.id)
        if each.kind == "follow-up" and each.delivered_at
    ]
    change = briefs.Change(diff[:LONGEST_IN_MESSAGE], str(whole) if whole else None, said)
    return briefs.second_look(task, change, earlier) if earlier else briefs.first_look(task, change)


def _verdict(findings: Sequence[Finding], is_second_look: bool) -> Verdict:
    if not is_second_look:
        return Verdict.MENDING if findings else Verdict.PASSED
    return Verdict.MENDED if all(finding.mended for finding in findings) else Verdict.OPEN


def _record(live: LiveRun, opinion: Opinion) -> None:
    """The verdict and the message to the author are stored together, so a crash sends neither twice."""
    store, task_id = live.store, live.task.id
    with store.runs.owning(live.run.id):
        store.opinions.save(task_id, opinion)
        store.history.record(task_id, RUNNER, "opinion", f"{opinion.headline} {opinion.summary}")
        if opinion.verdict == Verdict.MENDING:
            live.update(failed_checks=0)
            store.messages.add(task_id, "check", briefs.to_the_author(opinion.findings), RUNNER)


def _fingerprint(diff: str) -> str:
    """An `index` line changes with the base, so it counts only for a binary file, which has no others."""
    lines = diff.split("\n")
    changed = [line for line in lines if line.startswith(("+", "-", "diff ", "new mode "))]
    changed += [line for line, then in pairwise(lines) if then.startswith(("Binary ", "GIT binary"))]
    return hashlib.sha256("\n".join(changed).encode(errors="replace")).hexdigest()
