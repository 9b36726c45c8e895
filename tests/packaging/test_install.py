"""However the programs were installed, they record and check a trace with no checkout in sight."""
import json
import os
import shutil

import pytest
import yaml

from scratch import FAULTY, LEGAL, attempt, example_in, git, must, path_with, put_script

PROGRAMS = ["magitap", "magilint", "magitrace"]


def assert_works(prefix, folder):
    folder.mkdir()
    place = {"cwd": folder, "env": path_with(prefix)}
    for program in PROGRAMS:
        assert must("sh", "-c", f"command -v {program}", **place) == f"{prefix}/bin/{program}\n"
        assert must(program, "--version", **place).startswith(program)
        assert list(prefix.glob(f"share/man/man1/{program}.1*"))
        assert (prefix / "share/bash-completion/completions" / program).is_file()
    assert list(prefix.glob("share/zsh/*/_magitap"))

    # Only magitap-http, if magitap finds it, looks for this file.
    refused = attempt(*"magitap --listen http://:0 --connect https://:1 --cacert no".split(),
                      **place)
    assert "cannot read the certificates in no" in refused.output

    shutil.copy(LEGAL, folder / "legal")
    shutil.copy(FAULTY, folder / "faulty")
    must(*"magitrace replay legal -- magitap -- magitrace replay legal".split(), **place)
    report, = json.loads(must("magilint", "--format", "json", "trace.zst", **place))["files"]
    assert (report["protocol"], report["end"], report["findings"]) == ("magi", "whole", [])
    assert report["frames"] == LEGAL.read_text().count('"frame":')
    caught = attempt("magilint", "faulty", **place)
    assert caught.returncode == 1 and "magi/stale-approval-accepted" in caught.output


def test_from_the_tarball(installed, tmp_path):
    assert_works(installed, tmp_path / "work")


def test_from_a_clone_after_the_demo(origin, tmp_path):
    clone = tmp_path / "a clone"
    git(tmp_path, "clone", origin.as_uri(), clone)
    demo = must(clone / "bootstrap", "--no-install", "demo", cwd=tmp_path)
    calm, hunt, mended = demo.split("$ magitrace replay --check ")
    assert "no findings" in calm and "[magi/stale-approval-accepted]" in hunt
    assert "Passed 5 of 5" in mended
    assert git(clone, "status", "--porcelain") == ""

    must("make", "-C", "build", "install", f"prefix={tmp_path / 'usr'}", cwd=clone)
    shutil.rmtree(clone)
    assert_works(tmp_path / "usr", tmp_path / "work")


@pytest.fixture(scope="module")
def package(configured):
    must("make", "deb", cwd=configured)
    path, = configured.glob("magitap_*.deb")
    return path


def test_from_the_debian_package(package, tmp_path):
    depends = must("dpkg-deb", "--field", package, "Depends", cwd=tmp_path)
    assert all(library in depends
               for library in ["libzstd", "libpcre2", "libjansson", "libcurl", "libmicrohttpd"])
    # A root of its own leaves the machine alone. Its empty database knows of no library.
    root = tmp_path / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    must("dpkg", f"--root={root}", f"--log={os.devnull}", "--force-depends,not-root,bad-path",
         "--install", package, cwd=tmp_path)
    assert_works(root / "usr", tmp_path / "work")


def test_lintian_has_no_complaint(package, tmp_path):
    # The maintainer's address is a placeholder until the project has a home.
    must("lintian", "--fail-on", "error,warning", "--suppress-tags", "bogus-mail-host", package,
         cwd=tmp_path)


@pytest.mark.parametrize("conversation, status", [(LEGAL, 0), (FAULTY, 1)])
def test_the_github_actions_job_of_the_manual(installed, tmp_path, conversation, status):
    job, = yaml.safe_load(example_in("doc/ci.md", "runs-on"))["jobs"].values()
    steps = {step.get("name"): step for step in job["steps"]}
    put_script(tmp_path / "my-backend", f"#!/bin/sh\nexec magitrace replay '{conversation}'\n")
    put_script(tmp_path / "run-tests",
               f"#!/bin/sh\nfor _ in 1 2; do magitrace replay '{conversation}' -- $BACKEND; done\n")

    def run_step(name):
        return attempt("bash", "-e", "-c", steps[name]["run"], cwd=tmp_path,
                       env={**path_with(installed), **steps[name].get("env", {})})

    assert run_step("Test through the tap").returncode == 0
    assert len(list(tmp_path.glob("recorded/*.zst"))) == 2
    checked = run_step("Check the traffic")
    assert checked.returncode == status
    assert checked.output.count("::error file=recorded/") == 2 * status
