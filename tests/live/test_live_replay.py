"""A recording of the official MCP client and server-everything stands in for either of them."""
import json

import pytest

from harness import MAGITRACE, lint, rules_of, write_jsonl
from live import EVERYTHING, records_of, script, succeed, tapped


def record(trace, scenario, server):
    succeed(*script("mcp-client.mjs"), scenario, *tapped(trace, server))
    return trace


def assert_like(trace, recording):
    report = lint(trace)
    assert (report["protocol"], report["end"], rules_of(report)) == ("mcp", "whole", [])
    assert requests_in(trace) == requests_in(recording)


def requests_in(trace):
    rows = json.loads(succeed(MAGITRACE, "stats", "--format", "json", trace))["requests"]
    return {(row["side"], row["label"]): row["answered"] for row in rows}


def with_other_ids(recording, path):
    """The client counts the same way each time, so the recording is made to differ from it."""
    lines = succeed(MAGITRACE, "export", "--normalize", "--format", "jsonl", recording)
    records = [json.loads(line) for line in lines.splitlines()]
    assert records[1]["frame"]["id"] == 1
    return write_jsonl(path, records)


@pytest.fixture(name="recording", scope="module", params=["tools", "tour"])
def recording_fixture(request, tmp_path_factory):
    return record(tmp_path_factory.mktemp("replay") / f"{request.param}.zst", request.param,
                  EVERYTHING)


def test_the_client_works_against_the_replay_alone(recording, tmp_path):
    trace = tmp_path / "trace.zst"
    fixture = with_other_ids(recording, tmp_path / "fixture.jsonl")
    assert_like(record(trace, recording.stem, [MAGITRACE, "replay", fixture]), recording)


def test_the_replay_drives_the_real_server(recording, tmp_path):
    trace = tmp_path / "trace.zst"
    fixture = with_other_ids(recording, tmp_path / "fixture.jsonl")
    succeed(MAGITRACE, "replay", "--timeout", "60", fixture, "--", *tapped(trace, EVERYTHING))
    assert_like(trace, recording)


def test_two_recordings_of_one_scenario_are_normalized_alike(tmp_path):
    first, second = (succeed(MAGITRACE, "export", "--normalize",
                             record(tmp_path / name, "tools", EVERYTHING)) for name in "ab")
    assert first == second


def test_the_client_works_against_the_mock_alone(recording, tmp_path):
    fixture = with_other_ids(recording, tmp_path / "fixture.jsonl")
    assert_like(record(tmp_path / "trace.zst", recording.stem, [MAGITRACE, "mock", fixture]),
                recording)


def test_the_mock_serves_the_client_in_another_order_and_refuses_the_rest(tmp_path):
    fixture = record(tmp_path / "tools.zst", "tools", EVERYTHING)
    trace = record(tmp_path / "trace.zst", "tools-shuffled", [MAGITRACE, "mock", fixture])
    assert rules_of(lint(trace)) == []
    assert records_of(trace)[-1]["code"] == 1


def test_a_hunt_finds_nothing_in_the_real_server(tmp_path):
    fixture = record(tmp_path / "tools.zst", "tools", EVERYTHING)
    assert "Passed 3 of 3" in succeed(MAGITRACE, "replay", "--check", "--repeat", "3", "--timeout",
                                      "60", fixture, "--", *EVERYTHING)
