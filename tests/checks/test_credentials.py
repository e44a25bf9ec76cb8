"""What is masked, and what is left readable. The values are made up, and joined so that no scanner trips."""

import random
import re

import pytest

from sparetime.credentials import MASK, Masker, find_credentials

RANDOM = "q7Zk2Lm9Xw4Rt8Bn1Vc6Hy3Jd5Fs0Gp2Ae7Ui4Oo"
KEY_LINES = [RANDOM + "AbCd/+0123456789abcdefgh", RANDOM[::-1] + "AbCd/+0123456789abcdefgh", "Zm9vYmFy=="]
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("CLAUDE_CODE_OAUTH_TOKEN={}", "sk-" + f"ant-oat01-{RANDOM}"),
        ("remote: {} was refused", "gh" + f"p_{RANDOM}"),
        ('{{"text": "first\\n{}"}}', "npm" + f"_{RANDOM}"),
        ("stripe.api_key = '{}'", "sk_" + f"live_{RANDOM}"),
        ("aws_access_key_id = {}", "AK" + "IA2E0A8F3B9C1D4E7Q"),
        ("aws_secret_access_key = {}", RANDOM),
        ("DATABASE_URL=postgres://shop:{}@db.internal/shop", "hunter"),
        ("redis://:{}@cache:6379", "p4ss:w0rd"),
        ("export SPARETIME_PASSWORD={}", "opensesame"),
        ("//registry/:_authToken={}", RANDOM),
        ('curl -H "Authorization: Bearer {}" host', RANDOM),
        ("AUTHORIZATION: basic {}", RANDOM),
        ('"password": "{}",', "hunter22"),
        ("PassPhrase: '{}'", "hunter22"),
        ("DB_PASSWD={}", "hunter"),
        ("clientSecret = '{}'", "hunter22"),
        ("X-Api-Key: {}", RANDOM),
        ("https://host/cb?access_token={}&state=1", RANDOM),
        ("cookie {}", "ey" + f"JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{RANDOM}"),
    ],
)
def test_a_credential_is_masked_and_the_text_around_it_stays(around, secret):
    assert Masker()(around.format(secret)) == around.format(MASK)


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", "\n+", "\n    12\t"])
def test_a_private_key_is_masked_however_its_lines_are_shown(joint):
    masked = Masker()(joint.join([BEGIN, *KEY_LINES, END, "after"]))
    assert masked == f"{BEGIN}{MASK}{joint}{END}{joint}after"


@pytest.mark.parametrize(
    "text",
    [
        'password = request.form["password"]',
        "token = response.access_token",
        "secret = base64.b64decode(value)",
        "def log_in(password: SecretStr, token: str | None = None):",
        "if password == password2:",
        "max_tokens=200000",
        "API_KEY=${API_KEY}",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "PASSWORD=/run/secrets/db",
        "git@github.com:shop/shop.git https://host:8080/a@b",
        f"commit {'3f2a9c1e' * 5} of task-{RANDOM}",
        "Authorization: Bearer <token>",
    ],
)
def test_code_that_only_speaks_of_credentials_stays(text):
    assert Masker()(text) == text


def test_a_known_value_is_masked_whatever_it_looks_like():
    mask = Masker()
    mask.learn(["correct horse", "on"])
    said = {
        "input": {"command": "echo correct horse on", "api_key": "abcdefgh"},
        "lines": [1, "correct horse"],
    }
    assert mask.within(said) == {"input": {"command": f"echo {MASK} on", "api_key": MASK}, "lines": [1, MASK]}


def test_a_mask_never_hides_what_a_shell_would_act_on():
    pieces = ["TOKEN=", "password: ", "://u:", "@h", "gh" + "p_", "Authorization: Bearer ", RANDOM, "a1b2c3"]
    pieces += [*" ;|&$`()<>'\"\n\\", "rm -rf x"]
    chance, mask = random.Random(1), Masker()
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=8))
        assert not any(re.search(r"[\s;|&$`()<>'\"\\]", text[a:b]) for a, b, *_ in find_credentials(text))
        assert mask(mask(text)).count(MASK) >= mask(text).count(MASK)
