"""The transition table: every way a task's state may change, and who may change it."""

from collections.abc import Set
from typing import NamedTuple

from sparetime.errors import Conflict, Forbidden
from sparetime.tasks.records import FINISHED, OPEN, STATES, Actor, Task


class Move(NamedTuple):
    sources: Set[str]
    target: str | None  # None: whoever makes the move names the state
    roles: Set[str]


AT_REST = FINISHED | {"unfinished"}

MOVES = {
    "approve": Move({"proposed"}, "pending", {"operator"}),
    "run": Move({"pending"}, "running", {"runner"}),
    "begin": Move({"pending"}, "running", {"operator", "agent"}),
    "pause": Move({"running"}, "pending", {"runner", "operator"}),
    "finish": Move({"running"}, "done", {"runner", "operator", "agent"}),
    "fail": Move({"running"}, "failed", {"runner", "operator", "agent"}),
    "stall": Move({"running"}, "unfinished", {"runner", "operator", "agent"}),
    "decline": Move(OPEN - {"running"}, "failed", {"operator", "agent"}),
    "park": Move({"proposed", "pending"}, "unfinished", {"operator", "agent"}),
    "unpark": Move({"unfinished"}, None, {"operator", "agent"}),
    "resubmit": Move({"pending"}, "proposed", {"agent"}),
    "cancel": Move(OPEN, "cancelled", {"runner", "operator", "agent", "page"}),
    "answer": Move({"unfinished"}, "pending", {"operator"}),
    "retry": Move(AT_REST - {"done"}, "pending", {"operator"}),
    "reopen": Move(AT_REST, "pending", {"operator", "page"}),
    "merge": Move(AT_REST, "done", {"operator"}),
    "discard": Move(AT_REST | {"pending"}, "cancelled", {"operator"}),
    "attach": Move(AT_REST | {"pending"}, "running", {"operator"}),
    "detach": Move({"running"}, None, {"operator"}),
    "override": Move(OPEN, None, {"operator"}),
}


class WrongState(Conflict):
    def __init__(self, task: Task, action: str, expected: Set[str]) -> None:
        self.task = task
        self.expected = [state for state in STATES if state in expected]
        needed = " or ".join(self.expected)
        super().__init__(f"Cannot {action} task {task.id}: it is {task.state}, not {needed}.")


def check_move(task: Task, name: str, actor: Actor) -> Move:
    move = MOVES[name]
    if actor.role not in move.roles:
        raise Forbidden(f"This {actor.role} may not {name} a task. Ask the operator.")
    if task.state not in move.sources:
        raise WrongState(task, name, move.sources)
    return move


def operator_only(actor: Actor, action: str) -> None:
    if actor.role != "operator":
        raise Forbidden(f"This {actor.role} may not {action}. Ask the operator.")
