"""Clears away what reviewed tasks have left on this host. Work that nobody has reviewed is never touched."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sparetime.errors import Conflict, NotFound
from sparetime.machine import Machine
from sparetime.model.actor import OPERATOR
from sparetime.model.states import FINISHED, State
from sparetime.model.task import Task, checkout_of
from sparetime.model.transitions import Transition
from sparetime.queue.locks import Locks
from sparetime.queue.workspaces import Workspaces
from sparetime.store.store import Store
from sparetime.store.tables.leftovers import Leftovers
from sparetime.workspace.branch.ownership import pinning_tasks
from sparetime.workspace.folders import delete, throw_away
from sparetime.workspace.git.command import Failed
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.ignored import KEPT

KEEP_SECONDS = 30 * 86400
EVERY_SECONDS = 7 * 86400
LONGEST_LOG_BYTES = 10_000_000
LOG_BYTES_KEPT = 1_000_000


class Tidying:
    def __init__(self, store: Store, machine: Machine, workspaces: Workspaces, locks: Locks) -> None:
        self._store = store
        self._machine = machine
        self._workspaces = workspaces
        self._locks = locks
        self._memo = f"tidied:{machine.host}"

    def when_due(self) -> None:
        """For a runner: once a week, while no task runs."""
        is_due = abs(self._store.now() - self._store.memos.get(self._memo, 0)) > EVERY_SECONDS
        if is_due and not self._store.runs.live():
            self.run()

    def run(self) -> dict[str, int]:
        """Returns how many things of each kind went."""
        self._store.memos.set(self._memo, self._store.now())
        gone: Counter[str] = Counter()
        for task_id in self._machine.home.task_folders():
            gone["caches"] += self._clear(task_id, self._has_spent_cache, self._delete_cache)
            gone["kept_files"] += self._clear(task_id, self._has_old_kept_files, self._delete_kept_files)
        for task_id in self._merged_with_a_branch():
            gone["branches"] += self._clear(task_id, self._is_safely_on_its_base, self._delete_branch)
        gone["copies"] = self._delete_copies_from_upgrades()
        gone["rows"] = Leftovers(self._store.db).delete_old()
        self._shorten_log()
        if not self._store.runs.live():
            self._store.db.compact()
        return {kind: gone[kind] for kind in ("caches", "kept_files", "branches", "copies", "rows")}

    def _clear(self, task_id: int, applies: Callable[[Task], bool], action: Callable[[Task], None]) -> bool:
        """A task that somebody is busy with, or whose repository is away, waits until the next time."""
        with suppress(Conflict, NotFound, Failed):
            if applies(self._store.tasks.get(task_id)):
                with self._locks.holding(task_id, Transition.MERGE, OPERATOR, "tidied up") as task:
                    if applies(task):
                        action(task)
                        return True
        return False

    def _has_spent_cache(self, task: Task) -> bool:
        """A cache is what the task installed. Its follow-ups and its merge would use that again."""
        has_nothing_to_land = task.state == State.CANCELLED or not task.workspace.files_changed
        is_spent = task.state in FINISHED and (task.merged or (has_nothing_to_land and self._is_old(task)))
        return is_spent and (self._folder(task) / "scratch").exists()

    def _delete_cache(self, task: Task) -> None:
        throw_away(self._folder(task), self._folder(task) / "scratch")

    def _has_old_kept_files(self, task: Task) -> bool:
        return self._is_long_merged(task) and (self._folder(task) / KEPT).exists()

    def _delete_kept_files(self, task: Task) -> None:
        delete(self._folder(task) / KEPT)
        self._workspaces.clear_landed(task)

    def _merged_with_a_branch(self) -> list[int]:
        """`merge` deletes a task's branch and pins. A merge by hand or by pull request leaves them."""
        by_checkout = defaultdict(list)
        for id, uuid, repo, main_repo in self._store.landings.merged_on(self._machine.host):
            by_checkout[checkout_of(repo, main_repo)].append((id, uuid))
        found = []
        for checkout, tasks in by_checkout.items():
            with suppress(NotFound, Failed):
                pinned = pinning_tasks(Repository(Path(checkout)))
                found += [id for id, uuid in tasks if uuid in pinned]
        return found

    def _is_safely_on_its_base(self, task: Task) -> bool:
        """If the base has been reset since, the task's branch may be the only copy of its work."""
        landed = self._store.landings.latest(task.id)
        if not self._is_long_merged(task) or not landed or not landed.landed_commit:
            return False
        bases = (f"refs/heads/{landed.target}", f"refs/remotes/*/{landed.target}")
        source = Repository(self._workspaces.checkout(task))
        return any(source.git.contains(tip, landed.landed_commit) for tip in source.refs(*bases).values())

    def _delete_branch(self, task: Task) -> None:
        self._workspaces.clear_landed(task)
        self._workspaces.in_checkout(task).leave_landed()

    def _delete_copies_from_upgrades(self) -> int:
        long_ago = self._store.now() - KEEP_SECONDS
        old = [copy for copy in self._machine.home.database_copies() if copy.stat().st_mtime < long_ago]
        for copy in old:
            copy.unlink()
        return len(old)

    def _shorten_log(self) -> None:
        """In place, since the service has the file open."""
        log = self._machine.home.service_log
        if log.exists() and log.stat().st_size > LONGEST_LOG_BYTES:
            with log.open("rb") as file:
                file.seek(-LOG_BYTES_KEPT, 2)
                log.write_bytes(file.read().partition(b"\n")[2])

    def _is_long_merged(self, task: Task) -> bool:
        return task.merged and task.state == State.DONE and self._is_old(task)

    def _is_old(self, task: Task) -> bool:
        return self._store.now() - task.updated_at > KEEP_SECONDS

    def _folder(self, task: Task) -> Path:
        return self._machine.home.workspace(task.id)
