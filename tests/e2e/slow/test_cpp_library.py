"""The C++ library as other projects take it, with the program and the recipes from its manual."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import clean_environment

ROOT = Path(__file__).resolve().parents[3]
MANUAL = (ROOT / "docs" / "cpp-client.md").read_text()
BUILD_PATIENCE_S = 600
# Unoptimized, since compiling takes nearly all the time.
QUICK = ["-G", "Ninja", "-DCMAKE_CXX_FLAGS=-O0"]
PROJECT = """cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES CXX)
add_executable(game game.cc)
"""


def example(language, containing):
    blocks = re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)
    return next(block for block in blocks if containing in block)


def shell(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False,
                            timeout=BUILD_PATIENCE_S, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def make_project(folder, recipe=""):
    (folder / "game.cc").write_text(example("cpp", "int main"))
    (folder / "CMakeLists.txt").write_text(PROJECT + recipe)


def build(folder, *flags):
    shell("cmake", "-S", folder, "-B", folder / "build", *QUICK, *flags)
    shell("cmake", "--build", folder / "build", "--parallel", os.cpu_count())
    return folder / "build"


def check_counts(game, daemon):
    assert shell(game, env=clean_environment(HITD_SOCKET=daemon.socket)) == "1000\n"
    assert daemon.call("GET", "shots") == b"1000"
    assert not re.search("rocksdb|libuv|libfmt", shell("ldd", game))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The library of the build under test, installed and then moved."""
    folder = tmp_path_factory.mktemp("installed")
    built = Path(os.environ["HITD_BIN_DIR"]).resolve().parent
    shell("cmake", "--install", built, "--component", "library", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository, without the folders that the library must not need."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copy(ROOT / "CMakeLists.txt", folder)
    shutil.copytree(ROOT / "client", folder / "client")
    shell("git", "init", "--initial-branch=main", cwd=folder)
    shell("git", "add", ".", cwd=folder)
    shell("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Test",
          cwd=folder)
    return folder


def test_find_package(prefix, tmp_path, daemon):
    make_project(tmp_path, example("cmake", "find_package"))
    check_counts(build(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}") / "game", daemon)


def test_pkg_config(prefix, tmp_path, daemon):
    make_project(tmp_path)
    [found] = prefix.rglob("hitd.pc")
    environment = clean_environment(PKG_CONFIG_PATH=found.parent)
    shell("sh", "-c", example("sh", "pkg-config --cflags"), cwd=tmp_path, env=environment)
    check_counts(tmp_path / "a.out", daemon)

    flags = shlex.split(shell("pkg-config", "--libs", "hitd", env=environment))
    shell("c++", "-shared", "-o", tmp_path / "plugin.so", "-Wl,--no-undefined",
          "-Wl,--whole-archive", *prefix.rglob("libhitd_client.a"), "-Wl,--no-whole-archive",
          *flags)


def test_fetch_content(repository, tmp_path, daemon):
    make_project(tmp_path, "enable_testing()\n" + example("cmake", "FetchContent"))
    built = build(tmp_path, f"-DHITD_URL={repository.as_uri()}",
                  "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON",
                  "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON")
    check_counts(built / "game", daemon)

    commands = json.loads((built / "compile_commands.json").read_text())
    [own] = [each["command"] for each in commands if each["file"].endswith("game.cc")]
    assert not re.search(r"-Wall|-Wextra|-Wshadow|-O[1-3]|-DHITD|-DNDEBUG|-fPIC|hiredis", own)
    cache = (built / "CMakeCache.txt").read_text()
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache and "BUILD_TESTING" not in cache
    assert "Total Tests: 0" in shell("ctest", "--test-dir", built, "-N")
    shell("cmake", "--install", built, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_the_library_configures_alone(repository, tmp_path):
    shell("cmake", "-S", repository, "-B", tmp_path, *QUICK, "-DHITD_PROGRAMS=OFF")
    targets = shell("cmake", "--build", tmp_path, "--target", "help")
    assert "hitd_client" in targets and "install" in targets and "hitd_cli:" not in targets
