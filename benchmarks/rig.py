"""What the benchmarks share: a throw-away machine, a stub agent, the peers, timing and the table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import platformdirs

from sparetime.demo.scripted_model import ScriptedModel
from tests.support.world import World

PEERS = platformdirs.user_cache_path("sparetime-benchmarks")
SIZES = (100, 10_000, 100_000)


class Row(NamedTuple):
    measure: str
    ours: float
    other: float  # the peer's figure, a limit, or our own figure on a small queue
    other_name: str
    most: float  # the target: ours / other may be this at most
    unit: str = "ms"


@contextmanager
def machine():
    """A `World` with a stub agent that finishes at once. `stub_starts()` has the time of each start."""
    model = ScriptedModel().start()
    try:
        with (
            tempfile.TemporaryDirectory(prefix="bench-") as root,
            World(Path(root), model, quiet=True) as world,
        ):
            world.stub("succeed()")
            yield world
    finally:
        model.stop()


def median_ms(action, times=15):
    """After one call to warm the caches."""
    return medians_ms([action], times)[0]


def medians_ms(actions, times=15):
    """Takes turns between the actions, so that a busy moment costs each the same."""
    samples = [[] for _ in actions]
    for _ in range(times + 1):
        for action, taken in zip(actions, samples, strict=True):
            began = time.perf_counter()
            action()
            taken.append((time.perf_counter() - began) * 1000)
    return [statistics.median(taken[1:]) for taken in samples]


def process(command, env, cwd=None):
    """An action that runs a whole process, with its output thrown away."""
    quiet = subprocess.DEVNULL
    return lambda: subprocess.run(
        command, env=env, cwd=cwd, stdout=quiet, stderr=quiet, stdin=quiet, check=True
    )


def python_peer(name, requirement):
    """Installs a peer once, into an environment of its own, and returns that environment's bin folder."""
    folder = PEERS / name
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        env = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
        subprocess.run([folder / "bin/pip", "install", "--quiet", requirement], env=env, check=True)
        (folder / "installed").touch()
    return folder / "bin"


def show(rows):
    """Prints a Markdown table, a row at a time."""
    print("| Measure | Sparetime | Compared with | Ratio | Target | Met |\n|---|--:|---|--:|--:|---|")
    for row in rows:
        ratio = row.ours / row.other
        ours, other = (f"{value:,.{1 if value < 100 else 0}f} {row.unit}" for value in (row.ours, row.other))
        met = "yes" if ratio <= row.most else "**no**"
        print(
            f"| {row.measure} | {ours} | {row.other_name}: {other} | {ratio:.2f} | {row.most:.2f} | {met} |",
            flush=True,
        )
