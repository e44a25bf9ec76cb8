"""A workspace in a git repository: a private clone on the task's own branch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sparetime.errors import Conflict
from sparetime.workspace.branch.hooks import has_pre_commit, install_pre_commit
from sparetime.workspace.branch.opening import BORROWED, link_objects, open_workspace, show_users_branches
from sparetime.workspace.branch.ownership import Ownership
from sparetime.workspace.branch.session import UNSAVED, Session
from sparetime.workspace.branch.task_branch import TaskBranch
from sparetime.workspace.bulk import drop_bulk
from sparetime.workspace.folders import agents_folder, delete, locked, move, open_up_work, throw_away
from sparetime.workspace.git import diffs, remote
from sparetime.workspace.git.diffs import Patch, file_changes
from sparetime.workspace.git.private_repo import PrivateRepo
from sparetime.workspace.git.repository import RefChange, Repository, RepositoryGone
from sparetime.workspace.git.snapshot import delete_untracked
from sparetime.workspace.ignored import kept_files
from sparetime.workspace.protocol import FileChange, Opened, Parent, Work
from sparetime.workspace.reserved import Reserved
from sparetime.workspace.state import FILE, RepoState, State, forget_state, load_state, save_state


@dataclass(frozen=True, kw_only=True)
class Branch:
    """See `Workspace` for the methods that both kinds have."""

    repo: Path
    name: str
    base: str
    home: Path
    """The task's own folder. It holds the clone, the private repository and the state."""
    owner: str
    """The task's uuid."""
    subdir: str = ""
    dry_run: bool = False
    stored: Work | None = None
    """The work as the queue remembers it, unless that has landed."""

    @property
    def root(self) -> Path:
        return agents_folder(self.home, self.repo.name.removesuffix(".git"))

    @property
    def cwd(self) -> Path:
        return self.root / self.subdir

    def readable(self) -> list[Path]:
        source = Repository(self.repo.absolute())
        folders = [self.home / BORROWED]
        for each in (source, *source.submodules()):
            folders += [each.common / "objects", each.lfs]
        return [folder for folder in folders if folder.is_dir()]

    def claimed(self) -> "Branch":
        """This workspace under a branch name that no other task has, following any rename by the user."""
        if self.dry_run:
            return self
        with self.session() as session:
            tips = session.branch.tips
            name = session.branch.ownership.claim(tips.name, has_work=bool(tips.last_saved))
            if name != self.name:
                session.branch.ownership.give_up(self.name)
            return replace(self, name=name)

    def open(self, reserved: Reserved, parents: Sequence[Parent] = ()) -> Opened:
        with self.session() as session:
            return open_workspace(session, self.owner, reserved, parents)

    def show_users_branches(self) -> None:
        """Lets an agent that is at work see the user's branches as they are now."""
        with self.session() as session:
            if state := session.present:
                show_users_branches(session, state)

    def has_pending_update(self) -> bool:
        return bool((state := load_state(self.home)) and state.update)

    def note_provided(self) -> None:
        with self.session() as session:
            if state := session.present:
                session.ignored(state).note_provided()

    def save(self, message: str, *, as_one_commit: bool = False) -> Work | None:
        with self.session() as session:
            return session.save(message, as_one_commit=as_one_commit)

    @contextmanager
    def as_saved(self) -> Iterator[list[str]]:
        """The clone's branch and index are at the last save too, so that tools see every file as tracked."""
        with self.session() as session:
            state = session.present
            assert state
            hidden = session.ignored(state).put_away()
            self._return_to_last_save(session, state)
        try:
            yield hidden
        finally:
            with self.session() as session:
                if state := session.present:
                    open_up_work(self.root)
                    self._return_to_last_save(session, state)
                    session.ignored(state).delete_written()
                    session.ignored(state).bring_back()

    def has_pre_commit(self) -> bool:
        return has_pre_commit(Repository(self.repo.absolute()))

    @contextmanager
    def with_pre_commit(self) -> Iterator[str]:
        """Inside `as_saved`: stages all of the task's changes, uncommitted, and gives the hook's command."""
        self._put_head_at(start=True)
        try:
            yield install_pre_commit(Repository(self.repo.absolute()), self.root)
        finally:
            self._put_head_at(start=False)

    def rewritten(self) -> list[str]:
        with self.session() as session:
            return session.files(state).git.records("ls-files", "-mz") if (state := session.present) else []

    def drop_untracked(self) -> None:
        with self.session() as session:
            if state := session.present:
                open_up_work(self.root)
                self._drop_untracked(session, state)

    def drop_bulk(self) -> list[str]:
        if not (state := load_state(self.home)) or not state.present:
            delete(self.root.parent)  # it was not even laid out in full
            return []
        with self.session() as session:
            return drop_bulk(session.private.on(self.root), self.root)

    def ignored_files(self) -> list[str]:
        with self.session() as session:
            present = session.ignored(state).written() if (state := session.present) else []
            return sorted({*present, *kept_files(self.home)})

    def changes(self, start: str, end: str | None = None) -> list[FileChange]:
        with self.session() as session:
            if end is None and (work := session.current_work()):
                end = work.tip
            return file_changes(session.private.git, start, end) if end else []

    def patch(self, work: Work, max_bytes: int | None = None) -> Patch:
        with self.session() as session:
            return diffs.patch(session.private.git, *work, max_bytes=max_bytes)

    def remove(self) -> list[Path]:
        with self.session() as session:
            aside = self._set_aside(session, state) if (state := session.present) else []
            if (state := session.state) and (self.dry_run or state.update or self._holds_more(state)):
                save_state(self.home, replace(state, present=False))
            else:
                forget_state(self.home)
            if not self.dry_run and not (self.home / FILE).exists() and not session.branch.latest():
                session.branch.ownership.release(self.name)
            throw_away(self.home, self.root.parent)
            return aside

    def clear_landed(self) -> None:
        """Removes what is left of a workspace whose work has landed. Side branches and kept files stay."""
        if not (self.home / FILE).exists():
            return
        with self.session() as session:
            state = session.state
            assert state
            if session.present:
                self._set_aside(session, state)
            if self.dry_run:
                session.publish_submodules(state)
            if self._holds_more(state):
                state.repo.start, state.update = state.repo.saved, None
                save_state(self.home, replace(state, present=False))
            else:
                forget_state(self.home)
            throw_away(self.home, self.root.parent)

    def leave_landed(self) -> None:
        """Before a follow-up on work that was merged by hand, whose branch and pins are still there."""
        with self.session() as session:
            last = session.branch.tips.last_saved
            if last and not session.present:
                session.branch.delete(landed=last)

    def give_back(self, work: Work) -> str:
        """Makes this the task's work again, after an undo. Returns the name of its branch."""
        if self.dry_run:
            with self.session() as session:
                save_state(self.home, State(RepoState(*work), present=False, owner=self.owner))
                link_objects(session)
            return self.name
        self.leave_landed()
        claimed = self.claimed()
        with claimed.session() as session:
            session.replace_work(work, work)
        return claimed.name

    def go_back_to(self, work: Work) -> str | None:
        """Drops what was done after `work`. Returns the branch that keeps it, if there was anything."""
        with self.session() as session:
            latest, state = session.save(UNSAVED), session.state
            dropped = state.repo.saved if state and state.update else latest and latest.tip
            if not latest or not dropped or dropped == work.tip:
                return None
            name = f"{session.branch.name}-cancelled-{dropped[:6]}"
            session.private.hand_over(dropped)
            session.source.change_refs([RefChange(f"refs/heads/{name}", dropped)], "cancel")
            session.replace_work(latest, work)
            return name

    def discard(self) -> None:
        if not self.dry_run:
            with suppress(RepositoryGone), self.session() as session:  # the branch went with its repository
                self._delete_branches(session)
        with locked(self.home):
            forget_state(self.home)
            throw_away(self.home, *self.home.iterdir())

    def unpin(self) -> None:
        """For a task that is removed. Its branch stays, and no other task will take it."""
        Ownership(Repository(self.repo.absolute()), self.owner).unpin()

    def push(self) -> None:
        if self.dry_run:
            raise Conflict("A dry run is never pushed. Merge it, or run the task for real.")
        with self.session() as session:
            if not (tip := session.branch.whole()):
                raise Conflict("There is nothing to push: the task changed nothing, or is merged already.")
            session.branch.push(tip)

    def fetch(self) -> None:
        """Brings in what another machine pushed to the task's branch."""
        with self.session() as session:
            session.branch.take_pushed(remote.fetch(session.source, self.name), self.base)

    @contextmanager
    def session(self) -> Iterator[Session]:
        """Locks the workspace. If it has no state afterwards, the private repository is not worth keeping."""
        source, home = Repository(self.repo.absolute()), self.home.absolute()
        with locked(home):
            try:
                borrowed = [home / BORROWED] if self.dry_run else []
                for folder in borrowed:
                    folder.mkdir(exist_ok=True)
                branch = self.task_branch(PrivateRepo(home / "git", source, borrowed))
                yield Session(branch, self.base, home, self.root, self.subdir, self.dry_run)
            finally:
                if not (home / FILE).exists():
                    delete(home / "git")
                    delete(home / BORROWED)
                    with suppress(OSError):
                        home.rmdir()

    def task_branch(self, private: PrivateRepo) -> TaskBranch:
        return TaskBranch(private, self.name, self.owner, self.stored)

    def _return_to_last_save(self, session: Session, state: State) -> None:
        session.files(state).check_out(state.repo.saved, subdir=self.subdir, online=not self.dry_run)
        save_state(self.home, state)
        self._drop_untracked(session, state)

    def _drop_untracked(self, session: Session, state: State) -> None:
        delete_untracked(session.private.on(self.root), self.root, state.reserved, state.repo.included)

    def _put_head_at(self, *, start: bool) -> None:
        with self.session() as session:
            state = session.present
            assert state
            head = state.repo.start if start else state.repo.saved
            session.files(state).git.run("read-tree", "--reset", state.repo.saved)
            session.files(state).install_git(head, subdir=self.subdir, online=not self.dry_run)

    def _holds_more(self, state: State) -> bool:
        """Whether the home has something of the task's that its branch has not."""
        return state.repo.has_spare_refs or bool(kept_files(self.home))

    def _set_aside(self, session: Session, state: State) -> list[Path]:
        """Moves out of the workspace what no commit holds. Returns the submodules among that."""
        session.ignored(state).put_away()
        kept = self.home / "unsaved" / str(len(list(self.home.glob("unsaved/*"))) + 1)
        moves = {folder: kept / folder.relative_to(self.root) for folder in session.files(state).unsaveable()}
        for folder, target in moves.items():
            move(folder, target)
        return list(moves.values())

    def _delete_branches(self, session: Session) -> None:
        """A branch of that name on which this task never saved anything is somebody else's."""
        if not session.branch.tips.last_saved:
            session.branch.ownership.release(self.name)
            return
        session.branch.delete()
        for number, module in enumerate(session.source.submodules()):
            with suppress(Conflict):
                private = PrivateRepo(session.private.dir / "modules" / str(number), module)
                TaskBranch(private, self.name, self.owner).delete()
