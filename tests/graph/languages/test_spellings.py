"""What fingerprints ignore and what they catch, in each language."""

import pytest

# A function around `%s`, and its name.
AROUND = {
    "go": ("package p\nfunc f(a int) {\n%s\n}", "f"),
    "rs": ("fn f(a: u8) {\n%s\n}", "f"),
    "java": ("class A { void f(int a) {\n%s\n} }", "A.f"),
    "kt": ("fun f(a: Int) {\n%s\n}", "f"),
    "cs": ("class A { void f(int a) {\n%s\n} }", "A.f"),
    "c": ("void f(int a) {\n%s\n}", "f"),
    "cc": ("void f(int a) {\n%s\n}", "f"),
    "rb": ("def f(a)\n%s\nend", "f"),
    "php": ("<?php function f($a) {\n%s\n}", "f"),
}
ALIKE = [
    ("go", "if (a > 0XF) { g(a); h() }", "if a > 0xF { // why\n\tg(\n\t\ta,\n\t)\n\th()\n}"),
    ("go", "var g func() (int); x := ((a * 2)) + 1", "var g func() int\nx := a*2 + 1"),
    ("go", "type T struct { a int; b int }", "type T struct {\n\ta int\n\tb int\n}"),
    ("rs", "g(|x| x + 1)", "g(|x| {\n    x + 1\n})"),
    ("rs", "match a { | 1 => g(), _ => { return } }", "match a {\n1 => {\ng()\n}\n_ => return,\n}"),
    ("rs", "if a { return }", "if a {\n    /* why */ return;\n}"),
    ("rs", "use b::{d, c}; use a::{e};", "use a::e;\nuse b::{c, d};"),
    ("rs", "assert!(g(a, |x| x.y));", "assert!(g(\n    a,\n    |x| { x.y },\n));"),
    ("java", "int[] x = {(a * 2) + 0XF,}; /* why */", "int[] x = {\n  a * 2 + 0xf\n};"),
    ("java", 'g("""\n  a\n   b""");', 'g(\n    """\n    a\n     b""");'),
    ("java", 'g(a + "b c" + 1);', 'g(a + "b "\n  + "c" + 1);'),
    (
        "c",
        '#if A\n#define G L"a b" "c d"\n#endif\ng(L"a b");',
        '# if A\n#  define G L"a b" "c " \\\n "d"\n# endif\ng(L"a " L"b");',
    ),
    ("kt", "g(a, 1); h { x -> x };", "g(\n  a,\n  1, // why\n)\nh { x ->\n  x\n}"),
    ("cs", "var x = new B { C = (a), };", "var x = new B\n{\n    C = a // why\n};"),
    ("c", 'g("a b", (a));', 'g("a "\n  "b", /* why */ a);'),
    ("c", "#define G(x) x+1 // why\nreturn (a);", "#define G(x) \\\n  x + 1\nreturn a;"),
    (
        "c",
        "if (a\n#if B\n&& b\n#else\n&& c // why\n#endif\n) g();",
        "if (a\n#  if B\n  && b\n#  else\n  &&c\n#  endif\n)\n g();",
    ),
    ("cc", "B<C<int> > *x;", "B<C<int>>* x;"),
    ("rb", "g 'x', 1000; a.each { |x| h x }", 'g("x", 1_000) # why\na.each do |x|\n  h(x)\nend'),
    ("rb", r"g('\\x', 'a\'b')", r"""g("\\x", "a'b")"""),
    ("rb", "if a then g() end", "if a\n  g\nend"),
    ("rb", "g(<<~T)\n  a\n   b\nT", "  g(<<~T)\n    a\n     b\n  T"),
    ("php", "g('x', NULL, new B, [1,]);", 'g(\n    "x", // why\n    null,\n    new B(),\n    [1],\n);'),
]
UNLIKE = [
    ("go", "x := (a + 1) * 2", "x := a + 1*2"),
    ("go", "x := (*a).b", "x := *a.b"),
    ("go", 'g("a b")', 'g("a  b")'),
    ("go", "if a { g(); h() }", "if a { g() }; h()"),
    ("rs", "g()", "g();"),
    ("rs", "g((a,))", "g((a))"),
    ("rs", "g(|x| { x; })", "g(|x| x)"),
    ("rs", "g(|x| { x + 1 } + 2)", "g(|x| { x + (1 + 2) })"),
    ("rs", "g!((a,))", "g!((a))"),
    ("java", "g(((B) a).c);", "g((B) a.c);"),
    ("java", 'g(a + (1 + 2) + "b");', 'g(a + 1 + 2 + "b");'),
    ("java", "g(a - (a - 1));", "g(a - a - 1);"),
    ("java", 'g("a b");', 'g("a  b");'),
    ("kt", "g(a)\n(h)()", "g(a)(h)()"),
    ("kt", "h { x -> x }", "h { x\n x }"),
    ("kt", "g((a ?: 1) + 2)", "g(a ?: 1 + 2)"),
    ("cs", 'g($"{a} b");', 'g($"{a}  b");'),
    ("cs", "g(1\n#if B\n, 2\n#else\n, 3\n#endif\n);", "g(1\n#if B\n, 2\n#else\n, 4\n#endif\n);"),
    ("c", "g((a, 1));", "g(a, 1);"),
    ("c", '#define G "a b"', '#define G "a  b"'),
    ("c", "g(1\n#if B\n, 2\n#endif\n);", "g(1\n#if C\n, 2\n#endif\n);"),
    ("cc", "(*a).b();", "*a.b();"),
    ("rb", "g('#{a}')", 'g("#{a}")'),
    ("rb", r"g('\n')", r'g("\n")'),
    ("rb", "super", "super()"),
    ("rb", "g(h(a), 1)", "g h a, 1"),
    ("rb", "g(<<~T)\n  1\nT", "g(<<~T)\n  2\nT"),
    ("php", "g('$a');", 'g("$a");'),
    ("php", "g(($a . 1) + 2);", "g($a . 1 + 2);"),
]
PINNED = {
    "go": ("for _, x := range g(`a`) { if (x + 1) * 2 > 0x1 { f(a) } }", "1-f22180726fe1ff7ee7a6"),
    "rs": (
        'let x = g(|y| (y + 1) * 2)?; match x { Some(_) => f(a), None => panic!("a {}", a) }',
        "1-42a4db62c03a5a06fb6d",
    ),
    "java": ('for (var x : g("a")) { if ((x + 1) * 2 > 0x1) f(y -> y); }', "1-2082ddd3a46aac559fd8"),
    "kt": ('for (x in g("a $a")) { if ((x + 1) * 2 > 1) h { y -> f(y) } }', "1-5e5a6d9231559b9d107e"),
    "cs": ('foreach (var x in g($"a {a}")) { if ((x + 1) * 2 > 1) f(y => y); }', "1-085326c0d92f112b190b"),
    "c": ('#define G(x) x\nfor (;;) { if ((a + 1) * 2 > 0x1) f(g("a" "b")->c); }', "1-2019d2d1024b7c7d28b5"),
    "cc": (
        "for (auto &x : std::g<int>(a)) { h([&](int y) { return (y + 1) * 2; }); }",
        "1-306580ac14cd8e286dd4",
    ),
    "rb": ("a.each { |x| g \"a #{x}\", 'b', c: :d if (x + 1) * 2 > 1 }", "1-b32e409d05e05e89c041"),
    "php": (
        "foreach ($a as $x) { if (($x + 1) * 2 > 1) f(new B('a', \"b $x\")); }",
        "1-5972c1140baed172774d",
    ),
}


@pytest.fixture
def fingerprint(repo, index):
    def of(extension, body, rename="f"):
        around, name = AROUND[extension]
        path = f"a.{extension}"
        repo.write(path, (around % body).replace("f(", f"{rename}(") + "\n")
        assert not index.is_broken(path), body
        return index.fingerprint(path, name.replace("f", rename)).value

    return of


@pytest.mark.parametrize(("extension", "one", "other"), ALIKE)
def test_formatting_is_ignored(fingerprint, extension, one, other):
    assert fingerprint(extension, one) == fingerprint(extension, other)


@pytest.mark.parametrize(("extension", "one", "other"), UNLIKE)
def test_a_change_of_meaning_is_caught(fingerprint, extension, one, other):
    assert fingerprint(extension, one) != fingerprint(extension, other)


@pytest.mark.parametrize("extension", PINNED)
def test_a_rename_is_ignored(fingerprint, extension):
    body = PINNED[extension][0]
    assert fingerprint(extension, body) == fingerprint(extension, body, "walk")


@pytest.mark.parametrize("extension", PINNED)
def test_stored_fingerprints_stay_valid(fingerprint, extension):
    """These values are in users' files. If one changes, mend the code and not the value."""
    body, value = PINNED[extension]
    assert fingerprint(extension, body) == value
