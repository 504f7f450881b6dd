import re
from pathlib import Path

import pytest

from harness import run
from workloads import kill_at_random


@pytest.mark.parametrize("sync", ["always", "100ms"])
def test_killed_a_hundred_times(start_daemon, sync):
    kill_at_random(start_daemon("--sync", sync, "--compact-every", "15ms"), seed=2, kills=100)


@pytest.mark.parametrize("memory_mib", [64, 128])
def test_memory_bounds_the_whole_process(start_daemon, memory_mib):
    daemon = start_daemon("--memory", f"{memory_mib}MiB")
    result = run("hit-bench", "run", "--socket", daemon.socket, "--keys", "3M", "--pipeline", 64,
                 "--distribution", "once")
    assert result.returncode == 0, result.stderr
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    assert int(daemon.info()["keys_gone_cold"]) > 1_000_000
    assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) <= memory_mib * 1024 * 1.25
