"""Where JSON-RPC, MCP, ACP and LSP leave room: each conversation, and all that it must be told.

Most come in pairs, so that the fault that the rule is for is still shown to be found.
"""
import json

import pytest

from harness import MAGILINT, lint, run, write_jsonl
from rpc import backend, client, message

CASES = {}


def case(name, records, *findings):
    """A finding is "RULE SEVERITY SIDE". Notes are left out."""
    assert name not in CASES
    CASES[name] = (records, list(findings))


def at_ms(ms, record):
    return {**record, "t": ms * 1000}


def error(code):
    return {"code": code, "message": "no"}


def batch(side, *members):
    return {"direction": side, "frame": list(members)}


# ---- JSON-RPC.

HEADER = {"magitap": 1, "started": "2026-01-01T00:00:00.000000Z", "program": "server"}
EXIT = {"event": "exit", "code": 0}
CALL_1, CALL_2 = message(id=1, method="sum"), message(id=2, method="sum")
SUM_1, INVALID = message(id=1, result=3), message(id=None, error=error(-32600))
SHAPE = "jsonrpc/message-shape error client"
LEFT_OUT = "jsonrpc/unanswered-request warning backend"
UNANSWERED = "jsonrpc/unanswered-request error backend"

case("rpc extension", [client(id=1, method="rpc.info"), backend(id=1, result=3)],
     "jsonrpc/reserved-method warning client")
for order, replies in [("first", [INVALID, SUM_1]), ("last", [SUM_1, INVALID])]:
    case(f"invalid member refused {order}",
         [HEADER, batch("client", {}, CALL_1, CALL_2), batch("backend", *replies), EXIT],
         SHAPE, LEFT_OUT)
case("invalid member refused alone",
     [HEADER, batch("client", CALL_1, {}), backend(**INVALID), EXIT], SHAPE, LEFT_OUT)
case("invalid member and every reply",
     [HEADER, batch("client", {}, CALL_1), batch("backend", INVALID, SUM_1), EXIT], SHAPE)
case("invalid reply stands for one",
     [HEADER, batch("client", CALL_1, CALL_2, message(id=3, method="sum")),
      batch("backend", SUM_1, 7), EXIT], LEFT_OUT, "jsonrpc/message-shape error backend")
case("batch ignored", [HEADER, batch("client", CALL_1), EXIT], UNANSWERED)
case("batch clipped",
     [HEADER, {"event": "gap", "cause": "clipped", "direction": "client"},
      batch("backend", SUM_1, message(id=2, result=3)), EXIT])
case("reply to a batch clipped",
     [HEADER, batch("client", CALL_1, CALL_2),
      {"event": "gap", "cause": "clipped", "direction": "backend"}, EXIT])
case("invalid message beside a request",
     [HEADER, client(**CALL_1), client(), backend(**INVALID), EXIT], UNANSWERED, SHAPE)

# ---- MCP, with a handshake.

PEER = {"name": "n", "version": "1"}
RESULT = {"content": []}


def mcp(*records, revision="2025-11-25"):
    offers = {"tools": {}, "tasks": {"cancel": {}, "requests": {"tools": {"call": {}}}}}
    greeting = {"protocolVersion": revision, "capabilities": {}}
    return [client(id=0, method="initialize", params={**greeting, "clientInfo": PEER}),
            backend(id=0, result={**greeting, "capabilities": offers, "serverInfo": PEER}),
            client(method="notifications/initialized"), *records]


def cancel(number):
    return client(method="notifications/cancelled", params={"requestId": number})


def call(number, **params):
    return client(id=number, method="tools/call", params={"name": "t", **params})


def tools(**members):
    return {"tools": [{"name": "t", "inputSchema": {"type": "object"}, **members}]}


def listing(number, support):
    return [client(id=number, method="tools/list"),
            backend(id=number, result=tools(execution={"taskSupport": support}))]


def task(status="working", ttl=None):
    return {"taskId": "k", "status": status, "ttl": ttl,
            "createdAt": "2026-01-01", "lastUpdatedAt": "2026-01-01"}


def new_task(number, **members):
    return [call(number, task={}), backend(id=number, result={"task": task(**members)})]


def poll(number, **params):
    return [client(id=number, method="tasks/get", params={"taskId": "k", **params}),
            backend(id=number, result=task())]


TOKEN = {"_meta": {"progressToken": "p"}}
PINGS = [batch("client", message(id=1, method="ping"))]

case("batch in 2024", mcp(*PINGS, revision="2024-11-05"), "mcp/batch warning client")
case("batch after its removal", mcp(*PINGS), "mcp/batch error client")
case("invalid member is no cancellation",
     mcp(batch("client", message(id=1, method="ping"), {}), batch("backend", INVALID),
         revision="2025-03-26"), LEFT_OUT, SHAPE)
case("token of a cancelled request, used twice more",
     mcp(call(1, **TOKEN), cancel(1), call(2, **TOKEN), backend(id=2, result=RESULT),
         call(3, **TOKEN), backend(id=3, result=RESULT)))
case("id of a refused initialize",
     [mcp()[0], backend(id=0, error=error(-32602)), client(id=0, method="ping"), cancel(0)])
case("malformed ping refused",
     mcp(client(id=1, method="ping", params=[]), backend(id=1, error=error(-32602))),
     "mcp/message-schema error client")
case("mistyped cursor handed back",
     mcp(client(id=1, method="tools/list"), backend(id=1, result={"tools": [], "nextCursor": 2}),
         client(id=2, method="tools/list", params={"cursor": 2}), backend(id=2, result=tools())),
     "mcp/message-schema error backend")
case("stray task member", mcp(*new_task(1), *poll(2, task={})), "mcp/task-support warning client")
case("task member of a custom method",
     mcp(client(id=1, method="demo/run", params={"task": "build"}), backend(id=1, result={})))
case("task ignored by an unlisted tool", mcp(call(1, task={}), backend(id=1, result=RESULT)))
case("task ignored by a tool that allows it",
     mcp(*listing(1, "optional"), call(2, task={}), backend(id=2, result=RESULT)),
     "mcp/message-schema error backend")
case("call crosses a new listing",
     mcp(*listing(1, "optional"), *listing(2, "required"), call(3), backend(id=3, error=error(1))))
case("call after a cancelled listing",
     mcp(*listing(1, "required"), cancel(1), call(2), backend(id=2, error=error(1))))
case("task over at once", mcp(*new_task(1, status="completed")), "mcp/task-status warning backend")
case("id of an expired task", mcp(*new_task(1, ttl=0), *new_task(2)), "mcp/task-id warning backend")
case("id of a live task", mcp(*new_task(1), *new_task(2)), "mcp/task-id error backend")
case("cancel crosses a task", mcp(*new_task(1), cancel(1)), "mcp/task-cancel warning client")
case("cancel of a known task", mcp(*new_task(1), *poll(2), cancel(1)),
     "mcp/task-cancel error client")

# ---- MCP, stateless.

KEY = "io.modelcontextprotocol/"
META = {KEY + "protocolVersion": "2026-07-28", KEY + "clientCapabilities": {},
        KEY + "clientInfo": PEER}


def ask(number, method, **params):
    return client(id=number, method=method, params={**params, "_meta": META})


def serve(number, kind="complete", **result):
    return backend(id=number,
                   result={"resultType": kind, "_meta": {KEY + "serverInfo": PEER}, **result})


def cached(number, ttl, **result):
    return serve(number, ttlMs=ttl, cacheScope="public", **result)


for ttl, elapsed, severity in [(0, 0, "warning"), (50, 60, "warning"), (50, 40, "error")]:
    case(f"tool listed for {ttl} ms, called after {elapsed}",
         [ask(1, "tools/list"), at_ms(0, cached(1, ttl, **tools(outputSchema={}))),
          ask(2, "tools/call", name="t"), at_ms(elapsed, serve(2, **RESULT))],
         f"mcp/structured-output {severity} backend")
    case(f"discovered for {ttl} ms, contradicted after {elapsed}",
         [ask(1, "server/discover"),
          at_ms(0, cached(1, ttl, supportedVersions=["2027-01-01"], capabilities={})),
          ask(2, "tools/list"), at_ms(elapsed, cached(2, 0, **tools()))],
         f"mcp/version-unsupported {severity} backend",
         f"mcp/capability-undeclared {severity} backend")

case("mistyped state handed back",
     [ask(1, "tools/call", name="t"), serve(1, "input_required", requestState=7),
      ask(2, "tools/call", name="t", requestState=7), serve(2, **RESULT)],
     "mcp/mrtr-shape error backend")

SECOND_ROUND = serve(2, "input_required", requestState="s2")
PROBE_REFUSAL = backend(id=2, error={
    **error(-32022), "data": {"supported": ["2027-01-01"], "requested": "2026-07-28"}})
for order in (1, -1):
    case(f"retry after a cancel, order {order}",
         [ask(1, "tools/call", name="t"), serve(1, "input_required", requestState="s1"),
          ask(2, "tools/call", name="t", requestState="s1"), *[cancel(2), SECOND_ROUND][::order],
          ask(3, "tools/call", name="t", requestState="s1"), serve(3, **RESULT)])
    case(f"fallback after a cancelled probe, order {order}",
         [ask(2, "server/discover"), *[cancel(2), PROBE_REFUSAL][::order], *mcp()])
case("stateless server alone, from midway",
     [{"event": "gap", "cause": "start"}, serve(3, content=[], structuredContent=[])])


def listened(method, **params):
    return backend(method="notifications/" + method,
                   params={**params, "_meta": {KEY + "subscriptionId": 1}})


def listen(*uris):
    wish = {"resourceSubscriptions": uris}
    return [ask(1, "subscriptions/listen", notifications=wish),
            listened("subscriptions/acknowledged", notifications=wish)]


UPDATE = listened("resources/updated", uri="db://t/users/7")
case("part of a resource with a query", [*listen("db://t/users?limit=5"), UPDATE])
case("unlike resource", [*listen("view://people"), UPDATE], "mcp/listen-filter warning backend")
case("no resource asked for", [*listen(), UPDATE], "mcp/listen-filter error backend")
case("update after a cancel that was read",
     [*listen("db://t"), cancel(1), ask(2, "tools/call", name="t"), serve(2, **RESULT), UPDATE],
     "mcp/listen-id warning backend")

# ---- ACP.


def acp(*records, **session):
    offers = {"loadSession": True, "sessionCapabilities": {"list": {}, "delete": {}, "resume": {}}}
    return [client(id=0, method="initialize",
                   params={"protocolVersion": 1, "clientCapabilities": {"terminal": True}}),
            backend(id=0, result={"protocolVersion": 1, "agentCapabilities": offers}),
            *new_session(1, **session), *records]


PLACE = {"cwd": "/", "mcpServers": []}


def new_session(number, **members):
    return [client(id=number, method="session/new", params=PLACE),
            backend(id=number, result={"sessionId": "s", **members})]


def in_session(side, number, method, **params):
    return side(id=number, method=method, params={"sessionId": "s", **params})


def update(kind, session="s", **members):
    return backend(method="session/update",
                   params={"sessionId": session, "update": {"sessionUpdate": kind, **members}})


def turn(*records):
    return [in_session(client, 2, "session/prompt", prompt=[]), *records,
            backend(id=2, result={"stopReason": "end_turn"})]


def announce(status):
    return update("tool_call", toolCallId="c", title="t", status=status)


def withdraw(side, number):
    return side(method="$/cancel_request", params={"requestId": number})


def release(number):
    return [in_session(backend, number, "terminal/release", terminalId="t"),
            client(id=number, result={})]


LISTED = [client(id=2, method="session/list"),
          backend(id=2, result={"sessions": [{"sessionId": "old", "cwd": "/"}]})]
INFO = update("session_info_update", "old", title="t")
TERMINAL = [in_session(backend, 1, "terminal/create", command="ls"),
            client(id=1, result={"terminalId": "t"})]

case("info on a listed session", acp(*LISTED, INFO))
case("info on an unlisted session", acp(INFO), "acp/session-unknown warning backend")
case("plan of a listed session", acp(*LISTED, INFO, update("plan", "old", entries=[])),
     "acp/session-unknown error backend")
case("id of a deleted session",
     acp(in_session(client, 2, "session/delete"), backend(id=2, result={}), *new_session(3)),
     "acp/session-id-unique warning backend")
case("open call announced again", acp(*turn(announce("pending"), announce("completed"))),
     "acp/tool-call-id error backend")
case("id of a finished call", acp(*turn(announce("completed"), announce("completed"))),
     "acp/tool-call-id error backend")
case("cancelled load replays nothing",
     acp(*turn(), in_session(client, 3, "session/load", **PLACE), withdraw(client, 3),
         backend(id=3, result={})))
case("background call during resume",
     acp(*turn(announce("pending")), in_session(client, 3, "session/resume", **PLACE),
         update("tool_call_update", toolCallId="c", status="completed"), backend(id=3, result={})))
case("mistyped session id handed back",
     acp(in_session(client, 2, "session/prompt", sessionId=7, prompt=[]),
         backend(id=2, result={"stopReason": "end_turn"}), sessionId=7),
     "acp/message-schema error backend")
case("terminal released twice", acp(*TERMINAL, *release(2), *release(3)),
     "acp/terminal-id warning backend")
case("terminal crosses its cancel",
     [HEADER, *acp(TERMINAL[0], withdraw(backend, 1), TERMINAL[1]), EXIT],
     "acp/terminal-leak warning backend")
case("choice from a malformed list",
     acp(in_session(client, 2, "session/set_config_option", configId="m", value="a"),
         backend(id=2, error=error(1)),
         configOptions=[{"id": "m", "name": "m", "type": "select", "options": ["a"]}]),
     "acp/message-schema error backend")

# ---- LSP.

DOCUMENT = {"uri": "file:///a"}


def lsp(*records, **offers):
    wishes = {"textDocument": {"synchronization": {"dynamicRegistration": True}}}
    return [client(id=0, method="initialize", params={"processId": 1, "capabilities": wishes}),
            backend(id=0, result={"capabilities": offers}),
            client(method="initialized", params={}), *records]


def register(number, name):
    entry = {"id": name, "method": "textDocument/" + name}
    return [backend(id=number, method="client/registerCapability",
                    params={"registrations": [entry]}), client(id=number, result=None)]


def change(*changes):
    return client(method="textDocument/didChange",
                  params={"textDocument": {**DOCUMENT, "version": 1}, "contentChanges": changes})


def span(line, character, end_line, end_character):
    return {"start": {"line": line, "character": character},
            "end": {"line": end_line, "character": end_character}}


def feature(number, name, **params):
    return client(id=number, method="textDocument/" + name,
                  params={"textDocument": DOCUMENT, **params})


def progress(value):
    return backend(method="$/progress", params={"token": "w", "value": value})


EDIT = change({"text": ""})
OPEN = client(method="textDocument/didOpen",
              params={"textDocument": {**DOCUMENT, "languageId": "c", "version": 1, "text": ""}})
COMMAND = client(id=1, method="workspace/executeCommand", params={"command": "c"})
NOTHING, BEGIN = backend(id=1, result=None), {"kind": "begin", "title": "t"}
START = span(0, 0, 0, 0)["start"]

case("server wants changes alone", lsp(*register(1, "didChange"), EDIT),
     "lsp/open-balance warning backend")
case("change crosses the registration of didOpen",
     lsp(*register(1, "didChange"), register(2, "didOpen")[0], EDIT, client(id=2, result=None)))
case("change without the didOpen that was registered",
     lsp(*register(1, "didChange"), *register(2, "didOpen"), EDIT), "lsp/open-balance error client")
case("reopened where didClose was not registered", lsp(*register(1, "didOpen"), OPEN, OPEN))
case("no change keeps the version", lsp(OPEN, change(), textDocumentSync=2))
case("command's own progress", lsp(COMMAND, progress({"done": 3}), NOTHING))
case("work done during a command", lsp(COMMAND, progress(BEGIN), NOTHING),
     "lsp/progress-token warning backend")
case("own progress after a command", lsp(COMMAND, NOTHING, progress({"done": 3})),
     "lsp/progress-token warning backend")
case("work done after a command", lsp(COMMAND, NOTHING, progress(BEGIN)),
     "lsp/progress-token error backend")
case("partial results on a shared token",
     lsp(*[feature(number, "codeLens", partialResultToken="w") for number in (1, 2)], progress([]),
         backend(id=2, result=[{"range": span(0, 0, 0, 1)}]), backend(id=1, result=[])))
case("cancelled request gets a part",
     lsp(feature(1, "selectionRange", positions=[START, START]),
         client(method="$/cancelRequest", params={"id": 1}),
         backend(id=1, result=[{"range": span(0, 0, 0, 1)}])))
case("malformed item handed back",
     lsp(feature(1, "completion", position=START), backend(id=1, result=[{}]),
         client(id=2, method="completionItem/resolve", params={}), backend(id=2, error=error(1))),
     "lsp/message-schema error backend")
case("malformed diagnostic handed back",
     lsp(backend(method="textDocument/publishDiagnostics",
                 params={**DOCUMENT, "diagnostics": [{}]}),
         feature(1, "codeAction", range=span(0, 0, 0, 1), context={"diagnostics": [{}]}), NOTHING),
     "lsp/message-schema error backend")
for selection, severity in [((0, 0, 0, 99), "warning"), ((0, 7, 0, 9), "error"),
                            ((0, 0, 1, 0), "error")]:
    symbol = {"name": "f", "kind": 1, "range": span(0, 0, 0, 6), "selectionRange": span(*selection)}
    case(f"selection {selection}",
         lsp(feature(1, "documentSymbol"), backend(id=1, result=[symbol])),
         f"lsp/range-containment {severity} backend")
for second, severity in [((0, 6, 1, 0), "warning"), ((0, 3, 0, 5), "error")]:
    edits = [{"range": span(*ends), "newText": ""} for ends in [(0, 0, 0, 99), second]]
    case(f"second edit {second}",
         lsp(feature(1, "willSaveWaitUntil", reason=1), backend(id=1, result=edits)),
         f"lsp/edit-overlap {severity} backend")


@pytest.fixture(name="reports", scope="module")
def reports_fixture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verdicts")
    paths = [write_jsonl(folder / f"{number:03}.jsonl", records)
             for number, (records, _) in enumerate(CASES.values())]
    files = json.loads(run(MAGILINT, "--no-config", "--format=json", *paths).stdout)["files"]
    return dict(zip(CASES, files, strict=True))


@pytest.mark.parametrize("name", CASES)
def test_verdict(reports, name):
    found = [f"{each['rule']} {each['severity']} {each['side']}"
             for each in reports[name]["findings"] if each["severity"] != "note"]
    assert (reports[name]["error"], sorted(found)) == (None, sorted(CASES[name][1]))


def test_a_stray_member_reads_as_its_senders_fault(reports):
    [finding] = reports["stray task member"]["findings"]
    assert finding["message"].startswith("the client adds a task member to tasks/get")


@pytest.mark.parametrize("protocol, severity", [
    ("jsonrpc", "warning"), ("mcp", "warning"), ("acp", "warning"), ("lsp", "warning"),
    ("dsh", "error"), ("magi", "error"), ("klbr", "error"),
])
def test_a_duplicate_key_is_as_grave_as_the_protocol_has_it(tmp_path, protocol, severity):
    path = tmp_path / "t.jsonl"
    path.write_text('{"jsonrpc":"2.0","method":"_note","params":{"a":1,"a":2}}\n')
    findings = lint(path, "--protocol", protocol)["findings"]
    assert [f["severity"] for f in findings if f["rule"] == "wire/duplicate-key"] == [severity]
