"""C#."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import tree_sitter_c_sharp
from tree_sitter import Node

from memoor.graph.chains import (
    CALL,
    ELEMENT,
    INDEX,
    INSTANCE,
    MANY,
    SUPER,
    UNWRAPPED,
    Reduction,
    child_of_type,
    operands,
    through,
    written,
)
from memoor.graph.languages import jvm, overloads, spellings
from memoor.graph.languages.description import WILDCARD, Binder, Import, Language
from memoor.graph.languages.packages import ROOT, declared_packages, parts
from memoor.graph.languages.preprocessor import without_cuts

if TYPE_CHECKING:
    from memoor.graph.project import Project

_PACKAGES = declared_packages("csharp")


def _namespace(name: str, path: str, project: "Project") -> str | None:
    """A qualified name may start from the file's namespace or from any around it."""
    space = project.space_of(path)
    while "." in space and not project.files_in(f"{space}.{name}"):
        space = space.rpartition(".")[0]
    return f"{space}.{name}"


def _imports(node: Node) -> Iterator[Import]:
    name = node.child_by_field_name("name")
    if node.type == "compilation_unit":
        yield Import(ROOT, alias=WILDCARD, links=False)
    elif node.type != "using_directive":
        path = parts(name) if name else ()
        yield from (Import(ROOT, path[:end], WILDCARD, links=False) for end in range(1, len(path)))
    elif operands(node) and (path := tuple(part for part in parts(operands(node)[-1]) if part != "global")):
        # A global one is passed on by the root namespace, which every file sees.
        is_global = child_of_type(node, "global") is not None
        yield Import(ROOT, path, written(name) if name else WILDCARD, exported=is_global)


def _binders(node: Node) -> Iterator[Binder]:
    if node.type == "foreach_statement":
        left, declared = node.child_by_field_name("left"), node.child_by_field_name("type")
        yield from [Binder(left, (ELEMENT,) if declared and declared.text == b"var" else ())] if left else ()
    elif node.type == "parameter_list":
        # A `params` array has no node of its own.
        for parameter in [node, *operands(node)]:
            if name := parameter.child_by_field_name("name"):
                yield Binder(name, annotation=parameter.child_by_field_name("type"))
    elif (
        node.type == "variable_declaration"
        and node.parent
        and not node.parent.type.endswith("field_declaration")
    ):
        for declarator in operands(node)[1:]:
            if name := declarator.child_by_field_name("name"):
                yield Binder(name, value=operands(declarator)[-1] if child_of_type(declarator, "=") else None)


def _member(node: Node) -> Reduction:
    name = node.child_by_field_name("name")
    owner: Node | None = node.children[0]
    if node.type == "member_binding_expression":
        access = node.parent
        while access and not (
            access.type == "conditional_access_expression" and access.start_byte < node.start_byte
        ):
            access = access.parent
        owner = access.child_by_field_name("condition") if access else None
    return (owner, parts(name)[:1]) if owner and name and parts(name) else None


CSHARP = Language(
    grammar=tree_sitter_c_sharp.language,
    queries=("csharp.scm",),
    spelling=spellings.braced(
        blocks="block declaration_list enum_member_declaration_list",
        operators=("??", *spellings.C_OPERATORS),
        literals="string_literal verbatim_string_literal character_literal string_content",
        rewrites={"raw_string_literal": spellings.any_indentation},
    ),
    names=frozenset(["identifier", "this", "base"]),
    modules=_PACKAGES._replace(free=_namespace, open_classes=True),
    imports=_imports,
    prepare=without_cuts,
    is_property=lambda node, _: node.type == "property_declaration",
    is_test=lambda _, decorators: jvm.is_test("", decorators),
    expressions={
        **dict.fromkeys(["member_access_expression", "member_binding_expression", "qualified_name"], _member),
        **dict.fromkeys(["parenthesized_expression", "postfix_unary_expression", "generic_name"], through(0)),
        "conditional_access_expression": through(-1),
        "invocation_expression": through("function", CALL),
        "element_access_expression": through("expression", INDEX),
        "await_expression": through(0, UNWRAPPED),
    },
    types={
        "generic_name": jvm.generic,
        "array_type": through("type", MANY),
        **dict.fromkeys(["nullable_type", "ref_type"], through("type")),
    },
    casts={
        **dict.fromkeys(["cast_expression", "object_creation_expression"], through("type")),
        "as_expression": through("right"),
    },
    dotted=frozenset(["qualified_name"]),
    inferred=frozenset(["var"]),
    binders=_binders,
    self_words={"this": (INSTANCE,), "base": (INSTANCE, SUPER)},
    takes=overloads.takes,
    passes=overloads.passes,
    in_order=True,
    bare_members="methods",
)
