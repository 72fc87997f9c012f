"""Recall over memories and the past together."""

import heapq
from collections.abc import Sequence
from typing import TYPE_CHECKING

from memoor.base.words import clip, terms
from memoor.learn import capture
from memoor.learn.passages.passage import COMMIT, Passage
from memoor.memory.workspace import Workspace
from memoor.recall.selection import Hit

if TYPE_CHECKING:
    from memoor.recall.model import Model

_ECHO_SHARE = 0.7


def with_past(
    ws: Workspace, model: "Model | None", query: str, hits: list[Hit], limit: int, kind: str | None
) -> list[Hit | Passage]:
    from memoor.learn.passages.search import search

    asked = set(terms(query))
    found = search(ws, model, ws.settings.model, query, limit + 2, kind=kind)
    wordings = [set(terms(hit.text)) for hit in hits] if found else []
    passages: list[Passage] = []
    repeats: list[Passage] = []
    for passage in found:
        said = set(terms(passage.text))
        # A "Done." is found through its neighbours, but says nothing.
        if (len(said) > 1 or said & asked) and not is_echo(said, wordings):
            (repeats if said <= asked else passages).append(passage)
    # Whoever only asked the same before matches best, but tells least.
    ranked: list[Sequence[Hit | Passage]] = [hits, passages]
    return [*heapq.merge(*ranked, key=lambda result: -result.score), *repeats][:limit]


def is_echo(said: set[str], memories: list[set[str]]) -> bool:
    """By their terms. The words in which a memory was asked for add nothing to the memory itself."""
    alike = (words for words in memories if len(said) <= 2 * len(words))
    return any(len(said & words) >= _ECHO_SHARE * min(len(said), len(words)) for words in alike)


def heading(passage: Passage) -> str:
    when = capture.day(passage.at)
    if passage.kind == COMMIT:
        marks = "".join(f", {tag}" for tag in passage.tags)
        changed = f", changed {', '.join(passage.targets[:2])}" if passage.targets else ""
        return f"commit {(passage.commit or '')[:8]} by {passage.speaker} on {when}{marks}{changed}"
    speaker = f"the {passage.speaker}" if passage.speaker in ("user", "assistant") else passage.speaker
    return f"{speaker} said on {when}"


def quoted(passage: Passage, most_tokens: int) -> str:
    """For a model: on one line, so that it cannot pass for anything but a quotation."""
    return f'- {clip(" ".join(heading(passage).split()), 60)}: "{clip(" ".join(passage.text.split()), most_tokens)}"'
