#!/usr/bin/env python3
"""Measures how many messages that break a published schema magilint reports.

For the params and the result of every method it makes random valid messages, each after a handshake
and what else the method needs. It then breaks one value in each, and has the jsonschema package
confirm both. A broken message counts as reported when it draws an error or a warning that the valid
one did not. The status is 1 if a valid message draws a finding about its shape."""
import argparse
import copy
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jsonschema import Draft202012Validator  # type: ignore[import]

from published_messages import Call, Json, Subject, other, record, subjects

WRONG_VALUES: list[Json] = [None, True, 99, -1, 1.5, 2**40, "wrong", [], {}]
PLAIN_VALUES = {"string": "_x", "integer": 1, "number": 0.5, "boolean": True, "null": None}
MAX_DEPTH = 7


class Maker:
    """Makes random values that a schema allows, and breaks them."""

    def __init__(self, subject: Subject, rng: random.Random) -> None:
        self.subject = subject
        self.rng = rng

    def is_valid(self, value: Json, schema: Json) -> bool:
        return bool(Draft202012Validator({"$defs": self.subject.definitions, **schema})
                    .is_valid(value))

    def own_value(self, schema: Json, depth: int) -> Json:
        kind = schema.get("type", "object")
        kind = kind if isinstance(kind, str) else self.rng.choice(kind)
        if "const" in schema:
            return schema["const"]
        if choices := schema.get("enum") or schema.get("examples"):
            return self.rng.choice(choices)
        if kind == "array":
            size = self.rng.choice([0, 1, 1, 2]) if depth < MAX_DEPTH else 0
            return [self.value(schema.get("items", {}), depth + 1)
                    for _ in range(max(size, schema.get("minItems", 0)))]
        if kind != "object":
            return PLAIN_VALUES[kind]
        members = {name: self.member(name, part, depth + 1)
                   for name, part in schema.get("properties", {}).items()
                   if name in schema.get("required", [])
                   or depth < MAX_DEPTH and self.rng.random() < 0.6}
        if isinstance(rest := schema.get("additionalProperties"), dict) and rest:
            members["a"] = self.value(rest, depth + 1)
        return members

    def member(self, name: str, schema: Json, depth: int) -> Json:
        known = self.subject.values.get(name)
        return known if known and self.is_valid(known, schema) else self.value(schema, depth)

    def value(self, schema: Json, depth: int = 0) -> Json:
        parts = list(schema.get("allOf", []))
        if "$ref" in schema:
            parts.append(self.subject.definitions[schema["$ref"].rpartition("/")[2]])
        parts += [self.rng.choice(schema[key]) for key in ("anyOf", "oneOf") if key in schema]
        values = [self.value(part, depth) for part in parts]
        if not values or "properties" in schema:
            values.append(self.own_value(schema, depth))
        return values[0] if len(values) == 1 else {k: v for one in values for k, v in one.items()}

    def valid(self, schema: Json) -> Json:
        return next(value for value in (self.value(schema) for _ in range(100))
                    if self.is_valid(value, schema))

    def broken(self, frame: Json, part: str, schema: Json) -> tuple[Json, str] | None:
        """The frame with one value removed or replaced, and which; None if anything is valid."""
        for _ in range(30):
            wrong = json.loads(json.dumps(frame))   # a copy that shares no part with another
            owner, key, pointer = self.rng.choice(list(places(wrong, part, "")))
            if owner is not wrong and isinstance(owner, dict) and self.rng.random() < 0.3:
                del owner[key]
                change = f"{pointer} removed"
            else:
                owner[key] = self.rng.choice(WRONG_VALUES)
                change = f"{pointer} = {json.dumps(owner[key])}"
            if not self.is_valid(wrong[part], schema):
                return wrong, change
        return None


def places(owner: Json, key: str | int, pointer: str) -> Iterator[tuple[Json, str | int, str]]:
    pointer, value = f"{pointer}/{str(key).replace('/', '~1')}", owner[key]
    yield owner, key, pointer
    if isinstance(value, (dict, list)):
        for inner in value if isinstance(value, dict) else range(len(value)):
            yield from places(value, inner, pointer)


@dataclass
class Trial:
    valid: list[Json]    # a conversation, whose last record is the one on trial
    broken: Json | None  # to go in its place
    change: str          # the method, a JSON pointer, and what was done there

    def is_pointed_at(self, finding: Json) -> bool:
        """The finding is at the value, or at the object that now lacks it."""
        _, pointer, how = self.change.split(" ", 2)
        wanted = pointer.rpartition("/")[0] if how == "removed" else pointer
        return bool(finding.get("pointer") == wanted)


def trials(maker: Maker, call: Call) -> Iterator[Trial]:
    members: Json = {"method": call.method, **({"id": 1} if call.result is not None else {})}
    if call.params is not None:
        members["params"] = maker.valid(call.params)
    records = maker.subject.opening(call.method) + [record(call.sender, **members)]
    for part, schema in ("params", call.params), ("result", call.result):
        if schema is None:
            continue
        if part == "result":
            # A request that asks for a task has another result.
            request = copy.deepcopy(records[-1])
            request["frame"].get("params", {}).pop("task", None)
            records = [*records[:-1], request,
                       record(other(call.sender), id=1, result=maker.valid(schema))]
        frame, change = maker.broken(records[-1]["frame"], part, schema) or (None, "")
        yield Trial(records, frame and {**records[-1], "frame": frame}, f"{call.method} {change}")


def findings_on_last_line(magilint: str, pack: str,
                          conversations: list[list[Json]]) -> list[list[Json]]:
    with tempfile.TemporaryDirectory() as folder:
        for index, records in enumerate(conversations):
            Path(folder, f"{index:07}.jsonl").write_text(
                "".join(json.dumps(each) + "\n" for each in records))
        done = subprocess.run([magilint, "--no-config", "--format=json", "--protocol", pack,
                               folder], stdout=subprocess.PIPE, check=False)
    return [[finding for finding in file["findings"]
             if finding["line"] == len(records) and finding["severity"] != "note"]
            for file, records in zip(json.loads(done.stdout)["files"], conversations, strict=True)]


def measure(subject: Subject, options: argparse.Namespace) -> Counter[str]:
    maker = Maker(subject, random.Random(options.seed))
    made = [trial for call in subject.calls for _ in range(options.rounds)
            for trial in trials(maker, call)]
    found = findings_on_last_line(options.magilint, subject.pack, [
        records for trial in made
        for records in (trial.valid, trial.valid[:-1] + [trial.broken or trial.valid[-1]])])
    counts: Counter[str] = Counter()
    for trial, before, after in zip(made, found[::2], found[1::2]):
        for finding in before:
            if finding["rule"].endswith(("/message-schema", "/extension-name")):
                counts["false alarms"] += 1
                print(f"false alarm: {trial.change.split()[0]}: {finding['message']}",
                      file=sys.stderr)
        known = {(finding["rule"], finding.get("pointer")) for finding in before}
        new = [each for each in after if (each["rule"], each.get("pointer")) not in known]
        if trial.broken:
            counts.update({"broken": 1, "reported": bool(new), "twice": len(new) > 1,
                           "placed": any(map(trial.is_pointed_at, new)),
                           "errors": any(finding["severity"] == "error" for finding in new)})
        is_ideal = len(new) == 1 and trial.is_pointed_at(new[0])
        if trial.broken and options.verbose and not is_ideal:
            print(trial.change, [f"{each['rule']}: {each['message']}" for each in new],
                  file=sys.stderr)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("magilint")
    parser.add_argument("schemas", type=Path, help="the folder of the published schemas")
    parser.add_argument("--rounds", type=int, default=40, help="for each method")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="the revisions whose names start so")
    parser.add_argument("-v", "--verbose", action="store_true",
                        help="list what did not draw just one finding, at the broken value")
    options = parser.parse_args()
    print("| Schema | Broken messages | Reported | As an error | At that value | More than once |\n"
          "|---|---|---|---|---|---|")
    false_alarms = 0
    for name, read in subjects(options.schemas).items():
        if name.startswith(options.only):
            counts = measure(read(), options)
            false_alarms += counts["false alarms"]
            shares = [f"{100 * counts[key] / counts['broken']:.1f} %"
                      for key in ("reported", "errors", "placed", "twice")]
            print(f"| {name} | {counts['broken']:,} | {' | '.join(shares)} |", flush=True)
    return int(false_alarms > 0)


if __name__ == "__main__":
    sys.exit(main())
