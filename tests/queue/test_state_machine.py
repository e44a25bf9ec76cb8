"""Whatever is done to the queue, in whatever order, its rules hold."""

import random
from collections import Counter
from graphlib import TopologicalSorter

import pytest

from sparetime.claude.endings import ASKED, CANCELLED, FINISHED, Ending
from sparetime.claude.session.live_run import LiveRun
from sparetime.errors import SparetimeError
from sparetime.model.run import Runner
from sparetime.model.transitions import RULES
from sparetime.queue.drafts import Draft
from sparetime.runner.context import runner_context
from sparetime.runner.settle import release, settle
from sparetime.scheduling.admission import Offer
from sparetime.store.tables.task_lists import Filter

ENDINGS = (
    FINISHED,
    FINISHED,
    CANCELLED,
    ASKED,
    Ending("fail", "api_error", "No."),
    Ending("pause", "capacity"),
)


def act(queue, world, rng):
    tasks = queue.listing.page(Filter(archived=None), None)
    some = [str(task.id) for task in rng.sample(tasks, min(len(tasks), 2))] or ["1"]
    id, runs = some[0], queue.store.runs.live()

    def add():
        folder, start = world.folder(rng.choice("abc")), rng.choice(("now", "spare", "manual"))
        parents = some[1:] if rng.random() < 0.3 else []
        draft = Draft(str(folder), "work", start=start, depends_on=parents, retries=rng.randrange(2))
        queue.intake.add(draft, state="proposed" if rng.random() < 0.2 else "pending")

    def admit():
        queue.store.runners.announce(Runner("test", *queue.machine.site, 2, True, queue.now()))
        if run := queue.admission.admit(Offer("test", on_reserve=True)):
            task = queue.store.tasks.get(run.task_id)
            assert not task.quarantined
            assert all(parent.met for parent in queue.store.dependencies.parents(task.id))
            for message in queue.store.messages.undelivered(task.id):
                queue.store.messages.delivered(message.id, "uuid")

    def end(run):
        if (ending := rng.choice(ENDINGS)) == ASKED:
            queue.store.asks.open(run.task_id, "permission", "ls", tool="Bash", signature="ls")
        settle(LiveRun(runner_context(queue, mark="test/", patient=False), run.id), ending)

    simple = (
        queue.steering.approve,
        queue.steering.reorder,
        queue.steering.start,
        queue.steering.cancel,
        queue.steering.retry,
        queue.claims.begin,
        queue.claims.park,
        queue.archive.archive,
        queue.archive.unarchive,
    )
    choices = [
        *[add, admit] * 3,
        *(lambda run=run: end(run) for run in runs * 3),
        *(lambda run=run: release(queue.store, queue.workspaces, run) for run in runs[:1]),
        *(
            lambda operation=operation: operation(id)
            for operation in (*simple, queue.archive.quarantine, queue.archive.restore)
        ),
        lambda: queue.steering.send(id, "more"),
        lambda: queue.steering.answer(id, rng.choice(("allow", "deny"))),
        lambda: queue.claims.conclude(id, rng.choice(("finish", "fail"))),
        lambda: queue.intake.edit(id, {"depends_on": some[1:]}),
        lambda: queue.store.runs.current(int(id)) or queue.archive.remove(id),
    ]
    cursor = queue.store.history.cursor()
    try:
        rng.choice(choices)()
    except SparetimeError:
        assert queue.store.history.cursor() == cursor  # a refusal changes nothing


def check(queue, world):
    runs = queue.store.runs.live()
    assert len(runs) <= queue.machine.config.slots
    assert len({run.folder for run in runs}) == len(runs)
    for wanted in (Filter(), Filter(archived=True), Filter(project=str(world.folder("a")))):
        listed = Counter(row.state for row in queue.listing.page(wanted, None))
        assert Counter(queue.listing.counts(wanted)) == listed
    rows = queue.listing.page(Filter(archived=None), None)
    waits_for = {row.id: [parent.id for parent in queue.store.dependencies.parents(row.id)] for row in rows}
    TopologicalSorter(waits_for).prepare()  # which refuses a cycle
    for row in rows:
        task = queue.store.tasks.get(row.id)
        assert (task.state == "running") == bool(task.claimed_by or queue.store.runs.current(task.id))
        assert (task.state == "pending") == bool(row.waiting_for)
        parents = queue.store.dependencies.parents(task.id)
        assert task.blockers == sum(not parent.met for parent in parents)
        assert all(parent.met == (parent.state == "done") for parent in parents if parent.state)
        assert task.state in ("running", "unfinished") or not queue.store.asks.waiting(task.id)
        events = queue.store.history.of_task(task.id)
        if events[0].state == "proposed" and "approve" not in (event.kind for event in events):
            assert not task.started_at
            assert task.state != "pending"
        assert not (task.archived and task.state == "pending")


@pytest.mark.parametrize("seed", range(3))
def test_random_operations_keep_the_rules(queue, world, clock, seed):
    rng = random.Random(seed)
    for step in range(300):
        act(queue, world, rng)
        clock.now += rng.choice((0, 1, 60))
        if step % 10 == 9:
            check(queue, world)

    states = {}
    for event in queue.store.history.since(0, 10_000):
        if event.state and event.kind != "add":
            rule = RULES[event.kind]
            assert states[event.task_id] in rule.sources
            assert rule.target in (None, event.state) or (rule.target, event.state) == ("pending", "proposed")
            assert event.actor in rule.roles
        states[event.task_id] = event.state or states.get(event.task_id)
    assert all(states[row.id] == row.state for row in queue.listing.page(Filter(archived=None), None))
    assert len(set(states.values())) >= 4
