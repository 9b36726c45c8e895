"""JSON-RPC records, for tests that build a conversation."""


def message(**members):
    return {"jsonrpc": "2.0", **members}


def client(**members):
    return {"direction": "client", "frame": message(**members)}


def backend(**members):
    return {"direction": "backend", "frame": message(**members)}


def as_mcpsnoop(records):
    """The same conversation as mcpsnoop saves it."""
    return [{"session_id": "s", "server_label": "server", "seq": seq, "ts": "2026-01-01T00:00:00Z",
             "direction": "c2s" if record["direction"] == "client" else "s2c",
             "transport": "stdio", "raw": record["frame"]}
            for seq, record in enumerate(records, 1)]


def summary(report):
    """What was found, how grave it is, whose fault, and on which line."""
    return [(f["rule"], f["severity"], f["side"], f["line"]) for f in report["findings"]]
