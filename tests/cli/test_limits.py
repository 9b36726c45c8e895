"""Each limit, from either side, under a memory cap; and large inputs as streams."""
import resource
import sys

import pytest

from containers import EXIT, HEADER, compact, lines, lint_bytes, packed, reply, request
from harness import MAGILINT, SANITIZERS, lint, rules_of, run

MIB = 1 << 20
FRAME_LIMIT = 256 * MIB
OPENING = b'{"jsonrpc":"2.0","method":"log","params":'
RECORD = b'{"direction":"backend","frame":'
FIRST = lines([HEADER, request(1), reply(7)]).encode()

# Sanitizers reserve terabytes of address space, and make the largest inputs slow.
unsanitized = pytest.mark.skipif(bool(SANITIZERS), reason="too large for a sanitizer")


def cap_memory():
    if not SANITIZERS and sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def repeated(piece, count):
    """zstd frames that hold `piece` that many times, made without holding them all."""
    per_frame = max(1, MIB // len(piece))
    return (packed(piece * per_frame) * (count // per_frame)) + packed(piece * (count % per_frame))


def check(tmp_path, data):
    return lint_bytes(tmp_path, data, preexec_fn=cap_memory)


def assert_refused(report, cause):
    assert report["status"] == 2 and cause in report["error"]


def assert_limit(within, beyond, cause):
    assert (within["error"], within["frames"]) == (None, 1)
    assert_refused(beyond, cause)


@unsanitized
@pytest.mark.parametrize("before, after", [(b"", b"\n"), (RECORD, b"}\n")], ids=["bare", "record"])
def test_frame_size(tmp_path, before, after):
    def sized(size):
        return check(tmp_path, packed(before + OPENING + b'["')
                     + repeated(b"a", size - len(OPENING) - 5) + packed(b'"]}' + after))
    assert_limit(sized(FRAME_LIMIT), sized(FRAME_LIMIT + 1), "frame limit of 256 MiB")


def text_record(text):
    return lines([{"direction": "backend", "text": text}]).encode()


@unsanitized
def test_frame_size_over_many_records(tmp_path):
    def sized(size):
        return check(tmp_path, packed(text_record(OPENING.decode() + '["'))
                     + packed(text_record("a" * MIB)) * 255
                     + packed(text_record("a" * (size - 255 * MIB - len(OPENING) - 5) + '"]}\n')))
    assert_limit(sized(FRAME_LIMIT), sized(FRAME_LIMIT + 1), "frame limit of 256 MiB")


@unsanitized
@pytest.mark.parametrize("opening, piece, cause", [
    (RECORD + b'"', b"a", "frame limit"),
    (RECORD + b"[", b"0,", "16,000,000 values"),
    (RECORD, b"[", "nesting limit"),
    (b"", text_record("a" * 60000), "frame limit"),
    (text_record("Content-Length: 9999999999\r\n\r\n\""), text_record("a" * 60000), "frame limit"),
], ids=["string", "values", "nesting", "line", "body"])
def test_a_small_file_that_expands_into_one_endless_frame(tmp_path, opening, piece, cause):
    data = packed(FIRST + opening) + repeated(piece, (8 << 30) // len(piece))
    assert len(data) < 4 * MIB
    report = check(tmp_path, data)
    assert_refused(report, cause)
    assert rules_of(report) == ["jsonrpc/orphan-response"]


@unsanitized
def test_values_in_a_frame(tmp_path):
    def holding(count):
        return check(tmp_path, packed(OPENING + b"[") + repeated(b"0,", count - 5) + packed(b"0]}"))
    assert_limit(holding(16_000_000), holding(16_000_001), "16,000,000 values")


@pytest.mark.parametrize("wrap", [
    lambda frame: frame,
    lambda frame: RECORD + frame + b"}",
    lambda frame: b"[" + RECORD + frame + b"}]",
    lambda frame: b'{"frames":[' + RECORD + frame + b'}],"fixture_version":1}',
    lambda frame: text_record(frame.decode() + "\n"),
], ids=["bare", "record", "array", "fixture", "text"])
def test_nesting(tmp_path, wrap):
    def nested(depth):
        return check(tmp_path, wrap(OPENING + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"))
    assert_limit(nested(1024), nested(1025), "nesting limit of 1,024")


def test_zstd_window(tmp_path):
    def with_window(log):
        return check(tmp_path, packed(OPENING + b"[]}", f"--long={log}"))
    assert_limit(with_window(27), with_window(28), "zstd window limit of 128 MiB")


def check_with_rules(tmp_path, handlers, data):
    pack = tmp_path / "greedy.rules"
    pack.write_text(f'pack greedy "Goes to a limit" detect true {handlers}')
    return lint_bytes(tmp_path, data, "--rules", pack, preexec_fn=cap_memory)


@unsanitized
def test_rule_state(tmp_path):
    def keeping(mebibytes):
        frame = packed(b'{"text":"' + b"a" * MIB + b'"}\n')
        return check_with_rules(tmp_path, "var kept on frame { push kept, .text }",
                                frame * mebibytes)
    assert keeping(1023)["status"] == 0
    assert_refused(keeping(1025), "state is over its limit of 1 GiB")


def test_pattern_steps(tmp_path):
    def matching(count):
        return check_with_rules(tmp_path, "on .text ~ '^(a|aa)+$' { }",
                                compact({"text": "a" * count + "!"}))
    assert_limit(matching(25), matching(60), "match limit of 10,000,000 steps")


def test_an_object_with_a_million_keys(tmp_path):
    # The scanner's filter looks at a key's size, its middle and its end, so these all collide.
    keys = [f'"k{n // 1000:03}-{n % 1000:03}k":0' for n in range(1_000_000)]
    text = OPENING.decode() + "{" + ",".join(keys)
    assert rules_of(check(tmp_path, text + "}}")) == []
    [finding] = check(tmp_path, text + ',"k500-500k":1}}')["findings"]
    assert (finding["rule"], finding["pointer"]) == ("wire/duplicate-key", "/params/k500-500k")


PEAK = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
TICK = compact({"direction": "backend", "frame": {
    "jsonrpc": "2.0", "method": "tick", "params": ["x" * 300]}}).encode()
LAST = compact(reply(1, error=None)).encode()


@unsanitized
@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss has other units elsewhere")
@pytest.mark.parametrize("start, separator, end", [
    (lines([HEADER]).encode(), b"\n", b"\n" + lines([EXIT]).encode()),
    (b"[", b",", b"]"),
    (b'{"fixture_version":1,"frames":[', b",", b"]}"),
    (b'{"frames":[', b",\n", b'],"fixture_version":1}'),
], ids=["trace", "array", "fixture", "frames-first"])
def test_a_large_input_is_read_as_a_stream(tmp_path, start, separator, end):
    count = 100 * MIB // len(TICK)
    path = tmp_path / "input"
    start += compact(request(1)).encode() + separator
    path.write_bytes(packed(start) + repeated(TICK + separator, count) + packed(LAST + end))
    report = lint(path)
    assert (report["frames"], rules_of(report)) == (count + 2, ["jsonrpc/result-xor-error"])
    done = run(sys.executable, "-c", PEAK, MAGILINT, "--no-config", path)
    assert int(done.stdout.split()[-1]) < 32 * 1024
