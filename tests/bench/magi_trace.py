"""A legal magi conversation of streamed deltas, as a format-1 trace."""

import json
import random
import uuid
from typing import BinaryIO

ENVELOPE = '"protocol":"magi-code.local-agent","version":1'
LIMITS = {
    "frame_bytes": 65536, "json_depth": 32, "id_bytes": 64, "prompt_bytes": 16384,
    "content_chunk_bytes": 16384, "history_page_entries": 100, "history_page_bytes": 32768,
    "requests_per_child": 65536, "pending_responses": 32, "output_deadline_ms": 2000,
}
SYLLABLES = "ba co de fi gu ha je ki lo mu ne or pa qui re si tu ve wo ly an st er ing".split()
# Real text needs escapes and is not all ASCII.
RARE_WORDS = ['"quoted"', "line\n", "naïve", "→", "`code`", "\n\n-"]


def pieces_of_text(rng: random.Random) -> list[str]:
    """Texts of a few words each, as they stand between the quotes of a JSON string."""
    words = ["".join(rng.choices(SYLLABLES, k=rng.randint(1, 4))) for _ in range(2000)]
    words += RARE_WORDS * 8
    texts = (" ".join(rng.choices(words, k=rng.randint(2, 14))) + " " for _ in range(50000))
    return [json.dumps(text, ensure_ascii=False)[1:-1] for text in texts]


class Conversation:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.pieces = pieces_of_text(self.rng)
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
        request_id = self.ask(method, params)
        self.backend(f'"type":"response",{request_id},"result":{compact(result)}')

    def event(self, name: str, run: str, members: str) -> None:
        self.backend(f'"type":"event","event":"{name}","data":{{"session_id":"{self.session}",'
                     f'"run_id":"{run}",{members}}}')

    def message(self, run: str) -> None:
        message = f'"message_id":"{self.new_id()}"'
        texts = self.rng.choices(self.pieces, k=self.rng.randint(20, 120))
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
        self.call("turn.start", {"session_id": self.session, "prompt": "Carry on."},
                  {"accepted": True, "run_id": run})
        self.event("input.persisted", run,
                   f'"message_id":"{self.new_id()}","revision":"a{self.seq}","durable":true')
        return run

    def end_run(self, run: str) -> None:
        self.event("run.finished", run, '"outcome":"completed","persistence":"durable"')

    def turn(self) -> None:
        run = self.start_run()
        for _ in range(self.rng.randint(2, 12)):
            self.message(run)
            activity = f'"activity_id":"{self.new_id()}","kind":"tool","name":"bash"'
            for state in "started", "completed":
                self.event("activity", run, f'{activity},"state":"{state}","summary":"{state}"')
        self.end_run(run)

    def flush(self, out: BinaryIO) -> int:
        size = out.write("".join(self.lines).encode())
        self.lines.clear()
        return size


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def write(out: BinaryIO, size: int, seed: int) -> None:
    """Writes whole turns until there are `size` bytes."""
    talk = Conversation(seed)
    talk.begin()
    while size > 0:
        talk.turn()
        size -= talk.flush(out)
    talk.end(out)
