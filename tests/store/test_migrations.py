"""The migration runner, with the real migrations and with trial ones."""

import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from sparetime.errors import Unavailable
from sparetime.queue.drafts import Draft
from sparetime.store.migrate import MIGRATIONS, migrate, version
from tests.store.released import connect, contents, empty_format_1, load_format_1

REBUILD = """
    -- A comment; with a semicolon.
    CREATE TABLE new_tasks (id SERIAL_KEY, title TEXT NOT NULL CHECK (title <> ';--'));
    INSERT INTO new_tasks SELECT id, title FROM tasks;
    DROP TABLE tasks;
    ALTER TABLE new_tasks RENAME TO tasks
"""


def with_trial(world, steps):
    """A folder of the real migrations, and one more that has these steps."""
    folder = shutil.copytree(MIGRATIONS, world.root / "migrations")
    (folder / "0099_trial").mkdir()
    for name, text in steps.items():
        (folder / "0099_trial" / name).write_text(text)
    return folder


def schema(db):
    """All that a database declares, whatever the order of its columns and the names of its constraints."""
    if db.dialect == "postgres":
        queries = (
            "SELECT table_name, column_name, data_type, is_nullable, column_default, generation_expression,"
            " is_identity FROM information_schema.columns WHERE table_schema = 'public'",
            "SELECT CAST(CAST(conrelid AS regclass) AS TEXT), pg_get_constraintdef(oid) FROM pg_constraint"
            " WHERE connamespace = CAST('public' AS regnamespace)",
            "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'",
            "SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal",
        )
        return {row for query in queries for row in db.rows(query)}
    declared = set()
    for kind, name, sql in db.rows("SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL"):
        sql = " ".join(re.sub(r"--.*", "", sql).replace('"', "").split())
        declared |= {(name, part) for part in (_definitions(sql) if kind == "table" else [sql])}
    return declared


def _definitions(create_table):
    depth, part = 0, ""
    for char in create_table.partition("(")[2]:
        depth += (char == "(") - (char == ")")
        if depth < 0 or (char, depth) == (",", 0):
            yield part.strip()
            part = ""
        else:
            part += char


def test_replaying_the_migrations_gives_the_schema_of_a_fresh_store(any_world, request):
    fresh = schema(any_world.store.db)
    any_world.env["SPARETIME_HOME"] = str(any_world.folder("older/run").parent)
    if any_world.store.db.shared:
        any_world.env["SPARETIME_DATABASE_URL"] = request.getfixturevalue("cluster").new_database()
    empty_format_1(any_world)
    assert schema(any_world.queue().store.db) == fresh
    assert len(fresh) > 200


def test_a_rebuilt_table_keeps_the_rows_that_refer_to_it_and_never_reuses_an_id(world):
    load_format_1(world, "1.sql")
    queue, db = world.core, world.store.db
    removed = queue.archive.remove(queue.intake.add(Draft(str(world.folder()), "A mistake")).task.id)
    before = contents(db)
    migrate(db, list, with_trial(world, {"1_rebuild.sql": REBUILD}))
    after = contents(db)
    assert db.column("SELECT name FROM pragma_table_info('tasks')") == ["id", "title"]
    assert {table for table in before if before[table] != after[table]} == {"tasks", "migrations"}
    assert all(after[table] for table in ("entries", "messages", "task_keys", "patches"))
    assert db.insert("tasks", title="New") == removed.id + 1
    assert db.value("PRAGMA foreign_keys") == 1


def test_steps_run_in_order_for_their_own_database_and_may_be_python(any_world):
    db = any_world.store.db
    steps = {
        "1_both.sql": "CREATE TABLE trial (said TEXT); INSERT INTO trial VALUES ('100%; :both')",
        "2_one.sqlite.sql": "UPDATE trial SET said = said || ' sqlite'",
        "2_one.postgres.sql": "UPDATE trial SET said = said || ' postgres'",
        "3_data.py": "def run(db):\n    db.rows('UPDATE trial SET said = said || :more', more=' data')",
    }
    migrate(db, list, with_trial(any_world, steps))
    assert db.value("SELECT said FROM trial") == f"100%; :both {db.dialect} data"


@pytest.mark.parametrize(
    "sql", ["UPDATE entries SET task_id = 999", "DELETE FROM entries; SELECT no_such_thing"]
)
def test_a_migration_that_fails_or_breaks_a_foreign_key_changes_nothing(any_world, sql):
    load_format_1(any_world, "1.sql")
    db = any_world.store.db
    before = contents(db)
    with pytest.raises(Unavailable, match="Nothing was changed"):
        migrate(db, list, with_trial(any_world, {"1.sql": sql}))
    assert contents(db) == before


def test_a_kill_in_mid_migration_loses_nothing_and_the_old_file_is_kept(any_world):
    load_format_1(any_world, "1.sql")
    before = contents(db := connect(any_world))
    folder = with_trial(any_world, {"1.py": "import os\ndef run(db):\n    os.kill(os.getpid(), 9)"})
    program = (
        "import sys, pathlib; from sparetime.core import Queue; from sparetime.store.migrate import migrate;"
        "migrate.__defaults__ = (pathlib.Path(sys.argv[1]),); Queue()"
    )
    assert subprocess.call([sys.executable, "-c", program, folder], env=any_world.env) == -signal.SIGKILL
    assert (version(db), contents(db)) == (1, before)

    assert len(any_world.json("ls", "--all")) == len(before["tasks"])
    if not db.shared:
        copy = any_world.data / "sparetime.db.format-1"
        with closing(sqlite3.connect(copy)) as kept:
            assert set(kept.execute("SELECT * FROM tasks")) == set(before["tasks"])
        assert os.stat(copy).st_mode & 0o777 == 0o600


def test_the_store_is_not_changed_under_a_live_runner_of_the_older_version(any_world):
    load_format_1(any_world, "1.sql")
    db = connect(any_world)
    with db.write():
        db.rows("UPDATE runners SET seen_at = :now", now=db.now())
    assert "an earlier Sparetime is using it on laptop" in any_world.cli("ls", code=1).stderr
    assert version(db) == 1
    (any_world.data / "run" / f"{db.value('SELECT name FROM runners')}.seat").touch()  # which nobody locks
    assert any_world.json("ls")
