"""Requests that must mean one thing, however the network treats them."""

from sparetime.model.hold import HoldKind


def test_a_task_goes_behind_another_in_one_request(api, notes):
    a, b, c = (api.add(notes, title)["id"] for title in "ABC")

    def line():
        return "".join(row["title"] for row in api.get("/api/tasks", order="queue")["tasks"])

    api.post(f"/api/tasks/{a}/reorder", {"after": b})
    assert line() == "BAC"
    api.post(f"/api/tasks/{b}/reorder", {"after": c})
    api.add(notes, "D")
    assert line() == "ACBD"
    api.post(f"/api/tasks/{a}/reorder", {"before": b, "after": c}, 422)


def test_a_repeat_of_a_key_adds_no_task_and_sends_no_message(api, notes):
    id, again = (api.add(notes, idempotency_key="one")["id"] for _ in range(2))
    assert again == id
    for key in ("first", "first", "second", "", ""):
        api.post(f"/api/tasks/{id}/send", {"text": f"Key: {key}", "idempotency_key": key})
    sent = [message["text"] for message in api.get(f"/api/tasks/{id}/messages")]
    assert sent == ["Key: first", "Key: second", "Key: ", "Key: "]


def test_the_stream_tells_of_a_hold_that_runs_out(served):
    queue = served.world.core
    with served.stream(present="true") as news:
        next(news)
        queue.store.holds.place(HoldKind.BACKOFF, queue.machine.site, "A pause.", queue.store.now() + 1)
        types = (message["type"] for message in news)
        assert sorted([next(types), next(types)]) == ["change", "status"]
        assert next(types) == "status"
    assert served.get("/api/status")["holds"] == []
