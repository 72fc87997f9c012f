"""A piece of a past conversation or of a commit message, and how texts are cut into such pieces."""

import re
from typing import NamedTuple

from memoor.base import clock

EPISODE, COMMIT = "episode", "commit"

# About what the embedding model reads, and short enough to quote.
_MOST_CHARACTERS = 700
_BREAKS = (r"\n\s*\n", r"[.!?]\s|[。！？]|\n", r"\s")
_MEMORIES_ONLY = (
    "id",
    "scope",
    "path",
    "state",
    "origin",
    "pinned",
    "muted",
    "proposal",
    "source",
    "forbid",
    "forbid_command",
)


class Passage(NamedTuple):
    kind: str
    text: str
    at: float
    session: str | None
    turn: str | None
    speaker: str
    """`user`, `assistant`, the name that a transcript gave, or a commit's author."""
    commit: str | None = None
    targets: tuple[str, ...] = ()
    """The symbols that a commit changed, under the names that they had then; failing those, its files."""
    score: float = 0.0
    why: str = ""
    tags: tuple[str, ...] = ()
    """`fix`, `revert` or `reverted`, for a commit."""

    def to_json(self) -> dict[str, object]:
        created = clock.iso(self.at)
        return dict.fromkeys(_MEMORIES_ONLY) | {
            "kind": self.kind,
            "text": self.text,
            "anchors": [{"target": target, "state": None, "now": None} for target in self.targets],
            "created": created,
            **{
                name: []
                for name in ("cues", "replaces", "replaced_by", "conflicts", "forbid", "forbid_command")
            },
            "tags": list(self.tags),
            "score": round(self.score, 3),
            "why": self.why,
            "session": self.session,
            "turn": self.turn,
            "speaker": self.speaker,
            "commit": self.commit,
            "date": created[:10],
        }


def split(text: str) -> list[str]:
    """Pieces that end with a paragraph where they can, else with a sentence or a word."""
    pieces, start = [], 0
    while len(text) - start > _MOST_CHARACTERS:
        # What remains is shared evenly, so that no piece is a scrap.
        length = min(_MOST_CHARACTERS, (len(text) - start) * 2 // 3)
        first = start + length // 2
        window = text[first : start + length]
        ends = ([found.end() for found in re.finditer(pattern, window)] for pattern in _BREAKS)
        end = first + next(filter(None, ends), [len(window)])[-1]
        pieces.append(text[start:end])
        start = end
    return [piece for piece in map(str.strip, [*pieces, text[start:]]) if piece]
