"""Where things are, and how tests run the programs. `make check` sets the environment."""
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(os.environ.get("MAGI_SOURCE", Path(__file__).parents[2])).resolve()
BUILD = Path(os.environ.get("MAGI_BUILD", SOURCE / "build"))
SANITIZERS = os.environ.get("MAGI_SANITIZERS", "")
TRACES = SOURCE / "traces"
SHARED = SOURCE.parent / "shared"

MAGITAP, MAGILINT, MAGITRACE = (str(BUILD / name) for name in ("magitap", "magilint", "magitrace"))

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="no ../shared beside the checkout")


def thinned(cases):
    """All of a long list of like cases, or every tenth under a sanitizer, where a run costs five
    times as much. The plain build checks each answer; a sanitizer needs only to reach the code."""
    return cases[::10] if SANITIZERS else cases


def run(*command, stdin=b"", timeout=120, **options):
    """Run a command to its end. Its output is captured as bytes, and its status is not checked."""
    return subprocess.run([str(word) for word in command], input=stdin, capture_output=True,
                          timeout=timeout, check=False, **options)


def lint(path, *flags, **options):
    """magilint's JSON report for one input, with the exit status added as "status"."""
    done = run(MAGILINT, "--no-config", "--format", "json", *flags, path, **options)
    assert done.stdout, done.stderr.decode()
    return {**json.loads(done.stdout)["files"][0], "status": done.returncode}


def lint_all(*words, **options):
    """The report of each input, by its path, from one run. Every input must be readable."""
    done = run(MAGILINT, "--no-config", "--format", "json", *words, **options)
    assert done.returncode in (0, 1), done.stderr.decode()
    return {report["path"]: report for report in json.loads(done.stdout)["files"]}


def lint_traces(folder, traces, *flags):
    """Saves each list of records in a dict, and gives its report under the same key. A loop over
    many cases uses this, since checking a short trace costs far less than starting magilint."""
    paths = {key: write_jsonl(folder / f"{key}.jsonl", records) for key, records in traces.items()}
    reports = lint_all(*flags, *paths.values())
    return {key: reports[str(path)] for key, path in paths.items()}


def flags_in_help(program):
    return set(re.findall(r"--[a-z][a-z-]*", run(BUILD / program, "--help").stdout.decode()))


def rules_of(report, notes=False):
    """The rule ids of a report's findings, in order."""
    return [f["rule"] for f in report["findings"] if notes or f["severity"] != "note"]


def write_jsonl(path, values):
    encode = json.JSONEncoder(separators=(",", ":")).encode
    path.write_text("".join(encode(value) + "\n" for value in values))
    return path
