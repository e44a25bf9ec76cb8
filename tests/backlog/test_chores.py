"""Standing chores and repeats: when they run, what they are told, and when they wait for review."""

import random
import time

import pytest

from sparetime.backlog.chores import files
from sparetime.capacity.windows import five_hour, week
from sparetime.demo.scripts import verdict
from sparetime.errors import Invalid
from sparetime.model.actor import RUNNER
from sparetime.model.transitions import Transition
from sparetime.queue.drafts import Draft
from tests.landing.kit import running
from tests.support.world import call, git, report, script, until, write

HOUR, DAY = 3600, 86400


def read_plan(queue, week_used=0.1, resets_in=3 * HOUR):
    now = queue.now()
    queue.capacity.readings().record(
        "usage", (five_hour(0.1, now + 4 * HOUR), week(week_used, now + resets_in))
    )


def waiting_for(queue):
    return queue.chores.waiting_for(queue.chores.statuses()[0])


def run_next(queue, changes, summary="Done."):
    read_plan(queue)
    task = queue.chores.queue_next()
    assert task, waiting_for(queue)
    with running(queue, task.id, summary) as agent:
        agent.write(changes)
    return task


def test_a_night_runs_a_checklist_in_order_and_then_chores_up_to_the_cap(world):
    world.configure("slots = 1")
    world.model.plan.seven_day_reset = time.time() + 20 * HOUR
    own = "---\nrest: 1 hour\n---\n" + script(write("tidy.txt", "x"), report("Tidied."))
    repos = [
        world.repo(name, {".agent/chores/tidy.md": own, "app.py": ""}) for name in ("shop", "blog", "api")
    ]
    items = [
        script(write(f"{n}.txt", "x"), about=f"- [ ] Item {n}").replace("\n\n", "\n  ") for n in range(15)
    ]
    world.model.scripts |= {
        "Give your verdict": [verdict("Sound.")],
        "no test covers": [write("test_app.py", "")],
    }
    world.cli("add", repos[0], "--from", "-", stdin="\n".join(items))
    for repo in repos:
        world.cli("chores", "add", repo, "tidy", "tests")

    world.runner()
    until(lambda: world.store.tasks.find(20), timeout=150)
    world.reaches(20, "done")

    tasks = [world.task(run.task_id) for run in sorted(world.store.runs.since(0))]
    assert [task.title for task in tasks[:15]] == [f"Item {n}" for n in range(15)]
    chores = [(str(repo), name) for repo in repos for name in ("tidy", "tests")]
    assert [(task.dir, task.chore) for task in tasks[15:]] == chores[:5]
    assert "Chores stop at 5" in world.json("chores")[5]["waiting_for"]
    digest = world.cli("digest").stdout
    assert "Chores" in digest
    assert "Tidied." in digest

    assert "20 of 20 landed" in world.cli("merge", "--all").stdout
    assert len(git(repos[0], "ls-files").split()) == 2 + 15 + 2
    last = until(lambda: world.store.tasks.find(21))
    assert (last.dir, last.chore) == chores[5]


def test_a_chore_waits_for_an_empty_queue_expiring_capacity_review_and_its_rest(queue, any_world, clock):
    shop = any_world.repo()
    read_plan(queue, resets_in=6 * DAY)
    queue.chores.add(str(shop), ["Dead_Code"])
    assert (queue.chores.queue_next(), waiting_for(queue)) == (None, "Capacity that would otherwise expire.")

    clock.now += 6 * DAY - 3 * HOUR
    read_plan(queue)
    mine = queue.intake.add(Draft(str(shop), "Mine")).task
    assert (queue.chores.queue_next(), waiting_for(queue)) == (None, "An empty queue. Other tasks go first.")
    queue.intake.edit(mine.id, {"due": "in 2h"})
    assert (queue.chores.queue_next(), "due within a day" in waiting_for(queue)) == (None, True)
    queue.steering.cancel(mine.id)
    first = run_next(queue, {"old.py": "x"}, "Removed the old cache.")
    assert (first.level, first.second_opinion, first.may_ask) == ("craftsman", 1, 0)
    assert "one small change or none" in first.prompt

    clock.now += 28 * DAY
    read_plan(queue)
    assert (queue.chores.queue_next(), waiting_for(queue)) == (None, f"Your review of task {first.id}.")
    rests = []
    task = first
    for settle in (queue.review.discard, queue.review.discard, queue.merges.merge):
        settle(task.id)
        assert "The end of its rest" in waiting_for(queue)
        rests.append((queue.chores.statuses()[0].rests_until - clock.now) / DAY)
        clock.now += rests[-1] * DAY
        task = run_next(queue, {f"{len(rests)}.py": "x"})
    assert rests == [14, 28, 7]
    assert "- Discarded: Removed the old cache." in task.prompt
    assert "- Merged: Done." in task.prompt


def test_whatever_the_user_does_chores_keep_to_the_cap_and_never_pile_up(world, clock):
    queue, chance = world.queue(clock), random.Random(17)
    tasks, made, capped = queue.store.tasks, [], 0
    for name in ("shop", "blog"):
        queue.chores.add(str(world.repo(name)), ["tests", "docs", "bugs", "lint"])
    for _ in range(60):
        clock.now += 7 * DAY
        read_plan(queue)
        waiting = [task for task in tasks.all_of(made) if task.awaits_review and not task.archived]
        task = queue.chores.queue_next()
        if len(waiting) == 5:
            capped += 1
            assert task is None
        if task:
            assert (task.dir, task.chore) not in [(each.dir, each.chore) for each in waiting]
            assert queue.chores.queue_next() is None
            made.append(tasks.transition(task.id, Transition.RUN, RUNNER).id)
            ending = chance.choice([Transition.FINISH, Transition.FAIL])
            tasks.transition(task.id, ending, RUNNER, files_changed=chance.choice([0, 1, 1]))
        if waiting and chance.random() < 0.4:
            chance.choice([queue.review.discard, queue.archive.archive, queue.archive.remove])(waiting[0].id)
    assert capped > 3
    assert len(made) > 20


def test_what_a_chore_queues_waits_for_approval(world):
    queue = world.core
    queue.chores.add(str(world.repo()), ["tests"])
    read_plan(queue)
    world.model.scripts["no test covers"] = [call("mcp__sparetime__queue_task", prompt="Test the rest")]
    world.cli("run", "--once")
    assert (world.task(2).state, world.task(2).detail) == ("proposed", "It comes from a chore.")


def test_a_repeat_waits_until_its_last_result_is_reviewed(queue, any_world, clock):
    first = queue.intake.add(Draft(str(any_world.repo()), "Tidy", every="hour", start="now", check="")).task
    clock.now += HOUR
    with running(queue, first.id) as agent:
        agent.write({"a.txt": "x"})
        clock.now += HOUR
        assert queue.admission.peek() is None
    second = queue.store.tasks.get(first.id + 1)
    assert queue.admission.peek() is None
    assert f"review of task {first.id}" in queue.listing.waiting_for(second)

    queue.merges.merge(first.id)
    assert queue.admission.peek().id == second.id
    with running(queue, second.id) as agent:
        agent.write({"b.txt": "x"})
    queue.steering.start(second.id + 1)  # the user's own start does not wait
    assert queue.admission.peek().id == second.id + 1


def test_chores_are_listed_fitted_used_once_and_removed(world):
    bold = "\ufeff---\r\nLevel: 'Deployer'\r\nrest: weekly\r\nfits: [*.rs]\r\n---\r\nShip it.\r\n"
    shop = world.repo(files={"README.md": "", "src/app.py": "", ".agent/chores/Ship It.md": bold})
    built_in = world.json("chores")
    assert len(built_in) >= 10
    assert all(each["about"] and each["level"] and not each["added"] for each in built_in)
    assert "Choose from:" in world.cli("chores", "add", shop, "tests", "nonsense", code=1).stderr
    assert "no git commit" in world.cli("chores", "add", world.folder(), "tests", code=2).stderr

    fitted = {each["name"] for each in world.json("chores", "add", shop)}
    assert {"tests", "docs", "bugs"} <= fitted
    assert fitted.isdisjoint({"dependencies", "types", "ship-it"})
    assert set(world.json("chores", "remove", shop)["removed"]) == fitted

    for _ in range(2):
        [task] = world.json("add", shop, "Only the cart.", "--chore", "ship-it")
    assert (task["id"], task["level"], task["second_opinion"], task["chore"]) == (
        "2",
        "craftsman",
        True,
        None,
    )
    assert task["prompt"].startswith("Ship it.\n\nOnly the cart.")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("---\ntitle: A\nrest: 3\n---\nWork", "line 3: rest must be an hour or more"),
        ("---\nlevle: observer\n---\nWork", "line 2: write `NAME: VALUE`"),
        ("---\nlevel: observer\nWork", "its settings have no end"),
        ("---\nlevel: observer\n---\n", "has no prompt"),
    ],
)
def test_a_mistake_in_a_chores_file_is_named(tmp_path, text, said):
    (tmp_path / "mine.md").write_text(text)
    with pytest.raises(Invalid, match=said):
        files.read_chore("mine", tmp_path / "mine.md")
