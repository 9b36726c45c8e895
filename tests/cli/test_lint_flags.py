"""magilint's flags and exit status."""
import json
import re

import pytest

from harness import MAGILINT, run
from jobs import CLEAN, DONE, MIXED, TWICE, record


@pytest.mark.parametrize("records, flags, status", [
    (CLEAN, [], 0),
    (CLEAN, ["--fail-on", "note"], 0),
    (TWICE, [], 1),
    ([record("slow")], [], 0),
    ([record("slow")], ["--fail-on", "warning"], 1),
    ([record("chat")], ["--fail-on=warning"], 0),
    ([record("chat")], ["--fail-on", "note"], 1),
])
def test_exit_status(project, records, flags, status):
    project.write("a.jsonl", records)
    done = project.run("a.jsonl", *flags)
    assert (done.returncode, done.err) == (status, "")


def test_trouble_wins_and_the_other_files_are_still_checked(project):
    project.write("a.jsonl", TWICE)
    done = project.run("missing.json", "a.jsonl")
    assert done.returncode == 2
    assert done.err == "magilint: missing.json: No such file or directory\n"
    assert done.out.endswith("1 file, 3 frames (jobs): 1 error; 1 file could not be checked\n")


def test_findings_before_damage_stand(project):
    path = project.write("a.jsonl", TWICE)
    path.write_text(path.read_text() + "<<<<<<< HEAD\n")
    file = project.report("a.jsonl")["files"][0]
    assert file["error"].startswith("a.jsonl:4:") and len(file["findings"]) == 1
    assert project.run("a.jsonl").out.endswith("1 error; 1 file checked only in part\n")


@pytest.mark.parametrize("flags, rules", [
    ([], ["chatty", "slow", "finished-twice"]),
    (["--disable", "jobs/slow"], ["chatty", "finished-twice"]),
    (["--disable", "jobs"], []),
    (["--disable", "*", "--enable", "jobs/s*"], ["slow"]),
    (["--enable", "jobs/slow", "--disable", "jobs/*"], []),
    (["--disable", "*", "--enable", "*/pedantic"], ["pedantic", "pedantic"]),
    (["--side", "client"], ["slow"]),
    (["--side", "backend"], ["chatty", "finished-twice"]),
])
def test_choosing_findings(project, flags, rules):
    project.write("a.jsonl", MIXED)
    assert project.rules(*flags, "a.jsonl") == {"a.jsonl": rules}


def test_protocol_replaces_detection(project):
    project.write("a.jsonl", [{"direction": "backend", "frame": {"event": "slow"}}])
    done = project.run("a.jsonl")
    assert done.returncode == 2 and "no protocol was recognised" in done.err
    assert project.rules("--protocol", "jobs", "a.jsonl") == {"a.jsonl": ["slow"]}


def test_rules_are_explained_in_the_order_given(project):
    rules = ["magi/seq-order", "lsp/batch", "magi/envelope"]
    done = project.run("--explain", rules[0], "--explain", *rules[1:])
    assert sorted(rules, key=done.out.index) == rules


@pytest.mark.parametrize("words, complaint", [
    ([], "name a file"),
    (["--formt", "json", "a"], "did you mean '--format'?"),
    (["-x", "a"], "unknown option '-x'"),
    (["a", "--format"], "--format needs a value"),
    (["--follow=yes", "a"], "--follow takes no value"),
    (["--format", "yaml", "a"], "--format takes text, json"),
    (["--side", "stderr", "a"], "client or backend"),
    (["--fail-on", "all", "a"], "error, warning or note"),
    (["-j", "0", "a"], "-j takes a number"),
    (["-j", "-1", "a"], "-j takes a number"),
    (["-j2x", "a"], "-j takes a number"),
    (["--config", "c", "--no-config", "a"], "cannot be used together"),
    (["--follow", "a", "b"], "one trace"),
    (["--coverage", "--format", "junit", "a"], "text or json"),
    (["--list-rules", "--format", "sarif"], "text or json"),
    (["--disable", "jobs/slwo", "a"], 'did you mean "jobs/slow"?'),
    (["--enable", "secret", "a"], 'did you mean "secrets"?'),
    (["--protocol", "jbos", "a"], 'did you mean "jobs"?'),
    (["--explain", "finished-twice"], 'did you mean "jobs/finished-twice"?'),
    (["--rules", "nowhere.rules", "a"], "nowhere.rules"),
    (["--config", "nowhere.json", "a"], "nowhere.json"),
])
def test_usage_errors(project, words, complaint):
    project.write("a", CLEAN)
    done = project.run(*words)
    assert (done.returncode, done.out) == (2, "")
    assert complaint in done.err


def test_a_broken_pack_is_shown_once_with_its_place(project):
    project.write("a.jsonl", CLEAN)
    project.write("b.jsonl", CLEAN)
    project.write("bad.rules", 'pack bad "Bad"\nuse jobs\non frame { report nothing }\n')
    done = project.run("--rules", "bad.rules", "a.jsonl", "b.jsonl")
    assert done.returncode == 2 and done.err.count("bad.rules:3:") == 1


def test_a_path_may_look_like_a_flag(project):
    project.write("--test", TWICE)
    assert project.rules("--", "--test") == {"--test": ["finished-twice"]}


def test_list_rules_shows_what_the_flags_leave(project):
    lines = project.run("--list-rules", "--disable", "jobs/slow").out.splitlines()
    rows = {line.split()[0]: " ".join(line.split()[1:]) for line in lines}
    assert rows["jobs/finished-twice"] == "error A job finishes once"
    assert rows["jobs/slow"] == "warning A job is quick (off)"
    assert "magi/seq-order" in rows and len(rows) == len(lines)


def test_list_rules_can_be_narrowed(project):
    def packs(*words):
        return set(json.loads(project.run("--list-rules", "--format=json", *words).out)["packs"])

    assert packs("jobs") == {"jobs"}
    assert packs("--protocol", "jobs") == {"jobs", "secrets", "trace", "wire"}


def test_explain(project):
    assert project.run("--explain", "jobs/finished-twice").out == (
        "jobs/finished-twice (error)\n"
        "A job finishes once\n\n"
        "Why:    The client would count its result twice.\n\n"
        "Source: The queue's manual, section 2\n")
    assert "--enable jobs/pedantic" in project.run("--explain", "jobs/pedantic").out


def test_coverage_tells_passed_from_never_exercised(project):
    project.write("a.jsonl", TWICE)
    project.write("b.jsonl", [DONE])
    rows = {row.pop("rule"): row for row in project.report("--coverage", ".")["coverage"]}
    assert rows["jobs/finished-twice"] == {"exercised": 3, "found": 1, "files": 2}
    assert rows["jobs/slow"] == {"exercised": 0, "found": 0, "files": 0}
    assert "jobs/pedantic" not in rows and "magi/seq-order" not in rows
    exercised, never = project.run("--coverage", ".").out.split("Never exercised")
    assert re.search(r" 3 +1 +2 +jobs/finished-twice\n", exercised)
    assert re.search(r"jobs/slow +A job is quick\n", never)
    assert "coverage" not in project.report(".")


def test_version():
    assert re.fullmatch(rb"magilint \d+\.\d+\.\d+\n", run(MAGILINT, "--version").stdout)
