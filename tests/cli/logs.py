"""Writes a conversation as each editor or host logs it. A conversation is a list of records."""
import json


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def clock(number):
    return f"10:{number // 60000:02}:{number // 1000 % 60:02}.{number % 1000:03}"


def is_client(record):
    return record["direction"] == "client"


def by_line(write):
    """A writer of whole logs, from one of single entries."""
    def writer(records, server="toy"):
        return "".join(write(record["frame"], is_client(record), clock(number), server) + "\n"
                       for number, record in enumerate(records))
    writer.__name__ = write.__name__
    return writer


@by_line
def claude_desktop(frame, sent, time, server):
    return (f"2026-03-01T{time}Z [{server}] [info] Message from {'client' if sent else 'server'}: "
            f"{compact(frame)} {{ metadata: undefined }}")


@by_line
def claude_summary(frame, sent, time, server):
    parts = [f"{key}={compact(frame[key])}" for key in ("method", "id") if key in frame]
    parts += [key for key in ("params", "result", "error") if key in frame]
    return (f"2026-03-01T{time}Z [info] [{server}] Message from {'client' if sent else 'server'}: "
            + " ".join(parts))


@by_line
def vscode_mcp(frame, sent, time, _):
    way = "editor -> server" if sent else "server -> editor"
    return f"2026-03-01 {time} [debug] [{way}] {compact(frame)}"


@by_line
def helix(frame, sent, time, server):
    return (f"2026-03-01T{time} helix_lsp::transport [INFO] {server} {'->' if sent else '<-'} "
            + compact(frame))


@by_line
def eglot(frame, sent, time, _):
    number = f"[{frame['id']}]" if "id" in frame else ""
    return (f"[jsonrpc] e[{time}] {'-->' if sent else '<--'} {frame.get('method', '')}{number} "
            + compact(frame))


@by_line
def zed_lsp(frame, sent, *_):
    return f"\n// {'Send' if sent else 'Receive'}:\n{compact(frame)}"


def trace_heading(frame, sent):
    verb = "Sending" if sent else "Received"
    if "id" not in frame:
        return f"{verb} notification '{frame['method']}'."
    if "method" in frame:
        return f"{verb} request '{frame['method']} - ({frame['id']})'."
    heading = f"{verb} response 'some/method - ({frame['id']})' in 1ms."
    error = frame.get("error")
    return f"{heading} Request failed: {error['message']} ({error['code']})." if error else heading


def trace_body(frame, dump, no_params, no_result):
    if "method" in frame:
        return f"Params: {dump(frame['params'])}" if "params" in frame else no_params
    if "error" in frame:
        return ""
    return no_result if frame["result"] is None else f"Result: {dump(frame['result'])}"


@by_line
def vscode_lsp(frame, sent, time, _):
    body = trace_body(frame, lambda value: json.dumps(value, indent=4, ensure_ascii=False),
                      "" if "id" in frame else "No parameters provided.", "No result returned.")
    return f"[Trace - {time[:8]} AM] {trace_heading(frame, sent)}\n{body}\n\n"


@by_line
def vscode_lsp_headings(frame, sent, time, _):
    return f"2026-03-01 {time} [trace] {trace_heading(frame, sent)}"


@by_line
def gopls(frame, sent, time, _):
    body = trace_body(frame, compact, "Params: ", "Result: null")
    return f"[Trace - {time} AM] {trace_heading(frame, sent)}\n{body}\r\n\r\n\r"


def kind_of(frame):
    return "response" if "method" not in frame else "request" if "id" in frame else "notification"


def zed_acp(records):
    return json.dumps([{
        "_direction": "outgoing" if is_client(record) else "incoming",
        "_type": kind_of(frame := record["frame"]), "id": frame.get("id"),
        "method": frame.get("method", "[unrecognized response]"),
        "params": frame.get("params", frame.get("result", frame.get("error"))),
    } for record in records], indent=2, ensure_ascii=False)


def mcp_inspector(records):
    entries, waiting = [], {}
    for number, record in enumerate(records):
        frame, sent = record["frame"], is_client(record)
        if kind_of(frame) == "response" and (key := (not sent, compact(frame["id"]))) in waiting:
            asked_at, entry = waiting.pop(key)
            entry.update(response=frame, duration=number - asked_at)
            continue
        entries.append({"id": f"e{number}", "timestamp": f"2026-03-01T{clock(number)}Z",
                        "direction": kind_of(frame), "origin": "client" if sent else "server",
                        "message": frame})
        if kind_of(frame) == "request":
            waiting[sent, compact(frame["id"])] = number, entries[-1]
    return json.dumps(entries, indent=2, ensure_ascii=False)


# Those that keep all of each message, and those that keep only its outline.
WRITERS = {"lsp": [vscode_lsp, gopls, helix, eglot, zed_lsp], "acp": [zed_acp],
           "mcp": [claude_desktop, vscode_mcp, mcp_inspector]}
OUTLINERS = {"lsp": [vscode_lsp_headings], "acp": [], "mcp": [claude_summary]}
