"""magitrace diff and replay --compare: every real difference is told, briefly, and nothing else."""
import copy
import json
import random

import pytest

from burying import GENERATORS, legal
from harness import MAGITRACE, SHARED, TRACES, needs_shared, run, thinned, write_jsonl
from viewing import (EXIT, HEADER, HOSTILE, PACK, TOKEN, Shop, backend, client, is_only_text,
                     text)

MARKED = PACK.replace("stream(.ticket)", "stream(.ticket, .words)") + """
on describe {
  mark counter("frames", .number)
  for item in .items { mark name(item.sku) }
}
"""


@pytest.fixture
def shop(tmp_path):
    folder = Shop(tmp_path)
    (tmp_path / "shop.rules").write_text(MARKED)
    return folder


def compare(shop, old, new, *flags):
    """The JSON report, with the text one as `text`."""
    write_jsonl(shop.folder / "old", old)
    write_jsonl(shop.folder / "new", new)
    done, told = (shop.run("diff", *flags, *more, "old", "new") for more in (["--format=json"], []))
    report = json.loads(done.out)
    assert done.returncode == told.returncode == (not report["same"])
    return {**report, "text": told.out}


def brief(report):
    return [(each["kind"], each["label"], *(change["path"] for change in each["changes"]))
            for each in report["differences"]]


def order(number, *events, **members):
    """An exchange that issues a ticket, and the events that carry it."""
    ticket = f"t{number}"
    return [client("buy", order=number, **members), backend("ok", order=number, ticket=ticket),
            *(backend(event, ticket=ticket) for event in events)]


def test_the_key_that_pairs_a_reply_is_an_id_without_a_mark_of_its_own(shop):
    (shop.folder / "shop.rules").write_text(MARKED.replace('mark id("order", .order)', ""))
    assert compare(shop, order(1, "sent"), order(7, "sent"))["same"]


def test_ids_clocks_counters_secrets_and_spelling_are_no_difference(shop):
    first, second = "0a1b2c3d4e5f60718293", "ffeeddccbbaa99887766"
    old = [client("buy", order=1, at=5, pin="a", price=1, note="é"),
           backend("ok", order=1, ticket=first, number=1, note=f"see {first}.")]
    new = [client("buy", note="é", price=1.0, pin="b", at="noon", order="x"),
           backend("ok", order="x", ticket=second, number=7, note=f"see {second}.")]
    assert compare(shop, old, new)["text"] == "No differences\n"


@pytest.mark.parametrize("old, new, paths", [
    ({"a": {"b": 1}}, {"a": {"b": 2}}, ["a.b"]),
    ({"a": 1}, {"a": "1"}, ["a"]),
    ({"a": None}, {}, ["a"]),
    ({"a": []}, {"a": {}}, ["a"]),
    ({"a": 10**30}, {"a": 10**30 + 1}, ["a"]),
    ({"a.b": 1}, {"a.b": 2}, ['["a.b"]']),
    ({"a": [1, 2, 3]}, {"a": [0, 1, 2, 3]}, ["a[0]"]),
    ({"a": [1, 2]}, {"a": [2, 1]}, ["a[0]", "a[1]"]),
    ({"ticket": "t"}, {"ticket": None}, ["ticket"]),
    ({"items": [{"sku": "x", "n": 1}, {"sku": "y"}]},
     {"items": [{"sku": "z"}, {"sku": "y"}, {"sku": "x", "n": 2}]}, ['items["z"]', 'items["x"].n']),
    ({"items": [{"sku": "x"}]}, {"items": [{"sku": "x"}, {"sku": "x"}]}, ['items["x"]'])])
def test_a_changed_value_is_told_by_its_path(shop, old, new, paths):
    report = compare(shop, [backend("news", **old)], [backend("news", **new)])
    assert brief(report) == [("changed", "news", *paths)]


def test_named_elements_may_come_in_any_order(shop):
    items = [{"sku": "x"}, {"sku": "y"}]
    old, new = [backend("news", items=items)], [backend("news", items=items[::-1])]
    assert compare(shop, old, new)["same"]
    (shop.folder / "shop.rules").write_text(PACK)
    assert not compare(shop, old, new)["same"]


def test_requests_and_runs_may_cross(shop):
    one, two = order(1, "packed", "sent", item="a"), order(2, "sent", item="b")
    crossed = [two[0], one[0], one[2], two[1], one[1], two[2], one[3]]
    assert compare(shop, one + two, crossed)["same"]


def test_an_event_that_went_to_another_run_is_told(shop):
    report = compare(shop, order(1, "sent", item="a") + order(2, item="b"),
                     order(1, item="a") + order(2, "sent", item="b"))
    assert sorted(brief(report)) == [("added", "sent"), ("missing", "sent")]


def test_a_moved_event_is_told(shop):
    assert brief(compare(shop, order(1, "packed", "weighed", "sent"),
                         order(1, "weighed", "sent", "packed"))) == [("moved", "packed")]


def test_one_more_among_equal_requests_is_told_once_with_all_that_it_led_to(shop):
    old = [said for number in range(9) for said in order(number, f"e{number}")]
    report = compare(shop, old, old[:6] + order(50, "x", "y") + old[6:])
    assert brief(report) == [("added", "buy")]
    assert report["differences"][0]["messages_under"] == 2


def test_equal_requests_that_swap_their_answers_differ(shop):
    def talk(*answers):
        return [said for n, answer in enumerate(answers)
                for said in (client("buy", order=n), backend("ok", order=n, left=answer))]
    assert brief(compare(shop, talk(1, 2), talk(2, 1))) == [("changed", "buy", "left")] * 2


@pytest.mark.parametrize("new, outcome", [
    ([backend("no", order=1), EXIT], {"old": "ok", "new": "no"}),
    ([EXIT], {"old": "ok", "new": "no reply"}),
    ([backend("ok", order=1), {"event": "exit", "code": 3}],
     {"old": "exit status 0", "new": "exit status 3"})])
def test_another_outcome_is_told(shop, new, outcome):
    start = [HEADER, client("buy", order=1)]
    report = compare(shop, [*start, backend("ok", order=1), EXIT], start + new)
    assert [each["outcome"] for each in report["differences"]] == [outcome]


def test_a_stream_is_its_joined_text(shop):
    def stream(*pieces):
        return order(1) + [backend("parcel", ticket="t1", words=words) for words in pieces]
    assert compare(shop, stream("ab", "c"), stream("a", "b", "c"))["same"]
    assert compare(shop, stream("ab", "c"), stream("a", "x", "c"))["differences"][0]["changes"] == [
        {"path": "words", "old": '"abc"', "new": '"axc"'}]


def test_pieces_without_text_fold_only_where_just_their_numbers_differ(shop):
    def stream(*notes):
        return order(1) + [backend("parcel", ticket="t1", note=note) for note in notes]
    assert compare(shop, stream("50 %", "100 %"), stream("1 %", "70 %", "100 %"))["same"]
    assert brief(compare(shop, stream("a", "c"), stream("a", "b", "c"))) == [("added", "parcel")]


def test_a_finding_is_told_though_its_value_is_not_compared(tmp_path):
    old = legal("magi", 20_000)
    new = copy.deepcopy(old)
    new[-1]["frame"]["seq"] += 5
    report = compare(Shop(tmp_path), old, new)
    assert (report["same"], report["differences"]) == (False, [])
    assert [(each["rule"], each["old"], each["new"], each["frame"])
            for each in report["findings"]] == [("magi/seq-order", 0, 1, len(new))]


@pytest.mark.parametrize("old, new, is_notable", [(10, 90, False), (900, 1200, False),
                                                  (100, 900, True), (900, 100, True)])
def test_latency_is_told_when_notable_but_is_no_difference(shop, old, new, is_notable):
    report = compare(shop, *([client("buy", 0, order=1), backend("ok", ms * 1000, order=1)]
                             for ms in (old, new)))
    assert report["same"] and len(report["latency"]) == is_notable


def test_connections_batches_and_stray_output(tmp_path):
    def talk(conn, *frames):
        return [{"conn": conn, "direction": side, "frame": frame} for side, frame in frames]
    ask = [{"jsonrpc": "2.0", "id": n, "method": f"m{n}"} for n in (1, 2)]
    answer = [{"jsonrpc": "2.0", "id": n, "result": n} for n in (1, 2)]
    a = talk("a", ("client", ask), ("backend", answer))
    turned = talk("a", ("client", ask[::-1]), ("backend", answer[::-1]))
    b = talk("b", ("client", ask[0]), ("backend", answer[0]))
    noise = {**text("backend", "ready\n"), "conn": "b"}
    report = compare(Shop(tmp_path), a + b, b + [noise] + turned)
    assert [(each["kind"], each["connection"], each["new"]["text"])
            for each in report["differences"]] == [("added", "b", "ready\n")]


def test_ignored_labels_are_left_out(shop):
    assert compare(shop, order(1, "ad"), order(1, "ad", "ad2"), "--ignore", "ad*")["same"]


@pytest.mark.parametrize("protocol", GENERATORS)
def test_one_added_message_in_a_long_trace_is_a_few_lines(tmp_path, protocol):
    old = legal(protocol, 150_000)
    at = next(index for index in range(len(old) // 2, len(old))
              if "id" not in old[index]["frame"])
    extra = copy.deepcopy(old[at])
    extra["frame"]["unheard_of"] = True
    report = compare(Shop(tmp_path), old, old[:at] + [extra] + old[at:])
    assert "unheard_of" in json.dumps(report["differences"])
    assert len(report["differences"]) <= 3 and report["text"].count("\n") <= 15


@pytest.mark.parametrize("seed", range(6))
def test_the_edits_that_are_told_lead_from_one_list_to_the_other(shop, seed):
    """With few kinds or many, and with fewer or more edits than are followed exactly."""
    rng = random.Random(seed)
    kinds, edits = (3, 100_000)[seed % 2], (4, 600, 1500)[seed // 2]
    old = [rng.randrange(kinds) for _ in range(1500)]
    new = list(old)
    for _ in range(edits):
        new.insert(rng.randrange(len(new)), rng.randrange(kinds))
    report = compare(shop, *([backend(f"e{kind}") for kind in kinds] for kinds in (old, new)))
    told = [{each[version]["frame"] for each in report["differences"] if each[version]}
            for version in ("old", "new")]
    assert [kind for frame, kind in enumerate(old, 1) if frame not in told[0]] == [
        kind for frame, kind in enumerate(new, 1) if frame not in told[1]]
    assert len(report["differences"]) <= edits * (1 if edits < 1000 else 1.25)


@pytest.mark.parametrize("path", thinned(sorted(TRACES.glob("*/legal*.jsonl"))[::8]),
                         ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_trace_is_the_same_as_its_normalized_export(path):
    export = run(MAGITRACE, "export", "--normalize", path).stdout
    done = run(MAGITRACE, "diff", path, "-", stdin=export)
    assert (done.returncode, done.stdout) == (0, b"No differences\n")


def test_secrets_are_masked_and_text_stays_text(shop):
    halves = [backend("parcel", ticket="t", words=words) for words in (TOKEN[:20], TOKEN[20:])]
    new = [backend("news", key=TOKEN, **{HOSTILE: HOSTILE}), backend(HOSTILE, pin="1234-5678"),
           *halves, text("backend", f"{HOSTILE} {TOKEN}\n"), backend("news", complaint=HOSTILE)]
    report = compare(shop, [backend("news")], new)
    assert not any(secret in json.dumps(report) for secret in (TOKEN[20:], "1234-5678"))
    assert is_only_text(report["text"])
    assert is_only_text(shop.run("diff", "--format=json", "old", "new").out)


@pytest.mark.parametrize("words, cause", [
    (["t"], "two traces"), (["t", "t", "t"], "two traces"), (["-", "-"], "standard input"),
    (["t", "nowhere"], "nowhere"), (["t", "broken"], "broken:2"),
    (["t", TRACES / "magi/legal-tool-turn.jsonl"], "t is shop, but")])
def test_what_cannot_be_compared_is_refused(shop, words, cause):
    line = shop.record(backend("news")).read_text()
    (shop.folder / "broken").write_text(line + "{]\n" + line)
    done = shop.run("diff", *words)
    assert (done.returncode, done.out) == (2, "") and cause in done.err


@pytest.mark.parametrize("left, flags, status", [(1, ["--compare"], 0), (2, [], 0),
                                                 (2, ["--compare"], 1)])
def test_a_compared_replay_fails_on_other_content(shop, left, flags, status):
    write_jsonl(shop.folder / "live", [client("buy", order=1),
                                       backend("ok", order=1, ticket="other", left=left)])
    shop.record(HEADER, client("buy", order=1), backend("ok", order=1, ticket="t", left=1), EXIT)
    done = shop.run("replay", *flags, "t", "--", MAGITRACE, "replay", "live")
    assert (done.returncode, "~ left: 1 → 2" in done.err) == (status, bool(status))


@pytest.mark.parametrize("name", ["mcp/legal-output-just-after-cancel", "wire/hidden-values",
                                  "magi/stale-approval-accepted.expired", "wire/noise"])
def test_a_compared_replay_is_not_failed_by_what_only_the_recorder_knew(name):
    path = TRACES / f"{name}.jsonl"
    done = run(MAGITRACE, "replay", "--compare", path, "--", MAGITRACE, "replay", path)
    assert done.returncode == 0, done.stderr.decode()


@needs_shared
@pytest.mark.parametrize("name, told", [("completed", ""), ("late-event", "has moved"),
                                        ("failed", '"completed" → "failed"')])
def test_a_compared_replay_of_a_turn(name, told):
    folder = SHARED / "cases/replay"
    done = run(MAGITRACE, "replay", "--compare", folder / "turn-completed.jsonl", "--",
               MAGITRACE, "replay", folder / f"turn-{name}.jsonl")
    assert done.returncode == bool(told) and told in done.stderr.decode()


@needs_shared
def test_two_versions_of_a_server():
    done = run(MAGITRACE, "diff", *sorted(SHARED.glob("cases/recorded/sdk-filesystem*.zst")))
    told = done.stdout.decode()
    assert '+ result.tools["read_file"].outputSchema' in told and "error → result" in told
    assert "mcp/tool-input-schema: 13 → 0" in told
    assert "ping" not in told and told.count("\n") < 60
