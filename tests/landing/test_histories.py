"""Over random histories, the tree that lands is the base plus the diff that was shown.

Beside that, a model of each file's lines says what the base must hold, so a diff that is wrong in the same
way as its merge fails too. For more seeds: HISTORIES=200 pytest tests/landing/test_histories.py
"""

import os
import random

import pytest

from sparetime.errors import Conflict
from sparetime.landing.updates import Updates
from sparetime.model.merge_style import MergeStyle
from sparetime.model.review import MergeRequest
from tests.landing.kit import add, running
from tests.support.world import git

FILES, SLOTS, STEPS = ("a", "b", "dir/c"), 30, 22
GAP = "".join(f"gap {number}\n" for number in range(4))


class History:
    """Each change fills an empty slot in a file with a word of its own, or adds a file of that name."""

    def __init__(self, world, seed):
        self.world, self.queue, self.rng = world, world.core, random.Random(seed)
        self.slots = [(name, slot) for name in FILES for slot in range(SLOTS)]
        self.rng.shuffle(self.slots)
        text = "".join(f"slot {slot}.\n{GAP.replace('gap', str(slot))}" for slot in range(SLOTS))
        self.repo = world.repo(files={name: f"{name}\n{text}" for name in FILES})
        self.on_base, self.words = set(), {}
        self.in_review, self.merged, self.last_commit, self.landings = [], [], None, 0

    def edit(self, folder):
        name, slot = self.slots.pop()
        word = f"word-{len(self.slots)}"
        if self.rng.random() < 0.3:
            (folder / word).write_text(f"{word}\n")
        else:
            (folder / name).write_text((folder / name).read_text().replace(f"slot {slot}.\n", f"{word}\n"))
        return word

    def move_base(self):
        self.last_commit = self.edit(self.repo)
        self.on_base.add(self.last_commit)
        git(self.repo, "add", "--all")
        git(self.repo, "commit", "--message", self.last_commit)

    def rewrite_base(self):
        if not self.last_commit:
            return self.move_base()
        if self.rng.random() < 0.3:
            return git(self.repo, "commit", "--amend", "--message", f"Reworded {self.rng.random()}")
        git(self.repo, "reset", "--hard", "HEAD~1")
        self.on_base.remove(self.last_commit)
        self.last_commit = None
        return git(self.repo, "-c", "gc.reflogExpireUnreachable=now", "gc", "--prune=now")

    def run_task(self):
        known = self.in_review + self.merged
        parents = self.rng.sample(known, min(len(known), self.rng.choice((0, 0, 1, 2))))
        id = add(self.queue, self.repo, parents=parents)
        self.words[id] = set()
        self.work(id)
        self.in_review.append(id)

    def work(self, id, merges_base=False):
        with running(self.queue, id) as agent:
            if merges_base:
                agent.git("merge", "--no-edit", "main")
            for _ in range(self.rng.randint(1, 2)):
                self.words[id].add(self.edit(agent.path))
                if self.rng.random() < 0.5:
                    agent.commit({})

    def follow_up(self):
        ready = [id for id in self.in_review if not self.world.task(id).blockers]
        if ready:
            self.queue.steering.send(id := self.rng.choice(ready), "More")
            self.work(id, merges_base=self.rng.random() < 0.5)

    def update(self):
        if ready := [id for id in self.in_review if not self.world.task(id).blockers]:
            self.queue.review.update(id := self.rng.choice(ready))
            with running(self.queue, id):
                assert not Updates(self.queue.store, self.queue.workspaces).begin_if_asked(
                    self.world.task(id)
                )

    def discard(self):
        if self.in_review:
            self.queue.review.discard(self.in_review.pop(self.rng.randrange(len(self.in_review))))

    def undo(self):
        if self.merged:
            self.queue.review.undo(id := self.merged.pop(self.rng.randrange(len(self.merged))))
            self.on_base -= self.words[id]
            self.last_commit = None

    def merge(self, id=None):
        if not (id := id or (self.in_review and self.rng.choice(self.in_review))):
            return
        before, request = git(self.repo, "rev-parse", "main"), MergeRequest(self.rng.choice(list(MergeStyle)))
        with self.queue.diffs.of(self.world.task(id)) as diff:
            patch, waits_for = diff.patch().text, diff.facts()["waits_for"]
        assert {line[1:] for line in patch.splitlines() if line.startswith("+word-")} == self.words[id]
        if waits_for:
            with pytest.raises(Conflict, match="whose work has not landed"):
                self.queue.merges.merge(id, request)
            assert git(self.repo, "rev-parse", "main") == before
            return
        (file := self.world.root / "shown.patch").write_text(patch)
        git(self.repo, "apply", "--cached", file)
        expected = git(self.repo, "write-tree")
        git(self.repo, "reset", "--quiet")

        self.queue.merges.merge(id, request)

        assert git(self.repo, "rev-parse", "main^{tree}") == expected
        self.in_review.remove(id)
        self.merged.append(id)
        self.on_base |= self.words[id]
        self.last_commit, self.landings = None, self.landings + 1

    def check(self):
        files = (file for file in self.repo.rglob("*") if file.is_file() and ".git" not in file.parts)
        words = {line for file in files for line in file.read_text().split() if line.startswith("word-")}
        assert (words, git(self.repo, "status", "--porcelain")) == (self.on_base, "")


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", "4"))))
def test_what_lands_is_the_base_plus_the_diff_shown(world, seed):
    history = History(world, seed)
    weights = {
        "run_task": 6,
        "move_base": 4,
        "rewrite_base": 4,
        "follow_up": 3,
        "update": 2,
        "merge": 3,
        "discard": 1,
        "undo": 1,
    }
    history.run_task()
    for action in history.rng.choices(list(weights), list(weights.values()), k=STEPS):
        print(action)  # shown if the test fails
        getattr(history, action)()
        history.check()
    history.run_task()
    for id in list(history.in_review):
        history.merge(id)
        history.check()
    assert (history.in_review, history.landings > 0) == ([], True)
