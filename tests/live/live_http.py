"""server-everything over HTTP, and the proxy in front of it."""
import contextlib
import subprocess

from harness import MAGITAP
from live import script
from proxying import make_certificate
from tapping import listening_port, started, stop


@contextlib.contextmanager
def everything(folder, transport="streamableHttp"):
    """Gives the flags that lead magitap to the server, for each scheme."""
    certificate, key = make_certificate(folder)
    with started([*script("everything-http.mjs"), transport, certificate, key],
                 stderr=subprocess.DEVNULL) as server:
        plain, secure = server.stdout.readline().decode().split()
        yield {"http": ["--connect", f"http://127.0.0.1:{plain}"],
               "https": ["--connect", f"https://127.0.0.1:{secure}", "--cacert", certificate]}


@contextlib.contextmanager
def proxied(trace, route):
    """Gives the proxy's URL."""
    with started([MAGITAP, "-o", trace, "--listen", "http://:0", *route]) as proxy:
        yield f"http://127.0.0.1:{listening_port(proxy)}"
        assert stop(proxy) == b""
