"""Measures each row of doc/performance.md beside its baseline, and prints the tables.

Usage: run.py SOURCE [PART...]   with the programs and the helpers on PATH; `make bench` does that.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import dsh_log
import magi_trace
import mcp_trace
import strains
from measure import Cost, Writer, best_of, converted, generated, shell

MEGABYTES = 200
ROUNDS = 7
PINGS = 20_000

AS_LIST = "sed -e 1d -e '2s/^/%s/' -e '$!s/$/,/' -e '$s/$/%s/'"
CONTAINERS = {
    "JSON Lines": "cat",
    "An array": AS_LIST % ("[", "]"),
    "One fixture document": AS_LIST % ('{"fixture_version":1,"frames":[', "]}"),
    "Pretty-printed records": "jq .",
    "Bare frames": """sed -n 's/^.\\{,40\\}"frame":\\(.*\\)}$/\\1/p'""",
    "UTF-16": "iconv -f UTF-8 -t UTF-16",
}
STRAINS: dict[str, Writer] = {
    "Requests, all open at once": strains.open_requests,
    "Empty magi runs": strains.runs,
    "magi runs while a turn.start is unanswered": strains.runs_ahead_of_reply,
    "A dsh surface with replacements": dsh_log.write_surface,
    "Keys in one object": strains.keys,
    "Keys chosen to collide": strains.colliding_keys,
}


def heading(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def check(path: Path, *flags: str) -> list[str]:
    return ["magilint", "--no-config", "--fail-on", "warning", *flags, str(path)]


def memory(cost: Cost) -> str:
    return f"{cost.mebibytes:.1f} MiB"


def throughput() -> None:
    heading(f"{MEGABYTES} MB of", "magilint", "Memory", "Speed over jq", "On one thread",
            "Speed over simdjson")
    writers = {"magi": magi_trace.write, "MCP": mcp_trace.write, "dsh": dsh_log.write_trace,
               "dsh, as a session log": dsh_log.write}
    for name, write in writers.items():
        path = generated(write, MEGABYTES)
        ours, alone, jq, simdjson = best_of(
            ROUNDS, check(path), check(path, "-j1"), shell(f"zstd -dc {path} | jq empty"),
            shell(f"zstd -dc {path} | simdjson_parse"))
        row(name, f"{ours.seconds:.2f} s", memory(ours), f"{jq.seconds / ours.seconds:.1f}×",
            f"{jq.seconds / alone.seconds:.1f}×", f"{simdjson.seconds / ours.seconds:.2f}×")


def compare_sizes(name: str, small: Path, large: Path) -> None:
    less, more = best_of(ROUNDS, check(small), check(large))
    row(name, f"{more.seconds / less.seconds:.1f}×", memory(less), memory(more))


def growth() -> None:
    heading(f"magi, {MEGABYTES // 10} MB and {MEGABYTES} MB", "Time", "Memory before", "After")
    traces = [generated(magi_trace.write, size) for size in (MEGABYTES // 10, MEGABYTES)]
    compare_sizes("A zstd trace", *traces)
    for name, script in CONTAINERS.items():
        compare_sizes(name, *(converted(trace, script) for trace in traces))

    heading("5 MB and 50 MB of", "Time", "Memory before", "After")
    for name, write in STRAINS.items():
        compare_sizes(name, generated(write, 5), generated(write, 50))


def start_up() -> None:
    heading("One small fixture", "magilint", "Time over `jq empty`")
    for example in ["magi/legal-tool-turn", "dsh/legal-sdk-conversation", "mcp/legal-both-ways"]:
        path = Path(sys.argv[1], "traces", f"{example}.jsonl")
        ours, jq = best_of(10 * ROUNDS, check(path), ["jq", "empty", str(path)])
        row(example.split("/")[0], f"{ours.seconds * 1000:.1f} ms",
            f"{ours.seconds / jq.seconds:.2f}×")


def tap() -> None:
    heading("Through magitap", "magitap", "Memory", "Baseline", "Ratio")
    pings = ["--pings", str(PINGS)]
    ours, tee = best_of(ROUNDS, [*pings, "magitap", "-o", "pings/", "--", "cat"],
                        [*pings, *shell("tee requests | cat | tee replies")])
    row("Round trip of a 300-byte frame", f"{ours.seconds / PINGS * 1e6:.1f} µs", memory(ours),
        "`tee \\| cat \\| tee`", f"{ours.seconds / tee.seconds:.2f}× the time")

    frames = converted(generated(magi_trace.write, MEGABYTES), CONTAINERS["Bare frames"])
    copies = -(-10**9 // frames.stat().st_size)
    backend = "cat" + f" {frames}" * copies
    ours, tee = best_of(
        3, shell(f"magitap -o burst.zst -- {backend} | cat"),
        shell(f"{backend} | {{ tee >(zstd -3 -qfo tee.zst); wait $!; }} | cat"))
    subprocess.run(shell(f"magitrace cat --direction backend burst.zst | cmp - <({backend})"),
                   check=True)
    row("A burst of 1 GB, all read back",
        f"{copies * frames.stat().st_size / ours.seconds / 1e6:.0f} MB/s", memory(ours),
        "`tee >(zstd -3)`", f"{tee.seconds / ours.seconds:.2f}× the throughput")


PARTS: dict[str, Callable[[], None]] = {
    "throughput": throughput, "growth": growth, "start-up": start_up, "tap": tap}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in sys.argv[2:] or PARTS:
            PARTS[part]()
