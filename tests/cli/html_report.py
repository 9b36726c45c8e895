"""Reads an HTML report as its script does. src/html/page/trace.js describes the data."""
import json
from collections import namedtuple
from html.parser import HTMLParser

from harness import MAGILINT, run

KINDS = ["frame", "noise", "stderr", "event", "gap"]
SIDES = [None, "client", "backend", "stderr"]

Row = namedtuple(
    "Row", "kind side connection frame time line size label about stream words is_clipped text")
Gap = namedtuple("Gap", "kind rows frames")


class File:
    def __init__(self, data):
        self.facts = json.loads(data["facts"][0])
        self.exchanges = json.loads(data.get("exchanges", ["[]"])[0])
        labels = data.get("labels", [""])[0].split("\t")
        texts = [text for block in data.get("texts", []) for text in block.split("\t")]
        self.rows, self.row_at = [], {}
        ordinal = 0
        for fields, text in zip(json.loads(data.get("rows", ["[]"])[0]), texts, strict=True):
            if KINDS[fields[0]] == "gap":
                self.rows.append(Gap("gap", *fields[1:]))
                ordinal += fields[1]
                continue
            row = Row(*fields, text)
            row = row._replace(kind=KINDS[row.kind], side=SIDES[row.side], label=labels[row.label],
                               about=labels[row.about])
            self.rows.append(row)
            self.row_at[ordinal] = row
            ordinal += 1

    def of_kind(self, kind):
        return [row for row in self.rows if row.kind == kind]


class Report(HTMLParser):
    """Runs magilint. `tags` has every element, and `texts` the text of those that are no data."""

    def __init__(self, *words, **options):
        super().__init__()
        done = run(MAGILINT, "--no-config", "--format", "html", *words, **options)
        self.status, self.html = done.returncode, done.stdout.decode()
        self.tags, self.texts, self._data, self._open = [], {}, [{}], [""]
        self.feed(self.html)
        self.run = json.loads(self._data[-1]["run"][0])
        self.files = [File(data) for data in self._data[1:]]

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.append((tag, attributes))
        if attributes.get("class") == "file":
            self._data.append({})
        holder, name = (self._data[-1], attributes["class"]) if tag == "template" else \
            (self.texts, tag)
        self._open = holder.setdefault(name, [])
        self._open.append("")

    def handle_endtag(self, tag):
        self._open = [""]

    def handle_data(self, data):
        self._open[-1] += data
