"""Finds what looks like a credential in a text, and masks it.

A match never holds a space, a quote or a character that a shell acts on, apart from a private key's line
ends. So a mask cannot hide a part of a command from the operator who is asked about it.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

MASK = "[masked]"
SHORTEST_KNOWN = 8

_WORD = r"[A-Za-z0-9]"
_TOKEN = r"[A-Za-z0-9_-]"
_VALUE = r"[A-Za-z0-9_+/.=~!@%^*:,-]"

# Each of these begins with fixed letters, which makes the search quick.
_ISSUED = {
    "an Anthropic key": rf"sk-ant-{_TOKEN}{{12,}}",
    "an OpenAI key": rf"sk-(?:(?:proj|svcacct|admin)-{_TOKEN}{{20,}}|{_WORD}{{32,}})",
    "a Stripe key": rf"sk_(?:live|test)_{_WORD}{{10,}}|rk_live_{_WORD}{{10,}}|whsec_{_WORD}{{24,}}",
    "a GitHub token": rf"gh[pousr]_{_WORD}{{20,}}|github_pat_\w{{30,}}",
    "a GitLab token": rf"glpat-{_TOKEN}{{20,}}",
    "an npm token": rf"npm_{_WORD}{{30,}}",
    "a PyPI token": rf"pypi-AgE{_TOKEN}{{30,}}",
    "a Hugging Face token": rf"hf_{_WORD}{{30,}}",
    "an AWS key": r"A[KS]IA[A-Z0-9]{16}\b",
    "a Google key": rf"AIza{_TOKEN}{{35}}|GOCSPX-{_TOKEN}{{20,}}|ya29\.{_TOKEN}{{30,}}",
    "a Slack token": rf"xox[abeprs]-\d{_TOKEN}{{10,}}|hooks\.slack\.com/services/T\w+/B\w+/\w{{16,}}",
    "a SendGrid key": rf"SG\.{_TOKEN}{{22}}\.{_TOKEN}{{30,}}",
    "a DigitalOcean token": r"do[opr]_v1_[0-9a-f]{64}",
    "a signed web token": rf"eyJ{_TOKEN}{{8,400}}+\.eyJ{_TOKEN}{{8,}}+\.{_TOKEN}{{16,}}",
}
# A key's lines may be numbered by a tool, marked by a diff, or joined with a written `\n`.
_PRIVATE_KEY = r"PRIVATE KEY(?: BLOCK)?-----((?:(?:[\s\d+>→:-]|\\[nr]){1,24}+[A-Za-z0-9+/=]{40,}+)++)"
_LAST_KEY_LINE = r"(?:[\s\d+>→:-]|\\[nr]){1,24}+[A-Za-z0-9+/=]{1,39}+(?=(?:[\s\d+>→:]|\\[nr]){1,24}+-+END)"
_IN_ADDRESS = r"://[\w.%+-]{0,100}+:([\w.%+=~!*^,:-]{3,200}+)@([\w.-]*)"
_IN_HEADER = rf"(?i:authorization)[\"']?[:=] *[\"']?(?i:bearer|basic|token) +({_VALUE}{{8,}})"
_NAME = r"secret|passw(?:or)?d|passphrase|token|api[_-]?key|(?:access|private|secret|auth|account)[_-]?key"
_ASSIGNED = rf"(?i:{_NAME})(?:_BASE|_base)?(\\?[\"']? {{0,9}}(?::=|=>|[:=]) {{0,9}}\\?[\"']?)({_VALUE}{{6,}})"
# The header and each name hold one of these. A search that ignores case is slow, and few texts need it.
_IN_EVERY_NAME = ("author", "secret", "passw", "passph", "token", "key")
_MADE_UP = r"(?i)example|sample|dummy|fake|placeholder|change_?me|your|xxx|\*\*\*|redacted|test"
_OWN_MACHINE = ("localhost", "127.0.0.1")


class Found(NamedTuple):
    start: int
    end: int
    what: str
    likely: bool = True
    """False for a weak or made-up value, as tests and examples have. It is masked, but not flagged."""


def find_credentials(text: str) -> Iterator[Found]:
    yield from _issued(text)
    for match in re.finditer(f"{_PRIVATE_KEY}(?:{_LAST_KEY_LINE})?", text):
        yield Found(match.start(1), match.end(), "a private key")
    for match in re.finditer(_IN_ADDRESS, text):
        likely = _is_strong(match[1], 8) and match[2] not in _OWN_MACHINE
        yield Found(*match.span(1), "a password in an address", likely)
    folded = text.casefold()
    if not any(part in folded for part in _IN_EVERY_NAME):
        return
    for match in re.finditer(_IN_HEADER, text):
        if _has_letter_and_digit(match[1]):
            yield Found(*match.span(1), "a login header", _is_strong(match[1], 16))
    for match in re.finditer(_ASSIGNED, text):
        if _is_literal(match):
            yield Found(*match.span(2), "a password or key", _is_strong(match[2], 12))


class Masker:
    """Masks credentials by their look, and those that it has been told of whatever they look like."""

    def __init__(self) -> None:
        self._known: tuple[str, ...] = ()

    def learn(self, secrets: Iterable[str]) -> None:
        known = {*self._known, *(secret for secret in secrets if len(secret) >= SHORTEST_KNOWN)}
        self._known = tuple(sorted(known, key=len, reverse=True))

    def __call__(self, text: str) -> str:
        if len(text) < SHORTEST_KNOWN:
            return text
        for secret in self._known:
            text = text.replace(secret, MASK)
        parts, shown_from = [], 0
        for found in sorted(find_credentials(text)):
            if found.start >= shown_from:
                parts += [text[shown_from : found.start], MASK]
            shown_from = max(shown_from, found.end)
        return "".join([*parts, text[shown_from:]])

    def within(self, value: Any) -> Any:
        """A copy of JSON data in which every text is masked."""
        if isinstance(value, dict):
            return {name: self._named(name, item) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.within(item) for item in value]
        return self(value) if isinstance(value, str) else value

    def _named(self, name: str, value: Any) -> Any:
        is_secret = isinstance(value, str) and re.search(f"(?i)(?:{_NAME})$", name)
        return MASK if is_secret and re.fullmatch(f"{_VALUE}{{6,}}", value) else self.within(value)


def _issued(text: str) -> Iterator[Found]:
    for match in re.finditer("|".join(_ISSUED.values()), text):
        before = text[max(0, match.start() - 2) : match.start()]
        if not before[-1:].isalnum() or before.startswith("\\"):
            what = next(what for what, pattern in _ISSUED.items() if re.match(pattern, match[0]))
            yield Found(*match.span(), what, "EXAMPLE" not in match[0] and "xxxx" not in match[0].lower())


def _is_literal(match: re.Match[str]) -> bool:
    """Tells `password = "hunter22"` and `DB_PASSWORD=hunter` from `password = form.password`."""
    between, value = match.groups()
    if value.startswith(("/", "./", "~/", "=", ":")) or match.string.startswith(("(", "["), match.end()):
        return False
    if between == "=" and match[0][0].isupper() and match[0][1].isupper():
        return True
    is_name = re.fullmatch(r"[a-z_.]+\d{0,3},?|(?:[A-Za-z_]\w*\.)+[A-Za-z_]\w*,?", value)
    return _has_letter_and_digit(value) and (between.endswith(("'", '"')) or not is_name)


def _has_letter_and_digit(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_strong(value: str, length: int) -> bool:
    return len(value) >= length and _has_letter_and_digit(value) and not re.search(_MADE_UP, value)
