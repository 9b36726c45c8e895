"""magitrace reduce: the fixture is small, has the same fault, and has no other."""
import json
import os
import re

import pytest

from burying import bury, faults, legal
from harness import MAGILINT, MAGITRACE, SHARED, TRACES, lint, needs_shared, run, thinned
from harness import rules_of, write_jsonl
from viewing import (EXIT, HEADER, HOSTILE, PACK, TOKEN, Shop, backend, client, is_only_text,
                     text)

# MAGI_THOROUGH=1 buries every example, and deeper.
THOROUGH = bool(os.environ.get("MAGI_THOROUGH"))
EXAMPLES = [path for path in sorted(TRACES.glob("*/[!.]*"))
            if "legal" not in path.name and not path.read_bytes().startswith(b'{"magitap":2')]

POINTED = PACK.replace('said {.complaint}"', 'it complains" at .complaint')
COUNTED = PACK + """
rule gap error "Parcels are numbered 1, 2, 3" why "One is lost."
var parcels
on .shop == "parcel" {
  expect .number == (parcels ?? 0) + 1 else gap "parcel {.number} follows {parcels ?? 0}"
    see parcels "the last one"
  parcels = .number
}
"""


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def reduce(trace, *flags):
    """The finished process, with the fixture as `path`, its `records` and its `report`."""
    path = trace.with_name("reduced.jsonl")
    done = run(MAGITRACE, "reduce", "--no-config", "--format=jsonl", "-o", path, *flags, trace)
    assert done.returncode < 2, done.stderr.decode()
    done.path, done.report = path, lint(path)
    done.records = [json.loads(line) for line in path.read_text().splitlines()]
    return done


def identity(path, finding):
    """The example's record and the value that a finding is at, and whom it blames."""
    record = json.loads(path.read_text().splitlines()[finding["line"] - 1])
    return record.get("origin"), re.sub(r"\d+", "", finding["pointer"] or ""), finding["side"]


@pytest.mark.parametrize("example", EXAMPLES if THOROUGH else thinned(EXAMPLES[::23]),
                         ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_buried_example_comes_back(tmp_path, example):
    report, trace = lint(example), tmp_path / "long.jsonl"
    if not faults(report):
        pytest.skip("it has only notes")
    way = bury(example, report["protocol"], faults(report), trace, 200_000 if THOROUGH else 60_000)
    if not way:
        pytest.skip("other traffic changes its findings")
    wanted = min((finding for finding in lint(trace)["findings"] if finding["severity"] != "note"),
                 key=lambda finding: finding["severity"])
    done = reduce(trace)
    kept = [finding for finding in done.report["findings"] if finding["rule"] == wanted["rule"]]
    assert identity(done.path, kept[0]) == identity(trace, wanted)
    assert done.report["frames"] <= 30
    assert len(faults(done.report)) <= len(faults(report))
    assert done.returncode == (len(faults(done.report)) > 1)


def test_a_cut_does_not_stand_in_for_the_fault(tmp_path):
    """Dropping any backend frame would also break seq-order, and earlier."""
    records = list(legal("magi", 100_000))
    at = next(index for index in range(200, len(records))
              if records[index]["frame"].get("event") == "run.finished")
    done = reduce(write_jsonl(tmp_path / "t", records[:at + 1] + records[at:]),
                  "--rule", "magi/seq-order")
    assert rules_of(done.report) == ["magi/seq-order"]
    assert done.records[-1] == done.records[-2]
    assert done.records[-1]["frame"]["data"] == records[at]["frame"]["data"]
    seqs = [record["frame"]["seq"] for record in done.records if "seq" in record["frame"]]
    assert seqs == [*range(1, len(seqs)), len(seqs) - 1]


def test_the_fixture_is_still_a_conversation(tmp_path):
    records = list(legal("magi", 100_000))
    at = next(index for index in range(200, len(records))
              if records[index]["frame"].get("event") == "input.persisted")
    records[at] = json.loads(json.dumps(records[at]).replace('"durable": true', '"durable": 1'))
    done = reduce(write_jsonl(tmp_path / "t", records))
    assert [record["frame"].get("method") for record in done.records] == [
        "initialize", None, "session.create", None, "turn.start", None, None]
    assert run(MAGITRACE, "replay", done.path, "--", MAGITRACE, "replay", done.path).returncode == 0


def test_the_cancel_that_provoked_a_late_event_stays(tmp_path):
    records = json.loads(json.dumps(legal("magi", 100_000)))
    at = next(index for index, record in enumerate(records)
              if record["frame"].get("data", {}).get("outcome") == "cancelled")
    late = json.loads(json.dumps(records[at]))
    late["frame"].update(seq=late["frame"]["seq"] + 1, event="notice")
    done = reduce(write_jsonl(tmp_path / "t", [*records[:at + 1], late]))
    assert rules_of(done.report) == ["magi/event-after-finish"]
    assert "turn.cancel" in [record["frame"].get("method") for record in done.records]


def test_of_two_cancels_the_first_stays_too_with_the_frame_that_it_followed(tmp_path):
    (tmp_path / "t").write_text((TRACES / "magi/event-after-finish.two-cancels.jsonl").read_text())
    done = reduce(tmp_path / "t")
    frames = [record["frame"] for record in done.records]
    assert [frame.get("event") or frame["id"] for frame in frames[6:]] == [
        "input.persisted", "message.delta", "q4", "q4", "run.finished", "q5", "q5", "message.delta"]


def test_a_budget_is_not_said_to_be_kept_when_it_was_not_applied():
    done = run(MAGITRACE, "reduce", "--rule", "trace/over-budget",
               TRACES / "magi/legal-slow-response.jsonl")
    assert done.returncode == 2 and b"applies no budgets" in done.stderr


def long_block(change):
    """A dsh conversation in which `change` has been applied to the fifth text block's end."""
    records = json.loads(json.dumps(legal("dsh", 400_000)))
    events = [record["frame"].get("params", {}).get("event", {}) for record in records]
    blocks = [event["data"]["chunk"]["block"] for event in events
              if event.get("data", {}).get("chunk", {}).get("block", {}).get("type") == "text"]
    change(blocks[4])
    return records


def test_a_final_text_loses_the_pieces_that_its_stream_loses(tmp_path):
    def misspell(block):
        middle = len(block["text"]) // 2
        block["text"] = block["text"][:middle] + "#" + block["text"][middle + 1:]

    done = reduce(write_jsonl(tmp_path / "t", long_block(misspell)), "--rule", "dsh/deltas-differ")
    chunks = [record["frame"]["params"]["event"]["data"].get("chunk", {})
              for record in done.records if "event" in record["frame"].get("params", {})]
    joined = "".join(chunk["text"] for chunk in chunks if "text" in chunk)
    final = next(chunk["block"]["text"] for chunk in chunks if "block" in chunk)
    assert rules_of(done.report) == ["dsh/deltas-differ"] and len(done.records) <= 30
    assert [pair[1] for pair in zip(joined, final, strict=True) if pair[0] != pair[1]] == ["#"]


def test_a_word_of_the_protocol_is_not_taken_for_the_text_of_a_stream(shop):
    (shop.folder / "shop.rules").write_text(PACK.replace("stream(.ticket)", "stream(1, .note)"))
    shop.record(backend("parcel", weight=1, note="deliv"),
                backend("parcel", weight=1, note="ered"),
                backend("done", state="delivered", complaint="late"))
    assert "delivered" in shop.run("reduce", "--rule", "shop/complaint", "t").out


def parcels(count, lost):
    return [backend("parcel", weight=1, number=number) for number in range(1, count)
            if number != lost]


@pytest.mark.parametrize("mark, numbers", [
    ('on describe { mark counter("parcel", .number) }', [1, 3]),
    ("", [*range(1, 40), 41])], ids=["marked", "unmarked"])
def test_a_users_counter_is_renumbered_if_it_is_marked(shop, mark, numbers):
    (shop.folder / "shop.rules").write_text(COUNTED + mark)
    shop.record(*parcels(80, lost=40))
    frames = json.loads(shop.run("reduce", "t").out)["frames"]
    assert [record["frame"]["number"] for record in frames] == numbers


def test_the_gravest_finding_is_kept_unless_a_rule_is_named(shop):
    shop.record(client("buy", order=1, complaint="slow"), backend("ok", order=1),
                backend("parcel", weight=11), backend("parcel", weight=12))
    assert [r["frame"].get("weight") for r in json.loads(shop.run("reduce", "t").out)["frames"]
            if r["frame"]["shop"] == "parcel"] == [11]
    assert "parcel" not in shop.run("reduce", "--rule", "shop/complaint", "t").out


def test_a_member_with_another_finding_is_taken_out(shop):
    (shop.folder / "shop.rules").write_text(POINTED)
    shop.record(backend("parcel", complaint="slow", weight=11))
    done = shop.run("reduce", "t")
    assert done.returncode == 0
    assert json.loads(done.out)["frames"] == [backend("parcel", weight=11)]


def test_findings_that_cannot_be_separated_are_named(tmp_path):
    trace = tmp_path / "t"
    trace.write_bytes((TRACES / "mcp/bad-meta-accepted.jsonl").read_bytes())
    done = reduce(trace, "--rule", "mcp/bad-meta-accepted")
    assert done.returncode == 1 and "mcp/bad-meta-accepted" in rules_of(done.report)
    assert b"1 other finding could not be separated" in done.stderr
    assert b"[mcp/request-meta]" in done.stderr


def test_long_values_are_shortened_but_not_ids_or_the_value_at_fault(shop):
    shop.record(backend("parcel", ticket="t" * 200, note="é" * 9000, items=list(range(5000)),
                        complaint="c" * 300))
    (shop.folder / "shop.rules").write_text(POINTED)
    frame = json.loads(shop.run("reduce", "t").out)["frames"][0]["frame"]
    assert (frame["ticket"], frame["note"], frame["complaint"]) == ("t" * 200, "é" * 48, "c" * 300)
    assert 0 < len(frame["items"]) < 100


def test_a_finding_about_bytes_survives_a_message_that_came_in_two_reads(shop):
    orders = [said for n in range(50) for said in (client("buy", order=n), backend("ok", order=n))]
    shop.record(HEADER, *orders, text("backend", '{"shop":"ok",'), text("backend", '}\n'), EXIT)
    done = shop.run("reduce", "-o", "small.json", "t")
    report = json.loads(run(MAGILINT, "--format=json", "small.json", cwd=shop.folder).stdout)
    assert done.returncode == 0 and rules_of(report["files"][0]) == ["wire/invalid-json"]
    assert report["files"][0]["frames"] <= 2


def test_secrets_are_masked_unless_they_are_the_finding(shop):
    shop.record(backend("parcel", weight=11, pin="1234-5678", key=TOKEN))
    done = shop.run("reduce", "t")
    assert TOKEN not in done.out + done.err and "1234-5678" not in done.out
    rule = json.loads(run(MAGILINT, "--format=json", "--enable=secrets", "t", cwd=shop.folder)
                      .stdout)["files"][0]["findings"][-1]["rule"]
    assert rule.startswith("secrets/")
    refused = shop.run("reduce", "--rule", rule, "t")
    assert refused.returncode == 2 and "--no-redact" in refused.err
    assert TOKEN in shop.run("reduce", "--rule", rule, "--no-redact", "t").out


@pytest.mark.parametrize("words, cause", [
    (["--rule", "shop/complaint", "t"], "its gravest is of shop/overweight"),
    (["--rule", "shop/overwieght", "t"], 'did you mean "shop/overweight"'),
    (["clean"], "has no finding"),
    (["broken"], "broken:2"),
    (["nowhere"], "nowhere")])
def test_what_cannot_be_reduced_leaves_the_output_as_it_was(shop, words, cause):
    trace = shop.record(backend("parcel", weight=11))
    write_jsonl(shop.folder / "clean", [backend("parcel", weight=1)])
    (shop.folder / "broken").write_text(trace.read_text() + "{]\n" + trace.read_text())
    (shop.folder / "out").write_text("kept")
    done = shop.run("reduce", "-o", "out", *words)
    assert done.returncode == 2 and cause in done.err
    assert (shop.folder / "out").read_text() == "kept"


def test_the_input_is_never_replaced(shop):
    before = shop.record(client("buy"), backend("parcel", weight=11)).read_text()
    assert shop.run("reduce", "-o", "t", "t").returncode == 2
    assert (shop.folder / "t").read_text() == before


def test_text_from_the_trace_stays_text(shop):
    shop.record(backend(HOSTILE, complaint=HOSTILE))
    assert is_only_text(shop.on_terminal("reduce", "t"))


@needs_shared
def test_one_of_thirteen_faulty_tools_is_left(tmp_path):
    trace = tmp_path / "t.zst"
    trace.write_bytes((SHARED / "cases/recorded/sdk-filesystem-2025.8.21.zst").read_bytes())
    done = reduce(trace)
    assert (done.returncode, rules_of(done.report)) == (0, ["mcp/tool-input-schema"])
    assert done.path.stat().st_size < 2000
