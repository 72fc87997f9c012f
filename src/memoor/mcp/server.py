"""The MCP server on standard input and output. It lives and dies with the assistant."""

import gc
import os
import signal
import sys
import threading
from functools import partial
from typing import Any

import anyio
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from mcp import types
from memoor import __version__
from memoor.api import Memoor, MemoorError
from memoor.mcp.background import Background
from memoor.mcp.endpoint import Endpoint
from memoor.mcp.resident import Resident
from memoor.mcp.tools import INSTRUCTIONS, TOOLS

# Loading the model holds the interpreter's lock, so it waits until the client has had its tools.
_WARM_AFTER_LISTING_SECONDS = 0.02
_WARM_AT_LATEST_SECONDS = 0.3
_MOST_WARMING_SECONDS = 10.0


def serve(memoor: Memoor) -> None:
    resident = Resident(memoor)
    endpoint = Endpoint(resident)

    def stop(*_: object) -> None:
        endpoint.close()
        resident.finish()
        os._exit(0)  # threads blocked on input or in the model would hold up an orderly exit

    async def run() -> None:
        server = _server(resident)
        async with stdio_server() as (requests, replies):
            await server.run(requests, replies, server.create_initialization_options())

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    endpoint.start()
    Background(resident).start()
    _warm_after(resident, _WARM_AT_LATEST_SECONDS)
    # A request must not wait the usual five milliseconds each time for background work to give way.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    gc.enable()
    anyio.run(run)
    stop()


def _server(resident: Resident) -> Server[Any]:
    async def list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        _warm_after(resident, _WARM_AFTER_LISTING_SECONDS)
        return types.ListToolsResult(tools=[_declared(name) for name in TOOLS])

    async def call_tool(
        _context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call = partial(_call, resident, params.name, params.arguments or {})
        # Most calls take less time than handing them to a thread and back would.
        is_quick = resident.is_warm.is_set() and params.name != "context"
        text, is_error = call() if is_quick else await anyio.to_thread.run_sync(call, abandon_on_cancel=True)
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)

    return Server(
        "memoor",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _declared(name: str) -> types.Tool:
    tool = TOOLS[name]
    return types.Tool(
        name=name,
        description=tool.description,
        input_schema=tool.schema,
        annotations=types.ToolAnnotations(read_only_hint=True) if tool.is_read_only else None,
        # Claude Code otherwise shows only the name, and a model does not save what it does not know it can.
        _meta={"anthropic/alwaysLoad": True} if name == "remember" else None,
    )


def _call(resident: Resident, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
    if name not in TOOLS:
        return f"There is no tool {name!r}; the tools are {', '.join(TOOLS)}.", True
    resident.is_wanted.set()
    resident.is_warm.wait(_MOST_WARMING_SECONDS)
    try:
        with resident.serving() as memoor:
            return TOOLS[name].call(memoor, **TOOLS[name].checked(arguments)), False
    except (MemoorError, OSError) as error:
        return f"Error: {error}", True


def _warm_after(resident: Resident, seconds: float) -> None:
    timer = threading.Timer(seconds, resident.is_wanted.set)
    timer.daemon = True
    timer.start()
