"""Go."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import tree_sitter_go
from tree_sitter import Node

from memoor.graph import chains, tokens
from memoor.graph.chains import CALL, INDEX, INSTANCE, MANY, MAPPED, Reduction, operands, through, written
from memoor.graph.languages import spellings
from memoor.graph.languages.description import WILDCARD, Binder, Declared, Import, Language, Modules

if TYPE_CHECKING:
    from memoor.graph.project import Project

_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
# By convention a package is named as its path ends, without a version or a mention of Go.
_PACKAGE_NAME = re.compile(r"(?:go-)?(\w+)(?:-go|\.go)?(?:[./]v\d+)?$")
_TEST = re.compile(r"(Test(?!Main$)|Benchmark|Fuzz|Example)(?![a-z])")


def _package(path: str, declared: str) -> str:
    """Tests in a package named `x_test` share its folder but not its names."""
    return f"go{'-test' * declared.endswith('_test')}:{path[: path.rfind('/') + 1]}"


def _module_folders(project: "Project") -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for path in project.files_named("go.mod"):
        if match := _MODULE.search(project.read(path)):
            folders.setdefault(match[1], []).append(path.removesuffix("go.mod"))
    return folders


def _locate(specifier: str, importer: str, project: "Project") -> str | None:
    modules = project.remember(_module_folders, project)
    module = specifier
    while module and module not in modules:
        module = module.rpartition("/")[0]
    folders = modules.get(module, [])
    # Examples and fixtures often reuse a module's name, and then each means itself.
    folders = [folder for folder in folders if importer.startswith(folder)][-1:] or folders
    return f"go:{folders[0]}{(specifier + '/')[len(module) + 1 :]}" if len(folders) == 1 else None


def _imports(node: Node) -> Iterator[Import]:
    path, name = node.child_by_field_name("path"), node.child_by_field_name("name")
    if path and (module := written(path).strip('"`')):
        usual = _PACKAGE_NAME.search(module)
        alias = written(name) if name else usual[1] if usual else ""
        yield Import(module, alias={".": WILDCARD, "_": ""}.get(alias, alias))


def _type_name(node: Node | None) -> Node | None:
    while node and node.type != "type_identifier":
        inner = node.child_by_field_name("type") or node.child_by_field_name("name")
        node = inner or next(iter(operands(node)), None)
    return node


def _declared(node: Node) -> Declared | None:
    """A method, given its receiver, or an embedded field, given its type."""
    owner = _type_name(node)
    if owner is None or node.type != "parameter_list":
        return owner and Declared(owner, written(owner))
    name = node.parent.child_by_field_name("name") if node.parent else None
    return name and Declared(name, f"{written(owner)}.{written(name)}")


def _binders(node: Node) -> Iterator[Binder]:
    left = node.child_by_field_name("left")
    if left and not chains.child_of_type(node, ":="):
        return
    names = operands(left) if left else node.children_by_field_name("name")
    if not names and node.type == "field_declaration" and (embedded := _type_name(node)):
        names = [embedded]
    right = node.child_by_field_name("right") or node.child_by_field_name("value")
    values = operands(right) if right and right.type == "expression_list" else []
    for position, name in enumerate(name for name in names if name.is_named):
        if node.type == "range_clause":
            yield Binder(name, (INDEX,) if position else None)
        elif node.child_by_field_name("type"):
            yield Binder(name, (MANY,) if node.type == "variadic_parameter_declaration" else ())
        else:
            # Of several results, only the first is followed.
            yield Binder(name, value=values[position]) if position < len(values) else Binder(name, None)


def _call(node: Node) -> Reduction:
    function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if function and arguments and function.text == b"new":
        return through(0, INSTANCE)(arguments)
    return (function, (CALL,)) if function else None


def _pointer(node: Node) -> Reduction:
    return through("operand")(node) if node.children[0].type in ("&", "*") else None


def _parameters(node: Node, parent: Node) -> list[tokens.Piece]:
    """gofmt drops the parentheses of no result, and of one result without a name."""
    inside = operands(node)
    is_result = node == parent.child_by_field_name("result")
    if is_result and len(inside) < 2 and not any(each.child_by_field_name("name") for each in inside):
        return [*inside]
    return [*tokens.without_trailing_comma(tokens.children(node))]


GO = Language(
    grammar=tree_sitter_go.language,
    queries=("go.scm",),
    spelling=spellings.braced(
        blocks="block field_declaration_list",
        operators=("||", "&&", "== != < > <= >=", "+ - | ^", "* / % << >> & &^"),
        literals="interpreted_string_literal raw_string_literal rune_literal",
        rewrites={
            **dict.fromkeys(["int_literal", "float_literal", "imaginary_literal"], spellings.any_case),
            **dict.fromkeys(
                ["interface_type", "var_spec_list", "const_declaration", "type_declaration"],
                spellings.without_separators,
            ),
            "statement_list": lambda node, _: [
                piece
                for each in operands(node)
                if each.type != "empty_statement"
                for piece in (each, tokens.STATEMENT_END)
            ],
            "parameter_list": _parameters,
        },
    ),
    names=frozenset(["identifier", "type_identifier", "package_identifier"]),
    modules=Modules(locate=_locate, package=_package),
    imports=_imports,
    declared=_declared,
    is_test=lambda name, _: _TEST.match(name.rpartition(".")[2]) is not None,
    expressions={
        "selector_expression": chains.member("operand", "field"),
        "qualified_type": chains.qualified("package", "name"),
        "call_expression": _call,
        "index_expression": through("operand", INDEX),
        "slice_expression": through("operand"),
        "unary_expression": _pointer,
        "parenthesized_expression": through(0),
        "generic_type": through("type"),
    },
    types={
        **dict.fromkeys(["pointer_type", "parenthesized_type", "parameter_list"], through(0)),
        **dict.fromkeys(["slice_type", "array_type", "implicit_length_array_type"], through("element", MANY)),
        "parameter_declaration": through("type"),
        "function_type": through("result", chains.RETURNED),
        "map_type": through("value", MAPPED),
    },
    casts=dict.fromkeys(["composite_literal", "type_assertion_expression"], through("type")),
    dotted=frozenset(["selector_expression", "qualified_type"]),
    binders=_binders,
    in_order=True,
)
