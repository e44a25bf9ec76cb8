"""Tasks on other hosts: marking those whose host has gone silent, and moving a task to another."""

from sparetime.errors import Conflict
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR, RUNNER, Actor, operator_only
from sparetime.model.states import StopReason
from sparetime.model.task import Key, Task
from sparetime.model.transitions import Transition
from sparetime.queue import drafts
from sparetime.scheduling.waiting import silence
from sparetime.store.store import Store


class Hosts:
    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._machine = machine

    def move(self, key: Key, host: str, actor: Actor = OPERATOR) -> Task:
        """Gives a task to another host, where a new conversation starts from a summary and the pushed work.

        The old run is ended here, and whatever its host says later is refused.
        """
        operator_only(actor, "move a task")
        task = self._store.tasks.get(key)
        host = drafts.columns({"host": host or " "}, self._machine.config, self._store.now())["host"]
        fields = drafts.reach(host, "", task.workspace.repo, task.workspace.remote)
        fields |= {"host": host, "mirrored": task.workspace.mirrored or fields["mirrored"]}
        with self._store.write():
            task, run = self._store.tasks.get(task.id), self._store.runs.current(task.id)
            if run and self._store.runners.alive(run.runner):
                raise Conflict(
                    f"Task {task.id} is running on {run.host}. Cancel it first, then move and retry it."
                )
            if host == task.host:
                raise Conflict(f"Task {task.id} is on {host} already.")
            if run:
                self._store.runs.end(run.id, Transition.PAUSE, StopReason.MOVED)
                self._store.asks.withdraw(task.id)
                self._store.tasks.transition(task.id, Transition.PAUSE, actor, goes_first=True)
            if task.started_at:
                fields |= {"resumable": False, "briefed": False, "set_up": False, "session_usd": 0}
            return self._store.tasks.change(task.id, actor, "move", f"From {task.host} to {host}.", **fields)

    def mark_silent_hosts(self) -> None:
        for run in self._store.runs.live():
            detail = silence(self._store, self._machine.host, run)
            with self._store.write():
                task = self._store.tasks.get(run.task_id)
                if self._store.runs.current(task.id) and bool(detail) != bool(task.host_silent):
                    note = detail or f"Host {run.host} is back."
                    self._store.tasks.change(
                        task.id, RUNNER, "host", note, host_silent=bool(detail), detail=detail
                    )
