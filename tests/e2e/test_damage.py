"""A damaged file of the user's or of the runner's keeps nobody from stopping work, or from going on."""

import sqlite3
from contextlib import closing

from tests.support.world import bash, script, until


def test_a_typo_in_the_config_leaves_the_user_able_to_look_and_to_stop(world):
    notes = world.folder()
    world.runner()
    id = world.add(notes, script(bash("touch began; sleep 60")), "--now")
    until((notes / "began").exists)
    world.configure("slot = 3")

    for command in (("ls",), ("show", id), ("status",), ("logs", id), ("pause",), ("cancel", id)):
        assert "Did you mean slots?" in world.cli(*command).stderr
    assert (world.task(id).state, world.json("status")["state"]) == ("cancelled", "held")
    for command in (("add", notes, "More"), ("run", "--once")):
        assert "Did you mean slots?" in world.cli(*command, code=2).stderr


def test_a_runner_replaces_a_damaged_checkpoint_file_and_doctor_names_it(world):
    notes, runner = world.folder(), world.runner()
    slowly = bash("touch ended") | {"sleep": 2}  # or the killed runner's agent could use up the script
    id = world.add(notes, script(bash("touch began; sleep 60"), slowly), "--now")
    until((notes / "began").exists)
    runner.kill()
    until(lambda: not world.agents())
    (checkpoints,) = (world.data / "run").glob("*.dbos")
    for file in checkpoints.parent.glob("*.dbos*"):
        file.write_bytes(b"not a database" * 1000)

    (store,) = (each for each in world.json("doctor", code=1) if each["name"] == "store")
    assert (store["ok"], f"{checkpoints} is damaged" in store["detail"]) == (False, True)
    assert "is damaged, and is replaced" in world.cli("run", "--once").stderr
    assert (world.task(id).state, (notes / "ended").exists()) == ("done", True)


def test_a_run_that_has_lost_its_last_checkpoints_finishes_its_turn(world):
    """As after a power cut: they end where a first turn did, and the agent is in a second."""
    world.stub("""
        if START == 2:
            prompt(); init(); reply(); hang()
        open("whole" if START == 3 else "half", "w").close()
        succeed()
    """)
    notes, runner = world.folder(), world.runner()
    id = world.add(notes, "work", "--now", "--check", "test ! -e half || test -e whole || test -e mid")
    until(lambda: len(world.stub_starts()) == 2 and world.task(id).conversation.mid_turn)
    runner.kill()
    until(lambda: not world.agents())
    (notes / "mid").touch()
    (file,) = (world.data / "run").glob("*.dbos")
    with closing(sqlite3.connect(file)) as checkpoints, checkpoints:
        assert (
            checkpoints.execute("DELETE FROM operation_outputs WHERE function_name = 'check'").rowcount == 1
        )

    world.cli("run", "--once")

    assert (world.task(id).state, (notes / "whole").exists()) == ("done", True)
