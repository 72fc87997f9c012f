"""`symbol`, `search` and `context`, through the command line and the MCP server."""

import shutil

import pytest

from assistant import Session, eventually, ids_in, served, shop
from memoor.base.words import tokens

TOTAL = "shop/cart.py::total"
VIEWS = """
    from shop.base import View, route
    from shop.cart import total

    class CartView(View):
        @route("/cart")
        def get(self, prices):
            return total(prices)

    class OrderView(View):
        @route("/order")
        def get(self, prices):
            return CartView().get(prices)

    class HelpView(View):
        @route("/help")
        def show(self):
            return "help"

    def unrelated():
        return 1
"""


@pytest.fixture
def memoor(repo):
    repo.write("shop/base.py", "class View:\n    pass\n\ndef route(path):\n    return lambda view: view\n")
    repo.write("web/views.py", VIEWS)
    repo.write(
        "tests/test_cart.py", "from web.views import CartView\n\ndef test_empty():\n    CartView().get([])\n"
    )
    with shop(repo) as opened:
        for factor in (2, 3):
            repo.write(
                "shop/cart.py", f"def total(prices):\n    return {factor} * sum(p.cents for p in prices)\n"
            )
            repo.write("docs/pricing.md", f"Times {factor}\n")
            repo.commit(f"Fix the total, part {factor}")
        yield opened


def test_symbol_gives_structure_history_and_memories(repo, memoor):
    saved = memoor.remember("Amounts never include tax.", on=[TOTAL]).judged.memory
    report = repo.json("symbol", "total")
    assert (report["target"], report["line"], report["signature"]) == (TOTAL, 1, "def total(prices)")
    assert report["callers"] == [{"target": "web/views.py::CartView.get", "line": 7}]
    assert report["tests"] == [{"target": "tests/test_cart.py::test_empty", "line": 4}]
    assert report["impact"]["by_hop"] == [1, 2]
    assert [(each["how"], each["is_fix"]) for each in report["history"]] == [("changed", True)] * 2 + [
        ("added", False)
    ]
    assert [each["path"] for each in report["co_changing"]] == ["docs/pricing.md"]
    assert [each["name"] for each in report["experts"]] == ["Ada"]
    assert [each["id"] for each in report["memories"]] == [saved.id]

    caller = repo.json("symbol", "views.py::CartView.get", cwd=repo.root / "web")
    assert {"target": TOTAL, "line": 1} in caller["callees"]
    assert caller["memories"][0]["why"] == f"anchored to {TOTAL}, which CartView.get calls"
    assert len(repo.json("symbol", "View")["subclasses"]) == 3


def test_an_ambiguous_or_unknown_name_says_what_there_is(repo, memoor):
    assert (
        "web/views.py::CartView.get, web/views.py::OrderView.get"
        in repo.run("symbol", "get", status=2).stderr
    )
    assert "did you mean total?" in repo.run("symbol", "totl", status=2).stderr
    assert "no file" in repo.run("symbol", "shop/nothing.py::total", status=2).stderr
    assert "outside the project" in repo.run("symbol", "../x.py::total", status=2).stderr


def test_search_finds_names_and_words(repo, memoor):
    assert repo.json("search", "expire_sessions")[0]["target"] == "shop/sessions.py::expire_sessions"
    assert repo.json("search", "where do old sessions expire", "--limit", 1)[0]["line"] == 17
    assert repo.json("search", "zebra") == []


def test_context_holds_code_neighbours_tests_files_and_memories(repo, memoor):
    memoor.remember("Amounts never include tax.", on=[TOTAL])
    text = repo.run("context", "round the cart total to whole cents").stdout
    for part in (
        f"{TOTAL}:1  def total(prices)",
        "CartView.get",
        "test_empty",
        "docs/pricing.md",
        "never include tax",
    ):
        assert part in text


@pytest.mark.parametrize("budget", [100, 137, 400, 1500])
@pytest.mark.parametrize("task", ["cart view total sessions", ""])
def test_the_budget_is_a_ceiling(repo, memoor, task, budget):
    for number in range(6):
        memoor.remember(f"Cart total rule {number}: " + "a long reason. " * 40, on=[TOTAL])
    assert 0 < tokens(memoor.code.context_text(task, budget)) <= budget


def test_the_map_shows_modules_shared_types_and_patterns(memoor):
    overview = memoor.code.overview()
    imports = {module.path: list(module.imports) for module in overview.modules}
    assert sorted(imports["web/views.py"]) == ["shop/base.py", "shop/cart.py"]
    assert not any("tests" in path for path in imports)
    assert [shared.target for shared in overview.shared_types] == ["shop/base.py::View"]
    assert set(overview.patterns) == {"pattern:base:View", "pattern:decorator:route", "pattern:suffix:View"}


@pytest.mark.parametrize("pattern", ["pattern:base:View", "pattern:suffix:View", "pattern:decorator:route"])
def test_a_convention_on_a_pattern_applies_to_its_members_old_and_new(repo, memoor, pattern):
    saved = repo.json("remember", "Views never touch the database.", "--kind", "convention", "--on", pattern)
    assert len(saved["anchors"][0]["applies_to"]) == 3
    repo.write(
        "web/admin.py",
        "from shop.base import *\nclass AdminView(View):\n    @route('/a')\n    def get(self): ...\n",
    )
    assert "web/admin.py::AdminView" in repo.run("show", saved["id"]).stdout
    assert ids_in(Session(repo).read("web/admin.py")) == [saved["id"]]
    assert Session(repo).read("shop/cart.py") == ""
    shutil.rmtree(repo.root / "web")
    assert [problem["problem"] for problem in repo.json("check", status=1)] == ["missing"]


def test_a_pattern_without_members_is_refused(repo, memoor):
    assert "pattern:base:View" in repo.run("remember", "x", "--on", "pattern:base:Veiw", status=2).stderr


def test_editing_a_caller_brings_the_memory_on_its_callee(repo, memoor):
    saved = memoor.remember("Amounts never include tax.", on=[TOTAL]).judged.memory
    assert ids_in(Session(repo).edit("web/views.py", "return total(prices)", "return total(prices) + 1")) == [
        saved.id
    ]
    assert ids_in(Session(repo).edit("web/views.py", "return 1", "return 2")) == []


def test_the_server_sees_every_change_at_once(repo, memoor):
    call = "from shop.cart import total\n\ndef pay():\n    return total([])\n"
    with served(repo) as server:

        def callers():
            return server.call("code", query="total").partition("Callers:")[2].partition("Tests:")[0]

        assert "CartView.get:7" in callers()
        repo.write("shop/pay.py", call)
        assert "shop/pay.py: pay:4" in callers()
        repo.write("jobs/deep/nightly.py", call)
        assert "jobs/deep/nightly.py" in callers()
        repo.write("jobs/deep/nightly.py", call.replace("pay", "bill"))
        assert "bill:4" in callers()
        (repo.root / "jobs").rename(repo.root / "tasks")
        assert ("tasks/deep" in callers(), "jobs/" in callers()) == (True, False)
        repo.write(".gitignore", "tasks/\n")
        assert "tasks/" not in callers()
        repo.git("stash", "-uq")
        assert "pay" not in callers()


def test_the_code_and_context_tools(repo, memoor):
    with served(repo) as server:
        assert "web/views.py::OrderView.get" in server.call("code", query="get")
        assert server.call("code", query="expire old sessions").startswith(
            "shop/sessions.py::expire_sessions:17"
        )
        assert "Fix the total, part 3" in server.call("code", query=TOTAL)
        eventually(lambda: "changed by Ada" in server.call("code", query=TOTAL))
        assert TOTAL in server.call("context", task="round the cart total")
        assert "pattern:base:View (3)" in server.call("context")
