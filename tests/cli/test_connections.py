"""Inputs that hold several connections, and several inputs that are checked as one."""
import json
import select
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest

from harness import MAGILINT, MAGITRACE, TRACES, lint, rules_of, run, write_jsonl
from rpc import backend, client

HEADER = {"magitap": 1}
EXIT = {"event": "exit", "code": 0}
WHO = {"name": "x", "version": "1"}
REVISION = {"protocolVersion": "2025-06-18", "capabilities": {}}
MCP = [client(id=1, method="initialize", params={**REVISION, "clientInfo": WHO}),
       backend(id=1, result={**REVISION, "serverInfo": WHO}),
       client(method="notifications/initialized"),
       client(id=2, method="ping"), backend(id=2, result={})]
LSP = [client(id=1, method="initialize",
              params={"processId": None, "rootUri": None, "capabilities": {}}),
       backend(id=1, result={"capabilities": {}}), client(method="initialized", params={})]
TWICE = [*MCP, MCP[-1]]


def on(name, records):
    return [{**record, "conn": name} for record in records]


def interleaved(*lists):
    return [each[i] for i in range(max(map(len, lists))) for each in lists if i < len(each)]


def found(report):
    return [(f["rule"], f["connection"], f["line"]) for f in report["findings"]
            if f["severity"] != "note"]


@pytest.fixture(name="check")
def check_fixture(tmp_path):
    return lambda records, *flags: lint(write_jsonl(tmp_path / "t.jsonl", records), *flags)


@pytest.fixture(name="view")
def view_fixture(tmp_path):
    def view(records, *words):
        done = run(MAGITRACE, *words, "--no-config", write_jsonl(tmp_path / "t.jsonl", records))
        return done.returncode, done.stdout.decode(), done.stderr.decode()
    return view


def test_each_connection_has_the_state_of_all_packs_to_itself(check):
    assert found(check(interleaved(on("a", MCP), on("b", MCP), on(7, MCP), MCP))) == []


def test_a_finding_names_its_connection(check):
    report = check(interleaved(on("a", MCP), on("b", TWICE)))
    assert found(report) == [("jsonrpc/duplicate-response", "b", 11)]
    finding = report["findings"][0]
    assert (finding["frame"], finding["related"][0]["frame"]) == (11, 10)


@pytest.mark.parametrize("form", ["text", "github", "sarif", "junit"])
def test_every_format_names_the_connection(tmp_path, form):
    done = run(MAGILINT, "--format", form, write_jsonl(tmp_path / "t", on("git<1>", TWICE)))
    text = done.stdout.decode()
    if form == "junit":
        text = "".join(ElementTree.fromstring(text).itertext())
    assert "connection git<1>, frame 6" in text


def test_each_connection_is_detected_by_itself(check):
    report = check(interleaved(on("editor", LSP), on("tools", MCP)))
    assert found(report) == []
    assert [(c["name"], c["protocol"], c["frames"]) for c in report["connections"]] == [
        ("editor", "lsp", 3), ("tools", "mcp", 5)]


def test_a_connection_of_an_unknown_protocol_is_named_and_the_others_are_checked(check):
    report = check([{"direction": "client", "conn": "odd", "frame": {"a": 1}}, *on("b", TWICE)])
    assert report["status"] == 2 and "connection odd: no protocol" in report["error"]
    assert rules_of(report) == ["jsonrpc/duplicate-response"]


def test_a_name_is_the_same_however_it_is_escaped(tmp_path):
    lines = [json.dumps(r, ensure_ascii=i % 2) for i, r in enumerate(on("é", MCP))]
    (tmp_path / "t").write_text("\n".join(lines), encoding="utf-8")
    assert [c["name"] for c in lint(tmp_path / "t")["connections"]] == ["é"]


def test_half_a_message_waits_for_its_own_connection(check):
    def halves(record):
        line = json.dumps(record["frame"]) + "\n"
        return [{"direction": record["direction"], "text": part} for part in (line[:9], line[9:])]
    pieces = [half for record in MCP for half in halves(record)]
    report = check(interleaved(on("a", pieces), on("b", pieces)))
    assert (found(report), report["frames"]) == ([], 10)


def test_each_connection_has_its_own_end(check):
    crash = {"event": "exit", "signal": 11}
    report = check([HEADER, *interleaved(on("fine", [*MCP, EXIT]), on("dead", [*MCP[:4], crash]),
                                         on("open", MCP))])
    assert [(rule, name) for rule, name, _ in found(report)] == [
        ("trace/backend-died", "dead"), ("trace/cut", "open")]
    assert [c["end"] for c in report["connections"]] == ["whole", "whole", "cut"]


def test_a_trace_is_whole_once_each_connection_has_ended(check):
    report = check([HEADER, *on("a", [*MCP, EXIT]), *on("b", [*MCP, EXIT])])
    assert (report["end"], found(report)) == ("whole", [])


def test_an_end_that_names_no_connection_ends_all_that_are_open(check):
    report = check([HEADER, *on("a", MCP[:4]), *on("b", MCP), EXIT])
    assert found(report) == [("jsonrpc/unanswered-request", "a", 5)]
    assert [c["end"] for c in report["connections"]] == ["whole", "whole"]


def test_traffic_after_the_end_starts_another_connection(check):
    report = check(on("a", [*MCP, EXIT, {"direction": "stderr", "text": "bye\n"}, *TWICE]))
    assert found(report) == [("jsonrpc/duplicate-response", "a#2", 13)]


def test_a_backend_that_never_starts_is_found_beside_one_that_does(check):
    report = check([HEADER, *on("a", [*MCP, EXIT]), *on("b", [{"event": "exit", "code": 127}])])
    assert [(rule, name) for rule, name, _ in found(report)] == [("trace/backend-died", "b")]


def test_a_connection_that_speaks_late_holds_up_no_other(check):
    chatter = [client(method="note", params={"text": "x" * 50_000})] * 100
    late = on("late", [{"direction": "stderr", "text": "starting\n"}, *TWICE])
    report = check([late[0], *on("busy", chatter), *late[1:]])
    assert [c["protocol"] for c in report["connections"]] == ["mcp", "jsonrpc"]
    assert rules_of(report) == ["jsonrpc/duplicate-response"]


def test_thousands_of_connections_at_once(check):
    report = check(interleaved(*(on(n, TWICE if n == 1234 else MCP) for n in range(3000))))
    assert [(rule, name) for rule, name, _ in found(report)] == [
        ("jsonrpc/duplicate-response", "1234")]


@pytest.mark.parametrize("count", [100_000, 100_001])
def test_the_limit_of_connections(tmp_path, count):
    lines = (f'{{"direction":"client","conn":{n},"text":""}}\n' for n in range(count))
    (tmp_path / "t").write_text("".join(lines))
    done = run(MAGITRACE, "cat", "--direction", "client", tmp_path / "t")
    assert (b"over the limit of 100,000 connections" in done.stderr) == (count > 100_000)


def test_children_are_shown_as_connections():
    path = TRACES / "magi/legal-two-children.jsonl"
    names = [c["name"] for c in lint(path)["connections"]]
    shown = run(MAGITRACE, "show", "--connection", names[1], path).stdout.decode()
    assert len(names) == 2 and "no findings" in shown and "no reply" not in shown


def test_show_names_connections_and_pairs_within_each(view):
    _, out, _ = view([*on("a", MCP[:1]), *on("bb", MCP[:2])], "show")
    assert [line.split()[:2] for line in out.splitlines()[:3]] == [
        ["1", "a"], ["2", "bb"], ["3", "bb"]]
    assert "no reply" in out.splitlines()[0] and "to 2" in out.splitlines()[2]


def test_one_connection_keeps_its_frame_numbers(view):
    _, out, _ = view(interleaved(on("a", TWICE), on("b", MCP)), "show", "--connection", "b")
    assert [line.split()[0] for line in out.splitlines()[:5]] == ["2", "4", "6", "8", "10"]
    assert out.endswith("5 frames (mcp), no findings\n")


@pytest.mark.parametrize("words", [["show"], ["stats"], ["export"], ["replay"],
                                   ["cat", "--direction", "client"]])
def test_a_wrong_name_is_answered_with_the_right_ones(view, words):
    status, out, err = view(on("a", MCP) + on("b", MCP), *words, "--connection", "c")
    assert (status, out) == (2, "") and 'no connection "c"; the input names a, b' in err


@pytest.mark.parametrize("words", [["show", "--connection", "c"], ["replay"]])
def test_a_secret_in_a_listed_name_is_masked(view, words):
    token = "ghp_" + "Zq8Lm3Xv7Tb2Nc9Rk4Wd6Hs1Jf5Yg0PaUe3B"
    status, _, err = view(on("a", MCP) + on(token, MCP), *words)
    assert status == 2 and "a, REDACTED" in err and token not in err


def test_stats_lists_connections(view):
    stats = json.loads(view(on("a", MCP) + on("b", LSP), "stats", "--format", "json")[1])
    assert [(c["name"], c["protocol"]) for c in stats["connections"]] == [
        ("a", "mcp"), ("b", "lsp")]


@pytest.mark.parametrize("flags", [[], ["--normalize"]])
def test_an_export_keeps_connections_and_their_findings(view, check, flags):
    records = [HEADER, *interleaved(on("a", LSP), on("b", TWICE)), *on("b", [EXIT, *MCP]), EXIT]
    status, out, err = view(records, "export", "--format", "jsonl", *flags)
    assert (status, err) == (0, "")
    again = check([json.loads(line) for line in out.splitlines()])
    assert (found(again), again["connections"]) == (
        found(check(records)), check(records)["connections"])


def test_an_export_of_one_connection(view):
    records = [HEADER, *interleaved(on("a", LSP), on("b", MCP)), EXIT]
    _, out, _ = view(records, "export", "--format", "jsonl", "--connection", "b")
    assert [json.loads(line) for line in out.splitlines()] == [HEADER, *on("b", MCP), EXIT]


def test_cat_says_when_it_mixes_connections(view):
    records = on("a", MCP) + on("b", LSP)
    assert "several connections" in view(records, "cat", "--direction", "backend")[2]
    _, out, err = view(records, "cat", "--direction", "backend", "--connection", "b")
    assert (json.loads(out), err) == (LSP[1]["frame"], "")


def test_a_replay_plays_one_connection(tmp_path):
    path = write_jsonl(tmp_path / "t", interleaved(on("a", LSP), on("b", MCP)))
    done = run(MAGITRACE, "replay", path)
    assert done.returncode == 2 and b"has 2 connections (a, b); choose one" in done.stderr
    replay = [MAGITRACE, "replay", "--connection", "b", path]
    assert run(*replay, "--", *replay).returncode == 0


def test_together_goes_by_start_time_and_then_by_name(tmp_path):
    for name, year in [("a", 2027), ("b", 2026)]:
        write_jsonl(tmp_path / f"{name}.jsonl",
                    [{**HEADER, "started": f"{year}-01-01T00:00:00.000000Z"}, *MCP, EXIT])
    write_jsonl(tmp_path / "10.jsonl", MCP)
    write_jsonl(tmp_path / "9.jsonl", on("x", TWICE))
    files = json.loads(run(MAGILINT, "--together", "--format", "json", ".", cwd=tmp_path).stdout)
    assert [(f["path"].removeprefix("./"), found(f)) for f in files["files"]] == [
        ("b.jsonl", []), ("a.jsonl", []), ("9.jsonl", [("jsonrpc/duplicate-response", "x", 6)]),
        ("10.jsonl", [])]
    assert "path" not in files["files"][2]["findings"][0]["related"][0]


def test_a_gap_in_all_connections_is_told_once_for_each(check):
    report = check([*on("a", MCP), *on("b", [*MCP, EXIT]), *on("c", MCP), {"event": "gap"},
                    *on("b", [{"event": "gap"}, {"event": "eof", "direction": "client"}])])
    assert found(report) == [("wire/dropped-records", "a", 17), ("wire/dropped-records", "c", 17)]


def test_the_summary_names_each_protocol_of_a_file(tmp_path):
    done = run(MAGILINT, write_jsonl(tmp_path / "t", on("a", MCP) + on("b", LSP)))
    assert b"Checked 1 file, 8 frames (mcp, lsp)" in done.stdout


def test_a_quiet_connection_keeps_no_finding_from_someone_who_follows():
    records = [*on("quiet", [client(method="note")]), *on("b", TWICE)]
    with subprocess.Popen([MAGILINT, "--no-config", "--follow", "-"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write("".join(json.dumps(record) + "\n" for record in records))
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 60)[0]
        assert "jsonrpc/duplicate-response" in process.stdout.readline()
        process.communicate()
