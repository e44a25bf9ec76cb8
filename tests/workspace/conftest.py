import os
import subprocess

import pytest

from sparetime.claude.reserved import RESERVED
from sparetime.workspace.branch.workspace import Branch
from sparetime.workspace.protocol import Parent
from tests.workspace.kit import save, work_of


class Folder:
    """A folder as its user, or an agent, works in it."""

    def __init__(self, path):
        self.path = path

    def git(self, *args):
        result = subprocess.run(["git", *map(str, args)], cwd=self.path, capture_output=True)
        assert result.returncode == 0, result.stderr
        return os.fsdecode(result.stdout).rstrip("\n")

    def write(self, files):
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.path / name).read_text()

    def commit(self, files, message="Change files"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-qm", message)
        return self.git("rev-parse", "HEAD")

    def tracked(self, commit):
        return set(self.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1])

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split()

    def contents(self, *, but=()):
        """Every file, those in `.git` too."""
        files = {str(file.relative_to(self.path)): file for file in self.path.rglob("*") if file.is_file()}
        return {name: file.read_bytes() for name, file in files.items() if not name.startswith(but)}


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    home = Folder(tmp_path / "user")
    home.write(
        {".gitconfig": "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"}
    )
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def folder(tmp_path):
    def folder(path):
        (tmp_path / path).mkdir(parents=True, exist_ok=True)
        return Folder(tmp_path / path)

    return folder


@pytest.fixture
def unborn(folder):
    project = folder("my project")
    project.git("init", "-q", "--template=")
    return project


@pytest.fixture
def project(unborn):
    unborn.commit({"a.txt": "a\n", "b.txt": "b\n", "src/c.txt": "c\n", ".gitignore": ".env\nbuild/\n"})
    return unborn


@pytest.fixture
def branch(tmp_path, unborn):
    def branch(id=1, base="main", subdir="", dry_run=False, repo=None, queue="a"):
        names = {"name": f"sparetime/{id}", "owner": f"{queue * 6}-{id}", "base": base}
        home = tmp_path / f"workspaces-{queue}" / str(id)
        return Branch(repo=repo or unborn.path, home=home, subdir=subdir, dry_run=dry_run, **names)

    return branch


@pytest.fixture
def task(branch):
    """Open a workspace. Returns it, the agent's view of it, and its start."""

    def task(id=1, parents=(), **settings):
        workspace = branch(id, **settings).claimed()
        start = workspace.open(RESERVED, [Parent(work_of(parent)) for parent in parents]).start
        return workspace, Folder(workspace.root), start

    return task


@pytest.fixture
def finished(task):
    """A task that wrote these files, after its workspace was removed."""

    def finished(files, id=1, **settings):
        workspace, agent, _ = task(id, **settings)
        agent.write(files)
        tip = save(workspace, "Do the task")
        workspace.remove()
        return workspace, tip

    return finished
