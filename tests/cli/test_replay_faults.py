"""replay --inject and --speed."""
import signal
import time

import pytest

from harness import MAGITRACE
from tapping import shell, started
from viewing import Shop, backend, client, wire

BUY = client("buy", 0, order=1)
OK = backend("ok", 100_000, order=1, ticket="A")
ONE, TWO = (backend("parcel", n * 200_000, ticket="A", weight=n) for n in (1, 2))
NOISE = b"magitrace: this line is injected noise\n"


@pytest.fixture(name="shop")
def shop_fixture(tmp_path):
    shop = Shop(tmp_path)
    shop.record(BUY, OK, ONE, TWO)
    return shop


def injecting(*faults):
    return [word for fault in faults for word in ("--inject", fault)]


@pytest.mark.parametrize("faults, sent, status", [
    (["drop@3"], wire([OK, TWO]), 0),
    (["repeat@2"], wire([OK, OK, ONE, TWO]), 0),
    (["swap@2"], wire([ONE, OK, TWO]), 0),
    (["split@4", "delay=1@3"], wire([OK, ONE, TWO]), 0),
    (["noise@3"], wire([OK]) + NOISE + wire([ONE, TWO]), 0),
    (["truncate@3"], wire([OK]) + wire([ONE])[:21], 0),
    (["crash@4"], wire([OK, ONE]), -signal.SIGKILL),
    (["swap@3", "drop@4"], wire([OK, ONE]), 0),
])
def test_each_fault_as_the_backend(shop, faults, sent, status):
    done = shop.run("replay", *injecting(*faults), "t", stdin=wire([BUY]))
    assert (done.stdout, done.returncode, done.err) == (sent, status, "")


def seconds_until_each_frame(shop, *flags):
    with started([MAGITRACE, "replay", *flags, "t"], cwd=shop.folder) as replay:
        start = time.monotonic()
        replay.stdin.write(wire([BUY]))
        times = [replay.stdout.readline() and time.monotonic() - start for _ in range(3)]
        replay.stdin.close()
        assert replay.wait() == 0
    return times


@pytest.mark.parametrize("flags, least", [
    (["--speed", "1"], [0.1, 0.2, 0.4]), (["--speed", "0.5"], [0.2, 0.4, 0.8]),
    (["--inject", "delay=300@3"], [0, 0.3, 0.3]), (["--inject", "split@2"], [0.06] * 3),
])
def test_no_frame_comes_before_its_time(shop, flags, least):
    assert all(took >= due for took, due in zip(seconds_until_each_frame(shop, *flags), least))


def test_a_pause_of_our_own_is_no_timeout(shop):
    done = shop.run("replay", "--timeout", "0.3", "--inject", "delay=700@3", "t", stdin=wire([BUY]))
    assert (done.returncode, done.stdout) == (0, wire([OK, ONE, TWO]))


def test_a_backend_has_to_leave_when_its_client_breaks_off(shop):
    left = shop.run("replay", "--inject", "truncate@1", "t", "--", *shell("cat >got; exit 3"))
    assert left.returncode == 0 and (shop.folder / "got").read_bytes() == wire([BUY])[:12]
    stayed = shop.run("replay", "--timeout", "0.2", "--inject", "crash@1", "t", "--", "sleep", "60")
    assert stayed.returncode == 1 and "an exit" in stayed.err and "--inject crash@1" in stayed.err


def test_no_reply_is_awaited_to_a_dropped_request(shop):
    shop.record(BUY, OK)
    assert shop.output("replay", "--inject", "drop@1", "t", "--", "cat") == ""


@pytest.mark.parametrize("flags, message", [
    *((f"--inject {fault}", "KIND@FRAME") for fault in ["drop", "drop@0", "drop@2x", "delay@2",
                                                        "delay=-1@2", "dropped@2", "melt@2"]),
    ("--inject drop@9", "t has no such frame"), ("--inject drop@1", "is the client's"),
    ("--inject swap@4", "no later frame"),
    *((f"--speed {speed}", "a factor above 0") for speed in ["0", "-1", "nan", "fast"]),
])
def test_bad_input_is_refused(shop, flags, message):
    done = shop.run("replay", *flags.split(), "t")
    assert (done.returncode, done.out) == (2, "") and message in done.err


def test_a_speed_needs_times(shop):
    shop.record(client("buy", order=1), backend("ok", order=1))
    assert "has no times for --speed" in shop.run("replay", "--speed", "1", "t").err
