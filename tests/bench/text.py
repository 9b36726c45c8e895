"""Made-up text for the generated conversations. Like real text, it needs escapes here and there and
is not all ASCII."""

import json
import random

SYLLABLES = "ba co de fi gu ha je ki lo mu ne or pa qui re si tu ve wo ly an st er ing".split()
RARE_WORDS = ['"quoted"', "line\n", "naïve", "→", "`code`", "\n\n-", "日本語", "Maß", "😀", "C:\\tmp"]

compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


class Text:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.names = ["".join(rng.choices(SYLLABLES, k=rng.randint(1, 4))) for _ in range(2000)]
        words = self.names + RARE_WORDS * 5
        self.phrases = [" ".join(rng.choices(words, k=rng.randint(2, 14))) + " "
                        for _ in range(20000)]

    def name(self) -> str:
        return self.rng.choice(self.names)

    def phrase(self) -> str:
        return self.rng.choice(self.phrases)

    def lines(self, most: int) -> str:
        return "\n".join(self.rng.choices(self.phrases, k=self.rng.randint(1, most)))

    def path(self) -> str:
        return f"/home/u/project/{self.name()}/{self.name()}.go"

    def escaped_phrases(self) -> list[str]:
        """As they stand between the quotes of a JSON string."""
        return [compact(phrase)[1:-1] for phrase in self.phrases]
