"""How values match types: examples, and random shapes against the plainest possible matcher."""
import json
import random

import pytest

from harness import lint, write_jsonl

HEADING = 'pack p "P" detect true rule r error "R" why "A test."\n'
NONE, TOLERATED, STRICT = range(3)


def findings(folder, rules, *frames):
    (folder / "p.rules").write_text(HEADING + rules)
    trace = write_jsonl(folder / "trace.jsonl", frames)
    return lint(trace, "--rules", folder / "p.rules", "--protocol", "p")["findings"]


def said(folder, rules, *frames):
    return [(each["severity"], each["message"]) for each in findings(folder, rules, *frames)]


def test_a_tolerated_alternative_fails_only_the_strict_test_and_is_never_offered(tmp_path):
    rules = """shape Job { queue?: string | tolerated null, name: string }
        on frame { require .job is Job else r expect .job is strictly Job else r as warning }"""
    jobs = [{"name": "a"}, {"name": "a", "queue": None}, {"name": 1, "queue": None},
            {"name": "a", "queue": 1}]
    assert said(tmp_path, rules, *({"job": job} for job in jobs)) == [
        ("warning", "job.queue must be a string, not null"),
        ("error", "job.name must be a string, not 1"),
        ("error", "job.queue must be a string, not 1")]


def test_a_wrong_tag_is_told_every_value_that_an_open_union_takes(tmp_path):
    rules = """shape Part = { kind: "text" } | { kind: string where . ~ '^_' as "a custom name" }
        on frame { expect . is Part else r }"""
    assert said(tmp_path, rules, {"kind": 7}) == [
        ("error", 'kind must be "text" or a custom name, not 7')]


def test_the_two_words_can_still_name_shapes(tmp_path):
    rules = """shape strictly = null | tolerated
        shape tolerated = string
        on frame { expect .a is strictly else r expect .a is strictly strictly else r }"""
    assert said(tmp_path, rules, {"a": "x"}, {"a": None}) == []


@pytest.mark.parametrize("tested", ["Tree", "Branch"])
def test_a_shape_that_reads_state_is_matched_anew(tmp_path, tested):
    rules = """var most = 1
        shape Tree { branch?: Branch, size?: integer where . <= most }
        shape Branch { tree?: Tree }
        on frame {
          most = 1
          expect . is %s else r "before"
          most = 0
          expect . is %s else r "after"
        }""" % (tested, tested)
    frame = {"size": 1, "tree": {"size": 1}}
    assert said(tmp_path, rules, frame) == [("error", "after")]


@pytest.mark.parametrize("first", ["Sum", "Term"])
def test_a_tag_decides_at_once_wherever_it_stands(tmp_path, first):
    rules = """on frame { expect .a is %s else r "bad" }
        shape Sum { of: Term, op: "+" }
        shape Product { of: Term, op: "*" }
        shape Term = integer | Sum | Product""" % first
    term = "no integer"
    for depth in range(61):
        term = {"of": term, "op": "+*"[depth % 2]}
    assert said(tmp_path, rules, {"a": term}) == [("error", "bad")]


def test_unlisted_members_are_found_by_the_alternative_that_matched(tmp_path):
    rules = """shape Part = { kind: "text", text: string } | { kind: "map", *: { x?: any } }
          | tolerated { kind: string, *: any }
        shape Job { parts: [Part], data?: object }
        methods JOBS { client note "job" (Job) }
        on frame {
          for name in unlisted(.a, Job) ?? ["no job"] { report r "{name}" at name }
          expect unlisted(.a, Job) == unlisted(.a, JOBS["job"].params) else r
        }"""
    parts = [{"kind": "text", "text": "", "é": {"deeper": 1}}, {"kind": "new", "free": 1},
             {"kind": "map", "text": {"x": {"free": 1}, "y": 1}}]
    jobs = [{"parts": parts, "data": {"free": 1}, "text": 1},
            {"parts": [{"kind": "text", "text": ""}]}, {"z": 1}]
    found = findings(tmp_path, rules, *({"a": job} for job in jobs * 30))   # so that it is compiled
    assert [(each["message"], each.get("pointer")) for each in found] == 30 * [
        ("é", "/a/parts/0/é"), ("y", "/a/parts/2/text/y"), ("text", "/a/text"), ("no job", "")]


def is_integer(value):
    return type(value) in (int, float) and value == int(value)


def is_number(value):
    return type(value) in (int, float)


BASIC = {"any": lambda v: True, "string": lambda v: type(v) is str, "integer": is_integer,
         "number": is_number, "boolean": lambda v: type(v) is bool, "null": lambda v: v is None,
         "true": lambda v: v is True, "array": lambda v: type(v) is list,
         "object": lambda v: type(v) is dict, "1": lambda v: is_number(v) and v == 1,
         **{json.dumps(text): lambda v, text=text: v == text for text in ["a", "b", ""]}}
CONDITIONS = {". >= 0 and . < 100": lambda v: is_number(v) and 0 <= v < 100,
              ". > 0": lambda v: is_number(v) and v > 0,
              ". <= 99": lambda v: is_number(v) and v <= 99,
              ". == 1": lambda v: is_number(v) and v == 1,
              '. != ""': lambda v: v != "",
              "bytes(.) > 1": lambda v: type(v) is str and len(v.encode()) > 1,
              "len(.) == 1": lambda v: type(v) in (str, list, dict) and len(v) == 1}
SCALARS = [None, True, False, 0, 1, 1.0, 1.5, -1, 99, 100, "a", "a", "b", "b", "", "é"]
KEYS = ["k", "x", "é"]


class Shapes:
    """Makes random types, each as its text and a function from a value to its fit."""

    def __init__(self, rng, count):
        self.rng, self.count, self.made = rng, count, []
        for _ in range(count):
            self.made.append(self.any_type(3, False))

    def any_type(self, depth, may_recur):
        makers = [self.basic, self.name]
        if depth:
            makers += [self.union, self.union, self.union, self.object, self.array, self.where]
        return self.rng.choice(makers)(depth - 1, may_recur)

    def basic(self, *_):
        text = self.rng.choice(list(BASIC))
        return text, lambda v: STRICT * BASIC[text](v)

    def name(self, _, may_recur):
        known = self.count if may_recur else len(self.made)
        if not known:
            return self.basic()
        index = self.rng.randrange(max(0, len(self.made) - 3), min(known, len(self.made) + 1))
        return f"S{index}", lambda v: self.made[index][1](v)

    def union(self, depth, may_recur):
        parts = [(i > 0 and self.rng.random() < 0.4,
                  *self.rng.choice([self.any_type, self.object])(max(depth, 0), may_recur))
                 for i in range(self.rng.randint(2, 4))]
        text = " | ".join("tolerated " * is_tolerated + text for is_tolerated, text, _ in parts)
        return f"({text})", lambda v: max(min(fit(v), STRICT - is_tolerated)
                                          for is_tolerated, _, fit in parts)

    def tag(self):
        texts = self.rng.sample(["a", "b", ""], self.rng.randint(1, 2))
        return " | ".join(map(json.dumps, texts)), lambda v: STRICT * (v in texts)

    def object(self, depth, _):
        members = {key: (self.rng.random() < 0.6,
                         *(self.tag() if self.rng.random() < 0.4 else self.any_type(depth, True)))
                   for key in self.rng.sample(KEYS, self.rng.randint(0, 2))}
        texts = [f'"{key}"{"?" * is_optional}: {text}'
                 for key, (is_optional, text, _) in members.items()]
        is_closed = self.rng.random() < 0.2
        others = self.basic() if self.rng.random() < 0.2 else None

        def fit(value):
            if type(value) is not dict:
                return NONE
            listed = [of(value[key]) if key in value else STRICT * is_optional
                      for key, (is_optional, _, of) in members.items()]
            rest = [others[1](value[key]) if others else STRICT * (not is_closed)
                    for key in value.keys() - members.keys()]
            return min([STRICT, *listed, *rest])

        texts += [f"*: {others[0]}"] if others else []
        return f"{'closed ' * is_closed}{{{', '.join(texts)}}}", fit

    def array(self, depth, _):
        text, fit = self.any_type(depth, True)
        return f"[{text}]", lambda v: min([STRICT, *map(fit, v)]) if type(v) is list else NONE

    def where(self, depth, may_recur):
        text, fit = self.any_type(depth, may_recur)
        condition = self.rng.choice(list(CONDITIONS))
        return f"({text} where {condition})", lambda v: fit(v) * CONDITIONS[condition](v)


def random_value(rng, depth):
    choice = rng.random() if depth else 0
    if choice < 0.4:
        return rng.choice(SCALARS)
    if choice < 0.55:
        return [random_value(rng, depth - 1) for _ in range(rng.randint(0, 2))]
    return {key: random_value(rng, depth - 1) for key in rng.sample(KEYS, rng.randint(0, 2))}


@pytest.mark.parametrize("seed", range(10))
def test_random_shapes_match_as_their_definitions_say(tmp_path, seed):
    rng = random.Random(seed)
    shapes = Shapes(rng, 40).made
    values = [random_value(rng, 3) for _ in range(200)]
    rules = "".join(f"shape S{i} = {text}\n" for i, (text, _) in enumerate(shapes))
    fits = ", ".join(f"if .v is strictly S{i} then 2 else if .v is S{i} then 1 else 0"
                     for i in range(len(shapes)))
    rules += f'on frame {{ let fits = [{fits}] report r "{{fits}}" }}'
    found = findings(tmp_path, rules, *({"v": value} for value in values))
    for value, finding in zip(values, found, strict=True):
        for (text, fit), given in zip(shapes, json.loads(finding["message"]), strict=True):
            assert given == fit(value), (text, value)
