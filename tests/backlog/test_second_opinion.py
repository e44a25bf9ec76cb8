"""The second opinion, with the real Claude Code as author and as reviewer."""

import pytest

from sparetime.demo.scripts import verdict
from tests.support.world import bash, call, git, report, say, script, until, write

FIRST, SECOND, MEND = "verdict on task 1.", "second look at task 1.", "A second agent has reviewed"
WORK = script(
    write("total.py", "def total(a, b):\n    return a - b\n"), report("Added it."), about="Add total"
)
WRONG = ("total.py", 2, "It subtracts.")


def requests_of_reviewers(world):
    offered = (
        (each, [tool["name"] for tool in each["body"].get("tools", ())]) for each in world.model.requests
    )
    return [each for each, tools in offered if "StructuredOutput" in tools]


def test_a_finding_is_mended_checked_again_and_shown(world):
    shop = world.repo()
    (world.home / "secret.txt").write_text("hidden words")
    world.model.scripts |= {
        FIRST: [
            write("planted.txt", "x"),
            bash("touch planted.txt"),
            call("Read", file_path=str(world.home / "secret.txt")),
            call("Grep", pattern="Shop", output_mode="content"),
            verdict("Two faults.", WRONG, ("./total.py", 1, "It has no test.")),
        ],
        MEND: [bash("sed -i 's/a - b/a + b/' total.py"), report("Added it, and it adds.")],
        SECOND: [verdict("It adds now.", mended=[1])],
    }

    task = world.do(shop, WORK, "--second-opinion", "--check", "test -f total.py")

    opinion = task["opinion"]
    assert (task["state"], task["result"], opinion["verdict"]) == ("done", "Added it, and it adds.", "open")
    assert [(each["path"], each["line"], each["mended"]) for each in opinion["findings"]] == [
        ("total.py", 2, True),
        ("total.py", 1, False),
    ]
    assert git(shop, "diff", "--name-only", "main", task["branch"]) == "total.py"
    assert "a + b" in git(shop, "show", f"{task['branch']}:total.py")
    assert [check["exit_code"] for check in world.entries(1, "check")][-2:] == [0, 0]
    reviewed = requests_of_reviewers(world)
    assert {tool["name"] for tool in reviewed[0]["body"]["tools"]} <= {
        "Read",
        "Grep",
        "Glob",
        "StructuredOutput",
        "DeferredToolPlaceholder",
    }
    assert "+    return a - b" in str(reviewed[0]["body"]["messages"])
    assert "README.md:1:# Shop" in str(reviewed[4]["body"]["messages"])
    assert "hidden words" not in str(reviewed)
    assert task["cost_usd"] == pytest.approx(
        world.task(1).conversation.session_usd + opinion["cost_usd"], abs=1e-5
    )
    assert opinion["cost_usd"] > 0

    shown = world.cli("show", 1).stdout
    assert "2 findings, 1 still open" in shown
    assert "total.py:1 It has no test." in shown
    assert "total.py:1 It has no test." in world.cli("diff", 1).stderr
    assert "sparetime merge 1" in world.cli("merge", "--all").stderr
    assert not world.task(1).merged

    world.commit(shop, {"other.txt": "The base moves.\n"})
    assert world.json("update", 1, "--wait")["opinion"] == opinion
    assert len(requests_of_reviewers(world)) == len(reviewed)
    world.cli("merge", 1)


def test_a_reviewer_that_fails_neither_loses_nor_passes_the_work(world):
    shop = world.repo()
    world.model.scripts |= {FIRST: [{"status": 400}], "verdict on task 2.": [say("Looks good to me!")]}
    world.model.scripts["verdict on task 3."] = [call("Read", file_path="total.py")] * 70

    for options in ((), (), ("--max-usd", "0.05")):
        task = world.do(shop, WORK, "--second-opinion", *options)
        assert (task["state"], task["files_changed"], task["opinion"]["verdict"]) == ("done", 1, "none")
    assert "budget" in task["opinion"]["summary"]
    assert world.json("merge", "--all") == []

    world.model.scripts[FIRST] = [verdict("Sound.")]
    assert world.json("send", 1, script(say("Nothing to add.")), "--wait")["opinion"]["verdict"] == "passed"
    assert [task["id"] for task in world.json("merge", "--all")] == ["1"]


def test_a_review_steps_aside_and_survives_a_crash(any_world):
    world, shop = any_world, any_world.repo()
    reading = call("Read", file_path="total.py")
    world.model.scripts |= {FIRST: [reading | {"sleep": 0.2}] * 70, MEND: [report("It is meant to.")]}
    world.add(shop, WORK, "--second-opinion", "--now")
    runner = world.runner()
    until(lambda: requests_of_reviewers(world))

    world.cli("pause")
    assert world.reaches(1, "pending").cost_usd > world.task(1).conversation.session_usd
    before = len(requests_of_reviewers(world))
    world.cli("resume")
    until(lambda: len(requests_of_reviewers(world)) > before)
    runner.kill()
    runner.wait()
    world.model.scripts[FIRST] = [verdict("A fault.", WRONG)]
    world.cli("run", "--once")

    task = world.json("show", 1)
    assert (task["state"], task["opinion"]["headline"]) == ("done", "1 finding still open.")
    assert [message.kind for message in world.store.messages.of_task(1)] == ["check"]
    assert len([each for each in world.model.requests if each["step"].get("tool") == "Write"]) == 1


def test_work_in_place_has_no_diff_to_review(world):
    assert "--dry-run" in world.cli("add", world.folder(), "Work", "--second-opinion", code=2).stderr
    world.model.scripts[FIRST] = [verdict("Sound.")]
    task = world.do(world.folder(), WORK, "--second-opinion", "--dry-run")
    assert (task["reason"], task["opinion"]["verdict"]) == ("dry_run_complete", "passed")
