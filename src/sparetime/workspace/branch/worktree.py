"""The agent's files for one repository: laying them out, and making a commit of them."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sparetime.errors import Conflict
from sparetime.workspace.branch import clone
from sparetime.workspace.branch.includes import copy_included
from sparetime.workspace.folders import is_plain_folder
from sparetime.workspace.git.command import Failed, nul_joined
from sparetime.workspace.git.diffs import ABSENT, REGULAR, parse_steps
from sparetime.workspace.git.filters import filter_names, guards_content
from sparetime.workspace.git.merging import MergeConflict, combine
from sparetime.workspace.git.private_repo import PrivateRepo, quoted
from sparetime.workspace.git.repository import Repository
from sparetime.workspace.git.snapshot import stage, submodule_links
from sparetime.workspace.reserved import Reserved, is_placeholder
from sparetime.workspace.state import RepoState


class Worktree:
    """Each populated submodule is another one of these. Methods keep `state` up to date."""

    def __init__(
        self, private: PrivateRepo, root: Path, branch: str, state: RepoState, reserved: Reserved
    ) -> None:
        assert private.source
        self.private = private
        self.source = private.source
        self.root = root
        self.branch = branch
        self.state = state
        self.reserved = reserved
        self.git = replace(private.on(root), settings={**private.git.settings, **private.sparse_settings})

    def modules(self) -> Iterator[tuple[str, "Worktree"]]:
        for path, state in self.state.modules.items():
            if (self.source.path / path / ".git").exists():
                yield path, self._module(path, state)

    def walk(self) -> Iterator["Worktree"]:
        """Every submodule, at any depth."""
        for _, module in self.modules():
            yield from module.walk()
            yield module

    def _module(self, path: str, state: RepoState) -> "Worktree":
        dir = self.private.dir / "modules" / hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
        private = PrivateRepo(dir, Repository(self.source.path / path))
        return Worktree(private, self.root / path, self.branch, state, self.reserved)

    def check_out(self, commit: str, *, subdir: str = "", online: bool) -> None:
        """Makes the files match `commit`, leaving ignored ones, and give them a new `.git`."""
        state = self.state
        if not is_plain_folder(self.root) or not any(self.root.iterdir()):
            self.root.mkdir(parents=True, exist_ok=True)
            (self.private.dir / "index").unlink(missing_ok=True)
        elif state.filters != self.private.filters.names:
            self.git.run("read-tree", state.saved)  # with no record of the files, git writes them all anew
        self._write_files(commit)
        state.saved, state.filters = commit, self.private.filters.names
        links = submodule_links(self.git)
        state.links = list(links)
        state.modules = self._populate(links, online)
        state.included = sorted({*state.included, *copy_included(self.source, self.root)})
        self.install_git(commit, subdir=subdir, online=online)

    def install_git(self, head: str, *, subdir: str = "", online: bool) -> None:
        """Gives the files a new `.git`, with the task's branch at `head` and the user's current refs."""
        refs = self._users_refs()
        for ref, commit in self.state.spare_refs.items():
            refs[f"{ref}-earlier" if ref in self.state.branches else ref] = commit
        refs[f"refs/heads/{self.branch}"] = head
        hidden = [*self.reserved.to_hide_from_git(self.root, subdir), *self.state.included]
        url = self.source.remote_url if online else None
        clone.install(self.private, self.root, self.branch, refs, url, hidden)

    def refresh_refs(self) -> None:
        """Shows a `.git` that is kept the user's refs as they are now."""
        given = self.state.branches
        clone.refresh_refs(self.root, given, self._users_refs())

    def _users_refs(self) -> dict[str, str]:
        refs = self.source.refs_for_a_clone()
        if self.source.is_mirror:  # it has the user's branches only as the remote's
            refs |= {ref.replace("remotes/origin", "heads", 1): commit for ref, commit in refs.items()}
        refs.pop(f"refs/heads/{self.branch}", None)
        self.state.branches = {ref: commit for ref, commit in refs.items() if ref.startswith("refs/heads/")}
        return refs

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
        states = {}
        for path, commit in links.items():
            if (self.source.path / path / ".git").exists() and is_plain_folder(self.root, path):
                module = self._module(path, self.state.modules.get(path) or RepoState(commit, commit))
                if module.private.git.resolve(commit)[0]:
                    module.check_out(commit, online=online)
                    states[path] = module.state
        return states

    def record(self, message: str, *, as_one_commit: bool = False) -> str:
        """A commit of the files as they are, on top of the agent's own commits."""
        private, state = self.private, self.state
        refs = clone.read_refs(self.root)
        head, own = refs.pop("HEAD", None), refs.pop(f"refs/heads/{self.branch}", None)
        merging = refs.pop("MERGE_HEAD", None)  # the agent has begun a merge, and left it to us to commit
        readable = head is not None
        if not clone.take_commits(private, self.root, filter(None, (head, own, merging)), state.saved):
            head, own, merging, readable = None, None, None, False
        # The agent's commit decides what is tracked, so that `git add -f` and `git rm --cached` count.
        tracked = (
            head if head and (head != own or not private.git.contains(state.saved, head)) else state.saved
        )
        self.git.run("read-tree", "--reset", tracked)
        self._leave_out_unseen(tracked)
        self.git.drop_entries(state.included)
        self._stage_submodules(message)
        tree = self._keep_untouched(tracked, self._staged())
        commits = [commit for commit in (own, head, merging) if commit and commit != state.saved]
        if commits and (as_one_commit or self._would_leak(commits, tree)):
            commits = self._users_commits_in(commits)
        if head and own and not private.git.contains(head, own):
            tree = self._with_branch(tree, head, own)
        private.refuse_unfiltered(self.git, state.saved, tree)
        state.saved = private.extend([state.saved, *commits], tree, message)
        if readable:
            state.spare_refs = self._unmerged(refs)
        return state.saved

    def _leave_out_unseen(self, tracked: str) -> None:
        """Files that a merge brought outside a sparse checkout must not be taken for deleted."""
        if not self.source.is_sparse:
            return
        arrived = self.private.steps(self.state.saved, tracked)
        unseen = [
            path
            for path, step in arrived.items()
            if not step.new.startswith(ABSENT)
            and not (self.root / path).parent.exists()
            and not self.reserved.is_guarded(path)
        ]
        self.git.run("update-index", "--skip-worktree", "-z", "--stdin", input=nul_joined(unseen))

    def _staged(self) -> str:
        """The tree of the files. Changed ones pass their filter again, which may not have run last time."""
        never, running = set(self.state.included), self.private.filters.names
        stage(self.git, self.root, self.reserved, never=never)
        tree = self.git.text("write-tree")
        steps = self.private.steps(self.state.saved, tree) if running else {}
        written = {path: new for path, (_, new) in steps.items() if new.startswith(REGULAR)}
        if not (filtered := filter_names(self.git, written)):
            return tree
        self.git.set_entries({path: written[path] for path in filtered})  # so that git reads them anew
        stage(self.git, self.root, self.reserved, never=never)
        return self.git.text("write-tree")

    def _keep_untouched(self, tracked: str, tree: str) -> str:
        """Undoes what git's conversions made of files that are still as they were laid out, byte for byte.

        Those were committed before a rule on line endings or a filter, or laid out before an unlock.
        """
        steps = self.private.steps(self.state.saved, tree)
        committed = self.private.steps(self.state.saved, tracked) if tracked != self.state.saved else {}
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
        private = self.private
        try:
            merged = combine(private, private.commit(tree, [head], ""), own, "")
        except MergeConflict:
            return tree
        # A commit can be forged without writing a file, which would get round the sandbox's denials.
        changed = private.git.records("diff-tree", "-r", "-z", "--name-only", self.state.saved, merged)
        is_guarded = self.reserved.is_guarded
        tracked = (self.root / path for path in self.git.records("ls-files", "-z") if is_guarded(path))
        targets = [os.path.realpath(file) for file in tracked if file.is_symlink()]
        root = self.root.resolve()
        planted = [p for p in changed if is_guarded(p) or any(map((root / p).is_relative_to, targets))]
        on_disk = private.steps(merged, tree)
        with private.briefly_on(self.root) as git:
            git.run("read-tree", merged)
            git.set_entries({path: on_disk[path].new for path in planted if path in on_disk})
            git.drop_entries(self.state.included)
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
        return path in self.state.links and os.path.lexists(self.root / path / ".git")

    def unsaveable(self) -> Iterator[Path]:
        """Submodules that the agent fetched itself: the user has no repository to save their edits to."""
        modules = dict(self.modules())
        for path in self.state.links:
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
        options = (
            "--format=",
            "--raw",
            "--no-abbrev",
            "--no-renames",
            "--diff-filter=d",
            "-m",
            "-z",
            "--ignore-missing",
        )
        known = (self.state.saved, *self.state.branches.values())
        request = "\n".join((*commits, *(f"^{commit}" for commit in known), "")).encode()
        written = parse_steps(self.private.git.records("log", *options, "--stdin", input=request))
        paths = {path for path, _ in written}
        if not paths.isdisjoint(self.state.included):
            return True
        guarded = {path for path, name in filter_names(self.git, paths).items() if guards_content(name)}
        filtered = self.private.steps(self.state.saved, tree) if guarded else {}
        return any(step.new not in filtered.get(path, ()) for path, step in written if path in guarded)

    def _users_commits_in(self, commits: list[str]) -> list[str]:
        """The user's branches that the agent merged. They stay parents when its commits are left out."""
        reachable = self.private.git.text("rev-list", *commits, f"^{self.state.saved}").split()
        return [commit for commit in reachable if commit in self.state.branches.values()]

    def _unmerged(self, refs: dict[str, str]) -> dict[str, str]:
        private, state = self.private, self.state
        return {
            name: commit
            for name, commit in refs.items()
            if commit not in (state.start, state.branches.get(name))
            and clone.take_commits(private, self.root, [commit], state.saved)
            and not private.git.contains(state.saved, commit)
        }


def _has_files(folder: Path) -> bool:
    return any(
        not is_placeholder(Path(parent, name)) for parent, _, names in os.walk(folder) for name in names
    )
