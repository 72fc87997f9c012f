import pytest

SHOP = {
    "tsconfig.json": '{ // comments are allowed\n "extends": "./config/base", }',
    "config/base.json": '{"compilerOptions": {"baseUrl": "..", "paths": {"@/*": ["src/*"]}}}',
    "src/index.ts": """
        export * from './prices.js';
        export * as all from './prices';
        export { default as Basket } from './cart';
    """,
    "src/prices.ts": """
        function rate() {}
        export { rate as tax };
        export const api = { users: { find() {} } };
    """,
    "src/cart.ts": """
        export interface Priced { price(): number }
        export type Item = Priced & { name: string };
        export type Props = { item: Item };
        class Base { save() {} }
        export default class Cart extends Base {
          constructor(private first: Item) { super(); }
          items: Item[] = [];
          get last() { return this.first; }
          async add(): Promise<Item | undefined> { return; }
          static empty = () => new Cart(null);
        }
    """,
    "packages/ui/package.json": '{"name": "@shop/ui", "exports": {".": {"import": "./dist/main.mjs"}}}',
    "packages/ui/src/main.tsx": "export const Button = () => <b />;",
}
PRICE, SAVE, TAX = "src/cart.ts::Priced.price", "src/cart.ts::Base.save", "src/prices.ts::rate"


def last_calls(graph, body):
    code = (
        "import Cart, { type Item, Props } from '@/cart'; import * as shop from '../src';\n"
        "import { tax, api, Basket } from 'src/index'; import { Button } from '@shop/ui';\n"
        f"async function run<T extends Item>(thing, cart: Cart, {{ item }}: Props, some: T) {{\n{body} }}"
    )
    links = graph(SHOP | {"app/a.tsx": code}).callees("app/a.tsx", "run")
    return [link.target for link in links if link.line == code.count("\n") + 1]


@pytest.mark.parametrize(
    ("body", "target"),
    [
        ("tax()", TAX),
        ("shop.all.tax()", TAX),
        ("const { tax: t } = await import('../src')\nt()", TAX),
        ("new Basket()", "src/cart.ts::Cart"),
        ("api.users.find()", "src/prices.ts::api.users.find"),
        ("return <Button />", "packages/ui/src/main.tsx::Button"),
        ("cart?.save()", SAVE),
        ("cart.last!.price()", PRICE),
        ("item.price()", PRICE),
        ("some.price()", PRICE),
        ("(thing as Cart).save()", SAVE),
        ("const added = await cart.add()\nadded.price()", PRICE),
        ("for (const each of cart.items) each.price()", PRICE),
        ("let c; c = Cart.empty()\nthing(() => c.save())", SAVE),
        ("cart.items.filter(thing).forEach(each => each.price())", PRICE),
        ("const stock: Map<string, Item> = thing\nstock.get('a').price()", PRICE),
        ("function on(a, b: (n: number, c: Cart) => void) {}\non(1, (n, c) => {\nc.save() })", SAVE),
        ("function make() { return { rate: tax } }\nconst made = make()\nmade.rate()", TAX),
        ("{ const tax = thing }\ntax()", TAX),
    ],
)
def test_a_call_is_resolved(graph, body, target):
    assert last_calls(graph, body) == [target]


@pytest.mark.parametrize(
    "body",
    [
        "thing.save()",
        "thing(tax => tax())",
        "const { a: [tax] } = thing; tax()",
        "try {} catch (tax) { tax() }",
        "{ var tax = thing }\ntax()",
        "cart.items.price()",
        "for (const key in cart.items) key.price()",
        "cart.items.forEach((each, position) => position.price())",
        "const either: Cart | Item = thing; either.save()",
    ],
)
def test_a_call_that_is_not_proved_is_left_out(graph, body):
    assert last_calls(graph, body) == []


def test_this_is_kept_by_arrow_functions_alone(calls):
    code = """
        class A { m() {} n() {} }
        class B extends A {
          constructor() { super(); }
          m() {
            later(() => this.n());
            later(function () { this.m(); });
            super.m();
            n();
          }
        }
    """
    assert calls({"a.js": code}, "a.js::B.m") == ["a.js::A.n", "a.js::A.m"]
    assert calls({}, "a.js::B.constructor") == ["a.js::A"]


def test_commonjs_is_resolved(calls):
    files = {
        "cart.js": "function Cart() {}\nCart.prototype.add = function () {};\nmodule.exports = Cart;",
        "lib/index.js": "function a() {}\nfunction b() {}\nmodule.exports = { a, c: b, d() {} };",
        "e.js": "exports.e = () => {};",
        "app.js": """
            const Cart = require('./cart'), { a, c } = require('./lib');
            const cart = new Cart();
            cart.add();
            a();
            c();
            require('./lib').d();
            require('./e.js').e();
        """,
    }
    in_lib = [f"lib/index.js::{name}" for name in "abd"]
    assert calls(files, "app.js") == ["cart.js::Cart.add", *in_lib, "e.js::e"]
    assert calls({}, "app.js::cart") == ["cart.js::Cart"]


@pytest.mark.parametrize(
    "text", ["", "[", "[]", '{"extends": "./tsconfig", "compilerOptions": {"paths": 3}}']
)
def test_a_bad_configuration_leaves_relative_imports_working(calls, text):
    files = {"tsconfig.json": text, "package.json": text, "b.ts": "export function f() {}"}
    files["a.ts"] = "import { f } from './b'; import { g } from 'b'; f(); g();"
    assert calls(files, "a.ts") == ["b.ts::f"]


def test_valid_code_that_the_grammar_rejects_is_read(repo, index):
    repo.write("a.ts", "interface A<in out T> {\n  a: T;\n  in: T;\n  <U>(u: U): T;\n}\n")
    repo.write("b.ts", "interface A<in out T> {\n  a: T\n  in: T\n  <U>(u: U): T\n}\n")
    assert not index.is_broken("b.ts")
    assert index.fingerprint("a.ts", "A") == index.fingerprint("b.ts", "A")
