"""Pages, filters, counts, menus and the calendar."""

import random
from collections import Counter

from benchmarks.fill import fill, project
from sparetime.capacity.windows import DAY, five_hour, week
from sparetime.store.tables.task_lists import STATES


def everything(api, limit=7, **filter):
    rows, after = [], ""
    while after is not None:
        page = api.get("/api/tasks", limit=limit, after=after, **filter)
        rows, after = rows + page["tasks"], page["next"]
    return rows


def ids(rows):
    return [int(row["id"]) for row in rows]


def test_any_mix_of_filters_pages_through_exactly_its_tasks_and_the_counts_agree(api):
    queue, rng = api.queue, random.Random(5)
    fill(queue, 200)
    with queue.store.write():
        for mark in ("archived", "quarantined", "terminal", "files_changed"):
            for id in rng.sample(range(1, 200), 50):
                queue.store.tasks.update(id, **{mark: 1})
    tasks, folder = [queue.store.tasks.get(id) for id in range(200, 0, -1)], project(queue, 1)
    options = [
        ("state", ["pending"], lambda task: task.state == "pending"),
        ("state", ["done", "failed"], lambda task: task.state in ("done", "failed")),
        ("project", f"{folder}/", lambda task: task.dir == str(folder)),  # and not project-10
        ("project", str(folder.parent), lambda task: True),
        ("agent", "research", lambda task: task.agent == "research"),
        ("agent", "-", lambda task: not task.agent),
        ("type", "fix", lambda task: task.type == "fix"),
        ("tag", "API", lambda task: task.tags == "api"),
        ("text", "THE cart", lambda task: "cart" in task.title),
        (
            "needs",
            "review",
            lambda task: task.workspace.files_changed and task.state in ("done", "failed", "unfinished"),
        ),
        ("quarantined", "true", lambda task: task.quarantined),
        ("quarantined", "false", lambda task: not task.quarantined),
        ("archived", "true", lambda task: task.archived),
        ("archived", "any", lambda task: True),
        ("terminal", "true", lambda task: task.terminal),
        ("terminal", "any", lambda task: True),
    ]
    usual = [
        ("archived", "false", lambda task: not task.archived),
        ("terminal", "false", lambda task: not task.terminal),
    ]
    for mix in [[option] for option in options] + [rng.sample(options, 3) for _ in range(20)]:
        chosen = {name: (value, test) for name, value, test in usual + mix}
        filter = {name: value for name, (value, _) in chosen.items()}
        wanted = [task for task in tasks if all(test(task) for _, test in chosen.values())]
        line = sorted(
            (task for task in wanted if task.state == "pending"), key=lambda task: (task.priority, task.id)
        )
        limit = len(wanted) // 3 + 1

        assert ids(everything(api, limit, **filter)) == [task.id for task in wanted], filter
        assert ids(everything(api, limit, order="queue", **filter)) == [task.id for task in line], filter
        assert api.get("/api/counts", **filter) == dict.fromkeys(STATES, 0) | Counter(
            task.state for task in wanted
        )


def test_the_line_can_be_reordered_and_its_paging_outlives_the_last_row(api, notes):
    for _ in range(4):
        api.add(notes)
    api.post("/api/tasks/4/reorder")
    api.post("/api/tasks/3/reorder", {"before": "1"})
    first = api.get("/api/tasks", order="queue", limit=2)
    api.call("DELETE", "/api/tasks/3")
    assert ids(first["tasks"]) == [4, 3]
    assert ids(api.get("/api/tasks", order="queue", after=first["next"])["tasks"]) == [1, 2]


def test_search_takes_its_words_as_text_in_any_case(api, notes):
    for prompt in ("Éclair menu", "100% of a_b", "1000 of axb", "it's; --"):
        api.add(notes, prompt)
    found = {text: ids(everything(api, text=text)) for text in ("éclair", "ÉCLAIR", "100%", "a_b", "'s; --")}
    assert found == {"éclair": [1], "ÉCLAIR": [1], "100%": [2], "a_b": [2], "'s; --": [4]}


def test_a_row_has_its_open_ask_and_only_the_start_of_a_long_prompt(api, notes):
    api.add(notes, "x" * 5000)
    api.add(notes)
    api.post("/api/tasks/1/begin")
    api.post("/api/tasks/1/stall", {"reason": "checkpoint", "detail": "Which one?\nSay."})
    (row,) = everything(api, needs="answer")
    assert (row["ask"]["kind"], row["ask"]["summary"], len(row["prompt"])) == ("question", "Which one?", 300)


def test_the_menus_offer_each_value_once(api):
    fill(api.queue, 100)
    choices = api.get("/api/choices")
    assert len(choices["projects"]) == 20
    assert (choices["agents"], choices["types"]) == (["developer", "research"], ["build", "fix"])
    assert choices["tags"] == ["api", "docs", "ui"]
    assert all(set(level["capabilities"]) < set(choices["capabilities"]) for level in choices["levels"])


def test_the_calendar_has_due_tasks_their_repeats_and_the_resets(api, notes, clock):
    api.add(notes, "Once", due=clock.now + 60)
    api.add(notes, "Far off", due=clock.now + 30 * DAY)
    api.add(notes, "Daily", every="daily at 9", tags=["chore"])
    api.queue.capacity.readings().record(
        "test", [five_hour(0.2, clock.now + 900), week(0.4, clock.now + DAY)]
    )
    span = {"start": clock.now, "end": clock.now + 10 * DAY}

    found = api.get("/api/calendar", **span)["occurrences"]
    assert [each["at"] for each in found] == sorted(each["at"] for each in found)
    assert Counter((each["kind"], each["task_id"]) for each in found) == {
        ("due", "1"): 1,
        ("due", "3"): 1,
        ("repeat", "3"): 9,
        ("five_hour_reset", None): 1,
        ("seven_day_reset", None): 2,
    }
    assert "1" not in {
        each["task_id"] for each in api.get("/api/calendar", tag="chore", **span)["occurrences"]
    }
    fill(api.queue, 2000, state="pending", due_at=clock.now + DAY)
    assert api.get("/api/calendar", **span)["truncated"]
