"""What takes space in Sparetime's folder on this host."""

from pathlib import Path
from typing import NamedTuple

from sparetime.home import Home
from sparetime.sizes import in_words, size_on_disk
from sparetime.store.store import Store

LARGEST_NAMED = 3


class Use(NamedTuple):
    what: str
    size: int
    remedy: str = ""

    def __str__(self) -> str:
        return f"{self.what}: {in_words(self.size)}. {self.remedy}".rstrip()


def space_used(store: Store, home: Home) -> list[Use]:
    """The largest first. What takes no space is left out."""
    folders = {id: size_on_disk(home.workspace(id)) for id in home.task_folders() if store.tasks.find(id)}
    of_tasks = {home.workspace(id) for id in folders}
    strays = sorted(path for path in home.workspaces.glob("*") if path not in of_tasks)
    largest = sorted(folders, key=folders.__getitem__, reverse=True)[:LARGEST_NAMED]
    named = ", ".join(f"task {id} ({in_words(folders[id])})" for id in largest)
    uses = [
        Use("The database, with every conversation", store.db.size(), "`remove` deletes a task from it."),
        Use(
            "Tasks' workspaces, caches and kept files",
            sum(folders.values()),
            f"The largest: {named}. `merge` or `discard` frees a task's.",
        ),
        Use(
            "Files of removed tasks and deleted queues",
            _total(strays),
            "".join(f"Look through them, such as {path}, and delete them yourself." for path in strays[:1]),
        ),
        Use("Clones of other hosts' repositories", size_on_disk(home.mirrors)),
        Use("The database as it was before an upgrade", _total(home.database_copies()), "It stays 30 days."),
        Use("The service's log", size_on_disk(home.service_log)),
    ]
    return sorted((use for use in uses if use.size), key=lambda use: -use.size)


def _total(paths: list[Path]) -> int:
    return sum(map(size_on_disk, paths))
