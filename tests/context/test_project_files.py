import subprocess
import sys

import pytest

from sparetime.context.layout import find_agent_folder
from sparetime.context.project import ProjectSettings, project_settings
from sparetime.context.scaffold import scaffold
from sparetime.errors import Invalid


def test_the_nearest_folder_in_the_repository_is_found(shop, put):
    put("AGENT.md")
    (shop / "api/src").mkdir(parents=True)
    assert find_agent_folder(shop / "api/src") == shop / ".agent"
    (shop / "api/.agent").mkdir()
    assert find_agent_folder(shop / "api/src") == shop / "api/.agent"


def test_the_search_ends_at_the_repository_or_at_a_plain_folder(shop, outside):
    (shop.parent / ".agent").mkdir()
    assert find_agent_folder(shop) is None
    assert find_agent_folder(outside) is None


def test_a_folder_linked_out_of_the_project_is_neither_found_nor_filled(shop, outside):
    (shop / ".agent").symlink_to(outside)
    assert find_agent_folder(shop) is None
    with pytest.raises(Invalid, match="out of the project"):
        scaffold(shop)
    assert len(list(outside.iterdir())) == 1


def test_init_creates_what_is_missing_and_keeps_the_rest(shop, put):
    mine = put("agent.md", "mine")
    made = dict(scaffold(shop))
    assert [name for name, created in made.items() if not created] == ["AGENT.md"]
    assert all((shop / ".agent" / name).exists() for name, created in made.items() if created)
    assert {"memory/semantic.md", "memory/episodic.jsonl", ".gitignore", "sparetime.toml"} <= made.keys()
    assert mine.read_text() == "mine"
    assert not any(created for _, created in scaffold(shop))
    assert project_settings(shop) == ProjectSettings(None, None)


def test_init_adds_only_settings_to_the_second_layout(shop, put):
    put("About.md")
    assert scaffold(shop) == [("ABOUT.md", False), ("sparetime.toml", True)]
    assert sorted(path.name for path in (shop / ".agent").iterdir()) == ["About.md", "sparetime.toml"]


def test_init_does_not_write_through_a_linked_subfolder(shop, put, outside):
    put("AGENT.md").with_name("memory").symlink_to(outside)
    with pytest.raises(Invalid, match="link"):
        scaffold(shop)
    assert len(list(outside.iterdir())) == 1


def test_init_needs_a_folder(shop):
    with pytest.raises(Invalid, match="not a folder"):
        scaffold(shop / "missing")


def test_settings_saved_on_windows_are_read(shop, put):
    put("Sparetime.TOML", '\ufeffcheck = "pytest -q"\r\nsetup = ""\r\n')
    assert project_settings(shop) == ProjectSettings(check="pytest -q", setup=None)


@pytest.mark.parametrize(
    "line", [b'chek = "x"', b"check = pytest", b'check = ["a"]', b"[project]", b'check = "x', b"# caf\xe9"]
)
def test_broken_settings_name_the_file_and_line(shop, put, line):
    put("sparetime.toml", b"# first\n" + line)
    with pytest.raises(Invalid, match=r"sparetime\.toml.*line 2"):
        project_settings(shop)


def test_settings_linked_from_outside_are_refused(shop, put, outside):
    put("AGENT.md").with_name("sparetime.toml").symlink_to(outside / "AGENT.md")
    with pytest.raises(Invalid, match="inside the project"):
        project_settings(shop)


def test_looking_for_settings_loads_nothing_heavy(shop):
    script = (
        "import pathlib, sys; from sparetime.context.project import project_settings\n"
        "project_settings(pathlib.Path()); print({'tomllib', 'yaml', 'dataclasses'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=shop, text=True) == "set()\n"
