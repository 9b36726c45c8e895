"""What the tests of magitrace share: a pack of a user's own, and ways to run the program."""
import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import termios

from harness import MAGITRACE, TRACES, run, write_jsonl

PACK = """
pack shop "Orders, which are confirmed with a ticket and then shipped in parcels"
detect has .shop

rule overweight error "A parcel weighs at most 10" why "Nobody can lift it."
rule complaint warning "Nobody complains" why "It quotes whatever the frame says."

on describe {
  mark label(.shop)
  mark id("order", .order)
  mark id("ticket", .ticket)
  mark clock(.at)
  mark secret(.pin)
}
on client describe { mark request(.order) }
on backend describe .shop in ["ok", "no"] { mark reply(.order) }
on backend describe .shop == "parcel" { mark stream(.ticket) }

on .shop == "parcel" {
  mark gauge("weight", .weight, 10)
  expect .weight <= 10 else overweight "the parcel weighs {.weight}"
}
on has .complaint { report complaint "said {.complaint}" }
"""

PACKS = sorted(folder.name for folder in TRACES.iterdir() if folder.is_dir())
HEADER = {"magitap": 1}
EXIT = {"event": "exit", "code": 0}
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
HOSTILE = "\x1b]0;title\x07\x1b[2J\r\n::error::x\n##[error]y\x9b31m\u202e\x7f##vso[z]"


def examples_of(pack):
    return sorted((TRACES / pack).glob("[!.]*"))


def said(side, kind, t=None, **members):
    return {**({} if t is None else {"t": t}), "direction": side,
            "frame": {"shop": kind, **members}}


def client(kind, t=None, **members):
    return said("client", kind, t, **members)


def backend(kind, t=None, **members):
    return said("backend", kind, t, **members)


def text(side, content):
    return {"direction": side, "text": content}


def wire(records):
    return b"".join(json.dumps(record["frame"], separators=(",", ":")).encode() + b"\n"
                    for record in records)


def is_only_text(output):
    """Whether neither a terminal nor a CI runner would obey any of it."""
    lines = output.split("\n")
    return (not re.search(r"##\w*\[", output) and all(line.isprintable() for line in lines)
            and not any(line.lstrip().startswith("::") for line in lines))


class Shop:
    """A folder whose config loads the pack, and a recording in it named `t`."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "shop.rules").write_text(PACK)
        (folder / ".magilint.json").write_text('{"rules": ["shop.rules"]}')

    def record(self, *records):
        return write_jsonl(self.folder / "t", records)

    def run(self, *words, **options):
        """The finished process, with its output decoded as `out` and `err`."""
        options = {"cwd": self.folder, "env": {**os.environ, "COLUMNS": "100"}, **options}
        done = run(MAGITRACE, *words, **options)
        done.out, done.err = done.stdout.decode(errors="replace"), done.stderr.decode()
        return done

    def output(self, *words, **options):
        done = self.run(*words, **options)
        assert (done.returncode, done.err) == (0, "")
        return done.out

    def on_terminal(self, *words, columns=100, **variables):
        """What a terminal gets from stdout and stderr."""
        screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        kept = {name: value for name, value in os.environ.items()
                if name not in ("COLUMNS", "NO_COLOR")}
        shown = b""
        with subprocess.Popen([MAGITRACE, *words], cwd=self.folder, stdin=subprocess.DEVNULL,
                              stdout=terminal, stderr=terminal,
                              env={**kept, "TERM": "xterm", **variables}):
            os.close(terminal)
            try:
                while more := os.read(screen, 65536):
                    shown += more
            except OSError:  # how Linux says that the other end has closed
                pass
        os.close(screen)
        return shown.decode().replace("\r\n", "\n")
