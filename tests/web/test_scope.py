"""The same routes, mounted for a caller that is limited to one project."""

import pytest

from sparetime.model.actor import Actor
from sparetime.web import api as routes
from tests.web.mounted import filled, operations

BODIES = {
    "send": {"text": "x"},
    "stall": {"reason": "uncertain"},
    "override": {"state": "done", "note": "x"},
    "move": {"host": "server"},
    "occurrence": {"at": 0, "to": None},
    "amend": {"text": "x"},
    "erase": {"confirm": True},
    "folder-queue": {"enabled": True},
    "accept": {"project": "x", "name": "x.md"},
    "reject": {"project": "x", "name": "x.md"},
}


@pytest.fixture
def app(lite, world):
    """Task 1 is in a folder whose name begins like the app's. Task 2 is the app's own, and waits for it."""
    folder = world.folder("app")
    lite.add(world.folder("app-other"), "Secret", tags=["secret"], due="in 1 hour")
    lite.add(world.folder("app/part"), "Own", tags=["own"], depends_on=["1"])
    lite.caller = lite.caller._replace(project=str(folder))
    return folder


def test_no_route_reaches_a_task_outside_the_project_or_the_queue_as_a_whole(lite, app):
    limited = {route.path for router in routes.ONE_PROJECT for route in router.routes}
    before = lite.queue.store.history.cursor()
    for method, path in operations():
        body = BODIES.get(path.rpartition("/")[2], {})
        if path not in limited:
            assert "limited to" in lite.call(method, filled(path, 1), body, 403)["detail"]
        elif "{id}" in path:
            assert "Task 1 not found" in lite.call(method, filled(path, 1), body, 404)["detail"]
    assert lite.queue.store.history.cursor() == before


def test_lists_counts_and_menus_show_the_project_alone(lite, app):
    def titles(**filter):
        return [row["title"] for row in lite.get("/api/tasks", **filter)["tasks"]]

    assert titles() == titles(project="/") == titles(project=app / "part") == titles(order="queue") == ["Own"]
    assert (
        titles(project=f"{app}-other") == titles(project=f"{app}/../app-other") == titles(tag="secret") == []
    )
    assert lite.get("/api/counts")["pending"] == lite.get("/api/status")["counts"]["pending"] == 1
    choices = lite.get("/api/choices")
    assert (choices["projects"], choices["tags"]) == ([str(app / "part")], ["own"])
    assert lite.get("/api/calendar", start=lite.queue.now(), end=lite.queue.now() + 9000)["occurrences"] == []
    assert lite.get("/api/tasks/2/dependencies")["parents"] == [{"id": "1", "title": None, "state": None}]
    assert "Secret" not in lite.http.get("/api/tasks/2/context").text


def test_nothing_can_be_pointed_outside_the_project(lite, app):
    (app / "out").symlink_to(f"{app}-other")
    own = {"dir": str(app), "prompt": "x"}
    lite.post("/api/tasks", own | {"dir": str(app / "out")}, 403)
    lite.post("/api/tasks", own | {"session_id": "0" * 8 + "-0000" * 3 + "-" + "0" * 12}, 403)
    lite.post("/api/tasks", own | {"depends_on": ["1"]}, 404)
    lite.call("PATCH", "/api/tasks/2", {"dir": f"{app}/.."}, 403)
    lite.post("/api/tasks/2/reorder", {"before": "1"}, 404)
    assert lite.post("/api/tasks", own, 201)["id"] == "3"


def test_the_stream_keeps_to_the_project(lite, app):
    with lite.stream(entries=["all"]) as news:
        next(news)
        for id in (1, 2):
            lite.queue.store.transcript.append(id, "text", text=f"of task {id}")
        assert next(news)["entry"]["data"]["text"] == "of task 2"
        for id in (1, 2):
            lite.queue.archive.remove(id)
        assert next(news)["event"]["task_id"] == "2"


def test_the_callers_role_decides_what_it_may_do(lite, app):
    lite.caller = lite.caller._replace(actor=Actor("page", "app"))
    lite.post("/api/tasks/2/start", status=403)
    lite.call("PATCH", "/api/tasks/2", {"level": "deployer"}, 403)
    lite.post("/api/tasks/2/cancel")
    assert lite.get("/api/tasks/2/history")[-1]["actor"] == "page:app"
