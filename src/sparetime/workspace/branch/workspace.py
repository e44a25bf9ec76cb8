"""A workspace in a git repository: a private clone on the task's own branch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from sparetime.errors import Conflict, NotFound
from sparetime.workspace.branch import clone
from sparetime.workspace.branch.merge import land
from sparetime.workspace.branch.result import Result
from sparetime.workspace.branch.start import starting_point
from sparetime.workspace.branch.worktree import Worktree
from sparetime.workspace.folders import delete, folders_above, is_plain_folder, locked, throw_away
from sparetime.workspace.git import remote as network
from sparetime.workspace.git.private_repo import Clash, PrivateRepo
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.placeholders import clear_placeholders
from sparetime.workspace.protocol import FileChange, Merged, Opened
from sparetime.workspace.state import RepoState, State, load_state, save_state

UNSAVED = "Save unfinished work"


@dataclass(frozen=True)
class Branch:
    """See `Workspace` for the methods. With `private`, the result stays under `home` until it is merged."""

    repo: Path
    name: str
    base: str
    home: Path
    subdir: str = ""
    private: bool = False

    @property
    def root(self) -> Path:
        return self.home.absolute() / "work" / (self.repo.name.removesuffix(".git") or "project")

    @property
    def cwd(self) -> Path:
        return self.root / self.subdir

    def readable(self) -> list[Path]:
        source = Repository(self.repo.absolute())
        folders = ((each.common / "objects", each.lfs) for each in (source, *source.submodules()))
        return [folder for pair in folders for folder in pair if folder.is_dir()]

    def exists(self) -> bool:
        return bool(Repository(self.repo.absolute()).git.resolve(f"refs/heads/{self.name}")[0])

    def open(self, parents: Sequence[str] = (), start: str | None = None) -> Opened:
        with self._session() as (result, state):
            if state and self._is_present(state) and not self._was_merged(result, state.line):
                self._catch_up(result, state)
                fresh = False
            else:
                state = self._build(result, state, parents, start)
                fresh = True
            self._make_cwd()
            for folder in ("", *folders_above(f"{self.subdir}/")):
                clear_placeholders(self.root / folder, [self.root / path for path in state.line.links])
            return Opened(state.line.start, fresh)

    def save(self, message: str) -> str | None:
        with self._session() as (result, state):
            return self._save(result, state, message)

    def remove(self) -> list[Path]:
        with locked(self.home):
            return self._remove(load_state(self.home), keep_result=True)

    def diff(self, start: str, end: str | None = None) -> str:
        with self._session() as (result, state):
            end = end or self._preview(result, state)
            return result.store.diff(start, end) if end else ""

    def changes(self, start: str, end: str | None = None) -> list[FileChange]:
        with self._session() as (result, state):
            end = end or self._preview(result, state)
            return result.store.changes(start, end) if end else []

    def merge(self, message: str) -> Merged:
        with self._session() as (result, state):
            tip = self._save(result, state, message)
            if not self.private:
                tip = result.whole()
            if tip is None:
                raise Conflict("There is nothing to merge: the task changed nothing, or is merged already.")
            merged = land(result.source, result.store, self.base, tip, message)
            if not self.private:
                result.delete(merged_into=merged.commit)
            elif state:
                self._publish_submodules(self._files(result, state.line))
            self._remove(state, keep_result=False)
            return merged

    def discard(self) -> None:
        if not self.private:
            with suppress(NotFound), self._session() as (result, _):  # the branch went with its repository
                result.delete()
                for module in result.source.submodules():
                    with suppress(Conflict):
                        Result(module, result.store, self.name).delete()
        with locked(self.home):
            (self.home / "state.json").unlink(missing_ok=True)
            throw_away(self.home, *self.home.iterdir())

    def push(self, remote: str | None = None) -> None:
        if self.private:
            raise Conflict("A dry run is never pushed. Merge it, or run the task for real.")
        with self._session() as (result, _):
            tip = result.whole()
            if tip is None:
                raise Conflict("There is nothing to push: the task changed nothing, or is merged already.")
            result.store.hand_over(tip)
        network.push(result.source, self.name, tip, remote)

    def fetch(self, remote: str | None = None) -> str | None:
        """Bring in what another machine pushed to the task's branch. Returns the tip, if it pushed any."""
        tip = network.fetch(Repository(self.repo), self.name, remote)
        with self._session() as (result, _):
            return result.publish(tip) if tip else None

    def pull_request(self, title: str, body: str) -> str:
        self.push()
        return network.open_pull_request(Repository(self.repo), self.name, self.base, title, body)

    @contextmanager
    def _session(self) -> Iterator[tuple[Result, State | None]]:
        source = Repository(self.repo.absolute())
        with locked(self.home):
            try:
                store = PrivateRepo(self.home.absolute() / "git", source)
                yield Result(source, store, self.name), load_state(self.home)
            finally:
                if not (self.home / "state.json").exists():
                    delete(self.home / "git")
                    with suppress(OSError):
                        self.home.rmdir()

    def _files(self, result: Result, line: RepoState) -> Worktree:
        return Worktree(result.store.dir, result.source, self.root, self.name, line)

    def _is_present(self, state: State) -> bool:
        return state.present and is_plain_folder(self.root)

    def _was_merged(self, result: Result, line: RepoState) -> bool:
        """Whether the user merged and deleted the branch by hand, and no edit has been made since."""
        if self.private or line.saved == line.start or result.latest():
            return False
        [base] = result.source.git.resolve(self.base)
        if base is None or not result.store.git.contains(base, line.saved):
            return False
        return line.saved == self._files(result, deepcopy(line)).record(UNSAVED)

    def _latest(self, result: Result, state: State | None) -> str | None:
        if not self.private:
            return result.latest()
        return state.line.saved if state and result.store.differ(state.line.start, state.line.saved) else None

    def _build(self, result: Result, state: State | None, parents: Sequence[str], start: str | None) -> State:
        if not self.private:
            result.check_name()
        if state:
            save_state(self.home, State(state.line, present=False))
        delete(self.root.parent)
        tip = self._latest(result, state)
        if tip is None:
            tip = start = starting_point(result.source, result.store, self.base, self.subdir, parents)
            if not self.private and not result.source.git.resolve(start)[0]:
                result.store.hand_over(start)  # it is the result if nothing changes
        elif self.private and state:
            start = state.line.start
        elif start is None or not result.store.git.resolve(start)[0]:
            base = result.source.base_tip(self.base) or tip
            start = result.store.git.text("merge-base", base, tip, ok=(0, 1)) or tip
        line = state.line if state else RepoState(start, tip)
        line.start = start
        return self._check_out(result, line, tip)

    def _check_out(self, result: Result, line: RepoState, tip: str) -> State:
        base = self.base if result.source.git.resolve(f"refs/heads/{self.base}")[0] else None
        if result.source.is_mirror:
            network.transfer_lfs("fetch", result.source, "origin", tip)
        self._files(result, line).check_out(tip, subdir=self.subdir, base=base, online=not self.private)
        state = State(line, present=True)
        save_state(self.home, state)
        return state

    def _catch_up(self, result: Result, state: State) -> None:
        """Bring in commits that others made on the branch, and replace a broken or outdated `.git`."""
        latest, head = self._latest(result, state), clone.read_refs(self.root).get("HEAD")
        sound = head is not None and clone.take_commits(result.store, self.root, [head], state.line.saved)
        if sound and state.line.filters == result.store.filters.names and latest in (None, state.line.saved):
            (self.root / ".git/index.lock").unlink(missing_ok=True)  # left by a run that was killed
        else:
            self._check_out(result, state.line, self._save(result, state, UNSAVED) or state.line.saved)

    def _make_cwd(self) -> None:
        if self.cwd.resolve().is_relative_to(self.root.resolve()):
            with suppress(FileExistsError, NotADirectoryError):
                self.cwd.mkdir(parents=True, exist_ok=True)
                return
        raise Conflict(f"{self.subdir} is no longer a folder on {self.name}. Add the task again higher up.")

    def _save(self, result: Result, state: State | None, message: str) -> str | None:
        if state is None or not self._is_present(state):
            return self._latest(result, state)
        files = self._files(result, state.line)
        commit = files.record(message)
        save_state(self.home, state)
        if self.private or commit == state.line.start:
            return self._latest(result, state)
        if not result.store.differ(state.line.start, commit) and result.latest() is None:
            return None
        self._publish_submodules(files)
        return result.publish(commit)

    def _publish_submodules(self, files: Worktree) -> None:
        for module in files.walk():
            if module.line.saved != module.line.start:
                Result(module.source, module.store, self.name).publish(module.line.saved)

    def _preview(self, result: Result, state: State | None) -> str | None:
        """The commit that `save` would make. The state is not written, so nothing refers to it."""
        latest = self._latest(result, state)
        if state is None or not self._is_present(state):
            return latest
        commit = self._files(result, state.line).record(UNSAVED)
        with suppress(Clash):
            return result.store.combine(commit, latest, UNSAVED)
        return commit

    def _remove(self, state: State | None, *, keep_result: bool) -> list[Path]:
        aside = self._set_aside(state.line) if state and self._is_present(state) else []
        line = state.line if state else None
        if line and (line.has_spare_refs or (self.private and keep_result)):
            if not keep_result:
                line.start = line.saved
            save_state(self.home, State(line, present=False))
        else:
            (self.home / "state.json").unlink(missing_ok=True)
            delete(self.home / "git")
        throw_away(self.home, self.root.parent)
        return aside

    def _set_aside(self, line: RepoState) -> list[Path]:
        if not line.links or not self.repo.exists():
            return []
        files = Worktree(self.home.absolute() / "git", Repository(self.repo), self.root, self.name, line)
        kept = self.home / "unsaved" / str(len(list(self.home.glob("unsaved/*"))) + 1)
        moves = {folder: kept / folder.relative_to(self.root) for folder in files.unsaveable()}
        for folder, target in moves.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            folder.rename(target)
        return list(moves.values())
