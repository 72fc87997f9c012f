SHOP = {
    "go.mod": "module example.com/shop/v2\n",
    "tools/go.mod": "module example.com/tools\n",
    "tools/go-lint/lint.go": "package lint\nfunc Check() {}\n",
    "cart/cart.go": """
        package cart
        const Limit, Floor = 3, 1
        type Pricer interface { Price() int }
        type Item interface { Pricer }
        type base struct{}
        type Cart[T any] struct {
            *base
            Items []Item
            ByName map[string]Item
            extra struct{ hidden int }
        }
        type Basket = Cart[int]
        func (b *base) Save() {}
        func New() (*Cart[int], error) { return &Cart[int]{}, nil } // -> Cart
    """,
    "cart/total.go": """
        package cart
        func (c *Cart[T]) Total() {
            c.Save() // -> base.Save
            c.base.Save() // -> base.Save
            for i, item := range c.Items {
                item.Price() // -> Pricer.Price
                i.Price()
            }
            c.ByName["a"].Price() // -> Pricer.Price
            open()
        }
    """,
    "cart/open_linux.go": "package cart\nfunc open() {}\n",
    "cart/open_windows.go": "package cart\nfunc open() {}\n",
    "cart/cart_test.go": """
        package cart_test
        import . "example.com/shop/v2/cart"
        func TestNew(t *testing.T) { New() } // -> New
        func Testify() {}
    """,
    "main.go": """
        package main
        import (
            "example.com/shop/v2/cart"
            "example.com/tools/go-lint"
            other "example.org/cart"
        )
        func main() {
            lint.Check() // -> Check
            other.New()
            New()
            cart, err := cart.New() // -> New
            cart.Total() // -> Cart.Total
            cart.New()
            err.Total()
            if cart := unknown(); cart != nil {
                cart.Total()
            }
            cart.Total() // -> Cart.Total
        }
        func use(b cart.Basket, thing any, use func() (cart.Item, error)) {
            b.Total() // -> Cart.Total
            thing.(cart.Item).Price() // -> Pricer.Price
            new(cart.Basket).Save() // -> base.Save
            item, _ := use()
            item.Price() // -> Pricer.Price
            switch b := thing.(type) {
            case int:
                b.Total()
            }
        }
    """,
}


def test_symbols(outline):
    assert outline(SHOP, "cart/cart.go") == [
        *(
            "constant Limit",
            "constant Floor",
            "type Pricer",
            "method Pricer.Price",
            "type Item",
            "class base",
        ),
        *(
            "class Cart",
            "constant Cart.base",
            "constant Cart.Items",
            "constant Cart.ByName",
            "constant Cart.extra",
        ),
        *("type Basket", "method base.Save", "function New"),
    ]


def test_proved_calls_resolve_and_no_others(marked_calls):
    found, marked = marked_calls(SHOP)
    assert found == marked


def test_embedding_and_type_use(edges):
    assert edges(SHOP, "inherits") == {"Cart > base", "Item > Pricer"}
    assert {"Cart.Items > Item", "New > Cart", "use > Basket"} <= edges(SHOP, "uses")


def test_an_import_links_a_package_without_its_tests(graph):
    assert [link.path for link in graph(SHOP).imports("main.go")] == [
        *(
            "cart/cart.go",
            "cart/open_linux.go",
            "cart/open_windows.go",
            "cart/total.go",
            "tools/go-lint/lint.go",
        )
    ]


def test_tests_and_entry_points(labelled):
    assert (labelled(SHOP, "test"), labelled(SHOP, "entry")) == (["TestNew"], ["main"])
