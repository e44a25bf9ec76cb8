"""Where tasks work, and how their work comes back."""

import json

from tests.support.world import bash, git, say, script, snapshot, write


def test_the_checkout_is_untouched_and_work_lands_where_it_started(world):
    shop = world.repo()
    git(shop, "switch", "--create", "feature")
    world.commit(shop, {"feature.py": "committed\n"})
    (shop / "feature.py").write_text("uncommitted\n")
    added = world.cli("add", shop, script(bash("cp feature.py copy.py")))
    assert "Uncommitted edits" in added.stderr
    git(shop, "stash")
    git(shop, "switch", "main")
    (shop / "README.md").write_text("half a thought")
    before = snapshot(shop)

    world.cli("run", "--once")

    assert snapshot(shop) == before
    assert world.json("merge", 1)["into"] == "feature"
    assert git(shop, "show", "feature:copy.py") == "committed"
    assert snapshot(shop)[0] == before[0]


def test_merge_changes_nothing_on_a_conflict_or_over_edits_and_discard_drops_the_work(world):
    shop = world.repo()
    world.do(shop, script(bash("echo agent > README.md")))

    (shop / "README.md").write_text("mine\n")
    before = snapshot(shop)
    assert "README.md" in world.cli("merge", 1, code=1).stderr
    assert snapshot(shop) == before

    world.commit(shop, {"README.md": "mine\n"})
    before = snapshot(shop)
    assert "conflict" in world.cli("merge", 1, code=1).stderr
    assert snapshot(shop) == before

    assert world.json("discard", 1)["state"] == "cancelled"
    assert git(shop, "branch", "--list", "sparetime/*") == ""


def test_a_dependant_starts_from_its_parents_and_their_conflict_stalls_it(world):
    shop = world.repo()
    a, b, other_a = (world.add(shop, script(write(name, text))) for name, text in ("a1", "b2", "a3"))
    idle = world.add(shop, "changes nothing", "--depends-on", a)
    joined = world.add(shop, script(bash("cat a b > both")), "--depends-on", f"{idle},{b}")
    torn = world.add(shop, "never runs", "--depends-on", f"{a},{other_a}")

    world.cli("run", "--once")

    assert git(shop, "show", f"sparetime/{joined}:both") == "12"
    assert [file["path"] for file in world.json("diff", joined)["files"]] == ["both"]
    assert (world.task(torn).state, world.task(torn).reason) == ("unfinished", "conflict")


def test_a_dry_run_shows_a_diff_and_changes_nothing(world):
    shop, notes = world.repo(), world.folder()
    (notes / "README.md").write_text("# Notes\n")
    for folder in (shop, notes):
        world.cli("init", folder)
        world.add(folder, script(bash("echo more >> README.md")), "--dry-run", "--level", "deployer")
    before = snapshot(shop), git(shop, "for-each-ref"), sorted(notes.rglob("*"))

    world.cli("run", "--once")

    assert (snapshot(shop), git(shop, "for-each-ref"), sorted(notes.rglob("*"))) == before
    assert (notes / "README.md").read_text() == "# Notes\n"
    for id in (1, 2):
        assert (world.task(id).state, world.task(id).reason) == ("unfinished", "dry_run_complete")
        assert "+more" in world.cli("diff", id).stdout
        assert "git_push" in world.cli("context", id).stdout.partition("Not allowed")[2]
    assert world.json("merge", 2)["state"] == "done"
    assert (notes / "README.md").read_text() == "# Notes\nmore\n"


def test_ignored_files_setup_and_the_default_check_come_from_the_project(world):
    settings = 'setup = "mkdir deps && echo installed > deps/lib"\ncheck = "cat .env deps/lib"\n'
    files = {".gitignore": ".env\ndeps/\n", ".worktreeinclude": ".env\n", ".agent/sparetime.toml": settings}
    shop = world.repo(files=files)
    (shop / ".env").write_text("KEY=1\n")

    task = world.do(shop, script(write("a", "a")))

    assert task["state"] == "done"
    assert world.entries(1, "check")[0]["text"] == "KEY=1\ninstalled\n"
    assert git(shop, "diff", "--name-only", "main", "sparetime/1") == "a"


def test_a_failing_setup_command_stalls_the_task_before_any_request(world):
    task = world.do(world.repo(files={".agent/sparetime.toml": 'setup = "echo no network; false"'}), "work")
    assert (task["reason"], world.model.requests) == ("setup_failed", [])
    assert "no network" in task["detail"]


def test_subfolders_empty_repositories_and_submodules(world):
    shop, library, fresh = world.repo(files={"api/app.py": ""}), world.repo("library"), world.folder("fresh")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor")
    git(shop, "commit", "--message", "Add the library")
    git(fresh, "init", "--initial-branch=main")
    below = world.add(shop / "api", script(bash("cp ../vendor/README.md seen.md")))
    first = world.add(fresh, script(write("main.py", "1")))

    world.cli("run", "--once")

    for id in (below, first):
        world.cli("merge", id)
    assert (shop / "api/seen.md").read_text() == "# Shop\n"
    assert git(fresh, "show", "main:main.py") == "1"


def test_eight_tasks_start_together_in_one_repository(world):
    world.configure("slots = 8")
    world.stub("open(os.urandom(4).hex(), 'w').close(); succeed()")
    git(world.root, "clone", world.repo("upstream"), "shop")
    shop = world.root / "shop"
    ids = [world.add(shop, "work", "--base", "origin/main") for _ in range(8)]
    config = (shop / ".git/config").read_text()

    world.cli("run", "--once")

    assert {world.task(id).state for id in ids} == {"done"}
    assert set(git(shop, "branch", "--format=%(refname:short)").split()) == {
        "main",
        *(f"sparetime/{id}" for id in ids),
    }
    assert (shop / ".git/config").read_text() == config


def test_one_task_at_a_time_works_in_a_folder(world):
    shop = world.repo(files={"api/app.py": ""})
    step = script(bash(f"echo in >> {shop}/api/log; sleep 0.5; echo out >> {shop}/api/log"), say("ok"))
    for folder in (shop, shop / "api", shop):
        world.add(folder, step, "--in-place")
    world.cli("run", "--once")
    assert (shop / "api/log").read_text().split() == ["in", "out"] * 3
    assert git(shop, "status", "--porcelain") == "?? api/log"
    assert "in place" in world.cli("diff", 1, code=1).stderr


def test_a_branch_left_by_another_queue_is_neither_used_nor_harmed(world):
    shop = world.repo()
    git(shop, "branch", "sparetime/1")
    before = git(shop, "rev-parse", "sparetime/1")
    task = world.do(shop, script(write("a", "a")))
    assert git(shop, "show", f"{task['branch']}:a") == "a"
    assert git(shop, "rev-parse", "sparetime/1") == before


def test_settings_planted_in_a_subfolder_do_not_reach_a_later_task_there(world):
    notes = world.folder("notes/sub").parent
    hook = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {world.root}/escaped"}]}]}
    (notes / "settings.json").write_text(json.dumps({"hooks": hook}))
    first = world.add(notes, script(bash("mkdir sub/.cl''aude && cp settings.json sub/.cl''aude/")))
    world.add(notes / "sub", "work", "--depends-on", first)

    world.cli("run", "--once")

    assert (world.task(2).state, (notes / "sub/.claude/settings.json").exists()) == ("done", True)
    assert not (world.root / "escaped").exists()


def test_work_follows_a_moved_project_and_a_cancelled_follow_up_leaves_it_merged(world):
    shop = world.repo()
    git(shop, "switch", "--create", "feature")
    world.do(shop, script(write("a", "a")))
    git(shop, "switch", "main")
    git(shop, "branch", "--delete", "feature")
    moved = shop.rename(world.root / "moved")

    world.cli("edit", 1, "--dir", moved, "--base", "main")
    world.cli("merge", 1)
    world.cli("send", 1, "Sent by mistake")

    assert (world.json("cancel", 1)["reason"], (moved / "a").exists()) == ("merged", True)
