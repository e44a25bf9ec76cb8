"""The sample queue: what each task asks for, and what the scripted model then does."""

from typing import Any, NamedTuple

from sparetime.demo.sample_project import API_GUIDE, EMAIL_TESTS
from sparetime.demo.scripts import Step, bash, call, report, say, write

CHECK = "python3 -m unittest"
SLOWLY = 9


class Sample(NamedTuple):
    title: str
    prompt: str
    settings: dict[str, Any]
    steps: list[Step]
    after: str | None = None  # the title of the task that it depends on


def _while(text: str, step: Step, sleep: float = 0) -> Step:
    return {"together": [say(text), step], "sleep": sleep}


def _read(path: str) -> Step:
    return call("Read", file_path=path)


def _edit(path: str, old: str, new: str) -> Step:
    return call("Edit", file_path=path, old_string=old, new_string=new)


def _finish(summary: str, **lists: list[str]) -> list[Step]:
    return [report(summary, "done", **lists), say(summary)]


EMAIL = Sample(
    "Reject malformed email addresses at signup",
    "Signup accepts anything as an email address. Validate it, ignore case and stray spaces, and add tests.",
    {"start": "now", "tags": ["bug"], "check": CHECK},
    [
        _while("I'll start with how signup handles the address today.", _read("shop/signup.py")),
        _while(
            "`sign_up` stores the address as typed, so `Buyer@` and `buyer@` become two accounts. "
            "I'll normalise it first, then check its shape.",
            _edit(
                "shop/signup.py",
                "    if len(password)",
                "    email = email.strip().lower()\n    if not EMAIL.fullmatch(email):\n"
                '        raise SignupError("That does not look like an email address.")\n'
                "    if len(password)",
            ),
        ),
        _edit(
            "shop/signup.py",
            "\n\nclass",
            '\nimport re\n\nEMAIL = re.compile(r"[^@\\s]+@[^@\\s]+\\.\\w+")\n\n\nclass',
        ),
        write("tests/test_signup.py", EMAIL_TESTS),
        *_finish(
            "Signup now trims and lowercases the address, and refuses a malformed one. Two tests cover it.",
            learned=["Accounts are keyed by the email address in lower case."],
            attention=["Existing accounts with capitals in their address need a migration."],
        ),
    ],
)
ROUNDING = Sample(
    "Round cart totals instead of truncating",
    "A cart of one item at 9.99 shows 11.88, and the invoice says 11.89. Find the lost cent.",
    {"start": "now", "tags": ["bug"], "check": CHECK},
    [
        _read("shop/cart.py"),
        _while(
            "`int()` drops the fraction of a cent.", _edit("shop/cart.py", "return int(", "return round(")
        ),
        *_finish("`total` cut 1188.81 cents down to 1188. It now rounds, and agrees with the invoice."),
    ],
)
COUPONS = Sample(
    "Remove the old coupon module",
    "Check that nothing uses shop/coupons_old.py, then remove it.",
    {"start": "now", "tags": ["cleanup"], "remove_caps": ["delete_files"]},
    [
        _read("shop/checkout.py"),
        _while("Checkout does not import it, so it can go.", bash("rm shop/coupons_old.py")),
        *_finish("Nothing imports the old coupon module, so it is safe to remove."),
    ],
)
CHECKOUT = Sample(
    "Review checkout for edge cases",
    "Read the checkout path and list what could go wrong. Change nothing.",
    {"start": "now", "level": "observer", "tags": ["review"]},
    [
        _while("I'll follow an order from the cart to the charge.", _read("shop/checkout.py")),
        _while("An **empty cart** is charged 0 cents and becomes an order.", _read("shop/cart.py"), 3),
        _while("A **negative quantity** lowers the total.", _read("shop/signup.py"), SLOWLY),
        _while("An **unverified account** can check out.", _read("tests/test_cart.py"), SLOWLY),
        _while("No test covers checkout at all.", _read("README.md"), SLOWLY),
        _while("The README promises nothing about it either.", _read("shop/coupons_old.py"), SLOWLY),
        _while("Coupons are never applied, so they add no risk.", _read("shop/cart.py"), SLOWLY),
        *_finish("Checkout accepts an empty cart, a negative quantity and an unverified account."),
    ],
)
GUIDE = Sample(
    "Document the public functions",
    "Write docs/api.md with one line for each public function.",
    {"start": "now", "tags": ["docs"]},
    [
        _while("I'll go through the modules one by one.", _read("shop/cart.py")),
        _while("The cart has two functions, both in cents.", _read("shop/signup.py"), SLOWLY),
        _while("Signup has one.", _read("shop/checkout.py"), SLOWLY),
        _while("Checkout has one too.", _read("shop/coupons_old.py"), SLOWLY),
        _while("The old coupon module has none.", _read("README.md"), SLOWLY),
        _while("That is all four. Writing the page.", write("docs/api.md", API_GUIDE), SLOWLY),
        *_finish("`docs/api.md` describes the four public functions."),
    ],
)
CHANGELOG = Sample(
    "Start a changelog",
    "Add CHANGELOG.md, and note that the old coupons are gone.",
    {"tags": ["docs"]},
    [
        write("CHANGELOG.md", "# Changelog\n\n- The old coupon module is gone.\n"),
        *_finish("Added `CHANGELOG.md` with its first entry."),
    ],
    after=COUPONS.title,
)
VERSION = Sample(
    "Require Python 3.12",
    "Pin the project to Python 3.12.",
    {"due": "tomorrow 9:00", "priority": 2},
    [write(".python-version", "3.12\n"), *_finish("`.python-version` now names 3.12.")],
)
DRIFT = Sample(
    "Check the README against the code",
    "Say whether the README still describes the project.",
    {"every": "0 3 * * 1,4", "level": "observer", "tags": ["docs"]},
    [_read("README.md"), *_finish("The README does not mention checkout. The rest is accurate.")],
)
PROPOSAL = Sample(
    "Refuse an empty cart at checkout",
    "An empty cart becomes an order. Raise an error instead.",
    {"start": "now", "tags": ["bug"], "check": CHECK},
    [
        _read("shop/checkout.py"),
        _edit(
            "shop/checkout.py",
            "    order =",
            '    if not lines:\n        raise ValueError("The cart is empty.")\n    order =',
        ),
        *_finish("`check_out` now raises on an empty cart, before anything is charged."),
    ],
)
HINTS = Sample(
    "Add type hints to the cart",
    "Annotate the subtotal in shop/cart.py. There is no hurry.",
    {"tags": ["cleanup"]},
    [
        _read("shop/cart.py"),
        _edit("shop/cart.py", "subtotal(lines):", "subtotal(lines: list[tuple[int, int]]) -> int:"),
        *_finish("`subtotal` now says that it takes prices with quantities, and returns cents."),
    ],
)

SAMPLES = (EMAIL, ROUNDING, COUPONS, CHECKOUT, GUIDE, CHANGELOG, VERSION, DRIFT, PROPOSAL, HINTS)
