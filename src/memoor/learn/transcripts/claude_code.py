"""Claude Code's transcripts. Each block of an assistant's message has a row, under the message's id."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from memoor.learn.episodes import ASSISTANT, USER
from memoor.learn.transcripts.host_text import typed
from memoor.learn.transcripts.rows import Fields, Line, Said, Unusable, blocks, inner, seconds, string, texts

HOST = "claude-code"
_NOT_CONVERSATION = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage", "toolUseResult")


def default_files() -> Iterable[Path]:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").glob("projects/*/*.jsonl")


def folder(row: Fields) -> str:
    """Where the session worked, if this row is one of this host's that tells."""
    return string(row, "cwd") if "sessionId" in row and "type" in row else ""


def read(path: Path, lines: Iterable[Line]) -> Iterator[Said | Unusable]:
    answer: Said | None = None
    for number, row in lines:
        if row is None:
            yield Unusable(number)
        elif row.get("type") in (USER, ASSISTANT):
            message = inner(row, "message")
            content = blocks(message.get("content"))
            if not content and not message:
                yield Unusable(number)
            if any(map(row.get, _NOT_CONVERSATION)) or message.get("model") == "<synthetic>":
                continue
            kinds = [block.get("type") for block in content]
            if "tool_use" in kinds or "tool_result" in kinds or message.get("stop_reason") == "tool_use":
                answer = None  # what came before a tool call was said along the way
                continue
            said = _said(path, number, row, texts(content))
            if answer and said.key == answer.key:
                said = answer._replace(text=f"{answer.text}\n\n{said.text}")
            elif answer:
                yield answer
            answer = said if said.speaker == ASSISTANT else None
            if said.speaker == USER:
                yield said
    if answer:
        yield answer


def _said(path: Path, number: int, row: Fields, parts: list[str]) -> Said:
    return Said(
        string(row, "sessionId") or path.stem,
        string(inner(row, "message"), "id") or string(row, "uuid") or f"line-{number}",
        row["type"],
        seconds(row.get("timestamp")),
        typed(parts) if row["type"] == USER else "\n\n".join(parts),
        string(row, "cwd") or None,
        string(row, "gitBranch"),
    )
