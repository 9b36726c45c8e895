#!/usr/bin/env python3
"""A small concurrent backend that speaks magi, with switches for the races that real ones have.

Each request is handled by a task of its own, while another task plays the run: it saves the prompt,
streams some text, asks to run a tool, runs it, and streams the rest. The model, the disk and the
tool are only waits of uneven length. With no switch it is correct.
"""
from __future__ import annotations

import argparse
import asyncio
import json
import random
import sys
import uuid
from dataclasses import dataclass, field
from typing import Any, Awaitable, Callable, Dict

Json = Dict[str, Any]

RACES = {
    "late-event": "a cancel does not stop the chunk that the model has on its way",
    "stale-cancel": "a run that has finished can still be cancelled",
    "stale-approval": "a cancel leaves the approval in its slot",
    "seq-before-await": "a status reply takes its seq, and only then asks the provider",
}
LIMITS = {"frame_bytes": 65536, "json_depth": 32, "id_bytes": 64, "prompt_bytes": 16384,
          "content_chunk_bytes": 16384, "history_page_entries": 100, "history_page_bytes": 32768,
          "requests_per_child": 4096, "pending_responses": 32, "output_deadline_ms": 2000}
APPROVAL_SECONDS = 60


class Refused(Exception):
    """Ends a request with an error. The argument is its code."""


def new_id() -> str:
    return str(uuid.uuid4())


async def take_about(milliseconds: float) -> None:
    await asyncio.sleep(random.uniform(0.5, 1.5) * milliseconds / 1000)


@dataclass
class Session:
    id: str = field(default_factory=new_id)
    revision: str = field(default_factory=new_id)
    history: list[Json] = field(default_factory=list)

    def append(self, kind: str, message_id: str, text: str) -> None:
        self.history.append({"kind": kind, "message_id": message_id, "part": 0, "last_part": True,
                             "partial": False, "text": text})
        self.revision = new_id()


@dataclass
class Run:
    session: Session
    id: str = field(default_factory=new_id)
    is_cancelled: bool = False
    is_finished: bool = False
    work: asyncio.Task[None] | None = None


@dataclass
class Approval:
    run: Run
    answer: asyncio.Future[bool]
    id: str = field(default_factory=new_id)


class Backend:
    def __init__(self, races: list[str], is_disk_full: bool) -> None:
        self.races = races
        self.is_disk_full = is_disk_full
        self.instance_id = new_id()
        self.seq = 0
        self.is_initialized = self.is_stopping = False
        self.sessions: dict[str, Session] = {}
        self.run: Run | None = None
        self.approval: Approval | None = None
        self.tasks: set[asyncio.Future[None]] = set()
        self.methods: dict[str, Callable[[Json], Awaitable[Json]]] = {
            "initialize": self.initialize, "status": self.status, "shutdown": self.shutdown,
            "session.create": self.create_session, "history.page": self.page_history,
            "turn.start": self.start_turn, "turn.cancel": self.cancel_turn,
            "approval.answer": self.answer_approval}

    def spawn(self, job: Awaitable[None]) -> None:
        task = asyncio.ensure_future(job)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    def take_seq(self) -> int:
        self.seq += 1
        return self.seq

    def send(self, members: Json, seq: int | None = None) -> None:
        frame = {"protocol": "magi-code.local-agent", "version": 1, "instance_id": self.instance_id,
                 "seq": seq or self.take_seq(), **members}
        print(json.dumps(frame, separators=(",", ":")), flush=True)

    def emit(self, run: Run, event: str, **data: Any) -> None:
        self.send({"type": "event", "event": event,
                   "data": {"session_id": run.session.id, "run_id": run.id, **data}})

    # ---- Requests

    async def handle(self, request: Json) -> None:
        method = request["method"]
        seq = self.take_seq() if method == "status" and "seq-before-await" in self.races else None
        try:
            if method not in self.methods:
                raise Refused("unknown_method")
            if not self.is_initialized and method not in ("initialize", "status", "shutdown"):
                raise Refused("not_initialized")
            outcome = {"result": await self.methods[method](request["params"])}
        except Refused as refusal:
            outcome = {"error": {"code": refusal.args[0]}}
        self.send({"type": "response", "id": request["id"], **outcome}, seq)

    def live_run(self) -> Run | None:
        return self.run if self.run and not self.run.is_finished else None

    def session_of(self, params: Json) -> Session:
        if params.get("session_id") not in self.sessions:
            raise Refused("unknown_session")
        return self.sessions[params["session_id"]]

    def describe(self) -> Json:
        run = self.live_run()
        return {"state": "running" if run else "idle", "readiness": "ready", "provider": "demo",
                "model": "demo-1", "session_id": run and run.session.id, "run_id": run and run.id}

    async def initialize(self, params: Json) -> Json:
        if self.is_initialized:
            raise Refused("already_initialized")
        if not set(params.get("required_capabilities") or []) <= set(self.methods):
            raise Refused("unsupported_capability")
        self.is_initialized = True
        return {"capabilities": list(self.methods), "limits": LIMITS, "status": self.describe()}

    async def status(self, _: Json) -> Json:
        await take_about(3)   # to ask the provider whether it is ready
        return self.describe()

    async def create_session(self, _: Json) -> Json:
        await take_about(1)
        session = Session()
        self.sessions[session.id] = session
        return {"session_id": session.id, "revision": session.revision, "durable": False,
                "notices": []}

    async def page_history(self, params: Json) -> Json:
        session = self.session_of(params)
        if self.live_run():
            raise Refused("busy")
        if params["revision"] != session.revision:
            raise Refused("stale_revision")
        return {"session_id": session.id, "revision": session.revision, "complete": True,
                "entries": session.history[-LIMITS["history_page_entries"]:], "next_cursor": None}

    async def start_turn(self, params: Json) -> Json:
        session = self.session_of(params)
        if self.live_run() or self.is_stopping:
            raise Refused("busy")
        self.run = Run(session)
        self.spawn(self.play(self.run, params["prompt"]))
        return {"accepted": True, "run_id": self.run.id}

    async def cancel_turn(self, params: Json) -> Json:
        run = self.run if "stale-cancel" in self.races else self.live_run()
        if not run or (run.id, run.session.id) != (params["run_id"], params["session_id"]):
            raise Refused("stale_run")
        self.cancel(run)
        return {}

    async def answer_approval(self, params: Json) -> Json:
        approval = self.approval
        if not approval or (approval.id, approval.run.id) != (params["approval_id"],
                                                              params["run_id"]):
            raise Refused("stale_approval")
        self.approval = None
        if not approval.answer.done():
            approval.answer.set_result(params["allow"])
        return {"accepted": True}

    async def shutdown(self, _: Json) -> Json:
        await self.wind_down()
        return {"state": "stopping"}

    async def wind_down(self) -> None:
        self.is_stopping = True
        if self.run:
            self.cancel(self.run)
        while others := self.tasks - {asyncio.current_task()}:
            await asyncio.wait(others)

    # ---- A run

    def cancel(self, run: Run) -> None:
        run.is_cancelled = True
        if "stale-approval" not in self.races:
            self.approval = None
        if run.work:
            run.work.cancel()

    async def play(self, run: Run, prompt: str) -> None:
        await take_about(2)   # to save the prompt
        message_id = new_id()
        run.session.append("user", message_id, prompt)
        self.emit(run, "input.persisted", message_id=message_id, revision=run.session.revision,
                  durable=True)
        if not run.is_cancelled:
            run.work = asyncio.create_task(self.respond(run))
            await asyncio.wait([run.work])
        await take_about(1)   # to save the answer
        error_code = "disk_full" if self.is_disk_full else None
        run.is_finished = True
        outcome = "failed" if error_code else "cancelled" if run.is_cancelled else "completed"
        self.emit(run, "run.finished", outcome=outcome, persistence="durable",
                  revision=run.session.revision, error_code=error_code)

    async def respond(self, run: Run) -> None:
        await self.say(run, ["I will ", "remove ", "the build ", "folder."])
        if await self.ask(run, "rm -r build"):
            await self.use_tool(run, "bash")
            await self.say(run, ["The folder ", "is gone ", "now."])
        else:
            await self.say(run, ["I have left ", "it alone."])

    async def say(self, run: Run, chunks: list[str]) -> None:
        message_id = new_id()
        for part, text in enumerate(chunks):
            chunk = self.pass_on(run, message_id, part, text)
            await (asyncio.shield(chunk) if "late-event" in self.races else chunk)
        run.session.append("assistant", message_id, "".join(chunks))
        self.emit(run, "message.reconcile", message_id=message_id, part=0, last_part=True,
                  partial=False, text="".join(chunks))

    async def pass_on(self, run: Run, message_id: str, part: int, text: str) -> None:
        await take_about(20)   # for the model
        self.emit(run, "message.delta", message_id=message_id, part=part, text=text)

    async def ask(self, run: Run, summary: str) -> bool:
        self.approval = approval = Approval(run, asyncio.get_running_loop().create_future())
        self.emit(run, "approval.requested", approval_id=approval.id, summary=summary)
        await asyncio.wait([approval.answer], timeout=APPROVAL_SECONDS)
        self.approval = None
        return approval.answer.done() and approval.answer.result()

    async def use_tool(self, run: Run, name: str) -> None:
        activity = {"activity_id": new_id(), "kind": "tool", "name": name}
        self.emit(run, "activity", **activity, state="started", summary="started")
        await take_about(5)
        self.emit(run, "activity", **activity, state="completed", summary="completed")

    async def serve(self) -> None:
        loop = asyncio.get_running_loop()
        while line := await loop.run_in_executor(None, sys.stdin.readline):
            request = json.loads(line)
            if request["method"] == "shutdown":
                await self.handle(request)
                return
            self.spawn(self.handle(request))
        await self.wind_down()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--race", action="append", default=[], choices=RACES,
                        help="; ".join(f"{name}: {what}" for name, what in RACES.items()))
    parser.add_argument("--disk-full", action="store_true",
                        help="each run fails at its end, which breaks no rule")
    options = parser.parse_args()
    asyncio.run(Backend(options.race, options.disk_full).serve())


if __name__ == "__main__":
    main()
