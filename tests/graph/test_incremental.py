"""Any sequence of edits gives the same graph as a fresh index."""

import json
import random
import shutil
from functools import partial

import pytest

from memoor.graph import linking
from memoor.graph.index import CodeIndex
from memoor.graph.relations import Relations

PYTHON_FILES = ["a.py", "b.py", "p/__init__.py", "p/a.py", "p/b.py", "src/a.py", "a/__init__.py", "n/b.py"]
PYTHON_MODULES = ["a", "b", "p", "p.a", "p.b", ".", ".a", ".b", "n", "n.b"]
PYTHON_LINES = [
    "from {module} import {one}",
    "from {module} import {one} as {two}",
    "from {module} import *",
    "from {module} import b\nb.{one}()",
    "def {one}(x: {two}):\n    x.m()\n    return {two}()",
    "class {one}({two}):\n    def n(self):\n        self.m()\n        self.x.m()",
    "class {one}:\n    def m(self):\n        self.x = {two}()",
    "{one} = {two}()",
    "{one}().m()\n{two}.n()",
]
SCRIPT_FILES = ["a.ts", "b.ts", "a.js", "p/index.ts", "p/a.ts", "p/b.tsx", "p/src/index.ts"]
SCRIPT_MODULES = ["./a", "./b", "./p", "../a", "../b", "@/a", "@/b", "pack"]
SCRIPT_LINES = [
    "import {{ {one} }} from '{module}';",
    "export * from '{module}';",
    "import {one} from '{module}';",
    "export {{ {one} as {two} }} from '{module}';",
    "export default {one};",
    "export function {one}(x: {two}) {{ x.m(); return new {two}(); }}",
    "export class {one} extends {two} {{ n() {{ this.m(); }} }}",
    "export class {one} {{ m() {{}} }}",
    "{one}().m(); new {two}().n();",
]
SETTINGS = {
    "tsconfig.json": [json.dumps({"extends": "./base.json"}), "{}"],
    "base.json": [json.dumps({"compilerOptions": {"paths": {"@/*": [to]}}}) for to in ("./*", "p/*")],
    "p/package.json": [json.dumps({"name": name}) for name in ("pack", "other")],
    ".gitignore": ["", "p/\n", "b.*\n"],
}


MANIFESTS = {
    "go.mod": ["module m", "module m", "module other"],
    "p/go.mod": ["module m/p", "module q"],
    "Cargo.toml": ['[package]\nname = "m"', '[package]\nname = "m"\n[lib]\npath = "src/a.rs"'],
}
# The first two forms of each language say where a file is and what it imports. The last is code that calls.
GO_LINES = [
    "package {package}",
    'import . "{module}"',
    "type {one} struct {{ {two} }}",
    "func (r {one}) M() {two} {{ r.N() }}",
    "func (r {one}) N() {{ r.M().N() }}",
    "func {one}(x {two}) {{ x.M() }}",
    "func init() {{ X(); Y(); Z{{}}.M() }}",
]
RUST_LINES = [
    "pub mod a; pub mod b;",
    "pub use {module}::*;",
    "pub use {module}::{one};",
    "use {module}::{one} as {two};",
    "pub struct {one}; impl {two} for {one} {{}}",
    "pub trait {one} {{ fn m(&self) {{}} }}",
    "impl {one} {{ fn m(&self) -> {two} {{ self.m().m() }} }}",
    "fn run(x: X) {{ x.m(); Y::m(); Z(); }}",
]
JAVA_LINES = [
    "package {package};",
    "import {module}.*;",
    "import {module}.{one};",
    "class {one} extends {two} {{ void n() {{ m().n(); }} }}",
    "class {one} {{ {two} m() {{}} }}",
    "class Run {{ void run(X x) {{ x.m(); new Y().n(); p.Z.m(); }} }}",
]
CSHARP_LINES = [
    "global using {module};",
    "namespace {package};",
    "partial class {one} : {two} {{ void n() {{ m().n(); }} }}",
    "partial class {one} {{ {two} m() {{}} }}",
    JAVA_LINES[-1],
]
CPP_LINES = [
    '#include "{module}"',
    '#include "{module}"\nusing namespace {package};',
    "namespace {package} {{ struct {one} : {two} {{ {two} m(); }}; }}",
    "struct {one} {{ {two} m(); }};",
    "{two} {one}::m() {{ m().m(); }}",
    "void f{one}();",
    "void f{one}() {{}}",
    "void run(X x) {{ x.m(); p::Y::m(); fX(); fZ(); }}",
]
RUBY_LINES = [
    "require '{module}'",
    "module {one}; end",
    "class {one} < {two}; def n; m; end; end",
    "class {one}; def m; {two}.new.n; end; end",
    "module {one}; class {two}; def m; end; end; end",
    "X.new.m; Y::Z.new.m",
]
# The paths, the modules to import and the forms of code.
PACKAGED = {
    "go": (
        ["a.go", "b.go", "p/a.go", "p/b.go", "p/a_test.go", "q/a.go", "go.mod", "p/go.mod"],
        ["m", "m/p", "m/q"],
        GO_LINES,
    ),
    "rs": (
        ["src/lib.rs", "src/a.rs", "src/b.rs", "src/a/b.rs", "src/b/mod.rs", "tests/t.rs", "Cargo.toml"],
        ["crate", "super", "a", "crate::b", "m", "m::a"],
        RUST_LINES,
    ),
    "java": ([f"{stem}.java" for stem in ("A", "B", "p/A", "p/B", "q/A")], ["p", "q", "p.X"], JAVA_LINES),
    "cs": ([f"{stem}.cs" for stem in ("A", "B", "p/A", "p/B", "q/A")], ["p", "q"], CSHARP_LINES),
    "cc": (["a.h", "b.h", "p/a.h", "p/c.h", "a.cc", "p/b.cc"], ["a.h", "b.h", "c.h", "p/a.h"], CPP_LINES),
    "rb": (["lib/a.rb", "lib/x.rb", "lib/p/a.rb", "test/a.rb"], ["a", "x", "p/a"], RUBY_LINES),
}


def packaged_content(rng, path, modules, lines):
    if path in MANIFESTS:
        return rng.choice(MANIFESTS[path])
    chosen = [*lines[:2], *sorted(rng.choices(lines[2:-1], k=rng.randint(1, 3)), key=lines.index), lines[-1]]
    choices = {"module": modules, "package": ["p", "p", "q", "p_test"], "one": "XYZ", "two": "XYZ"}
    filled = (line.format(**{name: rng.choice(among) for name, among in choices.items()}) for line in chosen)
    return "\n".join(filled) + "\n"


def content(rng, path):
    if path in SETTINGS:
        return rng.choice(SETTINGS[path])
    lines, modules = (
        (PYTHON_LINES, PYTHON_MODULES) if path.endswith(".py") else (SCRIPT_LINES, SCRIPT_MODULES)
    )
    # The first two forms are imports, without which few edges would cross files.
    chosen = [
        line.format(module=rng.choice(modules), one=rng.choice("XYZ"), two=rng.choice("XYZ"))
        for line in [*lines[:2], *rng.choices(lines, k=rng.randint(1, 5))]
    ]
    calls = ["X()", "Y()", "Z()"]
    return "\n".join([*chosen, *calls, "def (" * (rng.random() < 0.05)]) + "\n"


def edit(rng, repo, paths, content):
    """Makes one change and returns the paths that a watcher would report."""
    path, other = rng.sample(paths, 2)
    file, action = repo.root / path, rng.random()
    if action < 0.12 and file.exists():
        file.unlink()
    elif action < 0.24 and file.exists():
        (repo.root / other).parent.mkdir(parents=True, exist_ok=True)
        file.replace(repo.root / other)
        return [path, other]
    elif action < 0.27 and file.exists() and file.parent != repo.root:
        shutil.rmtree(file.parent)
        return [path.rpartition("/")[0]]
    else:
        repo.write(path, content(rng, path))
    return [path]


def everything(index):
    relations = Relations(index)
    labels = [sorted(relations.labelled(kind)) for kind in ("base", "decorator", "entry", "test")]
    return index.files(), list(relations.symbols()), sorted(relations.edges()), labels


@pytest.mark.parametrize("seed", range(12))
def test_any_sequence_of_edits_gives_the_graph_of_a_fresh_index(repo, index, seed):
    paths = [*PYTHON_FILES, ".gitignore"] if seed % 2 else [*SCRIPT_FILES, *SETTINGS]
    assert_edits_match_a_fresh_index(repo, index, seed, paths, content)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("language", PACKAGED)
def test_so_it_does_with_packages_crates_and_headers(repo, index, language, seed):
    paths, modules, lines = PACKAGED[language]
    written = partial(packaged_content, modules=modules, lines=lines)
    assert_edits_match_a_fresh_index(repo, index, seed, paths, written)


def assert_edits_match_a_fresh_index(repo, index, seed, paths, content):
    rng = random.Random(seed)
    for path in set(paths) - {".gitignore"}:
        repo.write(path, content(random.Random(f"{seed}{path}"), path))
    index.refresh()
    across_files = 0
    for _ in range(30):
        changed = [path for _ in range(rng.randint(1, 2)) for path in edit(rng, repo, paths, content)]
        if rng.random() < 0.3:
            Relations(index).callers(rng.choice(changed), "X")
        assert index.update(changed) if rng.random() < 0.5 else index.refresh().complete
        fresh = CodeIndex(repo.root, None)
        fresh.refresh()
        assert everything(index) == everything(fresh)
        across_files += sum(edge.path != edge.to_path for edge in Relations(index).edges("calls", "inherits"))
    assert across_files


@pytest.fixture
def linked(monkeypatch):
    """The paths of the files that are linked from here on."""
    paths, original = [], linking._edges
    monkeypatch.setattr(linking, "_edges", lambda *given: paths.append(given[-1]) or original(*given))
    return paths


def test_a_change_links_only_what_it_affects(graph, linked):
    graph({"a.py": "def f(): ...\n", "b.py": "from a import f\nf()\n", "c.py": "from a import g\ng()\n"})
    linked.clear()
    relations = graph({"a.py": "\ndef g(): ...\ndef f(): print(1)\n"})
    assert sorted(linked) == ["a.py", "c.py"]
    assert [link.path for name in "fg" for link in relations.callers("a.py", name)] == ["b.py", "c.py"]


def test_a_change_by_another_process_during_linking_is_not_lost(repo, index, tmp_path, monkeypatch):
    repo.write("a.py", "def f(): ...\n")
    repo.write("b.py", "from a import g\ng()\n")
    original = linking._edges

    def interrupted(*given):
        edges = original(*given)
        repo.write("a.py", "def g(): ...\n")
        CodeIndex(repo.root, tmp_path / "cache").symbols("a.py")
        return edges

    monkeypatch.setattr(linking, "_edges", interrupted)
    index.refresh()
    assert [link.path for link in Relations(index).callers("a.py", "g")] == ["b.py"]


def test_a_branch_switch_is_followed(repo, graph):
    graph({"a.py": "def f(): ...\n", "b.py": "def f(): ...\n", "p.py": "from a import f\n"})
    graph({"app.py": "from p import f\nf()\n"})
    repo.commit()
    repo.git("switch", "-c", "other")
    assert graph({"p.py": "from b import f\n"}).callees("app.py", "")[0].path == "b.py"
    repo.commit()
    repo.git("switch", "main")
    assert graph({}).callees("app.py", "")[0].path == "a.py"
