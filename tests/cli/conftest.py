"""Fixtures for every test file."""
import pytest


@pytest.fixture
def trace(tmp_path):
    """A name for a trace that is yet to be recorded."""
    return tmp_path / "trace.zst"


"""Fixtures that several test files share."""
import pytest

import jobs


@pytest.fixture
def project(tmp_path):
    return jobs.Project(tmp_path)
