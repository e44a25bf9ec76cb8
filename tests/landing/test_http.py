"""Review over HTTP, on a real server with its runner."""

import pytest

from tests.landing.kit import KEEP_BOTH_SIDES, ON_CONFLICT, finish, follow_up, teach, tracked
from tests.support.served import Served
from tests.support.world import bash, script, until
from tests.web.mounted import hold_to_its_model


@pytest.fixture
def served(world):
    with Served(world) as server:
        server.http.event_hooks["response"].append(hold_to_its_model)
        yield server


def test_merge_all_update_and_undo(any_world, served):
    world, shop = any_world, any_world.repo()
    finish(world.core, shop, {"a": "1"}, check="test -e later")
    world.reaches(served.add(shop, script(bash("echo task >> README.md")), start="now")["id"], "done")
    world.commit(shop, {"README.md": "# Shop\nmain\n", "later": "1"})
    teach(world, ON_CONFLICT, KEEP_BOTH_SIDES)

    def landing(id):
        return served.get(f"/api/tasks/{id}")["landing"]

    assert [task["landing"]["conflicts"] for task in served.get("/api/review")["tasks"]] == [
        [],
        ["README.md"],
    ]
    assert served.post("/api/merges", {"all": True}, 202) == {"ids": ["1", "2"]}
    until(lambda: not landing(2)["step"])
    assert (landing(1)["state"], landing(2)["problem"]["kind"]) == ("merged", "conflict")
    assert "sparetime update 2" in served.post("/api/tasks/2/merge", status=409)["detail"]

    assert served.post("/api/tasks/2/update")["landing"]["step"] == "updating"
    until(lambda: landing(2)["state"] == "review")
    tip = served.get("/api/tasks/2/diff")["tip"]
    assert served.post("/api/tasks/2/merge", {"style": "squash", "tip": tip})["into"] == "main"

    assert served.post("/api/tasks/1/undo")["landing"]["state"] == "undone"
    assert tracked(shop) == ["README.md", "later"]


def test_of_many_merges_only_the_commits_that_were_reviewed_land(core, shop, served):
    for name in "ab":
        finish(core, shop, {name: "1"})
    tips = {task["id"]: task["tip"] for task in served.get("/api/review")["tasks"]}
    follow_up(core, 1, {"unseen": "1"})

    served.post("/api/merges", {"ids": ["1", "2"], "tips": tips}, 202)

    until(lambda: served.get("/api/tasks/2")["landing"]["state"] == "merged")
    problem = until(lambda: served.get("/api/tasks/1")["landing"]["problem"])
    assert "has changed since you looked at it" in problem["text"]
    assert tracked(shop) == ["README.md", "b"]


def test_queued_merges_outlive_the_server(world, core, shop, served):
    for name in "ab":
        finish(core, shop, {name: "1"}, check="test -e go || sleep 600")
    world.commit(shop, {"later": "1"})
    served.post("/api/merges", {"ids": ["1", "2"]}, 202)
    until(lambda: served.get("/api/tasks/1")["landing"]["step"] == "checking")

    served.kill()
    world.commit(shop, {"go": "1"})
    served.start()

    until(lambda: world.task(1).merged and world.task(2).merged)


def test_a_finished_tasks_files_are_those_of_its_branch(world, core, shop, served):
    finish(core, shop, {"README.md": "task", "src/é *.py": "1", ".ssh/id": "secret", "logo.png": b"\x89PNG"})
    world.commit(shop, {"only-on-main": "1"})

    def listed(path):
        return {each["path"]: each["type"] for each in served.get("/api/files", task=1, path=path)["entries"]}

    assert listed("") == {"src": "folder", ".ssh": "closed", "logo.png": "file", "README.md": "file"}
    assert listed("src") == {"src/é *.py": "file"}
    assert served.get("/api/files/content", task=1, path="README.md")["text"] == "task"
    assert served.http.get("/api/files/image", params={"task": 1, "path": "logo.png"}).content == b"\x89PNG"
    for path, status in {"only-on-main": 404, "../shop/README.md": 403, ".ssh/id": 403, "src": 409}.items():
        served.get("/api/files/content", status, task=1, path=path)


def test_a_huge_diff_is_capped_before_it_reaches_the_servers_memory(core, shop, served):
    finish(core, shop, {"dump.sql": ("x" * 999 + "\n") * 60_000, "small": "1\n"})

    def peak():
        with open(f"/proc/{served.process.pid}/status") as status:
            return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))

    before = peak()
    assert served.get("/api/tasks/1/patch", path="dump.sql")["too_large"]
    assert served.get("/api/tasks/1/patch", path="small")["patch"].endswith("+1\n")
    whole = served.get("/api/tasks/1/diff")
    assert (whole["truncated"], len(whole["diff"]), len(whole["files"])) == (True, 5_000_000, 2)
    assert peak() - before < 50_000_000
