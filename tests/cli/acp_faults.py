"""Faults to put into a legal ACP recording, each with the one finding that it must give."""
from rpc_faults import (BROKEN_ENVELOPES, BROKEN_LINES, Fault, at, drop, follow_with, put, remove,
                        repeat, wrap_in_array)

UPDATE = ("params", "update")
PERMISSION = "session/request_permission"


def update(kind):
    return lambda site: site.get(*UPDATE, "sessionUpdate") == kind


def ends_with(reason):
    return lambda site: site.get("result", "stopReason") == reason


def announces_unasked_tool(site):
    """The agent asks no permission for its first tool call, so nothing else introduces it."""
    return update("tool_call")(site) and site.get(*UPDATE, "kind") == "read" and any(
        update("tool_call_update")(later) and later.get("params", "sessionId")
        == site.get("params", "sessionId") for later in site.later())


def speak_after(site):
    cancel = next(record["frame"] for record in site.records
                  if record.get("frame", {}).get("method") == "session/cancel")
    chunk = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "And"}}
    follow_with(method="session/update", params={**cancel["params"], "update": chunk})(site)


def call_client(method, **params):
    """Follows an update with a request, and that with the client's refusal."""
    def apply(site):
        session = site.get("params", "sessionId")
        site.records.insert(site.index + 1, {"direction": "client", "frame": {
            "jsonrpc": "2.0", "id": "extra", "error": {"code": -32601, "message": "No"}}})
        follow_with(id="extra", method=method, params={"sessionId": session, **params})(site)
    return apply


FAULTS = BROKEN_LINES + BROKEN_ENVELOPES + [
    Fault("no reply", "jsonrpc/unanswered-request", at("result", "session/prompt"), remove),
    Fault("version as text", "acp/version", at("result", "initialize"),
          put("result", "protocolVersion", value="1")),
    Fault("batch", "acp/batch", at("notification"), wrap_in_array),
    Fault("notification with id", "acp/method-direction", at("notification"), put("id", value=777)),
    Fault("relative cwd", "acp/absolute-path", at("request", "session/new"),
          put("params", "cwd", value="project")),
    Fault("no servers", "acp/message-schema", at("request", "session/new"),
          drop("params", "mcpServers")),
    Fault("no session id", "acp/message-schema", at("result", "session/new"),
          drop("result", "sessionId")),
    Fault("content as string", "acp/message-schema", update("agent_message_chunk"),
          put(*UPDATE, "content", value="hi")),
    Fault("no title", "acp/message-schema", update("tool_call"), drop(*UPDATE, "title")),
    Fault("custom member", "acp/extension-name", at("notification"), put("params", "seq", value=1)),
    Fault("foreign session", "acp/session-unknown", update("agent_message_chunk"),
          put("params", "sessionId", value="foreign")),
    Fault("audio", "acp/prompt-content", at("request", "session/prompt"),
          put("params", "prompt", 0, value={"type": "audio", "data": "", "mimeType": "audio/wav"})),
    Fault("file read", "acp/client-capability", update("tool_call"),
          call_client("fs/read_text_file", path="/project/a")),
    Fault("terminal", "acp/client-capability", update("tool_call"),
          call_client("terminal/create", command="make")),
    Fault("announced twice", "acp/tool-call-id", update("tool_call"), repeat),
    Fault("never announced", "acp/tool-update-unknown", announces_unasked_tool, remove),
    Fault("foreign option", "acp/permission-option", at("result", PERMISSION),
          put("result", "outcome", "optionId", value="maybe")),
    Fault("foreign stop reason", "acp/stop-reason", at("result", "session/prompt"),
          put("result", "stopReason", value="stop")),
    Fault("output after cancel", "acp/update-after-cancelled", ends_with("cancelled"), speak_after),
]
