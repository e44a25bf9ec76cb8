"""The files of the sample project, a very small web shop."""

FILES = {
    ".gitignore": "__pycache__/\n",
    "README.md": """\
# Shop

The cart and the signup of a small web shop. A sample project for Sparetime.

    python3 -m unittest
""",
    "shop/__init__.py": "",
    "shop/signup.py": '''\
"""Creating accounts."""


class SignupError(ValueError):
    pass


def sign_up(accounts, email, password):
    if len(password) < 12:
        raise SignupError("The password needs 12 characters or more.")
    if email in accounts:
        raise SignupError("That address has an account already.")
    accounts[email] = {"email": email, "verified": False}
    return accounts[email]
''',
    "shop/cart.py": '''\
"""What a customer is about to buy. Prices are in cents."""

TAX_RATE = 0.19


def subtotal(lines):
    return sum(price * quantity for price, quantity in lines)


def total(lines):
    return int(subtotal(lines) * (1 + TAX_RATE))
''',
    "shop/checkout.py": '''\
"""Turning a cart into an order."""

from shop.cart import total


def check_out(account, lines, charge):
    order = {"email": account["email"], "lines": lines, "cents": total(lines)}
    charge(order["cents"])
    return order
''',
    "shop/coupons_old.py": '''\
"""Coupons of the first shop. Nothing imports this any more."""

COUPONS = {"WELCOME": 0.1}
''',
    "tests/__init__.py": "",
    "tests/test_cart.py": """\
import unittest

from shop.cart import total


class CartTest(unittest.TestCase):
    def test_the_total_includes_tax(self):
        self.assertEqual(total([(1000, 2)]), 2380)
""",
}

EMAIL_TESTS = """\
import unittest

from shop.signup import SignupError, sign_up

PASSWORD = "a long enough password"


class SignupTest(unittest.TestCase):
    def test_a_malformed_address_is_refused(self):
        for email in ("", "shop.example", "a@b", "two@@shop.example"):
            with self.subTest(email), self.assertRaises(SignupError):
                sign_up({}, email, PASSWORD)

    def test_case_and_spaces_make_no_new_account(self):
        account = sign_up({}, " Buyer@Shop.example ", PASSWORD)
        self.assertEqual(account["email"], "buyer@shop.example")
"""

API_GUIDE = """\
# The shop's functions

| Function | Returns |
|---|---|
| `cart.subtotal(lines)` | The price before tax, in cents |
| `cart.total(lines)` | The price with tax, in cents |
| `signup.sign_up(accounts, email, password)` | The new account |
| `checkout.check_out(account, lines, charge)` | The order, once it is charged |
"""
