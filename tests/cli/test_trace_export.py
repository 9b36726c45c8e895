"""magitrace export."""
import json
import random
import resource
import subprocess

import pytest

from containers import in_pieces, lines
from harness import MAGILINT, MAGITRACE, SHARED, TRACES, lint, needs_shared, run, thinned
from magi_talk import Talk, as_trace, number
from viewing import EXIT, HEADER, PACKS, TOKEN, Shop, backend, client, examples_of, text, wire


@pytest.fixture(name="shop")
def shop_fixture(tmp_path):
    return Shop(tmp_path)


def verdicts(paths):
    """By file name. A title above the JSON is the one thing that an export leaves behind."""
    done = run(MAGILINT, "--no-config", "--format", "json", *paths)
    return {file["path"].rsplit("/")[-1]: (file["protocol"], file["frames"], file["end"], sorted(
        (f["rule"], f["severity"], f["side"] or "", f["frame"] or 0)
        for f in file["findings"] if f["rule"] != "wire/skipped-text"))
        for file in json.loads(done.stdout)["files"]}


def check_findings_are_kept(shop, paths, flags):
    for path in paths:
        done = shop.run("export", "--no-config", *flags, "-o", path.name, path)
        assert done.returncode == 0 and "findings of" not in done.err, done.err
    assert verdicts(shop.folder / path.name for path in paths) == verdicts(paths)


each_way = pytest.mark.parametrize("flags", [[], ["--normalize", "--format", "jsonl"]],
                                   ids=["fixture", "normalized lines"])


@each_way
@pytest.mark.parametrize("pack", PACKS)
def test_every_example_keeps_its_findings(shop, pack, flags):
    check_findings_are_kept(shop, thinned(examples_of(pack)), flags)


@needs_shared
@each_way
def test_upstream_fixtures_keep_their_findings(shop, flags):
    check_findings_are_kept(shop, [path for path in (SHARED / "samples/upstream").iterdir()
                                   if path.suffix != ".tsv"], flags)


def test_a_fixture_holds_every_record_as_it_was(shop):
    records = [HEADER, {"t": 5, "direction": "client", "child": "a", "frame": {"shop": "buy"}},
               {"t": 6, **text("stderr", "hm")}, {"t": 7, "direction": "backend", "base64": "/wo="},
               {"t": 8, "event": "novel", "more": [1]}, {"t": 9, **EXIT}]
    shop.record(*records)
    assert json.loads(shop.output("export", "t")) == {"fixture_version": 1, "frames": records}
    assert shop.output("export", "--format", "jsonl", "t") == lines(records)


def test_an_export_passes_the_secrets_pack_unless_told_to_keep_them(shop):
    for path in examples_of("secrets"):
        for flags in ([], ["--no-redact"]):
            shop.output("export", *flags, "-o", "out", path)
            rules = [[f["rule"] for f in lint(file, "--enable", "secrets/*")["findings"]
                      if f["rule"].startswith("secrets/")] for file in (shop.folder / "out", path)]
            assert rules[0] == (rules[1] if flags else []), path


def normalized(shop, *records):
    return shop.output("export", "--normalize", "-", stdin=lines(records).encode())


@pytest.mark.parametrize("seed", range(4))
def test_two_recordings_of_one_scenario_come_out_identical(shop, seed):
    first = as_trace(number(Talk(seed).frames))
    second = as_trace(number(Talk(seed, id_prefix="q-", minting=1, lag=777).frames))
    second[1:-1] = in_pieces(second[1:-1], "lines", random.Random(seed))
    second[0] = {**HEADER, "started": "2030-01-01T00:00:00Z", "program": "other"}
    second[9:9] = [text("stderr", "pid 4711\n")]
    second[-1:-1] = [{"event": "eof", "direction": "client"}]
    exports = [normalized(shop, *records) for records in (first, second)]
    is_same = exports[0] == exports[1]
    assert is_same and exports[0].count('"frame"') == len(first) - 2


def test_ids_are_numbered_one_to_one_and_keep_their_type(shop):
    ticket = "6f1c2a9e-77b1-4c0e-9d53-0a1b2c3d4e5f"
    export = normalized(
        shop, client("buy", order=70, at=1700000000), client("buy", order="x9"),
        backend("ok", order="x9", ticket=ticket, at="2026-03-04T05:06:07Z"),
        backend("no", order=70, why=f"see {ticket}", count=70), client("buy", order=3))
    renamed = "00000000-0000-4000-8000-000000000001"
    assert [record["frame"] for record in json.loads(export)["frames"]] == [
        {"shop": "buy", "order": 1, "at": 0}, {"shop": "buy", "order": "order-2"},
        {"shop": "ok", "order": "order-2", "ticket": renamed, "at": "1970-01-01T00:00:00.000Z"},
        {"shop": "no", "order": 1, "why": f"see {renamed}", "count": 70},
        {"shop": "buy", "order": 3}]


@pytest.mark.parametrize("pairing, orders", [
    ("exchange orders { request .order when side == client reply .order when side == backend }",
     [1, "key-2", "key-2", 1]),
    ('on client describe { mark request(.order) } on backend describe { mark reply(.order + 0) }',
     [70, "key-1", "x9", 70])], ids=["exchange", "computed key"])
def test_the_key_that_pairs_a_reply_is_an_id_without_a_mark_of_its_own(shop, pairing, orders):
    (shop.folder / "shop.rules").write_text(f'pack shop "Orders" detect has .shop {pairing}')
    export = normalized(shop, client("buy", order=70), client("buy", order="x9"),
                        backend("ok", order="x9"), backend("ok", order=70))
    assert [record["frame"]["order"] for record in json.loads(export)["frames"]] == orders


def test_marked_secrets_are_normalized_too(shop):
    assert len({normalized(shop, client("buy", pin=pin))
                for pin in ("k3Jd8sLq0Zx7Vb2Nm5Tg", "Pw9Ue4Ry1Hc6Xa3Sd8Fk")}) == 1


def test_normalizing_again_changes_nothing(shop):
    once = normalized(shop, *as_trace(number(Talk(1, length=200).frames)))
    assert shop.output("export", "--normalize", "-", stdin=once.encode()) == once


@pytest.mark.parametrize("example, trait, normalized_part", [
    ("magi/stale-approval-accepted.expired", "times", '"id":"request-1"'),
    ("magi/limit-output-deadline", "stalls", '"id":"request-1"'),
    ("klbr/identifier", "work ids", '"session_id":"session-1"'),
])
def test_only_what_a_finding_needs_escapes_normalizing(shop, example, trait, normalized_part):
    done = shop.run("export", "--normalize", TRACES / f"{example}.jsonl")
    [remark] = done.err.splitlines()
    assert f"the {trait} are not normalized" in remark and normalized_part in done.out


@pytest.mark.parametrize("name", ["t", "./t", "soft", "hard"])
def test_the_input_is_never_overwritten(shop, name):
    path = shop.record(client("buy", key=TOKEN))
    before = path.read_bytes()
    (shop.folder / "soft").symlink_to(path)
    (shop.folder / "hard").hardlink_to(path)
    for line in (f"-o {name} t", f"-o {name} - <t", f"t >>{name}"):
        done = run("sh", "-c", f'"$0" export {line}', MAGITRACE, cwd=shop.folder)
        assert done.returncode == 2 and b"its own input" in done.stderr
        assert path.read_bytes() == before


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("exists", [False, True], ids=["new", "existing"])
@pytest.mark.parametrize("cause", ["full disk", "damaged input"])
def test_a_failed_export_leaves_everything_as_it_was(shop, exists, cause):
    path = shop.record(*[client("buy")] * 500)
    if exists:
        (shop.folder / "out").write_text("the old fixture")
    if cause == "damaged input":
        path.write_text(path.read_text() + "{]\n" + path.read_text())
    before = contents(shop.folder)
    done = shop.run("export", "-o", "out", "t",
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert done.returncode == 2 and contents(shop.folder) == before
    assert ("out: File too large" if cause == "full disk" else "t:501:") in done.err


def test_an_old_fixture_is_replaced_through_its_link_and_keeps_its_mode(shop):
    shop.record(client("buy"))
    old = shop.folder / "old"
    old.touch(0o640)
    (shop.folder / "link").symlink_to(old)
    subprocess.run([MAGITRACE, "export", "-o", "link", "t"], cwd=shop.folder, check=True)
    assert old.read_text() == shop.output("export", "t") and old.stat().st_mode & 0o777 == 0o640


def test_half_a_message_stays_ahead_of_the_hang_up_that_followed_it(tmp_path):
    shop = Shop(tmp_path)
    half, hang_up = text("backend", '{"shop":'), {"event": "eof", "direction": "backend"}
    shop.record(HEADER, client("buy", order=1), half, hang_up, EXIT)
    exported = shop.output("export", "--normalize", "--format", "jsonl", "t").splitlines()
    assert json.loads(exported[2]) == half
    assert shop.output("replay", "t", stdin=wire([client("buy", order=1)])) == half["text"]
