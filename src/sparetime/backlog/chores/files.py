"""Chores as Markdown files: those that come with Sparetime, and a project's own in .agent/chores/."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from sparetime.context.layout import entries, find_agent_folder, locate, readable
from sparetime.errors import Invalid, NotFound
from sparetime.model.task import names

LIBRARY = Path(__file__).with_name("library")
OWN_FOLDER = "chores"
MAX_BYTES = 100_000
HOUR, DAY = 3600, 86400

_FILE_NAME = re.compile(r"(?!readme\.)(\w[\w -]{0,59})\.md", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_SECONDS = {"h": HOUR, "d": DAY, "w": 7 * DAY}
_RESTS = {"hourly": "1h", "daily": "1d", "weekly": "1w", "monthly": "30d"}
_SETTINGS = ("title", "about", "level", "rest", "fits")


class Chore(NamedTuple):
    name: str
    path: Path
    prompt: str
    title: str
    about: str = ""
    level: str | None = None
    rest: float = 7 * DAY  # in seconds, between one run and the next
    fits: tuple[str, ...] = ()  # it is suggested for a project that has a file like one of these

    def outline(self) -> dict[str, Any]:
        told = {name: getattr(self, name) for name in ("name", "title", "about", "level")}
        return told | {"rest_seconds": self.rest, "built_in": self.path.parent == LIBRARY}


def paths_for(dir: Path | None) -> dict[str, Path]:
    """By name. A project's own chore takes the place of a built-in one."""
    found = {path.stem: path for path in sorted(LIBRARY.glob("*.md"))}
    if folder := dir and find_agent_folder(dir):
        for entry in entries(locate(folder, OWN_FOLDER)):
            if (name := _FILE_NAME.fullmatch(entry)) and (path := readable(folder, f"{OWN_FOLDER}/{entry}")):
                found[plain_name(name[1])] = path
    return found


def all_chores(dir: Path | None) -> list[Chore]:
    """Those that run most often come first."""
    return sorted(
        (read_chore(name, path) for name, path in paths_for(dir).items()), key=lambda each: each.rest
    )


def in_words(rest: float) -> str:
    count, unit = (rest / HOUR, "hour") if rest % DAY else (rest / DAY, "day")
    return f"{count:g} {unit}{'s' * (count != 1)}"


def plain_name(typed: str) -> str:
    return re.sub(r"[ _]", "-", typed.strip().lower().removesuffix(".md"))


def chore_named(dir: Path | None, typed: str) -> Chore:
    paths, name = paths_for(dir), plain_name(typed)
    if name not in paths:
        raise NotFound(f"There is no chore {typed[:60]!r}. Choose from: {', '.join(paths)}.")
    return read_chore(name, paths[name])


def read_chore(name: str, path: Path) -> Chore:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Invalid(f"{path} is over the limit of {MAX_BYTES // 1000} kB for a chore. Shorten it.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    front = _FRONT_MATTER.match(text)
    if not front and text.lstrip().startswith("---"):
        raise Invalid(f"{path}: its settings have no end. Put a line of --- between them and the prompt.")
    if not (prompt := text[front.end() if front else 0 :].strip()):
        raise Invalid(f"{path} has no prompt. Say what should be done, below its settings.")
    chore = Chore(name, path, prompt, title=name.replace("-", " ").capitalize())
    first = text.count("\n", 0, front.start(1)) + 1 if front else 0
    for number, line in enumerate(front[1].split("\n") if front else (), first):
        try:
            chore = _with_setting(chore, line.strip())
        except ValueError as error:
            raise Invalid(f"{path}, line {number}: {error}") from None
    return chore


def _with_setting(chore: Chore, line: str) -> Chore:
    """Values are taken as typed: YAML would refuse `fits: *.py`."""
    if not line or line.startswith("#"):
        return chore
    key, _, value = line.partition(":")
    key, value = key.strip().lower(), value.strip()
    if key not in _SETTINGS:
        raise ValueError(f"write `NAME: VALUE`, with one of these names: {', '.join(_SETTINGS)}.")
    if key in ("level", "rest"):
        value = value.partition(" #")[0].strip().lower()
    if not (value := _unquoted(value)):
        return chore
    if key == "rest":
        return chore._replace(rest=_rest(value))
    if key == "fits":
        return chore._replace(fits=tuple(map(_unquoted, names(value.removeprefix("[").removesuffix("]")))))
    return chore._replace(**{key: value})  # type: ignore[arg-type]


def _unquoted(value: str) -> str:
    return value[1:-1] if value[:1] == value[-1:] and value[:1] in "\"'" else value


def _rest(text: str) -> float:
    found = re.fullmatch(r"(\d{1,4}(?:\.\d+)?) ?(h|hours?|d|days?|w|weeks?)", _RESTS.get(text, text))
    if not found or (seconds := float(found[1]) * _SECONDS[found[2][0]]) < HOUR:
        raise ValueError(
            f"rest must be an hour or more, such as 12 hours, 3 days or 2 weeks, not {text[:40]!r}."
        )
    return seconds
