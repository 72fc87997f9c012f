SHOP = {
    "core/Cargo.toml": '[package]\nname = "shop-core"\n',
    "core/src/lib.rs": """
        mod cart;
        mod parse;
        #[path = "sys/other.rs"]
        mod platform;
        pub use self::cart::{item::*, Cart as Basket};
        pub use parse::parse;
        pub fn start() {
            platform::boot(); // -> boot
        }
    """,
    "core/src/sys/other.rs": "pub fn boot() {}",
    "core/src/parse.rs": "pub fn parse() {}",
    "core/src/cart.rs": """
        pub mod item;
        mod saving;
        use item::Item;
        use std::collections::*;
        pub const LIMIT: u8 = 3;
        pub enum Kind { Empty, Full { size: u8 } }
        pub struct Cart { items: Vec<Item>, last: Option<Box<Item>> }
        macro_rules! twice { ($e:expr) => { $e } }
        impl Cart {
            pub fn new() -> Result<Self, Error> { todo!() }
            pub fn items(&self) {
                for item in self.items.iter() {
                    item.price(); // -> Priced.price
                }
                if let Some(last) = &self.last {
                    last.tax(); // -> Item.tax
                }
                self.last.tax();
                self.items.first().tax();
                self.save(); // -> Cart.save
                twice!(crate::start()); // -> twice!
            }
        }
        impl Iterator for Cart {
            type Item = Item;
            fn next(&mut self, one: Item) { one.tax(); } // -> Item.tax
        }
        #[cfg(test)]
        mod tests {
            use super::*;
            #[tokio::test]
            async fn totals() {
                assert_eq!(Cart::new().unwrap().items(), ()); // -> Cart.new, Cart.items
                super::super::start(); // -> start
            }
        }
    """,
    "core/src/cart/saving.rs": """
        use super::Cart;
        impl Cart {
            pub fn save(&self) { Self::new(); } // -> Cart.new
        }
        impl Lost for other::Cart { fn lose(&self) { self.items(); } }
    """,
    "core/src/cart/item/mod.rs": """
        pub trait Named {}
        pub trait Priced: Named { fn price(&self) {} }
        pub struct Item;
        impl Priced for Item {}
        impl Item { pub fn tax(&self) {} }
    """,
    "app/Cargo.toml": '[package]\nname = "app"\n',
    "app/src/main.rs": """
        use shop_core::{self as shop, Basket, Priced};
        fn main() {
            shop::parse(); // -> parse
            shop_core::Item.tax(); // -> Item.tax
            let shop = Basket::new()?; // -> Cart.new
            shop.save(); // -> Cart.save
            shop.lose();
            shop::start(); // -> start
            match unknown() { Some(shop) => shop.save(), _ => {} }
            unknown(|shop| shop.save());
            assert!(unknown(|shop| shop.save()));
            let shop = unknown();
            shop.save();
        }
        fn each<T: Priced>(one: &T, other: &dyn Priced, each: fn()) {
            one.price(); // -> Priced.price
            other.price(); // -> Priced.price
            each();
        }
    """,
}


def test_symbols(outline):
    assert outline(SHOP, "core/src/cart.rs") == [
        *("constant LIMIT", "type Kind", "constant Kind.Empty", "constant Kind.Full", "class Cart"),
        *(
            "constant Cart.items",
            "constant Cart.last",
            "function twice!",
            "method Cart.new",
            "method Cart.items",
        ),
        *("type Cart.Item", "method Cart.next", "type tests", "function tests.totals"),
    ]


def test_proved_calls_resolve_and_no_others(marked_calls):
    found, marked = marked_calls(SHOP)
    assert found == marked


def test_traits_and_type_use(edges):
    assert edges(SHOP, "inherits") == {"Item > Priced", "Priced > Named"}
    assert {"Cart.last > Item", "each > Priced"} <= edges(SHOP, "uses")


def test_mod_and_use_link_files(graph):
    imported = [link.path.removeprefix("core/src/") for link in graph(SHOP).imports("core/src/lib.rs")]
    assert imported == ["cart.rs", "cart/item/mod.rs", "parse.rs", "sys/other.rs"]


def test_a_test_beside_the_code_reaches_it(graph, labelled):
    assert [reach.link.name for reach in graph(SHOP).tests("core/src/cart/saving.rs", "Cart.save")] == [
        "tests.totals"
    ]
    assert labelled(SHOP, "entry") == ["main"]


def test_a_malformed_manifest_is_ignored(calls):
    files = {"Cargo.toml": "lib = 3\nbin = [1]", "a/Cargo.toml": "[", "src/a.rs": "pub fn f() {}"}
    assert calls({**files, "src/lib.rs": "mod a; fn g() { crate::a::f(); b::f(); }"}, "src/lib.rs::g") == [
        "src/a.rs::f"
    ]
