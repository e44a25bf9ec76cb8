"""A page is not the operator: what it can reach, read and ask for."""

import socket
from urllib.parse import urlsplit

from sparetime.pages.apps import Apps
from tests.pages.tab import LATER, Tab, held
from tests.support.world import bash, call, say, script, until, write


def fetched(tab, url, **init):
    """The status that the page's script can read, or None if the browser keeps the reply from it."""
    tab.page.expected_errors.append("CORS")
    return tab.js("return fetch(url, init).then((reply) => reply.status, () => null)", url=url, init=init)


def test_another_apps_tasks_do_not_exist_until_the_grant_is_given(tab):
    elsewhere = tab.world.folder(f"{tab.folder.name}-neighbour")
    other = tab.served.add(elsewhere, "Not yours")["id"]
    (tab.folder / "link").symlink_to(elsewhere)

    assert (tab.call("list"), tab.call("get", other)) == ([], None)
    for name in ("cancel", "archive", "unarchive", "delete", "messages", "transcript", "export"):
        assert tab.refusal(name, other)["status"] == 404
    assert tab.refusal("send", other, "Hello")["status"] == 404
    assert tab.refusal("create", {"prompt": "x", "dependsOn": [other]})["status"] == 404
    beyond = [
        *((name, {"scope": "all"}) for name in ("list", "ui")),
        *((name, other, {"scope": "all"}) for name in ("get", "transcript")),
        *(("create", {"prompt": "x", "target": each}) for each in (str(elsewhere), "..", "link", "/nowhere")),
        ("setQueue", False),
    ]
    refusals = [tab.refusal(*each) for each in beyond]
    refusals.append(
        tab.js("return refusal(new Promise((ok, onError) => t.watch(ok, {scope: 'all', onError})))")
    )
    for refused in refusals:
        assert refused["status"] == 403
        assert "sparetime page --all" in refused["error"]

    tab.open("--all")
    assert (tab.call("list"), tab.call("get", other)) == ([], None)
    assert tab.call("get", other, {"scope": "all"})["title"] == "Not yours"
    tab.js("t.watch((all) => { window.all = all }, {scope: 'all', onError: (e) => { window.lost = e }})")
    assert other in [row["id"] for row in tab.js("return until(() => window.all)")]
    outside = tab.create(target=str(elsewhere), due=LATER)
    assert tab.js("return handles[id].get()", id=outside)["project"] == str(elsewhere)

    assert "only its own tasks" in tab.world.cli("page", tab.file).stderr
    assert tab.refusal("list", {"scope": "all"})["status"] == 403
    assert tab.js("return until(() => window.lost?.status)") == 403


def test_a_page_can_reach_neither_the_dashboard_nor_another_app(tab, page):
    other = Tab(tab.served, page, "other-app").open()
    other_url = page.url
    page.goto(tab.served.link)  # the operator's cookie is now in this browser, for every port
    tab.open()
    key = urlsplit(page.url).path.split("/")[1]
    origins = {urlsplit(url).netloc for url in (page.url, other_url, tab.url, other.url, tab.served.url)}
    assert len(origins) == 5

    pause = {"method": "POST", "credentials": "include", "mode": "no-cors"}
    fetched(tab, f"{tab.served.url}/api/pause", **pause)
    assert tab.served.get("/api/status")["holds"] == []
    for url in (f"{tab.served.url}/api/tasks", other_url):
        assert fetched(tab, url, credentials="include") is None
    assert tab.js("return document.cookie") == ""

    with tab.served.client(headers={"Authorization": f"Bearer {key}"}) as http:
        own = f"http://{urlsplit(page.url).netloc}/_sparetime/list"
        assert http.get(own).status_code == 200
        assert http.get(own, headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
        assert http.get(own, headers={"Host": "rebound.example"}).status_code == 403
        assert http.get(own, headers={"Authorization": ""}).status_code == 401
        assert http.get(f"http://{urlsplit(other_url).netloc}/_sparetime/list").status_code == 401
        assert http.get(f"http://{urlsplit(other_url).netloc}/{key}/index.html").status_code == 404
        assert http.get("/api/tasks").status_code == 401
    tab.page.expected_errors.append("WebSocket")
    refused = """const ws = new WebSocket(url);
        return new Promise((ok) => ws.onopen = ws.onerror = (event) => ok(event.type))"""
    assert tab.js(refused, url=f"ws://{urlsplit(page.url).netloc}/_sparetime/stream?key=wrong") == "error"


def test_assets_stay_inside_the_app_and_hidden_files_stay_hidden(tab):
    (tab.world.root / "outside.txt").write_text("secret")
    for name in ("style.css", "sub dir/é.js", "sub dir/index.html", ".env", ".git/config"):
        (tab.folder / name).parent.mkdir(exist_ok=True)
        (tab.folder / name).write_text("text")
    links = {
        "out.txt": "../outside.txt",
        "up": "..",
        "env.txt": ".env",
        "same.css": "style.css",
        "loop": "loop",
    }
    for name, target in links.items():
        (tab.folder / name).symlink_to(target)

    for name in ("style.css", "/style.css", "same.css", "sub dir/é.js", "sub dir/", "./"):
        assert fetched(tab, name) == 200, name
    hidden = (
        ".env",
        "/.env",
        ".git/config",
        "env.txt",
        "out.txt",
        "up/outside.txt",
        "loop",
        "a%00",
        "x" * 300,
    )
    for name in (*hidden, "..%2foutside.txt", f"./{tab.world.root}/outside.txt", "sub dir"):
        assert fetched(tab, name) == 404, name


def test_sparetimes_own_files_are_never_served_and_home_is_never_an_app(served):
    world = served.world
    for folder in (world.data, world.home, world.root):
        (folder / "page.html").write_text("<p>")
    for folder in (world.home, world.root):
        assert "folder of its own" in world.cli("page", folder / "page.html", code=2).stderr
    assert "not an HTML file" in world.cli("page", world.data / "config.toml", code=2).stderr
    url = world.cli("page", world.data / "page.html").stdout.strip()
    with served.client(follow_redirects=True) as http:
        assert http.get(url.replace("page.html", "sparetime.db")).status_code == 404


def test_an_app_in_the_fused_workspace_begins_at_its_marked_page(served):
    app = served.world.folder("home/Fused/shop")
    (app / "main.html").write_text('<meta name="fused-app" content="shop">')
    (inner := served.world.folder("home/Fused/shop/admin") / "list.html").write_text("<p>")
    assert served.world.json("page", inner)["app"] == str(app)


def test_a_grant_for_one_page_never_reaches_another_unasked(served):
    world, shop = served.world, served.world.folder("granted")
    front, other, board = (
        shop / "index.html",
        shop / "other.html",
        world.folder("granted/admin") / "board.html",
    )
    for page in (front, other, board):
        page.write_text("<p>")

    def grant(page):
        return bool(Apps(world.store, world.core.machine).holding(page).everything)

    assert f"The app is {shop}." in world.cli("page", front).stderr
    assert f"The app is {board.parent}." in world.cli("page", board, "--all").stderr
    assert "index.html is a page of the app" in world.cli("page", other, "--all", code=1).stderr
    assert (grant(front), grant(board)) == (False, True)
    world.cli("page", other, "--all", "--whole-app")
    assert grant(front)


def test_a_pages_auto_stays_inside_the_level_and_never_asks(tab):
    outside = tab.world.root / "planted.txt"
    question = {"question": "Which?", "header": "Pick", "multiSelect": False}
    question["options"] = [{"label": name, "description": name} for name in "ab"]
    steps = (
        write(tab.folder / "own.txt", "x"),
        call("AskUserQuestion", questions=[question]),
        write(outside, "x"),
    )
    row = tab.finish(
        script(*steps, say("Tried")), permissionMode="auto", level="deployer", add_caps=["net_full"]
    )

    task = tab.world.task(row["id"])
    assert (task.level, task.add_caps, tab.world.store.asks.of_task(task.id)) == ("craftsman", "", [])
    assert ((tab.folder / "own.txt").exists(), outside.exists()) == (True, False)
    assert (row["status"], row["outcome"]) == ("blocked", "unfinished")
    assert "refused" in row["detail"]


def test_a_pages_follow_up_gains_nothing_from_a_wider_conversation(tab):
    id = tab.served.add(tab.folder, held("gate"), level="deployer", start="now")["id"]
    until((tab.folder / "gate.reached").exists)
    assert tab.refusal("send", id, "Push it")["status"] == 409
    tab.release("gate")
    tab.world.reaches(id, "done")

    tab.call("send", id, script(bash("touch unasked")), {"permissionMode": "auto", "mode": "auto"})
    assert tab.reaches(id, "needs_attention")["attention"]["tool"] == "Bash"
    assert (tab.world.task(id).level, tab.world.task(id).mode) == ("craftsman", "ask")
    assert not (tab.folder / "unasked").exists()


def test_elsewhere_the_runtime_is_hosted_and_its_calls_throw(tab):
    saved = tab.world.folder("saved")
    (saved / "runtime.js").write_text(tab.world.cli("page", "--print", "runtime").stdout)
    (saved / "index.html").write_text('<script src="runtime.js"></script>')
    (tab.folder / "runtime.js").write_text((saved / "runtime.js").read_text())
    tab.file.write_text((saved / "index.html").read_text())
    tab.page.reload()
    assert tab.js("return [fused.env, await t.list()]") == ["local", []]

    tab.page.goto((saved / "index.html").as_uri())
    thrown = tab.js(
        "return Object.values(t).map((call) => { try { call() } catch (e) { return e.message } })"
    )
    assert tab.js("return fused.env") == "hosted"
    assert len(thrown) == 17
    assert all("fused.env" in message for message in thrown)


def test_a_forgotten_app_is_gone_at_once(tab):
    tab.world.cli("page", tab.file, "--forget")
    assert tab.refusal("list")["status"] == 401
    assert fetched(tab, tab.page.url) == 404
    assert tab.open().call("list") == []


def test_a_url_and_its_watchers_outlive_a_restart_of_the_server(tab):
    taken = Tab(tab.served, None, "taken")
    old = tab.world.cli("page", taken.file).stdout
    tab.page.expected_errors.append("WebSocket")
    tab.js("window.titles = null; t.watch((rows) => { titles = rows.map((row) => row.title) })")
    tab.served.stop()
    assert tab.refusal("list")["status"] == 0
    assert "sparetime serve" in tab.world.cli("page", tab.file, code=1).stderr
    tab.world.add(tab.folder, "Added meanwhile", "--manual")
    with socket.create_server(("127.0.0.1", urlsplit(old).port)):
        tab.served.start()

    assert tab.js("return until(() => titles?.[0])") == "Added meanwhile"
    first = tab.url
    assert tab.open().url == first
    assert tab.world.cli("page", taken.file).stdout != old


def test_the_authors_kit_is_printed_and_installed(world):
    world.cli("page", "--install-skill")
    installed = world.home / ".claude/skills/sparetime-pages"
    for name, file in {"skill": "SKILL.md", "types": "fused.d.ts", "example": "board.html"}.items():
        assert (installed / file).read_text() == world.cli("page", "--print", name).stdout != ""
