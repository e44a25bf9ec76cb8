"""A user's machine in a temporary folder: the real CLI, git and Claude Code, and a scripted model.

Its environment is built from nothing, so no test can reach a real login or the developer's own files.
"""

import json
import os
import subprocess
import sys
import termios
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import psutil

from sparetime.core import Queue
from sparetime.demo.scripts import bash, call, report, say, script, write

__all__ = ["World", "bash", "call", "git", "report", "say", "script", "snapshot", "until", "write"]

SPARETIME = Path(sys.executable).with_name("sparetime")


def until(condition, timeout=45):
    """Waits for `condition()` to be true, and returns its value."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < timeout, f"Still false after {timeout} s: {condition.__code__}"
        time.sleep(min(0.02 + waited / 50, 0.1))
    return value


def git(folder, *args):
    env = {"PATH": os.defpath, "HOME": "/nonexistent", "GIT_CONFIG_NOSYSTEM": "1"}
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    done = subprocess.run(["git", "-C", folder, *identity, *args], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def snapshot(repo):
    """All of a checkout that no task may change."""
    files = {
        path: path.read_bytes() for path in repo.rglob("*") if path.is_file() and ".git" not in path.parts
    }
    refs = [ref for ref in git(repo, "for-each-ref").splitlines() if "sparetime/" not in ref]
    return files, refs, (repo / ".git/index").read_bytes(), (repo / ".git/HEAD").read_text()


class World:
    def __init__(self, root, model, quiet=False):
        self.root, self.model, self._quiet = root, model, quiet
        self.home, self.data, self.bin = root / "home", root / "sparetime", root / "bin"
        for folder in (self.home, self.data, self.bin):
            folder.mkdir()
        self.env = {
            "PATH": f"{self.bin}:{SPARETIME.parent}:/usr/bin:/bin",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "SPARETIME_HOME": str(self.data),
            "SPARETIME_HOST": "laptop",
            **model.claude_env(),
        }
        self._started, self._queues = [], []
        self.configure()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.kill()
            process.wait()
            if not self._quiet:
                print(process.log.read_text())  # shown if the test failed
        for queue in self._queues:
            queue.store.db.close()

    def configure(self, text=""):
        (self.data / "config.toml").write_text(f"notify_desktop = false\nkeep_awake = false\n{text}")

    def folder(self, name="notes"):
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return self.root / name

    def repo(self, name="shop", files=None):
        folder = self.folder(name)
        git(folder, "init", "--quiet", "--initial-branch=main")
        self.commit(folder, files or {"README.md": "# Shop\n"})
        return folder

    def commit(self, repo, files):
        for name, text in files.items():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            (repo / name).write_text(text)
        git(repo, "add", "--", *files)
        git(repo, "commit", "--quiet", "--message", "Add " + ", ".join(files))

    def cli(self, *args, code=0, stdin="", cwd=None):
        """Runs a command to its end. `code` is the exit code that it must have, or None for any."""
        done = subprocess.run(
            [SPARETIME, *map(str, args)],
            env=self.env,
            cwd=cwd or self.root,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            timeout=150,
        )
        done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
        assert code in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        assert "\nTraceback" not in f"\n{done.stderr}", done.stderr
        return done

    def python(self, first, *args):
        """Runs a command in a process that has run the code `first`, which may shorten a built-in limit."""
        code = f"{first}; import sys, sparetime.cli; sys.exit(sparetime.cli.main())"
        subprocess.run(
            [sys.executable, "-c", code, *args], env=self.env, stdin=subprocess.DEVNULL, check=True
        )

    def terminal(self, *args, typed="", columns=100, meanwhile=None):
        """Runs a command on a terminal, and returns what the screen was sent.

        `meanwhile` is called while the command's question stands, before anything is typed.
        """
        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (40, columns))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        with (
            subprocess.Popen([SPARETIME, *map(str, args)], env=self.env, **streams),
            open(ours, "r+b", 0) as screen,
        ):
            os.close(theirs)
            shown = b""
            if meanwhile:
                while b"[y/N]" not in shown:
                    shown += screen.read(4096)
                meanwhile()
            screen.write(typed.encode())
            with suppress(OSError):  # which is how Linux says that the other end has closed
                while part := screen.read(4096):
                    shown += part
        return shown.decode()

    def json(self, *args, **options):
        return json.loads(self.cli(*args, "--json", **options).stdout)

    def add(self, folder, prompt, *options):
        return self.json("add", folder, prompt, *options)["id"]

    def do(self, folder, prompt, *options):
        """Adds a task and sees it through."""
        return self.json("add", folder, prompt, "--now", "--wait", *options, code=None)

    def start(self, *args, prefix=()):
        """Starts a command in the background. It is killed when the test ends."""
        log = self.root / f"background-{len(self._started)}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [*prefix, SPARETIME, *map(str, args)],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        process.log = log
        self._started.append(process)
        return process

    def runner(self):
        process = self.start("run")
        until(self.store.runners.serving)
        return process

    def queue(self, clock=time.time):
        self._queues.append(Queue(self.env, clock))
        return self._queues[-1]

    @property
    def core(self):
        """For looking, which is quicker here than through a command."""
        return self._queues[0] if self._queues else self.queue()

    @property
    def store(self):
        return self.core.store

    def task(self, id):
        return self.store.tasks.get(id)

    def reaches(self, id, *states, timeout=45):
        until(lambda: self.task(id).state in states, timeout)
        return self.task(id)

    def entries(self, id, kind):
        return [entry.data for entry in self.store.transcript.of_task(int(id)) if entry.kind == kind]

    def heard(self, index=-1):
        """All the text of the conversation in one of the agents' requests to the model."""
        requests = [request for request in self.model.requests if request["body"].get("tools")]
        return "\n".join(_texts(requests[index]["body"]["messages"]))

    def agents(self, name=None):
        """The live processes that this world's runs started."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                env = process.environ()
                if (
                    "SPARETIME_RUN" in env
                    and env.get("HOME") == str(self.home)
                    and name in (None, process.name())
                ):
                    found.append(process)
        return found

    def program(self, name, body):
        """Puts a shell script on PATH."""
        (self.bin / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.bin / name).chmod(0o755)
        return self.bin / name

    def stub(self, body):
        """Replaces Claude Code with Python code, for what the real one will not do on demand. See stub.py."""
        path = self.root / "stub" / "claude"
        path.parent.mkdir(exist_ok=True)
        prelude = Path(__file__).with_name("stub.py").read_text()
        path.write_text(f"#!{sys.executable} -S\n{prelude}\n{textwrap.dedent(body)}\n")
        path.chmod(0o755)
        self.env["SPARETIME_CLAUDE"] = str(path)
        return path

    def stub_starts(self):
        """The time and arguments of each start of the stub."""
        log = self.home / "starts"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value if isinstance(value, list) else [value.get("content"), value.get("text")]:
            yield from _texts(item)
