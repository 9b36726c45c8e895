"""Compiled rules give the findings and the coverage of the plain evaluator."""
import json
import random
import sys

import pytest

from harness import MAGILINT, SHARED, SOURCE, TRACES, run, thinned, write_jsonl
from random_packs import random_frames, random_pack

sys.path.insert(0, str(SOURCE / "tests" / "bench"))
from faulty import legal_lines  # noqa: E402
from traffic import TRAFFIC  # noqa: E402

# Tracing any rule runs all of them on the plain evaluator.
PLAIN = ["--trace-rule", "trace/expectation-unmet"]


def assert_same(*arguments):
    """Only what runs often is compiled, so the inputs share their code by `--together`."""
    command = [MAGILINT, "--no-config", "--together", "--format", "json", "--coverage", *arguments]
    compiled, plain = (json.loads(run(*command, *flags).stdout) for flags in ([], PLAIN))
    assert compiled["files"]
    for file, expected in zip(compiled["files"], plain["files"]):
        assert file == expected
    assert compiled == plain
    return compiled


def test_on_every_example_and_sample():
    assert_same(TRACES, *(SHARED / name for name in ["samples", "cases"] if SHARED.is_dir()))


@pytest.mark.parametrize("name", TRAFFIC)
def test_on_generated_conversations_with_faults(name, tmp_path):
    records = [json.loads(line) for line in legal_lines(TRAFFIC[name], 3000)]
    rng = random.Random(1)
    for _ in range(30):
        mutate(records, rng)
    assert assert_same(write_jsonl(tmp_path / "t.jsonl", records))["files"][0]["findings"]


@pytest.mark.parametrize("name", TRAFFIC)
def test_on_the_marks_that_a_page_shows(name, tmp_path):
    (tmp_path / "t").write_bytes(b"".join(legal_lines(TRAFFIC[name], 500)))
    compiled, plain = (run(MAGILINT, "--no-config", "--format", "html", *flags, tmp_path / "t")
                       for flags in ([], PLAIN))
    assert compiled.returncode == 0 and compiled.stdout == plain.stdout


def members_of(value):
    """Each object or array within `value`, with each of its keys."""
    if isinstance(value, (dict, list)):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from members_of(value[key])


def mutate(records, rng):
    """Drop, repeat, move or garble a record, or drop or change one of its values."""
    index = rng.randrange(len(records))
    members = list(members_of(records[index].get("frame")))
    change = rng.choice(["drop", "repeat", "move", *["garble", "delete", "set"] * bool(members)])
    if change == "drop":
        del records[index]
    elif change in ("repeat", "move"):
        record = records[index] if change == "repeat" else records.pop(index)
        records.insert(rng.randint(0, len(records)), record)
    elif change == "garble":
        records[index]["text"] = json.dumps(records[index].pop("frame"))[:-1] + "x\n"
    elif change == "delete":
        owner, key = rng.choice(members)
        del owner[key]
    else:
        owner, key = rng.choice(members)
        owner[key] = rng.choice([None, True, 0, 1, 2.5, "", "1", "x", [], {}])


def records_in(path):
    """Empty for an example that is faulty as JSON, or holds anything but objects."""
    try:
        records = [json.loads(line) for line in path.read_text().splitlines()]
    except ValueError:
        return []
    return records if all(isinstance(record, dict) for record in records) else []


@pytest.mark.parametrize("folder", sorted(TRACES.iterdir()), ids=lambda folder: folder.name)
def test_on_mutated_examples(folder, tmp_path):
    for seed, path in thinned(list(enumerate(sorted(folder.glob("*.jsonl")) * 3))):
        records = records_in(path)
        if len(records) > 1:
            mutate(records, random.Random(seed))
            write_jsonl(tmp_path / f"{seed}.jsonl", records)
    assert_same(tmp_path, folder)


def check_frames(tmp_path, rules, frames):
    """The messages of the findings."""
    (tmp_path / "p.rules").write_text(f'pack p "P" detect true rule r note "R" var sum\n{rules}')
    trace = write_jsonl(tmp_path / "t.jsonl", frames)
    report = assert_same("--rules", tmp_path / "p.rules", "--protocol", "p", trace)
    return [finding["message"] for finding in report["files"][0]["findings"]]


def test_a_list_is_cited_at_the_frame_that_added_to_it(tmp_path):
    rules = 'on frame { push sum, .a  report r "{len(sum)}" see sum "the list" }'
    assert check_frames(tmp_path, rules, [{"a": 1}] * 20) == [str(n + 1) for n in range(20)]


def test_a_route_that_would_be_too_long(tmp_path):
    procs = "".join(f"proc p{n}(x) {{ p{n + 1}(x) p{n + 1}(x) }}\n" for n in range(11))
    funcs = "".join(f"func f{n}(x) = f{n + 1}(x + 1) + f{n + 1}(x + 2)\n" for n in range(11))
    rules = procs + funcs + """
        proc p11(x) { sum += x }
        func f11(x) = 1
        on .a { sum = f0(.a) p0(.a) report r "{sum}" }"""
    frames = [{"a": a} for a in range(20)]
    assert check_frames(tmp_path, rules, frames) == [str((a + 1) << 11) for a in range(20)]


def test_routes_join_when_each_test_would_double_them(tmp_path):
    tests = "".join(f"let x{n} = .[{n}] ?? 0  if x{n} > 0 {{ sum += x{n} }}\n" for n in range(12))
    total = " + ".join(f"x{n}" for n in range(12))
    rules = f'on frame {{ sum = 0 {tests} expect sum == {total} and sum < 60 else r "{{sum}}" }}'
    rng = random.Random(1)
    frames = [[rng.choice([0, n]) for n in range(12)] for _ in range(3000)]
    records = [{"direction": "client", "frame": frame} for frame in frames]
    assert check_frames(tmp_path, rules, records) == [
        str(sum(frame)) for frame in frames if sum(frame) >= 60]


@pytest.mark.parametrize("seed", thinned(range(15)))
def test_on_random_packs(seed, tmp_path):
    rng = random.Random(seed)
    (tmp_path / "p.rules").write_text(random_pack(rng))
    trace = write_jsonl(tmp_path / "t.jsonl", list(random_frames(rng)) * 12)
    assert_same("--rules", tmp_path / "p.rules", "--protocol", "p", trace)
