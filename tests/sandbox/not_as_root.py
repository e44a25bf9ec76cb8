"""What root cannot run. `test_ordinary_user.py` starts these."""

import shutil
from pathlib import Path

from tests.sandbox.world import plant, run
from tests.support.world import bash


def test_a_check_starts_a_postgresql_of_its_own(world):
    initdb = next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None) or Path(shutil.which("initdb"))
    world.env["PATH"] += f":{initdb.parent}"
    command = """set -e; initdb --auth=trust --no-sync /tmp/db >/dev/null
    pg_ctl start -s -D /tmp/db -l /tmp/log -o '-k /tmp'
    for host in /tmp localhost; do psql -h $host -Atc 'select 6 * 7' postgres; done"""
    assert run(world, command).output == "42\n42\n"


def test_folders_that_are_shut_to_the_user_stop_no_task(world):
    """As Docker leaves them, in a checkout and among its packages."""
    shut = ("data", "node_modules/.cache", "vendor/shut", "../home/.npm/_logs", "../tools")
    plant(world.project, {f"{folder}/file": "" for folder in shut})
    plant(
        world.project,
        {".gitignore": "data\nnode_modules\nvendor\n", "node_modules/it.js": "", "vendor/it": ""},
    )
    world.sh(f"git add -A && git commit -qm ignore && chmod 0 {' '.join(shut)}")
    world.env["PATH"] += f":{world.root}/tools/bin"
    for options in ((), ("--in-place",)):
        check = "test -e node_modules/it.js -a -e vendor/it"
        assert world.run([bash("echo x >new.txt")], "craftsman", "--check", check, *options) == []
        assert (world.task(world.id).state, world.file("new.txt")) == ("done", "x\n"), world.task(
            world.id
        ).detail


def test_what_an_agent_makes_read_only_or_shuts_is_saved_checked_and_cleared_away(world):
    folders = "{made,dist,node_modules/it,~/go,/tmp/it,.git/more}"
    make = f"echo dist >.gitignore; for each in {folders}; do mkdir -p $each/in; echo x >$each/in/file"
    shut = "mkdir -p dist/shut ~/shut; touch dist/shut/file ~/shut/file; chmod 0 dist/shut ~/shut"
    check = "mkdir -p litter/in && touch litter/in/file && chmod -R a-w litter"
    world.run([bash(f"{shut}; {make}; chmod a-w $each $each/in; done")], "craftsman", "--check", check)
    assert world.task(world.id).state == "done", world.task(world.id).detail
    world.follow_up([bash("cat {made,dist,node_modules/it}/in/file >seen")])
    assert world.task(world.id).state == "done", world.task(world.id).detail
    world.cli("merge", world.id)
    assert world.sh("git ls-files made litter dist; cat seen") == "made/in/file\nx\nx\nx\n"
    assert "could not" not in world.notes()
    assert not (world.data / "workspaces" / world.id / "scratch").exists()
