"""magitrace replay --check: the demo's backend, and backends of a user's own protocol."""
import json
import re
import sys

import pytest

from harness import MAGITRACE, SHARED, SOURCE, TRACES, lint, needs_shared, rules_of, run
from tapping import python, shell
from viewing import EXIT, HEADER, PACK, TOKEN, Shop, backend, client

DEMO = [sys.executable, SOURCE / "demo/backend.py"]
TURN = SOURCE / "demo/turn.json"

# What a released pack could say about the shop's tickets.
TICKET_RULES = """
rule unshipped error "A ticket is shipped or voided" why "The customer would wait for ever."
rule void-shipped error "A voided ticket is not shipped" why "The customer has said no."
rule void-twice error "A ticket is voided once" why "The shop would pay back twice."
table tickets
on backend .shop == "ok" and has .ticket { tickets[.ticket] = {open: true} }
on backend .shop == "shipped" {
  expect not tickets[.ticket].void else void-shipped
  delete tickets[.ticket].open
}
on backend .shop == "voided" {
  tickets[.ticket].void = true
  delete tickets[.ticket].open
}
on client .shop == "void" {
  expect not tickets[.ticket].asked else void-twice
  tickets[.ticket].asked = true
}
at end { for ticket in tickets { expect not ticket.open else unshipped at ticket blame backend } }
"""
TICKET_MARKS = """
on backend describe .shop == "ok" and has .ticket {
  mark opens(.ticket)
  mark cancel('{"shop":"void","ticket":' + json(.ticket) + '}')
}
on backend describe .shop in ["shipped", "voided"] { mark ends(.ticket) }
"""
# Sends three parcels for each order and then ships it, unless it is voided meanwhile.
SHOP = """
import json, threading, uuid
fault, lock, state = sys.argv[1], threading.Lock(), {}
def say(kind, **members):
    print(json.dumps({"shop": kind, **members}), flush=True)
def ship(ticket):
    for weight in (1, 2, 3, None):
        time.sleep(0.15 if fault == "slow" else 0.004)
        with lock:
            if state[ticket] == "void" and fault != "race" or (not weight and fault == "stall"):
                return
            say("parcel", ticket=ticket, weight=weight) if weight else say("shipped", ticket=ticket)
            state[ticket] = state[ticket] if weight else "shipped"
for order in map(json.loads, sys.stdin):
    with lock:
        if order["shop"] == "buy":
            ticket = str(uuid.uuid4())
            state[ticket] = "open"
            say("ok", order=order["order"], ticket=ticket)
            threading.Thread(target=ship, args=[ticket], daemon=True).start()
        elif state[order["ticket"]] == "open":
            state[order["ticket"]] = "void"
            say("voided", ticket=order["ticket"])
"""
SALE = [client("buy", order=1), backend("ok", order=1, ticket="A"),
        *(backend("parcel", ticket="A", weight=weight) for weight in (1, 2, 3)),
        backend("shipped", ticket="A")]


@pytest.fixture(name="shop")
def shop_fixture(tmp_path):
    shop = Shop(tmp_path)
    (tmp_path / "shop.rules").write_text(PACK + TICKET_RULES + TICKET_MARKS)
    shop.record(*SALE)
    return shop


def without_marks(shop):
    (shop.folder / "shop.rules").write_text(PACK + TICKET_RULES)


def hunt(shop, *flags, fault="none", command=None):
    return shop.run("replay", "--check", *flags, "t", "--", *(command or [*python(SHOP), fault]))


def hunt_demo(fixture, *flags, race=()):
    done = run(MAGITRACE, "replay", "--check", *flags, fixture, "--", *DEMO, *race)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def client_frames(path):
    records = map(json.loads, path.read_text().splitlines())
    return [r["frame"] for r in records if r.get("direction") == "client" and "frame" in r]


def test_the_correct_backend_passes():
    status, out, err = hunt_demo(TURN, "--repeat", 8)
    assert (status, err) == (0, "") and out.startswith("Passed 8 of 8 rounds")


@pytest.mark.parametrize("race, rule", [
    ("late-event", "magi/event-after-finish"), ("stale-cancel", "magi/stale-run-accepted"),
    ("stale-approval", "magi/stale-approval-accepted"), ("seq-before-await", "magi/seq-order")])
def test_each_race_is_caught_from_a_fixture_that_does_not_have_it(race, rule, trace):
    assert hunt_demo(TURN, race=["--race", race])[0] == 0
    status, out, _ = hunt_demo(TURN, "--repeat", 60, "--seed", 1, "-o", trace,
                               race=["--race", race])
    assert status == 1 and re.search(r"Failed in round (\d+) of 60, with --seed \1\.", out)
    report = lint(trace)
    first = report["findings"][0]
    assert (first["rule"], report["end"]) == (rule, "whole")
    assert out.startswith(f"{trace}:{first['line']}:{first['column']}: error: {first['message']}")
    assert {finding["side"] for finding in report["findings"]} == {"backend"}


@pytest.mark.parametrize("name", ["legal-answer-crosses-cancel", "legal-stale-requests-refused"])
def test_another_backends_fixture_draws_no_false_alarm(name, trace):
    status, out, _ = hunt_demo(TRACES / f"magi/{name}.jsonl", "--repeat", 3, "-o", trace)
    assert (status, rules_of(lint(trace))) == (0, []), out


@needs_shared
def test_a_question_that_the_fixture_does_not_have_is_refused(tmp_path):
    trace = tmp_path / "trace.jsonl"
    assert hunt_demo(SHARED / "samples/upstream/magi-tool-turn.json", "-o", trace)[0] == 0
    answers = [frame["params"]["allow"] for frame in client_frames(trace)
               if frame["method"] == "approval.answer"]
    assert answers == [False, True, False]


def test_a_users_marks_find_a_race_and_the_client_stays_legal(shop):
    assert hunt(shop, fault="race").returncode == 0
    caught = hunt(shop, "--repeat", 40, fault="race")
    assert caught.returncode == 1 and "[shop/void-shipped]" in caught.out
    assert "Add -o FILE" in caught.out
    # The moves would void some tickets twice, which the pack forbids.
    passed = hunt(shop, "--repeat", 12)
    assert (passed.returncode, passed.err) == (0, "") and "Passed 12 of 12" in passed.out


def test_a_pack_with_no_marks_still_waits_for_what_the_rules_say_is_owed(shop):
    without_marks(shop)
    shop.record(*SALE[:2])
    done = hunt(shop, "--seed", 5, "-o", "kept", fault="slow")
    assert done.returncode == 0 and "marks none of these frames as movable" in done.err
    assert '"shipped"' in (shop.folder / "kept").read_text()


def test_a_frame_that_the_rules_forbid_now_is_held_back(shop):
    shop.record(*SALE, client("buy", order=2), backend("ok", order=2, ticket="B"),
                backend("shipped", ticket="B"), client("void", ticket="A"),
                client("void", ticket="B"))
    one_ticket = python("import json\nfor order in map(json.loads, sys.stdin):\n"
                        "  if 'order' in order:\n"
                        "    print(json.dumps(dict(shop='ok', order=order['order'], ticket='X')))\n"
                        "    print(json.dumps(dict(shop='shipped', ticket='X')), flush=True)")
    done = hunt(shop, "-o", "kept", command=one_ticket)
    assert done.returncode == 0 and "never sent, since it would break shop/void-twice" in done.err
    sent = client_frames(shop.folder / "kept")
    assert [frame["shop"] for frame in sent] == ["buy", "buy", "void"]


def test_a_pass_says_what_it_never_reached(shop):
    shop.record(*SALE, client("void", ticket="A"))
    done = hunt(shop, command=shell("""read x; echo '{"shop":"no","order":1}'; cat >/dev/null"""))
    assert done.returncode == 0
    assert "frame 1 of t (buy) never got the recorded kind of reply" in done.err
    assert "frame 7 of t (void) was never sent" in done.err


@pytest.mark.parametrize("command, account", [
    (shell("cat >/dev/null"), 'waited 0.4 s for the reply to frame 1, buy: {"shop":"buy"'),
    (shell("printf '{\"shop\":'; cat >/dev/null"), "8 bytes of an unfinished frame have come"),
    (shell("read x"), "closed its output before the reply to frame 1"),
    (shell("read x; echo Traceback >&2; kill -9 $$"), 'its stderr ends "Traceback"'),
    (shell("""read x; echo '{"shop":"no","order":1}'; exec sleep 60"""), "for it to exit"),
    (shell("""read x; echo '{"shop":"no","order":1}'; cat; exit 3"""), "exits with status 3"),
    (shell("""read x; echo '{"shop":"ok","order":1,"ticket":"Z"}'; cat >/dev/null"""),
     "for the end of the work of frame 2, ok"),
])
def test_a_hang_or_a_crash_says_what_was_awaited(shop, command, account):
    shop.record(HEADER, *SALE, EXIT)
    done = hunt(shop, "--timeout", 0.4, command=command)
    assert done.returncode == 1 and account in done.out, done.out


def test_a_hang_for_want_of_our_answer_is_not_the_backends_fault(shop):
    with (shop.folder / "shop.rules").open("a") as pack:
        pack.write('on backend describe .shop == "pay?" { mark request(.bill) }')
    done = hunt(shop, "--timeout", 0.4,
                command=shell("""read x; echo '{"shop":"pay?","bill":1}'; cat >/dev/null"""))
    assert (done.returncode, done.out) == (2, "")
    assert "neither the fixture nor the pack has a legal answer to pay?" in done.err


def test_the_kept_trace_has_its_secrets_masked(shop):
    hunt(shop, "-o", "kept", command=shell(f"echo {TOKEN} >&2"))
    kept = (shop.folder / "kept").read_text()
    assert '"stderr"' in kept and TOKEN not in kept


def test_a_terminal_shows_progress(shop):
    shown = shop.on_terminal("replay", "--check", "--repeat", "2", "t", "--", *python(SHOP), "none")
    assert "Round 2 of 2" in shown and "Passed 2 of 2" in shown.rpartition("\x1b[K")[2]


@pytest.mark.parametrize("words, message", [
    ("--check t", "needs a backend"), ("--repeat 2 t -- true", "--repeat needs --check"),
    ("--check --repeat 0 t -- true", "a number of rounds"),
    ("--check --seed -1 t -- true", "a whole number"),
    ("--check --speed 1 t -- true", "--speed does not go with --check"),
    ("--check -o t t -- true", "cannot replace its own input"),
    ("--check -o no/such t -- true", "no/such: No such file"),
    ("--check -o . t -- true", ".: Is a directory"),
    ("--check t -- ./nothing", "cannot run ./nothing"),
    ("--check --no-config t -- true", "needs a pack's rules"),
])
def test_bad_input_is_refused(shop, words, message):
    done = shop.run("replay", *words.split())
    assert (done.returncode, done.out) == (2, "") and message in done.err


@pytest.mark.parametrize("name", ["dap/legal-session", "dsh/legal-sdk-conversation"])
def test_a_hunt_and_a_mock_keep_each_others_counters_right(name):
    fixture = TRACES / f"{name}.jsonl"
    done = run(MAGITRACE, "replay", "--check", "--repeat", 4, fixture, "--",
               MAGITRACE, "mock", fixture)
    assert done.stdout.startswith(b"Passed 4 of 4") and b"warning" not in done.stderr


def test_work_that_only_a_cancel_ends_is_no_hang_when_the_cancel_is_moved(shop):
    with (shop.folder / "shop.rules").open("a") as pack:
        pack.write('on client describe .shop == "void" { mark movable() }')
    shop.record(*SALE[:3], client("void", ticket="A"), backend("voided", ticket="A"))
    done = hunt(shop, "--repeat", 10, "--timeout", 5, fault="stall")
    assert (done.returncode, done.err) == (0, ""), done.out
