"""The examples under traces/: each gives just the findings that it marks, and no rule lacks one."""
import json

import pytest

from harness import MAGILINT, TRACES, run

FOLDERS = sorted(path.name for path in TRACES.iterdir() if path.is_dir())


@pytest.mark.parametrize("folder", FOLDERS)
def test_examples_give_what_they_mark(folder):
    done = run(MAGILINT, "--test", TRACES / folder)
    assert (done.returncode, done.stderr.decode()) == (0, ""), done.stdout.decode()


def test_every_rule_has_a_faulty_example():
    rules = json.loads(run(MAGILINT, "--no-config", "--list-rules", "--format=json").stdout)
    report = json.loads(run(MAGILINT, "--test", "--coverage", "--format=json", TRACES).stdout)
    shown = {row["rule"] for row in report["coverage"] if row["found"]}
    assert rules["rules"] and not [rule["id"] for rule in rules["rules"] if rule["id"] not in shown]
