"""magitrace show and stats, on a pack of a user's own."""
import json
import random
import re

import pytest

from containers import packed
from harness import lint
from rpc import as_mcpsnoop
from rpc import backend as rpc_backend
from rpc import client as rpc_client
from viewing import EXIT, HEADER, PACKS, TOKEN, Shop, backend, client, examples_of, text

STORY = [
    HEADER,
    client("buy", 1000, order=1, item="tea"),
    backend("ok", 13400, order=1, ticket="T"),
    backend("parcel", 20000, ticket="T", weight=1),
    backend("parcel", 21000, ticket="T", weight=2),
    backend("parcel", 22000, ticket="T", weight=3),
    {"t": 23000, **text("stderr", "scales are ")},
    {"t": 24000, **text("stderr", "slow\n")},
    {"t": 2400000, "event": "stall", "direction": "backend", "us": 2300000},
    backend("parcel", 2500000, ticket="T", weight=12),
    client("refund", 2600000, order=2),
    {"t": 2700000, **EXIT},
]


@pytest.fixture(name="shop")
def shop_fixture(tmp_path):
    shop = Shop(tmp_path)
    shop.record(*STORY)
    return shop


def frames_in(shown):
    return [int(number) for number in re.findall(r"^ *(\d+)  ", shown, re.M)]


def test_the_story_is_told_in_aligned_lines_less_what_all_of_a_side_repeats(shop):
    assert shop.output("show", "t") == """\
1  0.001  client  →  buy     order=1 item="tea"
2  0.013  backend ←  ok      to 1 in 12.4 ms  order=1
3  0.020  backend ←  parcel  weight=1
4  0.021  backend ←  parcel  weight=2
5  0.022  backend ←  parcel  weight=3
·  0.024  stderr     log     scales are slow
·  2.400  backend ←  stall   blocked for 2.30 s
6  2.500  backend ←  parcel  weight=12
   └ error: the parcel weighs 12 [shop/overweight]
7  2.600  client  →  refund  no reply  order=2
·  2.700             exit    status 0

7 frames (shop), 1 error
"""


@pytest.mark.parametrize("flags, frames", [
    ("--frames 3", [3]), ("--frames 2-4", [2, 3, 4]), ("--frames 6-", [6, 7]),
    ("--frames -2", [1, 2]), ("--frames 90-", []),
    ("--label buy", [1, 2]), ("--label r* --label ok", [2, 7]),
    ('--grep "weight":1\\b', [3]), ("--grep ^ref", [7]),
    ("--direction client", [1, 7]), ("--findings", [6]), ("--fold", [1, 2, 3, 6, 7]),
    ("--label parcel --frames 5-", [5, 6]),
])
def test_a_filter_picks_frames(shop, flags, frames):
    assert frames_in(shop.output("show", *flags.split(), "t")) == frames


def test_what_is_left_out_is_counted(shop):
    assert shop.output("show", "--frames", "1-2", "t").endswith(
        "2 of 7 frames (shop), 1 error; 1 not shown\n")
    assert "2 more, to frame 5" in shop.output("show", "--fold", "t")


def test_full_gives_the_json(shop):
    members = {"long": "é" * 500, "list": [[], {}, {"a": [1.50, None]}]}
    shop.record(client("buy", **members))
    lines = shop.output("show", "--full", "t").splitlines()
    assert json.loads("".join(lines[1:-1])) == {"shop": "buy", **members}


def test_grep_finds_a_secret_only_with_no_redact(shop):
    shop.record(client("buy", key=TOKEN))
    assert frames_in(shop.output("show", "--grep", TOKEN[:9], "t")) == []
    assert TOKEN in shop.output("show", "--no-redact", "--grep", TOKEN[:9], "t")


def test_lines_fit_the_terminal_and_have_colour_unless_it_is_unwanted(shop):
    shop.record(client("buy", a="x" * 50, b="y" * 50))
    plain = shop.on_terminal("show", "t", columns=60, NO_COLOR="1")
    assert len(plain.splitlines()[0]) == 60 and plain.splitlines()[0].endswith("…")
    coloured = shop.on_terminal("show", "t", columns=60)
    assert coloured != plain and re.sub(r"\x1b\[[\d;]*m", "", coloured) == plain


@pytest.mark.parametrize("pack", PACKS)
def test_every_finding_is_shown_under_its_frame(shop, pack):
    examples = examples_of(pack)
    for path in examples if pack in ("wire", "trace") else examples[::6]:
        shown, frame = [], None
        for line in shop.output("show", "--no-config", path).splitlines():
            if finding := re.fullmatch(r" +└ .* \[(\S+)\]", line):
                shown.append((finding[1], frame))
            elif start := re.match(r" *(\d+|·)  ", line):
                frame = start[1]
        found = [(f["rule"], f["frame"]) for f in lint(path)["findings"]]
        assert sorted(rule for rule, _ in shown) == sorted(rule for rule, _ in found), path
        assert set(shown) >= {(rule, str(frame)) for rule, frame in found if frame}, path


def stats(shop, name="t"):
    return json.loads(shop.output("stats", "--format", "json", name))


def test_stats_measure_the_story(shop):
    figures = stats(shop)
    sizes = [len(json.dumps(r["frame"], separators=(",", ":"))) for r in STORY if "frame" in r]
    assert [figures[key] for key in ("protocol", "frames", "end", "duration_us")] == [
        "shop", 7, "whole", 2699000]
    assert figures["sides"] == [
        {"side": "client", "frames": 2, "bytes": sizes[0] + sizes[6], "other_bytes": 0},
        {"side": "backend", "frames": 5, "bytes": sum(sizes[1:6]), "other_bytes": 0},
        {"side": "stderr", "frames": 0, "bytes": 0, "other_bytes": 16}]
    assert figures["labels"][-1] == {"side": "backend", "label": "parcel", "frames": 4,
                                     "bytes": sum(sizes[2:6]), "largest": sizes[5]}
    assert [(r["label"], r["answered"], r["unanswered"], r["p50_us"])
            for r in figures["requests"]] == [("buy", 1, 0, 12400), ("refund", 0, 1, None)]
    assert figures["stalls"] == [{"side": "backend", "count": 1, "total_us": 2300000,
                                  "max_us": 2300000, "after_frame": 5}]
    assert figures["limits"] == [
        {"name": "weight", "peak": 12, "limit": 10, "percent": 120, "frame": 6}]


def test_the_text_has_the_same_figures(shop):
    rows = [line.split() for line in shop.output("stats", "t").splitlines()]
    for row in ("Duration 2.70 s", "client refund 0 1 - - - -", "backend 1 2.30 s 2.30 s 5",
                "weight 12 10 120.0% 6"):
        assert row.split() in rows


def test_percentiles_are_by_nearest_rank(shop):
    orders = random.Random(1).sample(range(1, 201), 200)
    shop.record(*(client("buy", 0, order=n) for n in orders),
                *(backend("ok", 10 * n, order=n) for n in sorted(orders)))
    [row] = stats(shop)["requests"]
    assert [row[f"{name}_us"] for name in ("p50", "p90", "p99", "max")] == [1000, 1800, 1980, 2000]


def test_the_compression_ratio_is_text_over_file(shop):
    plain = shop.record(*STORY[1:6] * 200).read_bytes()
    (shop.folder / "z").write_bytes(packed(plain))
    figures = stats(shop, "z")
    assert (figures["text_bytes"], figures["file_bytes"]) == (len(plain), len(packed(plain)))
    assert figures["compression_ratio"] == pytest.approx(len(plain) / len(packed(plain)), rel=1e-3)


def test_a_reply_that_was_logged_first_finds_its_request(shop):
    shop.record(*as_mcpsnoop([rpc_backend(id=1, result={}), rpc_client(id=1, method="sum")]))
    assert "answered by 1" in shop.output("show", "t")
    assert [(r["label"], r["answered"]) for r in stats(shop)["requests"]] == [("sum", 1)]


def test_what_the_config_expects_is_no_finding(tmp_path):
    shop = Shop(tmp_path)
    shop.record(backend("parcel", weight=11), backend("parcel", weight=12))
    (tmp_path / ".magilint.json").write_text(json.dumps({"rules": ["shop.rules"], "overrides": [
        {"files": ["t"], "expect": [{"rule": "shop/overweight", "frame": 1}, "shop/complaint"]}]}))
    shown = shop.output("show", "t")
    assert "weighs 11" not in shown and "weighs 12" in shown
    assert "shop/complaint was not found" in shown
    assert shown.endswith("2 errors; 1 finding as expected\n")


def test_a_reply_and_the_latencies_say_what_the_request_was_about(tmp_path):
    shop = Shop(tmp_path)
    with open(tmp_path / "shop.rules", "a", encoding="utf-8") as pack:
        pack.write("on client describe { mark about(.article) }")
    shop.record(client("buy", 0, order=1, article="pen"), client("buy", 0, order=2, article="desk"),
                backend("ok", 1000, order=1), backend("ok", 9000, order=2))
    assert "to 2 in 9.00 ms  (desk)" in shop.output("show", "t")
    table = shop.output("stats", "t").split("slowest first\n")[1].splitlines()
    assert [row.split()[1] for row in table[1:3]] == ["desk", "pen"]
    subjects = json.loads(shop.output("stats", "--format", "json", "t"))["subjects"]
    assert [(row["about"], row["max_us"]) for row in subjects] == [("pen", 1000), ("desk", 9000)]


def test_a_range_knows_of_replies_beyond_it(tmp_path):
    shop = Shop(tmp_path)
    shop.record(client("buy", order=1), client("buy", order=2), client("buy", order=3),
                backend("ok", order=3), backend("ok", order=1))
    lines = shop.output("show", "--frames", "1-2", "t").splitlines()
    assert ["no reply" in line for line in lines[:2]] == [False, True]
