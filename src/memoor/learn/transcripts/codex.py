"""Codex's transcripts. The first row describes the session, and `response_item` rows are what the model saw."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from memoor.learn.episodes import ASSISTANT, USER
from memoor.learn.transcripts.host_text import typed
from memoor.learn.transcripts.rows import Fields, Line, Said, Unusable, blocks, inner, seconds, string, texts

HOST = "codex"
# The editor extension puts the open files before this line.
_REQUEST_HEADING = "## My request for Codex:"


def default_files() -> Iterable[Path]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    return [*home.glob("sessions/**/*.jsonl"), *home.glob("archived_sessions/*.jsonl")]


def folder(row: Fields) -> str:
    """Where the session worked, if this row is one of this host's that tells."""
    return string(inner(row, "payload"), "cwd") if row.get("type") in ("session_meta", "turn_context") else ""


def read(path: Path, lines: Iterable[Line]) -> Iterator[Said | Unusable]:
    session = Said(path.stem, "", "", None, "")
    answer: Said | None = None
    is_running = False
    for number, row in lines:
        if row is None:
            yield Unusable(number)
            continue
        payload = inner(row, "payload")
        kind = string(payload, "type")
        if "subagent" in inner(payload, "source"):
            return  # its prompts are another model's
        session = _described(session, row, payload)
        if kind == "task_started":
            is_running = True
        elif kind.endswith("_call") or kind == "turn_aborted":
            answer = None  # what came before was said along the way
        elif kind == "task_complete":
            yield from [answer] if answer else ()
            answer, is_running = None, False
        elif kind == "message" and (text := _text(payload)):
            key, at = string(payload, "id") or f"line-{number}", seconds(row.get("timestamp"))
            said = session._replace(key=key, speaker=payload["role"], at=at, text=text)
            if said.speaker == USER:
                yield from filter(None, (answer, said))
            answer = said if said.speaker == ASSISTANT else None
    if answer and not is_running:  # early versions record neither the start nor the end of a task
        yield answer


def _described(session: Said, row: Fields, payload: Fields) -> Said:
    # A fork repeats the description of the session that it came from, after its own.
    if row.get("type") == "session_meta" and session.folder is None:
        name = string(payload, "id") or string(payload, "session_id") or session.session
        session = session._replace(session=name, branch=string(inner(payload, "git"), "branch"))
    return session._replace(folder=where) if (where := folder(row)) else session


def _text(message: Fields) -> str:
    content = blocks(message.get("content"))
    if message.get("role") == ASSISTANT and message.get("phase") != "commentary":
        return "\n\n".join(texts(content))
    if message.get("role") != USER:
        return ""
    kinds = inner(message, "internal_chat_message_metadata_passthrough").get("content_item_kinds")
    if isinstance(kinds, list):
        content = [block for block, kind in zip(content, kinds, strict=False) if kind == "user.text"]
    return typed([text.rpartition(_REQUEST_HEADING)[2] for text in texts(content)])
