"""What is made of the lines of a transcript, in the shapes that Claude Code writes them."""

import json

import pytest

from sparetime.claude.transcripts.records import Reader, said_in
from sparetime.claude.transcripts.summary import Summary

NAME, MESSAGE = "<command-name>/{0}</command-name>", "<command-message>{0}</command-message>"
BUILT_IN = f"{NAME}\n  {MESSAGE}\n  <command-args>{{1}}</command-args>"
CUSTOM = f"{MESSAGE}\n{NAME}\n<command-args>{{1}}</command-args>"


def line(content):
    record = {"type": "user", "cwd": "/shop", "timestamp": "2027-01-01T00:00:00Z"}
    return json.dumps(record | {"message": {"content": content}}).encode() + b"\n"


@pytest.fixture
def read(tmp_path):
    def records(*lines):
        (tmp_path / "session.jsonl").write_bytes(b"".join(lines))
        return list(Reader(str(tmp_path / "session.jsonl")))

    return records


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (line("Cut \ud83d here, whole \U0001f600, \udc00"), "Cut \ufffd here, whole \U0001f600, \ufffd"),
        (line("A path \\ud83d stays, \ud83d"), "A path \\ud83d stays, \ufffd"),
        (line("Bad ? byte").replace(b"?", b"\xff"), "Bad \ufffd byte"),
        (b"\xef\xbb\xbf" + line("Saved on Windows").replace(b"}\n", b"}\r\n"), "Saved on Windows"),
        (line("No line end").rstrip(), "No line end"),
    ],
)
def test_a_line_with_a_broken_character_is_kept(read, written, text):
    assert Summary().take(read(written)).opening == text


def test_commands_keep_their_arguments_and_only_those_for_the_model_are_prompts(read):
    typed = (
        CUSTOM.format("fix", "the <b>total</b>"),
        BUILT_IN.format("model", "sonnet"),
        "<bash-input>ls -l</bash-input>",
    )
    said = [(kind, data["text"]) for record in read(*map(line, typed)) for kind, data in said_in(record)]
    assert said == [("prompt", "/fix the <b>total</b>"), ("notice", "/model sonnet"), ("notice", "!ls -l")]


@pytest.mark.parametrize(
    ("prompts", "title", "source"),
    [
        (
            ["Implement the following plan:\n\n# Plan: Add dark mode\n\n## Context"],
            "Add dark mode",
            "message",
        ),
        (
            ["Implement the following plan:\n\n# Plan\n\n## Context\nThe cart is slow."],
            "The cart is slow.",
            "message",
        ),
        (["Implement the following plan:"], "Implement the following plan:", "message"),
        (["#12 is broken\nLook at it"], "#12 is broken", "message"),
        (["修复购物车"], "修复购物车", "message"),
        ([CUSTOM.format("fix", "the cart"), "yes, go on"], "/fix the cart", "command"),
        ([CUSTOM.format("fix", ""), "The cart, I mean"], "The cart, I mean", "message"),
        ([BUILT_IN.format("clear", ""), "A new matter"], "A new matter", "message"),
    ],
)
def test_a_title_says_what_the_session_is_about(read, prompts, title, source):
    summary = Summary().take(read(*map(line, prompts)))
    assert (summary.title, summary.title_source, summary.has_begun) == (title, source, True)


def test_a_session_of_built_in_commands_has_not_begun(read):
    assert not Summary().take(read(line(BUILT_IN.format("clear", "")))).has_begun


def test_a_time_that_no_calendar_shows_is_no_time(read):
    ancient = line("Too early").replace(b"2027-01-01T00:00:00Z", b"0001-01-01T00:00:00+23:59")
    assert Summary().take(read(ancient, line("In time"))).opening == "In time"
