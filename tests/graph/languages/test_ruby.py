SHOP = {
    "lib/shop/base.rb": """
        module Shop
          def self.log; end
          module Saving
            def save; end
          end
          class Base
            def save; end
            def total; end
          end
        end
    """,
    "lib/shop/cart.rb": """
        require_relative "base"
        require "json"
        module Shop
          class Cart < Base
            include Saving
            LIMIT = 3
            attr_reader :size
            def initialize
              @base = Base.new # -> Shop.Base
            end
            def total(other)
              super # -> Shop.Base.total
              save # -> Shop.Saving.save
              @base.save # -> Shop.Base.save
              Shop.log # -> Shop.log
              puts size # -> Shop.Cart.size
              log
              other.save
              other.each { |save| save }
              other.instance_eval { total(1) }
            end
          end
        end
    """,
    "test/cart_test.rb": """
        require "shop/cart"
        class CartTest
          def test_total
            cart = ::Shop::Cart.new # -> Shop.Cart
            cart.total 1 # -> Shop.Cart.total
            cart = unknown
            cart.total 1
            Cart.new
          end
        end
    """,
}


def test_symbols(outline):
    assert outline(SHOP, "lib/shop/cart.rb") == [
        *("class Shop", "class Shop.Cart", "constant Shop.Cart.LIMIT", "method Shop.Cart.size"),
        *("method Shop.Cart.initialize", "method Shop.Cart.total"),
    ]


def test_proved_calls_resolve_and_no_others(marked_calls):
    found, marked = marked_calls(SHOP)
    assert found == marked


def test_requires_inheritance_and_tests(edges, labelled):
    assert edges(SHOP, "imports") == {
        "lib/shop/cart.rb > lib/shop/base.rb",
        "test/cart_test.rb > lib/shop/cart.rb",
    }
    assert edges(SHOP, "inherits") == {"Shop.Cart > Shop.Base", "Shop.Cart > Shop.Saving"}
    assert labelled(SHOP, "test") == ["CartTest.test_total"]
