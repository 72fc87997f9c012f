"""Rust."""

import re
from collections.abc import Iterator

import tree_sitter_rust
from tree_sitter import Node

from memoor.graph import chains
from memoor.graph.chains import (
    CALL,
    IMPORTED,
    INDEX,
    INSTANCE,
    OPTIONAL,
    SEQUENCE,
    TYPE_NAME,
    UNWRAPPED,
    Chain,
    Reduction,
    operands,
    through,
    written,
)
from memoor.graph.languages.description import Binder, Declared, Language
from memoor.graph.languages.packages import parts
from memoor.graph.languages.rust_modules import KEYWORDS, MODULES, imports, rooted
from memoor.graph.languages.rust_spelling import SPELLING

# The steps from a generic type's first argument to a value of the type.
_GENERICS = {
    **dict.fromkeys(["Box", "Rc", "Arc", "Pin", "Ref", "RefMut", "MutexGuard"], ()),
    **dict.fromkeys(["Option", "Result"], (OPTIONAL,)),
    **dict.fromkeys(["Vec", "VecDeque"], (SEQUENCE,)),
}
# Only macros whose arguments are known to be expressions are searched for calls.
_EVALUATING = re.compile(
    r"(debug_)?assert(_eq|_ne)?|e?print(ln)?|write(ln)?|format|vec|dbg|panic|bail|ensure|anyhow"
    r"|trace|debug|info|warn|error"
)
_TEST = re.compile(r"(^|::)(test|rstest|test_case|bench)$")
# A step to a parent or a sibling searches from the root, so tables and towers of tokens are left alone.
_MAX_NESTING, _MAX_TOKENS = 8, 200
_QUALIFIED = chains.qualified("path", "name")


def _declared(node: Node) -> Declared | None:
    """A macro, given its name, or the type of an `impl`."""
    if node.type == "identifier":
        return Declared(node, f"{written(node)}!")
    while inner := node.child_by_field_name("type") or node.child_by_field_name("trait"):
        node = inner
    is_named = node.type in ("type_identifier", "scoped_type_identifier", "primitive_type")
    return Declared(node, ".".join(parts(node))) if is_named else None


def _from_keyword(path: Chain, node: Node) -> Reduction:
    module, members = rooted(path, node)
    return None, (IMPORTED + module, *members)


def _path(node: Node) -> Reduction:
    start = node
    while inner := start.child_by_field_name("path"):
        start = inner
    return _from_keyword(parts(node), node) if start.type in KEYWORDS else _QUALIFIED(node)


def _macro(node: Node) -> Reduction:
    name = node.child_by_field_name("macro")
    return (f"{written(name)}!", ()) if name and name.type == "identifier" else None


def _is_evaluated(tree: Node) -> bool:
    """Whether these tokens are an expression in which no closure, arm or statement binds a name."""
    outer = tree.parent
    for _ in range(_MAX_NESTING):
        if outer is None or outer.type != "token_tree":
            break
        if outer.child_count > _MAX_TOKENS:
            return False
        before = outer.prev_sibling
        name = before.prev_sibling if before and before.type == "!" else None
        if chains.child_of_type(outer, "|", "=>", "let", "for") or (
            name and not _EVALUATING.fullmatch(written(name))
        ):
            return False
        outer = outer.parent
    return outer is not None and outer.type == "macro_invocation"


def _callee_in_macro(arguments: Node) -> Reduction:
    """Reads backwards from a call's arguments, through tokens such as `a::b().c`."""
    if not written(arguments).startswith("(") or not _is_evaluated(arguments):
        return None
    steps: Chain = ()
    token = arguments.prev_sibling
    while token and len(steps) < chains.MAX_STEPS:
        before = token.prev_sibling
        if token.type == "token_tree" and written(token).startswith("("):
            steps, token = (CALL, *steps), before
        elif token.type not in ("identifier", *KEYWORDS):
            return None
        elif before and before.type in (".", "::"):
            steps, token = (written(token), *steps), before.prev_sibling
        else:
            is_path = token.next_sibling is not None and token.next_sibling.type == "::"
            if is_path and token.type in KEYWORDS:
                return _from_keyword((token.type, *steps), arguments)
            return TYPE_NAME * is_path + written(token), steps
    return None


def _generic(node: Node) -> Reduction:
    generic, arguments = node.child_by_field_name("type"), node.child_by_field_name("type_arguments")
    inside = [each for each in operands(arguments) if each.type != "lifetime"] if arguments else []
    steps = _GENERICS.get(written(generic).rpartition("::")[2]) if generic else None
    if inside and steps is not None:
        return inside[0], steps
    return (generic, ()) if generic else None


def _binders(pattern: Node) -> Iterator[Binder]:
    holder = pattern.parent
    if pattern.type == "closure_parameters":
        for untyped in (each for each in operands(pattern) if each.type != "parameter"):
            yield from _destructured(untyped, None, None)
    elif holder and holder.type == "match_pattern":
        match = holder.parent and holder.parent.parent and holder.parent.parent.parent
        yield from _destructured(pattern, (), match and match.child_by_field_name("value"))
    else:
        yield from _destructured(pattern, (), None)


def _destructured(pattern: Node, start: Chain | None, value: Node | None) -> Iterator[Binder]:
    pending = [(pattern, start)]
    while pending:
        node, steps = pending.pop()
        variant = node.child_by_field_name("type")
        if node.type in ("identifier", "shorthand_field_identifier"):
            # With a capital it is a constant or a variant.
            yield from [] if written(node)[:1].isupper() else [Binder(node, steps, value=value)]
        elif node.type != "scoped_identifier":
            if variant and variant.text in (b"Some", b"Ok"):
                steps = None if steps is None else (*steps, UNWRAPPED)
            elif node.type not in ("ref_pattern", "mut_pattern", "reference_pattern"):
                steps = None
            pending += [(child, steps) for child in operands(node) if child != variant]


RUST = Language(
    grammar=tree_sitter_rust.language,
    queries=("rust.scm",),
    spelling=SPELLING,
    names=frozenset(["identifier", "type_identifier", "self"]),
    modules=MODULES,
    imports=imports,
    declared=_declared,
    is_test=lambda _, decorators: any(map(_TEST.search, decorators)),
    tests_anywhere=True,
    expressions={
        **dict.fromkeys(["scoped_identifier", "scoped_type_identifier"], _path),
        **dict.fromkeys(["generic_type", "generic_type_with_turbofish"], through("type")),
        **dict.fromkeys(["parenthesized_expression", "await_expression"], through(0)),
        "field_expression": chains.member("value", "field"),
        "call_expression": through("function", CALL),
        "generic_function": through("function"),
        "struct_expression": through("name", INSTANCE),
        "reference_expression": through("value"),
        "try_expression": through(0, UNWRAPPED),
        "index_expression": lambda node: None if b".." in (node.text or b"") else through(0, INDEX)(node),
        "macro_invocation": _macro,
        "token_tree": _callee_in_macro,
    },
    types={
        **dict.fromkeys(["reference_type", "pointer_type"], through("type")),
        **dict.fromkeys(["dynamic_type", "abstract_type"], through("trait")),
        **dict.fromkeys(["trait_bounds", "bounded_type"], through(0)),
        "array_type": through("element", SEQUENCE),
        "generic_type": _generic,
    },
    dotted=frozenset(["scoped_type_identifier"]),
    inferred=frozenset(["_"]),
    binders=_binders,
    self_words={"self": (INSTANCE,), "Self": ()},
    in_order=True,
)
