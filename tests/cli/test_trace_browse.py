"""magitrace show -C, --id and --follow, and stats on several traces."""
import json
import os
import re
import select
import signal
import subprocess

import pytest

from harness import MAGITRACE, TRACES, write_jsonl
from viewing import EXIT, HEADER, TOKEN, Shop, backend, client, text

PATIENCE = 20  # seconds; only a failing test waits this long


@pytest.fixture(name="shop")
def shop_fixture(tmp_path):
    return Shop(tmp_path)


def outline(shown):
    """The first word of each line that stands for an item, or for some that are left out."""
    return " ".join(re.findall(r"^ *(\d+(?=  )|[·⋮])", shown, re.M))


def parcels(count, *heavy):
    return [backend("parcel", ticket="T", weight=11 if number in heavy else 1)
            for number in range(1, count + 1)]


@pytest.mark.parametrize("follow", [[], ["--follow"]])
@pytest.mark.parametrize("flags, expected", [
    ("-C0", "1 7 10"),
    ("-C1", "1 2 ⋮ 6 · 7 8 9 10 11"),
    ("-C 2", "1 2 3 ⋮ 5 6 · 7 8 9 10 11 12"),
    ("-C1 --frames 8-", "8 9 10 11"),
])
def test_context(shop, follow, flags, expected):
    records = parcels(20, 1, 7, 10)
    shop.record(HEADER, *records[:6], text("stderr", "hm\n"), *records[6:], EXIT)
    assert outline(shop.output("show", *follow, *flags.split(), "t")) == expected


@pytest.mark.parametrize("follow", [[], ["--follow"]])
def test_context_in_a_long_trace_and_around_a_finding_that_is_in_no_frame(shop, follow):
    shop.record(HEADER, *parcels(2500, 1001), {"event": "exit", "signal": 11})
    assert outline(shop.output("show", *follow, "-C2", "t")) == (
        "999 1000 1001 1002 1003 ⋮ 2499 2500 ·")


@pytest.mark.parametrize("value, expected", [
    ("1", "1 4"), ("2", "2 3"), ("long-ticket-b", "2 3 5"), ("…ket-a", "1 4 6"),
])
def test_id(shop, value, expected):
    shop.record(client("buy", order=1), client("buy", order=2),
                backend("ok", order=2, ticket="long-ticket-b"),
                backend("ok", order=1, ticket="long-ticket-a"),
                backend("parcel", ticket="long-ticket-b", weight=1),
                backend("parcel", ticket="long-ticket-a", weight=2))
    assert outline(shop.output("show", "--id", value, "t")) == expected


def test_the_id_of_a_request_brings_its_progress(shop):
    def message(side, **members):
        return {"direction": side, "frame": {"jsonrpc": "2.0", **members}}

    shop.record(*(message("client", id=number, method="tools/call",
                          params={"name": "a", "_meta": {"progressToken": token}})
                  for number, token in [(1, "p"), (2, "q")]),
                *(message("backend", method="notifications/progress",
                          params={"progressToken": token, "progress": 1}) for token in "qp"),
                message("backend", id=1, result={"content": []}))
    assert outline(shop.output("show", "--protocol=mcp", "--id=1", "t")) == "1 4 5"
    assert 'no frame has an id "7"' in shop.run("show", "--protocol=mcp", "--id=7", "t").err


def test_the_id_of_a_run_brings_the_request_that_started_it(shop):
    assert outline(shop.output("show", "--id", "run-1",
                               TRACES / "magi/stale-run-accepted.jsonl")) == "3 4 5 6 7 8"


class Follower:
    """magitrace show --follow, on the file `t` or on a pipe."""

    def __init__(self, shop, *words):
        self.path, self.shown = shop.folder / "t", ""
        self.process = subprocess.Popen([MAGITRACE, "show", "--follow", *words], cwd=shop.folder,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.is_piped = words[-1] == "-"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()

    def add(self, *records):
        lines = "".join(json.dumps(record) + "\n" for record in records).encode()
        if self.is_piped:
            self.process.stdin.write(lines)
        else:
            with self.path.open("ab") as file:
                file.write(lines)

    def wait_for(self, words):
        while words not in self.shown:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], self.shown
            more = os.read(self.process.stdout.fileno(), 65536)
            assert more, self.shown
            self.shown += more.decode()


@pytest.mark.parametrize("name", ["t", "-"])
def test_following_shows_each_line_as_it_comes(shop, name):
    with Follower(shop, name) as follower:
        follower.add(HEADER, text("stderr", "starting\n"))
        follower.wait_for("starting")
        follower.add(client("buy", 1000, order=1))
        follower.wait_for("buy")
        follower.add(backend("ok", 3000, order=1), *parcels(1, 1))
        follower.wait_for("weighs 11")
        follower.add(EXIT)
        follower.wait_for("3 frames (shop), 1 error")
        assert "to 1 in 2.00 ms" in follower.shown and follower.process.wait(PATIENCE) == 0


def test_a_late_finding_names_its_frame_and_ctrl_c_sums_up(shop):
    with Follower(shop, "t") as follower:
        follower.add({"direction": "backend", "frame": {"jsonrpc": "2.0", "method": "hello"}},
                     {"direction": "client", "frame": {"jsonrpc": "2.0", "id": 1, "method": "sum"}})
        follower.wait_for("sum")
        follower.process.send_signal(signal.SIGINT)
        follower.wait_for("2 frames (jsonrpc), 1 warning\n")
        assert "warning: frame 2: " in follower.shown and follower.process.wait(PATIENCE) == 0


def test_following_goes_on_with_the_next_trace_of_that_name(shop):
    with Follower(shop, "t") as follower:
        follower.add(HEADER, client("buy", order=1))
        follower.wait_for("buy")
        follower.path.rename(shop.folder / "old")
        follower.add(HEADER, client("refund", order=1), EXIT)
        follower.wait_for("refund")
        assert follower.process.wait(PATIENCE) == 0


def test_following_stops_after_the_last_frame_that_is_wanted(shop):
    shop.record(HEADER, *parcels(5), text("stderr", "later\n"))
    shown = shop.output("show", "--follow", "--frames=-2", "t")
    assert outline(shown) == "1 2" and "no findings" in shown


def test_following_never_shows_the_start_of_a_streamed_secret(shop):
    with Follower(shop, "--protocol=magi", "--full", "t") as follower:
        for number, piece in enumerate(["Here: " + TOKEN[:12], TOKEN[12:26], TOKEN[26:], " ok"]):
            follower.add({"direction": "backend", "frame": {
                "type": "event", "event": "message.delta",
                "data": {"message_id": "m", "text": piece, "end": f"<{number}>"}}})
            follower.wait_for(f"<{number}>")
        assert "Here: " in follower.shown and " ok" in follower.shown
        assert not any(TOKEN[start:start + 5] in follower.shown for start in range(4, 35))


def orders(*milliseconds):
    return [record for order, time in enumerate(milliseconds)
            for record in (client("buy", order * 10**6, order=order),
                           backend("ok", order * 10**6 + time * 1000, order=order))]


def test_stats_lists_the_slowest_calls(shop):
    shop.record(*orders(5, 30, *range(10, 22), 30))
    stats = json.loads(shop.output("stats", "--format=json", "t"))
    assert [call["latency_us"] // 1000 for call in stats["slowest"]] == [30, 30, *range(21, 13, -1)]
    assert stats["slowest"][0] == {"side": "client", "label": "buy", "about": None, "frame": 3,
                                   "reply_frame": 4, "latency_us": 30000, "connection": None}
    assert re.search(r"Slowest calls\n.*\n  30.0 ms  client  buy +3 +4\n",
                     shop.output("stats", "t"))


def test_stats_adds_up_several_traces(shop):
    shop.record(*orders(1, 2), client("buy", 3 * 10**6, order=0))
    write_jsonl(shop.folder / "u", [*orders(9), *parcels(1)])
    stats = json.loads(shop.output("stats", "--format=json", "t", "u", "./t"))
    assert (stats["path"], stats["protocol"], stats["frames"]) == (None, "shop", 8)
    assert [(file["path"], file["frames"]) for file in stats["files"]] == [("t", 5), ("u", 3)]
    assert [(row["answered"], row["unanswered"], row["p50_us"], row["max_us"])
            for row in stats["requests"]] == [(3, 1, 2000, 9000)]
    assert [(row["path"], row["frame"]) for row in stats["slowest"] + stats["limits"]] == [
        ("u", 1), ("t", 3), ("t", 1), ("u", 3)]


def test_stats_names_each_trace_that_it_cannot_read_and_measures_the_others(shop):
    shop.record(*orders(1))
    done = shop.run("stats", "gone", "t", "lost")
    assert done.returncode == 2 and "Frames    2" in done.out
    assert re.findall(r"error: (\w+):", done.err) == ["gone", "lost"]
