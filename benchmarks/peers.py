"""pueue and claude-code-queue, each in its own environment with an empty HOME and a stub `claude`."""

import json
import shutil
import subprocess
from contextlib import contextmanager

from benchmarks.rig import PEERS, process, python_peer
from tests.support.world import until

FILL_CLAUDE_CODE_QUEUE = """
import sys
from claude_code_queue.models import QueuedPrompt
from claude_code_queue.storage import QueueStorage
storage = QueueStorage()
for number in range(int(sys.argv[1])):
    storage._save_single_prompt(QueuedPrompt(content=f"Task {number}"))
"""


def claude_code_queue(world, count):
    """Returns a function that makes an action of a command's words."""
    programs, env = (
        python_peer("claude-code-queue", "claude-code-queue==0.4.3"),
        _env(world, "claude-code-queue"),
    )
    subprocess.run([programs / "python", "-c", FILL_CLAUDE_CODE_QUEUE, str(count)], env=env, check=True)
    return lambda *words: process([programs / "claude-queue", *words], env, env["HOME"])


@contextmanager
def pueue(world, count):
    """The same for a running pueued that holds `count` stashed tasks."""
    programs, env = PEERS / "pueue/bin", _env(world, "pueue")
    if not (programs / "pueued").exists():
        assert shutil.which("micromamba"), "pueue comes from conda-forge: install micromamba first."
        install = [
            "micromamba",
            "create",
            "--quiet",
            "--yes",
            "--prefix",
            programs.parent,
            "--channel",
            "conda-forge",
        ]
        subprocess.run([*install, "pueue=4.0.3"], check=True)

    def command(*words):
        return process([programs / "pueue", *words], env, env["HOME"])

    @contextmanager
    def daemon():
        with subprocess.Popen([programs / "pueued"], env=env, stdout=subprocess.DEVNULL) as running:
            try:
                until(
                    lambda: (
                        not subprocess.run(
                            [programs / "pueue", "group"], env=env, capture_output=True
                        ).returncode
                    )
                )
                yield
            finally:
                running.terminate()

    with daemon():
        command("add", "--stashed", "--", "claude", "-p", "x")()
    file = world.root / "pueue/.local/share/pueue/state.json"
    state = json.loads(file.read_text())
    state["tasks"] = {str(id): state["tasks"]["0"] | {"id": id} for id in range(count)}
    file.write_text(json.dumps(state))
    with daemon():
        yield command


def _env(world, name):
    home = str(world.folder(name))
    return {"PATH": f"{world.bin}:/usr/bin:/bin", "HOME": home, "XDG_RUNTIME_DIR": home, "LANG": "C.UTF-8"}
