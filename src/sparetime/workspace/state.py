"""What a workspace remembers between calls. It is written last, so a half-built workspace has none."""

import json
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from sparetime.workspace.folders import read, write
from sparetime.workspace.reserved import NOTHING_RESERVED, Reserved

FILE = "state.json"


@dataclass
class RepoState:
    """The history of one repository in a workspace: the project, or a submodule."""

    start: str
    saved: str
    """The last commit made of the files."""
    included: list[str] = field(default_factory=list)
    """The ignored files that were copied from the user's checkout."""
    branches: dict[str, str] = field(default_factory=dict)
    """The user's branches, as the clone was last given them."""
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
class PendingUpdate:
    """A merge of the base whose conflicts the agent is settling. The task's branch is still at `tip`."""

    tip: str
    base: str
    draft: str
    """The merge as git left it, conflict markers included. It never reaches the user's repository."""
    parents: list[str]
    message: str
    conflicts: list[str]


@dataclass
class State:
    repo: RepoState
    present: bool
    """The agent's files are complete."""
    owner: str = ""
    """The uuid of the task. Version 0.1 did not write it."""
    branch: str = ""
    """The name of the task's branch in the clone."""
    source: str = ""
    """The git folder whose objects the clone borrows."""
    base_tip: str = ""
    """The base as the clone was last given it."""
    reserved: Reserved = NOTHING_RESERVED
    update: PendingUpdate | None = None
    checking_out: str = ""
    """The commit that the files are being made to match. Until they do, they are nobody's work."""


def load_state(home: Path) -> State | None:
    if not (content := read(home / FILE)):
        return None
    fields = json.loads(content)
    fields["repo"] = _repo_state(fields.pop("line", None) or fields["repo"])  # version 0.1 called it `line`
    fields["reserved"] = Reserved(*fields.get("reserved", ()))
    fields["update"] = PendingUpdate(**fields["update"]) if fields.get("update") else None
    return State(**fields)


def save_state(home: Path, state: State) -> None:
    write(home / FILE, json.dumps(asdict(state)).encode())


def forget_state(home: Path) -> None:
    (home / FILE).unlink(missing_ok=True)


def set_aside_if_foreign(home: Path, owner: str, *, has_started: bool) -> Path | None:
    """Moves away the workspace of a deleted queue's task that had the same number. Returns where to."""
    state = load_state(home)
    if state is None or state.owner == owner or (has_started and not state.owner):
        return None
    return home.replace(tempfile.mkdtemp(prefix=f"{home.name}-earlier-", dir=home.parent))


def _repo_state(fields: dict[str, Any]) -> RepoState:
    modules = {path: _repo_state(module) for path, module in fields["modules"].items()}
    return RepoState(**{**fields, "modules": modules})
