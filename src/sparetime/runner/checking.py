"""Runs the check and the pre-commit hook on exactly what was saved, and sends a failure back to the agent."""

from typing import NamedTuple

from sparetime.checks.output import cannot_run_confined
from sparetime.claude.endings import AGAIN, Ending, text_of
from sparetime.claude.session.live_run import LiveRun
from sparetime.context.project import ProjectSettings, project_settings
from sparetime.model.actor import RUNNER
from sparetime.model.check import CommandKind
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.runner.base_check import failure_on_base, give_up_proposed
from sparetime.runner.commands import Result, run_command
from sparetime.runner.saved_work import as_saved
from sparetime.workspace.branch.workspace import Branch
from sparetime.workspace.git.command import listed

CHECK_ROUNDS = 2
MOST_REWRITTEN = 50


class Failure(NamedTuple):
    result: Result
    hidden: list[str]  # ignored files that the agent wrote, which the check did not see
    undone: list[str]  # tracked files that it changed as it failed


def run_checks(live: LiveRun) -> Ending | None:
    """None if nothing speaks against the work. Raises `Stopped`."""
    task, checks = live.task, live.store.checks
    settings = project_settings(live.runner.workspaces.settings_folder(task))
    if has_passed(live) and task.workspace.tip:
        return None
    command = task.check_command if task.workspace.files_changed or not task.check_proposed else None
    has_hook = _has_hook(live, settings)
    if not command and not has_hook:
        return None
    failure = _on_saved_work(live, command, has_hook, settings.check_minutes * 60)
    is_check = failure and failure.result.kind == CommandKind.CHECK
    on_base = failure_on_base(live, settings) if is_check else None
    if on_base and task.check_proposed:
        give_up_proposed(live, f"`{command}` fails with and without its changes: {on_base}")
        live.runner.workspaces.save(live.task)  # what review warns of depends on the check
        return run_checks(live)
    with live.store.runs.owning(live.run.id):
        if failure or command or checks.get(task.id).passed is not None:
            tip, cause = live.task.workspace.tip, failure and _cause(failure.result)
            checks.update(task.id, passed=not failure, command=command, tip=tip, cause=cause)
    return failure and send_back(live, _to_agent(failure, on_base), _to_operator(failure.result, on_base))


def has_passed(live: LiveRun) -> bool:
    """Whether the task's check has passed on the work as it is saved."""
    task, record = live.task, live.store.checks.get(live.task.id)
    is_current = (record.command, record.tip) == (task.check_command, task.workspace.tip)
    return bool(task.check_command and record.passed and is_current)


def send_back(live: LiveRun, text: str, after_last_round: Ending) -> Ending:
    if live.task.failed_checks >= CHECK_ROUNDS:
        return after_last_round
    with live.store.write():
        live.update(failed_checks=live.task.failed_checks + 1)
        live.store.messages.add(live.task.id, "check", text_of(text), RUNNER)
    return AGAIN


def _has_hook(live: LiveRun, settings: ProjectSettings) -> bool:
    workspace = live.runner.workspaces.of(live.task)
    has_changes = settings.pre_commit and live.task.workspace.files_changed
    return bool(has_changes and isinstance(workspace, Branch) and workspace.has_pre_commit())


def _on_saved_work(live: LiveRun, command: str | None, has_hook: bool, seconds: float) -> Failure | None:
    """If they pass by rewriting tracked files, those are saved, and they must pass on that commit too."""
    workspace = live.runner.workspaces.of(live.task)
    for is_first in (True, False):
        with as_saved(live.runner.workspaces, live.task) as hidden:
            failed = _run_check(live, command, seconds) or (_run_hook(live, seconds) if has_hook else None)
            rewritten = workspace.rewritten() if workspace else []
            if failed:
                return Failure(failed, hidden, rewritten)
            if not workspace or not rewritten or not is_first:
                break
            workspace.drop_untracked()
            live.runner.workspaces.save(live.task)
        live.store.checks.update(live.task.id, rewritten=rewritten[:MOST_REWRITTEN])
        live.reload()
    return None


def _run_check(live: LiveRun, command: str | None, seconds: float) -> Result | None:
    """Its result, if it fails."""
    result = run_command(live, CommandKind.CHECK, command, seconds) if command else None
    return result if result and result.exit_code else None


def _run_hook(live: LiveRun, seconds: float) -> Result | None:
    workspace = live.runner.workspaces.own(live.task)
    assert isinstance(workspace, Branch)
    with workspace.with_pre_commit() as command:
        result = run_command(live, CommandKind.HOOK, command, seconds)
    if cannot_run_confined(command, result.output, result.exit_code):
        live.tell(f"The pre-commit hook was passed over, as it cannot run in the sandbox: {result.cause}")
        return None
    return result if result.exit_code else None


def _cause(result: Result) -> str:
    return "The pre-commit hook: " * (result.kind == CommandKind.HOOK) + result.cause


def _to_agent(failure: Failure, on_base: str | None) -> str:
    result, hidden, undone = failure
    is_check = result.kind == CommandKind.CHECK
    name = f"The check `{result.command}`" if is_check else "The repository's pre-commit hook"
    told = [f"{name} exited with {result.exit_code}. Fix the cause: {result.cause}"]
    if on_base:
        told.append(f"It failed before your changes too: {on_base}")
    if hidden:
        told.append(
            f"It ran on what was saved, and so without these files, which git ignores: {listed(hidden)}. "
            "If the project needs one, change the ignore rules or commit it after `git add -f`."
        )
    if undone:
        told.append(f"It changed {listed(undone)}, and that was undone. Make such changes yourself.")
    return "\n\n".join([*told, f"Its output:\n\n{result.output}"])


def _to_operator(result: Result, on_base: str | None) -> Ending:
    name = result.name[0].upper() + result.name[1:]
    detail = f"{name} still fails{', as it did on the base' * bool(on_base)}: {result.cause}"
    return Ending(Transition.STALL, StopReason.CHECK_FAILED, detail)
