"""The night needs no answer: a task goes on without a look-up, a host, an MCP tool or a push."""

import json
import sys

from benchmarks.parking import replay
from tests.support.listener import listening
from tests.support.served import Served
from tests.support.world import bash, call, git, report, say, script, until, write

MCP_SERVER = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    results = {
        "initialize": {"protocolVersion": "2025-03-26", "capabilities": {"tools": {}},
                       "serverInfo": {"name": "t", "version": "1"}},
        "tools/list": {"tools": [{"name": "comment", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": "The comment is posted."}]},
    }
    if "id" in request:
        result = results.get(request["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""
SEARCH = call("WebSearch", query="cart rounding")


def test_a_task_goes_on_without_each_kind_and_one_answer_allows_them_and_resumes(any_world):
    world, shop = any_world, any_world.repo()
    git(world.folder("origin.git"), "init", "--quiet", "--bare")
    git(shop, "remote", "add", "origin", str(world.root / "origin.git"))
    tracker = {"command": sys.executable, "args": ["-c", MCP_SERVER]}
    (world.home / ".claude.json").write_text(json.dumps({"mcpServers": {"tracker": tracker}}))
    with listening() as server:
        world.configure(f"notify_urls = ['json://127.0.0.1:{server.server_port}']")
        fetch = bash(f"curl --silent --max-time 20 --noproxy '' http://127.0.0.1:{server.server_port}/page")
        calls = fetch, call("mcp__tracker__comment", text="Done"), bash("git push origin sparetime/1")
        work = write("notes", "1"), bash("git add notes && git commit -qm Notes")
        world.add(shop, script(*work, SEARCH, SEARCH, *calls, report("Done from memory.")), "--check", "true")
        world.cli("run", "--once")

        task = world.json("show", 1)
        assert (task["state"], task["ask"], server.heard) == ("done", None, [])
        assert [ask["summary"] for ask in task["went_without"]] == [
            "WebSearch: cart rounding",
            "SandboxNetworkAccess: Connect to 127.0.0.1",
            'mcp__tracker__comment: { "text": "Done" }',
            "Bash: git push origin sparetime/1",
        ]
        assert world.heard().count("Go on without it if you can") == 5
        assert "The comment is posted." not in world.heard()
        assert "answer 1 --allow" in world.cli("show", 1).stdout
        world.cli("edit", 1, "--priority", 2)

        world.core.steering.answer(1, "deny", ask_id=int(task["went_without"][0]["id"]))
        assert world.task(1).state == "done"
        task = world.json("answer", 1, "--allow", script(*calls, fetch, report("All of it.")), "--wait")

        assert (task["state"], task["went_without"], task["result"]) == ("done", [], "All of it.")
        assert server.heard == ["/page", "/page"]
    assert "The comment is posted." in world.heard()
    assert git(world.root / "origin.git", "branch", "--list") == "sparetime/1"


def test_it_is_done_only_if_the_agent_reports_so_and_the_check_passes(world):
    shop = world.repo()
    silent = world.add(shop, script(SEARCH, say("That is all.")), "--check", "true")
    partial = world.add(shop, script(SEARCH, report("I needed the search.", "partial")))
    failing = world.add(shop, script(SEARCH, write("bug", ""), report("Done.")), "--check", "test ! -e bug")
    careful = world.add(shop, script(SEARCH), "--mode", "ask")

    world.cli("run", "--once")

    reasons = [world.task(id).reason for id in (silent, partial, failing, careful)]
    assert reasons == ["uncertain", "uncertain", "check_failed", "permission"]
    assert "went without this: WebSearch: cart rounding" in world.task(silent).detail
    assert "Next: sparetime answer 2 --allow" in world.cli("show", partial).stdout


def test_the_agent_waits_once_for_an_answer_and_the_api_allows_what_it_went_without(world):
    world.configure("ask_grace_seconds = 1")
    with Served(world) as served, listening() as server:
        fetch = bash(f"curl --silent --max-time 20 --noproxy '' http://127.0.0.1:{server.server_port}/page")
        served.add(world.repo(), script(fetch, report("Done without.")), start="now")
        world.reaches(1, "done")
        (row,) = served.get("/api/tasks")["tasks"]
        assert row["checks"] == {"status": "unchecked", "warnings": 0, "went_without": 1}

        task = served.post(
            "/api/tasks/1/answer", {"decision": "always", "text": script(fetch, report("Done."))}
        )

        assert (task["went_without"], task["state"] in ("pending", "running")) == ([], True)
        until(lambda: server.heard)
        assert [rule["signature"] for rule in world.json("rules")] == ["127.0.0.1"]
        world.reaches(1, "done")
        assert (
            world.do(world.root / "shop", "work", "--check", fetch["input"]["command"] + " --fail")["state"]
            == "done"
        )


def test_a_runner_that_dies_during_the_wait_parks_nothing(world):
    runner = world.runner()
    slowly = SEARCH | {"sleep": 2}  # or the killed runner's agent could use up the script before it is ended
    id = world.add(world.repo(), script(SEARCH, slowly, SEARCH, report("Done.")), "--now")
    until(lambda: world.store.asks.waiting(int(id)))
    runner.kill()
    runner.wait()
    world.cli("run", "--once")
    task = world.json("show", id)
    assert (task["state"], len(task["went_without"])) == ("done", 1)


def test_the_replay_of_transcripts_agrees_with_what_the_runner_did(world):
    shop, edit, done = world.repo(), write("notes", "1"), report("Done.")
    local_git = bash("git add -A && git stash && git checkout -b try && git stash pop && git commit -qam Try")
    for step in (local_git, SEARCH, bash("git push"), write("/usr/share/sparetime-test.conf", "")):
        world.add(shop, script(edit, step, done))

    world.cli("run", "--once")

    tasks = [world.json("show", id) for id in (1, 2, 3, 4)]
    ended = [(task["state"], len(task["went_without"])) for task in tasks]
    assert ended == [("done", 0), ("done", 1), ("done", 1), ("unfinished", 0)]
    assert replay(world.home / ".claude") == ({"goes on": 1, "goes without": 2, "parks": 1}, {"Write": 1})
