import pytest

from memoor.graph.symbols import sketch_of


@pytest.fixture
def fingerprint(repo, index):
    def of(path, code, name=None):
        repo.write(path, code + "\n")
        assert not index.is_broken(path), code
        return index.fingerprint(path, name or index.symbols(path)[0].name)

    return of


def python(body):
    return "async def f(a, b):\n" + "".join(f"    {line}\n" for line in body.split("\n"))


def script(body):
    return f"async function* f(a, b) {{\n{body}\n}}"


PYTHON_ALIKE = [
    ("return 'a\"b'", 'return "a\\"b"'),
    ("return U'ab' 'c'", 'return (\n  "a"  # why\n  "bc"\n)'),
    ("return F'{a!r:>{b}} x' '{y}'", 'return f"{ a !r:>{b}}" f" x{{y}}"'),
    ("return Rb'\\d', '\\xAB'", 'return b"\\\\d", "\\u00ab"'),
    ("return 0XFF, 1E5, 1_000, .5, 10J", "return (0xff, 1e+5, 1000, 0.50, 10j,)"),
    ("return g(a, [b], {a: b})", "return g(\n  (a),\n  [b,],\n  {a: (b),},\n)"),
    ("return (a * b) + (g(a)), (not a) or (a < b)", "return a * b + g(a), not a or a < b"),
    ("return (a,)", "return a,"),
    ("for (x, y) in (a, b): del (x), (y)", "for x, y in a, b:\n  del (x, y)"),
    ("(x) = a[(1, 2)]; (y,) = a", "x = a[1, 2,]\ny, = a"),
    ("with a as x, b as y: g()", "with (\n  a as x,\n  b as y,\n):\n  g()"),
    ("with a, b: g()", "with (\n  a,\n  b,\n):\n  g()"),
    ("with a as x: g()", "with (\n  a as x\n):\n  g()"),
    ("from m import x, y", "from m import (\n  x,\n  y,\n)"),
    ("return g((x for x in a))", "return g(x for x in a)"),
    ("return a + \\\n  b", "return (a\n  + b)"),
    ("return (await (a))", "return await a"),
    ("class C(): x = 1", "class C:\n  '''Says why.'''\n  x = 1"),
    ("'''Says why.'''\nreturn a", "# says why\nreturn a"),
    ("match (a, b):\n  case (1, 2): g()", "match a, b:\n  case 1, 2: g()"),
    ("x: dict[a, b] = 1", "x: dict[\n  a,\n  b,\n] = 1"),
]
PYTHON_UNLIKE = [
    ("return (a + b) * 2", "return a + b * 2"),
    ("return a - (b - 1)", "return a - b - 1"),
    ("return (a ** b) ** 2", "return a ** b ** 2"),
    ("return (-a) ** 2", "return -a ** 2"),
    ("return (a < b) < 2", "return a < b < 2"),
    ("return (not a) == b", "return not a == b"),
    ("return (await a).b", "return await a.b"),
    ("return (lambda: a) if b else 1", "return lambda: a if b else 1"),
    ("g((x := a) if b else 1)", "g(x := a if b else 1)"),
    ("g(*(a + b).c)", "g(*a + b.c)"),
    ("x = (yield a), b", "x = yield a, b"),
    ("if a:\n  g()\n  h()", "if a:\n  g()\nh()"),
    ("return\ng()", "return g()"),
    ("return (a,)", "return (a)"),
    ("return b[a,]", "return b[a]"),
    ("x: b[a,] = 1", "x: b[a] = 1"),
    ("g((a, b))", "g(a, b)"),
    ("return b[(a, b), 1]", "return b[a, b, 1]"),
    ("assert (a, b)", "assert a, b"),
    ("return 'a b'", "return 'a  b'"),
    ("return 'a'", "return b'a'"),
    ("return '{a}'", "return f'{a}'"),
    ("return r'\\n'", "return '\\n'"),
    ("return f'{a:>3}'", "return f'{a:>4}'"),
    ("return f'{a=}'", "return f'{a = }'"),
    ("f'{g()}'", "f'{h()}'"),
    ("return 1", "return 1.0"),
    ("return '# a'", "return '# b'"),
]
SCRIPT_ALIKE = [
    ("g('a\"', \"b\\'\");", 'g("a\\"", "b\'",)'),
    ("const c = x => (x); ;[a] = b", "const c = (x) => x;\n[a] = b;"),
    ("return {'a': 1, \"b-c\": 2, 3: 4}", "return ({a: 1, 'b-c': 2, '3': 4,});"),
    ("return [0XFF, 1.50, .5, 1E3, 5., 0xAn]", "return [0xff, 1.5, 0.5, 1e3, 5.0, 0xan]"),
    ("return a && b || a % 2 * 3", "return (a && b) || (a % 2) * 3"),
    ("return a && (b && g())", "return a && b && g()"),
    ("(function () { g() }())", "(function () {\n  g(); // why\n})();"),
    ("return new G, /a/mig", "return (new G(), /a/gim)"),
    ("g(() => a = b, () => a ? b : 1)", "g(() => (a = b), () => (a ? b : 1))"),
    ("return `a${ b }`", "return `a${b /* why */}`"),
    ("switch (a) { case 1: g(); break; default: }", "switch (a) {\ncase 1:\ng()\nbreak\ndefault:\n}"),
    ("class C { x = 1; m() {}; }", "class C {\nx = 1\nm() {}\n}"),
    ("return <p q='a\"'>to <b>c</b> d e</p>", 'return (<p q="a&quot;">\n to{" "}\n <b>c</b> d\n e\n</p>)'),
]
SCRIPT_UNLIKE = [
    ("return (a + b) * 2", "return a + b * 2"),
    ("return (a, b) ? 1 : 2", "return a, b ? 1 : 2"),
    ("g((a, b))", "g(a, b)"),
    ("return (a?.b).c", "return a?.b.c"),
    ("return new (a())()", "return new a()()"),
    ("return (await a).b", "return await a.b"),
    ("return () => ({})", "return () => {}"),
    ("return\na", "return a"),
    ("if (a) { g(); h() }", "if (a) { g() } h()"),
    ("if (a); g()", "if (a) g()"),
    ("for (a;;) g()", "for (;a;) g()"),
    ("return [a,,]", "return [a,]"),
    ("return `a ${b}`", "return `a  ${b}`"),
    ("return 'a'", "return a"),
    ("let c = 1", "const c = 1"),
    ("return <p>a <b /></p>", "return <p>a\n<b /></p>"),
]


@pytest.mark.parametrize(("one", "other"), PYTHON_ALIKE)
def test_python_formatting_is_ignored(fingerprint, one, other):
    assert fingerprint("a.py", python(one)) == fingerprint("b.py", python(other))


@pytest.mark.parametrize(("one", "other"), PYTHON_UNLIKE)
def test_a_python_change_is_caught(fingerprint, one, other):
    assert fingerprint("a.py", python(one)).value != fingerprint("b.py", python(other)).value


@pytest.mark.parametrize(("one", "other"), SCRIPT_ALIKE)
def test_script_formatting_is_ignored_and_grammars_agree(fingerprint, one, other):
    assert len({fingerprint(path, script(code)) for path in ("a.js", "a.tsx") for code in (one, other)}) == 1


@pytest.mark.parametrize("path", ["a.js", "a.tsx"])
@pytest.mark.parametrize(("one", "other"), SCRIPT_UNLIKE)
def test_a_script_change_is_caught(fingerprint, path, one, other):
    assert fingerprint(path, script(one)).value != fingerprint(path, script(other)).value


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "def f(n):\n  return f(n - 1) + g.f()", "def go(n):\n  return go(n - 1) + g.f()"),
        ("a.py", "def link(link):\n  return g(link, 'link')", "def to(link):\n  return g(link, 'link')"),
        ("a.py", "LIMIT = g(1)", "MOST = g(1)"),
        (
            "a.py",
            "class A(B):\n  def m(self) -> A: return 1",
            "class Zip(B):\n  def m(self) -> Zip: return 2",
        ),
        ("a.ts", "const tick = () => later(tick)", "export const loop = () => later(loop);"),
        ("a.ts", "@d class A { m() { a() } }", "@d export default class Big { m() { b() } }"),
        ("a.ts", "type A = 'a' | (() => void)", "export type B =\n  | 'a'\n  | (() => void);"),
        ("a.ts", "interface A { 'a': 1, b(): void }", "interface B {\n  a: 1;\n  b(): void;\n}"),
    ],
)
def test_a_name_an_export_and_members_bodies_are_ignored(fingerprint, path, one, other):
    assert fingerprint(path, one) == fingerprint(path, other)


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "def f(): g()", "@cache\ndef f(): g()"),
        ("a.py", "def f(): g()", "async def f(): g()"),
        ("a.py", "def f(a=1): g()", "def f(a=2): g()"),
        ("a.py", "def f(a: int): g()", "def f(a: str): g()"),
        ("a.py", "def f(): f()", "def g(): f()"),
        ("a.py", "def f(): g()", "def f(): g()\ndef f(): h()"),
        ("a.py", "class A:\n  x = 1", "class A:\n  x = 2"),
        ("a.py", "class A:\n  def m(self): g()", "class A:\n  def m(self, a): g()"),
        ("a.py", "class A:\n  def m(self): g()", "class A:\n  @property\n  def m(self): g()"),
        ("a.ts", "const a = g()", "let a = g()"),
        ("a.ts", "export class A {}", "@d export class A {}"),
        ("a.ts", "type A = (B | C)[]", "type A = B | C[]"),
        ("a.ts", "enum A { B = 1 }", "enum A { B = 2 }"),
    ],
)
def test_a_change_to_a_signature_or_outline_is_caught(fingerprint, path, one, other):
    assert fingerprint(path, one).value != fingerprint(path, other).value


def test_a_method_is_the_same_under_another_name_class_and_depth(fingerprint, repo):
    one = "class A:\n  def walk(self, n):\n    return self.walk(n) + super().walk(n)"
    other = "class B:\n\tclass C:\n\t\tdef go(self, n):\n\t\t\treturn self.go(n) + super().walk(n)"
    assert fingerprint("a.py", one, "A.walk") == fingerprint("b.py", other, "B.C.go")


def test_line_ends_and_a_byte_order_mark_are_ignored(repo, index):
    code = b"def f():\n    return '''a\nb'''\n"
    (repo.root / "a.py").write_bytes(code)
    (repo.root / "b.py").write_bytes(b"\xef\xbb\xbf" + code.replace(b"\n", b"\r\n"))
    assert index.fingerprint("a.py", "f") == index.fingerprint("b.py", "f")
    assert index.source("b.py", "f") == code.decode()


@pytest.mark.parametrize(
    ("path", "code", "trivial"),
    [
        ("a.py", "def f(): pass", True),
        ("a.py", "def f(self):\n  '''Why.'''\n  return self._x", True),
        ("a.py", "def f(): raise NotImplementedError('later')", True),
        ("a.py", "X = 30", True),
        ("a.py", "class A(Exception): ...", True),
        ("a.ts", "function f() { throw new Error('later') }", True),
        ("a.ts", "const f = () => null", True),
        ("a.ts", "class A {}", True),
        ("a.py", "def f(a, b): return a + b", False),
        ("a.py", "def f(a): return g(a)", False),
        ("a.py", "def f(a): return not a", False),
        ("a.py", "X = {'a': 1}", False),
        ("a.py", "class A:\n  def m(self): pass", False),
        ("a.ts", "const f = (a) => a * 2", False),
    ],
)
def test_only_the_slightest_code_is_trivial(fingerprint, path, code, trivial):
    assert fingerprint(path, code).trivial is trivial


GOLDEN = {
    "a.py": (
        "@retry(3)\nasync def f(a: int = 0x10, *b) -> list[str]:\n"
        "    for x, y in b:\n        if (a + 1.5) * x not in y:\n            return f(f'{x!r:>3}\\n', b'z')\n"
        "    with a as c:\n        yield {k: v[1:,] for k, v in c}, lambda: -a",
        "1-0fca39544da4490543d5",
    ),
    "b.py": (
        "class A(B, metaclass=M):\n    x: int = 1\n    def m(self, a):\n        return a",
        "1-83d8a53439f0d248dea1",
    ),
    "a.tsx": (
        "export const f = async <T,>(a: T[], b?: { c: 1 | 2 }): Promise<void> => {\n"
        "  for (let i = 0; i < 1e3; i++) (a[i] ?? b)?.c(`x${i}`, /y/g, new G);\n"
        "  return <p q='r'>s {f(a)}<br /></p>;\n};",
        "1-53079662f72e9e24fb93",
    ),
    "b.ts": (
        "abstract class A<T> extends B { @d() private x = 1; get y(): T { return 1 } }",
        "1-e32e008c3a48370d79d2",
    ),
}


@pytest.mark.parametrize("path", GOLDEN)
def test_stored_fingerprints_stay_valid(fingerprint, index, path):
    """These values are in users' files. If one changes, mend the code and not the value."""
    code, value = GOLDEN[path]
    assert fingerprint(path, code).value == value
    assert sketch_of(value) == index.symbols(path)[0].sketch


@pytest.mark.parametrize("value", ["", "1-", "1-abc", "2-" + "a" * 20, "1-" + "a" * 9 + "z" + "a" * 10])
def test_a_malformed_fingerprint_has_no_sketch_and_no_match(index, value):
    assert sketch_of(value) is None
    assert index.with_fingerprint(value) == []


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "X = " + "[\n" * 3000 + "]\n" * 3000),
        ("b.py", "X = (" + "a +\n" * 3000 + "1)"),
        ("a.js", "const X = " + "(\n" * 3000 + "a" + ")\n" * 3000),
        ("b.js", "function X() {\n" * 600 + "}\n" * 600),
        ("c.js", "const X = a" + "\n.b()" * 1500),
    ],
    ids=["lists", "sums", "groups", "functions", "chains"],
)
def test_deep_nesting_does_not_overflow_the_stack(fingerprint, path, code):
    assert sketch_of(fingerprint(path, code, "X").value)
