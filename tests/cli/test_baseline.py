"""magilint --write-baseline and --baseline."""
import json
import re
import resource
import shutil

import pytest

from containers import packed
from harness import MAGITAP, MAGITRACE, SOURCE, TRACES, run, thinned
from jobs import CLEAN, DONE, EXIT, HEADER, MIXED, TWICE, record
from viewing import HOSTILE, TOKEN, is_only_text

CONFIG = ".magilint.json"
KNOWN = "known.json"
USE = ("--baseline", KNOWN)
RULE = "jobs/finished-twice"


def write(project, *words):
    done = project.run("--write-baseline", KNOWN, *(words or ["."]))
    assert (done.returncode, done.err) == (0, "")
    return (project.root / KNOWN).read_text()


def show(project, *words):
    return run(MAGITRACE, "show", "--rules", project.pack, *words, cwd=project.root)


def call(number, tool, content):
    """An MCP call whose result is faulty unless `content` is a list."""
    return [{"direction": "client", "frame": {"jsonrpc": "2.0", "id": number,
                                              "method": "tools/call", "params": {"name": tool}}},
            {"direction": "backend", "frame": {"jsonrpc": "2.0", "id": number,
                                               "result": {"content": content}}}]


def test_the_file_is_sorted_and_has_a_line_to_an_entry(project):
    project.write("b.jsonl", TWICE + [DONE])
    project.write("a/a.jsonl", MIXED[:2])
    project.write("clean.jsonl", CLEAN)
    assert write(project, "b.jsonl", "clean.jsonl", "a") == write(project, "-j1", ".") == """{
  "magilint_baseline": 1,
  "files": {
    "a/a.jsonl": [
      {"rule": "jobs/chatty", "severity": "note", "side": "backend", "label": "chat", "count": 1},
      {"rule": "jobs/slow", "severity": "warning", "side": "client", "label": "slow", "count": 1}
    ],
    "b.jsonl": [
      {"rule": "jobs/finished-twice", "severity": "error", "side": "backend", "label": "done", \
"pointer": "/job", "count": 2}
    ]
  }
}
"""
    done = project.run(*USE, "--fail-on", "note", ".")
    assert (done.returncode, done.err) == (0, "")
    assert done.out.endswith("no findings; 4 findings in the baseline\n")


def test_it_survives_another_recording_container_and_folder(project, tmp_path):
    project.write("t/a.jsonl", TWICE)
    write(project)
    again = [record("start", "client", job=1), *[{"t": 5, **record("done", job="x-9")}] * 2]
    (project.root / "t/a.jsonl").unlink()
    project.write("t/a.json", {"fixture_version": 1, "frames": again})
    project.write("t/a.zst", packed(project.write("x", [HEADER, *again, EXIT]).read_bytes()))
    moved = shutil.move(project.root, tmp_path / "moved")
    (tmp_path / "link").symlink_to(moved)
    for folder, known, path in ((moved, KNOWN, "t"), (moved / "t", "../" + KNOWN, "."),
                                (tmp_path, "link/" + KNOWN, "moved/t")):
        done = project.run("--baseline", known, path, cwd=folder)
        assert (done.returncode, done.err) == (0, "")
        assert "2 findings in the baseline" in done.out


@pytest.mark.parametrize("pack", thinned(["magi", "mcp", "acp", "lsp", "dsh", "klbr", "jsonrpc"]))
def test_it_survives_normalizing_the_faulty_examples(project, pack):
    for path in [path for path in sorted((TRACES / pack).glob("*.jsonl"))
                 if not path.name.startswith("legal")][::8]:
        project.write("t/" + path.name, path.read_bytes())
    write(project, "--protocol", pack, "t")
    for path in list((project.root / "t").iterdir()):
        run(MAGITRACE, "export", "--protocol", pack, "--normalize", "-o",
            path.with_suffix(".json"), path).check_returncode()
        path.unlink()
    report = project.report(*USE, "--protocol", pack, "--fail-on", "note", "t")
    assert report["status"] == 0 and report["summary"]["baselined"] > 0
    assert "baseline_unneeded" not in report["summary"]


@pytest.mark.parametrize("files, found", [
    ({"a.jsonl": TWICE + [DONE]}, {"a.jsonl": ["finished-twice"]}),
    ({"a.jsonl": TWICE + [record("complain", text="x")]}, {"a.jsonl": ["complaint"]}),
    ({"b.jsonl": TWICE}, {"b.jsonl": ["finished-twice"]}),
    ({"a.json": TWICE}, {"a.json": ["finished-twice"]}),
])
def test_a_new_finding_fails(project, files, found):
    project.write("a.jsonl", TWICE)
    project.write("a.json", CLEAN)
    write(project)
    for name, records in files.items():
        project.write(name, records)
    assert {path: rules for path, rules in project.rules(*USE, ".").items() if rules} == found
    assert project.run(*USE, ".").returncode == 1


def test_the_same_fault_in_another_tool_is_new(project):
    project.write("a.jsonl", call(1, "read", 5) + call(2, "write", []))
    assert '"request": "tools/call", "about": "read"' in write(project, "--protocol=mcp", ".")
    project.write("a.jsonl", call(1, "read", []) + call(2, "write", 5))
    done = project.run(*USE, "--protocol=mcp", ".")
    assert done.returncode == 1 and "a.jsonl:4:" in done.out and "no longer needed" in done.err


def test_a_finding_may_get_milder_but_not_graver(project):
    project.write("a.jsonl", [record("slow")])
    write(project)
    for severity, rules in ("note", []), ("error", ["slow"]):
        project.write(CONFIG, {"severity": {"jobs/slow": severity}})
        assert project.rules(*USE, "a.jsonl") == {"a.jsonl": rules}


@pytest.mark.parametrize("count", [1000, 1200])
def test_findings_past_the_limit_are_counted(project, count):
    project.write("a.jsonl", [DONE] * (count + 1))
    assert f'"anywhere": true, "count": {count}}}' in write(project)
    assert project.run(*USE, ".").returncode == 0
    project.write("a.jsonl", [DONE] * (count + 2))
    assert project.rules(*USE, ".") == {"a.jsonl": ["finished-twice"]}


def test_traces_that_the_tap_named_are_counted_together(project):
    def record_all(*traces):
        shutil.rmtree(project.root / "rec", ignore_errors=True)
        for records in traces:
            run(MAGITAP, "-o", "rec/", "--", "cat",
                project.write("out", [each["frame"] for each in records]), cwd=project.root)

    record_all(TWICE, CLEAN, TWICE)
    assert '"rec/*-cat.zst"' in write(project, "rec")
    for traces, status, is_unneeded in (([CLEAN, TWICE, TWICE], 0, False), ([TWICE] * 3, 1, False),
                                        ([TWICE], 0, True)):
        record_all(*traces)
        done = project.run(*USE, "rec")
        assert (done.returncode, "no longer needed" in done.err) == (status, is_unneeded)
    assert project.run(*USE, *(project.root / "rec").iterdir()).err == ""


def test_entries_that_are_no_longer_needed(project):
    for name in "a.jsonl", "b.jsonl", "old/c.jsonl":
        project.write(name, TWICE + [DONE])
    write(project)
    project.write("a.jsonl", CLEAN)
    project.write("b.jsonl", TWICE)
    (project.root / "old/c.jsonl").unlink()
    done = project.run(*USE, ".")
    assert done.returncode == 0 and "3 baseline entries no longer needed" in done.out
    assert re.findall(r"known.json:(\d+):7: no longer needed: (.*);", done.err) == [
        ("5", f"a.jsonl does not have this finding of {RULE}"),
        ("8", f"b.jsonl has only 1 of these 2 findings of {RULE}"),
        ("11", f"old/c.jsonl, which had {RULE}, is gone")]
    assert project.run(*USE, "a.jsonl").err.count("\n") == 1
    assert b"no longer needed" in show(project, *USE, "a.jsonl").stderr
    for flags in ["--side", "client"], ["--disable", RULE]:
        assert project.run(*USE, *flags, "a.jsonl").err == ""


def test_writing_again_keeps_reasons_and_other_files(project):
    for name in "a.jsonl", "b.jsonl", "c.jsonl", "d.jsonl":
        project.write(name, TWICE)
    project.write(KNOWN, write(project).replace("1}", '1, "reason": "later"}'))
    project.write("a.jsonl", TWICE + [DONE])
    project.write("b.jsonl", CLEAN)
    (project.root / "c.jsonl").unlink()
    files = json.loads(write(project, "a.jsonl", "b.jsonl"))["files"]
    assert {name: (entry["count"], entry["reason"]) for name, (entry,) in files.items()} == {
        "a.jsonl": (2, "later"), "d.jsonl": (1, "later")}


def test_the_config_names_it_and_its_expectations_come_first(project):
    project.write("t/" + CONFIG, {"baseline": "../" + KNOWN,
                                  "overrides": {"files": "b.*", "expect": RULE}})
    project.write("t/a.jsonl", TWICE)
    project.write("t/b.jsonl", TWICE)
    assert "no such baseline" in project.run("t").err
    assert list(json.loads(write(project))["files"]) == ["t/a.jsonl"]
    assert project.run("t").returncode == 0
    assert project.run("--no-baseline", "t").returncode == 1
    assert b"no findings; 1 finding in the baseline" in show(project, "t/a.jsonl").stdout
    assert RULE.encode() in show(project, "--no-baseline", "t/a.jsonl").stdout


def test_every_format_and_view_leaves_out_the_same(project):
    known = [HEADER, record("complain", text="x"), EXIT]
    project.write("a.jsonl", known)
    write(project)
    project.write("a.jsonl", known[:2] + [record("complain", text="y"), EXIT])
    outputs = [project.run(*USE, flag, "a.jsonl").out for flag in
               ["--follow", *(f"--format={name}" for name in
                              ["text", "json", "sarif", "junit", "github", "html"])]]
    outputs += [show(project, *USE, *flags, "a.jsonl").stdout.decode()
                for flags in ([], ["--follow"])]
    assert [("said x" in output, "said y" in output) for output in outputs] == [(False, True)] * 9


def test_it_holds_no_secret_and_stays_text(project):
    name = TOKEN + ".jsonl"
    project.write(name, [record("complain", text=TOKEN, label=TOKEN, **{TOKEN: TOKEN}),
                         record("complain", text="x", label=HOSTILE)])
    project.write("b.jsonl", b'{"direction":"client","frame":{"jobs":1,"event":"slow",'
                             b'"label":"a\\ud800\\u0000"}}\n')
    text = write(project, "--enable", "secrets", ".")
    assert TOKEN[8:] not in text and is_only_text(text)
    done = project.run(*USE, "--enable", "secrets", "--fail-on", "note", ".")
    assert (done.returncode, done.err) == (0, "")


def test_it_is_written_whole_or_not_at_all(project):
    project.write("a.jsonl", TWICE)
    before = write(project)
    project.write("b.jsonl", TWICE)
    done = project.run("--write-baseline", KNOWN, ".",
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (250, 250)))
    assert done.returncode == 2 and KNOWN + ": File too large" in done.err
    done = project.run("--write-baseline", KNOWN, "b.jsonl", "missing.jsonl")
    assert done.returncode == 2 and "was not written" in done.err
    assert (project.root / KNOWN).read_text() == before
    assert len(list(project.root.iterdir())) == 3


@pytest.mark.parametrize("words", [["--write-baseline", "a.jsonl", "."],
                                   ["--write-baseline", CONFIG, "."], [*USE, "-o", KNOWN, "."]])
def test_no_other_file_is_overwritten(project, words):
    project.write("a.jsonl", TWICE)
    project.write(CONFIG, {})
    write(project)
    before = {path: path.read_bytes() for path in project.root.iterdir()}
    assert project.run(*words).returncode == 2
    assert {path: path.read_bytes() for path in project.root.iterdir()} == before


@pytest.mark.parametrize("text, complaint", [
    ("{}", ":1:1: expected a baseline"),
    ('{"magilint_baseline": 2, "new": 1}', ":1:23: expected 1, the only version"),
    ('{"magilint_baseline": 1, "files": []}', ":1:35: expected an object"),
    ('{"magilint_baseline": 1, "files": {"a": [{"count": 1}]}}', ':1:42: expected a "rule"'),
    ('{"magilint_baseline": 1, "files": {"a": [{"cuont": 1}]}}', ':1:43: unknown key "cuont"'),
    ('{"magilint_baseline": 1, "files": {"a": [{"rule": "r"},\n{"rule": "r"}]}}',
     ":2:1: this repeats the entry at known.json:1:42"),
    ('{"magilint_baseline": 1,\n<<<<<<< HEAD\n', ":2:1: a merge conflict"),
])
def test_a_mistake_in_it_is_named(project, text, complaint):
    project.write("a.jsonl", TWICE)
    project.write(KNOWN, text)
    done = project.run(*USE, ".")
    assert (done.returncode, done.out) == (2, "") and KNOWN + complaint in done.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_may_be_saved_by_an_editor(project, encoding):
    project.write("a.jsonl", TWICE)
    text = json.dumps(json.loads(write(project)), indent=4, sort_keys=True)
    project.write(KNOWN, text.replace("\n", " \r\n").encode(encoding))
    assert project.run(*USE, ".").returncode == 0


def test_the_manual_shows_a_real_one(project):
    project.write("fixtures/cancel.json", (TRACES / "magi/stale-run-accepted.jsonl").read_bytes())
    assert write(project) in (SOURCE / "doc/ci.md").read_text()
