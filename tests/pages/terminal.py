"""The user's own Claude Code: the real binary, in a terminal or with -p, against the scripted model."""

import json
import os
import pty
import subprocess
import threading
import uuid
from contextlib import contextmanager, suppress

from sparetime.claude.binary import find_claude
from tests.support.world import until


def transcript_of(world, session_id):
    return next(world.home.glob(f".claude/projects/*/{session_id}.jsonl"), None)


def converse(world, folder, prompt, resume=None):
    """One turn with `claude -p`. Returns the session id."""
    session_id = resume or str(uuid.uuid4())
    command = [find_claude(world.env), "-p", "--resume" if resume else "--session-id", session_id, prompt]
    subprocess.run(
        command, env=world.env, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=90
    )
    return session_id


class Terminal:
    def __init__(self, session_id, keyboard):
        self.session_id, self._keyboard = session_id, keyboard
        self.screen = b""

    def watch(self):
        with suppress(OSError):
            while shown := os.read(self._keyboard, 65536):
                self.screen += shown

    def type(self, line):
        """Enter goes separately, or the line would count as pasted."""
        self.screen = b""
        os.write(self._keyboard, line.encode())
        until(lambda: line.split()[-1].encode() in self.screen)
        os.write(self._keyboard, b"\r")


@contextmanager
def interactive(world, folder, prompt):
    """Claude Code on a terminal of its own, given a first prompt. Leaving kills it."""
    settings = world.home / ".claude.json"
    known = json.loads(settings.read_text()) if settings.exists() else {}
    trusted = {"hasCompletedOnboarding": True, "projects": {str(folder): {"hasTrustDialogAccepted": True}}}
    settings.write_text(json.dumps(known | trusted))
    keyboard, device = pty.openpty()
    terminal = Terminal(str(uuid.uuid4()), keyboard)
    process = subprocess.Popen(
        [
            find_claude(world.env),
            "--session-id",
            terminal.session_id,
            "--permission-mode",
            "acceptEdits",
            prompt,
        ],
        env=world.env | {"TERM": "xterm"},
        cwd=folder,
        **dict.fromkeys(("stdin", "stdout", "stderr"), device),
        start_new_session=True,
    )
    os.close(device)
    watcher = threading.Thread(target=terminal.watch, daemon=True)
    watcher.start()
    try:
        yield terminal
    finally:
        process.kill()
        process.wait()
        watcher.join(5)
        os.close(keyboard)
