"""Who is calling. That comes from a token or a launch, never from what the caller says."""

import hmac
import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sparetime.claude.terminals import calling_session
from sparetime.errors import Conflict, Invalid
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR, Actor, Role
from sparetime.model.task import Task
from sparetime.store.store import Store

log = logging.getLogger(__name__)

UNNAMED = "claude"
TOKEN_PREFIX = "TASK_QUEUE_TOKEN_"
SHORTEST_TOKEN = 16


class Caller(NamedTuple):
    actor: Actor
    task_id: int | None = None  # the task whose run is calling
    run_id: int = 0
    cwd: Path | None = None
    session_id: str | None = None  # the conversation that it calls from
    proven: bool = True  # a file only says who wrote it

    @property
    def name(self) -> str:
        return self.actor.name or self.actor.role

    @property
    def is_operator(self) -> bool:
        return self.actor.role == Role.OPERATOR


THE_OPERATOR = Caller(OPERATOR)


def run_of(task: Task, run_id: int) -> Caller:
    return Caller(Actor(Role.AGENT, task.agent or f"task-{task.id}"), task.id, run_id, Path(task.dir))


def launched(store: Store, machine: Machine, agent: str | None, operator: bool) -> Caller:
    """The caller of a stdio server. Inside one of our runs that is the run, whatever the options say."""
    if task_id := machine.env.get("SPARETIME_TASK"):
        task = store.tasks.get(task_id)
        if not (run := store.runs.current(task.id)):
            raise Conflict(f"SPARETIME_TASK names task {task.id}, which is not running. Unset it.")
        return run_of(task, run.id)
    cwd, session_id = calling_session(machine.env)
    return Caller(
        OPERATOR if operator else Actor(Role.AGENT, agent_name(agent or UNNAMED)),
        cwd=cwd,
        session_id=session_id,
    )


def agent_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name) or name.lower() in ("operator", "auto"):
        raise Invalid(f"{name[:40]!r} cannot name an agent. Use a word such as developer.")
    return name


def agent_tokens(machine: Machine) -> dict[str, Caller]:
    """The callers by their tokens. A token that is short, or that two agents share, opens nothing."""
    spelled = {name.upper().replace("-", "_"): name for name in machine.config.agents}
    given = {name: token.strip() for name, token in machine.env.items() if name.startswith(TOKEN_PREFIX)}
    callers = {}
    for variable, token in given.items():
        suffix = variable.removeprefix(TOKEN_PREFIX)
        if len(token) < SHORTEST_TOKEN or list(given.values()).count(token) > 1:
            log.warning("%s is ignored. Give it %s or more characters of its own.", variable, SHORTEST_TOKEN)
        elif suffix in ("", "OPERATOR", "AUTO"):
            log.warning("%s is ignored, as it names no agent. The operator uses `sparetime token`.", variable)
        else:
            callers[token] = Caller(Actor(Role.AGENT, spelled.get(suffix, suffix.lower().replace("_", "-"))))
    return callers


def holder(offered: str | None, callers: Mapping[str, Caller]) -> Caller | None:
    """Whose token this is, compared in constant time. An empty token belongs to nobody."""
    if not offered or not offered.isascii():
        return None
    found = [who for token, who in callers.items() if token.isascii() and hmac.compare_digest(token, offered)]
    return next(iter(found), None)
