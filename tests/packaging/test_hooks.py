"""The hooks, through the real pre-commit and a real `git commit`."""
import json
import shutil

import pytest

from scratch import (FAULTY, LEGAL, attempt, commit_all, example_in, git, must, path_with, put,
                     put_script)

FAKE_TOKEN = "ghp_ThisIsNotARealGitHubToken12345678901"
STALE = "magi/stale-approval-accepted"


def use_hook(folder, origin, hook, env):
    """Sets up a repository with the manual's configuration, pointed at our own."""
    config = (example_in("doc/ci.md", "repos:")
              .replace("https://example.org/magitap.git", origin.as_uri())
              .replace("v0.1.0", git(origin, "rev-parse", "HEAD").strip())
              .replace("id: magilint", f"id: {hook}"))
    git(folder, "init")
    put(folder / ".pre-commit-config.yaml", config)
    must("pre-commit", "install", cwd=folder, env=env)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("pre-commit")


@pytest.fixture(scope="module")
def without_http(tmp_path_factory):
    """A folder in which pkg-config finds only the libraries that magilint needs."""
    folder = tmp_path_factory.mktemp("pkgconfig")
    for name in ["libzstd", "libpcre2-8", "jansson"]:
        place = must("pkg-config", "--variable=pcfiledir", name, cwd=folder).strip()
        shutil.copy(f"{place}/{name}.pc", folder)
    return folder


@pytest.fixture(params=["magilint", "magilint-system"])
def commit(request, origin, cache, without_http, tmp_path):
    """Commits all of `tmp_path`, which has one of the hooks."""
    env = {"PRE_COMMIT_HOME": str(cache), "PKG_CONFIG_LIBDIR": str(without_http)}
    if request.param == "magilint-system":
        env.update(path_with(request.getfixturevalue("installed")))
    use_hook(tmp_path, origin, request.param, env)
    return lambda: commit_all(tmp_path, env)


def test_sound_fixtures_and_other_json_pass(commit, tmp_path):
    put(tmp_path / "tests/fixtures/a turn.jsonl", LEGAL.read_text())
    put(tmp_path / "tests/fixtures/settings.json", '{"theme": "dark"}')
    put(tmp_path / "myfixtures/not-taken.jsonl", FAULTY.read_text())
    put(tmp_path / "fixtures/not-taken.txt", FAULTY.read_text())
    done = commit()
    assert done.returncode == 0 and "Passed" in done.output, done.output


def test_other_json_alone_passes(commit, tmp_path):
    put(tmp_path / "testdata/settings.json", '{"theme": "dark"}')
    done = commit()
    assert done.returncode == 0 and "Passed" in done.output, done.output


def test_a_fault_stops_the_commit_in_each_folder_and_form(commit, tmp_path):
    names = ["fixtures/a.json", "x/traces/b.jsonl", "snapshots/y/c.zst", "testdata/d.zstd"]
    for name in names:
        put(tmp_path / name, FAULTY.read_text())
        if ".zst" in name:
            must("zstd", "--force", FAULTY, "-o", name, cwd=tmp_path)
    done = commit()
    assert done.returncode == 1
    caught = [line.split(":")[0] for line in done.output.splitlines() if f"[{STALE}]" in line]
    assert sorted(caught) == sorted(names)
    assert git(tmp_path, "rev-list", "--all") == ""


def test_a_fault_that_the_config_expects_passes(commit, tmp_path):
    put(tmp_path / "fixtures/bad/stale.jsonl", FAULTY.read_text())
    put(tmp_path / ".magilint.json", example_in("doc/ci.md", '"overrides"'))
    done = commit()
    assert done.returncode == 0, done.output


def test_a_secret_stops_the_commit_unprinted(commit, tmp_path):
    leak = json.dumps({"direction": "stderr", "text": f"using {FAKE_TOKEN}\n"})
    put(tmp_path / "fixtures/leak.jsonl", leak + "\n" + LEGAL.read_text())
    done = commit()
    assert done.returncode == 1 and "secrets/credential" in done.output
    assert FAKE_TOKEN[4:] not in done.output


@pytest.mark.parametrize("commit", ["magilint"], indirect=True)
def test_the_hook_builds_once(commit, cache, tmp_path):
    stamps = []
    for name in ["first", "second"]:
        put(tmp_path / f"fixtures/{name}.jsonl", LEGAL.read_text())
        assert commit().returncode == 0
        stamps.append([path.stat().st_mtime_ns for path in cache.glob("*/build/hook.stamp")])
    assert len(stamps[0]) == 1 and stamps[0] == stamps[1]


def test_the_hook_names_missing_packages(origin, tmp_path_factory, tmp_path):
    env = {"PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("empty-cache")),
           "PKG_CONFIG_LIBDIR": str(tmp_path)}
    use_hook(tmp_path, origin, "magilint", env)
    put(tmp_path / "fixtures/a.jsonl", LEGAL.read_text())
    done = commit_all(tmp_path, env)
    assert done.returncode == 1
    assert "apt-get install libzstd-dev libpcre2-dev libjansson-dev" in done.output


def test_our_own_hook_holds_the_examples_to_their_marks(origin, cache, tmp_path):
    env = {"PRE_COMMIT_HOME": str(cache)}
    git(tmp_path, "clone", origin.as_uri(), ".")
    (tmp_path / "build").mkdir()
    (tmp_path / "build/hook.lock").symlink_to("999999999")  # as a killed build leaves it
    assert "Passed" in must("pre-commit", "run", "--all-files", cwd=tmp_path, env=env)

    must("pre-commit", "install", cwd=tmp_path, env=env)
    put(tmp_path / "traces/magi/legal-unmarked.jsonl", FAULTY.read_text().replace(f'"{STALE}"', ""))
    done = commit_all(tmp_path, env)
    assert done.returncode == 1 and STALE in done.output


def test_the_plain_git_hook_of_the_manual_checks_what_is_staged(installed, tmp_path):
    env = path_with(installed)
    git(tmp_path, "init")
    put_script(tmp_path / ".git/hooks/pre-commit", example_in("doc/ci.md", "checkout-index"))
    put(tmp_path / "README", "No fixtures yet")
    assert commit_all(tmp_path, env).returncode == 0

    fixture = put(tmp_path / "fixtures/a turn.jsonl", FAULTY.read_text())
    git(tmp_path, "add", "--all")
    shutil.copy(LEGAL, fixture)
    done = attempt("git", "commit", "--message", "Add", cwd=tmp_path, env=env)
    assert done.returncode == 1 and STALE in done.output
    assert commit_all(tmp_path, env).returncode == 0
