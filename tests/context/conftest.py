import subprocess

import pytest


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    home = tmp_path / "own-home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    return home


@pytest.fixture
def shop(tmp_path, own_home):
    subprocess.run(["git", "init", "-q", tmp_path / "shop"], check=True)
    return (tmp_path / "shop").resolve()


@pytest.fixture
def put(shop):
    """Writes a file below the project's .agent/."""

    def write(name, content=""):
        path = shop / ".agent" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def outside(tmp_path):
    """A folder beyond the project, with one file in it."""
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "AGENT.md").write_text("PRIVATE")
    return folder
