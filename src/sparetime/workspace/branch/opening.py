"""Making a branch workspace ready for a run: building it, or catching up one that was kept."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from glob import glob

from sparetime.errors import Conflict
from sparetime.workspace.branch import clone
from sparetime.workspace.branch.session import UNSAVED, Session
from sparetime.workspace.branch.start import starting_point
from sparetime.workspace.folders import delete, folders_above
from sparetime.workspace.git.remote import transfer_lfs
from sparetime.workspace.protocol import Opened, Parent, Work
from sparetime.workspace.reserved import Reserved
from sparetime.workspace.state import RepoState, State, save_state

BORROWED = "borrowed"
"""The folder in a dry run's home that keeps the objects which it may not pin in the user's repository."""


def open_workspace(session: Session, owner: str, reserved: Reserved, parents: Sequence[Parent]) -> Opened:
    if session.state:
        session.state.owner, session.state.reserved = owner, reserved
    session.finish_checkout()
    landed = _landed_by_hand(session)
    if landed:
        session.branch.delete(landed=landed, keep_name=True)
    if fresh := bool(landed) or not session.present:
        state = _build(session, owner, reserved, parents, start_over=bool(landed))
    else:
        state = _catch_up(session)
    _pin(session, state)
    session.ignored(state).bring_back()
    _make_cwd(session)
    submodules = [session.root / path for path in state.repo.links]
    for folder in ("", *folders_above(f"{session.subdir}/")):
        reserved.clear_placeholders(session.root / folder, submodules)
    return Opened(state.repo.start, fresh)


def show_users_branches(session: Session, state: State) -> None:
    session.files(state).refresh_refs()
    _pin(session, state)


def _landed_by_hand(session: Session) -> str | None:
    """The task's tip, if the user has merged it into the base and nothing has been edited since."""
    if session.dry_run or (session.state and session.state.update) or not (saved := session.saved_work()):
        return None
    base = session.base_tip
    if base is None or not session.private.git.contains(base, saved.tip):
        return None
    current = session.current_work()
    return saved.tip if current and current.tip == saved.tip else None


def _build(
    session: Session, owner: str, reserved: Reserved, parents: Sequence[Parent], *, start_over: bool
) -> State:
    state = session.state
    if state:
        if session.present:
            session.ignored(state).put_away()
        state.present = False
        save_state(session.home, state)
    delete(session.root.parent)
    (session.private.dir / "provided").unlink(missing_ok=True)
    if state and state.update:
        work = Work(state.repo.start, state.repo.saved)
    elif not start_over and (saved := session.saved_work()):
        work = saved
    else:
        start = starting_point(session, parents, reserved)
        work = Work(start, start)
    state = state or State(RepoState(*work), present=False, owner=owner, reserved=reserved)
    state.repo.start = work.start
    if session.source.is_mirror:
        transfer_lfs("fetch", session.source, "origin", work.tip)
    session.check_out(state, work.tip)
    return state


def _catch_up(session: Session) -> State:
    """Brings in commits that others made on the branch, and replaces a `.git` that is broken or outdated."""
    state, saved = session.state, session.saved_work()
    assert state
    head = clone.read_refs(session.root).get("HEAD")
    is_current = (
        head is not None
        and (state.branch, state.source) in (("", ""), (session.branch.name, str(session.source.common)))
        and state.repo.filters == session.private.filters.names
        and (state.update or saved is None or saved.tip == state.repo.saved)
        and clone.take_commits(session.private, session.root, [head], state.repo.saved)
    )
    if is_current:
        (session.root / ".git/index.lock").unlink(missing_ok=True)  # left by a run that was killed
        session.files(state).refresh_refs()
    else:
        saved = session.save(UNSAVED)
        session.check_out(state, saved.tip if saved and not state.update else state.repo.saved)
    return state


def _pin(session: Session, state: State) -> None:
    """Keeps what the workspace borrows from the user's repository, even if the base is rewritten."""
    start, base_tip = state.repo.start, session.base_tip
    state.base_tip = base_tip or start
    if session.dry_run:
        link_objects(session)
    else:
        if start != base_tip and not session.source.git.resolve(start)[0]:
            session.private.hand_over(start)
        session.branch.ownership.set_pins(start=start, base=state.base_tip)
    save_state(session.home, state)


def link_objects(session: Session) -> None:
    objects, target = session.source.common / "objects", session.home / BORROWED
    # Unlike `Path.glob`, this passes over a folder that git removes meanwhile.
    for name in (*glob("pack/pack-*", root_dir=objects), *glob("??/*", root_dir=objects)):
        file, link = objects / name, target / name
        if not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(file, link)
            except FileNotFoundError:  # git has just packed it
                continue
            except OSError:  # it lies on another disk
                shutil.copyfile(file, link)


def _make_cwd(session: Session) -> None:
    cwd = session.root / session.subdir
    if cwd.resolve().is_relative_to(session.root.resolve()):
        with suppress(FileExistsError, NotADirectoryError):
            cwd.mkdir(parents=True, exist_ok=True)
            return
    raise Conflict(
        f"{session.subdir} is no longer a folder on {session.branch.name}. Add the task again higher up."
    )
