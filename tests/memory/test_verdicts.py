import subprocess
import sys

import pytest

from anchor_support import CART, CONFIG, TOTAL, stocked
from memoor.base.errors import InvalidInputError


@pytest.fixture
def shop(repo):
    return stocked(repo)


PRICES, FUNCTION = "shop/prices.py", "shop/prices.py::total"
OVERLOADS = """\
@overload
def pick(key: int) -> int: ...
@overload
def pick(key: str) -> str: ...
def pick(key):
    return TABLE[key]
"""
SCRIPT = "export function price(a, b) {\n  const net = add(a, 'x');\n  return net * b;\n}\n"


@pytest.mark.parametrize(
    ("target", "old", "new", "state"),
    [
        (FUNCTION, "log('total', net)", 'log(\n        "total",  # why\n        (net),\n    )', "fresh"),
        (FUNCTION, "RATE = 0.2", "RATE = 0.3", "fresh"),
        (FUNCTION, "1 + tax", "1 - tax", "changed"),
        (FUNCTION, "tax=0.2", "tax=0.1", "changed"),
        (FUNCTION, "def total", "@cache\ndef total", "changed"),
        (FUNCTION, TOTAL, "", "missing"),
        ("shop/prices.py::RATE", "RATE = 0.2", "RATE = 0.3", "changed"),
        ("shop/cart.py::Cart", "raise Full(item)", "return", "fresh"),
        ("shop/cart.py::Cart", "add(self, item)", "add(self, item, count)", "changed"),
        ("shop/cart.py::Cart", "(Base)", "(Other)", "changed"),
        ("shop/cart.py::Cart", "= 50", "= 60", "changed"),
        ("pick.py::pick", "key: str", "key: bytes", "changed"),
        ("pick.py::pick", "TABLE", "OTHER", "changed"),
        ("conf/app.toml", "\n", " \r\n\r\n", "fresh"),
        ("conf/app.toml", "workers = 4", "workers = 8", "changed"),
        ("run.py", "deploy", "destroy", "changed"),
        (PRICES, TOTAL, "", "fresh"),
    ],
)
def test_each_target_watches_its_own_part_and_a_revert_heals(shop, target, old, new, state):
    shop.write("pick.py", OVERLOADS)
    shop.write("run.py", "import tasks\ntasks.deploy()\n")
    shop.commit()
    memory = shop.anchor(target)
    shop.edit(target.partition("::")[0], old, new)
    assert shop.verdict(memory)[0] == state
    shop.git("checkout", ".")
    assert shop.verdict(memory) == ("fresh", target)


@pytest.mark.parametrize("target", ["shop", "shop/", "shop/*.py", "s*/{cart,x}.py", "[s]hop/**/c?rt.py"])
def test_folders_and_globs_only_have_to_exist(shop, target):
    memory = shop.anchor(target)
    shop.remove(PRICES)
    shop.write("shop/cart.py", "other = 1\n")
    assert shop.verdict(memory) == ("fresh", target)
    shop.remove("shop")
    assert shop.verdict(memory) == ("missing", None)


@pytest.mark.parametrize("extension", ["ts", "tsx", "js", "jsx"])
def test_scripts_are_reformatted_moved_and_changed(shop, extension):
    old, new = f"web/a.{extension}", f"web/b.{extension}"
    shop.write(old, SCRIPT)
    memory = shop.anchor(f"{old}::price")
    shop.write(old, SCRIPT.replace(";", "").replace("'x'", '"x",'))
    assert shop.verdict(memory)[0] == "fresh"
    shop.move(old, new)
    shop.edit(new, "price", "cost")
    assert shop.verdict(memory) == ("moved", f"{new}::cost")
    shop.write(new, SCRIPT.replace("*", "/"))
    assert shop.verdict(memory) == ("changed", f"{new}::price")


@pytest.mark.parametrize(
    ("path", "name"), [(PRICES, "gross"), ("lib/sums.py", "total"), ("lib/sums.py", "gross")]
)
def test_a_function_is_followed_to_a_new_name_or_file(shop, path, name):
    memory = shop.anchor(FUNCTION)
    shop.edit(PRICES, TOTAL, "")
    shop.write(path, TOTAL.replace("def total", f"def {name}"))
    assert shop.verdict(memory) == ("moved", f"{path}::{name}")


@pytest.mark.parametrize(
    "target", ["shop", "shop/", PRICES, FUNCTION, "shop/prices.py::RATE", "shop/cart.py::Cart.close"]
)
def test_all_that_is_in_a_moved_folder_is_followed(shop, target):
    memory = shop.anchor(target)
    shop.move("shop", "src/store")
    assert shop.verdict(memory) == ("moved", target.replace("shop", "src/store"))


def test_a_moved_folder_is_followed_after_its_files_were_worked_on(shop):
    memory = shop.anchor("shop")
    shop.edit(PRICES, "0.2", "0.3")
    shop.write("shop/new.py", "x = 1\n")
    shop.move("shop", "store")
    assert shop.verdict(memory) == ("moved", "store")


def test_a_folder_is_not_followed_to_a_lookalike_or_to_one_of_its_files(shop):
    shop.write("old/cart.py", CART)
    shop.write("old/prices.py", TOTAL)
    memory = shop.anchor("shop")
    shop.move(PRICES, "lib/prices.py")
    shop.remove("shop")
    assert shop.verdict(memory) == ("missing", None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("conf/app.toml", "etc/app.toml"),
        ("conf/app.toml", "etc/main.toml"),
        (PRICES, "shop/sums.py"),
        (PRICES, "lib/sums.py"),
    ],
)
def test_a_moved_file_is_followed(shop, old, new):
    memory = shop.anchor(old)
    shop.move(old, new)
    assert shop.verdict(memory) == ("moved", new)


def test_a_file_that_moved_and_changed_alarms_only_if_its_content_is_watched(shop):
    source, config = shop.anchor("shop/cart.py"), shop.anchor("conf/app.toml")
    shop.move("shop/cart.py", "lib/basket.py")
    shop.edit("lib/basket.py", "Full(item)", "Full(item, self.limit)")
    shop.move("conf", "etc")
    shop.edit("etc/app.toml", "30", "60")
    assert shop.verdict(source) == ("moved", "lib/basket.py")
    assert shop.verdict(config) == ("changed", "etc/app.toml")


@pytest.mark.parametrize(
    ("target", "other", "text"),
    [
        (FUNCTION, "lib/sums.py", TOTAL),
        (FUNCTION, "lib/sums.py", TOTAL.replace("def total", "def gross")),
        (FUNCTION, "lib/sums.py", TOTAL.replace("1 + tax", "1 - tax")),
        ("shop/cart.py", "lib/basket.py", CART),
        ("shop/cart.py", "lib/basket.py", CART + "# another\n"),
        ("conf/app.toml", "conf/test.toml", CONFIG),
        ("conf/app.toml", "test/app.toml", CONFIG.replace("4", "1")),
    ],
)
def test_deleted_code_is_not_followed_to_a_lookalike_that_was_there_before(shop, target, other, text):
    shop.write(other, text)
    memory = shop.anchor(target)
    shop.remove(target.partition("::")[0])
    assert shop.verdict(memory) == ("missing", None)
    shop.move(other, f"elsewhere/{other}")
    assert shop.verdict(memory) == ("missing", None)


def test_duplicates_that_move_together_are_told_apart_by_their_paths(shop):
    shop.write("shop/sums.py", TOTAL)
    memory = shop.anchor(FUNCTION)
    shop.move("shop", "store")
    assert shop.verdict(memory) == ("moved", "store/prices.py::total")


def test_code_that_went_to_two_places_is_not_followed(shop):
    memory = shop.anchor(FUNCTION)
    shop.move(PRICES, "a.py")
    assert shop.verdict(memory) == ("moved", "a.py::total")
    shop.write("b.py", TOTAL)
    assert shop.verdict(memory) == ("missing", None)


@pytest.mark.parametrize(
    ("target", "old", "new"),
    [("shop/cart.py::Cart.close", "def close", "def flush"), ("shop/prices.py::RATE", "RATE", "DISCOUNT")],
)
def test_a_trivial_body_is_not_followed_on_its_content(shop, target, old, new):
    memory = shop.anchor(target)
    shop.edit(target.partition("::")[0], old, new)
    assert shop.verdict(memory) == ("missing", None)


def test_a_slight_file_is_not_followed_on_its_content(shop):
    shop.write("a.json", "{}\n")
    memory = shop.anchor("a.json")
    shop.move("a.json", "b.json")
    assert shop.verdict(memory) == ("missing", None)


def test_a_trivial_member_follows_its_class_to_a_new_name_or_a_new_base(shop):
    memory = shop.anchor("shop/cart.py::Cart.close")
    shop.edit("shop/cart.py", "class Cart", "class Basket")
    assert shop.verdict(memory) == ("moved", "shop/cart.py::Basket.close")
    shop.move("shop/cart.py", "shop/base.py")
    shop.write("shop/cart.py", "@final\nclass Cart(\n    base.Basket,\n):\n    size = 1\n")
    assert shop.verdict(memory) == ("moved", "shop/base.py::Basket.close")


def test_a_deleted_method_is_not_followed_to_a_like_one_of_another_class(shop):
    memory = shop.anchor("shop/cart.py::Cart.add")
    shop.write(
        "shop/cart.py", "class Cart:\n    size = 1\n" + CART.replace("Cart", "Queue").replace(">=", ">")
    )
    assert shop.verdict(memory) == ("missing", None)


def test_a_branch_switch_heals_and_confirmed_forms_do_not_fight(shop):
    memory = shop.anchor(FUNCTION)
    shop.git("switch", "-qc", "feature")
    shop.edit(PRICES, "1 + tax", "1 - tax")
    shop.commit()
    assert shop.verdict(memory)[0] == "changed"
    shop.git("switch", "-q", "main")
    assert shop.verdict(memory)[0] == "fresh"
    shop.git("switch", "-q", "feature")
    assert shop.call("confirm", memory).state == "fresh"
    shop.git("switch", "-q", "main")
    assert shop.verdict(memory)[0] == "fresh"


@pytest.mark.parametrize(
    "junk", ["def broken(((:\n", 'x = """\n', "<<<<<<< ours\nx = [\n=======\ny = (\n>>>>>>> theirs\n"]
)
def test_a_syntax_error_elsewhere_in_the_file_raises_no_alarm(shop, junk):
    memory = shop.anchor(FUNCTION)
    shop.write(PRICES, junk + TOTAL)
    assert shop.verdict(memory) == ("fresh", FUNCTION)
    shop.write(PRICES, junk + TOTAL + "    more()\n")
    assert shop.verdict(memory) == ("changed", FUNCTION)


def test_a_syntax_error_gives_neither_missing_nor_a_move_to_a_copy(shop):
    memory = shop.anchor(FUNCTION)
    shop.write("copy.py", TOTAL)
    shop.edit(PRICES, "def total(", "df total((")
    assert shop.verdict(memory) == ("changed", FUNCTION)
    with pytest.raises(InvalidInputError, match="does not parse"):
        shop.call("confirm", memory)
    shop.remove("copy.py")
    shop.move("shop", "store")
    assert shop.verdict(memory)[0] == "changed"


def test_a_memory_is_as_bad_as_its_worst_anchor(shop):
    memory = shop.anchor([FUNCTION, "shop/cart.py", "conf/app.toml"])
    shop.move("shop/cart.py", "cart.py")
    assert shop.call("show", memory).state == "moved"
    shop.edit(PRICES, "1 + tax", "tax")
    assert shop.call("show", memory).state == "changed"
    shop.remove("conf")
    assert shop.call("show", memory).state == "missing"


def test_a_fresh_symbol_is_judged_without_parsing_or_listing(shop):
    memory = shop.anchor(FUNCTION)
    code = (
        "import sys; from memoor.api import Memoor; print(Memoor().show(sys.argv[1]).state, "
        "*{'tree_sitter', 'memoor.graph.listing', 'difflib'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, memory], cwd=shop.root, capture_output=True, check=True
    )
    assert done.stdout.split() == [b"fresh"]
