"""What all of magitrace's commands have in common, and cat."""
import os
import random
import subprocess

import pytest

from containers import in_pieces, packed, reply, request, wire_bytes
from harness import MAGITAP, MAGITRACE, SOURCE, TRACES, run
from pages import check_page
from viewing import EXIT, HEADER, HOSTILE, TOKEN, Shop, backend, client, is_only_text, text, wire

READERS = [["show"], ["show", "--full"], ["stats"], ["stats", "--format", "json"], ["export"],
           ["export", "--normalize"], ["cat", "--direction", "backend"]]
each_reader = pytest.mark.parametrize("words", READERS, ids=" ".join)


@pytest.fixture(name="shop")
def shop_fixture(tmp_path):
    return Shop(tmp_path)


@pytest.mark.parametrize("page", ["magitrace.md", "walkthrough.md"])
def test_the_manual_is_true(tmp_path, page):
    (tmp_path / "traces").symlink_to(TRACES)
    (tmp_path / "demo").symlink_to(SOURCE / "demo")
    identity = {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER")
                for part in ("NAME", "EMAIL")}
    commands = check_page(SOURCE / "doc" / page, tmp_path, GIT_CONFIG_GLOBAL=os.devnull, **identity)
    assert any("magitrace replay" in command for command in commands)


@pytest.mark.parametrize("line, complaint", [
    ("", "no command was given"),
    ("shw t", "did you mean 'show'?"),
    ("show", "show needs a trace"),
    ("show t t", "takes one trace"),
    ("show missing", "missing: No such file"),
    ("show .", "Is a directory"),
    ("show --ful=1 t", "did you mean '--full'?"),
    ("show --normalize t", "show does not take --normalize"),
    ("show --frames 5-2 t", "--frames takes a frame or a range"),
    ("show --frames 0 t", "--frames takes a frame or a range"),
    ("show --grep ( t", "missing closing parenthesis"),
    ("show --protocol shoop t", "shop"),
    ("stats --format xml t", "takes text or json"),
    ("cat t", "cat needs --direction"),
    ("replay -", "the trace must be a file"),
    ("replay --timeout -1 t", "a number of seconds"),
    ("replay t cat", "put -- before the command"),
    ("replay t --", "no command after --"),
    ("replay t -- ./missing", "cannot run ./missing"),
])
def test_a_mistake_is_named(shop, line, complaint):
    shop.record(client("buy"))
    done = shop.run(*line.split())
    assert (done.returncode, done.out) == (2, "")
    assert complaint in done.err


@each_reader
def test_standard_input_is_read_like_a_file(shop, words):
    data = packed(shop.record(client("buy", order=1), backend("ok", order=1)).read_bytes())
    (shop.folder / "+").write_bytes(data)
    assert shop.output(*words, "-", stdin=data) == shop.output(*words, "+").replace("+", "-")


@each_reader
def test_a_damaged_input_fails_at_its_place(shop, words):
    path = shop.record(*[backend("ok")] * 3)
    path.write_text(path.read_text() + "<<<<<<< HEAD\n" + path.read_text())
    done = shop.run(*words, "t")
    assert done.returncode == 2 and "t:4:1: " in done.err
    assert ("ok" in done.out) == (words[0] != "export")


@each_reader
def test_a_failed_write_is_an_error(shop, words):
    shop.record(backend("ok"))
    with open("/dev/full", "wb") as full:
        done = subprocess.run([MAGITRACE, *words, "t"], cwd=shop.folder, stdout=full,
                              stderr=subprocess.PIPE, check=False)
    assert done.returncode == 2 and b"No space left" in done.stderr


@pytest.mark.parametrize("words", [*READERS, ["replay"], ["replay", "--", "echo", HOSTILE]],
                         ids=lambda words: " ".join(words[:3]))
def test_hostile_text_stays_text_on_a_terminal(shop, words):
    shop.record(HEADER, backend(HOSTILE, complaint=HOSTILE, **{HOSTILE: [HOSTILE]}),
                text("backend", HOSTILE + "\n"), text("stderr", HOSTILE),
                {"direction": "backend", "base64": "/5sbCg=="}, {"event": HOSTILE}, EXIT)
    shown = shop.on_terminal(words[0], "t", *words[1:], NO_COLOR="1")
    # These two keep the recorded lines, and no CI runner reads a terminal.
    if words[0] in ("cat", "replay"):
        shown = shown.replace("\n::", "\n")
    assert "title" in shown and is_only_text(shown)


@pytest.mark.parametrize("words", READERS[:-1], ids=" ".join)
def test_secrets_are_masked(shop, words):
    shop.record(client(f"use {TOKEN}", order=1, pin="739154826"), backend("no", complaint=TOKEN),
                text("stderr", "key " + TOKEN[:12]), text("stderr", TOKEN[12:] + "\n"),
                text("client", '{"shop":"buy","pin":"7391'), text("client", '54826"}\n'))
    shown = shop.output(*words, "t")
    assert "REDACT" in shown
    assert not any(part in shown for part in (TOKEN[4:12], TOKEN[12:], "7391", "54826"))


@each_reader
def test_a_recording_with_no_frames_can_be_looked_at(shop, words):
    shop.record(HEADER, text("backend", "usage: server\n"), {"event": "exit", "code": 2})
    assert ("usage: server" if words[0] != "stats" else "14") in shop.output(*words, "t")


def test_an_unknown_protocol_is_shown_with_a_remark(shop):
    shop.record({"direction": "client", "frame": {"hello": "there"}})
    done = shop.run("show", "t")
    assert done.returncode == 0 and 'hello="there"' in done.out
    assert "no pack knows this protocol" in done.err


def test_cat_gives_back_what_the_tap_read(trace):
    rng = random.Random(1)
    pieces = [b'{"a": 1}\n', b'{"b":"\\u00e9"}\r\n', b"Content-Length: 2\r\n\r\n{}", b"\n",
              b"\0\0\0\2[]", rng.randbytes(300)]
    sent = b"".join(rng.choices(pieces, k=500)) + b'{"half":'
    assert run(MAGITAP, "-o", trace, "--", "tee", "/dev/stderr", stdin=sent).returncode == 0
    for direction in ("client", "backend", "stderr"):
        assert run(MAGITRACE, "cat", "--direction", direction, trace).stdout == sent


@pytest.mark.parametrize("framing", ["lines", "content-length", "u32be"])
def test_cat_frames_records_however_they_were_stored(shop, framing):
    records = [request(1), reply(1), request(2), reply(2)]
    shop.record(*({**record, "framing": framing} for record in records[:2]),
                *in_pieces(records[2:], framing, random.Random(1)))
    assert shop.run("cat", "--direction", "backend", "t").stdout == b"".join(
        wire_bytes(record["frame"], framing) for record in records[1::2])


def test_cat_asks_the_pack_who_sent_a_bare_frame(shop):
    requests = [{"frame": {"protocol": "magi-code.local-agent", "method": "status"}}]
    events = [{"frame": {"protocol": "magi-code.local-agent", "seq": 1}}]
    (shop.folder / "t").write_bytes(wire(requests + events + requests))
    assert shop.run("cat", "--direction", "client", "t").stdout == wire(requests * 2)


def test_cat_says_when_a_trace_is_cut(shop):
    shop.record(HEADER, backend("ok"))
    done = shop.run("cat", "--direction", "backend", "t")
    assert (done.returncode, done.out) == (0, '{"shop":"ok"}\n') and "cut short" in done.err
