"""What the server offers over MCP: instructions, tools, and each memory as a resource."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio.to_thread
from mcp import types
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.server.mcpserver.tools import Tool

from memvault import __version__
from memvault.agents.server.tools import Tools
from memvault.api import hooks
from memvault.api.warm import WarmProject
from memvault.errors import MemvaultError
from memvault.index.filter import Filter
from memvault.system import files
from memvault.text import one_line, printable

_SCHEME = "memory://"
_MOST_RESOURCES = 1000  # the client fetches the whole list at each start
_CHANGING_TOOLS = ("remember", "update", "forget", "review", "setup")


class McpServer(MCPServer[Any]):
    """Clients that defer tools are told to load `search` and `remember` at once."""

    def __init__(self, warm: WarmProject) -> None:
        self.greeted = threading.Event()  # set once the client has listed the tools, which ends its handshake
        self._warm = warm
        self._tools = tools = Tools(warm)
        reads, adds = types.ToolAnnotations(read_only_hint=True), types.ToolAnnotations(destructive_hint=False)
        offered = [
            _tool(tools.search, reads, always_loaded=True),
            _tool(tools.remember, adds, always_loaded=True),
            *(_tool(method, reads) for method in (tools.get, tools.recent, tools.status)),
            *(_tool(tools.update), _tool(tools.forget), _tool(tools.review), _tool(tools.setup)),
        ]
        instructions = files.read_text(Path(__file__).with_name("instructions.txt"))
        super().__init__("memvault", instructions=instructions, version=__version__, tools=offered, log_level=None)
        self.resource(_SCHEME + "{id}", name="memory", mime_type="text/markdown")(self._read)

    async def list_tools(self) -> list[types.Tool]:
        """The last step of a client's greeting."""
        self.greeted.set()
        return await super().list_tools()

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> types.CallToolResult | types.InputRequiredResult:
        """Call a tool, and have the client list the resources again if it may have changed them."""
        self.greeted.set()
        result = await super().call_tool(name, arguments, context)
        if context and name in _CHANGING_TOOLS and isinstance(result, types.CallToolResult):
            await context.notify_resources_changed()
        return result

    async def list_resources(self) -> list[types.Resource]:
        """The newest memories by title, so that `@` finds them."""
        return list(await anyio.to_thread.run_sync(self._newest))

    def _newest(self) -> Iterable[types.Resource]:
        with suppress(MemvaultError, OSError), self._warm.apart() as project, hooks.answering(project):
            if project.name and project.is_on("recall"):
                return [
                    types.Resource(uri=_SCHEME + memory.id, name=one_line(printable(memory.title), 120))
                    for memory in project.memories(Filter(handoffs=False), _MOST_RESOURCES)
                ]
        return []

    def _read(self, id: str) -> str:
        """A memory, by its id."""
        try:
            return self._tools.get(id)
        except ToolError as error:
            raise ResourceError(str(error)) from None


def _tool(
    method: Callable[..., Any], hints: types.ToolAnnotations | None = None, *, always_loaded: bool = False
) -> Tool:
    meta = {"anthropic/alwaysLoad": True} if always_loaded else None
    tool = Tool.from_function(method, annotations=hints, meta=meta, structured_output=False)
    # Pydantic's titles, empty defaults and "or null" would double the schema and tell the model nothing.
    tool.parameters.pop("title", None)
    for name, schema in tool.parameters["properties"].items():
        default = {"default": schema["default"]} if schema.get("default") else {}
        plain = schema.get("anyOf", [schema])[0]
        tool.parameters["properties"][name] = {
            k: v for k, v in plain.items() if k not in ("title", "default")
        } | default
    return tool
