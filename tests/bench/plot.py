"""Draws the speeds of doc/performance.md as an SVG bar chart."""

import math
from html import escape

WIDTH, LEFT, RIGHT, TOP, ROW = 640, 180, 50, 34, 30
SERIES = {"two threads": "#2166ac", "one thread": "#92c5de"}


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def bar(x: float, y: float, length: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{length:.0f}" height="11" fill="{colour}"/>'


def bar_chart(speeds: dict[str, tuple[float, float]]) -> str:
    """A pair of bars for each kind of traffic, with a line at jq's speed."""
    scale = (WIDTH - LEFT - RIGHT) / math.ceil(max(max(pair) for pair in speeds.values()))
    bottom = TOP + ROW * len(speeds)
    parts = ['<rect width="100%" height="100%" fill="white"/>',
             text(LEFT - 8, 20, "Speed over jq, on", "end")]
    for column, (name, colour) in enumerate(SERIES.items()):
        x = LEFT + 110 * column
        parts += [bar(x, 10, 11, colour), text(x + 16, 20, name)]
    for row, (name, pair) in enumerate(speeds.items()):
        y = TOP + ROW * row
        parts.append(text(LEFT - 8, y + 16, name, "end"))
        for offset, speed, colour in zip((0, 12), pair, SERIES.values()):
            parts += [bar(LEFT, y + offset, speed * scale, colour),
                      text(LEFT + speed * scale + 4, y + offset + 10, f"{speed:.1f}×")]
    parts += [f'<path d="M{LEFT + scale:.0f} {TOP - 4}V{bottom}" stroke="black"/>',
              text(LEFT + scale, bottom + 13, "jq", "middle")]
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" '
                      f'height="{bottom + 20}" font-family="sans-serif" font-size="12">',
                      *parts, "</svg>\n"])
