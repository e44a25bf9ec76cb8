"""The agent's files for one repository: laying them out, and making a commit of them."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from sparetime.workspace import clone
from sparetime.workspace.folders import is_plain_folder
from sparetime.workspace.includes import copy_included
from sparetime.workspace.repository import Repository
from sparetime.workspace.snapshot import stage, submodule_links
from sparetime.workspace.state import Line
from sparetime.workspace.store import Clash, Store
from sparetime.workspace.update import steps_between

GUARDED = frozenset({".claude", ".claude.json", ".mcp.json", ".agent"})


class Files:
    """Each populated submodule is another one of these. Methods keep `line` up to date."""

    def __init__(self, dir: Path, source: Repository, root: Path, branch: str, line: Line) -> None:
        self.store = Store(dir, source)
        self.source = source
        self.root = root
        self.branch = branch
        self.line = line
        self.git = self.store.on(root)

    def modules(self) -> Iterator[tuple[str, "Files"]]:
        for path, line in self.line.modules.items():
            if (self.source.path / path / ".git").exists():
                yield path, self._module(path, line)

    def walk(self) -> Iterator["Files"]:
        """Every submodule, at any depth."""
        for _, module in self.modules():
            yield from module.walk()
            yield module

    def _module(self, path: str, line: Line) -> "Files":
        dir = self.store.dir / "modules" / hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
        return Files(dir, Repository(self.source.path / path), self.root / path, self.branch, line)

    def check_out(self, commit: str, *, subdir: str = "", base: str | None = None, online: bool) -> None:
        """Make the files match `commit`, leaving ignored ones, and give them a new `.git`."""
        line = self.line
        if not is_plain_folder(self.root) or not any(self.root.iterdir()):
            self.root.mkdir(parents=True, exist_ok=True)
            (self.store.dir / "index").unlink(missing_ok=True)
        self.git.run("read-tree", "--reset", "-u", commit)
        line.saved = commit
        links = submodule_links(self.git)
        line.links = list(links)
        line.modules = self._populate(links, online)
        line.included = sorted({*line.included, *copy_included(self.source, self.root)})
        refs = {f"refs/heads/{base}": line.start} if base else {}
        refs |= {**line.spare_refs, f"refs/heads/{self.branch}": commit}
        hidden = [*clone.placeholders(self.root, subdir), *line.included]
        url = self.source.remote_url if online else None
        clone.install(self.store, self.root, self.branch, refs, url, hidden)

    def _populate(self, links: dict[str, str], online: bool) -> dict[str, Line]:
        lines = {}
        for path, commit in links.items():
            if (self.source.path / path / ".git").exists() and is_plain_folder(self.root, path):
                module = self._module(path, self.line.modules.get(path) or Line(commit, commit))
                if module.store.git.resolve(commit)[0]:
                    module.check_out(commit, online=online)
                    lines[path] = module.line
        return lines

    def record(self, message: str) -> str:
        """A commit of the files as they are, on top of the agent's own commits."""
        store, line = self.store, self.line
        refs = clone.read_refs(self.root)
        head, own = refs.pop("HEAD", None), refs.pop(f"refs/heads/{self.branch}", None)
        readable = head is not None
        if not clone.take_commits(store, self.root, filter(None, (head, own)), line.saved):
            head, own, readable = None, None, False
        # The agent's commit decides what is tracked, so that `git add -f` and `git rm --cached` count.
        tracked = head if head and (head != own or not store.git.contains(line.saved, head)) else line.saved
        self.git.run("read-tree", "--reset", tracked)
        self.git.drop_entries(line.included)
        self._stage_submodules(message)
        stage(self.git, self.root, never=set(line.included))
        tree = self.git.text("write-tree")
        if head and own and not store.git.contains(head, own):
            tree = self._with_branch(tree, head, own)
        commits = [commit for commit in (own, head) if commit]
        if self._holds_included(commits):
            commits = []
        line.saved = store.extend([line.saved, *commits], tree, message)
        if readable:
            line.spare_refs = self._unmerged(refs)
        return line.saved

    def _with_branch(self, tree: str, head: str, own: str) -> str:
        """The agent left its branch, so the files committed there are not on disk. Disk wins a conflict."""
        store = self.store
        try:
            merged = store.combine(store.commit(tree, [head], ""), own, "")
        except Clash:
            return tree
        # A commit can be forged without writing a file, which would get round the sandbox's denials.
        changed = store.git.records("diff-tree", "-r", "-z", "--name-only", self.line.saved, merged)
        tracked = (self.root / path for path in self.git.records("ls-files", "-z") if _is_guarded(path))
        targets = [os.path.realpath(file) for file in tracked if file.is_symlink()]
        root = self.root.resolve()
        planted = [p for p in changed if _is_guarded(p) or any(map((root / p).is_relative_to, targets))]
        on_disk = steps_between(store, merged, tree)
        with store.briefly_on(self.root) as git:
            git.run("read-tree", merged)
            git.set_entries({path: on_disk[path].new for path in planted if path in on_disk})
            git.drop_entries(self.line.included)
            return git.text("write-tree")

    def _stage_submodules(self, message: str) -> None:
        modules = {path: module for path, module in self.modules() if is_plain_folder(self.root, path)}
        moved, dropped = {}, []
        for path, commit in submodule_links(self.git).items():
            filled = is_plain_folder(self.root, path) and any((self.root / path).iterdir())
            if path in modules and filled:
                if (tip := modules[path].record(message)) != commit:
                    moved[path] = f"160000 {tip}"
            elif not is_plain_folder(self.root, path) or (filled and not self._was_fetched(path)):
                dropped.append(path)  # whatever is there now is saved as ordinary files
        self.git.drop_entries(dropped)
        self.git.set_entries(moved)

    def _was_fetched(self, path: str) -> bool:
        return path in self.line.links and os.path.lexists(self.root / path / ".git")

    def unsaveable(self) -> Iterator[Path]:
        """Submodules that the agent fetched itself: the user has no repository to save their edits to."""
        modules = dict(self.modules())
        for path in self.line.links:
            if not is_plain_folder(self.root, path):
                continue
            if path in modules:
                yield from modules[path].unsaveable()
            elif self._was_fetched(path):
                yield self.root / path

    def _holds_included(self, commits: list[str]) -> bool:
        if not self.line.included or not commits:
            return False
        options = ("--format=", "--name-only", "--no-renames", "-m", "-z")
        touched = self.store.git.records("log", *options, *commits, f"^{self.line.saved}")
        return not set(touched).isdisjoint(self.line.included)

    def _unmerged(self, refs: dict[str, str]) -> dict[str, str]:
        store, line = self.store, self.line
        return {
            name: commit
            for name, commit in refs.items()
            if commit != line.start
            and clone.take_commits(store, self.root, [commit], line.saved)
            and not store.git.contains(line.saved, commit)
        }


def _is_guarded(path: str) -> bool:
    return not GUARDED.isdisjoint(path.lower().split("/"))
