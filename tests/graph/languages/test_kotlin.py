SHOP = {
    "shop/Base.java": "package shop; public class Base { public void save() {} }",
    "shop/Cart.kt": """
        package shop
        const val LIMIT = 3
        interface Item {
            fun price(): Int
        }
        class Cart(val items: List<Item>, size: Int) : Base() { // -> Base
            val last: Item? = null
            fun total(tax: Int = 0, each: () -> Unit = {}): Cart {
                save() // -> Base.save
                for (item in items) item.price() // -> Item.price
                last!!.price() // -> Item.price
                items.forEach { last -> last.price() }
                unknown().apply { total() }
                unknown().let { total() } // -> Cart.total
                total(1) { } // -> Cart.total
                total(1, 2) { }
                return this
            }
            companion object {
                fun empty() = Cart(listOf(), 0) // -> Cart
            }
        }
        fun Cart.clear() {
            total() // -> Cart.total
        }
    """,
    "test/CartTest.kt": """
        package app
        import shop.Cart as Basket
        import outside.Item
        class CartTest {
            @Test
            fun `adds up`(item: Item) {
                val cart = Basket.empty() // -> Cart.empty
                cart.total().clear() // -> Cart.total, Cart.clear
                item.price()
                total()
            }
        }
    """,
}


def test_symbols(outline):
    assert outline(SHOP, "shop/Cart.kt") == [
        *("constant LIMIT", "type Item", "method Item.price", "class Cart", "constant Cart.items"),
        *("constant Cart.last", "method Cart.total", "method Cart.empty", "method Cart.clear"),
    ]


def test_proved_calls_resolve_and_no_others(marked_calls):
    found, marked = marked_calls(SHOP)
    assert found == marked


def test_imports_inheritance_and_tests(edges, labelled):
    assert edges(SHOP, "imports") == {"test/CartTest.kt > shop/Cart.kt"}
    assert edges(SHOP, "inherits") == {"Cart > Base"}
    assert labelled(SHOP, "test") == ["CartTest.adds up"]
