"""What holds for every built-in pack, and for the packs that users wrote for a release."""
import json
import random
import shutil

import pytest

from harness import (MAGILINT, MAGITRACE, SHARED, SOURCE, TRACES, lint, needs_shared, run,
                     write_jsonl)

PACKS = sorted((SOURCE / "rules").iterdir())
CASES = SHARED / "cases" / "packs"

# These still depend on the names of their files.
IN_FILE_ORDER = {"lsp"}


def findings_with(pack_folders):
    inputs = [TRACES, *([SHARED / "samples"] if SHARED.is_dir() else [])]
    done = run(MAGILINT, "--no-config", "--format", "json",
               *(f"--rules={folder}" for folder in pack_folders), *inputs)
    assert b": warning: " not in done.stderr, done.stderr.decode()
    return {file["path"]: sorted(json.dumps(finding) for finding in file["findings"])
            for file in json.loads(done.stdout)["files"]}


def reordered(pack, reorder, folder):
    """A copy of the pack in `folder`, with its files renamed so that they load in another order."""
    folder.mkdir(parents=True)
    files = sorted(pack.glob("*.rules"))
    for number, file in enumerate(files if pack.name in IN_FILE_ORDER else reorder(files)):
        shutil.copyfile(file, folder / f"{number:02}.rules")
    return folder


def shuffled(files):
    return random.Random(1).sample(files, len(files))


def test_the_packs_load_with_no_warning_and_in_any_order_of_their_files(tmp_path):
    expected = findings_with(PACKS)
    for reorder in reversed, shuffled:
        copies = [reordered(pack, reorder, tmp_path / reorder.__name__ / pack.name)
                  for pack in PACKS]
        assert findings_with(copies) == expected


def test_views_pair_what_the_rules_pair(tmp_path):
    trace = write_jsonl(tmp_path / "retyped.jsonl", [
        {"t": 0, "direction": "client", "frame": {"jsonrpc": "2.0", "id": 1, "method": "sum"}},
        {"t": 5, "direction": "backend", "frame": {"jsonrpc": "2.0", "id": "1", "result": 3}}])
    assert [finding["rule"] for finding in lint(trace)["findings"]] == ["jsonrpc/orphan-response"]
    assert b"no reply" not in run(MAGITRACE, "show", "--no-config", trace).stdout


@needs_shared
def test_a_mistyped_member_is_warned_of_and_the_check_goes_on():
    done = run(MAGILINT, "--no-config", "--rules", CASES / "member-typo.rules",
               CASES / "member-typo.jsonl")
    assert done.returncode == 0 and b"did you mean 'fence'?" in done.stderr


@needs_shared
def test_a_users_handler_and_coverage_see_every_delta():
    done = run(MAGILINT, "--no-config", "--format", "json", "--coverage", "--rules",
               CASES / "every-delta.rules", SHARED / "cases/magi/legal-races.zst")
    coverage = {row["rule"]: row for row in json.loads(done.stdout)["coverage"]}
    assert coverage["house/no-delta"]["found"] == coverage["magi/delta-order"]["exercised"] == 438


STORED = SOURCE / "tests" / "stored" / "packs"


@pytest.mark.parametrize("user", sorted(STORED.glob("uses-*.rules")), ids=lambda path: path.stem)
def test_what_a_released_pack_offered_is_still_offered(user):
    done = run(MAGILINT, "--no-config", "--rules", user, "--list-rules", "trace")
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_pack_written_for_the_first_release_gives_the_same_findings():
    done = run(MAGILINT, "--no-config", "--test", "--rules", STORED / "klbr",
               STORED / "klbr" / "examples")
    assert (done.returncode, done.stderr) == (0, b""), done.stdout.decode()
