"""Help for those who write packs: --trace-rule, --fail-unexercised, and lasting state."""
import pytest

from harness import MAGILINT, TRACES, run, write_jsonl

PACK = """pack p "P"
detect has .op
rule small error "Sizes are small"
rule spare warning "Not on by default" off
event sized(size)
proc read_put() {
  if .draft { return }
  for size in .sizes { emit sized(size) }
}
on .op == "put" { read_put() }
on sized { expect size < 10 else small }
on .op == "spare" { report spare }
"""


def lint_frames(folder, frames, *flags, pack=PACK):
    (folder / "p.rules").write_text(pack)
    write_jsonl(folder / "t.jsonl", frames)
    done = run(MAGILINT, "--no-config", "--rules", "p.rules", *flags, "t.jsonl", cwd=folder)
    return done.returncode, done.stderr.decode()


def test_each_test_of_a_rule_is_shown_with_its_operands(tmp_path):
    status, said = lint_frames(tmp_path, [{"op": "put", "sizes": [1, 20, "\x1b[31m"]}],
                               "--trace-rule", "p/small")
    lines = said.splitlines()
    assert status == 1 and "\x1b" not in said
    assert lines[:3] == ["t.jsonl:1: p/small holds", "  p.rules:11: size < 10", "    size is 1"]
    assert lines[3] == "t.jsonl:1: p/small fails" and "is not exercised" in lines[6]
    assert lines[-1] == "magilint: p/small was exercised 2 times"


@pytest.mark.parametrize("frame, reason", [
    ({"op": "get"}, 'p.rules:10: no event matched the handler for `.op == "put"`'),
    ({"op": "put", "draft": True}, "p.rules:7: the rules always left at `.draft`"),
    ({"op": "put", "sizes": []}, "p.rules:8: `.sizes` was always empty"),
    ({"op": "put", "sizes": [None]}, "p.rules:11: a side of a comparison was always absent"),
])
def test_a_rule_that_was_never_exercised_says_why(tmp_path, frame, reason):
    status, said = lint_frames(tmp_path, [frame], "--trace-rule", "p/small")
    assert status == 0 and said.splitlines()[-1].startswith(f"  {reason}")


def test_a_traced_operand_has_its_secrets_masked(tmp_path):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    _, said = lint_frames(tmp_path, [{"op": "put", "sizes": [token]}], "--trace-rule", "p")
    assert "size is" in said and token not in said


def test_tracing_changes_no_finding_and_no_count():
    command = [MAGILINT, "--no-config", "--format", "json", "--coverage", TRACES / "magi"]
    assert run(*command, "--trace-rule", "*").stdout == run(*command).stdout


def test_an_unknown_rule_cannot_be_traced(tmp_path):
    status, said = lint_frames(tmp_path, [{"op": "put"}], "--trace-rule", "p/smal")
    assert status == 2 and "p/small" in said


@pytest.mark.parametrize("frame, flags, status", [
    ({"op": "put", "sizes": [1]}, [], 0),
    ({"op": "put"}, [], 1),
    ({"op": "put"}, ["--disable", "p/small"], 0),
    ({"op": "put", "sizes": [1]}, ["--enable", "p/spare"], 1),
    ({"jsonrpc": "2.0", "method": "the pack never runs"}, [], 1),
])
def test_an_unexercised_rule_of_a_users_pack_can_fail_the_run(tmp_path, frame, flags, status):
    got, said = lint_frames(tmp_path, [frame], "--fail-unexercised", *flags)
    assert (got, "never exercised" in said) == (status, status == 1)


@pytest.mark.parametrize("flags, status", [([], 0), (["--together"], 1)])
def test_lasting_state_is_shared_only_by_connections_that_belong_together(tmp_path, flags, status):
    pack = """pack p "P" detect has .op rule again error "Once" lasting table seen var count = 0
              on frame { count += 1 expect not seen[count] else again seen[count] = true }"""
    records = [{"conn": name, "direction": "client", "frame": {"op": 1}} for name in "ab"]
    assert lint_frames(tmp_path, records, *flags, pack=pack)[0] == status


TIMED = """pack p "P"
detect has .op
rule stray error "A reply has a request"
rule late error "In time"
exchange calls {
  request .id when has .op { deadline request in .within else late }
  reply .re
  unmatched stray
}
"""


@pytest.mark.parametrize("time, within, outcome", [
    ({"t": 1}, {"within": 9}, "gets a deadline"), ({"t": 1}, {}, "has its deadline cancelled"),
    ({}, {"within": 9}, "gets no deadline, since there is no time")])
def test_deadlines_and_exchanges_are_traced_as_they_turn_out(tmp_path, time, within, outcome):
    records = [{**time, "direction": "client", "frame": {"op": "get", "id": 1, **within}},
               {**time, "direction": "backend", "frame": {"re": 1}}]
    _, said = lint_frames(tmp_path, records, "--trace-rule", "p", pack=TIMED)
    assert [line for line in said.splitlines() if line.startswith("t.jsonl")] == [
        f"t.jsonl:1: p/late {outcome}", "t.jsonl:2: p/stray holds, since the reply has its request"]
