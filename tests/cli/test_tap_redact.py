"""magitap --redact masks secrets in the trace, and changes nothing else."""
import base64
import json
import random

import pytest

from harness import lint, rules_of, run
from tapping import (FRAMINGS, MIB, Trace, both_ways, finish, python, read_exactly, sending,
                     started, tap, wait_until, whole_trace)


def made_up(seed, size):
    """Made here, so that this file holds nothing that a secret scanner would report."""
    letters = "ABCDEFGHJKLMNPQRSTUVWYZabcdefghijkmnopqrstuvwyz23456789"
    return "".join(random.Random(seed).choices(letters, k=size)).encode()


SECRET, OTHER = b"ghp_" + made_up(1, 36), b"ghp_" + made_up(2, 36)


def redacted(trace, scenario):
    both_ways(trace, scenario, ["cat"], flags=["--redact"])
    recorded = whole_trace(trace)
    assert recorded.records[0]["redacted"] is True
    return recorded


def in_pieces(*pieces):
    """Each piece is echoed before the next is sent, so each is a read of its own."""
    def scenario(process):
        for piece in pieces:
            process.stdin.write(piece)
            assert read_exactly(process.stdout, len(piece)) == piece
        return finish(process)
    return scenario


def assert_only_masked(masked, data, secret=SECRET):
    start, end = data.index(secret), data.index(secret) + len(secret)
    is_rest_same = (masked[:start], masked[end:]) == (data[:start], data[end:])
    assert is_rest_same and b"REDACTED" in masked[start:end] and secret[-16:] not in masked


@pytest.mark.parametrize("framing", FRAMINGS)
def test_secrets_are_masked_in_the_trace_only(trace, framing):
    data = b"".join(FRAMINGS[framing](b'{"key":"%s"}' % key) for key in (SECRET, OTHER, SECRET))
    recorded = redacted(trace, sending(data))
    assert SECRET not in recorded.text and OTHER not in recorded.text
    assert len(recorded.stream("client")) == len(data)
    masks = [record["frame"]["key"] for record in recorded.records
             if "frame" in record and record["direction"] == "backend"]
    assert masks[0] == masks[2] != masks[1]


@pytest.mark.parametrize("data", [
    b"token: %s\n", b"\xff %s \xfe\n", b'{"cut":"%s', b'{"crlf":"%s"}\r\n',
    b"Content-Length: 2\r\nX-Key: %s\r\n\r\n{}", b'\0\0\1\0{"short":"%s"',
], ids=["log", "binary", "unfinished", "crlf", "header", "short-body"])
def test_secret_outside_a_frame(trace, data):
    assert_only_masked(redacted(trace, sending(data % SECRET)).stream("client"), data % SECRET)


def test_secret_on_stderr(trace):
    done = run(*tap(trace, "--redact"), *python("os.write(2, os.read(0, 99))"), stdin=SECRET)
    assert done.stderr == SECRET
    assert_only_masked(whole_trace(trace).stream("stderr"), SECRET)


@pytest.mark.parametrize("framing", FRAMINGS)
def test_secret_split_at_every_byte(trace, framing):
    data = FRAMINGS[framing](b'["%s"]' % SECRET)
    recorded = redacted(trace, in_pieces(*(bytes([byte]) for byte in data)))
    assert_only_masked(recorded.stream("client"), data)
    assert_only_masked(recorded.stream("backend"), data)


def test_half_line_waits_until_it_is_whole(trace):
    backend = python("os.read(0, 99); time.sleep(0.2); os.write(2, b'later\\n'); sys.stdin.read()")
    with started(tap(trace, "--redact") + backend) as process:
        process.stdin.write(b'["' + SECRET[:30])
        wait_until(lambda: trace.exists() and Trace(trace).stream("stderr"))
        assert Trace(trace).stream("client") == b""
        finish(process, SECRET[30:] + b'"]\n')
    assert_only_masked(whole_trace(trace).stream("client"), b'["%s"]\n' % SECRET)


def test_secret_across_two_records_of_a_huge_line(trace):
    data = b'["' + b" " * (MIB - 22) + SECRET + b" " * MIB + b'"]\n'
    assert_only_masked(redacted(trace, sending(data)).stream("client"), data)


def test_private_key_that_comes_line_by_line(trace):
    body = base64.encodebytes(random.Random(3).randbytes(300))
    label = b" PRIVATE KEY-----\n"
    data = b"-----BEGIN" + label + body + b"-----END" + label
    masked = redacted(trace, in_pieces(*data.splitlines(keepends=True))).stream("client")
    assert len(masked) == len(data) and not any(line in masked for line in body.split())


def test_a_pack_decides_which_token_is_secret(trace):
    token = made_up(4, 24)
    hello = (b'{"version":1,"session_id":"s","generation":"g",'
             b'"message":{"kind":"hello","token":"%s"}}\n' % token)
    progress = b'{"jsonrpc":"2.0","method":"$/progress","params":{"token":"%s"}}\n' % token
    for data in (hello, b"\xef\xbb\xbf" + hello, b'{"log":1}\n' * 100 + hello):
        assert_only_masked(redacted(trace, sending(data)).stream("client"), data, token)
    assert redacted(trace, sending(progress)).stream("client") == progress


def test_placeholders_stay(trace):
    data = b'{"authorization":"Bearer {{token}}","token":"test-token"}\n'
    assert redacted(trace, sending(data)).stream("client") == data


def test_no_other_finding_changes(trace):
    def line(**members):
        return json.dumps({"jsonrpc": "2.0", **members}).encode() + b"\n"

    requests = line(id=SECRET.decode(), method="a") + line(id=2, method="b")
    replies = (line(id=SECRET.decode(), result=1) + line(id=OTHER.decode(), result=1)
               + b"logged in with " + SECRET + b"\n" + line(id=2, result=SECRET.decode()))
    backend = python(f"sys.stdin.read(); os.write(1, {replies!r})")
    found = []
    for flags in ([], ["--redact"]):
        run(*tap(trace, *flags), *backend, stdin=requests)
        found.append(([(f["rule"], f["severity"], f["frame"]) for f in lint(trace)["findings"]],
                      rules_of(lint(trace, "--enable", "secrets/*"))))
    (plain, plain_with_secrets), (masked, masked_with_secrets) = found
    assert plain == masked and len(plain) == 2
    assert len(plain_with_secrets) > 2 and len(masked_with_secrets) == 2
