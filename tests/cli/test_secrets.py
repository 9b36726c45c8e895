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
