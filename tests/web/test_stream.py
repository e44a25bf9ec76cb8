"""The live stream, on both databases."""

import socket
import threading
from itertools import islice

import psutil

from sparetime.model.actor import OPERATOR
from sparetime.web.api.feed import EVENTS_PER_BATCH
from sparetime.web.http import store_wakeup
from tests.support.served import Served, messages


def label(message):
    return message["entry"]["data"]["text"] if message["type"] == "entry" else message["event"]["note"]


def note(queue, text, task=1):
    queue.store.history.record(task, OPERATOR, "note", text)


def test_a_reader_that_keeps_reconnecting_misses_nothing_and_has_nothing_twice(api, notes):
    api.add(notes)
    cursor, seen = api.get("/api/tasks")["cursor"], []

    def write():
        for number in range(150):
            note(api.queue, f"event {number}")
            api.queue.store.transcript.append(1, "text", text=f"entry {number}")
        api.queue.store.db.close()

    writer = threading.Thread(target=write)
    writer.start()
    while len(seen) < 300:
        with api.stream(headers={"Last-Event-ID": cursor}, after="0", entries="all") as news:
            assert next(news)["resumed"]
            for message in islice(news, min(23, 300 - len(seen))):
                seen.append(label(message))
                cursor = message["id"]
    writer.join()
    for kind in ("event", "entry"):
        assert [text for text in seen if text.startswith(kind)] == [
            f"{kind} {number}" for number in range(150)
        ]


def test_a_write_by_the_command_line_wakes_the_stream_with_no_poll(mounted, any_world, notes, monkeypatch):
    monkeypatch.setattr(store_wakeup, "POLL_SECONDS", 3600)
    with mounted.on(any_world.core), mounted.stream() as news:
        assert not next(news)["resumed"]
        any_world.add(notes, "From the shell")
        assert next(news)["task"]["title"] == "From the shell"
        any_world.cli("remove", 1, "--force")
        gone = next(news)
        assert (gone["event"]["kind"], gone["event"]["task_id"], gone["task"]) == ("remove", "1", None)


def test_more_events_than_a_batch_all_come_with_no_further_write(mounted, any_world, monkeypatch):
    monkeypatch.setattr(store_wakeup, "POLL_SECONDS", 3600)
    queue, texts = any_world.core, list(map(str, range(2 * EVENTS_PER_BATCH + 1)))
    with queue.store.write():
        for text in texts:
            note(queue, text, task=None)
    with mounted.on(queue), mounted.stream(after="0") as news:
        assert list(map(label, islice(news, 1, 1 + len(texts)))) == texts


def test_only_the_chosen_transcripts_are_sent_and_last_words_come_before_the_end(api, notes):
    api.add(notes)
    api.add(notes)
    cursor = api.get("/api/tasks")["cursor"]
    with api.queue.store.write():
        for number in range(500):
            api.queue.store.transcript.append(1 + number % 2, "text", text=str(number))
        note(api.queue, "the end")
    with api.stream(after=cursor, entries=["2"]) as news:
        assert list(map(label, islice(news, 1, 252))) == [*map(str, range(1, 500, 2)), "the end"]
    with api.stream(after=cursor.partition("-")[0]) as news:
        assert list(map(label, islice(news, 1, 2))) == ["the end"]


def test_a_cursor_of_another_database_starts_afresh_and_says_so(lite):
    with lite.stream(after="999-999") as news:
        assert next(news) == {"id": "0-0", "type": "ready", "cursor": "0-0", "resumed": False}
    assert "not a cursor" in lite.get("/api/stream", 422, after="yesterday")["detail"]


def test_a_stuck_reader_stalls_nobody_holds_little_and_resumes_across_a_restart(any_world, notes):
    queue, pieces = any_world.core, 200
    with Served(any_world) as served, socket.socket() as stuck:
        served.add(notes)
        stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stuck.connect(("127.0.0.1", served.port))
        head = f"Host: 127.0.0.1\r\nAuthorization: Bearer {served.token}"
        stuck.sendall(f"GET /api/stream?entries=all HTTP/1.1\r\n{head}\r\n\r\n".encode())
        lines = (line.decode() for line in stuck.makefile("rb"))
        cursor = next(messages(lines))["id"]

        with served.stream(entries="all") as news:
            next(news)
            server = psutil.Process(served.process.pid)
            before = server.memory_info().rss
            for number in range(pieces):  # 40 MB in all
                queue.store.transcript.append(1, "text", text=f"{number} " + "x" * 200_000)
            assert [int(label(message).split()[0]) for message in islice(news, pieces)] == list(range(pieces))
            assert server.memory_info().rss - before < 20_000_000
            assert served.stop() == 0
        assert "Traceback" not in served.process.log.read_text()

        note(queue, "while it was down")
        served.start()
        with served.stream(after=cursor, entries="all") as news:
            labels = [label(message)[:17] for message in islice(news, 1, pieces + 2)]
        served.kill()
    assert [int(text.split()[0]) for text in labels[:-1]] == list(range(pieces))
    assert labels[-1] == "while it was down"
