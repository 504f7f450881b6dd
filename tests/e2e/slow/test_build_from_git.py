"""What a new user does with the repository's URL: clone, build, install, count."""

import re
import shutil

from installing import BUILD, SOURCE, private_mounts, wait_for
from probes import output_of

# The clone takes the checkout's place. That hides every file which is not committed, and with the
# same paths and flags ccache has the objects already.
IN_PLACE = 'mount --bind "$1" "$2"; mkdir -p "$3"; mount -t tmpfs tmpfs "$3"'
SAME_OBJECTS = "BUILD_TYPE|CXX_COMPILER|CXX_FLAGS|COMPILE_WARNING_AS_ERROR"


def test_a_fresh_clone_builds_installs_and_counts(scratch):
    assert shutil.which("ccache"), "ccache is missing; run `tools/dev install ccache`"
    output_of("git", "clone", "--quiet", SOURCE.as_uri(), scratch / "clone")
    settings = re.findall(rf"^CMAKE_(?:{SAME_OBJECTS}):.*", (BUILD / "CMakeCache.txt").read_text(),
                          re.MULTILINE)
    flags = " ".join(f"'-D{setting}'" for setting in settings)
    with private_mounts(IN_PLACE, scratch / "clone", SOURCE, BUILD) as shell:
        shell(f"""cmake -S '{SOURCE}' -B '{BUILD}' -G Ninja -DBUILD_TESTING=OFF {flags} \\
                    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
                  cmake --build '{BUILD}' --parallel "$(nproc)"
                  cmake --install '{BUILD}' --prefix {scratch}/prefix""", timeout=850)

    hidden = 'mount -t tmpfs tmpfs "$1"; mount -t tmpfs tmpfs /run'
    path = f"{scratch}/prefix/bin:/usr/bin"
    with private_mounts(hidden, SOURCE, HOME=scratch, PATH=path) as shell:
        start = f"hitd >~/log 2>&1 & {wait_for('hit status >/dev/null 2>&1')}\n"
        assert shell(start + "hit add visits 5; kill -9 $!; wait; hit-compact") == "5\n"
        assert shell(start + "hit add visits") == "6\n"
