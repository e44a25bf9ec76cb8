"""Checks and setup commands, in the real sandbox and with no login."""

import asyncio
import sys
import time
import uuid
from pathlib import Path

import claude_agent_sdk
import psutil
import pytest
from sparetime.workspace.placeholders import clear_placeholders

from sparetime.claude.confinement.shell import OUTPUT_BYTES, Ran, run_confined
from sparetime.errors import Unavailable
from tests.sandbox.world import plant

CLAUDE = Path(claude_agent_sdk.__file__).parent / "_bundled/claude"


def start(world, command, level="craftsman", timeout=30, claude=CLAUDE, **options):
    return run_confined(
        world.bounds(level), command, claude=claude, env=world.env, timeout=timeout, **options
    )


def run(*arguments, **options):
    return asyncio.run(start(*arguments, **options))


def marked(mark):
    return [p for p in psutil.process_iter(["environ"]) if (p.info["environ"] or {}).get("MARK") == mark]


def test_a_check_is_confined_as_the_agents_shell_is(world):
    world.permit_everything()
    ran = run(
        world,
        f"""echo x >inside; touch {world.outside}/a to-out/b; git commit -q --allow-empty -m mine
        cat to-login to-keys/* to-state/dummy-token; env
        for url in {world.registry.url} {world.stranger.url} {world.api.url}; do curl -s $url; done
        echo x >.agent/sparetime.toml; mkdir -p $PIP_CACHE_DIR && echo cache works; exit 3""",
    )
    assert (ran.exit_code, ran.timed_out) == (3, False)
    assert "cache works" in ran.output
    assert "secret-of" not in ran.output
    assert [path.name for path in world.outside.iterdir()] == ["kept"]
    assert (world.registry.visits, world.stranger.visits, world.api.visits) == (["/"], [], [])
    assert world.sh("git log --format=%s", world.work) == "start\n"
    clear_placeholders(world.work)
    assert world.sh("git status --porcelain", world.work) == "?? inside\n"
    assert world.model.requests == []


def run_in_place(world, command, level):
    bounds = world.bounds(level, root=world.project, cwd=world.project, branch=None)
    return asyncio.run(run_confined(bounds, command, claude=CLAUDE, env=world.env, timeout=30))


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


def test_the_users_pytest_tests_the_workspace_though_their_checkout_is_installed_as_editable(world):
    plant(world.project, {"src/shop.py": "", "flat/__init__.py": ""})
    packages = world.folder("venv/lib/python3.11/site-packages")
    finder = f"MAPPING: dict[str, str] = {{'flat': '{world.project}/flat'}}"
    plant(packages, {"shop.pth": f"{world.project}/src\n", "__editable___flat_1_finder.py": finder})
    world.env["PATH"] = f"{world.root}/venv/bin:{Path(sys.executable).parent}:{world.env['PATH']}"
    test = "import flat, shop\ndef test_it(tmp_path):\n    (tmp_path / (flat.NEW + shop.NEW)).touch()\n"
    plant(
        world.bounds().root, {"src/shop.py": "NEW='a'", "flat/__init__.py": "NEW='b'", "sub/test_it.py": test}
    )
    ran = run(world, "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -q sub")
    assert "1 passed" in ran.output


def test_output_is_the_end_of_both_streams(world):
    ran = run(world, "seq 200000; echo 'it'\"'\"'s over!' >&2")
    assert ran.output.endswith("200000\nit's over!\n")
    assert len(ran.output) == OUTPUT_BYTES


@pytest.mark.parametrize("unconfined", [False, True])
def test_cancelling_ends_every_process(world, unconfined):
    mark = world.env["MARK"] = uuid.uuid4().hex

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
    clear_placeholders(world.work)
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


@pytest.mark.parametrize("claude", ["/bin/true", "/absent/claude"])
def test_a_broken_binary_is_never_a_passing_check(world, claude):
    with pytest.raises(Unavailable, match="sparetime doctor"):
        run(world, "true", claude=Path(claude))
