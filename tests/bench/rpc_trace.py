"""Writes a JSON-RPC conversation as the tap would record it."""

import random
from collections.abc import Callable
from typing import BinaryIO

from text import Text, compact

HEADER = b'{"magitap":1,"started":"2026-01-01T00:00:00.000000Z","program":"bench"}\n'
OTHER_SIDE = {"client": "backend", "backend": "client"}
WHO = {"name": "bench", "version": "1.0.0"}

Json = dict[str, object]


class RpcTrace:
    framing = ""  # the record's member, where it is not the default

    def __init__(self, out: BinaryIO, seed: int) -> None:
        self.out = out
        self.rng = random.Random(seed)
        self.text = Text(self.rng)
        self.time = 0
        self.size = out.write(HEADER)
        self.next_id = {"client": 0, "backend": 0}

    def arrange(self, side: str, members: Json) -> Json:
        """The whole message. Each real library has its own order of members."""
        return {"jsonrpc": "2.0", **members}

    def record(self, members: str) -> None:
        self.time += self.rng.getrandbits(12)
        self.size += self.out.write(f'{{"t":{self.time},{members}}}\n'.encode())

    def send(self, side: str, **members: object) -> None:
        frame = compact(self.arrange(side, members))
        self.record(f'"direction":"{side}",{self.framing}"frame":{frame}')

    def notify(self, side: str, method: str, params: Json | None = None) -> None:
        self.send(side, method=method, **({} if params is None else {"params": params}))

    def ask(self, side: str, method: str, params: Json | None = None) -> int:
        number = self.next_id[side]
        self.next_id[side] += 1
        self.send(side, id=number, method=method, **({} if params is None else {"params": params}))
        return number

    def call(self, side: str, method: str, params: Json | None, result: object) -> None:
        self.send(OTHER_SIDE[side], id=self.ask(side, method, params), result=result)

    def log(self) -> None:
        self.record(f'"direction":"stderr","text":{compact(self.text.phrase() + chr(10))}')

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def fill(self, size: int, weights: dict[Callable[[], None], int]) -> None:
        """Plays scenes at random, each as often as its weight says, up to `size` bytes in all."""
        scenes = [scene for scene, weight in weights.items() for _ in range(weight)]
        while self.size < size:
            self.rng.choice(scenes)()

    def end(self) -> None:
        self.record('"event":"exit","code":0')
