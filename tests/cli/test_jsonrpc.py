"""What the examples in traces/jsonrpc cannot say: severities, sides, evidence and long inputs."""
import pytest

from harness import TRACES, lint, rules_of, write_jsonl
from rpc import as_mcpsnoop, backend, client, summary

HEADER = {"magitap": 1, "started": "2026-01-01T00:00:00.000000Z", "program": "server"}
EXIT = {"event": "exit", "code": 0}
HANG_UP = {"event": "eof", "direction": "client"}
QUESTION = backend(id=1, method="confirm")
ASK, ANSWER = client(id=1, method="sum"), backend(id=1, result=3)


@pytest.fixture(name="check")
def check_fixture(tmp_path):
    return lambda records, *flags: lint(write_jsonl(tmp_path / "t.jsonl", records), *flags)


@pytest.mark.parametrize("records, severity", [
    ([HEADER, ASK, EXIT], "error"),
    ([HEADER, ASK, HANG_UP, EXIT], "warning"),
    ([backend(method="ready"), ASK], "warning"),
])
def test_an_open_request_is_an_error_only_when_the_debtor_had_its_chance(check, records, severity):
    assert summary(check(records)) == [("jsonrpc/unanswered-request", severity, "backend", 2)]


@pytest.mark.parametrize("records, severity", [
    ([QUESTION, ASK, ANSWER, HANG_UP], "error"),
    ([QUESTION, HANG_UP], "warning"),
    ([HANG_UP, QUESTION], "note"),
])
def test_a_clients_hang_up_may_cross_the_backends_request(check, records, severity):
    found = summary(check([HEADER, *records, EXIT]))
    assert [each[:3] for each in found] == [("jsonrpc/unanswered-request", severity, "client")]


def test_a_retyped_id_cites_its_request():
    report = lint(TRACES / "jsonrpc" / "orphan-response.id-type-changed.jsonl")
    assert [[r["line"] for r in f["related"]] for f in report["findings"]] == [[1], [3]]


def test_a_lost_reply_is_the_only_finding(check):
    torn = {"direction": "backend", "text": '{"jsonrpc":"2.0","id":1,"resu\n'}
    later = [client(id=2, method="sum"), backend(id=2, result=3)]
    assert [rule.split("/")[0] for rule in rules_of(check([ASK, torn, *later]))] == ["wire"]


def test_a_lost_request_explains_one_reply(check):
    torn = {"direction": "client", "text": '{"jsonrpc":"2.0","id":1,"meth\n'}
    found = summary(check([client(method="hello"), torn, ANSWER, backend(id=2, result=3)]))
    assert found[1:] == [("jsonrpc/orphan-response", "error", "backend", 4)]


def test_a_log_line_excuses_nothing(check):
    found = rules_of(check([ASK, {"direction": "backend", "text": "working\n"},
                            backend(method="tick")]))
    assert "jsonrpc/unanswered-request" in found


def test_mcpsnoop_may_log_a_reply_ahead_of_its_request(check):
    assert rules_of(check([ANSWER, ASK]))[0] == "jsonrpc/orphan-response"
    assert summary(check(as_mcpsnoop([ANSWER, ASK]))) == []


def test_a_reply_whose_request_never_comes_is_still_found_in_an_mcpsnoop_file(check):
    found = summary(check(as_mcpsnoop([ASK, backend(id=9, result=3), ANSWER])))
    assert found == [("jsonrpc/orphan-response", "error", "backend", 2)]


def test_a_second_reply_is_found_long_after_the_first(check):
    records = [record for n in range(10_000)
               for record in (client(id=n, method="sum"), backend(id=n, result=3))]
    found = rules_of(check([*records, backend(id=9_000, result=3), backend(id=0, result=3)]))
    assert found == ["jsonrpc/duplicate-response", "jsonrpc/orphan-response"]
