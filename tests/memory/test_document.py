from pathlib import Path

import pytest

from stores import save, texts

TYPED = """\
---
# reviewed by Zoë 😀
id: typed1
Kind: Decision  # for now
ticket: 0123456   # not a number
cues:
  # the usual one
  - "paying # twice"
# who to ask
owners: [漢字, "b: c"]
---

  Payments   are *idempotent*.

---
kind: not a header

"""


def test_a_file_with_only_a_body_is_a_memory_whose_id_survives_an_edit(repo, memory):
    repo.write(".memoor/memories/sub/plain.md", "Deploys happen on Tuesdays.")
    (found,) = (judged.memory for judged in memory.list())
    assert (found.text, found.kind, found.scope) == ("Deploys happen on Tuesdays.", "note", "team")
    assert memory.edit(found.id, pin=True).judged.memory == found._replace(pinned=True)


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_an_edit_keeps_unknown_keys_comments_and_the_body_as_typed(repo, memory, mark, newline):
    file = repo.write(".memoor/memories/typed.md", "")
    file.write_bytes((mark + TYPED.replace("\n", newline)).encode())
    edited = memory.edit("typed1", kind="gotcha", cues=["refunds"]).judged.memory
    assert (edited.kind, edited.cues) == ("gotcha", ("refunds",))
    written = file.read_bytes().decode()
    assert written.count("\n") == written.count(newline)
    written = written.replace(newline, "\n")
    for kept in (
        "# reviewed by Zoë 😀\nid: typed1\n",
        "# for now\n",
        "ticket: 0123456   # not a number\n",
        "# the usual one\n",
        '# who to ask\nowners: [漢字, "b: c"]\n',
    ):
        assert kept in written
    assert "twice" not in written
    assert written.endswith(TYPED[TYPED.index("---\n\n  Pay") :])


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (b"---\nkind: note\ncues: [a\n---\nx", 3, "not valid YAML"),
        (b"---\nid: a1\nkind: idea\n---\nx", 3, "not one of"),
        (b"---\nkind: note\nkind: note\n---\nx", 3, "twice"),
        (b"---\nkind: note\nx", 1, "never closed"),
        (b"---\nkind: note\n---\n", 4, "empty"),
        (b"---\ncreated: 01/02/2027\n---\nx", 2, "two ways"),
        (b"---\ncreated: 0227-01-02\n---\nx", 2, "not a date"),
        (b"---\nid: ../../x\n---\nx", 2, "not an id"),
        (b"---\nanchors: [../../etc/passwd]\n---\nx", 2, "outside the project"),
        (b"---\nanchors: [/etc/passwd]\n---\nx", 2, "outside the project"),
        (b"---\na: &a [1]\nb: *a\n---\nx", 3, "alias"),
        (b"---\na: " + b"[" * 50 + b"]" * 50 + b"\n---\nx", 2, "deep"),
        (b"a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> other\n", 2, "conflict"),
        (b"a\ncaf\xe9", 2, "UTF-8"),
        (b"x" * 200_000, 1, "larger"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_named_with_its_line_and_left_untouched(repo, memory, data, line, cause):
    save(memory, "The others keep working.", scope="team")
    file = repo.root / ".memoor/memories/bad.md"
    file.write_bytes(data)
    (problem,) = memory.check(fix=True)
    assert (Path(problem.path), problem.line, problem.problem) == (file, line, "invalid")
    assert cause in problem.message
    assert texts(memory) == ["The others keep working."]
    assert file.read_bytes() == data
