"""Editing JSON as people and hosts write it."""

import json
import random
from pathlib import Path

import pytest

from memoor.base.errors import InvalidFileError
from memoor.hosts.wiring.document import Document

PATH = Path("settings.json")
GAPS = ["", "", " ", "\n", "\n  ", "\r\n\t", " // a, } \n", '/* " ] */', "\n/* é\n*/ ", " //\r\n"]
SCALARS = ["1", "-0.50e3", "null", "true", '"http://a/*b*/"', '"\\u00e9\\"}"', '"日本語"']


def open_text(text, found_empty=None):
    return Document(PATH, text.encode(), {} if found_empty is None else found_empty)


def random_text(chance, depth=0):
    """Members named `o` are objects and those named `a` arrays, so that edits can aim at them."""

    def gap():
        return chance.choice(GAPS)

    def container(brackets, items):
        trailing = f",{gap()}" if items and chance.random() < 0.3 else ""
        inside = ",".join(gap() + item + gap() for item in items) or gap()
        return brackets[0] + inside + trailing + brackets[1]

    values = {"s": chance.choice(SCALARS), "a": container("[]", chance.sample(SCALARS, chance.randrange(3)))}
    if depth < 2:
        values["o"] = random_text(chance, depth + 1)
    names = chance.sample(sorted(values), chance.randrange(len(values) + 1))
    text = container("{}", [f'"{name}"{gap()}:{gap()}{values[name]}' for name in names])
    return text if depth else chance.choice(["", "\ufeff"]) + gap() + text + gap()


def test_removing_in_any_order_undoes_adding():
    chance = random.Random(1)
    for _ in range(500):
        text, found_empty = random_text(chance), {}
        document = open_text(text, found_empty)
        expected = json.loads(json.dumps(document.get(())))
        added = []
        for depth in chance.sample(range(4), 3):
            parent, keys = expected, ("o",) * depth
            for key in keys:
                parent = parent.setdefault(key, {})
            if chance.random() < 0.5:
                parent["ours"] = {"x": ["//"]}
                added.append((*keys, "ours"))
            else:
                parent.setdefault("a", []).append({"x": ["//"]})
                added.append((*keys, "a", len(parent["a"]) - 1))
            document.put(added[-1], {"x": ["//"]})
        document = Document(PATH, document.data, found_empty)
        assert document.get(()) == expected, text
        assert document.source.is_strict or not open_text(text).source.is_strict

        for keys in chance.sample(added, len(added)):
            document.remove(keys)
        assert document.data == text.encode()
        assert not found_empty


def test_an_addition_follows_the_layout_and_leaves_a_comment_with_its_line():
    document = open_text('{\r\n\t"a": 1 // why\r\n}')
    document.append(("b",), "é")
    assert document.data.decode() == '{\r\n\t"a": 1, // why\r\n\t"b": [\r\n\t\t"é"\r\n\t]\r\n}'


def test_a_removal_does_not_pull_text_into_a_comment():
    document = open_text('{ // why\n"ours": 1, "theirs": 2\n}')
    document.remove(("ours",))
    assert document.get(()) == {"theirs": 2}


def test_of_two_members_with_one_name_the_last_is_edited():
    document = open_text('{"a": [1], "a": [2]}')
    document.append(("a",), 3)
    assert document.data == b'{"a": [1], "a": [2, 3]}'


@pytest.mark.parametrize(
    ("data", "line", "problem"),
    [
        (b'{\n"a": 1\n"b": 2}', 3, "expected ','"),
        (b'{\n"a": [1,,]}', 2, "expected a JSON value"),
        (b'{\n"a": NaN}', 2, "expected a JSON value"),
        (b'{\n"a" 1}', 2, "expected ':'"),
        (b"{\n<<<<<<< HEAD\n}", 2, "expected a name"),
        (b'{"a": 1,\n/* open', 2, "expected a name"),
        (b"{}\n{}", 2, "text follows"),
        (b"\n[]", 2, "must be an object"),
        (b'{\n"a": "\xe9"}', 2, "not UTF-8"),
        pytest.param(b"[" * 100_000, 1, "too deeply", id="deep"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(data, line, problem):
    with pytest.raises(InvalidFileError, match=rf"settings\.json:{line}: .*{problem}"):
        Document(PATH, data, {})
