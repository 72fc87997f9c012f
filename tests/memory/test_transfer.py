import io
import random

import pytest

from memoor.api import Memoor, MemoorError
from memoor.memory.model import KINDS, SCOPES
from stores import CART, rewrite, rows, save, texts
from support import Repo

WORDS = [
    "cart",
    "漢字",
    "é",
    "😀",
    "null",
    "a: b",
    "#",
    "---",
    "'",
    '"',
    "\\",
    "0123",
    "[x]",
    "no",
    "\u2028",
    "\n",
]


def fill(memory, chance):
    def phrase():
        return "w " + " ".join(chance.choices(WORDS, k=4))

    for number in range(15):
        saved = save(
            memory,
            f"{phrase()} {number}",
            kind=chance.choice(KINDS),
            scope=chance.choice(SCOPES),
            on=chance.sample(["cart.py::total", "cart.py", "*.py"], chance.randrange(3)),
            cues=[phrase() for _ in range(chance.randrange(3))],
            tags=[phrase()],
            pin=chance.random() < 0.3,
        )
        rewrite(saved.path, "\norigin:", "\nticket: 007  # theirs\norigin:")
        for step in chance.sample([memory.share, memory.confirm, lambda it: memory.edit(it, mute=True)], 2):
            step(saved.id)
        if chance.random() < 0.3:
            save(memory, f"Instead {number}", replaces=[saved.id])


def by_id(exported):
    return {row["id"]: row for row in exported}


@pytest.mark.parametrize("seed", range(4))
def test_an_export_is_restored_without_loss_on_another_machine(repo, memory, tmp_path, seed):
    other = Repo.create(tmp_path / "other")
    for each in (repo, other):
        each.write("cart.py", CART)
    fill(memory, random.Random(seed))
    exported = memory.export()
    with Memoor(other.root, str(tmp_path / "other store")) as copy:
        assert copy.import_file(rows(*exported)).added == len(exported)
        assert by_id(copy.export()) == by_id(exported)
        assert copy.import_file(rows(*exported)).added == 0
        for each in (repo, other):
            each.write("cart.py", CART.replace("sum(", "max("))
        assert {j.memory.id: j.state for j in copy.list()} == {j.memory.id: j.state for j in memory.list()}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{", "not valid JSON"),
        (b'["text"]', "expected an object"),
        (b'{"content": "x"}', "empty"),
        (b'{"text": 5}', "must be a string"),
        (b'{"text": "x", "kind": "idea"}', "not one of"),
        (b'{"text": "x", "cues": [{}]}', "expected text"),
        (b'{"text": "x", "anchors": ["gone.py"]}', "no file or symbol"),
        (b'{"text": "x", "anchors": [7]}', "expected text"),
        (b'{"text": "x", "header": "pinned: true"}', "header"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b"[" * 100_000, "not valid JSON"),
        (b" " * 300_000, "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_bad_row_is_named_and_nothing_is_imported(memory, line, cause):
    with pytest.raises(MemoorError, match=f":2: .*{cause}"):
        memory.import_file(io.BytesIO(b'{"text": "Good."}\n' + line))
    assert texts(memory) == []


def test_a_byte_order_mark_windows_line_ends_blank_lines_and_repeats_are_accepted(memory):
    data = '\ufeff{"text": "One é."}\r\n\r\n{"Text": "Two.", "kind": null}\r\n{"text": "Two.", "cues": "c"}'
    assert memory.import_file(io.BytesIO(data.encode()))[:2] == (2, 1)
    assert sorted((j.memory.text, j.memory.cues) for j in memory.list()) == [("One é.", ()), ("Two.", ("c",))]


def test_an_import_never_overwrites_the_memory_that_has_its_id(memory):
    saved = save(memory, "Mine.")
    memory.import_file(rows({"id": saved.id, "text": "Theirs."}))
    assert memory.show(saved.id).memory == saved
    assert texts(memory) == ["Mine.", "Theirs."]


def test_a_missing_file_is_one_of_our_errors(memory, tmp_path):
    with pytest.raises(MemoorError, match=r"absent\.jsonl: .*check the path"):
        memory.import_file(tmp_path / "absent.jsonl")
