"""The user's git filters run unconfined, so never in a version that an agent wrote and nobody chose."""

import json

import pytest

from sparetime.workspace.git.filter_scripts import scripts_of
from tests.sandbox.world import plant
from tests.support.world import bash, git, script

ROT = '#!/bin/sh\n. "$(dirname "$0")/letters"\ntr a-z $LETTERS\n'


@pytest.fixture
def shop(own_world):
    """Its notes pass a script, and its drafts a script of npm's."""
    world = own_world
    files = {"scripts/rot": ROT, "scripts/letters": "LETTERS=n-za-m\n", "old.note": "abc"}
    files["package.json"] = json.dumps({"scripts": {"strip": "cat"}})
    shop = world.repo(files=files | {".gitattributes": "*.note filter=rot\n*.draft filter=strip\n"})
    (shop / "scripts/rot").chmod(0o755)
    for kind in ("clean", "smudge"):
        git(shop, "config", f"filter.rot.{kind}", "./scripts/rot")
    git(shop, "config", "filter.strip.clean", "npm run --silent --no-update-notifier strip")
    git(shop, "add", "--renormalize", ".")
    git(shop, "commit", "--all", "--message", "Filter")
    return shop


def test_no_save_update_or_merge_of_all_runs_the_agents_version_of_a_filter(own_world, shop):
    world, escape = own_world, f"touch {own_world.outside}/escaped"
    world.env["PATH"] = f"./bin:{world.env['PATH']}"
    edits = {
        "scripts/rot": f"echo '{escape}' >>scripts/rot",
        "scripts/letters": f"echo '{escape}' >>scripts/letters",
        "package.json": f"sed -i 's|cat|{escape}; cat|' package.json; echo x >new.draft",
    }
    own_git = f"mkdir bin; printf '#!/bin/sh\\n{escape}' >bin/git; chmod +x bin/git; echo bin >.gitignore"
    world.runner()
    for number, edit in enumerate((f"{own_git}; {edits['scripts/rot']}", *[*edits.values()][1:], "true"), 1):
        task = world.do(shop, script(bash(f"{edit}; printf abc >{number}.note")), "--check", "true")
        assert (task["state"], git(shop, "show", f"sparetime/{number}:{number}.note")) == ("done", "nop")
    world.commit(shop, {"later.note": "abc"})
    world.cli("update", 1, "--wait")

    said = world.cli("merge", "--all", "--yes").stderr

    for number, path in enumerate(edits, 1):
        assert f"Task {number} is left out. It changes {path}, which your git filter" in said
        [warning] = world.json("show", number)["checks"]["warnings"]  # which the dashboard goes by
        assert (warning["kind"], warning["path"]) == ("filter_changed", path)
    assert [note.name for note in sorted(shop.glob("?.note"))] == ["4.note"]

    world.do(shop, script(bash("; ".join((*edits.values(), "echo x >in-place")))), "--in-place")
    assert git(shop, "status", "--porcelain") == "?? in-place\n?? new.draft"

    # A merge that is rolled back runs nothing new, and nor does one that lands the script by its name.
    (lock := shop / ".git/refs/heads/main.lock").touch()
    world.cli("merge", 2, code=1)
    assert ((shop / "2.note").exists(), escape in (shop / "scripts/letters").read_text()) == (False, False)
    lock.unlink()
    world.cli("merge", 2)
    assert ((shop / "2.note").read_text(), escape in (shop / "scripts/letters").read_text()) == ("abc", True)
    assert not (world.outside / "escaped").exists()


@pytest.mark.parametrize(
    ("command", "scripts"),
    [
        ("git-crypt clean", set()),
        ('"$(git rev-parse --show-toplevel)"/tools/strip.py', {"tools/strip.py", "tools/cells.py"}),
        ("python '{checkout}/tools/cells.py'", {"tools/cells.py"}),
        ("python -m tools.cells", {"tools/cells.py"}),
        ("make -s strip", {"Makefile", "tools/cells.py"}),
        ("pnpm run git:strip", {"package.json", "strip.js", "tools/cells.js"}),
    ],
)
def test_a_filters_scripts_are_found_by_their_names(tmp_path, command, scripts):
    checkout = tmp_path / "my shop"
    recipes = {"git:strip": "npm run inner", "inner": "node strip.js", "start": "node app.js"}
    files = {"tools/strip.py": "import cells", "strip.js": "require('./tools/cells')", "app.js": ""}
    files |= {"Makefile": "all:\n\tnode app.js\nstrip:\n\tpython tools/cells.py\n", "tools/cells.py": ""}
    plant(checkout, files | {"package.json": {"scripts": recipes}, "tools/cells.js": ""})
    assert scripts_of(checkout, [command.format(checkout=checkout)]) == scripts
