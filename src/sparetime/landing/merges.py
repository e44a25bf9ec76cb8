"""The landing queue: tasks land in order, parents first, each checked on the result. The rest are left."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import groupby

from sparetime.checks.filters import filter_warnings
from sparetime.errors import Conflict, SparetimeError, StoreDown
from sparetime.landing import outcome
from sparetime.landing.batch import scratch_repository
from sparetime.landing.detection import Found
from sparetime.landing.folder import change_folder
from sparetime.landing.gate import Gate, OnCheck
from sparetime.landing.lander import Lander
from sparetime.landing.outcome import Outcome
from sparetime.landing.records import Records
from sparetime.landing.survey import Survey
from sparetime.landing.trial import Shells, Trial
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR, Actor, operator_only
from sparetime.model.check import WarningKind
from sparetime.model.opinion import CLEAR
from sparetime.model.review import MergeRequest
from sparetime.model.states import State
from sparetime.model.task import Key, Task
from sparetime.model.transitions import Transition, check_transition
from sparetime.queue.locks import Locks
from sparetime.queue.workspaces import Workspaces
from sparetime.store.store import Store
from sparetime.store.tables.task_lists import Filter, TaskLists
from sparetime.workspace.copy import Copy

AS_USUAL = MergeRequest()


class Merges:
    def __init__(
        self,
        store: Store,
        machine: Machine,
        workspaces: Workspaces,
        locks: Locks,
        records: Records,
        survey: Survey,
        shells: Shells,
    ) -> None:
        self._store = store
        self._machine = machine
        self._workspaces = workspaces
        self._locks = locks
        self._records = records
        self._survey = survey
        self._shells = shells

    def in_review(self, project: str | None = None) -> list[Task]:
        """The tasks whose work awaits review, in the order in which they would land."""
        rows = TaskLists(self._store.db).select(Filter(project=project, needs="review"), None)
        tasks = self._store.tasks.all_of(row[0] for row in rows)
        return self.parents_first(sorted(tasks, key=lambda task: (*_line_of(task), task.id)))

    def ready(self, project: str | None = None) -> list[Task]:
        """What `merge --all` lands: the tasks in review that are done, and whose work this host can reach."""
        return [task for task in self._finished(project) if not self._doubt(task)]

    def doubted(self, project: str | None = None) -> dict[int, str]:
        """The finished tasks that `ready` leaves out, each with the reason. They land only when named."""
        return {task.id: doubt for task in self._finished(project) if (doubt := self._doubt(task))}

    def _doubt(self, task: Task) -> str | None:
        # Worked out anew, as the machine that saved the work may not have had the user's filters.
        if found := filter_warnings(self._workspaces.checkout(task), self._workspaces.saved(task)[0]):
            return found[0].text
        for warning in self._store.checks.get(task.id).warnings:
            if warning.kind == WarningKind.CREDENTIAL:
                return warning.text
        opinion = self._store.opinions.get(task.id)
        if task.second_opinion and not (opinion and opinion.verdict in CLEAR):
            return f"Second opinion: {opinion.headline if opinion else 'None was given.'}"
        return None

    def _finished(self, project: str | None) -> list[Task]:
        tasks = filter(self._is_here, self.in_review(project))
        return [task for task in tasks if task.state == State.DONE and not task.quarantined]

    def parents_first(self, tasks: Sequence[Task]) -> list[Task]:
        """The same order, but that each task follows those that it depends on."""
        given, ordered = {task.id: task for task in tasks}, dict[int, Task]()
        dependants = set(self._store.dependencies.with_parents(list(given))) if given else ()
        for task in given.values():
            parents = self._workspaces.unmerged_parents(task) if task.id in dependants else ()
            for id in (*parents, task.id):
                if id in given:
                    ordered.setdefault(id, given[id])
        return list(ordered.values())

    def merge(self, key: Key, request: MergeRequest = AS_USUAL, actor: Actor = OPERATOR) -> Outcome:
        """Lands one task, or raises with the reason."""
        [result] = self.land({self._store.tasks.get(key).id: request}, actor)
        if result.problem:
            raise outcome.NotLanded(result.problem)
        return result

    def land(
        self,
        requests: Mapping[int, MergeRequest],
        actor: Actor = OPERATOR,
        on_check: OnCheck = lambda _: None,
        listed: Sequence[Task] = (),
    ) -> Iterator[Outcome]:
        """Yields what becomes of each task, as soon as that is settled.

        `listed` are the tasks as the user was shown them. One whose agent has saved more since does not land.
        """
        operator_only(actor, "merge a task")
        tasks = self.parents_first(listed or [self._store.tasks.get(id) for id in requests])
        for (repo, _), line in groupby(tasks, _line_of):
            if repo:
                yield from self._land_on_branch(list(line), requests, actor, on_check)
            else:
                yield from (self._apply_copy(task, requests[task.id], actor) for task in line)

    def request(self, requests: Mapping[int, MergeRequest], actor: Actor = OPERATOR) -> list[Task]:
        """Leaves the landing to this host's runner, which finishes it even after a crash."""
        with self._store.write():
            tasks = self.parents_first([self._store.tasks.get(id) for id in requests])
            for task in tasks:
                check_transition(task, Transition.MERGE, actor)
                outcome.refuse_if_no_work(task, "merge")
                if task.host != self._machine.host and not task.workspace.mirrored:
                    raise Conflict(f"The work of task {task.id} is on {task.host}. Merge it there.")
                self._store.reviews.request_merge(task.id, requests[task.id])
                self._store.history.record(task.id, actor, "landing", "It is in line to be merged.")
        return tasks

    def requested(self) -> dict[int, MergeRequest]:
        """The merges that wait for this host's runner."""
        requests = self._store.reviews.merge_requests(self._machine.host)
        tasks = filter(self._is_here, map(self._store.tasks.get, requests))
        return {task.id: requests[task.id] for task in tasks if not task.locked_for}

    def _is_here(self, task: Task) -> bool:
        if task.workspace.mirrored and not task.dry_run:
            return self._workspaces.checkout(task).is_dir()
        return task.host == self._machine.host

    def _land_on_branch(
        self, tasks: list[Task], requests: Mapping[int, MergeRequest], actor: Actor, on_check: OnCheck
    ) -> Iterator[Outcome]:
        def checking(task: Task) -> None:
            self._records.checking(task, actor)
            on_check(task)

        def base_of(task: Task) -> str:
            return str(self._survey.with_base(private, task).workspace.base)

        with ExitStack() as stack:
            try:
                if not self._is_here(tasks[0]) and not self._workspaces.checkout(tasks[0]).is_dir():
                    raise Conflict(f"This machine has no checkout at {tasks[0].project}. Merge where it is.")
                repo = self._workspaces.checkout(tasks[0])
                private = stack.enter_context(scratch_repository(repo, self._machine.home.run))
            except SparetimeError as error:
                yield from (self._records.refused(task, outcome.problem_of(error), actor) for task in tasks)
                return
            gate = Gate(
                self._workspaces,
                self._records,
                self._survey,
                Trial(private, self._workspaces, self._shells),
                checking,
            )
            lander = Lander(private, gate, self._workspaces, self._locks, self._records, base_of)
            yield from lander.land(tasks, requests, actor)

    def _apply_copy(self, task: Task, request: MergeRequest, actor: Actor) -> Outcome:
        try:
            copy = self._workspaces.own(task)
            assert isinstance(copy, Copy)
            with self._locks.holding(task.id, Transition.MERGE, actor, "merged") as task:
                outcome.refuse_if_no_work(task := self._workspaces.gather(task), "merge")
                work = copy.save(task.title)
                assert work
                outcome.refuse_if_changed(task, request.tip, work.tip)
                change_folder(copy, *work)
                self._workspaces.clear_landed(task)
                return self._records.landed(task, Found(task.dir, work.tip, work), actor)
        except StoreDown:
            raise
        except (SparetimeError, OSError) as error:
            return self._records.refused(task, outcome.problem_of(error), actor)


def _line_of(task: Task) -> tuple[str, str]:
    return task.workspace.repo or "", task.workspace.base or ""
