import json

import pytest

from assistant import SAVE, shop

RULE = "Always sort the keys, or equal sessions get different payloads."
FILE = "shop/sessions.py"
DEFINITION = "     def save(self, key, data):"
LINK = "https://example.com/shop/pull/7#discussion_r"


@pytest.fixture(autouse=True)
def project(repo):
    shop(repo).close()


def comment(number=1, body=RULE, **fields):
    user, created = {"login": "grace", "type": "User"}, "2024-03-02T10:00:00Z"
    return {
        "body": body,
        "html_url": f"{LINK}{number}",
        "user": user,
        "created_at": created,
        "path": FILE,
    } | fields


def learn(repo, *comments):
    return repo.json("learn", "reviews", stdin=json.dumps(comments))


def proposals(repo):
    return repo.json("list", "--proposals")


def test_a_comment_becomes_a_proposal_without_quotes_and_suggestions(repo):
    learn(repo, comment(body=f"> why sort?\r\n\r\n{RULE}\r\n```suggestion\r\nx = 1\r\n```"))
    (found,) = proposals(repo)
    assert (found["text"], found["source"]) == (RULE, f"grace, {LINK}1")
    assert (found["origin"], found["scope"], found["created"]) == (
        "inferred",
        "project",
        "2024-03-02T10:00:00Z",
    )


@pytest.mark.parametrize("form", ["[{},{}]", "[{}][{}]", "[[{}],[{}]]", "{}\n{}\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_every_form_that_gh_prints(repo, tmp_path, form, encoding):
    comments = comment(), comment(2, "Money is kept in cents, never floats.", user=None)
    (file := tmp_path / "comments.json").write_text(
        form.format(*map(json.dumps, comments)), encoding=encoding
    )
    assert repo.json("learn", "reviews", file)["proposed"] == 2


def test_bots_chatter_and_questions_are_left_out(repo):
    dropped = [
        "Done.",
        "Fixed in 3f2a1bc, thanks for the careful review!",
        "@grace good catch, will update the migration script",
        "This is much cleaner than the old parser!",
        "Why does the payload need sorted keys here?",
        "```suggestion\npayload = dumps(data, sort_keys=True)\n```",
    ]
    kept = [
        "Looks good, but never log session payloads.",
        "Why a float? Prices are integer cents everywhere.",
    ]
    bot = comment(99, user={"login": "lint[bot]", "type": "Bot"})
    assert learn(repo, bot, *(comment(*each) for each in enumerate(dropped + kept)))["left_out"] == 7
    assert {each["text"] for each in proposals(repo)} == set(kept)


@pytest.mark.parametrize("verdict", ["forget", "confirm"])
def test_what_was_judged_does_not_come_back(repo, verdict):
    assert [learn(repo, comment(), comment(2))["proposed"] for _ in range(2)] == [1, 0]
    repo.run(verdict, proposals(repo)[0]["id"])
    assert learn(repo, comment(), comment(2))["already_there"] == 2
    assert learn(repo, comment(body=f"{RULE} Edited later."))["proposed"] == 0
    assert proposals(repo) == []


@pytest.mark.parametrize(
    ("path", "rows", "targets"),
    [
        (FILE, ["+        payload = json.dumps(data, sort_keys=True)"], [SAVE]),
        (FILE, [DEFINITION, "+        payload = str(data)"], [SAVE]),
        (FILE, [DEFINITION, "         return key", "+    def gone(self):", "+        return key"], [FILE]),
        (FILE, ["+        return key"], [FILE]),
        ("shop/gone.py", [DEFINITION], []),
        ("../home/.gitconfig", [DEFINITION], []),
    ],
)
def test_the_anchor_is_as_exact_as_the_hunk_proves(repo, path, rows, targets):
    learn(repo, comment(path=path, line=13, diff_hunk="\n".join(["@@ -12,1 +12,2 @@", *rows])))
    assert [anchor["target"] for anchor in proposals(repo)[0]["anchors"]] == targets


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"body": ', "not valid JSON"),
        ('{"message": "Not Found"}', "'Not Found'"),
        ('{"body": ""}', "html_url"),
    ],
)
def test_bad_input_is_named_and_nothing_is_learnt(repo, text, cause):
    (line,) = repo.run(
        "learn", "reviews", stdin=f"{json.dumps(comment())}\n{text}", status=2
    ).stderr.splitlines()
    assert cause in line and ":2:" in line
    assert proposals(repo) == []
