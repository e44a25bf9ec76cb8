"""A workspace for a dry run in a plain folder: a copy, with its history kept beside it."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sparetime.errors import Conflict, NotFound, Unavailable
from sparetime.workspace.folders import delete, is_plain_folder, locked, throw_away
from sparetime.workspace.git.checkout import Update, steps_between
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.git.snapshot import stage
from sparetime.workspace.placeholders import clear_placeholders
from sparetime.workspace.protocol import FileChange, Merged, Opened
from sparetime.workspace.state import RepoState, State, load_state, save_state

NO_BRANCH = "A dry run in a plain folder has no branch to push. Merge it to apply its changes."


@dataclass(frozen=True)
class Copy:
    """See `Workspace` for the methods."""

    folder: Path
    home: Path

    @property
    def root(self) -> Path:
        return self.home.absolute() / "work" / (self.folder.name or "project")

    @property
    def cwd(self) -> Path:
        return self.root

    def readable(self) -> list[Path]:
        return []

    def open(self, parents: Sequence[str] = (), start: str | None = None) -> Opened:
        """Parents work in the folder itself, so their results are in the copy already."""
        with self._session() as (store, state):
            if state and self._is_present(state):
                clear_placeholders(self.root)
                return Opened(state.line.start, fresh=False)
            if state:
                save_state(self.home, State(state.line, present=False))
            self._copy()
            (store.dir / "index").unlink(missing_ok=True)
            tree = self._snapshot(store)
            if state and state.line.saved != state.line.start:
                line = state.line
                store.on(self.root).run("read-tree", "--reset", "-u", line.saved)
            else:
                first = store.commit(tree, [], "Copy the folder")
                line = RepoState(first, first)
            save_state(self.home, State(line, present=True))
            return Opened(line.start, fresh=True)

    def save(self, message: str) -> str | None:
        with self._session() as (store, state):
            tip = self._record(store, state, message)
            if state:
                save_state(self.home, state)
            return tip

    def remove(self) -> list[Path]:
        with self._session() as (_, state):
            if state:
                save_state(self.home, State(state.line, present=False))
            throw_away(self.home, self.root.parent)
        return []

    def diff(self, start: str, end: str | None = None) -> str:
        with self._session() as (store, state):
            tip = self._record(store, state, "")
            return store.diff(start, end or tip) if tip else ""

    def changes(self, start: str, end: str | None = None) -> list[FileChange]:
        with self._session() as (store, state):
            tip = self._record(store, state, "")
            return store.changes(start, end or tip) if tip else []

    def merge(self, message: str) -> Merged:
        with self._session() as (store, state):
            tip = self._record(store, state, message)
            if state is None or tip is None:
                raise Conflict("There is nothing to merge: the task changed nothing, or is merged already.")
            with locked(self._existing_folder()):
                update = Update(store, self.folder.absolute(), steps_between(store, state.line.start, tip))
                update.check("Move them aside and merge again, or apply the task's diff by hand.")
                update.apply()
            (self.home / "state.json").unlink()
            return Merged(tip, str(self.folder))

    def discard(self) -> None:
        with self._session():
            (self.home / "state.json").unlink(missing_ok=True)

    def push(self, remote: str | None = None) -> None:
        raise Conflict(NO_BRANCH)

    def pull_request(self, title: str, body: str) -> str:
        raise Conflict(NO_BRANCH)

    @contextmanager
    def _session(self) -> Iterator[tuple[PrivateRepo, State | None]]:
        """Without a state there is nothing in `home` worth keeping."""
        with locked(self.home):
            try:
                yield PrivateRepo(self.home.absolute() / "git", None), load_state(self.home)
            finally:
                if not (self.home / "state.json").exists():
                    throw_away(self.home, *self.home.iterdir())

    def _is_present(self, state: State) -> bool:
        return state.present and is_plain_folder(self.root)

    def _existing_folder(self) -> Path:
        if not self.folder.is_dir():
            raise NotFound(f"The folder {self.folder} is gone. Restore it, or add the task again.")
        return self.folder.resolve()

    def _copy(self) -> None:
        home = self.home.resolve()

        def skipped(folder: str, names: list[str]) -> Iterator[str]:
            """Sockets and pipes, and Sparetime's own data if the folder holds it."""
            for name in names:
                path = Path(folder, name)
                if home.is_relative_to(path) or not (path.is_symlink() or path.is_dir() or path.is_file()):
                    yield name

        delete(self.root.parent)
        try:
            shutil.copytree(
                self._existing_folder(), self.root, symlinks=True, ignore=lambda *at: set(skipped(*at))
            )
        except shutil.Error as error:
            _, _, reason = error.args[0][0]
            raise Unavailable(
                f"{self.folder} cannot be copied: {reason}. Put that right and retry."
            ) from None

    def _snapshot(self, store: PrivateRepo) -> str:
        git = store.on(self.root)
        stage(git, self.root)
        return git.text("write-tree")

    def _record(self, store: PrivateRepo, state: State | None, message: str) -> str | None:
        if state is None:
            return None
        line = state.line
        if self._is_present(state):
            line.saved = store.extend([line.saved], self._snapshot(store), message)
        return line.saved if store.differ(line.start, line.saved) else None
