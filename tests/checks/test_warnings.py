"""What a reviewer is told about a diff that real git made."""

import json

import pytest

from sparetime.checks.warnings import review_warnings
from tests.support.world import git

TOTAL, EMPTY = "def test_total():\n    assert total() == 12\n", "def test_empty():\n    assert not cart()\n"
TOKEN = "gh" + "p_q7Zk2Lm9Xw4Rt8Bn1Vc6Hy3Jd5Fs0Gp2Ae7U"


def package(**scripts):
    return json.dumps({"name": "shop", "scripts": scripts}, indent=2)


BEFORE = {
    "tests/test_cart.py": TOTAL + EMPTY,
    "tests/größe test.spec.js": "it('adds up', () => {})\nit('is empty', () => {})\n",
    "src/lib.rs": "#[test]\nfn total() {}\n",
    "cart.py": "def total():\n    return 12\n",
    "package.json": package(test="jest"),
    "pyproject.toml": '[project]\ndependencies = [\n  "pytest",\n]\n[tool.pytest.ini_options]\n',
    "Makefile": "test:\n\tpytest\n",
    "scripts/check": "pytest\n",
}


@pytest.mark.parametrize(
    ("check", "changes", "said"),
    [
        ("pytest", {"tests/test_cart.py": None}, "It deletes the test file tests/test_cart.py."),
        ("pytest", {"tests/test_cart.py": TOTAL}, "It removes a test from tests/test_cart.py: test_empty."),
        ("", {"src/lib.rs": "fn total() {}\n"}, "It removes a test from src/lib.rs."),
        (
            "",
            {"tests/test_cart.py": None, "old.txt": TOTAL + EMPTY},
            "It renames the test file tests/test_cart",
        ),
        (
            "",
            {"tests/test_cart.py": f"{TOTAL}@pytest.mark.skip\n{EMPTY}"},
            "It skips tests at line 3 of tests/",
        ),
        (
            "",
            {"tests/größe test.spec.js": "it.skip('adds up', () => {})\nit('is empty', () => {})\n"},
            "It skips tests at line 1 of tests/größe test.spec.js: it.skip(",
        ),
        ("npm test", {"package.json": package(test="true")}, "It changes package.json, which says what"),
        ("make test", {"Makefile": "test:\n\ttrue\n"}, "It changes Makefile"),
        ("CI=1 bash ./scripts/check -q", {"scripts/check": "true\n"}, "It changes scripts/check"),
        (
            "pytest",
            {"pyproject.toml": BEFORE["pyproject.toml"] + 'addopts = "-k no"\n'},
            "It changes pyproject",
        ),
        ("", {"cart.py": f"import os\nTOKEN = '{TOKEN}'\n"}, "Line 2 of cart.py looks like a GitHub token."),
        ("pytest", {"tests/test_cart.py": TOTAL, "tests/test_empty.py": EMPTY}, None),
        ("pytest", {"tests/test_cart.py": TOTAL + EMPTY.replace("empty", "bare")}, None),
        ("pytest tests/test_cart.py", {"tests/test_cart.py": TOTAL + EMPTY + "def test_more(): ..."}, None),
        ("npm test", {"package.json": package(test="jest", build="tsc"), "Makefile": "all:\n"}, None),
        ("pytest", {"pyproject.toml": BEFORE["pyproject.toml"].replace('"pytest"', '"pytest>=8"')}, None),
        ("grep -q 13 cart.py", {"cart.py": "def total():\n    return 13\n"}, None),
        ("", {"tests/test_login.py": 'password = "hunter22"\nurl = "db://app:s3cretpass@localhost"\n'}, None),
    ],
)
def test_what_is_said_of_a_diff(tmp_path, check, changes, said):
    git(tmp_path, "init", "--quiet")
    trees = []
    for files in (BEFORE, changes):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).unlink() if text is None else (tmp_path / name).write_text(text)
        git(tmp_path, "add", "--all")
        trees.append(git(tmp_path, "write-tree"))

    warnings = review_warnings(git(tmp_path, "diff-tree", "-p", "-M", *trees), check)

    assert [warning.text[: len(said or "")] for warning in warnings] == ([said] if said else [])
    assert not any(TOKEN in warning.text for warning in warnings)
