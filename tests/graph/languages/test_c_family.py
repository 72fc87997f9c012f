C = {
    "include/shop.h": """
        #ifndef SHOP_H
        #define SHOP_H
        #include "shop/types.h" /* why */
        #define LIMIT 3 // why
        #define TWICE(x) do { /* why */ (x); } while (0)
        #ifdef __cplusplus
        extern "C" {
        #endif
        SHOP_API cart_t *cart_new(void);
        void cart_open(void);
        #ifdef __cplusplus
        }
        #endif
        #endif
    """,
    "include/shop/types.h": """
        typedef struct cart { int size; void (*done)(int code); } cart_t;
        typedef struct { int x; } point;
        enum { RED };
    """,
    "src/cart.c": """
        #include <shop.h>
        static void helper(void) {}
        cart_t *cart_new(void) { helper(); } // -> helper
    """,
    "src/unix.c": '#include "shop.h"\nvoid cart_open(void) {}',
    "src/windows.c": '#include "shop.h"\nvoid cart_open(void) {}',
    "compat/time.h": "void tick(void);",
    "app/main.c": """
        #include <time.h>
        #include "shop.h"
        int main(void) {
            cart_t *cart = cart_new(); // -> src/cart.c::cart_new
            cart->done(0); // -> cart.done
            cart_open(); // -> include/shop.h::cart_open
            TWICE(owner_of(cart, struct cart, size)); // -> TWICE
            helper();
            tick();
        }
        void run(void (*cart_new)(void)) { cart_new(); }
    """,
}
CPP = {
    "shop/item.h": """
        namespace shop {
        struct Item { virtual int price() const; void reset(); };
        void save();
        namespace log { void write(); }
        }
    """,
    "shop/cart.h": """
        #include "shop/item.h"
        namespace shop {
        class Base { public: void save() {} };
        class SHOP_EXPORT Cart : public Base {
         public:
          Cart();
          ~Cart();
          bool operator==(const Cart &other);
          template <class T> Item *total(T t);
         private:
          std::unique_ptr<Item> last_ GUARDED_BY(mutex_);
        };
        }
    """,
    "shop/cart.cc": """
        #include "cart.h"
        using namespace std;
        namespace shop {
        template <class T> Item *Cart::total(T t) {
          save(); // -> shop.Base.save
          shop::save(); // -> shop.save
          log::write(); // -> shop.log.write
          last_->price(); // -> shop.Item.price
          last_.reset();
          t.price();
          write();
          std::save();
        }
        }
    """,
    "cart_test.cc": """
        #include "shop/cart.h"
        using namespace shop;
        TEST(Carts, Total) {
          Cart cart(size);
          cart.total<int>(1)->price(); // -> shop/cart.cc::shop.Cart.total, shop.Item.price
          auto other = new shop::Cart(); // -> shop.Cart
          other->save(); // -> shop.Base.save
          each([](auto cart) { cart.save(); });
        }
    """,
}


def test_symbols_of_c(outline):
    assert outline(C, "include/shop.h") == [
        "constant LIMIT",
        "function TWICE",
        "function cart_new",
        "function cart_open",
    ]
    assert outline(C, "include/shop/types.h") == [
        *("type cart_t", "class cart", "constant cart.size", "constant cart.done"),
        *("class point", "constant point.x", "constant RED"),
    ]


def test_symbols_of_cpp(outline):
    assert outline(CPP, "shop/cart.h") == [
        *("class shop.Base", "method shop.Base.save", "class shop.Cart", "method shop.Cart.Cart"),
        *("method shop.Cart.~Cart", "method shop.Cart.operator==", "method shop.Cart.total"),
        "constant shop.Cart.last_",
    ]


def test_proved_calls_resolve_and_no_others(marked_calls):
    found, marked = marked_calls(C | CPP)
    assert found == marked


def test_includes_are_found_only_where_one_file_fits(graph):
    assert [link.path for link in graph(C).imports("app/main.c")] == ["include/shop.h"]
    assert graph({"other/shop.h": ""}).imports("app/main.c") == []


def test_inheritance_and_tests(edges, labelled):
    assert edges(CPP, "inherits") == {"shop.Cart > shop.Base"}
    assert labelled(CPP, "test") == ["Carts.TEST_Total"]


def test_both_branches_of_a_conditional_between_definitions_are_read(outline):
    code = "#if A\nint f() {}\n#else\nint g() {}\n#endif\n#if 0\nint h() {}\n#endif\n"
    assert outline({"a.c": code}, "a.c") == ["function f", "function g"]
