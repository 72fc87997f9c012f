SHOP = {
    "src/main/java/shop/Base.java": """
        package shop;
        public class Base {
            protected Item first;
            void save() {}
            void save(int first, int... rest) {}
            public static void log() {}
        }
    """,
    "src/main/java/shop/Item.java": "package shop; public interface Item { int price(); }",
    "src/main/java/shop/Cart.java": """
        package shop;
        import java.util.*;
        public class Cart extends Base implements Item {
            private List<Item> items, spare;
            enum Size { SMALL; void fit() {} }
            record Line(Item item) {}
            public Cart() { super(); } // -> Base
            public static Cart empty() { return new Cart(); } // -> Cart
            public int items() { return 0; }
            @GetMapping("/") void save() {
                super.save(); // -> Base.save
                save(1, 2, 3); // -> Base.save
                empty(1);
                first.price(); // -> Item.price
                items.get(0).price(); // -> Item.price
                for (var item : items) item.price(); // -> Item.price
                int items = items(); // -> Cart.items
                Cart.empty().save(); // -> Cart.empty, Cart.save
                Size.SMALL.fit(); // -> Cart.Size.fit
                spare.price();
                each(first -> first.price());
                each(Cart::empty); // -> Cart.empty
                new Base() { // -> Base
                    void run(Line line) {
                        save(); // -> Base.save
                        empty(); // -> Cart.empty
                        line.item().price(); // -> Cart.Line.item, Item.price
                    }
                };
            }
        }
    """,
    "a/twin/Twin.java": "package twin; public class Twin { static void go() {} }",
    "b/twin/Twin.java": "package twin; public class Twin { static void go() {} }",
    "src/test/java/app/CartTest.java": """
        package app;
        import static shop.Base.log;
        import shop.*;
        import outside.Item;
        import twin.Twin;
        class CartTest {
            @Test <Base> void totals(Item item, Base base, Object thing) {
                log(); // -> Base.log
                var cart = shop.Cart.empty(); // -> Cart.empty
                cart.price(); // -> Item.price
                if (thing instanceof Cart found) found.save(); // -> Cart.save
                ((Cart) thing).save(); // -> Cart.save
                item.price();
                base.save();
                Twin.go();
            }
            void helper() {}
        }
    """,
}


def test_symbols(outline):
    assert outline(SHOP, "src/main/java/shop/Cart.java") == [
        *(
            "class Cart",
            "constant Cart.items",
            "constant Cart.spare",
            "type Cart.Size",
            "constant Cart.Size.SMALL",
        ),
        *(
            "method Cart.Size.fit",
            "class Cart.Line",
            "method Cart.Line.item",
            "method Cart.Cart",
            "method Cart.empty",
        ),
        *("method Cart.items", "method Cart.save", "class Cart.save.anonymous_Base"),
        "method Cart.save.anonymous_Base.run",
    ]


def test_proved_calls_resolve_and_no_others(marked_calls):
    found, marked = marked_calls(SHOP)
    assert found == marked


def test_inheritance_and_type_use(edges):
    assert edges(SHOP, "inherits") == {"Cart > Base", "Cart > Item", "Cart.save.anonymous_Base > Base"}
    assert {"Base.first > Item", "Cart.empty > Cart"} <= edges(SHOP, "uses")


def test_imports_leave_out_what_is_unknown_or_ambiguous(graph):
    imported = [
        link.path.rpartition("/")[2] for link in graph(SHOP).imports("src/test/java/app/CartTest.java")
    ]
    assert imported == ["Base.java", "Cart.java", "Item.java"]


def test_tests_and_entry_points(labelled):
    assert (labelled(SHOP, "test"), labelled(SHOP, "entry")) == (["CartTest.totals"], ["Cart.save"])
