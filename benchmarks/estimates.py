"""Estimates against what tasks then cost: `python -m benchmarks.estimates [--mine]`."""

import argparse
import random
from statistics import median

from benchmarks.rig import machine
from sparetime.capacity.estimates import FIRST_GUESS
from sparetime.core import Queue
from sparetime.model.actor import OPERATOR
from sparetime.queue.drafts import Draft
from sparetime.store.tables.workload import WorkloadTable

EVENING = 6
EARLIER = {"0": range(1), "1 to 6": range(1, 7), "7 to 30": range(7, 31), "over 30": range(31, 10**6)}


def made_up(rng):
    """One user's evenings: the project, and each task's dollars and seconds."""
    scale = FIRST_GUESS.usd * rng.lognormvariate(-0.32, 0.8)
    projects = [(name, scale * rng.lognormvariate(-0.32, 0.8)) for name in ("shop", "docs", "tools")]
    for project, usual in projects * 6:
        costs = [usual * rng.lognormvariate(-0.32, 0.8) for _ in range(EVENING)]
        yield project, [(usd, usd / 14 * 3600 * rng.uniform(0.6, 1.4)) for usd in costs]


def mine():
    """The finished tasks of this machine's queue, oldest first."""
    store = Queue().store
    tasks = [store.tasks.get(each.id) for each in reversed(WorkloadTable(store.db).spent(None, 2000))]
    folders = {dir: f"project-{index}" for index, dir in enumerate({task.dir for task in tasks})}
    return [(folders[task.dir], [(task.cost_usd, task.seconds_used)]) for task in tasks]


def replay(evenings):
    """Asks a new queue for each estimate, and then tells it the truth."""
    with machine() as world:
        queue, earlier = world.core, {}
        for project, costs in evenings:
            folder = str(world.folder(project).resolve())
            estimate = queue.capacity.estimate([(folder, None)] * len(costs))
            yield earlier.get(project, 0), estimate, costs
            earlier[project] = earlier.get(project, 0) + len(costs)
            done = queue.intake.check(Draft(folder, "work", in_place=True, check=""), state="done")
            for usd, seconds in costs:
                spent = {"cost_usd": usd, "seconds_used": seconds, "finished_at": queue.now()}
                queue.intake.insert(done._replace(fields=done.fields | spent), OPERATOR)


def off_by(pairs):
    return f"{median(max(guess / actual, actual / guess) for guess, actual in pairs):.2f}"


def main():
    parser = argparse.ArgumentParser(description="The median factor by which an estimate is off.")
    parser.add_argument(
        "--mine", action="store_true", help="replay your own finished tasks, not made-up ones"
    )
    users = [mine()] if parser.parse_args().mine else [made_up(random.Random(seed)) for seed in range(40)]
    results = [result for evenings in users for result in replay(evenings)]
    print("| Earlier tasks in the project | One task | An evening | Its time | A fixed $5 a task |")
    print("|---|--:|--:|--:|--:|")
    for title, counts in EARLIER.items():
        if not (rows := [(estimate, costs) for earlier, estimate, costs in results if earlier in counts]):
            continue
        cells = (
            [(estimate.usd / len(costs), usd) for estimate, costs in rows for usd, _ in costs],
            [(estimate.usd, sum(usd for usd, _ in costs)) for estimate, costs in rows],
            [(estimate.seconds, max(1, sum(seconds for _, seconds in costs))) for estimate, costs in rows],
            [(FIRST_GUESS.usd * len(costs), sum(usd for usd, _ in costs)) for _, costs in rows],
        )
        print(f"| {title} | {' | '.join(map(off_by, cells))} |")


if __name__ == "__main__":
    main()
