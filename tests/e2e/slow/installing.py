"""Private views of the machine to install into, and the job that an installed hitd must do."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import PATIENCE_S, clean_environment, program
from probes import output_of

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(program("hitd")).parents[1]
PROGRAMS = sorted({path.name for path in BUILD.glob("bin/hit*")} - {"hit-bench-counter"})


@contextmanager
def private_mounts(script, *arguments, **variables):
    """Gives a function that runs a shell command where `script` has mounted, and nowhere else.

    What the commands leave running ends with the namespace.
    """
    if os.geteuid() != 0:
        pytest.skip("only root can install a package and run it as another user")
    with subprocess.Popen(["unshare", "--mount", "--net", "--pid", "--fork", "--mount-proc",
                           "bash", "-ec", script + "\necho mounted; read -r _", "-", *arguments],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        spaces = Path(f"/proc/{holder.pid}/ns")

        def shell(command, timeout=PATIENCE_S):
            return output_of("nsenter", f"--mount={spaces}/mnt", f"--net={spaces}/net",
                             f"--pid={spaces}/pid_for_children", "bash", "-ec", command,
                             env=clean_environment(**variables), timeout=timeout).decode()
        yield shell


def wait_for(condition):
    """As a shell command."""
    return f"until {condition}; do sleep 0.05; done"
