"""Legal magi conversations, of long streamed turns or of short ones, as format-1 traces."""

import random
import uuid
from collections.abc import Callable
from typing import BinaryIO

from text import Text, compact

ENVELOPE = '"protocol":"magi-code.local-agent","version":1'
LIMITS = {
    "frame_bytes": 65536, "json_depth": 32, "id_bytes": 64, "prompt_bytes": 16384,
    "content_chunk_bytes": 16384, "history_page_entries": 100, "history_page_bytes": 32768,
    "requests_per_child": 65536, "pending_responses": 32, "output_deadline_ms": 2000,
}


class Conversation:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.text = Text(self.rng)
        self.pieces = self.text.escaped_phrases()
        self.instance, self.session = self.new_id(), self.new_id()
        self.time = self.seq = self.requests = 0
        self.lines = ['{"magitap":1,"started":"2026-01-01T00:00:00.000000Z","program":"bench"}\n']

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128)))

    def record(self, members: str) -> None:
        self.time += self.rng.getrandbits(12)
        self.lines.append(f'{{"t":{self.time},{members}}}\n')

    def backend(self, members: str) -> None:
        self.seq += 1
        self.record(f'"direction":"backend","frame":{{{ENVELOPE},"instance_id":"{self.instance}",'
                    f'"seq":{self.seq},{members}}}')

    def ask(self, method: str, params: object) -> str:
        """Returns the request's id, as a member."""
        self.requests += 1
        request_id = f'"id":"r{self.requests}"'
        self.record(f'"direction":"client","frame":{{{ENVELOPE},{request_id},"method":"{method}",'
                    f'"params":{compact(params)}}}')
        return request_id

    def call(self, method: str, params: object, result: object) -> None:
        self.backend(f'"type":"response",{self.ask(method, params)},"result":{compact(result)}')

    def event(self, name: str, run: str, members: str) -> None:
        self.backend(f'"type":"event","event":"{name}","data":{{"session_id":"{self.session}",'
                     f'"run_id":"{run}",{members}}}')

    def message(self, run: str, deltas: int) -> None:
        message = f'"message_id":"{self.new_id()}"'
        texts = self.rng.choices(self.pieces, k=deltas)
        for part, text in enumerate(texts):
            self.event("message.delta", run, f'{message},"part":{part},"text":"{text}"')
        self.event("message.reconcile", run,
                   f'{message},"part":0,"last_part":true,"partial":false,"text":"{"".join(texts)}"')

    def begin(self, **limits: int) -> None:
        self.call("initialize", {}, {"capabilities": [], "limits": LIMITS | limits, "status": {}})
        self.call("session.create", {},
                  {"session_id": self.session, "revision": "v0", "durable": False, "notices": []})

    def end(self, out: BinaryIO) -> None:
        self.call("shutdown", {}, {"state": "stopping"})
        self.record('"event":"exit","code":0')
        self.flush(out)

    def start_run(self) -> str:
        run = self.new_id()
        self.call("turn.start", {"session_id": self.session, "prompt": self.text.phrase()},
                  {"accepted": True, "run_id": run})
        self.event("input.persisted", run,
                   f'"message_id":"{self.new_id()}","revision":"a{self.seq}","durable":true')
        return run

    def end_run(self, run: str, outcome: str = "completed") -> None:
        self.event("run.finished", run, f'"outcome":"{outcome}","persistence":"durable"')

    def use_tool(self, run: str) -> None:
        activity = f'"activity_id":"{self.new_id()}","kind":"tool","name":"bash"'
        for state in "started", "completed":
            self.event("activity", run, f'{activity},"state":"{state}","summary":"{state}"')

    def approve(self, run: str) -> None:
        approval = self.new_id()
        self.event("approval.requested", run,
                   f'"approval_id":"{approval}","summary":"{self.rng.choice(self.pieces)}"')
        self.call("approval.answer", {"session_id": self.session, "run_id": run,
                                      "approval_id": approval, "allow": self.rng.random() < 0.8},
                  {"accepted": True})

    def long_turn(self) -> None:
        run = self.start_run()
        for _ in range(self.rng.randint(2, 12)):
            self.message(run, deltas=self.rng.randint(20, 120))
            self.use_tool(run)
        self.end_run(run)

    def short_turn(self) -> None:
        run = self.start_run()
        if self.rng.random() < 0.4:
            self.approve(run)
            self.use_tool(run)
        self.message(run, deltas=self.rng.randint(1, 6))
        if self.rng.random() < 0.2:
            self.call("turn.cancel", {"session_id": self.session, "run_id": run},
                      {"accepted": True})
            self.end_run(run, "cancelled")
        else:
            self.end_run(run)

    def empty_turn(self) -> None:
        self.end_run(self.start_run())

    def flush(self, out: BinaryIO) -> int:
        size = out.write("".join(self.lines).encode())
        self.lines.clear()
        return size


def write_turns(turn: Callable[[Conversation], None], out: BinaryIO, size: int, seed: int) -> None:
    """Writes whole turns until there are `size` bytes."""
    talk = Conversation(seed)
    talk.begin(requests_per_child=size)
    while size > 0:
        turn(talk)
        size -= talk.flush(out)
    talk.end(out)


def write(out: BinaryIO, size: int, seed: int) -> None:
    write_turns(Conversation.long_turn, out, size, seed)


def write_short_turns(out: BinaryIO, size: int, seed: int) -> None:
    write_turns(Conversation.short_turn, out, size, seed)
