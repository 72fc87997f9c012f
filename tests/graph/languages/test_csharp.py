SHOP = {
    "Shop/Usings.cs": "global using Shop.Items;",
    "Shop/Item.cs": "namespace Shop.Items { public interface Item { int Price(); } }",
    "Shop/Base.cs": "namespace Shop; public class Base { public void Save() {} }",
    "Shop/Cart.Saving.cs": """
        namespace Shop.Carts;
        partial class Cart : Base { void Flush(int a = 0, params int[] b) {} }
    """,
    "Shop/Cart.cs": """
        namespace Shop.Carts;
        public partial class Cart
        {
            const int Limit = 3;
            List<Item> items = new();
            public Item Item { get; set; }
            public static async Task<Cart> Load() => new Cart(); // -> Shop/Cart.cs::Cart
            public void Total(Item? other)
            {
                Flush(); // -> Cart.Flush
                Flush(1, 2, 3); // -> Cart.Flush
                base.Save(); // -> Base.Save
                Save(1);
                Item.Price(); // -> Item.Price
                other?.Price(); // -> Item.Price
                foreach (var item in items) item.Price(); // -> Item.Price
                Each(other => other.Price());
                Load().Flush(); // -> Cart.Load
        #if FAST
                if (a) {
        #else
                if (b) {
        #endif
                }
            }
        }
    """,
    "Shop.Tests/Totals.cs": """
        using Basket = Shop.Carts.Cart;
        class Totals
        {
            [Fact]
            async Task Adds(Cart unseen)
            {
                var cart = await Basket.Load(); // -> Cart.Load
                cart.Save(); // -> Base.Save
                new Shop.Base().Save(); // -> Base, Base.Save
                unseen.Save();
            }
        }
    """,
}


def test_symbols(outline):
    assert outline(SHOP, "Shop/Cart.cs") == [
        *("class Cart", "constant Cart.Limit", "constant Cart.items", "method Cart.Item", "method Cart.Load"),
        "method Cart.Total",
    ]


def test_proved_calls_resolve_and_no_others(marked_calls):
    found, marked = marked_calls(SHOP)
    assert found == marked


def test_imports_inheritance_and_tests(edges, labelled):
    assert edges(SHOP, "imports") == {"Shop/Usings.cs > Shop/Item.cs", "Shop.Tests/Totals.cs > Shop/Cart.cs"}
    assert edges(SHOP, "inherits") == {"Cart > Base"}
    assert labelled(SHOP, "test") == ["Totals.Adds"]
