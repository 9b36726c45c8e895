"""Every input form, as people save it, gives the same findings; what is ambiguous is refused."""
import gzip
import json
import random

import pytest

from containers import (EXIT, HEADER, compact, fixture, in_pieces, lines, lint_bytes, packed,
                        pretty, reply, request, verdicts)
from harness import MAGILINT, SHARED, lint, needs_shared, rules_of, run

# The fault is the last 7, after text of one, two, three and four bytes a character.
RECORDS = [request(1), reply(1), {"direction": "backend", "frame": {
    "jsonrpc": "2.0", "result": "é€😀", "id": 7}}]


def reversed_members(value):
    if isinstance(value, dict):
        return {key: reversed_members(value[key]) for key in reversed(value)}
    return [reversed_members(v) for v in value] if isinstance(value, list) else value


LAYOUTS = {
    "lines": lines,
    "trace": lambda records: lines([HEADER, *records, EXIT]),
    "jq": lambda records: lines(records, pretty),
    "array": compact,
    "pretty-array": pretty,
    "fixture": lambda records: compact(fixture(records)),
    "pretty-fixture": lambda records: pretty(fixture(records)) + "\n",
    "reversed-fixture": lambda records: pretty(reversed_members(fixture(records))),
    "reversed-trace": lambda records: lines(reversed_members([HEADER, *records, EXIT])),
}
EDITS = {
    "as-is": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank-lines": lambda text: "\n \n" + text.replace("\n", "\n\n"),
    "no-last-newline": lambda text: text.rstrip(),
    "title": lambda text: "[2026-01-01] Result of run é:\n" + text,
    "fence": lambda text: f"```json\n{text.rstrip()}\n```\n",
    "markdown": lambda text: f"# Bug\n\nIt sent:\n\n~~~\n{text.rstrip()}\n~~~\n\nAny idea?\n",
}
ENCODINGS = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16-no-bom": lambda text: text.encode("utf-16-le"),
    "zstd": lambda text: packed(text.encode()),
    "zstd-frames": lambda text: packed(text.encode()[:50]) + packed(text.encode()[50:]),
    "zstd-utf-16": lambda text: packed(text.encode("utf-16")),
}


def lint_all(folder, files):
    """The reports of many inputs from one run, by name."""
    for name, data in files.items():
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    done = run(MAGILINT, "--no-config", "--format", "json", *files, cwd=folder)
    reports = {report["path"]: report for report in json.loads(done.stdout)["files"]}
    assert reports.keys() == files.keys()
    return reports


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_file_as_saved_gives_the_finding_at_its_exact_place(tmp_path, encoding):
    texts = {f"{layout}.{edit}": EDITS[edit](LAYOUTS[layout](RECORDS))
             for layout in LAYOUTS for edit in EDITS}
    reports = lint_all(tmp_path, {name: ENCODINGS[encoding](t) for name, t in texts.items()})
    for name, report in reports.items():
        assert [v[:5] for v in verdicts(report)] == [
            ("jsonrpc/orphan-response", "error", "backend", 3, "/id")], name
        before = texts[name][:texts[name].rindex("7")]
        finding = next(f for f in report["findings"] if f["frame"])
        assert (finding["line"], finding["column"]) == (
            before.count("\n") + 1, len(before) - before.rfind("\n")), name
        has_note = "wire/skipped-text" in rules_of(report, notes=True)
        assert has_note == name.endswith(("title", "markdown")), name


def random_conversation(rng):
    records = []
    for number in range(1, rng.randrange(3, 80)):
        text = "".join(rng.choices('aé€😀"\\\n{}', k=rng.choice([0, 5, 3000])))
        records.append(rng.choice([request(number, params=[text])] * 5
                                  + [request(number, params=text)]))
        records += rng.choice([[reply(number, text)]] * 5 + [
            [reply(number), reply(number)], [reply(number, error=None)]])
    return [*records, reply(0)]


@pytest.mark.parametrize("seed", range(6))
def test_a_trace_gives_the_same_findings_in_every_container(tmp_path, seed):
    rng = random.Random(seed)
    records = random_conversation(rng)
    files = {name: layout(records) for name, layout in LAYOUTS.items() if "reversed" not in name}
    for framing in ("lines", "content-length", "u32be"):
        files[f"pieces-{framing}"] = lines(in_pieces(records, framing, rng))
        files[f"framed-{framing}"] = lines({**r, "framing": framing} for r in records)
    files = {name: rng.choice(list(ENCODINGS.values()))(text) for name, text in files.items()}
    sides = {"client": "c2s", "backend": "s2c"}
    files["cassette"] = lines([{"type": "header", "cassetteVersion": 2}] + [
        {"type": "frame", "dir": sides[r["direction"]], "frame": r["frame"]} for r in records])
    reports = lint_all(tmp_path, files)
    expected = verdicts(reports["lines"])
    assert expected
    for name, report in reports.items():
        assert (report["frames"], verdicts(report)) == (len(records), expected), name


@pytest.mark.parametrize("layout", [lines, compact, pretty, lambda frames: lines(frames, pretty),
                                    lambda frames: pretty(fixture(frames))])
def test_bare_frames(tmp_path, layout):
    frames = [request(1)["frame"], reply(1, error=None)["frame"]]
    report = lint_bytes(tmp_path, layout(frames))
    assert (report["frames"], rules_of(report)) == (2, ["jsonrpc/result-xor-error"])


def test_a_single_document_is_one_frame(tmp_path):
    report = lint_bytes(tmp_path, pretty(request(1, params=7)["frame"]))
    assert (report["frames"], rules_of(report)) == (1, ["jsonrpc/params-type"])
    assert (report["findings"][0]["line"], report["findings"][0]["column"]) == (5, 13)


def test_a_batch_on_the_first_line_is_a_frame(tmp_path):
    batches = [[request(1)["frame"], request(2)["frame"]], [reply(1)["frame"], reply(2)["frame"]]]
    assert lint_bytes(tmp_path, lines(batches))["frames"] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "powershell", "zstd"])
def test_standard_input(encoding):
    report = lint("-", stdin=ENCODINGS[encoding](pretty(fixture(RECORDS))))
    assert rules_of(report) == ["jsonrpc/orphan-response"]


@pytest.mark.parametrize("name", ["plain.zst", "plain.gz", "no suffix"])
def test_the_name_says_nothing(tmp_path, name):
    assert lint_bytes(tmp_path, lines(RECORDS), name=name)["frames"] == 3


GOOD = lines(RECORDS[:2])
REFUSALS = [
    (GOOD + '{"direction":"client","frame":{"id":1,}}\n', "3:38: trailing comma"),
    (GOOD.replace("\n", ",\n"), "trailing comma"),
    ("[\n" + GOOD.replace("\n", ",\n") + "]", "3:71: trailing comma"),
    (GOOD + "<<<<<<< HEAD\n" + GOOD, "3:1: a merge conflict marker"),
    ("<<<<<<< HEAD\n" + GOOD, "1:1: a merge conflict marker"),
    (pretty(fixture(RECORDS)).replace('      "frame"', '=======\n"frame"'),
     "6:1: a merge conflict"),
    (GOOD + '{"direction":"server","frame":{}}\n', '3:14: unknown direction "server"'),
    ('{"direction":"out","frame":{}}\n', '1:14: unknown direction "out"'),
    (GOOD + '{"frame":{}}\n', "3:1: the record has no direction"),
    (GOOD + '{"direction":"client"}\n', "3:1: expected a record"),
    (GOOD + '{"direction":"client","text":"","frame":1}\n', "3:1: the record has more than one"),
    (GOOD + '{"direction":"client","base64":"*"}\n', "3:32: this is not base64"),
    (GOOD + '{"direction":"client","framing":"x","frame":1}\n', '3:33: unknown framing "x"'),
    (GOOD + "Done.\n", "3:1: this line is not JSON"),
    (GOOD + "// more\n", "3:1: JSON has no comments"),
    (GOOD + "\0\0\0", "3:1: a NUL byte"),
    (GOOD[9:], "1:1: this is not JSON, but looks like a record that lost its start"),
    ("\x1b[1;39m{\x1b[0m\n", "colour code"),
    ("Content-Length: 2\r\n\r\n{}", "1:1: this is a raw stream"),
    (f"```\n{GOOD}```\n```\n{GOOD}```\n", "5:1: more code follows"),
    ('{"magitap":3}\n' + GOOD, "1:12: trace format 3 is newer"),
    (lines([HEADER, *RECORDS, EXIT] * 2), "6:1: another trace starts here"),
    (compact({"fixture_version": 2, "frames": RECORDS}), "1:20: fixture_version 2 is not known"),
    (compact({"frames": RECORDS}), "has no fixture_version"),
    (pretty(fixture(RECORDS))[:-30], "the file is cut short"),
    (gzip.compress(GOOD.encode(), mtime=0), "1:1: gzip data"),
    (GOOD.encode("utf-32"), "UTF-32"),
    ("", "no frames"),
    (compact(fixture([])), "no frames"),
    (lines([HEADER, EXIT]), "no frames"),
]


@pytest.mark.parametrize("data, cause", REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_what_is_ambiguous_is_refused_with_its_place_and_cause(tmp_path, data, cause):
    report = lint_bytes(tmp_path, data)
    assert report["status"] == 2
    assert report["error"].startswith(str(tmp_path / "input")) and cause in report["error"]


@pytest.mark.parametrize("layout", ["lines", "pretty-array", "pretty-fixture", "reversed-fixture"])
def test_what_comes_before_a_syntax_error_is_checked(tmp_path, layout):
    text = LAYOUTS[layout]([*RECORDS, request(2, params="@")]).replace('"@"', "@")
    report = lint_bytes(tmp_path, text)
    assert (report["status"], rules_of(report)) == (2, ["jsonrpc/orphan-response"])


def snoop(entries, seqs=None):
    return lines({"session_id": "s", "server_label": "server", "seq": seq,
                  "ts": "2026-01-01T00:00:00.5Z", "transport": "stdio", **entry}
                 for seq, entry in zip(seqs or range(1, 99), entries))


def snooped(record):
    return {"direction": "c2s" if record["direction"] == "client" else "s2c",
            "raw": record["frame"]}


def test_mcpsnoop_may_log_a_reply_ahead_of_its_request(tmp_path):
    entries = [{"direction": "meta", "raw": {"command": ["server"]}},
               {"direction": "stderr", "text": "starting", "truncated": True},
               *map(snooped, [reply(1), request(1), reply(9)])]
    findings = lint_bytes(tmp_path, snoop(entries))["findings"]
    assert [(f["rule"], f["line"]) for f in findings] == [("jsonrpc/orphan-response", 5)]


def test_mcpsnoop_may_drop_entries(tmp_path):
    entries = map(snooped, [request(1), reply(2), reply(3)])
    assert rules_of(lint_bytes(tmp_path, snoop(entries, [1, 5, 6]))) == ["wire/dropped-records"]


def test_each_run_that_mcpsnoop_appends_is_a_connection(tmp_path):
    def session(name, *records):
        return snoop({**snooped(record), "session_id": name} for record in records)

    text = (session("a", request(1), reply(1)) + session("b", request(1), reply(1), reply(2))
            + session("a", request(1), reply(1), reply(3)))
    assert [(f["rule"], f["connection"]) for f in lint_bytes(tmp_path, text)["findings"]] == [
        ("jsonrpc/orphan-response", "b"), ("jsonrpc/orphan-response", "a#2")]


def test_the_tail_of_a_run_is_not_joined_to_the_next(tmp_path):
    entries = map(snooped, [request(1), reply(1), request(1), reply(1)])
    report = lint_bytes(tmp_path, snoop(entries, [40, 41, 1, 2]))
    assert (rules_of(report), len(report["connections"])) == (["wire/dropped-records"], 2)


@pytest.mark.parametrize("marks, rules", [({"redacted": True}, []), ({}, ["jsonrpc/params-type"])])
def test_what_mcpsnoop_redacted_is_not_checked(tmp_path, marks, rules):
    entries = [{**snooped(request(1, params="[REDACTED]")), **marks}, snooped(reply(1)),
               {**snooped(request(2, params=["[REDACTED]"], jsonrpc="1.0")), "redacted": True}]
    assert rules_of(lint_bytes(tmp_path, snoop(entries))) == [*rules, "jsonrpc/version"]


def test_an_http_error_page_is_no_message(tmp_path):
    entries = [snooped(request(1)), {"direction": "s2c", "status": 401, "raw": {"error": "login"}},
               {"direction": "s2c", "status": 502, "text": "<html>"},
               snooped(request(1)), snooped(reply(1))]
    entries = [{**entry, "transport": "http"} for entry in entries]
    assert lint_bytes(tmp_path, snoop(entries))["findings"] == []


def test_mcp_cassette_may_redact_append_and_add_types(tmp_path):
    def entry(record, **members):
        return {"type": "frame", "dir": snooped(record)["direction"], "frame": record["frame"],
                **members}

    header = {"type": "header", "cassetteVersion": 2, "redaction": {"applied": True}}
    cassette = [header, entry(request(1, params="[REDACTED:jwt:01234567]")), {"type": "note"},
                entry(reply(1)), entry(reply(1), origin="live"), header, entry(request(1)),
                entry(reply(1))]
    report = lint_bytes(tmp_path, lines(cassette))
    assert (report["frames"], rules_of(report)) == (5, [])


def test_other_recorders_keep_log_lines(tmp_path):
    asked, answered = map(snooped, RECORDS[:2])
    cassette = [{"type": "header", "cassetteVersion": 2},
                {"type": "frame", "t": 1, "dir": "c2s", "frame": asked["raw"]},
                {"type": "raw", "t": 2, "dir": "s2c", "data": "ready"},
                {"type": "chunks", "dir": "s2c", "chunks": [{"t": 3, "frame": answered["raw"]}]}]
    for text in lines(cassette), snoop([asked, {"direction": "s2c", "text": "ready"}, answered]):
        report = lint_bytes(tmp_path, text)
        assert (report["frames"], rules_of(report)) == (2, ["wire/noise"])


@needs_shared
@pytest.mark.parametrize("name", ["format-mcpsnoop.jsonl", "format-mcp-cassette.jsonl"])
def test_real_files_of_other_recorders(name):
    report = lint(SHARED / "samples" / "rpc-recorded" / name)
    assert (report["protocol"], report["frames"], report["status"]) == ("mcp", 15, 0)


@needs_shared
def test_no_reply_that_mcpsnoop_logs_early_is_blamed(tmp_path):
    path = SHARED / "samples" / "rpc-recorded" / "format-mcpsnoop.jsonl"
    entries = [json.loads(line) for line in path.read_text().splitlines()]
    files = {}
    for at, entry in enumerate(entries):
        asked = [e for e in entries[:at] if "result" in entry.get("raw", {})
                 and e["direction"] == "c2s" and e["raw"].get("id") == entry["raw"]["id"]]
        if asked:
            moved = [e for e in entries[:at + 1] if e is not asked[0]] + asked + entries[at + 1:]
            files[f"line-{at + 1}"] = lines({**e, "seq": n + 1} for n, e in enumerate(moved))
    assert len(files) > 3
    for name, report in lint_all(tmp_path, files).items():
        assert rules_of(report) == rules_of(lint(path)), name
