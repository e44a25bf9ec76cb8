"""Reads what a failed command printed."""

import re
import shlex
import signal

LONGEST_CAUSE = 300
NOT_EXECUTABLE, NOT_FOUND, CLOSED_PIPE = 126, 127, 128 + signal.SIGPIPE

_COLOUR = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)"
_MISSING = r"(?:command not found|: not found|bad interpreter.*|cannot execute.*|No module named [\w.]+)$"
_NOT_RUNNABLE = r"(?:bash|sh|env|make)[^:]*: .*(?:No such file or directory|Permission denied)$"
# The most telling kind of line comes first. Among lines of one kind the first counts, as later errors
# often follow from it.
_CAUSES = (
    r"^Its commands were ended|was ended: the task used |No space left on device",
    rf"{_MISSING}|{_NOT_RUNNABLE}|bash: .*(?:syntax error|unexpected EOF)",
    r"^E +(?:ModuleNotFound|Import|Syntax|Indentation)Error\b",  # pytest, while it collects
    r"^(?:FAILED|ERROR) \S+(?:::|\.py)\S* - (?!.*\.\.\.$)",  # pytest's summary, unless it is cut short
    r"^E {2,}\S",
    r"^INTERNALERROR> [\w.]+(?:Error|Exception|Warning): ",  # pytest itself, or a plugin
    r"(?:[:(]\d+[:,]?\d*\)?:?(?: -)? (?:fatal )?error\b|^error\[\w+\]: )",  # compilers and type checkers
    r"^(?:\w+\.)*\w*(?:Error|Exception)(?: \[\w+\])?: ",
    r"^\w+_test\.go:\d+: |^assertion .*failed|^panic: |panicked at ",
    r"^\[ERROR\] +\S+(?:\.java:\[|:\d+ )",  # Maven
    r"^\S+\.\w+:\d+:(?:\d+: (?!warning|note)|(?!\d+:| (?:in |warning|note))\S)",  # Go and linters
    r"^\d+:\d+ +error ",  # ESLint
    r"^(?:--- FAIL: |FAIL(?:ED)?:? +[^\s(]|not ok |[●✕✖✗] )",
    r"(?i)^(?:npm )?(?:error|fatal)\b:? (?!code |A complete log)\S|Read-only file system",
    r"(?i)^(?!make(?:\[\d+\])?: \*\*\* \[).*\b(?:error|failed|failure|cannot|denied|missing|no such)\b",
)
# How the sandbox begins a line about what it withheld, which may or may not have mattered.
_SANDBOX_HINT = ("Tasks do not ", "The sandbox refused ")
_OUT_OF_REACH = r"(?i)unable to access|connect|resolve|\b403\b|proxy|network|no such file|denied"
_NOISE = r"make(?:\[\d+\])?: (?:\*\*\* \[|Leaving|Entering)|npm (?:ERR!|error|notice)|[\W_]*$"


def plain(output: str) -> str:
    """Without colours, and with only the last state of each progress line."""
    lines = re.sub(_COLOUR, "", output).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def cause_of(output: str, exit_code: int) -> str:
    """The line that says why it failed, which is seldom the last."""
    if exit_code == CLOSED_PIPE:
        return "A command was cut off by a pipe that closed early, as `| head` and `| grep -q` do."
    cause, hint = _cause_and_hint(output)
    return f"{cause} ({hint})" if cause and hint else cause or hint


def cannot_start(command: str, output: str, exit_code: int) -> bool:
    """Whether the check itself is broken or its program is missing, as opposed to a test that fails."""
    cause = cause_of(output, exit_code)
    if exit_code in (NOT_EXECUTABLE, NOT_FOUND) or re.search(r"make.*\] Error 12[67]$", output.rstrip()):
        return True
    if module := re.search(r": No module named ([\w.]+)", cause):
        return bool(re.search(rf"-m\s*{re.escape(module[1])}\b", command))
    return bool(re.match(r"\S*bash: -c: .*(syntax error|unexpected EOF)|error: Failed to spawn", cause))


def cannot_run_confined(command: str, output: str, exit_code: int) -> bool:
    """Whether it cannot start, or failed for want of something that the sandbox withholds."""
    cause, hint = _cause_and_hint(output)
    is_withheld = hint and re.search(_OUT_OF_REACH, cause)
    return bool(exit_code and is_withheld) or cannot_start(command, output, exit_code)


def paths_in(command: str) -> list[str]:
    """The words of a command that may name a file of the project."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = [word.rpartition("=")[2] for word in lexer]
    except ValueError:  # an open quote
        words = command.split()
    return [word.removeprefix("./") for word in words if re.fullmatch(r"[\w.][\w./+-]*", word)]


def _cause_and_hint(output: str) -> tuple[str, str]:
    lines = [line.strip()[: 2 * LONGEST_CAUSE] for line in plain(output).split("\n")]
    own = [line for line in lines if not line.startswith(_SANDBOX_HINT)]
    telling = (line for pattern in _CAUSES for line in filter(re.compile(pattern).search, own))
    last = next((line for line in reversed(own) if not re.match(_NOISE, line)), "")
    hint = next((line for line in lines if line.startswith(_SANDBOX_HINT)), "")
    return _short(next(telling, last)), _short(hint)


def _short(line: str) -> str:
    line = re.sub(r"^E {2,}|^\S*bash: line \d+: ", "", line)
    line = " ".join(re.sub(r"\.{4,}", " ", line).split())
    return line if len(line) <= LONGEST_CAUSE else line[: LONGEST_CAUSE - 1] + "…"
