"""The metrics, as Debian's Prometheus and promtool see them."""

import json
import re
import subprocess
from contextlib import contextmanager, suppress
from urllib.parse import quote

import pytest

from harness import wait_until
from installing import SOURCE
from peers import CACHE
from probes import output_of
from scraping import AWKWARD_KEYS, METRICS, fetch, key_of_label, metrics_port

ALERTS = SOURCE / "tools/packaging/prometheus-alerts.yml"


def tool(name):
    path = CACHE / "prometheus/bin" / name
    assert path.exists(), f"{name} is missing; run `tools/dev peers`"
    return path


@pytest.fixture
def daemon(start_daemon):
    daemon = start_daemon(*METRICS, "--metrics-prefix", "k:")
    with daemon.connect() as client:
        client.pipeline(("INCRBY", key, n) for n, key in enumerate(AWKWARD_KEYS, 1))
    return daemon


@contextmanager
def prometheus_scraping(port, folder):
    """Gives a function that runs a query."""
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [{
        "job_name": "hitd", "scrape_interval": "1s",
        "static_configs": [{"targets": [f"127.0.0.1:{port}"]}]}]}))
    log = folder / "prometheus.log"
    with log.open("w") as stderr, subprocess.Popen(
            [tool("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb",
             "--web.listen-address=127.0.0.1:0"], cwd=folder, stderr=stderr) as process:
        try:
            wait_until(lambda: "ready to receive" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            own_port = wait_until(
                lambda: re.search(r'"Listening on" address=127.0.0.1:(\d+)', log.read_text()))[1]

            def query(expression):
                with suppress(json.JSONDecodeError):
                    text = fetch(int(own_port), "/api/v1/query?query=" + quote(expression))[1]
                    return [(row["metric"], float(row["value"][1]))
                            for row in json.loads(text)["data"]["result"]]
            yield query
        finally:
            process.kill()


def test_promtool_finds_nothing_to_object_to(daemon):
    text = fetch(metrics_port(daemon))[1]
    assert "hitd_key_value" in text
    output_of(tool("promtool"), "check", "metrics", input=text.encode())
    output_of(tool("promtool"), "check", "rules", ALERTS)


def test_the_manual_and_the_alerts_name_the_metrics_that_exist(daemon):
    served = set(re.findall(r"^# TYPE (hitd_\w+)", fetch(metrics_port(daemon))[1], re.MULTILINE))

    def named_in(text):
        names = re.findall(r"\bhitd_\w+", text)
        return {re.sub("_(bucket|sum|count)$", "", name) for name in names}
    manual = (SOURCE / "docs/metrics.md").read_text()
    assert named_in(manual) - daemon.info().keys() == served
    assert named_in(ALERTS.read_text()) <= served


def test_prometheus_scrapes_every_key(daemon, scratch):
    with prometheus_scraping(metrics_port(daemon), scratch) as query:
        assert wait_until(lambda: query("up"))[0][1] == 1
        totals = {key_of_label(labels["key"]): value for labels, value in query("hitd_key_value")}
        assert totals == {key: n for n, key in enumerate(AWKWARD_KEYS, 1)}
        assert query("histogram_quantile(0.5, hitd_sync_duration_seconds_bucket)")[0][1] > 0
        daemon.call("INCR", "later")
        wait_until(lambda: query("hitd_increments_total")[0][1] == len(AWKWARD_KEYS) + 1)
