"""The real CloudCLI in a World. scripts/test-cloudcli installs it."""

import json
import os
import re
import subprocess
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from tests.agent_tasks.kit import NODE, client
from tests.support.postgres import free_port
from tests.support.world import until

CACHE = Path(
    os.environ.get("CLOUDCLI_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sparetime-cloudcli")
)
ENTRY = CACHE / "node_modules/@cloudcli-ai/cloudcli/dist-server/server/index.js"


class Host:
    def __init__(self, url, token, session):
        self.url, self.token, self.session = url, token, session

    def open_tab(self, page):
        """Returns the tab's root."""
        page.add_init_script(f"localStorage.setItem('auth-token', {json.dumps(self.token)})")
        page.goto(f"{self.url}/session/{self.session}")
        page.get_by_role("tab", name="Task Queue").click()
        page.locator(".sparetime").get_by_role("status").filter(has_text="Live").wait_for()
        return page.locator(".sparetime")


@contextmanager
def cloudcli(world):
    """A stock host with one user and one project, as plugins show only while a project is chosen."""
    session, port = str(uuid.uuid4()), free_port()
    first_words = {
        "type": "user",
        "sessionId": session,
        "cwd": str(world.folder("shop")),
        "timestamp": "2027-01-01T00:00:00Z",
        "message": {"role": "user", "content": "hello"},
    }
    (project := world.home / ".claude" / "projects" / "shop").mkdir(parents=True)
    (project / f"{session}.jsonl").write_text(json.dumps(first_words) + "\n")
    env = {"PATH": f"{Path(NODE).parent}:/usr/bin:/bin", "HOME": str(world.home)}
    env |= {"HOST": "127.0.0.1", "SERVER_PORT": str(port)}
    log = world.root / "cloudcli.log"
    with (
        log.open("wb") as output,
        subprocess.Popen([NODE, ENTRY], env=env, cwd=world.root, stdout=output, stderr=output) as process,
        client(url := f"http://127.0.0.1:{port}") as http,
    ):

        def healthy():
            assert process.poll() is None, log.read_text()
            with suppress(httpx2.TransportError):
                return http.get("/health").is_success

        try:
            until(healthy)
            login = {"username": "operator", "password": uuid.uuid4().hex}
            token = http.post("/api/auth/register", json=login).json()["token"]
            http.post("/api/user/complete-onboarding", headers={"Authorization": f"Bearer {token}"})
            yield Host(url, token, session)
        finally:
            process.terminate()


def host_page(browser):
    """The host's own page asks for web fonts and for its latest release, which stay blocked."""
    context = browser.new_context(viewport={"width": 1440, "height": 860}, service_workers="block")
    context.set_default_timeout(30_000)
    context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
    return context.new_page()
