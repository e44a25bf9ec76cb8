"""The API's routes on a real port in this process, with no runner, for a caller that the test chooses."""

import asyncio
import json
import re
import threading
from contextlib import contextmanager
from functools import cache

from fastapi import FastAPI
from pydantic import TypeAdapter

from sparetime.web import api
from sparetime.web.http.guard import Guard
from sparetime.web.http.ports import Port, bind
from sparetime.web.http.store_wakeup import store_wakeup
from tests.support.served import Api

ROUTES = [route for router in api.EVERYTHING for route in router.routes]
adapter = cache(TypeAdapter)


class Mounted(Api):
    """One app for many tests: set `caller`, and `app.state.wakeup` if the queue changes."""

    def __init__(self):
        self.caller, self.app, bound = None, FastAPI(openapi_url=None), bind("127.0.0.1", 0)
        api.mount(self.app, None, lambda _: self.caller)
        self.url = f"http://127.0.0.1:{bound.getsockname()[1]}"
        self.http = self.client(event_hooks={"response": [hold_to_its_model]})
        self._port, self._loop = Port(Guard(self.app), bound), asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=(self._port.open(),))
        self._thread.start()

    @contextmanager
    def on(self, queue):
        with store_wakeup(queue.store.db) as self.app.state.wakeup:
            self.caller, self.queue = api.Caller(queue), queue
            yield self

    def close(self):
        self.http.close()
        self._loop.call_soon_threadsafe(self._port.close)
        self._thread.join()
        self._loop.close()


def hold_to_its_model(reply):
    """Every reply that a test gets must be exactly what the OpenAPI description says."""
    path = reply.request.url.path
    for route in ROUTES if reply.is_success else ():
        if reply.request.method in route.methods and route.path_regex.match(path) and route.response_model:
            adapter(route.response_model).validate_python(json.loads(reply.read()), strict=True)


def operations():
    """Every method and path in the description."""
    paths = api.specification()["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


def filled(path, id):
    return re.sub(r"\{\w+\}", str(id), path)
