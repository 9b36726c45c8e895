"""Makes the benchmark's inputs, and times commands on them."""

import itertools
import resource
import signal
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

Writer = Callable[[BinaryIO, int, int], None]
SEED = 1
PATIENCE = 15  # seconds of processor time for one process
AS_THE_TAP_DOES = ["-1", "--zstd=wlog=19"]


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def shell(script: str) -> list[str]:
    return ["bash", "-o", "pipefail", "-c", script]


class Failed(Exception):
    """A command did not end as it should. The message is short enough for a table."""


def limit_processor_time() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE, PATIENCE))


def probe(command: list[str], expected_status: int) -> Cost:
    figures = subprocess.check_output(["probe", *command], preexec_fn=limit_processor_time,
                                      stderr=subprocess.DEVNULL if expected_status else None)
    seconds, kibibytes, status = figures.split()
    if int(status) == -signal.SIGKILL:
        raise Failed(f"stopped after {PATIENCE} s")
    if int(status) != expected_status:
        raise Failed(f"ended with status {int(status)}, not {expected_status}")
    return Cost(float(seconds), int(kibibytes) / 1024)


def best_of(rounds: int, *commands: list[str], status: int = 0) -> list[Cost]:
    """The commands take turns, so that a slow spell of the machine hits them alike. Each must end
    with `status`. The time is the least of all rounds, and the memory the most."""
    tries = [[probe(command, status) for command in commands] for _ in range(rounds)]
    return [Cost(min(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs))
            for costs in zip(*tries)]


def generated(write: Writer, megabytes: float) -> Path:
    """A compressed input in the working folder, which is made only once."""
    path = Path(f"{write.__module__}-{write.__name__}-{megabytes:g}.zst")
    if not path.exists():
        with subprocess.Popen(["zstd", "-q", *AS_THE_TAP_DOES, "-o", path],
                              stdin=subprocess.PIPE) as zstd:
            write(cast(BinaryIO, zstd.stdin), round(megabytes * 1_000_000), SEED)
    return path


def generate_all(writers: Iterable[Writer], megabytes: float) -> None:
    """Makes inputs ahead on every processor, since that takes longer than checking them."""
    with ProcessPoolExecutor() as pool:
        list(pool.map(generated, dict.fromkeys(writers), itertools.repeat(megabytes)))


def converted(source: Path, script: str) -> Path:
    """The text of `source` put through a shell command."""
    path = source.with_suffix(".converted")
    subprocess.run(shell(f"zstd -dc {source} | {script} >{path}"), check=True)
    return path
