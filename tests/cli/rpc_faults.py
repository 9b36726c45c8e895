"""Puts one fault into a legal JSON-RPC recording, and expects the one finding that it must give."""
import json
from dataclasses import dataclass
from typing import Callable

from harness import lint_traces


@dataclass
class Site:
    """A message, in its conversation."""
    records: list
    index: int
    kind: str     # "request", "notification", "result" or "error"
    method: str   # for a reply, that of its request

    @property
    def record(self):
        return self.records[self.index]

    @property
    def frame(self):
        return self.record["frame"]

    def get(self, *path):
        value = self.frame
        for step in path:
            try:
                value = value[step]
            except (LookupError, TypeError):
                return None
        return value

    def later(self):
        return (site for site in sites(self.records) if site.index > self.index)

    def reply_index(self, request_id):
        """Where the reply to a request of the client's is, or None."""
        return next((site.index for site in sites(self.records)
                     if site.kind in ("result", "error") and site.record["direction"] == "backend"
                     and site.frame["id"] == request_id), None)


def sites(records):
    asked = {}
    for index, record in enumerate(records):
        frame, from_client = record.get("frame"), record.get("direction") == "client"
        if frame is None:
            continue
        if "method" not in frame:
            kind = "result" if "result" in frame else "error"
            yield Site(records, index, kind, asked[not from_client, frame["id"]])
        else:
            asked[from_client, frame.get("id")] = frame["method"]
            kind = "request" if "id" in frame else "notification"
            yield Site(records, index, kind, frame["method"])


@dataclass
class Fault:
    name: str
    rule: str
    fits: Callable[[Site], bool]
    apply: Callable[[Site], None]
    blames_peer: bool = False   # rather than the sender of the message that is changed


def check_faults(faults, recording, rng, folder):
    """Puts each fault at a random place in a copy of the recording, and asserts that it gives its
    finding and no other."""
    traces, expected, text = {}, {}, json.dumps(recording)
    for number, fault in enumerate(faults):
        records = json.loads(text)
        site = rng.choice([site for site in sites(records) if fault.fits(site)])
        from_client = site.record["direction"] == "client"
        fault.apply(site)
        name = f"{number}, {fault.name.replace('/', ' ')}, at line {site.index + 1}"
        traces[name] = records
        expected[name] = [(fault.rule, "client" if from_client != fault.blames_peer else "backend")]
    for name, report in lint_traces(folder, traces).items():
        found = [(f["rule"], f["side"]) for f in report["findings"] if f["severity"] != "note"]
        assert found == expected[name], name


# ---- Where.

def anywhere(_):
    return True


def at(kind, *methods, having=()):
    return lambda site: (site.kind == kind and (not methods or site.method in methods)
                         and site.get(*having) is not None)


# ---- What.

def put(*path, value):
    return lambda site: site.get(*path[:-1]).__setitem__(path[-1], value)


def drop(*path):
    return lambda site: site.get(*path[:-1]).pop(path[-1])


def remove(site):
    del site.records[site.index]


def repeat(site):
    site.records.insert(site.index, site.record)


def follow_with(**members):
    return lambda site: site.records.insert(
        site.index + 1, {**site.record, "frame": {"jsonrpc": "2.0", **members}})


def write_as(spell):
    def apply(site):
        site.record["text"] = spell(site.record.pop("frame"))
    return apply


def renumber(new_id):
    def apply(site):
        site.records[site.reply_index(site.frame["id"])]["frame"]["id"] = new_id
        site.frame["id"] = new_id
    return apply


def wrap_in_array(site):
    site.record["frame"] = [site.frame]


def quote_id(site):
    site.frame["id"] = str(site.frame["id"])


def numbered_result(site):
    return site.kind == "result" and isinstance(site.frame["id"], int)


BROKEN_LINES = [
    Fault("log line", "wire/noise", anywhere,
          write_as(lambda frame: f"listening on stdio\n{json.dumps(frame)}\n")),
    Fault("pretty-printed", "wire/pretty-printed", anywhere,
          write_as(lambda frame: json.dumps(frame, indent=2) + "\n")),
    Fault("byte order mark", "wire/byte-order-mark", anywhere,
          write_as(lambda frame: f"\ufeff{json.dumps(frame)}\n")),
    Fault("trailing comma", "wire/invalid-json", anywhere,
          write_as(lambda frame: json.dumps(frame)[:-1] + ",}\n")),
]

BROKEN_ENVELOPES = [
    Fault("no version", "jsonrpc/version", anywhere, drop("jsonrpc")),
    Fault("version as number", "jsonrpc/version", anywhere, put("jsonrpc", value=2.0)),
    Fault("method as number", "jsonrpc/message-shape", at("notification"), put("method", value=7)),
    Fault("result and error", "jsonrpc/result-xor-error", at("result"), put("error", value=None)),
    Fault("no result", "jsonrpc/result-xor-error", at("result"), drop("result")),
    Fault("code as string", "jsonrpc/error-shape", at("error"), put("error", "code", value="bad")),
    Fault("no error message", "jsonrpc/error-shape", at("error"), drop("error", "message")),
    Fault("reply without id", "jsonrpc/response-id-missing", at("result"), drop("id")),
    Fault("reply with wrong id", "jsonrpc/orphan-response", at("result"), put("id", value=9999)),
    Fault("reply with quoted id", "jsonrpc/orphan-response", numbered_result, quote_id),
    Fault("second reply", "jsonrpc/duplicate-response", at("result"), repeat),
]
