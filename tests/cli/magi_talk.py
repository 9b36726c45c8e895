"""Long, random, legal magi conversations.

A client and a backend take turns by chance. Each reads the other late, and replies wait their turn,
so races arise as they do in life. Nothing here knows how the pack judges them.
"""
import random
import uuid
from collections import deque
from dataclasses import dataclass, field

SECOND = 1_000_000
APPROVAL_LIFE = 60 * SECOND
ENVELOPE = {"protocol": "magi-code.local-agent", "version": 1}
CORE = ["initialize", "status", "shutdown", "session.create", "session.open", "history.page",
        "turn.start", "turn.cancel", "approval.answer"]
LIMITS = {"frame_bytes": 4096, "json_depth": 8, "id_bytes": 12, "prompt_bytes": 48,
          "content_chunk_bytes": 32, "history_page_entries": 4, "history_page_bytes": 128,
          "requests_per_child": 4096, "pending_responses": 6, "output_deadline_ms": 2000}
WORDS = ["the ", "naïve ", "→", "\n\n", '"build" ', "日本語", "tests pass. ", "x" * 32]


@dataclass(eq=False)
class Frame:
    side: str
    time: int
    body: dict
    request: "Frame" = None  # the one that it answers
    facts: set = field(default_factory=set)  # what was so when it was logged

    def __getitem__(self, name):
        """A member of the envelope or of what it carries, or None."""
        parts = [self.body, *(self.body.get(key) for key in ("params", "data", "result", "error"))]
        return next((part[name] for part in parts if part and name in part), None)


@dataclass
class Run:
    id: str
    session: str
    steps: object = None
    state: str = "live"  # then "ending" and "finished"
    is_cancelled: bool = False
    cancel_reply: Frame = None
    slot: str = None


@dataclass
class Approval:
    run: Run
    raised: int
    is_replaced: bool = False
    accepting_reply: Frame = None


class Backend:
    def __init__(self, talk):
        self.talk, self.rng = talk, talk.rng
        self.inbox, self.replies = deque(), []
        self.runs, self.approvals, self.run = {}, {}, None
        self.negotiated, self.is_stopping = None, False
        self.instance = self.mint()

    def mint(self):
        return str(uuid.UUID(int=self.talk.minting.getrandbits(128), version=4))

    def frame(self, request=None, **members):
        return Frame("backend", 0, {**ENVELOPE, "instance_id": self.instance, **members}, request)

    def is_busy(self):
        return self.inbox or self.replies or self.run

    def act(self):
        choice = self.rng.random()
        if choice < 0.25 and self.inbox:
            self.serve(self.inbox.popleft())
        elif choice < 0.5 and self.replies:
            self.talk.log(self.replies.pop(self.rng.randrange(len(self.replies))))
        elif self.run:
            next(self.run.steps, None)

    def serve(self, request):
        reply = self.frame(request, type="response", id=request["id"])
        handler = getattr(self, "on_" + request["method"].replace(".", "_"), None)
        if self.is_stopping or (self.negotiated is None and request["method"] != "initialize"):
            outcome = "not_ready"
        else:
            outcome = handler(request, reply) if handler else "unknown_method"
        reply.body.update({"error": {"code": outcome}} if isinstance(outcome, str)
                          else {"result": outcome})
        if request["method"] == "initialize":
            self.talk.log(reply)
        else:
            self.replies.append(reply)

    def on_initialize(self, request, _):
        offered = CORE + ["tool.cards", "model.refresh"]
        if self.negotiated is not None or not set(request["required_capabilities"]) <= set(offered):
            return "unsupported_capability"
        self.negotiated = request["required_capabilities"]
        return {"capabilities": offered, "limits": dict(LIMITS), "status": self.on_status()}

    def on_status(self, *_):
        return {"state": "running" if self.run else "idle", "run_id": self.run and self.run.id}

    def on_model_refresh(self, *_):
        return {} if "model.refresh" in self.negotiated else "unsupported_capability"

    def on_shutdown(self, *_):
        self.is_stopping = True
        return {"state": "stopping"}

    def on_session_create(self, *_):
        return {"session_id": self.mint(), "revision": self.mint(), "durable": False, "notices": []}

    def on_history_page(self, request, _):
        entries = [{"kind": "user", "message_id": self.mint(), "part": 0, "last_part": True,
                    "partial": False, "text": self.rng.choice(WORDS)}
                   for _ in range(self.rng.randint(0, LIMITS["history_page_entries"]))]
        cursor = self.rng.choice([None, self.mint()])
        return {"session_id": request["session_id"], "revision": request["revision"],
                "entries": entries, "complete": cursor is None, "next_cursor": cursor}

    def on_turn_start(self, request, _):
        if self.run:
            return self.rng.choice(["busy", {"accepted": False}])
        run = self.run = Run(self.mint(), request["session_id"])
        self.runs[run.id] = run
        run.steps = Turn(self, run).play()
        return {"accepted": True, "run_id": run.id}

    def named_run(self, request):
        run = self.run
        is_named = run and (run.id, run.session) == (request["run_id"], request["session_id"])
        return run if is_named else None

    def on_turn_cancel(self, request, reply):
        run = self.named_run(request)
        if not run or ((run.state == "ending" or run.is_cancelled) and self.rng.random() < 0.5):
            return "stale_run"
        run.is_cancelled, run.slot = True, None
        run.cancel_reply = run.cancel_reply or reply
        return {}

    def on_approval_answer(self, request, reply):
        run = self.named_run(request)
        if not run or run.slot != request["approval_id"] or self.has_expired(run.slot):
            return "stale_approval"
        self.approvals[run.slot].accepting_reply = reply
        run.slot = None
        return {}

    def has_expired(self, approval_id):
        return self.talk.now - self.approvals[approval_id].raised >= APPROVAL_LIFE

    def facts_about(self, request):
        """Why a cancel or an answer is stale beyond doubt, by what has been logged so far."""
        run, approval = self.runs.get(request["run_id"]), self.approvals.get(request["approval_id"])
        facts = {"no such run": not run, "run finished": run and run.state == "finished",
                 "run cancelled": run and run.cancel_reply and run.cancel_reply.time,
                 "never raised": not approval}
        if approval:
            facts |= {"other run": approval.run is not run, "replaced": approval.is_replaced,
                      "answered": approval.accepting_reply and approval.accepting_reply.time,
                      "expired": self.talk.now - approval.raised >= APPROVAL_LIFE + SECOND}
        return {fact for fact, holds in facts.items() if holds}


class Turn:
    """The events of one run. Its generators pause after each."""

    def __init__(self, backend, run):
        self.backend, self.rng, self.run = backend, backend.rng, run
        self.messages, self.activities = {}, []  # those that are open

    def emit(self, event, **data):
        data = {"session_id": self.run.session, "run_id": self.run.id, **data}
        yield self.backend.talk.log(self.backend.frame(type="event", event=event, data=data))

    def play(self):
        fails = self.rng.random() < 0.15
        if not fails or self.rng.random() < 0.5:
            yield from self.emit("input.persisted", message_id=self.backend.mint(),
                                 revision=self.backend.mint(), durable=True)
            yield from self.work()
        self.run.state = "ending"
        outcome = "cancelled" if self.run.is_cancelled else "failed" if fails else "completed"
        while (self.activities or self.messages) and (outcome == "completed"
                                                      or self.rng.random() < 0.5):
            yield from self.end_activity() if self.activities else self.reconcile(partial=False)
        self.run.state, self.backend.run = "finished", None
        yield from self.emit("run.finished", outcome=outcome, persistence="durable",
                             revision=self.backend.mint(), error_code=None)

    def work(self):
        chores = [self.stream] * 4 + [self.reconcile, self.reconcile, self.start_activity,
                                      self.end_activity, self.ask, self.ask, self.say_more]
        for _ in range(self.rng.randrange(25)):
            if not self.run.is_cancelled:
                yield from self.rng.choice(chores)()

    def some_message(self, is_new):
        if is_new or not self.messages:
            self.messages[self.backend.mint()] = []
        return self.rng.choice(list(self.messages))

    def stream(self):
        message = self.some_message(self.rng.random() < 0.2)
        deltas = self.messages[message]
        for _ in range(self.rng.randint(1, 4)):
            deltas.append(self.rng.choice(WORDS))
            yield from self.emit("message.delta", message_id=message, part=len(deltas) - 1,
                                 text=deltas[-1])

    def reconcile(self, partial=None):
        message = self.some_message(False)
        partial = self.rng.random() < 0.7 if partial is None else partial
        text = "".join(self.messages[message]).strip()
        parts = [text[at:at + 10] for at in range(0, len(text), 10)] or [""]
        if not partial:
            del self.messages[message]
        for part, piece in enumerate(parts):
            yield from self.emit("message.reconcile", message_id=message, part=part, text=piece,
                                 last_part=part == len(parts) - 1, partial=partial)

    def report_activity(self, activity, state):
        return self.emit("activity", activity_id=activity, kind="tool", name="bash", state=state,
                         summary=state)

    def start_activity(self):
        self.activities.append(self.backend.mint())
        yield from self.report_activity(self.activities[-1], "started")

    def end_activity(self):
        if self.activities:
            activity = self.activities.pop(self.rng.randrange(len(self.activities)))
            yield from self.report_activity(activity, self.rng.choice(["completed", "failed"]))

    def ask(self):
        backend, run = self.backend, self.run
        for earlier in backend.approvals.values():
            earlier.is_replaced |= earlier.run is run
        run.slot = backend.mint()
        backend.approvals[run.slot] = Approval(run, backend.talk.now)
        yield from self.emit(backend.talk.approval_event, approval_id=run.slot)
        while run.slot and not backend.has_expired(run.slot):
            if self.rng.random() < 0.08:
                backend.talk.now += self.rng.randrange(70 * SECOND)
            yield
        run.slot = None

    def say_more(self):
        has_cards = "tool.cards" in self.backend.negotiated
        yield from self.emit("tool.card" if has_cards else "usage.updated", tokens=[{"in": 7}])


class Client:
    def __init__(self, talk):
        self.talk, self.rng = talk, talk.rng
        self.seen, self.sent, self.open = 0, 0, {}
        self.is_ready = False
        self.sessions, self.runs, self.approvals, self.finished = [], [], [], set()

    def send(self, method, **params):
        self.sent += 1
        request = Frame("client", 0, {**ENVELOPE, "id": f"{self.talk.id_prefix}{self.sent}",
                                      "method": method, "params": params})
        self.open[request["id"]] = request
        request.facts = self.talk.backend.facts_about(request)
        self.talk.backend.inbox.append(self.talk.log(request))

    def read(self, frame):
        if frame.request:
            method = self.open.pop(frame["id"])["method"]
            self.is_ready |= method == "initialize" and "result" in frame.body
            if method == "session.create" and frame["session_id"]:
                self.sessions.append({key: frame[key] for key in ("session_id", "revision")})
        if frame["accepted"] or frame["event"] == "input.persisted":
            self.runs.append({"session_id": (frame.request or frame)["session_id"],
                              "run_id": frame["run_id"]})
        if frame["event"] and frame["approval_id"]:
            self.approvals.append({key: frame[key]
                                   for key in ("session_id", "run_id", "approval_id")})
        if frame["event"] == "run.finished":
            self.finished.add(frame["run_id"])

    def awaits(self, method):
        return any(request["method"] == method for request in self.open.values())

    def is_idle(self):
        return (all(run["run_id"] in self.finished for run in self.runs)
                and not self.awaits("turn.start"))

    def catch_up(self):
        end = self.rng.randint(self.seen, len(self.talk.frames))
        for frame in self.talk.frames[self.seen:end]:
            if frame.side == "backend":
                self.read(frame)
        self.seen = end

    def act(self):
        self.catch_up()
        if len(self.open) >= LIMITS["pending_responses"] - 1:
            return
        if not self.is_ready and not self.awaits("initialize") and self.rng.random() < 0.7:
            wanted = self.rng.sample(["turn.start", "tool.cards", "model.refresh", "telepathy"], 2)
            self.send("initialize", required_capabilities=wanted)
        elif not self.sessions or self.rng.random() < 0.01:
            self.send("session.create")
        else:
            self.work(self.rng.choice(self.sessions), self.rng.random())

    def recent(self, known):
        """Mostly the latest; else an older one, or one with a member that is wrong."""
        names = dict(known[-1] if self.rng.random() < 0.75 else self.rng.choice(known[-4:]))
        if self.rng.random() < 0.15:
            key = self.rng.choice(list(names))
            names[key] = self.rng.choice(["old", self.rng.choice(known)[key]])
        return names

    def work(self, session, choice):
        if choice < (0.5 if self.is_idle() else 0.02):
            self.send("turn.start", session_id=session["session_id"],
                      prompt=self.rng.choice(WORDS + ["é" * (LIMITS["prompt_bytes"] // 2)]))
        elif choice < 0.7 and self.is_idle():
            self.send("history.page", **session, cursor=None)
        elif choice < 0.05 and self.runs:
            self.send("turn.cancel", **self.recent(self.runs))
        elif choice < 0.3 and self.approvals:
            self.send("approval.answer", **self.recent(self.approvals), allow=choice < 0.2)
        elif choice > 0.93:
            self.send(self.rng.choice(["status", "model.refresh", "theme.set", "session.open"]))


class Talk:
    """`seed` decides what happens, and the last three only the ids and the microseconds."""

    def __init__(self, seed, length=600, id_prefix="r", minting=0, lag=0):
        self.rng, self.minting = random.Random(seed), random.Random(f"{seed}/{minting}")
        self.id_prefix, self.lag = id_prefix, lag
        self.approval_event = self.rng.choice(["approval.requested", "tool.permission"])
        self.frames, self.now = [], 1
        self.backend, self.client = Backend(self), Client(self)
        while len(self.frames) < length:
            (self.client if self.rng.random() < 0.25 else self.backend).act()
        self.wind_up()

    def log(self, frame):
        self.now += self.rng.randrange(1, 5000)
        frame.time = self.now + self.lag
        self.frames.append(frame)
        return frame

    def wind_up(self):
        while len(self.client.open) > LIMITS["pending_responses"] - 3:
            self.backend.act()
            self.client.catch_up()
        self.client.send("shutdown")
        self.client.send("turn.start", session_id="any", prompt="One more thing.")
        while self.backend.is_busy():
            self.backend.act()


def number(frames):
    """Give the backend's frames their seq."""
    for seq, frame in enumerate((frame for frame in frames if frame.side == "backend"), 1):
        frame.body["seq"] = seq
    return frames


def as_trace(frames):
    """The records of a whole trace. A frame with no body is the bytes of a broken line."""
    return [{"magitap": 1},
            *({"t": frame.time, "direction": frame.side,
               **({"frame": frame.body} if frame.body else {"text": '{"version":1,"id":}\n'})}
              for frame in frames),
            {"t": frames[-1].time, "event": "exit", "code": 0}]
