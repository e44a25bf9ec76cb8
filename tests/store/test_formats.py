"""What a released version stored opens, whole, in this one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_format_1_opens_whole(world, request, database):
    with closing(sqlite3.connect(world.data / "sparetime.db")) as connection:
        connection.executescript((Path(__file__).parents[1] / "formats/1.sql").read_text())
    if database == "postgres":
        world.env["SPARETIME_DATABASE_URL"] = request.getfixturevalue("cluster").new_database()
        world.cli("transfer")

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
