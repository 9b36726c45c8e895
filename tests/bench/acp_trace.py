"""A legal ACP conversation: prompts, streamed answers, tool calls, permissions and cancels."""

import uuid
from typing import BinaryIO

from rpc_trace import WHO, Json, RpcTrace

OPTIONS = [{"optionId": "always", "name": "Allow for this session", "kind": "allow_always"},
           {"optionId": "once", "name": "Allow", "kind": "allow_once"},
           {"optionId": "no", "name": "Reject", "kind": "reject_once"}]


def block(text: str) -> Json:
    return {"type": "text", "text": text}


class AcpTrace(RpcTrace):
    session: Json

    def begin(self) -> None:
        self.call("client", "initialize",
                  {"protocolVersion": 1, "clientCapabilities": {"fs": {"readTextFile": True}},
                   "clientInfo": WHO},
                  {"protocolVersion": 1, "agentCapabilities": {}, "authMethods": []})
        self.new_session()

    def new_session(self) -> None:
        self.session = {"sessionId": str(uuid.UUID(int=self.rng.getrandbits(128)))}
        self.call("client", "session/new", {"cwd": "/home/u/project", "mcpServers": []},
                  self.session)

    def update(self, kind: str, /, **members: object) -> None:
        update: Json = {"sessionUpdate": kind}
        self.notify("backend", "session/update", {**self.session, "update": update | members})

    def stream(self, kind: str, most: int) -> None:
        for _ in range(self.rng.randint(1, most)):
            self.update(kind, content=block(self.text.phrase()[:self.rng.randint(3, 40)]))

    def is_allowed(self, call: Json) -> bool:
        choice = self.rng.choice(OPTIONS)["optionId"]
        self.call("backend", "session/request_permission",
                  {**self.session, "options": OPTIONS, "toolCall": call},
                  {"outcome": {"outcome": "selected", "optionId": choice}})
        return choice != "no"

    def use_tool(self) -> None:
        call_id, path = f"call_{self.rng.getrandbits(64):x}", self.text.path()
        kind = self.rng.choice(["read", "edit", "execute"])
        call: Json = {"toolCallId": call_id, "status": "pending", "title": self.text.phrase(),
                      "kind": kind, "locations": [] if kind == "execute" else [{"path": path}]}
        self.update("tool_call", **call)
        output = self.text.lines(6)
        if kind == "read":
            self.call("backend", "fs/read_text_file", {**self.session, "path": path},
                      {"content": output})
        elif not self.is_allowed(call):
            self.update("tool_call_update", toolCallId=call_id, status="failed")
            return
        result: Json = {"type": "content", "content": block(output)}
        if kind == "edit":
            result = {"type": "diff", "path": path, "oldText": None, "newText": output}
        self.update("tool_call_update", toolCallId=call_id, status="completed", content=[result])

    def turn(self) -> None:
        number = self.ask("client", "session/prompt",
                          {**self.session, "prompt": [block(self.text.lines(2))]})
        if self.chance(0.2):
            self.update("plan", entries=[
                {"content": self.text.phrase(), "priority": "medium", "status": "pending"}
                for _ in range(self.rng.randint(1, 4))])
        for _ in range(self.rng.randrange(3)):
            self.stream("agent_thought_chunk", 4)
            self.use_tool()
        self.stream("agent_message_chunk", 20)
        self.update("usage_update", used=self.rng.randrange(100_000), size=1048576)
        is_cancelled = self.chance(0.1)
        if is_cancelled:
            self.notify("client", "session/cancel", self.session)
        self.send("backend", id=number,
                  result={"stopReason": "cancelled" if is_cancelled else "end_turn"})


def write(out: BinaryIO, size: int, seed: int) -> None:
    talk = AcpTrace(out, seed)
    talk.begin()
    talk.fill(size, {talk.turn: 30, talk.new_session: 1, talk.log: 3})
    talk.end()
