"""A legal ACP conversation with something missing draws no error or warning from the pack."""
import json

import pytest

from harness import TRACES, lint_traces, thinned

LEGAL = {path.stem: [json.loads(line) for line in path.read_text().splitlines()]
         for path in sorted((TRACES / "acp").glob("legal-*.jsonl")) if "recorded" not in path.stem}


def with_a_frame_garbled(records):
    for index, record in enumerate(records):
        if "frame" in record:
            garbled = {"direction": record["direction"],
                       "text": json.dumps(record["frame"])[:-1] + "x}\n"}
            yield [*records[:index], garbled, *records[index + 1:]]


def starting_late(records):
    for start in range(1, len(records) - 1):
        yield records[start:]


def of_one_side(records):
    for side in ("client", "backend"):
        yield [record for record in records if record.get("direction") == side]


@pytest.mark.parametrize("variants", [with_a_frame_garbled, starting_late, of_one_side])
def test_what_is_missing_is_held_against_nobody(tmp_path, variants):
    cases = [(f"{name}.{number}", variant) for name, records in LEGAL.items()
             for number, variant in enumerate(variants(records))
             if any("frame" in record for record in variant)]
    reports = lint_traces(tmp_path, dict(thinned(cases)), "--protocol", "acp")
    # A file that starts at a session/new cannot be told from a client that skips the handshake.
    allowed = {"acp/initialize-first"} if variants is starting_late else set()
    assert [(name, finding["message"])
            for name, report in reports.items() for finding in report["findings"]
            if finding["rule"].startswith("acp/") and finding["severity"] != "note"
            and finding["rule"] not in allowed] == []
