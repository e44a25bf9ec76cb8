"""Starting, reading and stopping the agent's process."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from sparetime.claude.endings import FINISHED
from sparetime.claude.session.conversation import converse
from sparetime.claude.session.live_run import LiveRun
from sparetime.queue.drafts import Draft
from sparetime.runner.awake import on_mains
from sparetime.runner.context import runner_context
from sparetime.scheduling.admission import Offer
from tests.support.world import bash, call, git, say, script, until, write

STUBBORN = """
    import signal, subprocess
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    prompt(); init(); reply()
    subprocess.Popen(["sleep", "600"], start_new_session=True)
    subprocess.Popen(["/bin/sh", "-c", "echo $$ > $0; exec /bin/sleep 600", HOME + "/unmarked"], env={})
    hang()
"""


def sleeping(world):
    return world.agents("sleep")


def test_no_text_of_the_task_is_in_any_command_line(world):
    world.runner()
    id = world.add(world.repo(), script(say("ok", sleep=30), about="zebra-crossing"), "--now")
    until(lambda: world.model.requests)
    assert (
        [each for each in world.agents() if "zebra" not in " ".join(each.cmdline())] == world.agents() != []
    )
    assert "zebra-crossing" in world.heard()
    world.cli("cancel", id)


def test_huge_split_and_broken_lines_do_not_stop_the_reader(world):
    world.stub(r"""
        prompt(); init()
        block = {"type": "tool_result", "tool_use_id": "1", "content": "\u00e9" * 10_000_000}
        line = json.dumps({"type": "user", "message": {"content": [block]}}, ensure_ascii=False).encode()
        cut = line.index("\u00e9".encode()) + 1001
        for part in (line[:cut], line[cut:] + b"\n", b"not json\n", b"{broken\n", b"\xff\xfe\n", b"[1]\n"):
            sys.stdout.buffer.write(part); sys.stdout.flush()
        reply("half a pair \ud83d and a \0"); result("survived \ud83d\0")
    """)
    task = world.do(world.folder(), "work")
    assert (task["state"], task["result"][:8]) == ("done", "survived")
    (output,) = world.entries(task["id"], "tool_result")
    assert output["text"].startswith("é" * 1000)
    assert output["text"].endswith("more characters]")


def test_a_process_that_lingers_after_its_result_is_ended_and_counts_as_done(world):
    world.stub("succeed(); hang()")
    assert world.do(world.folder(), "work")["state"] == "done"
    assert not world.agents()


def test_children_do_not_outlive_a_successful_task(world):
    world.stub("""
        import subprocess
        subprocess.Popen(["sleep", "600"], start_new_session=True)
        succeed()
    """)
    world.runner()
    world.reaches(world.add(world.folder(), "work", "--now"), "done")
    assert not world.agents()


def test_a_crash_is_noticed_although_a_child_holds_its_output_open(world):
    world.stub("import subprocess; prompt(); init(); subprocess.Popen(['sleep', '600']); os._exit(7)")
    task = world.do(world.folder(), "work", "--retries", 0)
    assert "exited with code 7" in task["detail"]
    assert not world.agents()


def test_cancelled_means_that_every_process_is_gone(any_world):
    world = any_world
    world.stub(STUBBORN)
    world.runner()
    id = world.add(world.folder(), "work", "--now")
    unmarked = psutil.Process(
        int(until(lambda: (world.home / "unmarked").exists() and (world.home / "unmarked").read_text()))
    )

    assert world.cli("cancel", id).stdout == f"Cancelled {id}\n"

    assert not world.agents()
    assert not unmarked.is_running() or unmarked.status() == psutil.STATUS_ZOMBIE


def test_cancel_stops_a_real_shell_command_and_keeps_the_work(world):
    shop = world.repo()
    world.runner()
    id = world.add(shop, script(write("half.py", "1"), bash("sleep 600; true")), "--now")
    until(lambda: sleeping(world))
    assert world.json("cancel", id)["state"] == "cancelled"
    assert not world.agents()
    assert git(shop, "diff", "--name-only", "main", f"sparetime/{id}") == "half.py"


def test_a_task_over_its_time_budget_is_stopped(world):
    id = world.add(world.repo(), script(bash("sleep 600; true")), "--max-minutes", 1)
    world.store.tasks.update(int(id), seconds_used=57)
    world.cli("run", "--once")
    assert (world.task(id).state, world.task(id).reason) == ("unfinished", "timeout")
    assert not world.agents()


@pytest.mark.parametrize(("before_silence", "resumed"), [("", False), ("prompt(); init(); reply()", True)])
def test_watchdogs_end_a_silent_start_or_run_and_the_task_goes_on(world, before_silence, resumed):
    world.configure("startup_seconds = 2\nsilence_seconds = 2")
    world.stub(f"""
        if START == 1:
            {before_silence}
            hang()
        succeed()
    """)
    task = world.do(world.folder(), "work")
    assert task["state"] == "done"
    assert [run.reason for run in world.store.runs.of_task(1)] == ["silent", None]
    assert ("--resume" in world.stub_starts()[1]["argv"]) == resumed


def test_no_agent_outlives_a_killed_runner_and_a_restart_repeats_no_step(any_world):
    world, shop = any_world, any_world.repo()
    runner = world.runner()
    steps = (
        bash("echo one >> log"),
        bash("test -e slept || { touch slept; sleep 600; }; true"),
        bash("echo three >> log"),
    )
    id = world.add(shop, script(*steps), "--now")
    until(lambda: sleeping(world))
    session = world.task(id).conversation.session_id

    runner.kill()
    until(lambda: not world.agents(), timeout=2)
    world.start("run")

    task = world.reaches(id, "done")
    assert git(shop, "show", f"sparetime/{id}:log") == "one\nthree"
    assert (task.conversation.session_id, task.attempts, len(world.store.runs.of_task(task.id))) == (
        session,
        0,
        1,
    )


def test_a_restart_ends_agents_that_even_the_warden_left_and_no_other_process(world):
    world.stub("succeed() if START > 1 else (prompt(), init(), reply(), hang())")
    runner, bystander = world.runner(), world.start("logs", "--follow")
    id = world.add(world.folder(), "work", "--now")
    until(lambda: world.entries(id, "text"))
    (watchdog,) = [
        each for each in psutil.Process(runner.pid).children() if "watchdog" in " ".join(each.cmdline())
    ]
    watchdog.kill()
    runner.kill()
    runner.wait()
    assert world.agents()

    world.start("run")

    world.reaches(id, "done")
    assert not world.agents()
    assert bystander.poll() is None


def test_sigterm_pauses_after_the_current_tool_call(world):
    shop = world.repo()
    runner = world.runner()
    id = world.add(shop, script(bash("sleep 2; echo one >> log"), bash("echo two >> log")), "--now")
    until(lambda: sleeping(world))

    runner.terminate()

    assert runner.wait(30) == 0
    task = world.task(id)
    assert (task.state, task.reason, task.attempts) == ("pending", "shutdown", 0)
    assert git(shop, "show", f"sparetime/{id}:log") == "one"
    world.cli("run", "--once")
    assert git(shop, "show", f"sparetime/{id}:log") == "one\ntwo"


def test_the_run_of_a_dead_runner_is_taken_over_by_another(world):
    world.stub("succeed() if START > 1 else (prompt(), init(), reply(), hang())")
    first = world.runner()
    id = world.add(world.folder(), "work", "--now")
    until(lambda: world.entries(id, "text"))
    world.start("run")
    until(lambda: len(world.store.runners.serving()) == 2)
    first.kill()
    world.reaches(id, "done")
    assert [run.reason for run in world.store.runs.of_task(int(id))] == ["interrupted", None]


def test_a_task_can_be_cancelled_while_its_runner_is_dead(world):
    world.stub("prompt(); init(); reply(); hang()")
    runner = world.runner()
    id = world.add(world.folder(), "work", "--now")
    until(lambda: world.entries(id, "text"))
    os.kill(runner.pid, signal.SIGKILL)
    runner.wait()
    assert world.json("cancel", id)["state"] == "cancelled"
    world.cli("run", "--once")
    assert (world.task(id).state, len(world.stub_starts())) == ("cancelled", 1)


def test_a_missing_binary_holds_the_queue_until_it_is_back(world):
    real, link = world.stub("succeed()"), world.bin / "claude"
    link.symlink_to(world.root / "version-1")
    world.env["SPARETIME_CLAUDE"] = str(link)
    world.runner()
    id = world.add(world.folder(), "work", "--now")

    until(lambda: world.store.holds.on(world.core.machine.site))
    assert "cannot be run" in world.json("show", id)["waiting_for"]
    link.unlink()
    link.symlink_to(real)

    assert world.reaches(id, "done").attempts == 0


def test_claude_on_the_path_is_used_only_if_it_is_new_enough(world):
    world.program("claude", "echo 1.0.0")
    assert "_bundled" in world.json("doctor", code=1)[0]["detail"]
    world.program("claude", "echo '9.0.0 (Claude Code)'")
    assert f"9.0.0 at {world.bin}/claude" in world.json("doctor", code=1)[0]["detail"]


def test_a_storm_of_fast_failures_slows_the_whole_queue(world):
    world.stub("print('Something odd happened'); sys.exit(1)")
    for number in range(20):
        world.core.intake.add(Draft(str(world.folder(f"project-{number}")), "work", start="now"))
    world.cli("run", "--once")
    assert len(world.stub_starts()) <= 6
    (hold,) = world.json("status")["holds"]
    assert hold["kind"] == "backoff"
    assert hold["until"] > time.time()
    assert {task["state"] for task in world.json("ls")} == {"pending"}


def test_a_full_disk_holds_the_queue_until_there_is_room(world):
    world.stub("succeed()")
    id = world.add(world.folder(), "work")
    greedy = "import sparetime.cli as c, sparetime.runner.disk as d; d.LEAST_FREE_BYTES = 10**18; c.main()"
    subprocess.run(
        [sys.executable, "-c", greedy, "run", "--once"], env=world.env, stdin=subprocess.DEVNULL, check=True
    )
    assert "Make room" in world.json("show", id)["waiting_for"]
    assert world.stub_starts() == []
    world.cli("run", "--once")
    assert (world.task(id).state, world.task(id).attempts) == ("done", 0)


def test_a_sleep_of_the_machine_is_neither_a_hang_nor_time_used(world, clock):
    """In a sleep the wall clock jumps, while the process sees no time pass."""
    world.stub("prompt(); init(); reply(); time.sleep(1.5); result()")
    queue = world.queue(clock)
    queue.intake.add(Draft(str(world.folder()), "work", start="now", max_minutes=1))
    run = queue.admission.admit(Offer("test"))
    with ThreadPoolExecutor() as pool:
        talking = pool.submit(
            lambda: converse(LiveRun(runner_context(queue, mark=f"{world.root}/", patient=False), run.id))
        )
        until(lambda: world.entries(1, "text"))
        clock.now += 8 * 3600
        assert talking.result() == FINISHED
    assert world.task(1).seconds_used < 60


def test_the_machine_is_kept_awake_during_a_run(world):
    (world.data / "config.toml").write_text("notify_desktop = false")
    world.program("systemd-inhibit", "touch ~/awake; cat > /dev/null; rm ~/awake")
    world.stub("prompt(); init(); reply(); hang()")
    runner = world.runner()
    assert not (world.home / "awake").exists()
    world.add(world.folder(), "work", "--now")
    until((world.home / "awake").exists)
    runner.kill()
    until(lambda: not (world.home / "awake").exists())


def test_a_result_counts_even_if_the_handshake_was_never_answered(world):
    world.stub("init(); reply(); result(); hang()")
    assert world.do(world.folder(), "work")["state"] == "done"
    assert not world.agents()


@pytest.mark.parametrize("how", ["pause", "kill"])
def test_a_task_whose_background_subagent_was_cut_short_is_not_done(world, how):
    notes, runner = world.folder(), world.runner()
    world.model.scripts["The helper's job"] = [
        bash("touch one; until test -e go; do sleep 0.1; done"),
        bash("touch two"),
    ]
    helper = call("Agent", description="job", prompt="The helper's job", run_in_background=True)
    id = world.add(notes, script(helper, say("I wait for the helper.")), "--now")
    until(lambda: (notes / "one").exists() and world.task(id).result)
    if how == "pause":
        world.cli("pause")
        (notes / "go").touch()
        assert world.reaches(id, "pending", "done").state == "pending"
        world.cli("resume")
    else:
        runner.kill()
        runner.wait()
        world.start("run")
    world.reaches(id, "done")
    assert "This run was interrupted" in world.heard()


def test_cancel_saves_the_work_of_a_dead_runner(world):
    world.stub("open('half', 'w').write('1'); prompt(); init(); reply(); hang()")
    shop, runner = world.repo(), world.runner()
    id = world.add(shop, "work", "--now")
    until(lambda: world.entries(id, "text"))
    runner.kill()
    runner.wait()
    assert world.json("cancel", id)["files_changed"] == 1
    assert git(shop, "show", "sparetime/1:half") == "1"


def test_a_crash_before_the_first_reply_does_not_reuse_the_session_id(world):
    world.stub("succeed() if START > 1 else hang()")
    runner = world.runner()
    id = world.add(world.folder(), "work", "--now")
    until(world.stub_starts)
    runner.kill()
    runner.wait()
    world.start("run")
    task = world.reaches(id, "done")
    first, second = (start["argv"][start["argv"].index("--session-id") + 1] for start in world.stub_starts())
    assert (first != second, task.conversation.session_id, task.attempts) == (True, second, 0)


def test_on_mains_the_machine_is_kept_awake_for_work_that_is_due_soon(world):
    (world.data / "config.toml").write_text("notify_desktop = false")
    world.program("systemd-inhibit", "touch ~/awake; cat > /dev/null")
    world.add(world.folder(), "work", "--now", "--due", "in 1h")
    world.runner()
    until(lambda: (world.home / "awake").exists() == on_mains())
    assert world.task(1).state == "pending"


def test_no_run_needs_the_permission_modes_that_root_is_refused(world):
    world.stub("succeed()")
    assert world.do(world.folder(), "work")["state"] == "done"
    (argv,) = (start["argv"] for start in world.stub_starts())
    assert argv[argv.index("--permission-mode") + 1] == "default"
    assert not [word for word in argv if "dangerously" in word]


def test_a_failure_is_announced_once(world):
    (world.data / "config.toml").write_text("keep_awake = false")
    world.program("notify-send", 'echo "$@" >> ~/notified')
    world.env["DISPLAY"] = ":0"
    world.stub("prompt(); init(); result('No.', is_error=True, api_error_status=400)")
    world.add(world.folder(), "Mend the roof")
    for _ in range(2):
        world.cli("run", "--once")
    (notice,) = (world.home / "notified").read_text().splitlines()
    assert "Task 1 failed: Mend the roof" in notice
