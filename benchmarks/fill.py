"""Fills a queue with a believable history, far faster than adding tasks one by one could."""

import random

VERBS = ("Validate", "Refactor", "Document", "Speed up", "Test", "Simplify", "Migrate", "Log")
THINGS = ("signup input", "the cart total", "order export", "search ranking", "the retry loop", "invoices")
STATES = ("done",) * 14 + ("pending",) * 3 + ("failed", "unfinished", "cancelled")
PROJECTS = 20
BATCH = 400


def project(queue, number):
    """The folder of one of the twenty projects. Each has a twentieth of the tasks."""
    return queue.machine.home.data.parent / "projects" / f"project-{number}"


def fill(queue, count, seed=0, **fixed):
    """Adds `count` tasks. Pending ones wait for Start, so a runner leaves them be; `fixed` sets columns."""
    rng, now = random.Random(seed), queue.now()
    for number in range(PROJECTS):
        project(queue, number).mkdir(parents=True, exist_ok=True)
    for start in range(0, count, BATCH):
        ages = range(count - start, max(0, count - start - BATCH), -1)
        tasks = [_task(queue, rng, age, now - 60 * age, fixed) for age in ages]
        with queue.store.write():
            first = queue.store.tasks.insert_all(None, tasks)[0]
            queue.store.db.rows("UPDATE tasks SET position = id WHERE id >= :first", first=first)
            queue.store.db.rows(
                "INSERT INTO events (task_id, at, actor, kind, state, note)"
                " SELECT id, created_at, 'operator', 'add', state, title"
                " FROM tasks WHERE id >= :first ORDER BY id",
                first=first,
            )
    if queue.store.db.shared:
        queue.store.db.rows("ANALYZE")


def _task(queue, rng, age, at, fixed):
    state, title = fixed.get("state") or rng.choice(STATES), f"{rng.choice(VERBS)} {rng.choice(THINGS)}"
    folder, ran = str(project(queue, age % PROJECTS)), state != "pending"
    return {
        "state": state,
        "stop_reason": "uncertain" if state == "unfinished" else None,
        "title": title,
        "prompt": f"{title}. Keep the public interface as it is, and add a test for each case.",
        "result": f"{title}: done, with tests." if state == "done" else None,
        "dir": folder,
        "folder": folder,
        "host": queue.machine.host,
        "priority": rng.choice((1, 2, 3, 3, 3, 3, 4, 5)),
        "start": "spare" if ran else "manual",
        "position": 0,
        "level": "craftsman",
        "mode": "auto",
        "max_minutes": 120,
        "tags": rng.choice(("", "", "api", "ui", "docs")),
        "agent": rng.choice((None, None, "developer", "research")),
        "type": rng.choice((None, None, "fix", "build")),
        "tokens": rng.randrange(200_000) * ran,
        "cost_usd": round(rng.random(), 4) * ran,
        "created_at": at,
        "updated_at": at,
        "started_at": at + 1 if ran else None,
        "finished_at": at + 30 if state in ("done", "failed", "cancelled") else None,
        **fixed,
    }
