"""What a memory is."""

import os
from typing import NamedTuple

KINDS = (
    "decision",
    "convention",
    "constraint",
    "gotcha",
    "rejection",
    "procedure",
    "preference",
    "principle",
    "note",
)
PAST_KINDS = ("episode", "commit")
"""Of what `recall` finds besides memories."""
SCOPES = ("user", "project", "team")
ORIGINS = ("user", "assistant", "import", "inferred")

FRESH, MOVED, CHANGED, MISSING = STATES = ("fresh", "moved", "changed", "missing")
ALARMS = (CHANGED, MISSING)

PATTERN = "pattern:"

MOST_CHARACTERS = 8000
MOST_ITEMS = 50
MOST_ITEM_CHARACTERS = 500

ID_PATTERN = r"[a-z0-9][a-z0-9_-]{0,63}"
_ID_LETTERS = "abcdefghjkmnpqrstvwxyz"
_ID_ALPHABET = _ID_LETTERS + "0123456789"


class Anchor(NamedTuple):
    target: str
    """`path`, `path::Qualified.name`, a folder or a glob, relative to the project's root, or a pattern."""
    fingerprints: tuple[str, ...] = ()
    """Every form of the code that was saved or confirmed, oldest first."""
    inferred: bool = False
    """Found in the text, not asked for. It routes delivery and adds a caveat, but never fails `check`."""
    twins: tuple[str, ...] = ()
    """Places that already held the same code, and so cannot be where it moved to."""

    @property
    def path(self) -> str:
        return self.target.partition("::")[0].rstrip("/")

    @property
    def is_pattern(self) -> bool:
        return self.target.startswith(PATTERN)

    @property
    def symbol(self) -> str:
        return self.target.partition("::")[2]


class Memory(NamedTuple):
    id: str
    text: str
    kind: str = "note"
    scope: str = "project"
    path: str = ""
    created: str = ""
    origin: str = "user"
    anchors: tuple[Anchor, ...] = ()
    cues: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    pinned: bool = False
    muted: bool = False
    shared: bool = False
    """Set on a private copy: the team's file with this id serves in its place where there is one."""
    project: str = ""
    """The one project in which a user memory's anchors apply."""
    confirmed: str = ""
    confirmed_by: tuple[str, ...] = ()
    replaced_by: tuple[str, ...] = ()
    """Worked out from the memories that replace this one; never written to its file."""
    shared_with: tuple[str, ...] = ()
    """The projects with which a user memory was shared. No other repository's file serves in its place."""
    forbid: tuple[str, ...] = ()
    """Regular expressions that the anchored files, or all files, must not match."""
    forbid_command: tuple[str, ...] = ()
    source: str = ""
    """Where an inferred or imported memory came from, such as a review comment's author and link."""

    @property
    def is_proposal(self) -> bool:
        """Inferred, and not confirmed yet: it is neither recalled nor delivered."""
        return self.origin == "inferred" and not self.confirmed and self.scope != "team"

    @property
    def is_guard(self) -> bool:
        return bool(self.forbid or self.forbid_command)


class AnchorState(NamedTuple):
    anchor: Anchor
    state: str
    now: str | None
    """Where that code is today."""
    detail: str = ""
    members: tuple[str, ...] = ()
    """Of a pattern: the targets where the memory applies."""

    def describe(self) -> str:
        target = self.anchor.target
        if self.state == CHANGED:
            moved = f" and is now {self.now}" if self.now != target else ""
            return f"{target} has changed{moved}" + (f" ({self.detail})" if self.detail else "")
        if self.state == MISSING and self.detail:
            return f"{target} is not there ({self.detail})"
        return {FRESH: target, MOVED: f"{target} is now {self.now}", MISSING: f"{target} is gone"}[self.state]


class Judged(NamedTuple):
    """A memory as it stands against this checkout, now."""

    memory: Memory
    anchors: tuple[AnchorState, ...]

    @property
    def state(self) -> str:
        return max((anchor.state for anchor in self.anchors), key=STATES.index, default=FRESH)

    @property
    def is_stale(self) -> bool:
        return self.state in ALARMS

    def to_json(self) -> dict[str, object]:
        memory = self.memory
        return {
            "id": memory.id,
            "kind": memory.kind,
            "scope": memory.scope,
            "text": memory.text,
            "path": memory.path,
            "state": self.state,
            "anchors": [
                {"target": each.anchor.target, "state": each.state, "now": each.now}
                | ({"inferred": True} if each.anchor.inferred else {})
                | ({"applies_to": list(each.members)} if each.members else {})
                for each in self.anchors
            ],
            "created": memory.created,
            "origin": memory.origin,
            "cues": list(memory.cues),
            "tags": list(memory.tags),
            "pinned": memory.pinned,
            "muted": memory.muted,
            "proposal": memory.is_proposal,
            "source": memory.source,
            "forbid": list(memory.forbid),
            "forbid_command": list(memory.forbid_command),
            "replaces": list(memory.replaces),
            "replaced_by": list(memory.replaced_by),
        }


def new_id(entropy: bytes = b"") -> str:
    """Ten characters, beginning with a letter so that no YAML reader takes it for a number."""
    first, *rest = (entropy or os.urandom(10))[:10]
    return _ID_LETTERS[first % len(_ID_LETTERS)] + "".join(_ID_ALPHABET[byte % 32] for byte in rest)


def union(*groups: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))


def merge_anchors(known: tuple[Anchor, ...], more: tuple[Anchor, ...]) -> tuple[Anchor, ...]:
    merged = {anchor.target: anchor for anchor in known}
    for anchor in more:
        old = merged.get(anchor.target, anchor)
        merged[anchor.target] = Anchor(
            anchor.target,
            union(old.fingerprints, anchor.fingerprints)[-MOST_ITEMS:],
            old.inferred and anchor.inferred,
            union(old.twins, anchor.twins)[:MOST_ITEMS],
        )
    return tuple(merged.values())
