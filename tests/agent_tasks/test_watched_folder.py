"""The folder that scripts write tasks to, and read them from."""

import uuid

import pytest

from sparetime.agent_tasks.files.importing import import_folder
from sparetime.agent_tasks.files.watched_folder import WatchedFolder
from sparetime.queue.drafts import Draft
from tests.agent_tasks.kit import document, load, one_database, save


@pytest.fixture
def folder(world):
    return world.home / ".claude" / "task-queue"


def caught_up(queue, folder):
    """What a runner does as it starts."""
    watched = WatchedFolder(queue, folder)
    watched.scan()
    watched.write_back()
    return watched


@one_database
def test_a_file_cannot_approve_itself_or_borrow_a_level(queue, world, folder):
    folder.mkdir(parents=True)
    caught_up(queue, folder)
    auto = {"workflow_mode": "auto"}
    paths = [
        save(folder, document(**auto, sparetime={"level": "deployer", "dir": "/", "start": "now"})),
        save(folder, document(**auto, status="approved", risk_level="high")),
        save(folder, document(**auto, status="in-progress", requires_approval=True)),
        save(folder, document(**auto, source_agent="sysadmin", target_agent="sysadmin")),
        save(folder, document(**auto, source_agent="operator", target_agent="sysadmin")),
        save(folder, document(**auto, source_agent="sysadmin", target_agent="auto")),
    ]
    caught_up(queue, folder)

    assert [load(path)["status"] for path in paths] == ["approved"] + ["pending-approval"] * 5
    first = queue.store.tasks.get(load(paths[0])["id"])
    assert (first.level, first.dir, first.start) == ("craftsman", str(world.root / "developer"), "spare")

    for status in ("approved", "in-progress", "completed"):
        save(folder, load(paths[1]) | {"status": status, "risk_level": "low"})
        caught_up(queue, folder)
        assert (load(paths[1])["status"], load(paths[1])["risk_level"]) == ("pending-approval", "high")


@one_database
def test_files_from_before_the_first_watch_never_start_by_themselves(queue, folder):
    tasks = [
        document(status=status, workflow_mode="auto") for status in ("submitted", "approved", "in-progress")
    ]
    paths = [save(folder, task) for task in tasks]
    untouched = [path.read_bytes() for path in paths[1:]]
    caught_up(queue, folder)
    caught_up(queue, folder)

    assert [queue.store.tasks.get(task["id"]).state for task in tasks] == ["pending", "pending", "running"]
    assert queue.admission.peek() is None
    assert [path.read_bytes() for path in paths[1:]] == untouched


def test_a_script_may_do_the_work_by_editing_the_file(queue, folder):
    path = save(folder, document())
    caught_up(queue, folder)
    edited = load(path) | {"status": "completed", "result": {"output": "By a script"}, "ticket": 8}
    save(folder, edited | {"retry_policy": {"next_retry_at": None, "retry_count": 2}})
    caught_up(queue, folder)

    assert (queue.store.tasks.get(1).state, queue.store.tasks.get(1).result) == ("done", "By a script")
    assert (load(path)["result"]["completed_by"], load(path)["ticket"]) == ("developer", 8)
    assert load(path)["retry_policy"]["retry_count"] == 2


@one_database
def test_a_file_speaks_only_for_its_own_task_and_its_own_agent(as_, queue, world, folder, caplog):
    private = queue.intake.add(
        Draft(str(world.folder()), "Private", session_id=str(uuid.uuid4())), terminal=True
    )
    ids = (as_("research").submit(), private.task.conversation.session_id)
    intruders = [save(folder, document(id=id)) for id in ids]
    before = [path.read_bytes() for path in intruders]
    path = save(folder, task := document(target_agent="auto"))
    watched = caught_up(queue, folder)

    assert [path.read_bytes() for path in intruders] == before
    assert sum("came another way" in message for message in caplog.messages) == 2

    as_("developer").update_task(task_id=task["id"], status="in-progress")
    watched.take([save(folder, load(path) | {"status": "completed", "target_agent": "developer"}).name])
    assert load(path)["status"] == "in-progress"


@one_database
def test_what_was_finished_between_the_import_and_the_first_watch_stays_finished(queue, folder):
    path = save(folder, task := document(status="approved"))
    import_folder(queue.store, queue.machine, folder, lambda *_: None)
    save(folder, task | {"status": "completed", "result": {"output": {"passed": True}}})
    caught_up(queue, folder)

    assert (load(path)["status"], queue.store.tasks.get(1).result) == ("completed", '{"passed": true}')
    assert load(path)["history"][-1]["note"] == ""


@one_database
def test_a_file_that_is_only_behind_does_not_undo_a_retry(queue, folder):
    path = save(folder, task := document())
    caught_up(queue, folder)
    save(folder, load(path) | {"status": "failed"})
    caught_up(queue, folder)

    queue.steering.retry(task["id"])  # while nothing watches
    save(folder, load(path) | {"ticket": 9})
    caught_up(queue, folder)

    assert (load(path)["status"], load(path)["ticket"]) == ("approved", 9)


def test_a_file_follows_its_task_to_quarantine_and_back_and_a_removed_task_stays_away(queue, folder):
    path = save(folder, document(), "misnamed.yml")
    watched = caught_up(queue, folder)

    queue.archive.quarantine(1)
    watched.write_back()
    assert not path.exists()
    assert load(folder / "quarantine" / path.name)["history"][-1]["action"] == "quarantine"
    queue.archive.restore(1)
    caught_up(queue, folder)
    assert load(path)["history"][-1]["action"] == "restore"

    queue.archive.remove(1)
    caught_up(queue, folder)
    assert (folder / "archive" / path.name).exists()
    assert not queue.store.db.value("SELECT count(*) FROM tasks")


def test_a_bad_file_is_named_once_left_alone_and_taken_when_mended(world, folder, caplog):
    task = document()
    bad = save(folder, task | {"ttl_days": 0})
    (folder / "link.yml").symlink_to(save(world.folder(), document()))
    save(folder, document(), "other.yaml")
    (folder / "half.yml.tmp").write_text("id: [")
    before, watched = bad.read_bytes(), caught_up(world.core, folder)
    watched.scan()

    assert len(caplog.messages) == 3
    assert "Only *.yml files count" in caplog.messages[2]
    assert "Invalid ttl_days 0" in caplog.messages[0]
    assert bad.read_bytes() == before
    watched.take([save(folder, task).name])
    assert load(bad)["status"] == "approved"
