"""Times the JSON Schema validator beside ajv and Sourcemeta's command, and prints the table.

`make bench-schema` runs this with magilint on PATH, and NODE_PATH naming the folder that holds the
two packages.
"""

import json
import os
import platform
import random
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

SCHEMAS = Path(__file__).resolve().parent / "schemas"
MEGABYTES = 20
ROUNDS = 3
WORDS = "index cache parser socket retry window branch token stream buffer queue handle".split()
PACK = """pack bench "Values of one schema"
detect true
rule invalid error "A value matches the schema" why "That is what is measured."
shape Value = schema "%s"
on { expect . is Value else invalid }
"""

Maker = Callable[[random.Random], object]


def arguments(rng: random.Random) -> object:
    optional = {"mode": rng.choice(["content", "files", "count"]), "limit": rng.randint(1, 1000),
                "exclude": rng.sample(WORDS, rng.randrange(4)), "recursive": rng.random() < 0.5}
    members: list[tuple[str, object]] = [("path", "/".join(rng.sample(WORDS, 3))),
                                         ("query", " ".join(rng.sample(WORDS, 2)))]
    members += [member for member in optional.items() if rng.random() < 0.6]
    rng.shuffle(members)
    return dict(members)


def ticket(rng: random.Random) -> object:
    name = rng.choice(WORDS)
    digits = f"{rng.getrandbits(96):024x}"
    return {"id": f"{digits[:8]}-{digits[8:12]}-{digits[12:]}",
            "title": " ".join(rng.sample(WORDS, 6)),
            "state": rng.choice(["open", "closed", "blocked"]), "score": round(rng.random(), 3),
            "labels": rng.sample(WORDS, rng.randrange(4)),
            "owner": rng.choice([None, {"name": name, "email": f"{name}@mail.example.com"}])}


def records(rng: random.Random) -> object:
    return {"items": [ticket(rng) for _ in range(rng.randint(1, 20))], "next": None}


def tree(rng: random.Random, depth: int = 0) -> object:
    op = rng.choice(["all", "all", "not", "equal", "range"] if depth < 5 else ["equal", "range"])
    if op == "all":
        return {"op": op, "of": [tree(rng, depth + 1) for _ in range(rng.randint(2, 4))]}
    if op == "not":
        return {"op": op, "of": tree(rng, depth + 1)}
    return {"op": op, "field": rng.choice(WORDS),
            "to": rng.choice(WORDS) if op == "equal" else rng.randrange(10_000)}


WORKLOADS: dict[str, Maker] = {"A tool's arguments": arguments,
                               "Pages of records, with patterns": records,
                               "Trees, under a recursive `oneOf`": tree}


def write_values(path: Path, make: Maker) -> None:
    rng = random.Random(1)
    with path.open("w") as out:
        size = 0
        while size < MEGABYTES * 1_000_000:
            size += out.write(json.dumps(make(rng), separators=(",", ":")) + "\n")


def commands(schema: Path, values: Path) -> list[list[str | Path]]:
    pack = values.with_name("bench.rules")
    pack.write_text(PACK % schema)
    # The package's own launcher would add the start of Node to its time.
    machine = platform.machine().replace("aarch64", "arm64")
    sourcemeta = Path(os.environ["NODE_PATH"], "@sourcemeta/jsonschema/build/github-releases",
                      f"jsonschema-{platform.system().lower()}-{machine}")
    return [["magilint", "--no-config", "-j1", "--rules", pack, values],
            ["node", SCHEMAS / "with-ajv.cjs", schema, values],
            [sourcemeta, "validate", "--fast", schema, values]]


def processor_seconds(command: list[str | Path]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(make: Maker, values: Path) -> list[float]:
    """The least time of each command, once each has shown that it rejects a bad last line."""
    contenders = commands(SCHEMAS / f"{make.__name__}.json", values)
    values.write_text(json.dumps(make(random.Random(1))) + '\n{"op":"none"}\n')
    for command in contenders:
        if subprocess.run(command, check=False, capture_output=True).returncode == 0:
            raise SystemExit(f"{command[0]} passed an invalid value")
    write_values(values, make)
    rounds = [[processor_seconds(command) for command in contenders] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds)]


def main() -> None:
    print(f"| {MEGABYTES} MB of | magilint | Speed over ajv | Speed over Sourcemeta's |")
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, make in WORKLOADS.items():
            ours, ajv, sourcemeta = measure(make, Path(folder, "values.jsonl"))
            print(f"| {name} | {ours:.2f} s | {ajv / ours:.1f}× | {sourcemeta / ours:.1f}× |",
                  flush=True)


if __name__ == "__main__":
    main()
