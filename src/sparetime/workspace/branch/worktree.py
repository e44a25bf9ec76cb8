"""The agent's files for one repository: laying them out, and making a commit of them."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from sparetime.errors import Conflict
from sparetime.workspace.branch import clone
from sparetime.workspace.branch.includes import copy_included
from sparetime.workspace.folders import is_plain_folder
from sparetime.workspace.git.checkout import REGULAR, parse_steps, steps_between
from sparetime.workspace.git.command import Failed
from sparetime.workspace.git.filters import filter_names, guards_content
from sparetime.workspace.git.private_repo import Clash, PrivateRepo, quoted
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.git.snapshot import stage, submodule_links
from sparetime.workspace.placeholders import is_placeholder
from sparetime.workspace.state import RepoState

GUARDED = frozenset({".claude", ".claude.json", ".mcp.json", ".agent"})


class Worktree:
    """Each populated submodule is another one of these. Methods keep `line` up to date."""

    def __init__(self, dir: Path, source: Repository, root: Path, branch: str, line: RepoState) -> None:
        self.store = PrivateRepo(dir, source)
        self.source = source
        self.root = root
        self.branch = branch
        self.line = line
        self.git = self.store.on(root)

    def modules(self) -> Iterator[tuple[str, "Worktree"]]:
        for path, line in self.line.modules.items():
            if (self.source.path / path / ".git").exists():
                yield path, self._module(path, line)

    def walk(self) -> Iterator["Worktree"]:
        """Every submodule, at any depth."""
        for _, module in self.modules():
            yield from module.walk()
            yield module

    def _module(self, path: str, line: RepoState) -> "Worktree":
        dir = self.store.dir / "modules" / hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
        return Worktree(dir, Repository(self.source.path / path), self.root / path, self.branch, line)

    def check_out(self, commit: str, *, subdir: str = "", base: str | None = None, online: bool) -> None:
        """Make the files match `commit`, leaving ignored ones, and give them a new `.git`."""
        line = self.line
        if not is_plain_folder(self.root) or not any(self.root.iterdir()):
            self.root.mkdir(parents=True, exist_ok=True)
            (self.store.dir / "index").unlink(missing_ok=True)
        elif line.filters != self.store.filters.names:
            self.git.run("read-tree", line.saved)  # with no record of the files, git writes them all anew
        self._write_files(commit)
        line.saved, line.filters = commit, self.store.filters.names
        links = submodule_links(self.git)
        line.links = list(links)
        line.modules = self._populate(links, online)
        line.included = sorted({*line.included, *copy_included(self.source, self.root)})
        refs = self.source.landmarks() | ({f"refs/heads/{base}": line.start} if base else {})
        refs |= {**line.spare_refs, f"refs/heads/{self.branch}": commit}
        hidden = [*clone.placeholders(self.root, subdir), *line.included]
        url = self.source.remote_url if online else None
        clone.install(self.store, self.root, self.branch, refs, url, hidden)

    def _write_files(self, commit: str) -> None:
        try:
            self.git.run("read-tree", "--reset", "-u", commit)
        except Failed as error:
            if not self.source.is_partial:
                raise
            raise Conflict(
                f"{self.source.path} is a partial clone, and a workspace needs all of the base's files. "
                "Fetch them by checking the base out in full, or add the task with --in-place."
            ) from error

    def _populate(self, links: dict[str, str], online: bool) -> dict[str, RepoState]:
        lines = {}
        for path, commit in links.items():
            if (self.source.path / path / ".git").exists() and is_plain_folder(self.root, path):
                module = self._module(path, self.line.modules.get(path) or RepoState(commit, commit))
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
        tree = self._keep_untouched(tracked, self._staged())
        commits = [commit for commit in (own, head) if commit]
        if self._would_leak(commits, tree):
            commits = []
        if head and own and not store.git.contains(head, own):
            tree = self._with_branch(tree, head, own)
        store.refuse_unfiltered(self.git, line.saved, tree)
        line.saved = store.extend([line.saved, *commits], tree, message)
        if readable:
            line.spare_refs = self._unmerged(refs)
        return line.saved

    def _staged(self) -> str:
        """The tree of the files. Changed ones pass their filter again, which may not have run last time."""
        never, running = set(self.line.included), self.store.filters.names
        stage(self.git, self.root, never=never)
        tree = self.git.text("write-tree")
        steps = steps_between(self.store, self.line.saved, tree) if running else {}
        written = {path: new for path, (_, new) in steps.items() if new.startswith(REGULAR)}
        if not (filtered := filter_names(self.git, written)):
            return tree
        self.git.set_entries({path: written[path] for path in filtered})  # so that git reads them anew
        stage(self.git, self.root, never=never)
        return self.git.text("write-tree")

    def _keep_untouched(self, tracked: str, tree: str) -> str:
        """Undo what git's conversions made of files that are still as they were laid out, byte for byte.

        Those were committed before a rule on line endings or a filter, or laid out before an unlock.
        """
        steps = steps_between(self.store, self.line.saved, tree)
        committed = steps_between(self.store, self.line.saved, tracked) if tracked != self.line.saved else {}
        suspects = {
            path: old
            for path, (old, new) in steps.items()
            if old.startswith(REGULAR) and old.split()[0] == new.split()[0] and path not in committed
        }
        if not suspects:
            return tree
        request = os.fsencode("".join(f"{quoted(path)}\n" for path in suspects))
        # It stops at a file that a running agent has just deleted.
        hashes = self.git.text("hash-object", "--no-filters", "--stdin-paths", input=request, ok=(0, 128))
        pairs = zip(suspects.items(), hashes.split(), strict=False)
        untouched = {path: old for (path, old), raw in pairs if old.endswith(raw)}
        self.git.set_entries(untouched)
        return self.git.text("write-tree") if untouched else tree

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
            filled = is_plain_folder(self.root, path) and _has_files(self.root / path)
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

    def _would_leak(self, commits: list[str], tree: str) -> bool:
        """Whether the agent's commits hold an included file, or content that may have missed a filter.

        Only what is in `tree` is known to have passed the user's filters.
        """
        if not set(commits) - {self.line.saved}:
            return False
        options = ("--format=", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=d", "-m", "-z")
        written = parse_steps(self.store.git.records("log", *options, *commits, f"^{self.line.saved}"))
        paths = {path for path, _ in written}
        if not paths.isdisjoint(self.line.included):
            return True
        guarded = {path for path, name in filter_names(self.git, paths).items() if guards_content(name)}
        filtered = steps_between(self.store, self.line.saved, tree) if guarded else {}
        return any(step.new not in filtered.get(path, ()) for path, step in written if path in guarded)

    def _unmerged(self, refs: dict[str, str]) -> dict[str, str]:
        store, line = self.store, self.line
        return {
            name: commit
            for name, commit in refs.items()
            if commit != line.start
            and clone.take_commits(store, self.root, [commit], line.saved)
            and not store.git.contains(line.saved, commit)
        }


def _has_files(folder: Path) -> bool:
    return any(
        not is_placeholder(Path(parent, name)) for parent, _, names in os.walk(folder) for name in names
    )


def _is_guarded(path: str) -> bool:
    return not GUARDED.isdisjoint(path.lower().split("/"))
