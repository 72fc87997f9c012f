import pytest

from memoor.graph.relations import Edge, Link

FILES = {
    "pyproject.toml": '[project.scripts]\nshop = "shop.web:serve"\n',
    "shop/__init__.py": "",
    "shop/cart.py": """
        class Item: ...
        class Cart:
            def __init__(self): ...
            def add(
                self,  # the owner's
                item: Item,
            ) -> None:
                check(item)
        def check(item): ...
        def logged(function): ...
        KEY: str = "secret"
    """,
    "shop/web.py": """
        from . import cart
        class Gift(cart.Item, ext.Model): ...
        @app.post("/buy")
        @cart.logged
        def buy():
            cart.Cart().add(Gift())
        def serve(): ...
        if __name__ == "__main__":
            serve()
    """,
    "tests/test_web.py": "from shop.web import buy\ndef helper(): buy()\ndef test_buy(): helper()\n",
    "ui/sum.ts": "export const sum = (a: number): number => a;",
    "ui/sum.test.ts": "import { sum } from './sum';\nit('adds', () => { sum(1); });",
}
CART, WEB = "shop/cart.py", "shop/web.py"


@pytest.fixture
def relations(graph):
    return graph(FILES)


def test_calls_are_known_from_both_ends(relations):
    assert relations.callees(CART, "Cart.add") == [Link(CART, "check", 8)]
    assert relations.callers(CART, "Cart.add") == [Link(WEB, "buy", 6)]
    assert relations.callers(CART, "Cart.__init__") == [Link(WEB, "buy", 6)]
    assert relations.callers(CART, "logged") == [Link(WEB, "buy", 4)]
    assert [link.target for link in relations.callers(WEB, "serve")] == [WEB]
    assert relations.callers(CART, "absent") == relations.callees("absent.py", "f") == []


def test_types_and_inheritance(relations):
    assert relations.subclasses(CART, "Item") == [Link(WEB, "Gift", 2)]
    assert relations.bases(WEB, "Gift") == [Link(CART, "Item", 2)]
    assert relations.users(CART, "Item") == [Link(CART, "Cart.add", 6)]
    assert relations.types_used(CART, "Cart.add") == [Link(CART, "Item", 6)]
    assert {each.label for each in relations.labelled("base")} == {"cart.Item", "ext.Model"}


def test_imports(relations):
    assert relations.imports(WEB) == [Link(CART, "", 1)]
    assert relations.importers(WEB) == [Link("tests/test_web.py", "", 1)]
    assert Edge("ui/sum.test.ts", "", "imports", 1, "ui/sum.ts", "") in relations.edges("imports")


def test_tests_are_found_a_few_hops_out(relations):
    assert relations.tests(CART, "check", hops=3) == []
    assert relations.tests(CART, "check", hops=4) == [(Link("tests/test_web.py", "test_buy", 3), 4)]
    assert [reach.link.name for reach in relations.tests(CART, "Cart")] == ["test_buy"]
    assert relations.tests("ui/sum.ts", "sum") == [(Link("ui/sum.test.ts", "", 2), 1)]


def test_impact_follows_calls_types_and_subclasses(relations):
    reached = [(reach.link.name, reach.hops) for reach in relations.impact(CART, "Item", hops=2)]
    assert reached == [("Cart.add", 1), ("Gift", 1), ("buy", 2)]


def test_entry_points_and_decorators(relations):
    found = {(entry.link.target, entry.label) for entry in relations.entry_points()}
    assert found == {(WEB, "script"), (f"{WEB}::serve", "script"), (f"{WEB}::buy", "route")}
    assert relations.decorators(WEB, "buy") == ["app.post", "cart.logged"]


def test_signatures(relations):
    assert relations.signature(CART, "Cart.add") == "def add(self, item: Item) -> None"
    assert relations.signature(CART, "KEY") == "KEY: str"
    assert relations.signature("ui/sum.ts", "sum") == "const sum = (a: number): number"
    assert relations.signature(CART, "absent") is None


def test_a_signature_is_read_from_the_file_as_it_is_now(repo, graph):
    relations = graph({"a.ts": "// é\nconst a = 'hidden', b: B = 1;\nclass C { @d() x: X = 1 }"})
    assert [relations.signature("a.ts", name) for name in ("a", "b", "C.x")] == [
        "const a",
        "const b: B",
        "x: X",
    ]
    repo.write("a.ts", "export function a(n: number) {}")
    assert relations.signature("a.ts", "a") == "function a(n: number)"


def test_the_file_asked_about_is_current_without_a_refresh(repo, relations):
    repo.write(CART, "class Cart:\n  def add(self): verify()\ndef verify(): ...\n")
    assert relations.callees(CART, "Cart.add") == [Link(CART, "verify", 2)]
    assert relations.callers(CART, "Cart.add") == [Link(WEB, "buy", 6)]
    assert relations.bases(WEB, "Gift") == []
