"""An error never reads as done."""

import pytest

from tests.support.postgres import free_port
from tests.support.world import bash, git, report, say, script, write


def test_errors_and_bad_reports_are_not_done_and_block_their_dependants(world):
    notes = world.folder()
    api_error = world.add(notes, script({"status": 400}))
    child = world.add(notes, "after", "--depends-on", api_error)
    gave_up = world.add(notes, script(report("The API is gone.", "failed")))
    partial = world.add(notes, script(report("Half of it.", "partial")))
    plain = world.add(notes, script(say("The last message.")))

    world.cli("run", "--once")

    tasks = {task["id"]: task for task in world.json("ls")}
    assert (tasks[api_error]["state"], tasks[api_error]["reason"]) == ("failed", "api_error")
    assert "400" in tasks[api_error]["detail"]
    assert (tasks[child]["state"], tasks[child]["waiting_for"]) == ("pending", f"Task {api_error} (failed).")
    assert (tasks[gave_up]["state"], tasks[gave_up]["detail"]) == ("failed", "The API is gone.")
    assert (tasks[partial]["state"], tasks[partial]["reason"]) == ("unfinished", "uncertain")
    assert (tasks[plain]["state"], tasks[plain]["result"]) == ("done", "The last message.")


def test_an_exit_with_no_result_is_not_done(world):
    world.stub("prompt(); init(); reply('All done, honestly.')")
    task = world.do(world.folder(), "work", "--retries", 0)
    assert (task["state"], task["reason"]) == ("failed", "crash")


def test_a_server_error_is_retried_later_in_the_same_conversation(world):
    world.stub("""
        prompt(); init()
        if START == 1:
            reply("API Error: 529", error="server_error")
            result("API Error: 529", is_error=True, api_error_status=529)
        else:
            reply(); result("second try")
    """)
    task = world.do(world.folder(), "work")
    first, second = world.stub_starts()
    assert (task["state"], task["attempts"], task["result"]) == ("done", 1, "second try")
    assert second["at"] - first["at"] >= 5
    assert second["argv"][second["argv"].index("--resume") + 1] == task["session_id"]


def test_a_retry_never_reuses_a_session_id_and_keeps_the_first_error(world):
    world.stub("""
        print("the disk is on fire" if START == 1 else "something lesser", file=sys.stderr)
        sys.exit(1)
    """)
    task = world.do(world.folder(), "work", "--retries", 1)
    ids = [start["argv"][start["argv"].index("--session-id") + 1] for start in world.stub_starts()]
    assert len(ids) == len(set(ids)) == 2
    assert task["state"] == "failed"
    assert "the disk is on fire" in task["detail"]


def test_a_failing_check_goes_back_to_the_same_conversation_twice_at_most(world):
    shop = world.repo(files={"hint": script(write("fixed", "yes"))})
    mended = world.add(shop, "Make the check pass", "--check", "test -e fixed || { cat hint; exit 1; }")
    hopeless = world.add(
        shop, script(write("a", "a")), "--check", "echo 3 tests failed; touch litter; exit 3"
    )

    world.cli("run", "--once")

    assert world.task(mended).state == "done"
    assert [check["exit_code"] for check in world.entries(mended, "check")] == [1, 0]
    task = world.task(hopeless)
    assert (task.state, task.reason) == ("unfinished", "check_failed")
    assert "3 tests failed" in task.detail
    assert [check["exit_code"] for check in world.entries(hopeless, "check")] == [3, 3, 3]
    assert len(world.entries(hopeless, "prompt")) == 1
    assert sum("3 tests failed" in notice["text"] for notice in world.entries(hopeless, "notice")) == 2
    assert git(shop, "diff", "--name-only", "main", f"sparetime/{hopeless}") == "a"


@pytest.mark.parametrize(("check", "state"), [("", "unfinished"), ("true", "done")])
def test_a_refused_tool_needs_attention_unless_the_check_passes(world, check, state):
    prompt = script(write(world.data / "planted.toml", "slots = 9"), bash("true"), say("All done!"))
    task = world.do(world.repo(), prompt, "--check", check)
    assert task["state"] == state
    assert "Write was refused" in world.cli("logs", task["id"]).stdout
    assert not (world.data / "planted.toml").exists()


def test_a_denial_by_claude_code_itself_is_shown(world):
    world.stub("""
        prompt(); init(); reply()
        denial = {"tool_name": "Bash", "tool_use_id": "1", "tool_input": {"command": "make"}}
        result(permission_denials=[denial])
    """)
    task = world.do(world.folder(), "work")
    assert (task["state"], task["reason"]) == ("unfinished", "refused")
    assert "make" in task["detail"]


def test_a_task_whose_folder_is_gone_fails_with_the_reason(world):
    id = world.add(world.folder("gone"), "work")
    (world.root / "gone").rmdir()
    world.cli("run", "--once")
    assert (world.task(id).state, world.task(id).reason) == ("failed", "folder_missing")


def test_a_lost_network_holds_the_queue_and_spends_no_try(world):
    world.env |= {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{free_port()}", "CLAUDE_CODE_MAX_RETRIES": "0"}
    id = world.add(world.folder(), "work", "--retries", 0)
    world.cli("run", "--once")
    task = world.json("show", id)
    assert (task["state"], task["reason"], task["attempts"]) == ("pending", "offline", 0)
    assert "cannot be reached" in task["waiting_for"]
