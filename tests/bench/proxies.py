"""Measures the HTTP proxy beside mitmproxy and mcpsnoop, where they are on PATH, and prints the
table of doc/performance.md. Each of them records to a file. It needs Linux, wrk and curl.
"""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from run import table

ROUNDS = 3
STREAM_MEGABYTES = 25
OPEN_STREAMS = 200
CALL = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call",
                   "params": {"name": "echo", "arguments": {"message": "word " * 40}}})
WRK_SCRIPT = f"""
wrk.method, wrk.body, wrk.headers["Content-Type"] = "POST", [[{CALL}]], "application/json"
function done(all, latency)
  local failed = all.errors.status + all.errors.read + all.errors.write + all.errors.connect
  print(all.requests, all.duration / 1e6, latency:percentile(50), failed)
end
"""

# mitmproxy holds a stream back until its end unless it is told to stream, and then stores no body.
COMMANDS = {
    "magitap": "magitap --listen http://127.0.0.1:{port} --connect {server}",
    "mcpsnoop": "mcpsnoop http --listen 127.0.0.1:{port} --target {server}",
    "mitmproxy": "mitmdump -q -w flows --set confdir=. -s streams.py "
                 "--listen-host 127.0.0.1 -p {port} --mode reverse:{server}",
}
MITMPROXY_ADDON = """
def responseheaders(flow):
    flow.response.stream = flow.request.method == "GET"
"""


class Proxy(NamedTuple):
    port: int
    processes: list[Path]  # in /proc

    def processor_seconds(self) -> float:
        fields = ((path / "stat").read_text().rsplit(")")[-1].split() for path in self.processes)
        return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")

    def mebibytes(self) -> float:
        """The proportional set size, in which memory that they share counts once."""
        return sum(int((path / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
                   for path in self.processes) / 1024


def processes_in(folder: str) -> list[Path]:
    """magitap's recorder is not its child, but has its working folder."""
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(path / "cwd") == folder:
                found.append(path)
    return found


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def started(name: str, server_port: int) -> Iterator[Proxy]:
    if name not in COMMANDS:
        yield Proxy(server_port, [])
        return
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = COMMANDS[name].format(port=port, server=f"http://127.0.0.1:{server_port}").split()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "streams.py").write_text(MITMPROXY_ADDON)
        with subprocess.Popen(command, cwd=folder,
                              env={"PATH": os.environ["PATH"], "HOME": folder}) as process:
            try:
                while process.poll() is None and not is_listening(port):
                    time.sleep(0.05)
                yield Proxy(port, processes_in(os.path.realpath(folder)))
            finally:
                process.terminate()


def wrk(proxy: Proxy, connections: int) -> list[float]:
    """Requests, seconds, and the median latency in microseconds."""
    with tempfile.NamedTemporaryFile("w") as script:
        print(WRK_SCRIPT, file=script, flush=True)
        output = subprocess.check_output(["wrk", "-t1", f"-c{connections}", "-d2s", "-s",
                                          script.name, f"http://127.0.0.1:{proxy.port}/mcp"])
    *figures, failed = map(float, output.splitlines()[-1].split())
    if failed:
        sys.exit(f"{failed:.0f} requests failed")
    return figures


def download(proxy: Proxy, megabytes: int) -> float:
    """Megabytes a second."""
    size, seconds = subprocess.check_output(
        ["curl", "-sS", "--noproxy", "*", "-o", os.devnull, "-w", "%{size_download} %{time_total}",
         f"http://127.0.0.1:{proxy.port}/{megabytes}"]).split()
    if int(size) != megabytes * 1_000_000:
        sys.exit(f"{int(size)} bytes of {megabytes} MB arrived")
    return megabytes / float(seconds)


def speeds(proxy: Proxy) -> dict[str, float]:
    latency = wrk(proxy, 1)[2]
    start = proxy.processor_seconds()
    requests, seconds, _ = wrk(proxy, 16)
    middle = proxy.processor_seconds()
    stream = download(proxy, STREAM_MEGABYTES)
    time.sleep(0.5)  # for a recorder to catch up
    return {"latency": latency, "rate": requests / seconds, "stream": stream,
            "call cost": (middle - start) / requests * 1e6,
            "stream cost": (proxy.processor_seconds() - middle) * 1000 / STREAM_MEGABYTES}


def memory_with_open_streams(proxy: Proxy) -> float:
    with contextlib.ExitStack() as stack:
        for _ in range(OPEN_STREAMS):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", proxy.port), 30))
            client.sendall(b"GET /0 HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n\r\n" % proxy.port)
            next(line for line in stack.enter_context(client.makefile("rb")) if b"data:" in line)
        memory = proxy.mebibytes()
    return memory


def memories(proxy: Proxy) -> dict[str, float]:
    found = {}
    for name, megabytes in ("100 MB", 100), ("1 GB", 900):
        download(proxy, megabytes)
        found[name] = proxy.mebibytes()
    return found


ROWS: list[tuple[str, str, Callable[[list[float]], float], str]] = [
    ("Median round trip, one connection", "latency", min, "{:,.0f} µs"),
    ("Calls a second, 16 connections", "rate", max, "{:,.0f}"),
    ("Processor time for a call", "call cost", min, "{:,.0f} µs"),
    ("One stream of 1 kB events", "stream", max, "{:,.0f} MB/s"),
    ("Processor time for 1 GB of it", "stream cost", min, "{:.1f} s"),
    ("Memory after 100 MB of it", "100 MB", max, "{:.0f} MiB"),
    ("Memory after 1 GB", "1 GB", max, "{:.0f} MiB"),
    (f"Memory with {OPEN_STREAMS} open streams", "open", max, "{:.0f} MiB"),
]


def measure(server_port: int) -> dict[str, list[dict[str, float]]]:
    proxies = [name for name, command in COMMANDS.items() if shutil.which(command.split()[0])]
    results: dict[str, list[dict[str, float]]] = {name: [] for name in ["No proxy", *proxies]}
    with contextlib.ExitStack() as stack:
        running = {name: stack.enter_context(started(name, server_port)) for name in results}
        for _ in range(ROUNDS):
            for name, proxy in running.items():
                results[name].append(speeds(proxy))
    with started("magitap", server_port) as proxy:
        results["magitap"].append(memories(proxy))
    for name in proxies:
        with started(name, server_port) as proxy:
            results[name].append({"open": memory_with_open_streams(proxy)})
    return results


def main() -> None:
    with subprocess.Popen([sys.executable, Path(__file__).with_name("http_server.py")],
                          stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            results = measure(int(server.stdout.readline()))
        finally:
            server.terminate()
    rows = []
    for title, key, best, form in ROWS:
        columns = ([each[key] for each in tries if each.get(key)] for tries in results.values())
        rows.append([title, *(form.format(best(values)) if values else "" for values in columns)])
    print(table(["", *results], rows), end="")


if __name__ == "__main__":
    main()
