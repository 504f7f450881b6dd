"""The .deb, really installed, upgraded and purged, on overlays that leave the machine as it was."""

import re

import pytest

from installing import BUILD, PROGRAMS, SOURCE, private_mounts, wait_for
from probes import output_of

# The checkout is hidden last, in case it lies below one of the others.
OVERLAYS = """
mount -t tmpfs tmpfs "$1"
for top in etc usr var; do
  mkdir "$1/$top" "$1/$top.work"
  mount -t overlay overlay -o "lowerdir=/$top,upperdir=$1/$top,workdir=$1/$top.work" "/$top"
done
mount -t tmpfs -o mode=755 tmpfs /run
mount -t tmpfs tmpfs "$2"
"""

# What systemd would do with the installed units.
START = f"""
setting() {{ sed -n "s/^$1=//p" "/usr/lib/systemd/system/$2"; }}
socket=$(setting ListenStream hitd.socket)
rm -f "$socket"
systemd-socket-activate -l "$socket" setpriv --clear-groups --no-new-privs \\
  --reuid "$(setting User hitd.service)" --regid "$(setting Group hitd.service)" \\
  $(setting ExecStart hitd.service) >/run/hitd.log 2>&1 &
echo $! >/run/hitd.pid
{wait_for('grep -qs Listening /run/hitd.log')}
chown "$(setting SocketUser hitd.socket):$(setting SocketGroup hitd.socket)" "$socket"
chmod "$(setting SocketMode hitd.socket)" "$socket"
"""
STOP = f"kill $(cat /run/hitd.pid); {wait_for('grep -q stopped /run/hitd.log')}; rm /run/hitd.log"


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, timeout=600)
    [path] = folder.glob("hitd_*.deb")
    return path


@pytest.fixture
def machine(package, scratch):
    with private_mounts(OVERLAYS, scratch, SOURCE, HOME=scratch,
                        PATH="/usr/local/sbin:/usr/sbin:/usr/bin") as shell:
        shell(f"dpkg --no-triggers --install {package}")
        yield shell


def test_it_depends_on_every_library_that_it_loads(package, machine):
    depends = set(re.split(r"[ ,]+", machine(f"dpkg-deb --field {package} Depends").strip()))
    headers = machine("cd /usr/bin; readelf --dynamic " + " ".join(PROGRAMS))
    needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", headers))
    assert any("rocksdb" in library for library in needed) and "PATH)" not in headers
    found = machine("dpkg --search " + " ".join(f"'*-linux-*/{library}'" for library in needed))
    for owner in set(re.findall(r"^[^:]+", found, re.MULTILINE)):
        names = machine(f"dpkg-query --show --showformat '${{Package}} ${{Provides}}' {owner}")
        assert depends & set(re.findall(r"lib[^ ,]+", names)), owner


def test_the_units_are_valid_and_only_the_daemon_is_enabled(machine):
    units = machine("dpkg --listfiles hitd | grep systemd/system/").split()
    assert machine(f"systemd-analyze verify {' '.join(units)} 2>&1") == ""
    enabled = machine("cd /etc/systemd/system; ls -d */hit*").split()
    assert enabled == ["multi-user.target.wants/hitd.service", "sockets.target.wants/hitd.socket"]
    machine("systemd-analyze security --offline=true --threshold=20 "
            "/usr/lib/systemd/system/{hitd,hit-compact}.service")
    assert machine("zsh -fc 'autoload compinit; compinit -D; echo $_comps[hit]'") == "_hit\n"


def test_it_counts_for_its_group_and_its_tools_work_beside_it(machine):
    machine(START + "useradd --groups hitd web; useradd stranger")
    assert machine("runuser -u web hit add visits 2") == "2\n"
    assert "Permission denied" in machine("! runuser -u stranger hit get visits 2>&1")
    machine("""runuser -u web -- php -r 'require "Hitd/autoload.php";
               exit((new Hitd\\Client("/run/hitd/hitd.sock"))->hit("visits") ? 0 : 1);'""")
    machine(wait_for('[ "$(hit get visits)" = 3 ]'))

    cron_line = machine("tail -1 /usr/share/doc/hitd/examples/hit-compact.cron")
    machine("runuser -u {} -- {}".format(*cron_line.split(maxsplit=6)[5:]))
    assert "compactions\t1\n" in machine("hit status")
    machine("hit-admin backup --data-dir /var/lib/hitd /var/backups/hitd; "
            "hit-admin verify --data-dir /var/backups/hitd")
    assert machine("find /var/lib/hitd ! -user hitd -o -maxdepth 0 ! -perm 700") == ""


def test_an_upgrade_keeps_the_settings_and_the_socket(package, machine):
    machine("""echo 'memory = 256MiB' >>/etc/hitd/hitd.conf
               mkdir -p /run/systemd/system
               printf '#!/bin/sh\\necho "$@" >>/run/asked\\n' >/usr/local/sbin/deb-systemd-invoke
               chmod +x /usr/local/sbin/deb-systemd-invoke""")
    machine(f"dpkg --no-triggers --install {package}")
    asked = machine("cat /run/asked").splitlines()
    assert "restart hitd.service" in asked
    assert [line for line in asked if ".socket" in line] == ["start hitd.socket"]
    assert f"maxmemory\t{256 << 20}\n" in machine(START + "hit status")


def test_a_program_links_against_the_development_package(package, machine):
    machine(f"""dpkg --no-triggers --install {package.parent}/libhitd-dev_*.deb; cd
        echo '#include <hitd/client.h>
              int main() {{ return !hitd::Client::Connect({{}})->Add("visits", 4).ok(); }}' >a.cc
        c++ -std=c++20 a.cc $(pkg-config --cflags --libs hitd)""", timeout=300)
    assert machine(START + "~/a.out; hit get visits") == "4\n"


def test_a_purge_keeps_the_data(package, machine):
    machine(START + "hit add visits 7; " + STOP)
    machine("cd /usr/lib/systemd/system; systemctl enable $(grep -lF '[Install]' hit*) 2>&1")
    machine("dpkg --no-triggers --remove hitd; test ! -e /usr/bin/hitd -a -e /etc/hitd/hitd.conf")
    assert "kept in /var/lib/hitd" in machine("dpkg --no-triggers --purge hitd")
    assert machine("find /etc -name 'hitd*' -o -name 'hit-*'") == ""
    machine(f"dpkg --no-triggers --install {package}")
    assert machine(START + "hit get visits") == "7\n"
