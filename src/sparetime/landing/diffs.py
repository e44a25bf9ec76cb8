"""A task's diff, which is what would land on its base now."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from sparetime.errors import NotFound
from sparetime.landing.preview import Preview, Previews
from sparetime.machine import Machine
from sparetime.model.states import AT_REST
from sparetime.model.task import Task
from sparetime.model.transitions import Transition
from sparetime.queue.workspaces import Workspaces
from sparetime.store.store import Store
from sparetime.workspace.git import diffs
from sparetime.workspace.git.attributes import attributes_of
from sparetime.workspace.git.command import Git
from sparetime.workspace.git.diffs import Patch
from sparetime.workspace.git.merging import apply_work
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.protocol import FileChange, Work

USUALLY_GENERATED = (
    *("*.lock", "*-lock.json", "*-lock.yaml", "*.lock.json", "*.lockfile", "go.sum", "Package.resolved"),
    *("*.min.js", "*.min.css", "*.js.map", "*.css.map", "*.pb.go", "*_pb2.py"),
)


class Diff:
    """One reading of a task's work, so that its files, its patch and its tip all agree."""

    def __init__(self, task: Task, preview: Preview | None) -> None:
        self._task = task
        self._preview = preview

    def changes(self) -> list[FileChange]:
        if not (preview := self._preview):
            return []
        git = preview.private.git
        changes = diffs.file_changes(git, preview.before, preview.after)
        # The base's rules count, so that a task cannot fold its own files away.
        marks = attributes_of(
            git, preview.before, [each.path for each in changes], "linguist-generated", "diff"
        )
        return [each._replace(generated=_is_generated(each.path, marks)) for each in changes]

    def patch(self, paths: Sequence[str] = (), max_bytes: int | None = None, context: int = 3) -> Patch:
        if not (preview := self._preview):
            return Patch("")
        return diffs.patch(preview.private.git, preview.before, preview.after, paths, max_bytes, context)

    def write_to(self, output: BinaryIO) -> None:
        """The whole patch, byte for byte, without holding it in memory."""
        if preview := self._preview:
            diffs.write_patch(preview.private.git, preview.before, preview.after, output.fileno())
        else:
            output.write(self.patch().text.encode())

    def facts(self) -> dict[str, Any]:
        """What a reader needs beside the patch, as JSON."""
        preview = self._preview
        return {
            "tip": preview.work.tip if preview else self._task.workspace.tip,
            "base": self._task.workspace.base,
            "conflicts": list(preview.conflicts) if preview else [],
            "waits_for": list(map(str, preview.waits_for)) if preview else [],
            "adopted": list(preview.adopted) if preview else [],
        }


class SharedDiff(Diff):
    """The diff of a task on another host, as that host last saved it to the store."""

    def __init__(self, task: Task, changes: list[FileChange], patch: str) -> None:
        super().__init__(task, None)
        self._changes = changes
        self._patch = patch

    def changes(self) -> list[FileChange]:
        return self._changes

    def patch(self, paths: Sequence[str] = (), max_bytes: int | None = None, context: int = 3) -> Patch:
        text = self._patch
        if paths:
            parts = (f"diff --git {part}\n" for part in f"\n{text}".rstrip("\n").split("\ndiff --git ")[1:])
            pairs = zip(self._changes, parts, strict=False)
            text = "".join(part for change, part in pairs if change.path in paths)
        return Patch(text[:max_bytes], cut=max_bytes is not None and len(text) > max_bytes)


class Diffs:
    def __init__(self, store: Store, machine: Machine, workspaces: Workspaces) -> None:
        self._history = store.history
        self._machine = machine
        self._workspaces = workspaces
        self._previews = Previews(store, workspaces)

    @contextmanager
    def of(self, task: Task, since: str | None = None) -> Iterator[Diff]:
        """With `since`, an earlier tip of the task, only what the task itself has changed after that."""
        self._workspaces.own(task)
        if not task.workspace.start_commit:
            yield Diff(task, None)
        elif task.host != self._machine.host:
            yield SharedDiff(task, *self._workspaces.saved(task))
        else:
            with self._previews.of(task) as preview:
                yield Diff(task, _since(preview, since) if preview and since else preview)

    def changes(self, task: Task, since: str | None = None) -> list[FileChange]:
        with self.of(task, since) as diff:
            return diff.changes()

    def patch(
        self, task: Task, paths: Sequence[str] = (), since: str | None = None, max_bytes: int | None = None
    ) -> Patch:
        with self.of(task, since) as diff:
            return diff.patch(paths, max_bytes)

    def last_reviewed(self, task: Task) -> str | None:
        """The tip that had been read when a follow-up was last sent, once that follow-up has run."""
        if task.state in AT_REST and task.host == self._machine.host:
            for event in reversed(self._history.of_task(task.id)):
                if event.kind in ("reviewed", Transition.MERGE, Transition.DISCARD):
                    return event.data.get("tip") if event.kind == "reviewed" else None
        return None

    def saved_files(self, task: Task) -> tuple[Git, str] | None:
        """A git that can read the task's saved files, and their commit. None if it has saved nothing."""
        workspace, work = self._workspaces.of(task), task.workspace
        if not workspace or not work.tip:
            return None
        if task.dry_run and (workspace.home / "git").is_dir():
            git, tips = Git(workspace.home / "git"), [work.tip]
        else:
            git = Repository(self._workspaces.project(task)).git
            tips = [work.tip] if task.merged else [f"refs/heads/{work.branch}", work.tip]
        if not (commit := next(filter(None, git.resolve(*tips)), None)):
            raise NotFound(f"The files of task {task.id} are not in {git.dir}. It ran on {task.host}.")
        return git, commit


def _since(preview: Preview, earlier: str) -> Preview:
    private = preview.private
    [tip] = private.git.resolve(earlier) if earlier.isalnum() else [None]
    if not tip:
        raise NotFound(f"The task has no earlier commit {earlier[:40]!r}. Look at its whole diff.")
    return preview._replace(before=apply_work(private, Work(preview.work.start, tip), preview.before).tree)


def _is_generated(path: str, marks: dict[tuple[str, str], str]) -> bool:
    marked = marks.get((path, "linguist-generated"))
    if marked in ("unset", "false"):
        return False
    by_name = any(map(PurePosixPath(path).match, USUALLY_GENERATED))
    return by_name or marked in ("set", "true") or marks.get((path, "diff")) == "unset"
