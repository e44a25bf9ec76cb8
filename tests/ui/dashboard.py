"""The dashboard in a logged-in page, and the few ways in which tests find things on it."""

from contextlib import contextmanager
from shlex import quote
from urllib.parse import urlencode

from playwright.sync_api import expect

from sparetime.demo.scripted_model import ScriptedModel
from tests.support.served import Served
from tests.support.world import World, bash, report, script

PHONE = {"width": 375, "height": 740}
ZONE = "America/Los_Angeles"


@contextmanager
def serving(root, prepare=None):
    """A server in a world of its own, which `prepare` may change first."""
    model = ScriptedModel().start()
    try:
        with World(root, model, quiet=True) as world:
            world.env["TZ"] = "UTC"
            if prepare:
                prepare(world)
            with Served(world) as started:
                try:
                    yield started
                finally:
                    started.kill()  # an orderly stop takes seconds
    finally:
        model.stop()


class Dashboard:
    def __init__(self, page, served):
        self.page, self.served = page, served
        page.context.request.get(served.link)

    def open(self, **route):
        self.page.goto(f"{self.served.url}/?{urlencode(route)}")
        expect(self.page.locator(".connection")).to_have_text("Live")

    def visit(self, **route):
        """As Back and Forward do, without loading the page again."""
        go = "(url) => { history.pushState(null, '', url); dispatchEvent(new PopStateEvent('popstate')) }"
        self.page.evaluate(go, f"?{urlencode(route)}")

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def task(self, id, within=None):
        """Its row, tile or card."""
        return (within or self.page).locator(f'[data-task="{id}"]')

    def standing(self):
        """The open task's state, in words."""
        return self.page.locator(".task .bar .state")

    def newest(self, **filter):
        """The id of a task that the test did not add itself."""
        return self.served.get("/api/tasks", limit=1, **filter)["tasks"][0]["id"]

    def file(self, path):
        """Its part of the open diff."""
        return self.page.locator(".file", has=self.page.locator("summary").get_by_text(path, exact=True))

    def toast(self):
        return self.page.locator(".toast")

    def titles(self, region):
        return self.region(region).locator(".title")

    def act(self, id, action):
        self.button(f"Actions for task {id}").last.click()
        self.page.get_by_role("menuitem", name=action, exact=True).click()

    def confirm(self, label):
        self.button(label, self.page.get_by_role("dialog")).click()
        expect(self.page.get_by_role("dialog")).to_be_hidden()

    def field(self, name):
        return self.page.get_by_role("dialog").get_by_label(name)

    def choose(self, name, value):
        self.page.get_by_role("combobox", name=name, exact=True).select_option(value)


def finished(served, repo, files, **settings):
    """The id of a task whose agent has written these files."""
    prompt = writing(files, settings.pop("about", "Write the files"))
    id = served.add(repo, prompt, start="now", **settings)["id"]
    served.world.reaches(id, "done", "unfinished")
    return id


def writing(files, about):
    return script(shell_writes(files), report("Written."), about=about)


def shell_writes(files):
    """A step that writes files, whether or not they exist."""
    return bash(" && ".join(f"printf %s {quote(text)} > {quote(name)}" for name, text in files.items()))


def asking(command):
    """A step that always needs the operator's leave."""
    return bash(command, dangerouslyDisableSandbox=True)
