"""The night that the terminal demo tells of: a list, a chore, and what the scripted model does with them."""

from sparetime.demo.sample_tasks import EMAIL, PROPOSAL, ROUNDING
from sparetime.demo.scripts import Step, call, report, say, verdict, write

TODO = f"""\
# Before the next release

- [x] Add tax to the total
- [ ] {EMAIL.title}
  {EMAIL.prompt}
- [ ] {ROUNDING.title}
  {ROUNDING.prompt}
- [ ] {PROPOSAL.title}
  {PROPOSAL.prompt}
"""

_FINDING = "A cart whose quantities are all 0 gets past this, and is charged 0 cents."
_MENDED = "`check_out` now raises on a cart with nothing in it, before anything is charged."
_TESTED = "Nothing tested that checkout charges the total with tax. `tests/test_checkout.py` now does."
_CHECKOUT_TESTS = """\
import unittest

from shop.checkout import check_out


class CheckoutTest(unittest.TestCase):
    def test_the_total_with_tax_is_charged_once(self):
        charged = []
        check_out({"email": "buyer@shop.example"}, [(1000, 2)], charged.append)
        self.assertEqual(charged, [2380])
"""

# By a phrase of the message that each answers.
SCRIPTS: dict[str, list[Step]] = {
    **{sample.prompt: sample.steps for sample in (EMAIL, ROUNDING, PROPOSAL)},
    "verdict on task 1.": [verdict("Signup does what was asked, and the tests cover both cases.")],
    "verdict on task 2.": [verdict("The total now agrees with the invoice.")],
    "verdict on task 3.": [
        call("Read", file_path="shop/checkout.py"),
        verdict("One kind of empty cart is still accepted.", ("shop/checkout.py", 7, _FINDING)),
    ],
    _FINDING: [
        call(
            "Edit",
            file_path="shop/checkout.py",
            old_string="if not lines:",
            new_string="if not any(quantity for _, quantity in lines):",
        ),
        report(_MENDED),
        say(_MENDED),
    ],
    "second look at task 3.": [verdict("Both kinds of empty cart are refused now.", mended=[1])],
    "that no test covers": [write("tests/test_checkout.py", _CHECKOUT_TESTS), report(_TESTED), say(_TESTED)],
    "verdict on task 4.": [verdict("The test fails if the charge is wrong, or is made twice.")],
}
