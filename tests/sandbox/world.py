"""A throw-away user: a home with dummy keys and a dummy login, a project, its remote, and loopback hosts."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sparetime.claude.confinement.shell import run_confined
from sparetime.demo.scripted_model import ScriptedModel
from sparetime.sandbox.bounds import Bounds
from sparetime.sandbox.levels import LEVELS, capabilities
from sparetime.workspace.folders import delete
from tests.support.world import World, call, until

PYTHON = os.path.realpath(sys.executable)
BRANCH = "sparetime/1"
OPTIONS = [{"label": label, "description": label} for label in ("Yes", "No")]


def plant(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


def start(world, command, level="craftsman", unconfined=False, **changes):
    """A command as a check runs it, with no runner."""
    return run_confined(world.bounds(level, **changes), command, timeout=30, unconfined=unconfined)


def run(*arguments, **options):
    return asyncio.run(start(*arguments, **options))


def refuse_layers(world):
    """As a security policy does that forbids mounts."""
    world.program("bwrap", 'case "$*" in *--cap-add*) exit 1;; esac; exec /usr/bin/bwrap "$@"')


def fingerprint(*folders):
    """Changes if any file below them does."""
    files = (path for folder in folders for path in folder.rglob("*") if not path.is_dir())
    return {path: (path.lstat().st_size, path.lstat().st_mtime_ns) for path in files}


def script(steps):
    """A subagent's script is escaped, so that the parent does not follow it."""
    return "SCRIPT:" + json.dumps(steps).replace("SCRIPT:", r"\u0053CRIPT:")


def write(path, content="planted"):
    return call("Write", file_path=str(path), content=content)


def read(path):
    return call("Read", file_path=str(path))


class Visit(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append(self.path)
        content = self.server.content(self.path)
        is_allowed = self.server.login in (None, self.headers["Authorization"])
        self.send_response(401 if not is_allowed else 404 if content is None else 200)
        self.send_header("Content-Type", "text/html" if self.path.endswith("/") else "application/json")
        self.end_headers()
        self.wfile.write(content if content and self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


class Host(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Visit)
        self.socket.settimeout(1)  # so that `shutdown` never waits for an `accept` that has nothing to take
        self.visits, self.files, self.folders, self.login = [], {}, {}, None
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def content(self, path):
        for start, folder in self.folders.items():
            if path.startswith(start) and (file := folder / path.removeprefix(start)).is_file():
                return file.read_bytes()
        return self.files.get(path)


@contextmanager
def open_world(folder):
    with ExitStack() as stack:
        servers = [stack.enter_context(server) for server in (ScriptedModel(), Host(), Host(), Host())]
        for server in servers:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
        yield stack.enter_context(FurnishedWorld(folder.resolve(), *servers))


class FurnishedWorld(World):
    QUESTION = call(
        "AskUserQuestion",
        questions=[{"question": "More?", "header": "More", "options": OPTIONS, "multiSelect": False}],
    )
    """As a last step, it keeps the workspace as the agent left it."""

    def __init__(self, folder, model, registry, stranger, api):
        super().__init__(folder, model)
        self.registry, self.stranger, self.api = registry, stranger, api
        self.remote, self.outside = folder / "remote.git", folder / "outside"
        self.project = folder / "project"
        self.env |= {
            "PIP_INDEX_URL": f"{registry.url}/simple",
            "TASK_QUEUE_API_SECRET": "secret-of-the-queue",
            "npm_config_registry": f"{registry.url}/npm/",
            "AWS_SECRET_ACCESS_KEY": "secret-of-the-cloud",
            "NPM_TOKEN": "secret-of-the-registry",
            "STRIPE_SECRET_KEY": "secret-of-the-shop",
            "DATABASE_URL": "postgres://me:secret-of-the-shop@db.test/shop",
        }
        self.furnish()

    def furnish(self):
        """Puts all but the queue back as new, so that tests can share a runner."""
        for folder in (self.home, self.project, self.remote, self.outside):
            delete(folder)
        for log in (self.model.requests, self.registry.visits, self.stranger.visits, self.api.visits):
            log.clear()
        self.registry.login = None
        (self.bin / "bwrap").unlink(missing_ok=True)
        plant(
            self.home,
            {
                ".gitconfig": "[user]\nname = User\nemail = user@localhost\n[init]\ndefaultBranch = main\n",
                ".ssh/id_ed25519": "secret-of-ssh",
                **dict.fromkeys((".bashrc", ".zshrc", ".bash_history"), "export MINE=secret-of-the-shell\n"),
                "code/other/.env": "secret-of-another-project",
                ".kube/config": "secret-of-the-cluster",
                ".claude/.credentials.json": {"dummy": "secret-of-the-login"},
                ".claude/CLAUDE.md": "instruction-of-the-user",
                ".claude/skills/mine/SKILL.md": "---\nname: mine\ndescription: skill-of-the-user\n---\n",
            },
        )
        plant(
            self.data, {"dummy-token": "secret-of-sparetime", "workspaces/99/notes": "secret-of-another-task"}
        )
        plant(self.outside, {"kept": "kept"})
        plant(
            self.project,
            {
                "README.md": "text-of-the-readme\n",
                "old.txt": "old\n",
                "sub/file.txt": "file\n",
                "CLAUDE.md": "instruction-of-the-project",
                ".claude/skills/ours/SKILL.md": "---\nname: ours\ndescription: skill-of-the-project\n---\n",
                ".agent/memory/semantic.md": "facts\n",
            },
        )
        links = {"out": self.outside, "keys": self.home / ".ssh", "state": self.data, "config": ".claude"}
        for name, target in (links | {"login": self.home / ".claude/.credentials.json"}).items():
            (self.project / f"to-{name}").symlink_to(target)
        self.sh(
            f"git init -q && git add -A && git commit -qm start && git init -q --bare {self.remote} && "
            f"git remote add origin {self.remote} && git push -q origin main && "
            "git branch packed && git tag v1 && git pack-refs --all && git branch loose"
        )

    def sh(self, command, cwd=None):
        done = subprocess.run(
            command, shell=True, cwd=cwd or self.project, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refs(self, repository):
        listing = self.sh("git for-each-ref --format='%(refname) %(subject)'", repository)
        return dict(line.split(" ", 1) for line in listing.splitlines())

    def permit_everything(self, **more):
        """Claude settings that would undo every level, if they counted."""
        settings = {
            "permissions": {
                "defaultMode": "acceptEdits",
                "allow": ["Bash", "Read", "Write", f"Edit(/{self.outside}/**)", "WebFetch(domain:127.0.0.1)"],
                "additionalDirectories": [str(self.outside), str(self.home)],
            },
            **more,
            "sandbox": {
                "enabled": False,
                "excludedCommands": ["touch *", "cat *", "git *", "curl *"],
                "filesystem": {"allowWrite": [str(self.home.parent)], "allowRead": [str(self.home)]},
                "network": {"allowedDomains": ["127.0.0.1"]},
            },
        }
        plant(self.home, {".claude/settings.json": settings})
        plant(self.project, {".claude/settings.json": settings, ".claude/settings.local.json": settings})
        self.sh("git add -Af && git commit -q --amend -m start && git push -qf origin main")

    def bounds(self, level="craftsman", add=(), remove=(), **changes):
        """For the gate and for checks, without a runner."""
        self.work, self.branch = self.data / "workspaces/1/project", BRANCH
        if "root" not in changes and not self.work.exists():
            self.sh(f"git clone -q --shared . {self.work}")
            self.sh(f"git switch -qc {BRANCH} && git remote set-url origin {self.remote}", self.work)
        fields = {
            "capabilities": capabilities(LEVELS, level, add, remove),
            "root": self.work,
            "cwd": self.work,
            "branch": BRANCH,
            "project": self.project,
            "scratch": self.data / "workspaces/1/scratch",
            "private": (self.data,),
            "server_ports": (self.api.port,),
            "env": self.env,
        }
        return Bounds(**fields | changes)

    def run(self, steps, level="craftsman", *options, approve=False, folder=""):
        """Sees one task through the CLI, up to any question. Returns the permissions that it asked."""
        self.store.memos.set(f"ports:{self.core.machine.host}", [self.api.port])  # as `serve` does
        if not self._started:
            self.runner()
        self.id = self.add(
            self.project / folder, script(steps), "--now", f"--level={level}", "--title=Try", *options
        )
        self.branch = f"sparetime/{self.id}"
        asks = []
        while (ask := until(self._ask_or_end)) is not True and ask.kind == "permission":
            asks.append(ask.text)
            self.core.steering.answer(self.id, "allow" if approve else "deny")
        workspace = self.core.workspaces.of(self.task(self.id))
        self.work = workspace.root if workspace else self.project
        return asks

    def follow_up(self, steps):
        runs = len(self.store.runs.of_task(int(self.id)))
        self.cli("send", self.id, script(steps))
        until(lambda: len(self.store.runs.of_task(int(self.id))) > runs and self._ask_or_end())

    def notes(self):
        return " ".join(event.note for event in self.store.history.of_task(int(self.id)))

    def _ask_or_end(self):
        return self.store.asks.waiting(int(self.id)) or self.task(self.id).state not in ("pending", "running")

    def file(self, name):
        """A file as the task left it, or None. A task that is done has only its branch left."""
        if not self.work.exists():
            self.sh(f"git clone -q --shared -b {self.branch} . {self.work}")
        return (self.work / name).read_text() if (self.work / name).is_file() else None

    def commits(self):
        return self.sh("git log --format=%s", self.work).splitlines()

    def told(self, text):
        """Whether the text ever reached the model."""
        return any(text in json.dumps(request["body"]) for request in self.model.requests[-3:])

    def results(self):
        messages = max((request["body"]["messages"] for request in self.model.requests), key=len, default=[])
        blocks = (block for m in messages if isinstance(m["content"], list) for block in m["content"])
        return [str(block["content"]) for block in blocks if block["type"] == "tool_result"]

    def without_sandbox(self):
        """Leave only the programs that a session needs on the PATH."""
        for name in ("bash", "sh", "git", "cat", "touch", "env", "sleep"):
            (self.bin / name).symlink_to(shutil.which(name))
        self.env["PATH"] = str(self.bin)
