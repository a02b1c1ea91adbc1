"""A forked command must be as much a process of its own as a freshly started one."""

import os
import signal

import psutil
import pytest

from tests.rigs.git_server import anything

REPORT = (
    'echo "$PWD"; env | grep -v "^PUBLISH_LEASE_\\(ID\\|HELD\\|RUN\\)" | sort; ls /proc/self/fd'
)


def test_a_forked_command_hands_down_what_a_fresh_one_does(cli):
    cli.with_env(ONLY_FOR_THE_FIRST="1")("status").expect("ok")
    report = f"{REPORT}; grep '^Sig[IB]' /proc/self/status"
    forked, fresh = (
        each("run", "--", "sh", "-c", report, target="gh-pages", json=False).stdout.splitlines()
        for each in (cli, cli.fresh())
    )
    assert forked[0] == str(cli.cwd)
    assert forked[:-1] == fresh[:-1]  # the last line names the lease


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_command_leads_its_own_session_and_takes_its_own_signals(cli, server, number, status):
    hold = server.hold(anything)
    running = cli.start("status")
    hold.wait()
    assert os.getsid(running.process.pid) == running.process.pid
    assert not running.ended
    running.signal(number)
    assert running.wait().status == status


def test_a_variable_that_python_reads_as_it_starts_gets_a_fresh_interpreter(cli, server):
    hold = server.hold(anything)
    running = cli.with_env(TZ="Asia/Tokyo").start("status")
    hold.wait()
    assert psutil.Process(running.process.pid).ppid() == os.getpid()
