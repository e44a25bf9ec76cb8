"""Fuzzes the parsers that we wrote. Each must give a result or a refusal, quickly, whatever it is fed.

pip install atheris
python -m tests.long.fuzz times -max_total_time=60

What it finds becomes a case in that parser's own tests.
"""

import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["sparetime"]):
    from sparetime.agent_tasks.files import agent_files, yaml_text
    from sparetime.backlog.chores.files import read_chore
    from sparetime.backlog.lists import read_list
    from sparetime.claude.transcripts.records import Reader
    from sparetime.claude.transcripts.summary import Summary
    from sparetime.errors import Invalid
    from sparetime.sandbox import commands
    from sparetime.scheduling.due import parse_due, parse_past
    from sparetime.scheduling.repeats import in_words, next_after, parse_every

NOW = 1_799_459_400.0
ZONES = ("UTC", "America/New_York", "Pacific/Kiritimati", "Australia/Lord_Howe")
TIME_WORDS = (
    "0 1 2 5 9 12 15 29 31 60 2027 9999999999 1st 2nd 31st 9am 5pm 6.03 18:30 2027-03-14 t02:30 z +01:00"
    " / - : , . * # l at on in the of and to from past half quarter a next last this every other except end"
    " now today tomorrow tonight night morning noon midnight ago minute hours day days weekday weekend week"
    " weeks month months year years daily monthly mon friday feb march utc europe/paris \u0663 \u00b2 \0"
)
RECORD_KEYS = (
    "type timestamp cwd entrypoint message content text uuid id name input tool_use_id attachment prompt"
    " commandMode subtype compactMetadata customTitle aiTitle totalCostUSD isApiErrorMessage"
)
RECORD_TEXTS = (
    "user assistant text tool_use tool_result custom-title ai-title queued_command prompt compact_boundary"
    " 2027-01-01T00:00:00Z 0001-01-01T00:00:00+23:59 9999-12-31T23:59:59-23:59 /shop \0 \ud83d"
    " <command-name>/x</command-name> <command-message>x</command-message> <bash-input>x</bash-input>"
)
TASK_FILE = (
    b"id: abc\ncreated: 2027-01-01 00:00:00+00:00\nsource_agent: a\ntarget_agent: b\ntask_type: fix\n"
    b"status: approved\nsummary: Fix it\n"
)
YAML_WORDS = (
    "payload result history context_refs completed_at timestamp status ttl_days output << : - [ ] { } , &a *a"
    " ! !!int ~ ~/x '' null 0x_ 1e999 0001-01-01 2027-02-30 1:2:3 = | > ? ---"
)
SHELL_WORDS = (
    "git -C -c push rm stash list find -delete ls cat env xargs if then do A=b /bin/ ; & && | ( ) { } ' \""
    " \\ ` $ < > << <<- <<'E' E 2>&1 2>/dev/null --output= # \n \t"
)
LIST_WORDS = (
    "- * 1. [ ] [] [x] # ## --- === ``` ~~ <!-- --> Done Later: ** #12 \\ ' \" , ; |"
    " \t \r \ufeff \u2610 \u00e9 Fix"
    " prompt title task level priority tags depends_on id status due every in_place max_usd retries tasks"
    " defaults { } &a *a << ! ? > yes no done high 1 2,5 1e999 nan 1/2/2027 rest fits week"
)
SCRATCH = Path(tempfile.mkdtemp()) / "input"


def phrase(given, words, joints=(" ", " ", " ", "")):
    """Known words, with a stray character here and there."""
    known = words.split(" ")
    parts = []
    while given.remaining_bytes():
        word = given.PickValueInList(known) if given.ConsumeIntInRange(0, 15) else given.ConsumeUnicode(2)
        parts += [word, given.PickValueInList(list(joints))]
    return "".join(parts)


def value(given, depth=0):
    kind = given.ConsumeIntInRange(0, 6 if depth < 4 else 3)
    if kind < 3:
        return given.PickValueInList(RECORD_TEXTS.split(" "))
    if kind == 3:
        return given.PickValueInList([None, True, 7, 10**30, 1e308, -1.5, "", " "])
    items = [value(given, depth + 1) for _ in range(given.ConsumeIntInRange(0, 4))]
    return items if kind == 4 else {given.PickValueInList(RECORD_KEYS.split()): item for item in items}


def times(given):
    zone, text = given.PickValueInList(list(ZONES)), phrase(given, TIME_WORDS)
    for parse in (parse_due, parse_past):
        with suppress(Invalid):
            assert -86400 < parse(text, NOW, zone) < 1e11, text


def repeats(given):
    zone, text = given.PickValueInList(list(ZONES)), phrase(given, TIME_WORDS)
    try:
        repeat = parse_every(text, NOW, zone)
    except Invalid:
        return
    assert next_after(repeat, NOW) > NOW, text
    assert in_words(repeat.rule), text
    assert parse_every(repeat.rule, NOW, repeat.zone) == repeat, text


def transcripts(given):
    usual = {"timestamp": "2027-01-01T00:00:00Z", "cwd": "/shop"}
    lines = []
    while given.remaining_bytes():
        said = {"type": given.PickValueInList(["user", "assistant"]), "message": {"content": value(given)}}
        odd = value(given)
        lines.append(json.dumps(usual | said | (odd if isinstance(odd, dict) else {})))
    SCRATCH.write_text("\n".join(lines))
    summary = Summary().take(Reader(str(SCRATCH)))
    assert Summary.load(summary.dump()).count == summary.count
    assert "\0" not in summary.cwd + summary.opening + summary.reply + summary.entrypoint
    assert 0 <= summary.first_at < 1e11
    assert 0 <= summary.last_at < 1e11


def task_files(given):
    text = phrase(given, YAML_WORDS, (" ", ": ", "\n", "\n  ", ""))
    SCRATCH.write_bytes(TASK_FILE + text.encode(errors="surrogatepass"))
    with suppress(Invalid):
        agent_files.checked(yaml_text.read(SCRATCH))


def shell_lines(given):
    line = phrase(given, SHELL_WORDS)
    parts = commands.simple_commands(line)
    changes = any(commands.deletes(words) or commands.writes_git(words) for words in parts)
    assert not (changes and commands.only_reads(line)), line


def lists(given):
    name = given.PickValueInList(["", "a.md", "a.csv", "a.yaml"])
    opening = given.PickValueInList(["", "prompt,priority,max_usd,due\n", "- prompt: Fix\n  ", "tasks:\n"])
    text = opening + phrase(given, LIST_WORDS, (" ", ": ", ",", "\n", "\n  ", "\n- ", ""))
    with suppress(Invalid):
        for item in read_list(text, name).items:
            assert item.prompt.strip(), text
            assert b"\0" not in item.prompt.encode(), text


def chores(given):
    text = "---\n" + phrase(given, LIST_WORDS, (" ", ": ", "\n", ""))
    SCRATCH.write_bytes(text.encode(errors="surrogatepass"))
    with suppress(Invalid):
        assert read_chore("tidy", SCRATCH).prompt, text


PARSERS = {
    each.__name__: each for each in (times, repeats, transcripts, task_files, shell_lines, lists, chores)
}

if __name__ == "__main__":
    parser = PARSERS[sys.argv.pop(1)]
    atheris.Setup([*sys.argv, "-timeout=5"], lambda data: parser(atheris.FuzzedDataProvider(data)))
    atheris.Fuzz()
