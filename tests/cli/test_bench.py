"""The benchmark's inputs, at a small size: each is what its row says, so that the figures hold."""
import sys

import pytest

from harness import SOURCE, lint

sys.path.insert(0, str(SOURCE / "tests" / "bench"))
from strains import STRAINS  # noqa: E402
from traffic import TRAFFIC  # noqa: E402


def written(write, folder, size):
    with open(folder / "input.jsonl", "wb") as out:
        write(out, size, 1)
    return folder / "input.jsonl"


@pytest.mark.parametrize("name", TRAFFIC)
def test_the_traffic_draws_no_finding(tmp_path, name):
    report = lint(written(TRAFFIC[name], tmp_path, 1_000_000))
    assert (report["protocol"], report["findings"]) == (name.split(",")[0].lower(), [])


@pytest.mark.parametrize("name", STRAINS)
def test_a_strain_ends_as_its_row_expects(tmp_path, name):
    write, flags, status = STRAINS[name]
    report = lint(written(write, tmp_path, 50_000), "--fail-on", "warning", *flags)
    assert report["status"] == status
    assert report["error"] is None or "limit" in report["error"]
