"""JSON Schema in rules: schemas from a trace, and shapes from a file."""
import json

import pytest

from harness import MAGILINT, SHARED, lint, needs_shared, rules_of, run, write_jsonl

TOOLS = """
pack tools "Tools"
detect has .tool
rule bad-schema error "A schema is valid" why "Clients compile it."
rule bad-call error "Arguments match" why "The tool said so."
table declared
on has .tool {
  declared[.tool] = schema(.input, .draft)
  expect well_formed(declared[.tool]) else bad-schema
}
on has .call { expect conforms(.args, declared[.call]) else bad-call }
"""
JOBS = """
pack jobs "Jobs"
detect has .job
rule bad-job error "A job has its shape" why "The queue reads it."
shape Job = schema "%s"
on { expect . is { job: Job | null } else bad-job }
"""
COUNT = {"type": "object", "properties": {"count": {"type": "integer", "minimum": 1}}}


def check(folder, *frames, rules=TOOLS, flags=()):
    (folder / "pack.rules").write_text(rules)
    trace = write_jsonl(folder / "trace.jsonl", frames)
    return lint(trace, "--rules", folder / "pack.rules", *flags)


def text_at(path, place):
    return path.read_text().splitlines()[place["line"] - 1][place["column"] - 1:]


def test_a_finding_points_at_the_value_and_cites_the_keyword(tmp_path):
    report = check(tmp_path, {"tool": "é", "input": COUNT}, {"call": "é", "args": {"count": 1}},
                   {"call": "é", "args": {"count": 0}})
    [finding] = report["findings"]
    assert finding["message"] == "args.count must be at least 1, not 0"
    assert (finding["line"], finding["pointer"]) == (3, "/args/count")
    assert text_at(tmp_path / "trace.jsonl", finding["related"][0]).startswith('"minimum":1')


def test_the_keyword_is_cited_in_the_latest_of_equal_listings(tmp_path):
    (tmp_path / "pack.rules").write_text(TOOLS)
    listing = {"tool": "a", "input": COUNT}
    trace = tmp_path / "trace.json"
    trace.write_text(json.dumps([listing, listing, {"call": "a", "args": []}], indent=2))
    [cited] = lint(trace, "--rules", tmp_path / "pack.rules")["findings"][0]["related"]
    assert cited["frame"] == 2
    assert text_at(trace, cited) == '"type": "object",'


def test_a_schema_outlives_another_holder_of_the_same_text(tmp_path):
    report = check(tmp_path, {"tool": "a", "input": COUNT}, {"tool": "b", "input": COUNT},
                   {"tool": "a", "input": True}, {"call": "a", "args": 1},
                   {"call": "b", "args": 1}, {"tool": "b", "input": False},
                   {"call": "b", "args": {}})
    assert [f["message"] for f in report["findings"]] == [
        "args must be an object, not 1", "args is not allowed"]


def test_a_faulty_schema_is_reported_at_its_place_and_checks_nothing(tmp_path):
    report = check(tmp_path, {"tool": "a", "input": {"type": "array", "items": {"$ref": "#/x"}}},
                   {"call": "a", "args": 1})
    [finding] = report["findings"]
    assert finding["pointer"] == "/input/items/$ref"
    assert finding["message"] == 'input.items.$ref: a reference points at no schema: "#/x"'


@pytest.mark.parametrize("schema", [
    {"$ref": "https://example.com/a.json"}, {"pattern": "(?i)a"}, None, "object",
    {"$schema": "http://json-schema.org/draft-04/schema#", "type": "null"}])
def test_what_cannot_be_checked_is_not_exercised(tmp_path, schema):
    rules = TOOLS.replace("conforms(.args, declared[.call]) else bad-call", """
        conforms(.args, declared[.call]) else bad-call
        expect not conforms(.args, declared[.call]) else bad-call""")
    report = check(tmp_path, {"tool": "a", "input": schema}, {"call": "a", "args": "b"},
                   {"call": "unknown", "args": 1}, {"call": "a"}, rules=rules)
    assert (report["status"], report["findings"]) == (0, [])


@pytest.mark.parametrize("draft, rule", [("2020-12", "bad-schema"), ("7", "bad-call"),
                                         (None, "bad-call")])
def test_the_pack_names_the_default_draft(tmp_path, draft, rule):
    report = check(tmp_path, {"tool": "a", "input": {"items": [False]}, "draft": draft},
                   {"call": "a", "args": [1]})
    assert rules_of(report) == [f"tools/{rule}"]


def test_a_costly_pattern_meets_a_limit(tmp_path):
    report = check(tmp_path, {"tool": "a", "input": {"pattern": "^(a+)+$"}},
                   {"call": "a", "args": "a" * 50 + "!"})
    assert (report["status"], report["findings"]) == (2, [])
    assert "trace.jsonl:2: cannot check a value against its JSON Schema" in report["error"]


def test_messages_mask_secrets_and_clip(tmp_path):
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ2rS4tU6vW8xY0zC1dF3"
    report = check(tmp_path, {"tool": "a", "input": {"const": token + " x"}},
                   {"call": "a", "args": "x" * 50 + " " + token + " " + "y" * 5000})
    message = report["findings"][0]["message"]
    assert token[8:16] not in message and len(message) < 200


def test_stored_and_computed_values_are_checked_too(tmp_path):
    rules = TOOLS + """
        var kept
        on has .keep { kept = .keep }
        on has .later { expect conforms(kept, declared[.later]) else bad-call
                        expect conforms(len(.later), declared[.later]) else bad-call }"""
    report = check(tmp_path, {"tool": "a", "input": COUNT}, {"keep": {"count": 0}}, {"later": "a"},
                   rules=rules)
    assert [f["message"] for f in report["findings"]] == [
        "the value at /count must be at least 1, not 0", "the value must be an object, not 1"]


def test_the_new_words_stay_free_as_names(tmp_path):
    rules = """
        pack old "Old"
        detect has .a
        rule r error "R" why "W"
        shape schema { a: 1 }
        func conforms(x) = x is schema
        var schema
        on { schema = . expect conforms(schema) else r }"""
    assert rules_of(check(tmp_path, {"a": 1}, {"a": 2}, rules=rules)) == ["old/r"]


def test_a_shape_comes_from_a_file(tmp_path):
    (tmp_path / "api").mkdir()
    path = tmp_path / "api" / "all.json"
    text = json.dumps({"$defs": {"Job": {"$ref": "#/$defs/Count"}, "Count": COUNT}}, indent=2)
    path.write_text("\ufeff" + text, newline="\r\n")
    report = check(tmp_path, {"job": {"count": 1}}, {"job": None}, {"job": {"count": 1.5}}, {},
                   rules=JOBS % "api/all.json#/$defs/Job")
    wrong, missing = report["findings"]
    assert wrong["message"] == "job.count must be an integer, not 1.5"
    assert wrong["related"][0]["path"] == str(path)
    assert text_at(path, wrong["related"][0]) == '"type": "integer",'
    assert missing["message"] == "job is missing"


@pytest.mark.parametrize("text, fragment, words", [
    (None, "", "job.json: No such file"),
    (b'{\n "type": "object",\n}', "", "job.json:2:18: trailing comma"),
    (b'{\n "minimum": "1"}', "", 'job.json:2:13: "minimum" must be a number, not "1"'),
    (b'{\n "$ref": "b.json"}', "", "job.json:2:10: a reference needs another document"),
    (b"{}", "#/$defs/Job", "job.json: the fragment points at no schema"),
    ("{}".encode("utf-16"), "", "job.json: the file is in UTF-16"),
])
def test_a_mistake_in_a_schema_file_is_found_at_load(tmp_path, text, fragment, words):
    if text:
        (tmp_path / "job.json").write_bytes(text)
    (tmp_path / "pack.rules").write_text(JOBS % f"job.json{fragment}")
    done = run(MAGILINT, "--no-config", "--rules", tmp_path / "pack.rules", "-", stdin=b"{}")
    assert done.returncode == 2
    assert "pack.rules:5:13: " in done.stderr.decode() and words in done.stderr.decode()


@needs_shared
def test_the_published_schemas_are_well_formed(tmp_path):
    paths = sorted(SHARED.glob("data/schemas/*.schema.json"))
    rules = TOOLS.replace("expect well_formed(declared[.tool])",
                          "expect well_formed(declared[.tool]) ?? false")
    report = check(tmp_path, *({"tool": path.name, "input": json.loads(path.read_text())}
                               for path in paths), rules=rules)
    assert paths and (report["status"], report["findings"]) == (0, [])
