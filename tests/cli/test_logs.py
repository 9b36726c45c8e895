"""The logs of editors and hosts: what they prove, and what they do not."""
import functools
import json
import random
import re
import textwrap

import pytest

import logs
from harness import MAGILINT, MAGITRACE, SOURCE, TRACES, lint, rules_of, run, thinned

SAMPLES = SOURCE / "tests/logs"
PROTOCOL_OF = {writer: protocol for table in (logs.WRITERS, logs.OUTLINERS)
               for protocol, writers in table.items() for writer in writers}
WHOLE = [writer for writers in logs.WRITERS.values() for writer in writers]
TEXT = [writer for writer in WHOLE if writer not in (logs.zed_acp, logs.mcp_inspector)]


def each(writers):
    return pytest.mark.parametrize("writer", writers, ids=lambda writer: writer.__name__)


def is_loggable(frame):
    """Whether a log that takes messages apart has room for all of this one."""
    if not isinstance(frame, dict) or frame.get("jsonrpc") != "2.0":
        return False
    shape = sorted(set(frame) - {"jsonrpc", "params" if frame.get("params") is not None else ""})
    error = frame.get("error", {"code": 0, "message": ""})
    return (shape in (["method"], ["id", "method"], ["id", "result"], ["error", "id"])
            and re.fullmatch(r'\d+|"[a-z][\w-]*"', json.dumps(frame.get("id", 0)))
            and isinstance(error, dict) and isinstance(error.get("code"), int)
            and isinstance(error.get("message"), str))


@functools.cache
def conversations(protocol, legal):
    """The examples of a pack that a log could hold, by name."""
    found = {}
    for path in sorted((TRACES / protocol).glob("*.jsonl")):
        records = [json.loads(line) for line in path.read_text().splitlines()]
        traffic = [r for r in records if r.get("direction") in ("client", "backend")
                   and "event" not in r]
        if (path.name.startswith("legal-") == legal and traffic and "exchange" not in traffic[0]
                and all(is_loggable(record.get("frame")) for record in traffic)):
            found[path.stem] = [{key: r[key] for key in ("direction", "frame")} for r in traffic]
    return found


def lint_all(folder, texts, *flags):
    """The findings of each text, from one run."""
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.log").write_bytes(text if isinstance(text, bytes) else text.encode())
    done = run(MAGILINT, "--no-config", "--format", "json", *flags, folder)
    assert done.returncode in (0, 1), done.stderr.decode()
    return {file["path"].rpartition("/")[2].removesuffix(".log"): file["findings"]
            for file in json.loads(done.stdout)["files"]}


def assert_no_errors(results):
    errors = "\n".join(f"{name}:{f['line']}: {f['message']} [{f['rule']}]"
                       for name, findings in results.items()
                       for f in findings if f["severity"] == "error")
    assert not errors, errors


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@each(PROTOCOL_OF)
def test_a_legal_conversation_draws_no_error_however_it_is_cut(tmp_path, writer):
    texts = {}
    for name, records in conversations(PROTOCOL_OF[writer], legal=True).items():
        texts[name] = writer(records)
        for start in thinned(range(1, min(len(records), 12))):
            if records[start]["frame"].get("method") != "initialize":  # that would look whole
                texts[f"{name}-from-{start}"] = writer(records[start:])
        for side in "client", "backend":
            own = [record for record in records if record["direction"] == side]
            if own and name != "legal-open-without-close":  # only its server's word makes it legal
                texts[f"{name}-{side}"] = writer(own)
    results = lint_all(tmp_path, texts, "--protocol", PROTOCOL_OF[writer])
    assert len(results) == len(texts)
    assert_no_errors(results)


@each(TEXT)
def test_a_clipped_or_elided_message_is_held_against_nobody(tmp_path, writer):
    texts = {}
    for name, records in conversations(PROTOCOL_OF[writer], legal=True).items():
        # A log that starts with initialize looks whole, even if a probe went before that.
        first = name.startswith("legal-fallback")
        for at in thinned(range(first, min(len(records), 12))):
            before, entry, after = map(writer, (records[:at], records[at:at + 1], records[at + 1:]))
            texts[f"{name}-elided-{at}"] = f"{before}...\n{after}"
            body = entry.replace(" { metadata: undefined }", "").rstrip()
            if body.endswith(("}", "]")):
                texts[f"{name}-clipped-{at}"] = f"{before}{body[:-1]}\n{after}"
    assert_no_errors(lint_all(tmp_path, texts, "--protocol", PROTOCOL_OF[writer]))


@each([logs.helix, logs.claude_desktop, logs.gopls])
def test_two_runs_at_once_draw_no_error(tmp_path, writer):
    legal = conversations(PROTOCOL_OF[writer], legal=True)
    texts = {}
    for seed, (name, records) in enumerate(legal.items()):
        if records[0]["frame"].get("method") == "initialize":
            runs = [iter(records[1:]), iter(records[1:])] * (len(records) - 1)
            random.Random(seed).shuffle(runs)
            texts[name] = writer([records[0], records[0], *map(next, runs)])
    assert_no_errors(lint_all(tmp_path, texts))


@each(WHOLE)
def test_a_faulty_value_is_found_where_the_log_has_it(tmp_path, writer):
    protocol = PROTOCOL_OF[writer]
    faulty = {name: records for name, records in conversations(protocol, legal=False).items()
              if [r["frame"].get("method") for r in records].count("initialize") == 1
              and records[0]["frame"].get("method") == "initialize"}
    if writer in (logs.vscode_lsp, logs.gopls):
        faulty.pop("method-direction", None)  # it reads like a server's own trace, which is refused
    texts = {name: writer(records) for name, records in faulty.items()}
    wanted = lint_all(tmp_path / "traces", {name: as_lines(faulty[name]) for name in faulty})
    found = lint_all(tmp_path / "logs", texts)
    checked = 0
    for name, records in faulty.items():
        proves_less = (writer in (logs.claude_desktop, logs.mcp_inspector)
                       or writer is logs.gopls and "Result: {}" in texts[name])
        if not proves_less:
            assert ([(f["rule"], f["severity"], f.get("frame")) for f in found[name]]
                    == [(f["rule"], f["severity"], f.get("frame")) for f in wanted[name]]), name
        for finding in found[name]:
            if (finding.get("pointer") or "").count("/") < 2:
                continue
            value = records[finding["frame"] - 1]["frame"]
            for key in finding["pointer"].split("/")[1:]:
                key = key.replace("~1", "/").replace("~0", "~")
                value = value[int(key) if isinstance(value, list) else key]
            rest = "\n".join(texts[name].split("\n")[finding["line"] - 1:])[finding["column"] - 1:]
            assert json.JSONDecoder().raw_decode(rest)[0] == value, name
            checked += 1
    assert checked > 10


def brief(findings):
    return [(f["rule"], f["line"], f.get("connection")) for f in findings]


@pytest.mark.parametrize("name, frames, findings", [
    ("claude-desktop.log", 12, [
        ("wire/hidden-values", 4, "cellar door"), ("wire/noise", 5, "pantry"),
        ("wire/partial-log", 12, "pantry"), ("jsonrpc/unanswered-request", 15, "cellar door"),
        ("mcp/message-schema", 18, "pantry#2")]),
    ("helix.log", 10, [("wire/partial-log", 7, "toy-ls"), ("wire/partial-log", 7, "toy-ls#2"),
                       ("lsp/message-schema", 15, "toy-ls#2")]),
    ("lsp-trace.log", 10, [("wire/hidden-values", 15, None)]),
    ("mcp-inspector.json", 4, [("wire/partial-log", 2, None)]),
    ("vscode-mcp.log", 2, [("wire/noise", 7, None)]),
    ("zed-acp.json", 2, [("wire/partial-log", 1, None)]),
    ("zed-lsp.log", 3, [("wire/partial-log", 4, None)]),
])
def test_the_quirks_of_each_log_survive_an_export(tmp_path, name, frames, findings):
    report = lint(SAMPLES / name)
    assert (report["frames"], brief(report["findings"])) == (frames, findings)
    for flags in [], ["--normalize"]:
        fixture = tmp_path / f"fixture{len(flags)}.json"
        assert run(MAGITRACE, "export", *flags, "-o", fixture, SAMPLES / name).returncode == 0
        assert sorted(rules_of(lint(fixture), notes=True)) == sorted(rule for rule, *_ in findings)


def exported(path):
    return json.loads(run(MAGITRACE, "export", path).stdout)["frames"]


def test_messages_are_put_together_as_they_were_sent():
    records = exported(SAMPLES / "lsp-trace.log")
    assert [record["t"] // 1000 for record in records[:2]] == [0, 2000]  # over midnight
    assert records[4]["frame"] == {"jsonrpc": "2.0", "id": "one", "error": {
        "code": -32603, "message": 'No "such" file (here)', "data": {"uri": "file:///a.toy"}}}
    assert [record["frame"] for record in records[7:]] == [
        {"jsonrpc": "2.0", "id": 3, "method": "shutdown"},
        {"jsonrpc": "2.0", "id": 3, "result": None}, {"jsonrpc": "2.0", "method": "exit"}]
    assert exported(SAMPLES / "zed-acp.json")[-1]["frame"]["error"]["code"] == -32000
    assert exported(SAMPLES / "helix.log")[1]["text"] == 'ready "now"\n'
    frames = [r["frame"] for r in exported(SAMPLES / "mcp-inspector.json") if "frame" in r]
    assert [frame.get("method") for frame in frames] == [
        "tools/call", "notifications/progress", None, "notifications/roots/list_changed"]


def test_an_lsp_log_gives_back_its_headers():
    body = b'{"jsonrpc":"2.0","id":8,"result":null}'
    done = run(MAGITRACE, "cat", "--direction", "backend", SAMPLES / "zed-lsp.log")
    assert done.stdout.endswith(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))


@pytest.mark.parametrize("line", [
    "…", "[... 40 lines ...]", "-- snip --", "(truncated)", "> ...", "<40 lines omitted>",
    "helix_lsp::transport [INFO] toy -> {...}",
    'ort [INFO] toy -> {"jsonrpc":"2.0","id":1,"method":"shutdown"}'])
def test_a_line_that_stands_for_messages_is_a_gap(tmp_path, line):
    records = conversations("lsp", legal=True)["legal-session"]
    text = f"{logs.helix(records[:3])}{line}\n{logs.helix(records[-2:])}"
    assert brief(lint_all(tmp_path, {"a": text})["a"]) == [("wire/partial-log", 4, "toy")]


def test_a_method_and_an_id_are_found_in_their_heading(tmp_path):
    text = ("[Trace - 10:00:00] Sending request 'initialize - (1)'.\nParams: {}\n"
            "[Trace - 10:00:00] Received response 'initialize - (7)' in 1ms.\nResult: {}\n"
            "[Trace - 10:00:00] Received notification 'initialized'.\nParams: {}\n")
    findings = lint_all(tmp_path, {"a": text}, "--protocol", "lsp")["a"]
    places = {f["rule"]: (f["line"], f["column"]) for f in findings}
    assert places["jsonrpc/orphan-response"] == (3, 53)
    assert places["lsp/method-direction"] == (5, 43)


# How a text is saved or pasted, and by how many lines and columns that moves it.
PASTES = {
    "crlf": (lambda text: text.replace("\r", "").replace("\n", "\r\n"), 0, 0),
    "bom": (lambda text: "\ufeff" + text, 0, 0),
    "utf-16": (lambda text: text.encode("utf-16"), 0, 0),
    "no-last-newline": (str.rstrip, 0, 0),
    "trailing-blanks": (lambda text: text.replace("\r", "").replace("\n", " \t\n"), 0, 0),
    "fenced": (lambda text: f"It hangs:\n\n```log\n{text}\n```\n\nAny idea?\n", 3, 0),
    "indented": (lambda text: textwrap.indent(text, "    "), 0, 4),
}


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_a_paste_gives_the_same_findings(tmp_path, path):
    text = path.read_text()
    results = lint_all(tmp_path, {name: change(text) for name, (change, *_) in PASTES.items()})
    clean = [(f["rule"], f["line"], f["column"]) for f in lint(path)["findings"]]
    for name, (_, lines, columns) in PASTES.items():
        assert [(f["rule"], f["line"] - lines, f["column"] - columns)
                for f in results[name] if f["rule"] != "wire/skipped-text"] == clean, name


@each(TEXT)
def test_a_paste_may_start_at_any_byte(tmp_path, writer):
    name = {"lsp": "legal-session", "mcp": "legal-progress"}[PROTOCOL_OF[writer]]
    text = writer(conversations(PROTOCOL_OF[writer], legal=True)[name])
    texts = {str(at): text[at:] for at in thinned(range(0, len(text) // 2, 7))}
    results = lint_all(tmp_path, texts)
    assert len(results) == len(texts)
    assert_no_errors(results)


@each([logs.helix, logs.eglot, logs.zed_lsp, logs.gopls])
def test_each_restart_is_checked_in_full(tmp_path, writer):
    records = conversations("lsp", legal=True)["legal-session"]
    orphan = {"direction": "backend", "frame": {"jsonrpc": "2.0", "id": 99, "result": None}}
    text = writer(records) * 2 + writer([*records[:3], orphan, *records[3:]])
    findings = lint_all(tmp_path, {"a": text})["a"]
    assert [(f["rule"], f["connection"][-2:]) for f in findings] == [
        ("jsonrpc/orphan-response", "#3")]


CLAUDE = "2026-03-01T10:00:01.000Z [toy] [info] "
# How each log says that a server wrote to stderr, and that its process ended.
DEATHS = {
    logs.claude_desktop: f"no such module\n{CLAUDE}Server transport closed\n"
                         f"{CLAUDE}Client transport closed\n",
    logs.vscode_mcp: "[warning] [server stderr] no such module\n"
                     "[info] Connection state: Error Process exited with code 1\n",
    logs.helix: 'helix_lsp::transport [ERROR] toy err <- "no such module\\n"\n'
                "helix_lsp::transport [ERROR] toy err: <- StreamClosed\n",
    logs.eglot: "[stderr] no such module\n"
                "[jsonrpc] D[10:00:01.000] Connection state change: `exited abnormally\n'\n",
}


@each(DEATHS)
def test_a_server_that_ends_by_itself_is_reported_with_its_stderr(tmp_path, writer):
    name = {"lsp": "legal-session", "mcp": "legal-progress"}[PROTOCOL_OF[writer]]
    records = conversations(PROTOCOL_OF[writer], legal=True)[name]
    busy = next(at for at, record in enumerate(records)
                if at > 2 and logs.kind_of(record["frame"]) == "request") + 1
    results = lint_all(tmp_path, {
        "start": writer(records[:1]) + DEATHS[writer] + writer(records),
        "busy": writer(records[:busy]) + DEATHS[writer],
        "done": writer(records) + DEATHS[writer],
        "another-run": writer(records[:1]) + DEATHS[writer] + writer(records[1:])})
    for name, line in ("start", 3), ("busy", busy + 2):
        [finding] = results[name]
        assert (finding["rule"], finding["severity"], finding["line"]) == (
            "trace/backend-died", "warning", line)
        assert finding["message"].endswith('its stderr ends "no such module"')
    assert results["done"] == results["another-run"] == []
    run(MAGITRACE, "export", "-o", tmp_path / "a.json", tmp_path / "start.log")
    assert rules_of(lint(tmp_path / "a.json")) == ["trace/backend-died"]


@pytest.mark.parametrize("line", [
    "[Error - 10:00:01 AM] Server process exited with signal SIGSEGV.",
    "2026-03-01 10:00:01.000 [info] Connection to server got closed. Server will restart."])
def test_a_restart_after_a_crash_is_checked_in_full(tmp_path, line):
    records = conversations("lsp", legal=True)["legal-session"]
    text = f"{logs.vscode_lsp(records[:1])}{line}\n{logs.vscode_lsp(records)}"
    assert [f["rule"] for f in lint_all(tmp_path, {"a": text})["a"]] == ["trace/backend-died"]


def test_a_server_that_its_host_closed_did_not_die(tmp_path):
    records = conversations("mcp", legal=True)["legal-progress"]
    text = f"{logs.claude_desktop(records[:1])}{CLAUDE}Client transport closed\n"
    findings = lint_all(tmp_path, {"a": text + DEATHS[logs.claude_desktop]})["a"]
    assert brief(findings) == [("wire/partial-log", 1, "toy")]
    assert "no message from the backend" in findings[0]["message"]


def test_a_summary_that_is_cut_or_wrapped_is_held_against_nobody(tmp_path):
    records = conversations("mcp", legal=True)["legal-progress"]
    call = next(at for at, r in enumerate(records) if r["frame"].get("method") == "tools/call")
    again = {"direction": "client", "frame": {**records[call]["frame"], "id": 1234}}
    first = {"direction": "client", "frame": {**again["frame"], "id": 12}}
    text = logs.claude_summary([*records[:call], first, again])
    places = range(text.rindex("method="), len(text))
    assert_no_errors(lint_all(tmp_path, {
        **{f"cut{at}": text[:at] for at in places},
        **{f"wrapped{at}": f"{text[:at]}\n{text[at + 1:]}" for at in places if text[at] == " "}}))


def test_a_value_that_is_cut_off_or_wrapped_is_not_missing(tmp_path):
    text = logs.gopls(conversations("lsp", legal=True)["legal-session"])
    places = [label.end() for label in re.finditer("Params:|Result:", text)]
    assert_no_errors(lint_all(tmp_path, {
        **{f"cut{at}": text[:at] for at in places},
        **{f"wrapped{at}": f"{text[:at]}\n{text[at:]}" for at in places}}))


def test_stateless_runs_cannot_be_told_apart_without_their_start(tmp_path):
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {}}
    call, discover, result = (
        {"direction": side, "frame": {"jsonrpc": "2.0", **members}} for side, members in [
            ("client", {"id": 1, "method": "tools/list", "params": {"_meta": meta}}),
            ("client", {"id": 0, "method": "server/discover", "params": {"_meta": meta}}),
            ("backend", {"id": 1, "error": {"code": -32603, "message": "no"}})])
    results = lint_all(tmp_path, {"midway": logs.vscode_mcp([call, call, result]),
                                  "whole": logs.vscode_mcp([discover, call, call, result])})
    assert {name: [f["severity"] for f in findings if f["rule"] == "mcp/id-in-flight"]
            for name, findings in results.items()} == {"midway": ["note"], "whole": ["error"]}


def test_a_log_may_start_with_the_hole_that_rotation_left(tmp_path):
    text = (SAMPLES / "helix.log").read_text()
    results = lint_all(tmp_path, {"a": text, "b": "\0" * 300_000 + text})
    assert brief(results["b"]) == brief(results["a"]) != []
    (tmp_path / "t").write_text("\0" * 9 + (TRACES / "mcp/legal-progress.jsonl").read_text())
    assert "a NUL byte" in lint(tmp_path / "t")["error"]


@each(WHOLE)
def test_a_paste_may_share_its_lines_with_the_fence(tmp_path, writer):
    name = "tool-call-id" if writer is logs.zed_acp else "message-schema"
    text = writer(conversations(PROTOCOL_OF[writer], legal=False)[name]).strip()
    results = lint_all(tmp_path, {"a": text, "b": f"```{text}```\n"})
    assert brief(results["b"]) == brief(results["a"]) != []


@each([writer for writer in TEXT if writer is not logs.vscode_lsp])
def test_a_log_may_be_quoted(tmp_path, writer):
    records = conversations(PROTOCOL_OF[writer], legal=False)["message-schema"]
    text = writer(records).replace("\r", "")
    results = lint_all(tmp_path, {"a": text, "b": textwrap.indent(text, "> ", lambda _: True)})
    assert brief(results["b"]) == brief(results["a"]) != []


def test_helix_may_still_speak_to_the_run_that_it_has_ended(tmp_path):
    records = conversations("lsp", legal=True)["legal-session"]
    stale = next(r for r in records if r["frame"].get("method") == "textDocument/didClose")
    findings = lint_all(tmp_path, {"a": logs.helix([*records, records[0], stale, *records[1:]])})
    assert brief(findings["a"]) == [("wire/partial-log", len(records) + 2, "toy#2")]


@pytest.mark.parametrize("time, rule", [("10:00:00.000 AM", "wire/hidden-values"),
                                        ("10:00:00 AM", "lsp/message-schema")])
def test_only_gopls_may_write_an_empty_object_for_null(tmp_path, time, rule):
    text = (f"[Trace - {time}] Sending request 'textDocument/documentLink - (1)'.\n"
            'Params: {"textDocument":{"uri":"file:///a.go"}}\n'
            f"[Trace - {time}] Received response 'textDocument/documentLink - (1)' in 0ms.\n"
            "Result: {}\n")
    assert [f["rule"] for f in lint_all(tmp_path, {"a": text})["a"]] == ["wire/partial-log", rule]


def test_a_large_log_is_read_ahead_with_its_places(tmp_path):
    records = conversations("lsp", legal=True)["legal-session"]
    faulty = {"direction": "backend", "frame": {
        "jsonrpc": "2.0", "method": "window/logMessage", "params": {"type": "x", "message": ""}}}
    session = logs.vscode_lsp([*records[:3], faulty, *records[3:]])
    line = session[:session.index('"type": "x"')].count("\n") + 1
    count = (3 << 20) // len(session)
    (tmp_path / "a.log").write_text(session * count)
    assert [(f["line"], f["column"]) for f in lint(tmp_path / "a.log", "-j", "2")["findings"]] == [
        (line + run_number * session.count("\n"), 13) for run_number in range(count)]


@each([logs.zed_acp, logs.mcp_inspector])
@pytest.mark.parametrize("layout, line", [("{0}\n{0}\n", 1), ("[]\n{0}\n", 2)])
def test_an_export_beside_another_is_not_taken_for_a_batch(tmp_path, writer, layout, line):
    records = next(iter(conversations(PROTOCOL_OF[writer], legal=True).values()))
    (tmp_path / "a.json").write_text(layout.format(writer(records)))
    done = run(MAGILINT, "--no-config", tmp_path / "a.json")
    assert done.returncode == 2 and b"error:" not in done.stdout
    assert f"a.json:{line}:1: this array is a whole log" in done.stderr.decode()
