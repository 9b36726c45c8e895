"""No text from a trace, and no file name, reaches a CI log as a command."""
import json
import re

import pytest
from harness import MAGILINT, MAGITAP, MAGITRACE, run, write_jsonl

PACK = """
pack echo "Quotes whatever it is told"
detect has .say
rule said warning "Nothing is said" why "It quotes the frame."
on describe { mark label(.say) }
on frame {
  mark gauge(.say, 1, 2)
  report said "{.say}" at .say see .say "{.say}"
}
"""
COMMANDS = ["##[error]x", "##vso[task.complete]", "##teamcity[buildStatus]", "##octopus[stdout]",
            "travis_fold:start:x", "[[ATTACHMENT|x]]", "::error::x", " ::error::x",
            "\u3000::error::x", "--- group", "+++ group", "~~~ group", "^^^ +++", "@@@STEP@@@"]
OBEYED = re.compile(r"##\w*\[|travis_fold:|\[\[ATTACHMENT\|"
                    r"|^\s*::|^(--- |\+\+\+ |~~~ |\^\^\^ |@@@)")


def obeyed_lines(done):
    lines = (done.stdout + done.stderr).decode().split("\n")
    return [line for line in lines if OBEYED.search(re.sub("^::warning file=", "ours ", line))]


@pytest.fixture(name="folder")
def fixture_folder(tmp_path):
    """Each command is the name of a trace that has all of them, in frames and on stderr."""
    (tmp_path / "echo.rules").write_text(PACK)
    records = [{"direction": "client", "frame": {"say": text, text: 1}} for text in COMMANDS]
    records += [{"direction": "stderr", "text": text + "\n"} for text in COMMANDS]
    for name in COMMANDS:
        write_jsonl(tmp_path / name, records)
    return tmp_path


@pytest.mark.parametrize("form", ["text", "json", "sarif", "junit", "github"])
def test_magilint(folder, form):
    done = run(MAGILINT, "--rules", "echo.rules", "--format", form, "--", *COMMANDS, cwd=folder)
    assert b"teamcity" in done.stdout and obeyed_lines(done) == []


def test_json_reads_back_unchanged(folder):
    done = run(MAGILINT, "--rules", "echo.rules", "--format", "json", COMMANDS[1], cwd=folder)
    [file] = json.loads(done.stdout)["files"]
    assert [file["path"], *(f["message"] for f in file["findings"])] == [COMMANDS[1], *COMMANDS]


@pytest.mark.parametrize("words", ["show", "show --full", "stats", "stats --format json"])
def test_magitrace(folder, words):
    done = run(MAGITRACE, *words.split(), "--rules", "echo.rules", COMMANDS[1], cwd=folder)
    assert b"teamcity" in done.stdout and obeyed_lines(done) == []


@pytest.mark.parametrize("command", [[MAGILINT], [MAGILINT, "-", "--rules"], [MAGITRACE, "show"],
                                     [MAGITAP, "-o", "trace", "--"]])
def test_an_error_that_names_a_file(tmp_path, command):
    done = run(*command, "##vso[x]##teamcity[y]", cwd=tmp_path)
    assert b"teamcity" in done.stderr and obeyed_lines(done) == []
