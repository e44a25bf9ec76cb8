"""Files, the folder picker and memory proposals."""

import os

from sparetime.web.api.file_browser import MAX_ENTRIES, MAX_IMAGE_BYTES, MAX_TEXT_BYTES


def test_only_the_folders_of_tasks_are_shown(lite, notes):
    (notes / "plan.md").write_text("é <b>")
    lite.get("/api/files", 404, project=notes)
    lite.add(notes)
    lite.get("/api/files", 404, project=notes.parent)
    assert lite.get("/api/files", project=notes)["entries"] == [
        {"name": "plan.md", "path": "plan.md", "type": "file", "size": 6}
    ]
    assert lite.get("/api/files/content", task=1, path="plan.md")["text"] == "é <b>"


def test_no_path_or_link_leads_out_of_the_project(lite, notes):
    secret = notes.parent / "secret.png"
    secret.write_text("secret")
    (notes / "real.txt").write_text("fine")
    for name, target in {"out.png": secret, "up": notes.parent, "in.txt": "real.txt"}.items():
        (notes / name).symlink_to(target)
    lite.add(notes)

    for path in ("../secret.png", str(secret), "out.png", "up/secret.png"):
        for route in ("/api/files/content", "/api/files/image"):
            assert "leads outside" in lite.get(route, 403, project=notes, path=path)["detail"]
    lite.get("/api/files", 403, project=notes, path="up")
    assert lite.get("/api/files/content", project=notes, path="in.txt")["text"] == "fine"
    listed = {entry["name"]: entry["type"] for entry in lite.get("/api/files", project=notes)["entries"]}
    assert listed == {"in.txt": "file", "out.png": "closed", "real.txt": "file", "up": "closed"}


def test_the_queues_own_files_and_logins_stay_closed_inside_a_project(lite, world):
    (world.data / "run" / "token").write_text("secret")
    (world.folder("home/.claude") / "settings.json").write_text("secret")
    (world.root / "alias").symlink_to(world.data / "sparetime.db")
    lite.add(world.root)
    lite.add(world.data)
    for path in ("sparetime/sparetime.db", "sparetime/run/token", "home/.claude/settings.json", "alias"):
        lite.get("/api/files/content", 403, project=world.root, path=path)
    lite.get("/api/files", 403, project=world.data)


def test_a_workspace_that_is_swapped_for_a_link_shows_nothing(lite, world):
    workspace = lite.queue.workspaces.of(lite.queue.store.tasks.get(lite.add(world.repo())["id"]))
    workspace.root.parent.mkdir(parents=True)
    workspace.root.symlink_to(world.data)
    lite.get("/api/files/content", 403, task=1, path="sparetime.db")


def test_big_binary_and_odd_files_are_named_and_not_read(lite, notes):
    for name, size in {
        "big.txt": MAX_TEXT_BYTES + 1,
        "big.png": MAX_IMAGE_BYTES + 1,
        "zeros": 5,
        "dot.png": 5,
    }.items():
        with (notes / name).open("wb") as file:
            file.truncate(size)
    (notes / "drawing.svg").write_text("<svg onload='alert(1)'/>")
    (notes / os.fsdecode(b"caf\xe9")).touch()
    os.mkfifo(notes / "pipe")
    lite.add(notes)

    kinds = {
        "big.txt": "too_large",
        "big.png": "too_large",
        "zeros": "binary",
        "dot.png": "image",
        "drawing.svg": "text",
    }
    assert {name: lite.get("/api/files/content", task=1, path=name)["kind"] for name in kinds} == kinds
    assert len(lite.get("/api/files", task=1)["entries"]) == 7
    assert lite.http.get("/api/files/image?task=1&path=dot.png").headers["content-type"] == "image/png"
    lite.get("/api/files/image", 422, task=1, path="drawing.svg")
    lite.get("/api/files/image", 422, task=1, path="big.png")
    lite.get("/api/files/content", 409, task=1, path="pipe")


def test_the_picker_lists_a_bounded_number_of_folder_names_and_nothing_else(lite, world):
    for name in ("b", "A", ".hidden"):
        world.folder(f"home/{name}")
    (world.home / "file").touch()
    expected = {"path": str(world.home), "parent": str(world.root), "folders": ["A", "b"], "truncated": False}
    assert lite.get("/api/folders") == expected
    lite.get("/api/folders", 404, path="~/file")
    for number in range(MAX_ENTRIES + 1):
        (world.home / "b" / str(number)).mkdir()
    crowded = lite.get("/api/folders", path="~/b")
    assert (len(crowded["folders"]), crowded["truncated"]) == (MAX_ENTRIES, True)


def test_proposals_are_accepted_into_memory_or_rejected(lite, world, notes):
    world.cli("init", notes)
    proposed = world.folder("notes/.agent/proposed")
    for name in ("good", "bad"):
        (proposed / f"{name}.md").write_text(f"A {name} fact.")
    lite.post("/api/memory/accept", {"project": str(notes), "name": "good.md"}, 404)
    lite.add(notes)

    assert sorted(proposal["text"] for proposal in lite.get("/api/memory")) == ["A bad fact.", "A good fact."]
    lite.post("/api/memory/reject", {"project": str(notes), "name": "../AGENT.md"}, 422)
    lite.post("/api/memory/accept", {"project": str(notes), "name": "good.md"})
    lite.post("/api/memory/reject", {"project": str(notes), "name": "bad.md"})
    memory = (notes / ".agent/memory/semantic.md").read_text()
    assert ("good fact" in memory, "bad fact" in memory) == (True, False)
    assert lite.get("/api/memory", project=notes) == []
