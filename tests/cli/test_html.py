"""What the HTML report carries. tests/browser has the tests of what it shows."""
import base64
import hashlib
import json
import os
import re

import pytest

from harness import MAGILINT, TRACES, run
from html_report import Report

EXAMPLE = TRACES / "magi" / "stale-approval-accepted.provider-error.jsonl"
MOST_ROWS, RADIUS, MIB = 200_000, 1000, 1 << 20
TOKEN = "ghp_" + "Zx81Kq0aB7" * 3 + "m4Tn9w"
HOSTILE = ('</template></script><img src=x onerror=alert(1)><!-- &lt; &amp "\' ]]> '
           "\x00\x1b[2J\t\r\u202e\u2028 ##[error]")

PACK = """
pack jobs "A job queue"
detect has .op

rule bad error "No job is bad"
  why "It would not run."

var first

on frame {
  if not first { first = true }
  expect not has .bad else bad "{.bad} is bad" at .bad see first "first job"
}

on describe {
  mark label(.op)
  mark about(.tool)
  mark request(.ask)
  mark reply(.answer)
  mark stream(.part_of, .body.words)
  mark secret(.password)
}
"""


def frame(side="client", t=None, **members):
    return {**({} if t is None else {"t": t}), "direction": side, "frame": {"op": "job", **members}}


@pytest.fixture
def report_of(tmp_path):
    """The report on some records of a protocol that only a user's pack knows."""
    pack = tmp_path / "jobs.rules"
    pack.write_text(PACK)

    def make(records, *flags, name="trace.jsonl", **options):
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        (tmp_path / name).write_text("".join(lines))
        return Report("--rules", pack, *flags, tmp_path / name, **options)
    return make


def test_rows_are_the_records_in_order():
    report = Report(EXAMPLE)
    records = [json.loads(line) for line in EXAMPLE.read_text().splitlines()[1:]]
    assert report.status == 1
    for line, (row, record) in enumerate(zip(report.files[0].rows, records, strict=True), 2):
        assert (row.line, row.time, row.side) == (line, record["t"], record.get("direction"))
        if row.kind == "stderr":
            assert row.text + "\n" == record["text"]
        else:
            assert json.loads(row.text) == record.get("frame", record)


def test_each_finding_of_each_example_is_on_its_row():
    report = Report(TRACES)
    expected = json.loads(run(MAGILINT, "--no-config", "--format", "json", TRACES).stdout)["files"]
    assert len(expected) > 100
    for file, other in zip(report.files, expected, strict=True):
        assert file.facts["path"] == other["path"]
        assert len(file.of_kind("frame")) == other["frames"], other["path"]
        findings = file.facts["findings"]
        assert [(f["rule"], f["message"], f["frame"], f["pointer"]) for f in findings] == \
            [(f["rule"], f["message"], f["frame"], f["pointer"]) for f in other["findings"]]
        for finding in findings:
            assert report.run["rules"][finding["rule"]]["why"]
            for remark in finding, *finding["related"]:
                if remark["frame"]:
                    assert file.row_at[remark["row"]].frame == remark["frame"], other["path"]
                elif remark["row"] is not None:
                    nearest = max(row.line for row in file.rows if row.line <= remark["line"])
                    assert file.row_at[remark["row"]].line == nearest, other["path"]


def test_a_users_pack_gives_labels_pairs_and_streams(report_of):
    file, = report_of([
        frame(t=100, op="submit", tool="cc", ask=1), frame(t=200, op="submit", ask=2),
        frame("backend", t=300, op="output", part_of="a", body={"n": [1], "words": "hi"}),
        frame("backend", t=400, op="output", part_of="b"),
        frame("backend", t=500, op="output", part_of="a"),
        frame("backend", t=950, op="done", answer=2),
    ]).files
    assert [row.label for row in file.rows] == ["submit"] * 2 + ["output"] * 3 + ["done"]
    assert [(row.stream, row.words) for row in file.rows[1:5]] == [(0, 0), (1, 6), (2, 0), (1, 0)]
    assert [row.about for row in file.rows[:2]] == ["cc", ""]
    assert file.exchanges == [[2, 6, 750], [1, 0, None]]
    assert file.facts["duration"] == 850


def test_connections_share_no_pairs_streams_or_stderr(report_of):
    def on(name, *records):
        return [{"conn": name, **record} for record in records]
    file, = report_of([
        *on("a", frame(ask=1), frame(part_of=1), {"direction": "stderr", "text": "one "}),
        *on("b", frame(ask=1), frame(part_of=1), {"direction": "stderr", "text": "two\n"},
            frame("backend", answer=1)),
        *on("a", {"direction": "stderr", "text": "line\n"}),
    ]).files
    names = [connection["name"] for connection in file.facts["connections"]]
    assert file.exchanges == [[3, 5, None], [1, 0, None]]
    assert [row.stream for row in file.rows if row.stream] == [1, 2]
    assert [(names[row.connection], row.text) for row in file.of_kind("stderr")] == \
        [("b", "two"), ("a", "one line")]


def test_each_connection_has_its_own_protocol_and_its_own_findings(report_of):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "echo"}}
    file, = report_of([
        {"conn": "a", **frame()}, {"conn": "b", "direction": "client", "frame": ping},
        {"event": "exit", "signal": 11},
    ]).files
    assert [(row.label, row.about) for row in file.of_kind("frame")] == \
        [("job", ""), ("tools/call", "echo")]
    findings = file.facts["findings"]
    assert {finding["connection"] for finding in findings} == {1, 2}
    assert all(file.row_at[one["row"]].connection == one["connection"] for one in findings)


def test_a_gap_in_a_log_is_a_note_that_gives_its_cause(report_of):
    file, = report_of([frame(), {"event": "gap", "cause": "clipped", "direction": "backend"}]).files
    note, = (json.loads(row.text) for row in file.of_kind("event"))
    assert note["direction"] == "backend" and "only a part" in note["detail"]
    assert not file.of_kind("noise")


def test_stderr_is_whole_lines_where_they_end(report_of):
    def stderr(text):
        return {"direction": "stderr", "text": text}
    file, = report_of([stderr("one\r\ntw"), frame(), stderr("o\n\nlast")]).files
    assert [row.text for row in file.rows] == ["one", '{"op":"job"}', "two", "", "last"]


def test_a_private_key_on_stderr_is_masked_though_frames_come_between_its_lines(report_of):
    body = "9bFlIkpYt5HfavHYMD5hzcS7hsPRxCcQPDRMQYnrLx571dR"
    lines = ["-----BEGIN PRIVATE KEY-----", body, body, "-----END PRIVATE KEY-----", body]
    file, = report_of([record for line in lines for record in
                       ({"direction": "stderr", "text": line + "\n"}, frame())]).files
    assert [body in row.text for row in file.of_kind("stderr")] == [False] * 4 + [True]


def test_a_backslash_is_doubled_in_all_but_json(report_of):
    file, = report_of([frame(op="a\\n\n"), {"direction": "stderr", "text": "C:\\new\t\n"}]).files
    assert [row.text for row in file.rows] == [r'{"op":"a\\n\n"}', r"C:\\new\t"]
    assert file.rows[0].label == r"a\\n\n"


def test_omitted_findings_are_counted_by_rule(report_of):
    facts = report_of([frame(bad=1)] * 1500).files[0].facts
    assert len(facts["findings"]) == 1000
    assert facts["omitted"] == {"jobs/bad": {"error": 500, "warning": 0, "note": 0}}


def test_findings_in_one_record_get_their_own_lines(report_of):
    noise = {"direction": "backend", "text": 'starting\n{"op":"job"}\nready\n'}
    file, = report_of([frame(), noise]).files
    rows = [file.row_at[finding["row"]] for finding in file.facts["findings"]]
    assert [row.text.removesuffix("\\n") for row in rows] == ["starting", "ready"]


def test_the_policy_admits_only_the_pages_own_script_and_style():
    report = Report(EXAMPLE)
    policy, = (found["content"] for _, found in report.tags if "http-equiv" in found)
    assert policy.startswith("default-src 'none';")
    for tag in "script", "style":
        text, = report.texts[tag]
        digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        assert f"{tag}-src 'sha256-{digest}';" in policy
    assert not re.search(r"^import |url\(|https?:", report.html, re.MULTILINE)


def test_hostile_text_adds_no_markup_and_no_controls(report_of):
    def records(text):
        return [frame(op=text, bad=text, **{text: text}), {"direction": "stderr", "text": text},
                {"direction": "backend", "text": text + "\n"},
                {"event": "exit", "code": 0, "x": text},
                {"direction": "stderr", "base64": base64.b64encode(b"\xff<b>\n").decode()}]
    report = report_of(records(HOSTILE), name="<img src=x>&.jsonl")
    assert report.tags == report_of(records("plain")).tags
    assert not re.search("[\x00-\x08\x0b-\x1f\u202e\u2028]|##\\[", report.html)
    file, = report.files
    assert file.facts["path"].endswith("<img src=x>&.jsonl")
    assert json.loads(file.rows[0].text) == records(HOSTILE)[0]["frame"]
    assert [row.text.split()[-1] for row in file.of_kind("stderr")] == \
        ["##\\u005berror]", "\\xff<b>"]


@pytest.mark.parametrize("flags", [[], ["--enable", "secrets/*"]])
@pytest.mark.parametrize("records", [
    [frame(note=f"use {TOKEN} here")],
    [frame(op=TOKEN)],
    [frame(tool=TOKEN)],
    [{"conn": TOKEN, **frame()}],
    [frame(bad=TOKEN)],
    [frame(**{TOKEN: 1})],
    [frame(password=TOKEN[4:], bad=1)],
    [{"direction": "backend", "text": f"token {TOKEN}\n"}],
    [{"event": "eof", "direction": "client", "detail": TOKEN}],
    [{"direction": "stderr", "text": TOKEN[:15]}, frame(),
     {"direction": "stderr", "text": TOKEN[15:] + "\n"}],
], ids=["value", "label", "about", "connection", "finding", "key", "named", "noise", "event",
        "split-stderr"])
def test_secrets_are_masked(report_of, records, flags):
    html = report_of([frame(), *records], *flags).html
    assert "REDACTED" in html
    assert not any(TOKEN[at:at + 10] in html for at in range(4, len(TOKEN) - 9))


def test_all_rows_are_kept_up_to_the_limit(report_of):
    file, = report_of([frame()] * MOST_ROWS).files
    assert (len(file.of_kind("frame")), file.facts["framesLeftOut"]) == (MOST_ROWS, 0)


def test_past_the_limit_the_ends_and_the_findings_are_kept(report_of):
    records = [frame()] * (MOST_ROWS + 1)
    records[9] = frame(ask=1)
    records[50_000] = frame("backend", answer=1)
    records[60_000] = {"direction": "stderr", "text": "far from all findings\n"}
    records[100_000] = frame(bad="this")
    file, = report_of(records).files
    kept = [*range(RADIUS + 1), *range(100_000 - RADIUS, 100_001 + RADIUS),
            *range(MOST_ROWS - RADIUS, MOST_ROWS + 1)]
    assert list(file.row_at) == kept
    assert file.row_at[file.facts["findings"][0]["row"]].text == '{"op":"job","bad":"this"}'
    assert (file.facts["framesLeftOut"], file.facts["othersLeftOut"]) == (MOST_ROWS - len(kept), 1)
    assert sum(gap.frames for gap in file.of_kind("gap")) == MOST_ROWS - len(kept)
    assert file.exchanges == [[10, 50_001, None]]


def test_large_frames_are_clipped_only_when_there_is_no_room(report_of):
    large = frame(text="€" * (MIB // 3))
    whole, = report_of([large] * 2).files
    assert [json.loads(row.text) for row in whole.rows] == [large["frame"]] * 2
    clipped, = report_of([large] * 64 + [frame()]).files
    assert clipped.facts["clipped"] == 64
    assert [row.is_clipped for row in clipped.rows[-2:]] == [1, 0]
    start = '{"op":"job","text":"'
    assert {row.text for row in clipped.rows[:64]} == {start + "€" * ((65536 - len(start)) // 3)}


def test_files_that_cannot_be_checked_are_listed_with_the_cause(tmp_path):
    damaged = tmp_path / "damaged.jsonl"
    damaged.write_text("".join(EXAMPLE.read_text().splitlines(True)[:5]) + "{oops}\n{}\n")
    report = Report(tmp_path / "missing.zst", damaged, EXAMPLE)
    facts = {os.path.basename(file.facts["path"]): file for file in report.files}
    assert report.status == 2
    assert "No such file" in facts["missing.zst"].facts["error"]
    assert "damaged.jsonl:6" in facts["damaged.jsonl"].facts["error"]
    assert len(facts["damaged.jsonl"].of_kind("frame")) == 3
    assert facts[EXAMPLE.name].facts["error"] is None


def test_the_page_says_when_frames_could_not_be_put_aside(report_of, tmp_path):
    environment = {**os.environ, "TMPDIR": str(tmp_path / "absent")}
    file, = report_of([frame()] * 50_000 + [frame(bad=1)], env=environment).files
    assert "absent: No such file" in file.facts["loss"]
    assert 0 < len(file.rows) < 50_000
    assert [finding["frame"] for finding in file.facts["findings"]] == [50_001]


def test_standard_input_and_threads_change_nothing():
    assert Report("-", stdin=EXAMPLE.read_bytes()).files[0].rows == Report(EXAMPLE).files[0].rows
    assert Report("-j", "1", TRACES / "magi").html == Report("-j", "4", TRACES / "magi").html
