"""The transition table: every way in which a task's state may change, and who may change it."""

from collections.abc import Set
from enum import StrEnum
from typing import NamedTuple

from sparetime.errors import Conflict, Forbidden
from sparetime.model.actor import TERMINAL, Actor, Role
from sparetime.model.states import AT_REST, OPEN, Approval, State
from sparetime.model.task import Task


class Transition(StrEnum):
    """Each is also the kind of the event that records it."""

    APPROVE = "approve"  # the operator lets a proposed task run
    RUN = "run"  # a runner takes it
    BEGIN = "begin"  # a person or an outside agent claims it
    PAUSE = "pause"  # its run ends early, and it goes back in line
    FINISH = "finish"  # it is done
    FAIL = "fail"  # it failed, with no tries left
    STALL = "stall"  # it needs the operator
    DECLINE = "decline"  # its agent will not do it
    PARK = "park"  # it is set aside before it runs
    UNPARK = "unpark"  # it goes back to where it was
    RESUBMIT = "resubmit"  # an amendment needs approval again
    CANCEL = "cancel"  # it is called off
    ANSWER = "answer"  # its ask is answered, so it can go on
    RETRY = "retry"  # the operator gives it another go
    REOPEN = "reopen"  # a follow-up puts it back in line
    MERGE = "merge"  # its work lands
    DISCARD = "discard"  # its unmerged work is thrown away
    UNDO = "undo"  # its merged work is reverted
    ATTACH = "attach"  # the user opens its conversation in a terminal
    DETACH = "detach"  # they leave it again
    OVERRIDE = "override"  # the operator sets its state by hand


class Rule(NamedTuple):
    sources: Set[State]
    target: State | None  # None: whoever makes the transition names the state
    roles: Set[Role]


_OPERATOR = frozenset({Role.OPERATOR})
_PEOPLE_AND_AGENTS = _OPERATOR | {Role.AGENT}
_WORKERS = _PEOPLE_AND_AGENTS | {Role.RUNNER}

RULES = {
    Transition.APPROVE: Rule({State.PROPOSED}, State.PENDING, _OPERATOR),
    Transition.RUN: Rule({State.PENDING}, State.RUNNING, {Role.RUNNER}),
    Transition.BEGIN: Rule({State.PENDING}, State.RUNNING, _PEOPLE_AND_AGENTS),
    Transition.PAUSE: Rule({State.RUNNING}, State.PENDING, _OPERATOR | {Role.RUNNER}),
    Transition.FINISH: Rule({State.RUNNING}, State.DONE, _WORKERS),
    Transition.FAIL: Rule({State.RUNNING}, State.FAILED, _WORKERS),
    Transition.STALL: Rule({State.RUNNING}, State.UNFINISHED, _WORKERS),
    Transition.DECLINE: Rule(OPEN - {State.RUNNING}, State.FAILED, _PEOPLE_AND_AGENTS),
    Transition.PARK: Rule({State.PROPOSED, State.PENDING}, State.UNFINISHED, _PEOPLE_AND_AGENTS),
    Transition.UNPARK: Rule({State.UNFINISHED}, None, _PEOPLE_AND_AGENTS),
    Transition.RESUBMIT: Rule({State.PENDING}, State.PROPOSED, {Role.AGENT}),
    Transition.CANCEL: Rule(OPEN, State.CANCELLED, frozenset(Role)),
    Transition.ANSWER: Rule({State.UNFINISHED}, State.PENDING, _OPERATOR),
    Transition.RETRY: Rule(AT_REST - {State.DONE}, State.PENDING, _OPERATOR),
    Transition.REOPEN: Rule(AT_REST, State.PENDING, _OPERATOR | {Role.PAGE}),
    Transition.MERGE: Rule(AT_REST, State.DONE, _OPERATOR),
    Transition.DISCARD: Rule(AT_REST | {State.PENDING}, State.CANCELLED, _OPERATOR),
    Transition.UNDO: Rule(AT_REST, State.CANCELLED, _OPERATOR),
    Transition.ATTACH: Rule(AT_REST | {State.PENDING}, State.RUNNING, _OPERATOR),
    Transition.DETACH: Rule({State.RUNNING}, None, _OPERATOR),
    Transition.OVERRIDE: Rule(OPEN, None, _OPERATOR),
}


class WrongState(Conflict):
    def __init__(self, task: Task, action: str, expected: Set[State]) -> None:
        self.task = task
        self.expected = [state for state in State if state in expected]
        needed = " or ".join(self.expected)
        super().__init__(f"Cannot {action} task {task.id}: it is {task.state}, not {needed}.")


def check_transition(task: Task, transition: Transition, actor: Actor) -> Rule:
    rule = RULES[transition]
    if actor.role not in rule.roles:
        raise Forbidden(f"This {actor.role} may not {transition} a task. Ask the operator.")
    check_unlocked(task)
    if task.state not in rule.sources:
        raise WrongState(task, transition, rule.sources)
    if task.claimed_by == str(TERMINAL) and actor != TERMINAL:
        raise Conflict(
            f"Task {task.id} is working in a terminal, and only that can stop it. Press Esc there."
        )
    return rule


def check_unlocked(task: Task) -> None:
    if task.locked_for:
        raise Conflict(f"Task {task.id} is being {task.locked_for}. Try again when that is over.")


def check_not_quarantined(task: Task) -> None:
    if task.quarantined:
        raise Conflict(f"Task {task.id} is quarantined. `sparetime restore {task.id}` releases it.")


def destination(transition: Transition, target: State, approval: Approval, merged: bool) -> State:
    """The state that a task reaches. Two facts outrank the table's target, whatever the transition."""
    would_run = target == State.PENDING or (target == State.RUNNING and transition != Transition.ATTACH)
    if would_run and approval != Approval.GIVEN:
        return State.PROPOSED
    if target == State.CANCELLED and merged:  # only a follow-up is called off; what has landed stays
        return State.DONE
    return target


def is_paused_after(transition: Transition, task: Task) -> bool:
    if transition in (Transition.PAUSE, Transition.ANSWER):
        return task.started_at is not None
    set_aside = (Transition.PARK, Transition.UNPARK, Transition.ATTACH, Transition.DETACH)
    return transition in set_aside and bool(task.paused)
