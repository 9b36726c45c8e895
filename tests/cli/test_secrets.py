"""Secrets that are escaped, repeated or streamed, through the programs as a user runs them."""
import json

import pytest
from harness import MAGILINT, MAGITRACE, lint, run, write_jsonl
from viewing import TOKEN

BEARER = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"


def notification(params):
    return {"jsonrpc": "2.0", "method": "note", "params": params}


def secrets_in(path):
    findings = lint(path, "--enable", "secrets")["findings"]
    return [finding for finding in findings if finding["rule"].startswith("secrets/")]


@pytest.mark.parametrize("levels", [1, 2, 3])
def test_an_escaped_secret_is_found_and_masked_like_a_plain_one(tmp_path, levels):
    text = '"' + TOKEN.replace("_", "\\u005f").replace("H", "\\u0048") + '"'
    for _ in range(levels - 1):
        text = json.dumps(text)
    path = tmp_path / "escaped.jsonl"
    path.write_text('{"jsonrpc":"2.0","method":"note","params":[%s]}\n' % text)
    assert [finding["message"] for finding in secrets_in(path)] == ["GitHub token in plain text"]

    def exported(trace):
        records = json.loads(run(MAGITRACE, "export", trace).stdout)["frames"]
        return records[-1]["frame"]["params"][0]

    masked = exported(path)
    for _ in range(levels - 1):
        masked = json.loads(masked)
    assert masked == exported(write_jsonl(tmp_path / "plain.jsonl", [notification([TOKEN])]))
    assert masked.startswith("REDACTED")


def test_a_string_that_repeats_a_secret_is_checked_whole(tmp_path):
    log = f"GET /v1/items Authorization: Bearer {BEARER}\n" * 8000
    path = write_jsonl(tmp_path / "trace", [notification({"text": log})])
    done = run(MAGILINT, "--enable", "secrets", path)
    assert done.returncode == 1 and done.stdout.endswith(b"8000 errors\n")


@pytest.mark.parametrize("size, has_pointer", [(4096, True), (4097, False)])
def test_a_pointer_through_a_huge_key_is_left_out(tmp_path, size, has_pointer):
    key = "k" * (size - len("/params/"))
    [finding] = secrets_in(write_jsonl(tmp_path / "trace", [notification({key: TOKEN})]))
    assert finding["pointer"] == (f"/params/{key}" if has_pointer else None)


def in_pieces(text, size):
    return [text[at:at + size] for at in range(0, len(text), size)]


def magi_events(*events):
    return [{"direction": "backend", "frame": {
        "protocol": "magi-code.local-agent", "version": 1, "instance_id": "i", "seq": seq,
        "type": "event", "event": name, "data": {"session_id": "s", "run_id": "r", **data}}}
        for seq, (name, data) in enumerate(events, 1)]


def delta(text, part=0, message="m"):
    return "message.delta", {"message_id": message, "part": part, "text": text}


def magi_deltas(pieces):
    return magi_events(*(delta(text, part) for part, text in enumerate(pieces)))


def magi_snapshot(pieces):
    return magi_events(*(("message.reconcile", {
        "message_id": "m", "part": part, "last_part": part == len(pieces) - 1, "partial": False,
        "text": text}) for part, text in enumerate(pieces)))


def magi_as_bytes(pieces):
    """Records that end in the middle of frames."""
    wire = "".join(json.dumps(record["frame"]) + "\n" for record in magi_deltas(pieces))
    return [{"direction": "backend", "text": text} for text in in_pieces(wire, 150)]


def acp_chunks(pieces):
    updates = [{"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}
               for text in pieces]
    return [{"direction": "backend", "frame": {"jsonrpc": "2.0", "method": "session/update",
                                               "params": {"sessionId": "s", "update": update}}}
            for update in updates]


def dsh_log(*events):
    return [{"type": "session", "version": 0, "id": "s", "createdAt": 0},
            *({"type": kind, "data": {"turn": 1, "step": 1, **data}} for kind, data in events)]


def dsh_interleaved(pieces):
    """Another block streams between the pieces."""
    return dsh_log(*(("assistant/chunk", {"chunk": chunk}) for text in pieces for chunk in (
        {"type": "text-delta", "index": 0, "text": text},
        {"type": "tool-call-delta", "index": 1, "argumentsDelta": "ab"})))


def dsh_packed(pieces):
    return dsh_log(*(("text-chunks", {"index": 0, "texts": pieces[at:at + 3]})
                     for at in range(0, len(pieces), 3)))


def dsh_in_a_message(pieces):
    stream = [{"type": "text-chunks", "index": 0, "texts": pieces}]
    return dsh_log(("assistant/attempt", {"stream": stream}))


def texts_in(value):
    """The pieces of text in some records, in order."""
    if isinstance(value, list):
        return [text for element in value for text in texts_in(element)]
    if not isinstance(value, dict):
        return []
    if "text" in value and "direction" not in value:
        return [value["text"]]
    return value.get("texts") or texts_in(list(value.values()))


def exported_pieces(path, *flags):
    records = json.loads(run(MAGITRACE, "export", *flags, path).stdout)["frames"]
    wire = "".join(record.get("text", "") for record in records)
    return texts_in([*records, *map(json.loads, wire.splitlines())])


def masked_whole(tmp_path, text):
    return exported_pieces(write_jsonl(tmp_path / "whole", magi_deltas([text])))[0]


@pytest.mark.parametrize("build", [magi_deltas, magi_snapshot, magi_as_bytes, acp_chunks,
                                   dsh_interleaved, dsh_packed, dsh_in_a_message])
def test_a_streamed_secret_is_found_once_and_masked_everywhere(tmp_path, build):
    text = f"Your key is {TOKEN}, or Bearer {BEARER}"
    pieces = in_pieces(text, 7)
    path = write_jsonl(tmp_path / "trace", build(pieces))
    assert [finding["message"].split(" in plain")[0] for finding in secrets_in(path)] == [
        "GitHub token", "bearer token"]

    assert exported_pieces(path) == in_pieces(masked_whole(tmp_path, text), 7)
    assert exported_pieces(path, "--no-redact") == pieces
    run(MAGITRACE, "export", "-o", tmp_path / "fixture.json", path)
    assert secrets_in(tmp_path / "fixture.json") == []

    secret_pieces = [piece for piece in pieces if piece in TOKEN or piece in BEARER]
    for command in [MAGITRACE, "show", "--full"], [MAGILINT, "--format", "html"]:
        shown = run(*command, path).stdout.decode()
        assert "xxxxxxx" in shown and not [piece for piece in secret_pieces if piece in shown]
    assert secret_pieces[0] in run(MAGITRACE, "show", "--full", "--no-redact", path).stdout.decode()


def test_the_finding_is_at_the_piece_where_the_secret_starts(tmp_path):
    pieces = ["Here", " it is: " + TOKEN[:2], TOKEN[2:30], TOKEN[30:], " Enjoy."]
    [finding] = secrets_in(write_jsonl(tmp_path / "trace", magi_deltas(pieces)))
    assert (finding["frame"], finding["line"], finding["side"]) == (2, 2, "backend")


def test_a_piece_that_is_a_secret_by_itself_is_not_reported_again(tmp_path):
    pieces = [f"{TOKEN} and {TOKEN}", "tail9", " ends it"]
    path = write_jsonl(tmp_path / "trace", magi_deltas(pieces))
    assert [finding["frame"] for finding in secrets_in(path)] == [1, 1]
    assert "".join(exported_pieces(path)) == masked_whole(tmp_path, "".join(pieces))


@pytest.mark.parametrize("cut", [7, 20])
def test_a_secret_across_records_of_stderr_is_found_and_not_quoted(tmp_path, cut):
    line = f"Bearer {BEARER}\n"
    records = [{"direction": "client", "frame": notification({})},
               *({"direction": "stderr", "text": text} for text in (line[:cut], line[cut:]))]
    done = run(MAGILINT, "--enable", "secrets", write_jsonl(tmp_path / "trace", records))
    assert done.stdout.endswith(b" 1 error\n") and BEARER[-8:].encode() not in done.stdout


def test_a_new_prompt_starts_a_new_text(tmp_path):
    prompt = {"direction": "client", "frame": {
        "jsonrpc": "2.0", "id": 1, "method": "session/prompt",
        "params": {"sessionId": "s", "prompt": []}}}
    records = [*acp_chunks(["Done"]), prompt, *acp_chunks(in_pieces(TOKEN, 9))]
    assert len(secrets_in(write_jsonl(tmp_path / "trace", records))) == 1


@pytest.mark.parametrize("others, found", [(1023, 1), (1024, 0)])
def test_the_number_of_streams_that_are_followed(tmp_path, others, found):
    between = [delta("Hello", message=f"m{number}") for number in range(others)]
    events = magi_events(delta(TOKEN[:20]), *between, delta(TOKEN[20:], 1))
    assert len(secrets_in(write_jsonl(tmp_path / "trace", events))) == found


@pytest.mark.parametrize("size, is_masked", [(250_000, True), (270_000, False)])
def test_the_size_of_a_streamed_secret(tmp_path, size, is_masked):
    pieces = ["Bearer ", *in_pieces(BEARER * (size // len(BEARER)), 4000), "Last1", " ends it"]
    path = write_jsonl(tmp_path / "trace", magi_deltas(pieces))
    assert len(secrets_in(path)) == 1
    assert (exported_pieces(path)[-2] != "Last1") == is_masked
