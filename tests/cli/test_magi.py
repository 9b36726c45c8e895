"""The magi pack on generated conversations. MAGI_SEEDS=500 makes a longer search."""
import copy
import itertools
import json
import os
import random
import re

import pytest

from harness import (MAGILINT, SHARED, TRACES, lint, lint_traces, needs_shared, run, thinned,
                     write_jsonl)
from magi_faults import FAULTS, inject
from magi_talk import ENVELOPE, Talk, as_trace, number

SEEDS = int(os.environ.get("MAGI_SEEDS", "6"))


def findings_by_name(folder, traces):
    reports = lint_traces(folder, traces)
    assert {report["protocol"] for report in reports.values()} == {"magi"}
    return {name: [(finding["rule"], finding["line"]) for finding in report["findings"]]
            for name, report in reports.items()}


def without_times(records):
    return [{key: value for key, value in record.items() if key != "t"} for record in records]


def one_side(side):
    return lambda records: [record for record in records if record.get("direction") == side]


def as_two_children(records):
    traffic = records[1:-1]
    return [{**record, "child": child} for record in traffic for child in ("a", "b")]


@pytest.fixture(name="legal", scope="module")
def legal_fixture():
    return [number(Talk(seed, length=2000).frames) for seed in range(SEEDS)]


@pytest.mark.parametrize("view", [list, without_times, one_side("client"), one_side("backend"),
                                  as_two_children],
                         ids=["whole", "no times", "client only", "backend only", "two children"])
def test_a_legal_conversation_gives_no_finding(tmp_path, legal, view):
    traces = {f"seed-{seed}": view(as_trace(frames)) for seed, frames in enumerate(legal)}
    assert findings_by_name(tmp_path, traces) == {name: [] for name in traces}


def test_broken_lines_give_no_finding_but_their_own(tmp_path, legal):
    traces = {}
    for seed, frames in enumerate(legal):
        records = traces[f"seed-{seed}"] = as_trace(frames)
        for line in random.Random(seed).sample(range(20, len(frames)), 12):
            records[line] = {**records[line], "text": '{"version":1,"id":}\n'}
            del records[line]["frame"]
    for findings in findings_by_name(tmp_path, traces).values():
        assert [finding for finding in findings if finding[0] != "wire/invalid-json"] == []


def test_a_log_that_starts_midway_may_have_had_its_handshake(tmp_path):
    lines = (TRACES / "magi" / "legal-opt-in-negotiated.jsonl").read_text().splitlines()
    records = [json.loads(line) for line in lines]
    logs = {str(start): [{"event": "gap", "cause": "start"}, *records[start:]]
            for start, record in enumerate(records) if start and "frame" in record}
    paths = [write_jsonl(tmp_path / f"{name}.jsonl", log) for name, log in logs.items()]
    done = run(MAGILINT, "--no-config", "--protocol", "magi", "--fail-on", "warning", *paths)
    assert len(paths) > 5 and done.returncode == 0, done.stdout.decode()


def test_a_run_whose_early_end_was_lost_overlaps_no_other(tmp_path):
    lines = (TRACES / "magi" / "legal-run-ends-ahead-of-reply.jsonl").read_text().splitlines()
    records = [json.loads(line) for line in lines]
    end = next(i for i, r in enumerate(records) if r["frame"].get("event") == "run.finished")
    records[end] = {"event": "gap", "cause": "clipped", "direction": "backend"}
    findings = lint(write_jsonl(tmp_path / "t.jsonl", records))["findings"]
    assert [finding["rule"] for finding in findings] == ["wire/partial-log"]


def respawns(seed):
    """Three conversations with the same stored sessions. The second recording is cut part-way."""
    sessions = Talk(seed).sessions
    talks = [Talk(f"{seed}/{count}", length=300, sessions=sessions) for count in range(3)]
    traces = [as_trace(number(talk.frames)) for talk in talks]
    del traces[1][random.Random(seed).randrange(4, 300):]
    return traces


def findings_together(folder, traces):
    paths = [write_jsonl(folder / f"{count}.jsonl", trace) for count, trace in enumerate(traces)]
    done = run(MAGILINT, "--no-config", "--format", "json", "--together", *paths)
    return [finding["rule"] for file in json.loads(done.stdout)["files"]
            for finding in file["findings"] if finding["rule"] != "trace/cut"]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_legal_respawns_give_no_finding(tmp_path, seed):
    assert findings_together(tmp_path, respawns(seed)) == []


@pytest.mark.parametrize("loss, rule", [("revision", "revision-order"),
                                        ("entries", "history-incomplete")])
def test_a_respawn_that_has_lost_what_was_saved_is_found(tmp_path, loss, rule):
    first = [json.loads(line) for line in
             (TRACES / "magi/history-incomplete.jsonl").read_text().splitlines()]
    opening = {"method": "session.open", "params": {"session_id": "s1"}}
    opened = {"session_id": "s1", "revision": "v1" if loss == "revision" else "v2"}
    second = copy.deepcopy([*first[:4], *(first[-2:] if loss == "entries" else [])])
    second[2]["frame"].update(opening)
    second[3]["frame"]["result"].update(opened)
    for seq, record in enumerate(second[1::2], 1):
        record["frame"].update(instance_id="backend-2", seq=seq)
    assert findings_together(tmp_path, [first[:-2], second]) == [f"magi/{rule}"]


@needs_shared
@pytest.mark.parametrize("case, rules", [
    ("legal", []), ("instance-reused", ["magi/instance-reused"]),
    ("revision-goes-back", ["magi/revision-order"])])
def test_a_fault_between_connections_shows_only_when_they_are_checked_together(tmp_path, case,
                                                                               rules):
    paths = sorted((SHARED / "cases/reconnects" / case).iterdir())
    traces = [[json.loads(line) for line in path.read_text().splitlines()] for path in paths]
    assert findings_together(tmp_path, traces) == rules
    assert [lint(path)["findings"] for path in paths] == [[], []]


def races_in(frames):
    finished, accepted = set(), set()
    for frame in frames:
        request = frame.request
        if frame["accepted"]:
            accepted.add(frame["run_id"])
        elif frame["event"] and frame["run_id"] not in accepted:
            yield f"{frame['event']} overtakes the acceptance"
        elif request and request["run_id"] in finished and "run finished" not in request.facts:
            yield f"{request['method']} crosses the finish: {frame['code'] or 'accepted'}"
        if frame["event"] == "run.finished":
            finished.add(frame["run_id"])


def test_the_conversations_have_their_races(legal):
    assert {race for frames in legal for race in races_in(frames)} >= {
        "message.delta overtakes the acceptance", "run.finished overtakes the acceptance",
        "turn.cancel crosses the finish: accepted", "turn.cancel crosses the finish: stale_run",
        "approval.answer crosses the finish: accepted",
        "approval.answer crosses the finish: stale_approval"}


def faulty_traces(fault):
    """A name, the records and the line at fault, for each seed in which the fault has a place."""
    for seed in range(SEEDS * 20):
        rng = random.Random(f"{fault.name} {seed}")
        frames = Talk(rng.random(), length=300).frames
        if reported := inject(fault, frames, rng):
            yield f"seed-{seed}", as_trace(frames), frames.index(reported) + 2


@pytest.mark.parametrize("fault", thinned(FAULTS), ids=lambda fault: fault.name)
def test_one_fault_gives_exactly_its_finding_and_a_race_none(tmp_path, fault):
    wanted = len(thinned(range(0, SEEDS, 3 if fault.is_scripted else 1)))
    cases = list(itertools.islice(faulty_traces(fault), wanted))
    assert len(cases) == wanted
    found = findings_by_name(tmp_path, {name: records for name, records, _ in cases})
    wrong = {name: {"line": line, "found": found[name]} for name, _, line in cases
             if found[name] != ([(fault.rule, line)] if fault.rule else [])}
    assert not wrong, f"{len(wrong)} in {tmp_path}: {list(wrong.items())[:4]}"


def message_trace(deltas, snapshot):
    """The backend's frames for one message, whose final snapshot comes in the given parts."""
    events = [("input.persisted", {"revision": "v1", "durable": True}),
              *(("message.delta", {"part": part, "text": text})
                for part, text in enumerate(deltas)),
              *(("message.reconcile", {"part": part, "text": text, "partial": False,
                                       "last_part": part == len(snapshot) - 1})
                for part, text in enumerate(snapshot))]
    return [{**ENVELOPE, "instance_id": "i", "seq": seq, "type": "event", "event": name,
             "data": {"session_id": "s", "run_id": "r", "message_id": "m", **data}}
            for seq, (name, data) in enumerate(events, 1)]


@pytest.mark.parametrize("snapshot, place, line", [
    (["Two tests pass."], "they part in delta 0", 2),
    (["All  tésts\nfail."], "they part in delta 2", 4),
    (["Al", "l té", "sts fa", "il."], "they part in delta 2", 4),
    (["All t", "asks", " pass."], "they part in delta 1", 3),
    (["All tésts pass. Bye."], "it goes on after the last one", 4),
    (["All tésts pass.", " Bye."], "it goes on after the last one", 4),
])
def test_a_changed_final_text_says_where_it_parts_from_the_deltas(tmp_path, snapshot, place, line):
    path = write_jsonl(tmp_path / "trace", message_trace(["All ", "tésts ", "pass."], snapshot))
    [finding] = lint(path)["findings"]
    assert finding["message"].endswith(place)
    assert finding["related"][0]["line"] == line


SHORT = ["All ", "tésts ", "pass."]
LONG = [f"word{part} " for part in range(2000)]


@pytest.mark.parametrize("deltas, text, rule", [
    (SHORT, "", "rewind"), (SHORT, "All té", "rewind"), (SHORT, "tésts pass.", "rewind"),
    (SHORT, "All pass.", "rewind"), (SHORT, "All fail.", "text"), (SHORT, "Done.", "text"),
    (["The key is ", "sk-0123456789abcdef"], "The key is <redacted>", "text"),
    (LONG, "".join(LONG[:1500]), "rewind"), (LONG, "".join(LONG[1500:]), "rewind"),
    (LONG, "".join(LONG[:1990]) + "and so on, in other words, up to the end", "text"),
    (LONG, "word0 <redacted>", "text"), (LONG, "".join(LONG[:-1]), "rewind"),
    (LONG, "".join(LONG)[:-3], "rewind"), (LONG, "".join(LONG[:-1]) + "end", "text"),
    (LONG[:6], "word1 word3 word4", "rewind"), (LONG[:6], "word3 word1", "text"),
], ids=lambda value: str(value)[:20])
def test_a_shorter_text_is_a_rewind_unless_it_was_reworded(tmp_path, deltas, text, rule):
    [finding] = lint(write_jsonl(tmp_path / "trace", message_trace(deltas, [text])))["findings"]
    assert finding["rule"] == f"magi/reconcile-{rule}"


@pytest.mark.parametrize("changed", [31, 100, 1234, 1999])
def test_in_a_long_message_the_place_is_a_short_range(tmp_path, changed):
    words = [f"word{part} " for part in range(2000)]
    text = "".join(words).replace(words[changed], "other ")
    snapshot = [text[at:at + 1000] for at in range(0, len(text), 1000)]
    [finding] = lint(write_jsonl(tmp_path / "trace", message_trace(words, snapshot)))["findings"]
    named = [int(part) for part in re.findall(r"\d+", finding["message"])]
    assert named[0] <= changed <= named[-1] <= named[0] + changed // 32
