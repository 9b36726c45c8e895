"""The klbr pack on random conversations, legal and with one fault."""
import copy
import random

import pytest

from harness import lint_traces, thinned

SEEDS = thinned(range(8))
STAMP = {"target_id": "build", "namespace_id": "main", "namespace_generation": "n1"}
PLACE = {"platform": "Linux", "arch": "x86_64", "interpreter_path": "/usr/bin/python3",
         "interpreter_version": "3.11.2", "environment_fingerprint": "f1"}
IDENTITY = {"protocol_version": 1, "relay_protocol_version": 1,
            "target": {"stamp": STAMP, "identity": PLACE}, "runtime": PLACE}
SLOTS = ["attention.plan", "delivery.review"]
CELL = {"kind": "cell", "status": "ok", "output": [{"stream": "result", "text": "42"}],
        "truncated_bytes": 0, "error": None}
OUTCOMES = {"execute": CELL, "invoke": {"kind": "hook", "value": None}}


class Talk:
    """A host and a worker that read each other late, so that interrupts, replies and shutdown
    cross what the worker says."""

    def __init__(self, seed):
        self.rng, self.is_remote = random.Random(seed), seed % 2
        self.records, self.unread = [], {"client": [], "backend": []}
        self.awaited, self.calls, self.running = {}, [], {}
        self.send("backend", "hello", token="test-token", role="workbench", revision=None,
                  slots=SLOTS, **({"identity": IDENTITY} if self.is_remote else {}))
        while len(self.records) < 300:
            self.rng.choice([self.host, self.worker])()
        self.send("client", "shutdown")
        while self.unread["client"] or self.running:
            self.worker()

    def send(self, side, kind, **members):
        message = {"kind": kind, **members}
        target = {"target": STAMP} if self.is_remote and self.records else {}
        self.unread[side].append(message)
        self.records.append(copy.deepcopy({"direction": side, "framing": "u32be", "frame": {
            "version": 1, "session_id": "s", "generation": "g", "message": message, **target}}))

    def host(self):
        choice, name = self.rng.random(), f"w{len(self.records)}"
        if choice < 0.5 and self.unread["backend"]:
            message = self.unread["backend"].pop(0)
            if message["kind"] == "completed":
                del self.awaited[message["id"]]
            elif message["kind"] == "host_request":
                self.calls.append({key: message[key] for key in ("id", "execution_id")})
        elif choice < 0.7 and self.calls:
            call = self.calls.pop(self.rng.randrange(len(self.calls)))
            self.send("client", "host_reply", **call, reply={"kind": "ok"})
        elif choice > 0.9 and self.awaited:
            self.send("client", "interrupt", id=self.rng.choice(list(self.awaited)))
        elif "execute" not in self.awaited.values():
            self.awaited[name] = "execute"
            self.send("client", "execute", id=name, code="42", purpose="eval")
        elif len(self.awaited) < 3:
            self.awaited[name] = "invoke"
            self.send("client", "invoke", id=name, slot=self.rng.choice(SLOTS), input={})

    def worker(self):
        choice = self.rng.random()
        if choice < 0.6 and self.unread["client"]:
            message = self.unread["client"].pop(0)
            if message["kind"] in OUTCOMES:
                self.running[message["id"]] = message["kind"]
        elif self.running:
            name = self.rng.choice(list(self.running))
            if choice < 0.8:
                self.send("backend", "completed", id=name, outcome=OUTCOMES[self.running.pop(name)])
            else:
                self.send("backend", "host_request", id=f"c{len(self.records)}", execution_id=name,
                          request={"method": "local.send"})


TALKS = {seed: Talk(seed).records for seed in SEEDS}


def envelope(**members):
    return lambda record: [{**record, "frame": {**record["frame"], **members}}]


def message(**members):
    return lambda record: envelope(message={**record["frame"]["message"], **members})(record)


def then(change):
    """The frame stays, and a changed copy follows it."""
    return lambda record: [record, *change(record)]


def turned_round(record):
    return [{**record, "direction": "client" if record["direction"] == "backend" else "backend"}]


ANY = "execute invoke host_request host_reply completed interrupt"
# The rule, the kinds that the fault can strike, and what takes the place of such a frame.
FAULTS = [
    ("envelope", ANY, envelope(trace_id=1)),
    ("envelope", "hello " + ANY, envelope(generation=7)),
    ("envelope", "hello " + ANY, envelope(message=None)),
    ("version", "hello " + ANY, envelope(version=2)),
    ("identifier", ANY, envelope(session_id="no spaces")),
    ("session-changed", ANY, envelope(session_id="other")),
    ("generation-changed", ANY, envelope(generation="other")),
    ("message-shape", ANY, message(id=7)),
    ("unknown-kind", ANY, message(kind="novel")),
    ("unknown-member", "hello " + ANY, message(novel=1)),
    ("unknown-purpose", "execute", message(purpose="fun")),
    ("unknown-slot", "invoke", message(slot="other")),
    ("code-size", "execute", message(code="é" * 131_072 + "x")),
    ("wrong-side", "hello " + ANY, turned_round),
    ("hello-twice", "hello", then(message())),
    ("id-reused", "execute invoke host_request", then(message())),
    ("completed-unmatched", "completed", then(message())),
    ("completed-unmatched", "completed", then(message(id="never"))),
    ("reply-unmatched", "host_reply", then(message())),
    ("reply-execution", "host_reply", message(execution_id="other")),
    ("interrupt-unknown", "interrupt", message(id="never")),
    ("execution-not-open", "host_request", then(message(id="extra", execution_id="never"))),
    ("after-shutdown", "shutdown",
     then(message(kind="invoke", id="late", slot=SLOTS[0], input={}))),
]


def findings(tmp_path, traces):
    reports = lint_traces(tmp_path, traces)
    assert {report["protocol"] for report in reports.values()} == {"klbr"}
    return {name: [(finding["rule"], finding["frame"]) for finding in report["findings"]]
            for name, report in reports.items()}


@pytest.mark.parametrize("sides", [["client", "backend"], ["client"], ["backend"]], ids="+".join)
def test_a_legal_conversation_gives_no_finding(tmp_path, sides):
    traces = {}
    for seed, records in TALKS.items():
        traces[seed] = [record for record in records if record["direction"] in sides]
        traces[f"{seed}-bare"] = [record["frame"] for record in traces[seed]]
    assert findings(tmp_path, traces) == dict.fromkeys(traces, [])


@pytest.mark.parametrize("rule, kinds, change", FAULTS, ids=[fault[0] for fault in FAULTS])
def test_one_fault_gives_exactly_its_finding(tmp_path, rule, kinds, change):
    traces, expected = {}, {}
    for seed, records in TALKS.items():
        site = random.Random(seed).choice([index for index, record in enumerate(records)
                                           if record["frame"]["message"]["kind"] in kinds.split()])
        faulty = change(records[site])
        traces[seed] = [*records[:site], *faulty, *records[site + 1:]]
        expected[seed] = [(f"klbr/{rule}", site + len(faulty))]
    assert findings(tmp_path, traces) == expected
