import os

import pytest

from anchor_support import TOTAL, stocked
from memoor.base.errors import InvalidInputError, NotFoundError


@pytest.fixture
def shop(repo):
    return stocked(repo)


def saved_as(shop, written, folder=""):
    return shop.call("show", shop.anchor(written, folder=folder)).memory.anchors[0].target


def link(path, destination):
    try:
        os.symlink(destination, path, target_is_directory=destination.is_dir())
    except OSError:
        pytest.skip("this account may not make symbolic links")


@pytest.mark.parametrize(
    ("written", "folder", "target"),
    [
        ("shop/prices.py::total()", "", "shop/prices.py::total"),
        ("shop\\cart.py::Cart::add", "", "shop/cart.py::Cart.add"),
        ("shop/cart.py::add", "", "shop/cart.py::Cart.add"),
        ("total", "", "shop/prices.py::total"),
        ("Cart.add", "conf", "shop/cart.py::Cart.add"),
        ("RATE", "", "shop/prices.py::RATE"),
        ("prices.py::total", "shop", "shop/prices.py::total"),
        ("shop/prices.py::total", "conf", "shop/prices.py::total"),
        ("../conf/app.toml", "shop", "conf/app.toml"),
        (".", "shop", "shop"),
        ("shop/", "", "shop/"),
        ("**/*.{toml,ini}", "", "**/*.{toml,ini}"),
        ("./*.py", "shop", "shop/*.py"),
    ],
)
def test_targets_are_saved_from_the_root(shop, written, folder, target):
    assert saved_as(shop, written, folder) == target


def test_a_glob_may_start_in_the_current_folder(shop):
    shop.write("shop/api/orders.py", "x = 1\n")
    assert saved_as(shop, "api/*.py", "shop") == "shop/api/*.py"


def test_an_absolute_path_inside_the_project_is_made_relative(shop):
    assert saved_as(shop, f"{shop.root / 'shop/prices.py'}::total") == "shop/prices.py::total"


@pytest.mark.parametrize(
    "target", ["app/[id]/my page.tsx::Page", "app/[id]/my page.tsx", "app/[id]", "app/[id]/*.tsx"]
)
def test_brackets_and_spaces_are_plain_characters(shop, target):
    shop.write("app/[id]/my page.tsx", "export function Page() { return <p>{load(1)}</p> }\n")
    memory = shop.anchor(target)
    assert shop.verdict(memory) == ("fresh", target)
    shop.remove("app")
    if "*" not in target:  # in a glob, brackets also offer a choice of letters
        shop.write("app/i/my page.tsx", "export const other = 1\n")
    assert shop.verdict(memory) == ("missing", None)


@pytest.mark.parametrize(
    "written", ["../other.py", "shop/../../other.py", "~/notes", ".git/config", "", "a\0b", "::total"]
)
def test_what_is_not_in_the_project_is_refused(shop, written):
    (shop.root.parent / "other.py").write_text(TOTAL, encoding="utf-8")
    with pytest.raises(InvalidInputError):
        shop.anchor([written])
    assert shop.call("list") == []


def test_a_link_out_of_the_project_is_refused(shop, tmp_path):
    (tmp_path / "other.py").write_text(TOTAL, encoding="utf-8")
    link(shop.root / "other.py", tmp_path / "other.py")
    for written in ("other.py", "other.py::total", str(tmp_path / "other.py")):
        with pytest.raises(InvalidInputError, match="outside the project"):
            shop.anchor(written)


def test_links_into_the_project_give_the_real_path(shop, tmp_path):
    link(shop.root / "alias", shop.root / "shop")
    link(tmp_path / "door", shop.root)
    assert saved_as(shop, "alias/prices.py::total") == "shop/prices.py::total"
    assert saved_as(shop, str(tmp_path / "door/conf/app.toml")) == "conf/app.toml"


@pytest.mark.parametrize(
    ("written", "hint"),
    [
        ("shop/prices.py::totl", "did you mean total"),
        ("shop/cart.py::total", "did you mean shop/prices.py::total"),
        ("shop/price.py::total", "did you mean shop/prices.py"),
        ("src/cart.py", "did you mean shop/cart.py"),
        ("totl", "did you mean shop/prices.py::total"),
        ("Cart.ad", "did you mean shop/cart.py::Cart.add"),
        ("shopp/", "did you mean shop"),
        ("conf/app.toml::workers", "anchor to the file itself"),
        ("**/*.rs", "no file matches"),
    ],
)
def test_a_refusal_names_the_nearest(shop, written, hint):
    with pytest.raises(NotFoundError, match=hint):
        shop.anchor(written)


def test_an_ambiguous_name_is_refused_with_its_meanings(shop):
    shop.write("shop/orders.py", TOTAL)
    with pytest.raises(InvalidInputError, match=r"shop/orders\.py::total, shop/prices\.py::total"):
        shop.anchor("total")


def test_a_file_that_does_not_parse_is_named_as_the_cause(shop):
    shop.write("shop/broken.py", "def half(((:\n")
    with pytest.raises(NotFoundError, match="does not parse"):
        shop.anchor("shop/broken.py::half")


def test_only_unambiguous_code_shaped_names_are_inferred(shop):
    shop.write("a.py", "def send_mail(): pass\n")
    shop.write("b.py", "def send_mail(): pass\n")
    saved = shop.call("remember", "The total comes after Cart.add and send_mail, as conf/app.toml says")
    anchors = [(each.target, each.inferred) for each in saved.judged.memory.anchors]
    assert anchors == [("shop/cart.py::Cart.add", True), ("conf/app.toml", True)]
