"""What a mock model does, one step for each request that offers it tools.

A step is `tool(...)`, `say(...)`, `HANG`, or a function that takes the request and returns one of them.
"""

from typing import NamedTuple


class ToolCall(NamedTuple):
    name: str
    arguments: dict


class Speech(NamedTuple):
    text: str


# Never answers, so that the client can be killed in the middle of a turn.
HANG = object()


def tool(name, /, **arguments):
    return ToolCall(name, arguments)


def say(text):
    return Speech(text)
