"""What the HTTP proxy stores, and above all what it does not."""
import gzip
import json
import threading
import zlib

import pytest

from harness import run
from proxying import CHUNKED, JSON, STREAM, chunk, needs_http, proxy_for
from tapping import MIB, Trace, needs_plain_build, wait_until

pytestmark = needs_http

SECRET = "hush-0f9e8d7c6b5a4321"
FORM = "Content-Type: application/x-www-form-urlencoded"
PONG = b'{"jsonrpc":"2.0","id":1,"result":{}}'


def record(trace, request, response, flags=()):
    """The records of one exchange. Each side is its start, its headers, and last its body."""
    with proxy_for(trace, *flags) as proxy:
        client = proxy.connect()
        threading.Thread(target=client.request, args=request[:-1],
                         kwargs={"body": request[-1]}).start()
        server = proxy.accept()
        is_same = server.message()[1] == (request[-1] or b"")
        threading.Thread(target=server.respond, args=response[:-1],
                         kwargs={"body": response[-1]}).start()
        is_same &= client.message()[1] == response[-1]
        assert is_same
        # A tap that is told to stop waits only two seconds for one message to be stored, and
        # masking megabytes under a sanitizer can take longer.
        wait_until(lambda: Trace(trace).named("finish"))
        [records] = proxy.stop()
        assert proxy.trace.records[0]["magitap"] == 2
        assert SECRET.encode() not in proxy.trace.text
        return records


def stored(trace, body, *headers, **options):
    """The records of a response's body."""
    return record(trace, ["GET /", None], [200, *headers, body], **options)[2:-1]


def omitted(direction, cause):
    return {"direction": direction, "event": "omitted", "cause": cause}


def test_an_exchange(trace):
    stream = (b": hello\n\nid: a1\nretry: 500\ndata:\n\nevent: message\r\nid: a2\r\ndata: " + PONG
              + b"\r\n\r\ndata: [1,\ndata: 2]\n\ndata: never finished")
    assert record(trace, ["POST /mcp?v=1", JSON, "X-A: 1", "x-a: 2", b'{"id":1}'],
                  [200, STREAM + "; charset=utf-8", "Mcp-Session-Id: s1", stream]) == [
        {"event": "request", "method": "POST", "path": "/mcp?v=1", "headers": {
            "host": "localhost", "content-type": "application/json", "x-a": "1, 2",
            "content-length": "8"}},
        {"direction": "client", "frame": {"id": 1}},
        {"event": "response", "status": 200, "headers": {
            "content-type": "text/event-stream; charset=utf-8", "mcp-session-id": "s1",
            "content-length": str(len(stream))}},
        {"direction": "backend", "sse": {"id": "a1", "retry": 500}, "text": ""},
        {"direction": "backend", "sse": {"id": "a2", "event": "message"},
         "frame": json.loads(PONG)},
        {"direction": "backend", "sse": {}, "text": "[1,\n2]"},
        {"event": "finish"}]


@pytest.mark.parametrize("flags", [[], ["--redact"]])
@pytest.mark.parametrize("is_stream", [False, True])
def test_a_long_message_is_stored_in_parts(trace, is_stream, flags):
    text = json.dumps({"result": "é€" * (MIB // 2)}, ensure_ascii=False)
    body = (f"id: 1\ndata: {text}\n\n" if is_stream else text).encode()
    parts = stored(trace, body, STREAM if is_stream else JSON, flags=flags)
    assert [part.get("more") for part in parts] == [True, True, None]
    assert parts[-1].get("sse") == ({"id": "1"} if is_stream else None)
    is_same = "".join(part["text"] for part in parts) == text
    assert is_same


def brotli(data):
    """One uncompressed block and the empty last one, as RFC 7932 has them."""
    return ((len(data) - 1) << 4 | 1 << 20).to_bytes(3, "little") + data + b"\3"


@pytest.mark.parametrize("name, encode", [
    ("gzip", gzip.compress),
    ("GZIP", lambda data: gzip.compress(data[:5]) + gzip.compress(data[5:])),
    ("deflate", zlib.compress), ("br", brotli), ("identity", bytes),
    ("zstd", lambda data: run("zstd", "-c", stdin=data).stdout)])
def test_an_encoded_body_passes_as_it_is_and_is_stored_decoded(trace, name, encode):
    message = {"result": "x" * (60000 if name == "br" else 300000)}
    assert stored(trace, encode(json.dumps(message).encode()), JSON,
                  f"Content-Encoding: {name}") == [{"direction": "backend", "frame": message}]


@pytest.mark.parametrize("name, body", [
    ("compress", PONG), ("gzip", PONG), ("gzip", gzip.compress(PONG, mtime=0)[:-4]),
    ("zstd", PONG), ("br", brotli(PONG)[:-1])])
def test_a_body_that_cannot_be_decoded_is_omitted(trace, name, body):
    assert stored(trace, body, f"Content-Encoding: {name}") == [omitted("backend", "encoding")]


@needs_plain_build
def test_a_body_that_decodes_to_more_than_a_frame_may_be_is_omitted(trace):
    body = gzip.compress(b" " * MIB) * 257
    assert stored(trace, body, "Content-Encoding: gzip", flags=["--redact"]) == [
        omitted("backend", "size")]


def test_each_event_of_a_compressed_stream_is_stored(trace):
    with proxy_for(trace) as proxy:
        client, server = proxy.open_stream("Content-Encoding: deflate")
        compressor = zlib.compressobj()
        for event in (b"data: 1\n\n", b"data: 2\n\n"):
            piece = compressor.compress(event) + compressor.flush(zlib.Z_SYNC_FLUSH)
            server.send(chunk(piece))
            assert client.chunk() == piece
        assert [found.get("frame") for found in proxy.stop()[0][2:-1]] == [1, 2]


def test_a_request_is_stored_before_the_server_has_it(trace):
    with proxy_for(trace) as proxy:
        stream_client, stream = proxy.open_stream()
        proxy.ask("POST /", JSON, body=b'{"id":1}')
        stream.send(chunk(b"data: " + PONG + b"\n\n"))
        assert stream_client.chunk()
        proxy.stop()
        assert [found["direction"] for found in proxy.trace.records if "frame" in found] == [
            "client", "backend"]


# ---- Credentials. record() checks that SECRET is nowhere in the trace.

@pytest.mark.parametrize("flags", [[], ["--redact"]])
def test_credentials_in_heads_are_hidden(trace, flags):
    request, response, _ = record(
        trace,
        [f"GET /mcp?api_key={SECRET}&sessionId=7&code={SECRET}", f"authorization: Bearer {SECRET}",
         f"Cookie: a={SECRET}", f"X-Api-Key: {SECRET}", f"Proxy-Authorization: Basic {SECRET}",
         f"Referer: http://a.example/?token={SECRET}", f"X-Copy: as {SECRET}", None],
        [302, f"Set-Cookie: b={SECRET}; Path=/", f"Location: /back#access_token={SECRET}",
         f'WWW-Authenticate: Bearer error_description="not {SECRET}"', b""], flags)
    assert request["path"] == "/mcp?api_key=[hidden]&sessionId=7&code=[hidden]"
    assert request["headers"]["authorization"] == "[hidden]"
    assert response["headers"]["www-authenticate"] == 'Bearer error_description="not [hidden]"'


def test_a_credential_is_hidden_in_each_header_that_holds_a_url(trace):
    request, response, _ = record(
        trace, ["GET /", f"X-Forwarded-Uri: /a?token={SECRET}", None],
        [200, f"Refresh: 0; url=/back?code={SECRET}", f"Link: </b?key={SECRET}&page=2>", b""])
    assert request["headers"]["x-forwarded-uri"] == "/a?token=[hidden]"
    assert response["headers"]["refresh"] == "0; url=/back?code=[hidden]"
    assert response["headers"]["link"] == "</b?key=[hidden]&page=2>"


@pytest.mark.parametrize("start, header", [
    ("GET /", f"Authorization: Bearer {SECRET}"), ("GET /", f"Cookie: a=1; b={SECRET}"),
    (f"GET /?a=1&token={SECRET}", "A: b")])
def test_a_credential_that_the_server_repeats_is_hidden(trace, start, header):
    records = record(trace, [start, header, None], [401, b'{"error":"bad %s"}' % SECRET.encode()])
    assert records[2] == {"direction": "backend", "placeholder": "[hidden]",
                          "frame": {"error": "bad [hidden]"}}


def test_a_repeated_credential_is_hidden_across_the_parts_of_a_long_body(trace):
    key = "k" * 5000 + SECRET
    body = json.dumps([key + "x" * 2000] * 1200).encode()
    records = record(trace, ["GET /", f"X-Api-Key: {key}", None], [200, body])
    parts = [found["text"] for found in records if "text" in found]
    assert len(parts) > 2 and not any("k" in part for part in parts)


@pytest.mark.parametrize("header, body", [
    (FORM, f"grant_type=authorization_code&code={SECRET}"),
    ("A: b", f"grant_type=refresh_token&refresh_token={SECRET}"),
    (JSON, json.dumps({"grant_type": "authorization_code", "code": SECRET}, indent=1)),
    (JSON, json.dumps({"code": SECRET})), (JSON, json.dumps({"refreshToken": SECRET})),
    (JSON, json.dumps([{"variables": {"input": {"refreshToken": SECRET}}}])),
    ("Content-Type: multipart/form-data; boundary=x", f"--x\r\n\r\n{SECRET}\r\n--x--")])
def test_a_token_request_and_its_answer_are_omitted(trace, header, body):
    records = record(trace, ["POST /token", header, body.encode()],
                     [400, JSON, b'{"error":"unknown: %s"}' % SECRET.encode()])
    assert (records[1], records[3]) == (omitted("client", "credentials"),
                                        omitted("backend", "credentials"))
    assert records[2]["status"] == 400


@pytest.mark.parametrize("response", [
    [200, JSON, b'{"access_token":"%s"}' % SECRET.encode()],
    [201, JSON, b'\xef\xbb\xbf {"client_id":"a","client\\u005fsecret":"%s"}' % SECRET.encode()],
    [200, JSON, b'{"refresh_token":"%s",}' % SECRET.encode()],
    [200, JSON, "Content-Encoding: gzip", gzip.compress(b'{"id_token":"%s"}' % SECRET.encode())],
    [200, JSON, b'{"ok":true,"data":{"accessToken":"%s"}}' % SECRET.encode()],
    [200, JSON, b'{"data":{"login":{"accessToken":"%s"}}}' % SECRET.encode()],
    [200, JSON, b'[{"access_token":"%s"}]' % SECRET.encode()],
    [200, JSON, b'{"redirect_to":"http://localhost/back?a=1\\u0026code=%s"}' % SECRET.encode()],
    [200, FORM, b"access_token=" + SECRET.encode()],
    [303, JSON, b'{"to":"/back?code=%s"}' % SECRET.encode()],
    [302, b"Redirecting to /back%3Fcode%3D" + SECRET.encode()],
    [200, "Content-Type: text/html", b'<input name="code" value="%s">' % SECRET.encode()]])
def test_a_response_that_grants_credentials_is_omitted(trace, response):
    assert record(trace, ["GET /", None], response)[2] == omitted("backend", "credentials")


def test_half_a_token_response_is_not_stored(trace):
    with proxy_for(trace) as proxy:
        client, server = proxy.ask("GET /")
        server.respond(200, JSON, CHUNKED)
        server.send(chunk(b'{"access_token":"%s' % SECRET.encode()))
        assert client.head() and client.chunk()
        assert proxy.stop()[0][2] == omitted("backend", "cut")


def test_a_credential_in_a_url_that_an_event_gives_is_hidden(trace):
    stream = f"event: endpoint\ndata: /post?sessionId=7&key={SECRET}\n\n"
    [event] = stored(trace, stream.encode(), STREAM)
    assert event["text"] == "/post?sessionId=7&key=[hidden]"


def test_a_message_is_kept_whatever_its_type_and_its_arguments(trace):
    message = {"jsonrpc": "2.0", "id": 1, "params": {"access_token": "a", "url": "/?key=b"}}
    records = record(trace, ["POST /", FORM, json.dumps(message).encode()], [202, b"Accepted"])
    assert records[1::2] == [
        {"direction": "client", "frame": message}, {"direction": "backend", "text": "Accepted"}]


def test_redact_masks_secrets_of_known_shapes_too(trace):
    token = "ghp_" + "q7Zk2Lm9Xc4Vb8Nr1Ts6Yw3Hd5Jf0Gp2Ae7U"
    records = record(trace, [f"POST /{token}", f"X-Note: {token}", b'{"a":"%s"}' % token.encode()],
                     [200, STREAM, b'data: {"b":"%s"}\n\n' % token.encode()], ["--redact"])
    assert token not in json.dumps(records) and records[1]["frame"]["a"] == records[3]["frame"]["b"]
