"""A debugger's front end and debugpy, through the tap."""
from harness import lint
from live import DEBUGPY, record

# debugpy's threads write without waiting for each other, so these true findings come and go.
RACES_IN_DEBUGPY = {"dap/seq-order", "dap/stopped-early"}


def test_the_one_fault_of_a_debugging_session_is_found(tmp_path):
    report = lint(record(tmp_path, "dap-client.mjs", "stale-reference", DEBUGPY))
    assert (report["protocol"], report["end"]) == ("dap", "whole")
    assert [(f["rule"], f["side"]) for f in report["findings"]
            if f["severity"] != "note" and f["rule"] not in RACES_IN_DEBUGPY] == [
        ("dap/stale-reference", "client")]
