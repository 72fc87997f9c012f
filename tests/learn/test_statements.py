import pytest

from memoor.learn.statements import classify


@pytest.mark.parametrize(
    ("prompt", "text", "kind", "scope"),
    [
        ("Remember that we use pnpm for installs.", "We use pnpm for installs.", "convention", "project"),
        (
            "Fix the build. Also, please remember: never edit vendor/",
            "Never edit vendor/.",
            "constraint",
            "project",
        ),
        (
            "Can you remember that we chose SQLite for tests?",
            "We chose SQLite for tests.",
            "decision",
            "project",
        ),
        ("From now on, use tabs in Makefiles", "Use tabs in Makefiles.", "convention", "project"),
        (
            "Remember that I prefer tabs in all my projects.",
            "I prefer tabs in all my projects.",
            "preference",
            "user",
        ),
        (
            "We never deploy on Fridays. Remember that.",
            "We never deploy on Fridays.",
            "constraint",
            "project",
        ),
    ],
)
def test_a_request_gives_the_fact_alone(prompt, text, kind, scope):
    assert classify(prompt) == ("remember", text, kind, scope)


@pytest.mark.parametrize(
    "prompt",
    ["No, we use pnpm here, not npm.", "Don't mock the database in tests.", "Stop adding docstrings."],
)
def test_a_correction_with_a_rule_is_kept_as_said(prompt):
    assert classify(prompt)[:2] == ("correction", prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "Do you remember why the cart test fails?",
        "Remember that bug we had in checkout",
        "Remember that I need the report today.",
        "Add a remember me checkbox to the login form.",
        "No, the other file.",
        "Don't worry about the tests.",
        'The banner should read "Remember that prices include tax".',
        "Explain this:\n```\nRemember that we use pnpm for installs.\n```",
        "> Remember that we use pnpm for installs.",
        "My colleague wrote: remember that we use pnpm for installs.",
        "ERROR worker crashed\nRemember that the queue must be drained.",
        "<private>Remember that we use pnpm for installs.</private>",
    ],
)
def test_chatter_quotations_and_pasted_text_are_not_statements(prompt):
    assert classify(prompt) is None


def test_a_secret_is_taken_out():
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    text = classify(f"Remember that the deploy token is {token}").text
    assert text.startswith("The deploy token is") and token not in text
