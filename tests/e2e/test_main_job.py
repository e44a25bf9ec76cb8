from tests.support.world import bash, git, report, say, script, write


def test_a_task_is_done_on_its_own_branch_then_reviewed_and_merged(any_world):
    world, shop = any_world, any_world.repo()
    before = git(shop, "rev-parse", "main")
    prompt = script(write("signup.py", "VALID = True\n"), bash("ls"), report("Validated."), say("Bye"))

    done = world.cli("add", shop, prompt, "--now", "--wait", "--check", "grep -q VALID signup.py")

    assert done.stdout.startswith("Added task 1\n")
    assert "Task 1 is done" in done.stdout
    assert "Bash: ls" in done.stderr
    task = world.json("show", 1)
    assert (task["state"], task["result"], task["branch"]) == ("done", "Validated.", "sparetime/1")
    assert task["cost_usd"] > 0
    assert task["tokens"] == 4 * 1100
    assert git(shop, "rev-parse", "main") == before
    assert git(shop, "status", "--porcelain") == ""
    assert git(shop, "diff", "--name-only", "main", "sparetime/1") == "signup.py"
    assert not list(world.data.glob("workspaces/1/work/*"))
    assert "+VALID = True" in world.cli("diff", 1).stdout

    assert world.cli("merge", 1).stdout == "Merged task 1 into main\n"
    assert (shop / "signup.py").read_text() == "VALID = True\n"
    assert "+VALID = True" in world.cli("diff", 1).stdout
    assert "merged already" in world.cli("merge", 1, code=1).stderr
