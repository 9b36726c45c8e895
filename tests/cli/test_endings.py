"""What magilint says about a backend that crashed, never started, or was cut off."""
import html
import random

import pytest

from harness import MAGILINT, MAGITAP, lint, rules_of, run, write_jsonl

HEADER = {"magitap": 1, "started": "2026-01-01T00:00:00.000000Z", "program": "server"}
REQUEST = {"direction": "client", "frame": {"jsonrpc": "2.0", "id": 1, "method": "sum"}}
HALF_REPLY = {"direction": "backend", "text": '{"jsonrpc":"2.0","id":1,'}
FAILURE = {"event": "exit", "code": 1}
SECRET = "ghp_" + "".join(random.Random(1).choices("ABCDEFGHabcdefgh23456789", k=36))


def crash(folder, *stderr):
    records = [{"direction": "stderr", "text": text} for text in stderr]
    return write_jsonl(folder / "t.jsonl", [HEADER, REQUEST, *records, FAILURE])


@pytest.mark.parametrize("stderr, quote", [
    ([], ""),
    (["\n \n"], ""),
    (["1\n2\n3\r\n", "\n4\nfi", "ve"], '; its stderr ends "2 | 3 | 4 | five"'),
    (["x" * 500 + "\nlast\n"], '; its stderr ends "last"'),
    (["é" * 100_000 + "\nlast\n"], '; its stderr ends "last"'),
    (["\x1b[1;31mno\x1b[0m config\n"], '; its stderr ends "no config"'),
    (["Traceback\nKeyError: 'a'\n"], '; its stderr ends "Traceback | KeyError: \'a\'"'),
    (["TypeError: no x\n    at new Error (node:a)\n1\n2\n3\n4\n"],
     '; its stderr has "TypeError: no x" and ends "1 | 2 | 3 | 4"'),
])
def test_crash_quotes_the_end_of_stderr(tmp_path, stderr, quote):
    [finding] = lint(crash(tmp_path, *stderr))["findings"]
    assert finding["message"] == "the backend exited with status 1 while work was open" + quote


@pytest.mark.parametrize("form", ["text", "json", "sarif", "junit", "github", "html"])
def test_quote_is_masked_in_every_format(tmp_path, form):
    path = crash(tmp_path, "bad token " + SECRET[:9], SECRET[9:] + "\n")
    done = run(MAGILINT, "--format", form, path)
    report = html.unescape(done.stdout.decode())
    assert done.returncode == 1 and "its stderr ends" in report and "bad token " in report
    assert SECRET[9:] not in report.split("its stderr ends")[1][:100]


@pytest.mark.parametrize("before", range(0, 40, 8))
def test_secret_at_the_start_of_the_kept_stderr_is_masked(tmp_path, before):
    line = SECRET + " " + "x" * ((16 << 10) - len(SECRET) - 1 + before)
    [finding] = lint(crash(tmp_path, line))["findings"]
    assert " xxx" in finding["message"] and SECRET[-8:] not in finding["message"]


@pytest.mark.parametrize("command, message", [
    (["./missing"], "the backend never started: its command was not found (status 127)"),
    (["/dev/null"], "the backend never started: its command could not be run (status 126)"),
])
@pytest.mark.parametrize("stdin", [b"", b'{"jsonrpc":"2.0","id":1,"method":"sum"}\n'])
def test_command_that_never_started(trace, command, message, stdin):
    run(MAGITAP, "-o", trace, "--", *command, stdin=stdin)
    report = lint(trace)
    assert report["status"] == 1 and [found["message"] for found in report["findings"]] == [message]


def test_client_that_stops_reading_is_named_for_a_half_message(tmp_path):
    records = [HALF_REPLY, {"event": "broken", "direction": "backend"}, FAILURE]
    [finding] = lint(write_jsonl(tmp_path / "t.jsonl", [HEADER, REQUEST, *records]))["findings"]
    assert (finding["rule"], finding["severity"], finding["side"]) == (
        "wire/truncated", "note", "client")


@pytest.mark.parametrize("last", [[], [HALF_REPLY]])
def test_killed_tap_is_judged_as_a_hang_up(tmp_path, last):
    report = lint(write_jsonl(tmp_path / "t.jsonl", [HEADER, REQUEST, *last, {"event": "killed"}]))
    assert (report["end"], report["status"]) == ("whole", 0)
    assert not any(rule.startswith("trace/") for rule in rules_of(report))
