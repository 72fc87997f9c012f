import pytest

from anchor_support import CONFIG, Shop, stocked


@pytest.fixture
def shop(repo):
    return stocked(repo)


PRICES, FUNCTION = "shop/prices.py", "shop/prices.py::total"
CHANGE = ["-     return round(net * (1 + tax), 2)", "+     return round(net * (1 - tax), 2)"]


def changed_lines(shop):
    (problem,) = shop.call("check")
    assert problem.problem == "changed"
    return [line for line in problem.diff if line[0] != " "]


def stored_bytes(tmp_path):
    return b"".join(file.read_bytes() for file in (tmp_path / "store").rglob("*") if file.is_file())


def test_the_change_is_shown_with_a_line_of_context(shop):
    shop.anchor(FUNCTION)
    shop.edit(PRICES, "1 + tax", "1 - tax")
    assert shop.call("check")[0].diff == ("      log('total', net)", *CHANGE)


def test_a_formatter_does_not_bury_the_change(shop):
    shop.anchor(FUNCTION)
    shop.edit(PRICES, "log('total', net)", 'log(\n        "total",\n        net,\n    )')
    shop.edit(PRICES, "(items, tax=0.2)", "(\n    items,\n    tax=0.2,\n)")
    shop.edit(PRICES, "1 + tax", "1 - tax")
    assert changed_lines(shop) == CHANGE


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("        self.items.append", "            self.items.append", "+         self.items.append(item)"),
        ("Full(item)", "Full((item,))", "+         raise Full((item,))"),
        ("self.limit:", "self.limit():", "+     if len(self.items) >= self.limit():"),
    ],
)
def test_indentation_and_punctuation_are_shown_when_they_are_the_change(shop, old, new, shown):
    shop.anchor("Cart.add")
    shop.edit("shop/cart.py", old, new)
    assert changed_lines(shop)[1:] == [shown]


def test_code_that_also_moved_is_compared_across_files(shop):
    shop.anchor(FUNCTION)
    shop.move(PRICES, "sums.py")
    shop.edit("sums.py", "1 + tax", "1 - tax")
    assert changed_lines(shop) == CHANGE


def test_the_comparison_starts_from_the_last_confirmation(shop):
    memory = shop.anchor("conf/app.toml")
    shop.edit("conf/app.toml", "= 4", "= 8")
    shop.call("confirm", memory)
    shop.edit("conf/app.toml", "= 30", "= 60")
    assert changed_lines(shop) == ["- timeout = 30", "+ timeout = 60"]


@pytest.mark.parametrize(
    ("target", "old", "new", "shown"),
    [
        (FUNCTION, "1 + tax", "1 - tax", CHANGE),
        ("conf/app.toml", "= 4", "= 8", ["- workers = 4", "+ workers = 8"]),
    ],
)
def test_a_teammate_sees_the_change_from_git(shop, tmp_path, monkeypatch, target, old, new, shown):
    shop.anchor(target, scope="team")
    shop.commit()
    path = target.partition("::")[0]
    shop.move(path, f"src/{path}")
    shop.call("check", fix=True)
    shop.commit()
    shop.edit(f"src/{path}", old, new)
    shop.commit()
    shop.git("clone", "-q", ".", tmp_path / "clone")
    monkeypatch.setenv("MEMOOR_HOME", str(tmp_path / "their store"))
    assert changed_lines(Shop(tmp_path / "clone")) == shown


def test_secrets_reach_neither_the_snapshot_nor_the_diff(shop, tmp_path):
    old, new = (f"ghp_{letter * 4}R8mZq2LxV7nB4tYw9KcD3fHs6JpE1uGa" for letter in "ab")
    shop.write("deploy.sh", f"push --retries 1 {old}\n")
    shop.anchor("deploy.sh")
    shop.write("deploy.sh", f"push --retries 2 {new}\n")
    assert changed_lines(shop) == ["- push --retries 1 [REDACTED]", "+ push --retries 2 [REDACTED]"]
    assert old.encode() not in stored_bytes(tmp_path)


@pytest.mark.parametrize("path", ["local.ini", "private/app.ini", ".env", "conf/Secrets.yaml"])
def test_an_ignored_or_secret_file_is_neither_kept_nor_shown(shop, tmp_path, path):
    shop.write(".gitignore", "local.ini\nprivate/\n")
    shop.write(path, "colour = vermilion\n")
    shop.anchor(path)
    shop.write(path, "colour = teal\n")
    assert changed_lines(shop) == []
    assert b"vermilion" not in stored_bytes(tmp_path)


@pytest.mark.parametrize("rule", ["app.toml", "conf/"])
@pytest.mark.parametrize("tracked", [True, False])
def test_a_file_that_becomes_ignored_is_no_longer_shown(shop, rule, tracked):
    shop.anchor("conf/app.toml")
    shop.edit("conf/app.toml", "= 4", "= 8")
    assert changed_lines(shop)
    shop.write(".gitignore", f"{rule}\n")
    if not tracked:
        shop.git("rm", "-q", "--cached", "conf/app.toml")
    assert changed_lines(shop) == []


def test_a_link_does_not_expose_an_ignored_file(shop):
    shop.anchor("conf/app.toml")
    shop.write(".gitignore", "local.ini\n")
    (shop.root / "conf/app.toml").unlink()
    try:
        (shop.root / "conf/app.toml").symlink_to(shop.write("local.ini", "colour = teal\n"))
    except OSError:
        pytest.skip("this account may not make symbolic links")
    assert changed_lines(shop) == []


def test_a_folder_without_git_honours_its_ignore_file(tmp_path):
    shop = Shop(tmp_path / "plain")
    shop.write("app.toml", CONFIG)
    shop.anchor("app.toml")
    shop.edit("app.toml", "= 4", "= 8")
    assert changed_lines(shop) == ["- workers = 4", "+ workers = 8"]
    shop.write(".gitignore", "app.toml\n")
    assert changed_lines(shop) == []
