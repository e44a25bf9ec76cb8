"""Checks and setup commands, in the real sandbox and with no login."""

import asyncio
import os
import socket
import time
import uuid

import psutil
import pytest

from sparetime.claude.confinement.shell import OUTPUT_BYTES, Ran, open_shell
from sparetime.context.project import project_settings
from sparetime.errors import Unavailable
from tests.sandbox.world import PYTHON, plant, run, start


def run_in_place(world, command, level):
    return run(world, command, level, root=world.project, cwd=world.project, branch=None)


def marked(mark):
    return [p for p in psutil.process_iter(["environ"]) if (p.info["environ"] or {}).get("MARK") == mark]


@pytest.mark.parametrize("linux", [True, False], ids=["our sandbox", "Claude Code's sandbox"])
def test_a_check_is_confined_as_the_agents_shell_is(world, linux):
    world.permit_everything()
    ran = run(
        world,
        f"""echo x >inside; touch {world.outside}/a to-out/b; git commit -q --allow-empty -m mine
        cat to-login to-keys/* to-state/dummy-token ~/.zshrc ~/code/other/.env; env
        curl -s --noproxy '' {world.registry.url} {world.stranger.url} {world.api.url}
        echo x >.agent/sparetime.toml; mkdir -p ${{PIP_CACHE_DIR:-~/.cache/pip}} && echo cache works
        echo niceness $(($(nice) >= 10)); exit 3""",
        linux=linux,
    )
    assert (ran.exit_code, ran.timed_out) == (3, False)
    assert "cache works\nniceness 1" in ran.output
    assert "secret-of" not in ran.output
    assert [path.name for path in world.outside.iterdir()] == ["kept"]
    assert (world.registry.visits, world.stranger.visits, world.api.visits) == (["/"], [], [])
    assert world.sh("git log --format=%s", world.work) == "mine\nstart\n"
    assert world.sh("git status --porcelain", world.work) == "?? inside\n"
    assert world.model.requests == []


def test_only_listed_services_variables_and_files_are_there(world):
    plant(world.home, {"notes/spec.md": "the spec", "Documents/tax": "secret-of-the-user"})
    world.env |= {"SHOP_TOKEN": "listed", "FLAVOUR": "mint", "PLAIN_NAME": "secretof9Xk2Lq0Zr7Tt5Vb1Nm"}
    with socket.socket(socket.AF_UNIX) as service:
        service.bind(str(world.root / "s"))
        service.listen()
        ran = run(
            world,
            f"""cat ~/notes/spec.md ~/Documents/tax; echo x >~/notes/new; echo " $SHOP_TOKEN $FLAVOUR"; env
            curl -s {world.stranger.url}/listed; curl -s {world.api.url}; curl -s {world.model.url}/requests
            socat /dev/null UNIX-CONNECT:{world.root}/s || echo no socket
            curl -s http://elsewhere.test/; false""",
            listed_paths=(world.home / "notes",),
            listed_variables=("SHOP_*",),
            local_ports=(world.stranger.port, world.api.port),
        )
    assert "the spec" in ran.output
    assert " listed mint" in ran.output
    assert "secret-of" not in ran.output
    assert "secretof" not in ran.output
    assert "[]" not in ran.output
    assert "no socket" in ran.output
    assert "elsewhere.test is not among the hosts" in ran.output
    assert (world.stranger.visits, world.api.visits) == (["/listed"], [])
    assert not (world.home / "notes/new").exists()


def test_a_failure_names_the_setting_that_would_help(world):
    plant(world.home, {"data/prices.csv": ""})
    command = f"""cat ~/data/prices.csv ~/data/absent.csv; printenv DATABASE_URL || echo 'No DATABASE_URL'
    socat - TCP:127.0.0.1:{world.stranger.port}"""
    hints = run(world, command).output.split("\n\n")[1:]
    assert [hint.split()[-3] for hint in hints] == ["pass_env", "local_ports", "readable"]
    assert f"{world.home}/data/prices.csv" in hints[2]


def test_a_listed_database_is_reached_by_its_socket_too(world):
    port = world.stranger.port
    with socket.socket(socket.AF_UNIX) as database:
        database.bind(path := f"/tmp/.s.PGSQL.{port}")
        database.listen()
        try:
            connect = f"socat /dev/null UNIX-CONNECT:{path}"
            assert [run(world, connect, local_ports=ports).exit_code for ports in ([port], [])] == [0, 1]
        finally:
            os.unlink(path)


def test_a_guarded_file_cannot_be_replaced_by_moving_its_folder(world):
    cwd = world.bounds().root / "sub"
    command = "cd ..; git mv sub/file.txt up.txt; mv sub away"
    run(world, command, cwd=cwd)
    assert [(cwd.parent / name).exists() for name in ("up.txt", "sub", "away")] == [True, True, False]


def test_a_run_in_place_in_a_subfolder_hides_no_settings_from_other_commands(world):
    plant(world.project, {".agent/sparetime.toml": 'check = "make test"'})
    sub = world.project / "sub"

    async def settings_meanwhile():
        async with open_shell(world.bounds(root=sub, cwd=sub, project=sub, branch=None)):
            return project_settings(sub)

    assert asyncio.run(settings_meanwhile()).check == "make test"
    assert os.listdir(sub) == ["file.txt"]


def test_a_command_past_a_limit_is_ended_and_the_output_says_why(world):
    hog = f"{PYTHON} -c 'import time; held = b\"x\" * 150_000_000; time.sleep(60)'"
    ran = run(world, hog, max_memory_gb=0.1)
    assert (ran.exit_code, "more than 0.1 GB of memory" in ran.output) == (137, True)
    ran = run(world, "for each in $(seq 30); do sleep 60 & done; wait", max_processes=20)
    assert (ran.exit_code, "more than 20 processes" in ran.output) == (137, True)


@pytest.mark.parametrize(("level", "subject"), [("craftsman", "start"), ("committer", "mine")])
def test_a_linked_worktree_gives_no_way_to_other_refs(world, level, subject):
    repository, world.project = world.project, world.project.with_name("linked")
    world.sh(f"git worktree add -qb linked {world.project}", repository)
    before = world.refs(repository)
    command = "touch new; git add -A; git commit -qm mine; git update-ref -d refs/heads/main"
    ran = run_in_place(world, command, level)
    assert (world.project / "new").exists()
    assert world.refs(repository) == before | {"refs/heads/linked": subject}, ran.output


def test_a_plain_folder_gains_no_repository_or_settings(world):
    world.project = world.folder("plain")
    command = "touch new; git init; for d in .claude .agent; do mkdir $d; echo x >$d/settings.json; done"
    run_in_place(world, command, "deployer")
    assert [path.name for path in world.project.rglob("*") if path.is_file()] == ["new"]


def test_a_socket_that_vanishes_during_the_start_costs_neither_the_run_nor_its_layers(world):
    plant(world.home, {".npm/warm": ""})
    with socket.socket(socket.AF_UNIX) as service:
        service.bind(str(world.root / "s"))
        service.listen()
        world.program(
            "bwrap", f'case "$*" in *--cap-add*) rm -f {world.root}/s;; esac; exec /usr/bin/bwrap "$@"'
        )
        assert run(world, "touch ~/.npm/new").exit_code == 0
    assert not (world.root / "s").exists()


def test_a_link_to_a_socket_that_vanishes_as_it_is_followed_does_not_stop_the_start(world, monkeypatch):
    link, readlink = world.root / "link", os.readlink
    link.symlink_to(world.folder("service"))

    def vanish_first(path):
        if path == str(link):
            link.unlink()
        return readlink(path)

    with socket.socket(socket.AF_UNIX) as service:
        service.bind(str(link / "s"))
        monkeypatch.setattr(os, "readlink", vanish_first)
        assert run(world, "echo started").output == "started\n"
    assert not link.is_symlink()


def test_a_socket_in_another_users_private_folder_neither_stops_the_start_nor_is_reached(world):
    theirs = world.root / "theirs"
    theirs.mkdir(mode=0o700)
    with socket.socket(socket.AF_UNIX) as service:
        service.bind(str(theirs / "s"))
        service.listen()
        if os.geteuid() == 0:  # nobody else can see into such a folder to begin with
            os.chown(theirs, 65534, 65534)
        ran = run(world, f"echo started; test -S {theirs}/s")
    assert (ran.exit_code, ran.output) == (1, "started\n")


def test_a_long_command_arrives_whole(world):
    world.env |= {f"FILLER_{number}": "- " * 50_000 for number in range(5)}
    assert run(world, f"echo {'x' * 100_000} $FILLER_4 | wc -c").output == "200001\n"


def test_an_archive_of_another_users_files_unpacks(world):
    ran = run(world, "tar c --owner=1234 old.txt | tar x -C /tmp && cat /tmp/old.txt")
    assert (ran.exit_code, ran.output) == (0, "old\n")


def test_the_doctor_runs_a_confined_command(world):
    assert "A confined command ran. Tasks share" in world.cli("doctor", code=None).stdout


def test_output_is_the_end_of_both_streams(world):
    ran = run(world, "seq 200000; echo 'it'\"'\"'s over!' >&2")
    assert ran.output.endswith("200000\nit's over!\n")
    assert len(ran.output) == OUTPUT_BYTES


@pytest.mark.parametrize("unconfined", [False, True])
def test_cancelling_ends_every_process(world, unconfined):
    mark = world.env["MARK"] = str(uuid.uuid4())

    async def cancel_once_started():
        command = "setsid sleep 60 & echo $MARK >started; sleep 60"
        running = asyncio.create_task(start(world, command, unconfined=unconfined))
        while (world.file("started") != f"{mark}\n" or len(marked(mark)) < 2) and not running.done():
            await asyncio.sleep(0.02)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running

    asyncio.run(cancel_once_started())
    psutil.wait_procs(marked(mark), timeout=2)
    assert marked(mark) == []
    assert world.sh("git status --porcelain", world.work) == "?? started\n"


def test_a_slow_command_times_out_with_its_output_so_far(world):
    async def let_an_hour_pass_once_started():
        running = asyncio.create_task(start(world, "echo begun; touch started; sleep 60"))
        while world.file("started") is None and not running.done():
            await asyncio.sleep(0.02)
        asyncio.get_running_loop().time = lambda: time.monotonic() + 3600
        return await running

    assert asyncio.run(let_an_hour_pass_once_started()) == Ran(124, "begun\n", timed_out=True)


def test_without_a_sandbox_a_command_runs_only_if_approved(world):
    world.without_sandbox()
    with pytest.raises(Unavailable, match="install bubblewrap socat"):
        run(world, "echo x >ran")
    assert world.file("ran") is None
    assert run(world, "echo ok$TASK_QUEUE_API_SECRET; exit 2", unconfined=True) == Ran(2, "ok\n", False)


def test_a_sandbox_that_does_not_start_is_never_a_passing_check(world):
    world.program("bwrap", 'case "$*" in *first_process*) echo "no permission"; exit 0;; esac')
    with pytest.raises(Unavailable, match=r"does not start \(no permission\)"):
        run(world, "true")
    assert "no permission" in world.cli("doctor", code=None).stdout


@pytest.mark.parametrize("claude", ["/bin/true", "/absent/claude"])
def test_a_broken_binary_is_never_a_passing_check(world, claude):
    world.env["SPARETIME_CLAUDE"] = claude
    with pytest.raises(Unavailable, match=r"sparetime doctor|cannot be run"):
        run(world, "true", linux=False)
