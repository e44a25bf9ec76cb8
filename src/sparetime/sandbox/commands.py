"""Reads a shell command line, to ask before it fails. The sandbox does the enforcing."""

import os
import re
import shlex
from collections.abc import Iterator

Words = list[str]

_HERE_DOCUMENT = r"""<<-?\s*(['"]?)(\w+)\1"""
_PREFIXES = {"command", "env", "exec", "time", "nohup", "xargs", "then", "do", "else", "if", "!", "{"}
_GIT_WRITES = {
    *("add", "am", "checkout", "cherry-pick", "commit", "merge", "mv", "pull", "rebase", "reset", "restore"),
    *("revert", "rm", "stash", "switch"),
}
_GIT_READS = {"status", "diff", "log", "show", "blame", "ls-files", "rev-parse", "describe", "shortlog"}
_READERS = {
    *("ls", "cat", "head", "tail", "wc", "grep", "rg", "find", "pwd", "echo", "cd", "which", "stat", "diff"),
}
_WRITING_OPTION = r"-(exec|ok|delete|fprint|fls)|--(output|pre|hostname-bin|ext-diff)"


def simple_commands(line: str) -> list[Words]:
    script = "\n".join(_outside_here_documents(line.split("\n"))).replace("2>&1", " ")
    lexer = shlex.shlex(script, posix=True, punctuation_chars=";&|()\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    commands: list[Words] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(";&|()\n"):
                commands.append([])
            elif commands[-1] or not (word in _PREFIXES or re.match(r"\w+=", word)):
                commands[-1].append(word if commands[-1] else os.path.basename(word))
    except ValueError:  # an open quote: the shell will say so
        pass
    return [words for words in commands if words]


def git_call(words: Words) -> Words:
    """The subcommand and its arguments, or nothing if this is not git."""
    rest = words[1:] if words[0] == "git" else []
    while rest and rest[0].startswith("-"):
        rest = rest[2:] if rest[0] in ("-C", "-c", "--git-dir", "--work-tree") else rest[1:]
    return rest


def writes_git(words: Words) -> bool:
    call = git_call(words)
    return bool(call) and call[0] in _GIT_WRITES and call[:2] not in (["stash", "list"], ["stash", "show"])


def deletes(words: Words) -> bool:
    if words[0] == "find":
        return "-delete" in words or ("rm" in words and any(w.startswith(("-exec", "-ok")) for w in words))
    return words[0] in ("rm", "rmdir", "unlink", "shred") or git_call(words)[:1] in (["rm"], ["clean"])


def only_reads(line: str) -> bool:
    """True only for plain uses of a few well-known programs."""
    if re.search(r"[<>`$={#\\]", re.sub(r"2>(&1|/dev/null)(?!\S)|(?<=\s)--[\w-]+=", "", line)):
        return False
    if re.search(r"(^|[;&|(\n])[^\S\n]*([^\s;&|(]*/|(env|xargs|exec|nohup|time)\b)", line):
        return False
    try:
        shlex.split(line)
    except ValueError:
        return False
    return all(
        (words[0] in _READERS or (words[0] == "git" and set(words[1:2]) & _GIT_READS))
        and not any(re.match(_WRITING_OPTION, word) for word in words)
        for words in simple_commands(line)
    )


def _outside_here_documents(lines: list[str]) -> Iterator[str]:
    """In one pass. A `<<` that nothing ends is left as it is, since it may be quoted text."""
    firsts = [found and found[1] for found in (re.match(r"\s*(\w+)", line) for line in lines)]
    last_at, end = {word: number for number, word in enumerate(firsts)}, None
    for number, line in enumerate(lines):
        if end and firsts[number] != end:
            continue
        rest, end = line.lstrip().removeprefix(end) if end else line, None
        if (opened := re.search(_HERE_DOCUMENT, rest)) and last_at.get(opened[2], 0) > number:
            rest, end = rest.replace(opened[0], "", 1), opened[2]
        yield rest
