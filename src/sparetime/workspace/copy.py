"""A workspace for a dry run in a plain folder: a copy, with its history kept beside it."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from sparetime.errors import NotFound, Unavailable
from sparetime.workspace.bulk import drop_bulk
from sparetime.workspace.folders import (
    agents_folder,
    delete,
    is_plain_folder,
    locked,
    open_up_work,
    throw_away,
)
from sparetime.workspace.git import diffs
from sparetime.workspace.git.diffs import Patch, file_changes
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.git.snapshot import delete_untracked, stage
from sparetime.workspace.ignored import IgnoredFiles, kept_files
from sparetime.workspace.protocol import FileChange, Opened, Parent, Work
from sparetime.workspace.reserved import Reserved
from sparetime.workspace.state import FILE, RepoState, State, forget_state, load_state, save_state


@dataclass(frozen=True)
class Copy:
    """See `Workspace` for the methods that both kinds have."""

    folder: Path
    home: Path
    owner: str

    @property
    def root(self) -> Path:
        return agents_folder(self.home, self.folder.name)

    @property
    def cwd(self) -> Path:
        return self.root

    def readable(self) -> list[Path]:
        return []

    def open(self, reserved: Reserved, parents: Sequence[Parent] = ()) -> Opened:
        """Parents work in the folder itself, so their results are in the copy already."""
        with self.session() as (private, state):
            if fresh := not (state and self._is_present(state)):
                state = self._build(private, state, reserved)
            assert state
            save_state(self.home, replace(state, owner=self.owner, reserved=reserved))
            reserved.clear_placeholders(self.root)
            return Opened(state.repo.start, fresh)

    def note_provided(self) -> None:
        with self.session() as (private, state):
            if state:
                self._ignored(private, state).note_provided()

    def save(self, message: str, *, as_one_commit: bool = False) -> Work | None:
        with self.session() as (private, state):
            open_up_work(self.root)
            work = self.current_work(private, state, message)
            if state:
                save_state(self.home, state)
            return work

    @contextmanager
    def as_saved(self) -> Iterator[list[str]]:
        with self.session() as (private, state):
            assert state
            hidden = self._ignored(private, state).put_away()
        try:
            yield hidden
        finally:
            with self.session() as (private, state):
                assert state
                open_up_work(self.root)
                private.on(self.root).run("read-tree", "--reset", "-u", state.repo.saved)
                delete_untracked(private.on(self.root), self.root, state.reserved)
                self._ignored(private, state).delete_written()
                self._ignored(private, state).bring_back()

    def rewritten(self) -> list[str]:
        with self.session() as (private, _):
            return private.on(self.root).records("ls-files", "-mz")

    def drop_untracked(self) -> None:
        with self.session() as (private, state):
            if state:
                open_up_work(self.root)
                delete_untracked(private.on(self.root), self.root, state.reserved)

    def drop_bulk(self) -> list[str]:
        if not (state := load_state(self.home)) or not state.present:
            delete(self.root.parent)  # it was not even copied in full
            return []
        with self.session() as (private, _):
            return drop_bulk(private.on(self.root), self.root)

    def ignored_files(self) -> list[str]:
        with self.session() as (private, state):
            present = self._ignored(private, state).written() if state and self._is_present(state) else []
            return sorted({*present, *kept_files(self.home)})

    def changes(self, start: str, end: str | None = None) -> list[FileChange]:
        with self.session() as (private, state):
            work = self.current_work(private, state)
            return file_changes(private.git, start, end or work.tip) if work else []

    def patch(self, work: Work, max_bytes: int | None = None) -> Patch:
        with self.session() as (private, _):
            return diffs.patch(private.git, *work, max_bytes=max_bytes)

    def remove(self) -> list[Path]:
        with self.session() as (private, state):
            if state:
                if self._is_present(state):
                    self._ignored(private, state).put_away()
                save_state(self.home, replace(state, present=False))
            throw_away(self.home, self.root.parent)
        return []

    def clear_landed(self) -> None:
        """A follow-up starts from a new copy. The commits stay, for the diff and for an undo."""
        self.remove()
        if state := load_state(self.home):
            self.return_to(Work(state.repo.saved, state.repo.saved))

    def return_to(self, work: Work) -> None:
        """Makes this the task's work, while the copy is gone."""
        with self.session() as (_, state):
            if state:
                save_state(self.home, replace(state, repo=RepoState(*work)))

    def discard(self) -> None:
        with self.session():
            forget_state(self.home)

    @contextmanager
    def session(self) -> Iterator[tuple[PrivateRepo, State | None]]:
        """Locks the workspace. Without a state there is nothing in `home` worth keeping."""
        with locked(self.home):
            try:
                yield PrivateRepo(self.home.absolute() / "git", None), load_state(self.home)
            finally:
                if not (self.home / FILE).exists():
                    throw_away(self.home, *self.home.iterdir())

    def current_work(self, private: PrivateRepo, state: State | None, message: str = "") -> Work | None:
        """Within a session: the work with a commit of the files as they are, which `state` then names."""
        if state is None:
            return None
        if self._is_present(state):
            state.repo.saved = private.extend(
                [state.repo.saved], self._tree(private, state.reserved), message
            )
        work = Work(state.repo.start, state.repo.saved)
        return work if private.differ(*work) else None

    def existing_folder(self) -> Path:
        if not self.folder.is_dir():
            raise NotFound(f"The folder {self.folder} is gone. Restore it, or add the task again.")
        return self.folder.resolve()

    def _build(self, private: PrivateRepo, earlier: State | None, reserved: Reserved) -> State:
        if earlier:
            save_state(self.home, replace(earlier, present=False))
        self._copy()
        (private.dir / "index").unlink(missing_ok=True)
        tree = self._tree(private, reserved)
        if earlier and earlier.repo.saved != earlier.repo.start:
            repo = earlier.repo
            private.on(self.root).run("read-tree", "--reset", "-u", repo.saved)
        else:
            first = private.commit(tree, [], "Copy the folder")
            repo = RepoState(first, first)
        state = State(repo, present=True, reserved=reserved)
        self._ignored(private, state).note_provided()
        self._ignored(private, state).bring_back()
        return state

    def _is_present(self, state: State) -> bool:
        return state.present and is_plain_folder(self.root)

    def _ignored(self, private: PrivateRepo, state: State) -> IgnoredFiles:
        return IgnoredFiles(private.on(self.root), self.root, self.home, state.reserved, ())

    def _copy(self) -> None:
        home, root = self.home.resolve(), self.root

        def skipped(folder: str, names: list[str]) -> Iterator[str]:
            """Sockets and pipes, and Sparetime's own data if the folder holds it."""
            for name in names:
                path = Path(folder, name)
                if home.is_relative_to(path) or not (path.is_symlink() or path.is_dir() or path.is_file()):
                    yield name

        delete(root.parent)
        try:
            shutil.copytree(self.existing_folder(), root, symlinks=True, ignore=lambda *at: set(skipped(*at)))
        except shutil.Error as error:
            _, _, reason = error.args[0][0]
            raise Unavailable(
                f"{self.folder} cannot be copied: {reason}. Put that right and retry."
            ) from None

    def _tree(self, private: PrivateRepo, reserved: Reserved) -> str:
        git = private.on(self.root)
        stage(git, self.root, reserved)
        return git.text("write-tree")
