"""The main flow as a phone or a second machine meets it: Firefox, through an HTTPS proxy, on PostgreSQL."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.world import call, git, report, script, until
from tests.ui.dashboard import ZONE, serving, shell_writes
from tests.ui.firefox import firefox

PASSWORD = "a long phrase for the test"
# Nothing but the Host and the scheme is set, so it buffers replies unless told not to.
NGINX = """
daemon off; master_process off; pid {root}/nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path {root}; proxy_temp_path {root};
    fastcgi_temp_path {root}; uwsgi_temp_path {root}; scgi_temp_path {root};
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate {root}/proxy.pem; ssl_certificate_key {root}/proxy.pem;
        location / {{
            proxy_pass {upstream};
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Proto $scheme;
        }}
    }}
}}"""


@contextmanager
def https_proxy(root, upstream):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    pem = root / "proxy.pem"
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    subprocess.run([*certify.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    (root / "nginx.conf").write_text(NGINX.format(root=root, port=port, upstream=upstream))
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-e", "stderr", "-c", root / "nginx.conf"]) as proxy:
        try:
            until((root / "nginx.pid").exists)
            yield f"https://localhost:{port}"
        finally:
            proxy.kill()


def test_a_task_is_added_answered_commented_on_and_merged(tmp_path, cluster):
    def prepare(world):
        world.env |= {"SPARETIME_DATABASE_URL": cluster.new_database(), "SPARETIME_PASSWORD": PASSWORD}

    with (
        serving(tmp_path, prepare) as served,
        https_proxy(served.world.folder("proxy"), served.url) as url,
        firefox(served.world.folder("firefox"), ZONE) as browser,
    ):
        shop, find, press = served.world.repo(), browser.find, browser.press
        browser.call("Navigate", url=url)
        browser.type("[name=password]", PASSWORD)
        press("Log in")
        find(".connection", "Live")
        assert [cookie["secure"] for cookie in browser.call("GetCookies")] == [True]

        options = [{"label": name, "description": name} for name in ("Yes", "No")]
        question = {"question": "Go on?", "header": "Go", "multiSelect": False, "options": options}
        steps = call("AskUserQuestion", questions=[question]), shell_writes({"vat.py": "rate = 19\n"})
        press("New task")
        browser.type("dialog textarea", script(*steps, report("Set.")))
        browser.type("dialog [list]", str(shop))
        browser.click("dialog [value=now]")
        press("Add task")
        press("Yes")
        press("Answer")

        press("Review 1 change")
        find(".code-line .is-value", "19")
        browser.click("button.gutter")
        browser.type(".comment textarea", "It is 21.")
        browser.type(".composer textarea", script(shell_writes({"vat.py": "rate = 21\n"}), report("Now.")))
        press("Send 1 comment")
        find(".code-line.removed .edited", "19")

        press("Merge")
        find(".row .state", "Merged")
        assert git(shop, "show", "main:vat.py") == "rate = 21"
