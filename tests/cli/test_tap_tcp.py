"""magitap on TCP, alone and mixed with Unix sockets. test_tap_sockets.py has what they share."""
import contextlib
import os
import socket
import threading

import pytest

from harness import MAGITAP, lint, rules_of, run
from tapping import (FRAMINGS, MIB, PATIENCE, listening_port, read_exactly, started, stop,
                     wait_until, whole_trace)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def serve(kind):
    """A listening socket, and how --connect names it."""
    if kind == "unix":
        server, name = socket.create_server("host.sock", family=socket.AF_UNIX), "host.sock"
    else:
        server = socket.create_server(("127.0.0.1", 0))
        name = f"tcp://localhost:{server.getsockname()[1]}"
    server.settimeout(PATIENCE)
    return server, name


@contextlib.contextmanager
def joined(near="tcp", far="tcp"):
    """The two ends of one connection through a tap."""
    server, name = serve(far)
    listen = "tap.sock" if near == "unix" else "tcp://:0"
    with server, started([MAGITAP, "--listen", listen, "--connect", name]) as process:
        address = listen if near == "unix" else ("127.0.0.1", listening_port(process))
        with socket.socket(socket.AF_UNIX if near == "unix" else socket.AF_INET) as client:
            wait_until(lambda: client.connect_ex(address) == 0)
            with server.accept()[0] as backend:
                yield client, backend
        assert stop(process) == b""


@pytest.mark.parametrize("near, far", [("tcp", "tcp"), ("tcp", "unix"), ("unix", "tcp")])
def test_a_conversation_with_a_half_close(near, far):
    request = FRAMINGS["content-length"](b'{"jsonrpc":"2.0","id":1,"method":"sum"}')
    reply = FRAMINGS["content-length"](b'{"jsonrpc":"2.0","id":1,"result":3}')
    with joined(near, far) as (client, backend):
        client.sendall(request)
        client.shutdown(socket.SHUT_WR)
        assert read_exactly(backend, MIB) == request
        backend.sendall(reply)
        backend.close()
        assert read_exactly(client, MIB) == reply
    trace = whole_trace("trace.zst")
    assert (trace.stream("client"), trace.stream("backend")) == (request, reply)
    assert trace.records[0]["program"] == ("tcp" if far == "tcp" else "host.sock")
    assert rules_of(lint("trace.zst", "--protocol", "jsonrpc")) == []


def test_the_last_bytes_of_a_large_transfer_arrive():
    data = os.urandom(8 * MIB)
    with joined() as (client, backend):
        sender = threading.Thread(target=lambda: (backend.sendall(data), backend.close()))
        sender.start()
        is_same = read_exactly(client, 9 * MIB) == data
        sender.join()
    assert is_same and whole_trace("trace.zst").holds("backend", data)


def test_a_sender_learns_that_its_receiver_has_gone():
    with joined() as (client, backend):
        backend.close()
        client.settimeout(PATIENCE)
        with pytest.raises(ConnectionError):
            while True:
                client.sendall(b"anyone?\n" * 1000)


def test_a_refusal_is_reported():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        name = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with started([MAGITAP, "--listen", "tcp://:0", "--connect", name]) as process:
            with socket.create_connection(("127.0.0.1", listening_port(process))) as client:
                assert client.recv(1) == b""
            assert f"cannot connect to {name}: Connection refused" in stop(process).decode()


def test_a_bare_host_and_port_is_a_path_and_draws_a_warning():
    with started([MAGITAP, "--listen", "127.0.0.1:18433", "--connect", "./a:1"]) as process:
        wait_until(lambda: os.path.exists("127.0.0.1:18433"))
        assert stop(process) == (b"magitap: warning: --listen 127.0.0.1:18433 names a Unix socket;"
                                 b" for TCP, write tcp://127.0.0.1:18433\n")


@pytest.mark.parametrize("listen, connect, message", [
    ("tcp://127.0.0.1", "a", "--listen needs tcp://HOST:PORT"),
    ("tcp://127.0.0.1:65536", "a", "--listen needs tcp://HOST:PORT"),
    ("tcp://::1:80", "a", "IPv6 in brackets"),
    ("a", "tcp://127.0.0.1:1/path", "--connect needs tcp://HOST:PORT"),
    ("ws://127.0.0.1:1", "a", "but not ws://"),
    ("tcp://127.0.0.1:{taken}", "a", "another program is listening there"),
    ("tcp://127.0.0.1:{free}", "tcp://localhost:{free}", "name the same socket"),
])
def test_start_is_refused(listen, connect, message):
    with socket.create_server(("127.0.0.1", 0)) as taken, socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        ports = {"taken": taken.getsockname()[1], "free": reserved.getsockname()[1]}
        done = run(MAGITAP, "--listen", listen.format(**ports),
                   "--connect", connect.format(**ports))
    assert done.returncode == 125 and message in done.stderr.decode()
    assert os.listdir() == []
