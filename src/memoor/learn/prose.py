"""The part of a prompt that its author wrote, as against what was pasted, quoted or put there by a program."""

import re

_LONGEST_PROMPT = 20_000
_LONGEST_LINE = 1500

_HOST_MESSAGE = r"\s*(?:/[\w:-]+(?:\s|$)|[{\[]|This session is being continued|Caveat: |Stop hook feedback)"
_MARKUP = (
    r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|<([a-z][\w-]{0,40}[-_]\w{1,40})[^<>\n]{0,200}>.*?(?:</\2>|\Z)"
)
_MACHINE_LINE = (
    r"\s{2,}(?![\s*-])|\t|[>#$+@|{}<\[]|//|/\*|-[^ ]|- \[\w+\]|memoor\b[^:]{0,20}:|\d[\d:/.-]{7}"
    r"|diff --git|commit \w{7}"
    r"|npm (?:WARN|ERR|warn|error)|Traceback|(?:[\w.]*(?:Error|Exception)|error|warning|hint|fatal|E)(?:\[\w+\])?[: ] "
    r"|(?:INFO|WARN|WARNING|ERROR|DEBUG|FAILED|TODO|FIXME)\b|(?:User|Assistant|Human|System|From|Subject|Author):"
    r"|(?:Hi|Hello|Dear) [\w ]{1,30},$|\S+:\d+[: ]|.*(?:[{};]$| == | => )"
)
# A prompt that opens so is its author's, whatever code the line names and whatever is pasted below.
_OWN_OPENING = r"(?i) {0,3}\**((?:please )?remember(?: that|:))\**(?= +\S)"
# A line break in the middle of a sentence, as against one before a new request.
_WRAP = (
    r"(?<=[\w,])\n(?=[a-z])(?!(?:now|then|also|next|ok|please|can|could|fix|add|run|write|make|update|remember"
    r"|thanks)\b)"
)
_QUOTATION = r"\"[^\"]*\"|“[^“”]*”|`[^`]*`|(?<!\w)'[^']*'(?!\w)"
_SENTENCE_END = r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?]+(?: +|$)"


def paragraphs(prompt: str) -> list[list[str]]:
    """The lines of each paragraph in which no line looks like code, a log or a quotation.

    Of a very long prompt only the first paragraphs are read. Fenced code and tagged blocks give an empty one.
    """
    if re.match(_HOST_MESSAGE, prompt):
        return []
    text = prompt[:_LONGEST_PROMPT].replace("\r\n", "\n").replace("’", "'")
    if opening := re.match(_OWN_OPENING, text := text.lstrip("\n")):
        text = opening[1] + text[opening.end() :]
    blocks = re.split(r"\n[ \t]*\n", re.sub(_MARKUP, "\n\n```\n\n", text))
    found: list[list[str]] = []
    for block in blocks[:-1] if len(prompt) > _LONGEST_PROMPT else blocks:
        lines = [line.rstrip() for line in block.split("\n") if line.strip()]
        if lines == ["```"]:
            found.append([])
            continue
        own = lines[:1] if opening and not found and len(lines[0]) <= _LONGEST_LINE else []
        if any(len(line) > _LONGEST_LINE or re.match(_MACHINE_LINE, line) for line in lines[len(own) :]):
            # Unfenced, a paste has no end that can be told, so it stands as a line that introduces the rest.
            found.append([*own, "pasted:"])
        elif lines:
            tidy = "\n".join(" ".join(line.split()) for line in lines)
            found.append(re.sub(_WRAP, " ", tidy).split("\n"))
    return found


def unquoted(text: str) -> str:
    """The same length as `text`, with what is quoted blanked out."""
    return re.sub(_QUOTATION, lambda quoted: "_" * len(quoted[0]), text)


def sentences(line: str) -> list[str]:
    ends = [end.end() for end in re.finditer(_SENTENCE_END, unquoted(line))]
    pieces = (line[start:end].strip() for start, end in zip([0, *ends], [*ends, len(line)], strict=True))
    return list(filter(None, pieces))
