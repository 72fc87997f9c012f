"""What C and C++ share: declarators, includes, and getting past macros."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from tree_sitter import Node

from memoor.graph import tokens
from memoor.graph.chains import CALL, ELEMENT, Reduction, operands, through, written
from memoor.graph.languages import spellings
from memoor.graph.languages.description import WILDCARD, Binder, Declared, Import, Language, Modules
from memoor.graph.languages.packages import parts
from memoor.graph.languages.preprocessor import without_macros

if TYPE_CHECKING:
    from memoor.graph.project import Project

# Begins the specifier of an include in angle brackets.
_SYSTEM = "<"
_DIRECTIVES = ("def", "function_def", "if", "ifdef", "elif", "elifdef", "else", "include", "call")
_TEST_MACRO = re.compile(r"(TYPED_)?TEST(_[FP])?")
_MACRO = re.compile(r"[A-Z][A-Z\d_]+")


def _locate(specifier: str, folder: str, project: "Project") -> str | None:
    """The include path is the build's secret, so a header is found only where one file fits."""
    name = specifier.removeprefix(_SYSTEM)
    beside = posixpath.normpath(folder + name)
    if name == specifier and project.has_file(beside):
        return beside
    paths = [
        path for path in project.files_named(posixpath.basename(name)) if f"/{path}".endswith(f"/{name}")
    ]
    if name != specifier and "/" not in name:
        # Otherwise a project's own `time.h` would be taken for the system's.
        paths = [path for path in paths if f"/{path}".endswith(f"/include/{name}")]
    above = [path for path in paths if folder.startswith(path.removesuffix(name))]
    found = above or paths
    return found[0] if len(found) == 1 else None


def includes(node: Node) -> Iterator[Import]:
    path = node.child_by_field_name("path")
    if path and path.type in ("string_literal", "system_lib_string"):
        yield Import(written(path)[:-1].lstrip('"'), alias=WILDCARD, visible=False, exported=True)


def _unwrapped(declarator: Node) -> tuple[Node, Node | None]:
    """The name in a declarator, and the function declarator if that is what it declares."""
    function = None
    while declarator.type.endswith("_declarator") and declarator.type != "structured_binding_declarator":
        inner = declarator.child_by_field_name("declarator") or next(reversed(operands(declarator)), None)
        if inner is None:
            break
        if declarator.type != "parenthesized_declarator":
            function = declarator if declarator.type == "function_declarator" else None
        declarator = inner
    return declarator, function


def _declared(declarator: Node) -> Declared | None:
    name, function = _unwrapped(declarator)
    holder = declarator.parent
    if holder and holder.type == "function_definition":
        # Inside a function it is a macro that stands for a loop.
        if holder.parent and holder.parent.type == "compound_statement":
            return None
        made = _made_by_macro(holder, name, function)
        if made or not (function or "operator" in written(name)):
            return made
    words: list[str] = []
    while inner := name.child_by_field_name("name"):
        scope = name.child_by_field_name("scope")
        words += parts(scope) if scope else ()
        name = inner
    if name.type == "nested_namespace_specifier":
        return Declared(name, ".".join(parts(name)))
    if name.is_missing or not name.type.endswith(("identifier", "_name", "operator_cast")):
        return None
    own = "operator()" if "operator()" in (own := "".join(written(name).split())) else own.partition("(")[0]
    is_function = (function or name.type == "operator_cast") and holder and holder.type != "type_definition"
    return Declared(name, ".".join([*words, own]), "function" if is_function else "")


def _made_by_macro(definition: Node, name: Node, function: Node | None) -> Declared | None:
    """`TEST(Suite, Name) {` defines a method of the suite. Other such macros are named with their argument."""
    declared_type = definition.child_by_field_name("type")
    macro = written(name if function else declared_type or name)
    if (function and declared_type) or not _MACRO.fullmatch(macro):
        return None
    parameters = function.child_by_field_name("parameters") if function else None
    arguments = operands(parameters) if parameters else [name]
    words = [written(each) for each in arguments]
    if not words or not all(word.isidentifier() for word in words):
        return None
    is_method = len(words) == 2 and _TEST_MACRO.fullmatch(macro)
    return Declared(arguments[-1], f"{words[0]}.TEST_{words[1]}" if is_method else "_".join([macro, *words]))


def _binders(node: Node) -> Iterator[Binder]:
    declared_type = node.child_by_field_name("type")
    is_element = node.type == "for_range_loop" and declared_type and declared_type.text == b"auto"
    for declarator in node.children_by_field_name("declarator"):
        name, _ = _unwrapped(declarator)
        if name.type == "structured_binding_declarator":
            yield from (Binder(each, None) for each in operands(name))
        else:
            yield Binder(
                name, (ELEMENT,) if is_element else (), value=declarator.child_by_field_name("value")
            )


def _field(node: Node) -> Reduction:
    owner, name = node.child_by_field_name("argument"), node.child_by_field_name("field")
    if not (owner and name) or name.type not in ("field_identifier", "template_method"):
        return None
    return owner, parts(name)[:1]


def _joined_strings(node: Node, _parent: Node) -> list[tokens.Piece]:
    """A formatter splits a long literal into adjacent ones."""
    inside = operands(node) if node.type == "concatenated_string" else [node]
    prefixes = {tokens.text(each).partition(b'"')[0] for each in inside if each.type == "string_literal"}
    texts = (
        written(each).partition('"')[2][:-1] if each.type == "string_literal" else each for each in inside
    )
    return [*sorted(prefixes), *tokens.merged(texts)]


def _directive(node: Node, _parent: Node) -> list[tokens.Piece]:
    """Spaces may follow the `#`."""
    return [
        b"".join(tokens.text(each).split()) if each.type.startswith(("#", "preproc_directive")) else each
        for each in tokens.children(node)
    ]


def c_like(grammar: Callable[[], object]) -> Language:
    return Language(
        grammar=grammar,
        queries=("c.scm",),
        spelling=spellings.braced(
            blocks="compound_statement field_declaration_list enumerator_list",
            operators=spellings.C_OPERATORS,
            literals="char_literal raw_string_literal",
            rewrites={
                **dict.fromkeys(["string_literal", "concatenated_string"], _joined_strings),
                **{f"preproc_{kind}": _directive for kind in _DIRECTIVES},
                "number_literal": spellings.any_case,
                "preproc_arg": lambda node, _: tokens.lexed(tokens.text(node)),
            },
        ),
        names=frozenset(["identifier", "type_identifier", "namespace_identifier", "this"]),
        modules=Modules(locate=_locate, headers=True),
        imports=includes,
        declared=_declared,
        prepare=without_macros,
        is_test=lambda name, _: name.rpartition(".")[2].lower().startswith("test"),
        expressions={
            # A pointer, an array and what they lead to are not told apart.
            **dict.fromkeys(["pointer_expression", "subscript_expression"], through("argument")),
            "field_expression": _field,
            "call_expression": through("function", CALL),
            "parenthesized_expression": through(0),
        },
        types={
            **dict.fromkeys(["struct_specifier", "union_specifier", "class_specifier"], through("name")),
            "type_descriptor": through("type"),
        },
        casts={"cast_expression": through("type")},
        binders=_binders,
        in_order=True,
        bare_members="methods",
    )
