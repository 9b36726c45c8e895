"""magitap passes bytes, ends of file and exits on as if it were not there."""
import fcntl
import json
import os
import pty
import random
import resource
import shutil
import signal
import socket
import threading
import time
import tty
from subprocess import STDOUT

import pytest

from harness import MAGITRACE, run
from tapping import (FRAMINGS, MIB, PATIENCE, Trace, both_ways, fill, finish, needs_linux,
                     needs_plain_build, peak_memory, python, read_exactly, sending, shell,
                     started, tap, wait_until, whole_trace)

ODD_BYTES = {
    "nothing": b"",
    "nul": b'\0{"a":1}\n\0\0\0',
    "ff": b'{"a":"\xff"}\n\xff\xfe',
    "crlf": b'{"a":1}\r\n\r\n',
    "bom": b'\xef\xbb\xbf{"a":1}\n',
    "half-a-character": b'{"a":"\xe2\x82',
    "random": random.Random(1).randbytes(300_000),
}


def cat(trace, direction):
    done = run(MAGITRACE, "cat", "--direction", direction, trace)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("name", ODD_BYTES)
def test_bytes_pass_unchanged_and_apart(trace, name):
    data = ODD_BYTES[name]
    backend = python("data = sys.stdin.buffer.read()\n"
                     "sys.stdout.buffer.write(data)\n"
                     "sys.stderr.buffer.write(data[::-1])")
    assert both_ways(trace, sending(data), backend) == (0, data, data[::-1])
    recorded = whole_trace(trace)
    for direction, sent in (("client", data), ("backend", data), ("stderr", data[::-1])):
        assert recorded.stream(direction) == sent
        assert cat(trace, direction) == sent


def test_line_of_64_mib(trace):
    line = b'{"a":"' + b"x" * (64 * MIB) + b'"}\n'
    both_ways(trace, sending(line), ["cat"])
    is_same = cat(trace, "client") == line and cat(trace, "backend") == line
    assert is_same


def test_forwarding_never_waits_for_a_newline(trace):
    text = '{"a":"€"}'.encode()

    def byte_by_byte(process):
        for byte in text:
            process.stdin.write(bytes([byte]))
            assert process.stdout.read(1) == bytes([byte])
        return finish(process)

    assert both_ways(trace, byte_by_byte, ["cat"]) == (0, b"", b"")
    assert whole_trace(trace).stream("backend") == text


def assert_echoes_follow(recorded):
    """No echo is whole before the line that it echoes."""
    lines = {"client": 0, "backend": 0}
    for record in recorded.records[1:]:
        if "event" not in record:
            lines[record["direction"]] += 1 if "frame" in record else record["text"].count("\n")
            assert lines["backend"] <= lines["client"]


def test_no_reply_is_ahead_of_its_request(trace):
    def ping(process):
        for number in range(2000):
            line = b'{"id":%d}\n' % number
            process.stdin.write(line)
            assert read_exactly(process.stdout, len(line)) == line
        return finish(process)

    both_ways(trace, ping, ["cat"])
    sides = [record["direction"] for record in whole_trace(trace).records if "frame" in record]
    assert sides == ["client", "backend"] * 2000


def test_burst_is_kept_whole_and_in_order(trace):
    burst = b"".join(b'{"id":%d,"method":"ping"}\n' % number for number in range(100_000))
    both_ways(trace, sending(burst), ["cat"])
    recorded = whole_trace(trace)
    assert recorded.holds("client", burst) and recorded.holds("backend", burst)
    assert_echoes_follow(recorded)


def test_sockets_as_descriptors(trace):
    def talk(command):
        ours, theirs = zip(*(socket.socketpair() for _ in range(3)))
        with started(command, stdin=theirs[0], stdout=theirs[1], stderr=theirs[2]) as process:
            for end in theirs:
                end.close()
            with ours[0], ours[1], ours[2]:
                ours[0].sendall(b"hello\n")
                ours[0].shutdown(socket.SHUT_WR)
                return read_exactly(ours[1], 99), read_exactly(ours[2], 99), process.wait(PATIENCE)

    backend = shell("cat; echo oh >&2")
    assert talk(backend) == talk(tap(trace) + backend) == (b"hello\n", b"oh\n", 0)


def test_files_as_descriptors(trace, tmp_path):
    (tmp_path / "in").write_bytes(b"hello\n")
    redirect = ["sh", "-c", '"$@" <in >>out 2>>err', "sh"]
    for prefix in ([], tap(trace)):
        assert run(*redirect, *prefix, *shell("cat; echo oh >&2"), cwd=tmp_path).returncode == 0
    assert (tmp_path / "out").read_bytes() == b"hello\n" * 2
    assert (tmp_path / "err").read_bytes() == b"oh\n" * 2


def test_terminal_as_descriptors(trace):
    def talk(command):
        ours, theirs = (os.fdopen(fd, "r+b", 0) for fd in pty.openpty())
        with ours, theirs:
            tty.setraw(theirs)
            with started(command, stdin=theirs, stdout=theirs) as process:
                ours.write(b"hello")
                return read_exactly(ours, 5), finish(process)

    backend = shell("head -c 5")
    assert talk(backend) == talk(tap(trace) + backend) == (b"hello", (0, None, b""))


def test_non_blocking_descriptors_work_and_stay_so(trace):
    data = b"0123456789" * 100_000
    (its_input, to_it), (from_it, its_output) = (
        [os.fdopen(fd, mode, 0) for fd, mode in zip(os.pipe(), ("rb", "wb"))] for _ in range(2))
    with its_input, to_it, from_it, its_output:
        for end in (its_input, its_output):
            os.set_blocking(end.fileno(), False)
        flags = [fcntl.fcntl(end, fcntl.F_GETFL) for end in (its_input, its_output)]
        with started(tap(trace) + ["cat"], stdin=its_input, stdout=its_output) as process:
            threading.Thread(target=to_it.write, args=(data,), daemon=True).start()
            assert read_exactly(from_it, len(data)) == data
            assert [fcntl.fcntl(end, fcntl.F_GETFL) for end in (its_input, its_output)] == flags
            to_it.close()
            assert finish(process) == (0, None, b"")
        assert [fcntl.fcntl(end, fcntl.F_GETFL) for end in (its_input, its_output)] == flags


@pytest.mark.parametrize("closed", [(0,), (1,), (2,), (0, 1, 2)])
def test_closed_descriptor_acts_as_dev_null(trace, closed):
    def outcome(redirection, prefix):
        script = 'exec "$@" ' + " ".join(f"{fd}{redirection}" for fd in closed)
        done = run("sh", "-c", script, "sh", *prefix, *shell("cat; echo out; echo err >&2"),
                   stdin=b"in\n")
        return done.returncode, done.stdout, done.stderr

    assert outcome("<>/dev/null", []) == outcome(">&-", tap(trace))
    assert whole_trace(trace).stream("stderr") == b"err\n"


def test_backend_gets_three_pipes_and_only_the_callers_descriptors(trace):
    backend = python("import stat\n"
                     "for fd in range(256):\n"
                     "  try: print(fd, stat.S_ISFIFO(os.fstat(fd).st_mode))\n"
                     "  except OSError: pass")
    with open(os.devnull) as passed:
        _, out, _ = both_ways(trace, finish, backend, pass_fds=[passed.fileno()])
        assert out == b"0 True\n1 True\n2 True\n%d False\n" % passed.fileno()


def test_backend_keeps_the_callers_descriptor_limit(trace):
    def setup():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 256))

    assert both_ways(trace, finish, shell("ulimit -n"), preexec_fn=setup)[1] == b"64\n"


def test_passed_descriptor_ends_when_the_backend_closes_it(trace):
    reading, writing = os.pipe()
    backend = python(f"os.write({writing}, b'ready'); os.close({writing}); sys.stdin.read()")
    with open(reading, "rb") as ours, started(tap(trace) + backend, pass_fds=[writing]) as process:
        os.close(writing)
        assert ours.read() == b"ready"
        assert finish(process) == (0, b"", b"")


def test_blocked_direction_blocks_neither_the_others_nor_signals(trace):
    backend = python("import threading\n"
                     "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])\n"
                     "threading.Thread(target=os.write, args=(1, b'x' * 4_000_000)).start()\n"
                     "os.write(2, os.read(0, 99))\n"
                     "signal.sigwait([signal.SIGUSR1])\n"
                     "os.write(2, b'usr1')")

    def leave_stdout_unread(process):
        assert process.stdout.read(1) == b"x"
        time.sleep(0.2)
        process.stdin.write(b"ping")
        assert read_exactly(process.stderr, 4) == b"ping"
        process.send_signal(signal.SIGUSR1)
        assert read_exactly(process.stderr, 4) == b"usr1"
        return finish(process)

    assert len(both_ways(trace, leave_stdout_unread, backend)[1]) == 3_999_999


@needs_linux
@needs_plain_build
def test_memory_levels_off_when_nobody_reads(trace):
    with started(tap(trace) + ["cat"]) as process:
        assert fill(process.stdin) < MIB
        assert peak_memory(process.pid) < 8 * MIB


def wait_for_block(process, trace, direction):
    """Until the tap has read more than a pipe holds, and then for longer than a stall."""
    wait_until(lambda: trace.exists() and len(Trace(trace).stream(direction)) > 65536)
    time.sleep(0.2)
    assert process.poll() is None


def test_stall_is_recorded_when_it_ends(trace):
    with started(tap(trace) + shell("yes | head -c 1000000; cat")) as process:
        wait_for_block(process, trace, "backend")
        read_exactly(process.stdout, 1_000_000)
        stall = wait_until(lambda: Trace(trace).named("stall"))[0]
    assert stall["direction"] == "backend" and stall["us"] >= 100_000


def test_stall_is_recorded_at_exit(trace):
    with started(tap(trace) + ["sleep", "1000"]) as process:
        wait_until(lambda: fill(process.stdin) == 0)
        wait_for_block(process, trace, "client")
        process.terminate()
        assert process.wait(PATIENCE) == -signal.SIGTERM
    assert [stall["direction"] for stall in whole_trace(trace).named("stall")] == ["client"]


def test_eof_from_the_client_follows_its_bytes(trace):
    backend = shell("sleep 0.1; wc -c; echo still here")
    assert both_ways(trace, sending(b"x" * 500_000), backend)[1].split() == [
        b"500000", b"still", b"here"]
    assert whole_trace(trace).named("eof")[0] == {"event": "eof", "direction": "client"}


@pytest.mark.parametrize("closing, other", [("stdout", "stderr"), ("stderr", "stdout")])
def test_eof_from_the_backend_leaves_the_other_directions_open(trace, closing, other):
    fd = 1 if closing == "stdout" else 2
    backend = python(f"os.write({fd}, b'last'); os.close({fd}); os.write({3 - fd}, os.read(0, 9))")

    def talk(process):
        last = getattr(process, closing).readall()
        process.stdin.write(b"more")
        return last, getattr(process, other).readall(), process.wait(PATIENCE)

    assert both_ways(trace, talk, backend) == (b"last", b"more", 0)


def test_backend_that_closes_its_input_breaks_the_clients_writes(trace):
    def write_on(process):
        with pytest.raises(BrokenPipeError):
            while True:
                process.stdin.write(b"x" * 4096)
        return process.poll()

    assert both_ways(trace, write_on, shell("exec sleep 1000 <&-")) is None


def test_yes_into_head_ends(trace):
    def take_a_line(process):
        line = process.stdout.readline()
        process.stdout.close()
        return line, process.wait(PATIENCE), process.stderr.readall()

    assert both_ways(trace, take_a_line, ["yes"]) == (b"y\n", -signal.SIGPIPE, b"")
    assert whole_trace(trace).named("broken") == [{"event": "broken", "direction": "backend"}]


def test_closed_stdout_reaches_a_backend_that_is_not_writing(trace):
    backend = python("import select\n"
                     "watch = select.poll(); watch.register(1, select.POLLHUP); watch.poll()\n"
                     "try: os.write(1, b'x')\n"
                     "except BrokenPipeError: sys.exit(7)")

    def hang_up(process):
        process.stdout.close()
        return process.wait(PATIENCE)

    assert both_ways(trace, hang_up, backend) == 7


@pytest.mark.parametrize("code", [0, 1, 42, 125, 255])
def test_exit_code_with_stdin_open(trace, code):
    assert both_ways(trace, lambda process: process.wait(PATIENCE), shell(f"exit {code}")) == code
    assert whole_trace(trace).ending == {"event": "exit", "code": code}


def test_trace_is_whole_when_the_client_sees_the_exit(trace):
    assert both_ways(trace, finish, shell("echo a; echo a >&2"), stderr=STDOUT)[1] == b"a\na\n"
    whole_trace(trace)


def test_slow_client_gets_all_that_the_backend_wrote(trace, tmp_path):
    backend = shell(f"head -c 100000 /dev/zero; : >{tmp_path}/done")
    with started(tap(trace) + backend) as process:
        wait_until((tmp_path / "done").exists)
        time.sleep(2.5)  # longer than any wait for a grandchild, or after a signal
        assert finish(process) == (0, bytes(100_000), b"")
    assert whole_trace(trace).stream("backend") == bytes(100_000)


@pytest.mark.parametrize("grandchild", ["cat <&3", "yes"])
def test_grandchild_does_not_keep_the_tap_alive(trace, grandchild):
    """Each grandchild ends when its pipe is closed."""
    with started(tap(trace) + shell(f"exec 3<&0; echo mine; {grandchild} & exit 3")) as process:
        assert read_exactly(process.stdout, 5) == b"mine\n"
        while process.stdout.read(65536):
            time.sleep(0.01)
        assert process.wait(PATIENCE) == 3
    assert whole_trace(trace).stream("backend").startswith(b"mine\n")


def test_silent_grandchild_that_holds_the_pipes(trace):
    reading, writing = os.pipe()
    backend = python(f"if os.fork() == 0: os.read({reading}, 1)\nelse: print('mine')")
    with open(writing, "wb"), started(tap(trace) + backend, pass_fds=[reading]) as process:
        os.close(reading)
        assert finish(process) == (0, b"mine\n", b"")
    whole_trace(trace)


@pytest.mark.skipif(not shutil.which("clangd"), reason="needs clangd")
def test_clangd_answers_through_the_tap(trace, tmp_path):
    document = {"uri": (tmp_path / "a.c").as_uri()}
    opened = {**document, "languageId": "c", "version": 1, "text": "int grün(void) { return 1; }"}
    sent, received, results = bytearray(), bytearray(), []

    def tell(method, params, **members):
        body = {"jsonrpc": "2.0", "method": method, "params": params, **members}
        message = FRAMINGS["content-length"](json.dumps(body, ensure_ascii=False).encode())
        sent.extend(message)
        process.stdin.write(message)

    def ask(method, params):
        tell(method, params, id=method)
        message = {}
        while message.get("id") != method:
            header = process.stdout.readline() + process.stdout.readline()
            body = read_exactly(process.stdout, int(header.split(b":")[1]))
            received.extend(header + body)
            message = json.loads(body)
        results.append(message["result"])

    with started(tap(trace) + ["clangd", "--log=error"], cwd=tmp_path) as process:
        ask("initialize", {"processId": None, "rootUri": None, "capabilities": {}})
        tell("initialized", {})
        tell("textDocument/didOpen", {"textDocument": opened})
        ask("textDocument/documentSymbol", {"textDocument": document})
        ask("shutdown", None)
        tell("exit", None)
        status, rest, _ = finish(process)
    assert status == 0 and results[1][0]["name"] == "grün"
    assert cat(trace, "client") == sent
    assert cat(trace, "backend") == received + rest
    assert whole_trace(trace).records[1]["framing"] == "content-length"
