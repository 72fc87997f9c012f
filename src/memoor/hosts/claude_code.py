"""Claude Code's hook payloads, and the answers that it takes."""

from typing import Any

from memoor.assist.events import EDIT, OWN_TOOL, PROMPT, READ, START, STOP, Event, Touch

NAME = "claude-code"
_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


def parse(payload: dict[str, Any], name: str) -> Event | None:
    """None for an event that means nothing to memoor."""
    event = Event(
        "", NAME, str(payload["session_id"]), str(payload.get("cwd") or "."), payload.get("agent_id") or ""
    )
    if name in ("SessionStart", "SubagentStart"):
        return event._replace(moment=START, is_resumed=payload.get("source") == "resume")
    if name == "UserPromptSubmit":
        return event._replace(moment=PROMPT, text=str(payload.get("prompt") or ""))
    if name == "Stop":
        return event._replace(moment=STOP)
    return _after_tool(event, payload) if name == "PostToolUse" else None


def answer(name: str, text: str) -> dict[str, object]:
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}


def _after_tool(event: Event, payload: dict[str, Any]) -> Event | None:
    tool, given, result = (
        payload.get("tool_name", ""),
        payload.get("tool_input") or {},
        payload.get("tool_response"),
    )
    if tool.startswith("mcp__memoor__"):
        blocks = result if isinstance(result, list) else [{"text": str(result)}]
        return event._replace(moment=OWN_TOOL, text="\n".join(block.get("text", "") for block in blocks))
    path = given.get("file_path") or given.get("notebook_path")
    result = result if isinstance(result, dict) else {}
    if path and tool == "Read":
        file = result.get("file") or {}
        first, length = (
            file.get("startLine") or given.get("offset") or 1,
            file.get("numLines") or given.get("limit"),
        )
        return event._replace(
            moment=READ, touches=(Touch(path, ((first, first + length - 1),) if length else ()),)
        )
    if path and tool in _EDITING_TOOLS:
        lines = tuple(span for hunk in result.get("structuredPatch") or () for span in _changed_lines(hunk))
        return event._replace(moment=EDIT, touches=(Touch(path, lines),))
    return None


def _changed_lines(hunk: dict[str, Any]) -> list[tuple[int, int]]:
    """In the new file, without the hunk's lines of context. A removal touches the lines on both sides."""
    spans, number = [], hunk["newStart"]
    for line in hunk["lines"]:
        if line.startswith(("+", "-")):
            spans.append((number - line.startswith("-"), number))
        number += not line.startswith(("-", "\\"))
    return spans
