"""What a caller may do with a task that exists, whether it comes by MCP, by HTTP or by a file."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sparetime.agent_tasks import rules
from sparetime.agent_tasks.callers import Caller
from sparetime.agent_tasks.projection import moment, project
from sparetime.agent_tasks.shape import MAX_AMENDMENTS
from sparetime.core import Queue
from sparetime.errors import Conflict, Forbidden, Invalid, NotFound
from sparetime.model.actor import Actor, Role, operator_only
from sparetime.model.agent_status import KNOWN, MEANINGS
from sparetime.model.states import FINISHED, State, StopReason
from sparetime.model.task import UUID, Start, Task
from sparetime.model.transitions import Transition
from sparetime.store.tables.handoffs import Handoffs

OPEN_STATUSES = ("submitted", "pending-approval", "routing-failed", "approved", "in-progress")


class TaskActions:
    def __init__(self, queue: Queue, caller: Caller) -> None:
        self.queue = queue
        self.caller = caller
        self._actor = caller.actor
        self._handoffs = Handoffs(queue.store.db)

    def get(self, key: str) -> Task:
        """The user's own terminal conversations are no business of agents."""
        if (task := self.queue.store.tasks.find(key)) and (self.caller.is_operator or not task.terminal):
            return task
        if re.fullmatch(rf"{UUID}|\d{{1,18}}", key, re.IGNORECASE):
            raise NotFound("not found")
        raise Invalid("invalid task_id format")

    def update(self, key: str, status: str, note: str = "", output: str | None = None) -> Task:
        """The steps of whoever does the work: claiming it, and saying how it went."""
        with self._open(key) as task:
            if task.id == self.caller.task_id:
                if status != "in-progress":
                    self.report("done" if status == "completed" else "failed", output or note or status)
                return task
            self._check_worker(task)
            if status == "in-progress":
                return self._claim(task, note)
            if task.state != State.RUNNING:
                return self._decline(task, status, note, output)
            transition = Transition.FINISH if status == "completed" else Transition.FAIL
            return self.queue.claims.conclude(
                task.id, transition, self._actor, note, result=output, detail=note or None
            )

    def report(self, outcome: str, summary: str, **lists: list[str]) -> None:
        """A run only says how it went. The runner checks that, and settles the task."""
        with self.queue.store.runs.owning(self.caller.run_id) as run:
            earlier = json.loads(self.queue.store.tasks.get(run.task_id).conversation.report or "{}")
            report = (
                {"learned": [], "attention": []} | earlier | {"outcome": outcome, "summary": summary} | lists
            )
            masked = self.queue.store.db.mask.within(report)
            self.queue.store.tasks.update(run.task_id, report=json.dumps(masked))

    def approve(self, key: str, note: str = "") -> Task:
        operator_only(self._actor, "approve a task")
        with self._open(key) as task:
            if task.state != State.PROPOSED:
                raise _illegal(task, "approved")
            return self.queue.steering.approve(task.id, self._actor, note)

    def start(self, key: str, review: bool) -> Task:
        """With `review`, the agent plans, and changes nothing until the operator approves the plan."""
        operator_only(self._actor, "start a task")
        self._find_folder(self.get(key))
        with self._open(key) as task:
            if task.start == Start.NOW and task.state != State.PROPOSED:
                raise Conflict(f"Task {task.id} has been started already.")
            if task.agent_status != "approved":
                raise Conflict(
                    f"Task {task.id} is {task.agent_status}. Only an approved task can be started."
                )
            self.queue.store.tasks.update(task.id, plan_approved=False)
            return self.queue.steering.start(
                task.id, self._actor, "plan" if review else task.mode.replace("plan", "auto")
            )

    def cancel(self, key: str, note: str = "") -> Task:
        with self._open(key) as task:
            self._check_author(task, "cancel")
            return self.queue.steering.cancel(
                task.id, self._actor, note or f"Cancelled by {self.caller.name}."
            )

    def set_status(self, key: str, status: str, note: str = "", allow_override: bool = False) -> Task:
        if status not in KNOWN:
            raise Invalid(f"Invalid status {status[:40]!r}. Choose from: {', '.join(KNOWN)}.")
        if status in ("cancelled", "parked"):
            return self.cancel(key, note) if status == "cancelled" else self.park(key, note)
        operator_only(self._actor, "approve a task or override its status")
        with self._open(key) as task:
            if status == "approved" and task.state == State.PROPOSED:
                return self.approve(key, note)
            if status not in OPEN_STATUSES:
                raise _illegal(task, status, "Only whoever does the work says that, with update_task.")
            if not allow_override:
                raise _illegal(task, status, "To override that, set allow_override and give a note.")
            if not note.strip():
                raise Invalid("An override needs a note that says why.")
            state, approval, _ = MEANINGS[status]
            return self.queue.claims.override(
                task.id, state, note, self._actor, approval=approval, goes_first=False, attempts=0
            )

    def quarantine(self, key: str, note: str = "") -> Task:
        operator_only(self._actor, "quarantine a task")
        if (task := self.get(key)).quarantined:
            raise Conflict(f"Task {task.id} is already quarantined.")
        return self.queue.archive.quarantine(task.id, self._actor, note)

    def restore(self, key: str, note: str = "") -> Task:
        return self.queue.archive.restore(self.get(key).id, self._actor, note)

    def park(self, key: str, note: str = "") -> Task:
        """Sets an open task aside. It stays listed, and nothing takes it until it is unparked."""
        with self._open(key) as task:
            if not self._wrote(task):
                self._check_worker(task)
                if not task.agent and not task.claimed_by:
                    operator_only(self._actor, "park a task that is neither from it nor for it")
            if task.state == State.PROPOSED:
                operator_only(self._actor, "park a task that is not approved")
            if task.state == State.UNFINISHED:
                raise Conflict(f"Task {task.id} is {task.agent_status}, and waits for the operator already.")
            note = note or f"Parked by {self.caller.name}."
            if task.state != State.RUNNING:
                return self.queue.claims.park(task.id, self._actor, note)
            return self.queue.claims.conclude(
                task.id, Transition.STALL, self._actor, stop_reason=StopReason.MANUAL, detail=note
            )

    def unpark(self, key: str, status: str | None = None, note: str = "") -> Task:
        with self._open(key) as task:
            if task.agent_status != "parked":
                raise Conflict(f"Task {task.id} is not parked.")
            if status:
                operator_only(self._actor, "choose the status that a task is unparked to")
            changes = [event for event in self.queue.store.history.of_task(task.id) if event.state]
            if changes[-1].actor != str(self._actor):
                operator_only(self._actor, "unpark a task that someone else parked")
            chosen, status = bool(status), status or project(self.queue.store, task)["parked_from"]
            if status not in OPEN_STATUSES:
                raise Invalid(f"Invalid status {status[:40]!r}. Choose from: {', '.join(OPEN_STATUSES)}.")
            takers = [event for event in changes if event.kind in (Transition.BEGIN, Transition.RUN)]
            if (
                status == "in-progress" and takers and takers[-1].kind == Transition.RUN
            ):  # it goes back to a runner
                status = "approved"
            state, approval, _ = MEANINGS[status]
            if state != State.PROPOSED and not chosen:  # going back to where it was approves nothing
                approval = task.approval
            holder = (
                takers[-1].actor if takers else Actor(Role.AGENT, task.agent) if task.agent else self._actor
            )
            claim = str(holder) if state == State.RUNNING else None
            return self.queue.store.tasks.transition(
                task.id,
                Transition.UNPARK,
                self._actor,
                note,
                state=state,
                approval=approval,
                claimed_by=claim,
            )

    def amend(self, key: str, text: str, reason: str = "") -> dict[str, Any]:
        """Adds to a task's description. An agent that is at work on it hears at once."""
        with self._open(key) as task:
            self._check_author(task, "amend")
            handoff = self._handoffs.get(task.id)
            if len(earlier := handoff.payload.get("amendments", [])) >= MAX_AMENDMENTS:
                raise Conflict(f"A task may have {MAX_AMENDMENTS} amendments at most. Submit a new task.")
            if task.state != State.PROPOSED and (
                why := rules.amendment_needs_approval(self.queue.store, self.queue.machine, self.caller, task)
            ):
                self._resubmit(task, why)
                handoff = handoff._replace(approval=handoff.approval or why)
            said = {"timestamp": moment(self.queue.now()), "actor": self.caller.name, "reason": reason}
            payload = handoff.payload | {"amendments": [*earlier, said | {"text": text}]}
            self._handoffs.save(task.id, handoff._replace(document=handoff.document | {"payload": payload}))
            if task.conversation.briefed or self.queue.store.runs.current(task.id):
                self.queue.store.messages.add(
                    task.id, "follow-up", f"The task is amended:\n\n{text}", self._actor
                )
            self.queue.store.tasks.change(task.id, self._actor, "amend", reason or text[:200])
            return {
                "amendment_count": len(earlier) + 1,
                "agent_may_have_started": task.started_at is not None,
            }

    @contextmanager
    def _open(self, key: str) -> Iterator[Task]:
        """A task that can still change, under the write lock."""
        with self.queue.store.write():
            task = self.get(key)
            if task.quarantined:
                raise NotFound("not found")
            if task.archived:
                raise Conflict(f"Task {task.id} is archived, and cannot change.")
            if task.state in FINISHED:
                raise Conflict(
                    f"Task {task.id} is {task.agent_status}, a terminal status, and cannot change."
                )
            yield task

    def _claim(self, task: Task, note: str) -> Task:
        if task.agent_status != "approved":
            raise _illegal(task, "in-progress")
        return self.queue.claims.begin(task.id, self._actor, note)

    def _decline(self, task: Task, status: str, note: str, output: str | None) -> Task:
        if status == "completed":
            raise _illegal(task, status, "Claim it first, by moving it to in-progress.")
        if not task.agent or task.agent_status in ("parked", "in-progress"):
            operator_only(self._actor, "fail a task that is parked, paused or not addressed to it")
        self.queue.steering.withdraw(task)
        return self.queue.store.tasks.transition(
            task.id, Transition.DECLINE, self._actor, note, result=output, detail=note or None
        )

    def _resubmit(self, task: Task, why: str) -> None:
        if task.agent_status != "approved":
            raise Forbidden(
                f"Task {task.id} is {task.agent_status}, so only the operator may amend it."
                " Submit a new task."
            )
        self.queue.store.tasks.transition(task.id, Transition.RESUBMIT, self._actor, detail=why)

    def _find_folder(self, task: Task) -> None:
        """An agent may have been given its folder since the task came."""
        if task.state != State.PENDING or os.path.isdir(task.dir):
            return
        agent = task.agent or ""
        if not agent or not (folder := rules.folder_of(self.queue.machine, agent)).is_dir():
            advice = f"Make it, or give [agents.{agent}] a dir in config.toml." if agent else "Put it back."
            raise Conflict(f"Task {task.id} has no folder: {task.dir} does not exist. {advice}")
        self.queue.intake.edit(
            task.id, {"dir": str(folder), "level": rules.level_of(self.queue.machine, agent)}, self._actor
        )

    def _check_worker(self, task: Task) -> None:
        if self.caller.is_operator:
            return
        if self.caller.task_id:
            raise Forbidden(f"This run works on task {self.caller.task_id}, and may not take on another.")
        if task.agent not in (None, self.caller.name):
            raise Forbidden(f"Task {task.id} is for {task.agent}, and you are {self.caller.name}.")
        if not task.agent and task.claimed_by not in (None, str(self._actor)):
            raise Conflict(f"Task {task.id} is in-progress: {task.claimed_by} has claimed it.")

    def _check_author(self, task: Task, action: str) -> None:
        if not self._wrote(task):
            raise Forbidden(f"Only the operator, or whoever submitted task {task.id}, may {action} it.")

    def _wrote(self, task: Task) -> bool:
        if self.caller.task_id:
            return self._handoffs.get(task.id).parent_id == self.caller.task_id
        return self.caller.is_operator or task.source == self.caller.name


def _illegal(task: Task, status: str, advice: str = "") -> Conflict:
    return Conflict(
        f"Invalid transition: task {task.id} cannot go from {task.agent_status} to {status}. {advice}".strip()
    )
