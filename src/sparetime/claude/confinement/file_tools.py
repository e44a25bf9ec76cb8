"""Judges the paths of Claude Code's file tools, which run outside the sandbox."""

import os
import re
from pathlib import Path

from sparetime.claude.confinement import own_files
from sparetime.sandbox import places
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.places import real, within
from sparetime.sandbox.verdict import Verdict

# These lead to the environment and open files of Claude Code and the runner.
_SYSTEM = (Path("/proc"), Path("/dev"))
_TEMPORARY = rf"(/private)?/tmp/claude-{os.getuid()}/"
_MANAGED = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))


def absolute(bounds: Bounds, spelling: str) -> str:
    return os.path.join(bounds.cwd, re.sub(r"^~(?=/|$)", lambda _: str(bounds.home), spelling.strip()))


def judge_read(bounds: Bounds, path: str, searching: bool = False) -> Verdict:
    if reason := _secret(bounds, path, searching):
        return Verdict("deny", reason)
    if all(any(map(target.is_relative_to, _own_files(bounds))) for target in _targets(path)):
        return Verdict("allow")
    if not bounds.may("read_files"):
        return Verdict("ask", "This task may not read files.")
    if not bounds.may("git_read") and any(".git" in Path(str(p).casefold()).parts for p in _targets(path)):
        return Verdict("ask", "This task may not read git's history.")
    return Verdict("allow")


def judge_write(bounds: Bounds, path: str) -> Verdict:
    if reason := _secret(bounds, path):
        return Verdict("deny", reason)
    targets = _targets(path)
    if is_plan(bounds, path) or all(_is_scratchpad(target) for target in targets):
        return Verdict("allow")
    memory = {folder / ".agent" / name for folder in bounds.folders for name in places.MEMORY_FILES}
    if bounds.may("write_agent_direct") and targets <= memory:
        return Verdict("allow")
    closed = [*places.controls(bounds, own_files.SETTINGS), real(own_files.claude_home(bounds)), *_MANAGED]
    for target in (*targets, Path(os.path.normpath(path))):
        parts = target.relative_to(bounds.root).parts if target.is_relative_to(bounds.root) else target.parts
        if (places.CONTROL_NAMES | own_files.SETTINGS_NAMES).intersection(
            part.casefold().rstrip(". ") for part in parts
        ) or any(within(target, folder) and not bounds.root.is_relative_to(folder) for folder in closed):
            return Verdict(
                "deny", "No agent may change the settings or hooks of Claude Code, git or Sparetime."
            )
    if not all(target.is_relative_to(bounds.root) for target in targets):
        if any(
            within(t, folder) and not t.is_relative_to(bounds.root)
            for t in targets
            for folder in _ours(bounds)
        ):
            return Verdict("deny", "Sparetime's own files are closed to agents.")
        if bounds.may("run_shell") and all(_is_temporary(bounds, target) for target in targets):
            return Verdict("allow")
        return Verdict("ask", f"{real(path)} is outside the workspace.")
    if not bounds.may("write_files"):
        return Verdict("ask", "This task may not change files.")
    return Verdict("allow")


def is_plan(bounds: Bounds, path: str) -> bool:
    plans = real(own_files.claude_home(bounds)) / "plans"
    return all(target.parent == plans and target.suffix == ".md" for target in _targets(path))


def _is_scratchpad(target: Path) -> bool:
    """Claude Code offers each session this folder for throw-away files."""
    return bool(re.match(rf"{_TEMPORARY}[^/]+/[^/]+/scratchpad/", str(target)))


def _is_temporary(bounds: Bounds, target: Path) -> bool:
    """Whether it is in the sandbox's `$TMPDIR`, where the shell writes freely."""
    return bool(re.match(_TEMPORARY, str(target))) and not within(target, bounds.project)


def _ours(bounds: Bounds) -> tuple[Path, ...]:
    return (*bounds.private, bounds.scratch, *bounds.readable)


def _own_files(bounds: Bounds) -> tuple[Path, ...]:
    return (*bounds.readable, real(own_files.claude_home(bounds)) / "plans")


def _targets(path: str) -> set[Path]:
    """`link/../x` has two meanings, by whether `..` or the link is followed first."""
    return {real(path), real(os.path.normpath(path))}


def _secret(bounds: Bounds, path: str, searching: bool = False) -> str | None:
    targets = _targets(path)
    spellings = {*targets, Path("/", os.path.normpath(path).lstrip("/"))}
    openings = places.openings(bounds)
    shut = {target for target in targets if not any(map(target.is_relative_to, openings))}
    for reason, suspects, secrets in (
        ("Sparetime's own files are closed to agents.", shut, bounds.private),
        (
            "The user's logins are closed to agents.",
            spellings,
            [*own_files.logins(bounds), places.database_password(bounds)],
        ),
        ("Only a task that may deploy reads the user's SSH and cloud keys.", spellings, places.keys(bounds)),
        ("Other processes and devices are closed to agents.", spellings, _SYSTEM),
    ):
        for secret in {*secrets, *map(real, secrets)}:
            if any(
                within(suspect, secret) and not _in_shared_memory(suspect, secret) for suspect in suspects
            ):
                return reason
            if searching and any(within(secret, suspect) for suspect in suspects) and secret.exists():
                return f"{reason} Search a folder that does not contain them."
    return None


def _in_shared_memory(suspect: Path, secret: Path) -> bool:
    return secret == Path("/dev") and suspect.is_relative_to("/dev/shm")
