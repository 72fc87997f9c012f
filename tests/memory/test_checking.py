from pathlib import Path

import pytest

from anchor_support import stocked
from memoor.base.errors import InvalidInputError


@pytest.fixture
def shop(repo):
    return stocked(repo)


PRICES, FUNCTION = "shop/prices.py", "shop/prices.py::total"
SCOPES = pytest.mark.parametrize("scope", ["project", "team"])


def problems(shop, **options):
    return [(each.problem, each.target) for each in shop.call("check", **options)]


def test_the_command_fails_until_the_memory_is_confirmed(shop):
    memory = shop.anchor(FUNCTION)
    shop.edit(PRICES, "1 + tax", "1 - tax")
    (problem,) = shop.json("check", status=1)
    assert (problem["id"], problem["problem"], problem["target"]) == (memory, "changed", FUNCTION)
    assert FUNCTION in Path(problem["path"]).read_text(encoding="utf-8").splitlines()[problem["line"] - 1]
    shop.call("confirm", memory)
    assert shop.json("check") == []


def test_inferred_anchors_and_moves_are_no_faults(shop):
    shop.call("remember", "Call Cart.add before `total`")
    shop.anchor("conf/app.toml")
    shop.edit(PRICES, "1 + tax", "1 - tax")
    shop.remove("shop/cart.py")
    shop.move("conf", "etc")
    assert sorted(each["problem"] for each in shop.json("check")) == ["advice", "advice", "moved"]


@SCOPES
def test_fix_rewrites_moves_and_never_confirms(shop, scope):
    shop.anchor([FUNCTION, "shop/cart.py::Cart.add", "conf/"], scope=scope)
    shop.move("shop", "store")
    shop.move("conf", "etc")
    shop.edit("store/cart.py", ">=", ">")
    shop.call("check", fix=True)
    assert problems(shop) == [("changed", "shop/cart.py::Cart.add")]
    (judged,) = shop.call("list")
    targets = [each.target for each in judged.memory.anchors]
    assert targets == ["store/prices.py::total", "shop/cart.py::Cart.add", "etc/"]
    assert not judged.memory.confirmed


def test_checking_rewrites_nothing(shop):
    path = Path(shop.call("show", shop.anchor(FUNCTION)).memory.path)
    before = path.read_bytes()
    shop.move("shop", "store")
    assert problems(shop) == [("moved", FUNCTION)]
    assert path.read_bytes() == before


@SCOPES
@pytest.mark.parametrize(
    ("target", "old", "new"), [(FUNCTION, "1 + tax", "1 - tax"), ("conf/app.toml", "4", "8")]
)
def test_confirming_what_moved_and_changed_watches_it_in_its_new_place(shop, scope, target, old, new):
    memory, path = shop.anchor(target, scope=scope), target.partition("::")[0]
    shop.move(path, f"src/{path}")
    shop.edit(f"src/{path}", old, new)
    assert not shop.call("confirm", memory).is_stale
    shop.edit(f"src/{path}", new, f"{new} * 2")
    assert shop.verdict(memory) == ("changed", f"src/{target}")


@SCOPES
@pytest.mark.parametrize("target", [FUNCTION, PRICES, "shop", "shop/*.py"])
def test_confirming_what_is_missing_ends_the_alarm(shop, scope, target):
    memory = shop.anchor(target, scope=scope)
    shop.remove("shop")
    assert problems(shop) == [("missing", target)]
    shop.call("confirm", memory)
    assert problems(shop) == []
    shop.git("reset", "-q", "--hard")
    assert problems(shop) == []


def test_confirming_a_team_memory_only_adds_a_file(shop):
    memory = shop.anchor(FUNCTION, scope="team")
    shop.edit(PRICES, "1 + tax", "1 - tax")
    shop.commit()
    shop.call("confirm", memory)
    assert [line[:2] for line in shop.git("status", "--porcelain", "-uall").splitlines()] == ["??"]
    assert problems(shop) == []


@SCOPES
def test_a_replacement_takes_over_the_anchors_that_still_exist(shop, scope):
    memory = shop.anchor([FUNCTION, "conf/app.toml"], scope=scope)
    shop.move(PRICES, "sums.py")
    shop.edit("sums.py", "1 + tax", "1 - tax")
    shop.remove("conf")
    successor = shop.call("remember", "Tax is taken off", replaces=[memory]).judged.memory
    assert shop.verdict(successor.id) == ("fresh", "sums.py::total")
    assert problems(shop) == []


def test_since_reports_only_what_this_branch_touched(shop):
    shop.write("lib/conf/a.txt", "one\n")
    shop.anchor([FUNCTION, "shop/cart.py::Cart.add", "conf", "conf/*.toml", "lib/conf/", "lib/**/*.txt"])
    shop.edit("shop/cart.py", ">=", ">")
    shop.remove("conf")
    shop.commit()
    shop.git("switch", "-qc", "feature")
    assert problems(shop, since="main") == []
    shop.remove("lib")
    shop.commit()
    shop.edit(PRICES, "1 + tax", "1 - tax")
    expected = [("changed", FUNCTION), ("missing", "lib/conf/"), ("missing", "lib/**/*.txt")]
    assert problems(shop, since="main") == expected


def test_since_includes_a_team_memory_that_the_branch_added(shop):
    shop.write(".memoor/memories/new.md", "---\nanchors: [shop/gone.py]\n---\nA rule\n")
    assert problems(shop, since="main") == [("missing", "shop/gone.py")]
    shop.commit()
    assert problems(shop, since="main") == []


@pytest.mark.parametrize("since", ["nowhere", "--all"])
def test_an_unknown_revision_is_an_error(shop, since):
    with pytest.raises(InvalidInputError, match="knows no revision"):
        shop.call("check", since=since)


def test_scope_narrows_the_check(shop):
    shop.anchor(FUNCTION)
    shop.anchor("shop/cart.py", scope="team")
    shop.remove("shop")
    assert problems(shop, scope="team") == [("missing", "shop/cart.py")]


def test_a_written_anchor_without_a_fingerprint_gets_advice_until_confirmed(shop):
    shop.write(".memoor/memories/new.md", f"---\nid: abcdefghjk\nanchors: ['{FUNCTION}']\n---\nA rule\n")
    assert problems(shop) == [("advice", FUNCTION)]
    shop.call("confirm", "abcdefghjk")
    shop.edit(PRICES, "1 + tax", "1 - tax")
    assert problems(shop) == [("changed", FUNCTION)]
