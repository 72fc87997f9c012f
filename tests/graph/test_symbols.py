def outline(repo, index, path, code):
    repo.write(path, code)
    assert not index.is_broken(path)
    return [f"{symbol.kind} {symbol.name}" for symbol in index.symbols(path)]


def test_python_symbols(repo, index):
    code = """
        LIMIT: int = 3
        low, high = first = 1, 2
        type Pair[T] = tuple[T, T]
        try:
            class Cart:
                size = 0
                class Meta: ...
                @property
                def total(self):
                    local = lambda: 1
                    def add(): ...
                @total.setter
                def total(self, value): ...
        except ImportError:
            if LIMIT:
                async def fallback(): ...
    """
    assert outline(repo, index, "a.py", code) == [
        *("constant LIMIT", "constant low", "constant high", "constant first", "type Pair", "class Cart"),
        *("constant Cart.size", "class Cart.Meta", "method Cart.total", "function Cart.total.add"),
        *("method Cart.total", "function fallback"),
    ]
    assert [(s.line, s.end_line) for s in index.symbols("a.py") if s.name == "Cart.total"] == [
        (8, 11),
        (12, 13),
    ]


def test_typescript_symbols(repo, index):
    code = """
        export function parse(a: string): void;
        export function parse(a: any) { const local = { m() {} }; const inner = () => 1; }
        export const limit = 3, { low, a: high } = range();
        export abstract class Cart {
          size = 0;
          #clear = () => {};
          constructor() {}
          abstract 'total'(): number;
        }
        interface Store { name: string; save(): void }
        enum Color { Red, Blue = 2 }
        type Id = string;
        namespace Shop { export function open() {} }
        const api = { list() {}, users: { find: async () => {} }, size: 1 } as const;
        for (let i = 0; ; ) run(() => { const hidden = 1; });
        export default function () {}
    """
    assert outline(repo, index, "a.ts", code) == [
        *("function parse", "function parse", "function parse.inner", "constant limit", "constant low"),
        *(
            "constant high",
            "class Cart",
            "constant Cart.size",
            "method Cart.#clear",
            "method Cart.constructor",
        ),
        *("method Cart.total", "type Store", "constant Store.name", "method Store.save", "type Color"),
        *("constant Color.Red", "constant Color.Blue", "type Id", "type Shop", "function Shop.open"),
        *("constant api", "method api.list", "method api.users.find", "function default"),
    ]


def test_commonjs_symbols(repo, index):
    code = """
        function Cart() { this.clear = function () {}; }
        Cart.prototype.add = function add(item) {};
        exports.open = () => {};
        module.exports.LIMIT = 3;
        module.exports = { close() {} };
        const Box = class { size = 1; fill() {} };
    """
    assert outline(repo, index, "a.cjs", code) == [
        *("function Cart", "method Cart.add", "function open", "constant LIMIT", "function close"),
        *("class Box", "constant Box.size", "method Box.fill"),
    ]


def test_the_source_of_a_class_is_its_outline(repo, index):
    repo.write("a.py", "@final\nclass A:\n    x = 1\n\n    @cache\n    def m(self):\n        return 2\n")
    assert index.source("a.py", "A") == "@final\nclass A:\n    x = 1\n\n    @cache\n    def m(self): ...\n"
    assert index.source("a.py", "A.m") == "@cache\ndef m(self):\n    return 2\n"
    assert index.source("a.py", "B") is None
