"""Ruby. Constants share one space, whatever a file requires."""

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

import tree_sitter_ruby
from tree_sitter import Node

from memoor.graph import tokens
from memoor.graph.chains import (
    FREE,
    INSTANCE,
    METHOD_NAME,
    NEW,
    SUPER,
    Reduction,
    operands,
    written,
)
from memoor.graph.languages import spellings
from memoor.graph.languages.description import Binder, Declared, Import, Language, Modules
from memoor.graph.languages.packages import parts
from memoor.graph.tokens import Piece, Spelling

if TYPE_CHECKING:
    from memoor.graph.project import Project

_LOAD_PATH = ("lib", "test", "spec")


def _locate(specifier: str, folder: str, project: "Project") -> str | None:
    name = specifier.removesuffix(".rb") + ".rb"
    if name.startswith("./"):
        paths = list(filter(project.has_file, [posixpath.normpath(folder + name)]))
    else:
        endings = tuple(f"/{root}/{name}" for root in _LOAD_PATH)
        paths = [
            path for path in project.files_named(posixpath.basename(name)) if f"/{path}".endswith(endings)
        ]
    return paths[0] if len(paths) == 1 else None


def _imports(call: Node) -> Iterator[Import]:
    arguments = call.child_by_field_name("arguments")
    for literal in operands(arguments)[:1] if arguments else ():
        if [part.type for part in operands(literal)] == ["string_content"]:
            yield Import("./" * written(call).startswith("require_relative") + written(operands(literal)[0]))


def _declared(name: Node) -> Declared | None:
    return Declared(name.child_by_field_name("name") or name, ".".join(parts(name))) if parts(name) else None


def _binders(pattern: Node) -> Iterator[Binder]:
    pending = [pattern]
    while pending:
        node = pending.pop()
        if node.type == "identifier":
            yield Binder(node, None)
        elif node.type not in ("call", "element_reference"):
            name = node.child_by_field_name("name")
            pending += [name] if name else operands(node)


def _call(node: Node) -> Reduction:
    """Leads to the method. Every method is a property, so a further step starts from its result."""
    receiver, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
    if method is None:
        return None
    if written(method) == "new" and receiver and receiver.type in ("constant", "scope_resolution"):
        return receiver, (NEW,)
    return (receiver, (written(method),)) if receiver else (METHOD_NAME + written(method), ())


def _callee(node: Node) -> Reduction:
    """Given the dot of a call: for `A.new` the class, and otherwise the method."""
    reduction = _call(node.parent) if node.parent else None
    return (reduction[0], ()) if reduction and reduction[1] == (NEW,) else reduction


def _super(node: Node) -> Reduction:
    method = node.parent
    while method and method.type not in ("method", "singleton_method"):
        method = method.parent
    name = method.child_by_field_name("name") if method else None
    return ("self", (SUPER, written(name))) if name else None


def _scoped(node: Node) -> Reduction:
    scope, name = node.child_by_field_name("scope"), written(node.children[-1])
    return (scope, (name,)) if scope else (None, (FREE + name,))


def _listed(node: Node, parent: Node) -> list[Piece]:
    """Arguments and parameters mean the same without their parentheses, but a bare `super` passes all on."""
    return tokens.block(operands(node)) if operands(node) or parent.children[0].type == "super" else []


def _block(node: Node, _parent: Node) -> list[Piece]:
    """Braces, or `do` and `end`."""
    return [b"{", *operands(node), b"}"]


def _heredoc(opening: Node, _parent: Node) -> list[Piece]:
    """Its text follows the line, outside the node that it belongs to."""
    mark, is_indented = tokens.text(opening).strip(b"<~-'\"`"), tokens.text(opening).startswith(b"<<~")
    node: Node | None = opening
    while node and not (node.type == "heredoc_body" and tokens.text(node.children[-1]).strip() == mark):
        node = node.next_sibling or node.parent
    if node is None:
        return [mark]
    lines = tokens.text(node).rpartition(b"\n")[0]
    return [tokens.TEXT + (spellings.dedented(lines) if is_indented else lines)]


RUBY = Language(
    grammar=tree_sitter_ruby.language,
    queries=("ruby.scm",),
    spelling=Spelling(
        blocks=frozenset(["body_statement", "block_body", "then", "else", "do"]),
        rewrites={
            **dict.fromkeys(["argument_list", "method_parameters"], _listed),
            **dict.fromkeys(["block", "do_block"], _block),
            **dict.fromkeys(["regex", "delimited_symbol", "subshell", "character"], tokens.verbatim),
            **dict.fromkeys(
                ["method", "singleton_method", "class", "module", "begin"], spellings.without_separators
            ),
            "string": spellings.any_quotes,
            "heredoc_beginning": _heredoc,
            "integer": lambda node, _: [tokens.text(node).lower().replace(b"_", b"")],
        },
    ),
    names=frozenset(["identifier", "constant", "self"]),
    modules=Modules(locate=_locate, package=lambda _path, _declared: "ruby:", open_classes=True),
    imports=_imports,
    declared=_declared,
    is_property=lambda _node, _decorators: True,
    is_test=lambda name, _: name.rpartition(".")[2].startswith("test_"),
    expressions={
        "call": _call,
        **dict.fromkeys([".", "&.", "::"], _callee),
        "super": _super,
        "scope_resolution": _scoped,
        "instance_variable": lambda node: ("self", (written(node),)),
    },
    dotted=frozenset(["scope_resolution"]),
    nulls=frozenset(["nil"]),
    binders=_binders,
    self_words={"self": (INSTANCE,)},
    loops=frozenset(["while", "until", "for", "block", "do_block"]),
    bare_members="self",
)
