"""Who gets in, and from where."""

import asyncio
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from fastapi.routing import iter_route_contexts
from starlette.routing import Route

from sparetime.wakeup import Wakeup
from sparetime.web.address import Address
from sparetime.web.auth.exposure import Exposure
from sparetime.web.auth.lockout import Lockout
from sparetime.web.auth.logins import LINK_SECONDS, SESSION_SECONDS, Logins, login_link
from sparetime.web.http.guard import MAX_BODY_BYTES
from sparetime.web.server import assemble
from tests.support.browser import chromium
from tests.support.served import Served, messages
from tests.web.mounted import filled, operations


@pytest.fixture
def visitor(served):
    with served.client() as client:
        yield client


@pytest.fixture
def other_port():
    """An empty page on another loopback port, which is the same site and so shares cookies."""

    class Blank(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Blank) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


async def routes_of_the_server(queue):
    """With those that other parts attach, whether the OpenAPI description has them or not."""
    site = assemble(queue, Wakeup(), Address("http://127.0.0.1:1", "token"), Exposure())
    over_http = (
        each for each in iter_route_contexts(site.app.routes) if isinstance(each.original_route, Route)
    )
    return {
        (method, route.path)
        for route in over_http
        for method in route.methods or ["POST"]
        if method != "HEAD"
    }


def test_every_route_refuses_a_caller_with_no_login(served, visitor, world):
    routes = asyncio.run(routes_of_the_server(world.core))
    assert routes > {*operations(), ("GET", "/api/openapi.json"), ("POST", "/mcp")}
    routes -= {("GET", "/"), ("GET", "/health"), ("GET", "/login"), ("POST", "/login"), ("POST", "/logout")}
    cookie = served.client().get(served.link).headers["set-cookie"].partition("=")[0]
    for headers in (
        {},
        {"Authorization": "Bearer wrong", "Cookie": f"{cookie}=x"},
        {"Cookie": f"{cookie}=x"},
    ):
        for method, path in routes:
            reply = visitor.request(method, filled(path, 1), headers=headers, content="{not json")
            assert reply.status_code == 401, path
    assert [visitor.get(path).status_code for path in ("/docs", "/redoc", "/openapi.json")] == [404] * 3


def test_the_link_logs_in_and_logging_out_ends_the_session_and_its_stream(served, visitor):
    assert "set-cookie" not in visitor.get(served.link[:-1] + "x").headers
    reply = visitor.get(served.link)
    cookie = reply.headers["set-cookie"]
    assert (reply.headers["location"], "HttpOnly" in cookie, "SameSite=strict" in cookie) == ("/", True, True)
    assert served.token not in served.link + cookie

    with visitor.stream("GET", "/api/stream") as stream:
        news = messages(stream.iter_lines())
        next(news)
        visitor.post("/logout")
        served.add(served.world.folder())
        assert list(news) == []
    assert visitor.get("/api/status", headers={"Cookie": cookie.partition(";")[0]}).status_code == 401


def test_other_names_and_origins_are_refused_whatever_they_carry(served, visitor):
    visitor.post("/login", json={"password": served.token})
    own, near = served.url, f"http://127.0.0.1:{served.port + 1}"
    cases = [
        ({"Origin": own, "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": f"localhost:{served.port}"}, 200),
        ({"Host": f"[::1]:{served.port}"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Origin": near}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 401),
    ]
    cookie = "; ".join(f"{name}={value}" for name, value in visitor.cookies.items())
    for headers, status in cases:
        assert visitor.get("/api/status", headers={"Cookie": cookie, **headers}).status_code == status, (
            headers
        )
    assert served.http.post("/api/pause", headers={"Origin": near}).status_code == 403


def test_in_a_browser_a_page_on_another_port_cannot_act_read_or_frame(served, other_port):
    with chromium() as browser:
        page = browser.new_page()
        page.goto(served.link)
        assert page.evaluate("fetch('/api/status').then(reply => reply.status)") == 200
        page.goto(other_port)
        attempts = """async (api) => {
            const tried = (path, options) => fetch(api + path, {credentials: "include", ...options})
                .then(reply => reply.text(), () => "blocked");
            const frame = Object.assign(document.createElement("iframe"), {src: api + "/"});
            await new Promise(loaded => { frame.onload = loaded; document.body.append(frame); });
            return [await tried("/api/pause", {method: "POST", mode: "no-cors"}), await tried("/api/tasks")];
        }"""
        assert page.evaluate(attempts, served.url) == ["blocked", "blocked"]
        assert not page.frames[1].url.startswith(served.url)
    assert served.get("/api/status")["holds"] == []


def test_the_dashboards_files_come_with_a_strict_policy_an_etag_and_gzip(served, visitor):
    index = visitor.get("/")
    policy = index.headers["content-security-policy"]
    assert (index.status_code, index.headers["content-type"][:9]) == (200, "text/html")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert visitor.get("/", headers={"If-None-Match": index.headers["etag"]}).status_code == 304
    assert visitor.get("/static/%2e%2e/server.py").status_code == 404
    spec = served.http.get("/api/openapi.json").headers
    assert (spec["content-encoding"], spec["cache-control"]) == ("gzip", "no-store")


def test_a_body_over_the_limit_is_refused_before_it_is_read(served, visitor):
    with socket.create_connection(("127.0.0.1", served.port)) as raw:
        raw.sendall(
            b"POST /api/tasks HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
            % (MAX_BODY_BYTES + 1)
        )
        assert raw.recv(12) == b"HTTP/1.1 413"
    chunked = served.http.post("/api/tasks", content=(b" " * 1_000_000 for _ in range(33)))
    assert (chunked.status_code, "32 MB" in chunked.json()["detail"]) == (413, True)
    assert visitor.post("/login", json={"password": "x" * 100_000}).status_code == 413


def test_other_machines_need_a_password(world):
    assert "SPARETIME_PASSWORD" in world.cli("serve", "--host", "0.0.0.0", "--port", 0, code=2).stderr


def test_the_password_logs_in_across_a_restart_and_guessing_is_locked_out(world):
    world.env |= {"QUEUE_WORKER_PASSWORD": "open sésame", "SPARETIME_ALLOWED_HOSTS": "laptop.tail.example"}
    proxied = {
        "Host": "laptop.tail.example",
        "Origin": "https://laptop.tail.example",
        "X-Forwarded-Proto": "https",
    }
    with Served(world) as served, served.client() as visitor:

        def log_in(password, **headers):
            return visitor.post("/login", json={"password": password}, headers=headers)

        assert "Secure" in log_in("open sésame", **proxied).headers["set-cookie"]
        visitor.cookies.clear()
        assert log_in("open sésame", Host="rebound.example").status_code == 403
        assert log_in("open sésame").json() == {"ok": True}
        served.kill()
        served.restart()
        assert visitor.get("/api/status").status_code == 200
        assert served.get("/api/status")

        assert [log_in("guess").json()["detail"][-2] for _ in range(5)] == list("43210")
        locked = log_in("open sésame")
        assert (locked.status_code, int(locked.headers["retry-after"]) > 500) == (429, True)
        assert log_in(served.token).status_code == 200
        served.kill()
    assert "No server is running" in world.cli("token", code=1).stderr


def test_many_addresses_together_are_locked_out_too_for_a_while(clock):
    lockout = Lockout(clock)
    for number in range(50):
        assert not lockout.seconds_left(f"address {number}")
        lockout.miss(f"address {number}")
    assert lockout.seconds_left("a new one") == 600
    clock.now += 600
    assert (lockout.seconds_left("a new one"), lockout.tries_left("address 1")) == (0, 5)


def test_links_and_sessions_expire_and_a_new_password_ends_sessions(tmp_path, clock):
    server = Address("http://localhost", "token", "key")
    logins = Logins(tmp_path / "logins", server, "old", clock)
    code, unused = (login_link(server, clock.now).partition("=")[2] for _ in range(2))
    session = logins.open_session()
    assert session not in (tmp_path / "logins").read_text()
    assert not Logins(tmp_path / "logins", server, "new", clock).is_session(session)
    assert [logins.use_link(each) for each in (f"9{code}", code, code)] == ["expired", None, "used"]
    assert logins.is_session(session)
    clock.now += LINK_SECONDS
    assert (logins.use_link(unused), logins.is_session(session)) == ("expired", True)
    clock.now += SESSION_SECONDS
    assert not logins.is_session(session)


def test_a_link_works_once_and_not_after_a_password_is_set(world):
    def visit(link, visitor=None):
        reply = (visitor or served.client()).get(link)
        return reply.headers["location"], "set-cookie" in reply.headers

    with Served(world) as served, served.client() as owner:
        link, unused = served.printed_link, world.cli("token", "--link").stdout.strip()
        assert visit(link, owner) == ("/", True)
        assert visit(link, owner) == ("/", False)  # they are logged in, so there is nothing to tell
        assert visit(link) == ("/?link=used", False)
        owner.post("/logout")
        assert visit(link, owner) == ("/?link=used", False)

        served.stop()
        world.env["SPARETIME_PASSWORD"] = "a long enough password"
        served.start()
        assert visit(link) == visit(unused) == ("/?link=expired", False)
