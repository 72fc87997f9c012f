"""Counting parameters and arguments in Java, Kotlin and C#, where an overload may be inherited or imported."""

from tree_sitter import Node

from memoor.graph.chains import child_of_type, operands, written

# No function takes more.
_ANY = 255


def takes(function: Node) -> range | None:
    """How many arguments a function accepts."""
    listed = child_of_type(function, "formal_parameters", "parameter_list", "function_value_parameters")
    if listed is None:
        return None
    count = sum(each.type in ("parameter", "formal_parameter") for each in listed.children)
    defaults = sum(each.type == "=" or child_of_type(each, "=") is not None for each in listed.children)
    has_rest = any(
        each.type in ("spread_parameter", "params") or "vararg" in written(each).split()
        for each in listed.children
    )
    # In Kotlin these leave their defaults to the declaration that they fulfil.
    modifiers = child_of_type(function, "modifiers")
    has_unseen_defaults = modifiers and {"override", "actual"} & set(written(modifiers).split())
    least = 0 if has_unseen_defaults else max(0, count - defaults - has_rest)
    return range(least, _ANY if has_rest else count + 1)


def passes(callee: Node) -> int | None:
    """How many arguments follow a callee, with a lambda after the parentheses."""
    call = callee.parent
    if call is None or call.type not in ("method_invocation", "invocation_expression", "call_expression"):
        return None
    listed = child_of_type(call, "argument_list", "value_arguments")
    after = call.next_named_sibling
    has_lambda = child_of_type(call, "annotated_lambda") or (after and after.type == "annotated_lambda")
    return (len(operands(listed)) if listed else 0) + bool(has_lambda)
