"""The official MCP client and server-everything, through the HTTP proxy."""
from harness import lint, rules_of
from live import records_of, script, succeed
from live_http import everything, proxied


def converse(folder, transport, scheme, path, scenario):
    """The records of a conversation, which must be clean."""
    trace = folder / "trace.zst"
    with everything(folder, transport) as routes, proxied(trace, routes[scheme]) as url:
        succeed(*script("mcp-client.mjs"), scenario, url + path)
    assert "not-for-the-trace" not in succeed("zstd", "-dc", trace)
    report = lint(trace)
    assert (report["protocol"], report["end"], rules_of(report)) == ("mcp", "whole", [])
    return records_of(trace)


def methods_of(records):
    return {record["frame"].get("method") for record in records if "frame" in record}


def test_a_tour_over_streamable_http_and_tls_is_clean(tmp_path):
    records = converse(tmp_path, "streamableHttp", "https", "/mcp", "tour")
    assert methods_of(records) >= {"notifications/progress", "sampling/createMessage",
                                   "notifications/resources/updated", "roots/list", "tasks/result"}
    assert {record["method"] for record in records if "path" in record} == {"POST", "GET", "DELETE"}
    assert {record["status"] for record in records if "status" in record} >= {200, 202}


def test_the_older_sse_transport_is_clean(tmp_path):
    records = converse(tmp_path, "sse", "http", "/sse", "tools")
    assert methods_of(records) >= {"initialize", "tools/call", "notifications/progress"}
