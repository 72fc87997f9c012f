import re

import pytest

_EXPECTED = re.compile(r"(?://|#) -> (.*)")


@pytest.fixture
def marked_calls(repo, graph, index):
    """For each line, the calls that were found and those that a comment `-> A.b, path::c` lists.

    A line without such a comment must have none. A name needs its path where several files define it.
    """

    def of(files):
        relations = graph(files)
        assert [path for path in files if index.is_broken(path)] == []
        names = [symbol.name for symbol in relations.symbols()]
        found, marked = {}, {}
        for edge in relations.edges("calls"):
            target = edge.to_name if names.count(edge.to_name) == 1 else f"{edge.to_path}::{edge.to_name}"
            found.setdefault((edge.path, edge.line), set()).add(target)
        for path in files:
            for line, code in enumerate((repo.root / path).read_text(encoding="utf-8").split("\n"), 1):
                if match := _EXPECTED.search(code):
                    marked[path, line] = set(match[1].split(", "))
        assert marked
        return found, marked

    return of


@pytest.fixture
def outline(graph, index):
    """A file's symbols, each as its kind and name."""

    def of(files, path):
        graph(files)
        return list(dict.fromkeys(f"{symbol.kind} {symbol.name}" for symbol in index.symbols(path)))

    return of


@pytest.fixture
def edges(graph):
    """The edges of one kind, each as "source > target". A file stands for its own code."""

    def of(files, kind):
        return {
            f"{edge.name or edge.path} > {edge.to_name or edge.to_path}" for edge in graph(files).edges(kind)
        }

    return of


@pytest.fixture
def labelled(graph):
    return lambda files, kind: sorted(each.link.name for each in graph(files).labelled(kind))
