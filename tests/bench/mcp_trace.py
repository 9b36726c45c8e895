"""A legal MCP conversation of tool calls that stream progress and logs, as a format-1 trace."""

import random
from collections.abc import Iterator
from typing import BinaryIO

from text import Text, compact

CALLS_AT_ONCE = 4
TOOLS = ["build", "search", "migrate"]
LEVELS = ["info", "info", "info", "notice", "warning"]

# A side, and the members of the message that it sends.
Message = tuple[str, str]


def handshake() -> Iterator[Message]:
    who = {"name": "bench", "version": "1.0.0"}
    revision = {"protocolVersion": "2025-11-25"}
    tools = [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS]
    hello = {**revision, "capabilities": {}, "clientInfo": who}
    welcome = {**revision, "capabilities": {"tools": {}, "logging": {}}, "serverInfo": who}
    yield "client", f'"id":0,"method":"initialize","params":{compact(hello)}'
    yield "backend", f'"id":0,"result":{compact(welcome)}'
    yield "client", '"method":"notifications/initialized"'
    yield "client", '"id":1,"method":"logging/setLevel","params":{"level":"info"}'
    yield "backend", '"id":1,"result":{}'
    yield "client", '"id":2,"method":"tools/list"'
    yield "backend", f'"id":2,"result":{compact({"tools": tools})}'


class Conversation:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        pieces = Text(self.rng).escaped_phrases()
        self.texts = ["".join(self.rng.choices(pieces, k=4)) for _ in pieces]
        self.time = 0
        self.last_id = 2

    def record(self, message: Message) -> str:
        self.time += self.rng.getrandbits(12)
        side, members = message
        return f'{{"t":{self.time},"direction":"{side}","frame":{{"jsonrpc":"2.0",{members}}}}}\n'

    def call(self) -> Iterator[Message]:
        self.last_id += 1
        call_id, tool = self.last_id, self.rng.choice(TOOLS)
        token = f'"progressToken":"{self.rng.getrandbits(64):016x}"'
        query, answer, *texts = self.rng.choices(self.texts, k=self.rng.randint(20, 120))
        yield "client", (f'"id":{call_id},"method":"tools/call","params":{{"name":"{tool}",'
                         f'"arguments":{{"query":"{query}"}},"_meta":{{{token}}}}}')
        for step, text in enumerate(texts, 1):
            if step % 4:
                yield "backend", (f'"method":"notifications/progress","params":{{{token},'
                                  f'"progress":{step},"total":{len(texts)},"message":"{text}"}}')
            else:
                yield "backend", (f'"method":"notifications/message","params":{{"logger":"{tool}",'
                                  f'"level":"{LEVELS[step % len(LEVELS)]}","data":"{text}"}}')
        yield "backend", (f'"id":{call_id},'
                          f'"result":{{"content":[{{"type":"text","text":"{answer}"}}]}}')

    def overlapping_calls(self) -> Iterator[Message]:
        calls = [self.call() for _ in range(CALLS_AT_ONCE)]
        yield from [next(call) for call in calls]
        while calls:
            call = self.rng.choice(calls)
            if message := next(call, None):
                yield message
            else:
                calls.remove(call)

    def write(self, out: BinaryIO, messages: Iterator[Message]) -> int:
        return out.write("".join(map(self.record, messages)).encode())


def write(out: BinaryIO, size: int, seed: int) -> None:
    """Writes whole calls until there are `size` bytes."""
    talk = Conversation(seed)
    out.write(b'{"magitap":1,"started":"2026-01-01T00:00:00.000000Z","program":"bench"}\n')
    talk.write(out, handshake())
    while size > 0:
        size -= talk.write(out, talk.overlapping_calls())
    out.write(f'{{"t":{talk.time},"event":"exit","code":0}}\n'.encode())
