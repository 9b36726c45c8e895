"""The ways in which one conversation can be stored, for the tests of the readers."""
import base64
import json

from harness import lint, run

HEADER = {"magitap": 1, "started": "2026-01-01T00:00:00.000000Z", "program": "server"}
EXIT = {"event": "exit", "code": 0}


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def pretty(value):
    return json.dumps(value, indent=2, ensure_ascii=False)


def lines(values, write=compact):
    return "".join(write(value) + "\n" for value in values)


def fixture(records):
    return {"fixture_version": 1, "frames": records}


def packed(data, *flags):
    done = run("zstd", "-q", *flags, stdin=data)
    assert done.returncode == 0, done.stderr
    return done.stdout


def request(number, **more):
    frame = {"jsonrpc": "2.0", "id": number, "method": "echo", **more}
    return {"direction": "client", "frame": frame}


def reply(number, result="ok", **more):
    frame = {"jsonrpc": "2.0", "id": number, "result": result, **more}
    return {"direction": "backend", "frame": frame}


def wire_bytes(frame, framing):
    body = compact(frame).encode()
    return {"lines": body + b"\n",
            "content-length": b"Content-Length: %d\r\n\r\n" % len(body) + body,
            "u32be": len(body).to_bytes(4, "big") + body}[framing]


def in_pieces(records, framing, rng):
    """The same frames as base64 records, cut at random places."""
    for record in records:
        data = wire_bytes(record["frame"], framing)
        cuts = sorted(rng.sample(range(1, len(data)), rng.randrange(4)))
        for start, end in zip([0, *cuts], [*cuts, None]):
            yield {"direction": record["direction"],
                   "base64": base64.b64encode(data[start:end]).decode()}


def lint_bytes(folder, data, *flags, name="input", **options):
    path = folder / name
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return lint(path, *flags, **options)


def verdicts(report):
    """The findings without their place in the file, which depends on the container."""
    assert report["error"] is None
    return [(f["rule"], f["severity"], f["side"], f["frame"], f["pointer"], f["message"])
            for f in report["findings"] if f["rule"] != "wire/skipped-text"]
