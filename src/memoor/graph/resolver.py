"""Following chains across files, by imports, inheritance and declared or constructed types.

Where two answers are possible, or one part of a chain is unknown, there is no answer.
"""

from collections.abc import Iterable

from memoor.graph import chains, containers, headers, tables
from memoor.graph.chains import Chain
from memoor.graph.conventions import is_test_file
from memoor.graph.languages.catalog import language_name, language_named, language_of
from memoor.graph.project import Project, UnresolvableError
from memoor.graph.tables import EXPORTED, WILDCARDS, Entry, key

# A module is (MODULE, its space, its language's name). The others hold a path and a qualified name.
# See `containers` for the other kinds.
Value = tuple[str, str, str]
MODULE, SYMBOL, INSTANCE, SUPER = "module", "symbol", "instance", "super"
# A namespace that any file may add to. Its path is that of the file from which it is seen.
REGION = "region"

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
            if chain[-1].startswith(chains.PASSING) and chain[-1][1:].isdigit():
                found = self._follow_known(path, chain[:-1], known)
                found = found and self._remember(self._overload, found, int(chain[-1][1:]))
            else:
                found = self._follow_known(path, chain, known)
            if found and found[0] == MODULE and kind != tables.USES:
                found = self._default(found)
            if found and found[0] == SUPER:
                found = next(iter(self._remember(self._lineage, found[1], found[2])[1:]), None)
            if not found or found[0] != SYMBOL:
                return None
            if kind == tables.USES:
                return None if self._entry(found)[0] in _CALLABLE else found
            if language_of(path).modules.headers:
                return (SYMBOL, self._remember(headers.implementer, self._project, *found[1:]), found[2])
            return self._remember(self._aliased, found)
        except UnresolvableError:
            return None

    def _overload(self, function: Value, count: int) -> Value | None:
        """The function, or the nearest inherited one of its name, that accepts this many arguments."""
        if function[0] != SYMBOL or self._entry(function)[0] not in _CALLABLE:
            return function
        owner, _, leaf = function[2].rpartition(".")
        bases = self._remember(self._lineage, function[1], owner)[1:] if owner else ()
        inherited = [self._inherited((base,), leaf) for base in bases]
        for _, path, name in (each for each in [function, *inherited] if each and each[0] == SYMBOL):
            counts = self._entry((SYMBOL, path, name + tables.TAKES))[1]
            if not counts or any(int(least) <= count <= int(most) for least, most in counts):
                return (SYMBOL, path, name)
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
        names_member = False
        for name in chain[1:]:
            names_member = True
            try:
                found = self._remember(self._step, module, name) if module else None
            except UnresolvableError:
                break
            if module is None or found is None or found[0] != MODULE:
                break
            module, found, names_member = found, None, False
        if module is None:
            return []
        if self._project.file_id(module[1]) is not None:
            return [module[1]]
        files = self._remember(self._project.files_in, module[1])
        if found and found[1] in files:
            return [found[1]]
        return [] if names_member else [file for file in files if not is_test_file(file)] or files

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
            owner, _, wanted = name.partition(" ")
            name = wanted.lstrip(chains.TYPE_NAME + chains.METHOD_NAME)
            if found := self._in_enclosing(path, owner, name, wanted[:1]):
                return found
        modules = language_of(path).modules
        if modules.headers:
            if found := self._in_region(path, name):
                return found
        elif definer := self._definer(path, name):
            return self._named(definer, name)
        if found := self._through_wildcards(self._remember(self._wildcards, path), name):
            return found
        space = modules.free(name, path, self._project) if modules.free and mark != chains.DEFINED else None
        return None if space is None else (MODULE, space, language_name(path) or "")

    def _wildcards(self, path: str) -> list[Value | None]:
        """One that names a region is looked up without the others, or it would lead back to itself."""
        return [
            self._in_region(path, ".".join(chain)[1:])
            if chain[0][0] == chains.DEFINED
            else self._follow(path, chain)
            for chain in (self._project.entry(path, WILDCARDS) or _NOTHING)[1]
        ]

    def _in_region(self, path: str, name: str) -> Value | None:
        """What a qualified name means in a file and in all that it includes."""
        definer = headers.definer(self._project, path, name)
        if definer and self._entry((SYMBOL, definer, name))[0] == tables.OBJECT:
            return (REGION, path, name)
        return self._named(definer, name) if definer else None

    def _in_enclosing(self, path: str, owner: str, name: str, mark: str) -> Value | None:
        """A member of `owner` or of what encloses it, of the kind that `mark` asks for."""
        while owner:
            if self._project.entry(path, f"{owner}.{name}") and language_of(path).modules.headers:
                found = self._in_region(path, f"{owner}.{name}")
            else:
                holder = self._remember(self._root, path, chains.DEFINED + owner)
                found = holder and self._remember(self._step, holder, name)
            if found and (found[0] != SYMBOL or self._suits(found, mark)):
                return found
            owner = owner.rpartition(".")[0]
        return None

    def _suits(self, symbol: Value, mark: str) -> bool:
        role = self._entry(symbol)[0]
        if role in _CALLABLE:
            return mark != chains.TYPE_NAME and not tables.is_constructor(symbol[2])
        if mark == chains.TYPE_NAME and role in _HOLD_VALUES:
            return language_of(symbol[1]).bare_members == "self"
        return mark != chains.METHOD_NAME

    def _definer(self, path: str, name: str) -> str | None:
        """The file that defines `name` for code in `path`: itself, or another of its package."""
        if self._project.entry(path, name):
            return path
        space = self._project.space_of(path)
        return None if space == path else self._sole_definer(space, name)

    def _sole_definer(self, space: str, name: str, *, note: bool = True) -> str | None:
        paths = self._project.definers(space, name, note=note)
        if len(paths) < 2:
            return paths[0] if paths else None
        is_class = all(self._entry((SYMBOL, path, name))[0] == tables.CLASS for path in paths)
        if not (is_class and language_of(paths[0]).modules.open_classes):
            return None
        return min(paths, key=lambda path: (not _is_named_after(path, name), is_test_file(path), len(path)))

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

    def _as_field(self, value: Value) -> Value:
        """The value of the field that has a method's name, if there is one."""
        if value[0] != SYMBOL or self._entry(value)[0] != tables.METHOD:
            return value
        name = value[2] + tables.NAMESAKE
        return (self._project.entry(value[1], name) and self._named(value[1], name)) or value

    def _step(self, start: Value, step: str) -> Value | None:
        value = self._settled(start if step == chains.CALL else self._as_field(start))
        if value is None:
            return None
        kind, path, name = value
        if kind == REGION:
            return self._in_region(path, f"{name}.{step}")
        if step in containers.MARKS:
            return (containers.MARKS[step] + kind, path, name)
        if step in (chains.SUPPLIED, chains.DEREFERENCED):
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
        if language_of(path).modules.extensions and (added := self._added(path, owner, name)):
            return _agreed(added)
        ancestors = self._remember(self._lineage, path, owner)[1:]
        return self._remember(self._inherited, ancestors, name) if ancestors else None

    def _added(self, path: str, owner: str, name: str) -> list[Value]:
        """The members of this name that other files add to a type."""
        leaf = owner.rpartition(".")[2]
        return [
            (SYMBOL, other, f"{leaf}.{name}")
            for other in self._project.anywhere(f"{leaf}.{name}")
            if self._follow(other, (chains.DEFINED + leaf,)) == (SYMBOL, path, owner)
        ]

    def _inherited(self, ancestors: tuple[Value, ...], name: str) -> Value | None:
        for _, path, base in ancestors:
            if definer := self._definer(path, f"{base}.{name}"):
                return self._named(definer, f"{base}.{name}")
        return None

    def _lineage(self, path: str, name: str) -> tuple[Value, ...]:
        """A class and its ancestors in the order of member lookup: a shared base comes last."""
        order = [(SYMBOL, path, name)]
        space = self._project.space_of(path)
        is_open = space != path and language_of(path).modules.open_classes
        for part in self._project.definers(space, name) if is_open else [path]:
            for chain in self._entry((SYMBOL, part, name))[2]:
                base = self._follow(part, (*chain, chains.INSTANCE))
                if base and base[0] == INSTANCE:
                    order += self._remember(self._lineage, base[1], base[2])
        return tuple(reversed(dict.fromkeys(reversed(order))))

    def _in_module(self, module: Value, step: str) -> Value | None:
        _, space, language = module
        modules = language_named(language).modules
        if step[:1] not in "([":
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


def _is_named_after(path: str, name: str) -> bool:
    stem = path.rpartition("/")[2].rpartition(".")[0]
    return stem.replace("_", "").lower() == name.rpartition(".")[2].lower()


def _agreed(values: Iterable[Value | None]) -> Value | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None
