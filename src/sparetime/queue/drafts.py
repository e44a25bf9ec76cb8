"""What a caller may say about a task, checked and turned into columns. Adding and editing share it."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sparetime.config import Config
from sparetime.errors import Invalid
from sparetime.model.input_limits import MAX_LIST, MAX_TEXT_BYTES, too_long
from sparetime.model.task import ANY_HOST, EFFORTS, UUID, Mode, Start, Task, names
from sparetime.queue import schedules
from sparetime.sandbox.levels import capabilities, known_capabilities

JOINERS = "\u200c\u200d"  # invisible, but part of emoji and of Persian and Indic words
MAX_TITLE = 200


class Draft(NamedTuple):
    dir: str
    prompt: str
    title: str | None = None
    level: str = "craftsman"
    add_caps: Sequence[str] = ()
    remove_caps: Sequence[str] = ()
    priority: int = 3
    start: str = "spare"
    due: str | float | None = None
    by: str | float | None = None
    every: str | None = None
    zone: str | None = None  # in which `due` and `every` were typed; None is this machine's
    tags: Sequence[str] = ()
    depends_on: Sequence[str] = ()
    mode: str = "auto"
    model: str | None = None
    effort: str | None = None
    check: str | None = None  # None is the project's default; the empty text is no check
    second_opinion: bool | None = None  # None is the project's default
    max_minutes: int = 120
    max_usd: float | None = None
    retries: int | None = None
    host: str | None = None
    base: str | None = None
    in_place: bool = False
    dry_run: bool = False
    session_id: str | None = None


PLACEMENT = frozenset({"dir", "base", "in_place", "dry_run"})
"""The settings that decide where a task works. They are fixed once it has run."""


def columns(
    settings: Mapping[str, Any], config: Config, now: float, before: Task | None = None
) -> dict[str, Any]:
    """The columns for the settings given, apart from placement and dependencies."""
    fields: dict[str, Any] = {}
    for name, value in settings.items():
        match name:
            case "prompt":
                fields[name] = checked_text(value, "prompt")
            case "title":
                fields[name] = title_of(value or "") or None
            case "level":
                fields[name] = str(value).strip().lower()
                capabilities(config.levels, fields[name])
            case "add_caps" | "remove_caps":
                fields[name] = ",".join(sorted(known_capabilities(value)))
            case "tags":
                fields[name] = ",".join(_tags(value))
            case "priority":
                fields[name] = _within(name, value, 1, 5)
            case "max_minutes":
                fields[name] = _within(name, value, 1, 1_000_000)
            case "max_usd":
                fields[name] = None if value is None else _within(name, value, 0.001, 1_000_000)
            case "retries":
                fields[name] = None if value is None else _within(name, value, 0, 100)
            case "start":
                fields[name] = _one_of(name, value, tuple(Start))
            case "mode":
                fields[name] = _one_of(name, value, tuple(Mode))
            case "effort":
                fields[name] = _one_of(name, value, EFFORTS) if value else None
            case "model":
                fields[name] = _shaped(name, value, r"\w[\w.:/@\[\]-]{0,199}", "a name such as sonnet")
            case "host" if value:
                host = _shaped(name, value, r"\w[\w.-]{0,99}", "a host's name, or any")
                fields[name] = ANY_HOST if value.strip().lower() == ANY_HOST else host
            case "session_id" if value:
                fields[name] = _shaped("session id", value.lower(), UUID, "the UUID of a conversation")
                fields["resumable"] = True
            case "second_opinion":
                fields[name] = bool(value)
            case "check":
                fields["check_command"] = checked_text(value, "check") if value and value.strip() else None
                fields["check_proposed"] = False
    return fields | schedules.columns(settings, now, before)


def placement(dir: str, base: str | None, in_place: bool, dry_run: bool) -> tuple[dict[str, Any], bool]:
    """The columns that say where a task works, and whether uncommitted edits will be left out."""
    from sparetime.scheduling.folders import folder_to_lock
    from sparetime.workspace.git.origin import find_origin, main_repository

    folder = existing_folder(dir)
    if in_place and dry_run:
        raise Invalid("A dry run always works on a copy, so it cannot work in place. Choose one of the two.")
    origin = None if in_place else find_origin(folder, base)
    if base and not origin:
        raise Invalid("A base needs a task with its own branch, in a git repository. Leave it out.")
    fields = {
        "dir": str(folder),
        "dry_run": dry_run,
        "repo": None,
        "main_repo": None,
        "base": None,
        "folder": None,
    }
    if origin:
        main = main_repository(origin.root)
        fields |= {"repo": str(origin.root), "main_repo": main and str(main)}
        return fields | {"base": origin.base, "base_commit": origin.commit}, origin.dirty
    return fields | {"folder": None if dry_run else folder_to_lock(folder)}, False


def reach(host: str, here: str, repo: str | None, remote: str | None = None) -> dict[str, Any]:
    """The columns by which another host finds the project."""
    if host == here:
        return {}
    if repo and not remote and Path(repo).exists():
        from sparetime.workspace.git.remote import remote_url

        remote = remote_url(Path(repo))
    if host == ANY_HOST and not remote:
        raise Invalid("--host any needs a task with its own branch, in a git repository that has a remote.")
    return {"remote": remote, "mirrored": host == ANY_HOST}


def existing_folder(dir: str) -> Path:
    path = os.path.expanduser(dir)
    if not os.path.isdir(path):
        problem = "is a file, not a folder" if os.path.exists(path) else "does not exist"
        raise Invalid(f"The folder {dir[:200]!r} {problem}. Give the path of the project.")
    return Path(path).resolve()


def checked_text(text: str, what: str) -> str:
    if not text.strip():
        raise Invalid(f"The {what} is empty. Say what should be done.")
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise Invalid(f"The {what} is not UTF-8 text. Save it as UTF-8.") from None
    if size > MAX_TEXT_BYTES:
        raise too_long(what)
    if "\0" in text:
        raise Invalid(f"The {what} holds a NUL byte, so it is not UTF-8 text. Save it as UTF-8.")
    return text


def title_of(text: str) -> str:
    """The first line, as printable text of a bounded length."""
    line = text.lstrip("\ufeff").lstrip()[: 4 * MAX_TITLE].partition("\n")[0]
    if not line.isprintable():
        line = "".join(char if char.isprintable() or char in JOINERS else " " for char in line)
    title = " ".join(line.split())
    return title if len(title) <= MAX_TITLE else title[: MAX_TITLE - 1] + "…"


def bounded(items: Sequence[str], what: str) -> Sequence[str]:
    if len(items) > MAX_LIST:
        raise Invalid(f"A task may have {MAX_LIST} {what} at most, and this one has {len(items)}.")
    return items


def _tags(given: Sequence[str]) -> Iterable[str]:
    tags = bounded(names(",".join(given)), "tags")
    if odd := [tag for tag in tags if len(tag) > 100 or not tag.isprintable()]:
        raise Invalid(f"The tag {odd[0][:40]!r} must be one line of 100 characters at most.")
    return dict.fromkeys(tags)


def _within(name: str, value: Any, low: float, high: float) -> Any:
    if not isinstance(value, int | float) or not low <= value <= high:
        raise Invalid(f"{name} must be a number from {low:,} to {high:,.0f}, not {value!r}.")
    return value


def _one_of(name: str, value: Any, choices: Sequence[str]) -> str:
    if (chosen := str(value).strip().lower()) not in choices:
        raise Invalid(f"Unknown {name} {chosen[:40]!r}. Choose from: {', '.join(choices)}.")
    return chosen


def _shaped(name: str, value: str | None, pattern: str, example: str) -> str | None:
    if value and not re.fullmatch(pattern, value.strip(), re.ASCII):
        raise Invalid(f"The {name} must be {example}, not {value[:80]!r}.")
    return value.strip() if value else None
