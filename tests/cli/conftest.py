"""Fixtures for every test file."""
import os
import sys

import pytest

import jobs

# Scripts run under the tests' own Python. A version manager's shim takes far longer to start.
os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]


@pytest.fixture
def trace(tmp_path):
    """A name for a trace that is yet to be recorded."""
    return tmp_path / "trace.zst"


@pytest.fixture
def project(tmp_path):
    return jobs.Project(tmp_path)
