"""Tries a task's check on the files as they were before it, so that no agent is blamed for what it found."""

from dataclasses import replace
from pathlib import Path

from sparetime.checks.output import paths_in
from sparetime.checks.proposal import propose_instead
from sparetime.claude.endings import Ending
from sparetime.claude.reserved import RESERVED
from sparetime.claude.session.live_run import LiveRun
from sparetime.context.project import ProjectSettings
from sparetime.errors import Conflict, NotFound
from sparetime.model.actor import RUNNER
from sparetime.model.check import CommandKind
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.runner.commands import Result, Stopped, run_command
from sparetime.runner.saved_work import as_saved
from sparetime.workspace.branch.workspace import Branch
from sparetime.workspace.folders import delete

# A check that runs this long has started, and the agent need not wait for its end.
TRIAL_SECONDS = 20
PASS_HOLDS_SECONDS = 86400


def try_before_agent(live: LiveRun, settings: ProjectSettings) -> None:
    """Raises `Stopped` for a check that cannot start, unless the operator has retried in spite of that."""
    task, checks = live.task, live.store.checks
    command, base = task.check_command, task.workspace.start_commit
    has_begun = task.conversation.briefed or task.workspace.files_changed
    if not command or has_begun or checks.get(task.id).tried == command:
        return
    bounds = live.bounds(planning=False)
    if not bounds.sandboxed:
        if task.check_proposed:
            _drop_proposed(live, f"this machine has no sandbox in which to run `{command}`.")
        return
    if base and checks.passed_on_base(task.dir, base, command, live.store.now() - PASS_HOLDS_SECONDS):
        checks.update(task.id, tried=command, base_passed=True, base_cause=None)
        return
    if task.planning and task.in_place:  # nothing may change there yet, and a check might
        return
    if settings.setup:  # or what that wrote would be cleared away with the check's litter
        live.runner.workspaces.save(task)
    # Python would take its cached bytecode for that of a file which is edited within the same second.
    bounds = replace(bounds, env={**bounds.env, "PYTHONDONTWRITEBYTECODE": "1"})
    seconds = min(TRIAL_SECONDS, settings.check_minutes * 60)
    with as_saved(live.runner.workspaces, live.task):
        result = run_command(live, CommandKind.BASE, command, seconds, bounds)
    if not result.cannot_start or _is_to_be_written(result, task.prompt):
        _record(live, result)
    elif task.check_proposed:
        give_up_proposed(live, f"`{command}` cannot start: {result.cause}")
        try_before_agent(live, settings)
    else:
        _record(live, result)
        detail = (
            f"The check `{command}` cannot start, so no agent was started: {result.cause.rstrip('.')}. "
            f"Install what it needs, or change it with `sparetime edit {task.id} --check`. Then retry."
        )
        raise Stopped(Ending(Transition.STALL, StopReason.CHECK_BROKEN, detail))


def failure_on_base(live: LiveRun, settings: ProjectSettings) -> str | None:
    """For a check that has failed: its cause on the base, if it fails there too."""
    task = live.task
    record, workspace = live.store.checks.get(task.id), live.runner.workspaces.of(task)
    if record.tried != task.check_command:
        return None
    if record.base_passed is None and isinstance(workspace, Branch) and record.base:
        _run_to_its_end(live, workspace, record.base, settings)
    return live.store.checks.get(task.id).base_cause


def give_up_proposed(live: LiveRun, why: str) -> None:
    """A guess that can say nothing about the work must not hold the task up. Takes the next one, or none."""
    task, checks = live.task, live.store.checks
    instead = propose_instead(Path(task.dir), str(task.check_command))
    if not instead:
        _drop_proposed(live, why)
        return
    with live.store.write():
        live.update(check_command=instead)
        if checks.get(task.id).tried == task.check_command:
            checks.update(task.id, tried=instead, base_passed=None, base_cause=None)
        live.store.history.record(task.id, RUNNER, "note", f"Its check is now `{instead}`, as {why}")
    live.reload()


def _drop_proposed(live: LiveRun, why: str) -> None:
    with live.store.write():
        live.update(check_command=None, check_proposed=False)
        live.store.checks.update(live.task.id, passed=None, cause=why)
        live.store.history.record(live.task.id, RUNNER, "note", f"It goes unchecked: {why}")
    live.reload()


def _run_to_its_end(live: LiveRun, own: Branch, base: str, settings: ProjectSettings) -> None:
    """In a throw-away clone, as the task's own now holds its work."""
    clone = replace(own, home=live.home / "base", base=base, dry_run=True, stored=None)
    delete(clone.home)
    try:
        clone.open(RESERVED)
        bounds = replace(live.bounds(planning=False), root=clone.root, cwd=clone.cwd)
        bounds = replace(bounds, scratch=clone.home / "scratch", readable=tuple(clone.readable()))
        command, seconds = str(live.task.check_command), settings.check_minutes * 60
        if settings.setup:
            run_command(live, CommandKind.SETUP, settings.setup, seconds, bounds)
        _record(live, run_command(live, CommandKind.BASE, command, seconds, bounds), is_final=True)
    except (Conflict, NotFound):  # the repository no longer has that commit
        return
    finally:
        delete(clone.home)


def _record(live: LiveRun, result: Result, *, is_final: bool = False) -> None:
    task, is_known = live.task, is_final or not result.timed_out
    cause = result.cause if is_known and result.exit_code else None
    with live.store.runs.owning(live.run.id):
        live.store.checks.update(
            task.id,
            tried=result.command,
            base=live.store.checks.get(task.id).base if is_final else task.workspace.start_commit,
            base_passed=not cause if is_known else None,
            base_cause=cause,
        )
        if cause:
            live.store.history.record(
                task.id, RUNNER, "note", f"The check already fails on the base: {cause}"
            )


def _is_to_be_written(result: Result, prompt: str) -> bool:
    """Whether what is missing is a script of the project's that the task speaks of."""
    is_file = "No such file" in result.cause or "Permission denied" in result.cause
    return is_file and any(path in result.cause and path in prompt for path in paths_in(result.command))
