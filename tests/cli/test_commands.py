"""The command line with no runner: queue-worker's contract, bad input, and how things print."""

import json
import re
import subprocess
import sys
from pathlib import Path
from uuid import UUID

import pytest

from benchmarks.fill import fill
from sparetime import __version__
from sparetime.cli import commands
from sparetime.cli.output import LONG_LIST
from sparetime.cli.parser import parse
from sparetime.ids import new_uuid
from sparetime.queue.drafts import Draft
from tests.support.world import SPARETIME, until


def test_a_task_done_by_hand_prints_what_queue_worker_did(any_world):
    world, shop = any_world, any_world.folder("shop")
    assert world.cli("ls").stdout == "Queue is empty.\n"
    assert world.cli("next", code=1).stdout == "No tasks ready.\n"
    assert world.cli("next", "--json-out", code=1).stdout == "null\n"

    added = world.cli(
        "add", "shop", "Check signup", "-l", "observer", "-p", 2, "--tag", "api, ui", "--max-minutes", 5
    )
    assert added.stdout == f"Added task 1\n  level: observer  |  priority: 2  |  dir: {shop}\n"
    assert "sparetime run" in added.stderr
    peeked = json.loads(world.cli("next", "--json-out").stdout)
    expected = {"id": "1", "dir": str(shop), "level": "observer", "priority": 2, "prompt": "Check signup"}
    expected |= {"depends_on": [], "dry_run": False, "tags": ["api", "ui"], "budget": {"max_minutes": 5}}
    assert peeked.items() >= expected.items()
    assert re.findall(r"^\S+:", world.cli("next").stdout, re.M) == [
        "ID:",
        "Dir:",
        "Level:",
        "Priority:",
        "Dry-run:",
        "Prompt:",
    ]

    assert world.cli("done", 1, code=1).stderr.startswith("Error: Task 1 not found in running/")
    assert world.cli("begin", 1).stdout == "Started 1\n"
    assert world.cli("fail", 1).stdout == "Failed 1: Failed\n"
    assert world.cli("retry", 1).stdout == "Moved 1 -> pending/\n"
    world.cli("begin", 1)
    stalled = world.cli("stall", 1, "--reason", "checkpoint", "--detail", "Which {port}?")
    assert stalled.stdout == "Stalled 1: [checkpoint] Which {port}?\n"

    header, dashes, row = world.cli("ls", "--status", "unfinished").stdout.splitlines()
    assert (header.split(), dashes) == (["ID", "STATUS", "LEVEL", "PRI", "DIR", "NOTE"], "-" * 100)
    assert row.startswith(
        f"{'1':36}  {'unfinished':12}  {'observer':12}  {'2':5}  {str(shop)[-23:]:25}  checkpoint"
    )
    counts = [
        "  pending      0",
        "  running      0",
        "  done         0",
        "  unfinished   1",
        "  failed       0",
    ]
    assert world.cli("status").stdout.splitlines()[:5] == counts

    world.cli("answer", 1, "8080")
    world.cli("begin", 1)
    assert world.cli("done", 1).stdout == "Completed 1\n"
    assert "not found in unfinished/ or failed/" in world.cli("retry", 1, code=1).stderr
    assert re.match(
        r"\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\] \[INFO\] \[task:1\] ", world.cli("logs", "--task", 1).stdout
    )
    assert world.cli("logs", "--date", "2020-01-02").stdout == "No log for 2020-01-02\n"

    world.cli("remove", 1, stdin="n\n", code=1)
    assert world.cli("remove", 1, stdin="y\n").stdout == "Removed 1 (was in done/)\n"
    assert world.cli("context", 1, code=1).stderr.startswith("Error: Task 1 not found")


def test_init_context_and_compile(world):
    shop = world.repo(files={"CLAUDE.md": "My own notes.\n"})
    assert "  created: AGENT.md" in world.cli("init", shop).stdout
    (shop / ".agent/CONTEXT.md").write_text("A shop for kites.\n")
    assert "  exists (skipping): CONTEXT.md" in world.cli("init", shop).stdout

    context = world.cli("context", world.add(shop, "Sell more kites", "--allow", "net_full")).stdout
    assert "A shop for kites." in context
    assert context.endswith("Sell more kites\n")
    assert "net_full" in context.partition("### Not allowed")[0]

    for _ in range(2):
        assert (
            world.cli("compile", shop, "-l", "observer").stdout == f"CLAUDE.md written to {shop}/CLAUDE.md\n"
        )
    written = (shop / "CLAUDE.md").read_text()
    assert (written.startswith("My own notes.\n"), written.count("A shop for kites.")) == (True, 1)

    world.cli("begin", 1)
    world.cli("done", 1)
    assert json.loads((shop / ".agent/memory/episodic.jsonl").read_text())["status"] == "done"


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["notes", "  "], "", "prompt is empty"),
        (["notes", "-"], "", "prompt is empty"),
        (["notes", "-"], "x" * 10_000_001, "limit of 10 MB"),
        (["notes", "-"], "héllo".encode("latin-1"), "not UTF-8"),
        (["notes", "-"], "hello".encode("utf-16-le"), "not UTF-8"),
        (["nowhere", "work"], "", "'nowhere' does not exist"),
        (["notes", "work", "--level", "wizard"], "", "Unknown level 'wizard'"),
        (["notes", "work", "--allow", "fly"], "", "Unknown capability"),
        (["notes", "work", "--priority", "9"], "", "from 1 to 5"),
        (["notes", "work", "--max-minutes", "soon"], "", "--max-minutes"),
        (["notes", "work", "--max-usd", "nan"], "", "max_usd"),
        (["notes", "work", "--due", "tomorow"], "", "tomorow"),
        (["notes", "work", "--every", "blue moon"], "", "blue moon"),
        (["notes", "work", "--depends-on", "7"], "", "no such task"),
        (["notes", "work", "--session-id", "cse_1"], "", "UUID"),
        (["notes", "work", "--model=--dangerous"], "", "model must be"),
        (["notes", "work", "--base", "main"], "", "git repository"),
        (["notes"], "", "PROMPT"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_bad_input_gets_one_line_and_stores_nothing(world, arguments, stdin, cause):
    world.folder()
    (line,) = world.cli("add", *arguments, stdin=stdin, code=2).stderr.splitlines()
    assert cause in line
    assert world.store.history.since(0) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("slots = ", "config.toml"),
        ("slot = 2", "Did you mean slots?"),
        ('slots = "two"', "whole number"),
        ("reserve = 0.2", "write 20"),
        ('hours = "nights"', "22:00-07:00"),
        ('[levels.mine]\nadd = ["fly"]', "Unknown capability"),
    ],
)
def test_a_broken_config_names_its_cause(world, text, cause):
    world.configure(text)
    (line,) = world.cli("add", world.folder(), "work", code=2).stderr.splitlines()
    assert cause in line


def test_a_config_saved_on_windows_reads_like_a_clean_one(world):
    text = '\ufeffSlots = 3\r\n\r\nPolicy = "Last-Hour"\r\n'
    text += '[levels.Tester]\r\nExtends = "Observer"\r\nadd = "run_shell"\r\n'
    (world.data / "config.toml").write_bytes(text.encode())
    assert world.json("add", world.folder(), "work", "--level", "tester")["level"] == "tester"
    assert (world.core.machine.config.slots, world.core.machine.config.policy) == (3, "last-hour")


def test_a_due_time_is_echoed_and_edit_start_and_archive_work(world):
    assert re.search(
        r"due: \w+ \d+ \w+ \d\d:\d\d \(in 2h\)",
        world.cli("add", world.folder(), "work", "--due", "in 2h").stdout,
    )
    edited = world.json("edit", 1, "--title", "Better", "--due", "", "--manual")
    assert (edited["title"], edited["due_at"]) == ("Better", None)
    assert "sparetime start 1" in edited["waiting_for"]
    assert world.json("start", 1)["start"] == "now"
    assert world.json("archive", 1)["state"] == "cancelled"
    assert (world.json("ls"), len(world.json("ls", "--archived"))) == ([], 1)
    world.cli("unarchive", 1)
    required = (
        "id uuid state reason waiting_for title prompt dir level priority branch session_id result cost_usd"
    )
    assert world.json("ls")[0].keys() >= set(required.split()) <= world.json("show", 1).keys()


def test_a_terminal_gets_a_table_that_fits_and_no_one_elses_escape_codes(world):
    world.add(world.folder(), "\x1b]0;owned\x07\x1b[2J " + "long " * 60)
    screen = world.terminal("ls", columns=70)
    assert "\x1b[34mpending" in screen
    assert max(map(len, re.sub(r"\x1b\[\d+m", "", screen).splitlines())) <= 70
    for printed in (screen, world.terminal("show", 1), world.cli("logs").stdout):
        assert "\x1b[2J" not in printed
        assert "\x07" not in printed
    assert "\x1b" not in world.cli("ls").stdout


def test_ls_pages_unless_asked_for_all(world):
    for _ in range(51):
        world.core.intake.add(Draft(str(world.folder()), "work"))
    assert (len(world.json("ls")), len(world.json("ls", "--all"))) == (50, 51)
    assert "--all" in world.cli("ls").stderr


def test_logs_follow_and_wait_end_with_the_task(world):
    world.cli("begin", world.add(world.folder(), "work"))
    following, waiting = world.start("logs", 1, "--follow"), world.start("wait", 1)
    until(lambda: "running" in following.log.read_text())
    world.cli("fail", 1, "--detail", "Out of ideas")
    assert (following.wait(30), waiting.wait(30)) == (0, 1)
    assert "Out of ideas" in following.log.read_text()


def test_the_digest_tells_each_thing_once_but_keeps_showing_what_needs_you(world):
    world.stub("open('made', 'w').write('1\\n2\\n'); succeed()")
    world.do(world.repo(), "Make it")
    world.cli("begin", world.add(world.folder(), "Decide"))
    world.cli("stall", 2, "--reason", "checkpoint", "--detail", "Red or blue?")
    first, second = (world.cli("digest").stdout for _ in range(2))
    assert re.search(
        r"Needs you \(1\).*Red or blue\?.*Done \(1\).*Make it  \(not checked; 1 file changed, \+2",
        first,
        re.S,
    )
    assert ("Red or blue?" in second, "Make it" in second) == (True, False)


def test_the_service_carries_the_path_and_no_login(world):
    world.program("systemctl", 'echo "$@" >> ~/systemctl; echo active')
    world.program("loginctl", "echo yes")
    path = Path(world.json("service", "install")["file"])
    assert world.env["PATH"] in path.read_text()
    assert "scripted" not in path.read_text()
    world.cli("service", "uninstall")
    assert not path.exists()


def test_every_command_has_help_and_typos_get_a_hint(world):
    assert world.cli("--version").stdout == f"sparetime {__version__}\n"
    listed = world.cli("--help").stdout
    assert all(f"\n  {name} " in listed and command.summary for name, command in commands().items())
    assert "--depends-on" in world.cli("help", "add").stdout
    assert "Did you mean status?" in world.cli("staus", code=2).stderr


def test_bash_completes_commands_options_and_ids(world):
    world.add(world.folder(), "work")

    def complete(line):
        steps = (
            f'eval "$(sparetime completion bash)"; COMP_LINE="{line}"; COMP_POINT={len(line)}; COMP_TYPE=9; '
        )
        steps += '_python_argcomplete sparetime; echo "${COMPREPLY[@]}"'
        return subprocess.run(
            ["bash", "-c", steps], env=world.env, capture_output=True, text=True
        ).stdout.split()

    assert complete("sparetime mer") == ["merge"]
    assert complete("sparetime add . x --dep") == ["--depends-on"]
    assert complete("sparetime show ") == ["1"]


def test_the_quick_commands_import_nothing_slow(world):
    shop = world.repo()
    for arguments in (["add", shop, "work"], ["ls"], ["next"], ["show", "1"]):
        command = [sys.executable, "-X", "importtime", SPARETIME, *arguments]
        imported = subprocess.run(command, env=world.env, capture_output=True, text=True, check=True).stderr
        slow = "claude_agent_sdk|dbos|pydantic|asyncio|dataclasses|subprocess|yaml|argparse|uuid"
        assert not re.findall(rf"\| +({slow})$", imported, re.M)


def test_a_line_of_plain_words_and_flags_means_what_the_parser_would_make_of_it():
    matched = set()
    for name, command in commands().items():
        flags = [name for each in command.arguments if each.is_flag for name in each.names]
        for plain in ([], ["5"], ["a b", ""], ["1", "2", "3"]):
            for words in (plain, plain + flags, *([flag, *plain] for flag in flags)):
                if (arguments := command.match(words)) is not None:
                    assert arguments == parse(name, command, words), words
                    matched.add((name, *words))
    assert matched >= {("add", "--now", "a b", ""), ("ls", "--all"), ("next",), ("show", "5")}


def test_commands_with_no_runner_leave_the_whole_queue_in_its_one_file(world):
    """A log that nobody folds in is read again by every command, and grows with each."""
    for prompt in ("one", "two"):
        world.cli("add", world.folder(), prompt)
        assert [path.name for path in world.data.glob("sparetime.db*")] == ["sparetime.db"]


def test_a_tasks_uuid_is_a_random_one_in_the_usual_spelling():
    made = {new_uuid() for _ in range(200)}
    assert len(made) == 200
    assert all(str(UUID(each, version=4)) == each for each in made)


def test_a_long_list_as_json_has_the_same_rows_as_a_short_one(world):
    fill(world.core, LONG_LIST + 1)
    every, some = world.json("ls", "--all"), world.json("ls")
    by_id = {row["id"]: row for row in every}
    assert len(by_id) == LONG_LIST + 1
    assert [by_id[row["id"]] for row in some] == some


def test_an_argument_past_its_limit_is_refused_by_name(world):
    for option, value, words in (
        ("--base", "x" * 10_001, "'base' has 10,001 characters, and the limit is 10,000"),
        ("--retries", 10**30, "'retries' is too large"),
    ):
        assert words in world.cli("add", world.folder(), "Work", option, value, code=2).stderr
    assert world.json("ls") == []
