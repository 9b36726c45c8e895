"""The dap and codex packs on damaged recordings of legal conversations, and their detection."""
import json

import pytest

from harness import MAGILINT, MAGITRACE, TRACES, lint, run, write_jsonl

PACKS = ["dap", "codex"]


def legal_examples(pack):
    """The records of each legal example that says who sent what."""
    for path in sorted((TRACES / pack).glob("legal-*.jsonl")):
        records = [json.loads(line) for line in path.read_text().splitlines()]
        if any("direction" in record for record in records):
            yield path.stem, records


def findings(folder, pack):
    done = run(MAGILINT, "--no-config", "--format", "json", "--protocol", pack, folder)
    files = json.loads(done.stdout)["files"]
    assert len(files) == len(list(folder.iterdir())) > 0
    return [(file["path"], f["rule"]) for file in files for f in file["findings"]
            if f["severity"] != "note" and not f["rule"].startswith("wire/")]


@pytest.mark.parametrize("pack", PACKS)
def test_a_frame_that_cannot_be_read_is_the_only_finding(tmp_path, pack):
    for name, records in legal_examples(pack):
        for at, record in enumerate(records):
            if "frame" in record and "framing" not in record:
                broken = {"direction": record["direction"],
                          "text": json.dumps(record["frame"])[:-1] + ",}\n"}
                write_jsonl(tmp_path / f"{name}-{at}.jsonl",
                            [*records[:at], broken, *records[at + 1:]])
    assert not findings(tmp_path, pack)


@pytest.mark.parametrize("pack", PACKS)
def test_one_side_alone_draws_no_finding(tmp_path, pack):
    for name, records in legal_examples(pack):
        for side in ("client", "backend"):
            own = [r for r in records if "frame" in r and r["direction"] == side]
            if own:
                write_jsonl(tmp_path / f"{name}-{side}.jsonl", own)
    assert not findings(tmp_path, pack)


@pytest.mark.parametrize("pack", PACKS)
def test_a_paste_may_start_at_any_frame(tmp_path, pack):
    for name, records in legal_examples(pack):
        frames = [record for record in records if "frame" in record]
        for at in range(1, len(frames)):
            write_jsonl(tmp_path / f"{name}-{at}.jsonl", frames[at:])
    assert not findings(tmp_path, pack)


@pytest.mark.parametrize("pack", PACKS)
def test_ids_are_normalized_without_changing_the_findings(tmp_path, pack):
    done = run(MAGITRACE, "export", "--normalize", TRACES / pack / "legal-session.jsonl")
    assert (done.returncode, done.stderr) == (0, b"")
    (tmp_path / "fixture.json").write_bytes(done.stdout)
    report = lint(tmp_path / "fixture.json")
    assert (report["protocol"], report["findings"]) == (pack, [])


def test_tsserver_is_not_taken_for_a_debug_adapter(tmp_path):
    trace = write_jsonl(tmp_path / "tsserver.jsonl", [
        {"seq": 0, "type": "request", "command": "completions", "arguments": {"file": "a.ts"}},
        {"seq": 0, "type": "event", "event": "typingsInstallerPid", "body": {"pid": 7}},
        {"seq": 0, "type": "response", "command": "completions", "request_seq": 0,
         "success": True}])
    assert b"dap" not in run(MAGILINT, "--no-config", "--format", "json", trace).stdout.replace(
        bytes(trace), b"")
