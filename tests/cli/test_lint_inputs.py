"""Which files magilint checks, which it passes over, and in what order."""
import gzip
import os

import pytest

from harness import run
from jobs import CLEAN, DONE, HEADER, TWICE

NO_TRACES = {
    "package.json": '{"name": "x"}',
    "list.json": "[]",
    "data.jsonl": '{"a":1}\n{"a":2}\n',
    "empty.jsonl": "",
    "empty": "",
    "README.md": "# Fixtures\n",
    "script.js": "{ start(); }\n",
    "settings.yaml": 'x\n{\n  "a": b\n}\n',
    "app.log": '{"level":"info"}\n{"level":"info"}\npanic!\n{"level":"info"}\n',
    "image.png": b"\x89PNG\r\n\x1a\n\0\0\0",
    "notes.gz": gzip.compress(b"notes"),
}

DAMAGED = {
    "comma.json": '{"a": 1,}',
    "prose.jsonl": "no JSON here\n",
    "empty.json": "",
    "broken.zst": b"\x28\xb5\x2f\xfd" + b"x" * 20,
    "packed.jsonl.gz": gzip.compress(b"{}"),
    "records.log": '{"direction":"backend","frame":{"a":1}}\n<<<<<<< HEAD\n',
    "bare.log": '{"jobs":1}\n{"jobs":1,}\n',
    "ambiguous.log": '{"jobs":1,"jsonrpc":"2.0","method":"x"}\n' * 2,
}


def paths(report):
    return [file["path"] for file in report["files"]]


def test_standard_input(project):
    text = project.write("a.jsonl", TWICE).read_bytes()
    for stdin in text, run("zstd", stdin=text).stdout:
        done = project.run("-", stdin=stdin)
        assert done.returncode == 1 and done.out.startswith("-:3:")
    assert project.run("-").returncode == 2


def test_folders_are_searched_in_order_of_name_and_no_file_twice(project):
    for name in "b/z", "b/A/x.txt", "a.json", ".hidden/c", "node_modules/d", ".git/e":
        project.write(name, CLEAN)
    assert paths(project.report(".")) == [".hidden/c", "a.json", "b/A/x.txt", "b/z"]
    assert paths(project.report("b/z", "b/", "./b/z")) == ["b/z", "b/A/x.txt"]
    assert paths(project.report("node_modules")) == ["node_modules/d"]


def test_loops_and_pipes_in_a_folder_are_left_alone(project):
    project.write("a.json", CLEAN)
    (project.root / "link.json").symlink_to("a.json")
    (project.root / "loop").symlink_to(".")
    (project.root / "dangling").symlink_to("nowhere")
    os.mkfifo(project.root / "pipe.json")
    report = project.report(".")
    assert (report["status"], paths(report)) == (0, ["a.json", "link.json"])


@pytest.mark.parametrize("name", NO_TRACES)
def test_what_is_no_trace_is_skipped_unless_it_is_named(project, name):
    project.write("good.json", CLEAN)
    project.write(name, NO_TRACES[name])
    report = project.report(".")
    assert (report["status"], paths(report), report["skipped"]) == (0, ["good.json"], [name])
    assert report["summary"]["skipped"] == 1
    named = project.run(name)
    assert named.returncode == 2 and named.err.startswith(f"magilint: {name}:")
    assert project.run("--skip-unknown", name).out == "Checked nothing; 1 file skipped\n"


@pytest.mark.parametrize("name", DAMAGED)
def test_damage_is_never_skipped(project, name):
    project.write("good.json", CLEAN)
    project.write(name, DAMAGED[name])
    for words in ["."], ["--skip-unknown", name]:
        done = project.run(*words)
        assert done.returncode == 2 and done.err.startswith(f"magilint: {name}:")


def test_a_trace_of_an_unknown_protocol_is_skipped_only_on_request(project):
    project.write("good.json", CLEAN)
    project.write("other.jsonl", [HEADER, {"direction": "client", "frame": {"hello": 1}}])
    assert project.run(".").returncode == 2
    assert project.run("--skip-unknown", ".").returncode == 0


def test_a_named_protocol_does_not_make_every_document_a_trace(project):
    project.write("package.json", NO_TRACES["package.json"])
    project.write("frame.json", DONE["frame"])
    assert paths(project.report("--protocol", "jobs", ".")) == ["frame.json"]
    assert paths(project.report("--protocol", "jobs", "package.json")) == ["package.json"]


def test_checking_nothing_fails_unless_skipping_was_asked_for(project):
    project.write("README.md", "# Fixtures\n")
    done = project.run(".")
    assert done.returncode == 2 and "nothing was checked" in done.err
    assert project.run("--skip-unknown", ".").returncode == 0
    assert project.run("--skip-unknown", "missing.txt").returncode == 2


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read anything")
@pytest.mark.parametrize("locked", ["inner", "inner/a.txt"])
def test_what_cannot_be_read_is_no_pass(project, locked):
    project.write("good.json", CLEAN)
    project.write("inner/a.txt", CLEAN)
    (project.root / locked).chmod(0)
    done = project.run("--skip-unknown", ".")
    (project.root / locked).chmod(0o700)
    assert (done.returncode, done.err) == (2, f"magilint: {locked}: Permission denied\n")


@pytest.mark.parametrize("form", ["text", "json", "sarif", "junit", "github"])
def test_the_report_is_the_same_on_any_number_of_threads(project, form):
    project.write("000-slow.jsonl", [DONE] * 20000)
    for number in range(300):
        project.write(f"{number:03}.jsonl", "{,}" if number % 50 == 9 else [DONE] * (number % 3))
    one, *others = (project.run("--format", form, f"-j{jobs}", ".") for jobs in (1, 2, 400))
    assert one.returncode == 2 and one.err.count("\n") == 6
    for many in others:
        assert (many.returncode, many.out, many.err) == (2, one.out, one.err)


def test_reading_ahead_changes_no_finding(project):
    project.write("a.jsonl", [{**DONE, "frame": {**DONE["frame"], "job": job % 60000}}
                              for job in range(60100)])
    ahead = project.report("-j2", "a.jsonl")
    assert ahead["summary"]["errors"] == 100 and ahead == project.report("-j1", "a.jsonl")
