"""Faults to put into a legal LSP recording, each with the one finding that it must give."""
import json

from rpc_faults import (BROKEN_ENVELOPES, Fault, anywhere, at, drop, follow_with, put, remove,
                        renumber, repeat, wrap_in_array)

FEATURE = "textDocument/"


def progress(kind):
    return lambda site: site.get("params", "value", "kind") == kind


def has_wide_characters(site):
    return not json.dumps(site.frame, ensure_ascii=False).isascii()


def refuses(code):
    return lambda site: site.get("error", "code") == code


def answers_cancelled(site):
    return site.kind in ("result", "error") and site.frame["id"] == next(
        record["frame"]["params"]["id"] for record in site.records
        if record.get("frame", {}).get("method") == "$/cancelRequest")


def send_as(spell):
    def apply(site):
        body = json.dumps(site.record.pop("frame"), ensure_ascii=False)
        del site.record["framing"]
        site.record["text"] = spell(body)
    return apply


def repeat_first_edit(site):
    edits = next(iter(site.get("result", "changes").values()))
    edits.append(edits[0])


FAULTS = BROKEN_ENVELOPES + [
    Fault("length in characters", "wire/content-length", has_wide_characters,
          send_as(lambda body: f"Content-Length: {len(body)}\r\n\r\n{body}")),
    Fault("log line", "wire/noise", anywhere,
          send_as(lambda body: f"ready\nContent-Length: {len(body.encode())}\r\n\r\n{body}")),
    Fault("header ends in LF", "wire/header", anywhere,
          send_as(lambda body: f"Content-Length: {len(body.encode())}\n\n{body}")),
    Fault("no reply", "jsonrpc/unanswered-request", at("result", FEATURE + "hover"), remove),
    Fault("no reply after cancel", "lsp/cancel-unanswered", answers_cancelled, remove),
    Fault("fraction as id", "lsp/id-type", at("request", FEATURE + "hover"), renumber(.5)),
    Fault("batch", "lsp/batch", at("notification"), wrap_in_array),
    Fault("notification with id", "lsp/method-direction", at("notification"), put("id", value=777)),
    Fault("never initialized", "lsp/initialized-next", at("notification", "initialized"), remove),
    Fault("initialized twice", "lsp/initialize-twice", at("notification", "initialized"), repeat),
    Fault("foreign encoding", "lsp/position-encoding", at("result", "initialize"),
          put("result", "capabilities", "positionEncoding", value="utf-8")),
    Fault("progress undeclared", "lsp/progress-create", at("request", "initialize"),
          drop("params", "capabilities", "window"), blames_peer=True),
    Fault("no begin", "lsp/progress-sequence", progress("begin"), remove),
    Fault("two ends", "lsp/progress-sequence", progress("end"), repeat),
    Fault("foreign token", "lsp/progress-token", progress("end"),
          put("params", "token", value="foreign")),
    Fault("never opened", "lsp/open-balance", at("notification", FEATURE + "didOpen"), remove),
    Fault("closed twice", "lsp/open-balance", at("notification", FEATURE + "didClose"), repeat),
    Fault("stale version", "lsp/version-order", at("notification", FEATURE + "didChange"),
          put("params", "textDocument", "version", value=1)),
    Fault("no position", "lsp/message-schema", at("request", having=("params", "position")),
          drop("params", "position")),
    Fault("no URI", "lsp/message-schema", at("result", FEATURE + "references"),
          drop("result", 0, "uri")),
    Fault("edit twice", "lsp/edit-overlap", at("result", FEATURE + "rename"), repeat_first_edit),
    Fault("name outside symbol", "lsp/range-containment", at("result", FEATURE + "documentSymbol"),
          put("result", 0, "selectionRange", "end", "line", value=99)),
    Fault("token cut short", "lsp/semantic-tokens", at("result", FEATURE + "semanticTokens/full"),
          drop("result", "data", -1)),
    Fault("range missing", "lsp/result-count", at("result", FEATURE + "selectionRange"),
          drop("result", -1)),
    Fault("wrong refusal", "lsp/dollar-request", refuses(-32601),
          put("error", "code", value=-32600)),
    Fault("unwanted trace", "lsp/trace-off", at("result", FEATURE + "hover"),
          follow_with(method="$/logTrace", params={"message": "done"})),
    Fault("cancel after shutdown", "lsp/after-shutdown", at("request", "shutdown"),
          follow_with(method="$/cancelRequest", params={"id": 1})),
]
