"""Runs a real confined command: the sandbox's program may start where a whole sandbox does not."""

import shlex
import tempfile
from collections.abc import Mapping
from pathlib import Path

from sparetime.claude.confinement.shell import run_confined
from sparetime.errors import Unavailable
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.levels import LEVELS

_SECONDS = 60


async def try_confinement(env: Mapping[str, str]) -> str:
    """What the user should know of a sandbox that works. Raises Unavailable, with the remedy, otherwise."""
    with tempfile.TemporaryDirectory(prefix="sparetime-") as name:
        folder = Path(name).resolve()
        project, root, cache = folder / "project", folder / "workspace", folder / "cache"
        for each in (project, root, cache):
            each.mkdir()
        bounds = Bounds(
            capabilities=LEVELS["craftsman"],
            root=root,
            cwd=root,
            branch=None,
            project=project,
            scratch=folder / "scratch",
            env={**env, "GOCACHE": str(cache)},  # one of the user's caches, to see if it can be layered
        )
        command = (
            f"touch inside; cd {shlex.quote(str(folder))}; touch cache/new && echo layered; touch project/new"
        )
        ran = await run_confined(bounds, command, timeout=_SECONDS)
        if not (root / "inside").exists():
            raise Unavailable(f"A confined command failed ({ran.output.strip()}). Reinstall the sandbox.")
        if (project / "new").exists() or (cache / "new").exists():
            raise Unavailable("A confined command could write outside its folder. Do not run tasks here.")
    if "layered" in ran.output.split():
        return "A confined command ran. Tasks share your installed packages and caches, copy-on-write."
    return (
        "A confined command ran. This system has no layers: tasks get copies of packages, and empty caches."
    )
