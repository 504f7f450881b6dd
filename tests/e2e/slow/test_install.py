"""What `cmake --install` puts in place agrees with the programs."""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE_S, clean_environment, run
from installing import BUILD, PROGRAMS
from probes import output_of
from scraping import METRICS, scrape
from stores import admin


def install(prefix):
    output_of("cmake", "--install", BUILD, "--component", "programs", "--prefix", prefix)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    install(folder)
    return folder


def help_of(*words):
    return run(*words, "--help").stdout


def flags_in(help_text):
    return re.findall(r"^ {2,10}(?:-\w, *)?(--[\w-]+)", help_text, re.MULTILINE)


def subcommands_of(name):
    block = re.search(r"^Subcommands:\n(.*?)(\n\n|\Z)", help_of(name), re.S | re.M | re.I)
    return re.findall(r"^  (\S+)", block[1], re.MULTILINE) if block else []


def commands_of(name):
    return [[name]] + [[name, subcommand] for subcommand in subcommands_of(name)]


def test_every_program_is_installed(prefix):
    assert sorted(path.name for path in (prefix / "bin").iterdir()) == PROGRAMS


def test_installing_again_keeps_the_settings(prefix, scratch):
    install(scratch)
    config = scratch / "etc/hitd/hitd.conf"
    assert config.read_text() == (prefix / "etc/hitd/hitd.conf").read_text()
    config.write_text("memory = 2GiB\n")
    install(scratch)
    assert config.read_text() == "memory = 2GiB\n"
    service = (scratch / "lib/systemd/system/hitd.service").read_text()
    assert f"ExecStart={scratch}/bin/hitd --config {config}\n" in service


def test_the_config_file_shows_every_setting_with_its_default(prefix, make_daemon, scratch):
    installed = (prefix / "etc/hitd/hitd.conf").read_text()
    shown = dict(re.findall(r"^#?([a-z-]+) = (.*)", installed, re.MULTILINE))
    flags = set(flags_in(help_of("hitd"))) - {"--help", "--version", "--config"}
    assert {f"--{name}" for name in shown} == flags
    defaults = dict(re.findall(r"--([a-z-]+) [A-Z]+(?:=| \[)([^/\s\]]+)", help_of("hitd")))
    assert defaults and defaults.items() <= shown.items()

    shown |= {"memcached-socket": scratch / "memcached.sock", "metrics": 0, "socket-group": '""'}
    config = scratch / "all.conf"
    config.write_text("".join(f"{name} = {value}\n" for name, value in shown.items()))
    assert 'hitd_prefix_capped{prefix="api:"}' in scrape(make_daemon("--config", config).start())


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_man_page_has_every_command_and_flag(prefix, name):
    source = gzip.decompress((prefix / f"share/man/man1/{name}.1.gz").read_bytes())
    shown = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=500n"], check=True,
                           input=source, capture_output=True, timeout=PATIENCE_S)
    page = shown.stdout.decode()
    assert shown.stderr == b"" and f"{Path.home()}/" not in page and "/HOME" not in page
    for command in commands_of(name):
        assert " ".join(command) + " [OPTIONS]" in page
        for flag in flags_in(help_of(*command)):
            assert re.search(rf"^ +(-\w, )?{flag}\b", page, re.MULTILINE), flag


def test_the_man_page_keeps_each_description_with_its_flag(prefix):
    page = gzip.decompress((prefix / "share/man/man1/hitd.1.gz").read_bytes()).decode()
    for head, body in [(r"every\fR \fIDURATION\fR", "How often"), (r"dir\fR \fIDIR\fR", "Where")]:
        assert f"{head}\n{body}" in page
    assert r"Default: \(ti/.local/share/hitd." in page


def bash_offers(prefix, *words):
    script = """source "$0"; compopt() { echo "$2"; }
                COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                read -r _ _ function _ < <(complete -p "$1")
                "$function" "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    completion = prefix / "share/bash-completion/completions" / words[0]
    return output_of("bash", "-c", script, completion, *words).decode().split()


@pytest.mark.parametrize("name", PROGRAMS)
def test_bash_completes_every_command_and_flag(prefix, name):
    assert bash_offers(prefix, name, "") == subcommands_of(name)
    for command in commands_of(name):
        assert bash_offers(prefix, *command, "--") == flags_in(help_of(*command))


def test_bash_offers_values_only_where_they_fit(prefix):
    assert bash_offers(prefix, "hitd", "--data-dir", "") == ["dirnames"]
    assert bash_offers(prefix, "hit", "--db", "2", "get", "--socket", "") == ["default"]
    assert bash_offers(prefix, "hit", "--db", "") == []
    assert bash_offers(prefix, "hit-admin", "backup", "") == ["dirnames"]
    assert bash_offers(prefix, "hit-bench", "run", "--distribution", "z") == ["zipf"]


# Types each line into a real zsh, presses Tab, and prints what the line has become.
ZSH_TYPIST = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -uD"
zpty -w shell 'show() { print -r "<""<$BUFFER>"">"; BUFFER=; }; zle -N show; bindkey "^T" show'
zpty -w shell 'print RE""ADY'
zpty -r shell seen '*READY*'
for line in ${@:2}; do
  zpty -w -n shell "$line"$'\t\C-t'
  zpty -r shell seen '*>>*'
  print -r -- ${${seen##*<<}%%>>*}
done
"""


def test_zsh_completes_every_command(prefix):
    lines = [" ".join(command) for name in PROGRAMS for command in commands_of(name)]
    typed = {f"{line} --hel": f"{line} --help" for line in lines}
    typed |= {"hit stat": "hit status", "hit set k v --if-a": "hit set k v --if-absent",
              "hitd --data-dir /us": "hitd --data-dir /usr/",
              "hit-bench run --distribution z": "hit-bench run --distribution zipf"}
    seen = output_of("zsh", "-fc", ZSH_TYPIST, "-", prefix / "share/zsh/site-functions", *typed,
                     env=clean_environment(TERM="xterm"))
    assert [line.strip() for line in seen.decode().splitlines()] == list(typed.values())


def system_calls_in(group):
    names = re.findall(r"^ +([@\w-]+)$",
                       output_of("systemd-analyze", "syscall-filter", group).decode(), re.M)
    return {call for name in names for call in (system_calls_in(name) if "@" in name else [name])}


def test_the_services_filter_allows_every_call_that_is_made(prefix, make_daemon, scratch):
    [group] = re.findall(r"^SystemCallFilter=(.*)",
                         (prefix / "lib/systemd/system/hitd.service").read_text(), re.M)
    strace = [shutil.which("strace"), "-DfA", "-qq", "-o", scratch / "calls"]
    daemon = make_daemon(*METRICS, "--metrics-prefix", "k", prefix=strace).start()
    daemon.call("INCR", "k")
    scrape(daemon)
    admin("backup", daemon.data_dir, scratch / "copy")
    daemon.call("INCR", "k")
    daemon.kill()
    assert run("hit-compact", "--data-dir", daemon.data_dir, prefix=strace).returncode == 0
    daemon.start().stop()
    made = set(re.findall(r"^\d+ +(\w+)\(", (scratch / "calls").read_text(), re.MULTILINE))
    assert "fdatasync" in made and made - system_calls_in(group) == set()
