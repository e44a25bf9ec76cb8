"""The index of terminal sessions, on each database, with a transcript that the real binary wrote."""

import json
import os
import random
import uuid

import pytest

from sparetime.demo.scripted_model import ScriptedModel
from sparetime.pages.rows import Rows, any_task
from sparetime.pages.sessions.conversation import conversation
from sparetime.pages.sessions.index import Index
from tests.pages.terminal import converse, transcript_of
from tests.pages.test_transcripts import BUILT_IN, line
from tests.support.world import World, bash, say, script

NOISE = [
    b"not JSON\n",
    b"\xff\xfe\n",
    b"[1]\n",
    b"[" * 100_000 + b"\n",
    b'{"type": "from-the-future", "timestamp": "2027-01-01T00:00:00Z"}\n',
    b'{"type": "user", "timestamp": 7, "message": {"content": "no time"}}\n',
    b'{"type": "user", "timestamp": "2027-01-01T00:00:00Z", "message": {"content": [7, {"text": 7}]}}\n',
    b'{"type": "assistant", "timestamp": "2027-01-01T00:00:00Z", "message": 7}\n',
    b'{"type": "custom-title", "customTitle": {}}\n',
    b'{"type": ["user"]}\n',
]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The lines of a conversation of two turns."""
    model = ScriptedModel().start()
    with World(tmp_path_factory.mktemp("writer"), model) as world:
        session = converse(world, world.folder(), script(bash("echo looked"), say("One"), about="First"))
        converse(world, world.folder(), script(say("Two"), about="Second"), resume=session)
        lines = transcript_of(world, session).read_bytes().splitlines(keepends=True)
    model.stop()
    return lines


@pytest.fixture
def spoken(written):
    """The same without its bookkeeping, for tests that need many."""
    return b"".join(line for line in written if json.loads(line)["type"] in ("user", "assistant"))


def new_file(world, content=b""):
    file = world.folder("home/.claude/projects/-notes") / f"{uuid.uuid4()}.jsonl"
    file.write_bytes(content)
    return file


def rows(queue):
    return {
        row.key: json.loads(row.json) for row in Rows(queue.store, queue.admission).select(any_task(None))
    }


def test_a_cleared_session_becomes_a_task_only_with_its_first_prompt(queue, any_world):
    index, file = Index(queue.store, queue.machine), new_file(any_world, line(BUILT_IN.format("clear", "")))
    index.catch_up()
    assert rows(queue) == {}
    file.write_bytes(file.read_bytes() + line("A new matter"))
    index.read([str(file)])
    assert [row["title"] for row in rows(queue).values()] == ["A new matter"]


def test_a_file_read_in_any_pieces_with_any_noise_gives_the_same_task(queue, any_world, written):
    index, rng = Index(queue.store, queue.machine), random.Random(7)
    whole = new_file(any_world, b"".join(written))
    index.catch_up()
    for _ in range(4):
        content, file = b"".join(line + rng.choice([b"", *NOISE]) for line in written), new_file(any_world)
        for end in [*sorted(rng.sample(range(len(content)), 8)), len(content)]:
            file.write_bytes(content[:end])
            index.read([str(file)])
        assert file.read_bytes() == content

    def gist(key, row):
        said = [
            (entry.kind, entry.data)
            for entry in conversation(queue.store, queue.machine, queue.store.tasks.get(key))
        ]
        shown = [row[name] for name in ("title", "status", "result", "message_count")]
        return shown, [each["body"] for each in row["messages"]], said

    found = rows(queue)
    expected = gist(whole.stem, found[whole.stem])
    assert expected[0] == ["First", "done", "Two", 2]
    assert [gist(*each) for each in found.items()] == [expected] * 5


def test_the_first_index_is_one_event_and_its_history_counts_as_read(queue, any_world, spoken):
    for _ in range(230):
        new_file(any_world, spoken)
    Index(queue.store, queue.machine).catch_up()
    assert [event.kind for event in queue.store.history.since(0)] == ["sessions"]
    assert queue.overview.digest()["done"] == []
    assert [row["unread"] for row in rows(queue).values()] == [0] * 230

    later = new_file(any_world, spoken)
    Index(queue.store, queue.machine).catch_up()
    assert [event.kind for event in queue.store.history.since(0)] == ["sessions", "add"]
    assert rows(queue)[later.stem]["unread"] == 2


def test_a_removed_session_stays_away_until_it_has_a_new_prompt(queue, any_world, spoken):
    file, index = new_file(any_world, spoken), Index(queue.store, queue.machine)
    index.catch_up()
    queue.archive.remove(file.stem)
    file.write_bytes(spoken + NOISE[4])
    index.catch_up()
    assert rows(queue) == {}

    file.write_bytes(spoken + NOISE[4] + spoken)
    index.catch_up()
    assert rows(queue)[file.stem]["message_count"] == 4


def test_a_session_follows_its_file_when_that_is_cut_or_deleted(queue, any_world, spoken):
    file, index = new_file(any_world, spoken), Index(queue.store, queue.machine)
    index.catch_up()
    file.write_bytes(spoken.splitlines(keepends=True)[0])
    index.catch_up()
    assert rows(queue)[file.stem]["message_count"] == 1

    file.unlink()
    index.catch_up()
    assert rows(queue) == {}


def test_of_two_files_of_one_session_the_newer_counts(queue, any_world, spoken):
    older, index = new_file(any_world, spoken), Index(queue.store, queue.machine)
    os.utime(older, (1, 1))
    (any_world.folder("home/.claude/projects/-moved") / older.name).write_bytes(spoken * 2)
    for _ in range(2):
        index.catch_up()
        assert [row["message_count"] for row in rows(queue).values()] == [4]


def test_a_session_whose_folder_is_gone_is_archived(queue, any_world, spoken):
    folder = json.loads(spoken.splitlines()[0])["cwd"].encode()
    file = new_file(any_world, spoken.replace(folder, folder + b"-gone"))
    Index(queue.store, queue.machine).catch_up()
    assert rows(queue)[file.stem]["status"] == "archived"


def test_a_run_of_ours_is_no_terminal_session_even_once_its_task_is_removed(world):
    task = world.do(world.folder(), "Hello")
    world.cli("remove", task["id"], "--force")
    assert transcript_of(world, task["session_id"])
    assert world.json("ls", "--sessions") == []
