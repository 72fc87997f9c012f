"""The stretch of time that a query names, as in "on 2 March", "in May 2026" or "yesterday". English and UTC."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

_DAY = 86400
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_DAY_OF_MONTH = r"(\d\d?)(?:st|nd|rd|th)?"
_WRITTEN = (
    rf"(?:\b(in|during|since|of|last)\s+)?(?:\b{_DAY_OF_MONTH}\s+(?:of\s+)?)?\b({'|'.join(_MONTHS)})\b"
    rf"(?:\s+{_DAY_OF_MONTH}\b)?(?:,?\s*(\d{{4}})\b)?"
)
# From and to how many days ago.
_RECENT = {
    "today": (1, 0),
    "yesterday": (2, 0.5),
    "this week": (7, 0),
    "last week": (14, 2),
    "last month": (62, 7),
}
# What happened is often told some days later, and seldom before.
_DAYS_AFTER, _DAYS_BEFORE = 7, 2


class Period(NamedTuple):
    start: float
    end: float

    def nearness(self, at: float) -> float:
        """1 inside the period, falling to 0 around it."""
        days_off = max((self.start - at) / _DAYS_BEFORE, (at - self.end) / _DAYS_AFTER, 0) / _DAY
        return max(1 - days_off, 0)

    @property
    def reach(self) -> tuple[float, float]:
        return self.start - _DAYS_BEFORE * _DAY, self.end + _DAYS_AFTER * _DAY


def named_in(query: str, now: float) -> Period | None:
    """A date without a year is the latest such date before `now`."""
    query = query.lower()
    try:
        if found := re.search(r"\b(\d{4})-(\d\d)-(\d\d)\b", query):
            return _period(*map(int, found.groups()))
        for preposition, day_before, month, day_after, year in re.findall(_WRITTEN, query):
            # "May" and "march" are verbs too.
            if preposition or day_before or day_after or year:
                date = _MONTHS.index(month) + 1, int(day_before or day_after or 0)
                latest = int(year or datetime.fromtimestamp(now, UTC).year)
                period = _period(latest, *date)
                return period if year or period.start <= now else _period(latest - 1, *date)
    except ValueError:  # no such day
        return None
    recent = (days for words, days in _RECENT.items() if re.search(rf"\b{words}\b", query))
    return next((Period(now - start * _DAY, now - end * _DAY) for start, end in recent), None)


def _period(year: int, month: int, day: int) -> Period:
    """Day 0 stands for the whole month."""
    start = datetime(year, month, day or 1, tzinfo=UTC).timestamp()
    next_month = datetime(year + month // 12, month % 12 + 1, 1, tzinfo=UTC).timestamp()
    return Period(start, start + _DAY if day else next_month)
