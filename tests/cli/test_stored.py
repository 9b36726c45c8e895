"""Traces that magitap has written must open for ever. Never record the stored ones again."""
import pytest

from containers import reply, request, wire_bytes
from harness import MAGITRACE, SOURCE, lint, rules_of, run

# With a frame that holds a CR, which the trace keeps as text, and a byte that is not UTF-8.
SPACED = b'{"jsonrpc":"2.0",\r"method":"tick"}'
STDERR = b"starting\ncaf\xe9\n"


def streams(framing):
    spaced = wire_bytes("?" * (len(SPACED) - 2), framing).replace(
        b'"%s"' % (b"?" * (len(SPACED) - 2)), SPACED)
    return {"client": wire_bytes(request(1, params=["é€😀"])["frame"], framing),
            "backend": spaced + wire_bytes(reply(1, "é€😀")["frame"], framing),
            "stderr": STDERR}


@pytest.mark.parametrize("framing", ["lines", "content-length", "u32be"])
def test_a_stored_trace_opens_whole(framing):
    path = SOURCE / "tests" / "stored" / f"format-1-{framing}.zst"
    report = lint(path)
    assert (report["status"], report["end"], report["frames"]) == (0, "whole", 3)
    assert report["findings"] == []
    for side, sent in streams(framing).items():
        assert run(MAGITRACE, "cat", "--direction", side, path).stdout == sent


def test_a_stored_trace_of_a_killed_tap_opens_whole():
    report = lint(SOURCE / "tests" / "stored" / "format-1-killed.zst")
    assert (report["status"], report["end"], report["frames"]) == (0, "whole", 2)
    assert report["findings"] == []


def test_a_stored_trace_of_http_opens_whole():
    """A 401, a token's exchange, and a session with a gzip body and two event streams."""
    report = lint(SOURCE / "tests" / "stored" / "format-2-http.zst")
    assert (report["status"], report["end"], report["protocol"]) == (0, "whole", "mcp")
    assert (report["frames"], rules_of(report)) == (7, [])
