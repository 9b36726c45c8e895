"""magitap between a stand-in host and its workers, which exchange length-prefixed frames."""
import contextlib
import json
import os
import resource
import signal
import socket
import stat
import struct
import threading

import pytest

from harness import MAGITAP, lint, rules_of, run
from tapping import (FRAMINGS, PATIENCE, Trace, finish, needs_linux, read_exactly, started,
                     stop, wait_until, whole_trace)

ROUTE = ["--listen", "tap.sock", "--connect", "host.sock"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """A socket's path must be short."""
    monkeypatch.chdir(tmp_path)


def listen(path):
    listener = socket.socket(socket.AF_UNIX)
    listener.settimeout(PATIENCE)
    listener.bind(path)
    listener.listen(64)
    return listener


@pytest.fixture
def host(in_scratch_folder):
    with listen("host.sock") as listener:
        yield listener


def connect(path="tap.sock"):
    """Waits for a listener, which is there a moment after its file."""
    end = socket.socket(socket.AF_UNIX)
    wait_until(lambda: end.connect_ex(path) == 0)
    return end


@contextlib.contextmanager
def joined(host, path="tap.sock"):
    """A worker's end of a new connection, and the host's."""
    with connect(path) as worker, host.accept()[0] as served:
        yield worker, served


def proxy(*flags, **options):
    return started([MAGITAP, *(flags or ("-o", "traces/")), *ROUTE], **options)


def send(end, **message):
    envelope = {"version": 1, "session_id": "s1", "generation": "g1", "message": message}
    frame = FRAMINGS["u32be"](json.dumps(envelope).encode())
    end.sendall(frame)
    return frame


def receive(end):
    [size] = struct.unpack(">I", read_exactly(end, 4))
    return json.loads(read_exactly(end, size))["message"]


def traces(tmp_path):
    return [whole_trace(path) for path in sorted((tmp_path / "traces").iterdir())]


@pytest.mark.parametrize("flags", [[], ["--redact"]])
def test_worker_and_host_converse_and_the_trace_is_clean(host, flags):
    token = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
    outcome = {"kind": "cell", "status": "ok", "output": [], "truncated_bytes": 0, "error": None}
    with proxy("--connector", "backend", *flags) as process:
        with joined(host) as (worker, served):
            said = send(worker, kind="hello", token=token, role="r", revision=None, slots=[])
            assert receive(served)["token"] == token
            told = send(served, kind="execute", id="c1", code="pass", purpose="eval")
            said += send(worker, kind="completed", id=receive(worker)["id"], outcome=outcome)
            assert receive(served)["id"] == "c1"
            told += send(served, kind="shutdown")
            assert receive(worker) == {"kind": "shutdown"}
        wait_until(lambda: Trace("trace.zst").is_whole)
        assert stop(process) == b""
    trace = whole_trace("trace.zst")
    assert trace.ending == {"event": "close"} and trace.records[0]["program"] == "host.sock"
    assert {event["event"] for event in trace.events} == {"eof", "close"}
    assert [record.get("framing") for record in trace.records[1:5]] == ["u32be"] * 4
    assert trace.stream("client") == told and len(trace.stream("backend")) == len(said)
    assert token.encode() not in trace.text if flags else trace.stream("backend") == said
    report = lint("trace.zst")
    assert (report["protocol"], report["end"], rules_of(report)) == ("klbr", "whole", [])


@pytest.mark.parametrize("output", ["traces/", "traces/t.zst"])
def test_connections_at_once_have_a_trace_each(host, tmp_path, output):
    os.mkdir("traces")
    with proxy("-o", output) as process:
        with contextlib.ExitStack() as stack:
            pairs = [stack.enter_context(joined(host)) for _ in range(8)]
            sent = [send(worker, number=number) for number, (worker, _) in enumerate(pairs)]
            for number, (worker, served) in reversed(list(enumerate(pairs))):
                send(served, **receive(served))
                assert receive(worker) == {"number": number}
        assert stop(process) == b""
    assert sorted((t.stream("client"), t.stream("backend")) for t in traces(tmp_path)) == [
        (frame, frame) for frame in sent]


@pytest.mark.parametrize("first", ["client", "backend"])
def test_half_close_is_passed_on(host, tmp_path, first):
    def talk(path):
        with joined(host, path) as ends:
            closer, other = ends if first == "client" else reversed(ends)
            closer.sendall(b"last")
            closer.shutdown(socket.SHUT_WR)
            heard = read_exactly(other, 99)
            other.sendall(b"reply")
            other.shutdown(socket.SHUT_WR)
            return heard, read_exactly(closer, 99)

    with proxy() as process:
        assert talk("host.sock") == talk("tap.sock") == (b"last", b"reply")
        stop(process)
    [trace] = traces(tmp_path)
    assert len(trace.named("eof")) == 2 and trace.named("eof")[0]["direction"] == first


def test_all_that_was_sent_before_a_close_arrives(host, tmp_path):
    data = bytes(range(256)) * 8000

    def send_and_leave(worker):
        worker.sendall(data)
        worker.close()

    with proxy() as process, joined(host) as (worker, served):
        threading.Thread(target=send_and_leave, args=(worker,), daemon=True).start()
        assert read_exactly(served, len(data) + 1) == data
        with pytest.raises((BrokenPipeError, ConnectionResetError)):
            while True:
                served.sendall(b"anyone there?")
        assert stop(process) == b""
    assert traces(tmp_path)[0].holds("client", data)


def test_blocked_connection_holds_up_neither_another_nor_the_exit(host, tmp_path):
    with proxy() as process, joined(host) as (flooding, _), joined(host) as (worker, served):
        flooding.settimeout(0.3)
        with pytest.raises(TimeoutError):
            while True:
                flooding.sendall(bytes(65536))
        send(worker, kind="hello")
        assert receive(served) == {"kind": "hello"}
        stop(process)
    assert len(traces(tmp_path)) == 2


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_socket_is_private_and_removed_at_exit(host, tmp_path, number):
    def setup():
        signal.signal(number, signal.SIG_DFL)

    with proxy(umask=0, preexec_fn=setup) as process, joined(host) as (worker, served):
        frame = send(worker, kind="hello")
        receive(served)
        assert stat.S_IMODE(os.stat("tap.sock").st_mode) == 0o600
        process.send_signal(number)
        assert finish(process) == (-number, b"", b"")
        assert worker.recv(1) == served.recv(1) == b""
    assert not os.path.exists("tap.sock")
    [trace] = traces(tmp_path)
    assert trace.stream("client") == frame
    assert trace.events == [{"event": "signal", "signal": number}, {"event": "close"}]


@pytest.mark.parametrize("is_stale, cause", [(True, b"Connection refused"), (False, b"No such")])
def test_refusal_is_reported_and_the_tap_goes_on(tmp_path, is_stale, cause):
    if is_stale:
        listen("host.sock").close()
    with proxy() as process:
        with connect() as worker:
            assert worker.recv(1) == b""
        assert process.stderr.readline().startswith(
            b"magitap: error: cannot connect to host.sock: " + cause)
        (tmp_path / "host.sock").unlink(missing_ok=True)
        with listen("host.sock") as host, joined(host) as (worker, served):
            send(worker, kind="hello")
            assert receive(served) == {"kind": "hello"}
        assert stop(process) == b""
    assert len(traces(tmp_path)) == 1


def test_traffic_goes_on_when_a_trace_cannot_be_created(host):
    with proxy() as process:
        wait_until(lambda: os.path.exists("tap.sock"))
        os.rmdir("traces")
        open("traces", "w").close()
        with joined(host) as (worker, served):
            send(worker, kind="hello")
            assert receive(served) == {"kind": "hello"}
        assert b"cannot create traces/" in stop(process)


@needs_linux
def test_finished_connections_leave_nothing_behind(host):
    def holdings():
        return [len(os.listdir(f"/proc/{process.pid}/{kind}")) for kind in ("fd", "task")]

    with proxy() as process, joined(host) as (worker, served):
        for sender, receiver in (worker, served), (served, worker):
            send(sender)
            receive(receiver)
        wait_until(lambda: any(os.path.getsize(file) for file in os.scandir("traces")))
        before = holdings()
        for _ in range(30):
            with joined(host):
                pass
        wait_until(lambda: holdings() == before)
        assert stop(process) == b""


def test_sigkill_completes_every_open_trace(host, tmp_path):
    with proxy() as process, contextlib.ExitStack() as stack:
        pairs = [stack.enter_context(joined(host)) for _ in range(8)]
        sent = [send(worker, number=number) for number, (worker, _) in enumerate(pairs)]
        for _, served in pairs:
            receive(served)
        os.killpg(process.pid, signal.SIGKILL)
        assert all(end.recv(1) == b"" for pair in pairs for end in pair)
    wait_until(lambda: all(Trace(path).is_whole for path in (tmp_path / "traces").iterdir()))
    assert sorted(trace.stream("client") for trace in traces(tmp_path)) == sent
    assert all(trace.events == [{"event": "killed"}] for trace in traces(tmp_path))


def test_soft_descriptor_limit_does_not_limit_connections(host, tmp_path):
    def setup():
        resource.setrlimit(resource.RLIMIT_NOFILE, (16, 256))

    with proxy(preexec_fn=setup) as process:
        with contextlib.ExitStack() as stack:
            for worker, served in [stack.enter_context(joined(host)) for _ in range(20)]:
                send(worker, kind="hello")
                assert receive(served) == {"kind": "hello"}
        assert stop(process) == b""
    assert len(traces(tmp_path)) == 20


def test_stale_socket_is_replaced(host):
    listen("tap.sock").close()
    with proxy() as process, joined(host):
        assert stop(process) == b""


@pytest.mark.parametrize("arguments, message", [
    ("--listen host.sock --connect b", "another program is listening"),
    ("--listen file --connect host.sock", "not a socket"),
    ("--listen a --connect ./a", "the same socket"),
    ("--listen missing/a --connect host.sock", "cannot listen on missing/a"),
    (f"--listen {'a' * 200} --connect host.sock", "too long"),
    (f"--listen a --connect {'b' * 200}", "too long"),
    ("-o missing/t.zst --listen a --connect host.sock", "cannot create missing/t.zst"),
])
def test_start_is_refused(host, tmp_path, arguments, message):
    (tmp_path / "file").touch()
    done = run(MAGITAP, *arguments.split())
    assert done.returncode == 125 and message in done.stderr.decode()
    assert sorted(os.listdir()) == ["file", "host.sock"]
    host.setblocking(False)
    with pytest.raises(BlockingIOError):
        host.accept()
