"""What a workspace remembers between calls. It is written last, so a half-built one has none."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from sparetime.workspace.folders import read, write


@dataclass
class RepoState:
    """The history of one repository in a workspace: the project, or a submodule."""

    start: str
    saved: str
    """The last commit made of the files."""
    included: list[str] = field(default_factory=list)
    spare_refs: dict[str, str] = field(default_factory=dict)
    """The agent's other branches and its stash, where they hold work that `saved` does not."""
    links: list[str] = field(default_factory=list)
    """Every submodule's path, populated or not."""
    filters: list[str] = field(default_factory=list)
    """The user's filters when the files were laid out."""
    modules: dict[str, "RepoState"] = field(default_factory=dict)

    @property
    def has_spare_refs(self) -> bool:
        return bool(self.spare_refs) or any(module.has_spare_refs for module in self.modules.values())


@dataclass
class State:
    line: RepoState
    present: bool
    """The agent's files are complete."""


def load_state(home: Path) -> State | None:
    content = read(home / "state.json")
    if not content:
        return None
    fields = json.loads(content)
    return State(_line(fields["line"]), fields["present"])


def save_state(home: Path, state: State) -> None:
    write(home / "state.json", json.dumps(asdict(state)).encode())


def _line(fields: dict[str, Any]) -> RepoState:
    return RepoState(**{**fields, "modules": {path: _line(line) for path, line in fields["modules"].items()}})
