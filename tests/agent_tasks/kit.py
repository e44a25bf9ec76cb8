"""What the tests of agent tasks share: the official MCP client, task files, and the plugin's launcher."""

import fcntl
import json
import shutil
import subprocess
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime

import httpx2
import pytest
import yaml
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from websockets.sync.client import connect

from sparetime.agent_tasks.callers import THE_OPERATOR, Caller
from sparetime.agent_tasks.mcp_server import build
from sparetime.model.actor import Actor
from tests.support.postgres import free_port
from tests.support.world import SPARETIME, script

NODE = shutil.which("node")
SECRET = "the-operators-secret"
UNAUTHORIZED = (401, {"ok": False, "error": "unauthorized"})
AGENTS = {"research": "craftsman", "developer": "craftsman", "auditor": "observer", "sysadmin": "deployer"}
CREATED = datetime(2026, 6, 25, 14, 3, 7, 120455, UTC)

one_database = pytest.mark.parametrize("any_world", ["sqlite"], indirect=True)
"""For rules that run no SQL of their own."""


class Tools:
    """The official client, without the awaits. `tools.get_task(task_id=...)` returns the parsed result."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def __getattr__(self, name):
        def call(**arguments):
            result = self._portal.call(self._client.call_tool, name, arguments)
            self.marked_as_error = result.is_error
            value = json.loads(result.content[0].text)
            assert result.structured_content == ({"result": value} if isinstance(value, list) else value)
            assert not result.is_error or value["ok"] is False
            return value

        return call

    def listed(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def submit(self, target="developer", **more):
        said = {"task_type": "fix", "summary": "Back off", "description": "Wait between retries.", **more}
        result = self.submit_task(target_agent=target, **said)
        assert result["ok"], result
        return result["task_id"]

    def status(self, id):
        return self.get_task(task_id=id)["status"]


@contextmanager
def connected(server, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Tools(portal, client)


def in_process(queue, name, **more):
    caller = THE_OPERATOR if name == "operator" else Caller(Actor("agent", name), **more)
    return connected(build(queue, lambda _: caller))


@contextmanager
def over_stdio(world, *options, cwd=None, env=None):
    launch = StdioServerParameters(
        command="/usr/bin/env",  # the client would add some of this process's variables
        args=["-i", *map("=".join, (world.env | (env or {})).items()), str(SPARETIME), "mcp", *options],
        cwd=cwd or world.root,
    )
    with (world.root / "mcp.log").open("a") as log, connected(stdio_client(launch, log)) as tools:
        yield tools


def over_http(url, token, **options):
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, verify=False)
    return connected(streamable_http_client(f"{url}/mcp", http_client=http), **options)


def handing_over(*steps, **about):
    """A script whose calls carry scripts for later tasks, which this conversation must not follow."""
    opening, marker, rest = script(*steps, **about).partition("SCRIPT:")
    return opening + marker + rest.replace("SCRIPT:", "SCRIPT\\u003a")


def name_agents(world, more="", **levels):
    """Gives each agent a folder of its name and a level."""
    tables = (
        f'[agents.{name}]\ndir = "{world.folder(name)}"\nlevel = "{level}"' for name, level in levels.items()
    )
    world.configure("\n".join([more, *tables]))


def with_secret(world):
    """Returns the control API's address."""
    port = free_port()
    world.env |= {"TASK_QUEUE_API_SECRET": SECRET, "MCP_PORT": str(port)}
    return f"http://127.0.0.1:{port}"


def client(url, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return httpx2.Client(base_url=url, headers=named, timeout=30, trust_env=False, verify=False)


def said(reply):
    return reply.status_code, reply.json()


def socket_to(url, **options):
    return connect(url.replace("http", "ws", 1), proxy=None, **options)


def document(description="Wait between retries.", refs=(), **changes):
    """A task as task-queue-mcp writes it."""
    created = changes.get("created", CREATED)
    return {
        "id": str(uuid.uuid4()),
        "created": created,
        "source_agent": "research",
        "target_agent": "developer",
        "task_type": "fix",
        "risk_level": "low",
        "requires_approval": False,
        "workflow_mode": "semi-auto",
        "status": "submitted",
        "summary": "Back off between sync retries",
        "ttl_days": 3000,
        "payload": {"description": description, "context_refs": list(map(str, refs)), "priority": "normal"},
        "result": {"output": None, "completed_by": None, "completed_at": None},
        "history": [{"timestamp": created, "status": "submitted", "actor": "research", "note": "queued"}],
        "alert_state": {"first_alerted_at": None, "last_alerted_at": None, "alert_count": 0},
        "retry_policy": {"next_retry_at": None, "retry_count": 0},
        **changes,
    }


def save(folder, task, name=None):
    """Atomically, and with the anchors that PyYAML makes of a time used twice."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (name or f"{task['created']:%Y%m%d-%H%M%S}-{task['id'][:8]}.yml")
    draft = path.with_suffix(".yml.tmp")
    draft.write_text(yaml.dump(task, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True))
    return draft.rename(path)


def load(path):
    return yaml.safe_load(path.read_bytes())


@contextmanager
def locked(folder, id):
    (folder / ".locks").mkdir(exist_ok=True)
    with (folder / ".locks" / f"{id}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def plugin_backend(world):
    """Starts the installed plugin as the host does. Yields the launcher, its address and the host's token."""
    host = world.home / ".claude-code-ui"
    [folder] = (host / "plugins").glob("cloudcli-*")
    server = json.loads((folder / "manifest.json").read_text())["server"]
    env = {"PATH": "/usr/bin:/bin", "HOME": str(world.home), "NODE_ENV": "production"}
    with subprocess.Popen(
        [NODE, server], cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as launcher:
        try:
            ready = json.loads(launcher.stdout.readline())
            assert ready["ready"] is True
            token = json.loads((host / "plugins.json").read_text())["task-queue"]["secrets"]["token"]
            yield launcher, f"http://127.0.0.1:{ready['port']}", token
        finally:
            launcher.terminate()
