"""Lists as people type them and spreadsheets save them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparetime.backlog.lists import read_list
from sparetime.errors import Invalid

CHECKLIST = """\
---
owner: me
---
# Shop

Some words about the list.

## Cart
- [ ] Fix the total
  It rounds twice.

  ```
  - [ ] not a task
  ```
  - [ ] and a step of it
- [x] Old work
  whose details go with it
  - [ ] What was left over
* [ ] ~~Dropped~~
- a remark
- [x](https://example.com) is a link
<!--
- [ ] Commented out
-->

Search
------
1. [] Add tests
 - [ ] Index the titles
- [-] Cancelled
- [ ]
"""


def prompts(text, name=""):
    return [item.prompt for item in read_list(text, name).items]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_checklist_gives_its_open_items_with_their_indented_lines(saved):
    items, notes = read_list(saved(CHECKLIST), "TODO.md")
    details = "It rounds twice.\n\n```\n- [ ] not a task\n```\n- [ ] and a step of it"
    assert [(item.place, item.prompt, item.section) for item in items] == [
        ("Line 9", f"Fix the total\n{details}", "Shop > Cart"),
        ("Line 18", "What was left over", "Shop > Cart > Old work"),
        ("Line 28", "Add tests", "Shop > Search"),
        ("Line 29", "Index the titles", "Shop > Search"),
    ]
    assert notes == ["Left out 3 that are ticked off."]


@pytest.mark.parametrize(
    "text",
    [
        "Fix the total\nAdd tests",
        "# Tonight\n\n  Fix the total  \n\n  Add tests\n\n",
        "My list.\n\nLater:\n- Fix the total\n\n**Search**\n* Add tests\n## Done\n- Old work",
        "```md\n- [ ] Fix the total\n\x1b[32m- [ ] Add tests\x1b[0m\n```\n",
        "Things to do:\n\nFix the total\nAdd tests\nDone:\nOld work",
        "1) Fix the total\n2) ~~Old work~~\n3) Add tests",
        "\u2610 Fix the total\n\u2611 Old work\n\u2610 Add tests",
        "Tonight:\n\t\u2022 Fix the total\n\t\u2022 Add tests",
        "tasks:\n  - Fix the total\n  - Add tests",
        "tasks:\n- [ ] Fix the total\n- [ ] Add tests",
        '[{"prompt": "Fix the total"}, {"title": "Add tests"}]',
        "Task\tDone\nFix the total\tFALSE\nOld work\tTRUE\nAdd tests\t",
    ],
)
def test_the_format_is_told_from_the_text(text):
    assert prompts(text) == ["Fix the total", "Add tests"]


def test_plain_lines_are_not_mistaken_for_another_format():
    lines = [
        "#12 is slow, level it out",
        "title: make it shorter",
        "Check, test, ship" + ", repeat" * 6,
        "then rest",
    ]
    assert prompts("\n".join(lines)) == lines
    assert prompts("Fix the total\n  - it rounds twice\nAdd tests") == [
        "Fix the total\n- it rounds twice",
        "Add tests",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'prompt,priority,max_usd,tags,dry_run\n"Fix it,\nwell",2,2.5,"a,b",true\n'),
        (
            "A.CSV",
            "sep=;\nPlan;;\n;;\n Prompt ;Priority;Max USD;Labels;Dry-run;;\n"
            '"Fix it,\r\nwell";2,0;2,50;"a; b";Yes;;\n;;;;\n',
        ),
        ("", 'prompt\tpriority\tmaxUsd\ttags\tdry run\tmodel\n"Fix it,\nwell"\tHigh\t$2.50\ta, b\tx\tN/A'),
        (
            "a.yml",
            "- prompt: |\n    Fix it,\n    well\n  priority: P2\n"
            "  max-usd: 2.5\n  tags: [a, b]\n  dry_run: yes\n",
        ),
        (
            "",
            "defaults: {priority: 2, max_usd: 9}\ntasks:\n"
            '- {prompt: "Fix it,\\nwell", max_usd: 2.5, tags: "a,b", dry_run: on}',
        ),
    ],
)
def test_a_row_has_the_same_settings_however_it_was_saved(name, text):
    [item] = read_list(text, name).items
    assert item.prompt == "Fix it,\nwell"
    assert item.settings == {"priority": 2, "max_usd": 2.5, "tags": ["a", "b"], "dry_run": True}


def test_a_trackers_export_keeps_title_and_description_and_says_what_it_left_out():
    text = "Summary,Description,Status,Assignee\nFix the total,It rounds twice,To Do,me\nOld work,,Done,me\n"
    [item], notes = read_list(text, "export.csv")
    assert (item.prompt, item.settings) == ("Fix the total\n\nIt rounds twice", {"title": "Fix the total"})
    assert notes == ["Ignored the column Assignee.", "Left out 1 that is done."]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.csv", 'prompt,priority\n"two\nlines",1\nB,soon', "Line 4: priority must be 1 to 5"),
        ("a.csv", "prompt,max_usd\nA,1.000", "Line 2: max_usd must be dollars and cents"),
        ("a.csv", "prompt,levle\nA,observer", "Line 1: There is no column 'levle'. Did you mean level?"),
        ("a.csv", "prompt\nFix this, and that", "Line 2: This row has more cells"),
        ("a.csv", 'prompt,level\nA,\n"B,observer\nC,', "Line 3: A quoted cell does not end"),
        ("a.csv", "prompt,level\n,observer", "Line 2: This task has no prompt"),
        ("a.csv", "Fix it,observer", "Line 1: There is no header"),
        ("a.csv", "p\0r\0", "Line 1: This is not UTF-8 text"),
        (
            "a.yaml",
            "- A\n- Fix: the total",
            "Line 2: There is no setting 'Fix'. If it is a prompt, put it in quotes",
        ),
        ("a.yaml", "- A\n- Fix #12 today", "Line 2: YAML takes the rest of this line"),
        ("a.yaml", "- prompt: A\n\tlevel: x", "Line 2: This is not valid YAML"),
        ("a.yaml", "- prompt: A\n  prompt: B", "Line 2: The prompt is given twice"),
        (
            "TODO",
            "The total is wrong whenever a cart holds more than one currency, and\nmust be fixed.",
            "Line 2: This seems to continue",
        ),
        ("a.md", "- A\n\nThen some prose that may be a task.\n", "Line 3: This is neither an item"),
        pytest.param("a.yaml", "- " * 50 + "x", "Line 1: This nests over", id="deep"),
        pytest.param(
            "a.yaml", f"- &a {'x' * 100_000}\n" + "- *a\n" * 200, "over the limit of 10 MB", id="aliases"
        ),
        pytest.param("a.txt", "Work\n" * 10_001, "more than 10,000 tasks", id="many"),
    ],
)
def test_a_bad_list_is_refused_with_its_line(name, text, said):
    with pytest.raises(Invalid) as refusal:
        read_list(text, name)
    assert said in str(refusal.value)


PIECES = [
    "- ",
    "[ ] ",
    "[x]",
    "prompt",
    "tasks",
    "level",
    ": ",
    ",",
    ";",
    '"',
    "\n",
    "  ",
    "#",
    "```",
    "&a ",
    "*a",
    "<<",
    "{",
    "}",
    "[",
    "]",
    "---",
    "?",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.sampled_from(["", "a.md", "a.csv", "a.yaml"]),
)
def test_any_text_gives_tasks_with_prompts_or_a_refusal(text, name):
    try:
        items = read_list(text, name).items
    except Invalid:
        return
    assert all(item.prompt.strip() for item in items)
