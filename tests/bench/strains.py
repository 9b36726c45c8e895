"""Inputs that would show work which grows faster than its input."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple

import dsh_log
from lsp_trace import LspTrace
from magi_trace import Conversation, write_turns
from mcp_calls import McpCalls, content
from measure import Writer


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
    write_turns(Conversation.empty_turn, out, size, seed)


def runs_ahead_of_reply(out: BinaryIO, size: int, seed: int) -> None:
    """Runs that go by while a turn.start is unanswered, so that any of them may be its run."""
    talk = Conversation(seed)
    talk.begin(requests_per_child=size)
    talk.ask("turn.start", {"session_id": talk.session, "prompt": "Carry on."})
    while size > 0:
        talk.end_run(talk.new_id())
        size -= talk.flush(out)


def unknown_progress(out: BinaryIO, size: int, seed: int) -> None:
    """Any open request might have supplied each token, in a member of its own."""
    talk = LspTrace(out, seed)
    talk.begin()
    while talk.size < size // 2:
        talk.ask("client", "textDocument/hover", talk.cursor())
    while talk.size < size:
        talk.notify("backend", "$/progress", {"token": talk.size, "value": {}})
    talk.end()


def host_log(out: BinaryIO, size: int, seed: int) -> None:
    """Claude Desktop's log of a server that is restarted after every thousand pings."""
    head = "2026-03-01T10:00:00.000Z [toy] [info] "
    entry = head + 'Message from %s: {"jsonrpc":"2.0","id":%d,%s} { metadata: undefined }'
    run = [head + "Initializing server..."]
    for number in range(seed, seed + 1000):
        run += [entry % ("client", number, '"method":"ping"'),
                entry % ("server", number, '"result":{}')]
    run.append(head + "Client transport closed")
    for _ in range(1 + size // sum(map(len, run))):
        write_lines(out, run)


def shutdowns(out: BinaryIO, size: int, seed: int) -> None:
    talk = LspTrace(out, seed)
    talk.begin()
    while talk.size < size:
        talk.ask("client", "shutdown")
    talk.end()


def one_line_edits(out: BinaryIO, size: int, seed: int) -> None:
    """Half is a minified file, and half is keystrokes anywhere in its only line."""
    talk = LspTrace(out, seed)
    talk.begin()
    source = "f(é,1);" * (size // 16)
    talk.open_file(source)
    while talk.size < size:
        column = talk.rng.randrange(len(source))
        talk.change(0, column, column + 1, "x")
    talk.end()


def repeated_secret(out: BinaryIO, size: int, seed: int) -> None:
    talk = McpCalls(out, seed)
    talk.begin()
    line = f"GET /v1/items Authorization: Bearer {talk.rng.getrandbits(160):040x}\n"
    talk.call_tool("read_file", {"path": "access.log"}, content(line * (size // len(line))))
    talk.end()


def entries(out: BinaryIO, size: int, seed: int) -> None:
    write_lines(out, (f'{{"entry":{seed + number},"state":"waiting"}}'
                      for number in range(size // 36)))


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


class Strain(NamedTuple):
    write: Writer
    flags: tuple[str, ...] = ()
    status: int = 0  # of magilint: 1 where the input has faults, 2 where it is past a limit


def with_pack(name: str) -> tuple[str, ...]:
    return "--rules", str(Path(__file__).resolve().parent / "packs" / f"{name}.rules")


STRAINS = {
    "A host's log, with restarts": Strain(host_log),
    "Requests, all open at once": Strain(open_requests),
    "Empty magi runs": Strain(runs),
    "magi runs while a `turn.start` is unanswered": Strain(runs_ahead_of_reply, status=1),
    "Open LSP requests, then progress on unknown tokens": Strain(unknown_progress, status=1),
    "Unanswered LSP `shutdown`s": Strain(shutdowns, status=1),
    "Changes to an LSP document of one line": Strain(one_line_edits),
    "A dsh surface with replacements": Strain(dsh_log.write_surface),
    "Keys in one object": Strain(keys),
    "Keys chosen to collide": Strain(colliding_keys),
    "One text that repeats a secret": Strain(repeated_secret, ("--enable", "secrets/*"), status=1),
    "A pack's `for` over a table, left at once": Strain(entries, with_pack("oldest")),
    "A pack's lookup of each key of one object": Strain(keys, with_pack("lookup")),
    "A pack's endless loop, until it is refused": Strain(entries, with_pack("endless"), status=2),
}
