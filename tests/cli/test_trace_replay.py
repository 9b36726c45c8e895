"""magitrace replay, as the backend and as the client."""
import json
import signal

import pytest

from containers import reply, request, wire_bytes
from harness import MAGITAP, MAGITRACE, SHARED, TRACES, lint, needs_shared, rules_of, run
from harness import write_jsonl
from magi_talk import Talk, as_trace, number
from tapping import finish, python, shell, started
from viewing import EXIT, HEADER, TOKEN, Shop, backend, client, text, wire

# One side of a conversation that insists on every frame, and knows nothing of ids.
STICKLER = """
import json
for record in map(json.loads, open(sys.argv[1])):
    if record.get("direction") == sys.argv[2]:
        print(json.dumps(record["frame"]), flush=True)
    elif "frame" in record:
        came = json.loads(input())
        assert came == record["frame"], (came, record)
"""
SALE = [client("buy", order=1), backend("ok", order=1, ticket="A"),
        client("track", order=2, ticket="A"), backend("parcel", ticket="A", weight=1),
        backend("parcel", ticket="A", weight=2), backend("ok", order=2)]


@pytest.fixture(name="shop")
def shop_fixture(tmp_path):
    return Shop(tmp_path)


def stickler(shop, records, side):
    return [*python(STICKLER), str(write_jsonl(shop.folder / "live", records)), side]


def drive(shop, live, *flags):
    """Replay `t` against a backend whose own idea of the conversation is `live`."""
    return shop.run("replay", *flags, "t", "--", *stickler(shop, live, "backend"))


def serve(shop, live):
    """Replay `t` to such a client. Gives both exit statuses, and the replay's stderr."""
    with started([MAGITRACE, "replay", "t"], cwd=shop.folder) as replay, \
            started(stickler(shop, live, "client"), stdin=replay.stdout, stdout=replay.stdin,
                    stderr=None) as peer:
        replay.stdin.close()
        return peer.wait(), replay.wait(), replay.stderr.read().decode()


def against_itself(path, trace):
    done = run(MAGITRACE, "replay", path, "--", MAGITAP, "-o", trace, "--",
               MAGITRACE, "replay", path)
    assert (done.returncode, done.stderr) == (0, b"")
    return lint(trace)


@needs_shared
def test_the_upstream_fixture_passes_through_the_tap(trace):
    fixture = SHARED / "samples/upstream/magi-tool-turn.json"
    for report in (against_itself(fixture, trace), lint(fixture)):
        assert (report["protocol"], report["frames"], rules_of(report)) == ("magi", 35, [])


@pytest.mark.parametrize("example", [
    "magi/legal-tool-turn", "magi/legal-bare-frames", "magi/stale-approval-accepted",
    "magi/seq-order.repeated-frame", "klbr/legal-conversation", "mcp/legal-recorded-everything",
    "mcp/legal-recorded-stateless", "dsh/legal-sdk-conversation",
    "acp/legal-recorded-example-agent", "lsp/legal-recorded-clangd",
])
def test_a_replay_of_both_sides_has_the_frames_and_findings_of_its_recording(trace, example):
    path = TRACES / f"{example}.jsonl"
    live, recorded = against_itself(path, trace), lint(path)
    assert (live["frames"], rules_of(live)) == (recorded["frames"], rules_of(recorded))


@pytest.mark.parametrize("seed", range(4))
def test_a_client_with_other_request_ids_is_served(shop, seed):
    shop.record(*as_trace(number(Talk(seed).frames)))
    assert serve(shop, as_trace(number(Talk(seed, id_prefix="live-").frames))) == (0, 0, "")


@pytest.mark.parametrize("seed", range(4))
def test_a_backend_that_mints_other_ids_is_driven(shop, seed):
    shop.record(*as_trace(number(Talk(seed).frames)))
    done = drive(shop, as_trace(number(Talk(seed, minting=1).frames)))
    assert (done.returncode, done.err) == (0, "")


def renamed(records, **names):
    return [{**record, "frame": {key: names[key].get(value, value) if key in names else value
                                 for key, value in record["frame"].items()}} for record in records]


def test_a_pack_of_your_own_says_which_ids_to_bind(shop):
    shop.record(*SALE)
    assert serve(shop, renamed(SALE, order={1: 2, 2: "x"})) == (0, 0, "")
    assert drive(shop, renamed(SALE, ticket={"A": 99})).returncode == 0


def test_progress_tokens_are_bound_apart_from_request_ids(shop):
    def call(request_id, token):
        progress = {"jsonrpc": "2.0", "method": "notifications/progress",
                    "params": {"progressToken": token, "progress": 1}}
        return [request(request_id, method="tools/call",
                        params={"name": "a", "_meta": {"progressToken": token}}),
                {"direction": "backend", "frame": progress}, reply(request_id, {"content": []})]
    shop.record(*call(1, 1), *call(2, 2))
    assert serve(shop, call(2, "p") + call(7, 1)) == (0, 0, "")


def test_concurrent_requests_may_come_in_any_order(shop):
    shop.record(client("buy", order=1, item="tea"), client("buy", order=2, item="rum"),
                backend("ok", order=1), backend("no", order=2))
    live = [client("buy", order=8, item="rum"), client("buy", order=9, item="tea"),
            backend("ok", order=9), backend("no", order=8)]
    assert serve(shop, live) == (0, 0, "")


@pytest.mark.parametrize("parcels", [0, 1, 5])
def test_a_stream_may_have_another_length(shop, parcels):
    shop.record(*SALE)
    assert drive(shop, SALE[:3] + [SALE[3]] * parcels + SALE[5:]).returncode == 0


@pytest.mark.parametrize("framing", ["content-length", "u32be"])
def test_a_longer_id_gets_a_longer_frame(shop, framing):
    shop.record({**request(1), "framing": framing}, {**reply(1), "framing": framing})
    done = shop.run("replay", "t", stdin=wire_bytes(request("long é")["frame"], framing))
    assert done.stdout == wire_bytes(reply("long é")["frame"], framing)


def test_nothing_is_sent_before_its_cause(shop):
    shop.record(backend("welcome"), *SALE)
    done = shop.run("replay", "t", stdin=wire(SALE[:1]))
    assert (done.returncode, done.stdout) == (1, wire([backend("welcome"), SALE[1]]))
    assert done.err == ("magitrace: the client departed from t\n"
                        '  expected  frame 4, track: {"shop":"track","order":2,"ticket":"A"}\n'
                        "  came      the end of its output\n")


def test_a_mismatch_says_what_was_expected_and_what_came(shop):
    shop.record(*SALE)
    done = shop.run("replay", "t", stdin=wire([client("steal", order=1, key=TOKEN)]))
    assert (done.returncode, done.out) == (1, "") and TOKEN not in done.err
    assert "expected  frame 1, buy: " in done.err and "came      steal: " in done.err

    done = drive(shop, [SALE[0], backend("no", order=1)])
    assert done.returncode == 1
    assert "expected  frame 2, ok: " in done.err and "came      no: " in done.err


@pytest.mark.parametrize("records", [SALE[:2], [HEADER, *SALE[:2], EXIT]], ids=["open", "whole"])
def test_a_second_reply_is_a_mismatch_even_at_the_end(shop, records):
    shop.record(*records)
    done = drive(shop, [*SALE[:2], SALE[1]])
    assert done.returncode == 1 and "expected  nothing more" in done.err


def test_ignored_labels_may_come_or_not(shop):
    shop.record(HEADER, SALE[0], backend("log.old"), SALE[1], EXIT)
    live = [SALE[0], backend("log.new"), SALE[1]]
    assert drive(shop, live).returncode == 1
    assert drive(shop, live, "--ignore", "log.*").returncode == 0


def test_a_silent_client_times_out(shop):
    shop.record(*SALE)
    with started([MAGITRACE, "replay", "--timeout", "0.1", "t"], cwd=shop.folder) as replay:
        assert replay.wait() == 1
        assert b"nothing that matches, for 0.1 s" in replay.stderr.read()


@pytest.mark.parametrize("code, came", [
    ("exec sleep 100", "nothing that matches, for 0.2 s"),
    ("while echo; do sleep 0.01; done", "nothing that matches, for 0.2 s"),
])
def test_a_backend_that_does_not_answer_times_out_and_is_ended(shop, code, came):
    shop.record(*SALE)
    done = shop.run("replay", "--timeout", "0.2", "t", "--", *shell(code), timeout=60)
    assert done.returncode == 1 and came in done.err


@pytest.mark.parametrize("code, came", [
    ("echo Listening", "bytes that are no frame: Listening"),
    ("exit 3", "the end of its output; then an exit with status 3"),
    ("""read x; echo '{"shop":"ok","order":1}'; kill -9 $$""", "death by signal 9"),
])
def test_noise_and_crashes_are_mismatches(shop, code, came):
    shop.record(HEADER, *SALE[:2], EXIT)
    done = shop.run("replay", "t", "--", *shell(code))
    assert done.returncode == 1 and came in done.err


@pytest.mark.parametrize("ending, status", [({"code": 3}, 3), ({"signal": 9}, -signal.SIGKILL)])
def test_a_replayed_backend_misbehaves_and_ends_as_the_recorded_one_did(shop, ending, status):
    shop.record(HEADER, SALE[0], text("backend", "oops\n"), text("stderr", "panic\n"),
                {"event": "exit", **ending})
    with started([MAGITRACE, "replay", "t"], cwd=shop.folder) as replay:
        assert finish(replay, wire(SALE[:1])) == (status, b"oops\n", b"panic\n")


def test_both_sides_may_write_more_than_a_pipe_holds_before_they_read(shop):
    bulk = "x" * 500_000
    shop.record(client("buy", order=1, bulk=bulk), backend("news", bulk=bulk), SALE[1])
    live = [backend("news", bulk=bulk), client("buy", order=1, bulk=bulk), SALE[1]]
    assert drive(shop, live).returncode == 0


def test_frames_of_no_known_sender_are_refused(shop):
    (shop.folder / "t").write_text(json.dumps(SALE[0]["frame"]))
    done = shop.run("replay", "t")
    assert done.returncode == 2 and "cannot tell who sent it" in done.err
