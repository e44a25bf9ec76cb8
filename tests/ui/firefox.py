"""Debian's own Firefox, driven through its Marionette port.

Playwright needs a Firefox build of its own, and Mozilla's Python client does not import on Python 3.13.
"""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.world import until

# It takes a free port, and looks up no name, so it reaches loopback only.
PREFERENCES = 'user_pref("marionette.port", 0);\nuser_pref("network.dns.disabled", true);\n'
FIND = """return [...document.querySelectorAll(arguments[0])]
    .find((each) => !each.ariaDisabled && each.textContent.includes(arguments[1]))"""


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._read()  # its greeting

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        assert not error, error
        return result

    def find(self, selector, text=""):
        """Waits for an element that has this text and can be pressed."""
        found = until(lambda: self.call("ExecuteScript", script=FIND, args=[selector, text])["value"])
        (id,) = found.values()
        return id

    def click(self, selector, text=""):
        self.call("ElementClick", id=self.find(selector, text))

    def press(self, text):
        self.click("button:enabled", text)

    def type(self, selector, text):
        self.call("ElementSendKeys", id=self.find(selector), text=text)

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))


@contextmanager
def firefox(home, zone):
    (home / "user.js").write_text(PREFERENCES)
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", home]
    port = home / "MarionetteActivePort"
    with subprocess.Popen(command, env={"HOME": str(home), "PATH": "/usr/bin:/bin", "TZ": zone}) as process:
        try:
            address = "127.0.0.1", int(until(lambda: port.exists() and port.read_text()))
            with socket.create_connection(address) as connection, connection.makefile("rwb") as stream:
                browser = Firefox(stream)
                browser.call("NewSession", acceptInsecureCerts=True)
                yield browser
        finally:
            process.kill()
