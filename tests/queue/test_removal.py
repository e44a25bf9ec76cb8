"""What `remove` leaves behind."""

import random

from sparetime.queue.drafts import Draft
from tests.store.released import contents
from tests.support.world import bash, say, script


def stored_bytes(world):
    return b"".join(path.read_bytes() for path in world.data.rglob("*") if path.is_file())


def test_a_removed_task_leaves_no_row_and_no_word_but_its_cost_counts_today(any_world):
    world = any_world
    world.configure("daily_budget_usd = 10")
    kept = world.add(world.folder(), "Stays", "--manual")
    task = world.do(world.folder(), "marzipan " + script(bash("echo marzipan"), say("It is marzipan.")))
    assert "marzipan" in repr(contents(world.store.db))
    left = world.core.capacity.budget_left()

    world.cli("remove", task["id"], "--force")

    assert "marzipan" not in repr(contents(world.store.db))
    assert b"marzipan" not in stored_bytes(world)
    assert world.store.runs.of_task(int(task["id"])) == []
    assert [event.kind for event in world.store.history.of_task(int(task["id"]))] == ["remove"]
    assert world.core.capacity.budget_left() == left < 10
    assert "Stays" in world.cli("logs", kept).stdout


def test_no_scrap_of_a_removed_transcript_stays_between_the_rows_of_others(world):
    chance, folder = random.Random(1), str(world.folder())
    ids = [world.core.intake.add(Draft(folder, f"word{number}x")).task.id for number in range(60)]
    with world.store.write():
        for step in range(1800):
            number = min(59, step // 30 + chance.randrange(3))
            text = f"word{number}x " * chance.choice([3, 10, 50, 400])
            world.store.transcript.append(ids[number], "text", text=text)
    removed = chance.sample(range(60), 30)

    for number in removed:
        world.core.archive.remove(ids[number])

    stored = stored_bytes(world)
    assert {number for number in range(60) if f"word{number}x".encode() not in stored} == set(removed)
