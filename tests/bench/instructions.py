"""Counts the instructions that a frame takes, by the part of the program that runs them."""

import re
import subprocess
from collections import Counter
from pathlib import Path

# By the object file or the source file, as callgrind names them. The first match counts.
PARTS = {"zstd": r"libzstd",
         "Reading": r"src/(read/|wire/|json/(scan|template|token|keys))",
         "Shapes and schemas": r"src/(engine/shape|schema/)",
         "Other rules": r"src/|libpcre",
         "libc": r""}


def count(command: list[str]) -> Counter[str]:
    subprocess.run(["valgrind", "-q", "--tool=callgrind", "--compress-strings=no",
                    "--callgrind-out-file=calls", *command], stdout=subprocess.DEVNULL, check=True)
    counts: Counter[str] = Counter()
    names = {"ob": "", "fl": ""}
    part = ""
    lines = iter(Path("calls").read_text(encoding="utf-8").splitlines())
    for line in lines:
        key, _, value = line.partition("=")
        if key in names:
            names[key] = value
            part = next(name for name, pattern in PARTS.items()
                        if re.search(pattern, " ".join(names.values())))
        elif key == "calls":
            next(lines)  # the cost of the function that is called, which has lines of its own
        elif re.match(r"[-+*\d]", line):
            counts[part] += int(line.split()[1])
    return counts
