"""Regular expressions that people write. RE2 runs them in linear time, whatever they are."""

from functools import lru_cache
from typing import Any


@lru_cache(maxsize=512)
def compile_pattern(pattern: str) -> Any:
    """For UTF-8 bytes, with ^ and $ at each line. Raises ValueError with the reason."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(b"(?m)" + pattern.encode(), options)
    except re2.error as error:
        cause = error.args[0].decode("utf-8", "replace").replace("(?m)", "")
        raise ValueError(
            f"{pattern!r} is not valid ({cause}); RE2 has no lookaround or backreferences"
        ) from None
    if compiled.search(b""):
        raise ValueError(f"{pattern!r} matches empty text, and so everything; make it more specific")
    return compiled


def matching_lines(pattern: str, content: bytes) -> list[tuple[int, str]]:
    """The number and text of each line on which a match starts."""
    content = content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    compiled, found = compile_pattern(pattern), []
    position = counted = 0
    number = 1
    while position < len(content) and (match := compiled.search(content, position)):
        start = content.rfind(b"\n", 0, match.start()) + 1
        end = content.find(b"\n", match.start())
        position = len(content) if end < 0 else end + 1
        number += content.count(b"\n", counted, start)
        counted = start
        found.append((number, content[start:position].decode("utf-8", "replace").strip()))
    return found
