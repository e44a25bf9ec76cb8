"""The check that a project's files suggest."""

import json

import pytest

from sparetime.checks.proposal import propose_check


def package(test, **more):
    return json.dumps({"scripts": {"test": test}, **more})


UNIT = "import unittest\nclass Cart(unittest.TestCase): ..."
JEST = package("jest", devDependencies={"jest": "29"})


@pytest.mark.parametrize(
    ("files", "check"),
    [
        ({"README.md": "test: none"}, None),
        ({"pyproject.toml": "[project]"}, None),
        ({"tests/test_cart.py": "def test_total(): ..."}, "python3 -m pytest -q"),
        ({"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""}, "uv run python -m pytest -q"),
        ({"tests/test_cart.py": UNIT}, "python3 -m unittest discover -s tests"),
        ({"tests/test_cart.py": UNIT, "tests/__init__.py": ""}, "python3 -m unittest"),
        ({"manage.py": ""}, "python3 manage.py test"),
        ({"package.json": "\ufeff" + package("node --test")}, "npm test"),
        ({"package.json": JEST, "pnpm-lock.yaml": "", "node_modules/jest": ""}, "pnpm test"),
        ({"package.json": JEST, "package-lock.json": ""}, "npm ci && npm test"),
        ({"package.json": package('echo "Error: no test specified" && exit 1')}, None),
        ({"package.json": package("jest --watch")}, None),
        ({"package.json": "[1,"}, None),
        ({"package.json": "[" * 100_000}, None),
        ({"go.mod": "", "package.json": package("vitest")}, "go test ./... && npm test"),
        ({"Cargo.toml": ""}, "cargo test"),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw -B -q test"),
        ({"go.mod": "", "Makefile": "\ufefftest: build\r\n\tgo test -race ./...\r\n"}, "make test"),
        ({"go.mod": "", "Makefile": "test := 1\nbuild:\n"}, "go test ./..."),
    ],
)
def test_the_check_that_a_project_suggests(tmp_path, files, check):
    (tmp_path / ".git").mkdir()
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert propose_check(tmp_path) == check
