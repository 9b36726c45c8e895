"""Random packs that load, and frames for them. They mean nothing, but use most of the language."""

SCALARS = ['"a"', '"b"', '""', "0", "1", "2", "null", "true", "false"]
PATHS = [".", ".k", ".m", ".n", ".o", ".o.k", ".l"]
VALUES = ["a", "b", "", 0, 1, 2, 1.5, None, True, [], [1, "a"], {"k": "a"}, {"k": 1, "x": [2]}]

HEAD = """pack p "P"
detect true
rule r note "R"
table t table u var v var w
methods M {
  client request "a" ({k: any})? -> integer with cost: 1
  backend note "b" (string | tolerated {k: integer})
}
func any_kind(x) = x
at end { t[0] = {x: 1, y: 2} u[0] = 0 v = .k w = .k }
"""


class PackWriter:
    """Funcs, procs and events use only those of a lower number, so there is no cycle."""

    def __init__(self, rng):
        self.rng = rng
        self.rank = 0
        self.locals = 0

    def choose(self, forms, names, depth):
        """One of the forms, in which each E, C and P becomes a value, a condition and a place."""
        makers = {"E": self.value, "C": self.condition, "P": self.place}
        return " ".join(makers[word](names, depth - 1) if word in makers else word
                        for word in self.rng.choice(forms).split()).replace(" ~", "")

    def place(self, names, depth):
        row = [f"{name}.x" for name in names] + [f"{name}[ E ]" for name in names[:1]]
        return self.choose(["v", "w", "v.x", "t[ E ]", "t[ E ].x", "t[ E ].y", "u[ E , E ]", *row],
                           names, min(depth, 1))

    def value(self, names, depth):
        if depth <= 0:
            return self.rng.choice([*PATHS, *names, *names, "v", "w",
                                    f"any_kind({self.rng.choice([*SCALARS, 'side'])})"])
        calls = [f"f{self.rng.randrange(self.rank)}( E , E )"] * 2 if self.rank else []
        inner, each = (self.choose([form], [*names, "i"], depth - 1) for form in "CE")
        return "any_kind(%s)" % self.choose(
            ["E", "P", "P", "E ?? E", "E + E", "if C then E else E", "[ E , E ]", "C", "len( E )",
             "E ~[ E ]", "M[ E ].cost", "max( E , E )", '"{ E }b"', "frame_number",
             "unlisted( E , M[ E ].params )", "lost_since( E , client )",
             f"first i in E : {inner}", f"[ {each} for i in E if {inner} ]", *calls], names, depth)

    def condition(self, names, depth):
        tests = ["E", "has E", "E == E", "E != E", "E < E", "E >= E", "E in E", 'E == "a"',
                 '.k == "a"', '.m in ["a","b"]', "E is integer", "E is {k:string}",
                 "E is M[ E ].params", "E is strictly M[ E ].params",
                 "E is strictly {k:string| tolerated integer}", "E is string| tolerated {k:any}"]
        if depth > 0:
            inner = self.condition([*names, "j"], depth - 1)
            tests += ["C and C", "C or C", "not C"] * 3 + [f"any j in E : {inner}",
                                                           f"all j in E : {inner}"]
        return f"({self.choose(tests, names, depth)})"

    def block(self, names, depth):
        statements = []
        for _ in range(self.rng.randint(1, 4)):
            if self.rng.random() < 0.3:
                self.locals += 1
                statements.append(f"let l{self.locals} = {self.value(names, 1)}")
                names = [*names, f"l{self.locals}"]
            statements.append(self.statement(names, depth))
        return "{\n%s\n}" % "\n".join(statements)

    def statement(self, names, depth):
        finding = 'r "{ E } { E }" at E see E "x"'
        forms = [f"expect C else {finding}", f"require C else {finding}", f"report {finding}",
                 "P = E", "P = E", "P = {x: E , y: {x: E }}", "P += E", "delete P", "push P , E",
                 "if C { return }", *(f"{name} = E" for name in names if name[0] == "l")]
        if self.rank:
            other = self.rng.randrange(self.rank)
            forms += [f"p{other}( E , E )", f"emit e{other}( E )", f"emit e{other}( E ) with E"]
        if depth > 0 and self.rng.random() < 0.3:
            head, bound = self.rng.choice([("if C", []), ("for q, z in E", ["q", "z"]),
                                           (f"expect C else {finding} then", [])])
            return f"{self.choose([head], names, 2)} {self.block([*names, *bound], depth - 1)}"
        return self.choose(forms, names, 2)

    def pack(self):
        parts = [HEAD]
        for self.rank in range(3):
            parts += [f"func f{self.rank}(a, b) = {self.value(['a', 'b'], 2)}",
                      f"proc p{self.rank}(a, b) {self.block(['a', 'b'], 1)}",
                      f"event e{self.rank}(a) at end {{ emit e{self.rank}(1) }}"]
            parts += [f"on e{self.rank} {guard} {self.block(['a'], 1)}"
                      for guard in ['a == "a"', 'a != "b"', 'a in ["a", "b"]'] * 2]
        self.rank = 3
        parts += [f"on frame {self.condition([], 1)} {self.block([], 2)}" for _ in range(5)]
        parts.append(f"exchange calls {{ request .n when has .l {self.block(['request'], 1)}\n"
                     f"reply .n {self.block(['request'], 1)} unmatched r unanswered r }}")
        return "\n".join(parts)


def random_pack(rng):
    return PackWriter(rng).pack()


def random_frames(rng):
    for _ in range(25):
        frame = {key: rng.choice(VALUES) for key in "kmnol" if rng.random() < 0.7}
        record = {"frame": frame} if rng.random() < 0.97 else {"text": "{\"k\":x}\n"}
        yield {"direction": rng.choice(["client", "backend"]), **record}
