"""Judges the paths of Claude Code's file tools, which run outside the sandbox, by the sandbox's own view."""

import os
import re
from pathlib import Path

from sparetime.claude.confinement import own_files
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import MEMORY_FILES, real, within
from sparetime.sandbox.verdict import Verdict
from sparetime.sandbox.view import CLOSED, KEYS, LOGINS, OURS, Access, temporary_folders

# These lead to the environment and open files of Claude Code and the runner.
_SYSTEM = (Path("/proc"), Path("/dev"))
_MANAGED = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))
# What these hold is run or obeyed outside the sandbox, by Claude Code, git or Sparetime.
_SETTINGS_NAMES = own_files.SETTINGS_NAMES | {".git", ".agent"}


def absolute(bounds: Bounds, spelling: str) -> str:
    return os.path.join(bounds.cwd, re.sub(r"^~(?=/|$)", lambda _: str(bounds.home), spelling.strip()))


def on_disk(bounds: Bounds, spelling: str, writing: bool) -> str:
    """Where the file is that the shell knows by this path. The shell's /tmp, for one, is the task's own."""
    view, path = own_files.view_of(bounds), _plain(spelling)
    for place, sibling in view.siblings.items():
        if path.is_relative_to(place):
            return str(sibling / path.relative_to(place))
    rule = view.rule_at(path)
    if not bounds.own_sandbox or rule.access not in (Access.OWN, Access.LAYER):
        return spelling
    own = view.own_folder(rule) / path.relative_to(rule.path)
    if rule.path in temporary_folders():
        is_users = os.path.isdir(path.parent) and path.parent != rule.path and not os.path.isdir(own.parent)
        is_users |= not writing and os.path.isfile(path) and not os.path.lexists(own)
        return spelling if is_users else str(own)
    is_the_tasks = os.path.isfile(own) or (os.path.isdir(own) and not os.path.exists(path))
    return str(own) if is_the_tasks and not writing else spelling


def judge_read(bounds: Bounds, path: str, searching: bool = False) -> Verdict:
    targets = _targets(path)
    if is_plan(bounds, path) or all(any(map(target.is_relative_to, bounds.readable)) for target in targets):
        return Verdict("allow")
    if not bounds.may("git_read") and any(".git" in Path(str(target).casefold()).parts for target in targets):
        return Verdict("ask", "This task may not read git's history.")
    if not all(_is_in_own_folder(bounds, t) for t in targets) and (
        reason := _closed(bounds, path, searching)
    ):
        return Verdict("deny", reason)
    return Verdict("allow") if bounds.may("read_files") else Verdict("ask", "This task may not read files.")


def judge_write(bounds: Bounds, path: str) -> Verdict:
    targets, view = _targets(path), own_files.view_of(bounds)
    if (reason := _closed(bounds, path)) and reason != CLOSED:
        return Verdict("deny", reason)
    if is_plan(bounds, path) or all(_is_temporary(bounds, target) for target in targets):
        return Verdict("allow")
    memory = {folder / ".agent" / name for folder in bounds.folders for name in MEMORY_FILES}
    if bounds.may("write_agent_direct") and targets <= memory:
        return Verdict("allow")
    guarded = [*(rule.path for rule in view.rules if rule.reserved), real(own_files.claude_home(bounds))]
    for target in (*targets, Path(os.path.normpath(path))):
        parts = target.relative_to(bounds.root).parts if target.is_relative_to(bounds.root) else target.parts
        if _SETTINGS_NAMES.intersection(part.casefold().rstrip(". ") for part in parts) or any(
            within(target, folder)
            and not (bounds.root.is_relative_to(folder) and within(target, bounds.root))
            for folder in (*guarded, *_MANAGED)
        ):
            return Verdict(
                "deny", "No agent may change the settings or hooks of Claude Code, git or Sparetime."
            )
    if outside := [target for target in targets if not target.is_relative_to(bounds.root)]:
        if any(
            within(t, folder)
            for t in outside
            for folder in (*bounds.private, bounds.scratch, *bounds.readable)
        ):
            return Verdict("deny", OURS)
        return Verdict("ask", f"{real(path)} is outside the workspace.")
    return (
        Verdict("allow") if bounds.may("write_files") else Verdict("ask", "This task may not change files.")
    )


def is_plan(bounds: Bounds, path: str) -> bool:
    plans = real(own_files.claude_home(bounds)) / "plans"
    return all(target.parent == plans and target.suffix == ".md" for target in _targets(path))


def _is_temporary(bounds: Bounds, target: Path) -> bool:
    """Whether it is among the throw-away files that every level's shell may write."""
    folders = (bounds.scratch / "tmp", own_files.temporary_folder(bounds))
    return any(map(target.is_relative_to, folders)) and not within(target, bounds.root)


def _is_in_own_folder(bounds: Bounds, target: Path) -> bool:
    return any(target.is_relative_to(bounds.scratch / name) for name in ("home", "layers", "inherited"))


def _plain(path: str) -> Path:
    """Without `..`, and without the two slashes that POSIX lets a path start with."""
    return Path("/", os.path.normpath(path).lstrip("/"))


def _targets(path: str) -> set[Path]:
    """`link/../x` has two meanings, by whether `..` or the link is followed first."""
    return {real(path), real(os.path.normpath(path))}


def _closed(bounds: Bounds, path: str, searching: bool = False) -> str | None:
    """Why it may not be read. A search reads all below its folder too."""
    view, targets = own_files.view_of(bounds), _targets(path)
    for spelling in (*targets, _plain(path)):
        if any(within(spelling, folder) for folder in _SYSTEM) and not spelling.is_relative_to("/dev/shm"):
            return "Other processes and devices are closed to agents."
    if reasons := {rule.reason for rule in map(view.rule_for, targets) if rule.closed}:
        return next(iter(reasons - {CLOSED}), CLOSED)
    for rule in view.rules if searching else ():
        is_secret = rule.closed and rule.reason in (CLOSED, KEYS, LOGINS, OURS) and os.path.exists(rule.path)
        if is_secret and any(within(rule.path, target) for target in targets):
            return "That folder holds some that are closed to agents. Search one further down."
    return None
