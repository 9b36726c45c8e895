"""magilint while it runs: --follow, and what it shows on a terminal."""
import contextlib
import json
import os
import pty
import select
import signal
import subprocess

import pytest

from harness import MAGITAP, TRACES
from jobs import CLEAN, DONE, EXIT, HEADER, TWICE

PATIENCE = 5  # seconds; only a failing test waits this long


class Watched:
    """A running magilint, with its output and errors read as they come."""

    def __init__(self, project, words, terminal, environment):
        self.reader, writer = pty.openpty() if terminal else os.pipe()
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        self.process = subprocess.Popen(
            project.command(*words), cwd=project.root, stdin=subprocess.PIPE, stdout=writer,
            stderr=writer, bufsize=0, env={**inherited, "TERM": "xterm", **environment})
        os.close(writer)
        self.seen = b""

    def read(self):
        assert select.select([self.reader], [], [], PATIENCE)[0], self.seen
        with contextlib.suppress(OSError):  # a terminal ends with EIO
            piece = os.read(self.reader, 65536)
            self.seen += piece
            return piece
        return b""

    def wait_for(self, text, times=1):
        while self.seen.count(text.encode()) < times:
            assert self.read(), self.seen

    def finish(self):
        self.process.stdin.close()
        while self.read():
            pass
        return self.process.wait(PATIENCE), self.seen.decode()


@pytest.fixture
def watch(project):
    started = []

    def start(*words, terminal=False, **environment):
        started.append(Watched(project, words, terminal, environment))
        return started[-1]

    yield start
    for watched in started:
        watched.process.kill()
        watched.process.wait()
        os.close(watched.reader)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)


def test_follow_waits_for_the_file_and_ends_with_the_trace(project, watch):
    lint = watch("--follow", "t", terminal=True, NO_COLOR="1")
    lint.wait_for("waiting for t")
    rest = lines(DONE, EXIT)
    append(project.root / "t", lines(HEADER, *TWICE) + rest[:20])
    lint.wait_for("t:4:")
    append(project.root / "t", rest[20:])
    status, text = lint.finish()
    assert status == 1 and text.count("had already finished") == 2
    assert text.splitlines()[-1] == "Checked 1 file, 4 frames (jobs): 2 errors"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_gives_the_summary_and_the_usual_status(project, watch, number):
    project.write("t", [HEADER] + [DONE] * 6)
    lint = watch("--follow", "t")
    lint.wait_for("had already finished", times=5)
    lint.process.send_signal(number)
    status, text = lint.finish()
    assert status == 1 and "6 frames (jobs): 5 errors" in text.splitlines()[-1]


def test_an_interrupt_before_the_file_came_is_no_pass(watch):
    lint = watch("--follow", "t", terminal=True)
    lint.wait_for("waiting for t")
    lint.process.send_signal(signal.SIGINT)
    assert lint.finish()[0] == 2


def test_follow_goes_on_with_the_new_trace_after_rotation(project, watch):
    path = project.write("t", [HEADER] + TWICE)
    lint = watch("--follow", "t")
    lint.wait_for("t:4:")
    path.rename(project.root / "t.1")
    append(path, lines(HEADER, *CLEAN, EXIT))
    status, text = lint.finish()
    assert status == 1 and "Checked 2 files, 5 frames (jobs): 1 error" in text


def test_follow_keeps_to_the_config(project, watch):
    project.write(".magilint.json", {"overrides": [
        {"files": "t", "expect": ["jobs/finished-twice", "jobs/slow"]}]})
    project.write("t", [HEADER, *TWICE, EXIT])
    status, text = watch("--follow", "t").finish()
    assert status == 1 and "jobs/slow was not found" in text and "already" not in text


def test_follow_reads_a_pipe(watch):
    lint = watch("--follow", "-")
    lint.process.stdin.write(lines(*TWICE))
    lint.wait_for("-:3:")
    assert lint.finish()[0] == 1


def test_follow_keeps_up_with_the_tap(project, watch):
    lint = watch("--follow", "trace.zst")
    with subprocess.Popen([MAGITAP, "--", "cat"], cwd=project.root, bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as tap:
        tap.stdin.write(lines(DONE["frame"], DONE["frame"]))
        lint.wait_for("had already finished")
    status, text = lint.finish()
    assert status == 1 and text.endswith("4 frames (jobs): 1 error\n")


@pytest.mark.parametrize("example", ["magi/seq-order", "jsonrpc/duplicate-response"])
def test_follow_does_not_hold_findings_back_to_detect_the_protocol(project, watch, example):
    project.write("t", lines(HEADER) + (TRACES / f"{example}.jsonl").read_bytes())
    watch("--follow", "t").wait_for(f"[{example}]")


@pytest.mark.parametrize("terminal, words, environment, is_coloured", [
    (True, [], {}, True),
    (True, [], {"NO_COLOR": ""}, True),
    (True, [], {"NO_COLOR": "1"}, False),
    (True, [], {"TERM": "dumb"}, False),
    (True, ["--format", "github"], {}, False),
    (False, [], {}, False),
])
def test_colour(project, watch, terminal, words, environment, is_coloured):
    project.write("a.jsonl", TWICE)
    _, text = watch(*words, "a.jsonl", terminal=terminal, **environment).finish()
    assert "already finished" in text and ("\x1b[0m" in text) == is_coloured


def test_a_slow_run_shows_progress_on_a_terminal_and_clears_it(project, watch):
    project.write("a.jsonl", CLEAN)
    lint = watch("a.jsonl", "-", terminal=True, NO_COLOR="1")
    lint.wait_for("Checking: 1 of 2 files, 2 frames")
    lint.process.stdin.write(lines(*CLEAN))
    status, text = lint.finish()
    assert status == 0 and text.split("\r\x1b[K")[-1].startswith("Checked 2 files")
