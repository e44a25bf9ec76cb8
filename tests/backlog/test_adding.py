"""Many tasks in one command, a project's defaults, and commands on several tasks."""

import json

import pytest

from sparetime.backlog.lists import read_list
from sparetime.errors import Invalid
from sparetime.queue.drafts import Draft
from sparetime.store.tables.task_lists import Filter
from tests.landing.kit import finish
from tests.support.world import bash, git, script, write

TODO = """\
# Cart
- [ ] Fix the total
  It rounds twice.
- [x] Old work
- [ ] Add tests
# Search
- [ ] Add tests
- [ ] Add  tests
"""


def add(queue, folder, text, name="", **settings):
    plan = queue.batches.plan({str(folder): read_list(text, name).items}, settings)
    return queue.store.tasks.all_of(queue.batches.add(plan))


def line(queue):
    return [row.title for row in queue.listing.line(Filter(), None)]


def test_a_checklist_is_added_once_with_the_options_and_a_cost(world):
    shop = world.repo(files={"TODO.md": TODO})
    options = ("add", shop, "--from", shop / "TODO.md", "-p", "2", "--tag", "night", "--check", "true")
    assert "Would add 3 tasks" in world.cli(*options, "--preview").stdout
    assert world.json("ls") == []

    told = world.cli(*options)

    assert "Added 3 tasks." in told.stdout
    assert "Fix the total" in told.stdout
    assert "about $" in told.stdout
    assert "Left out 1 that is ticked off." in told.stderr
    first = world.task(1)
    assert (first.title, first.prompt) == ("Fix the total", "Fix the total\nIt rounds twice.")
    assert (first.priority, first.tags, first.check_command) == (2, "night", "true")
    assert "TODO.md, under Search" in world.cli("context", 3).stdout
    assert "Nothing is new. 3 were added before." in world.cli(*options).stdout

    moved = "- [ ] Brand new\r\n" + TODO.replace("# Cart", "# Doing").replace("\n", "\r\n")
    assert [task["title"] for task in world.json("add", shop, "--from", "-", stdin=moved)] == ["Brand new"]


def test_a_row_has_its_own_settings_and_may_wait_for_another(queue, any_world):
    notes = any_world.folder()
    earlier = queue.intake.add(Draft(str(notes), "Earlier")).task
    text = "id,prompt,level,tags,depends_on\nui,Screens,,web,db; Routes\ndb,Tables,observer,,1\n,Routes,,,\n"

    screens, tables, routes = add(queue, notes, text, "a.csv", level="committer", tags=["plan"])

    assert [task.level for task in (screens, tables)] == ["committer", "observer"]
    assert (screens.tags, tables.tags) == ("plan,web", "plan")
    assert [parent.id for parent in queue.store.dependencies.parents(screens.id)] == [tables.id, routes.id]
    assert [parent.id for parent in queue.store.dependencies.parents(tables.id)] == [earlier.id]
    queue.steering.reorder(earlier.id, routes.id)
    assert line(queue) == ["Screens", "Tables", "Earlier", "Routes"]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("a,A,,\nb,B,wizard,", "Line 3: Unknown level 'wizard'"),
        ("a,A,,\nb,B,,99", "Line 3: Cannot depend on 99"),
        ("a,A,,b\nb,B,,a", "Line 2: Through depends_on, this task would wait for itself"),
        ("a,A,,\na,B,,", "Line 3: An earlier task has the id 'a' too"),
    ],
)
def test_one_bad_row_stores_nothing(world, rows, said):
    with pytest.raises(Invalid, match=said):
        add(world.core, world.folder(), f"id,prompt,level,depends_on\n{rows}")
    assert line(world.core) == []


def test_a_list_in_order_is_seen_through_and_each_task_has_the_work_before_it(world):
    steps = [script(write("a.txt", "A"), about="First"), script(bash("cp a.txt b.txt"), about="Second")]
    listed, shop = json.dumps([{"prompt": step} for step in steps]), world.repo()

    tasks = world.json("add", shop, "--from", "-", "--in-order", "--now", "--wait", stdin=listed)

    assert [(task["state"], task["depends_on"]) for task in tasks] == [("done", []), ("done", ["1"])]
    assert git(shop, "show", f"{tasks[1]['branch']}:b.txt") == "A"


def test_also_makes_a_task_for_each_project_with_one_tag(world):
    shop, blog = (
        world.repo(),
        world.repo("blog", {".agent/sparetime.toml": 'check = "make"\nmodel = "haiku"'}),
    )
    assert "does not exist" in world.cli("add", shop, "Move", "--also", "nowhere", code=2).stderr

    tasks = world.json("add", shop, "Move to Python 3.13", "--also", blog, "--also", shop)

    assert [(task["dir"], task["model"]) for task in tasks] == [(str(shop), None), (str(blog), "haiku")]
    assert [task["tags"] for task in tasks] == [["move-to-python-3-13"]] * 2
    assert tasks[1]["check"] == "make"


def test_a_project_sets_defaults_but_cannot_raise_the_level(world):
    settings = (
        'level = "{}"\nmodel = "haiku"\neffort = "low"\nmax_minutes = 20\nmax_usd = 3\nsecond_opinion = true'
    )
    careful = world.repo("careful", {".agent/sparetime.toml": settings.format("Observer")})
    bold = world.repo("bold", {".agent/sparetime.toml": settings.format("deployer")})
    names = ("level", "model", "effort", "max_minutes", "max_usd", "second_opinion")

    def got(*arguments):
        task = world.json("add", *arguments)
        return [task[name] for name in names]

    assert got(careful, "Look") == ["observer", "haiku", "low", 20, 3, True]
    options = ("-l", "committer", "--model", "", "--max-minutes", "5", "--no-second-opinion")
    assert got(careful, "Go", *options) == ["committer", None, "low", 5, 3, False]
    told = world.cli("add", bold, "Ship")
    assert "level: craftsman" in told.stdout
    assert "may not raise yours" in told.stderr
    world.configure('level = "deployer"')
    assert got(bold, "Ship")[0] == got(world.folder(), "Ship")[0] == "deployer"

    (bold / ".agent/sparetime.toml").write_text('\nmax_usd = "lots"')
    assert "sparetime.toml, line 2: max_usd must be" in world.cli("add", bold, "Ship", code=2).stderr


def test_commands_take_several_ids_a_range_or_a_tag(world):
    shop, queue = world.repo(), world.core
    add(queue, shop, "A\nB\nC", tags=["night"], start="manual")
    worked = [finish(queue, shop, {name: "x"}, tags=["night"]) for name in ("a.txt", "b.txt")]

    def ids(*command, code=0):
        return [int(task["id"]) for task in world.json(*command, code=code)]

    assert "not found" in world.cli("cancel", 1, 99, code=1).stderr
    assert ids("start", 1, 2) == [1, 2]
    assert ids("cancel", "--tag", "Night") == [1, 2, 3]
    assert ids("discard", "--tag", "night") == worked
    assert ids("retry", "1-5") == [1, 2, 3]
    assert ids("start", worked[0], 3, code=1) == [3]
    assert ids("archive", "--tag", "night") == [1, 2, 3, *worked]
    assert world.json("ls") == []
    assert "No task has the tag" in world.cli("cancel", "--tag", "day", code=1).stderr
