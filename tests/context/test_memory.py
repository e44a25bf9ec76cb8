import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sparetime.context.compiler import Assignment, compile_context
from sparetime.context.memory import Episode, Report, remember
from sparetime.context.proposals import accept, reject, waiting
from sparetime.errors import Forbidden, Invalid, NotFound
from sparetime.sandbox.levels import LEVELS

NOW = time.mktime((2027, 1, 2, 12, 0, 0, 0, 0, -1))
EPISODE = Episode("7", "Check signup", "done", None, None, 3.5, "craftsman", 900, ("a.py", "b.py"), ("abc1",))
REPORT = Report("done", "Added: the check", ("Prices are cents",), ("Review the wording",))


def finish(dir, episode=EPISODE, report=REPORT, allowed=LEVELS["craftsman"], now=NOW, key="run-1"):
    remember(dir, episode, report, allowed, now, key)


def contents(shop):
    folder = shop / ".agent"
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("marker", "log", "briefing"),
    [
        ("AGENT.md", "memory/episodic.jsonl", "briefings/20270102.md"),
        ("ABOUT.md", "log/tasks.jsonl", "log/2027-01-02.md"),
    ],
)
def test_an_outcome_keeps_to_the_layout_and_reaches_the_next_task(shop, put, marker, log, briefing):
    put(marker)
    finish(shop)
    files = contents(shop)
    assert files.keys() == {marker, log, briefing, "proposed/semantic-20270102-120000.md"}
    expected = {
        "task_id": "7",
        "status": "done",
        "stall_reason": None,
        "duration_minutes": 3.5,
        "tokens_used": 900,
    }
    assert json.loads(files[log]).items() >= expected.items()
    assert files[briefing].endswith(
        "task: 7\nstatus: done\nfiles_changed: a.py, b.py\ncommits: abc1\n\n"
        "## What I did\nAdded: the check\n\n"
        "## What I learned\n- Prices are cents\n\n## Needs your attention\n- Review the wording\n"
    )
    context = compile_context(shop, Assignment("8", "observer", LEVELS["observer"], "Next"), NOW)
    assert "task 7: done | Check signup | Added: the check" in context
    assert "Prices are cents" not in context


def test_a_project_without_the_folder_is_left_alone(shop):
    finish(shop)
    assert [path.name for path in shop.iterdir()] == [".git"]


@pytest.mark.parametrize(
    ("allowed", "report", "written"),
    [
        ({"write_agent_memory"}, REPORT, {"memory"}),
        ({"write_briefing"}, REPORT, {"briefings"}),
        ({"write_agent_proposed"}, REPORT, {"proposed"}),
        (LEVELS["craftsman"], None, {"memory"}),
        (LEVELS["craftsman"], Report("done", "Nothing learned"), {"memory", "briefings"}),
    ],
)
def test_each_record_needs_its_capability_and_something_to_say(shop, allowed, report, written):
    (shop / ".agent").mkdir()
    finish(shop, report=report, allowed=allowed)
    assert {path.name for path in (shop / ".agent").iterdir()} == written


def test_a_failed_check_is_not_briefed_as_done(shop, put):
    put("AGENT.md")
    finish(shop, EPISODE._replace(status="unfinished", stall_reason="check_failed"))
    assert re.search(r"status: stalled.*- check_failed", contents(shop)["briefings/20270102.md"], re.DOTALL)


def test_parallel_tasks_each_keep_their_records_once(shop, put):
    put("AGENT.md")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: finish(shop, EPISODE._replace(task_id=n), key=n), "01234567" * 2))
    files = contents(shop)
    assert sorted(re.findall(r"task: (\d)", files["briefings/20270102.md"])) == list("01234567")
    assert len(files["memory/episodic.jsonl"].splitlines()) == 8
    assert sorted(proposal.task_id for proposal in waiting(shop)) == list("01234567")


def test_a_repeat_days_after_a_crash_writes_only_what_is_missing(shop, put):
    put("AGENT.md")
    finish(shop)
    log = put("memory/episodic.jsonl", '{"ts": "2027-01')
    before = contents(shop)
    finish(shop, now=NOW + 3 * 86400)
    assert contents(shop) == before | {"memory/episodic.jsonl": log.read_text()}
    assert json.loads(log.read_text().splitlines()[1])["task_id"] == "7"


def test_a_repeat_does_not_bring_back_a_rejected_proposal(shop, put):
    put("AGENT.md")
    finish(shop)
    reject(shop, waiting(shop)[0].name)
    finish(shop)
    assert waiting(shop) == []


def test_nothing_is_written_through_a_link_that_leaves_the_folder(shop, put, outside, caplog):
    (shop / "app.py").write_text("code")
    put("memory/procedural.md").with_name("episodic.jsonl").symlink_to(shop / "app.py")
    for name in ("briefings", "proposed"):
        (shop / ".agent" / name).symlink_to(outside)
    finish(shop)
    assert (shop / "app.py").read_text() == "code"
    assert [path.name for path in outside.iterdir()] == ["AGENT.md"]
    assert waiting(shop) == []
    assert caplog.text.count("Not writing") == 3


@pytest.mark.parametrize("memory", ["memory/Semantic.md", "notes.md"])
def test_an_accepted_proposal_joins_the_semantic_memory(shop, put, memory):
    path = put(memory, "# Facts\r\n- Old")
    finish(shop)
    [proposal] = waiting(shop)
    assert proposal[1:] == ("- Prices are cents", "7", NOW)
    accept(shop, proposal.name)
    assert waiting(shop) == []
    put("proposed/by hand.md", "- Prices are cents")
    accept(shop, "by hand.md")
    assert path.read_bytes() == b"# Facts\r\n- Old\r\n\r\n- Prices are cents\r\n"


def test_a_proposal_is_kept_when_the_memory_is_a_link_to_elsewhere(shop, put, outside):
    put("ABOUT.md").with_name("NOTES.md").symlink_to(outside / "AGENT.md")
    put("proposed/a.md", "- Fact")
    with pytest.raises(Forbidden):
        accept(shop, "a.md")
    assert [proposal.name for proposal in waiting(shop)] == ["a.md"]
    assert (outside / "AGENT.md").read_text() == "PRIVATE"


@pytest.mark.parametrize("review", [accept, reject])
@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("../AGENT.md", Invalid),
        ("", Invalid),
        ("a\0.md", Invalid),
        ("gone.md", NotFound),
        ("link.md", NotFound),
    ],
)
def test_only_a_real_proposal_can_be_reviewed(shop, put, review, name, error):
    identity = put("AGENT.md", "mine")
    put("proposed/a.md").with_name("link.md").symlink_to(identity)
    with pytest.raises(error):
        review(shop, name)
    assert identity.read_text() == "mine"
