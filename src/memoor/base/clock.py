"""Times are kept as UTC text, `2027-01-04T09:12:00Z`, which sorts in time order."""

import re
import time
from contextlib import suppress
from datetime import UTC, datetime

_WRITTEN_FORMS = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %b %y")
_DAY = 86400


def iso(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def seconds(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def parse(written: str) -> str:
    """A date as people type it. One without a zone is UTC. Raises ValueError with the reason."""
    text = written.strip().upper().removesuffix(" UTC")
    if numeric := re.fullmatch(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})([T ].*)?", text):
        first, second, third = map(int, numeric.group(1, 2, 3))
        if first < 100:
            if third < 100 or (first <= 12 and second <= 12 and first != second):
                raise ValueError(f"the date {written!r} can be read in two ways; write it as YYYY-MM-DD")
            first, second, third = (third, second, first) if first > 12 else (third, first, second)
        text = f"{first:04}-{second:02}-{third:02}{numeric[4] or ''}"
    with suppress(ValueError, OverflowError, OSError):
        moment = datetime.fromisoformat(text)
        return _in_utc(moment)
    words = " ".join(re.findall(r"\d+|(?<!\d)\b[A-Z]+", text))
    for form in _WRITTEN_FORMS:
        with suppress(ValueError):
            return _in_utc(datetime.strptime(words, form))
    raise ValueError(f"{written!r} is not a date; write it as YYYY-MM-DD")


def _in_utc(moment: datetime) -> str:
    moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    if moment.year < 1970:  # a slip of the finger, which Windows cannot even convert
        raise ValueError(moment)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def days_since(text: str) -> float:
    return max(time.time() - seconds(text), 0) / _DAY


def age(text: str) -> str:
    days = int(days_since(text))
    if days < 2:
        return "1 day old" if days else "today"
    if days < 60:
        return f"{days} days old"
    return f"{days // 30} months old" if days < 730 else f"{days // 365} years old"
