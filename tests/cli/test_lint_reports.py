"""Each report format, and where it is written."""
import json
import os
import resource
import signal
import subprocess
from xml.etree import ElementTree

import pytest

from harness import SHARED, needs_shared
from jobs import CLEAN, DONE, HEADER, MIXED, TWICE, record

FORMATS = ["text", "json", "sarif", "junit", "github"]
HOSTILE = ["\x1b]0;x\x07\x1b[2J", "\n::error::x", "\r::stop-commands::x", "##[error]x", "]]><x>&",
           "\0\x08\x7f\x9b", "\u202e\u2028\uffff", "\ud800", "%0A::error::x", "[x](http://x)"]


@pytest.fixture
def hostile(project):
    """Hostile text in messages, labels, excerpts, noise and file names."""
    frames = [record("complain", text=text, label=text) for text in HOSTILE]
    for number, frame in enumerate(frames):
        project.write(f"{number}.jsonl", [frame, {"direction": "backend", "text": "##[x]\x1b\n"}])
    project.write("bytes.jsonl", [DONE, {"direction": "backend", "base64": "/8MoG1sySgo="}])
    for name in "::error::x", " ::error::x", "a\n::error::x", "\x1b[2J,%<&", "##[x]", "\udcff":
        project.write(name, TWICE)
        project.write(name + ".json", "{,}")
    return project


def test_text(project):
    project.write("a.json", {"fixture_version": 1, "frames": TWICE})
    assert project.run("a.json").out == (
        "a.json:25:12: error: job 7 had already finished [jobs/finished-twice]\n"
        "  frame 3, backend, done\n"
        '  25 | "job": 7\n'
        "     |        ^\n"
        "  note: first finish at line 14 (frame 2)\n"
        "\n"
        "Checked 1 file, 3 frames (jobs): 1 error\n")


def test_the_caret_lines_up_after_wide_characters(project):
    project.write("a.jsonl", '{"jobs":1,"event":"complain","日本":1,"text":"é"}\n')
    source, marks = project.run("a.jsonl").out.splitlines()[2:4]
    assert marks.index("^") == source.index('"é"') + 2 and marks.endswith("^~~")


def test_a_cut_trace_says_so(project):
    project.write("a.jsonl", [HEADER] + CLEAN)
    assert project.run("a.jsonl").out.endswith("1 warning; 1 trace cut short\n")
    assert project.report("a.jsonl")["files"][0]["end"] == "cut"


def test_repeats_are_folded_and_past_the_limit_only_counted(project):
    project.write("a.jsonl", [DONE] * 1201)
    text = project.run("a.jsonl").out
    assert text.count("had already finished") == 3
    assert "a.jsonl: 997 more errors at lines 5, 6, 7, 8, 9, … [jobs/finished-twice]\n" in text
    assert "a.jsonl: 200 further findings omitted" in text and text.endswith(" 1200 errors\n")
    report = project.report("a.jsonl")
    file = report["files"][0]
    assert (len(file["findings"]), file["omitted"]) == (1000, 200)
    assert report["summary"]["errors"] == 1200


def test_json(project):
    project.write("a.json", {"fixture_version": 1, "frames": TWICE})
    report = project.report("a.json")
    assert report["version"] == 1
    assert report["summary"].items() >= {"errors": 1, "warnings": 0, "notes": 0}.items()
    file = report["files"][0]
    assert file.items() >= {"path": "a.json", "protocol": "jobs", "frames": 3, "end": "unknown",
                            "error": None}.items()
    assert file["findings"] == [{
        "rule": "jobs/finished-twice", "severity": "error", "side": "backend", "frame": 3,
        "connection": None, "line": 25, "column": 12, "pointer": "/job", "label": "done",
        "message": "job 7 had already finished",
        "related": [{"frame": 2, "line": 14, "column": 13, "message": "first finish"}]}]


def sarif_run(project, *words):
    """The one run of a SARIF report that has all that GitHub requires."""
    log = json.loads(project.run("--format", "sarif", *words).out)
    assert log["$schema"] and log["version"] == "2.1.0"
    (run,) = log["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert run["tool"]["driver"]["name"] and rules
    for rule in rules.values():
        assert rule["shortDescription"]["text"] and rule["help"]["text"]
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
    for result in run["results"]:
        assert result["ruleId"] in rules and result["level"] in ("error", "warning", "note")
        assert result["message"]["text"] and result["partialFingerprints"]
        location = result["locations"][0]["physicalLocation"]
        assert not location["artifactLocation"]["uri"].startswith("/")
        for key in "startLine", "startColumn", "endLine", "endColumn":
            assert location["region"][key] >= 1
    return run


def test_sarif(project):
    path = project.write("a b/ü.jsonl", TWICE + [DONE])
    first, second = sarif_run(project, path)["results"]
    assert first["locations"][0]["physicalLocation"]["artifactLocation"] == {
        "uri": "a%20b/%C3%BC.jsonl"}
    assert "frame 3" in first["message"]["text"] and len(first["relatedLocations"]) == 1
    assert first["partialFingerprints"] != second["partialFingerprints"]
    project.write(path, [record("start")] + TWICE)
    moved = sarif_run(project, ".")["results"][0]
    assert moved["partialFingerprints"] == first["partialFingerprints"]


def test_sarif_has_the_fingerprint_that_github_reads(project):
    (result,) = sarif_run(project, project.write("a.jsonl", TWICE))["results"]
    prints = result["partialFingerprints"]
    assert prints["primaryLocationLineHash"] == prints["magilint/v1"]


def test_sarif_doubles_braces_so_that_they_are_no_placeholders(project):
    path = project.write("a.jsonl", [record("complain", text="get_{0} {{x}}")])
    (result,) = sarif_run(project, path)["results"]
    assert result["message"]["text"].startswith("said get_{{0}} {{{{x}}}} (frame 1")


def test_sarif_of_a_run_that_checked_nothing(project):
    (invocation,) = sarif_run(project, "missing.json")["invocations"]
    assert not invocation["executionSuccessful"] and invocation["toolExecutionNotifications"]


def test_sarif_keeps_the_gravest_results_that_github_takes(project):
    for number in range(25):
        project.write(f"{number}.jsonl", [record("chat")] * 1000)
    project.write("z.jsonl", TWICE)
    results = sarif_run(project, ".")["results"]
    assert len(results) == 25000 and results[0]["level"] == "error"


@needs_shared
def test_sarif_is_valid_against_the_schema(hostile):
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads((SHARED / "data" / "sarif-schema-2.1.0.json").read_text())
    for words in [".", SHARED / "samples" / "rpc-reported"], ["missing.json"]:
        sarif_run(hostile, *words)
        jsonschema.validate(json.loads(hostile.run("--format=sarif", *words).out), schema)


def test_junit(project):
    project.write("a.jsonl", MIXED)
    project.write("b.jsonl", CLEAN)
    project.write("c.json", "{,}")
    root = ElementTree.fromstring(project.run("--format", "junit", ".").stdout)
    cases = {suite.get("name"): {case.get("name"): [child.tag for child in case] for case in suite
                                 if not case.get("name").startswith(("wire/", "trace/"))}
             for suite in root}
    assert cases == {
        "a.jsonl": {"jobs/finished-twice": ["failure"], "jobs/slow": ["system-out"],
                    "jobs/chatty": ["system-out"]},
        "b.jsonl": {"jobs/finished-twice": []},
        "c.json": {"input": ["error"]}}
    assert (root.get("failures"), root.get("errors")) == ("1", "1")
    assert int(root.get("tests")) == len(root.findall("*/testcase"))


def test_github_puts_the_gravest_first(project):
    project.write("a,b:%.jsonl", MIXED)
    lines = project.run("--format", "github", ".").out.splitlines()
    assert [line.split()[0] for line in lines] == ["::error", "::warning", "::notice", "Checked"]
    assert lines[0] == (
        "::error file=a%2Cb%3A%25.jsonl,line=4,col=63,title=jobs/finished-twice::job 7 had already "
        "finished (frame 4, backend, done)%0Anote: first finish at line 3 (frame 3)")


@pytest.mark.parametrize("form", FORMATS)
def test_hostile_text_stays_text(hostile, form):
    done = hostile.run("--format", form, ".")
    assert done.returncode == 2
    for line in (done.out + done.err).split("\n"):
        assert line.isprintable() and "##[" not in line
        ours = form == "github" and line.startswith(("::error file=", "::warning file="))
        assert ours or not line.lstrip().startswith("::")
    if form == "junit":
        assert not ElementTree.fromstring(done.stdout).findall(".//x")
    if form == "sarif":
        assert all("[x](" not in result["message"]["text"]
                   for result in sarif_run(hostile, ".")["results"])


def test_json_gives_hostile_text_back(project):
    texts = [text for text in HOSTILE if text != "\ud800"]
    project.write("a.jsonl", [record("complain", text=text) for text in texts])
    findings = project.report("a.jsonl")["files"][0]["findings"]
    assert [finding["message"] for finding in findings] == ["said " + text for text in texts]


@pytest.mark.parametrize("form", FORMATS)
def test_output_file(project, form):
    project.write("a.jsonl", TWICE)
    done = project.run("--format", form, "-o", "../report", "a.jsonl")
    assert (done.returncode, done.out) == (1, "") and done.err.endswith("1 error\n")
    assert (project.root / "../report").read_text() == project.run("--format", form, "a.jsonl").out


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))


@pytest.mark.parametrize("form", FORMATS)
def test_a_failed_write_is_trouble(project, form):
    project.write("a.jsonl", CLEAN)
    for path, limit in ("no/folder", None), ("report", limit_file_size):
        done = project.run("--format", form, "-o", path, "a.jsonl", preexec_fn=limit)
        assert done.returncode == 2 and f"cannot write to {path}: " in done.err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")
@pytest.mark.parametrize("word", [".", "--list-rules", "--help"])
def test_a_full_standard_output_is_trouble(project, word):
    for number in range(20):
        project.write(f"{number}.jsonl", TWICE)
    with open("/dev/full", "wb") as full:
        done = subprocess.run(project.command(word), cwd=project.root, stdout=full,
                              stderr=subprocess.PIPE, timeout=120, check=False)
    assert done.returncode == 2 and b"cannot write to standard output" in done.stderr


@pytest.mark.parametrize("output, words", [
    ("a.jsonl", ["a.jsonl"]), ("../link", ["a.jsonl"]), ("a.jsonl", ["."]),
    (".magilint.json", ["a.jsonl"]), ("../jobs.rules", ["a.jsonl"]),
    ("new.zst", ["--follow", "./new.zst"]),
])
def test_the_report_never_replaces_an_input(project, output, words):
    files = [project.write("a.jsonl", CLEAN), project.write(".magilint.json", {}), project.pack]
    (project.root / "../link").symlink_to(files[0])
    before = [file.read_bytes() for file in files]
    done = project.run("-o", output, *words)
    assert done.returncode == 2 and "would overwrite" in done.err
    assert [file.read_bytes() for file in files] == before


@pytest.mark.parametrize("form", FORMATS)
def test_the_report_may_replace_an_earlier_one_among_the_inputs(project, form):
    project.write("a.jsonl", TWICE)
    for _ in range(2):
        assert project.run("--format", form, "-o", "report", ".").returncode == 1


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_closed_pipe_ends_quietly(project, handler):
    project.write("a.jsonl", TWICE)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(project.command("."), cwd=project.root, stdout=writer, timeout=120,
                          stderr=subprocess.PIPE, check=False,
                          preexec_fn=lambda: signal.signal(signal.SIGPIPE, handler))
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")
