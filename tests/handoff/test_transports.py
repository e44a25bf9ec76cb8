"""The official client over stdio and HTTP, and the real Claude Code as an agent."""

import subprocess
import uuid

from sparetime.agent.binary import find_claude
from tests.handoff.kit import SECRET, client, handing_over, over_http, over_stdio, with_secret
from tests.served import Served
from tests.world import call, say, script, write

CONTRACT = {
    "submit_task": "source_agent target_agent task_type summary description risk_level requires_approval"
    " priority context_refs ttl_days workflow_mode originating_task_id",
    "list_tasks": "target_agent source_agent status task_type include_archived limit",
    "get_task": "task_id",
    "update_task": "task_id status actor note output",
    "set_task_status": "task_id status actor note allow_override",
    "cancel_task": "task_id actor note",
    "quarantine_task": "task_id actor note",
    "restore_task": "task_id actor note",
    "park_task": "task_id",
    "unpark_task": "task_id status",
    "amend_task": "task_id amendment actor reason",
}
TOKEN = "a-token-of-the-research-agent"


def claude(world, folder, prompt, *options):
    """A conversation of the user's own, outside Sparetime."""
    command = [find_claude(world.env), "-p", prompt, *options]
    done = subprocess.run(command, env=world.env, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done


def test_over_stdio_the_launch_says_who_calls(world):
    with over_stdio(world, "--agent", "research") as research:
        listed = research.listed()
        for name, parameters in CONTRACT.items():
            assert set(parameters.split()) <= listed[name].input_schema["properties"].keys()
        id = research.submit(source_agent="sysadmin", requires_approval=True)
        assert research.get_task(task_id=id)["source_agent"] == "research"
        assert not research.set_task_status(task_id=id, status="approved", actor="operator")["ok"]
    with over_stdio(world, "--operator") as operator:
        assert operator.set_task_status(task_id=id, status="approved")["ok"]
    assert world.json("show", id)["state"] == "pending"
    assert "cannot name an agent" in world.cli("mcp", "--agent", "operator", code=2).stderr


def test_over_http_the_token_says_who_calls(world):
    control = with_secret(world)
    world.env |= {"TASK_QUEUE_TOKEN_RESEARCH": TOKEN, "TASK_QUEUE_TOKEN_DEVELOPER": "short"}
    world.env |= dict.fromkeys(
        ("TASK_QUEUE_TOKEN_AUDITOR", "TASK_QUEUE_TOKEN_SYSADMIN"), "one-token-for-two-agents"
    )
    with Served(world) as served:
        for url, mode in ((served.url, "auto"), (control, "legacy")):
            with over_http(url, TOKEN, mode=mode) as research, over_http(url, served.token) as operator:
                id = research.submit(source_agent="operator", risk_level="high")
                assert research.get_task(task_id=id)["source_agent"] == "research"
                assert not research.quarantine_task(task_id=id, actor="operator")["ok"]
                assert operator.set_task_status(task_id=id, status="approved")["ok"]
                assert research.status(id) == "approved"
            for token in ("", "short", "one-token-for-two-agents", "wrong" * 5):
                with client(url, authorization=f"Bearer {token}".strip()) as stranger:
                    reply = stranger.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
                    assert (reply.status_code, reply.json()) == (401, {"ok": False, "error": "unauthorized"})
            with client(url, authorization=f"Bearer {TOKEN}") as agent:
                assert agent.post(f"/tasks/{id}/start").status_code == 401
                assert agent.post(f"/api/tasks/{id}/start").status_code in (401, 404)
        log = served.process.log.read_text()
    assert "TASK_QUEUE_TOKEN_DEVELOPER is ignored" in log
    assert not any(secret in log for secret in (TOKEN, SECRET, "one-token-for-two-agents"))


def test_one_agent_submits_the_operator_approves_and_starts_and_a_second_completes(world):
    control = with_secret(world)
    world.cli("mcp", "install", "--agent", "research")
    folder = world.home / ".claude" / "projects" / "writer"
    folder.mkdir(parents=True)
    work = script(
        write(folder / "notes.md", "Backed off.\n"),
        call("mcp__sparetime__update_task", task_id="1", status="completed", output="Wrote the notes."),
        say("Bye"),
    )
    task = {"task_type": "docs", "summary": "Write it up", "description": work, "risk_level": "high"}
    submit = call(
        "mcp__task-queue__submit_task", target_agent="writer", context_refs=["/srv/plan.md"], **task
    )

    claude(
        world, world.folder("research"), handing_over(submit), "--allowedTools=mcp__task-queue__submit_task"
    )

    with Served(world), client(control, x_task_queue_secret=SECRET) as operator:
        [task] = operator.get("/tasks").json()["tasks"]
        id = task["id"]
        assert (task["source_agent"], task["status"]) == ("research", "pending-approval")
        assert operator.post(f"/tasks/{id}/start", json={"mode": "auto"}).status_code == 400
        assert operator.post(f"/tasks/{id}/approve").json() == {"ok": True, "task_id": id}
        assert operator.post(f"/tasks/{id}/start", json={"mode": "auto"}).json() == {"ok": True}
        assert "started already" in operator.post(f"/tasks/{id}/start", json={"mode": "auto"}).json()["error"]
        assert world.reaches(id, "done", "failed", "unfinished").state == "done"
        task = operator.get(f"/tasks/{id}").json()["task"]

    assert (folder / "notes.md").read_text() == "Backed off.\n"
    assert (task["result"]["output"], task["result"]["completed_by"]) == ("Wrote the notes.", "writer")
    assert [(entry["status"], entry["actor"]) for entry in task["history"]] == [
        ("submitted", "research"),
        ("pending-approval", "sparetime"),
        ("approved", "operator"),
        ("in-progress", "writer"),
        ("completed", "writer"),
    ]
    assert all(part in world.heard() for part in ("/srv/plan.md", "Write it up", id, work))
    assert len(world.store.runs.of_task(1)) == 1


def test_the_queue_skill_continues_the_conversation_later(world):
    shop, session = world.folder("shop"), str(uuid.uuid4())
    skill = world.home / ".claude" / "skills" / "queue" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("Someone else's")
    assert "--force" in world.cli("mcp", "install", code=1).stderr
    world.cli("mcp", "install", "--force")
    later = call("mcp__task-queue__queue_task", prompt=script(say("Done later")), continue_conversation=True)

    claude(
        world,
        shop,
        f"/queue {handing_over(later, about='The password is heliotrope')}",
        "--session-id",
        session,
    )

    assert f"`session_id` to `{session}`" in world.heard(0)
    task = world.task(1)
    assert (task.state, task.dir, task.start, task.session_id) == ("pending", str(shop), "spare", session)
    world.cli("run", "--once")
    assert (world.task(1).state, world.task(1).result) == ("done", "Done later")
    assert "heliotrope" in world.heard()

    world.cli("mcp", "uninstall")
    assert not skill.exists()
    assert "task-queue" not in (world.home / ".claude.json").read_text().partition('"mcpServers"')[2][:40]
