"""A night's ten tasks on a large project, from `add` to the last merge, with no git by hand."""

import shutil
import subprocess
import sysconfig

from tests.landing.kit import KEEP_BOTH_SIDES, ON_CONFLICT, ON_FAILING_CHECK, teach
from tests.support.world import bash, git, say, script

CHECK = "python3 -B -m unittest discover -q -s tests -t ."
RENAME = "sed -i -E 's/\\bcapwords\\b/capitalize_words/g' library/string.py tests/*.py"


def standard_library(world):
    """Python's own, as a project with a few tests."""
    repo = world.repo("python", {"NEWS": "Unreleased\n", "tests/__init__.py": ""})
    left_out = shutil.ignore_patterns("__pycache__", "site-packages", "test", "*.so", "*.a")
    shutil.copytree(sysconfig.get_path("stdlib"), repo / "library", ignore=left_out)
    if (package := repo / "library/string").is_dir():  # since Python 3.14
        (package / "__init__.py").rename(repo / "library/string.py")
        shutil.rmtree(package)
    (repo / "tests/test_words.py").write_text(a_test("string", "capwords('a b') == 'A B'"))
    git(repo, "add", "--all")
    git(repo, "commit", "--message", "Import")
    return repo


def a_test(module, claim):
    return (
        f"import unittest\nfrom library import {module}\n\n"
        f"class Test(unittest.TestCase):\n    def test(self):\n        assert {module}.{claim}\n"
    )


def adds(module, name):
    """Appends a function to a module, with a test."""
    function = f"printf '\\ndef {name}():\\n    return \"{name}\"\\n' >> library/{module}.py"
    return f"{function} && cat > tests/test_{name}.py <<'END'\n{a_test(module, f'{name}() == {name!r}')}END"


def test_ten_tasks_land_through_merge_all_and_update(world):
    repo = standard_library(world)
    caller = a_test("string", "capwords('new caller') == 'New Caller'")
    night = [
        adds("textwrap", "one"),
        adds("textwrap", "two"),  # conflicts with task 1
        adds("shlex", "three"),  # conflicts with main
        RENAME,
        f"cat > tests/test_caller.py <<'END'\n{caller}END",  # only the check finds that it needs task 4
        "echo '- Faster imports' >> NEWS",  # conflicts with main
        *(adds(module, f"new_{module}") for module in ("fnmatch", "colorsys", "keyword")),
    ]
    for number, command in enumerate(night, 1):
        world.add(repo, script(bash(command), say("Done."), about=f"Change {number}"), "--check", CHECK)
    world.add(repo, script(bash(adds("keyword", "ten"))), "--check", CHECK, "--depends-on", 9)
    world.cli("run", "--once")
    shlex = (repo / "library/shlex.py").read_text()
    world.commit(repo, {"library/shlex.py": f"{shlex}\nMINE = 1\n", "NEWS": "Unreleased\n- Mine\n"})
    morning = git(repo, "rev-parse", "main")
    teach(world, ON_CONFLICT, KEEP_BOTH_SIDES)
    teach(world, ON_FAILING_CHECK, RENAME)

    marked = {row["id"] for row in world.json("ls") if row.get("conflicts") or row.get("conflicts_with")}
    assert marked == {"1", "2", "3", "6"}
    assert world.cli("merge", "--all", code=1).stdout.endswith(
        "6 of 10 landed.\nNext: sparetime update 2 3 5 6\n"
    )
    sessions = [world.task(id).conversation.session_id for id in (2, 3, 5, 6)]
    world.cli("update", 2, 3, 5, 6)
    world.start("run", "--once").wait()
    updated = [world.json("show", id) for id in (2, 3, 5, 6)]
    assert [(task["awaits_review"], task["session_id"]) for task in updated] == [
        (True, id) for id in sessions
    ]
    assert world.cli("merge", "--all").stdout.endswith("4 of 4 landed.\n")

    assert [world.store.asks.of_task(id) for id in range(1, 11)] == [[]] * 10
    assert (git(repo, "status", "--porcelain"), git(repo, "branch")) == ("", "* main")
    assert set((repo / "NEWS").read_text().splitlines()) == {"Unreleased", "- Mine", "- Faster imports"}
    assert len(list(repo.glob("tests/test_*.py"))) == 9
    landed = [world.store.landings.latest(id).landed_commit for id in range(1, 11)]
    for commit in (morning, *landed):
        git(repo, "switch", "--detach", commit)
        subprocess.run(CHECK, shell=True, cwd=repo, env=world.env, check=True)
