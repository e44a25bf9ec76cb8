"""The manual is true: its commands run, its links lead somewhere, and its references are current."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from scripts.references import DOCS, PAGES
from sparetime.config_file import load_config
from sparetime.context.project import ProjectSettings, project_settings
from tests.support.world import git, until, write

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text()
PASSING = "def test_sum():\n    assert 1 + 1 == 2\n"
MANUAL = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


@pytest.mark.parametrize("file", PAGES)
def test_the_references_are_current(file):
    assert (DOCS / file).read_text() == PAGES[file](), "Run: .venv/bin/python scripts/references.py"


def test_every_link_leads_somewhere():
    for page in MANUAL:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_example_of_a_config_is_accepted(tmp_path):
    examples = [text for page in MANUAL for text in re.findall(r"```toml\n(.*?)```", page.read_text(), re.S)]
    for example in examples:
        if tomllib.loads(example).keys() <= set(ProjectSettings._fields):
            (tmp_path / ".agent").mkdir(exist_ok=True)
            (tmp_path / ".agent/sparetime.toml").write_text(example)
            project_settings(tmp_path)
        else:
            (tmp_path / "config.toml").write_text(example)
            load_config(tmp_path / "config.toml")
    assert examples


def test_the_readmes_commands_work(world):
    lines = [line for block in re.findall(r"```sh\n(.*?)```", README, re.S) for line in block.splitlines()]
    demo, tests, add, serve, digest, merge = (shlex.split(line, comments=True) for line in lines)
    assert (tests, demo[0]) == (["scripts/test"], "scripts/sparetime")
    shop = world.repo("home/shop", {".gitignore": "__pycache__\n.pytest_cache\n", "test_cart.py": PASSING})
    (world.root / "TODO.md").write_text("- [ ] Validate signup input\n")
    world.model.scripts["Validate signup input"] = [write("test_signup.py", PASSING)]

    def start(words):
        process = world.start(*words)
        until(lambda: "http://127.0.0.1:" in process.log.read_text())
        return process

    world.cli(*add[1:])
    server = start([*serve[1:], "--port", "0"])
    world.reaches(1, "done")
    assert "Validate signup input" in world.cli(*digest[1:]).stdout
    assert world.json("show", 1)["checks"]["status"] == "passed"
    world.terminal(*merge[1:], typed="y\n")

    assert git(shop, "ls-files").split() == [".gitignore", "test_cart.py", "test_signup.py"]
    for process in (server, start(demo[1:])):
        process.terminate()
        assert process.wait(60) == 0


def test_the_wheel_holds_all_that_the_demo_needs_even_with_no_sandbox(world):
    wheels, unpacked = world.folder("wheels"), world.folder("unpacked")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", wheels], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(wheels.iterdir())) as wheel:
        wheel.extractall(unpacked)
        packed = set(wheel.namelist())
    assert set(git(ROOT / "src", "ls-files").split()) <= packed
    (world.bin / "git").symlink_to(shutil.which("git"))
    world.env |= {"PYTHONPATH": str(unpacked), "PATH": str(world.bin), "ANTHROPIC_API_KEY": "the user's"}

    told = world.cli("demo", "--once")

    assert "the model is scripted" in told.stdout
    assert "Merged task 1 into main" in told.stdout
    assert "install bubblewrap socat" in told.stderr
    assert (world.model.requests, list(world.home.iterdir())) == ([], [])
    assert [path.name for path in world.data.iterdir()] == ["config.toml"]


def test_the_demo_checks_and_lands_its_night_whatever_python3_is_on_the_path(world):
    world.program("python3", "echo 'pyenv: no such command'; exit 1")
    told = world.cli("demo", "--once").stdout
    assert "4 of 4 landed." in told
