""".magilint.json, and findings that are there on purpose."""
import json
import re

import pytest

from harness import MAGILINT, SOURCE, run
from jobs import CLEAN, CONFIG_SCHEMA, DONE, EXIT, HEADER, MIXED, PACK, TWICE, marked, record

CONFIG = ".magilint.json"
RULE = "jobs/finished-twice"
UNMET = "trace/expectation-unmet"


def expecting(*expectations, files="a.jsonl", **settings):
    return {**settings, "overrides": [{"files": [files], "expect": list(expectations)}]}


def test_the_nearest_config_wins_and_flags_beat_it(project):
    project.write(CONFIG, {"disable": ["jobs/slow", "jobs/chatty"]})
    project.write("inner/" + CONFIG, {"disable": RULE})
    project.write("deep/er/a.jsonl", MIXED)
    project.write("inner/a.jsonl", MIXED)
    assert project.rules(".") == {"deep/er/a.jsonl": ["finished-twice"],
                                  "inner/a.jsonl": ["chatty", "slow"]}
    assert project.rules("--enable", "jobs/slow", "deep") == {
        "deep/er/a.jsonl": ["slow", "finished-twice"]}
    assert len(project.rules("--no-config", "inner")["inner/a.jsonl"]) == 3
    assert project.rules("--config", CONFIG, "inner") == {"inner/a.jsonl": ["finished-twice"]}


def test_standard_input_has_the_config_of_the_working_folder(project):
    project.write(CONFIG, {"disable": [RULE]})
    assert project.run("-", stdin=project.write("a", TWICE).read_bytes()).returncode == 0


def test_paths_are_relative_to_the_config(project, tmp_path):
    project.write("packs/jobs.rules", PACK)
    project.write(CONFIG, expecting(RULE, files="t/*.jsonl", rules=["packs/jobs.rules"]))
    trace = project.write("t/a.jsonl", TWICE)
    for folder, path in (tmp_path, trace), (trace.parent, "a.jsonl"), (trace.parent, "../t"):
        done = run(MAGILINT, path, cwd=folder)
        assert (done.returncode, done.stderr) == (0, b"")
        assert b"1 finding as expected" in done.stdout


def test_severity_and_fail_on(project):
    project.write(CONFIG, {"severity": {RULE: "warning"},
                           "overrides": [{"files": "strict/**", "fail_on": "warning"}]})
    project.write("a.jsonl", TWICE)
    project.write("strict/a.jsonl", TWICE)
    report = project.report("a.jsonl")
    assert (report["status"], report["summary"]["warnings"]) == (0, 1)
    assert project.run("strict").returncode == 1
    assert project.run("--fail-on", "error", "strict").returncode == 0


def test_overrides_apply_in_order(project):
    project.write(CONFIG, {"overrides": [
        {"files": ["*.jsonl"], "disable": ["jobs"], "protocol": "jobs"},
        {"files": ["b.*"], "enable": ["jobs/slow"]}]})
    for name in "a.jsonl", "in/b.jsonl":
        project.write(name, [{"direction": "client", "frame": {"event": "slow"}}])
    assert project.rules(".") == {"a.jsonl": [], "in/b.jsonl": ["slow"]}


def test_exclude_holds_for_named_files_too(project):
    project.write(CONFIG, {"exclude": ["old", "*.bad.json"]})
    project.write("a.jsonl", CLEAN)
    project.write("old/a.jsonl", TWICE)
    project.write("new/x.bad.json", "{,}")
    assert project.rules(".") == project.rules("a.jsonl", "old/a.jsonl") == {"a.jsonl": []}
    done = project.run("old/a.jsonl")
    assert done.returncode == 2 and "exclude" in done.err
    assert project.run("--skip-unknown", "old/a.jsonl", CONFIG).returncode == 0


@pytest.mark.parametrize("records, expectations, rules", [
    (TWICE, [{"rule": RULE}], []),
    (TWICE, [{"rule": RULE, "frame": 3}], []),
    (TWICE, [{"rule": RULE, "frame": 2}], ["finished-twice", "expectation-unmet"]),
    (TWICE + [DONE], [{"rule": RULE, "frame": 3}], ["finished-twice"]),
    ([DONE] * 1200, [RULE], []),
    (TWICE + [DONE], [{"rule": RULE, "count": 2}], []),
    (TWICE + [DONE], [{"rule": RULE, "count": 1}], ["finished-twice"]),
    (TWICE, [{"rule": RULE, "count": 2}], ["expectation-unmet"]),
    (TWICE + [DONE], [{"rule": RULE, "frame": 3}, {"rule": RULE, "count": 2}], []),
    ([DONE] * 1200, [{"rule": RULE, "count": 1199}], []),
    ([DONE] * 1200, [{"rule": RULE, "count": 1198}], ["finished-twice"]),
    ([DONE] * 1200, [{"rule": RULE, "count": 1200}], ["expectation-unmet"]),
    (CLEAN, [RULE], ["expectation-unmet"]),
    (CLEAN, ["jobs/pedantic"], []),
    (CLEAN, ["magi/seq-order"], ["expectation-unmet"]),
    (TWICE + [record("complain", text="x")], [RULE], ["complaint"]),
])
def test_expect(project, records, expectations, rules):
    project.write(CONFIG, expecting(*expectations))
    project.write("a.jsonl", records)
    assert project.rules("a.jsonl") == {"a.jsonl": rules}
    assert project.run("a.jsonl").returncode == bool(rules)


def test_an_unmet_expectation_says_where_it_was_written(project):
    project.write(CONFIG, expecting({"rule": RULE, "frame": 3}))
    project.write("a.jsonl", CLEAN)
    assert project.run("a.jsonl").out.startswith(
        f"a.jsonl: error: {RULE} was not found at frame 3, although {CONFIG}:9:14 expects it")
    assert project.run("--side", "client", "a.jsonl").returncode == 0


def test_an_unmet_count_gives_the_reason(project):
    project.write(CONFIG, expecting({"rule": RULE, "count": 3, "reason": "the retry bug"}))
    project.write("a.jsonl", TWICE)
    assert re.search("found 1 time, although .* expects it 3 times: the retry bug",
                     project.run("a.jsonl").out)


def test_a_live_report_counts_too(project):
    project.write(CONFIG, expecting({"rule": RULE, "count": 1}))
    project.write("a.jsonl", [HEADER, DONE, DONE, DONE, EXIT])
    assert re.findall(r"^a.jsonl:(\d+).*error", project.run("--follow", "a.jsonl").out,
                      re.M) == ["4"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_comments_and_a_schema_change_nothing(project, encoding):
    note = {"$comment": "why"}
    config = {"$schema": "config.schema.json", **note, "severity": {**note, "jobs/slow": "note"},
              "overrides": [{**note, "files": "a.*", "expect": [{**note, "rule": RULE}]}]}
    CONFIG_SCHEMA.validate(config)
    project.write(CONFIG, json.dumps(config, indent=2).replace("\n", "\r\n").encode(encoding))
    project.write("a.jsonl", TWICE)
    assert project.rules("a.jsonl") == {"a.jsonl": []}


@pytest.mark.parametrize("place, definition", [
    (lambda wrong: wrong, CONFIG_SCHEMA.schema),
    (lambda wrong: {"overrides": wrong}, CONFIG_SCHEMA.schema["definitions"]["override"]),
    (lambda wrong: {"budgets": wrong}, CONFIG_SCHEMA.schema["definitions"]["budget"]),
    (expecting, CONFIG_SCHEMA.schema["definitions"]["expectation"]),
])
def test_the_schema_has_the_keys_that_the_program_has(project, place, definition):
    project.write(CONFIG, json.dumps(place({"qqqqqqqqqqqq": 1})))
    keys = project.run("--list-rules").err.split("the keys here are ")[1].strip().split(", ")
    assert {*keys, "$comment"} == set(definition["properties"])


def test_the_schema_takes_the_configs_of_the_examples_and_the_manual():
    CONFIG_SCHEMA.check_schema(CONFIG_SCHEMA.schema)
    texts = [path.read_text() for folder in ("traces", "tests")
             for path in (SOURCE / folder).rglob("*magilint.json")]
    texts += re.findall(r"```json\n(.*?)```", (SOURCE / "doc/config.md").read_text(), re.S)
    assert len(texts) > 2
    for text in texts:
        CONFIG_SCHEMA.validate(json.loads(text))


def test_a_fixture_that_expects_a_finding_is_never_skipped(project):
    project.write(CONFIG, expecting(RULE))
    project.write("a.jsonl", [{"name": "x"}])
    assert project.run("--skip-unknown", ".").returncode == 2


@pytest.mark.parametrize("config, complaint", [
    ('{"disabel": []}', ':1:2: unknown key "disabel"; did you mean "disable"?'),
    ('{"disable": ["jobs/slwo"]}', ':1:14: no rule matches "jobs/slwo"; did you mean "jobs/slow"?'),
    ('{"severity": {"jobs/chaty": "note"}}', 'did you mean "jobs/chatty"?'),
    ('{"severity": {"jobs/slow": "fatal"}}', '"error", "warning" or "note"'),
    ('{"protocol": "jbos"}', 'did you mean "jobs"?'),
    ('{"overrides": [{"files": "z", "expect": "jobs/slo"}]}', 'did you mean "jobs/slow"?'),
    ('{"overrides": [{"file": "z"}]}', 'did you mean "files"?'),
    ('{"overrides": [{"disable": "jobs"}]}', '"files"'),
    ('{"overrides": [{"files": "z", "expect": [{"rule": "jobs/slow", "frame": 0}]}]}', "from 1"),
    ('{"overrides": [{"files": "z", "expect": {"rule": "jobs/slow", "count": 0}}]}', "from 1"),
    ('{"budgets": [{"label": "a"}]}', ':1:14: expected a "label" and "max_ms"'),
    ('{"budgets": [{"label": "a", "max_ms": "2s"}]}', ":1:39: expected a number of milliseconds"),
    ('{"comment": "a"}', 'did you mean "$comment"?'),
    ('{"enable": 3}', ":1:12: expected a string"),
    ('{"enable": [], "enable": []}', "twice"),
    ('{"enable": [],\n}', "trailing comma"),
    ("[]", ":1:1: expected an object"),
])
def test_a_mistake_in_a_config_is_told_once(project, config, complaint):
    project.write("bad/" + CONFIG, config)
    for name in "bad/a.jsonl", "bad/b.jsonl", "good/a.jsonl":
        project.write(name, CLEAN)
    done = project.run(".")
    assert done.returncode == 2 and done.out.startswith("Checked 1 file")
    assert done.err.startswith(f"magilint: bad/{CONFIG}:") and done.err.count("\n") == 1
    assert complaint in done.err
    if "expected" in done.err or "unknown key" in done.err:
        assert not CONFIG_SCHEMA.is_valid(json.loads(config))


def test_an_override_that_matches_nothing_is_reported_on_a_whole_folder_run(project):
    project.write(CONFIG, expecting(RULE, files="fixtures/gone.jsonl"))
    project.write("fixtures/a.jsonl", CLEAN)
    project.write("other/a.jsonl", CLEAN)
    for folder in ".", "fixtures":
        done = project.run(folder)
        assert done.returncode == 0 and '"fixtures/gone.jsonl" matches no file' in done.err
    assert project.run("fixtures/a.jsonl").err == project.run("other").err == ""


def test_the_manual_has_a_valid_config(project):
    manual = (SOURCE / "doc" / "config.md").read_text()
    project.write(CONFIG, json.loads(re.search(r"```json\n(.*?)```", manual, re.S)[1]))
    assert re.search(r"secrets/.*[^)]\n", project.run("--list-rules", "secrets").out)


@pytest.mark.parametrize("records, messages", [
    (CLEAN, []),
    (CLEAN + [marked(DONE, RULE)], []),
    ([marked(DONE, "jobs/pedantic")], []),
    ([marked(DONE, UNMET, RULE)], []),
    (TWICE, ["not marked: job 7 had already finished"]),
    ([record("chat")], ["not marked: Nobody chats"]),
    ([marked(DONE, UNMET)], [f"{UNMET} is marked here, but was not found"]),
    ([DONE, marked(DONE, RULE, RULE)], [f"{RULE} is marked here, but was not found"]),
    ([marked(DONE, RULE), DONE],
     ["not marked: job 7 had already finished", f"{RULE} is marked here, but was not found"]),
    ([marked(DONE, "jobs/slwo")],
     ["jobs/slwo is marked here, but is no rule for jobs; did you mean jobs/slow?"]),
])
def test_marks(project, records, messages):
    fixture = {"fixture_version": 1, "frames": records}
    project.write("lines.jsonl", records)
    project.write("pretty.json", fixture)
    project.write("one-line.json", [fixture])
    report = project.report("--test", ".")
    assert report["status"] == bool(messages) and len(report["files"]) == 3
    for file in report["files"]:
        assert [finding["message"] for finding in file["findings"]] == messages


def test_marks_mean_nothing_without_the_flag(project):
    project.write("a.jsonl", [DONE, marked(DONE, RULE)])
    assert project.run("a.jsonl").returncode == 1
