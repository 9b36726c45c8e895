"""The dsh pack on real logs, and on those logs with one seeded fault each."""
import functools
import io
import json
import pickle
import random
import sys

import pytest
from harness import (MAGILINT, SHARED, SOURCE, TRACES, lint, lint_all, needs_shared, rules_of,
                     run, thinned, write_jsonl)

sys.path.insert(0, str(SOURCE / "tests" / "bench"))
import dsh_log  # noqa: E402

SAMPLES = SHARED / "samples"
PACKED = ("text-chunks", "reasoning-chunks", "tool-call-chunks")
EDGES = ("turn/start", "turn/end", "step/start", "step/end")


def parse_lines(text):
    return [json.loads(line) for line in text.splitlines() if line.strip()]


def generated(writer, size, seed):
    out = io.BytesIO()
    writer(out, size, seed)
    return parse_lines(out.getvalue())


def width(row):
    """How many events a row stands for."""
    return len(row["data"]["dt"]) + 1 if row["type"] in PACKED else 1


def numbered(rows):
    """The log as the harness wrote it, with the seqs that snapshots leave out."""
    seq = 0
    for row in rows[1:]:
        row["seq0" if row["type"] in PACKED else "seq"] = seq
        row.setdefault("time0" if row["type"] in PACKED else "time", 0)
        seq += width(row)
    return rows


def positions(rows, *types):
    return [at for at, row in enumerate(rows) if row["type"] in types]


@pytest.fixture(name="logs", params=["generated", pytest.param("real", marks=needs_shared)])
def fixture_logs(request):
    """Logs that have a turn and give no finding at all, by name."""
    return generated_logs() if request.param == "generated" else real_logs()


@functools.cache
def generated_logs():
    return {f"seed-{seed}": generated(dsh_log.write, 100_000, seed) for seed in thinned(range(12))}


@functools.cache
def real_logs():
    reports = lint_all(SAMPLES / "dsh/session", *SAMPLES.glob("dsh-recorded/*session.jsonl*"))
    logs = {"-".join(path.split("/")[-2:]): parse_lines(run("zstd", "-dcf", path).stdout)
            for path, report in reports.items() if not report["findings"]}
    logs = {name: rows for name, rows in logs.items() if positions(rows, "turn/start")}
    assert len(logs) > 100
    return dict(thinned(list(logs.items())))


def findings_after(fault, logs, folder, prepare=numbered):
    """Puts a fault into each log that offers a place for it. Gives (name, line, findings)."""
    lines = {}
    for name, rows in logs.items():
        rows = prepare(pickle.loads(pickle.dumps(rows)))  # a deep copy, at a fifth of the cost
        at = fault(rows, random.Random(f"{fault.__name__} {name}"))
        if at is not None:
            lines[str(write_jsonl(folder / f"{name}.jsonl", rows))] = at + 1
    assert lines
    return [(path, lines[path], [f for f in report["findings"] if f["severity"] != "note"])
            for path, report in lint_all(folder).items()]


def choose(rng, candidates):
    return rng.choice(candidates) if candidates else None


# Each fault changes `rows`, and returns the index of the row at fault, or None for no change.

def blank_structural_event(rows, rng):
    """The last turn/end is spared, since a log may end inside a turn."""
    at = rng.choice(positions(rows, *EDGES, "tool/call")[:-1])
    rows[at].update(type="plugin/blank", data={}, ignorable=True)
    return at


def empty_structural_event(rows, rng):
    at = rng.choice(positions(rows, *EDGES, "tool/call", "tool/result", "assistant/message"))
    rows[at]["data"] = {}
    return at


def drop_row(rows, rng):
    at = rng.randrange(1, len(rows) - 1)
    del rows[at]
    return at


def repeat_row(rows, rng):
    at = rng.randrange(1, len(rows))
    rows.insert(at, rows[at])
    return at + 1


def swap_rows(rows, rng):
    at = rng.randrange(1, len(rows) - 1)
    rows[at], rows[at + 1] = rows[at + 1], rows[at]
    return at


def misnumber_event(rows, rng):
    at = rng.choice([at for at, row in enumerate(rows) if row.get("seq")])
    rows[at]["seq"] += rng.choice([-1, 1, 1000])
    return at


def retarget_place(rows, rng):
    at = rng.choice(positions(rows, *EDGES, *PACKED, "assistant/chunk", "assistant/message",
                              "tool/call"))
    data = rows[at]["data"]
    data[rng.choice([key for key in ("turn", "step") if key in data])] += rng.choice([1, 7])
    return at


def retarget_result(rows, rng):
    at = choose(rng, [at for at in positions(rows, "tool/result")
                      if rows[at].get("surfaceOp", "append") == "append"
                      and "error" not in rows[at]["data"]])
    if at is not None:
        data = rows[at]["data"]
        call = json.dumps(data.get("callId") or data["message"]["source"]["callId"])
        rows[at]["data"] = json.loads(json.dumps(data).replace(call, '"another-call"'))
    return at


def retarget_block(rows, rng):
    at = choose(rng, [at for at in positions(rows, "assistant/chunk")
                      if rows[at]["data"]["chunk"]["type"].endswith(("-delta", "-end"))])
    if at is not None:
        rows[at]["data"]["chunk"]["index"] += 100
    return at


def cite_the_future(rows, rng):
    at = choose(rng, [at for at, row in enumerate(rows) if row.get("sourceEventSeqs")])
    if at is not None:
        rows[at]["sourceEventSeqs"][-1] = rows[at]["seq"] + rng.choice([0, 5])
    return at


def add_envelope_member(rows, rng):
    at = rng.randrange(1, len(rows))
    rows[at]["extra"] = True
    return at


@pytest.mark.parametrize("prepare", [numbered, list], ids=["numbered", "as-saved"])
def test_a_blanked_structural_event_is_one_finding(logs, tmp_path, prepare):
    for path, _, findings in findings_after(blank_structural_event, logs, tmp_path, prepare):
        [finding] = findings
        # Some releases did leave a turn open when the next prompt came, so that is a warning.
        assert finding["severity"] == "error" or finding["rule"] == "dsh/turn-abandoned", path


@pytest.mark.parametrize("fault, rules", [
    (drop_row, "seq-order"),
    (repeat_row, "seq-order"),
    (swap_rows, "seq-order"),
    (misnumber_event, "seq-order"),
    (empty_structural_event, "event-payload step-end outside-step"),
    (retarget_place, "turn-start turn-end step-start step-end outside-step"),
    (retarget_result, "result-without-call"),
    (retarget_block, "block-not-open"),
    (cite_the_future, "source-seqs"),
    (add_envelope_member, "event-envelope packed-row"),
])
def test_one_fault_is_one_error_on_its_line(logs, tmp_path, fault, rules):
    for path, line, findings in findings_after(fault, logs, tmp_path):
        assert [(f["severity"], f["line"]) for f in findings] == [("error", line)], path
        assert findings[0]["rule"].removeprefix("dsh/") in rules.split(), path


def test_a_changed_delta_is_noticed_at_the_end_of_its_block(tmp_path):
    rows = generated(dsh_log.write, 1000, seed=1)
    rows[positions(rows, "assistant/chunk")[10]]["data"]["chunk"]["text"] += "!"
    assert rules_of(lint(write_jsonl(tmp_path / "log.jsonl", rows))) == ["dsh/deltas-differ"]


@pytest.mark.parametrize("writer", [dsh_log.write, dsh_log.write_trace, dsh_log.write_surface])
def test_the_benchmark_logs_are_legal(tmp_path, writer):
    report = lint(write_jsonl(tmp_path / "log.jsonl", generated(writer, 1_000_000, seed=7)))
    assert (report["protocol"], report["findings"]) == ("dsh", [])


HOUSE_PACK = """
pack house "What a user's pack sees"
use dsh
rule notice note "A notification"
rule call note "A tool call"
on notice method == "session.event" { report notice }
on logged .type == "tool/call" and knows_step(log) { report call "{seq} {log.turn} {log.step}" }
"""


def test_a_users_pack_sees_every_notification_and_the_step_of_each_event(tmp_path):
    rows = generated(dsh_log.write, 20_000, seed=1)[1:]
    snapshot = write_jsonl(tmp_path / "notices.jsonl", [
        {"method": "session.event", "params": {"sessionId": "s", "event": row}} for row in rows])
    (tmp_path / "house.rules").write_text(HOUSE_PACK)
    done = run(MAGILINT, "--no-config", "--format", "json", "--coverage", "--rules",
               tmp_path / "house.rules", snapshot)
    assert done.stderr == b""
    report = json.loads(done.stdout)
    found = {row["rule"]: row["found"] for row in report["coverage"]}
    assert found["house/notice"] == len(rows)
    calls = [f"{row['seq']} {row['data']['turn']} {row['data']['step']}"
             for row in rows if row["type"] == "tool/call"]
    assert calls and calls == [finding["message"] for finding in report["files"][0]["findings"]
                               if finding["rule"] == "house/call"]


def test_every_zstd_frame_of_a_log_is_read(tmp_path):
    lines = (TRACES / "dsh/legal-resume.jsonl").read_bytes().splitlines(keepends=True)
    path = tmp_path / "session.jsonl.zstd"
    path.write_bytes(b"".join(run("zstd", stdin=line).stdout for line in [*lines, lines[-1]]))
    assert [(f["rule"], f["line"]) for f in lint(path)["findings"]] == [
        ("dsh/seq-order", len(lines) + 1)]


@needs_shared
@pytest.mark.parametrize("copies, rule", [
    (["notifications", "events"], "dsh/outside-step"),
    (["notifications"], "dsh/outside-step"),
    (["events"], "dsh/result-events"),
])
def test_a_finding_in_a_result_is_on_the_line_at_fault(tmp_path, copies, rule):
    text = (SAMPLES / "upstream/dsh-sdk-result.txt").read_text()
    result = json.loads(text[text.index("{"):])
    event = result["events"][positions(result["events"], "tool/call")[2]]
    twin = next(item["payload"]["event"] for item in result["notifications"]
                if item["payload"].get("event") == event)
    for name in copies:
        {"events": event, "notifications": twin}[name]["data"]["step"] = 4711
    path = tmp_path / "result.json"
    path.write_text(json.dumps(result, indent=2))

    [finding] = lint(path)["findings"]
    assert finding["rule"] == rule
    assert finding["pointer"].startswith(f"/{copies[0]}/")
    assert '"step": 4711' in path.read_text().splitlines()[finding["line"] - 1]


@needs_shared
def test_acp_from_the_same_backend_is_not_taken_for_dsh():
    reports = lint_all(*SAMPLES.glob("dsh-acp-stdout/*/"))
    assert reports
    assert "dsh" not in {report["protocol"] for report in reports.values()}
