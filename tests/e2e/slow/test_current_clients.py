"""Clients that are newer than Debian's. Each is fetched into the test's own folder."""

import json
import shutil
from pathlib import Path

import pytest

from probes import output_of

HERE = Path(__file__).parent
FETCH_PATIENCE_S = 400


def check_work(daemon, *command):
    assert json.loads(output_of(*command, daemon.socket)) == {
        "claims": ["OK", None], "pipeline": [1, 10, "a"], "transaction": [11, 1],
        "limit": [1, 2, 0], "aborted": True, "scanned": 95}
    assert daemon.info()["db1"].startswith("keys=98,expires=3,")


@pytest.fixture(scope="module")
def node_folder(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("there is no npm")
    folder = shutil.copytree(HERE / "node", tmp_path_factory.mktemp("clients") / "node")
    output_of("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder,
              timeout=FETCH_PATIENCE_S)
    return folder


@pytest.mark.parametrize("name", ["node_redis", "ioredis"])
def test_node(daemon, node_folder, name):
    check_work(daemon, "node", node_folder / f"work_with_{name}.mjs")


@pytest.mark.skipif(not shutil.which("micromamba"), reason="there is no micromamba")
def test_redis_py_with_protocol_3(daemon, scratch):
    prefix = scratch / "python"
    output_of("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels",
              "--channel", "conda-forge", "redis-py=7.4", timeout=FETCH_PATIENCE_S)
    check_work(daemon, prefix / "bin" / "python", "-I", HERE / "work_with_redis_py.py")
