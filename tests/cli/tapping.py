"""What the tests of magitap share: starting a backend with and without it, and reading a trace
by the letter of format 1, without our own reader."""
import base64
import contextlib
import json
import os
import signal
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path
from subprocess import PIPE

import pytest

from harness import MAGITAP, SANITIZERS, run

PATIENCE = 60  # seconds; only a failing test waits this long
MIB = 1 << 20
ENDINGS = ("exit", "close", "killed")

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or needs prctl")
needs_plain_build = pytest.mark.skipif(bool(SANITIZERS), reason="a sanitizer has its own malloc")

FRAMINGS = {
    "lines": lambda body: body + b"\n",
    "content-length": lambda body: b"Content-Length: %d\r\n\r\n" % len(body) + body,
    "u32be": lambda body: struct.pack(">I", len(body)) + body,
}


def python(code):
    return [sys.executable, "-S", "-c", "import os, signal, sys, time\n" + code]


def shell(code):
    return ["sh", "-c", code]


def tap(trace, *flags):
    """What goes before a command to record it."""
    return [MAGITAP, "-o", str(trace), *flags, "--"]


@contextlib.contextmanager
def started(command, **options):
    """A process in a session of its own, with unbuffered pipes unless told otherwise."""
    options = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, **options}
    with subprocess.Popen(command, bufsize=0, start_new_session=True, **options) as process:
        def end():
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)

        watchdog = threading.Timer(2 * PATIENCE, end)  # frees a test that is stuck in a read
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            end()


def both_ways(trace, scenario, backend, flags=(), **options):
    """Play `scenario(process)` on the backend alone and on the tapped one. Both must give the same
    result, which is returned."""
    results = []
    for command in (backend, tap(trace, *flags) + backend):
        with started(command, **options) as process:
            results.append(scenario(process))
    is_same = results[0] == results[1]  # pytest would take minutes to explain megabytes
    assert is_same, [repr(result)[:500] for result in results]
    return results[1]


def finish(process, stdin=None):
    """The exit status, and what was still to come on stdout and stderr."""
    out, err = process.communicate(stdin, timeout=PATIENCE)
    return process.returncode, out, err


def stop(process):
    """Ends a listening tap. Returns what it said on stderr."""
    process.terminate()
    status, out, err = finish(process)
    assert (status, out) == (-signal.SIGTERM, b""), err
    return err


def listening_port(process):
    """Of a tap that was given port 0."""
    line = process.stderr.readline()
    assert line.startswith(b"magitap: listening on "), line
    return int(line.rsplit(b":", 1)[1])


def sending(stdin):
    return lambda process: finish(process, stdin)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return result


def read_exactly(file, size):
    data = bytearray()
    while len(data) < size and (more := os.read(file.fileno(), size - len(data))):
        data += more
    return bytes(data)


def fill(file, quiet=0.3):
    """Write to a pipe until it has taken nothing for a while. Returns how much it took."""
    os.set_blocking(file.fileno(), False)
    total, last = 0, time.monotonic()
    while time.monotonic() - last < quiet:
        try:
            total += os.write(file.fileno(), b"filler.\n" * 8192)
            last = time.monotonic()
        except BlockingIOError:
            time.sleep(0.005)
    os.set_blocking(file.fileno(), True)
    return total


def peak_memory(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def is_dead(pid):
    """An orphan stays a zombie where nothing reaps it."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def recorder_of(process):
    """The id of a tap's recorder. It has the tap's arguments, so those must name a file that is
    the test's own."""
    def find():
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if ((entry / "comm").read_text() == "magi-recorder\n"
                        and (entry / "cmdline").read_bytes() == arguments):
                    return int(entry.name)
        return None

    arguments = b"".join(os.fsencode(word) + b"\0" for word in process.args)
    return wait_until(find)


def wire_bytes(record, line):
    if "frame" in record:
        return FRAMINGS[record.get("framing", "lines")](line.split(b'"frame":', 1)[1][:-1])
    return record["text"].encode() if "text" in record else base64.b64decode(record["base64"])


class Trace:
    """As much of a trace as is in the file now."""

    def __init__(self, path):
        done = run("zstd", "-dc", stdin=Path(path).read_bytes())
        self.text = done.stdout
        self.lines = self.text.split(b"\n")[:-1]
        self.records = [json.loads(line) for line in self.lines]
        self.events = [{name: value for name, value in record.items() if name != "t"}
                       for record in self.records if "event" in record]
        endings = [event for event in self.events if event["event"] in ENDINGS]
        self.ending = endings[0] if endings else None
        self.is_whole = done.returncode == 0 and bool(endings) and "event" in self.records[-1]

    def stream(self, direction):
        return b"".join(wire_bytes(record, line) for record, line in zip(self.records, self.lines)
                        if record.get("direction") == direction and "event" not in record)

    def holds(self, direction, data):
        """For megabytes, which pytest would take minutes to explain."""
        return self.stream(direction) == data

    def named(self, event):
        return [found for found in self.events if found["event"] == event]


def whole_trace(path):
    trace = Trace(path)
    assert trace.is_whole
    times = [record["t"] for record in trace.records[1:]]
    assert times == sorted(times)
    return trace
