"""Proposes a check from a project's files. It reads a few of them, and runs nothing."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

_LONGEST_READ = 200_000
_MOST_FOLDERS = 100
# A lock file, the tool that wrote it, and how that tool installs exactly what is locked.
_NODE_TOOLS = (
    ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun run", "bun install --frozen-lockfile"),
    ("bun.lockb", "bun run", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm", "npm ci"),
)
_BY_FILE = (
    ("Cargo.toml", "cargo test"),
    ("go.mod", "go test ./..."),
    ("mvnw", "./mvnw -B -q test"),
    ("pom.xml", "mvn -B -q test"),
    ("gradlew", "./gradlew test"),
    ("build.gradle", "gradle test"),
    ("build.gradle.kts", "gradle test"),
    ("mix.exs", "mix test"),
    ("Package.swift", "swift test"),
    ("deno.json", "deno test"),
    (".rspec", "bundle exec rspec"),
    ("phpunit.xml", "vendor/bin/phpunit"),
    ("phpunit.xml.dist", "vendor/bin/phpunit"),
)
_PYTEST_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.names = set(os.listdir(path)) if os.access(path, os.R_OK) and path.is_dir() else set()

    def text(self, name: str) -> str:
        file = self.path / name
        if name not in self.names or not file.is_file() or not os.access(file, os.R_OK):
            return ""
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            return opened.read(_LONGEST_READ)

    def above(self, name: str) -> bool:
        """Whether this folder has it, or one above it in the same repository, as a workspace's root does."""
        for folder in (self.path, *self.path.parents):
            if (folder / name).exists():
                return True
            if (folder / ".git").exists():
                break
        return False


def propose_check(dir: Path) -> str | None:
    """The project's own `test` target comes first, as it knows more than its language's default does."""
    folder = _Folder(dir)
    return _own_target(folder) or _by_language(folder)


def propose_instead(dir: Path, useless: str) -> str | None:
    """A target often lints or installs too. If it is of no use, the tests alone may still be."""
    folder = _Folder(dir)
    return _by_language(folder) if useless == _own_target(folder) else None


def _by_language(folder: _Folder) -> str | None:
    by_file = next((command for name, command in _BY_FILE if name in folder.names), None)
    return " && ".join(filter(None, (by_file, _python(folder), _node(folder)))) or None


def _own_target(folder: _Folder) -> str | None:
    for tool, names in (
        ("make", ("GNUmakefile", "Makefile", "makefile")),
        ("just", ("justfile", "Justfile")),
    ):
        text = "\n".join(map(folder.text, names))
        for target in ("test", "check") if text.strip() else ():
            if re.search(rf"^{target} *:(?!=)", text, re.MULTILINE):
                return f"{tool} {target}"
    return None


def _node(folder: _Folder) -> str | None:
    if "package.json" not in folder.names:
        return None
    import json  # late, as `add` should start quickly

    try:
        package = json.loads(folder.text("package.json"))
        test = package["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    if not isinstance(test, str) or re.search(r"no test specified|--watch(?!\w*=false)", test):
        return None
    known = (each[1:] for each in _NODE_TOOLS if folder.above(each[0]))
    tool, install = next(known, ("npm", "npm install --no-package-lock"))
    lacks_packages = package.keys() & {"dependencies", "devDependencies"} and not folder.above("node_modules")
    return f"{install} && {tool} test" if lacks_packages else f"{tool} test"


def _python(folder: _Folder) -> str | None:
    places = [folder, *islice(_folders_below(folder), _MOST_FOLDERS)]
    tests = [(place, name) for place in places for name in sorted(place.names) if _is_python_test(name)]
    has_pytest = any(place.names & {"pytest.ini", "conftest.py"} for place in places) or any(
        "pytest" in folder.text(name) for name in _PYTEST_SETTINGS
    )
    if not tests and not has_pytest and "manage.py" not in folder.names:
        return None
    python = _python_runner(folder)
    if not has_pytest and "manage.py" in folder.names:
        return f"{python} manage.py test"
    if has_pytest or "TestCase" not in tests[0][0].text(tests[0][1]):
        return f"{python} -m pytest -q"
    return f"{python} -m {_unittest(folder, tests[0][0])}"


def _folders_below(root: _Folder) -> Iterator[_Folder]:
    """Where Python tests may be, the nearest first. Only a Python project's packages are looked into."""
    is_python = not root.names.isdisjoint(("setup.py", *_PYTEST_SETTINGS))
    found = [root]
    for folder in found:
        for name in sorted(folder.names):
            path = f"{folder.path}/{name}"
            is_package = is_python and name.isidentifier() and os.path.exists(f"{path}/__init__.py")
            if name in ("tests", "test") or is_package or (is_python and name == "src"):
                found.append(_Folder(Path(path)))
                yield found[-1]


def _python_runner(folder: _Folder) -> str:
    has_venv = ".venv" in folder.names
    if "poetry.lock" in folder.names and not has_venv:
        return "poetry run python"
    uses_uv = folder.above("uv.lock") and (not has_venv or _is_installed("uv"))
    return "uv run python" if uses_uv else "python3"


def _is_installed(program: str) -> bool:
    import shutil  # late, as `add` should start quickly

    return shutil.which(program) is not None


def _unittest(root: _Folder, place: _Folder) -> str:
    """Discovery goes down through packages only, so it must start at the last folder that is not one."""
    start = place.path
    while start != root.path and (start / "__init__.py").exists():
        start = start.parent
    return "unittest" if start == root.path else f"unittest discover -s {start.relative_to(root.path)}"


def _is_python_test(name: str) -> bool:
    return name.endswith("_test.py") or (name.startswith("test_") and name.endswith(".py"))
