"""magitrace mock, with built-in packs and with a user's own."""
import json

import pytest

import rpc
from harness import MAGITRACE, SOURCE, TRACES, lint, rules_of, run, write_jsonl
from viewing import Shop, backend, client, wire

HELLO = [rpc.client(id=0, method="initialize",
                    params={"protocolVersion": "2025-03-26", "capabilities": {},
                            "clientInfo": {"name": "recorded", "version": "1"}}),
         rpc.backend(id=0, result={"protocolVersion": "2025-03-26", "capabilities": {"tools": {}},
                                   "serverInfo": {"name": "s", "version": "1"}})]


def call(number, word, **meta):
    return rpc.client(id=number, method="tools/call",
                      params={"name": "echo", "arguments": {"word": word}, "_meta": meta})


def echoed(number, word):
    return rpc.backend(id=number, result={"content": [{"type": "text", "text": word}]})


def progress(token):
    return rpc.backend(method="notifications/progress",
                       params={"progressToken": token, "progress": 1})


def frames(records):
    return [record["frame"] for record in records]


def ask(folder, fixtures, sent):
    """The status, the frames and the stderr of a mock that is sent those records."""
    paths = [write_jsonl(folder / f"{n}.jsonl", records) for n, records in enumerate(fixtures)]
    done = run(MAGITRACE, "mock", *paths, stdin=wire(sent))
    return done.returncode, list(map(json.loads, done.stdout.splitlines())), done.stderr.decode()


def test_requests_are_answered_by_content_in_any_order_and_from_any_fixture(tmp_path):
    fixtures = [[*HELLO, call(1, "a"), call(2, "b"), echoed(2, "B"), echoed(1, "A")],
                [*HELLO, call(1, "c"), echoed(1, "C")]]
    assert ask(tmp_path, fixtures, [call(f"x{n}", word) for n, word in enumerate("cbabc")]) == (
        0, frames(echoed(f"x{n}", word) for n, word in enumerate("CBABC")), "")


def test_equal_requests_get_their_answers_in_turn_and_then_the_last_again(tmp_path):
    fixture = [*HELLO, call(1, "a"), echoed(1, "first"), call(2, "a"), echoed(2, "second")]
    assert ask(tmp_path, [fixture], [call(n, "a") for n in (7, 8, 9)])[1] == frames(
        [echoed(7, "first"), echoed(8, "second"), echoed(9, "second")])


def test_diagnostics_go_with_the_change_of_their_document(tmp_path):
    def change(uri, version):
        return rpc.client(method="textDocument/didChange", params={
            "textDocument": {"uri": uri, "version": version}, "contentChanges": []})

    def diagnostics(uri, **version):
        return rpc.backend(method="textDocument/publishDiagnostics",
                           params={"uri": uri, **version, "diagnostics": []})

    changes = [change("file:///a", 1), change("file:///a", 2), change("file:///b", 1)]
    effects = [diagnostics("file:///a", version=1), diagnostics("file:///a"),
               diagnostics("file:///b", version=1)]
    query = rpc.client(id=1, method="workspace/symbol", params={"query": ""})
    reply = rpc.backend(id=1, result=[])
    fixture = [*changes, query, *effects, reply]
    sent = [query, changes[0], query, changes[1], query, changes[2]]
    assert ask(tmp_path, [fixture], sent)[1] == frames(
        [reply, effects[0], reply, effects[1], reply, effects[2]])


def test_progress_goes_with_its_own_call_and_only_if_asked_for(tmp_path):
    fixture = [*HELLO, call(1, "a", progressToken=1), call(2, "b"), progress(1), echoed(2, "B"),
               echoed(1, "A")]
    sent = [call(5, "b"), call(6, "a", progressToken="t"), call(7, "a")]
    assert ask(tmp_path, [fixture], sent)[1] == frames(
        [echoed(5, "B"), progress("t"), echoed(6, "A"), echoed(7, "A")])


def test_a_reply_waits_for_the_answer_to_the_backends_question(tmp_path):
    def roots(number):
        return [rpc.backend(id=number, method="roots/list"),
                rpc.client(id=number, result={"roots": []})]
    fixture = [*HELLO, call(1, "a"), *roots(4), echoed(1, "A")]
    sent = [call(1, "a"), call(2, "a"), roots(5)[1]]
    assert ask(tmp_path, [fixture], sent)[1] == frames([roots(4)[0], roots(5)[0], echoed(2, "A")])


def test_a_ping_is_answered_and_what_was_never_recorded_is_refused(tmp_path):
    other_client = rpc.client(id=1, method="initialize", params={"clientInfo": {"name": "live"}})
    sent = [other_client, rpc.client(id=2, method="ping"), call(3, "z"), call(4, "a")]
    status, came, err = ask(tmp_path, [[*HELLO, call(1, "a"), echoed(1, "A")]], sent)
    assert [frame.get("error", {}).get("code") for frame in came] == [None, None, -32602, None]
    assert came[1] == rpc.message(id=2, result={})
    assert status == 1 and err.count("\n") == 1 and "tools/call echo" in err and '"z"' in err


def test_a_credential_matches_its_own_mask_and_no_other(tmp_path):
    token, other = ("ghp_" + letter + "B3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0yZ1cD3" for letter in "ab")
    recording = write_jsonl(tmp_path / "recording", [*HELLO, call(1, token), echoed(1, "A")])
    fixture = tmp_path / "fixture.json"
    assert run(MAGITRACE, "export", "-o", fixture, recording).returncode == 0
    assert token not in fixture.read_text()
    done = run(MAGITRACE, "mock", fixture, stdin=wire([HELLO[0], call(1, token), call(2, other)]))
    assert ["error" in json.loads(line) for line in done.stdout.splitlines()] == [
        False, False, True]


def test_a_cursor_gets_its_own_page_or_a_refusal(tmp_path):
    def page(number, **params):
        return rpc.client(id=number, method="tools/list", params=params)
    fixture = [*HELLO, page(1), rpc.backend(id=1, result={"tools": [], "nextCursor": "p2"}),
               page(2, cursor="p2"), rpc.backend(id=2, result={"tools": [], "nextCursor": "p3"}),
               page(3, cursor="p3"), rpc.backend(id=3, result={"tools": []})]
    came = ask(tmp_path, [fixture], [page(1, cursor="p3"), page(2, cursor="p9"), page(3)])[1]
    assert [frame.get("result") for frame in came] == [
        {"tools": []}, None, {"tools": [], "nextCursor": "p2"}]


def test_a_batch_gets_one_reply(tmp_path):
    batch = {"frame": frames([call(8, "a"), rpc.client(id=9, method="ping")])}
    assert ask(tmp_path, [[*HELLO, call(1, "a"), echoed(1, "A")]], [batch])[1] == [
        frames([echoed(8, "A"), rpc.backend(id=9, result={})])]


def test_a_magi_turn_can_be_played_again_with_new_ids_and_the_next_seq(tmp_path):
    """The hunt is the client here, and its rules say whether the mock's side is legal."""
    lines = (TRACES / "magi/legal-tool-turn.jsonl").read_text().splitlines()
    again = [line.replace('"r3"', '"r7"').replace('"r4"', '"r8"').replace("run-1", "run-2")
             .replace('"p1"', '"p2"') for line in lines[4:22]]
    unrecorded = lines[2].replace('"r2"', '"r9"').replace("session.create", "model.catalog")
    twice, trace = tmp_path / "twice.jsonl", tmp_path / "trace.jsonl"
    twice.write_text("\n".join([*lines[:22], *again, unrecorded, *lines[24:]]))
    done = run(MAGITRACE, "replay", "--check", "-o", trace, twice, "--",
               MAGITRACE, "mock", SOURCE / "demo/turn.json", TRACES / "magi/legal-tool-turn.jsonl")
    assert b"the backend exits with status 1" in done.stdout
    assert rules_of(lint(trace), notes=True) == []
    assert trace.read_text().count('"outcome":"completed"') == 2
    assert trace.read_text().count('"not_recorded"') == 1


def test_with_no_refusal_in_the_pack_it_leaves(tmp_path):
    shop = Shop(tmp_path)
    shop.record(client("buy", order=1, item="tea"), backend("ok", order=1, ticket="A"),
                backend("parcel", ticket="A", weight=1))
    sent = [client("buy", order=n, item=item)
            for n, item in enumerate("tea tea gin tea".split())]
    done = shop.run("mock", "t", stdin=wire(sent))
    assert done.stdout == wire([
        backend("ok", order=0, ticket="A"), backend("parcel", ticket="A", weight=1),
        backend("ok", order=1, ticket="A-2"), backend("parcel", ticket="A-2", weight=1)])
    assert done.returncode == 1 and "marks no refusal" in done.err and "gin" in done.err


def test_an_exchange_alone_is_enough_to_give_a_reply_the_live_id(tmp_path):
    (tmp_path / "p.rules").write_text('pack p "P"\ndetect has .op\n'
                                      "exchange calls { client request .id backend reply .re }")
    write_jsonl(tmp_path / "t", [{"direction": "client", "frame": {"op": "time", "id": 1}},
                                 {"direction": "backend", "frame": {"re": 1, "now": 5}}])
    done = run(MAGITRACE, "mock", "--rules", "p.rules", "t", cwd=tmp_path,
               stdin=b'{"id":"q","op":"time"}\n')
    assert (done.returncode, done.stdout) == (0, b'{"re":"q","now":5}\n')


def test_bytes_that_are_no_frame_are_named(tmp_path):
    done = run(MAGITRACE, "mock", write_jsonl(tmp_path / "t", HELLO), stdin=b"hello\n")
    assert done.returncode == 1 and b"bytes that are no frame: hello" in done.stderr


@pytest.mark.parametrize("paths, message", [
    (["-"], "must be a file"), (["magi/legal-tool-turn.jsonl", "nothing"], "nothing: No such file"),
    (["magi/legal-backend-only.jsonl"], "no frames of the client's"),
    (["magi/legal-tool-turn.jsonl", "dsh/legal-sdk-conversation.jsonl"], "is dsh, but"),
])
def test_bad_input_is_refused(paths, message):
    done = run(MAGITRACE, "mock", *paths, cwd=TRACES)
    assert (done.returncode, done.stdout) == (2, b"") and message in done.stderr.decode()
