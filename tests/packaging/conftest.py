"""Copies of the project as its users get it, all outside the checkout."""
import shutil

import pytest

from harness import SOURCE
from scratch import commit_all, git, must


@pytest.fixture(scope="session")
def origin(tmp_path_factory):
    """A git repository that holds the working tree, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("origin")
    listed = git(SOURCE, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in listed.split("\0"):
        if (SOURCE / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, folder / name)
    git(folder, "init")
    assert commit_all(folder).returncode == 0
    return folder


@pytest.fixture(scope="session")
def configured(origin, tmp_path_factory):
    """A clone that is configured in its own source folder, ready for `make dist` or `make deb`."""
    folder = tmp_path_factory.mktemp("configured")
    git(folder, "clone", origin.as_uri(), ".")
    must("sh", "-c", "autoreconf -i && ./configure", cwd=folder)
    return folder


@pytest.fixture(scope="session")
def installed(configured, tmp_path_factory):
    """The prefix of an installation from the tarball, whose sources are gone again."""
    must("make", "dist", cwd=configured)
    tarball, = configured.glob("magitap-*.tar.gz")
    source, prefix = tmp_path_factory.mktemp("unpacked"), tmp_path_factory.mktemp("prefix")
    must("tar", "-xzf", tarball, "--strip-components=1", cwd=source)
    # As Debian's package is configured, so that the two share their object files.
    must("./configure", f"--prefix={prefix}", "--disable-dependency-tracking", cwd=source)
    must("make", "install", cwd=source)
    shutil.rmtree(source)
    return prefix
