"""Makes the benchmark's inputs, and times commands on them."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

Writer = Callable[[BinaryIO, int, int], None]
SEED = 1
AS_THE_TAP_DOES = ["-1", "--zstd=wlog=19"]


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def shell(script: str) -> list[str]:
    return ["bash", "-o", "pipefail", "-c", script]


def best_of(rounds: int, *commands: list[str]) -> list[Cost]:
    """The commands take turns, so that a slow spell of the machine hits them alike. Each must
    succeed. The time is the least of all rounds, and the memory the most."""
    def probe(command: list[str]) -> Cost:
        seconds, kibibytes = subprocess.check_output(["probe", *command]).split()
        return Cost(float(seconds), int(kibibytes) / 1024)

    tries = [[probe(command) for command in commands] for _ in range(rounds)]
    return [Cost(min(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs))
            for costs in zip(*tries)]


def generated(write: Writer, megabytes: int) -> Path:
    """A compressed input in the working folder, which is made only once."""
    path = Path(f"{write.__module__}-{write.__name__}-{megabytes}.zst")
    if not path.exists():
        with subprocess.Popen(["zstd", "-q", *AS_THE_TAP_DOES, "-o", path],
                              stdin=subprocess.PIPE) as zstd:
            write(cast(BinaryIO, zstd.stdin), megabytes * 1_000_000, SEED)
    return path


def converted(source: Path, script: str) -> Path:
    """The text of `source` put through a shell command, and left uncompressed."""
    path = source.with_suffix(".converted")
    subprocess.run(shell(f"zstd -dc {source} | {script} >{path}"), check=True)
    return path
