import json
import subprocess
from pathlib import Path

import pytest
import redis

from harness import PATIENCE_S, encode


def output_of(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, check=True,
                          timeout=PATIENCE_S, **options).stdout


def test_phpredis(daemon):
    script = Path(__file__).parent / "php" / "count_with_phpredis.php"
    assert json.loads(output_of("php", script, daemon.socket)) == [
        1, [11, 10], 11, [21, 20], True, ["120", "1", False], False]


def test_redis_py(daemon):
    with redis.Redis(unix_socket_path=str(daemon.socket), client_name="api") as client:
        assert client.incr("a") == 1
        assert client.pipeline(transaction=False).incr("a", 9).decr("b").execute() == [10, -1]
        assert client.mget("a", "b", "never") == [b"10", b"-1", None]
        assert client.info()["db0"]["keys"] == 2
        assert client.config_get("appendfsync") == {"appendfsync": "always"}
        assert client.command()["incr"]["arity"] == 2
        with pytest.raises(redis.ResponseError, match="overflow"):
            client.incr("a", 2**63 - 1)


def test_redis_cli_pipe(daemon):
    commands = b"INCR a\r\n" * 50_000 + encode("INCRBY", "a", 2) * 50_000
    said = output_of("redis-cli", "-s", daemon.socket, "--pipe", input=commands)
    assert b"errors: 0, replies: 100000" in said
    assert output_of("redis-cli", "-3", "-s", daemon.socket, "GET", "a") == b"150000\n"
