"""Several machines on one PostgreSQL."""

import pytest

from sparetime.capacity.windows import five_hour, week
from tests.long.fleet import Relay, hosts, weather_the_storm
from tests.support.postgres import Cluster
from tests.support.served import Served
from tests.support.world import bash, git, say, script, until, write


@pytest.mark.timeout(400)
def test_a_killed_host_a_partition_and_a_database_restart_lose_nothing(tmp_path):
    with Cluster() as own:
        assert len(weather_the_storm(tmp_path, own, Relay, tasks=16)["runs by host"]) == 3


def test_an_agent_is_stopped_when_the_database_is_lost_and_skips_no_step(world):
    notes = world.folder()
    with Cluster() as own:
        world.env["SPARETIME_DATABASE_URL"] = own.new_database()
        world.runner()
        steps = script(bash("touch one"), bash("touch two") | {"sleep": 4}, bash("touch three"))
        id = world.add(notes, steps, "--now")
        until(lambda: world.entries(id, "tool_result"))
        own.stop()
        until(lambda: not world.agents())
        own.start()

        world.reaches(id, "done")

    assert {path.name for path in notes.iterdir()} == {"one", "two", "three"}


def test_a_task_waits_for_its_host_and_is_steered_from_another(tmp_path, cluster):
    with hosts(tmp_path, cluster, Relay) as (laptop, ash, *_):
        shop, origin = laptop.repo(), laptop.folder("origin.git")
        git(origin, "init", "--bare")
        git(shop, "remote", "add", "origin", origin)
        git(shop, "push", "origin", "main")
        asks = bash("true", dangerouslyDisableSandbox=True)
        id = laptop.add(shop, script(write("a", "1\n"), asks, say("ok", sleep=60)), "--now", "--host", "ash")
        assert "host ash" in laptop.json("show", id)["waiting_for"]
        away = shop.rename(shop.with_name("elsewhere"))  # ash has no such folder, so it clones the remote

        ash.start("run")
        until(lambda: laptop.store.asks.waiting(int(id)))
        away.rename(shop)
        laptop.cli("answer", id, "--allow")
        until(lambda: len(laptop.entries(id, "tool_result")) == 2)
        with Served(laptop) as served:
            assert [(task["host"], task["state"]) for task in served.get("/api/tasks")["tasks"]] == [
                ("ash", "running")
            ]
            assert "tool_result" in served.http.get(f"/api/tasks/{id}/conversation").text
        assert "ash: up, 1 of 2 slots in use" in laptop.cli("status").stdout
        assert laptop.json("cancel", id)["state"] == "cancelled"
        assert laptop.json("send", id, script(bash("echo 2 >> a")), "--wait")["state"] == "done"
        assert "+1\n+2" in laptop.cli("diff", id).stdout
        with Served(laptop) as served:
            assert r"+1\n+2" in served.http.get(f"/api/tasks/{id}/diff").text

        child = laptop.do(shop, script(bash("cp a b")), "--depends-on", id)
        assert (child["host"], git(shop, "show", "sparetime/2:b")) == ("laptop", "1\n2")
        assert laptop.model.requests[0]["step"]["input"]["command"] == "cp a b"


def test_hosts_with_one_login_share_its_limits_and_others_do_not(tmp_path, cluster):
    with hosts(tmp_path, cluster, Relay) as (laptop, ash, birch, _):
        birch.configure('login = "work"')
        now = laptop.core.now()
        laptop.core.capacity.readings().record("run", [five_hour(1.0, now + 3600), week(0.4, now + 86400)])
        assert (ash.json("status")["state"], ash.json("usage")["seven_day"]["used"]) == ("held", 0.4)
        assert (birch.json("status")["state"], birch.json("usage")["seven_day"]) == ("chilling", None)


def test_host_any_needs_a_remote(world):
    assert "remote" in world.cli("add", world.repo(), "work", "--host", "any", code=2).stderr


def test_transfer_moves_a_sqlite_queue_into_postgresql_whole(world, cluster):
    shop = world.repo()
    world.do(shop, script(write("a", "1"), bash("true", dangerouslyDisableSandbox=True)), "--tag", "x")
    world.add(shop, "later", "--depends-on", 1)
    world.cli("remove", world.add(shop, "gone"), "--force")
    tables = world.store.db.column(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    )
    tables = [table for table in tables if not table.startswith(("migrations", "task_words"))]

    def everything(db):
        return {table: sorted(map(tuple, db.rows(f"SELECT * FROM {table}")), key=str) for table in tables}

    before = everything(world.store.db)
    world.env["SPARETIME_DATABASE_URL"] = cluster.new_database()

    assert "Copied 2 tasks" in world.cli("transfer").stdout

    assert everything(world.queue().store.db) == everything(world.store.db) == before
    assert [row["id"] for row in world.json("ls", "--search", "later")] == ["2"]
    assert "in use" in world.cli("transfer", code=1).stderr
    assert world.add(shop, "new") == "4"
    assert world.json("answer", 1, "--allow", "--wait")["state"] == "done"
