"""What ./bootstrap does about missing packages. tests/packaging has it build the project."""
import os
import shutil

import pytest

from harness import SOURCE, run

LIBRARIES = "libzstd-dev libpcre2-dev libjansson-dev"


@pytest.fixture
def bootstrap(tmp_path):
    """Runs it where no library is found, and where apt-get and sudo only write down their call."""
    shutil.copy(SOURCE / "bootstrap", tmp_path)
    log = tmp_path / "log"
    log.touch()

    def call(*arguments, user=0):
        stand_ins = {"id": f"echo {user}", "dpkg": "", "apt-get": f"echo apt-get $* >>'{log}'",
                     "sudo": f"printf 'sudo ' >>'{log}'; \"$@\""}
        for name, body in stand_ins.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        done = run(tmp_path / "bootstrap", *arguments,
                   env={"PATH": f"{tmp_path}:{os.environ['PATH']}",
                        "PKG_CONFIG_LIBDIR": str(tmp_path)})
        return done.returncode, done.stderr.decode(), log.read_text().splitlines()
    return call


def test_missing_packages_are_named_for_each_system(bootstrap):
    status, message, calls = bootstrap("--no-install", "demo")
    assert (status, calls) == (1, [])
    assert f"apt-get install {LIBRARIES}" in message
    assert "dnf install libzstd-devel pcre2-devel jansson-devel" in message
    assert "brew install zstd pcre2 jansson" in message
    assert "libmicrohttpd-dev" in message and "cmocka" not in message


def test_the_libraries_for_http_can_be_done_without(bootstrap):
    _, message, _ = bootstrap("--no-install", "--no-http")
    assert f"apt-get install {LIBRARIES}\n" in message


@pytest.mark.parametrize("user, prefix", [(0, "apt-get"), (1000, "sudo apt-get")])
def test_missing_packages_are_installed_with_sudo_where_needed(bootstrap, user, prefix):
    _, _, (update, install) = bootstrap("check", user=user)
    assert update == f"{prefix} -qq update"
    assert install.startswith(f"{prefix} -qq install")
    assert LIBRARIES in install and "libcmocka-dev" in install


def test_an_unknown_action_is_refused(bootstrap):
    status, message, calls = bootstrap("dmeo")
    assert (status, calls) == (2, [])
    assert "dmeo" in message and "Usage" in message
