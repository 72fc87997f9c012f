"""What the names and expressions of one file refer to, as far as that file alone can tell."""

from tree_sitter import Node

from memoor.graph.chains import DEFINED, FREE, INHERITED, INSTANCE, MAX_STEPS, METHOD_NAME, TYPE_NAME, Chain
from memoor.graph.languages.description import Language
from memoor.graph.outline import Scope

NULL: Chain = ()

_CLASSES = ("class", "type", "extension")
_FUNCTIONS = ("function", "scope")
# What is defined directly in these is also in the file's table.
_TABLED = (*_CLASSES, "region", "file")
_NESTING = frozenset([*_CLASSES, *_FUNCTIONS])
# How many variables may lie between a name and what it refers to.
_MAX_HOPS = 16
# A name bound more often than this in one scope is taken as unknown.
_MAX_BINDINGS = 64
_MAX_DOTTED_BYTES = 200


class Binding:
    """One place where a name gets a meaning: a ready chain, or nodes from which to work one out."""

    __slots__ = ("annotation", "chain", "is_type", "node", "role", "scope", "settles", "steps", "value")

    def __init__(
        self,
        node: Node,
        scope: Scope,
        chain: Chain | None = None,
        value: Node | None = None,
        annotation: Node | None = None,
        steps: Chain = (),
        is_type: bool = False,
    ) -> None:
        self.node = node
        self.scope = scope
        self.chain = chain
        self.value = value
        self.annotation = annotation
        self.steps = steps
        self.settles = annotation is not None  # whether other bindings of the name no longer matter
        self.is_type = is_type  # whether it can be meant where a type is expected
        self.role = "local"  # or "import", or the role of a definition


class Reader:
    """Turns nodes into chains. `has_free_names` says whether an unbound name may be defined elsewhere."""

    def __init__(self, source: bytes, language: Language) -> None:
        self._source = source
        self._language = language
        self._dotted: dict[bytes, tuple[str, Chain]] = {}
        self._hops = 0
        self.has_free_names = False

    def expression(self, node: Node, scope: Scope, *, as_type: bool = False) -> Chain | None:
        language = self._language
        position, end = node.byte_range
        # Most expressions are a dotted name that has been seen before.
        if words := self._dotted.get(self._source[position:end]):
            root = self.name(words[0], scope, position, as_type)
            return root + words[1] if root else None
        steps: Chain = ()
        inner: Node | str | None = node
        for _ in range(MAX_STEPS):
            if not isinstance(inner, Node):
                return steps if inner is None else _joined(self.name(inner, scope, position, as_type), steps)
            kind = inner.type
            if (kind in language.names or kind in language.dotted) and (words := self._words(inner)):
                return _joined(self.name(words[0], scope, position, as_type), words[1] + steps)
            if kind in language.casts:
                cast = language.casts[kind](inner)
                return (
                    _joined(self.declared(cast[0], scope), steps)
                    if cast and isinstance(cast[0], Node)
                    else None
                )
            rule = language.expressions.get(kind)
            reduction = rule(inner) if rule else None
            if reduction is None:
                return None
            inner, steps = reduction[0], reduction[1] + steps
        return None

    def declared(self, annotation: Node, scope: Scope) -> Chain | None:
        """The chain of a value that has this type."""
        steps: Chain = ()
        inner: Node | str | None = annotation
        for _ in range(MAX_STEPS):
            if isinstance(inner, str):
                return _joined(self.name(inner, scope, annotation.start_byte, True), (INSTANCE, *steps))
            if inner is None:
                return steps
            rule = self._language.types.get(inner.type)
            if rule is None:
                return _joined(self.expression(inner, scope, as_type=True), (INSTANCE, *steps))
            reduction = rule(inner)
            if reduction is None:
                return None
            inner, steps = reduction[0], reduction[1] + steps
        return None

    def value(self, node: Node, scope: Scope) -> Chain | None:
        """Like `expression`, but `NULL` for a value that says nothing about a type."""
        return NULL if node.type in self._language.nulls else self.expression(node, scope)

    def _words(self, node: Node) -> tuple[str, Chain] | None:
        """The first part of `a.b.c` and the rest; None if the node is anything more."""
        start, end = node.byte_range
        if end - start > _MAX_DOTTED_BYTES:
            return None
        code = self._source[start:end]
        if code not in self._dotted:
            if b"(" in code:
                return None
            words = code.decode("utf-8", "replace").split(".")
            if node.type not in self._language.names and not all(map(str.isidentifier, words)):
                return None
            self._dotted[code] = (words[0], tuple(words[1:]))
        return self._dotted[code]

    def name(self, name: str, scope: Scope, position: int, as_type: bool = False) -> Chain | None:
        """What `name`, which may be dotted, means at a byte position in `scope`."""
        if "." in name:
            first, *members = name.split(".")
            return _joined(self.name(first, scope, position, as_type), tuple(members))
        language = self._language
        mark = TYPE_NAME if as_type else ""
        if name.startswith((TYPE_NAME, METHOD_NAME)):
            mark, name = name[0], name[1:]
        if name in language.self_words:
            return self._self(name, scope, position)
        if language.bare_members in ("methods", "self"):
            return self._member_or_name(name, mark, scope, position)
        nested = False
        current: Scope | None = scope
        while current:
            if name in current.bindings and (found := self._visible(name, mark, current, nested, position)):
                return self._among(found, None if nested else position)
            nested = nested or current.role in _NESTING
            current = current.parent
        return (FREE + name,) if self.has_free_names else None

    def _member_or_name(self, name: str, mark: str, scope: Scope, position: int) -> Chain | None:
        """Like `name`, where an inherited member hides what is defined around the class."""
        on_self = self._language.bare_members == "self"
        mark = TYPE_NAME if on_self and name[:1].isupper() else mark
        may_be_member = mark != TYPE_NAME and not name[:1].isupper()
        nested = other_receiver = False
        nearest = ""
        current: Scope | None = scope
        while current:
            if other_receiver and current.role in _TABLED:
                return None
            if name in current.bindings and (found := self._visible(name, mark, current, nested, position)):
                is_tabled = current.role in _TABLED and found[0].role != "local"
                if is_tabled and nearest not in ("", current.name):
                    break
                return self._among(found, None if nested else position)
            nearest = nearest or _class_of(current)
            nested = nested or current.role in _NESTING
            other_receiver = other_receiver or (may_be_member and "unknown" in current.settings)
            current = current.parent
        if on_self and may_be_member:
            return (DEFINED + nearest, INSTANCE, name) if nearest else None
        return (f"{INHERITED}{nearest} {mark}{name}" if nearest else FREE + name,)

    def _visible(self, name: str, mark: str, scope: Scope, nested: bool, position: int) -> list[Binding]:
        bindings, where = scope.bindings[name], self._language.bare_members
        if mark == TYPE_NAME:
            return [binding for binding in bindings if binding.is_type]
        if scope.role in _CLASSES and (where == "nowhere" or (where == "body" and nested)):
            return []
        if mark == METHOD_NAME:
            return [binding for binding in bindings if binding.role in ("function", "import")]
        if not self._language.in_order:
            return bindings
        declared = [each for each in bindings if each.role == "local" and each.node.end_byte <= position]
        return declared[-1:] or [each for each in bindings if each.role != "local" or each.is_type]

    def _self(self, word: str, scope: Scope, position: int) -> Chain | None:
        current: Scope | None = scope
        while current:
            owner, bindings = _class_of(current), current.bindings.get(word)
            assigned = bindings and current.body and bindings[-1].node.start_byte >= current.body.start_byte
            if bindings and (assigned or not owner):
                return self._among(bindings, position)
            if owner:
                return (DEFINED + owner, *self._language.self_words[word])
            if current.role in _FUNCTIONS and (current.value or current.node).type in self._language.own_self:
                return None
            if current.role != "variable" and "unknown" in current.settings:
                return None
            current = current.parent
        return None

    def _among(self, bindings: list[Binding], position: int | None) -> Chain | None:
        """The meaning on which all bindings that can reach `position` agree."""
        if len(bindings) == 1:
            return bindings[0].chain or self.bound(bindings[0]) or None
        if len(bindings) > _MAX_BINDINGS:
            return None
        for binding in bindings:
            if binding.settles:
                return self.bound(binding) or None
        reaching = bindings if position is None else self._reaching(bindings, position)
        chains = {self.bound(binding) for binding in reaching} - {NULL}
        return chains.pop() if len(chains) == 1 else None

    def _reaching(self, bindings: list[Binding], position: int) -> list[Binding]:
        """The bindings back to the last one that is sure to have run, and those that a loop brings round."""
        reaching = []
        for binding in reversed(bindings):
            if binding.node.end_byte <= position:
                reaching.append(binding)
                block = binding.node.parent
                while block and block.type not in self._language.spelling.blocks:
                    block = block.parent
                if block is None or position < block.end_byte:
                    break
        if not reaching:
            return bindings
        return reaching + [
            later
            for later in bindings
            if later.node.end_byte > position and self._loops_back(later, reaching[-1], position)
        ]

    def _loops_back(self, later: Binding, earlier: Binding, position: int) -> bool:
        """Whether a loop can lead from `later` to `position` without passing `earlier`."""
        node = later.node.parent
        while node and node.start_byte >= earlier.node.end_byte:
            if node.start_byte <= position and node.type in self._language.loops:
                return True
            node = node.parent
        return False

    def bound(self, binding: Binding) -> Chain | None:
        value, annotation = binding.value, binding.annotation
        if (value or annotation) and binding.chain is None and self._hops < _MAX_HOPS:
            # Cleared meanwhile, so that a binding which leads back to itself is unknown.
            binding.value = binding.annotation = None
            self._hops += 1
            if annotation:
                chain = self.declared(annotation, binding.scope)
            else:
                chain = self.value(value, binding.scope) if value else None
            self._hops -= 1
            binding.chain = chain if chain == NULL else _joined(chain, binding.steps)
        return binding.chain


def _class_of(scope: Scope) -> str:
    """The qualified name of the class that `scope` is or is a method of, or of the region that it is."""
    if scope.role in _CLASSES or scope.role == "region":
        return scope.name
    return scope.name.rpartition(".")[0] if scope.kind == "method" else ""


def _joined(start: Chain | None, steps: Chain) -> Chain | None:
    return start + steps if start and len(start) + len(steps) <= MAX_STEPS else None
