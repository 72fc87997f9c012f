import shutil
import stat
import sys
from pathlib import Path

import pytest

from memoor.api import MemoorError
from stores import AWS_KEY, CART, holding, rewrite, rows, save, store_folder, texts


def test_the_same_text_returns_the_old_id_and_merges_cues_and_anchors(repo, memory):
    repo.write("cart.py", CART)
    first = save(memory, "Prices are cents.", cues=["money"])
    again = memory.remember("Prices  are cents.\n", cues=["rounding"], on="cart.py::total")
    merged = memory.show(first.id).memory
    assert (again.is_new, again.judged.memory.id) == (False, first.id)
    assert (merged.cues, [each.target for each in merged.anchors]) == (
        ("money", "rounding"),
        ["cart.py::total"],
    )


def test_a_correction_is_kept_beside_the_old_memory_until_it_replaces_it(memory):
    old = save(memory, "Audit logs are kept for 30 days.", kind="constraint", cues=["retention"])
    saved = memory.remember("Audit logs are kept for 90 days.")
    assert [each.id for each in saved.conflicting] == [old.id]
    assert len(texts(memory)) == 2
    save(memory, "Audit logs are kept for 90 days.", replaces=[old.id])
    (current,) = (judged.memory for judged in memory.list())
    assert (current.id, current.kind, current.cues) == (saved.judged.memory.id, "constraint", ("retention",))
    assert memory.show(old.id).memory.replaced_by == (current.id,)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (" \n", {}, "empty"),
        ("<private>all of it</private>", {}, "nothing is left"),
        ("caf\udce9", {}, "not UTF-8"),
        ("x" * 8001, {}, "more than 8,000"),
        ("x" * 7975 + " the password is " + "abc123", {}, "more than 8,000"),
        ("a\n<<<<<<< HEAD\nb", {}, "conflict markers"),
        ("x", {"cues": ["c" * 501]}, "more than 500"),
        ("x", {"tags": [f"t{n}" for n in range(51)]}, "more than 50"),
        ("x", {"kind": "idea"}, "not one of"),
        ("x", {"on": ["../outside.py"]}, "outside the project"),
        ("x", {"on": [f"{{{AWS_KEY},*}}"]}, "must not be stored"),
        ("x", {"replaces": ["nosuchid"]}, "no memory"),
    ],
    ids=lambda value: ascii(value)[-20:],
)
def test_bad_input_is_refused_and_saves_nothing(repo, memory, text, options, cause):
    repo.write("cart.py", CART)
    with pytest.raises(MemoorError, match=cause):
        memory.remember(text, **options)
    assert list(store_folder().rglob("*.md")) == []


@pytest.mark.parametrize(
    "text", ["x" * 8000, "---\nkind: gotcha\n---\nbody", "null", "漢字 😀\u2028é", "# a: [b"], ids=len
)
def test_what_was_saved_reads_back_the_same_from_its_file(repo, memory, text):
    saved = save(memory, text, cues=["no", "a: b", "~", "null", "0123", "#x"], tags=["a, b"])
    memory.close()
    shutil.rmtree(store_folder() / "cache")
    assert memory.show(saved.id).memory == saved
    assert saved.text == text


def test_terminal_escapes_are_not_kept(memory):
    assert save(memory, "safe\x1b[2K\u202e text").text == "safe text"


@pytest.mark.parametrize("planted", [AWS_KEY, "<private>w7rk2zq9</private>", "password is " + "w7rk2zq9"])
def test_no_way_in_stores_a_secret(repo, memory, planted):
    said = f"Staging {planted} works"
    repo.write("deploy.sh", said)
    saved = memory.remember(said, cues=[said], tags=[said], on=["deploy.sh"])
    assert saved.removed
    assert memory.edit(saved.judged.memory.id, text=f"{said} still", cues=[f"{said}?"]).removed
    memory.share(saved.judged.memory.id)
    anchor = {"target": f"a/{said}", "fingerprints": [], "twins": [said]}
    row = {"text": f"{said} too", "cues": [said], "tags": said, "confirmed_by": [said], "anchors": [anchor]}
    assert memory.import_file(rows(row | {"header": f"note: {said}"})).removed
    typed = save(memory, "By hand: HERE", cues=["cue HERE"])
    rewrite(typed.path, "HERE", said)
    rewrite(typed.path, "kind:", f"# {said}\nnote: {said}\nkind:")
    memory.recall(said)
    memory.share(typed.id)
    word = AWS_KEY if planted == AWS_KEY else "w7rk2zq9"
    assert word not in str(memory.export())
    assert holding(word, store_folder(), repo.root / ".memoor") == [Path(typed.path)]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no mode bits")
def test_the_store_is_readable_by_its_owner_alone(memory):
    save(memory, "Mine.")
    assert stat.S_IMODE(store_folder().stat().st_mode) == 0o700
