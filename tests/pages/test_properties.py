"""Whatever a page and a runner do, in any order, on each database. The runner's moves are played here."""

import json
import random
from contextlib import suppress
from itertools import product

import pytest

from benchmarks.fill import fill
from sparetime.errors import Conflict, NotFound
from sparetime.model.actor import RUNNER
from sparetime.pages.apps import Apps
from sparetime.pages.calls import MOST_WAITING, Calls, Spec
from sparetime.pages.watch import Watch
from sparetime.queue.drafts import Draft
from sparetime.sandbox.levels import granted
from sparetime.scheduling.admission import Offer


@pytest.fixture
def calls(queue, any_world):
    (page := any_world.folder("app") / "index.html").touch()
    return Calls(queue, Apps(queue.store, queue.machine).register(page, everything=True))


def create(calls, mode="default", takes_turns=True, due=None):
    return calls.create(Spec("Tidy up", "index.html", None, mode, due, None, takes_turns, {}))


def end(queue, run, move):
    with queue.store.write():
        queue.store.runs.end(run.id, move, None)
        queue.store.tasks.transition(run.task_id, move, RUNNER, briefed=True, resumable=True)
        for message in queue.store.messages.undelivered(run.task_id):
            queue.store.messages.delivered(message.id, "sent")


def test_a_watcher_keeps_the_list_and_the_line_foretells_admission(queue, calls, clock):
    rng, watch, kept, ids = random.Random(1), Watch(), {}, [str(create(calls).id)]
    for _ in range(80):
        clock.now += 1
        key, live = rng.choice(ids), queue.store.runs.live()
        idle = queue.store.tasks.get(key).state != "running"  # nothing here would stop an agent
        with suppress(Conflict, NotFound):
            match rng.randrange(9):
                case 0 | 1:
                    due = rng.choice([None, None, (clock.now + 3) * 1000])
                    ids.append(str(create(calls, takes_turns=rng.random() < 0.8, due=due).id))
                case 2:
                    calls.send(key, "More", {})
                case 3 if idle:
                    rng.choice([calls.cancel, calls.archive, calls.unarchive, calls.delete])(key)
                case 4:
                    calls.mark_read(key, None)
                case 5:
                    calls.set_queue(rng.random() < 0.7)
                case 6 | 7 if live:
                    end(queue, rng.choice(live), rng.choice(["finish", "fail"]))
                case _:
                    rows = calls.listed("app", ["upcoming", "queued", "in_progress"], False, None, None)
                    waiting = [(row, queue.store.tasks.get(row.id)) for row in rows if not row.position]
                    foretold = {
                        row.id for row, task in waiting if task.state == "pending" and not task.not_before
                    }
                    assert {
                        run.task_id for run in iter(lambda: queue.admission.admit(Offer("r")), None)
                    } == foretold

        if change := watch.news(calls, {"one": "app"}).get("one"):
            kept = {key: row for key, row in kept.items() if key not in change.gone}
            kept |= {row.key: json.loads(row.json) for row in change.rows}
        assert kept == {row.key: json.loads(row.json) for row in calls.listed("app", (), True, None, None)}


def test_no_task_gives_a_pages_message_more_than_a_page_could_have_asked_for(queue, calls):
    levels = queue.machine.config.levels
    for level, extra, mode in product(levels, ([], ["net_full"]), ("auto", "ask", "plan")):
        draft = Draft(calls.app.folder, "Theirs", level=level, add_caps=extra, mode=mode, start="now")
        before = queue.intake.add(draft, plan_approved=mode == "plan").task
        end(queue, queue.admission.admit(Offer("r")), "finish")
        calls.send(str(before.id), "Mine", {})
        after = queue.steering.cancel(before.id)
        assert (
            granted(after, queue.machine.config.levels) - {"run_shell_readonly"}
            == granted(before, queue.machine.config.levels) & levels["craftsman"]
        )
        assert after.mode == "ask" or after.planning


def test_a_page_keeps_the_mode_that_it_gave_its_own_task(queue, calls):
    task_id = create(calls, "auto").id
    end(queue, queue.admission.admit(Offer("r")), "finish")
    calls.send(str(task_id), "More", {})
    assert (queue.store.tasks.get(task_id).mode, queue.store.tasks.get(task_id).may_ask) == ("auto", 0)


def test_a_page_in_a_loop_is_refused(queue, calls):
    fill(queue, MOST_WAITING, state="pending", start="now")
    with pytest.raises(Conflict, match="waiting already"):
        create(calls)


@pytest.mark.parametrize("any_world", ["postgres"], indirect=True)
def test_postgresql_compiles_no_query(queue):
    """It took about a second to compile the one that reads a page's rows, at each call."""
    assert queue.store.db.value("SHOW jit") == "off"
