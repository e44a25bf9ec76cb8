"""Writes every task as a file that `importing` reads back."""

from pathlib import Path

from sparetime.agent_tasks import projection
from sparetime.agent_tasks.arrivals import Arrivals
from sparetime.agent_tasks.files import yaml_text
from sparetime.agent_tasks.files.agent_files import OURS, PLACES, place_of
from sparetime.agent_tasks.files.exported_settings import settings_of
from sparetime.agent_tasks.files.importing import Progress
from sparetime.agent_tasks.folders import task_folder
from sparetime.errors import Conflict, Invalid
from sparetime.machine import Machine
from sparetime.store.store import Store
from sparetime.store.tables.agent_lists import AgentLists, Selection


def export_folder(store: Store, machine: Machine, target: Path, progress: Progress) -> int:
    """Returns how many tasks there are. It replaces an earlier export of the same tasks."""
    if target.resolve() == task_folder(machine.env).resolve():
        raise Conflict(f"{target} is the watched folder, which Sparetime keeps current. Choose another.")
    if target.is_file():
        raise Invalid(f"{target} is a file. Name a folder, as each task gets a file of its own.")
    everything, arrivals = Selection(archived=None, quarantined=None), Arrivals(store, machine)
    total, taken = AgentLists(store.db).count(everything), set[str]()
    target.mkdir(mode=0o700, parents=True, exist_ok=True)
    for tasks in AgentLists(store.db).batches(everything):
        progress("Writing", len(taken), total)
        for task, document in zip(tasks, projection.project_all(store, tasks), strict=True):
            if settings := settings_of(store, machine, arrivals, task, document):
                document[OURS] = settings
            if (name := projection.file_name(document)) in taken:
                name = name.replace(".yml", f"-{task.uuid}.yml")
            taken.add(name)
            path = target / place_of(task) / name
            path.parent.mkdir(exist_ok=True)
            yaml_text.write(path, document)
            for place in set(PLACES) - {place_of(task)}:
                (target / place / name).unlink(missing_ok=True)
    return len(taken)
