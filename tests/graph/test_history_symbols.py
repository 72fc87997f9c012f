import pytest

from memoor.graph.history.index import History

TOTAL = """
def total(items):
    prices = [item.price for item in items]
    return sum(prices)
"""
CART = """
class Cart:
    def add(self, item):
        self.items.append(item)
        return len(self.items)
"""
OTHER = "\ndef other():\n    return compute({})\n"


@pytest.fixture
def history(repo, tmp_path):
    history = History(repo.root, tmp_path / "cache")
    yield history
    history.close()


@pytest.fixture
def commit(repo):
    def write_and_commit(message, **modules):
        for name, code in modules.items():
            repo.write(f"{name}.py", code)
        repo.commit(message)
        return repo.git("rev-parse", "HEAD").strip()

    return write_and_commit


@pytest.fixture
def story(history, index):
    def of(path, name, **options):
        history.update()
        found = history.symbol_history(index, path, name, **{"limit": 20, "seconds": 600, **options})
        return [(change.commit.subject, change.how) for change in found.changes]

    return of


def test_only_commits_that_changed_the_symbol_are_listed(commit, story, history, index):
    commit("Before", shop=OTHER.format(0))
    commit("Add", shop=TOTAL + OTHER.format(0))
    commit("Beside", shop=TOTAL + OTHER.format(1))
    commit("Fix rounding", shop=TOTAL.replace("sum(prices)", "round(sum(prices))") + OTHER.format(1))
    commit("Shift", shop="import os\n" + TOTAL.replace("sum(prices)", "round(sum(prices))") + OTHER.format(2))

    assert story("shop.py", "total") == [("Fix rounding", "changed"), ("Add", "added")]
    (latest,) = history.symbol_history(index, "shop.py", "total", limit=1).changes
    assert (latest.commit.is_fix, latest.commit.author, latest.is_refactoring) == (True, "Ada", False)


def test_a_symbol_is_followed_through_formatting_renames_and_moves(repo, commit, story, history, index):
    tidy = TOTAL.replace("sum(prices)", "sum(\n        prices,  # cents\n    )")
    renamed = tidy.replace("total", "subtotal")
    commit("Add", shop=TOTAL + OTHER.format(0), money=CART)
    commit("Format", shop=tidy + OTHER.format(0))
    commit("Rename", shop=renamed + OTHER.format(0))
    commit("Move", shop=OTHER.format(0), money=CART + renamed)
    repo.git("mv", "money.py", "prices.py")
    commit("Rename the file")

    assert story("prices.py", "subtotal") == [
        ("Rename the file", "moved"),
        ("Move", "moved"),
        ("Rename", "renamed"),
        ("Format", "reformatted"),
        ("Add", "added"),
    ]
    changes = history.symbol_history(index, "prices.py", "subtotal").changes
    assert [each.was for each in changes[:3]] == ["money.py::subtotal", "shop.py::subtotal", "shop.py::total"]
    assert [each.is_refactoring for each in changes] == [True, True, True, True, False]


def test_a_move_with_an_edit_is_a_change_and_a_copy_is_new(commit, story):
    commit("Add", shop=TOTAL + OTHER.format(0))
    commit("Move", shop=OTHER.format(0), money=TOTAL.replace("sum", "max"))
    commit("Copy", shop=OTHER.format(0) + "# kept\n", copy=OTHER.format(0))

    assert story("money.py", "total") == [("Move", "changed"), ("Add", "added")]
    assert story("copy.py", "other") == [("Copy", "added")]


def test_a_trivial_body_is_not_taken_for_a_rename(commit, story):
    commit("Add", shop="def start():\n    pass\n")
    commit("Replace", shop="def stop():\n    pass\n")

    assert story("shop.py", "stop") == [("Replace", "added")]


def test_a_class_changes_with_its_methods_and_a_method_follows_its_class(commit, story):
    changed = CART.replace("append(item)", "insert(0, item)")
    commit("Add", shop=CART)
    commit("Newest first", shop=changed)
    commit("Rename", shop=changed.replace("Cart", "Basket"))
    commit("Beside", shop="import os\n" + changed.replace("Cart", "Basket"))

    expected = [("Rename", "renamed"), ("Newest first", "changed"), ("Add", "added")]
    assert story("shop.py", "Basket") == story("shop.py", "Basket.add") == expected


@pytest.mark.parametrize(
    "longer", ["@cached" + TOTAL + OTHER, TOTAL + "    log()\n" + OTHER, TOTAL + OTHER + TOTAL], ids=str.split
)
def test_code_removed_at_a_symbols_edge_or_a_second_definition_is_noticed(commit, story, longer):
    commit("Add", shop=longer)
    commit("Shorten", shop=TOTAL + OTHER)
    commit("Beside", shop=TOTAL + OTHER + "\nx = 1\n")

    assert story("shop.py", "total") == [("Shorten", "changed"), ("Add", "added")]


def test_an_overload_removed_elsewhere_in_the_file_is_noticed(commit, story):
    commit("Add", shop=TOTAL + OTHER + "\ndef total():\n    return 0\n")
    commit("Drop", shop=TOTAL + OTHER)
    commit("Beside", shop=TOTAL + OTHER + "\nx = 1\n")

    assert story("shop.py", "total") == [("Drop", "changed"), ("Add", "added")]


def test_a_revert_is_marked(repo, commit, history, index):
    commit("Add", shop=TOTAL)
    tried = commit("Try", shop=TOTAL.replace("sum", "max"))
    repo.git("revert", "--no-edit", "HEAD")
    history.update()

    latest = history.symbol_history(index, "shop.py", "total").changes[0].commit
    assert (latest.is_revert, latest.reverts) == (True, tried)


def test_a_rename_that_is_not_committed_keeps_the_past(repo, commit, story):
    commit("Add", shop=TOTAL)
    repo.write("shop.py", TOTAL.replace("total", "subtotal"))
    assert story("shop.py", "subtotal") == [("Add", "added")]

    repo.write("shop.py", TOTAL + "\ndef subtotal():\n    return price(1) * 2\n")
    assert story("shop.py", "subtotal") == story("new.py", "total") == []


def test_answers_are_kept_until_the_file_has_a_new_commit(repo, commit, story, index, tmp_path, monkeypatch):
    commit("Add", shop=TOTAL)
    assert story("shop.py", "total", cached_only=True) == []
    assert story("shop.py", "total") == [("Add", "added")]
    commit("Elsewhere", money=CART)
    assert story("shop.py", "total", cached_only=True) == [("Add", "added")]

    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        another = History(repo.root, tmp_path / "cache")
        assert len(another.symbol_history(index, "shop.py", "total").changes) == 1
        another.close()

    commit("Change", shop=TOTAL.replace("sum", "max"))
    assert story("shop.py", "total") == [("Change", "changed"), ("Add", "added")]


def test_a_search_that_runs_out_of_time_goes_on_when_asked_again(commit, history, index):
    for number in range(3):
        commit(f"Step {number}", shop=OTHER.format(number))
    history.update()

    answers = [history.symbol_history(index, "shop.py", "other", seconds=0) for _ in range(3)]
    assert [(len(each.changes), each.complete) for each in answers] == [(1, False), (2, False), (3, True)]


def test_the_symbols_that_a_commit_changed(repo, commit, history):
    commit("Add", shop=TOTAL + CART + OTHER.format(0), same="LIMIT = 3\n")
    repo.write("notes.md", "Not code\n")
    repo.write("view.ts", "export function show(cart: Cart) { return render(cart); }\n")
    mixed = commit("Mixed", shop=CART.replace("append", "extend"), money=TOTAL, same="LIMIT = 3\n# note\n")
    history.update()

    assert {(each.target, each.how, each.was) for each in history.changed_symbols(mixed)} == {
        ("money.py::total", "moved", "shop.py::total"),
        ("shop.py::Cart.add", "changed", ""),
        ("shop.py::other", "removed", ""),
        ("view.ts::show", "added", ""),
    }
    assert history.changed_symbols("--all") == []
