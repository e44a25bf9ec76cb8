"""The guide, followed line by line: each command prints what the guide shows."""

import re
import shlex
import time

from scripts.references import DOCS
from sparetime.demo.sample_project import FILES
from sparetime.demo.sample_tasks import EMAIL, PROPOSAL, ROUNDING
from tests.support.world import bash, git, report, until, write

GUIDE = (DOCS / "first-night.md").read_text()
ROUNDING_TEST = """\
import unittest

from shop.cart import total


class RoundingTest(unittest.TestCase):
    def test_the_total_is_rounded(self):
        self.assertEqual(total([(999, 1)]), 1189)
"""
WITH_A_NOTE = FILES["shop/checkout.py"].replace("charge):", 'charge, note=""):')
SCRIPTS = {
    **{sample.title: sample.steps for sample in (EMAIL, ROUNDING, PROPOSAL)},
    "Add a test for this": [
        write("tests/test_rounding.py", ROUNDING_TEST),
        report("The total is rounded, and a test covers it."),
    ],
    "CONFLICT": [
        bash("git show main:shop/checkout.py | sed '/^def /a\\    assert lines' > shop/checkout.py"),
        report("Kept the new parameter and the check for an empty cart."),
    ],
}


def steps():
    """Each command's words, and the lines that the guide shows under it."""
    sessions = "".join(re.findall(r"```console\n(.*?)```", GUIDE, re.S))
    for command, *shown in map(str.splitlines, re.split(r"^\$ sparetime ", sessions, flags=re.M)[1:]):
        yield shlex.split(command), shown


def steady(text):
    return re.sub(r"\d+s\)", "s)", re.sub(r"Tonight: .*tasks by .*", "Tonight", text))


def test_the_guide_is_true(world):
    todo = re.search(r"```markdown\n(.*?)```", GUIDE, re.S)[1]
    shop = world.repo("home/shop", FILES | {"TODO.md": todo})
    world.model.scripts |= SCRIPTS
    world.model.plan.seven_day_reset = time.time() + 2 * 86400

    for words, shown in steps():
        if words[0] == "serve":
            world.cli("pause")  # so that `status` still has the night before it
            server = world.start("serve", "--port", 0)
            until(lambda server=server: "login?code" in server.log.read_text())
            printed = server.log.read_text()
        elif words[0] == "digest":
            for id in (1, 2, 3):
                world.reaches(id, "done")
            printed = world.cli(*words).stdout
        elif words == ["merge", "--all"]:
            world.commit(shop, {"shop/checkout.py": WITH_A_NOTE})
            printed = re.sub(r"\x1b\[\d+m|\r", "", world.terminal(*words, typed="y\n", columns=200))
        else:
            if words[0] == "status":
                world.cli("resume")
            printed = world.cli(*words).stdout
        assert [line for line in shown if steady(line) not in steady(printed)] == [], printed

    assert "note=" in git(shop, "show", "main:shop/checkout.py")
    assert (git(shop, "branch"), git(shop, "status", "--short")) == ("* main", "")
