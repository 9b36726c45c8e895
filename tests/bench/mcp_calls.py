"""A legal MCP conversation of short calls, each with one reply, as most hosts have them."""

from typing import BinaryIO

from rpc_trace import WHO, Json, RpcTrace
from text import compact

STRING, NUMBER = {"type": "string"}, {"type": "number"}
TOOLS: list[Json] = [
    {"name": "add", "inputSchema": {
        "type": "object", "properties": {"a": NUMBER, "b": NUMBER}, "required": ["a", "b"]}},
    {"name": "read_file", "annotations": {"readOnlyHint": True}, "inputSchema": {
        "type": "object", "properties": {"path": STRING, "head": NUMBER}, "required": ["path"]}},
    {"name": "search", "title": "Search notes",
     "inputSchema": {"type": "object", "properties": {"query": STRING, "tags": {"type": "array"}}},
     "outputSchema": {"type": "object", "properties": {"notes": {"type": "array"}}}},
]


def content(text: str) -> Json:
    return {"content": [{"type": "text", "text": text}]}


class McpCalls(RpcTrace):
    def arrange(self, side: str, members: Json) -> Json:
        """In the order of the TypeScript SDK."""
        id_member = {"id": members.pop("id")} if "id" in members else {}
        return {**members, "jsonrpc": "2.0", **id_member}

    def begin(self) -> None:
        revision = {"protocolVersion": "2025-11-25"}
        offers: Json = {"tools": {}, "resources": {}, "prompts": {}, "logging": {}}
        self.call("client", "initialize",
                  {**revision, "capabilities": {"roots": {}}, "clientInfo": WHO},
                  {**revision, "capabilities": offers, "serverInfo": WHO})
        self.notify("client", "notifications/initialized")
        self.list_tools()

    def list_tools(self) -> None:
        self.call("client", "tools/list", None, {"tools": TOOLS})

    def call_tool(self, name: str, arguments: Json, result: Json) -> None:
        params: Json = {"name": name, "arguments": arguments}
        if self.chance(0.2):
            params["_meta"] = {"progressToken": self.next_id["client"]}
        self.call("client", "tools/call", params, result)

    def add(self) -> None:
        a, b = self.rng.randrange(1000), self.rng.randrange(1000) / 4
        self.call_tool("add", {"a": a, "b": b}, content(str(a + b)))

    def read_file(self) -> None:
        arguments: Json = {"path": self.text.path()}
        if self.chance(0.3):
            arguments["head"] = self.rng.randint(1, 50)
        missing = content(f"No such file: {arguments['path']}") | {"isError": True}
        self.call_tool("read_file", arguments,
                       missing if self.chance(0.1) else content(self.text.lines(6)))

    def search(self) -> None:
        tags = self.rng.choices(self.text.names, k=self.rng.randrange(3))
        found = {"notes": [{"name": self.text.name(), "score": self.rng.randrange(100) / 100}
                           for _ in range(self.rng.randrange(4))]}
        self.call_tool("search", {"query": self.text.phrase(), **({"tags": tags} if tags else {})},
                       {**content(compact(found)), "structuredContent": found})

    def read_resource(self) -> None:
        uri = f"file://{self.text.path()}"
        resource = {"uri": uri, "mimeType": "text/plain", "text": self.text.lines(3)}
        self.call("client", "resources/read", {"uri": uri}, {"contents": [resource]})

    def get_prompt(self) -> None:
        message = {"role": "user", "content": {"type": "text", "text": self.text.phrase()}}
        self.call("client", "prompts/get", {"name": "review"}, {"messages": [message]})

    def ping(self) -> None:
        self.call("client", "ping", None, {})

    def list_roots(self) -> None:
        self.call("backend", "roots/list", None, {"roots": [{"uri": "file:///home/u/project"}]})

    def report(self) -> None:
        self.notify("backend", "notifications/message",
                    {"level": "info", "data": {"message": self.text.phrase()}})


def write(out: BinaryIO, size: int, seed: int) -> None:
    talk = McpCalls(out, seed)
    talk.begin()
    talk.fill(size, {talk.add: 30, talk.read_file: 22, talk.search: 22, talk.read_resource: 8,
                     talk.get_prompt: 3, talk.ping: 6, talk.list_tools: 1, talk.list_roots: 1,
                     talk.report: 4, talk.log: 3})
    talk.end()
