import json
import os
import re

import pytest

from sparetime.context.compiler import FILE_BUDGET, PARENT_BUDGET, Assignment, ParentResult, compile_context
from sparetime.context.scaffold import scaffold
from sparetime.sandbox.levels import CAPABILITIES, LEVELS


def context(dir, level="craftsman", prompt="Fix it", **more):
    return compile_context(dir, Assignment("7", level, LEVELS[level], prompt, **more), 1.8e9)


def section(text, heading):
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", text, re.MULTILINE | re.DOTALL)[1]


def episodes(numbers):
    return "".join(
        json.dumps({"ts": "2027-01-02T03:04", "task_id": n, "status": "done"}) + "\n" for n in numbers
    )


def test_sections_come_in_order_and_the_prompt_comes_last_unchanged(shop):
    prompt = "  \ufeffkeep\r\nthis {as} it\0 is \n\n"
    text = context(shop, prompt=prompt, parents=(ParentResult("3", "Parent", "Added a form"),))
    assert re.findall(r"^#+ (.*)", text, re.MULTILINE) == [
        *("Agent session", "queue-worker CLI", "Context files", "Agent identity", "Project context"),
        *("Behavior rules", "Working procedures", "Learned project facts", "Recent session history"),
        *("Automation level: craftsman", "Allowed", "Not allowed", "Output conventions"),
        *("Results of earlier tasks", "Task 3: Parent", "Your task"),
    ]
    assert text.endswith("## Your task\n\n" + prompt)
    assert "Added a form" in text
    assert text.count("(file not found)") == 5


def test_the_first_layout_is_read_in_any_case_and_line_ending(shop, put):
    put("agent.MD", "\ufeff---\r\nabstract: Stack: Python, see #4\r\n---\r\nBe careful.\r\n")
    put("Memory/Semantic.md", "Prices are cents.")
    text = context(shop)
    assert ": Stack: Python, see #4\n<file>\nBe careful.\n</file>" in section(text, "Agent identity")
    assert "Prices are cents." in section(text, "Learned project facts")


@pytest.mark.parametrize("written", ['"A shop"', "'A shop'", ">\n  A\n  shop", "A\n  shop\ntags: [a]"])
def test_an_abstract_may_be_any_yaml_text(shop, put, written):
    put("AGENT.md", f"---\nabstract: {written}\n---\nBody")
    assert "AGENT.md`: A shop\n<file>\nBody" in context(shop)


def test_text_between_horizontal_rules_is_not_lost(shop, put):
    put("BEHAVIOR.md", "---\nImportant: never deploy.\n---\nMore")
    assert "never deploy." in context(shop)


def test_the_second_layout_is_read(shop, put):
    for name in ("ABOUT", "HOWTO", "NOTES", "DECISIONS"):
        put(f"{name}.md", f"text of {name}")
    put("log/2027-01-01.md", "older")
    put("log/2027-01-02.md", "# Title\nnewest\nday\nthird line")
    put("log/tasks.jsonl", episodes([4]))
    text = context(shop)
    assert text.count("text of ABOUT") == 1
    assert "See ABOUT.md above" in section(text, "Behavior rules")
    assert "text of HOWTO" in section(text, "Working procedures")
    assert re.findall(r"text of (\w+)", section(text, "Learned project facts")) == ["NOTES", "DECISIONS"]
    assert re.search(r"task 4: done\n.*2027-01-02.md`: newest day\n", text)


def test_only_a_missing_file_falls_back_to_the_users_base(shop, put, own_home):
    (own_home / ".agent-base").mkdir()
    for name in ("AGENT.md", "BEHAVIOR.md"):
        (own_home / ".agent-base" / name).write_text(f"base {name}")
    assert "base AGENT.md" in context(shop)
    put("AGENT.md", "own")
    assert re.findall(r"base \w+\.md", context(shop)) == ["base BEHAVIOR.md"]


def test_links_are_followed_only_inside_the_project(shop, put, outside):
    folder = put("README.md").parent
    (shop / "README.md").write_text("About the shop")
    (folder / "CONTEXT.md").symlink_to("../README.md")
    (folder / "AGENT.md").symlink_to(outside / "AGENT.md")
    (folder / "BEHAVIOR.md").symlink_to("../.git/config")
    (folder / "memory").symlink_to("memory")
    os.mkfifo(folder / "NOTES.md")
    text = context(shop)
    assert re.findall(r"<file>\n(.*)", text) == ["About the shop"]


def test_only_the_filled_parts_of_a_template_take_room(shop):
    scaffold(shop)
    assert context(shop).count("(nothing written yet)") == 5
    rules = shop / ".agent/BEHAVIOR.md"
    rules.write_text(rules.read_text().replace("\n## Style", "Touch prices.\n\n## Style"))
    assert re.findall(r"<file>\n(.*?)\n</file>", context(shop), re.DOTALL) == ["## Never\nTouch prices."]


def test_long_files_share_the_budget_and_leave_short_ones_whole(shop, put):
    put("AGENT.md", "---\nabstract: The long one\n---\n" + "aaa\n" * 100_000)
    put("CONTEXT.md", "b" * 400_000)
    put("memory/semantic.md", "A short fact.")
    text = context(shop)
    first, second, short = re.findall(r"<file>\n(.*?)\n</file>", text, re.DOTALL)
    assert short == "A short fact."
    assert abs(len(first) - len(second)) < 10
    assert FILE_BUDGET - 10 < len(first + second + short) <= FILE_BUDGET
    assert f"`{shop}/.agent/AGENT.md`: The long one" in text
    assert text.count("Read the file for the rest") == 2


def test_a_long_result_does_not_crowd_out_another_parent(shop):
    text = context(shop, parents=(ParentResult("1", "a", "x" * 10**6), ParentResult("2", "b", "brief")))
    assert "brief" in text
    assert len(text) < PARENT_BUDGET + 4000


def test_the_last_five_episodes_come_from_the_tail_of_a_huge_log(shop, put):
    log = put("memory/episodic.jsonl")
    with log.open("r+b") as file:
        file.seek(20 * 2**30)  # A hole, which takes no room on disk.
        file.write(("\n" + episodes(range(9)) + '[]\n{"task_id": "tor').encode())
    text = context(shop)
    log.unlink()
    assert "some recent lines are not episodes" in text
    assert re.findall(r"- 2027-01-02 task (\d): done", text) == ["8", "7", "6", "5", "4"]


@pytest.mark.parametrize("level", LEVELS)
def test_the_lists_of_capabilities_match_the_level(shop, level):
    text = context(shop, level)
    allowed, refused = (re.findall(r"`(\w+)`", section(text, name)) for name in ("Allowed", "Not allowed"))
    assert allowed == sorted(LEVELS[level])
    assert set(refused) == CAPABILITIES.keys() - LEVELS[level] - {"run_shell_readonly"}


def test_a_run_is_told_its_tools_branch_check_and_references(shop):
    text = context(shop, branch="sparetime/7", check="pytest -q", dry_run=True, references=("docs/a.md",))
    for words in ("mcp__sparetime__report", "AskUserQuestion", "`sparetime/7`", "`pytest -q`", "dry run"):
        assert words in section(text, "Output conventions")
    assert "docs/a.md" in section(text, "References")


def test_the_daytime_context_has_no_task_and_no_tools_of_a_run(shop):
    text = context(shop, prompt=None)
    assert "[daytime-session]" in text
    assert not re.search("Your task|mcp__|are enforced", text)
