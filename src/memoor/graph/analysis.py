"""All that the index keeps about one file, worked out from that file alone."""

import marshal
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from memoor.graph import sources
from memoor.graph.languages.catalog import language_of
from memoor.graph.tables import Label

if TYPE_CHECKING:
    from memoor.graph.fingerprints import Fingerprinter
    from memoor.graph.outline import Outline

SOUND, BROKEN, SKIPPED = range(3)
_EMPTY = marshal.dumps({})

# Name, kind, line, end line, sketch, and the byte offsets of its header if those are enough to read it.
Definition = tuple[str, str, int, int, str, int | None, int | None]


class Job(NamedTuple):
    """A file whose stamp differs from the stored one, and the digest of the content last seen."""

    path: str
    stamp: str
    digest: str | None


class Analysis(NamedTuple):
    """Made of built-in types alone, so that `marshal` can carry it from a worker."""

    path: str
    stamp: str
    digest: str
    state: int = SKIPPED
    # None when the content is as last seen, and only the stamp is new.
    definitions: list[Definition] | None = None
    space: str = ""
    table: bytes = _EMPTY
    references: bytes = _EMPTY
    labels: tuple[Label, ...] = ()


def as_parsed(content: bytes) -> bytes:
    """Bytes that are not UTF-8 would break a query's predicates. As escapes they stay distinct."""
    return content.decode("utf-8", "backslashreplace").encode()


# A file that has just been edited is indexed, then fingerprinted, then perhaps shown.
@lru_cache(maxsize=1)
def parse(path: str, content: bytes) -> "tuple[Outline, Fingerprinter]":
    # Imported here because a hook that finds every file unchanged must not load tree-sitter.
    from memoor.graph.fingerprints import Fingerprinter
    from memoor.graph.outline import Outline

    outline = Outline(as_parsed(content), language_of(path))
    return outline, Fingerprinter(outline)


def analyse_share(root: str, jobs: list[tuple[str, str, str | None]]) -> Iterator[tuple[object, ...]]:
    """What a worker process runs."""
    for job in jobs:
        analysis = analyse(root, Job(*job))
        parse.cache_clear()  # a worker collects only young garbage, so a tree kept for later would stay
        yield tuple(analysis)


def analyse(root: str, job: Job) -> Analysis:
    content = sources.read(root, job.path)
    digest = sources.digest(content)
    if digest == job.digest:
        return Analysis(job.path, job.stamp, digest)
    skipped = Analysis(job.path, job.stamp, digest, SKIPPED, [], job.path)
    if content is None:
        return skipped
    outline, fingerprinter = parse(job.path, content)
    if outline.is_refused:
        return skipped
    sketches = fingerprinter.sketches()
    definitions: list[Definition] = []
    for definition in outline.definitions:
        parts = fingerprinter.parts(definition)
        lines = parts[0].start_point[0] + 1, parts[-1].end_point[0] + 1
        start, end = fingerprinter.header_span(definition, parts)
        definitions.append((definition.name, definition.kind, *lines, sketches[definition.name], start, end))
    is_broken = outline.root.has_error or sources.has_conflict_markers(content)
    return _with_facts(
        skipped._replace(state=BROKEN if is_broken else SOUND, definitions=definitions), outline
    )


def _with_facts(analysis: Analysis, outline: "Outline") -> Analysis:
    from memoor.graph.facts import Facts

    try:
        facts = Facts(analysis.path, outline)
    except (IndexError, ValueError):
        # A language's rules expect whole nodes. Where one meets a torn node, the symbols still stand.
        if not outline.root.has_error:
            raise
        return analysis
    table, references = marshal.dumps(facts.table), marshal.dumps(facts.references)
    return analysis._replace(
        space=facts.space, table=table, references=references, labels=tuple(facts.labels)
    )
