"""Generated and awkward requests. No runner is up, so nothing that they queue is ever run."""

import json
import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from benchmarks.fill import fill
from sparetime.web.api import specification
from tests.web.mounted import filled, operations

AWKWARD = ("\0", "~\0", "\ud800", "9" * 30, "9" * 5000, "nan", "-1", "0001-01-01", "9999-12-31")


def test_schemathesis_finds_no_server_error(lite, notes):
    fill(lite.queue, 40)
    schema = schemathesis.openapi.from_dict(specification()).exclude(path="/api/stream")
    checks, statuses = (not_a_server_error, response_schema_conformance, status_code_conformance), []

    for operation in (each.ok() for each in schema.get_all_operations()):

        @seed(5)
        @settings(
            max_examples=8,
            phases=[Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=HealthCheck,
        )
        @given(operation.as_strategy())
        def call(case):
            # Most calls must get past "not found", and none may name a real folder outside this world.
            if case.path.startswith("/api/tasks/") and len(statuses) % 4:
                case.path_parameters["id"] = str(len(statuses) % 40 + 1)
            dir = case.body.get("dir") if isinstance(case.body, dict) else None
            if dir is not None and (len(statuses) % 4 or os.path.isdir(dir) or dir.startswith("~")):
                case.body["dir"] = str(notes)
            statuses.append(case.call_and_validate(base_url=lite.url, checks=checks).status_code)

        call()
    assert {200, 404, 409, 422} <= set(statuses)


def test_no_awkward_text_in_any_one_field_is_a_server_error(api, notes, world, monkeypatch):
    monkeypatch.chdir(world.home)
    spec = specification()
    task = api.add(notes)
    sound = {
        "dir": str(notes),
        "project": str(notes),
        "prompt": "x",
        "text": "x",
        "note": "x",
        "host": "server",
        "name": "x.md",
    }
    sound |= {
        "state": "pending",
        "reason": "uncertain",
        "start": 0,
        "end": 1,
        "enabled": True,
        "confirm": False,
    }
    for method, path in operations():
        operation = spec["paths"][path][method.lower()]
        query = [each for each in operation.get("parameters", ()) if each["in"] == "query"]
        usual = {
            each["name"]: sound.get(each["name"], 1)
            for each in query
            if each["required"] or each["name"] == "project"
        }
        fields, required = body_fields(spec, operation)
        body = {name: sound.get(name, 1) for name in required}
        requests = [
            (usual | {each["name"]: text}, body) for each in query for text in AWKWARD if text != "\ud800"
        ]
        requests += [
            (usual, body | {name: [text] if is_list else text})
            for name, is_list in fields.items()
            for text in AWKWARD[:5]
        ]
        for params, sent in requests:
            options = {
                "params": params,
                "content": json.dumps(sent),
                "headers": {"Content-Type": "application/json"},
            }
            with api.http.stream(method, filled(path, task["id"]), **options) as reply:
                assert reply.status_code < 500, (
                    method,
                    path,
                    ascii(params)[:200],
                    ascii(sent)[:200],
                    reply.read(),
                )
                if path != "/api/stream":
                    reply.read()


def body_fields(spec, operation):
    """Whether each field is a list, and the names of those that are required."""
    names = json.dumps(operation.get("requestBody", {})).split("#/components/schemas/")[1:]
    schema = spec["components"]["schemas"][names[0].partition('"')[0]] if names else {"properties": {}}
    return {name: each.get("type") == "array" for name, each in schema["properties"].items()}, schema.get(
        "required", ()
    )
