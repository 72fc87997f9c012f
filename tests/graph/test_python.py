import textwrap

import pytest

SHOP = {
    "src/shop/__init__.py": "from .cart import Cart as Basket\nfrom .prices import *\nfrom . import cart\n",
    "src/shop/prices.py": "def tax(): ...\n",
    "src/shop/cart.py": """
        class Base:
            def save(self): ...
            def __enter__(self): return self
        class Item:
            def price(self): ...
        class Cart(Base):
            def __init__(self):
                self.first = Item()
            def add(self) -> "Item": ...
            def items(self) -> list[Item]: ...
            @property
            def last(self): return self.first
            @classmethod
            def empty(cls): return cls()
        default = Cart()
    """,
}
PRICE, SAVE, ADD = (f"src/shop/cart.py::{name}" for name in ("Item.price", "Base.save", "Cart.add"))
TAX = "src/shop/prices.py::tax"


def last_calls(graph, body):
    """What the last line of a function with this body calls."""
    code = "from shop.cart import Cart, Item\ndef run(thing, typed: Cart | None):\n" + textwrap.indent(
        body, "  "
    )
    links = graph(SHOP | {"app.py": code}).callees("app.py", "run")
    return [link.target for link in links if link.line == code.count("\n") + 1]


@pytest.mark.parametrize(
    ("body", "target"),
    [
        ("import shop.prices\nshop.prices.tax()", TAX),
        ("import shop.prices as p\np.tax()", TAX),
        ("from shop import tax as t\nt()", TAX),
        ("from shop import cart\ncart.default.add()", ADD),
        ("from shop import Basket\nBasket()", "src/shop/cart.py::Cart"),
        ("try: from fast import tax\nexcept ImportError: pass\nfrom shop import tax\ntax()", TAX),
        ("typed.save()", SAVE),
        ("cart = Cart()\ncart.first.price()", PRICE),
        ("cart = Cart.empty()\ncart.last.price()", PRICE),
        ("item = typed.add()\nitem.price()", PRICE),
        ("for item in typed.items():\n  item.price()", PRICE),
        ("items = typed.items()\n[item.price() for item in items]", PRICE),
        ("with Cart() as cart:\n  cart.save()", SAVE),
        ("x = Cart()\nx = Item()\nx.price()", PRICE),
        ("x = None\nif thing: x = Item()\nx.price()", PRICE),
        ("items = typed.items()\nitems[1:][0].price()", PRICE),
        ("stock: dict[str, Item] = thing\nstock['a'].price()", PRICE),
        ("stock: dict[str, Item] = thing\nfor item in stock.values():\n  item.price()", PRICE),
        ("def each(): yield Item()\nfor item in each():\n  item.price()", PRICE),
        ("add = typed.add\nadd()", ADD),
        ("def inner(): ...\ninner()", "app.py::run.inner"),
    ],
)
def test_a_call_is_resolved(graph, body, target):
    assert last_calls(graph, body) == [target]


@pytest.mark.parametrize(
    "body",
    [
        "thing.price()",
        "Item = thing\nItem()",
        "lambda Item: Item()",
        "for Item in thing:\n  Item()",
        "with thing as Item:\n  Item()",
        "a, Item = thing\nItem()",
        "x = thing\nif thing: x = Item()\nx.price()",
        "x = Item()\nif thing: x = Cart()\nx.price()",
        "x = Item()\nfor _ in thing:\n  y = x; x = thing\n  y.price()",
        "stock: dict[str, Item] = thing\nfor key in stock:\n  key.price()",
        "def each(): yield Item()\nitems = each()\nitems.price()",
        "x = Item()\nx()",
        "items = typed.items()\nitems.price()",
        "from json import tax\ntax()",
    ],
)
def test_a_call_that_is_not_proved_is_left_out(graph, body):
    assert last_calls(graph, body) == []


def test_members_are_found_in_the_order_of_inheritance(calls):
    code = """
        def m(): ...
        class A:
            def m(self): ...
            def n(self): ...
        class B(A): ...
        class C(A):
            def m(self): ...
        class D(B, C):
            def n(self):
                self.m()
                super().n()
                m()
                def other(self): self.n()
    """
    assert calls({"a.py": code}, "a.py::D.n") == ["a.py::C.m", "a.py::A.n", "a.py::m"]
    assert calls({}, "a.py::D.n.other") == []


def test_a_test_gets_what_its_fixtures_give(calls):
    files = {
        "tests/conftest.py": "from shop.cart import Cart\n@fixture\ndef cart(): yield Cart()\n",
        "tests/unit/test_a.py": """
            @pytest.fixture
            def item(cart): return cart.add()
            def test_a(cart, item):
                cart.save()
                item.price()
            @pytest.mark.parametrize("cart", [1])
            def test_b(cart): cart.save()
            def helper(cart): cart.save()
        """,
    }
    assert calls(SHOP | files, "tests/unit/test_a.py::test_a") == [SAVE, PRICE]
    assert calls({}, "tests/unit/test_a.py::test_b") == calls({}, "tests/unit/test_a.py::helper") == []


def test_a_constant_made_by_a_call_is_itself_what_is_called(calls):
    code = "def lazy():\n  def wrapper(): ...\n  return wrapper\ntranslate = lazy()\n_ = translate\n_()\n"
    assert calls({"a.py": code}, "a.py") == ["a.py::translate"]


def test_a_class_can_extend_the_import_that_it_hides(graph):
    relations = graph(SHOP | {"a.py": "from shop.cart import Cart\nclass Cart(Cart): ...\n"})
    assert [link.target for link in relations.bases("a.py", "Cart")] == ["src/shop/cart.py::Cart"]


def test_a_package_can_give_a_modules_name_to_a_function(calls):
    files = {"p/__init__.py": "from .run import run\n", "p/run.py": "def run(): ...\n"}
    assert calls(files | {"a.py": "from p import run\nrun()\n"}, "a.py") == ["p/run.py::run"]


def test_imports_reach_namespace_packages_and_sibling_projects(calls):
    files = {
        "tools/text/clean.py": "def clean(): ...\n",
        "libs/core/pyproject.toml": "",
        "libs/core/src/core/__init__.py": "def start(): ...\n",
        "fixtures/requests/__init__.py": "def get(): ...\n",
        "apps/a.py": """
            from tools.text import clean
            import core, requests
            clean.clean()
            core.start()
            requests.get()
        """,
    }
    assert calls(files, "apps/a.py") == [
        "tools/text/clean.py::clean",
        "libs/core/src/core/__init__.py::start",
    ]


def test_cycles_and_long_detours_give_no_edge_and_harm_no_other(calls):
    files = {f"m{n}.py": f"from m{n + 1} import far\n" for n in range(100)} | {"m100.py": "def far(): ...\n"}
    files["a.py"] = (
        "from b import *\nfrom b import loop\nclass A(B): ...\ndef f(): return f()\ndef ok(): ...\n"
    )
    files["b.py"] = "from a import *\nfrom a import loop\nclass B(A): ...\n"
    files["c.py"] = "from b import loop, B, f, ok\nfrom m0 import far\nloop()\nB.m()\nf().g()\nfar()\nok()\n"
    assert calls(files, "c.py") == ["a.py::f", "a.py::ok"]
