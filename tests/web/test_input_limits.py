"""Every field of every route is refused past its limit, by name, and before anything is done."""

import json

from sparetime.model.input_limits import LONGER, MAX_CHARACTERS, MAX_LIST
from sparetime.web.api import specification
from tests.web.mounted import filled, operations
from tests.web.test_fuzzing import body_fields

JSON = {"Content-Type": "application/json"}


def test_every_field_has_a_limit_and_takes_no_nul(lite, notes):
    spec, task = specification(), lite.add(notes)
    before, tried = lite.queue.store.history.cursor(), set()
    for method, path in operations():
        operation = spec["paths"][path][method.lower()]
        requests = [
            (each["name"], {"params": {each["name"]: "a\0"}})
            for each in operation.get("parameters", ())
            if each["in"] == "query"
        ]
        for name in body_fields(spec, operation)[0].keys() - tried:
            too_long = "x" * (LONGER.get(name, MAX_CHARACTERS) + 1)
            for value in ("a\0", too_long, ["a"] * (MAX_LIST + 1), 10**30, float("nan")):
                requests.append((name, {"content": json.dumps({name: value}), "headers": JSON}))
            tried.add(name)
        for name, request in requests:
            reply = lite.http.request(method, filled(path, task["id"]), **request)
            assert reply.status_code == 422, (method, path, name)
            assert name in reply.json()["detail"]
            assert len(reply.text) < 200
    assert {"base", "due", "prompt", "host"} <= tried
    assert lite.queue.store.history.cursor() == before


def test_a_refusal_gives_the_limit(lite, notes):
    def refusal(body):
        reply = lite.http.post("/api/tasks", content=body, headers=JSON)
        assert reply.status_code == 422
        return reply.json()["detail"]

    due = json.dumps({"dir": str(notes), "prompt": "x", "due": "9" * 10_000_000})
    assert refusal(due) == "The field 'due' has 10,000,000 characters, and the limit is 10,000. Shorten it."
    for depth in (6, 100_000):
        assert "nested" in refusal('{"tags": ' + "[" * depth + "]" * depth + "}")
    assert ("not UTF-8" in refusal(b"\xff{"), "JSON object" in refusal("{")) == (True, True)
