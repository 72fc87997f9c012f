"""Writing memories out for a model, within a ceiling of tokens."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from memoor.base import clock
from memoor.base.words import clip, count, tokens
from memoor.memory import changes
from memoor.memory.model import ALARMS, Judged, Memory
from memoor.memory.workspace import Workspace
from memoor.recall.selection import Hit

_ORIGINS = {
    "user": "from the user",
    "assistant": "from an assistant",
    "import": "imported",
    "inferred": "inferred",
}
_MOST_PLACES = 2
_MOST_PASSED_OVER = 2
_DIFF_LINES = 8
_DIFF_LINE_TOKENS = 30
_FOOTER_TOKENS = 20
_LEAST_ITEM_TOKENS = 25


class Packed(NamedTuple):
    text: str
    delivered: list[tuple[Hit, int]]
    """Each with its tokens."""
    left_out: list[Hit]


def pack(
    ws: Workspace,
    heading: str,
    groups: Iterable[list[Hit]],
    ceiling: int,
    *,
    offered: Callable[[], int] = int,
    most: int = 1000,
) -> Packed:
    """As many groups as fit, in order. Of the `offered()` memories, those that did not fit are counted."""
    lines = [heading]
    delivered: list[tuple[Hit, int]] = []
    left_out: list[Hit] = []
    room = ceiling - tokens(heading) - _FOOTER_TOKENS
    is_exhausted = True
    for group in groups:
        # What comes first is cut to fit. Later ones are cut only so that no single one takes all the room.
        share = (room - len(group) if not delivered else ceiling // 2) // len(group)
        items = [item(ws, hit, min(share, ceiling * 2 // 3)) for hit in group]
        if (cost := sum(tokens(text) + 1 for text in items)) > room:
            left_out += group
        else:
            room -= cost
            lines += items
            delivered += [(hit, tokens(text)) for hit, text in zip(group, items, strict=True)]
        if room < _LEAST_ITEM_TOKENS or len(delivered) >= most or len(left_out) >= _MOST_PASSED_OVER:
            is_exhausted = False
            break
    unsaid = len(left_out) if is_exhausted else max(offered() - len(delivered), len(left_out))
    if unsaid:
        lines.append(
            f"({count(unsaid, 'more memory', 'more memories')} did not fit; the recall tool finds them.)"
        )
    return Packed("\n".join(lines) if delivered else "", delivered, left_out)


def item(ws: Workspace, hit: Hit, most_tokens: int) -> str:
    """One memory. Its own lines are indented, so its text cannot pass for another item or for our words."""
    memory = hit.judged.memory
    head = f"- [{memory.id}] {label(hit.judged)}"
    if hit.conflicts:
        head += f"; MAY CONFLICT with {', '.join(hit.conflicts)} (the one listed first prevails)"
    caveat = clip("".join(f"\n  {line}" for line in _caveat(ws, hit.judged)), most_tokens // 2)
    text = "\n  ".join(memory.text.splitlines())
    room = most_tokens - tokens(head) - tokens(caveat) - 1
    if tokens(text) > room:
        rest = f" (cut; recall {memory.id} for the rest)"
        text = clip(text, max(room - tokens(rest), _LEAST_ITEM_TOKENS)) + rest
    return f"{head}: {text}{caveat}"


def label(judged: Judged) -> str:
    memory = judged.memory
    places = [
        f"{each.now} ({count(len(each.members), 'place')})" if each.members else each.now
        for each in judged.anchors
        if each.now and each.state not in ALARMS
    ][:_MOST_PLACES]
    facts = [
        f"pinned {memory.kind}" if memory.pinned else memory.kind,
        clock.age(memory.created),
        _origin(memory),
    ]
    facts.append(judged.state.upper() if judged.is_stale else judged.state)
    facts += [f"replaced elsewhere by {memory.replaced_by[0]}"] if memory.replaced_by else []
    return ", ".join(facts) + (f", on {' and '.join(places)}" if places else "")


def _origin(memory: Memory) -> str:
    # What a repository's file claims about its author is not repeated.
    return "from the repository (team)" if memory.scope == "team" else _ORIGINS[memory.origin]


def _caveat(ws: Workspace, judged: Judged) -> list[str]:
    lines = []
    for verdict in [each for each in judged.anchors if each.state in ALARMS][:_MOST_PLACES]:
        lines.append(f"May be stale: {verdict.describe()}.")
        diff = changes.diff(ws, verdict)
        lines += [
            f"  {clip(f'{line[0]} {line[1:].strip()}', _DIFF_LINE_TOKENS)}" for line in diff[:_DIFF_LINES]
        ]
        lines += [f"  ({len(diff) - _DIFF_LINES} more changed lines)"] * (len(diff) > _DIFF_LINES)
    return lines
