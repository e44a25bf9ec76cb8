"""The core, on both databases."""

import threading
import time

import pytest

from sparetime.capacity.windows import five_hour, week
from sparetime.errors import Conflict, Forbidden, Invalid, NotFound, Unavailable
from sparetime.model.actor import RUNNER, Actor
from sparetime.model.transitions import Transition
from sparetime.queue.drafts import Draft, title_of
from sparetime.scheduling.admission import Offer
from sparetime.store.tables.task_lists import Filter

OFFER = Offer("test", on_reserve=True)


@pytest.fixture
def add(queue, world):
    def add(prompt="work", folder=None, **settings):
        folder = world.folder(folder or f"project-{queue.store.history.cursor()}")
        return queue.intake.add(Draft(str(folder), prompt, **settings)).task.id

    return add


def finish(queue, id, move="finish"):
    queue.claims.begin(id)
    queue.claims.conclude(id, move)


def order(queue):
    taken = []
    while task := queue.admission.peek():
        taken.append(task.id)
        finish(queue, task.id)
    return taken


def waiting_for(queue, id):
    return queue.listing.waiting_for(queue.store.tasks.get(id))


def test_now_tasks_go_first_then_priority_then_first_in(queue, add):
    low, first, high, second = add(priority=5), add(), add(priority=1), add()
    now, _manual = add(start="now", priority=4), add(start="manual")
    assert order(queue) == [now, high, first, second, low]


def test_a_paused_task_goes_ahead_of_its_priority_and_a_reopened_one_behind(queue, add):
    reopened, older, paused, high = add(), add(), add(), add(priority=2)
    finish(queue, reopened)
    queue.steering.send(reopened, "more")
    queue.claims.begin(paused)
    queue.store.tasks.transition(paused, Transition.PAUSE, RUNNER, goes_first=True)
    newer = add()
    assert order(queue) == [high, paused, older, reopened, newer]


def test_reorder_puts_a_task_ahead_of_another_or_of_all(queue, add):
    a, b, c, d = add(priority=2), add(), add(), add()
    queue.steering.reorder(d, beside=c)
    queue.steering.reorder(b)
    assert order(queue) == [b, a, d, c]


def test_a_due_task_waits_for_its_time(queue, add, clock):
    id = add(due="in 2h")
    assert (queue.admission.peek(), "in 2h" in waiting_for(queue, id)) == (None, True)
    clock.now += 7200
    assert queue.admission.peek().id == id


def test_a_series_catches_up_once_after_a_sleep(queue, add, clock):
    first = add(every="hour", tags=["nightly"])
    clock.now += 8 * 3600
    assert queue.admission.admit(OFFER).task_id == first
    (booked,) = (queue.store.tasks.get(row.id) for row in queue.listing.line(Filter(tag="nightly"), None))
    assert 0 < booked.due_at - clock.now <= 3600
    assert (booked.every, queue.store.tasks.get(first).every) == ("0 * * * *", None)
    assert queue.admission.peek() is None


def test_dependencies_block_until_done_and_name_what_is_wrong(queue, add):
    done, failed, removed = add(), add(), add()
    child = add(depends_on=[str(done), str(failed), str(removed)])
    finish(queue, done)
    finish(queue, failed, "fail")
    queue.archive.remove(removed)
    assert waiting_for(queue, child) == f"Tasks {failed} (failed), {removed} (removed)."

    queue.intake.edit(child, {"depends_on": [str(done)]})
    assert queue.admission.peek().id == child
    queue.steering.send(done, "one more thing")
    assert waiting_for(queue, child) == f"Task {done} (pending)."


def test_unknown_dependencies_and_cycles_are_refused(queue, add):
    a = add()
    c = add(depends_on=[str(add(depends_on=[str(a)]))])
    for bad in (a, c):
        with pytest.raises(Invalid, match="wait for"):
            queue.intake.edit(a, {"depends_on": [str(bad)]})
    for unknown in ("99", str(c + 1)):
        with pytest.raises(Invalid, match="no such task"):
            add(depends_on=[unknown])
    assert sum(queue.listing.counts(Filter()).values()) == 3


def test_a_cycle_by_way_of_a_newer_task_is_refused(queue, add):
    oldest, middle = add(), add()
    newest = add(depends_on=[str(middle)])
    queue.intake.edit(oldest, {"depends_on": [str(newest)]})
    with pytest.raises(Invalid, match="wait for"):
        queue.intake.edit(middle, {"depends_on": [str(oldest)]})


def test_a_folder_and_a_conversation_have_one_run_at_a_time_and_slots_are_counted(queue, add):
    session = "11111111-2222-3333-4444-555555555555"
    first, same_folder = add(folder="a", session_id=session), add(folder="a")
    same_session, other, _over = add(session_id=session), add(), add()
    assert [queue.admission.admit(OFFER).task_id for _ in range(2)] == [first, other]
    assert queue.admission.admit(OFFER) is None
    assert waiting_for(queue, same_folder) == f"Its folder, which task {first} is using."
    assert "conversation" in waiting_for(queue, same_session)


def test_the_database_itself_refuses_two_runs_in_one_folder(queue, add):
    run = queue.admission.admit(OFFER._replace(only=add(folder="a")))
    with pytest.raises(Exception, match=r"(?i)unique"), queue.store.write():
        queue.store.runs.open(
            task_id=99, runner="x", folder=run.folder, spare=False, **queue.machine.site._asdict()
        )


def test_a_task_for_another_host_waits_and_says_so(queue, add):
    id = add(host="server")
    assert (queue.admission.peek(), waiting_for(queue, id)) == (
        None,
        "A runner on host server, where none is up.",
    )


def test_every_name_finds_the_task_and_ids_are_never_reused(queue, add):
    session = "11111111-2222-3333-4444-AAAAAAAAAAAA"
    task = queue.store.tasks.get(add(session_id=session))
    for key in (task.id, f"#{task.id}", f"pending:{task.id}", task.uuid.upper(), session):
        assert queue.store.tasks.get(key).id == task.id
    queue.archive.remove(task.id)
    for key in (task.id, session, "9" * 30, "\0", "' OR 1=1 --"):
        with pytest.raises(NotFound):
            queue.store.tasks.get(key)
    assert add() == task.id + 1


def test_an_idempotency_key_makes_one_task(queue, world):
    draft = Draft(str(world.folder()), "work")
    first, again = (queue.intake.add(draft, idempotency_key="Key-1") for _ in range(2))
    assert (again.task.id, first.repeated, again.repeated) == (first.task.id, False, True)


def test_agents_and_pages_cannot_do_the_operators_part(queue, add):
    id = queue.intake.add(Draft(queue.store.tasks.get(add()).dir, "work"), state="proposed").task.id
    for actor in (Actor("agent", "developer"), Actor("page", "board")):
        for operation in (
            queue.steering.approve,
            queue.steering.start,
            queue.archive.remove,
            queue.archive.quarantine,
        ):
            with pytest.raises(Forbidden):
                operation(id, actor)
        with pytest.raises(Forbidden):
            queue.steering.answer(id, "allow", None, actor)


def test_edits_keep_to_what_can_still_change(queue, add):
    id = add("First words")
    assert queue.intake.edit(id, {"prompt": "Second words", "tags": ["a,b", "a"]}).title == "Second words"
    assert queue.store.tasks.get(id).tags == "a,b"
    queue.claims.begin(id)
    assert queue.intake.edit(id, {"priority": 1}).priority == 1
    with pytest.raises(Conflict, match="level is fixed"):
        queue.intake.edit(id, {"level": "deployer"})


def test_search_text_is_only_text(queue, add):
    percent, _plain = add("Cut it by 100% (it's big)"), add("Cut it by 100 lines")
    for words in ("100%", "IT'S cut", ":name %s ?", "_"):
        found = [row.id for row in queue.listing.page(Filter(text=words), 10)]
        assert found == ([percent] if words[0] in "1I" else [])


def test_a_failed_transaction_leaves_nothing(queue, add):
    def add_then_fail():
        with queue.store.write():
            add()
            raise Conflict

    with pytest.raises(Conflict):
        add_then_fail()
    assert (queue.store.history.since(0), queue.admission.peek()) == ([], None)


def test_a_write_wakes_a_waiter_in_another_connection(queue, add):
    id, listener, woken = add(), queue.store.db.listen(), threading.Event()
    threading.Thread(target=lambda: (listener.wait(600), woken.set()), daemon=True).start()
    queue.steering.cancel(id)
    assert woken.wait(30)
    listener.close()


def test_a_newer_schema_is_refused_and_left_alone(queue, any_world):
    with queue.store.write():
        queue.store.db.rows("INSERT INTO migrations VALUES (99, 0)")
    with pytest.raises(Unavailable, match=r"format 99.*Upgrade Sparetime"):
        any_world.queue()


def test_allowed_hours_keep_spare_work_to_the_night(world, clock, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    world.configure('hours = "22:00-07:00"\nbilling = "api"\ndaily_budget_usd = 5')
    queue = world.queue(clock)
    clock.now = 1_800_000_000 // 86400 * 86400 + 21.5 * 3600
    queue.intake.add(Draft(str(world.folder()), "work"))
    status = queue.overview.status()
    assert (status["state"], status["next_start"]) == ("chilling", clock.now + 1800)
    assert queue.admission.admit(Offer("test")) is None

    clock.now += 9 * 3600
    run = queue.admission.admit(Offer("test"))
    assert queue.admission.reason_to_pause(run, None) is None
    clock.now += 1800
    assert queue.admission.reason_to_pause(run, None)[0] == "capacity"


def test_the_last_hour_policy_can_be_chosen(world, clock):
    world.configure('policy = "last-hour"\nlast_hour_minutes = 30')
    queue = world.queue(clock)
    queue.intake.add(Draft(str(world.folder()), "work"))
    queue.capacity.readings().record(
        "usage", [five_hour(0.5, clock.now + 2400), week(0.5, clock.now + 86400)]
    )
    assert queue.overview.status()["next_start"] == clock.now + 600
    assert queue.admission.admit(Offer("test")) is None
    clock.now += 600
    assert queue.admission.admit(Offer("test"))


def test_a_retry_keeps_to_a_due_time_that_is_still_ahead(queue, add):
    id = add(due="in 6h")
    queue.steering.cancel(id)
    queue.steering.retry(id)
    assert "due time" in waiting_for(queue, id)


def test_a_title_keeps_the_joiners_in_emoji_and_words_but_no_control_character():
    assert (
        title_of("Fix \U0001f469\u200d\U0001f52c\x1b\u202eicon\nMore")
        == "Fix \U0001f469\u200d\U0001f52c icon"
    )
