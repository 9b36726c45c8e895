"""Codex's app-server and a mock model, through the tap. Only `make check-live-codex` runs this."""
from pathlib import Path

import pytest

from harness import BUILD, lint
from live import methods_in, succeed, tapped

CODEX = [BUILD / "live-codex/node_modules/.bin/codex", "app-server"]

# Codex can then reach nothing but the mock.
LOOPBACK_ONLY = ["unshare", "--map-root-user", "--net",
                 "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def play(folder, scenario):
    trace = folder / "trace.zst"
    succeed(*LOOPBACK_ONLY, "node", Path(__file__).with_name("client.mjs"), scenario,
            *tapped(trace, CODEX), cwd=folder)
    return trace


def findings(trace):
    report = lint(trace)
    assert (report["protocol"], report["end"]) == ("codex", "whole")
    return [(f["rule"], f["side"]) for f in report["findings"]]


@pytest.mark.parametrize("scenario, methods", [
    ("turns", {"item/reasoning/summaryTextDelta", "error", "turn/steer", "review/start"}),
    ("approvals", {"item/fileChange/requestApproval", "item/tool/call", "serverRequest/resolved"}),
    ("opted-out", {"item/completed"})])
def test_a_conversation_is_clean(tmp_path, scenario, methods):
    trace = play(tmp_path, scenario)
    assert methods_in(trace) >= methods
    assert not findings(trace)


def test_each_fault_of_the_client_is_found(tmp_path):
    assert findings(play(tmp_path, "faults")) == [
        ("codex/initialize-first", "client"), ("codex/experimental-api", "client"),
        ("codex/decision", "client")]
