"""The official MCP clients and servers, through the tap."""
import random

import pytest

from harness import lint, rules_of
from live import EVERYTHING, methods_in, record, records_of, script
from mcp_faults import HANDSHAKE_ERA, STATELESS_ERA
from rpc_faults import check_faults


def assert_clean(trace):
    report = lint(trace)
    assert (report["protocol"], report["end"], rules_of(report)) == ("mcp", "whole", [])


@pytest.fixture(name="tour", scope="module")
def tour_fixture(tmp_path_factory):
    return record(tmp_path_factory.mktemp("tour"), "mcp-client.mjs", "tour", EVERYTHING)


@pytest.fixture(name="stateless_tour", scope="module")
def stateless_tour_fixture(tmp_path_factory):
    return record(tmp_path_factory.mktemp("stateless"), "mcp-stateless-client.mjs", "tour",
                  script("mcp-stateless-server.mjs"))


def test_a_tour_of_server_everything_is_clean(tour):
    assert methods_in(tour) >= {
        "notifications/progress", "notifications/cancelled", "notifications/message",
        "notifications/resources/updated", "sampling/createMessage", "elicitation/create",
        "roots/list", "completion/complete", "tasks/result", "tasks/cancel"}
    assert_clean(tour)


def test_a_stateless_tour_and_its_probe_are_clean(stateless_tour):
    probe = stateless_tour.with_name("trace.1.zst")
    assert methods_in(probe) == {"server/discover"}
    assert methods_in(stateless_tour) >= {
        "subscriptions/listen", "notifications/resources/updated", "notifications/progress",
        "notifications/message", "notifications/cancelled"}
    assert_clean(probe)
    assert_clean(stateless_tour)


def test_a_fallback_from_discover_to_initialize_is_clean(tmp_path):
    session = record(tmp_path, "mcp-stateless-client.mjs", "fallback", EVERYTHING)
    probe = session.with_name("trace.1.zst")
    assert methods_in(probe) == {"server/discover"} and "initialize" in methods_in(session)
    assert_clean(probe)
    assert_clean(session)


def test_the_official_client_answers_a_request_of_a_task_without_naming_the_task(tmp_path):
    report = lint(record(tmp_path, "mcp-client.mjs", "input-during-task", EVERYTHING))
    assert [(f["rule"], f["side"]) for f in report["findings"]] == [
        ("mcp/task-related-meta", "client")]


def test_arguments_that_the_official_server_refuses_are_warned_of(tmp_path):
    report = lint(record(tmp_path, "mcp-client.mjs", "wrong-arguments", EVERYTHING))
    assert [(f["rule"], f["severity"], f["side"]) for f in report["findings"]] == [
        ("mcp/tool-arguments", "warning", "client")]


@pytest.mark.parametrize("fixture, faults", [("tour", HANDSHAKE_ERA),
                                             ("stateless_tour", STATELESS_ERA)])
def test_each_fault_in_a_fresh_recording_gives_one_finding(request, tmp_path, fixture, faults):
    check_faults(faults, records_of(request.getfixturevalue(fixture)), random.Random(1), tmp_path)
