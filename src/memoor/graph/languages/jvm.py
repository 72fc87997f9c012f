"""What Java and Kotlin share, and the part of it that C# shares too."""

from collections.abc import Iterator

from tree_sitter import Node

from memoor.graph.chains import MANY, MAPPED, OPTIONAL, Reduction, child_of_type, operands, written
from memoor.graph.languages.description import WILDCARD, Declared, Import
from memoor.graph.languages.packages import ROOT, declared_packages, parts

MODULES = declared_packages("jvm")

_LISTS = (
    "List ArrayList LinkedList MutableList IList IReadOnlyList Set HashSet MutableSet Array"
    " Collection ICollection IReadOnlyCollection Iterable IEnumerable"
)
_MAPS = "Map HashMap LinkedHashMap TreeMap ConcurrentHashMap MutableMap Dictionary IDictionary IReadOnlyDictionary"
# The steps from a generic type's last argument to a value of the type.
_GENERICS = {
    **dict.fromkeys(_LISTS.split(), (MANY,)),
    **dict.fromkeys(_MAPS.split(), (MAPPED,)),
    **dict.fromkeys(["Optional", "Task", "ValueTask"], (OPTIONAL,)),
}
_TEST_ENDINGS = ("Test", "TestFactory", "TestMethod", "TestCase", "Fact", "Theory")


def imports(node: Node) -> Iterator[Import]:
    inside = operands(node)
    if inside and (path := parts(inside[0])):
        alias = written(inside[-1]) if len(inside) > 1 else path[-1]
        yield Import(ROOT, path, WILDCARD if child_of_type(node, "*") else alias)


def generic(node: Node) -> Reduction:
    """The rule for a type's name, followed by its arguments."""
    name, arguments = operands(node)[0], operands(operands(node)[-1])
    steps = _GENERICS.get(written(name))
    return (arguments[-1], steps) if steps and arguments else (name, ())


def anonymous_class(base: Node) -> Declared | None:
    """Named after its base, which edits around it leave alone, unlike a position."""
    words = parts(base)
    return Declared(base, f"anonymous_{words[-1]}") if words else None


def is_test(name: str, decorators: list[str]) -> bool:
    is_annotated = any(decorator.endswith(_TEST_ENDINGS) for decorator in decorators)
    return is_annotated or name.rpartition(".")[2].startswith("test")
