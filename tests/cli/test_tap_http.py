"""What the HTTP proxy passes on, and when. test_tap_http_records.py has what it stores."""
import contextlib
import os
import shutil
import socket
import ssl
import threading
import time

import pytest

from harness import MAGITAP, run
from proxying import (CHUNKED, JSON, chunk, exchanges_of, make_certificate, needs_http,
                      proxy_for, tls_context)
from tapping import (MIB, Trace, fill, needs_linux, needs_plain_build, peak_memory, wait_until)

pytestmark = needs_http

PING = b'{"jsonrpc":"2.0","id":1,"method":"ping"}'
PONG = b'{"jsonrpc":"2.0","id":1,"result":{}}'


@pytest.fixture
def proxy(trace):
    with proxy_for(trace) as running:
        yield running


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


def ending(records):
    return {name: value for name, value in records[-1].items() if name in ("by", "status")}


# ---- Heads and bodies.

def test_only_the_host_and_what_is_hop_by_hop_change(proxy):
    kept = ["Authorization: Bearer abc", "Origin: http://page.example", "x-Twice: 1", "x-Twice: 2",
            "Cookie: a=1;  b=2", "Accept-Encoding: gzip", "X-Empty:"]
    target = "/a/../b//%2e%2F?q=%20+x&&y"
    client, server = proxy.ask(f"PATCH {target}", *kept, "Connection: X-Hop, Origin", "X-Hop: 1",
                               "Keep-Alive: 5", "Upgrade: h2c", "TE: trailers", body=b"\0\xff")
    own_host = f"Host: 127.0.0.1:{proxy.listener.getsockname()[1]}"
    assert server.asked == ([f"PATCH {target} HTTP/1.1", own_host, *kept, "Content-Length: 2"],
                            b"\0\xff")
    kept = ["Set-Cookie: a=1", "Set-Cookie: b=2", "Location: http://127.0.0.1:1/x", "X-Empty:"]
    server.respond(307, *kept, "Connection: X-Hop", "X-Hop: 1", "Keep-Alive: timeout=5", body=b"!")
    assert client.message() == (["HTTP/1.1 307 Temporary Redirect", *kept, "Content-Length: 1"],
                                b"!")


def test_requests_of_every_shape_share_one_connection(proxy):
    client, server = proxy.ask("POST /", body=PING)
    server.respond(202, body=b"")
    assert client.answer() == (202, b"")
    for start, body, status, headers in [
            ("HEAD /", None, 200, ["Content-Length: 5"]), ("DELETE /", None, 204, []),
            ("GET /", None, 304, ["Content-Length: 5"]), ("POST /", b"", 204, []),
            ("GET /", b"odd", 204, []), ("POST /", None, 204, []), ("OPTIONS *", None, 204, [])]:
        client.request(start, body=body)
        head, received = server.message()
        assert (head[0], received) == (f"{start} HTTP/1.1", body or b"")
        assert head[2:] == ([] if body is None else [f"Content-Length: {len(body)}"])
        server.respond(status, *headers)
        head = client.head()
        assert (int(head[0].split()[1]), head[1:]) == (status, headers)
    assert [ending(records) for records in proxy.stop()] == [{}] * 8


@pytest.mark.parametrize("start, status", [("GET /", 304), ("HEAD /", 200)])
def test_nothing_follows_the_head_of_a_response_that_has_no_body(proxy, start, status):
    client, server = proxy.ask(start)
    server.respond(status, 'ETag: "a"')
    assert client.head()[1:] == ["Connection: close", 'ETag: "a"']
    assert client.is_closed()


def test_pipelined_requests_are_answered_in_turn(proxy):
    client = proxy.connect()
    client.send(b"".join(b"GET /%d HTTP/1.1\r\nHost: localhost\r\n\r\n" % n for n in (1, 2)))
    server = proxy.accept()
    for path in ("/1", "/2"):
        assert server.head()[0].split()[1] == path
        server.respond(200, body=path.encode())
        assert client.answer() == (200, path.encode())


def test_a_chunked_request_is_passed_on_as_it_comes(proxy):
    client = proxy.connect()
    client.request("POST /", CHUNKED, "Expect: 100-continue")
    assert client.head() == ["HTTP/1.1 100 Continue"]
    client.send(chunk(PING[:9]))
    server = proxy.accept()
    assert (server.head()[2:], server.chunk()) == ([CHUNKED], PING[:9])
    client.send(chunk(PING[9:]) + chunk(b""))
    assert (server.chunk(), server.chunk()) == (PING[9:], b"")
    server.send(b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.0 200 OK\r\n\r\n" + PONG)
    server.close()
    assert client.message() == (["HTTP/1.1 200 OK", CHUNKED], PONG)
    assert [record.get("frame", {}).get("id") for record in proxy.stop()[0]] == [
        None, 1, None, 1, None]


def test_large_bodies_pass_unchanged(proxy):
    data = os.urandom(5 * MIB)
    client = proxy.connect()
    threading.Thread(target=client.request, kwargs={"body": data}).start()
    server = proxy.accept()
    is_same = server.message()[1] == data
    threading.Thread(target=server.respond, kwargs={"body": data}).start()
    is_same &= client.message()[1] == data
    assert is_same


def test_an_answer_before_the_end_of_the_request_reaches_the_client(proxy):
    client = proxy.connect()
    sender = threading.Thread(target=client.request, kwargs={"body": b"x" * (16 * MIB)})
    sender.start()
    server = proxy.accept()
    server.head()
    server.respond(413, body=b"too large")
    assert client.answer() == (413, b"too large")
    sender.join()


def test_a_server_that_accepts_early_still_gets_the_whole_request(proxy):
    client = proxy.connect()
    threading.Thread(target=client.request, kwargs={"body": b"x" * (8 * MIB)}).start()
    server = proxy.accept()
    server.head()
    server.respond(202, body=b"")
    for _ in range(128):
        time.sleep(0.001)  # so that the last piece has to wait
        assert len(server.file.read(MIB // 16)) == MIB // 16
    assert client.answer() == (202, b"")


@needs_plain_build
@pytest.mark.parametrize("size, status", [(MIB, 200), (17 * MIB, 502)])
def test_the_limit_on_a_response_before_the_end_of_the_request(proxy, size, status):
    client = proxy.connect()
    threading.Thread(target=client.request, kwargs={"body": b"x" * (24 * MIB)}).start()
    server = proxy.accept()
    server.head()
    with contextlib.suppress(ConnectionError):
        server.respond(200, body=b"y" * size)
        server.file.read(24 * MIB)
    assert client.answer()[0] == status


# ---- Streams.

def test_each_piece_of_a_stream_arrives_before_the_next_is_sent(proxy):
    client, server = proxy.open_stream()
    for piece in (b": ping\n\n", b"data: {", b"}\n", b"\n"):
        server.send(chunk(piece))
        assert client.chunk() == piece
    server.send(chunk(b""))
    assert client.chunk() == b""
    assert ending(proxy.stop()[0]) == {}


def test_many_streams_are_open_at_once(proxy):
    streams = [proxy.open_stream() for _ in range(200)]
    for number, (client, server) in reversed(list(enumerate(streams))):
        server.send(chunk(b"data: %d\n\n" % number))
        assert client.chunk() == b"data: %d\n\n" % number
    exchanges = proxy.stop()
    assert [records[2]["frame"] for records in exchanges] == list(range(200))
    assert [ending(records) for records in exchanges] == [{"by": "recorder"}] * 200


@needs_linux
@needs_plain_build
@pytest.mark.parametrize("slow_side", ["client", "server"])
def test_a_slow_reader_holds_up_its_sender_and_nobody_else(proxy, slow_side):
    huge = f"Content-Length: {1 << 40}"
    if slow_side == "client":
        _, sender = proxy.ask("GET /")
        sender.respond(200, huge)
    else:
        sender = proxy.connect()
        sender.request("POST /", huge)
    before = peak_memory(proxy.process.pid)
    taken = fill(sender.socket)
    if slow_side == "server":
        proxy.accept()
    assert taken < 64 * MIB  # what the kernel's buffers hold
    assert peak_memory(proxy.process.pid) - before < taken + 2 * MIB  # the journal, at the worst
    client, server = proxy.ask(body=PING)
    server.respond(200, body=PONG)
    assert client.answer() == (200, PONG)


# ---- Ends.

@pytest.mark.parametrize("moment",
                         ["in the request", "before the head", "in a body", "in a stream"])
def test_a_client_that_leaves_ends_its_request(proxy, moment):
    if moment == "in the request":
        client = proxy.connect()
        client.request("POST /", CHUNKED)
        client.send(chunk(b"{"))
        server = proxy.accept()
        assert server.head() and server.chunk()
    elif moment == "in a stream":
        client, server = proxy.open_stream()
    else:
        client, server = proxy.ask(body=PING)
    if moment == "in a body":
        server.respond(200, JSON, CHUNKED)
        assert client.head()
    client.close()
    assert server.is_closed()
    wait_until(lambda: b'"finish"' in Trace(proxy.path).text)
    assert ending(proxy.stop()[0]) == {"by": "client"}


def test_a_client_that_only_stops_sending_gets_its_answer(proxy):
    client, server = proxy.ask(body=PING)
    client.socket.shutdown(socket.SHUT_WR)
    time.sleep(0.1)  # for the proxy to see that
    server.respond(200, body=PONG)
    assert client.file.read() == b"HTTP/1.1 200 OK\r\nContent-Length: 36\r\n\r\n" + PONG


@pytest.mark.parametrize("framing, sent",
                         [(CHUNKED, chunk(b'{"a"')), ("Content-Length: 9", b'{"a"')])
def test_a_response_that_breaks_off_does_not_look_whole(proxy, framing, sent):
    client, server = proxy.ask("GET /")
    server.respond(200, JSON, framing)
    server.send(sent)
    server.close()
    assert framing in client.head() and client.file.read() == sent
    [records] = proxy.stop()
    assert ending(records) == {"by": "backend"}
    assert records[-2] == {"direction": "backend", "event": "omitted", "cause": "cut"}


def test_a_server_that_is_down_gives_502_and_one_message(proxy):
    port = proxy.listener.getsockname()[1]
    proxy.listener.shutdown(socket.SHUT_RD)  # it stops listening, and keeps its port
    client = proxy.connect()
    for _ in range(2):
        client.request(body=PING)
        status, text = client.answer()
        assert status == 502 and f"connect to 127.0.0.1 port {port}" in text.decode()
    for request, body, finish in proxy.stop():
        assert body["frame"]["method"] == "ping" and "connect to 127.0.0.1" in finish["detail"]
        assert ending([finish]) == {"by": "backend", "status": 502}
    assert proxy.stderr.count("magitap: error: no answer from http://127.0.0.1:") == 1


@pytest.mark.parametrize("reply", [
    b"", b"SSH-2.0\r\n", b"HTTP/1.1 200 OK\r\nX: " + b"x" * 33000 + b"\r\n",
    b"HTTP/1.1 101 X\r\nUpgrade: y\r\n\r\nz"], ids=["nothing", "no HTTP", "huge head", "upgrade"])
@pytest.mark.parametrize("start, body", [("POST /", PING), ("DELETE /", None)])
def test_a_request_without_an_answer_is_never_sent_twice(proxy, start, body, reply):
    client, server = proxy.ask("GET /")
    server.respond(204)
    assert client.head()
    client.request(start, body=body)
    assert server.message()[0]
    server.send(reply)
    server.close()
    assert client.answer()[0] == 502
    proxy.listener.settimeout(0)
    with contextlib.suppress(BlockingIOError):
        assert proxy.accept().is_closed()


def test_a_killed_proxy_leaves_all_that_it_passed_on(proxy):
    client, server = proxy.open_stream()
    server.send(chunk(b"data: 1\n\n"))
    assert client.chunk()
    proxy.process.kill()
    wait_until(lambda: Trace(proxy.path).is_whole)
    trace = Trace(proxy.path)
    [records] = exchanges_of(trace)
    assert (records[2]["frame"], ending(records)) == (1, {"by": "recorder"})
    assert trace.ending == {"event": "killed"}


def test_traffic_goes_on_when_the_disk_is_full():
    with proxy_for("/dev/full") as proxy:
        client, server = proxy.open_stream()
        assert b"No space left" in proxy.process.stderr.readline()
        server.send(chunk(b"data: 1\n\n"))
        assert client.chunk() == b"data: 1\n\n"


# ---- TLS, and where requests can go.

@pytest.mark.parametrize("by_flag", [True, False])
def test_tls_with_a_trusted_certificate(trace, certificate, by_flag):
    flags = ["--cacert", certificate[0]] if by_flag else []
    environment = {**os.environ, "SSL_CERT_FILE": "absent" if by_flag else str(certificate[0])}
    with proxy_for(trace, *flags, tls=tls_context(*certificate), env=environment) as proxy:
        client = proxy.connect()
        for _ in range(2):
            client.request(body=PING)
            server = proxy.accept()
            assert server.message()[1] == PING
            server.respond(200, body=PONG)
            assert client.answer() == (200, PONG)
            # The server ends the idle connection in good order, so the next needs a new one.
            server.socket.setblocking(False)
            with contextlib.suppress(ssl.SSLWantReadError):
                server.socket.unwrap()
            server.close()


@pytest.mark.parametrize("is_trusted, host, cause", [
    (False, "127.0.0.1", "self-signed certificate"), (True, "localhost", "subject name")])
def test_a_bad_certificate_gives_502(trace, certificate, is_trusted, host, cause):
    flags = ["--cacert", certificate[0]] if is_trusted else []
    with proxy_for(trace, *flags, tls=tls_context(*certificate), host=host) as proxy:
        client = proxy.connect()
        client.request(body=PING)
        with contextlib.suppress(OSError):
            assert proxy.accept().is_closed()
        assert client.answer()[0] == 502
        assert cause in proxy.stop()[0][-1]["detail"]


@pytest.mark.parametrize("host, is_own", [
    ("127.0.0.1:1", True), ("LOCALHOST", True), ("[::1]:80", True), ("rebound.example:80", False),
    ("localhost.example", False), ("localhost:1@a.example", False), ("127.0.0.2", False)])
def test_the_server_sees_a_foreign_host(proxy, host, is_own):
    _, server = proxy.ask("GET /", host=host)
    expected = f"127.0.0.1:{proxy.listener.getsockname()[1]}" if is_own else host
    assert server.asked[0][1:] == [f"Host: {expected}"]


@pytest.mark.parametrize("start, header, host, status", [
    ("GET /", "A: b", "rebound.example", 403),
    ("GET http://localhost:1/", "A: b", "localhost", 400),
    ("CONNECT localhost:1", "A: b", "localhost", 400), ("GET /", "A: b\rC: d", "localhost", 400),
    ("GET /", "Host: other", "localhost", 400), ("GET /", "Content-Length : 0", "localhost", 400)])
def test_what_is_not_safe_to_pass_on_is_refused(trace, certificate, start, header, host, status):
    with proxy_for(trace, tls=tls_context(*certificate)) as proxy:
        client = proxy.connect()
        client.request(start, header, host=host)
        assert client.answer()[0] == status
        assert not proxy.has_new_connection()
        assert ending(proxy.stop()[0]) == {"by": "recorder", "status": status}


def test_a_proxy_in_the_environment_is_not_used(trace):
    with socket.create_server(("127.0.0.1", 0)) as other:
        url = f"http://127.0.0.1:{other.getsockname()[1]}"
        with proxy_for(trace, env={"http_proxy": url, "ALL_PROXY": url}) as proxy:
            assert proxy.ask("GET /")[1].asked[0][0] == "GET / HTTP/1.1"


@pytest.mark.parametrize("size, status", [(30000, 204), (70000, 431)])
def test_the_limit_on_a_requests_head(proxy, size, status):
    client = proxy.connect()
    client.request("GET /", "X: " + "x" * size)
    if status == 204:
        server = proxy.accept()
        server.respond(204, server.head()[-1])
    assert client.answer()[0] == status


# ---- Starting.

@pytest.mark.parametrize("arguments, message", [
    ("--connect https://127.0.0.1:1/mcp?key=hush", "give https://127.0.0.1:1, and keep the path"),
    ("--connect https://me:hush@127.0.0.1:1", "no user or password"),
    ("--connect tcp://127.0.0.1:1", "HTTP needs"),
    ("--connect http://127.0.0.1:1 --listen https://:0", "HTTP needs"),
    ("--connect http://127.0.0.1:1 --connector backend", "do not apply"),
    ("--connect http://127.0.0.1:1 --cacert a.pem", "--cacert is for"),
    ("--connect https://127.0.0.1:1 --cacert a.pem", "cannot read the certificates in a.pem"),
])
def test_start_is_refused(tmp_path, arguments, message):
    done = run(MAGITAP, "--listen", "http://:0", *arguments.split(), cwd=tmp_path)
    assert done.returncode == 125 and message in done.stderr.decode()
    assert b"hush" not in done.stderr and not os.listdir(tmp_path)


def test_magitap_alone_says_what_it_lacks(tmp_path):
    done = run(shutil.copy(MAGITAP, tmp_path), "--listen", "http://:0", "--connect", "http://:1")
    assert done.returncode == 125 and b"libcurl and libmicrohttpd" in done.stderr


@needs_linux
def test_magitap_itself_loads_no_library_for_http():
    libraries = run("ldd", MAGITAP).stdout.decode()
    assert "libzstd" in libraries and "curl" not in libraries and "microhttpd" not in libraries
