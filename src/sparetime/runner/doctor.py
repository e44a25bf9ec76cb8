"""Checks all that a night's work depends on, each with its remedy."""

import asyncio
import os
from collections.abc import Mapping
from typing import NamedTuple

from sparetime.claude.binary import (
    OLDEST_VERSION,
    PAID_ACCESS,
    NoBinary,
    billing_problem,
    find_claude,
    is_logged_in,
    paid_source,
    version,
)
from sparetime.claude.confinement.trial import try_confinement
from sparetime.claude.probe import probe
from sparetime.core import Queue
from sparetime.errors import SparetimeError
from sparetime.model.hold import HoldKind
from sparetime.queue.space import space_used
from sparetime.runner import service
from sparetime.runner.context import runner_context
from sparetime.runner.disk import disk_problem
from sparetime.store import checkpoints
from sparetime.store.migrate import version as version_of
from sparetime.times import describe
from sparetime.workspace.git.version import git_problem, git_version


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str


def examine(env: Mapping[str, str]) -> list[Finding]:
    binary, tools = _binary(env), [_sandbox(env), _git(env)]
    try:
        queue = Queue(env)
        queue.machine.require_config()
    except SparetimeError as error:
        return [binary, *tools, Finding("store", False, str(error))]
    account = _account(queue) if binary.ok else []
    return [binary, *account, *tools, _store(queue), *_service(env), _runner(queue), _space(queue)]


def _service(shell: Mapping[str, str]) -> list[Finding]:
    """The service has an environment of its own, so Claude Code is tried in that one too."""
    if (env := service.own_environment(shell)) is None:
        return []
    again = "Run `sparetime service install` again from this shell."
    if lacking := service.lacks(env, shell):
        return [
            Finding(
                "service", False, f"It lacks this shell's {', '.join(lacking)}, so it may be offline. {again}"
            )
        ]
    try:
        findings = [binary, *_account(Queue(env))] if (binary := _binary(env)).ok else [binary]
    except SparetimeError as error:
        findings = [Finding("store", False, str(error))]
    if failed := next((finding for finding in findings if not finding.ok), None):
        return [Finding("service", False, f"In its own environment: {failed.detail}")]
    return [Finding("service", True, "Claude Code starts and has a login in its environment too.")]


def _sandbox(env: Mapping[str, str]) -> Finding:
    try:
        return Finding("sandbox", True, asyncio.run(try_confinement(env)))
    except SparetimeError as error:
        return Finding("sandbox", False, str(error))
    except Exception as error:  # the other findings are still worth having
        return Finding("sandbox", False, f"A confined command failed ({error!r}). Please report this.")


def _store(queue: Queue) -> Finding:
    home, db = queue.machine.home, queue.store.db
    if full := disk_problem(home):
        return Finding("store", False, full)
    if damaged := next(filter(checkpoints.is_damaged, sorted(home.run.glob("*.dbos"))), None):
        remedy = "No task is lost: restart the runner, which replaces it."
        return Finding("store", False, f"{damaged} is damaged. {remedy}")
    return Finding("store", True, f"{db.location}, format {version_of(db)}.")


def _space(queue: Queue) -> Finding:
    return Finding("space", True, "\n".join(map(str, space_used(queue.store, queue.machine.home))))


def _binary(env: Mapping[str, str]) -> Finding:
    try:
        path = find_claude(env)
    except NoBinary as error:
        return Finding("binary", False, str(error))
    found = version(path, env)
    remedy = "" if found >= OLDEST_VERSION else f" Upgrade it to {_dotted(OLDEST_VERSION)} or later."
    return Finding(
        "binary", not remedy, f"Claude Code {_dotted(found) or 'of unknown version'} at {path}.{remedy}"
    )


def _account(queue: Queue) -> list[Finding]:
    """Makes no model request, so an expired login shows only when work meets it."""
    runner = runner_context(queue, mark=f"doctor-{os.getpid()}/", patient=False)
    probed = asyncio.run(
        probe(queue.store, queue.machine, queue.capacity.readings(), runner.env("probe"), request=False)
    )
    if (account := probed.account) is None:
        return [Finding("login", False, "Claude Code did not answer. Run `claude` to see why.")]
    held = next(
        (hold.detail for hold in queue.store.holds.on(queue.machine.site) if hold.kind == HoldKind.LOGIN),
        None,
    )
    missing = None if is_logged_in(account) else "Claude Code is not logged in. Run `claude`, then /login."
    return [
        Finding("login", not (held or missing), held or missing or "Claude Code has a login."),
        _billing(queue, account),
        *([_usage(queue, probed.read)] if queue.machine.config.billing == "plan" else []),
    ]


def _usage(queue: Queue, read: bool) -> Finding:
    known = queue.capacity.readings().known()
    windows = ", ".join(f"{window.title} ({window.used:.0%} used)" for window in known.windows)
    if read:
        return Finding("usage", True, f"Claude Code reports these windows: {windows}.")
    seen = f" Last seen {describe(known.read_at, queue.now())}: {windows}." if known.read_at else ""
    return Finding(
        "usage", True, f"The free usage request gave no window, so they are read from replies.{seen}"
    )


def _billing(queue: Queue, account: Mapping[str, object]) -> Finding:
    if queue.machine.config.billing == "api":
        if not (paid := paid_source(account)):
            return Finding("billing", False, 'billing is "api", but there is no key. Set ANTHROPIC_API_KEY.')
        return Finding(
            "billing",
            True,
            f"By the token through {paid}, up to ${queue.machine.config.daily_budget_usd:g} a day.",
        )
    if problem := billing_problem(account, queue.machine.config.billing):
        return Finding("billing", False, problem)
    ignored = "".join(
        f" {name} is set, and runs do not get it." for name in PAID_ACCESS if queue.machine.env.get(name)
    )
    return Finding("billing", True, f"Your plan alone.{ignored}")


def _git(env: Mapping[str, str]) -> Finding:
    problem = git_problem(found := git_version(env))
    return Finding("git", not problem, problem or f"git {_dotted(found)}.")


def _runner(queue: Queue) -> Finding:
    if not any(runner.host == queue.machine.host for runner in queue.store.runners.serving()):
        return Finding("runner", False, "None is up. Run `sparetime run`, or `sparetime service install`.")
    holds = [hold.explain(queue.now()) for hold in queue.store.holds.on(queue.machine.site)]
    return Finding("runner", True, " ".join(["It is up.", *(f"Held: {hold}" for hold in holds)]))


def _dotted(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))
