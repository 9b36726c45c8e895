#!/usr/bin/env python3
"""A patient magi client, which never races. Usage: client.py BACKEND [ARG...]

It starts a turn, allows its tool, waits for the end, and asks for the status and the history.
"""
from __future__ import annotations

import itertools
import json
import subprocess
import sys
from typing import Any


def main() -> None:
    numbers = itertools.count(1)
    with subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as backend:
        assert backend.stdout
        frames = map(json.loads, backend.stdout)

        def ask(method: str, **params: Any) -> Any:
            request = {"protocol": "magi-code.local-agent", "version": 1,
                       "id": f"r{next(numbers)}", "method": method, "params": params}
            print(json.dumps(request, separators=(",", ":")), file=backend.stdin, flush=True)
            return next(frame for frame in frames if frame.get("id") == request["id"])["result"]

        def wait_for(event: str) -> Any:
            return next(frame for frame in frames if frame.get("event") == event)["data"]

        ask("initialize", required_capabilities=["turn.start", "turn.cancel", "approval.answer"])
        session = ask("session.create")["session_id"]
        run = ask("turn.start", session_id=session, prompt="Remove the build folder.")["run_id"]
        ask("approval.answer", session_id=session, run_id=run, allow=True,
            approval_id=wait_for("approval.requested")["approval_id"])
        end = wait_for("run.finished")
        ask("status")
        ask("history.page", session_id=session, revision=end["revision"], cursor=None)
        ask("shutdown")
    print(f"The run is {end['outcome']}.")


if __name__ == "__main__":
    main()
