"""The server behind the proxies of proxies.py. It does as little as it can, and prints its port.

A POST gets one small result. GET /N gets a stream of N megabytes of events, and GET /0 gets one
event on a stream that then stays open.
"""

import asyncio
import contextlib
import json
import random
import re

RESULT = json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"text": "word " * 50}}).encode()
ANSWER = (b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
          % (len(RESULT), RESULT))
STREAM = (b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
          b"Transfer-Encoding: chunked\r\n\r\n")


def megabyte_of_events() -> list[bytes]:
    """Each has 1,000 bytes, and is a chunk of its own."""
    chance = random.Random(1)
    words = [chance.randbytes(3).hex() for _ in range(2000)]
    form = 'data: {"jsonrpc":"2.0","method":"notifications/message","params":{"data":"%s"}}\n\n'
    events = (form % " ".join(chance.choices(words, k=150))[:1002 - len(form)] for _ in range(1000))
    return [b"%x\r\n%s\r\n" % (len(event), event.encode()) for event in events]


EVENTS = megabyte_of_events()
MEGABYTE = b"".join(EVENTS)


async def stream(writer: asyncio.StreamWriter, megabytes: int) -> None:
    writer.write(STREAM)
    for _ in range(megabytes):
        writer.write(MEGABYTE)
        await writer.drain()
    writer.write(b"0\r\n\r\n" if megabytes else EVENTS[0])


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(EOFError, ConnectionError):
        while head := await reader.readuntil(b"\r\n\r\n"):
            if length := re.search(rb"(?i)content-length: (\d+)", head):
                await reader.readexactly(int(length[1]))
                writer.write(ANSWER)
            else:
                await stream(writer, int(head.split()[1].strip(b"/")))


async def main() -> None:
    server = await asyncio.start_server(serve, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
