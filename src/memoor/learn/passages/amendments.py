"""Putting what was decided later before what it amends. It goes by English wording and by numbers."""

import re

from memoor.learn.passages.index import Row
from memoor.learn.passages.wording import Wording

_AMENDS = (
    r"(?i)\b(?:instead|actually|no longer|any ?more|after all|from now on|second thoughts?|scratch that|correction"
    r"|rather than|now (?:use|is|are|go|keep|run)\w*|(?:is|are) now|chang(?:e|ed|ing)|switch\w*|replac\w+|revers\w+"
    r"|revert\w*|revis\w+|supersed\w+|amend\w*|dropp?(?:ed|ing)?|mov(?:e|ed|ing)|rais(?:e|ed|ing)|lower(?:ed|ing)?"
    r"|increas\w+|reduc\w+|updated?)\b"
)
_NUMBER = r"(?<![\w.])\d+(?:[.,]\d+)*"
# Of the query's weight that the earlier passage holds, the later must hold this much.
_SAME_SUBJECT = 0.4
_FEWEST_SHARED_TERMS = 2
_RESTATED = 0.5


def amends(later: Row, earlier: Row, wording: Wording) -> bool:
    new, old = later.passage, earlier.passage
    if new.at <= old.at or new.text.endswith("?"):
        return False
    shared = {*later.terms} & {*earlier.terms}
    if len(shared) < _FEWEST_SHARED_TERMS or wording.weight(shared) <= _SAME_SUBJECT * wording.weight(
        earlier.terms
    ):
        return False
    # Within one conversation, an answer that reports a change follows every request for one.
    if new.session == old.session and new.speaker != old.speaker:
        return False
    numbers = [set(re.findall(_NUMBER, each.text)) for each in (new, old)]
    is_restated = len(shared) >= _RESTATED * min(len({*later.terms}), len({*earlier.terms}))
    return bool(
        re.search(_AMENDS, new.text) or (is_restated and numbers[0] - numbers[1] and numbers[1] - numbers[0])
    )


def latest_word(row: Row, others: list[Row], wording: Wording) -> Row:
    """`row`, or the one among `others`, which are best first, that last amended it."""
    while later := next((other for other in others if amends(other, row, wording)), None):
        row = later
    return row
