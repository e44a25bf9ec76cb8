"""Where a project's .agent/ folder is, which layout it has, and which of its paths are safe to use."""

import os
import re
import stat
from pathlib import Path
from typing import NamedTuple


class Layout(NamedTuple):
    """Paths below .agent/, by purpose."""

    identity: str
    project: str
    rules: str
    procedural: str
    semantic: str
    episodes: str
    briefings: str
    briefing_name: str

    @property
    def documents(self) -> tuple[str, ...]:
        return self.identity, self.project, self.rules, self.procedural, self.semantic


FIRST = Layout(
    identity="AGENT.md",
    project="CONTEXT.md",
    rules="BEHAVIOR.md",
    procedural="memory/procedural.md",
    semantic="memory/semantic.md",
    episodes="memory/episodic.jsonl",
    briefings="briefings",
    briefing_name="%Y%m%d.md",
)
SECOND = Layout(
    identity="ABOUT.md",
    project="ABOUT.md",
    rules="ABOUT.md",
    procedural="HOWTO.md",
    semantic="NOTES.md",
    episodes="log/tasks.jsonl",
    briefings="log",
    briefing_name="%Y-%m-%d.md",
)
DECISIONS = "DECISIONS.md"
PROPOSED = "proposed"
SETTINGS = "sparetime.toml"
MARKDOWN_NAME = r"(?i)[^./\\\0][^/\\\0]*\.md"


def project_root(dir: Path) -> Path:
    """The top of the git repository around `dir`, or else `dir` itself."""
    dir = _real(dir)
    return next((place for place in (dir, *dir.parents) if _is_there(place / ".git")), dir)


def find_agent_folder(dir: Path) -> Path | None:
    """DIR/.agent, else the nearest one above it in the same git repository."""
    dir = _real(dir)
    root = project_root(dir)
    for place in (dir, *dir.parents):
        folder = place / ".agent"
        if os.path.isdir(folder) and _is_there(folder) and stays_inside(folder, root):
            return folder
        if place == root:
            break
    return None


def _is_there(path: Path) -> bool:
    """An empty folder that cannot be written does not count: a running task's sandbox has put it there."""
    try:
        mode = path.lstat().st_mode
    except OSError:
        return False
    return not stat.S_ISDIR(mode) or bool(mode & stat.S_IWUSR or entries(path))


def base_folder() -> Path:
    """The user's own defaults, for files that a project lacks."""
    return Path.home() / ".agent-base"


def layout_of(folder: Path) -> Layout:
    """ABOUT.md settles it. A name as common as NOTES.md counts only where the first layout is absent."""

    def has(*names: str) -> bool:
        return any(os.path.lexists(locate(folder, name)) for name in names)

    if has(SECOND.identity):
        return SECOND
    if has(*FIRST.documents, FIRST.episodes):
        return FIRST
    return SECOND if has(*SECOND.documents, SECOND.episodes, DECISIONS) else FIRST


def locate(folder: Path, name: str) -> Path:
    """The path of `name`, in whatever letter case it has on disk. It need not exist."""
    path = folder
    for part in name.split("/"):
        if not os.path.lexists(path / part):
            part = next((entry for entry in entries(path) if entry.lower() == part.lower()), part)
        path /= part
    return path


def entries(folder: Path) -> list[str]:
    """The sorted names in a folder; none if it cannot be listed."""
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def readable(folder: Path, name: str) -> Path | None:
    """A regular file of .agent/, unless a link leads it out of the project."""
    path = locate(folder, name)
    return path if os.path.isfile(path) and stays_inside(path, project_root(folder.parent)) else None


def writable(folder: Path, name: str) -> Path | None:
    """Where to write `name`, unless a link leads out of .agent/: even the project's code is off limits."""
    path = locate(folder, name)
    return _real(path) if stays_inside(path, folder) else None


def markdown_files(folder: Path, subfolder: str) -> list[Path]:
    """The Markdown files of a subfolder, without links."""
    place = writable(folder, subfolder)
    paths = [place / name for name in entries(place) if re.fullmatch(MARKDOWN_NAME, name)] if place else []
    return [path for path in paths if not path.is_symlink() and path.is_file()]


def stays_inside(path: Path, root: Path) -> bool:
    """Whether `path` is really below `root`. Git's own folder is not: it holds hooks and credentials."""
    path, root = _real(path), _real(root)
    return path.is_relative_to(root) and all(part.lower() != ".git" for part in path.relative_to(root).parts)


def _real(path: Path) -> Path:
    # Path.resolve() raises on a loop of links.
    return Path(os.path.realpath(path))
