"""A client on VS Code's JSON-RPC library and clangd, through the tap."""
import pytest

from harness import MAGITRACE, lint, rules_of, run
from live import CLANGD, methods_in, record, records_of


def play(folder, scenario):
    return record(folder, "lsp-client.mjs", scenario, CLANGD)


def findings(trace):
    return [(f["rule"], f["severity"], f["side"]) for f in lint(trace)["findings"]]


@pytest.fixture(name="tour", scope="module")
def tour_fixture(tmp_path_factory):
    return play(tmp_path_factory.mktemp("tour"), "tour")


def test_an_editing_session_is_clean(tour):
    assert methods_in(tour) >= {
        "textDocument/didChange", "textDocument/publishDiagnostics", "textDocument/rename",
        "window/workDoneProgress/create", "$/progress", "$/cancelRequest", "exit"}
    report = lint(tour)
    assert (report["protocol"], report["end"], rules_of(report)) == ("lsp", "whole", [])


@pytest.mark.parametrize("direction", ["client", "backend"])
def test_cat_gives_back_the_stream_byte_for_byte(tour, direction):
    stream = tour.with_name(f"{direction}.bytes").read_bytes()
    assert stream.startswith(b"Content-Length: ") and "茶室".encode() in stream
    done = run(MAGITRACE, "cat", "--direction", direction, tour)
    assert (done.returncode, done.stdout) == (0, stream)


def test_clangd_serves_a_request_after_shutdown(tmp_path):
    assert findings(play(tmp_path, "request-after-shutdown")) == [
        ("lsp/after-shutdown", "error", "client"), ("lsp/shutdown-reply", "warning", "backend")]


def test_exit_without_shutdown_and_its_failing_status_are_only_noted(tmp_path):
    trace = play(tmp_path, "exit-without-shutdown")
    assert records_of(trace)[-1]["code"] == 1
    assert findings(trace) == [("lsp/exit-early", "note", "client")]
