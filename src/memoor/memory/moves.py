"""Where a symbol went. A wrong answer is worse than none, so every doubt gives none."""

import re
import sys
from collections.abc import Callable, Collection

from memoor.graph.index import CodeIndex
from memoor.graph.symbols import Fingerprint, sketch_of
from memoor.memory.model import Anchor
from memoor.memory.snapshots import Snapshot

MOST_TWINS = 8
MOST_RELATIVES = 200
SAME_ORIGIN = 0.6


def twins(code: CodeIndex, anchor: Anchor, fingerprint: Fingerprint) -> tuple[str, ...]:
    """Other places with this very code. Namesakes come first: they are the ones that could mislead."""
    others = sorted(_copies(code, anchor, [fingerprint.value], fingerprint.trivial) - {anchor.target})
    others.sort(key=lambda each: (Anchor(each).symbol != anchor.symbol, _leaf(each) != _leaf(anchor.target)))
    return tuple(others[:MOST_TWINS])


def relatives(code: CodeIndex, anchor: Anchor) -> list[str]:
    """The places that its name suggests: other files, other classes in its file, and its class's bases."""
    owner, _, member = anchor.symbol.rpartition(".")
    found = [each for each in code.named(anchor.symbol, MOST_RELATIVES) if each.name == anchor.symbol]
    found += [each for each in code.symbols(anchor.path) if owner and each.name.endswith(f".{member}")]
    found += [
        each for base in _bases(code, anchor) for each in code.named(f"{base}.{member}", MOST_RELATIVES)
    ]
    return list(dict.fromkeys(each.target for each in found if each.target != anchor.target))


def same_code(
    code: CodeIndex, anchor: Anchor, fingerprints: list[str], before: Snapshot | None
) -> str | None:
    """The one new place with this very code.

    A slight or duplicated body could be anyone's, so it is followed only on the evidence of its name.
    """
    by_name = bool(anchor.twins or (before and before.is_slight))
    found = _copies(code, anchor, fingerprints, by_name)
    new = sorted(found.difference(anchor.twins))
    if len(new) == 1 and not by_name and not _is_slight(code, new[0]):
        return new[0]
    if named := [target for target in new if Anchor(target).symbol == anchor.symbol]:
        rivals = [twin for twin in anchor.twins if Anchor(twin).symbol == anchor.symbol]
    else:
        named = [target for target in new if _is_same_member(code, anchor, Anchor(target))]
        rivals = [twin for twin in anchor.twins if _leaf(twin) == _leaf(anchor.target)]
    return heir(anchor, named, set(rivals) - found) if len(rivals) < MOST_TWINS else None


def changed_code(code: CodeIndex, anchor: Anchor, before: Snapshot) -> str | None:
    """Where the code went if it also changed: a new symbol of that name that still resembles it."""

    def is_alike(target: str) -> bool:
        place = Anchor(target)
        fits = place.symbol == anchor.symbol or _is_same_member(code, anchor, place)
        source = code.source(place.path, place.symbol) if fits and not _is_slight(code, target) else None
        return resembles(before.text, source or "")

    return newcomer(anchor, before.relatives.get(anchor.symbol), relatives(code, anchor), is_alike)


def newcomer(
    anchor: Anchor, then: list[str] | None, now: list[str], fits: Callable[[str], bool]
) -> str | None:
    """The anchor's heir among the relatives that it has `now`, and did not have `then`."""
    if then is None or max(len(then), len(now)) + 1 >= MOST_RELATIVES:
        return None
    new = [place for place in now if place not in then and place not in anchor.twins and fits(place)]
    namesakes = (twin for twin in anchor.twins if Anchor(twin).symbol == anchor.symbol)
    return heir(anchor, new, {*then, *namesakes} - {anchor.target, *now})


def heir(anchor: Anchor, new: list[str], vanished: Collection[str]) -> str | None:
    """Which of the `new` places is the anchor's, when lookalikes have `vanished` and may be among them.

    Folders that move keep the ends of their paths, and that tells the claims apart.
    """
    if len(new) == 1 and not vanished:
        return new[0]
    ranked = sorted(((_shared_ending(anchor.target, place), place) for place in new), reverse=True)
    if not ranked:
        return None
    best, place = ranked[0]
    rivals = [length for length, _ in ranked[1:]] + [_shared_ending(other, place) for other in vanished]
    return place if best > max(rivals) else None


def resembles(before: str, after: str) -> bool:
    from difflib import SequenceMatcher

    old, new = re.findall(r"\w+", before), re.findall(r"\w+", after)
    return bool(old and new) and SequenceMatcher(None, old, new).ratio() >= SAME_ORIGIN


def _copies(code: CodeIndex, anchor: Anchor, fingerprints: list[str], by_name: bool) -> set[str]:
    """Hundreds of files can hold something like `x = 1`. Looking `by_name` spares parsing them all."""
    if not by_name:
        return {each.target for value in fingerprints for each in code.with_fingerprint(value)}
    sketches = set(map(sketch_of, fingerprints))
    return {
        each.target
        for each in code.named(_leaf(anchor.target), sys.maxsize)
        if each.sketch in sketches
        if (found := code.fingerprint(each.path, each.name)) and found.value in fingerprints
    }


def _shared_ending(one: str, other: str) -> int:
    pairs = list(zip(*(reversed(Anchor(each).path.split("/")) for each in (one, other)), strict=False))
    return next((length for length, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _leaf(target: str) -> str:
    return Anchor(target).symbol.rpartition(".")[2]


def _is_slight(code: CodeIndex, target: str) -> bool:
    place = Anchor(target)
    fingerprint = code.fingerprint(place.path, place.symbol)
    return fingerprint is None or fingerprint.trivial


def _is_same_member(code: CodeIndex, anchor: Anchor, place: Anchor) -> bool:
    """Whether `place` is the anchored member after its class was renamed, or split off into a base."""
    owner, _, member = anchor.symbol.rpartition(".")
    new_owner, _, new_member = place.symbol.rpartition(".")
    if not owner or not new_owner or member != new_member:
        return False
    if code.fingerprint(anchor.path, owner) is None:
        return place.path == anchor.path
    return new_owner.rpartition(".")[2] in _bases(code, anchor)


def _bases(code: CodeIndex, anchor: Anchor) -> list[str]:
    """The names in the header of the anchored member's class."""
    owner = anchor.symbol.rpartition(".")[0]
    outline = code.source(anchor.path, owner) if owner else None
    header = re.search(r"\b(?:class|interface)\s+[\w$]+([^:{]*)", outline or "")
    return re.findall(r"[\w$]+", header[1]) if header else []
