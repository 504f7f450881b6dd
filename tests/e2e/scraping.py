"""Reads a daemon's metrics as Prometheus would."""

import http.client
import re

from harness import PATIENCE_S

METRICS = ("--metrics", "0")


def metrics_port(daemon):
    return int(daemon.info()["metrics_address"].rsplit(":", 1)[1])


def fetch(port, path="/metrics"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)
    try:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def scrape(daemon):
    """Each series, as it is written, with its value."""
    status, text = fetch(metrics_port(daemon))
    assert status == 200
    lines = [line.rsplit(" ", 1) for line in text.split("\n") if line and line[0] != "#"]
    series = {name: float(value) for name, value in lines}
    assert len(series) == len(lines), "a series appears twice"
    return series


def key_of_label(label):
    def unescape(match):
        return b"\\" if match[1] is None else bytes.fromhex(match[1].decode())
    return re.sub(rb"\\(?:\\|x(..))", unescape, label.encode())


def key_values(series):
    labels = {re.fullmatch(r'hitd_key_value\{key="(.*)"\}', name)[1]: value
              for name, value in series.items() if name.startswith("hitd_key_value")}
    return {key_of_label(re.sub(r"\\(.)", r"\1", label)): value for label, value in labels.items()}


AWKWARD_KEYS = [b"k:" + tail for tail in (
    b"", b"plain", "café 日本".encode(), b'say "hi"', b"a\nb", b"a\\nb", b"a\\x0ab", b"\xff",
    b"\\xff", b"\xfe", b"\0", b"\xc0\x80", b"\xed\xa0\x80", b"\xe2\x82", b'"} 1\nforged{a="',
    b"\\")]
