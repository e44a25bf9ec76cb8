"""A loopback server of the test's own, which keeps what it is sent."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def listening():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.heard.append(
                self.path + self.rfile.read(int(self.headers["content-length"] or 0)).decode()
            )
            self.send_response(200)
            self.end_headers()

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as made:
        made.heard = []
        threading.Thread(target=made.serve_forever, args=(0.02,), daemon=True).start()
        yield made
        made.shutdown()
