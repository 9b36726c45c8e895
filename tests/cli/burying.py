"""Hides a faulty example in a long, legal conversation of its protocol."""
import copy
import functools
import io
import json
import sys

from harness import MAGITRACE, SOURCE, lint, run, write_jsonl

sys.path.insert(0, str(SOURCE / "tests" / "bench"))
from traffic import TRAFFIC  # noqa: E402

GENERATORS = {"magi": "magi, short turns", "mcp": "MCP, plain calls", "lsp": "LSP, editing",
              "acp": "ACP, prompts and tools", "dsh": "dsh, streamed turns"}
FAR = 1_000_000   # above any id that an example has


@functools.cache
def legal(protocol, size):
    """The generator's frames, without their times."""
    out = io.BytesIO()
    TRAFFIC[GENERATORS.get(protocol, GENERATORS["mcp"])](out, size, 1)
    return [{key: value for key, value in record.items() if key != "t"}
            for record in map(json.loads, out.getvalue().splitlines()) if "frame" in record]


def frame_of(record):
    frame = record.get("frame", record)
    return frame if isinstance(frame, dict) else {}


def past_handshake(records):
    """The index just after `initialized`, or else after the first reply."""
    for is_last in (lambda frame: str(frame.get("method")).endswith("initialized"),
                    lambda frame: "result" in frame):
        for index, record in enumerate(records):
            if is_last(frame_of(record)):
                return index + 1
    return 0


def among_turns(records, protocol, size):
    """The generator's own traffic follows the example's handshake."""
    whole = legal(protocol, size)
    filler = copy.deepcopy(whole[past_handshake(whole):-2 if protocol in ("magi", "dsh") else None])
    at = past_handshake(records)
    head, rest = records[:at], copy.deepcopy(records[at:])
    for frame in map(frame_of, filler):
        if isinstance(frame.get("id"), int):
            frame["id"] += FAR
        elif "id" in frame:
            frame["id"] = "f" + frame["id"]
        if frame.get("method") == "$/cancelRequest":
            frame["params"]["id"] += FAR
    if protocol == "magi" and head:
        own = [frame for frame in map(frame_of, filler) if "seq" in frame]
        for frame in own:
            frame["instance_id"] = frame_of(head[-1]).get("instance_id")
        for frame in map(frame_of, rest):
            if isinstance(frame.get("seq"), int):
                frame["seq"] += len(own)
    return head + filler + rest


def among_calls(records, _, size):
    """Calls that need no capability follow the handshake."""
    at = past_handshake(records)
    like = {key: value for key, value in records[at - 1].items() if key == "framing"}
    calls = [{**like, "direction": side, "frame": {"jsonrpc": "2.0", "id": FAR + number, **members}}
             for number in range(size // 200)
             for side, members in (("client", {"method": "_x/work"}), ("backend", {"result": {}}))]
    return records[:at] + calls + records[at:]


def shift(value, seqs, turns, key=""):
    """A dsh event as it would be after so many other events and turns."""
    if isinstance(value, dict):
        return {name: shift(inner, seqs, turns, key if name in ("start", "end") else name)
                for name, inner in value.items()}
    if isinstance(value, list):
        return [shift(inner, seqs, turns, key) for inner in value]
    is_seq = "seq" in key.lower() or key in ("surfaceOp", "shadowedRange")
    return value + seqs * is_seq + turns * (key == "turn") if type(value) is int else value


def after_log_turns(records, protocol, size):
    """The generator's turns come between a dsh session log's header and its events."""
    filler = [{"direction": "backend", "frame": record["frame"]["params"]["event"]}
              for record in legal(protocol, size)[2:-2]]
    at = next(index for index, record in enumerate(records) if "frame" in record) + 1
    turns = filler[-1]["frame"]["data"]["turn"]
    return records[:at] + filler + shift(records[at:], len(filler), turns)


def beside_a_connection(records, protocol, size):
    other = [{**record, "conn": "other"} for record in legal(protocol, size)]
    at = int("magitap" in records[0] or records[0].get("event") == "origin")
    return records[:at] + other + [{"event": "close", "conn": "other"}] + records[at:]


def faults(report):
    return [(finding["rule"], finding["side"], finding["pointer"])
            for finding in report["findings"] if finding["severity"] != "note"]


def bury(example, protocol, expected, path, size):
    """Writes it in the first way that leaves its errors and warnings as `expected`. The
    example's later records are numbered in the member `origin`. Returns the way, or None."""
    export = run(MAGITRACE, "export", "--no-config", "--no-redact", "--format=jsonl", example)
    records = [json.loads(line) for line in export.stdout.splitlines()]
    for number, record in enumerate(records[1:], 2):
        record["origin"] = number
    for way in [*[after_log_turns] * (protocol == "dsh"), among_turns, among_calls,
                beside_a_connection]:
        report = lint(write_jsonl(path, way(records, protocol, size)))
        if faults(report) == expected and report["status"] < 2:
            return way
    return None
