"""MCP's own conformance suite must judge a server alike with and without the proxy."""
import json

import pytest

from harness import BUILD, lint, run
from live_http import everything, proxied

SUITE = ["node", BUILD / "live-conformance/node_modules/.bin/conformance", "server"]


def verdicts(url, folder):
    """Each check's scenario, id, status and error. Many fail either way, since they call tools that
    only the suite's own server has."""
    done = run(*SUITE, "--suite", "all", "--url", f"{url}/mcp", "--output-dir", folder, timeout=600)
    found = sorted((path.parent.name.rsplit("-", 6)[0], check["id"], check["status"],
                    check.get("errorMessage", ""))
                   for path in folder.glob("*/checks.json")
                   for check in json.loads(path.read_text()) if check["status"] != "INFO")
    assert found, done.stderr[-500:].decode(errors="replace")
    return found


@pytest.fixture(name="routes", scope="module")
def routes_fixture(tmp_path_factory):
    with everything(tmp_path_factory.mktemp("server")) as routes:
        yield routes


@pytest.fixture(name="direct", scope="module")
def direct_fixture(routes, tmp_path_factory):
    found = verdicts(routes["http"][1], tmp_path_factory.mktemp("direct"))
    assert sum(status == "SUCCESS" for _, _, status, _ in found) > 10
    return found


def through_proxy(route, folder):
    with proxied(folder / "trace.zst", route) as url:
        found = verdicts(url, folder / "results")
    assert lint(folder / "trace.zst")["end"] == "whole"
    return found


def test_the_results_are_the_same_through_the_proxy(routes, direct, tmp_path):
    assert through_proxy(routes["http"], tmp_path) == direct


def test_with_tls_they_differ_only_in_that_the_proxy_stops_dns_rebinding(routes, direct, tmp_path):
    assert through_proxy(routes["https"], tmp_path) == [
        (*check[:2], "SUCCESS", "") if "rebinding-rejected" in check[1] else check
        for check in direct]
