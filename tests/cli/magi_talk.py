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
SECRET = "x" * 32
WORDS = ["the ", "naïve ", "→", "\n\n", '"build" ', "日本語", "tests pass. ", SECRET]
CLIENT_TOOL = {"name": "client__find", "description": "Finds a record.", "timeout_ms": 500,
               "input_schema": {"type": "object", "properties": {"key": {"type": "string"}}}}


@dataclass(eq=False)
class Frame:
    side: str
    time: int
    body: dict
    request: "Frame" = None  # the one that it answers
    facts: set = field(default_factory=set)  # what was so when it was logged

    def __getitem__(self, name):
        """A member of the envelope or of what it carries, or None."""
        body = self.body
        if name in body:
            return body[name]
        inner = body.get("data") or body.get("params") or body.get("result") or body.get("error")
        return inner.get(name) if inner else None


@dataclass
class Session:
    revision: str
    entries: list = field(default_factory=list)


@dataclass
class Run:
    id: str
    session: str
    prompt: str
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
    is_allowed: bool = False


def in_parts(text):
    """Members for each of the numbered parts in which a long text is sent."""
    pieces = [text[at:at + 10] for at in range(0, len(text), 10)] or [""]
    return [{"part": part, "text": piece, "last_part": part == len(pieces) - 1}
            for part, piece in enumerate(pieces)]


class Backend:
    def __init__(self, talk):
        self.talk, self.rng = talk, talk.rng
        self.inbox, self.replies = deque(), []
        self.runs, self.approvals, self.run = {}, {}, None
        self.negotiated, self.is_stopping = None, False
        self.instance, self.sessions, self.cursors = self.mint(), talk.sessions, {}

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
        offered = CORE + ["model.refresh", "client.tools"]
        offered += ["tool.cards"] * ("tool.cards" in request["required_capabilities"])
        if self.negotiated is not None or not set(request["required_capabilities"]) <= set(offered):
            return "unsupported_capability"
        self.negotiated = request["required_capabilities"]
        return {"capabilities": offered, "limits": dict(LIMITS), "status": self.on_status()}

    def on_status(self, *_):
        if not self.run or (self.run.state == "ending" and self.rng.random() < 0.5):
            return {"state": "idle", "run_id": None}
        return {"state": "running", "run_id": self.run.id}

    def on_model_refresh(self, *_):
        return {} if "model.refresh" in self.negotiated else "unsupported_capability"

    def on_shutdown(self, *_):
        self.is_stopping = True
        return {"state": "stopping"}

    def on_session_create(self, *_):
        name = self.mint()
        self.sessions[name] = Session(self.mint())
        return self.describe_session(name)

    def on_session_open(self, request, _):
        return self.describe_session(request["session_id"])

    def describe_session(self, name):
        session = self.sessions[name]
        return {"session_id": name, "revision": session.revision, "notices": [],
                "durable": bool(session.entries)}

    def on_selection_set(self, request, _):
        """Changes the revision, and tells nobody."""
        if self.run or self.rng.random() < 0.7:
            return "busy"
        self.sessions[request["session_id"]].revision = self.mint()
        return {}

    def on_history_page(self, request, _):
        session = self.sessions[request["session_id"]]
        if request["revision"] != session.revision:
            return "stale_revision"
        start = self.cursors.get(request["cursor"], 0)
        end = start + self.rng.choice([1, 3, 4, 4, LIMITS["history_page_entries"]])
        cursor = self.mint() if end < len(session.entries) else None
        if cursor:
            self.cursors[cursor] = end
        return {"session_id": request["session_id"], "revision": session.revision,
                "entries": [dict(entry) for entry in session.entries[start:end]],
                "complete": cursor is None, "next_cursor": cursor}

    def on_turn_start(self, request, _):
        if self.run:
            return self.rng.choice(["busy", {"accepted": False}])
        run = self.run = Run(self.mint(), request["session_id"], request["prompt"])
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
        self.approvals[run.slot].is_allowed = request["allow"]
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
        self.session, self.final_texts = backend.sessions[run.session], []

    def emit(self, event, **data):
        data = {"session_id": self.run.session, "run_id": self.run.id, **data}
        yield self.backend.talk.log(self.backend.frame(type="event", event=event, data=data))

    def play(self):
        fails = self.rng.random() < 0.15
        if not fails or self.rng.random() < 0.5:
            yield from self.emit("input.persisted", message_id=self.backend.mint(), durable=True,
                                 revision=self.save("user", [self.run.prompt]))
            yield from self.work()
        outcome = "cancelled" if self.run.is_cancelled else "failed" if fails else "completed"
        if self.run.is_cancelled and not fails and self.rng.random() < 0.3:
            outcome = "completed"  # its last words were on their way
            yield from self.add_delta(self.some_message(True))
        self.run.state = "ending"
        while (self.activities or self.messages) and (outcome == "completed"
                                                      or self.rng.random() < 0.5):
            yield from self.end_activity() if self.activities else self.reconcile(partial=False)
        self.run.state, self.backend.run = "finished", None
        is_saved = self.rng.random() < 0.9
        yield from self.emit("run.finished", outcome=outcome,
                             persistence="durable" if is_saved else "degraded",
                             revision=self.save("assistant", self.as_stored() if is_saved else []),
                             error_code=None if is_saved else "disk_full")

    def as_stored(self):
        """History need not keep the messages apart, nor their secrets."""
        texts = [self.perhaps_redacted(text) for text in self.final_texts]
        return ["\n".join(texts)] if self.rng.random() < 0.2 else texts

    def perhaps_redacted(self, text):
        return text.replace(SECRET, "<redacted>") if self.rng.random() < 0.3 else text

    def save(self, kind, texts):
        """Gives the new revision."""
        for text in texts:
            entry = {"kind": kind, "message_id": self.backend.mint(), "partial": False}
            self.session.entries += [{**entry, **part} for part in in_parts(text)]
        self.session.revision = self.backend.mint()
        return self.session.revision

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
        for _ in range(self.rng.randint(1, 4)):
            yield from self.add_delta(message)

    def add_delta(self, message):
        deltas = self.messages[message]
        deltas.append(self.rng.choice(WORDS))
        return self.emit("message.delta", message_id=message, part=len(deltas) - 1, text=deltas[-1])

    def reconcile(self, partial=None):
        message = self.some_message(False)
        partial = self.rng.random() < 0.7 if partial is None else partial
        text = "".join(self.messages[message]).strip()
        if not partial:
            del self.messages[message]
            self.final_texts.append(text)
        for part in in_parts(self.perhaps_redacted(text) if partial else text):
            yield from self.emit("message.reconcile", message_id=message, partial=partial, **part)

    def report_activity(self, activity, state):
        activity_id, name = activity
        return self.emit("activity", activity_id=activity_id, kind="tool", name=name, state=state,
                         summary=state)

    def start_activity(self, name="bash"):
        self.activities.append((self.backend.mint(), name))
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
        approval = backend.approvals[run.slot] = Approval(run, backend.talk.now)
        yield from self.emit(backend.talk.approval_event, approval_id=run.slot, summary="rm build")
        while run.slot and not backend.has_expired(run.slot):
            if self.rng.random() < 0.08:
                backend.talk.now += self.rng.randrange(70 * SECOND)
            yield
        run.slot = None
        if not run.is_cancelled and (approval.is_allowed or self.rng.random() < 0.3):
            yield from self.start_activity("rm")
            if not approval.is_allowed:
                yield from self.report_activity(self.activities.pop(), "denied")

    def say_more(self):
        has_cards = "tool.cards" in self.backend.negotiated
        if "client.tools" in self.backend.negotiated and self.rng.random() < 0.7:
            return self.emit("client.tool.call", name=CLIENT_TOOL["name"], arguments={"key": "a"})
        return self.emit("tool.card" if has_cards else "usage.updated", tokens=[{"in": 7}])


class Client:
    def __init__(self, talk):
        self.talk, self.rng = talk, talk.rng
        self.seen, self.sent, self.open = 0, 0, {}
        self.is_ready = False
        self.runs, self.approvals, self.finished = [], [], set()
        self.revisions = {name: session.revision for name, session in talk.sessions.items()}
        self.next_page = None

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
                self.revisions[frame["session_id"]] = frame["revision"]
            if frame["next_cursor"]:
                self.next_page = {"session_id": frame["session_id"], "revision": frame["revision"],
                                  "cursor": frame["next_cursor"]}
        if frame["accepted"] or frame["event"] == "input.persisted":
            self.runs.append({"session_id": (frame.request or frame)["session_id"],
                              "run_id": frame["run_id"]})
        if frame["event"] and frame["approval_id"]:
            self.approvals.append({key: frame[key]
                                   for key in ("session_id", "run_id", "approval_id")})
        if frame["event"] == "run.finished":
            self.finished.add(frame["run_id"])
            self.revisions[frame["session_id"]] = frame["revision"]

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
            wanted = self.rng.sample(["turn.start", "tool.cards", "model.refresh", "client.tools",
                                      "telepathy"], 2)
            tools = {"client_tools": [dict(CLIENT_TOOL)]} if "client.tools" in wanted else {}
            self.send("initialize", required_capabilities=wanted, **tools)
        elif not self.revisions or self.rng.random() < 0.02:
            self.send("session.create")
        elif self.next_page and self.is_idle():
            self.send("history.page", **self.next_page)
            self.next_page = None
        elif not self.awaits("history.page") or self.rng.random() < 0.05:
            self.work(self.rng.choice(list(self.revisions)[-2:]), self.rng.random())

    def recent(self, known):
        """Mostly the latest; else an older one, or one with a member that is wrong."""
        names = dict(known[-1] if self.rng.random() < 0.75 else self.rng.choice(known[-4:]))
        if self.rng.random() < 0.15:
            key = self.rng.choice(list(names))
            names[key] = self.rng.choice(["old", self.rng.choice(known)[key]])
        return names

    def work(self, session, choice):
        if choice < (0.5 if self.is_idle() else 0.02):
            self.send("turn.start", session_id=session,
                      prompt=self.rng.choice(WORDS + ["é" * (LIMITS["prompt_bytes"] // 2)]))
        elif choice < 0.7 and self.is_idle():
            self.send("history.page", session_id=session, revision=self.revisions[session],
                      cursor=None)
        elif choice < 0.05 and self.runs:
            self.send("turn.cancel", **self.recent(self.runs))
        elif choice < 0.3 and self.approvals:
            self.send("approval.answer", **self.recent(self.approvals), allow=choice < 0.2)
        elif choice > 0.97:
            self.send(self.rng.choice(["model.refresh", "theme.set"]))
        elif choice > 0.93:
            self.send("status")
        elif choice > (0.8 if self.is_idle() else 0.91):
            self.send(self.rng.choice(["session.open"] * 5 + ["selection.set"]), session_id=session)


class Talk:
    """`seed` decides what happens, and `id_prefix`, `minting` and `lag` only the ids and the
    microseconds. With `sessions`, the backend is a respawn that finds those stored."""

    def __init__(self, seed, length=600, id_prefix="r", minting=0, lag=0, sessions=None):
        self.rng, self.minting = random.Random(seed), random.Random(f"{seed}/{minting}")
        self.id_prefix, self.lag = id_prefix, lag
        self.approval_event = self.rng.choice(["approval.requested", "tool.permission"])
        self.frames, self.now, self.sessions = [], 1, sessions or {}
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
