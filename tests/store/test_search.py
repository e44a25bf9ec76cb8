"""The text index finds what reading every task would, on each database."""

import random
import sqlite3

import pytest

from benchmarks.fill import fill
from sparetime.errors import Unavailable
from sparetime.model.actor import OPERATOR
from sparetime.store.tables.search import TOO_MANY_RUNS
from sparetime.store.tables.task_lists import FEW, Filter
from tests.store.released import load_format_1

WORDS = (
    *(
        "cart",
        "ART",
        "validateSignup",
        "signup",
        "ui",
        "zq",
        "12",
        "123",
        "éclair",
        "Éclair",
        "购物车",
        "购物",
    ),
    *("Q", "É", "车", "e", '"'),
    *('say"so', "a_b", "100%", "NEAR(", "src/app.py", "col:umn", "*", "back\\slash", "🙂🙂🙂"),
)


def found(queue, text, **filter):
    return [row.id for row in queue.listing.page(Filter(text=text, **filter), None)]


def test_any_search_after_any_changes_finds_exactly_the_tasks_with_its_words(queue):
    rng, tasks = random.Random(3), queue.store.tasks
    fill(queue, 2 * FEW)
    ids = list(range(2 * FEW, 0, -1))
    with queue.store.write():
        for _ in range(300):
            field = rng.choice(("title", "tags", "prompt", "result"))
            tasks.update(rng.choice(ids), **{field: " ".join(rng.sample(WORDS, 3))})
        for _ in range(20):
            tasks.delete(tasks.get(ids.pop(rng.randrange(len(ids)))), OPERATOR)
    stored = list(map(tasks.get, ids))

    for text in (*WORDS, "test", "zebra", *(" ".join(rng.sample((*WORDS, "test"), 2)) for _ in range(20))):
        wanted = [
            task
            for task in stored
            if all(
                word in f"{task.id} {task.title} {task.tags} {task.prompt} {task.result or ''}".lower()
                for word in text.lower().split()
            )
        ]
        assert found(queue, text) == [task.id for task in wanted], text
        for state in ("done", "failed"):
            assert found(queue, text, states=[state]) == [task.id for task in wanted if task.state == state]
        pending = {task.id for task in wanted if task.state == "pending"}
        assert {row.id for row in queue.listing.line(Filter(text=text), None)} == pending
        assert sum(queue.listing.counts(Filter(text=text)).values()) == len(wanted)
    if queue.store.db.shared:
        assert queue.store.db.row("SELECT 1 FROM pg_indexes WHERE indexname = 'task_words_by_trigram'")


def test_a_short_word_is_found_at_the_very_end_and_in_any_surroundings(queue):
    fill(queue, 2 * FEW)
    queue.store.tasks.update(1, result="It ends in ZQ")
    with queue.store.write():
        for id in range(2, 2 + TOO_MANY_RUNS[2]):
            queue.store.tasks.update(id, title=f"购物{chr(0x4E00 + id)}")
    assert [found(queue, text) for text in ("zq", "Q", "zq in", "qz")] == [[1], [1], [1], []]
    assert len(found(queue, "购物")) == TOO_MANY_RUNS[2]


def test_a_number_sign_names_one_task(queue):
    fill(queue, 130, prompt="Like #12, but quicker")
    assert [found(queue, text) for text in ("#12", "#12 ", " #12 quicker")] == [[12]] * 3
    assert [found(queue, text) for text in ("#12 slower", "#999", "#3 #7")] == [[], [], [7, 3]]


def test_the_tasks_of_an_upgraded_store_are_found(any_world):
    load_format_1(any_world, "1.sql")
    task = any_world.task(1)
    assert 1 in found(any_world.core, task.title, archived=None)
    assert 1 in found(any_world.core, (task.result or task.prompt)[-1], archived=None)


def test_an_old_sqlite_is_named_before_anything_is_made(world, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    with pytest.raises(Unavailable, match=r"is version 3\.31\.1, and Sparetime needs 3\.35 or later"):
        world.queue()
    assert not (world.data / "sparetime.db").exists()
