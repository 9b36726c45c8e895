"""The official ACP client and the SDK's example agent, through the tap."""
import random

import pytest

from acp_faults import FAULTS
from harness import lint, rules_of
from live import ACP_AGENT, methods_in, record, records_of
from rpc_faults import check_faults


@pytest.fixture(name="tour", scope="module")
def tour_fixture(tmp_path_factory):
    return record(tmp_path_factory.mktemp("tour"), "acp-client.mjs", "tour", ACP_AGENT)


def test_an_allowed_a_rejected_and_a_cancelled_turn_are_clean(tour):
    assert methods_in(tour) >= {"session/update", "session/request_permission", "session/cancel"}
    report = lint(tour)
    assert (report["protocol"], report["end"], rules_of(report)) == ("acp", "whole", [])


def test_the_agent_answers_end_turn_when_cancelled_during_a_permission_request(tmp_path):
    report = lint(record(tmp_path, "acp-client.mjs", "cancel-during-permission", ACP_AGENT))
    assert [(f["rule"], f["severity"], f["side"], f["pointer"]) for f in report["findings"]] == [
        ("acp/cancel-stop-reason", "warning", "backend", "/result/stopReason")]


def test_each_fault_in_a_fresh_recording_gives_one_finding(tour, tmp_path):
    check_faults(FAULTS, records_of(tour), random.Random(1), tmp_path)
