"""Following chains across files, by imports, inheritance and declared or constructed types.

Where two answers are possible, or one part of a chain is unknown, there is no answer.
"""

from collections.abc import Iterable

from memoor.graph import chains, containers, tables
from memoor.graph.chains import Chain
from memoor.graph.languages.catalog import language_name, language_named
from memoor.graph.project import Project, UnresolvableError
from memoor.graph.tables import EXPORTED, WILDCARDS, Entry, key

# A module is (MODULE, its space, its language's name). The others hold a path and a qualified name.
# See `containers` for the other kinds.
Value = tuple[str, str, str]
MODULE, SYMBOL, INSTANCE, SUPER = "module", "symbol", "instance", "super"

_CALLABLE = (tables.FUNCTION, tables.METHOD)
_HOLD_VALUES = (tables.VARIABLE, tables.PROPERTY)
_NOTHING: Entry = (tables.ALIAS, (), ())


class Resolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._remember = project.remember

    def symbol(self, path: str, kind: int, chain: Chain, known: dict[Chain, Value | None]) -> Value | None:
        """The symbol at which an edge of this kind ends.

        `known` holds what the starts of chains lead to. It serves one file, whose needs add up anyway.
        """
        try:
            found = self._follow_known(path, chain, known)
            if found and found[0] == MODULE and kind != tables.USES:
                found = self._default(found)
            if found and found[0] == SUPER:
                found = next(iter(self._remember(self._lineage, found[1], found[2])[1:]), None)
            if not found or found[0] != SYMBOL:
                return None
            if kind == tables.USES:
                return None if self._entry(found)[0] in _CALLABLE else found
            return self._remember(self._aliased, found)
        except UnresolvableError:
            return None

    def _aliased(self, symbol: Value) -> Value:
        """The definition for which a constant is only another name, or else that constant."""
        role, values, _ = self._entry(symbol)
        if role not in _HOLD_VALUES or any(chains.CALL in chain for chain in values):
            return symbol
        held = self._remember(self._held, symbol)
        held = self._default(held) if held and held[0] == MODULE else held
        return self._remember(self._aliased, held) if held and held[0] == SYMBOL else symbol

    def imported_files(self, path: str, chain: Chain) -> list[str]:
        """The files of the innermost module on an import's chain, or only the one that is meant."""
        module = self._follow(path, chain[:1])
        found = None
        for name in chain[1:]:
            try:
                found = self._remember(self._step, module, name) if module else None
            except UnresolvableError:
                break
            if module is None or found is None or found[0] != MODULE:
                break
            module, found = found, None
        if module is None:
            return []
        files = self._remember(self._project.files_in, module[1])
        return [found[1]] if found and found[1] in files else files

    def _follow(self, path: str, chain: Chain) -> Value | None:
        value = (
            self._root(path, chain[0])
            if chain[0][0] == chains.IMPORTED
            else self._remember(self._root, path, chain[0])
        )
        for step in chain[1:]:
            if value is None:
                return None
            value = self._remember(self._step, value, step)
        return value

    def _follow_known(self, path: str, chain: Chain, known: dict[Chain, Value | None]) -> Value | None:
        if chain not in known:
            if len(chain) == 1:
                known[chain] = self._root(path, chain[0])
            else:
                start = self._follow_known(path, chain[:-1], known)
                known[chain] = start and self._remember(self._step, start, chain[-1])
        return known[chain]

    def _root(self, path: str, root: str) -> Value | None:
        mark, name = root[0], root[1:]
        if mark == chains.IMPORTED:
            language = language_name(path) or ""
            locate, by_file = language_named(language).modules[:2]
            importer = path if by_file else path[: path.rfind("/") + 1]
            space = self._remember(locate, name, importer, self._project)
            return None if space is None else (MODULE, space, language)
        if mark == chains.INHERITED:
            owner, _, name = name.partition(" ")
            if found := self._follow(path, (chains.DEFINED + owner, name)):
                return found
        if definer := self._definer(path, name):
            return self._named(definer, name)
        wildcards = self._project.entry(path, WILDCARDS) or _NOTHING
        return self._through_wildcards([self._follow(path, chain) for chain in wildcards[1]], name)

    def _definer(self, path: str, name: str) -> str | None:
        """The file that defines `name` for code in `path`: itself, or another of its package."""
        if self._project.entry(path, name):
            return path
        space = self._project.space_of(path)
        return None if space == path else self._sole_definer(space, name)

    def _sole_definer(self, space: str, name: str, *, note: bool = True) -> str | None:
        paths = self._project.definers(space, name, note=note)
        # Only a class can be continued in another file.
        if len(paths) > 1 and any(self._entry((SYMBOL, path, name))[0] != tables.CLASS for path in paths):
            return None
        return paths[0] if paths else None

    def _entry(self, value: Value) -> Entry:
        return self._project.entry(value[1], value[2]) or _NOTHING

    def _named(self, path: str, name: str) -> Value | None:
        """A definition itself, or what an import or a field stands for."""
        symbol = (SYMBOL, path, name)
        return self._remember(self._held, symbol) if self._entry(symbol)[0] >= tables.FIELD else symbol

    def _held(self, symbol: Value) -> Value | None:
        """The value on which all of an entry's chains agree."""
        role, values, _ = self._entry(symbol)
        found = [self._follow(symbol[1], chain) for chain in values]
        if role == tables.ALIAS:
            # Of imports that stand in for one another, those from outside the checkout do not count.
            return _agreed(value for value in found if value)
        return _agreed(found if len(found) == 1 else (value and self._settled(value) for value in found))

    def _settled(self, value: Value) -> Value | None:
        """What a constant or property holds. A constant whose value is a literal stands for itself."""
        if value[0] != SYMBOL:
            return value
        role, values, _ = self._entry(value)
        if role not in _HOLD_VALUES or (role == tables.VARIABLE and not values):
            return value
        return self._remember(self._settled_value, value)

    def _settled_value(self, symbol: Value) -> Value | None:
        held = self._held(symbol)
        return held and self._settled(held)

    def _step(self, start: Value, step: str) -> Value | None:
        value = self._settled(start)
        if value is None:
            return None
        kind, path, name = value
        if step in containers.MARKS:
            return (containers.MARKS[step] + kind, path, name)
        if step == chains.SUPPLIED:
            return (
                containers.after(kind, step) or kind if containers.is_container(kind) else kind,
                path,
                name,
            )
        if containers.is_container(kind):
            inner = containers.after(kind, step)
            return (inner, path, name) if inner else None
        if kind == MODULE:
            return self._in_module(value, step)
        if step in (chains.CLASS, chains.SUPER):
            return (SYMBOL if step == chains.CLASS else SUPER, path, name)
        if step in (chains.CALL, chains.NEW, chains.INSTANCE):
            return (
                self._made_by(value, step) if kind == SYMBOL else value if step == chains.INSTANCE else None
            )
        return self._member(value, step)

    def _made_by(self, symbol: Value, step: str) -> Value | None:
        role, values, _ = self._entry(symbol)
        if role in _CALLABLE and step == chains.CALL:
            return self._remember(self._held, symbol)
        if role == tables.TYPE and values:
            return self._remember(self._held, symbol)
        is_unknown = role == tables.VARIABLE and step != chains.INSTANCE
        return None if is_unknown else (INSTANCE, symbol[1], symbol[2])

    def _member(self, value: Value, name: str) -> Value | None:
        kind, path, owner = value
        if kind != SUPER and (definer := self._definer(path, f"{owner}.{name}")):
            found = (SYMBOL, definer, f"{owner}.{name}")
            # A function nested in another is no member of it.
            is_nested = self._entry(value)[0] in _CALLABLE and self._entry(found)[0] == tables.FUNCTION
            return None if is_nested else self._named(definer, found[2])
        ancestors = self._remember(self._lineage, path, owner)[1:]
        return self._remember(self._inherited, ancestors, name) if ancestors else None

    def _inherited(self, ancestors: tuple[Value, ...], name: str) -> Value | None:
        for _, path, base in ancestors:
            if definer := self._definer(path, f"{base}.{name}"):
                return self._named(definer, f"{base}.{name}")
        return None

    def _lineage(self, path: str, name: str) -> tuple[Value, ...]:
        """A class and its ancestors in the order of member lookup: a shared base comes last."""
        order = [(SYMBOL, path, name)]
        space = self._project.space_of(path)
        for part in [path] if space == path else self._project.definers(space, name):
            for chain in self._entry((SYMBOL, part, name))[2]:
                base = self._follow(part, (*chain, chains.INSTANCE))
                if base and base[0] == INSTANCE:
                    order += self._remember(self._lineage, base[1], base[2])
        return tuple(reversed(dict.fromkeys(reversed(order))))

    def _in_module(self, module: Value, step: str) -> Value | None:
        _, space, language = module
        modules = language_named(language).modules
        if step[0] not in "([":
            inner = modules.submodule(space, step, self._project) if modules.submodule else None
            submodule = None if inner is None else (MODULE, inner, language)
            if submodule and not self._renames(space, step):
                return submodule
            if found := self._export(space, step) or self._through_wildcards([module], step) or submodule:
                return found
            if step == modules.default_export:
                return module
        default = self._default(module)
        return self._remember(self._step, default, step) if default else None

    def _renames(self, space: str, name: str) -> bool:
        """Whether a package gives a submodule's name to something else, as `from .run import run` does."""
        for path in self._project.definers(space, name):
            role, values, _ = self._entry((SYMBOL, path, name))
            origins = [self._follow(path, chain[:1]) for chain in values]
            if role != tables.ALIAS or any(origin and origin[1] != space for origin in origins):
                return True
        return False

    def _default(self, module: Value) -> Value | None:
        name = language_named(module[2]).modules.default_export
        return self._export(module[1], name) if name else None

    def _export(self, space: str, name: str, *, note: bool = True) -> Value | None:
        for exported in (EXPORTED + name, name):
            if definer := self._sole_definer(space, exported, note=note):
                return self._named(definer, exported)
        return None

    def _through_wildcards(self, origins: list[Value | None], name: str) -> Value | None:
        """`name` in any of `origins`, or in what they pass on from other modules in turn."""
        pending = [origin for origin in origins if origin]
        if pending:
            # Two keys in place of two for each of what may be hundreds of modules.
            self._project.needs |= {key("/anywhere", name), key("/anywhere", EXPORTED + name)}
        seen = set(pending)
        found = []
        while pending:
            origin = pending.pop()
            if origin[0] != MODULE:
                found.append(self._remember(self._step, origin, name))
            elif value := self._export(origin[1], name, note=False):
                found.append(value)
            else:
                passed_on = [
                    value for value in self._remember(self._passed_on, origin[1]) if value not in seen
                ]
                seen.update(passed_on)
                pending += passed_on
        return _agreed(value for value in found if value)

    def _passed_on(self, space: str) -> list[Value]:
        name = EXPORTED + WILDCARDS
        paths = self._project.definers(space, name)
        found = [
            self._follow(path, chain) for path in paths for chain in self._entry((SYMBOL, path, name))[1]
        ]
        return [value for value in found if value]


def _agreed(values: Iterable[Value | None]) -> Value | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None
