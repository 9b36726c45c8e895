"""The labelled samples in ../shared, where that folder lies beside the checkout."""
import os
import sys

import pytest

from harness import MAGILINT, SHARED, needs_shared, run

FOLDERS = sorted(table.parent.name for table in SHARED.glob("samples/*/expected.tsv"))


@needs_shared
@pytest.mark.parametrize("folder", FOLDERS)
def test_samples_get_their_verdicts(folder):
    done = run(sys.executable, SHARED / "check-samples", SHARED / "samples" / folder,
               env={**os.environ, "MAGILINT": MAGILINT}, timeout=600)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
