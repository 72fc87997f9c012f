"""Chains: what an expression refers to, as a root and the steps taken from it.

`self.cart.total()` in class `Shop` is `("=Shop", INSTANCE, "cart", "total", CALL)`. Chains are made from
one file alone and hold only names. The resolver follows them across files.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

Chain = tuple[str, ...]

# The first character of a root.
DEFINED = "="  # a qualified name in this file's table
FREE = "?"  # a name to look for in the file's package and wildcard imports
IMPORTED = "@"  # a module specifier
INHERITED = "^"  # "^Class name": a bare name that may be a member of it or of what encloses it, or is free

# Before a name to look up, where the syntax says what it must be and so a variable cannot hide it.
TYPE_NAME = ":"  # a type or module
METHOD_NAME = "("

# Any other step is a member's name.
CALL = "()"
NEW = "(new)"
INSTANCE = "(instance)"  # from a type to a value of that type
CLASS = "(class)"  # the reverse
SUPER = "(super)"
MANY = "(many)"  # a collection of the value so far
MAPPED = "(mapped)"  # a map from any keys to it
YIELDED = "(yielded)"  # a generator of it
OPTIONAL = "(optional)"  # a wrapper that may hold it
SEQUENCE = "(sequence)"  # a collection that hands out its elements in such wrappers
RETURNED = "(returned)"  # a function that returns it
POINTED = "(pointed)"  # a smart pointer to it
DEREFERENCED = "(dereferenced)"  # what a smart pointer leads to, or any other value itself
UNWRAPPED = "(unwrapped)"  # what such a wrapper holds
ELEMENT = "[]"  # what iterating gives
INDEX = "[i]"  # what subscripting gives
SUPPLIED = "(supplied)"  # what a generator yields, or any other value itself

# Ends the chain of a call, before its number of arguments, in a language with overloads.
PASSING = "#"

MAX_STEPS = 24

# A rule takes a node apart into what is inside and the steps that lead from there to the node.
# Inside may be a node, a name to look up, or None when the steps begin with a root.
# A rule that returns None gives up.
Reduction = tuple["Node | str | None", Chain] | None
Rule = Callable[["Node"], Reduction]


def callback_parameter(argument: int, parameter: int) -> str:
    """The step from a function to a parameter of the callback that it takes as an argument."""
    return f"({argument})({parameter})"


def written(node: "Node") -> str:
    return (node.text or b"").decode("utf-8", "replace")


def operands(node: "Node") -> "list[Node]":
    """The named children that are not comments."""
    return [child for child in node.named_children if not child.is_extra]


def through(place: str | int, *steps: str) -> Rule:
    """The rule for a node that stands for one child, given by field or by position, after `steps`."""

    def rule(node: "Node") -> Reduction:
        if isinstance(place, str):
            inner = node.child_by_field_name(place)
        else:
            inside = operands(node)
            inner = inside[place] if -len(inside) <= place < len(inside) else None
        return (inner, steps) if inner else None

    return rule


def member(owner_field: str, name_field: str) -> Rule:
    """The rule for `owner.name`."""

    def rule(node: "Node") -> Reduction:
        owner, name = node.child_by_field_name(owner_field), node.child_by_field_name(name_field)
        return (owner, (written(name),)) if owner and name else None

    return rule


def qualified(owner_field: str, name_field: str) -> Rule:
    """The rule for `Owner::name`, where the owner is never a variable."""

    def rule(node: "Node") -> Reduction:
        owner, name = node.child_by_field_name(owner_field), node.child_by_field_name(name_field)
        if not (owner and name):
            return None
        return (owner if owner.child_count else TYPE_NAME + written(owner)), (written(name),)

    return rule


def child_of_type(node: "Node", *types: str) -> "Node | None":
    return next((child for child in node.children if child.type in types), None)


def optional(node: "Node", nulls: frozenset[str]) -> Reduction:
    """For a union of types or a list of type arguments: the only one that is not null."""
    others = [child for child in operands(node) if written(child) not in nulls]
    return (others[0], ()) if len(others) == 1 else None
