SHOP = {
    "src/helpers.php": "<?php function money() {}",
    "src/Items/Item.php": r"<?php namespace Shop\Items; interface Item { function price(); }",
    "src/Base.php": """<?php
        namespace Shop;
        trait Saving { function save() {} }
        class Base { function save() {} function total() {} }
    """,
    "src/Cart.php": r"""<?php
        namespace Shop;
        class Cart extends Base {
            use Saving;
            const LIMIT = 3;
            private ?Items\Item $total = null;
            function __construct(private Base $base) {}
            static function create(): static { return new static(); } // -> Cart
            function total($other) {
                parent::total(); // -> Base.total
                $this->save(); // -> Saving.save
                $this->base->save(); // -> Base.save
                $this->total?->price(); // -> Item.price
                money(); // -> money
                $other->save();
                save();
            }
        }
    """,
    "tests/CartTest.php": r"""<?php
        use Shop\{Cart as Basket};
        use Outside\Base;
        class CartTest {
            function testTotal(Base $base) {
                $cart = Basket::create(); // -> Cart.create
                $cart->total(); // -> Cart.total
                (new \Shop\Base)->save(); // -> Base, Base.save
                $base->save();
                foreach ($all as $cart) { $cart->total(); }
            }
        }
    """,
}


def test_symbols(outline):
    assert outline(SHOP, "src/Cart.php") == [
        *("class Cart", "constant Cart.LIMIT", "constant Cart.$total", "method Cart.__construct"),
        *("method Cart.create", "method Cart.total"),
    ]


def test_proved_calls_resolve_and_no_others(marked_calls):
    found, marked = marked_calls(SHOP)
    assert found == marked


def test_imports_inheritance_and_tests(edges, labelled):
    assert edges(SHOP, "imports") == {"tests/CartTest.php > src/Cart.php"}
    assert edges(SHOP, "inherits") == {"Cart > Base", "Cart > Saving"}
    assert labelled(SHOP, "test") == ["CartTest.testTotal"]
