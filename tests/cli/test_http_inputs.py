"""HTTP as it is read: traces of format 2, HAR files, and mcpsnoop's logs."""
import base64
import json

import pytest

from harness import MAGILINT, MAGITRACE, TRACES, lint, rules_of, run, write_jsonl

TOKEN = "opensesame"
VERSION = "2025-11-25"
JSON, STREAM = "application/json", "text/event-stream"
SESSION = {"Mcp-Session-Id": "s-1", "MCP-Protocol-Version": VERSION}
WHO = {"name": "x", "version": "1"}
INITIALIZE = {"jsonrpc": "2.0", "id": 0, "method": "initialize",
              "params": {"protocolVersion": VERSION, "capabilities": {}, "clientInfo": WHO}}
GREETING = {"jsonrpc": "2.0", "id": 0, "result": {
    "protocolVersion": VERSION, "capabilities": {"tools": {}, "tasks": {}},
    "serverInfo": WHO}}
INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}
CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "count"}}
DONE = {"jsonrpc": "2.0", "id": 1, "result": {"content": []}}
FAULTY = {"jsonrpc": "2.0", "id": 1, "result": {"note": "Küche 🫙\n", "content": 777}}


def pairs(headers):
    return [{"name": name, "value": value} for name, value in headers.items()]


def entry(second, body, content, status=200, headers=SESSION, answer={}, url="/mcp", kind=JSON):
    request = {"method": "POST" if body else "GET", "url": "https://pantry.example" + url,
               "headers": pairs({"Accept": f"{JSON}, {STREAM}", **headers}), "bodySize": 0}
    if body:
        request["postData"] = {"mimeType": JSON, "text": json.dumps(body)}
    if "jsonrpc" in content:
        content = {"text": json.dumps(content)}
    return {"startedDateTime": f"2026-03-01T10:00:{second:02}.000Z", "time": 20, "request": request,
            "response": {"status": status, "headers": pairs(answer),
                         "content": {"mimeType": kind, **content}}}


def archive(folder, *entries, **options):
    opening = [entry(1, INITIALIZE, GREETING, headers={}, answer={"mcp-session-id": "s-1"}),
               entry(2, INITIALIZED, {}, 202)]
    log = {"log": {"version": "1.2", "creator": WHO, "entries": [*entries, *opening]}}
    path = folder / "saved.har"
    path.write_text(json.dumps(log, indent=1, **options), encoding="utf-8")
    return path


def events(*messages):
    return "".join(f": hello\r\nevent: message\r\ndata: {json.dumps(message, ensure_ascii=False)}"
                   "\r\n\r\n" for message in messages)


def found(report):
    return rules_of(report, notes=True)


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_a_finding_is_at_its_line_and_column_in_the_archive(tmp_path, ensure_ascii):
    progress = {"jsonrpc": "2.0", "method": "pantry/note", "params": {"text": "é🫙"}}
    path = archive(tmp_path, entry(3, CALL, {"text": events(progress, FAULTY)}, kind=STREAM),
                   ensure_ascii=ensure_ascii)
    [finding] = lint(path)["findings"]
    line = path.read_text(encoding="utf-8").split("\n")[finding["line"] - 1]
    assert finding["rule"] == "mcp/message-schema"
    assert line[finding["column"] - 1:].startswith("777")


@pytest.mark.parametrize("content, kind", [
    ({"text": base64.b64encode(events(FAULTY).encode()).decode(), "encoding": "base64"}, STREAM),
    ({"text": base64.encodebytes(events(FAULTY).encode()).decode(), "encoding": "base64"}, STREAM),
    ({"text": json.dumps(FAULTY, indent=2)}, JSON + "; charset=utf-8"),
    ({"text": "".join(f"data:{line}\r" for line in json.dumps(FAULTY, indent=2).split("\n"))
      + "\r"}, STREAM),
])
def test_a_body_is_read_in_each_form(tmp_path, content, kind):
    report = lint(archive(tmp_path, entry(3, CALL, content, kind=kind)))
    assert found(report) == ["mcp/message-schema"]


@pytest.mark.parametrize("content, kind", [
    ({}, JSON), ({"size": 0, "text": ""}, STREAM), ({"text": events(DONE)[:-9]}, STREAM),
    ({"size": 2_000_000, "text": json.dumps(DONE)[:20]}, JSON),
])
def test_a_body_that_was_not_saved_is_no_fault(tmp_path, content, kind):
    report = lint(archive(tmp_path, entry(3, CALL, content, kind=kind)))
    assert found(report) == ["wire/partial-log"]


def test_an_archive_in_a_folder_is_checked_or_named(tmp_path):
    path = archive(tmp_path, entry(3, CALL, FAULTY))
    (tmp_path / "cut.har").write_text(path.read_text()[:-40])
    done = run(MAGILINT, "--no-config", tmp_path)
    assert done.returncode == 1 and b"[mcp/message-schema]" in done.stdout
    assert b"cut.har" in done.stderr and b"cut short" in done.stderr


def test_a_request_whose_body_was_not_saved_is_no_fault(tmp_path):
    call = entry(3, CALL, DONE)
    del call["request"]["postData"]
    assert found(lint(archive(tmp_path, call))) == ["wire/partial-log"]


def test_the_stream_with_the_servers_request_may_be_missing(tmp_path):
    pong = {"jsonrpc": "2.0", "id": 5, "result": {}}
    assert found(lint(archive(tmp_path, entry(3, pong, {}, 202)))) == []


def test_the_events_that_chrome_lists_are_the_body(tmp_path):
    call = entry(3, CALL, {"size": 0}, kind=STREAM)
    note = {"jsonrpc": "2.0", "method": "pantry/note"}
    call["_eventSourceMessages"] = [
        {"time": 1772359203.1, "eventName": "message", "eventId": "a", "data": json.dumps(message)}
        for message in (note, FAULTY)]
    path = archive(tmp_path, call)
    [finding] = lint(path)["findings"]
    line = path.read_text(encoding="utf-8").split("\n")[finding["line"] - 1]
    assert (finding["rule"], line[finding["column"] - 1:][:3]) == ("mcp/message-schema", "777")
    for event in call["_eventSourceMessages"]:
        del event["data"]
    assert found(lint(archive(tmp_path, call))) == ["wire/partial-log"]


def test_a_body_that_is_whole_and_no_json_is_a_fault(tmp_path):
    report = lint(archive(tmp_path, entry(3, CALL, {"text": "{'id': 1}", "size": 9})))
    assert found(report) == ["wire/invalid-json"]


def test_other_entries_and_credentials_stay_in_the_archive(tmp_path):
    secret = {**SESSION, "Authorization": "Bearer " + TOKEN, "Cookie": "a=" + TOKEN,
              ":path": "/mcp?api_key=" + TOKEN}
    path = archive(
        tmp_path,
        entry(0, {"code": TOKEN}, {"text": json.dumps({"access_token": TOKEN})}, headers={},
              url="/token"),
        entry(0, None, {"text": events({"built": TOKEN})}, headers={}, url="/hmr", kind=STREAM),
        entry(3, CALL, FAULTY, headers=secret, answer={"Set-Cookie": "a=" + TOKEN},
              url=f"/mcp?api_key={TOKEN}&url=https%3A%2F%2Fa%3Ftoken%3D{TOKEN}"))
    assert (lint(path)["frames"], found(lint(path))) == (5, ["mcp/message-schema"])
    for command in "show", "export":
        done = run(MAGITRACE, command, "--no-redact", path)
        assert b"api_key=[hidden]" in done.stdout and TOKEN.encode() not in done.stdout


def old_post(second, body, status=202):
    return entry(second, body, {"text": "Accepted"}, status, {"Accept": "*/*"},
                 url="/messages?sessionId=1", kind="text/plain")


def old_opening(*messages):
    text = "event: endpoint\ndata: /messages?sessionId=1\n\n" + events(*messages)
    return [entry(3, None, {"text": text}, headers={}, url="/sse", kind=STREAM),
            old_post(4, INITIALIZE), old_post(5, INITIALIZED)]


@pytest.mark.parametrize("has_stream", [False, True])
def test_the_old_transport_without_its_events_draws_a_note(tmp_path, has_stream):
    stream, *posts = old_opening()
    del stream["response"]["content"]["text"]
    report = lint(archive(tmp_path, *[stream] * has_stream, *posts, old_post(6, CALL)))
    assert (report["frames"], found(report)) == (6, ["wire/partial-log"])
    assert "only the client is checked" in report["findings"][0]["message"]


def test_a_reply_may_be_in_the_lost_end_of_the_old_stream(tmp_path):
    stream, *posts = old_opening(GREETING, DONE)
    stream["response"]["content"]["text"] = stream["response"]["content"]["text"][:-9]
    assert found(lint(archive(tmp_path, stream, *posts, old_post(6, CALL)))) == ["wire/partial-log"]


@pytest.mark.parametrize("status, rules", [(307, []), (401, []), (202, ["mcp/id-reused"])])
def test_a_request_that_the_old_transport_turned_away_may_come_again(tmp_path, status, rules):
    report = lint(archive(tmp_path, *old_opening(GREETING, DONE), old_post(6, CALL, status),
                          old_post(7, CALL)))
    assert [rule for rule in found(report) if "unanswered" not in rule] == rules
    assert bool(found(report)) == bool(rules)


def test_a_response_that_was_turned_away_may_come_again(tmp_path):
    ping, pong = ({"jsonrpc": "2.0", "id": 5, **rest} for rest in ({"method": "ping"},
                                                                   {"result": {}}))
    assert found(lint(archive(tmp_path, entry(3, None, {"text": events(ping)}, kind=STREAM),
                              entry(4, pong, {}, 307), entry(5, pong, {}, 202)))) == []


@pytest.mark.parametrize("is_at_once, rules", [
    (True, ["wire/partial-log"]), (False, ["mcp/id-reused"])])
def test_two_sessions_may_have_one_id(tmp_path, is_at_once, rules):
    leave = entry(8 if is_at_once else 3, None, {}, 204)
    leave["request"]["method"] = "DELETE"
    report = lint(archive(
        tmp_path, leave,
        entry(4, INITIALIZE, GREETING, headers={}, answer={"mcp-session-id": "s-1"}),
        entry(5, INITIALIZED, {}, 202), entry(6, CALL, DONE), entry(7, CALL, DONE),
        entry(9, None, {"text": ": hello\n\n"}, kind=STREAM)))
    assert found(report) == rules


@pytest.mark.parametrize("copies, rules", [(2, []), (1, ["mcp/http-content-type"])])
def test_only_a_whole_list_of_headers_is_doubled_by_the_archive(tmp_path, copies, rules):
    call = entry(3, CALL, DONE)
    call["response"]["headers"] = pairs({"Content-Type": JSON}) * 2 + pairs({"Age": "0"}) * copies
    assert found(lint(archive(tmp_path, call)))[:1] == rules


def test_an_archive_may_have_its_newest_entry_first(tmp_path):
    path = archive(tmp_path, entry(2, CALL, DONE))
    saved = json.loads(path.read_text())
    call, first, second = saved["log"]["entries"]
    saved["log"]["entries"] = [call, second, first]
    path.write_text(json.dumps(saved))
    done = run(MAGITRACE, "show", path)
    assert done.stdout.index(b"notifications/initialized") < done.stdout.index(b"tools/call")


def test_the_events_of_a_stream_may_have_come_after_later_entries(tmp_path):
    def message(method, **members):
        return {"jsonrpc": "2.0", "method": method, **members}

    task = {"taskId": "k", "ttl": None, "createdAt": "2026-03-01T10:00:00Z",
            "lastUpdatedAt": "2026-03-01T10:00:00Z"}
    ended = message("notifications/tasks/status", params={**task, "status": "completed"})
    report = lint(archive(
        tmp_path, entry(3, None, {"text": events(ended)}, kind=STREAM),
        entry(4, message("tasks/get", id=1, params={"taskId": "k"}),
              {**DONE, "result": {**task, "status": "working"}})))
    assert (report["frames"], found(report)) == (6, [])


def test_a_request_that_failed_names_the_cause(tmp_path):
    failed = entry(3, CALL, {}, 0)
    failed["response"]["_error"] = "net::ERR_CONNECTION_REFUSED"
    [finding] = lint(archive(tmp_path, failed, entry(4, CALL, DONE)))["findings"]
    assert finding["rule"] == "wire/exchange-failed" and "REFUSED" in finding["message"]


REQUEST = {"exchange": 1, "event": "request", "method": "POST", "path": "/"}


def test_the_pieces_of_a_body_are_joined(tmp_path):
    text = json.dumps({"jsonrpc": "1.0", "method": "é"}, ensure_ascii=False).encode()
    pieces = [{"exchange": 1, "direction": "client", "base64": base64.b64encode(part).decode(),
               "more": more} for part, more in [(text[:-3], True), (text[-3:], False)]]
    write_jsonl(tmp_path / "t", [{"magitap": 2}, REQUEST, *pieces, {"event": "close"}])
    assert found(lint(tmp_path / "t")) == ["jsonrpc/version"]


@pytest.mark.parametrize("records, cause", [
    ([{"exchange": 1, "direction": "client", "frame": CALL}], ":2:1: this exchange has had no"),
    ([REQUEST, REQUEST], ":3:1: this exchange has had a request"),
    ([REQUEST, {"exchange": 1, "event": "response"}], ":3:1: a response needs a status"),
    ([{**REQUEST, "exchange": "a"}], ":2:1: an exchange is a whole number"),
])
def test_a_broken_exchange_is_refused(tmp_path, records, cause):
    write_jsonl(tmp_path / "t", [{"magitap": 2}, *records])
    report = lint(tmp_path / "t")
    assert report["status"] == 2 and cause in report["error"]


def test_a_pack_says_how_its_protocol_uses_http(tmp_path):
    (tmp_path / "jobs.rules").write_text(
        'pack jobs "Jobs" detect has .op\nhttp message "op"\nhttp session "x-queue"\n'
        'rule twice error "Once"\ntable seen\n'
        'on frame { expect not seen[.op] else twice "in {http_exchange}" seen[.op] = true }\n')
    records = [record for number, queue in enumerate("aba", 1) for record in (
        {**REQUEST, "exchange": number, "headers": {"x-queue": queue}},
        {"exchange": number, "direction": "client", "frame": {"op": "run"}})]
    write_jsonl(tmp_path / "t", [{"magitap": 2}, *records, {"event": "close"}])
    findings = lint(tmp_path / "t", "--rules", tmp_path / "jobs.rules")["findings"]
    assert [(each["message"], each["connection"]) for each in findings] == [("in 3", "1")]


def test_mcpsnoop_logs_one_client_on_several_sockets(tmp_path):
    traffic = [(1, "c2s", INITIALIZE, 0), (1, "s2c", GREETING, 200), (2, "c2s", INITIALIZED, 0),
               (2, "s2c", None, 202), (2, "c2s", CALL, 0), (2, "s2c", None, 401),
               (3, "s2c", {"issuer": "https://a.example"}, 200), (1, "c2s", CALL, 0),
               (1, "s2c", DONE, 200), (2, "c2s", CALL, 0), (2, "s2c", DONE, 200)]
    write_jsonl(tmp_path / "t", [
        {"session_id": "s", "server_label": "x", "seq": seq, "direction": direction,
         "transport": "http", "conn_id": f"[::1]:{port}", **({"raw": raw} if raw else {}),
         **({"status": status} if status else {})}
        for seq, (port, direction, raw, status) in enumerate(traffic, 1)])
    findings = lint(tmp_path / "t")["findings"]
    assert [(each["rule"], each["line"]) for each in findings] == [("mcp/id-reused", 10)]
    assert run(MAGITRACE, "export", tmp_path / "t", "-o", tmp_path / "f.json").returncode == 0
    assert found(lint(tmp_path / "f.json")) == ["mcp/id-reused"]


def test_mcpsnoop_may_append_a_run_to_a_line_that_was_never_finished(tmp_path):
    def snoop(name, *messages):
        return "".join(json.dumps({
            "session_id": name, "server_label": "x", "seq": seq, "raw": raw,
            "direction": "c2s" if "method" in raw else "s2c"}) + "\n"
            for seq, raw in enumerate([INITIALIZE, GREETING, INITIALIZED, CALL, *messages], 1))

    (tmp_path / "t").write_text(snoop("a", DONE)[:-30] + snoop("b", FAULTY))
    report = lint(tmp_path / "t")
    assert (report["frames"], [(each["rule"], each["line"]) for each in report["findings"]]) == (
        9, [("wire/dropped-records", 5), ("mcp/message-schema", 9)])


def test_the_views_show_the_status():
    path = TRACES / "mcp/legal-http-authorization.jsonl"
    assert b"#5 401 text/plain" in run(MAGITRACE, "show", path).stdout
    stats = json.loads(run(MAGITRACE, "stats", "--format=json", path).stdout)
    assert {"status": 401, "count": 3} in stats["statuses"]
    assert b"+ 429" in run(MAGITRACE, "diff", TRACES / "mcp/legal-http.jsonl", path).stdout


@pytest.mark.parametrize("example, rule", [("id-reused.http", "mcp/id-reused"),
                                           ("event-type", "mcp/event-type")])
def test_a_reduced_trace_has_whole_exchanges(tmp_path, example, rule):
    done = run(MAGITRACE, "reduce", "--format=jsonl", "-o", tmp_path / "r",
               TRACES / f"mcp/{example}.jsonl")
    names = [json.loads(line).get("event") for line in (tmp_path / "r").read_text().splitlines()]
    assert (done.returncode, found(lint(tmp_path / "r"))) == (0, [rule])
    assert names.count("request") == names.count("response") == names.count("finish") > 0


def test_mock_plays_what_succeeded_over_stdio_and_says_so():
    done = run(MAGITRACE, "mock", TRACES / "mcp/legal-http-authorization.jsonl",
               stdin=json.dumps(INITIALIZE).encode() + b"\n")
    assert json.loads(done.stdout)["result"]["protocolVersion"] == VERSION
    assert b"recorded over HTTP" in done.stderr and b"5 exchanges" in done.stderr
