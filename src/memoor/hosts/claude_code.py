"""Claude Code's hook payloads, and the answers that it takes."""

from typing import Any

from memoor.assist.events import (
    BEFORE_COMMAND,
    COMMAND,
    EDIT,
    OWN_TOOL,
    PROMPT,
    READ,
    START,
    STOP,
    Event,
    Touch,
)

NAME = "claude-code"
_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
# The host's own messages to the model fire the prompt hook too.
_HOST_MESSAGES = ("<task-notification>", "<system-reminder>", "<local-command-", "<command-")


def parse(payload: dict[str, Any], name: str) -> Event | None:
    """None for an event that means nothing to memoor."""
    event = Event("", NAME, str(payload["session_id"]), str(payload.get("cwd") or "."))
    event = event._replace(agent=payload.get("agent_id") or "", key=payload.get("tool_use_id"))
    if name in ("SessionStart", "SubagentStart"):
        return event._replace(moment=START, is_resumed=payload.get("source") == "resume")
    if name == "UserPromptSubmit":
        text = str(payload.get("prompt") or "")
        text = "" if text.lstrip().startswith(_HOST_MESSAGES) else text
        return event._replace(moment=PROMPT, key=payload.get("prompt_id"), text=text)
    if name == "Stop":
        return event._replace(
            moment=STOP, key=payload.get("prompt_id"), text=payload.get("last_assistant_message") or ""
        )
    if payload.get("tool_name") == "Bash":
        return _command(event, payload, name)
    return _after_tool(event, payload) if name == "PostToolUse" else None


def answer(name: str, text: str, refuses: bool) -> dict[str, object]:
    said = (
        {"permissionDecision": "deny", "permissionDecisionReason": text}
        if refuses
        else {"additionalContext": text}
    )
    return {"hookSpecificOutput": {"hookEventName": name} | said}


def _command(event: Event, payload: dict[str, Any], name: str) -> Event | None:
    given, result = payload.get("tool_input") or {}, payload.get("tool_response")
    event = event._replace(moment=COMMAND, command=str(given.get("command") or ""))
    if name == "PreToolUse":
        return event._replace(moment=BEFORE_COMMAND)
    if name == "PostToolUseFailure" and not payload.get("is_interrupt"):
        return event._replace(failed=True, text=str(payload.get("error") or ""))
    result = result if isinstance(result, dict) else {"stdout": result}
    # A command that was cut short, or is still running, has no outcome.
    if name != "PostToolUse" or result.get("interrupted") or result.get("backgroundTaskId"):
        return None
    return event._replace(
        failed=False, text="\n".join(filter(None, (result.get("stdout"), result.get("stderr"))))
    )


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
        first = file.get("startLine") or given.get("offset") or 1
        length = file.get("numLines") or given.get("limit") or 0
        is_whole = not length or (first == 1 and length == file.get("totalLines"))
        return event._replace(
            moment=READ, touches=(Touch(path, () if is_whole else ((first, first + length - 1),)),)
        )
    if path and tool in _EDITING_TOOLS:
        lines = tuple(span for hunk in result.get("structuredPatch") or () for span in _changed_lines(hunk))
        before = "" if result.get("type") == "create" else result.get("originalFile")
        replaced = (given.get("old_string") or "", given["new_string"]) if "new_string" in given else None
        return event._replace(moment=EDIT, touches=(Touch(path, lines, before, replaced),))
    return None


def _changed_lines(hunk: dict[str, Any]) -> list[tuple[int, int]]:
    """In the new file, without the hunk's lines of context. A pure removal touches the lines around it."""
    added: list[int] = []
    removed: list[int] = []
    number = hunk["newStart"]
    for line in hunk["lines"]:
        if line.startswith("+"):
            added.append(number)
        elif line.startswith("-"):
            removed.append(number)
        number += not line.startswith(("-", "\\"))
    return [(line, line) for line in added] + [(line - 1, line) for line in removed if line not in added]
