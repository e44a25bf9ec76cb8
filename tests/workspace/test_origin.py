import os
import subprocess
import sys

import pytest

from sparetime.errors import Invalid
from sparetime.workspace.git.origin import Origin, find_origin, repository_root


def test_a_plain_folder_needs_no_git(folder, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert find_origin(folder("plain").path) is None


def test_the_base_is_the_branch_checked_out_or_the_detached_commit(project):
    assert repository_root(project.path / "src") == project.path
    head = project.git("rev-parse", "HEAD")
    assert find_origin(project.path / "src") == Origin(project.path, "main", False, commit=head)
    project.git("checkout", "-q", "--detach")
    assert find_origin(project.path).base == project.git("rev-parse", "HEAD")


def test_a_branch_without_commits_is_a_base(unborn):
    assert find_origin(unborn.path).base == find_origin(unborn.path, "main").base == "main"


def test_edits_are_noticed_without_writing_the_index(project):
    os.utime(project.path / "b.txt", (1, 1))
    before = project.contents()
    assert not find_origin(project.path).dirty
    assert project.contents() == before
    project.write({".agent/memory/episodic.jsonl": "{}", "src/.agent/NOTES.md": "x"})
    assert not find_origin(project.path).dirty
    project.write({"new.txt": "x"})
    assert find_origin(project.path).dirty


def test_names_are_kept_and_expressions_are_pinned(project):
    first = project.git("rev-parse", "HEAD")
    for ref in ("tags/v1", "heads/topic", "remotes/origin/topic"):
        project.git("update-ref", f"refs/{ref}", first)
    project.commit({"a.txt": "2"})
    for name in ("v1", "topic", "origin/topic"):
        assert find_origin(project.path, name).base == name
    for expression in ("HEAD~1", first[:8]):
        assert find_origin(project.path, expression).base == first


@pytest.mark.parametrize("base", ["nope", "--all", "main..main", "^main", "HEAD:a.txt", ""])
def test_an_unknown_base_is_refused(project, base):
    with pytest.raises(Invalid, match="has no branch, tag or commit named"):
        find_origin(project.path, base)


def test_a_folder_that_an_outer_repository_ignores_is_plain(project):
    project.write({".gitignore": "*\n", "code/app/x.py": "x"})
    assert find_origin(project.path / "code/app") is None
    assert find_origin(project.path / "src").root == project.path


def test_an_inherited_git_dir_is_ignored(project, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "/nonexistent")
    assert find_origin(project.path).base == "main"


def test_it_imports_nothing_heavy():
    origin = "sparetime.workspace.git.origin"
    code = f"import sys; s = set(sys.modules); import {origin}; print(*set(sys.modules) - s)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"subprocess", "dataclasses", "tempfile"}.isdisjoint(loaded)
