"""Values that hold other values: lists, maps and generators, and their built-in methods.

A container's kind is one mark before the kind of what it holds. A method of one, not yet called,
is "(", the method's name, a space and the container's kind.
"""

from memoor.graph import chains

_LIST, _MAP, _GENERATOR, _OPTIONAL, _SEQUENCE, _FUNCTION, _POINTER, _METHOD = "[{<?|!*("
MARKS = {chains.MANY: _LIST, chains.MAPPED: _MAP, chains.YIELDED: _GENERATOR}
MARKS |= {chains.OPTIONAL: _OPTIONAL, chains.SEQUENCE: _SEQUENCE}
MARKS |= {chains.RETURNED: _FUNCTION, chains.POINTED: _POINTER}

# For each container, the steps that lead to what it holds.
_UNWRAPS = {
    _LIST: (chains.ELEMENT, chains.INDEX),
    _MAP: (chains.INDEX,),
    _GENERATOR: (chains.ELEMENT, chains.SUPPLIED),
    _OPTIONAL: (chains.UNWRAPPED,),
    _FUNCTION: (chains.CALL,),
    _POINTER: (chains.DEREFERENCED,),
    _SEQUENCE: (chains.ELEMENT, chains.INDEX),
}
# For each container and method, the mark of the result; "" for one element.
_RESULTS = {
    _LIST: dict.fromkeys(["pop", "popleft", "shift", "at", "get", "find", "findLast"], "")
    | dict.fromkeys(["filter", "slice", "copy", "sort", "reverse", "values"], _LIST),
    _MAP: dict.fromkeys(["get", "pop", "setdefault"], "") | {"values": _LIST, "copy": _MAP},
    # A generator can only be entered once `contextmanager` has wrapped it.
    _GENERATOR: {"__enter__": ""},
    _FUNCTION: {},
    _POINTER: {"get": ""},
    _OPTIONAL: dict.fromkeys(["unwrap", "expect", "unwrap_or", "unwrap_or_else", "unwrap_or_default"], "")
    | dict.fromkeys(["get", "orElse", "orElseThrow"], "")
    | dict.fromkeys(["as_ref", "as_mut", "take", "clone", "ok", "ok_or", "ok_or_else", "map_err"], _OPTIONAL),
    _SEQUENCE: dict.fromkeys(["get", "get_mut", "first", "last", "pop", "next"], _OPTIONAL)
    | dict.fromkeys(["iter", "iter_mut", "into_iter", "drain", "rev", "filter", "clone"], _SEQUENCE),
}
_VISITORS = ("forEach", "map", "flatMap", "filter", "find", "findIndex", "findLast", "some", "every", "sort")


def is_container(kind: str) -> bool:
    return kind[0] in _UNWRAPS or kind[0] == _METHOD


def after(kind: str, step: str) -> str | None:
    """The kind of value that a step from a container leads to."""
    if kind[0] != _METHOD:
        if step in _UNWRAPS[kind[0]]:
            return kind[1:]
        return f"{_METHOD}{step} {kind}" if step.isidentifier() else None
    method, _, container = kind[1:].partition(" ")
    if step == chains.CALL and method in _RESULTS[container[0]]:
        return _RESULTS[container[0]][method] + container[1:]
    return container[1:] if step == chains.callback_parameter(0, 0) and method in _VISITORS else None
