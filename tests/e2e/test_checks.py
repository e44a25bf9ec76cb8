"""Done is true: the check runs on exactly what was saved, and says what it found."""

import pytest

from tests.support.listener import listening
from tests.support.world import bash, git, report, say, script, until, write

TOKEN = "gh" + "p_q7Zk2Lm9Xw4Rt8Bn1Vc6Hy3Jd5Fs0Gp2Ae7U"
CART_TEST = """import unittest, cart
class Cart(unittest.TestCase):
    def test_total(self):
        assert cart.TOTAL == 12, 'wrong total'
"""
UNIT = {"cart.py": "TOTAL = 12\n", "test_cart.py": CART_TEST, ".gitignore": "__pycache__/\n"}


def landing(repo, id):
    return git(repo, "diff", "--name-only", "main", f"sparetime/{id}").split()


def agent_writes(world, **files):
    """Replaces Claude Code with one that writes these files, for tests in which the agent plays no part."""
    world.stub(f"[open(name, 'w').write(text) for name, text in {files!r}.items()]; succeed()")


def test_no_check_passes_because_of_an_ignored_file_and_none_is_lost(world):
    mend = script(bash("git add -f lib/money.py && git commit -qm Money"))
    shop = world.repo(files={".gitignore": "lib/\ndist/\nnode_modules/\n", "hint": mend})
    library = write("lib/money.py", "CENT = 1\n"), write("app.py", "from lib.money import CENT\n")
    stuck = world.add(shop, script(*library), "--check", "test ! -e app.py || python3 -B app.py")
    check = "test ! -e app.py || python3 -B app.py || { cat hint; false; }"
    mended = world.add(shop, script(*library), "--check", check)
    page = world.add(shop, script(write("dist/report.html", "<p>"), write("node_modules/a/index.js", "")))

    world.cli("run", "--once")

    task = world.json("show", stuck)
    assert (task["state"], task["reason"], task["checks"]["status"]) == (
        "unfinished",
        "check_failed",
        "failed",
    )
    assert "ModuleNotFoundError: No module named 'lib" in task["detail"]
    assert task["checks"]["kept_files"] == ["lib/money.py"]
    assert "which git ignores: lib/money.py" in world.entries(stuck, "notice")[0]["text"]
    assert (world.task(mended).state, landing(shop, mended)) == ("done", ["app.py", "lib/money.py"])
    shown, kept = world.cli("show", page).stdout, world.data / "workspaces" / page / "kept"
    assert f"will not land: dist/report.html. They are kept in {kept}" in shown.splitlines()[1]
    assert "not checked" in shown
    assert (kept / "dist/report.html").read_text() == "<p>"


def test_the_check_sees_new_files_as_tracked_and_what_it_rewrites_is_saved(world):
    agent_writes(world, schema="v2\n", new="  trailing \n")
    shop = world.repo(files={"schema": "v1\n", "generated": "v1\n"})
    linted = world.add(shop, "work", "--check", "! git ls-files | xargs grep -n ' $'")
    generates = world.add(
        shop, "work", "--check", "cp schema generated; touch report.xml; cmp schema generated"
    )

    world.cli("run", "--once")

    assert world.task(linted).detail.endswith("still fails: new:1: trailing")
    task = world.json("show", generates)
    assert (task["state"], task["checks"]["status"]) == ("done", "passed")
    assert landing(shop, generates) == ["generated", "new", "schema"]
    assert git(shop, "show", f"sparetime/{generates}:generated") == "v2"
    assert len(world.entries(generates, "check")) == 2
    assert [(each["kind"], each["path"]) for each in task["checks"]["warnings"]] == [
        ("rewritten", "generated")
    ]


def test_a_failure_behind_a_pipe_or_on_a_first_line_is_a_failure_and_its_cause_is_named(world):
    agent_writes(world, **{"cart.py": "TOTAL = 11\n"})
    shop = world.repo(files=UNIT)
    ids = [
        world.add(shop, "work", "--check", check)
        for check in ("python3 -m unittest 2>&1 | tail -8", "python3 -m unittest && true\necho linted")
    ]
    world.cli("run", "--once")
    for task in map(world.task, ids):
        assert (task.state, task.reason) == ("unfinished", "check_failed")
        assert task.detail.endswith("still fails: AssertionError: wrong total")


def test_a_write_that_the_sandbox_refused_is_not_done_unless_there_is_work_and_a_report(world):
    shop, refused = world.repo(), bash("echo on > /usr/share/sparetime-test.conf")
    gave_up = world.add(shop, script(refused, say("I could not write the file.")))
    hidden = world.add(shop, script(bash(f"echo on > {world.folder('other')}/a.conf"), say("I could not.")))
    claims = world.add(shop, script(refused, report("It is written.")))
    found_a_way = world.add(shop, script(refused, write("app.conf", "on"), report("It is in the project.")))

    world.cli("run", "--once")

    for task in map(world.task, (gave_up, hidden, claims)):
        assert (task.state, task.reason) == ("unfinished", "refused")
    assert "sparetime-test.conf: Read-only file system" in world.task(gave_up).detail
    assert world.task(found_a_way).state == "done"


def test_deleted_and_skipped_tests_a_changed_check_and_a_credential_come_first(any_world):
    world = any_world
    skipped = CART_TEST.replace("    def", "    @unittest.skip('later')\n    def")
    world.stub(f"""
        os.remove("test_tax.py")
        open("test_cart.py", "w").write({skipped!r})
        open("Makefile", "w").write("test:\\n\\ttrue\\n")
        open("deploy.py", "w").write("TOKEN = {TOKEN!r}\\n")
        succeed()
    """)
    shop = world.repo(files=UNIT | {"test_tax.py": "def test_tax(): ...\n", "Makefile": "test:\n\ttrue ok\n"})
    task = world.do(shop, "work", "--check", "make test")

    assert (task["state"], task["checks"]["status"]) == ("done", "passed")
    assert world.cli("show", 1).stdout.splitlines()[1:5] == [
        "! Line 1 of deploy.py looks like a GitHub token.",
        "! It deletes the test file test_tax.py.",
        "! It skips tests at line 3 of test_cart.py: @unittest.skip('later')",
        "! It changes Makefile, which says what the check runs.",
    ]
    assert TOKEN not in world.core.workspaces.saved(world.task(1))[1]
    diff = world.cli("diff", 1)
    assert (TOKEN in diff.stdout, diff.stderr.startswith("! Line 1 of deploy.py")) == (True, True)
    in_brief = "(may add a credential; deletes tests; skips tests; changes its check; 4 files"
    assert in_brief in world.cli("digest").stdout
    assert "Task 1 is left out. Line 1 of deploy.py" in world.cli("merge", "--all", "--yes").stderr
    assert not world.task(1).merged


def test_the_pre_commit_hook_is_part_of_the_check(world):
    hint = script(write("app.py", "print( 1 )\n"))
    shop = world.repo(files={"hint": hint})
    hook = shop / ".git/hooks/pre-commit"
    hook.write_text(f"""#!/bin/sh
        touch {shop}/escaped 2>/dev/null
        if git diff --cached | grep -q '^+.*breakpoint'
        then echo 'error: a breakpoint is left'; cat hint; exit 1; fi
        git diff --cached --name-only | xargs sed -i 's/( /(/; s/ )/)/'
    """)
    hook.chmod(0o755)

    task = world.do(shop, script(write("app.py", "breakpoint()\n")))

    assert (task["state"], task["checks"]["status"]) == ("done", "unchecked")
    assert "pre-commit hook exited with 1. Fix the cause: error: a breakpoint is left" in world.heard()
    assert git(shop, "show", "sparetime/1:app.py") == "print(1)"
    assert not (shop / "escaped").exists()

    with listening() as unlisted:
        fetches = f"curl -fsS --noproxy '' http://127.0.0.1:{unlisted.server_port}/linter"
        for number, body in enumerate(("exec no-such-linter", fetches), 2):
            hook.write_text(f"#!/bin/sh\n{body}\n")
            assert world.do(shop, script(write("app.py", "")))["state"] == "done"
            assert "hook was passed over" in world.cli("logs", number).stdout


def test_a_pass_counts_only_for_the_work_that_it_was_about(world):
    shop, gives_up = world.repo(), script(write("more", ""), report("Half of it.", "partial"))
    world.runner()
    for folder in (shop, world.folder()):
        task = world.do(folder, script(write("notes", "")), "--check", "true")
        assert task["checks"]["status"] == "passed"
        assert world.json("send", task["id"], gives_up, "--wait", code=1)["checks"]["status"] == "unchecked"
    assert world.json("send", 1, script(report("Whole now.")), "--wait")["checks"]["status"] == "passed"
    world.cli("merge", 1)
    assert "true: passed" in world.cli("show", 1).stdout


def test_add_proposes_a_check_and_init_writes_it_down(world):
    agent_writes(world, **{"cart.py": "TOTAL = 11\n"})
    shop = world.repo(files=UNIT)
    assert "check: python3 -m unittest (proposed" in world.cli("add", shop, "work").stdout
    for options in (("--check", ""), ("--level", "observer"), ("--in-place",)):
        assert world.json("add", shop, "work", "--manual", *options)["check"] is None
    world.cli("run", "--once")
    assert world.task(1).reason == "check_failed"

    assert "Its check is `python3 -m unittest`" in world.cli("init", shop).stdout
    task = world.json("add", shop, "work", "--in-place")
    assert (task["check"], task["checks"]["proposed"]) == ("python3 -m unittest", False)
    (shop / ".agent/sparetime.toml").write_text('check = ""\n')
    assert world.json("add", shop, "work")["check"] is None


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"mix.exs": ""}, "`mix test` cannot start: mix: command not found"),
        (
            UNIT | {"cart.py": "TOTAL = 0\n"},
            "fails with and without its changes: AssertionError: wrong total",
        ),
    ],
)
def test_a_proposed_check_that_can_say_nothing_holds_no_task_up(world, files, why):
    agent_writes(world, notes="more")
    task = world.do(world.repo(files=files), "work")
    assert (task["state"], task["check"], task["checks"]["status"]) == ("done", None, "unchecked")
    assert why in task["checks"]["cause"]
    assert len(world.stub_starts()) == 1


@pytest.mark.parametrize(
    "target",
    [{"Makefile": "test:\n\t@echo error: style; false\n"}, {"Makefile": "test:\n\tno-such-linter\n"}],
)
def test_the_tests_stand_in_for_a_target_that_can_say_nothing(world, target):
    shop = world.repo(files=UNIT | target)
    agent_writes(world, notes="more")
    task = world.do(shop, "work")
    assert (task["state"], task["check"], task["checks"]["status"]) == (
        "done",
        "python3 -m unittest",
        "passed",
    )
    assert "Its check is now `python3 -m unittest`, as `make test`" in world.cli("logs", 1).stdout

    agent_writes(world, **{"cart.py": "TOTAL = 11\n"})
    assert world.do(shop, "work")["detail"].endswith("still fails: AssertionError: wrong total")


def test_review_warns_of_changes_to_the_check_that_ran_and_not_to_one_that_was_given_up(world):
    fails = "test:\n\t@echo error: style; false\n"
    agent_writes(world, Makefile=f"{fails}docs:\n")
    task = world.do(world.repo(files=UNIT | {"Makefile": fails}), "work")
    assert (task["check"], task["checks"]["warnings"]) == ("python3 -m unittest", [])


def test_a_check_that_cannot_start_is_found_before_any_agent_starts(world):
    agent_writes(world, **{"smoke.sh": "true"})
    shop = world.repo()
    task = world.do(shop, "Fix the pytest9 failures", "--check", "pytest9 -q")
    assert (task["state"], task["reason"], world.stub_starts()) == ("unfinished", "check_broken", [])
    assert "pytest9: command not found" in task["detail"]

    world.cli("edit", 1, "--check", "true")
    assert world.json("retry", 1, "--wait")["checks"]["status"] == "passed"
    assert world.do(shop, "Write smoke.sh", "--check", "bash smoke.sh")["state"] == "done"


def test_a_check_that_already_fails_on_the_base_says_so_even_if_it_is_slow(world):
    agent_writes(world, notes="more")
    shop = world.repo(files=UNIT | {"cart.py": "TOTAL = 0\n"})
    quick = world.add(shop, "work", "--check", "python3 -m unittest")
    slow = world.add(shop, "work", "--check", "test -e notes || sleep 4; python3 -m unittest")

    world.python("import sparetime.runner.base_check as b; b.TRIAL_SECONDS = 3", "run", "--once")

    for id in (quick, slow):
        assert "the check already fails: AssertionError: wrong total" in world.cli("show", id).stdout
        assert "still fails, as it did on the base" in world.task(id).detail
        assert "It failed before your changes too" in world.entries(id, "notice")[0]["text"]
        assert landing(shop, id) == ["notes"]
    assert not (world.data / "workspaces" / slow / "base").exists()


def test_a_running_check_shows_and_keeps_its_output_when_it_is_stopped(world):
    agent_writes(world, notes="more")
    shop = world.repo(files={".agent/sparetime.toml": "check_minutes = 5\n"})
    hangs = "test -e notes || exit 0; echo 3 of 9 tests have run; sleep 600"
    runner, id = world.runner(), world.add(shop, "work", "--now", "--check", hangs)
    until(lambda: (running := world.store.checks.get(int(id)).running) and running.output)

    assert "Running the check `test -e notes" in world.cli("ls").stdout
    shown = world.cli("show", id).stdout
    assert ": running for " in shown
    assert "Output so far\n  3 of 9 tests have run" in shown
    assert "output: 3 of 9 tests have run" in world.cli("logs", id).stdout
    runner.terminate()
    runner.wait()
    assert world.json("show", id)["checks"]["running"] is None

    (shop / ".agent/sparetime.toml").write_text("check_minutes = 0.02\n")
    floods = world.add(shop, "work", "--check", "test -e notes || exit 0; echo error: first; yes")
    world.python("import sparetime.runner.checking as c; c.CHECK_ROUNDS = 0", "run", "--once")
    assert world.task(id).detail.endswith("It was stopped after 1s, at: 3 of 9 tests have run")
    assert world.entries(id, "check")[-1]["text"] == "3 of 9 tests have run\n"
    assert world.task(floods).reason == "check_failed"
    (entry,) = world.entries(floods, "check")
    assert entry["text"].startswith("error: first\ny\n")
    assert len(entry["text"]) < 21_000


def test_what_a_check_had_changed_when_its_runner_died_is_not_saved(world):
    agent_writes(world, notes="more")
    shop, runner = world.repo(), world.runner()
    check = "test ! -e notes || test -e ~/ran || { rm README.md; touch litter ~/ran; sleep 600; }"
    id = world.add(shop, "work", "--now", "--check", check)
    until((world.data / "workspaces/1/work/shop/litter").exists)
    runner.kill()
    runner.wait()

    world.cli("run", "--once")

    assert (world.task(id).state, landing(shop, id)) == ("done", ["notes"])


def test_credentials_are_masked_before_they_are_stored(world):
    world.env["REGISTRY_TOKEN"] = "listed-for-the-registry"
    world.configure("pass_env = ['REGISTRY_TOKEN']")
    shop = world.repo(files={"leak": f"{TOKEN}\n"})
    steps = (
        bash("cat leak; echo $REGISTRY_TOKEN"),
        write("notes", ""),
        report("I read SECRET.", attention=["SECRET"]),
    )
    prompt = script(*steps).replace("SECRET", "\\u0067" + TOKEN[1:])  # only the reply spells it out
    task = world.do(shop, prompt, "--check", "cat leak; echo $REGISTRY_TOKEN; test ! -e notes")

    assert f"{TOKEN}\nlisted-for-the-registry" in world.heard(1)
    assert world.entries(1, "tool_result")[0]["text"] == "[masked]\n[masked]"
    assert (task["reason"], task["checks"]["cause"]) == ("check_failed", "[masked]")
    stored = b"".join(
        file.read_bytes() for file in world.data.rglob("*") if file.is_file() and (".db" in file.name)
    )
    assert b"[masked]" in stored
    assert TOKEN.encode() not in stored
    assert b"listed-for-the-registry" not in stored


def test_add_refuses_a_folder_of_repositories_unless_it_is_told_to_work_in_place(world):
    world.repo("code/shop"), world.repo("code/team/blog")
    code = world.root / "code"
    error = world.cli("add", code, "work", code=2).stderr
    assert "holds some: shop, team/blog" in error
    assert f"such as {code}/shop, or say --in-place" in error
    assert world.json("add", code, "work", "--in-place")["in_place"]
    assert world.json("add", code, "work", "--level", "observer")["id"] == "2"
    id = world.add(code / "shop", "work")
    assert "holds some" in world.cli("edit", id, "--dir", code, code=2).stderr
