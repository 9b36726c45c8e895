"""SIGKILL loses nothing that was passed on. Each test kills only processes that it started."""
import contextlib
import os
import signal
import threading
from pathlib import Path

import pytest

from harness import lint
from tapping import (MIB, PATIENCE, Trace, finish, is_dead, needs_linux, read_exactly, recorder_of,
                     shell, started, tap, wait_until, whole_trace)

pytestmark = needs_linux

NOTICE = b'{"jsonrpc":"2.0","method":"tick"}\n'


def with_descendants(pid):
    parents = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            parents[int(entry.name)] = int((entry / "stat").read_bytes().split(b")")[-1].split()[1])
    found = [pid]
    for member in found:
        found += [child for child, parent in parents.items() if parent == member]
    return found


def kill_tree(process):
    for pid in with_descendants(process.pid):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


KILLS = {
    "tap": lambda process: process.kill(),
    "group": lambda process: os.killpg(process.pid, signal.SIGKILL),
    "tree": kill_tree,
}


def echo(process, data):
    process.stdin.write(data)
    assert read_exactly(process.stdout, len(data)) == data


@pytest.mark.parametrize("flags", [[], ["--redact"]])
@pytest.mark.parametrize("target", KILLS)
def test_last_bytes_before_the_kill_are_in_the_trace(trace, target, flags):
    data = NOTICE * 3 + b'{"half":'
    with started(tap(trace, *flags) + ["cat"]) as process:
        recorder = recorder_of(process)
        echo(process, data)
        KILLS[target](process)
        assert finish(process) == (-signal.SIGKILL, b"", b"")
    report = lint(trace)
    assert (report["end"], report["frames"]) == ("whole", 6)
    assert {finding["severity"] for finding in report["findings"]} == {"note"}
    recorded = whole_trace(trace)
    assert recorded.stream("client") == recorded.stream("backend") == data
    assert recorded.ending == {"event": "killed"}
    wait_until(lambda: is_dead(recorder))


@pytest.mark.parametrize("target", ["tap", "group"])
def test_kill_in_a_flood_loses_nothing_that_arrived(trace, target):
    with started(tap(trace) + ["seq", "-f", '{"n":"%300.0f"}', "999999999"]) as process:
        received = read_exactly(process.stdout, 2 * MIB)
        KILLS[target](process)
        received += finish(process)[1]
    wait_until(lambda: Trace(trace).is_whole)
    is_recorded = Trace(trace).stream("backend").startswith(received)
    assert is_recorded


def test_reader_waits_for_the_recorder_of_a_killed_tap_but_not_of_a_live_one(trace):
    with started(tap(trace) + ["cat"]) as process:
        recorder = recorder_of(process)
        echo(process, NOTICE)
        wait_until(lambda: Trace(trace).stream("backend"))
        os.kill(recorder, signal.SIGSTOP)
        try:
            echo(process, NOTICE)
            assert lint(trace, timeout=8)["end"] == "cut"
            process.kill()
            # The client sees EOF and the exit without the recorder's help.
            assert finish(process) == (-signal.SIGKILL, b"", b"")
        finally:
            threading.Timer(0.3, os.kill, (recorder, signal.SIGCONT)).start()
    report = lint(trace)
    assert (report["end"], report["frames"]) == ("whole", 4)


def test_recorder_holds_only_its_sockets_and_the_trace_and_ends_with_the_tap(trace):
    with open(os.devnull) as passed, started(tap(trace) + ["cat"],
                                             pass_fds=[passed.fileno()]) as process:
        recorder = recorder_of(process)
        wait_until(lambda: trace.exists() and trace.stat().st_size)
        held = {os.readlink(fd).split(":")[0] for fd in Path(f"/proc/{recorder}/fd").iterdir()}
        assert held == {"socket", str(trace)}
        assert finish(process) == (0, b"", b"")
    wait_until(lambda: is_dead(recorder))


def test_recorder_outlasts_a_signal_to_every_process(trace):
    with started(tap(trace) + ["cat"]) as process:
        echo(process, NOTICE)
        os.kill(recorder_of(process), signal.SIGTERM)
        process.terminate()
        assert process.wait(PATIENCE) == -signal.SIGTERM
    assert whole_trace(trace).ending == {"event": "exit", "signal": signal.SIGTERM}


def test_traffic_goes_on_when_the_recorder_dies(trace):
    with started(tap(trace) + shell("wc -c; exit 3")) as process:
        os.kill(recorder_of(process), signal.SIGKILL)
        status, out, err = finish(process, bytes(40 * MIB))  # more than may wait for the disk
    assert (status, int(out)) == (3, 40 * MIB)
    assert err.startswith(b"magitap: warning: ") and err.count(b"\n") == 1 and b"recorder" in err


def test_backend_dies_with_the_tap(trace):
    with started(tap(trace) + shell("echo $$; exec sleep 100")) as process:
        backend = int(process.stdout.readline())
        process.kill()
        wait_until(lambda: is_dead(backend))
