"""Lands the tasks of one repository in batches.

Moving a branch and its checkout takes far longer than a merge, so tasks that pass quickly share one move.
A task whose check takes a while lands as soon as it has passed.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress

from sparetime.errors import SparetimeError, StoreDown
from sparetime.landing.advance import BaseMoved
from sparetime.landing.batch import Batch, delete_landed
from sparetime.landing.gate import Gate, Passed
from sparetime.landing.outcome import Outcome, problem_of, refuse_if_changed
from sparetime.landing.records import Records
from sparetime.model.actor import Actor
from sparetime.model.review import MergeRequest, Problem
from sparetime.model.task import Task
from sparetime.model.transitions import Transition
from sparetime.queue.locks import Locks
from sparetime.queue.workspaces import Workspaces
from sparetime.workspace.git.private_repo import PrivateRepo

BATCH_SECONDS = 10
BATCH_TASKS = 50  # each holds a lock file open
TRIES = 3
"""How often a task is merged and checked anew when the user commits to its base meanwhile."""


class Lander:
    """`base_of` gives the branch that is now a task's base."""

    def __init__(
        self,
        private: PrivateRepo,
        gate: Gate,
        workspaces: Workspaces,
        locks: Locks,
        records: Records,
        base_of: Callable[[Task], str],
    ) -> None:
        self._private = private
        self._gate = gate
        self._workspaces = workspaces
        self._locks = locks
        self._records = records
        self._base_of = base_of

    def land(
        self, tasks: Sequence[Task], requests: Mapping[int, MergeRequest], actor: Actor, tries: int = TRIES
    ) -> Iterator[Outcome]:
        """For tasks that share a base."""
        waiting = deque(tasks)
        while waiting:
            taken: list[Task] = []
            try:
                outcomes = self._land_batch(waiting, taken, requests, actor)
            except StoreDown:
                raise
            except (SparetimeError, OSError) as error:
                if len(taken) > 1 or (isinstance(error, BaseMoved) and tries > 1):
                    for task in taken:  # one by one, so that only the task at fault is left
                        yield from self.land([task], requests, actor, tries - (len(taken) == 1))
                else:
                    yield self._records.refused(taken[0], problem_of(error), actor)
            else:
                yield from outcomes

    def _land_batch(
        self, waiting: deque[Task], taken: list[Task], requests: Mapping[int, MergeRequest], actor: Actor
    ) -> list[Outcome]:
        """Moves tasks from `waiting` to `taken`, and lands those that pass. If it raises, none has landed."""
        passed: dict[int, Passed] = {}
        problems: dict[int, Problem] = {}
        taken.append(waiting.popleft())
        batch = Batch(self._private, self._base_of(taken[0]))
        with ExitStack() as held:
            with closing(self._gate):
                for listed in _while_there_is_room(waiting, taken):
                    try:
                        lock = self._locks.holding(listed.id, Transition.MERGE, actor, "merged")
                        task = held.enter_context(lock)
                        if not task.merged:  # by another command, which the gate will say
                            refuse_if_changed(task, listed.workspace.tip, str(task.workspace.tip))
                        request, behind = requests[task.id], next(iter(waiting), None)
                        passed[task.id] = self._gate.admit(batch, task, request, passed.keys(), behind)
                    except StoreDown:
                        raise
                    except (SparetimeError, OSError) as error:
                        problems[listed.id] = problem_of(error)
            batch.land()
            self._clear_away([task for task in taken if task.id in passed], passed)
            return [
                self._records.landed(task, passed[task.id].found, actor, is_new=passed[task.id].is_new)
                if task.id in passed
                else self._records.refused(task, problems[task.id], actor)
                for task in taken
            ]

    def _clear_away(self, tasks: Sequence[Task], passed: Mapping[int, Passed]) -> None:
        """The work has landed, whatever happens here. A branch that stays behind does no harm."""
        assert self._private.source
        for task in tasks:
            with suppress(SparetimeError, OSError):
                self._workspaces.clear_landed(task)
        if branches := [(each.branch, each.tip) for each in passed.values() if each.branch]:
            with suppress(SparetimeError):
                delete_landed(self._private.source, branches)


def _while_there_is_room(waiting: deque[Task], taken: list[Task]) -> Iterator[Task]:
    """The task that is taken already, and then more of those that wait, until the batch is full."""
    deadline = time.monotonic() + BATCH_SECONDS
    yield taken[0]
    while waiting and len(taken) < BATCH_TASKS and time.monotonic() < deadline:
        taken.append(waiting.popleft())
        yield taken[-1]
