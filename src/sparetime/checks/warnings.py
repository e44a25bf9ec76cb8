"""Reads a task's diff for what would make a passing check mean less, and for credentials."""

import codecs
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import islice
from typing import NamedTuple

from sparetime.checks.output import paths_in
from sparetime.credentials import find_credentials
from sparetime.model.check import ReviewWarning, WarningKind

MOST_OF_A_KIND = 50

_TEST_FILE = re.compile(
    r"(^|/)(test_[^/]*|[^/]*[._-](test|spec)s?|[^/]*[a-z](Test|Spec)s?|tests?)\.\w+$"
    r"|(^|/)(tests?|__tests__|specs?)/.*\.(py|[cm]?[jt]sx?|rs|rb|java|kt|php|exs|swift|cs|c|cpp|sh|bats)$"
)
_TEST = re.compile(
    r"\s*(?:(?:async )?(?:def|func|function|public function) (?P<name>[Tt]est\w*)"
    r"|[xf]?(?:it|test|specify)(?:\.\w+)?[( ]\s*(?P<quote>['\"`])(?P<title>.+?)(?P=quote)"
    r"|#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)"
)
_SKIP = re.compile(
    r"\bmark\.(skip|skipif|xfail)\b|\bpytest\.(skip|xfail|importorskip)\(|\bcollect_ignore|__test__ = False"
    r"|@(unittest\.)?(skip(If|Unless)?|expectedFailure)\b|\.skipTest\(|\braise (unittest\.)?SkipTest"
    r"|\b(it|test|describe|suite|context)\.(skip|skipIf|only|todo|fixme)\b|^\s*(xit|xtest|xdescribe|fdescribe)\b"
    r"|\b[tb]\.Skip(f|Now)?\(|^\s*#\[ignore\b|^\s*@(Disabled|Ignore)\b|\bmarkTestSkipped\("
    r"|^\s*//go:build ignore"
)
_PYTEST = r"pytest|addopts|testpaths|norecursedirs|python_(files|classes|functions)|fail.under"
_NODE = r"npm|pnpm|yarn|bun|npx|jest|vitest|mocha|playwright"
# The programs of a check, the files that tell them what to run, and which lines there matter.
_SETTINGS = (
    ("make", ("Makefile", "makefile", "GNUmakefile", "*.mk"), ""),
    ("just", ("justfile", "Justfile"), ""),
    (
        _NODE,
        ("package.json",),
        r'"((pre|post)?(test|lint|check|typecheck)[\w:-]*|\w*IgnorePatterns{words})":',
    ),
    (f"make|just|{_NODE}", ("jest.config.*", "vitest.config.*", ".mocharc*", "playwright.config.*"), ""),
    ("make|just|pytest|tox|nox", ("pytest.ini", "tox.ini", "noxfile.py"), ""),
    ("make|just|pytest|tox|nox", ("pyproject.toml", "setup.cfg"), rf"^\s*(\[.*)?({_PYTEST})\S*\s*(=\s|$)"),
    ("make|just|pytest|tox|nox", ("conftest.py",), r"def pytest_|exitstatus"),
    ("ruff", ("ruff.toml", ".ruff.toml"), ""),
    ("mypy", ("mypy.ini", ".mypy.ini"), ""),
    ("ruff|mypy", ("pyproject.toml",), r"^\s*([\w-]*(ignore|exclude|select)\w*|strict)\s*="),
    ("cargo", ("Cargo.toml",), r"^\s*(test|doctest|harness|autotests|default-members)\s*="),
    ("mvnw?", ("pom.xml",), r"skipTests|test\.skip|testFailureIgnore|<(skip|excludes?)>"),
    (
        "gradlew?",
        ("build.gradle", "build.gradle.kts"),
        r"ignoreFailures|exclude(Tags|TestsMatching)|enabled =",
    ),
    ("", (".pre-commit-config.yaml", "pre-commit", "lefthook.yml", ".lintstagedrc*"), ""),
)


class _File(NamedTuple):
    path: str
    old_path: str
    status: list[str]  # git's header lines
    added: dict[int, str]  # by line number
    removed: list[str]

    def has(self, header: str) -> bool:
        return any(line.startswith(header) for line in self.status)


def review_warnings(patch: str, check: str | None, subdir: str = "") -> tuple[ReviewWarning, ...]:
    """`subdir` is where in the repository the check runs."""
    files = list(_files(patch))
    kinds = (
        (warning for file in files for warning in _credentials(file)),
        _deleted_tests(files),
        (warning for file in files for warning in _skipped_tests(file)),
        (warning for file in files if check for warning in _changed_check(file, check, subdir)),
    )
    return tuple(warning for kind in kinds for warning in islice(kind, MOST_OF_A_KIND))


def _credentials(file: _File) -> Iterator[ReviewWarning]:
    text, numbers = "\n".join(file.added.values()), list(file.added)
    by_line: dict[int, str] = {}
    for found in find_credentials(text):
        is_old = any(text[found.start : found.end] in line for line in file.removed)
        if found.likely and not is_old and len(by_line) < MOST_OF_A_KIND:
            by_line.setdefault(numbers[text.count("\n", 0, found.start)], found.what)
    for line, what in sorted(by_line.items()):
        said = f"Line {line} of {file.path} looks like {what}."
        yield ReviewWarning(WarningKind.CREDENTIAL, file.path, line, said)


def _deleted_tests(files: list[_File]) -> Iterator[ReviewWarning]:
    """A test that moves to another file, or that is renamed within its file, is not a deleted one."""
    gained = {file.path: _tests(file.added.values()) - _tests(file.removed) for file in files}
    moved = sum(gained.values(), Counter[str]())
    for file in files:
        lost = _tests(file.removed) - _tests(file.added.values())
        lost, moved = lost - moved, moved - lost
        was_test, said = _TEST_FILE.search(file.old_path), None
        if file.has("deleted file") and was_test and (lost or not _tests(file.removed)) and file.removed:
            said = f"It deletes the test file {file.path}."
        elif was_test and not _TEST_FILE.search(file.path):
            said = f"It renames the test file {file.old_path} to {file.path}, which may no longer run."
        elif lost.total() > gained[file.path].total() and (was_test or file.path.endswith(".rs")):
            named = ", ".join(list(filter(None, lost))[:3])
            said = f"It removes {_count(lost.total())} from {file.path}{': ' * bool(named)}{named}."
        if said:
            yield ReviewWarning(WarningKind.TEST_DELETED, file.path, None, said)


def _skipped_tests(file: _File) -> Iterator[ReviewWarning]:
    if not _TEST_FILE.search(file.path) and not file.path.endswith((".rs", "conftest.py")):
        return
    before = {line.strip() for line in file.removed}
    for number, line in file.added.items():
        if _SKIP.search(line[:500]) and line.strip() not in before:
            said = f"It skips tests at line {number} of {file.path}: {line.strip()[:100]}"
            yield ReviewWarning(WarningKind.TEST_SKIPPED, file.path, number, said)


def _changed_check(file: _File, check: str, subdir: str) -> Iterator[ReviewWarning]:
    words = paths_in(check)
    named = file.old_path in (posixpath.normpath(posixpath.join(subdir, word)) for word in words)
    is_run = named and (not _TEST_FILE.search(file.path) or file.path.endswith(".sh"))
    if (is_run and _is_script(file, check)) or _is_setting(file, words):
        said = f"It changes {file.path}, which says what the check runs."
        yield ReviewWarning(WarningKind.CHECK_CHANGED, file.path, None, said)


def _is_script(file: _File, check: str) -> bool:
    """Whether the check runs the file, as opposed to looking at it as `grep` or `test -e` would."""
    start = (
        r"(^|[;&|(\n])\s*(\w+=\S*\s+)*((uv run|npx|bash|sh|source|\.|python3?|node|ruby|perl)\s+(-\S+\s+)*)*"
    )
    return bool(re.search(rf"{start}(\S*/)?{re.escape(posixpath.basename(file.old_path))}(?!\S*\w)", check))


def _is_setting(file: _File, words: list[str]) -> bool:
    name, changed = posixpath.basename(file.path), [*file.added.values(), *file.removed]
    scripts = "".join(f"|{re.escape(word)}" for word in words)
    # A line that only gains a comma, as the one before a new script does, is not a change.
    differing = [line for line, count in Counter(line.rstrip(", ") for line in changed).items() if count % 2]
    return any(
        any(fnmatchcase(name, pattern) for pattern in names)
        and (not tools or any(re.fullmatch(tools, posixpath.basename(word)) for word in words))
        and (not lines or any(re.search(lines.replace("{words}", scripts), line[:500]) for line in differing))
        for tools, names, lines in _SETTINGS
    )


def _tests(lines: Iterable[str]) -> Counter[str]:
    """By name. Those that are known only by a mark on the line before, such as `#[test]`, have none."""
    matches = filter(None, (_TEST.match(line[:500]) for line in lines))
    return Counter(match["name"] or match["title"] or "" for match in matches)


def _count(tests: int) -> str:
    return "a test" if tests == 1 else f"{tests} tests"


def _files(patch: str) -> Iterator[_File]:
    for section in re.split(r"^diff --git ", patch, flags=re.MULTILINE)[1:]:
        head, *hunks = re.split(r"^@@ -\S+ \+(\d+).*\n", section, flags=re.MULTILINE)
        both, *status = head.splitlines()
        renamed = [_unquoted(line.split(" ", 2)[2]) for line in status if line.startswith("rename ")]
        old_path, path = renamed or [_unquoted(both[: len(both) // 2])[2:]] * 2
        file = _File(path, old_path, status, {}, [])
        for first, hunk in zip(hunks[::2], hunks[1::2], strict=True):
            number = int(first)
            for line in hunk.split("\n"):
                if line.startswith("-"):
                    file.removed.append(line[1:].rstrip("\r"))
                elif line.startswith("+"):
                    file.added[number] = line[1:].rstrip("\r")
                number += line.startswith((" ", "+"))
        yield file


def _unquoted(path: str) -> str:
    """Git writes an unusual name as a C string."""
    if not path.startswith('"'):
        return path
    return codecs.escape_decode(path[1:-1].encode())[0].decode(errors="replace")
