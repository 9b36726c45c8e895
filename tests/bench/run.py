"""Measures each row of doc/performance.md beside its baseline, and prints the tables.

`make bench` runs this with the programs and the helpers on PATH.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import instructions
import magi_trace
from faulty import legal_lines, with_a_repeat
from measure import Cost, Failed, best_of, converted, generate_all, generated, shell
from plot import bar_chart
from strains import STRAINS
from traffic import TRAFFIC

SOURCE = Path(__file__).resolve().parents[2]

AS_LIST = "sed -e 1d -e '2s/^/%s/' -e '$!s/$/,/' -e '$s/$/%s/'"
CONTAINERS = {
    "A zstd trace": "zstd -1",
    "JSON Lines": "cat",
    "An array": AS_LIST % ("[", "]"),
    "One fixture document": AS_LIST % ('{"fixture_version":1,"frames":[', "]}"),
    "Pretty-printed records": "jq .",
    "Bare frames": """grep -F '"frame":' | cut -d: -f4- | sed 's/.$//'""",
    "UTF-16": "iconv -f UTF-8 -t UTF-16",
}
FIXTURES = {"magi": "legal-tool-turn", "dsh": "legal-sdk-conversation", "mcp": "legal-both-ways",
            "lsp": "legal-items", "acp": "legal-recorded-example-agent"}
VIEWS = {"`show`": "magitrace show", "`stats`": "magitrace stats",
         "The HTML report": "magilint --format html"}


class Plan(NamedTuple):
    """How much to measure."""
    megabytes: float = 40
    strain_megabytes: float = 20
    burst_megabytes: int = 1000
    pings: int = 10_000
    records: int = 50_000
    rounds: int = 6
    only: str = ""

    def chosen(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self.only.lower() in name.lower()]


QUICK = Plan(megabytes=8, strain_megabytes=3, burst_megabytes=100, pings=2000, records=5000,
             rounds=2)

# A part's results, by the name under which the documents hold them.
Figures = dict[str, str]


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    first, *others = (f"| {' | '.join(cells)} |\n" for cells in [headings, *rows])
    return "\n" + first + "|---" * len(headings) + "|\n" + "".join(others)


def check(path: Path, *flags: str) -> list[str]:
    return ["magilint", "--no-config", "--fail-on", "warning", *flags, str(path)]


def memory(cost: Cost) -> str:
    return f"{cost.mebibytes:.1f} MiB"


def frames_in(path: Path) -> int:
    report = subprocess.run(check(path, "--format=json"), stdout=subprocess.PIPE, check=False)
    return int(json.loads(report.stdout)["files"][0]["frames"])


def throughput(plan: Plan) -> Figures:
    names = plan.chosen(TRAFFIC)
    generate_all((TRAFFIC[name] for name in names), plan.megabytes)
    speeds, rest = {}, {}
    for name in names:
        path = generated(TRAFFIC[name], plan.megabytes)
        ours, alone, jq, simdjson = best_of(
            plan.rounds, check(path), check(path, "-j1"), shell(f"zstd -dc {path} | jq empty"),
            shell(f"zstd -dc {path} | simdjson_parse"))
        speeds[name] = jq.seconds / ours.seconds, jq.seconds / alone.seconds
        rest[name] = [f"{simdjson.seconds / ours.seconds:.2f}×", f"{ours.seconds:.2f} s",
                      memory(ours)]
    if not names:
        return {}
    names.sort(key=speeds.__getitem__)
    mean = [f"{statistics.geometric_mean(column):.1f}×" for column in zip(*speeds.values())]
    rows = [[name, *(f"{speed:.1f}×" for speed in speeds[name]), *rest[name]] for name in names]
    headings = [f"{plan.megabytes:g} MB of", "Speed over jq", "On one thread",
                "Speed over simdjson", "Time", "Memory"]
    return {"throughput": table(headings, [*rows, ["Geometric mean", *mean, "", "", ""]]),
            "range": f"from {rows[0][1]} ({names[0]}) to {rows[-1][1]} ({names[-1]})",
            "plot": bar_chart({name: speeds[name] for name in names})}


def profile(plan: Plan) -> Figures:
    """Each figure is the difference between two sizes of input, which leaves start-up out."""
    rows = []
    for name in plan.chosen(TRAFFIC):
        paths = [generated(TRAFFIC[name], megabytes) for megabytes in (1, 3)]
        frames = frames_in(paths[1]) - frames_in(paths[0])
        less, more = (instructions.count(check(path, "-j1")) for path in paths)
        jq_less, jq_more = (instructions.count(["jq", "empty", str(converted(path, "cat"))])
                            for path in paths)
        counts = [*(more[part] - less[part] for part in instructions.PARTS),
                  more.total() - less.total(), jq_more.total() - jq_less.total()]
        rows.append([name, *(f"{round(count / frames, -2):,.0f}" for count in counts)])
    headings = ["Instructions for a frame of", *instructions.PARTS, "In all", "jq"]
    return {"profile": table(headings, rows)} if rows else {}


def views(plan: Plan) -> Figures:
    names = plan.chosen(TRAFFIC)
    generate_all((TRAFFIC[name] for name in names), plan.megabytes)
    rows = []
    for name in names:
        path = generated(TRAFFIC[name], plan.megabytes)
        checked, *drawn = best_of(plan.rounds, *(shell(f"{command} --no-config {path} >view.out")
                                                 for command in ["magilint", *VIEWS.values()]))
        ratios = [cost.seconds / checked.seconds for cost in drawn]
        rows.append((max(ratios), [name, *(f"{ratio:.1f}×" for ratio in ratios)]))
    worst_first = [cells for _, cells in sorted(rows, reverse=True)]
    return {"views": table([f"{plan.megabytes:g} MB of", *VIEWS], worst_first)} if rows else {}


def growth_table(plan: Plan, heading: str, names: list[str],
                 commands_for: Callable[[str], tuple[list[list[str]], int]]) -> str:
    """`commands_for` gives a row's command on the small and the large input, and their status."""
    rows = []
    for name in names:
        commands, status = commands_for(name)
        try:
            less, more = best_of(min(plan.rounds, 3), *commands, status=status)
            ratio = more.seconds / less.seconds
            rows.append((ratio, [name, f"{ratio:.1f}×", memory(less), memory(more)]))
        except Failed as failure:
            rows.append((float("inf"), [name, str(failure), "", ""]))
    return table([heading, "Time", "Memory before", "After"],
                 (cells for _, cells in sorted(rows, reverse=True)))


def containers(plan: Plan) -> Figures:
    small, large = plan.megabytes / 10, plan.megabytes

    def commands_for(name: str) -> tuple[list[list[str]], int]:
        return [check(converted(generated(magi_trace.write, size), CONTAINERS[name]))
                for size in (small, large)], 0

    names = plan.chosen(CONTAINERS)
    heading = f"magi, {small:g} MB and {large:g} MB"
    return {"containers": growth_table(plan, heading, names, commands_for)} if names else {}


def growth(plan: Plan) -> Figures:
    small, large = plan.strain_megabytes / 10, plan.strain_megabytes

    def commands_for(name: str) -> tuple[list[list[str]], int]:
        write, flags, status = STRAINS[name]
        return [check(generated(write, size), *flags) for size in (small, large)], status

    names = plan.chosen(STRAINS)
    generate_all((STRAINS[name].write for name in names), large)
    heading = f"{small:g} MB and {large:g} MB of"
    return {"growth": growth_table(plan, heading, names, commands_for)} if names else {}


def start_up(plan: Plan) -> Figures:
    rows = []
    for name in plan.chosen(FIXTURES):
        path = SOURCE / "traces" / name / f"{FIXTURES[name]}.jsonl"
        ours, jq = best_of(6 * plan.rounds, check(path), ["jq", "empty", str(path)])
        rows.append([name, f"{ours.seconds * 1000:.1f} ms", f"{ours.seconds / jq.seconds:.2f}×"])
    headings = ["One small fixture", "magilint", "Time over `jq empty`"]
    return {"start-up": table(headings, rows)} if rows else {}


def round_trip(plan: Plan) -> list[str]:
    pings = ["--pings", str(plan.pings)]
    ours, tee = best_of(plan.rounds, [*pings, "magitap", "-o", "pings/", "--", "cat"],
                        [*pings, *shell("tee requests | cat | tee replies")])
    return [f"{ours.seconds / plan.pings * 1e6:.1f} µs", memory(ours), "`tee \\| cat \\| tee`",
            f"{ours.seconds / tee.seconds:.2f}× the time"]


def burst(plan: Plan) -> list[str]:
    frames = converted(generated(magi_trace.write, plan.megabytes), CONTAINERS["Bare frames"])
    megabytes = frames.stat().st_size / 1e6
    copies = round(plan.burst_megabytes / megabytes)
    backend = "cat" + f" {frames}" * copies
    ours, tee = best_of(
        2, shell(f"magitap -o burst.zst -- {backend} | cat"),
        shell(f"{backend} | {{ tee >(zstd -3 -qfo tee.zst); wait $!; }} | cat"))
    subprocess.run(shell(f"magitrace cat --direction backend burst.zst | cmp - <({backend})"),
                   check=True)
    return [f"{copies * megabytes / ours.seconds:.0f} MB/s", memory(ours), "`tee >(zstd -3)`",
            f"{tee.seconds / ours.seconds:.2f}× the throughput"]


def tap(plan: Plan) -> Figures:
    measures = {"Round trip of a 300-byte frame": round_trip,
                f"A burst of {plan.burst_megabytes:,} MB, all read back": burst}
    rows = [[name, *measures[name](plan)] for name in plan.chosen(measures)]
    headings = ["Through magitap", "magitap", "Memory", "Baseline", "Ratio"]
    return {"tap": table(headings, rows)} if rows else {}


def reduction(plan: Plan) -> Figures:
    rows = []
    for name in plan.chosen(TRAFFIC):
        lines = legal_lines(TRAFFIC[name], plan.records)
        Path("legal").write_bytes(b"".join(lines))
        Path("faulty").write_bytes(b"".join(with_a_repeat(lines)))
        lint, diff = best_of(2, check(Path("faulty"), "-j1"),
                             ["magitrace", "diff", "--no-config", "legal", "faulty"], status=1)
        cut, = best_of(2, shell("magitrace reduce --no-config -o small faulty 2>remarks"))
        rows.append([name, *(f"{frames_in(Path(path)):,}" for path in ("faulty", "small")),
                     f"{cut.seconds:.1f} s", f"{cut.seconds / lint.seconds:.0f}×", memory(cut),
                     f"{diff.seconds:.1f} s", f"{diff.seconds / lint.seconds:.0f}×"])
    headings = ["One repeated frame in", "Frames", "Reduced to", "reduce", "Over one check",
                "Memory", "diff", "Over one check"]
    return {"reduction": table(headings, rows)} if rows else {}


PARTS = {"throughput": throughput, "profile": profile, "views": views, "containers": containers,
         "growth": growth, "start-up": start_up, "reduction": reduction, "tap": tap}


def update_documents(figures: Figures) -> None:
    """Replaces what stands between `<!-- bench: NAME -->` and `<!-- end -->`, and the plot."""
    if "plot" in figures:
        (SOURCE / "doc/throughput.svg").write_text(figures["plot"], encoding="utf-8")
    marked = re.compile(r"(<!-- bench: (\S+) -->)(.*?)(<!-- end -->)", re.S)
    for path in SOURCE / "README.md", SOURCE / "doc/performance.md":
        text = marked.sub(lambda found: found[1] + figures.get(found[2], found[3]) + found[4],
                          path.read_text(encoding="utf-8"))
        path.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--quick", action="store_true", help="smaller inputs and fewer rounds")
    parser.add_argument("--only", default="", metavar="TEXT", help="rows whose name has this text")
    parser.add_argument("--update", action="store_true", help="write the figures into the manual")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if arguments.update and (arguments.quick or arguments.only):
        parser.error("--update takes whole tables at full size")

    plan = (QUICK if arguments.quick else Plan())._replace(only=arguments.only)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in arguments.parts or PARTS:
            figures = PARTS[part](plan)
            print(figures.get(part, ""), end="", flush=True)
            if arguments.update:
                update_documents(figures)


if __name__ == "__main__":
    main()
