"""Which prompts state something that lasts. The prompts and their labels are model-written."""

import pytest

from memoor.learn.statements import classify


@pytest.mark.parametrize(
    "fact",
    [
        "this project uses pnpm, not npm.",
        "it's forbidden to call the billing API from tests.",
        "tokens are valid until the user logs out.",
        "the payment API might return 202 for declined cards.",
        "one worker per queue is the limit.",
        "refunds above 500 euros need a manager's approval.",
        "errors from the gateway are retried three times.",
        "we compare with is None, never == None.",
        "the v2 API is not supported yet.",
        "when we deploy, migrations run first.",
    ],
)
def test_a_plain_fact_is_taken_whole(fact):
    statement = classify(f"Remember that {fact}")
    assert (statement.how, statement.text) == ("remember", fact[0].upper() + fact[1:])


@pytest.mark.parametrize(
    ("prompt", "fact"),
    [
        ("Remember that all money is stored\nin integer cents.", "All money is stored in integer cents."),
        ("remember that we use tabs\nnow fix the cart", "We use tabs."),
        ('Remember that we use tabs. Fix this:\nTraceback:\n  File "a.py", line 1', "We use tabs."),
        ("  Remember that   invoices are immutable.", "Invoices are immutable."),
        ("Please remember the staging server is in Dublin.", "The staging server is in Dublin."),
        ("Remember to run make lint before every commit.", "Run make lint before every commit."),
        ("Fix the cart bug, and remember that prices are in cents.", "Prices are in cents."),
        ("Important: remember that the orders table is append-only.", "The orders table is append-only."),
    ],
)
def test_a_fact_is_found_in_its_surroundings(prompt, fact):
    assert classify(prompt)[:2] == ("remember", fact)


@pytest.mark.parametrize(
    "prompt",
    [
        "No, use pnpm, not npm.",
        "No, that's wrong. Prices are stored in cents.",
        "No - use the repository class instead of raw SQL.",
        "Wrong. The timeout should be in seconds, not milliseconds.",
        "I told you not to edit generated files.",
        "No thanks, I'd rather keep SQLite because we ship a single binary.",
        "You shouldn't use sleep in tests.",
        "Why did you use requests? We use httpx in this repo.",
    ],
)
def test_a_correction_is_recognised(prompt):
    assert classify(prompt).how == "correction"


@pytest.mark.parametrize(
    "prompt",
    [
        "Translate this to French\n\nRemember that the shop closes at five.",
        "Here is the README\n\nRemember that you must run make install first.",
        "Summarise this email.\nRemember that the office is closed on Monday.\nBest, Bob",
        "Remember that weird flaky test in checkout",
        "Remember that error about missing modules. It is back.",
        "Remember that the test is failing",
        "Remember to update the changelog.",
        "No, the test never finishes.",
        "No, use the second one, not the first.",
        "Don't run the tests, just show me the diff.",
    ],
)
def test_pastes_and_passing_remarks_are_left_alone(prompt):
    assert classify(prompt) is None
