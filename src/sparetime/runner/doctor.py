"""Checks all that a night's work depends on, each with its remedy."""

import asyncio
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from typing import NamedTuple

from sparetime.claude.binary import (
    OLDEST_VERSION,
    PAID_ACCESS,
    NoBinary,
    billing_problem,
    find_claude,
    paid_source,
    version,
)
from sparetime.claude.probe import probe
from sparetime.claude.session.live_run import RunnerContext
from sparetime.errors import SparetimeError
from sparetime.runner.disk import disk_problem
from sparetime.sandbox.probe import sandbox_problem
from sparetime.store import schema
from sparetime.tasks.queue import Queue

OLDEST_GIT = (2, 38)


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str


def examine(env: Mapping[str, str]) -> list[Finding]:
    binary, problem = _binary(env), sandbox_problem(env)
    tools = [Finding("sandbox", not problem, problem or "It works."), _git(env)]
    try:
        queue = Queue(env)
    except SparetimeError as error:
        return [binary, *tools, Finding("store", False, str(error))]
    full = disk_problem(queue.home)
    store = Finding("store", not full, full or f"{queue.db.location}, format {schema.version(queue.db)}.")
    return [binary, *(_account(queue) if binary.ok else ()), *tools, store, _runner(queue)]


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
    runner = RunnerContext(queue=queue, mark=f"doctor-{os.getpid()}/", patient=False)
    account = asyncio.run(probe(queue, runner.env("probe"), request=False)).account
    if account is None:
        return [Finding("login", False, "Claude Code did not answer. Run `claude` to see why.")]
    paid = paid_source(account)
    known = bool(paid or account.get("email") or account.get("tokenSource") not in (None, "none"))
    held = next((hold.detail for hold in queue.holds.on(queue.site) if hold.kind == "login"), None)
    missing = None if known else "Claude Code is not logged in. Run `claude`, then /login."
    return [
        Finding("login", not (held or missing), held or missing or "Claude Code has a login."),
        _billing(queue, account),
    ]


def _billing(queue: Queue, account: Mapping[str, object]) -> Finding:
    if queue.config.billing == "api":
        if not (paid := paid_source(account)):
            return Finding("billing", False, 'billing is "api", but there is no key. Set ANTHROPIC_API_KEY.')
        return Finding(
            "billing", True, f"By the token through {paid}, up to ${queue.config.daily_budget_usd:g} a day."
        )
    if problem := billing_problem(account, queue.config.billing):
        return Finding("billing", False, problem)
    ignored = "".join(
        f" {name} is set, and runs do not get it." for name in PAID_ACCESS if queue.env.get(name)
    )
    return Finding("billing", True, f"Your plan alone.{ignored}")


def _git(env: Mapping[str, str]) -> Finding:
    git = shutil.which("git", path=env.get("PATH"))
    said = subprocess.run([git, "--version"], capture_output=True, text=True).stdout if git else ""
    found = tuple(map(int, re.findall(r"\d+", said)[:3]))
    if found >= OLDEST_GIT:
        return Finding("git", True, f"git {_dotted(found)}.")
    return Finding(
        "git", False, f"Tasks with their own branch need git {_dotted(OLDEST_GIT)} or later. Install it."
    )


def _runner(queue: Queue) -> Finding:
    if not any(runner.host == queue.host for runner in queue.runners.serving()):
        return Finding("runner", False, "None is up. Run `sparetime run`, or `sparetime service install`.")
    holds = [hold.explain(queue.now()) for hold in queue.holds.on(queue.site)]
    return Finding("runner", True, " ".join(["It is up.", *(f"Held: {hold}" for hold in holds)]))


def _dotted(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))
