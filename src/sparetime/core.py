"""Puts the queue together. The doors and the runner hold a `Queue`; each part gets only what it uses.

A part is imported when it is first used, so that `add`, `ls`, `next` and `show` start quickly.
"""

import os
import time
from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING

from sparetime.machine import Machine
from sparetime.store.database import Clock
from sparetime.store.store import Store

if TYPE_CHECKING:
    from threading import Event

    from sparetime.backlog.batches import Batches
    from sparetime.backlog.chores.standing import Chores
    from sparetime.landing.diffs import Diffs
    from sparetime.landing.merges import Merges
    from sparetime.landing.records import Records
    from sparetime.landing.review import Review
    from sparetime.landing.shell import ConfinedShells
    from sparetime.landing.survey import Survey
    from sparetime.landing.watch import Watch
    from sparetime.queue.archive import Archive
    from sparetime.queue.claims import Claims
    from sparetime.queue.hosts import Hosts
    from sparetime.queue.intake import Intake
    from sparetime.queue.listing import Listing
    from sparetime.queue.locks import Locks
    from sparetime.queue.log import Log
    from sparetime.queue.memory import Memory
    from sparetime.queue.overview import Overview
    from sparetime.queue.pausing import Pausing
    from sparetime.queue.steering import Steering
    from sparetime.queue.summaries import Summaries
    from sparetime.queue.tidying import Tidying
    from sparetime.queue.views import Views
    from sparetime.queue.workspaces import Workspaces
    from sparetime.scheduling.admission import Admission
    from sparetime.scheduling.outlook import Capacity


class Queue:
    """Safe to share between threads."""

    def __init__(self, env: Mapping[str, str] = os.environ, clock: Clock = time.time) -> None:
        self.now = clock
        self.machine = Machine(env)
        self.store = Store(self.machine.home, env.get("SPARETIME_DATABASE_URL"), clock)
        if self.store.tasks.locked_on(self.machine.host):
            self.recover()

    def recover(self) -> None:
        """Finishes or rolls back what a merge or an undo has left half done, if one was killed."""
        for task in self.locks.release_abandoned():
            from sparetime.landing.recovery import Recovery

            Recovery(self.machine, self.workspaces, self.review, self.survey).after_kill(task)

    @cached_property
    def intake(self) -> "Intake":
        from sparetime.queue.intake import Intake

        return Intake(self.store, self.machine)

    @cached_property
    def batches(self) -> "Batches":
        from sparetime.backlog.batches import Batches

        return Batches(self.store, self.machine, self.intake)

    @cached_property
    def chores(self) -> "Chores":
        from sparetime.backlog.chores.standing import Chores

        return Chores(self.store, self.machine, self.intake, self.steering, self.admission, self.capacity)

    @cached_property
    def steering(self) -> "Steering":
        from sparetime.queue.steering import Steering

        return Steering(self.store, self.machine, self.workspaces)

    @cached_property
    def pausing(self) -> "Pausing":
        from sparetime.queue.pausing import Pausing

        return Pausing(self.store.holds, self.machine)

    @cached_property
    def claims(self) -> "Claims":
        from sparetime.queue.claims import Claims

        return Claims(self.store, self.listing, self.memory)

    @cached_property
    def archive(self) -> "Archive":
        from sparetime.queue.archive import Archive

        return Archive(self.store, self.steering, self.workspaces)

    @cached_property
    def tidying(self) -> "Tidying":
        from sparetime.queue.tidying import Tidying

        return Tidying(self.store, self.machine, self.workspaces, self.locks)

    @cached_property
    def hosts(self) -> "Hosts":
        from sparetime.queue.hosts import Hosts

        return Hosts(self.store, self.machine)

    @cached_property
    def listing(self) -> "Listing":
        from sparetime.queue.listing import Listing

        return Listing(self.store, self.machine, lambda: self.admission)

    @cached_property
    def views(self) -> "Views":
        from sparetime.queue.views import Views

        return Views(self.store, self.listing)

    @cached_property
    def summaries(self) -> "Summaries":
        from sparetime.queue.summaries import Summaries

        return Summaries(self.store, self.listing)

    @cached_property
    def overview(self) -> "Overview":
        from sparetime.queue.overview import Overview

        return Overview(self.store, self.machine, self.listing, self.views, self.admission, self.capacity)

    @cached_property
    def log(self) -> "Log":
        from sparetime.claude.tool_calls import in_a_line
        from sparetime.queue.log import Log

        return Log(self.store, in_a_line)

    @cached_property
    def memory(self) -> "Memory":
        from sparetime.queue.memory import Memory

        return Memory(self.store, self.machine)

    @cached_property
    def workspaces(self) -> "Workspaces":
        from sparetime.queue.workspaces import Workspaces

        return Workspaces(self.store, self.machine)

    @cached_property
    def locks(self) -> "Locks":
        from sparetime.queue.locks import Locks

        return Locks(self.store, self.machine)

    @cached_property
    def review(self) -> "Review":
        from sparetime.landing.review import Review

        return Review(self.store, self.machine, self.workspaces, self.locks, self.steering)

    @cached_property
    def diffs(self) -> "Diffs":
        from sparetime.landing.diffs import Diffs

        return Diffs(self.store, self.machine, self.workspaces)

    @cached_property
    def merges(self) -> "Merges":
        return self.merges_until(None)

    def merges_until(self, stopping: "Event | None") -> "Merges":
        """Its checks are cut short once `stopping` is set."""
        from sparetime.landing.merges import Merges

        def shells() -> "ConfinedShells":
            from sparetime.landing.shell import ConfinedShells

            return ConfinedShells(self.store, self.machine, self.workspaces, stopping)

        return Merges(
            self.store, self.machine, self.workspaces, self.locks, self._records, self.survey, shells
        )

    @cached_property
    def watch(self) -> "Watch":
        from sparetime.landing.watch import Watch

        return Watch(self.store, self.machine, lambda repo, ids: self.survey.repository(repo, ids))

    @cached_property
    def survey(self) -> "Survey":
        from sparetime.landing.survey import Survey

        return Survey(self.store, self.machine, self.workspaces, self._records)

    @cached_property
    def _records(self) -> "Records":
        from sparetime.landing.records import Records

        return Records(self.store, self.locks, self.steering)

    @cached_property
    def admission(self) -> "Admission":
        from sparetime.claude.terminals import open_sessions
        from sparetime.scheduling.admission import Admission

        return Admission(self.store, self.machine, self.capacity, partial(open_sessions, self.machine.env))

    @cached_property
    def capacity(self) -> "Capacity":
        from sparetime.scheduling.outlook import Capacity

        return Capacity(self.store, self.machine)
