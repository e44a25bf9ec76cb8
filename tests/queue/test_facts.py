"""State, approval, landing and place in line are separate facts, and one does not overwrite another."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from sparetime.agent_tasks.actions import TaskActions
from sparetime.agent_tasks.callers import Caller
from sparetime.claude.endings import FINISHED, Ending
from sparetime.claude.reserved import RESERVED
from sparetime.claude.session.live_run import LiveRun
from sparetime.errors import Conflict
from sparetime.model.actor import OPERATOR, Actor, Role
from sparetime.model.states import StopReason
from sparetime.model.transitions import Transition
from sparetime.pages.rows import Rows, any_task
from sparetime.queue.drafts import Draft
from sparetime.runner.context import runner_context
from sparetime.runner.settle import settle
from sparetime.scheduling.admission import Offer
from sparetime.scheduling.folders import folder_to_lock
from sparetime.store.tables.task_lists import Filter
from sparetime.workspace.folders import locked
from tests.support.world import git, until

PAGE, AGENT = Actor(Role.PAGE, "board"), Actor(Role.AGENT, "developer")
OFFER = Offer("test", on_reserve=True)


def add(queue, folder, state="pending", **settings):
    return queue.intake.add(Draft(str(folder), "work", **settings), state=state).task.id


def run(queue, id, files=None, ending=FINISHED):
    """One run as the runner makes it, in which these files are written."""
    live = LiveRun(runner_context(queue, mark="test/", patient=False), admit(queue, id).id)
    workspace = queue.workspaces.open(live.task, RESERVED)
    for name, text in (files or {}).items():
        (workspace.root / name).write_text(text)
    for message in queue.store.messages.undelivered(id):
        queue.store.messages.delivered(message.id, "uuid")
    live.task = queue.store.tasks.get(id)
    queue.workspaces.save(live.task)
    settle(live, ending)
    return queue.store.tasks.get(id)


def patch_of(queue, id):
    return queue.diffs.patch(queue.store.tasks.get(id)).text


def admit(queue, id):
    return queue.admission.admit(OFFER._replace(only=id))


@contextmanager
def stopped_in_git(world, operation, repo=None):
    """Runs `operation`, whose git work waits until the block ends."""
    with ThreadPoolExecutor(1) as pool:
        with locked(repo / ".git") if repo else locked_workspace(world):
            working = pool.submit(operation)
            until(lambda: world.task(1).locked_for or working.done())
            yield
        working.result()


def locked_workspace(world):
    return locked(world.core.machine.home.workspace(1))


@pytest.mark.parametrize(
    ("stop", "reopen"),
    [
        (lambda q, id: q.steering.cancel(id), lambda q, id: q.steering.send(id, "No, do not do this")),
        (lambda q, id: q.steering.cancel(id, PAGE), lambda q, id: q.steering.send(id, "Go", PAGE)),
        (lambda q, id: q.archive.archive(id, PAGE), lambda q, id: q.steering.send(id, "Go", PAGE)),
        (lambda q, id: q.steering.cancel(id), lambda q, id: q.steering.retry(id)),
        (lambda q, id: q.claims.park(id), lambda q, id: q.steering.retry(id)),
    ],
)
def test_only_an_approval_approves_whatever_reopens_a_task(world, stop, reopen):
    queue = world.core
    id = add(queue, world.folder(), "proposed", start="now")
    stop(queue, id)
    task = reopen(queue, id)
    assert (task.state, task.agent_status, admit(queue, id)) == ("proposed", "pending-approval", None)
    queue.steering.approve(id)
    assert admit(queue, id)


def test_the_database_itself_refuses_a_pending_task_that_is_not_approved(queue, world):
    id = add(queue, world.folder(), "proposed")
    with pytest.raises(Exception, match=r"(?i)check constraint"):
        queue.store.tasks.update(id, state="pending")


def test_merged_work_stays_merged_through_follow_ups_cancels_and_discards(queue, world):
    repo = world.repo()
    id = add(queue, repo)
    child = add(queue, repo, depends_on=[str(id)], start="manual")
    run(queue, id, {"cart.py": "total = 0\n"})
    commit, diff = queue.merges.merge(id).commit, patch_of(queue, id)
    assert "+total = 0" in diff

    def is_merged():
        shown = queue.views.task(queue.store.tasks.get(id))
        assert (shown["state"], shown["reason"], shown["detail"]) == ("done", "merged", "Merged into main.")
        assert (shown["files_changed"], shown["landing"]["commit"], shown["awaits_review"]) == (
            1,
            commit,
            False,
        )
        assert (patch_of(queue, id), queue.store.tasks.get(child).blockers) == (diff, 0)

    for call_off in (queue.steering.cancel, queue.review.discard, lambda id: run(queue, id)):
        assert queue.steering.send(id, "Why?").merged
        assert patch_of(queue, id) == diff
        call_off(id)
        is_merged()

    queue.steering.send(id, "Add tax")
    task = run(queue, id, {"tax.py": "rate = 0.2\n"})
    assert (task.reason, task.awaits_review) == (None, True)
    assert [change.path for change in queue.diffs.changes(task)] == ["tax.py"]
    queue.review.discard(id)
    is_merged()
    assert git(repo, "ls-tree", "--name-only", "main").split() == ["README.md", "cart.py"]


def test_no_runner_admits_a_task_that_is_being_discarded(world):
    queue, repo = world.core, world.repo()
    id = add(queue, repo)
    run(queue, id, {"cart.py": ""}, Ending(Transition.PAUSE, StopReason.CAPACITY))
    with stopped_in_git(world, lambda: queue.review.discard(id)):
        assert admit(queue, id) is None
    assert (world.task(id).state, world.task(id).reason) == ("cancelled", "discarded")


def test_a_follow_up_cannot_come_between_a_merge_and_its_record(world):
    queue, repo = world.core, world.repo()
    id = add(queue, repo)
    run(queue, id, {"cart.py": ""})
    with stopped_in_git(world, lambda: queue.merges.merge(id), repo):
        for command in (("send", id, "More"), ("discard", id), ("remove", id, "--force")):
            assert "is being merged" in world.cli(*command, code=1).stderr
    assert (world.task(id).reason, (repo / "cart.py").exists()) == ("merged", True)


def test_a_killed_command_leaves_its_task_unlocked(world):
    id = add(world.core, world.repo())
    run(world.core, id, {"cart.py": ""})
    with locked_workspace(world):
        discarding = world.start("discard", id)
        until(lambda: world.task(id).locked_for)
        discarding.kill()
        discarding.wait()
    assert world.json("send", id, "More")["state"] == "pending"


def test_a_paused_task_is_still_paused_at_the_front_of_the_line(queue, world):
    paused, urgent = add(queue, world.folder("a")), add(queue, world.folder("b"), priority=1)
    run(queue, paused, ending=Ending(Transition.PAUSE, StopReason.LIMIT, "A usage limit was reached."))
    queue.steering.reorder(paused)
    queue.steering.reorder(urgent)
    statuses = {row.id: row.json for row in Rows(queue.store, queue.admission).select(any_task(None))}
    assert b'"blocked_reason":"usage_limit"' in statuses[paused]
    with pytest.raises(Conflict, match="from in-progress"):
        TaskActions(queue, Caller(AGENT)).update(str(paused), "in-progress")
    assert TaskActions(queue, Caller(AGENT)).update(str(urgent), "in-progress").state == "running"


def test_lists_show_the_line_in_the_order_in_which_it_runs(queue, world):
    spare, paused, high, now, moved = (
        add(queue, world.folder(str(number)), **settings)
        for number, settings in enumerate(({}, {}, {"priority": 2}, {"start": "now", "priority": 5}, {}))
    )
    run(queue, paused, ending=Ending(Transition.PAUSE, StopReason.CAPACITY))
    queue.steering.reorder(moved)
    listed = [row.id for row in queue.listing.line(Filter(), None)]
    started = []
    while task := queue.admission.peek():
        started.append(run(queue, task.id).id)
    assert listed == started == [now, moved, high, paused, spare]


def test_no_door_claims_a_task_ahead_of_its_dependencies(world):
    queue = world.core
    child = add(queue, world.folder(), depends_on=[str(add(queue, world.folder()))])
    assert "It waits for: Task 1 (pending)." in world.cli("begin", child, code=1).stderr
    for actor in (OPERATOR, AGENT):
        with pytest.raises(Conflict, match="cannot be claimed yet"):
            TaskActions(queue, Caller(actor)).update(str(child), "in-progress")


def test_every_door_locks_the_same_folder(world, monkeypatch):
    monkeypatch.setenv("HOME", str(world.home))
    inside = world.repo(files={"api/app.py": ""}) / "api"
    for folder, lock in ((world.home, None), (inside, str(inside.parent))):
        assert world.task(add(world.core, folder, in_place=True)).folder == folder_to_lock(folder) == lock


def test_others_can_write_while_a_finished_run_is_cleared_away(world, monkeypatch):
    queue, written = world.core, []

    def after_another_writer(work):
        def wrapped(*arguments):
            writer = threading.Thread(target=lambda: written.append(add(queue, world.folder())))
            writer.start()
            writer.join(10)
            assert not writer.is_alive()
            work(*arguments)

        return wrapped

    monkeypatch.setattr(queue.workspaces, "close", after_another_writer(queue.workspaces.close))
    monkeypatch.setattr(queue.memory, "remember", after_another_writer(queue.memory.remember))
    assert run(queue, add(queue, world.repo()), {"cart.py": ""}).state == "done"
    claimed = TaskActions(queue, Caller(AGENT))
    claimed.update(str(written[0]), "in-progress")
    claimed.update(str(written[0]), "completed")
    assert len(written) == 3
    assert not queue.machine.home.workspace(1).exists()


def test_a_follow_up_for_now_is_no_error_if_a_runner_has_just_taken_the_task(world):
    id = int(world.add(world.folder(), "Work"))
    run = world.core.admission.admit(Offer("test", only=id, on_reserve=True))
    world.store.runs.update(run.id, spare=True)

    task = world.core.steering.hurry(id)

    assert (task.state, task.start, world.store.runs.get(run.id).spare) == ("running", "now", 0)
