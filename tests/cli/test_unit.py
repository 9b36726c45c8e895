"""Runs each cmocka program under tests/unit."""
import pytest

from harness import BUILD, SOURCE, run


@pytest.mark.parametrize("name", sorted(p.stem for p in SOURCE.glob("tests/unit/*_test.c")))
def test_unit_program(name):
    done = run(BUILD / "tests" / "unit" / name)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
