"""Legal deepseek-harness sessions, as logs and as a trace of the SDK's stdio protocol."""

import random
from typing import BinaryIO, NamedTuple

from text import compact

WORDS = ["the", "test", "fails", "because", "buffer", "is", "never", "flushed", "so", "we", "read",
         "config.json", "first,", "then", "patch", "it.\n", '"quoted"', "naïve", "→", "42"]
MODEL = {"kind": "model", "provider": "example", "model": "example-large"}
STARTED = 1_790_000_000_000
SESSION = b"session-0b9c1f6e-52d3-4a77-9e08-c41d7a3b65f2"

Place = dict[str, object]  # the turn and the step


class Block(NamedTuple):
    """One block of a message, and its deltas as JSON, which is made once and used many times."""
    content: dict[str, str]
    deltas: list[bytes]


def make_block(rng: random.Random, kind: str, index: int) -> Block:
    pieces = [" " + " ".join(rng.choices(WORDS, k=rng.randint(1, 4)))
              for _ in range(rng.randint(20, 200))]
    deltas = [f'{{"type":"{kind}-delta","index":{index},"text":{compact(piece)}}}'.encode()
              for piece in pieces]
    return Block({"type": kind, "text": "".join(pieces)}, deltas)


def make_call(rng: random.Random, index: int, call_id: str) -> Block:
    arguments = compact({"command": " ".join(rng.choices(WORDS, k=8))})
    deltas = [{"type": "tool-call-delta", "index": index, "id": call_id,
               "argumentsDelta": arguments[at:at + 16]} for at in range(0, len(arguments), 16)]
    return Block({"type": "tool-call", "id": call_id, "name": "bash", "arguments": arguments},
                 [compact(delta).encode() for delta in deltas])


class Log:
    """Numbers events and writes them, in the wrapped form of format 0."""

    def __init__(self, out: BinaryIO) -> None:
        self.out = out
        self.seq = self.size = 0
        self.begin()

    def begin(self) -> None:
        self.out.write(b'{"type":"session","version":0,"id":"bench","createdAt":%d,'
                       b'"cwd":"/project","delegationDepth":0}\n' % STARTED)

    def add(self, event: bytes) -> None:
        self.size += self.out.write(event + b"\n")
        self.seq += 1

    def event(self, kind: str, data: object, **members: object) -> int:
        """Returns the event's seq."""
        event = {"type": kind, "seq": self.seq, "time": STARTED + self.seq, "data": data, **members}
        self.add(compact(event).encode())
        return self.seq - 1

    def chunks(self, place: Place, chunks: list[bytes]) -> None:
        line = b'{"type":"assistant/chunk","seq":%d,"time":%d,"data":{%b,"chunk":%b}}'
        members = compact(place).encode()[1:-1]
        for chunk in chunks:
            self.add(line % (self.seq, STARTED + self.seq, members, chunk))

    def message(self, role: str, content: object, source: object) -> dict[str, object]:
        return {"id": f"message-{self.seq}", "role": role, "content": content, "source": source}

    def prompt(self, text: str, **members: object) -> int:
        message = self.message("user", [{"type": "text", "text": text}], {"kind": "user"})
        return self.event("user/message", message, **members or {"surfaceOp": "append"})


class Wire(Log):
    """Writes each event as the notification that carries it."""

    def record(self, side: bytes, members: bytes) -> bytes:
        return b'{"t":%d,"direction":"%b","frame":{"jsonrpc":"2.0",%b}}' % (
            self.seq * 997, side, members)

    def call(self, number: int, method: bytes, params: bytes, result: bytes) -> None:
        request = b'"id":%d,"method":"%b","params":%b' % (number, method, params)
        reply = b'"id":%d,"result":%b' % (number, result)
        self.out.write(b"%b\n%b\n" % (self.record(b"client", request),
                                      self.record(b"backend", reply)))

    def begin(self) -> None:
        self.out.write(b'{"magitap":1,"started":"2026-01-01T00:00:00.000000Z","program":"bench"}\n')
        self.call(1, b"initialize", b'{"cwd":"/project","provider":"p","model":"m"}',
                  b'{"serverInfo":{"name":"deepseek-harness-sdk-runtime","version":"0.0.1"}}')

    def add(self, event: bytes) -> None:
        super().add(self.record(b"backend", b'"method":"session.event","params":'
                                b'{"sessionId":"%b","event":%b}' % (SESSION, event)))

    def end(self) -> None:
        self.call(2, b"shutdown", b"{}", b"{}")
        self.out.write(b'{"event":"exit","code":0}\n')


def write_answer(log: Log, place: Place, blocks: list[Block], reason: str) -> None:
    chunks = []
    for index, block in enumerate(blocks):
        start = {"type": "block-start", "index": index, "blockType": block.content["type"]}
        end = {"type": "block-end", "index": index, "block": block.content}
        chunks += [compact(start).encode(), *block.deltas, compact(end).encode()]
    chunks += [b'{"type":"usage","usage":{"inputTokens":900,"outputTokens":%d}}' % len(chunks),
               b'{"type":"finish","reason":{"kind":"%b"}}' % reason.encode()]
    first = log.seq
    log.chunks(place, chunks)
    message = log.message("assistant", [block.content for block in blocks], MODEL)
    log.event("assistant/message", place | {"message": message},
              sourceEventSeqs=list(range(first, log.seq)), surfaceOp="append")


def write_call(log: Log, place: Place, call: dict[str, str]) -> None:
    seq = log.event("tool/call", place | {"callId": call["id"], "name": call["name"],
                                          "arguments": call["arguments"]})
    result = {"type": "tool-result", "toolCallId": call["id"], "isError": False,
              "content": [{"type": "text", "text": "2 files changed\n"}]}
    message = log.message("user", [result], {"kind": "tool", "callId": call["id"]})
    log.event("tool/result", place | {"message": message},
              sourceEventSeqs=[seq], surfaceOp="append")


def write_turns(log: Log, size: int, seed: int) -> None:
    """Whole turns of streamed reasoning, text and tool calls, until `size` bytes are written."""
    rng = random.Random(seed)
    thoughts = [make_block(rng, "reasoning", 0) for _ in range(200)]
    texts = [make_block(rng, "text", 1) for _ in range(200)]
    turn = 0
    while log.size < size:
        turn += 1
        log.event("turn/start", {"turn": turn})
        steps = rng.randint(1, 4)
        for step in range(1, steps + 1):
            place: Place = {"turn": turn, "step": step}
            log.event("step/start", place)
            if step == 1:
                log.prompt(" ".join(rng.choices(WORDS, k=12)))
            if turn == step == 1:
                config = {"provider": MODEL["provider"], "model": MODEL["model"]}
                log.event("request/header", {"header": {"config": config}, "reason": "initial"})
            blocks = [rng.choice(thoughts), rng.choice(texts)]
            if step < steps:
                call = make_call(rng, len(blocks), f"call-{log.seq}")
                write_answer(log, place, [*blocks, call], "tool-calls")
                write_call(log, place, call.content)
            else:
                write_answer(log, place, blocks, "stop")
            log.event("step/end", place)
        log.event("turn/end", {"turn": turn, "reason": {"kind": "completed"}})


def write(out: BinaryIO, size: int, seed: int) -> None:
    write_turns(Log(out), size, seed)


def write_trace(out: BinaryIO, size: int, seed: int) -> None:
    wire = Wire(out)
    write_turns(wire, size, seed)
    wire.end()


def write_surface(out: BinaryIO, size: int, seed: int) -> None:
    """A surface that keeps growing, while short spans anywhere on it are replaced."""
    rng = random.Random(seed)
    log = Log(out)
    groups: list[list[int]] = []  # the surface, in runs of neighbours
    while log.size < size:
        groups.append([log.prompt(rng.choice(WORDS)) for _ in range(4)])
        span = rng.choice(groups)
        replace = {"op": "replace", "start": span[0], "end": span[-1]}
        span[:] = [log.prompt("a summary", surfaceOp=replace, sourceEventSeqs=span)]
