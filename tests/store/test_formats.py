"""What a released version stored opens, whole, in this one."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sparetime.model.states import State
from tests.store.released import connect, contents, fixture, load_format_1


@pytest.fixture(params=["sqlite", "postgres"])
def load(world, request):
    def load_dump(name):
        with closing(sqlite3.connect(world.data / "sparetime.db")) as connection:
            connection.executescript((Path(__file__).parents[1] / "formats" / name).read_text())
        if request.param == "postgres":
            world.env["SPARETIME_DATABASE_URL"] = request.getfixturevalue("cluster").new_database()
            world.cli("transfer")

    return load_dump


def test_format_2_opens_whole(world, load):
    load("2.sql")

    reviewed, asking, merged, undone, conflicting, _, second, series = (
        world.json("show", id) for id in range(1, 9)
    )

    assert (reviewed["checks"]["status"], reviewed["tags"]) == ("passed", ["api"])
    assert [finding["text"] for finding in reviewed["opinion"]["findings"]] == ["It takes a lone @."]
    assert [ask["tool"] for ask in reviewed["went_without"]] == ["WebSearch"]
    assert "Write: signup.py" in world.cli("logs", 1).stdout
    assert (asking["reason"], asking["ask"]["kind"]) == ("checkpoint", "question")
    assert (merged["reason"], len(merged["landing"]["commit"])) == ("merged", 40)
    assert (undone["state"], undone["reason"]) == ("cancelled", "undone")
    assert conflicting["landing"]["problem"]["kind"] == "conflict"
    assert (second["depends_on"], second["finish_by"]) == (["6"], 4070941200)
    assert (series["every"], series["level"]) == ("0 3 * * 1", "observer")
    assert [row["id"] for row in world.json("ls", "--all", "--search", "café")] == ["3"]
    assert ("docs", "/srv/shop") in [(chore["name"], chore["dir"]) for chore in world.json("chores")]
    assert world.json("status")["state"] == "held"
    assert world.json("usage", "--days", 100_000)["history"][0]["seven_day"] == 0.1
    assert world.add(world.folder(), "New work") == "10"


def test_format_1_opens_whole(world, load):
    load("1.sql")

    done, asking, dependant, series, proposed = (world.json("show", id) for id in (1, 2, 3, 4, 6))

    assert (done["state"], done["result"], done["tags"]) == ("done", "Signup is validated.", ["api", "bug"])
    assert (done["files_changed"], done["report"]["learned"]) == (1, ["Addresses are lower case."])
    assert world.json("show", done["session_id"])["id"] == "1"
    assert "Write: signup.py" in world.cli("logs", 1).stdout
    assert (asking["reason"], asking["ask"]["text"]) == ("permission", "echo restarted")
    assert [message.text for message in world.store.messages.undelivered(2)] == [
        "Mind the sessions: café is live"
    ]
    assert (dependant["depends_on"], dependant["waiting_for"]) == (["1", "2"], "Task 2 (unfinished).")
    assert (series["every"], series["level"]) == ("0 3 * * 1", "observer")
    assert (proposed["state"], proposed["agent"]) == ("proposed", "developer")
    assert [rule["signature"] for rule in world.json("rules")] == ["echo cleared [outside the sandbox]"]
    assert world.json("status")["state"] == "held"
    assert world.json("usage", "--days", 100_000)["history"][0]["seven_day"] == 0.1
    assert world.add(world.folder(), "New work") == "7"


def test_a_format_1_queue_in_every_state_upgrades_and_goes_on(any_world):
    world = any_world
    load_format_1(world, "1-every-state.sql")
    for name in ("asking", "paused", "notes", "shop"):
        world.folder(name)
    before = contents(connect(world))

    def steady(rows):
        """But for the countdown in what a task waits for."""
        return [row | {"waiting_for": (row["waiting_for"] or "").partition(" (in ")[0]} for row in rows]

    listed = json.loads(fixture(world, "1-every-state.json"))
    assert steady(world.json("ls", "--all")) == steady(listed)
    assert {row["state"] for row in listed} == set(State)
    after = contents(world.store.db)
    for table in before.keys() - {"migrations", "memos"}:
        assert len(after[table]) == len(before[table]), table
    for table in ("events", "entries", "messages", "asks", "runs", "task_keys", "patches", "dependencies"):
        assert all(old == new[: len(old)] for old, new in zip(before[table], after[table], strict=True))

    ids = {row["title"]: row["id"] for row in listed}
    assert world.json("show", ids["Merged"])["landing"]["state"] == "merged"
    assert world.json("send", ids["Turned down"], "No, do not do this")["state"] == "proposed"
    assert world.task(ids["Paused"]).agent_status == "in-progress"
    world.cli("answer", ids["Asking"], "PostgreSQL")
    world.cli("run", "--once")
    assert [world.task(ids[title]).state for title in ("Asking", "Paused")] == ["done", "done"]
    assert any("PostgreSQL" in world.heard(index) for index in (0, -1))
