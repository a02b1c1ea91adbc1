"""Windows and macOS, as far as Linux can stand in: their rules, with a made-up process table."""

import ctypes
import ntpath
import os
import signal
import socket
import subprocess
import sys
import unicodedata
from dataclasses import dataclass, replace
from types import SimpleNamespace

import psutil
import pytest

from publish_lease import clock
from publish_lease.git.objects import BLOB, EXECUTABLE, FILE, SYMLINK, object_id
from publish_lease.model.owner import Process
from publish_lease.model.status import Invalid
from publish_lease.outside import build, checkout, machine, names, processes, sources
from publish_lease.outside.programs import program_line, shell_line
from publish_lease.outside.workspace import Workspace
from tests.rigs.sites import TinySite

COMPOSED = "café"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)


@pytest.fixture
def pretend(monkeypatch):
    """Only our own modules are told, since the standard library would believe it too."""

    def pretend(platform):
        for module in (build, checkout, clock, machine, names, processes):
            monkeypatch.setattr(module, "sys", SimpleNamespace(platform=platform), raising=False)
        if platform == "win32":
            monkeypatch.setattr(names, "os", SimpleNamespace(path=ntpath, sep="\\"))

    return pretend


@dataclass(frozen=True)
class Listed:
    pid: int
    ppid: int
    started: int

    def as_dict(self, _):
        return {"ppid": self.ppid, "status": psutil.STATUS_RUNNING}

    def create_time(self):
        return self.started

    def environ(self):
        return {}


def test_on_windows_the_orphan_of_an_earlier_process_with_the_same_id_is_a_stranger(
    pretend, monkeypatch
):
    ours = [Listed(20, ppid=10, started=101), Listed(30, ppid=20, started=102)]
    strangers = [
        Listed(40, ppid=10, started=5),
        Listed(50, ppid=20, started=6),
        Listed(60, 40, 200),
    ]
    table = {process.pid: process for process in (Listed(10, 1, 100), *ours, *strangers)}
    monkeypatch.setattr(psutil, "pids", lambda: list(table))
    monkeypatch.setattr(psutil, "Process", table.get)
    pretend("win32")

    assert processes.living(Process(pid=10, group=1), parent=10) == ours


@pytest.mark.parametrize(
    ("path", "seen"),
    [
        ("content\\posts\\a.md", "content/posts/a.md"),
        ("c:\\Blog\\public", "public"),
        ("D:\\build\\public", "../D:/build/public"),
        ("\\\\server\\share\\public", "..///server/share/public"),
    ],
)
def test_on_windows_another_drive_is_outside_the_checkout(pretend, path, seen):
    pretend("win32")
    assert names.relative(path, "C:\\blog") == seen


@pytest.fixture
def windows_path(tmp_path):
    """A PATH with WSL's bash first, and with Git's own beside git. It is this machine's bash."""
    for folder, name in [("System32", "bash.exe"), ("Git/cmd", "git.exe"), ("Git/bin", "bash.exe")]:
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / name).symlink_to("/bin/bash" if folder == "Git/bin" else "/bin/false")
    return {"PATH": f"{tmp_path}/System32:{tmp_path}/Git/cmd"}


def test_on_windows_gits_bash_starts_a_script_with_its_arguments(windows_path, tmp_path):
    (script := tmp_path / "deploy it.sh").write_text('#!/bin/sh\nprintf "%s|" "$@"\n')
    script.chmod(0o755)

    line = program_line([str(script), "two words", "$HOME"], windows_path, "win32")

    assert subprocess.check_output(line) == b"two words|$HOME|"
    with pytest.raises(Invalid, match="Install Git for Windows"):
        program_line([str(script)], {"PATH": f"{tmp_path}/System32"}, "win32")


def test_on_windows_a_deploy_command_gets_gits_bash_or_else_cmd(windows_path, tmp_path):
    assert shell_line("a", windows_path, "win32")[0] == f"{tmp_path}/Git/bin/bash.exe"
    assert (
        shell_line('a "b"\r\nc\n', {"PATH": "/none"}, "win32") == '"cmd.exe" /d /s /c "a "b" && c"'
    )


def test_ctrl_break_cancels_and_releases(cli, repository):
    code = (
        "import signal; signal.SIGBREAK = signal.SIGUSR1;"
        " from publish_lease.__main__ import cli; cli()"
    )
    windows = replace(cli, program=(sys.executable, "-c", code))

    answer = windows("run", "--", "sh", "-c", "kill -USR1 $PPID; sleep 60", target="gh-pages")

    assert (answer["result"], answer.status) == ("cancelled", 128 + signal.SIGUSR1)
    assert repository.holder() is None


def test_on_windows_a_long_wait_gives_signals_their_turn(pretend):
    assert list(clock.pauses(0.625)) == [0.625]
    pretend("win32")
    assert list(clock.pauses(0.625)) == [0.25, 0.25, 0.125]


def files_of(site, folder="."):
    return Workspace(None, print, str(site.root)).build(folder).files


def test_on_windows_a_file_keeps_the_mode_that_git_has_for_it(pretend, tmp_path):
    site = TinySite(tmp_path / "blog")
    site.write("tool.cgi", "one")
    (site.root / "tool.cgi").chmod(0o755)
    (site.root / "latest").symlink_to("posts/welcome.md")
    site.commit()
    (site.root / "latest").unlink()
    site.write("latest", "posts/welcome.md")  # as git writes a link there
    site.write("tool.cgi", "two")
    (site.root / "tool.cgi").chmod(0o644)
    pretend("win32")

    built = Workspace(None, print, str(site.root)).build(".")

    assert built.files["tool.cgi"] == (EXECUTABLE, object_id(BLOB, b"two"))
    assert built.files["latest"] == (SYMLINK, object_id(BLOB, b"posts/welcome.md"))
    assert built.files["layout.html"][0] == FILE
    assert list(built.outgoing(["latest"])) == [built.files["latest"][1]]


def test_on_windows_a_links_target_is_published_with_slashes(pretend, tmp_path, monkeypatch):
    site = TinySite(tmp_path / "blog")
    (site.build() / "latest").symlink_to("posts/welcome")
    on_linux, readlink = files_of(site, "public"), os.readlink
    backslashed = vars(os) | {"readlink": lambda path: readlink(path).replace("/", "\\")}
    monkeypatch.setattr(build, "os", SimpleNamespace(**backslashed))
    pretend("win32")

    assert files_of(site, "public") == on_linux


def test_on_windows_an_edit_that_keeps_size_and_time_is_seen(pretend, tmp_path):
    site = TinySite(tmp_path / "blog")
    site.write("page.html", "fifty")
    os.utime(page := site.root / "page.html", (1000, 1000))
    site.commit()
    os.utime(site.root / ".git/index", (2**32 - 2,) * 2)
    status = page.stat()  # which Windows would give again, since its st_ctime never changes
    site.write("page.html", "sixty")
    pretend("win32")

    assert checkout.Checkout(str(site.root)).unchanged_blob("page.html", status) is None


@pytest.mark.parametrize(("platform", "name"), [("darwin", COMPOSED), ("linux", DECOMPOSED)])
def test_only_on_macos_names_from_the_disk_are_composed(pretend, tmp_path, platform, name):
    site = TinySite(tmp_path / "blog")
    site.write(f"public/{DECOMPOSED}/{DECOMPOSED}.html", "a page")
    site.write(f"posts/{DECOMPOSED}.md", "a post")
    pretend(platform)

    built = Workspace(None, print, str(site.root)).build("public")

    assert list(built.files) == [f"{name}/{name}.html"]
    assert built.read(f"{name}/{name}.html", 100) == b"a page"
    assert f"posts/{name}.md" in sources.find_posts(str(site.root), ["posts/*.md"])
    assert f"posts/{name}.md" in sources.loose_files(str(site.root), ".")


def test_two_macs_with_one_host_name_prove_nothing_about_each_other(pretend, monkeypatch):
    def become_mac(uuid):
        def gethostuuid(buffer, _):
            buffer.raw = uuid or bytes(16)
            return 0 if uuid else -1

        monkeypatch.setattr(ctypes, "CDLL", lambda _: SimpleNamespace(gethostuuid=gethostuuid))
        return machine.machine_id()

    ended = subprocess.Popen(["true"])
    ended.wait()
    dead = Process(pid=ended.pid, group=ended.pid)
    monkeypatch.setattr(socket, "gethostname", lambda: "MacBook-Pro.local")
    pretend("darwin")

    other, this = become_mac(b"a" * 16), become_mac(b"b" * 16)

    assert machine.is_gone(this, dead).proven_by == "process"
    assert machine.is_gone(other, dead).proven_by is None
    assert machine.is_gone(become_mac(None), dead).proven_by is None
