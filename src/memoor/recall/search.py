"""Recall for someone who asks."""

import heapq
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from memoor.base.errors import InvalidInputError
from memoor.base.words import terms
from memoor.memory.fields import Reader
from memoor.memory.workspace import Workspace
from memoor.recall import ranking, signals
from memoor.recall.ranking import Ranked
from memoor.recall.selection import Hit, select

if TYPE_CHECKING:
    from memoor.memory.saving import Saved
    from memoor.recall.vectors import MemoryVectors

MOST_RESULTS = 1000
_SPARE_CANDIDATES = 4
# A filter discards most candidates, so more are gathered.
_FILTERED_DEPTH = 300
_PARAPHRASE_CANDIDATES = 6
_PARAPHRASE_SHARE = 0.3
_PARAPHRASE_COSINE = 0.68


def recall(
    ws: Workspace,
    vectors: "MemoryVectors | None",
    query: str,
    limit: int = 8,
    *,
    kind: str | None = None,
    scope: str | None = None,
    tag: str | None = None,
) -> list[Hit]:
    """Best first. A query that is a memory's id gives that memory."""
    if not query.strip():
        raise InvalidInputError("the query is empty; say what to look for")
    if not 1 <= limit <= MOST_RESULTS:
        raise InvalidInputError(f"the limit cannot be {limit}; use 1 to {MOST_RESULTS}")
    wanted = Reader().fields({"kind": kind, "scope": scope}) if kind or scope else {}
    query = query.encode("utf-8", "replace").decode()
    if exact := ws.index.get(query.strip(" []")):
        ranked = [Ranked(exact.memory, 0.0, "asked for by id")]
    else:
        depth = limit + (_FILTERED_DEPTH if wanted or tag else _SPARE_CANDIDATES)
        ranked = ranking.for_query(ws, vectors, query, depth)

    def matching(hits: Iterator[Hit]) -> Iterator[Hit]:
        for hit in hits:
            memory = hit.judged.memory
            if all(getattr(memory, key) == value for key, value in wanted.items()) and tag in (
                None,
                *memory.tags,
            ):
                yield hit

    return list(islice(matching(chain.from_iterable(select(ws, ranked))), limit))


def with_paraphrases(ws: Workspace, vectors: "MemoryVectors", saved: "Saved") -> "Saved":
    """Add the memories that say the same in other words to those that are `close`.

    Embedding the text takes longer than the whole save, so it is done only if a memory shares some of its words.
    """
    memory = saved.judged.memory
    weights = signals.term_weights(ws, terms(memory.text))
    scores = signals.word_scores(ws, weights)
    known = {memory.id, *memory.replaces, *(other.id for other in (*saved.close, *saved.conflicting))}
    entries = [
        entry
        for entry in ws.index.entries(heapq.nlargest(_PARAPHRASE_CANDIDATES, scores, scores.__getitem__))
        if entry.memory.id not in known and not entry.memory.replaced_by
        if sum(weights[term] for term in weights.keys() & entry.terms)
        >= _PARAPHRASE_SHARE * sum(weights.values())
    ]
    closeness = vectors.closeness(vectors.model.embed(memory.text), entries) if entries else {}
    similar = [each.memory for each in entries if max(closeness.get(each.doc, (0,))) >= _PARAPHRASE_COSINE]
    return saved._replace(close=(*saved.close, *similar))
