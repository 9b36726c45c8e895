"""The acp and lsp packs on recordings of real backends, made by the scripts of tests/live.

The prose that the example agent sent has been taken out of its recording.
"""
import json
import random

import pytest

import acp_faults
import lsp_faults
from harness import TRACES, lint, lint_traces, rules_of, thinned, write_jsonl
from rpc import summary
from rpc_faults import check_faults

SITES_PER_FAULT = 3


def load(pack, name):
    return [json.loads(line) for line in (TRACES / pack / name).read_text().splitlines()]


RECORDINGS = {"acp": load("acp", "legal-recorded-example-agent.jsonl"),
              "lsp": load("lsp", "legal-recorded-clangd.jsonl")}
FAULTS = {"acp": acp_faults.FAULTS, "lsp": lsp_faults.FAULTS}
each_pack = pytest.mark.parametrize("pack", RECORDINGS)


def messages(pack):
    return [record for record in RECORDINGS[pack] if "frame" in record]


@pytest.fixture(name="check")
def check_fixture(tmp_path):
    return lambda records: lint(write_jsonl(tmp_path / "t.jsonl", records))


@each_pack
def test_a_fault_in_a_recording_gives_one_finding(tmp_path, pack):
    check_faults(FAULTS[pack] * SITES_PER_FAULT, RECORDINGS[pack], random.Random(pack), tmp_path)


@each_pack
@pytest.mark.parametrize("sides", [["client"], ["backend"], ["client", "backend"]], ids="+".join)
@pytest.mark.parametrize("bare", [False, True], ids=["records", "bare"])
def test_a_partial_capture_is_recognised_and_quiet(check, pack, sides, bare):
    report = check([record["frame"] if bare else record for record in messages(pack)
                    if record["direction"] in sides])
    assert (report["protocol"], rules_of(report)) == (pack, [])


@each_pack
@pytest.mark.parametrize("sides", [["backend"], ["client", "backend"]], ids="+".join)
def test_a_capture_that_starts_late_is_recognised_and_lacks_at_most_its_handshake(
        tmp_path, pack, sides):
    records = [record for record in messages(pack) if record["direction"] in sides]
    captures = {start: records[start:] for start in thinned(range(1, len(records) - 4))}
    for start, report in lint_traces(tmp_path, captures).items():
        assert report["protocol"] == pack, start
        assert rules_of(report) in ([], [f"{pack}/initialize-first"]), start


@each_pack
def test_a_recording_that_is_cut_anywhere_gives_only_that_finding(tmp_path, pack):
    cuts = {end: RECORDINGS[pack][:end] for end in thinned(range(2, len(RECORDINGS[pack])))}
    for end, report in lint_traces(tmp_path, cuts).items():
        assert rules_of(report) == ["trace/cut"], end


@pytest.mark.parametrize("example, severities", [
    ("acp/cancel-stop-reason", ["error"]),
    ("acp/cancel-stop-reason.during-permission", ["warning"]),
    ("acp/cancel-stop-reason.much-later", ["note"]),
    ("acp/cancel-permission", ["error"]),
    ("acp/cancel-permission.crossed", ["note"]),
    ("acp/absolute-path", ["error", "error", "warning"]),
    ("acp/absolute-path.mcp-command", ["warning"]),
    ("acp/absolute-path.v2", ["error", "error", "warning"]),
    ("acp/cancel-request-reply.other-code", ["warning"]),
    ("acp/cancel-stop-reason.aborted", ["warning"]),
    ("acp/elicit-url", ["error", "error", "warning"]),
    ("acp/method-missing", ["warning", "error"]),
    ("acp/method-missing.v2", ["error", "error"]),
    ("acp/option-result.may-depend", ["note"]),
    ("acp/session-id-unique.listed", ["warning"]),
    ("acp/terminal-id-unique.v2", ["warning"]),
    ("acp/update-after-cancelled.v2", ["warning", "warning"]),
    ("acp/v2-state.not-resumed", ["warning"]),
    ("acp/load-replay.last-turn", ["warning"]),
    ("acp/load-replay.tail", ["error"]),
    ("acp/load-replay.maybe-new", ["warning"]),
    ("acp/terminal-leak", ["error"]),
    ("acp/terminal-leak.client-hangs-up", ["note"]),
    ("acp/version.differs", ["note"]),
    ("acp/initialize-first.mid-session", ["note"]),
    ("lsp/initialize-first.mid-session", ["note"]),
    ("lsp/cancel-unanswered", ["error"]),
    ("lsp/cancel-unanswered.at-exit", ["warning"]),
    ("lsp/dollar-request", ["error", "error"]),
    ("lsp/dollar-request.extension", ["note"]),
    ("lsp/edit-overlap.additional", ["warning", "warning", "warning"]),
    ("lsp/empty-name", ["error", "warning"]),
    ("lsp/range-containment.deep", ["error"]),
    ("lsp/range-containment.selection", ["warning", "warning"]),
    ("lsp/exit-early", ["warning"]),
    ("lsp/exit-early.hang-up", ["note"]),
    ("lsp/progress-token.ahead-of-reply", ["note"]),
])
def test_a_finding_is_as_grave_as_the_trace_can_prove(example, severities):
    report = lint(TRACES / f"{example}.jsonl")
    assert [severity for _, severity, _, _ in summary(report)] == severities
