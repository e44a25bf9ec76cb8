"""The plugin's WebSocket. It cannot carry a secret, so it only says that tasks have changed."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from fastapi import FastAPI, WebSocket, WebSocketDisconnect
from starlette.concurrency import run_in_threadpool

from sparetime import __version__
from sparetime.agent_tasks import projection
from sparetime.errors import StoreDown
from sparetime.model.handoff import Document
from sparetime.store.store import Store
from sparetime.store.tables.agent_lists import AgentLists, Selection
from sparetime.wakeup import Wakeup

CLOUDCLI = ("http://localhost:3001", "http://127.0.0.1:3001")
# The first change goes out at once. Those that follow it within this time share one notice.
REST_SECONDS = 0.1


def allowed_origins(env: Mapping[str, str]) -> set[str]:
    return {*CLOUDCLI, env.get("CLOUDCLI_ORIGIN", "").strip().rstrip("/")} - {""}


class Notices:
    def __init__(self, store: Store, wakeup: Wakeup) -> None:
        self._store = store
        self._wakeup = wakeup

    def add_to(self, app: FastAPI, *paths: str) -> None:
        for path in paths:
            app.router.add_websocket_route(path, self._serve)

    async def _serve(self, socket: WebSocket) -> None:
        await socket.accept()
        speaking = asyncio.create_task(self._speak(socket))
        try:
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
        finally:
            speaking.cancel()
            await asyncio.gather(speaking, return_exceptions=True)

    async def _speak(self, socket: WebSocket) -> None:
        with self._wakeup.subscribe() as woken, suppress(WebSocketDisconnect):
            try:
                cursor = await run_in_threadpool(self._store.history.cursor)
                await socket.send_json({"type": "connected", "version": __version__})
                while await woken.wait():
                    woken.clear()
                    cursor, notice = await run_in_threadpool(self._news, cursor)
                    if notice:
                        await socket.send_json(notice)
                        await asyncio.sleep(REST_SECONDS)
            except StoreDown:
                await socket.close(1011, "The store is down.")

    def _news(self, cursor: int) -> tuple[int, Document | None]:
        store = self._store
        if not (latest := store.history.latest_of_a_task(cursor)):
            return cursor, None
        task = store.tasks.find(latest.task_id or 0)
        changed = projection.file_name(projection.project(store, task)) if task else None
        return latest.id, {
            "type": "tasks",
            "count": AgentLists(store.db).count(Selection()),
            "changed": changed,
        }
