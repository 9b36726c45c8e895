"""Compiled rules give the findings and the coverage of the plain evaluator."""
import json
import random

import pytest

from harness import MAGILINT, SHARED, TRACES, run, thinned, write_jsonl
from random_packs import random_frames, random_pack

# Tracing any rule runs all of them on the plain evaluator.
PLAIN = ["--trace-rule", "trace/expectation-unmet"]


def assert_same(*arguments):
    command = [MAGILINT, "--no-config", "--format", "json", "--coverage", *arguments]
    compiled, plain = (json.loads(run(*command, *flags).stdout) for flags in ([], PLAIN))
    assert compiled["files"]
    for file, expected in zip(compiled["files"], plain["files"]):
        assert file == expected
    assert compiled == plain
    return compiled


def test_on_every_example_and_sample():
    assert_same(TRACES, *(SHARED / name for name in ["samples", "cases"] if SHARED.is_dir()))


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


def test_a_pack_too_large_to_inline_or_with_too_many_variants(tmp_path):
    calls = "".join(f"proc p{n}(x) {{ p{n + 1}(x) p{n + 1}(x) }}\n" for n in range(13))
    guards = "".join(f'on .a == "{n}" and .b == "{n}" {{ report r "{n}" }}\n' for n in range(30))
    (tmp_path / "p.rules").write_text(
        f'pack p "P" detect has .a rule r note "R" var sum\n{calls}{guards}'
        'proc p13(x) { sum += x } on .deep { p0(.deep) report r "{sum}" }')
    frames = [{"a": str(a), "b": str(b)} for a in range(30) for b in range(30)]
    trace = write_jsonl(tmp_path / "t.jsonl", [*frames, {"deep": 3}])
    findings = assert_same("--rules", tmp_path / "p.rules", trace)["files"][0]["findings"]
    assert [finding["message"] for finding in findings] == [*map(str, range(30)), str(3 << 13)]


@pytest.mark.parametrize("seed", thinned(range(15)))
def test_on_random_packs(seed, tmp_path):
    rng = random.Random(seed)
    (tmp_path / "p.rules").write_text(random_pack(rng))
    trace = write_jsonl(tmp_path / "t.jsonl", random_frames(rng))
    assert_same("--rules", tmp_path / "p.rules", "--protocol", "p", trace)
