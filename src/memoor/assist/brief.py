"""The brief that opens a context window: pinned rules, the user's identity, project-wide rules."""

from collections.abc import Iterator
from itertools import chain

from memoor.assist.delivery import AS_DATA, Delivery, Reply
from memoor.base.words import tokens
from memoor.memory.index import IDENTITY, PINNED, RULE
from memoor.memory.workspace import Workspace
from memoor.recall.ranking import Ranked
from memoor.recall.selection import load

HEADING = f"memoor brief: standing notes from earlier sessions. {AS_DATA}"

_PRIVATE, _TEAM = ("project", "user"), ("team",)
_REASONS = {PINNED: "pinned", IDENTITY: "the user's identity", RULE: "a project-wide rule"}
_LABEL_TOKENS = 20


def brief(ws: Workspace, delivery: Delivery) -> Reply:
    def standing(scopes: tuple[str, ...], *ranks: int) -> dict[int, str]:
        return {doc: _REASONS[rank] for rank in ranks for doc in ws.index.standing(rank, scopes)}

    first, rules, team = (
        standing(_PRIVATE, PINNED, IDENTITY),
        standing(_PRIVATE, RULE),
        standing(_TEAM, PINNED, RULE),
    )
    ceiling = ws.settings.brief_tokens
    ranked = _in_order(load(ws, first), load(ws, rules), load(ws, team), ceiling)
    return delivery.offer(HEADING, ranked, ceiling, offered=len(first) + len(rules) + len(team))


def _in_order(
    first: Iterator[Ranked], rules: Iterator[Ranked], team: Iterator[Ranked], room: int
) -> Iterator[Ranked]:
    """A repository's memories get at most half of what is left before the user's own rules have had theirs."""
    for ranked in first:
        room -= _cost(ranked)
        yield ranked
    room //= 2
    for ranked in team:
        room -= _cost(ranked)
        if room < 0:
            team = chain([ranked], team)
            break
        yield ranked
    yield from chain(rules, team)


def _cost(ranked: Ranked) -> int:
    return tokens(ranked.memory.text) + _LABEL_TOKENS
