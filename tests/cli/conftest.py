"""Fixtures for every test file."""
import pytest


@pytest.fixture
def trace(tmp_path):
    """A name for a trace that is yet to be recorded."""
    return tmp_path / "trace.zst"
