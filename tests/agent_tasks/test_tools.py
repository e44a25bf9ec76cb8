"""The tools and their rules, through the official client, on both databases."""

import itertools
import random
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.fill import fill
from sparetime.agent_tasks.upkeep import archive_expired
from sparetime.model.actor import RUNNER
from sparetime.model.agent_status import KNOWN
from sparetime.model.transitions import Transition
from sparetime.queue.drafts import Draft
from sparetime.scheduling.admission import Offer
from sparetime.store.tables.agent_lists import FEW, AgentLists, Selection
from tests.agent_tasks.kit import document, one_database

DAY = 86400


def refused(result, words):
    assert result["ok"] is False, result
    assert words in result["error"], result


def pause(queue, run):
    with queue.store.write():
        queue.store.runs.end(run.id, "pause", "limit")
        queue.store.tasks.transition(
            run.task_id, Transition.PAUSE, RUNNER, stop_reason="limit", goes_first=True
        )


def test_a_task_has_the_contracts_shape_and_goes_from_submitted_to_completed(as_, clock):
    research, developer = as_("research"), as_("developer")
    parent = str(uuid.uuid4())
    submitted = research.submit_task(
        source_agent="sysadmin",
        target_agent="developer",
        task_type="fix",
        summary="Back off ✓",
        description="Wait.",
        priority="urgent",
        context_refs=["/srv/notes/plan.md"],
        ttl_days=7,
        originating_task_id=parent,
    )
    id = submitted["task_id"]
    assert submitted["filename"] == f"20270115-080000-{id[:8]}.yml"

    assert developer.update_task(task_id=id, status="in-progress", actor="operator") == {
        "ok": True,
        "task_id": id,
    }
    clock.now += 60
    assert developer.update_task(task_id=id, status="completed", note="ok", output="Backed off.")["ok"]

    task = research.get_task(task_id=id)
    assert list(task) == list(document())
    assert (task["source_agent"], task["summary"], task["ttl_days"]) == ("research", "Back off ✓", 7)
    assert task["payload"] == {
        "description": "Wait.",
        "context_refs": ["/srv/notes/plan.md"],
        "priority": "urgent",
        "originating_task_id": parent,
    }
    assert task["result"] == {
        "output": "Backed off.",
        "completed_by": "developer",
        "completed_at": "2027-01-15T08:01:00+00:00",
    }
    assert [(entry["status"], entry["actor"]) for entry in task["history"]] == [
        ("submitted", "research"),
        ("approved", "sparetime"),
        ("in-progress", "developer"),
        ("completed", "developer"),
    ]
    for tools in (developer, as_("operator")):
        refused(tools.update_task(task_id=id, status="failed"), "terminal")
    refused(
        as_("operator").set_task_status(task_id=id, status="approved", note="x", allow_override=True),
        "terminal",
    )


@one_database
def test_rules_decide_approval_at_once(as_, queue, world):
    def outcome(source, target, **more):
        task = queue.store.tasks.get(as_(source).submit(target, **more))
        return task.detail if task.state == "proposed" else task.start

    assert outcome("research", "developer") == "manual"
    assert outcome("research", "developer", workflow_mode="auto", risk_level="medium") == "spare"
    assert outcome("research", "auditor", workflow_mode="auto") == "spare"
    assert outcome("sysadmin", "developer", workflow_mode="auto") == "spare"
    assert outcome("research", "developer", requires_approval=True) == "research asked for approval."
    assert outcome("operator", "developer", risk_level="high") == "Its risk is high."
    assert "git_push" in outcome("research", "sysadmin")
    assert "write_files" in outcome("auditor", "developer")
    assert "write_files" in outcome("auditor", "unlisted")

    mine = as_("research", cwd=world.folder("shop"))
    assert mine.queue_task(prompt="Tidy up")["status"] == "approved"
    assert mine.queue_task(prompt="Look", level="observer")["status"] == "approved"
    assert "would run now" in mine.queue_task(prompt="Tidy up", now=True)["waiting_for"]
    assert "git_stage_commit" in mine.queue_task(prompt="Tidy up", level="committer")["waiting_for"]
    assert "outside the folder" in mine.queue_task(prompt="Tidy up", dir="../home")["waiting_for"]


@one_database
def test_asking_twice_does_not_get_an_agent_into_anothers_conversation(as_, queue, world):
    shop = world.folder("shop")
    mine = as_("research", cwd=shop)

    def continued(folder, **columns):
        other = queue.intake.add(Draft(str(folder), "Secret", session_id=str(uuid.uuid4())), **columns).task
        said = {"prompt": "Go on", "continue_conversation": True, "session_id": other.conversation.session_id}
        return other, [mine.queue_task(**said) for _ in range(2)]

    listed = {"terminal": True, "state": "done", "finished_at": 1}
    for other, replies in (continued(shop), continued(world.folder(), **listed)):
        assert all(f"conversation of task {other.id}." in reply["waiting_for"] for reply in replies)
        assert queue.store.tasks.get(other.conversation.session_id).id == other.id
    own, replies = continued(shop, **listed)
    assert [reply["status"] for reply in replies] == ["approved"] * 2
    assert queue.store.tasks.find(own.id) is None


@one_database
def test_an_agent_is_told_its_name_the_other_agents_and_what_a_task_will_miss(as_, queue, world):
    shop = world.repo()
    research = as_("research", cwd=shop)
    assert "You are research. " in (told := research.listed()["submit_task"].description)
    assert "auditor, developer, research, sysadmin" in told
    assert queue.store.tasks.get(research.submit("Developer")).agent == "developer"
    mistyped = research.submit_task(target_agent="develper", task_type="fix", summary="s", description="d")
    assert "develper to claim it" in mistyped["waiting_for"]
    assert "auditor, developer" in mistyped["waiting_for"]
    assert queue.listing.waiting_for(queue.store.tasks.get(mistyped["task_id"])).startswith(
        "Someone to claim it"
    )

    assert "warning" not in research.queue_task(prompt="Test it", title=None, priority=None)
    (shop / "README.md").write_text("Not committed")
    assert "uncommitted edits" in research.queue_task(prompt="Test it")["warning"]
    refused(as_("nobody").queue_task(prompt="Test it"), "Pass its path as dir")
    refused(research.queue_task(prompt="Test it", dir=str(shop.parent)), "holds some: shop")


@one_database
def test_an_unlisted_agent_works_in_its_claude_folder_or_else_claims_its_tasks(as_, queue, world):
    projects = world.home / ".claude" / "projects"
    (projects / "writer").mkdir(parents=True)
    (projects / "-home-me-shop").mkdir()

    def placed(target):
        task = queue.store.tasks.get(as_("research").submit(target, workflow_mode="auto"))
        return task.dir, task.level, task.start

    assert placed("writer") == (str(projects / "writer"), "craftsman", "spare")
    assert placed("auto") == (str(world.root / "research"), "craftsman", "spare")
    assert [placed(name)[2] for name in ("nobody", "..", "../..", "/tmp", "-home-me-shop")] == ["manual"] * 5
    [waiting] = as_("nobody").list_tasks(target_agent="nobody")
    assert as_("nobody").update_task(task_id=waiting["id"], status="in-progress")["ok"]


@one_database
def test_an_agent_cannot_do_the_operators_part_or_anothers(as_):
    research, developer, auditor = as_("research"), as_("developer"), as_("auditor")
    gated, free = research.submit(risk_level="high"), research.submit()
    said = {"actor": "operator", "note": "trust me"}

    for tools in (research, developer):
        refused(tools.set_task_status(task_id=gated, status="approved", **said), "Ask the operator")
        refused(
            tools.set_task_status(task_id=free, status="submitted", allow_override=True, **said), "operator"
        )
        refused(tools.quarantine_task(task_id=free, **said), "Ask the operator")
        refused(tools.restore_task(task_id=free, **said), "Ask the operator")
        refused(tools.park_task(task_id=gated, **said), "Ask the operator")
    refused(
        developer.update_task(task_id=gated, status="in-progress"), "from pending-approval to in-progress"
    )
    refused(developer.update_task(task_id=free, status="completed"), "Claim it first")
    refused(developer.cancel_task(task_id=free), "whoever submitted")
    refused(developer.amend_task(task_id=free, amendment="Less"), "whoever submitted")
    refused(auditor.update_task(task_id=free, status="in-progress", actor="developer"), "is for developer")
    assert [research.status(id) for id in (gated, free)] == ["pending-approval", "approved"]

    assert developer.update_task(task_id=gated, status="failed", note="Not mine")["ok"]
    assert research.cancel_task(task_id=free)["ok"]
    assert research.get_task(task_id=free)["result"]["completed_by"] == "research"


def test_the_users_own_tasks_and_conversations_are_not_an_agents_to_set_aside(as_, queue, world):
    added = queue.intake.add(Draft(str(world.folder()), "Mine")).task
    conversation = queue.intake.add(Draft(str(world.folder()), "Private"), terminal=True).task
    refused(as_("developer").park_task(task_id=added.uuid), "Ask the operator")
    refused(as_("developer").update_task(task_id=added.uuid, status="failed"), "Ask the operator")
    refused(as_("developer").get_task(task_id=conversation.uuid), "not found")
    assert [task["id"] for task in as_("developer").list_tasks()] == [added.uuid]


def test_only_one_claimant_wins(as_):
    id = as_("research").submit("auto")
    claimants = [as_(f"helper{number}") for number in range(4)]
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda tools: tools.update_task(task_id=id, status="in-progress"), claimants))
    assert sum(result["ok"] for result in results) == 1
    loser = next(tools for tools, result in zip(claimants, results, strict=True) if not result["ok"])
    refused(loser.update_task(task_id=id, status="completed"), "has claimed it")


@one_database
def test_nobody_can_claim_a_task_before_its_time(as_, clock):
    id = as_("research").queue_task(prompt="Tidy up", due="in 2 hours")["task_id"]
    refused(as_("developer").update_task(task_id=id, status="in-progress"), "due time")
    clock.now += DAY
    assert as_("developer").update_task(task_id=id, status="in-progress")["ok"]


def test_bad_arguments_are_ordinary_refusals(as_, queue):
    research = as_("research")
    sound = {"target_agent": "developer", "task_type": "fix", "summary": "s", "description": "d"}
    for name, value in [
        ("task_type", "dance"),
        ("risk_level", "extreme"),
        ("summary", " "),
        ("target_agent", "a\nb"),
        ("ttl_days", 0),
        ("context_refs", ["notes.md"]),
        ("context_refs", ["/a"] * 101),
        ("description", "a\0b"),
    ]:
        refused(research.submit_task(**sound | {name: value}), "NUL" if name == "description" else name)
    refused(research.submit_task(summary="s"), "target_agent, task_type, description are missing")
    refused(research.list_tasks(status="approved,sleeping"), "Invalid status 'sleeping'")
    refused(research.queue_task(prompt="Go on", continue_conversation=True), "no id that can be resumed")
    assert research.get_task(task_id="'; DROP TABLE") == {"ok": False, "error": "invalid task_id format"}
    assert research.get_task(task_id=str(uuid.uuid4())) == {"ok": False, "error": "not found"}
    assert queue.store.history.cursor() == 0

    id = research.submit()
    refused(research.submit_task(**sound | {"summary": "a\0b"}), "NUL")
    refused(research.amend_task(task_id=id, amendment="a" * 300 + "\0"), "NUL")
    for name in ("note", "output"):
        refused(as_("developer").update_task(task_id=id, status="failed", **{name: "a\0b"}), "NUL")


@one_database
def test_an_override_needs_a_note_and_is_audited(as_):
    operator, id = as_("operator"), as_("research").submit(requires_approval=True)
    assert operator.set_task_status(task_id=id, status="approved")["ok"]
    refused(operator.set_task_status(task_id=id, status="in-progress", note="x"), "allow_override")
    refused(operator.set_task_status(task_id=id, status="in-progress", note=" ", allow_override=True), "note")
    refused(
        operator.set_task_status(task_id=id, status="completed", note="x", allow_override=True), "update_task"
    )

    for status in ("in-progress", "approved", "submitted", "pending-approval"):
        assert operator.set_task_status(task_id=id, status=status, note="By hand", allow_override=True)["ok"]
        task = operator.get_task(task_id=id)
        assert task["status"] == status
        assert task["history"][-1] | {"timestamp": 0} == {
            "timestamp": 0,
            "status": status,
            "actor": "operator",
            "note": "By hand",
            "override": True,
        }


def test_quarantine_hides_a_task_in_a_list_of_its_own_until_it_is_restored(as_):
    operator, developer, id = as_("operator"), as_("developer"), as_("research").submit()
    refused(operator.restore_task(task_id=id), "not quarantined")
    assert operator.quarantine_task(task_id=id, note="Looks odd")["ok"]

    refused(operator.quarantine_task(task_id=id), "already quarantined")
    assert developer.update_task(task_id=id, status="in-progress") == {"ok": False, "error": "not found"}
    assert developer.list_tasks(include_archived=True) == []
    assert [task["id"] for task in operator.list_tasks(quarantined=True)] == [id]

    assert operator.restore_task(task_id=id)["ok"]
    [task] = developer.list_tasks()
    assert [(entry["status"], entry["action"]) for entry in task["history"][2:]] == [
        ("approved", "quarantine"),
        ("approved", "restore"),
    ]


@one_database
def test_a_parked_task_returns_to_the_status_that_it_had(as_):
    research, developer, operator = as_("research"), as_("developer"), as_("operator")
    id = research.submit()
    developer.update_task(task_id=id, status="in-progress")
    assert developer.park_task(task_id=id, note="Blocked")["ok"]
    [parked] = research.list_tasks(status="parked")
    assert parked["parked_from"] == "in-progress"
    refused(developer.update_task(task_id=id, status="failed"), "Ask the operator")
    refused(developer.unpark_task(task_id=id, status="approved"), "Ask the operator")

    assert developer.unpark_task(task_id=id)["ok"]
    assert "parked_from" not in research.get_task(task_id=id)
    operator.park_task(task_id=id)
    refused(developer.unpark_task(task_id=id), "someone else parked")
    assert operator.unpark_task(task_id=id)["ok"]
    assert developer.update_task(task_id=id, status="completed")["ok"]


@one_database
def test_an_unparked_task_goes_back_to_whoever_had_it(as_, queue):
    research, operator = as_("research"), as_("operator")
    claimed, paused = research.submit("auto"), research.submit(workflow_mode="auto")
    as_("developer").update_task(task_id=claimed, status="in-progress")
    pause(queue, queue.admission.admit(Offer("runner", on_reserve=True)))

    for id in (claimed, paused):
        for tools in (research, operator):
            assert tools.park_task(task_id=id)["ok"]
            assert tools.unpark_task(task_id=id)["ok"]

    refused(research.update_task(task_id=claimed, status="completed"), "developer has claimed it")
    assert as_("developer").update_task(task_id=claimed, status="completed")["ok"]
    assert queue.admission.peek().uuid == paused


@one_database
def test_an_amendment_needs_approval_where_a_new_task_would(as_, queue, world):
    here, elsewhere = (as_("claude", cwd=world.folder(name)) for name in ("shop", "notes"))
    plain, foreign, raised = (here.queue_task(prompt="Tidy up")["task_id"] for _ in range(3))
    queue.intake.edit(raised, {"level": "deployer"})

    for tools, id in ((here, plain), (elsewhere, foreign), (here, raised)):
        assert tools.amend_task(task_id=id, amendment="Then push.")["ok"]

    assert [here.status(id) for id in (plain, foreign, raised)] == ["approved"] + ["pending-approval"] * 2
    assert "git_push" in queue.store.tasks.get(raised).detail


def test_an_amendment_reaches_the_agent_and_cannot_ride_on_an_earlier_approval(as_, queue):
    research, operator = as_("research"), as_("operator")
    id = research.submit(risk_level="high")
    operator.set_task_status(task_id=id, status="approved")

    amended = research.amend_task(task_id=id, amendment="Use jitter too.", reason="Forgot")
    assert amended == {"ok": True, "task_id": id, "amendment_count": 1, "agent_may_have_started": False}
    assert research.status(id) == "pending-approval"
    assert "Use jitter too." in queue.memory.context_of(queue.store.tasks.get(id))

    operator.set_task_status(task_id=id, status="approved")
    as_("developer").update_task(task_id=id, status="in-progress")
    refused(research.amend_task(task_id=id, amendment="Also deploy."), "only the operator may amend")
    refused(operator.amend_task(task_id=id, amendment="x" * 4097), "4096")
    assert all(operator.amend_task(task_id=id, amendment="More")["agent_may_have_started"] for _ in range(9))
    refused(operator.amend_task(task_id=id, amendment="More"), "10 amendments")


def test_lists_are_filtered_newest_first_and_clamped(as_, queue, world, clock):
    research = as_("research")
    ids = [str(queue.intake.add(Draft(str(world.folder()), "Added by hand")).task.uuid)]
    for target, type, risk in [
        ("developer", "fix", "low"),
        ("auditor", "audit", "high"),
        ("developer", "build", "low"),
    ]:
        clock.now += 1
        ids.append(research.submit(target, task_type=type, risk_level=risk))

    def found(**filter):
        return [ids.index(task["id"]) for task in research.list_tasks(**filter)]

    assert found() == found(limit=10**6) == found(status="approved, pending-approval") == [3, 2, 1, 0]
    assert found(limit=0) == [3]
    assert found(target_agent="developer") == [3, 1]
    assert found(target_agent="auto") == found(source_agent="operator") == [0]
    assert found(task_type="audit") == found(status="pending-approval") == [2]
    assert list(research.get_task(task_id=1)) == list(document())


def test_a_filter_with_many_matches_gives_the_newest_too(as_, queue, world, clock):
    with queue.store.write():
        for number in range(FEW + 1):
            queue.intake.add(
                Draft(str(world.folder()), f"Task {number}"), agent="developer", created_at=clock.now - number
            )
    found = as_("developer").list_tasks(target_agent="developer", status="approved,in-progress", limit=2)
    assert [task["summary"] for task in found] == ["Task 0", "Task 1"]


@one_database
def test_a_list_that_finds_little_takes_no_more_steps_in_a_long_queue(queue):
    def steps(**filter):
        taken = itertools.count()
        queue.store.db._thread.connection.set_progress_handler(lambda: next(taken) * 0, 10)
        assert AgentLists(queue.store.db).newest(Selection(**filter), 20) == []
        return next(taken)

    filters = [
        {"statuses": ["parked"]},
        {"statuses": ["parked"], "agent": "developer", "archived": None},
        {"statuses": ["completed"], "type": "audit"},
        {"agent": "nobody"},
        {"source": "nobody"},
        {"quarantined": True},
    ]
    fill(queue, 3 * FEW)
    before = [steps(**filter) for filter in filters]
    fill(queue, 10 * FEW)
    assert [steps(**filter) for filter in filters] == pytest.approx(before, abs=5)


def test_a_paused_task_is_in_progress_and_nobody_can_claim_it(as_, queue):
    id = as_("research").submit(workflow_mode="auto")
    run = queue.admission.admit(Offer("runner", on_reserve=True))
    refused(as_("developer").update_task(task_id=id, status="completed"), "An agent is working")
    pause(queue, run)

    assert [task["id"] for task in as_("developer").list_tasks(status="in-progress")] == [id]
    refused(as_("developer").update_task(task_id=id, status="in-progress"), "Invalid transition")


def test_finished_tasks_are_archived_after_their_ttl_and_open_ones_never(as_, queue, clock):
    research = as_("research")
    finished, still_open = research.submit(ttl_days=2), research.submit(ttl_days=1)
    research.cancel_task(task_id=finished)
    clock.now += 2 * DAY - 1
    archive_expired(queue.store)
    assert len(research.list_tasks()) == 2

    clock.now += 2
    archive_expired(queue.store)
    assert [task["id"] for task in research.list_tasks()] == [still_open]
    assert len(research.list_tasks(include_archived=True)) == 2
    refused(as_("operator").quarantine_task(task_id=finished), "archived")


def test_no_run_of_calls_lets_an_agent_past_the_operator(as_, queue, clock):
    """Seeded. After each random call, the list by status, the history and the approval all agree."""
    rng, operator = random.Random(6), as_("operator")
    statuses = {"update_task": ("in-progress", "completed", "failed"), "set_task_status": KNOWN}
    tools = [
        *statuses,
        *statuses,
        "park_task",
        "unpark_task",
        "quarantine_task",
        "restore_task",
        "amend_task",
    ]
    seen = set()
    for _ in range(14):
        gated = rng.random() < 0.5
        id, touched = as_("research").submit(requires_approval=gated), False
        before = operator.get_task(task_id=id)
        for _ in range(10):
            clock.now += 1
            name, tool = rng.choice(["research", "developer", "developer", "operator"]), rng.choice(tools)
            status = {"status": rng.choice(statuses[tool])} if tool in statuses else {}
            result = getattr(as_(name), tool)(
                task_id=id, note="n", allow_override=True, amendment="a", **status
            )
            touched = touched or (result["ok"] and name == "operator")
            task, record = operator.get_task(task_id=id), queue.store.tasks.get(id)

            assert result["ok"] or task == before
            assert task["history"][: len(before["history"])] == before["history"]
            assert task["history"][-1]["status"] == task["status"]
            assert task in operator.list_tasks(
                status=task["status"], quarantined=bool(record.quarantined), limit=1
            )
            assert (
                before["status"] not in ("completed", "failed", "cancelled")
                or task["status"] == before["status"]
            )
            assert touched or not gated or task["status"] in ("pending-approval", "failed", "cancelled")
            assert record.start == "manual"
            seen.add((before := task)["status"])
    assert len(seen) >= 7
