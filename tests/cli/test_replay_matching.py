"""replay never gives one request the answer to another in silence."""
import json
import random

import pytest

from containers import reply, request
from harness import MAGITRACE, SHARED, needs_shared
from tapping import python, started
from viewing import EXIT, HEADER, Shop, wire


def notice(method, side="client", **params):
    return {"direction": side, "frame": {"jsonrpc": "2.0", "method": method, "params": params}}


def call(request_id, name, **arguments):
    return request(request_id, method="tools/call", params={"name": name, "arguments": arguments})


def answer(request_id, words):
    return reply(request_id, {"content": [{"type": "text", "text": words}]})


def batch(*records):
    return {"direction": records[0]["direction"], "frame": [record["frame"] for record in records]}


@pytest.fixture(name="shop")
def shop_fixture(tmp_path):
    return Shop(tmp_path)


def serve(shop, recorded, live, protocol="mcp"):
    """Send `live` all at once. The result's `answers` has each reply's result by its id."""
    shop.record(HEADER, *recorded, {"event": "eof", "direction": "client"}, EXIT)
    done = shop.run("replay", "--protocol", protocol, "t", stdin=wire(live))
    frames = [json.loads(line) for line in done.out.splitlines()]
    members = [one for frame in frames for one in (frame if isinstance(frame, list) else [frame])]
    done.answers = {one["id"]: one["result"] for one in members if "result" in one}
    return done


def words_in(done):
    return {key: result["content"][0]["text"] for key, result in done.answers.items()}


TWO_TOOLS = [call(1, "echo", message="hi"), answer(1, "hi"), call(2, "sum", a=1), answer(2, "1")]
TWO_ECHOES = [call(1, "echo", message="a"), answer(1, "a"),
              call(2, "echo", message="b"), answer(2, "b")]


def test_a_client_that_waits_for_each_answer_may_call_in_another_order(shop):
    def dialogue(request_id, name):
        asked = call(request_id, name)
        asked["frame"]["params"]["_meta"] = {"progressToken": request_id}
        return [asked, notice("notifications/progress", "backend", progressToken=request_id,
                              message=name), answer(request_id, name)]
    names = [f"tool-{number}" for number in range(30)]
    shop.record(*(record for pair in enumerate(names) for record in dialogue(*pair)))
    random.Random(1).shuffle(names)
    with started([MAGITRACE, "replay", "--protocol", "mcp", "t"], cwd=shop.folder) as replay:
        for asked, *wanted in (dialogue(*pair) for pair in enumerate(names)):
            replay.stdin.write(wire([asked]))
            replay.stdin.flush()
            assert replay.stdout.readline() + replay.stdout.readline() == wire(wanted)
        replay.stdin.close()
        assert (replay.wait(), replay.stderr.read()) == (0, b"")


@needs_shared
def test_the_recorded_tools_keep_their_results(shop):
    lines = (SHARED / "cases/replay/two-tools.jsonl").read_text().splitlines()
    recorded = [record for record in map(json.loads, lines) if "frame" in record]
    *opening, echo, get_sum = (record for record in recorded if record["direction"] == "client")
    echo, get_sum = ({"frame": {**record["frame"], "id": 9 - record["frame"]["id"]}}
                     for record in (echo, get_sum))
    done = serve(shop, recorded, [*opening, get_sum, echo])
    assert (done.returncode, done.err) == (0, "")
    assert [done.answers[key]["content"][0]["text"] for key in (4, 5)] == [
        "The sum of 1 and 2 is 3.", "Echo: hi"]


@pytest.mark.parametrize("protocol, method, recorded, live", [
    ("mcp", "tools/call", {"name": "a"}, {"name": "b"}),
    ("mcp", "prompts/get", {"name": "a"}, {"name": "b"}),
    ("mcp", "resources/read", {"uri": "x://a"}, {"uri": "x://b"}),
    ("mcp", "tasks/get", {"taskId": "a"}, {"taskId": "b"}),
    ("mcp", "completion/complete", {"ref": {"name": "p"}, "argument": {"name": "a"}},
     {"ref": {"name": "p"}, "argument": {"name": "b"}}),
    ("lsp", "workspace/executeCommand", {"command": "a"}, {"command": "b"}),
    ("lsp", "textDocument/hover", {"textDocument": {"uri": "file:///x/a.c"}},
     {"textDocument": {"uri": "file:///x/b.c"}}),
    ("acp", "fs/read_text_file", {"path": "C:\\x\\a"}, {"path": "C:\\x\\b"}),
    ("acp", "session/set_mode", {"modeId": "a"}, {"modeId": "b"}),
])
def test_an_unrecorded_subject_is_a_departure(shop, protocol, method, recorded, live):
    done = serve(shop, [request(1, method=method, params=recorded), reply(1)],
                 [request(1, method=method, params=live)], protocol)
    assert (done.returncode, done.out) == (1, "")
    assert "because   the recording has no such request" in done.err


@pytest.mark.parametrize("in_flight", [True, False])
@pytest.mark.parametrize("tools", [1, 5000])
def test_any_number_of_requests_may_come_in_any_order(shop, in_flight, tools):
    numbers = list(range(5000))
    pairs = [(call(n, f"t{n % tools}", n=n), answer(n, str(n))) for n in numbers]
    recorded = [record for group in (zip(*pairs) if in_flight else pairs) for record in group]
    random.Random(2).shuffle(numbers)
    done = serve(shop, recorded, [call(i, f"t{n % tools}", n=n) for i, n in enumerate(numbers)])
    assert (done.returncode, done.err) == (0, "")
    assert words_in(done) == dict(enumerate(map(str, numbers)))


def test_spelling_and_order_of_members_are_no_other_content(shop):
    recorded = [call(1, "f", x=2, y="é"), answer(1, "2"), call(2, "f", x=1, y="é"), answer(2, "1")]
    shop.record(*recorded)
    live = wire([call(7, "f", y="é", x=1.0), call(8, "f", y="é", x=2.0)])
    live = live.replace(b"\\u00e9", "é".encode())
    done = shop.run("replay", "--protocol", "mcp", "t", stdin=live)
    assert (done.stdout, done.err) == (wire([answer(7, "1"), answer(8, "2")]), "")


def test_unrecorded_arguments_are_answered_with_a_warning(shop):
    done = serve(shop, TWO_TOOLS[:2], [call(1, "echo", message="bye")])
    assert (done.returncode, words_in(done)) == (0, {1: "hi"})
    assert "warning: answering as for frame 1" in done.err and '"bye"' in done.err


def test_only_a_handshake_may_differ_without_a_warning(shop):
    recorded, live = ([request(1, method="hello", params=[name]), reply(1)] for name in "ab")
    assert serve(shop, recorded + TWO_TOOLS[2:], [live[0], TWO_TOOLS[2]]).err == ""
    assert "warning" in serve(shop, recorded, live[:1]).err


def test_a_repeated_request_does_not_get_the_answer_to_other_arguments(shop):
    done = serve(shop, TWO_ECHOES, [call(1, "echo", message="a"), call(2, "echo", message="a")])
    assert (done.returncode, words_in(done)) == (1, {1: "a"})
    assert "more often than in the recording" in done.err


def hover(request_id, folder, line):
    return request(request_id, method="textDocument/hover", params={
        "textDocument": {"uri": f"file:///{folder}/a.c"}, "position": {"line": line}})


def test_requests_are_told_apart_in_another_folder(shop):
    done = serve(shop, [hover(1, "x", 1), reply(1, "one"), hover(2, "x", 2), reply(2, "two")],
                 [hover(1, "y", 2), hover(2, "y", 1)], "lsp")
    assert (done.returncode, done.answers) == (0, {1: "two", 2: "one"})


def test_an_answer_does_not_overtake_a_notification(shop):
    recorded = [hover(1, "x", 1), reply(1), notice("textDocument/didSave"),
                hover(2, "x", 2), reply(2)]
    done = serve(shop, recorded, [hover(1, "x", 2)], "lsp")
    assert (done.returncode, done.out) == (1, "")
    assert "the request of frame 4 came early" in done.err


def test_a_recorded_request_that_never_comes_is_still_a_departure(shop):
    done = serve(shop, TWO_TOOLS, [call(1, "sum", a=1)])
    assert (done.returncode, words_in(done)) == (1, {1: "1"})
    assert "expected  frame 1, tools/call echo: " in done.err


def test_the_members_of_a_batch_may_come_in_any_order(shop):
    recorded = [batch(*TWO_TOOLS[::2]), batch(*TWO_TOOLS[1::2])]
    done = serve(shop, recorded, [batch(call(1, "sum", a=1), call(2, "echo", message="hi"))])
    assert (done.returncode, words_in(done)) == (0, {1: "1", 2: "hi"})
    done = serve(shop, recorded, [batch(call(1, "sum", a=1), call(2, "other"))])
    assert (done.returncode, done.out) == (1, "") and "came      tools/call other: " in done.err


def test_a_reused_request_id_does_not_change_the_order_of_answers(shop):
    recorded = [record for key, words in [(1, "a"), (1, "b"), (2, "c")]
                for record in (call(key, "next"), answer(key, words))]
    done = serve(shop, recorded, [call(key, "next") for key in (5, 6, 5.5)])
    assert (done.returncode, words_in(done)) == (0, {5: "a", 6: "b", 5.5: "c"})


def page(request_id, **params):
    return request(request_id, method="tools/list", params=params)


@pytest.mark.parametrize("second", [{}, {"cursor": "stale"}])
def test_a_page_is_served_only_for_its_cursor(shop, second):
    recorded = [page(1), reply(1, {"nextCursor": "c"}), page(2, cursor="c"), reply(2)]
    assert serve(shop, recorded, [page(8), page(9, cursor="c")]).returncode == 0
    done = serve(shop, recorded, [page(8), page(9, **second)])
    assert (done.returncode, list(done.answers)) == (1, [8])


def prompt(request_id, session):
    return request(request_id, method="session/prompt", params={"sessionId": session})


def test_each_session_gets_its_own_answers(shop):
    opening = [record for name in "ab" for record in (request(name, method="session/new"),
                                                      reply(name, {"sessionId": name}))]
    recorded = [*opening, prompt(1, "a"), reply(1, "for a"), prompt(2, "b"), reply(2, "for b")]
    done = serve(shop, recorded, [*opening[::2], prompt(1, "b"), prompt(2, "a")], "acp")
    assert (done.returncode, done.answers[1], done.answers[2]) == (0, "for b", "for a")
    done = serve(shop, recorded, [*opening[::2], prompt(1, "c")], "acp")
    assert done.returncode == 1 and 1 not in done.answers


READING_AGENT = """
import json
def say(**members):
    print(json.dumps({"jsonrpc": "2.0", **members}), flush=True)
asked = json.loads(input())
for number, name in enumerate(sys.argv[1:]):
    say(id=number, method="fs/read_text_file", params={"path": "/x/" + name})
    assert json.loads(input()) == {"jsonrpc": "2.0", "id": number, "result": {"content": name}}
say(id=asked["id"], result={})
"""


def test_a_backend_may_ask_in_another_order_too(shop):
    def reading(request_id, name):
        asked = request(request_id, method="fs/read_text_file", params={"path": "/x/" + name})
        given = reply(request_id, {"content": name})
        return {**asked, "direction": "backend"}, {**given, "direction": "client"}
    shop.record(prompt(1, "s"), *reading(0, "a"), *reading(1, "b"), reply(1))
    words = ["replay", "--protocol", "acp", "t", "--", *python(READING_AGENT)]
    done = shop.run(*words, "b", "a")
    assert (done.returncode, done.err) == (0, "")
    done = shop.run(*words, "c")
    assert done.returncode == 1 and "came      fs/read_text_file c: " in done.err


@pytest.mark.parametrize("failing, status", [(2, 0), (1, 1)])
def test_each_reply_in_a_batch_is_held_to_its_own_request(shop, failing, status):
    def replies(failed):
        error = {"jsonrpc": "2.0", "id": failed, "error": {"code": 1, "message": "no"}}
        return [reply(3 - failed), {"direction": "backend", "frame": error}]
    shop.record(batch(request(1), request(2)), batch(*replies(2)))
    live = wire([batch(*reversed(replies(failing)))]).decode()
    done = shop.run("replay", "t", "--", *python(f"input(); print({live!r})"))
    assert done.returncode == status
