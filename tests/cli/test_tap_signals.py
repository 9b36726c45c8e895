"""Signals pass through magitap. Each test signals only processes in a session that it started."""
import contextlib
import fcntl
import os
import pty
import resource
import signal
import sys
import termios
from signal import SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2

import pytest

from tapping import (PATIENCE, both_ways, finish, needs_linux, python, read_exactly, shell,
                     started, tap, wait_until, whole_trace)

PASSED_ON = [SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, signal.SIGALRM, signal.SIGVTALRM,
             signal.SIGPROF, signal.SIGXCPU, signal.SIGABRT, signal.SIGSYS, signal.SIGSEGV]
if sys.platform == "linux":
    PASSED_ON += [signal.SIGIO, signal.SIGPWR, signal.SIGRTMIN + 1]

# Writes each signal's number as one byte, whenever it comes, and echoes its input.
REPORTER = python(f"for number in {[int(number) for number in PASSED_ON]}:\n"
                  "  signal.signal(number, lambda *_: None)\n"
                  "os.set_blocking(2, False); signal.set_wakeup_fd(2)\n"
                  "os.write(1, b'ready')\n"
                  "while data := os.read(0, 99): os.write(1, data)")


def no_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@contextlib.contextmanager
def on_a_terminal(command, **options):
    """The process, whose stdin is its controlling terminal, and that terminal's keyboard."""
    keyboard, terminal = (os.fdopen(fd, "r+b", 0) for fd in pty.openpty())
    with keyboard, terminal, started(command, stdin=terminal, **options,
                                     preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) as it:
        yield it, keyboard


@pytest.mark.parametrize("number", PASSED_ON)
def test_signal_arrives_once_and_relaying_goes_on(trace, number):
    def send(process):
        read_exactly(process.stdout, 5)
        process.send_signal(number)
        return process.stderr.read(1), finish(process, b"after")

    assert both_ways(trace, send, REPORTER) == (bytes([number]), (0, b"after", b""))
    assert whole_trace(trace).named("signal") == [{"event": "signal", "signal": number}]


@pytest.mark.parametrize("key, number", [(b"\x03", SIGINT), (b"\x1c", SIGQUIT)])
def test_signal_from_the_terminal_arrives_once(trace, key, number):
    for command in (REPORTER, tap(trace) + REPORTER):
        with on_a_terminal(command) as (process, keyboard):
            read_exactly(process.stdout, 5)
            keyboard.write(key)
            assert process.stderr.read(1) == bytes([number])
            # The tap takes signals in order, so a second copy would come before this one.
            process.send_signal(SIGUSR1)
            assert process.stderr.read(1) == bytes([SIGUSR1])
            keyboard.write(b"after\n\x04")
            assert finish(process) == (0, b"after\n", b"")
    assert [event["signal"] for event in whole_trace(trace).named("signal")] == [number, SIGUSR1]


def test_background_job_is_not_stopped_for_input_that_its_backend_never_reads(trace):
    job = ["sh", "-mc", '"$@" & wait $!', "sh"]
    for prefix in ([], tap(trace)):
        with on_a_terminal(job + prefix + shell("sleep 0.2; echo done")) as (process, _):
            assert finish(process)[:2] == (0, b"done\n")
    assert {"event": "eof", "direction": "client"} not in whole_trace(trace).events


@pytest.mark.parametrize("number", [SIGTERM, SIGINT, SIGKILL, signal.SIGSEGV, signal.SIGABRT])
def test_tap_ends_by_the_backends_signal(trace, number):
    backend = shell(f"echo last; kill -{int(number)} $$")

    def setup():
        no_core()
        signal.signal(SIGINT, signal.SIG_DFL)

    assert both_ways(trace, finish, backend, preexec_fn=setup) == (-number, b"last\n", b"")
    assert whole_trace(trace).ending == {"event": "exit", "signal": number}


def test_alarm_that_was_set_before_the_start_ends_the_backend(trace):
    status = both_ways(trace, lambda process: process.wait(PATIENCE), ["sleep", "100"],
                       preexec_fn=lambda: signal.alarm(1))
    assert status == -signal.SIGALRM
    assert whole_trace(trace).events[0] == {"event": "signal", "signal": signal.SIGALRM}


def test_backend_shares_the_process_group(trace):
    def is_in_group(process):
        return int(finish(process)[1]) == process.pid

    assert both_ways(trace, is_in_group, python("print(os.getpgrp())"))


@needs_linux
@pytest.mark.parametrize("blocked, ignored", [
    ([], []),
    ([SIGTERM, signal.SIGCHLD, signal.SIGURG, signal.SIGALRM], []),
    ([], [SIGHUP, SIGINT, signal.SIGPIPE, signal.SIGCHLD, signal.SIGXFSZ, signal.SIGTTIN]),
])
def test_backend_starts_with_the_given_mask_and_dispositions(trace, blocked, ignored):
    def setup():
        signal.pthread_sigmask(signal.SIG_BLOCK, blocked)
        for number in ignored:
            signal.signal(number, signal.SIG_IGN)

    backend = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    status, out, _ = both_ways(trace, finish, backend, preexec_fn=setup)
    masks = [int(word, 16) for word in out.split()[1::2]]
    assert status == 0
    assert all(mask >> (number - 1) & 1
               for mask, numbers in zip(masks, (blocked, ignored)) for number in numbers)


@pytest.mark.parametrize("signal_comes", ["first", "last"])
def test_signal_ends_a_drain_that_makes_no_progress(trace, signal_comes):
    stay = "; exec sleep 1000" if signal_comes == "first" else ""
    with started(tap(trace) + shell("head -c 100000 /dev/zero; echo $$ >&2" + stay)) as process:
        backend = int(process.stderr.readline())
        if signal_comes == "last":
            wait_until(lambda: is_gone(backend))
        process.terminate()
        assert process.wait(PATIENCE) == (-SIGTERM if stay else 0)
    recorded = whole_trace(trace)
    assert recorded.stream("backend") == bytes(100_000)
    assert recorded.named("stall")[0]["direction"] == "backend"


def is_gone(pid):
    try:
        os.getpgid(pid)
    except ProcessLookupError:
        return True
    return False
