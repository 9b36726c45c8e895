"""Inputs that would show work which grows faster than its input."""

import itertools
from collections.abc import Iterable
from typing import BinaryIO

from magi_trace import Conversation


def write_lines(out: BinaryIO, lines: Iterable[str]) -> None:
    out.writelines(line.encode() + b"\n" for line in lines)


def open_requests(out: BinaryIO, size: int, seed: int) -> None:
    """Every request is sent before the first reply."""
    ids = range(seed, seed + size // 140)
    record = '{"direction":"%s","frame":{"jsonrpc":"2.0","id":%d,%s}}'
    write_lines(out, (record % ("client", number, '"method":"work"') for number in ids))
    write_lines(out, (record % ("backend", number, '"result":null') for number in ids))


def runs(out: BinaryIO, size: int, seed: int) -> None:
    """Runs with nothing in them, each of which must be remembered."""
    talk = Conversation(seed)
    talk.begin(requests_per_child=size)
    while size > 0:
        talk.end_run(talk.start_run())
        size -= talk.flush(out)
    talk.end(out)


def runs_ahead_of_reply(out: BinaryIO, size: int, seed: int) -> None:
    """Runs that go by while a turn.start is unanswered, so that any of them may be its run."""
    talk = Conversation(seed)
    talk.begin(requests_per_child=size)
    talk.ask("turn.start", {"session_id": talk.session, "prompt": "Carry on."})
    while size > 0:
        talk.end_run(talk.new_id())
        size -= talk.flush(out)


def write_object(out: BinaryIO, keys: Iterable[str]) -> None:
    members = ",".join(f'"{key}":0' for key in keys)
    write_lines(out, ['{"jsonrpc":"2.0","method":"set","params":{' + members + "}}"])


def keys(out: BinaryIO, size: int, seed: int) -> None:
    write_object(out, (f"{number * 7919:x}-{seed}" for number in range(size // 16)))


def colliding_keys(out: BinaryIO, size: int, seed: int) -> None:
    """Of one size and with the same middle and end, which is all that the scanner's filter looks
    at. They also collide under the usual hash * 31 + byte."""
    halves = ["".join(half) for half in itertools.product(["Aa", "BB"], repeat=12)]
    pairs = itertools.islice(itertools.product(halves, halves), size // 56)
    write_object(out, (f"{seed % 10}{left}-{right}z" for left, right in pairs))
