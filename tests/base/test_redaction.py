import json
import time
from pathlib import Path

import pytest

from memoor.base.redaction import PLACEHOLDER, scrub
from stores import AWS_KEY

NOISE = "q7Zk3Vb9Xw2Lm5Tn8Rc4" + "Yd6Hf1Gj0PsAeUoIiKxMz"
WEAK = "hun" + "ter22"
SECRETS = [
    ("é 漢字 😀 then ", AWS_KEY, " and more"),
    ("aws secret: ", NOISE[:20] + "/" + NOISE[21:40], ""),
    ("", "ghp" + "_" + NOISE[:36], ""),
    ("", "glpat" + "-" + NOISE[:20], ""),
    ("use ", "sk" + "-ant-api03-" + NOISE * 2, ""),
    ("use ", "AI" + "za" + NOISE[:35], ""),
    ("", "npm" + "_" + NOISE[:36], ""),
    ("", "sk" + "_live_" + NOISE[:24], ""),
    ("", "xox" + "b-1234567890-1234567890-" + NOISE[:24], ""),
    ("", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjM0NTY3ODkwIn0." + NOISE, ""),
    ("https://hooks.slack" + ".com/services/", "T0123/B0456/" + NOISE[:24], ""),
    ("", "-----BEGIN RSA PRIV" + f"ATE KEY-----\n{NOISE}\n{NOISE}", ""),
    ("postgres://app:", WEAK, "@db/shop"),
    ("https://", NOISE, "@example.com/a/b"),
    ("https://example.com/a?token=", NOISE[:24], "&b=1"),
    ("Authorization: Bearer ", NOISE, ""),
    ("Cookie: sessionid=", NOISE[:32], ""),
    ("AccountKey=", NOISE * 2 + "==", ";"),
    ("curl -u admin:", WEAK, " https://example.com"),
    ("mysql -u root -p", WEAK, " shop"),
    ("DB_PASSWORD=", WEAK[:-1], ""),
    ("PGPASSWORD=", WEAK, " psql"),
    ("deploy --password ", WEAK, ""),
    ('{"password": "', "sword" + "fish", '"}'),
    ("**Password:** ", WEAK, ""),
    ("The password for staging is ", WEAK, "."),
    ("The staging password is `", "sword" + "fish", "`"),
]
PROSE = [
    "The password is hashed with argon2id.",
    "The password is 12 characters at least.",
    "password: required",
    "The token is refreshed every 15min.",
    "The API key is X25519 based, and the secret key is HMAC-SHA256 signed.",
    "The token for S3Client2 expires hourly.",
    "Commit 9f2c41d07be3a6559f2c41d07be3a6559f2c41d0 removed the secret.",
    "password = request.form['password']",
    "password=os.environ['DB_PASSWORD']",
    "The password is `settings.DB_PASSWORD`.",
    "fetch(url, {credentials: 'same-origin'})",
    "docker run mysql -p3306:3306",
    "Authorization: Bearer <token>",
    "postgres://user:${PASSWORD}@host/db",
]


@pytest.mark.parametrize(("before", "secret", "after"), SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_replaced_once_and_its_surroundings_stay(before, secret, after):
    scrubbed = scrub(before + secret + after)
    assert secret[-6:] not in scrubbed.text
    assert PLACEHOLDER in scrubbed.text
    assert scrubbed.text.startswith(before[:6])
    assert scrubbed.text.endswith(after)
    assert scrubbed.removed
    assert scrub(scrubbed.text) == (scrubbed.text, ())


@pytest.mark.parametrize("text", PROSE)
def test_talk_about_secrets_is_left_alone(text):
    assert scrub(text) == (text, ())


def test_nothing_in_the_recall_sets_is_taken_for_a_secret():
    files = (Path(__file__).parents[2] / "benchmarks" / "data").glob("recall-*/memories.jsonl")
    said = [json.loads(line)["text"] for file in files for line in file.read_bytes().splitlines()]
    assert len(said) > 300
    assert [text for text in said if scrub(text).removed] == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>x</private>b", "a b"),
        ("a <PRIVATE why='1'>x\ny</Private>b", "a b"),
        ("a <private>x<private>y</private>z</private>b", "a b"),
        ("a <private>never closed", "a "),
        ("a <pri<private>x</private>vate>y", "a "),
    ],
)
def test_private_passages_are_dropped(text, kept):
    assert scrub(text).text == kept


def test_a_secret_is_found_wherever_it_lies_in_a_long_text():
    for length in range(8150, 8230, 7):
        padding = ("word " * 2000)[:length]
        assert scrub(f"{padding} postgres://app:{WEAK}@db {padding}").text.count(PLACEHOLDER) == 1


@pytest.mark.parametrize(
    "unit", ["eyJ", "token=", "password for x ", "<private ", "mysql ", "https://a:", "a"]
)
def test_hostile_text_takes_time_in_proportion_to_its_length(unit):
    def seconds(length):
        began = time.process_time()
        scrub(unit * (length // len(unit)))
        return time.process_time() - began

    assert seconds(128_000) < 24 * seconds(16_000) + 0.1
