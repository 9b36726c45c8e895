"""A full disk, a stuck disk or no memory costs the trace, and never the traffic."""
import itertools
import os
import platform
import random
import resource
import signal
import threading

import pytest

from harness import MAGILINT, SANITIZERS, SOURCE, run
from tapping import (MIB, PATIENCE, Trace, fill, finish, is_dead, needs_linux, needs_plain_build,
                     peak_memory, recorder_of, shell, started, tap, wait_until, whole_trace)

BACKEND = shell("cat; exit 3")
NOISE = random.Random(1).randbytes(MIB)  # does not compress
SECRET = b"ghp_" + bytes(random.Random(1).choices(b"ABCDEFGHabcdefgh23456789", k=36))


def assert_one_warning(err, cause):
    assert err.startswith(b"magitap: warning: ") and err.count(b"\n") == 1 and cause in err, err


def with_file_limit(trace, size, data):
    def setup():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    done = run(*tap(trace), *BACKEND, stdin=data, preexec_fn=setup)
    assert done.returncode == 3 and done.stdout == data
    return done.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_full_disk_from_the_header_on():
    data = NOISE * 40  # more than may wait for the disk
    done = run(*tap("/dev/full"), *BACKEND, stdin=data)
    is_untouched = (done.returncode, done.stdout) == (3, data)
    assert is_untouched
    assert_one_warning(done.stderr, b"No space left")


def test_write_that_fails_in_a_burst_keeps_what_came_before(trace):
    assert_one_warning(with_file_limit(trace, 600_000, NOISE), b"File too large")
    recorded = Trace(trace)
    assert recorded.ending is None
    assert recorded.stream("client") and NOISE.startswith(recorded.stream("client"))


@pytest.mark.skipif("thread" in SANITIZERS, reason="TSan writes a file of its own at start")
def test_write_that_fails_at_any_offset(trace):
    for size in itertools.count(0, 3):
        err = with_file_limit(trace, size, b'{"id":1}\n')
        if not err:
            break
        assert_one_warning(err, b"File too large")
        assert Trace(trace).ending is None
        trace.unlink()
    assert size > 100 and whole_trace(trace).ending == {"event": "exit", "code": 3}


@pytest.fixture
def slow_disk(trace):
    """The trace is a FIFO, which takes no more than the test reads."""
    os.mkfifo(trace)
    with open(os.open(trace, os.O_RDONLY | os.O_NONBLOCK), "rb", 0) as fifo:
        os.set_blocking(fifo.fileno(), True)
        yield fifo


def test_trace_whose_reader_leaves(trace, slow_disk):
    with started(tap(trace) + BACKEND) as process:
        wait_until(lambda: slow_disk.read(1))
        slow_disk.close()
        status, out, err = finish(process, NOISE)
    assert status == 3 and out == NOISE
    assert_one_warning(err, b"Broken pipe")


def jam(process):
    """Sends until the disk's backlog holds the sender up. Returns how much that took."""
    process.stdin.write(NOISE)
    total = len(NOISE)
    while total < 30 * MIB:
        total += fill(process.stdin)
    return total


@needs_linux
@needs_plain_build
def test_sender_waits_for_a_slow_disk_and_nothing_is_lost(trace, slow_disk, tmp_path):
    with started(tap(trace) + ["wc", "-c"]) as process:
        total = jam(process)
        assert total < 34 * MIB and peak_memory(process.pid) < 48 * MIB
        copier = threading.Thread(target=lambda: (tmp_path / "copy").write_bytes(slow_disk.read()))
        copier.start()
        status, out, err = finish(process)
        copier.join()
    assert (status, int(out), err) == (0, total, b"")
    assert len(whole_trace(tmp_path / "copy").stream("client")) == total


def test_stuck_disk_does_not_hold_up_a_signal(trace, slow_disk):
    with started(tap(trace) + shell("exec cat >/dev/null")) as process:
        jam(process)
        process.terminate()
        assert process.wait(PATIENCE) == -signal.SIGTERM
        assert_one_warning(process.stderr.read(), b"takes no more")


@needs_linux
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_recorder_that_is_stuck_does_not_outstay_the_tap(trace, slow_disk, number):
    with started(tap(trace) + shell("head -c 1000000 >/dev/null; echo; exec cat")) as process:
        recorder = recorder_of(process)
        process.stdin.write(NOISE[:1_000_000])
        process.stdout.read(1)
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
        wait_until(lambda: is_dead(recorder))


def test_stuck_disk_does_not_hold_up_the_clients_eof(trace, slow_disk):
    with started(tap(trace) + shell("head -c 1000000 /dev/urandom")) as process:
        assert len(process.stdout.readall()) == 1_000_000 and process.poll() is None
        slow_disk.read()
        assert process.wait(PATIENCE) == 0


@pytest.mark.parametrize("more", [b"", b"{}\n"])
def test_removed_trace_is_reported_once(trace, more):
    with started(tap(trace) + BACKEND) as process:
        wait_until(lambda: trace.exists() and trace.stat().st_size)
        trace.unlink()
        process.stdin.write(more)
        early = process.stderr.readline() if more else b""
        status, out, err = finish(process)
    assert (status, out) == (3, more)
    assert_one_warning(early + err, b"trace.zst was removed while recording")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_reported(trace):
    with open("/dev/full", "wb") as full, started(tap(trace) + ["yes"], stdout=full) as process:
        status, _, err = finish(process)
    assert status == -signal.SIGPIPE
    assert_one_warning(err, b"cannot pass on the backend's bytes: No space left")


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    """Gives the environment in which the Nth call of one kind fails."""
    if platform.libc_ver()[0] != "glibc" or SANITIZERS:
        pytest.skip("replaces glibc's malloc")
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    built = run("cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", library,
                SOURCE / "tests/cli/tap_faults.c", "-ldl")
    assert built.returncode == 0, built.stderr
    return lambda kind, number: {**os.environ, "LD_PRELOAD": str(library), kind: str(number)}


def outcome(trace, environment, data, *flags):
    """How the tap took a fault, or None if that never struck. It must either refuse to start, or
    leave the traffic alone."""
    trace.unlink(missing_ok=True)
    done = run(*tap(trace, *flags), *BACKEND, stdin=data, env=environment)
    err = done.stderr.replace(b"injected\n", b"")
    if err == done.stderr:
        return None
    if done.returncode == 125:
        assert err.startswith(b"magitap: error: ") and err.count(b"\n") == 1
        return "refused"
    assert done.returncode == 3 and done.stdout == data, err
    recorded = Trace(trace)
    assert SECRET not in recorded.text
    if not err:
        assert recorded.is_whole and len(recorded.stream("client")) == len(data)
        return "coped"
    assert_one_warning(err, b"the rest is not recorded")
    assert recorded.ending is None
    return "warned"


def each_call_fails(trace, failing, kind, data):
    tries = (outcome(trace, failing(kind, number), data) for number in itertools.count(1))
    return list(itertools.takewhile(bool, tries))


@pytest.mark.parametrize("kind", ["FAIL_ALLOCATION", "FAIL_ALLOCATIONS_FROM"])
def test_each_allocation_fails(trace, failing, kind):
    data = b'{"id":[1,2]}\nnoise\n["%s"]\n\xff half' % (b"x" * 300_000)
    assert {"refused", "warned"} <= set(each_call_fails(trace, failing, kind, data))


def test_no_failed_allocation_lets_a_secret_through(trace, failing):
    def fail(number):
        return outcome(trace, failing("FAIL_ALLOCATION", number), SECRET + b"\n", "--redact")

    # Loading the packs takes most of the allocations. Masking takes the last few.
    step = 30
    beyond = next(number for number in itertools.count(step, step) if not fail(number))
    assert "warned" in {fail(number) for number in range(beyond - 3 * step, beyond)}


def test_each_thread_fails_to_start(trace, failing):
    assert each_call_fails(trace, failing, "FAIL_THREAD", b"{}\n") == ["refused"] * 3 + ["warned"]


def test_crash_of_the_tap_does_not_pass_for_a_kill(trace, failing):
    done = run(*tap(trace), *BACKEND, env=failing("CRASH_AT_THREAD", 2),
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
    assert done.returncode == -signal.SIGABRT
    run(MAGILINT, trace)  # waits for the recorder
    assert Trace(trace).records[0]["magitap"] == 1 and Trace(trace).ending is None


def test_write_that_fails_only_at_the_close(trace, failing):
    assert outcome(trace, failing("FAIL_FILE_CLOSE", 1), b"{}\n") == "warned"


@needs_linux
@needs_plain_build
def test_line_that_outgrows_memory_while_redacting(trace):
    def setup():
        resource.setrlimit(resource.RLIMIT_DATA, (32 * MIB, 32 * MIB))

    done = run(*tap(trace, "--redact"), "wc", "-c", stdin=b"x" * (64 * MIB), preexec_fn=setup)
    assert (done.returncode, int(done.stdout)) == (0, 64 * MIB)
    assert_one_warning(done.stderr, b"out of memory")
    assert Trace(trace).ending is None
