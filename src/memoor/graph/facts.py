"""From a file's outline to its table of names, its references and its labels."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from memoor.graph import tables
from memoor.graph.bindings import NULL, Binding, Reader
from memoor.graph.chains import DEFINED, IMPORTED, PASSING, Chain, written
from memoor.graph.conventions import entry_reason, is_test_file
from memoor.graph.languages.description import WILDCARD, Import
from memoor.graph.outline import Captures, Outline, Scope, Settings, captured, value_of
from memoor.graph.tables import Label, References, Table

_ROLES = {"class": tables.CLASS, "namespace": tables.CLASS, "type": tables.TYPE, "variable": tables.VARIABLE}
_DOTTED_NAME = re.compile(r"[\s@#\[(]*([\w$]+(?:\s*(?:\.|::|\\)\s*[\w$]+)*)")
# More values than this for one name are not compared.
_MAX_VALUES = 8


class _Draft:
    """A table entry in the making."""

    __slots__ = ("bases", "bindings", "role")

    def __init__(self, role: int) -> None:
        self.role = role
        self.bindings: list[Binding] = []
        self.bases: list[Chain] = []


class Facts:
    def __init__(self, path: str, outline: Outline) -> None:
        self._path = path
        self._outline = outline
        self._language = outline.language
        self._reader = Reader(outline.source, outline.language)
        self._drafts: dict[str, _Draft] = {}
        self._wildcards: dict[str, list[Chain]] = {}
        self._overloads: dict[str, set[Chain]] = {}
        self._packages: set[str] = set()
        self._functions = {each.name for each in outline.definitions if each.role == "function"}
        self._used_until = 0
        self._last_statement: tuple[int, dict[str, Binding]] = (0, {})
        self._in_tests = is_test_file(path)
        self.references: References = {}
        self.labels: list[Label] = []
        for definition in outline.definitions:
            self._define(definition)
        for key in outline.keys:
            self._draft(key, tables.OBJECT)
        self._bind_names()
        package = self._language.modules.package
        # The names of a file that declares several packages belong to no one of them.
        self.space = package(path, "".join(self._packages)) if package and len(self._packages) < 2 else path
        self._reader.has_free_names = bool(
            package or self._language.modules.free or tables.WILDCARDS in self._wildcards
        )
        self._read_references()
        self.table = self._table()

    def _bind_names(self) -> None:
        assignments = []
        for role, node, captures, settings, scope in self._outline.uses:
            if role == "call":
                continue
            if role == "local":
                self._declare(node, captures, settings, scope)
            elif role == "import":
                for imported in self._language.imports(node):
                    self._import(imported, node, scope)
            elif role == "package":
                self._packages.add("".join(written(node).split()))
            elif role == "assign":
                assignments += self._locals(node, captures, settings, scope)
        for name, binding in assignments:
            self._assign(name, binding, binding.scope)

    def _draft(self, name: str, role: int, *bindings: Binding) -> None:
        draft = self._drafts.get(name)
        if draft is None or (role < draft.role and role != tables.VARIABLE):
            draft = self._drafts[name] = _Draft(role)
        if role == draft.role or min(role, draft.role) >= tables.VARIABLE:
            draft.role = min(role, draft.role)
            draft.bindings += bindings

    def _define(self, definition: Scope) -> None:
        assert definition.parent
        node, name = definition.node, definition.name
        decorators = [_dotted_name(decorator) for decorator in definition.decorators]
        role = _ROLES.get(definition.role, tables.METHOD if definition.kind == "method" else tables.FUNCTION)
        if (
            role == tables.METHOD
            and self._language.is_property
            and self._language.is_property(node, decorators)
        ):
            role = tables.PROPERTY
        if role == tables.VARIABLE and name in self._functions:
            self._draft(name + tables.NAMESAKE, tables.FIELD, *self._values(definition))
        else:
            self._draft(name, role, *self._values(definition))
        if self._language.modules.headers and definition.role == "function" and definition.body:
            self._draft(tables.IMPLEMENTED + name, tables.OBJECT)
        if definition.role == "function" and (takes := self._language.takes and self._language.takes(node)):
            self._overloads.setdefault(name + tables.TAKES, set()).add((str(takes[0]), str(takes[-1])))
        self._label(definition, decorators)
        if role == tables.VARIABLE and definition.value:
            self._record(name, definition.value, definition)
        elif definition.role == "function" and self._language.callback_types:
            for step, annotation in self._language.callback_types(definition.value or node):
                self._draft(f"{name}.{step}", tables.FIELD, Binding(node, definition, annotation=annotation))
        if (
            definition.parent.role not in ("variable", "key", "exports")
            and "place" not in definition.captures
        ):
            self._bind_definition(definition, definition.parent)

    def _bind_definition(self, definition: Scope, outer: Scope) -> None:
        home, where = outer.home(), self._language.bare_members
        if where == "methods" and definition.role == "function" and tables.is_constructor(definition.name):
            return
        binding = Binding(definition.node, definition, (DEFINED + definition.name,))
        binding.settles, binding.role = True, definition.role
        if definition.role == "variable":
            binding.is_type = not home.parent or where == "self"
        elif definition.role != "function":
            binding.is_type = where != "nowhere" or home.role not in ("class", "type", "extension")
        home.bindings.setdefault(definition.name.removeprefix(outer.prefix), []).append(binding)

    def _values(self, definition: Scope) -> list[Binding]:
        """What a variable holds, a function returns or an alias names."""
        node, captures = definition.node, definition.captures
        if definition.role == "variable":
            # One statement can define many names, which come one after another.
            if self._last_statement[0] != node.id:
                self._last_statement = (
                    node.id,
                    dict(self._locals(node, captures, definition.settings, definition)),
                )
            bound = self._last_statement[1].get(definition.name.rpartition(".")[2])
            return [bound or Binding(node, definition, value=definition.value)]
        if definition.role == "type":
            return [Binding(node, definition, annotation=definition.value)] if definition.value else []
        if definition.role != "function":
            return []
        if annotation := captured(captures, "annotation", definition.value or node, "return_type"):
            return [Binding(node, definition, annotation=annotation)]
        body = definition.body
        is_expression = body is not None and body.type not in self._language.spelling.blocks
        return [self._result(definition, body, definition)] if body and is_expression else []

    def _record(self, owner: str, node: Node, scope: Scope) -> bool:
        """Makes the values of an object literal members of `owner`. Returns whether there are any."""
        members = list(self._language.record(node)) if self._language.record else []
        for name, value in members:
            self._draft(f"{owner}.{name}", tables.FIELD, Binding(value, scope, value=value))
        return bool(members)

    def _result(self, function: Scope, node: Node, scope: Scope, steps: Chain = ()) -> Binding:
        literal = f"{function.name}.(result)"
        if not self._record(literal, node, scope):
            return Binding(node, scope, value=node, steps=steps)
        self._draft(literal, tables.OBJECT)
        return Binding(node, scope, (DEFINED + literal, *steps))

    def _label(self, definition: Scope, decorators: list[str]) -> None:
        name, language = definition.name, self._language
        if not decorators and definition.role != "function":
            return
        line = definition.node.start_point[0] + 1
        self.labels += [(name, "decorator", line, decorator) for decorator in decorators if decorator]
        if definition.role != "function":
            return
        if (
            (self._in_tests or language.tests_anywhere)
            and language.is_test
            and language.is_test(name, decorators)
        ):
            self.labels.append((name, "test", line, ""))
        elif not self._in_tests and (reason := entry_reason(name, decorators)):
            self.labels.append((name, "entry", line, reason))

    def _locals(
        self, node: Node, captures: Captures, settings: Settings, scope: Scope
    ) -> list[tuple[str, Binding]]:
        language, field = self._language, node.child_by_field_name
        captured_pattern = captures.get("pattern")
        pattern = captured_pattern[0] if captured_pattern else field("left") or field("name")
        pattern = pattern or captured(captures, "name") or node
        value = None if "unknown" in settings else value_of(node, captures)
        annotation = captures["annotation"][0] if "annotation" in captures else field("type")
        if language.inferred and annotation and written(annotation) in language.inferred:
            annotation = None
        then = _then(settings)
        binders: Iterable[tuple[Node, Chain | None, Node | None, Node | None]] = ((pattern, (), None, None),)
        is_compound = pattern.named_child_count and pattern.type not in language.names
        if language.binders and (is_compound or "parameters" in settings):
            binders = language.binders(pattern)
        found = []
        for name, steps, own, origin in binders:
            if steps is None:
                binding = Binding(value or name, scope)
            else:
                binding = Binding(
                    value or name, scope, None, origin or value, own or annotation, then + steps
                )
                binding.settles = binding.settles and not then
                if not (value or binding.annotation) and node.type in language.declarators:
                    binding.chain = NULL
            binding.is_type = "is_type" in settings
            found.append((written(name), binding))
        return found

    def _declare(self, node: Node, captures: Captures, settings: Settings, scope: Scope) -> None:
        are_parameters = "parameters" in settings and scope.role == "function"
        if are_parameters and scope.kind == "method" and written(node)[1:-1] in self._language.self_words:
            return
        inject = self._language.injected if are_parameters and self._in_tests else None
        home = scope.home(hoisted="hoisted" in settings)
        for name, binding in self._locals(node, captures, settings, scope):
            if inject and not binding.annotation:
                binding.chain = inject(scope, name)
            self._bind(name, binding, home)

    def _bind(self, name: str, binding: Binding, home: Scope) -> None:
        home.bindings.setdefault(name, []).append(binding)
        if home.parent is None or (binding.role == "import" and home.role in ("namespace", "region")):
            self._draft(home.prefix + name, tables.ALIAS, binding)

    def _assign(self, name: str, binding: Binding, scope: Scope) -> None:
        while name not in scope.bindings and scope.parent:
            scope = scope.parent
        if name in scope.bindings:
            self._bind(name, binding, scope)

    def _import(self, imported: Import, node: Node, scope: Scope) -> None:
        # A URL can hold a password, and never leads to a file of the checkout.
        module = "" if "://" in imported.module else imported.module
        chain = (IMPORTED + module, *imported.members) if module else None
        if chain and imported.links:
            self._refer(tables.IMPORTS, chain, self._outline.file, node.start_point[0] + 1)
        elif imported.members and not imported.module:
            chain = (DEFINED + imported.members[0], *imported.members[1:])
        if imported.alias == WILDCARD:
            for prefix in [""] * imported.visible + [tables.EXPORTED] * imported.exported if chain else ():
                self._wildcards.setdefault(prefix + tables.WILDCARDS, []).append(chain or NULL)
            return
        binding = Binding(node, scope, chain, is_type=True)
        binding.role = "import"
        if imported.alias and imported.visible:
            self._bind(imported.alias, binding, scope.home())
        if imported.alias and imported.exported:
            self._draft(tables.EXPORTED + imported.alias, tables.ALIAS, binding)

    def _refer(self, kind: int, chain: Chain | None, scope: Scope, line: int) -> None:
        if chain:
            self.references.setdefault((kind, chain), []).append((scope.owner.name, line))

    def _read_references(self) -> None:
        for role, node, captures, settings, scope in self._outline.uses:
            if role == "call":
                self._call(node, captures, settings, scope)
            elif role == "uses":
                self._use_types(node, scope)
            elif role == "base":
                self._inherit(node, scope, is_mixin="mixin" in settings)
            elif role == "return":
                self._return(node, settings, scope)
            elif role == "field":
                self._field(node, captures, settings, scope)
            elif role == "entry":
                self.labels.append(("", "entry", node.start_point[0] + 1, settings.get("reason") or "script"))

    def _call(self, node: Node, captures: Captures, settings: Settings, scope: Scope) -> None:
        if "receiver" in captures:
            receiver = self._reader.expression(captures["receiver"][0], scope)
            chain = (*receiver, written(node)) if receiver else None
        else:
            callee = captures["value"][0] if "value" in captures else node
            chain = self._reader.expression(callee, scope, as_type="is_type" in settings)
        if chain and ("unless_local" not in settings or chain[-1].endswith(written(node))):
            if self._language.passes and (count := self._language.passes(node)) is not None:
                chain += (f"{PASSING}{count}",)
            decorates = scope.role == "decorator" and node.start_byte <= scope.node.start_byte + len("#[")
            self._refer(
                tables.DECORATED_BY if decorates else tables.CALLS, chain, scope, node.end_point[0] + 1
            )

    def _use_types(self, annotation: Node, scope: Scope) -> None:
        if annotation.start_byte < self._used_until or annotation == scope.name_node:
            return
        self._used_until = annotation.end_byte
        language = self._language
        pending = [annotation]
        while pending:
            node = pending.pop()
            if node.type in language.names or node.type in language.dotted:
                chain = self._reader.expression(node, scope, as_type=True)
                self._refer(tables.USES, chain, scope, node.start_point[0] + 1)
            else:
                pending += node.named_children

    def _inherit(self, node: Node, scope: Scope, *, is_mixin: bool) -> None:
        if is_mixin and scope.role != "class":
            return
        while (not scope.name or scope.role == "variable") and scope.role != "scope" and scope.parent:
            scope = scope.parent
        if not scope.name or not scope.parent:
            return
        line = node.start_point[0] + 1
        self._used_until = max(self._used_until, node.start_byte + len(label := _dotted_name(node)))
        if label:
            self.labels.append((scope.name, "base", line, label))
        # `class Form(Form)` means the name as it was before this definition.
        earlier = [b for b in scope.parent.bindings.get(label, ()) if b.scope is not scope]
        chain = self._reader.bound(earlier[-1]) if earlier and label == scope.name else None
        around = scope if is_mixin and label in scope.bindings else scope.parent
        chain = chain or self._reader.expression(node, around, as_type=self._language.in_order)
        if chain and chain != (DEFINED + scope.name,):
            self.references.setdefault((tables.INHERITS, chain), []).append((scope.name, line))
            if scope.name in self._drafts:
                bases = self._drafts[scope.name].bases
                bases.insert(0 if is_mixin else len(bases), chain)

    def _return(self, node: Node, settings: Settings, scope: Scope) -> None:
        function = scope
        while function.role in ("block", "loop") and function.parent:
            function = function.parent
        draft = self._drafts.get(function.name) if function.role == "function" else None
        if draft and draft.role <= tables.PROPERTY:
            draft.bindings.append(self._result(function, node, scope, _then(settings)))

    def _field(self, node: Node, captures: Captures, settings: Settings, scope: Scope) -> None:
        receiver = captured(captures, "receiver")
        word = written(receiver) if receiver else next(iter(self._language.self_words))
        owner = self._reader.name(word, scope, 0) if word in self._language.self_words else None
        if owner and owner[0][0] == DEFINED:
            captures = {**captures, "pattern": captures["name"]}
            for name, binding in self._locals(node, captures, settings, scope):
                self._draft(f"{owner[0][1:]}.{name}", tables.FIELD, binding)

    def _table(self) -> Table:
        table: Table = {
            name: (draft.role, self._chains(draft.bindings), tuple(draft.bases))
            for name, draft in self._drafts.items()
        }
        table |= {
            name: (tables.OBJECT, tuple(sorted(counts)), ()) for name, counts in self._overloads.items()
        }
        return table | {name: (tables.ALIAS, tuple(chains), ()) for name, chains in self._wildcards.items()}

    def _chains(self, bindings: list[Binding]) -> tuple[Chain, ...]:
        """The distinct values of a name; none if any is unknown. Declared types overrule the rest."""
        chains: dict[Chain, None] = {}
        for binding in [binding for binding in bindings if binding.settles] or bindings:
            chain = self._reader.bound(binding)
            if chain is None or len(chains) > _MAX_VALUES:
                return ()
            if chain != NULL:
                chains[chain] = None
        return tuple(chains)


def _then(settings: Settings) -> Chain:
    return tuple((settings["then"] or "").split()) if "then" in settings else ()


def _dotted_name(node: Node) -> str:
    """The name with which a decorator or base begins, as written."""
    match = _DOTTED_NAME.match(written(node))
    return "".join(match[1].split()) if match else ""
