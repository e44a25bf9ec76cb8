"""Whatever a page and a runner do, in any order, on each database. The runner's moves are played here."""

import json
import random
from contextlib import suppress
from itertools import product

import pytest

from benchmarks.fill import fill
from sparetime.errors import Conflict, NotFound
from sparetime.pages.apps import Apps
from sparetime.pages.calls import MOST_WAITING, Calls, Spec
from sparetime.pages.watch import Watch
from sparetime.tasks.admission import Offer
from sparetime.tasks.drafts import Draft
from sparetime.tasks.episodes import granted
from sparetime.tasks.records import RUNNER


@pytest.fixture
def calls(queue, any_world):
    (page := any_world.folder("app") / "index.html").touch()
    return Calls(queue, Apps(queue).register(page, everything=True))


def create(calls, mode="default", takes_turns=True, due=None):
    return calls.create(Spec("Tidy up", "index.html", None, mode, due, takes_turns, {}))


def end(queue, run, move):
    with queue.db.write():
        queue.runs.end(run.id, move, None)
        queue.tasks.move(run.task_id, move, RUNNER, briefed=True, resumable=True)
        for message in queue.messages.undelivered(run.task_id):
            queue.messages.delivered(message.id, "sent")


def test_a_watcher_keeps_the_list_and_the_line_foretells_admission(queue, calls, clock):
    rng, watch, kept, ids = random.Random(1), Watch(), {}, [str(create(calls).id)]
    for _ in range(80):
        clock.now += 1
        key, live = rng.choice(ids), queue.runs.live()
        idle = queue.tasks.get(key).state != "running"  # nothing here would stop an agent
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
                    waiting = [(row, queue.tasks.get(row.id)) for row in rows if not row.position]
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
    levels = queue.config.levels
    for level, extra, mode in product(levels, ([], ["net_full"]), ("auto", "ask", "plan")):
        draft = Draft(calls.app.folder, "Theirs", level=level, add_caps=extra, mode=mode, start="now")
        before = queue.add(draft, plan_approved=mode == "plan").task
        end(queue, queue.admission.admit(Offer("r")), "finish")
        calls.send(str(before.id), "Mine", {})
        after = queue.cancel(before.id)
        assert granted(queue, after) - {"run_shell_readonly"} == granted(queue, before) & levels["craftsman"]
        assert after.mode == "ask" or after.planning


def test_a_page_keeps_the_mode_that_it_gave_its_own_task(queue, calls):
    task_id = create(calls, "auto").id
    end(queue, queue.admission.admit(Offer("r")), "finish")
    calls.send(str(task_id), "More", {})
    assert (queue.tasks.get(task_id).mode, queue.tasks.get(task_id).may_ask) == ("auto", 0)


def test_a_page_in_a_loop_is_refused(queue, calls):
    fill(queue, MOST_WAITING, state="pending", start="now")
    with pytest.raises(Conflict, match="waiting already"):
        create(calls)
