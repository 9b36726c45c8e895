"""Faults to put into a legal MCP recording, each with the one finding that it must give."""
import json

from rpc_faults import (BROKEN_ENVELOPES, BROKEN_LINES, Fault, at, drop, follow_with, put, remove,
                        renumber, repeat, wrap_in_array, write_as)

META = "io.modelcontextprotocol/"


def later_progress(site):
    return site.method == "notifications/progress" and site.get("params", "progress") > 1


def progress_of_answered_call(site):
    """The official client uses a request's id as its token."""
    return (site.method == "notifications/progress"
            and site.reply_index(site.get("params", "progressToken")) is not None)


def move_behind_reply(site):
    site.records.insert(site.reply_index(site.get("params", "progressToken")),
                        site.records.pop(site.index))


ANY_ERA = BROKEN_LINES + BROKEN_ENVELOPES + [
    Fault("null params", "jsonrpc/params-type", at("request", "tools/list", "resources/read"),
          put("params", value=None)),
    Fault("no reply", "jsonrpc/unanswered-request",
          at("result", "resources/list", "resources/read"), remove),
    Fault("null id", "mcp/request-id", at("request", "resources/read"), renumber(None)),
    Fault("fraction as id", "mcp/request-id", at("request", "resources/read"), put("id", value=.5)),
    Fault("cancel cut short", "wire/truncated", at("notification", "notifications/cancelled"),
          write_as(lambda frame: json.dumps(frame)[:-2] + "\n")),
    Fault("notification with id", "mcp/notification-id", at("notification"), put("id", value=777)),
    Fault("batch", "mcp/batch", at("notification"), wrap_in_array),
    Fault("tool without schema", "mcp/tool-input-schema", at("result", "tools/list"),
          drop("result", "tools", 0, "inputSchema")),
    Fault("space in tool name", "mcp/tool-name", at("result", "tools/list"),
          put("result", "tools", -1, "name", value="two words")),
    Fault("dangling reference", "mcp/schema-invalid", at("result", "tools/list"),
          put("result", "tools", 0, "inputSchema", "$ref", value="#/$defs/gone")),
    Fault("read without uri", "mcp/message-schema", at("request", "resources/read"),
          drop("params", "uri")),
    Fault("content as string", "mcp/message-schema", at("result", having=("result", "content")),
          put("result", "content", value="done")),
    Fault("unknown log level", "mcp/message-schema", at("notification", "notifications/message"),
          put("params", "level", value="warn")),
    Fault("progress falls", "mcp/progress-order", later_progress,
          put("params", "progress", value=0)),
    Fault("progress repeats", "mcp/progress-order", later_progress, repeat),
    Fault("foreign token", "mcp/progress-unknown", later_progress,
          put("params", "progressToken", value="foreign")),
    Fault("late progress", "mcp/progress-after-result", progress_of_answered_call,
          move_behind_reply),
    Fault("cancel of nothing", "mcp/cancel-unknown", at("notification", "notifications/cancelled"),
          put("params", "requestId", value=9999)),
]

HANDSHAKE_ERA = ANY_ERA + [
    Fault("never initialized", "mcp/initialized-missing",
          at("notification", "notifications/initialized"), remove),
    Fault("no server name", "mcp/message-schema", at("result", "initialize"),
          drop("result", "serverInfo")),
    Fault("id used again", "mcp/id-reused", at("request", "prompts/get"), renumber(1)),
    Fault("initialize cancelled", "mcp/cancel-initialize", at("request", "initialize"),
          follow_with(method="notifications/cancelled", params={"requestId": 0})),
    Fault("prompts undeclared", "mcp/capability-undeclared", at("result", "initialize"),
          drop("result", "capabilities", "prompts"), blames_peer=True),
    Fault("sampling undeclared", "mcp/capability-undeclared", at("request", "initialize"),
          drop("params", "capabilities", "sampling"), blames_peer=True),
    Fault("client logs", "mcp/method-direction", at("request", "prompts/get"),
          follow_with(method="notifications/message", params={"level": "info", "data": "hi"})),
    Fault("pong", "mcp/ping-result", at("result", "ping"), put("result", "pong", value=True)),
    Fault("log below level", "mcp/log-below-level", at("result", "tools/call"),
          follow_with(method="notifications/message", params={"level": "debug", "data": "hi"})),
    Fault("foreign update", "mcp/update-unsubscribed",
          at("notification", "notifications/resources/updated"),
          put("params", "uri", value="other://thing")),
    Fault("forged cursor", "mcp/cursor-forged", at("request", "prompts/list", "resources/list"),
          put("params", value={"cursor": "2"})),
    Fault("long completion", "mcp/completion-limit", at("result", "completion/complete"),
          put("result", "completion", "values", value=["x"] * 101)),
    Fault("root as path", "mcp/root-uri", at("result", "roots/list"),
          put("result", "roots", 0, "uri", value="/project")),
    Fault("data URL", "mcp/base64", at("result", having=("result", "contents", 0, "blob")),
          put("result", "contents", 0, "blob", value="data:text/plain;base64,aGk=")),
    Fault("unstructured", "mcp/structured-output",
          at("result", having=("result", "structuredContent")),
          drop("result", "structuredContent")),
    Fault("task revives", "mcp/task-status", at("result", "tasks/get"),
          put("result", "status", value="working")),
    Fault("task outlives cancel", "mcp/task-cancel", at("result", "tasks/cancel"),
          put("result", "status", value="working")),
    Fault("result without task", "mcp/task-related-meta", at("result", "tasks/result"),
          drop("result", "_meta")),
    Fault("output of another type", "mcp/structured-mismatch",
          at("result", having=("result", "structuredContent", "humidity")),
          put("result", "structuredContent", "humidity", value="82")),
    Fault("argument of another type", "mcp/tool-arguments",
          at("request", "tools/call", having=("params", "arguments", "message")),
          put("params", "arguments", "message", value=7)),
    Fault("task time in words", "mcp/timestamp", at("result", "tasks/get"),
          put("result", "createdAt", value="yesterday")),
    Fault("tasks not listed", "mcp/task-unlisted", at("result", "tasks/list"),
          put("result", "tasks", value=[])),
    Fault("path as URI", "mcp/resource-uri", at("result", "resources/list"),
          put("result", "resources", -1, "uri", value="docs/a.md")),
]

STATELESS_ERA = ANY_ERA + [
    Fault("no result type", "mcp/result-type", at("result"), drop("result", "resultType")),
    Fault("handshake-era result", "mcp/result-type", at("result", "tools/list"),
          put("result", value={"tools": []})),
    Fault("no server name", "mcp/identity-meta", at("result"), drop("result", "_meta")),
    Fault("no lifetime", "mcp/cache-hints", at("result", having=("result", "ttlMs")),
          drop("result", "ttlMs")),
    Fault("retired code", "mcp/error-code-reserved", at("error"),
          put("error", "code", value=-32002)),
    Fault("server asks", "mcp/server-request", at("result"),
          follow_with(id=0, method="roots/list")),
    Fault("altered state", "mcp/mrtr-state", at("request", having=("params", "requestState")),
          put("params", "requestState", value="forged")),
    Fault("no answers", "mcp/mrtr-inputs", at("request", having=("params", "inputResponses")),
          drop("params", "inputResponses")),
    Fault("no acknowledgement", "mcp/listen-ack-first",
          at("notification", "notifications/subscriptions/acknowledged"), remove),
    Fault("no subscription id", "mcp/listen-id",
          at("notification", "notifications/resources/updated"),
          drop("params", "_meta", META + "subscriptionId")),
    Fault("unwanted change", "mcp/listen-filter",
          at("notification", "notifications/tools/list_changed"),
          put("method", value="notifications/prompts/list_changed")),
    Fault("unwanted log", "mcp/log-unrequested", at("result"),
          follow_with(method="notifications/message", params={"level": "info", "data": "hi"})),
]
