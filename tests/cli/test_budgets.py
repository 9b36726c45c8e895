"""The config's latency budgets."""
import pytest

from harness import MAGITRACE, run
from jobs import EXIT, HEADER
from viewing import TOKEN

CONFIG = ".magilint.json"
RULE = "trace/over-budget"


def calls(*timed, asker="client", replier="backend"):
    """Records of MCP calls, from (tool, milliseconds)."""
    return [{"t": 10**7 * number + time, "direction": side,
             "frame": {"jsonrpc": "2.0", "id": number, **members}}
            for number, (tool, milliseconds) in enumerate(timed)
            for time, side, members in [
                (0, asker, {"method": "tools/call", "params": {"name": tool}}),
                (round(milliseconds * 1000), replier, {"result": {"content": []}})]]


def late(project, budgets, records, *flags, **settings):
    project.write(CONFIG, {"protocol": "mcp", "budgets": budgets, **settings})
    project.write("a.jsonl", records)
    return [finding for finding in project.report(*flags, "a.jsonl")["files"][0]["findings"]
            if finding["rule"] == RULE]


@pytest.mark.parametrize("asker, replier", [("client", "backend"), ("backend", "client")])
def test_the_replier_is_blamed_and_the_request_cited(project, asker, replier):
    budget = {"label": "tools/*", "max_ms": 100}
    records = calls(("read", 100), ("read", 100.001), asker=asker, replier=replier)
    (finding,) = late(project, budget, records)
    assert (finding["severity"], finding["side"], finding["frame"]) == ("error", replier, 4)
    assert [(each["frame"], each["line"]) for each in finding["related"]] == [(3, 3)]
    assert finding["message"] == ("tools/call (read) took 100 ms, which is 1 µs over the budget of "
                                  f"100 ms at {CONFIG}:3:13")
    assert not late(project, budget, records, "--side", asker)
    assert not late(project, budget, records, "--disable", RULE)
    assert late(project, budget, records, severity={RULE: "note"})[0]["severity"] == "note"


@pytest.mark.parametrize("order", [1, -1])
def test_the_most_precise_budget_applies(project, order):
    budgets = [{"label": "*", "max_ms": 1}, {"label": "tools/call", "max_ms": 50},
               {"label": "*", "about": "build*", "max_ms": 900}][::order]
    records = calls(("read", 40), ("read", 60), ("build_all", 800), ("build_all", 950))
    assert [finding["frame"] for finding in late(project, budgets, records)] == [4, 8]
    looser = {"files": "a.*", "budgets": {"label": "tools/call", "max_ms": 70}}
    assert [finding["frame"] for finding in late(project, budgets, records,
                                                 overrides=looser)] == [8]


def test_a_budget_that_timed_nothing_is_reported_on_a_whole_folder_run(project):
    untimed = [{key: value for key, value in each.items() if key != "t"}
               for each in calls(("read", 500))]
    assert not late(project, {"label": "tools/call", "max_ms": 1}, untimed)
    assert '"tools/call" applied to no timed request' in project.run(".").err
    assert project.run("a.jsonl").err == ""
    project.write("b.jsonl", calls(("read", 0.5), ("read", 0.5)))
    assert project.run(".").err == ""
    assert {"rule": RULE, "exercised": 2, "found": 0,
            "files": 1} in project.report("--coverage", ".")["coverage"]


def test_live_reports_and_show_have_it_without_secrets(project):
    late(project, {"label": "*", "max_ms": 1}, [HEADER, *calls((TOKEN, 5)), EXIT])
    outputs = [project.run(*flags, "a.jsonl").out for flags in ([], ["--follow"])]
    outputs += [run(MAGITRACE, "show", *flags, "a.jsonl", cwd=project.root).stdout.decode()
                for flags in ([], ["--follow"])]
    assert [(each.count("over the budget"), TOKEN in each) for each in outputs] == [(1, False)] * 4
