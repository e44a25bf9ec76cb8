"""Import and export."""

import os
import re
from datetime import UTC, date, datetime, timedelta

import pytest
import yaml

from sparetime.agent_tasks.files import yaml_text
from sparetime.agent_tasks.files.exporting import export_folder
from sparetime.agent_tasks.files.importing import BATCH, import_folder
from sparetime.agent_tasks.projection import project
from sparetime.core import Queue
from sparetime.errors import Invalid
from sparetime.model.transitions import Transition
from sparetime.queue.drafts import Draft
from tests.agent_tasks.kit import CREATED, document, load, save

LATER = datetime(2026, 6, 26, tzinfo=UTC)


def quietly(*_):
    pass


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def worker_task(folder, state, id, **fields):
    task = {"id": id, "dir": str(folder.parent), "prompt": f"Do {id}", "level": "craftsman", **fields}
    return save(folder / "queue" / state, {"created": "2026-04-01T10:00:00+00:00", **task}, f"{id}.yaml")


def test_agent_tasks_come_back_out_as_they_went_in_and_nothing_starts(queue, world):
    source, unknown = world.folder("old"), {"build_name": "x", "due": date(2026, 7, 1), "seen": [LATER, 1.5]}
    done = {"output": "Fixed ✓", "completed_by": "developer", "completed_at": LATER, "score": 3}
    history = [
        *document()["history"],
        {"timestamp": LATER, "status": "completed", "actor": "d", "note": "", "channel": "c"},
    ]
    tasks = {
        "": [
            *(
                document(status=status, workflow_mode="auto")
                for status in ("submitted", "approved", "in-progress")
            ),
            document(status="routing-failed", summary="Two\nlines" * 50, description="", id="hand-made_1"),
            document(status="parked", parked_from="submitted", target_agent="auto"),
            document(status="completed", result=done, history=history, **unknown),
        ],
        "archive": [document(status="cancelled")],
        "quarantine": [document(status="approved", refs=["/srv/a"])],
    }
    paths = [save(source / place, task) for place, some in tasks.items() for task in some]
    before = contents(source)

    assert import_folder(queue.store, queue.machine, source, quietly) == (8, 0, [])
    assert import_folder(queue.store, queue.machine, source, quietly) == (0, 8, [])

    assert contents(source) == before
    assert queue.admission.peek() is None
    assert queue.store.tasks.get("hand-made_1").state == "proposed"
    assert export_folder(queue.store, queue.machine, world.root / "new", quietly) == 8
    for path in paths:
        assert load(world.root / "new" / path.relative_to(source)) == load(path)


def test_files_as_agents_really_write_them_are_imported(queue, world):
    source, empty = world.folder("old"), {"output": "", "completed_by": "", "completed_at": ""}
    states = {
        "working": "running",
        "input-required": "unfinished",
        "Complete": "done",
        "in_progress": "running",
    }
    for number, status in enumerate(states):
        save(source, document(id=f"task-{number}", status=status, result=empty, refs=["~/notes/plan.md"]))

    assert import_folder(queue.store, queue.machine, source, quietly) == (4, 0, [])
    assert [queue.store.tasks.get(f"task-{number}").state for number in range(4)] == list(states.values())


def test_an_export_of_any_task_imports_back_equal(queue, world, as_):
    shop = world.repo()
    first = queue.intake.add(
        Draft(str(shop), "First", level="committer", tags=["a"], check="make", priority=5)
    ).task
    queue.intake.add(
        Draft(str(shop), "Second", depends_on=[str(first.id)], in_place=True, every="day 9:00", mode="plan")
    )
    queue.claims.begin(stalled := queue.intake.add(Draft(str(world.folder()), "Third", dry_run=True)).task.id)
    queue.claims.conclude(stalled, Transition.STALL, stop_reason="timeout", detail="Too slow")
    amended = as_("research").submit(workflow_mode="auto", context_refs=["/srv/a"])
    as_("research").amend_task(task_id=amended, amendment="Soon")
    as_("operator").park_task(task_id=as_("research").submit(risk_level="high"))
    as_("operator").cancel_task(task_id=as_("research").submit())
    export_folder(queue.store, queue.machine, world.root / "one", quietly)

    other = Queue({"HOME": str(world.home), "SPARETIME_HOME": str(world.folder("elsewhere"))}, queue.now)
    other.machine.config = queue.machine.config
    assert import_folder(other.store, other.machine, world.root / "one", quietly) == (6, 0, [])
    export_folder(other.store, other.machine, world.root / "two", quietly)

    assert contents(world.root / "two") == contents(world.root / "one")
    same = "state reason title prompt dir level priority start tags mode check_command every due_at blockers"
    for id in range(1, 7):
        task = queue.store.tasks.get(id)
        twin = other.store.tasks.get(task.uuid)
        for name in (*same.split(), "in_place", "dry_run", "source", "agent", "type"):
            assert getattr(twin, name) == getattr(task, name), (id, name)
    other.store.db.close()


def test_queue_workers_folders_keep_ids_dependencies_and_unknown_keys(queue, world):
    old = world.folder("shop/queue-worker")
    worker_task(old, "done", "shop-1", finished_at="2026-04-01T11:00:00+00:00", tokens_used=900, owner="me")
    worker_task(old, "running", "shop-2", started_at="2026-04-01T10:30:00+00:00")
    worker_task(
        old, "pending", "shop-3", depends_on=["shop-1", "shop-4"], priority=1, budget={"max_minutes": 9}
    )
    worker_task(
        old, "pending", "shop-4", tags="a, b", caps_override={"add": ["net_full"]}, checkpoint_answer="Yes, B"
    )
    worker_task(old, "unfinished", "shop-5", stall_reason="checkpoint", checkpoint_content="A or B?")
    lost = worker_task(old, "pending", "shop-6", depends_on=["shop-0"])

    added, _, [problem] = import_folder(queue.store, queue.machine, old, quietly)

    assert (added, problem.file) == (6, str(lost))
    assert "depends on shop-0" in problem.why
    tasks = [queue.store.tasks.get(f"shop-{number}") for number in range(1, 7)]
    assert [task.state for task in tasks] == [
        "done",
        "unfinished",
        "pending",
        "pending",
        "unfinished",
        "pending",
    ]
    assert {parent.id: parent.met for parent in queue.store.dependencies.parents(tasks[2].id)} == {
        tasks[0].id: 1,
        tasks[3].id: 0,
    }
    assert (tasks[2].max_minutes, tasks[3].tags, tasks[3].add_caps, tasks[5].start) == (
        9,
        "a,b",
        "net_full",
        "manual",
    )
    assert queue.admission.peek().id == tasks[3].id
    assert "Yes, B" in queue.memory.context_of(tasks[3])
    assert queue.store.asks.waiting(tasks[4].id).text == "A or B?"
    finished = project(queue.store, tasks[0])
    assert (finished["owner"], finished["history"][-1]["timestamp"].hour, tasks[0].tokens) == ("me", 11, 900)


def test_import_names_each_bad_file_imports_the_rest_and_draws_a_bar(world):
    source = world.folder("old")
    good = save(source, document())
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    bad = {
        "bomb.yml": (bomb, "over the limit of 100,000 values"),
        "long-bomb.yml": (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 5000}]", "over the limit"),
        "deep.yml": ("a: " + "[" * 40 + "]" * 40, "nests deeper"),
        "deeper.yml": ("a: " + "[" * 100_000, "nest"),
        "loop.yml": ("a: &a [*a]", "no finished anchor"),
        "code.yml": ("a: !!python/name:os.system ''", "is not supported"),
        "torn.yml": ("id: [1\nb: 2", "not valid YAML: line 2"),
        "empty.yml": ("", "empty"),
        "two.yml": (f"{good.read_text()}---\na: 1", "several YAML documents"),
        "twice.yml": (f"{good.read_text()}status: approved", "status is given twice"),
        "twin.yml": (good.read_text(), "same id as"),
        "odd.yml": (yaml.dump(document(status="sleeping")), "Invalid status 'sleeping'"),
        "path.yml": (yaml.dump(document(id="../../x")), "Invalid id"),
        "level.yml": ("id: a-1\ndir: /x\nprompt: p\nlevel: wizard", "Unknown level"),
    }
    for name, (text, _) in bad.items():
        (source / name).write_text(text)
    (source / "latin.yml").write_bytes("summary: café".encode("latin-1"))
    os.mkfifo(source / "pipe.yml")
    bad |= {"latin.yml": ("", "not UTF-8"), "pipe.yml": ("", "plain file")}

    done = world.cli("import", source, code=1)

    assert done.stdout == f"Imported 1 task; {len(bad)} files with a problem\n"
    said = dict(line.removeprefix(f"{source}/").split(": ", 1) for line in done.stderr.splitlines())
    assert {name: why for name, (_, why) in bad.items() if why not in said[name]} == {}
    assert "Reading [###" in world.terminal("import", source)
    assert world.json("export", world.root / "out")["exported"] == 1
    assert "does not exist" in world.cli("import", "nowhere", code=2).stderr


def test_a_large_import_keeps_the_order_of_creation_and_still_names_its_bad_file(world):
    tasks = [document(created=CREATED + timedelta(seconds=number)) for number in range(BATCH + 10)]
    for task in tasks:
        save(world.folder("old"), task, f"{task['id']}.yml")
    (world.root / "old" / "torn.yml").write_text("id: [")

    done = world.json("import", world.root / "old", code=1)

    assert [problem["file"] for problem in done["problems"]] == [str(world.root / "old" / "torn.yml")]
    assert world.store.db.column("SELECT uuid FROM tasks ORDER BY id") == [task["id"] for task in tasks]


VARIANTS = {
    "no anchors": lambda text: text.replace("&id001 ", "").replace("*id001", str(CREATED)),
    "quoted times": lambda text: text.replace(str(CREATED), f"'{CREATED.isoformat()}'"),
    "naive times": lambda text: text.replace("+00:00", ""),
    "quoted naive times": lambda text: text.replace(str(CREATED), '"2026-06-25 14:03:07.120455"'),
    "another zone": lambda text: text.replace(str(CREATED), "2026-06-25T16:03:07.120455+02:00"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "document markers": lambda text: f"---\n{text}---\n",
    "merge key": lambda text: text.replace("  priority: normal", "  <<: {priority: normal, description: no}"),
    "quoted scalars": lambda text: text.replace("3000", "'3000'").replace("false", "'false'"),
    "capitals": lambda text: text.replace("risk_level: low", "risk_level: Low"),
    "a capital in a name": lambda text: text.replace("agent: developer", "agent: Developer"),
    "a description beside the summary": lambda text: re.sub(
        r"(payload:\n)  (desc.*?)(  context)", r"\2\1\3", text, flags=re.S
    ),
    "unquoted text": lambda text: text.replace("'1.10'", "1.10"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_write_it_imports_like_a_clean_one(world, variant):
    task = document("Two\nlines", summary="1.10")
    path = save(world.folder("old"), task)
    text = VARIANTS[variant](path.read_text())
    assert text != path.read_text()
    path.write_bytes(text.encode())

    assert import_folder(world.core.store, world.core.machine, path, quietly) == (1, 0, [])
    assert project(world.store, world.task(task["id"])) == task


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.yml").open("w") as file:
        file.truncate(yaml_text.MAX_BYTES + 1)
    with pytest.raises(Invalid, match="32 MB at most"):
        yaml_text.read(tmp_path / "huge.yml")
