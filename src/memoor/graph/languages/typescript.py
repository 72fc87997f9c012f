"""JavaScript, TypeScript and TSX."""

import re
from collections.abc import Iterator

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from memoor.graph import chains
from memoor.graph.chains import (
    CALL,
    IMPORTED,
    INDEX,
    INSTANCE,
    MANY,
    MAPPED,
    NEW,
    SUPER,
    Chain,
    Reduction,
    operands,
    through,
    written,
)
from memoor.graph.languages.description import WILDCARD, Binder, Import, Language
from memoor.graph.languages.typescript_modules import MODULES
from memoor.graph.languages.typescript_spelling import SPELLING

_NULLS = frozenset(["null", "undefined", "void"])
# The steps from a generic type's first argument to a value of the type.
_GENERICS = {
    **dict.fromkeys(
        ["Promise", "Awaited", "Readonly", "Partial", "Required", "NonNullable", "Omit", "Pick"], ()
    ),
    **dict.fromkeys(["Array", "ReadonlyArray", "Set", "ReadonlySet", "Iterable", "AsyncIterable"], (MANY,)),
}
_MAPS = ("Map", "ReadonlyMap", "WeakMap", "Record")
_THIS = re.compile(r"this\b")
_MAX_ARGUMENTS = 32
_VARIANCE = re.compile(
    rb"([<,](?:\s|/\*(?:[^*]|\*(?!/))*\*/)*)((?:in )?out |in )(?=[A-Z$_]\w*\s*(?:[,>=]|extends\b))"
)
_RUNS_ON = re.compile(rb"(?m)^([ \t]*)[ \t](?=in\??:|<[\w$]+[^<>\n]*>\()")


def _repair(source: bytes) -> bytes:
    """The grammar lacks `in` and `out` on type parameters, and needs a semicolon before some members."""
    source = _VARIANCE.sub(lambda match: match[1] + b" " * len(match[2]), source)

    def separated(match: re.Match[bytes]) -> bytes:
        before = source[max(0, match.start() - 2000) : match.start()]
        code = re.sub(rb"(?s)/\*.*?\*/|//[^\n]*", b"", before).rstrip()
        return match[0] if code.endswith((b"{", b";", b",", b"(", b"=", b":", b"=>")) else match[1] + b";"

    return _RUNS_ON.sub(separated, source)


def _place(assigned: str) -> str | None:
    parts = assigned.split(".")
    if parts[:2] == ["module", "exports"]:
        del parts[0]
    if parts[0] == "this" or not all(part.replace("$", "_").isidentifier() for part in parts):
        return None
    return ".".join(part for part in parts[parts[0] == "exports" :] if part != "prototype") or "default"


def _unquoted(node: Node | None) -> str:
    return written(node).strip("'\"") if node else ""


def _required(call: Node) -> str:
    """The specifier in `require("x")` or `import("x")`; "" for any other call."""
    function, arguments = call.child_by_field_name("function"), call.child_by_field_name("arguments")
    if (
        not function
        or not arguments
        or function.child_count > 1
        or function.text not in (b"require", b"import")
    ):
        return ""
    inside = operands(arguments)
    return (
        _unquoted(inside[0])
        if inside and inside[0].type == "string" and b"://" not in (inside[0].text or b"")
        else ""
    )


def _imports(node: Node) -> Iterator[Import]:
    if node.type == "call_expression":
        yield from [Import(module)] if (module := _required(node)) else ()
    elif node.type == "import_statement":
        yield from _import_statement(node)
    elif node.type == "export_statement":
        yield from _export_statement(node)
    else:
        yield from _commonjs_export(node)


def _import_statement(node: Node) -> Iterator[Import]:
    module = _unquoted(node.child_by_field_name("source"))
    yield from [Import(module)] if module else ()
    for clause in operands(node):
        if clause.type == "import_require_clause":
            yield Import(
                _unquoted(clause.child_by_field_name("source")), alias=written(clause.named_child(0))
            )
        for part in operands(clause) if clause.type == "import_clause" and module else ():
            if part.type == "identifier":
                yield Import(module, ("default",), written(part))
            elif part.type == "namespace_import":
                yield Import(module, alias=written(operands(part)[0]))
            else:
                yield from (Import(module, (name,), alias) for name, alias in _specifiers(part))


def _specifiers(clause: Node) -> Iterator[tuple[str, str]]:
    for specifier in operands(clause):
        if name := _unquoted(specifier.child_by_field_name("name")):
            yield name, _unquoted(specifier.child_by_field_name("alias")) or name


def _export_statement(node: Node) -> Iterator[Import]:
    exported = Import(_unquoted(node.child_by_field_name("source")), visible=False, exported=True)
    marks = {child.type for child in node.children}
    if "*" in marks and exported.module:
        yield exported._replace(alias=WILDCARD)
    for child in operands(node):
        if child.type == "namespace_export" and exported.module:
            yield exported._replace(alias=_unquoted(child.children[-1]))
        elif child.type == "export_clause":
            yield from (exported._replace(members=(name,), alias=alias) for name, alias in _specifiers(child))
        elif marks & {"default", "="}:
            name = child if child.type == "identifier" else child.child_by_field_name("name")
            yield from [exported._replace(members=(written(name),), alias="default")] if name else ()


def _commonjs_export(assignment: Node) -> Iterator[Import]:
    """`exports.a = b` and `module.exports = { a, b: c }`."""
    place, value = assignment.child_by_field_name("left"), assignment.child_by_field_name("right")
    alias = _place("".join(written(place).split())) if place else None
    if not value or not alias:
        return
    is_whole = value.type == "object" and alias == "default"
    for name, local in _record(value) if is_whole else [(alias, value)]:
        yield Import("", (written(local),), name, visible=False, exported=True)


def _parameters(node: Node | None) -> list[Node]:
    """Of a function or its type, without the `this` that TypeScript lets one declare."""
    listed = node.child_by_field_name("parameters") if node else None
    return [each for each in operands(listed) if not _THIS.match(written(each))] if listed else []


def _callback_types(function: Node) -> Iterator[tuple[str, Node]]:
    for argument, parameter in enumerate(_parameters(function)):
        annotation = parameter.child_by_field_name("type")
        for position, inner in enumerate(_parameters(annotation.children[-1] if annotation else None)):
            if declared := inner.child_by_field_name("type"):
                yield chains.callback_parameter(argument, position), declared


def _passed_to(function: Node | None) -> tuple[Node, Chain, int] | None:
    """For a callback: the callee, the steps from it to the function that is called, and which argument it is."""
    arguments = function.parent if function else None
    call = arguments.parent if arguments and arguments.type == "arguments" else None
    if not (function and arguments and call) or arguments.named_child_count > _MAX_ARGUMENTS:
        return None
    steps = ("constructor",) if call.type == "new_expression" else ()
    callee = call.child_by_field_name("constructor" if steps else "function")
    position = sum(other.start_byte < function.start_byte for other in operands(arguments))
    return (callee, steps, position) if callee else None


def _binders(pattern: Node) -> Iterator[Binder]:
    if pattern.type not in ("formal_parameters", "identifier"):
        yield from _destructured(Binder(pattern))
        return
    passed = _passed_to(pattern.parent)
    for position, parameter in enumerate(
        [pattern] if pattern.type == "identifier" else _parameters(pattern.parent)
    ):
        whole = Binder(
            parameter.child_by_field_name("pattern") or parameter, (), parameter.child_by_field_name("type")
        )
        if passed and not whole.annotation:
            whole = whole._replace(
                value=passed[0], steps=(*passed[1], chains.callback_parameter(passed[2], position))
            )
        yield from _destructured(whole)


def _destructured(whole: Binder) -> Iterator[Binder]:
    pending: list[tuple[Node | None, Chain | None]] = [(whole.name, whole.steps)]
    while pending:
        node, steps = pending.pop()
        if node is None:
            continue
        if node.type == "identifier":
            yield whole._replace(name=node, steps=steps)
        elif node.type == "shorthand_property_identifier_pattern":
            yield whole._replace(name=node, steps=None if steps is None else (*steps, written(node)))
        elif node.type == "pair_pattern":
            key = node.child_by_field_name("key")
            known = (*steps, written(key)) if steps is not None and key and not key.child_count else None
            pending.append((node.child_by_field_name("value"), known))
        elif node.type in ("assignment_pattern", "object_assignment_pattern"):
            pending.append((node.child_by_field_name("left"), steps))
        elif node.type in ("object_pattern", "array_pattern", "rest_pattern"):
            pending += [
                (child, steps if node.type == "object_pattern" else None) for child in node.named_children
            ]


def _record(node: Node) -> Iterator[tuple[str, Node]]:
    """The members that are other names for something, as in `{ a, b: c }`."""
    while node.type in ("as_expression", "satisfies_expression", "parenthesized_expression") and operands(
        node
    ):
        node = operands(node)[0]
    for item in operands(node) if node.type == "object" else ():
        key, value = item.child_by_field_name("key") or item, item.child_by_field_name("value") or item
        if not key.child_count and value.type in ("identifier", "shorthand_property_identifier"):
            yield written(key), value


def _call(node: Node) -> Reduction:
    if module := _required(node):
        return None, (IMPORTED + module,)
    function = node.child_by_field_name("function")
    return (function, (CALL,)) if function else None


def _generic(node: Node) -> Reduction:
    generic, arguments = node.child_by_field_name("name"), node.child_by_field_name("type_arguments")
    steps = _GENERICS.get(written(generic)) if generic else None
    if generic and arguments and (inside := operands(arguments)):
        if steps is not None:
            return inside[0], steps
        if written(generic) in _MAPS:
            return inside[-1], (MAPPED,)
    return (generic, ()) if generic else None


def _is_getter(method: Node, _decorators: list[str]) -> bool:
    return any(child.type in ("get", "set") for child in method.children)


JAVASCRIPT = Language(
    grammar=tree_sitter_javascript.language,
    queries=("ecmascript.scm", "javascript.scm", "jsx.scm"),
    spelling=SPELLING,
    names=frozenset(["identifier", "type_identifier", "this", "super"]),
    modules=MODULES,
    imports=_imports,
    declarators=frozenset(["variable_declarator"]),
    place=_place,
    is_property=_is_getter,
    expressions={
        "member_expression": chains.member("object", "property"),
        "nested_identifier": chains.member("object", "property"),
        "nested_type_identifier": chains.member("module", "name"),
        "call_expression": _call,
        "new_expression": through("constructor", NEW),
        "subscript_expression": through("object", INDEX),
        "assignment_expression": through("right"),
        "generic_type": through("name"),
        "shorthand_property_identifier": lambda node: (written(node), ()),
        "sequence_expression": through(-1),
        **dict.fromkeys(["parenthesized_expression", "await_expression", "non_null_expression"], through(0)),
        **dict.fromkeys(["satisfies_expression", "instantiation_expression"], through(0)),
    },
    types={
        **dict.fromkeys(["type_annotation", "parenthesized_type", "readonly_type", "constraint"], through(0)),
        "generic_type": _generic,
        "array_type": through(0, MANY),
        "union_type": lambda node: chains.optional(node, _NULLS),
        "type_query": through(0, chains.CLASS),
        "this_type": lambda _: ("this", ()),
    },
    casts={"as_expression": through(1)},
    dotted=frozenset(["member_expression", "nested_type_identifier"]),
    nulls=frozenset(["null", "undefined"]),
    binders=_binders,
    record=_record,
    self_words={"this": (INSTANCE,), "super": (INSTANCE, SUPER)},
    loops=frozenset(["for_statement", "for_in_statement", "while_statement", "do_statement"]),
    own_self=frozenset(
        ["function_expression", "function_declaration", "generator_function", "method_definition", "class"]
    ),
)
TYPESCRIPT = JAVASCRIPT._replace(
    grammar=tree_sitter_typescript.language_typescript,
    queries=("ecmascript.scm", "typescript.scm"),
    repair=_repair,
    callback_types=_callback_types,
)
TSX = TYPESCRIPT._replace(
    grammar=tree_sitter_typescript.language_tsx, queries=(*TYPESCRIPT.queries, "jsx.scm")
)
