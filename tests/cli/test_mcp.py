"""The mcp pack on two recordings of the official SDKs, made by the scripts of tests/live.

The prose that server-everything sent has been taken out of its recording.
"""
import json
import random

import pytest

from harness import TRACES, lint, lint_all, lint_traces, rules_of, thinned, write_jsonl
from mcp_faults import HANDSHAKE_ERA, STATELESS_ERA
from rpc import as_mcpsnoop, backend, client, summary
from rpc_faults import check_faults

SITES_PER_FAULT = 3


def load(name):
    lines = (TRACES / "mcp" / f"legal-recorded-{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


RECORDINGS = {name: load(name) for name in ("everything", "stateless")}
FAULTS = {"everything": HANDSHAKE_ERA, "stateless": STATELESS_ERA}
each_recording = pytest.mark.parametrize("name", RECORDINGS)


def messages(name):
    return [record for record in RECORDINGS[name] if "frame" in record]


@pytest.fixture(name="check")
def check_fixture(tmp_path):
    return lambda records, *flags: lint(write_jsonl(tmp_path / "t.jsonl", records), *flags)


@each_recording
def test_a_fault_in_a_recording_gives_one_finding(tmp_path, name):
    check_faults(FAULTS[name] * SITES_PER_FAULT, RECORDINGS[name], random.Random(name), tmp_path)


@each_recording
@pytest.mark.parametrize("sides", [["client"], ["backend"], ["client", "backend"]], ids="+".join)
@pytest.mark.parametrize("bare", [False, True], ids=["records", "bare"])
def test_a_partial_capture_is_recognised_and_quiet(check, name, sides, bare):
    report = check([record["frame"] if bare else record for record in messages(name)
                    if record["direction"] in sides])
    assert (report["protocol"], rules_of(report)) == ("mcp", [])


@each_recording
def test_a_capture_that_starts_late_is_recognised_and_lacks_at_most_its_handshake(tmp_path, name):
    records = messages(name)
    # Nothing tells a stateless client's message from the start of a conversation.
    captures = {start: records[start:] for start in thinned(range(2, len(records) - 3))
                if name != "stateless" or records[start]["direction"] != "client"}
    for start, report in lint_traces(tmp_path, captures).items():
        assert report["protocol"] == "mcp", start
        assert rules_of(report) in ([], ["mcp/initialize-first"]), start


def test_a_frame_that_cannot_be_read_is_not_missed_by_what_is_inferred(tmp_path):
    for name in ("list-changes", "task-outcomes", "pages-read-again", "round-trips"):
        lines = (TRACES / "mcp" / f"legal-{name}.jsonl").read_text().splitlines()
        records = [json.loads(line) for line in lines]
        for index, record in enumerate(records):
            garbled = {"direction": record["direction"],
                       "text": json.dumps(record["frame"])[:-1] + "x}\n"}
            write_jsonl(tmp_path / f"{name}-{index}.jsonl",
                        [*records[:index], garbled, *records[index + 1:]])
    found = {rule for report in lint_all(tmp_path).values() for rule in rules_of(report)}
    assert found == {"wire/invalid-json"}


@each_recording
def test_mcpsnoop_may_interleave_the_sides_in_any_way(tmp_path, name):
    queues = {side: [record for record in messages(name) if record["direction"] == side]
              for side in ("client", "backend")}
    logs = {}
    for seed in range(10):
        order = [record["direction"] for record in messages(name)]
        random.Random(seed).shuffle(order)
        streams = {side: iter(queue) for side, queue in queues.items()}
        logs[seed] = as_mcpsnoop([next(streams[side]) for side in order])
    for seed, report in lint_traces(tmp_path, logs).items():
        assert rules_of(report) == [], seed


@pytest.mark.parametrize("revision, severity", [
    ("2024-11-05", "warning"), ("2025-03-26", "warning"),
    ("2025-06-18", "error"), ("2025-11-25", "error"),
])
def test_the_negotiated_revision_decides_how_grave_an_undeclared_use_is(check, revision, severity):
    request, result, initialized = messages("everything")[:3]
    bare_server = {**result["frame"]["result"], "protocolVersion": revision, "capabilities": {}}
    report = check([request, backend(id=0, result=bare_server), initialized,
                    client(id=1, method="tools/list"), backend(id=1, result={"tools": []})])
    assert summary(report)[-1] == ("mcp/capability-undeclared", severity, "client", 4)
