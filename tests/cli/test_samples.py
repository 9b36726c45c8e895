"""The labelled samples in ../shared, where that folder lies beside the checkout."""
import csv
import os
import sys

import pytest

from harness import MAGILINT, SHARED, lint, needs_shared, run

pytestmark = needs_shared

FOLDERS = [
    *sorted(f"samples/{table.parent.name}" for table in SHARED.glob("samples/*/expected.tsv")),
    "cases/har",
    "cases/logs",
    "cases/magi",
    "cases/recorded",
    "cases/spec",
    "cases/verdicts",
]
RECORDED = SHARED / "cases/recorded"


@pytest.mark.parametrize("folder", FOLDERS)
def test_samples_get_their_verdicts(folder):
    done = run(sys.executable, SHARED / "check-samples", SHARED / folder,
               env={**os.environ, "MAGILINT": MAGILINT}, timeout=600)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


@pytest.mark.parametrize("name", sorted(path.name for path in RECORDED.glob("*.zst")))
def test_a_real_recording_draws_no_error_beyond_its_known_faults(name):
    with open(RECORDED / "expected.tsv", encoding="utf-8") as table:
        known = {row["rule"] for row in csv.DictReader(table, delimiter="\t")
                 if row["file"] == name}
    findings = lint(RECORDED / name)["findings"]
    assert {f["rule"] for f in findings if f["severity"] == "error"} <= known
