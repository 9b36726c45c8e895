"""Legal traffic with one fault deep inside it, for `magitrace reduce` and `diff`."""

import io

from measure import SEED, Writer

SAMPLE_BYTES = 500_000


def legal_lines(write: Writer, records: int) -> list[bytes]:
    """About that many records."""
    def lines(size: int) -> list[bytes]:
        out = io.BytesIO()
        write(out, size, SEED)
        return out.getvalue().splitlines(keepends=True)

    return lines(SAMPLE_BYTES * records // len(lines(SAMPLE_BYTES)))


def with_a_repeat(lines: list[bytes]) -> list[bytes]:
    """A reply comes twice, five sixths of the way in. Where there is none, an event does."""
    start = len(lines) * 5 // 6
    at = next((index for index in range(start, len(lines) - 3) if b'"result":' in lines[index]),
              start)
    return [*lines[:at + 1], *lines[at:]]
