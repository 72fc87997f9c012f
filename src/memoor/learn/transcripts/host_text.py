"""Telling what the user typed from what a host, or memoor, sent in the user's name."""

import re

_TAGS = (
    "system-reminder|command-(?:name|message|args)|local-command-[a-z]+|bash-(?:input|stdout|stderr)|ide_[a-z_]+"
    "|task-notification|teammate-message|user-prompt-submit-hook|session-start-hook|hook_(?:context|prompt)"
    "|environment_context|user_instructions|user_shell_command|user_action|turn_aborted|subagent_notification|skill"
)
# One that is never closed reaches to the end, which also keeps the search linear.
_ELEMENT = re.compile(rf"(?s)<({_TAGS})(?: [^<>]{{0,200}})?>.*?(?:</\1>|\Z)")
_OPENINGS = (
    "[Request interrupted",
    "Caveat: The messages below",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
    "# AGENTS.md instructions",
    "memoor: ",
    "memoor brief: ",
)


def typed(texts: list[str]) -> str:
    stripped = (_ELEMENT.sub("", text).strip() for text in texts)
    return "\n\n".join(text for text in stripped if text and not text.startswith(_OPENINGS))
