"""What the tests of the HTTP proxy share. A test plays both the client and the server, on plain
sockets, so that it decides each byte and each moment."""
import contextlib
import socket
import ssl

import pytest

from harness import BUILD, MAGITAP, run
from tapping import PATIENCE, listening_port, started, stop, whole_trace

needs_http = pytest.mark.skipif(not (BUILD / "magitap-http").exists(), reason="built without HTTP")

JSON = "Content-Type: application/json"
STREAM = "Content-Type: text/event-stream"
CHUNKED = "Transfer-Encoding: chunked"


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


class Peer:
    """One end of an HTTP connection."""

    def __init__(self, end):
        end.settimeout(PATIENCE)
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket, self.file, self.send = end, end.makefile("rb"), end.sendall

    def close(self):
        self.file.close()
        self.socket.close()

    def send_message(self, first, headers, body):
        length = [] if body is None else [f"Content-Length: {len(body)}"]
        self.send("\r\n".join([first, *headers, *length, "", ""]).encode() + (body or b""))

    def request(self, start="POST /mcp", *headers, body=None, host="localhost"):
        self.send_message(f"{start} HTTP/1.1", [f"Host: {host}", *headers], body)

    def respond(self, status=200, *headers, body=None):
        self.send_message(f"HTTP/1.1 {status} X", headers, body)

    def head(self):
        """The first line and the headers."""
        lines = []
        while line := self.file.readline().strip():
            lines.append(line.decode())
        return lines

    def chunk(self):
        size = int(self.file.readline(), 16)
        return self.file.read(size + 2)[:-2]

    def message(self):
        head = self.head()
        if CHUNKED in head:
            return head, b"".join(iter(self.chunk, b""))
        sizes = [int(line.split()[1]) for line in head if line.startswith("Content-Length:")]
        return head, self.file.read(sizes[0]) if sizes else b""

    def answer(self):
        """A response's status and body."""
        head, body = self.message()
        return int(head[0].split()[1]), body

    def is_closed(self):
        with contextlib.suppress(ConnectionError):
            return self.file.read(1) == b""
        return True


class Proxy:
    def __init__(self, process, listener, trace, tls, stack):
        self.process, self.listener, self.path, self.tls, self.stack = (
            process, listener, trace, tls, stack)
        self.port = listening_port(process)

    def kept(self, end):
        return self.stack.enter_context(contextlib.closing(Peer(end)))

    def connect(self):
        return self.kept(socket.create_connection(("127.0.0.1", self.port)))

    def accept(self):
        end = self.listener.accept()[0]
        return self.kept(self.tls.wrap_socket(end, server_side=True) if self.tls else end)

    def ask(self, *request, **options):
        """Both ends of a new connection, on which the server has read this request."""
        client = self.connect()
        client.request(*request, **options)
        server = self.accept()
        server.asked = server.message()
        return client, server

    def open_stream(self, *headers):
        client, server = self.ask("GET /mcp")
        server.respond(200, STREAM, CHUNKED, *headers)
        assert STREAM in client.head()
        return client, server

    def has_new_connection(self):
        self.listener.setblocking(False)
        with contextlib.suppress(BlockingIOError), self.listener.accept()[0]:
            return True
        return False

    def stop(self):
        """Returns the records of each exchange, without their times and numbers."""
        self.stderr = stop(self.process).decode()
        self.trace = whole_trace(self.path)
        return exchanges_of(self.trace)


def exchanges_of(trace):
    found = {}
    for record in trace.records:
        if "exchange" in record:
            found.setdefault(record["exchange"], []).append(
                {name: value for name, value in record.items() if name not in ("t", "exchange")})
    return list(found.values())


@contextlib.contextmanager
def proxy_for(trace, *flags, tls=None, host="127.0.0.1", **options):
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=256))
        listener.settimeout(PATIENCE)
        upstream = f"{'https' if tls else 'http'}://{host}:{listener.getsockname()[1]}"
        command = [MAGITAP, "-o", trace, *flags, "--listen", "http://:0", "--connect", upstream]
        yield Proxy(stack.enter_context(started(command, **options)), listener, trace, tls, stack)


def make_certificate(folder):
    """A new self-signed certificate for 127.0.0.1, and its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    done = run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
               "-nodes", "-days", "1", "-subj", "/CN=test", "-addext",
               "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate)
    assert done.returncode == 0, done.stderr
    return certificate, key


def tls_context(certificate, key):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context
