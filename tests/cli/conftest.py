"""Fixtures for every test file."""
import pytest

import jobs


@pytest.fixture
def trace(tmp_path):
    """A name for a trace that is yet to be recorded."""
    return tmp_path / "trace.zst"


@pytest.fixture
def project(tmp_path):
    return jobs.Project(tmp_path)
