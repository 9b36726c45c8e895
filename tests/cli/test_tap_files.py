"""magitap's command line, where its traces go, and what is in them."""
import json
import os
import pty
import re
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import MAGITAP, run
from tapping import (FRAMINGS, MIB, Trace, finish, python, shell, started, tap, whole_trace)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def said(path):
    return whole_trace(path).stream("backend").decode().strip()


def record(data, *flags):
    """The client's records, less `t` and `direction`, of bytes that come without a pause."""
    with open("input", "w+b") as file:
        file.write(data)
        file.seek(0)
        with started(tap("t.zst", *flags) + shell("cat >/dev/null"), stdin=file) as process:
            assert finish(process) == (0, b"", b"")
    trace = whole_trace("t.zst")
    assert trace.holds("client", data)
    return [{name: value for name, value in found.items() if name not in ("t", "direction")}
            for found in trace.records[1:] if "event" not in found]


def test_trace_is_format_1_to_the_letter():
    backend = shell(r"cat >/dev/null; printf '\377' >&2; exit 3")
    run(*tap("t.zst"), *backend, stdin=b'{"id": 1.0e0}\nlistening...\n')
    header, *lines = (re.sub(rb'^{"t":\d+,', b"{", line) for line in whole_trace("t.zst").lines)
    assert re.fullmatch(rb'{"magitap":1,"started":"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z",'
                        rb'"program":"sh"}', header)
    assert lines[:3] == [b'{"direction":"client","frame":{"id": 1.0e0}}',
                         b'{"direction":"client","text":"listening...\\n"}',
                         b'{"event":"eof","direction":"client"}']
    assert sorted(lines[3:-1]) == [b'{"direction":"stderr","base64":"/w=="}',
                                   b'{"event":"eof","direction":"backend"}',
                                   b'{"event":"eof","direction":"stderr"}']
    assert lines[-1] == b'{"event":"exit","code":3}'


def framed(framing, frame):
    return {"frame": frame} if framing == "lines" else {"framing": framing, "frame": frame}


def test_auto_decides_the_framing_per_message():
    order = [*FRAMINGS, *reversed(FRAMINGS)]
    assert record(b"".join(FRAMINGS[name](b'{"a":1}') for name in order)) == [
        framed(name, {"a": 1}) for name in order]


@pytest.mark.parametrize("name", FRAMINGS)
def test_framing_can_be_named(name):
    assert record(FRAMINGS[name](b"[1]") * 2, "--framing", name) == [framed(name, [1])] * 2


def test_named_framing_overrides_the_guess():
    assert record(b"\0log\n[1]\n", "--framing", "lines") == [{"text": "\0log\n"}, {"frame": [1]}]


@pytest.mark.parametrize("data", [
    b"{}\r\n", b" {}\n", b"{} \n", b"{}{}\n", b"{}", b"\n", b'{"a":\r1}\n', b'"\\ud800"\n',
    b"[" * 101 + b"]" * 101 + b"\n",
    b"Content-Length: 2\r\nContent-Type: a\r\n\r\n{}", b"content-length: 2\r\n\r\n{}",
    b"Content-Length: 02\r\n\r\n{}", b"Content-Length: 3\r\n\r\n{\n}", b"\0\0\0\3{}\n",
])
def test_what_is_no_plain_frame_is_text(data):
    assert record(data) == [{"text": data.decode()}]


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_jq_reads_every_record():
    deepest = b'{"a":' * 100 + b"1" + b"}" * 100
    assert "frame" in record(deepest + b'\n"\\ud800"\n"\\udc00"\n"\xff"\n1e999\n')[0]
    trace = Trace("t.zst")
    done = run("jq", "-c", ".t", stdin=trace.text)
    assert (done.returncode, done.stdout.count(b"\n")) == (0, len(trace.lines))


def test_json_on_stderr_is_text():
    run(*tap("t.zst"), *shell("echo {} >&2"))
    assert b'"direction":"stderr","text":"{}\\n"' in Trace("t.zst").text


def test_zstd_frames_are_small_and_have_checksums():
    record((b'"' + b"x" * 10_000 + b'"\n') * (12 * MIB // 10_000))
    listing = run("zstd", "-lv", "t.zst").stdout.decode()
    assert int(re.search(r"Frames: (\d+)", listing)[1]) >= 3 and "XXH64" in listing


def test_trace_is_private_and_holds_no_argument_or_environment(monkeypatch):
    monkeypatch.setenv("HIDDEN", "hidden-value")
    run(*tap("t.zst"), shutil.which("true"), "hidden-argument", umask=0)
    assert stat.S_IMODE(os.stat("t.zst").st_mode) == 0o600
    trace = whole_trace("t.zst")
    assert b"hidden" not in trace.text and trace.records[0]["program"] == "true"


def test_default_name_and_rotation_to_the_lowest_free_number():
    for word in ("a", "b", "c"):
        done = run(MAGITAP, "--", "echo", word)
        assert (done.stdout, done.stderr) == (word.encode() + b"\n", b"")
    assert {name: said(name) for name in os.listdir()} == {
        "trace.1.zst": "a", "trace.2.zst": "b", "trace.zst": "c"}
    os.remove("trace.1.zst")
    run(MAGITAP, "--", "echo", "d")
    assert {name: said(name) for name in os.listdir()} == {
        "trace.1.zst": "c", "trace.2.zst": "b", "trace.zst": "d"}


def test_rotation_of_another_extension_and_behind_a_link():
    os.symlink("real.log", "link")
    for word in ("a", "b"):
        run(*tap("link"), "echo", word)
    assert (said("real.log.1"), said("real.log"), said("link")) == ("a", "b", "b")


@pytest.mark.parametrize("output", ["t.zst", "new/folder/"])
def test_taps_that_start_at_once_never_share_or_lose_a_file(tmp_path, output):
    words = [f"run{number:02}" for number in range(24)]
    with ThreadPoolExecutor(len(words)) as pool:
        assert not any(pool.map(lambda word: run(*tap(output), "echo", word).returncode, words))
    assert sorted(said(path) for path in tmp_path.rglob("*.zst")) == words


def test_output_that_is_no_regular_file_is_opened_as_it_is():
    os.mkfifo("fifo")
    with started(tap("fifo") + ["echo", "a"]) as process:
        with open("fifo", "rb") as fifo, open("copy", "wb") as copy:
            shutil.copyfileobj(fifo, copy)
        assert finish(process) == (0, b"a\n", b"")
    assert said("copy") == "a" and sorted(os.listdir()) == ["copy", "fifo"]
    assert run(*tap(os.devnull), "echo", "a").stdout == b"a\n"


@pytest.mark.parametrize("output, cause", [
    ("missing/t.zst", b"No such file"), ("file/", b"Not a directory"), (".", b"end the name with /")
])
def test_output_that_cannot_be_created_stops_the_start(tmp_path, output, cause):
    (tmp_path / "file").touch()
    done = run(*tap(output), "touch", "ran")
    assert (done.returncode, done.stdout) == (125, b"") and not os.path.exists("ran")
    assert output.encode() in done.stderr and cause in done.stderr


@pytest.mark.parametrize("variable, below", [
    ("XDG_STATE_HOME", "magitap"), ("HOME", ".local/state/magitap")])
def test_unwritable_folder_sends_the_default_trace_to_the_state_folder(tmp_path, variable, below):
    os.mkdir("gone")  # not even root can write in a folder that has been removed
    launcher = python("os.chdir('gone'); os.rmdir('../gone'); os.execv(sys.argv[1], sys.argv[1:])")
    done = run(*launcher, MAGITAP, "--", "echo", "a",
               env={"PATH": os.environ["PATH"], variable: str(tmp_path)})
    [path] = (tmp_path / below).iterdir()
    assert (done.returncode, done.stdout, said(path)) == (0, b"a\n", "a")
    assert done.stderr.endswith(f"recording to {path}\n".encode())


def test_only_a_terminal_is_told_the_traces_name():
    ours, theirs = (os.fdopen(fd, "r+b", 0) for fd in pty.openpty())
    with ours, theirs, started(tap("t.zst") + ["true"], stderr=theirs) as process:
        assert finish(process) == (0, b"", None)
        assert ours.readline() == b"magitap: recording to t.zst\r\n"


@pytest.mark.parametrize("command, status", [("no-such-program", 127), ("./file", 126), ("/", 126)])
def test_command_that_cannot_run(tmp_path, command, status):
    (tmp_path / "file").touch()
    readable_path = {"PATH": os.defpath}  # a folder that we may not search turns 127 into 126
    done = run(*tap("t.zst"), command, env=readable_path)
    assert done.returncode == status == run("env", command, env=readable_path).returncode
    assert done.stdout == b"" and f"cannot run {command}: ".encode() in done.stderr
    assert whole_trace("t.zst").ending == {"event": "exit", "code": status}


@pytest.mark.parametrize("arguments, message", [
    ("", "no command"),
    ("--", "no command"),
    ("-o", "-o needs a value"),
    ("--output= -- true", "--output takes a path"),
    ("--redcat -- true", "did you mean '--redact'"),
    ("--redact=yes -- true", "--redact takes no value"),
    ("-x -- true", "unknown option '-x'"),
    ("--framing=json -- true", "--framing takes auto, lines, content-length or u32be, not 'json'"),
    ("--listen a", "both --listen and --connect"),
    ("--connector backend -- true", "both --listen and --connect"),
    ("--listen a --connect b -- true", "runs no command"),
    ("--listen a --connect b --connector stderr", "client or backend"),
])
def test_usage_error(arguments, message):
    done = run(MAGITAP, *arguments.split())
    assert (done.returncode, done.stdout, os.listdir()) == (125, b"", [])
    assert message in done.stderr.decode() and done.stderr.count(b"\n") == 1


@pytest.mark.parametrize("separator", [["--"], []])
def test_options_after_the_command_are_its_own(separator):
    words = ["--help", "-o", "", "a b", "--"]
    done = run(MAGITAP, *separator, *python("import json; print(json.dumps(sys.argv[1:]))"), *words)
    assert json.loads(done.stdout) == words


def test_help_and_version():
    usage, version = run(MAGITAP, "--help"), run(MAGITAP, "--version")
    assert (usage.returncode, usage.stderr, version.returncode, os.listdir()) == (0, b"", 0, [])
    assert b"Examples:" in usage.stdout and max(map(len, usage.stdout.splitlines())) <= 80
    assert re.fullmatch(rb"magitap \d+\.\d+\.\d+\n", version.stdout)
