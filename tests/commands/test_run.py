"""`run` holds the lease for as long as its command lives, and no longer."""

import os
import signal
import sys
from dataclasses import replace

import psutil
import pytest

from tests.rigs.cli import until
from tests.rigs.git_server import is_push
from tests.rigs.leases import HOUR, TARGET, acquire, outcomes, revoke, try_acquire


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def with_sighup(cli, handling):
    """A suite that was started under nohup would hand an ignored SIGHUP down."""
    code = (
        f"import signal; signal.signal(signal.SIGHUP, signal.{handling});"
        " from publish_lease.__main__ import cli; cli()"
    )
    return replace(cli, program=(sys.executable, "-c", code))


@pytest.fixture
def start_deploy(cli):
    """Start `run` on a shell with a child of its own. Gives the run and that child's pid."""
    sleepers = []

    def start(prelude="", through="", end="wait", cli=cli, **options):
        note = cli.cwd / "pid"
        script = f"{prelude}\n{through} sh -c 'echo $$ > new && mv new pid; exec sleep 600' & {end}"
        run = cli.start("run", "--", "sh", "-c", script, target=TARGET, **options)
        until(note.exists, "the command to start")
        sleepers.append(psutil.Process(int(note.read_text())))
        return run, sleepers[-1].pid

    yield start
    for sleeper in sleepers:
        if sleeper.is_running():
            sleeper.kill()


@pytest.mark.parametrize(
    ("script", "status", "outcome"),
    [("true", 0, "success"), ("exit 42", 42, "failure"), ("kill -KILL $$", 137, "failure")],
)
def test_the_commands_status_is_passed_on_and_recorded(cli, repository, script, status, outcome):
    answer = cli("run", "--", "sh", "-c", script, target=TARGET)

    assert answer.status == status
    assert repository.holder() is None
    assert outcomes(repository) == [outcome]


def test_the_command_gets_its_arguments_and_its_output_untouched(cli):
    words = ("printf", "%s|", "two words", "--target", "$HOME")

    answer = cli("run", "--", *words, target=TARGET, json=False)

    assert answer.stdout == "two words|--target|$HOME|"


def test_the_command_can_use_the_lease_without_naming_it(cli, repository):
    person = cli.with_env(PUBLISH_LEASE_REMOTE=None)
    renew = (sys.executable, "-m", "publish_lease", "renew")

    answer = person("run", "--", *renew, target=TARGET, remote=repository.url)

    assert answer.status == 0, answer


def test_the_command_does_not_start_without_the_lease(cli):
    acquire(cli)

    cli("run", "--", "touch", "started", target=TARGET, wait=0).expect("busy")

    assert not (cli.cwd / "started").exists()


def test_a_command_that_cannot_start_leaves_the_target_free(cli, repository):
    answer = cli("run", "--", "./no-such-script", target=TARGET)

    assert answer.status in (2, 127), answer
    assert "no-such-script" in answer.text
    assert repository.holder() is None


def test_the_lease_is_renewed_while_the_command_runs(repository, start_deploy):
    start_deploy(ttl="2s")
    first = repository.holder()["expires_at"]

    until(lambda: repository.holder()["expires_at"] > first, "a renewal")

    assert repository.lease()["fence"] == 1


@pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name
)
def test_a_signal_stops_the_commands_group_and_releases(cli, repository, start_deploy, number):
    run, grandchild = start_deploy(cli=with_sighup(cli, "SIG_DFL"))

    run.signal(number)

    assert run.wait().status == 128 + number
    until(lambda: is_gone(grandchild), "the command's group to end")
    assert outcomes(repository) == ["cancelled"]


def test_under_nohup_a_hangup_stops_nothing(cli, start_deploy):
    run, _ = start_deploy(cli=with_sighup(cli, "SIG_IGN"))

    run.signal(signal.SIGHUP)
    run.signal(signal.SIGTERM)

    assert run.wait().status == 128 + signal.SIGTERM


@pytest.mark.parametrize("prelude", ["", "trap '' INT TERM"], ids=["obedient", "deaf"])
def test_losing_the_lease_stops_the_commands_group(cli, repository, start_deploy, prelude):
    run, grandchild = start_deploy(prelude, ttl="6s")

    revoke(cli, repository.holder()["lease_id"]).expect("revoked")

    run.wait().expect("no-lease")
    until(lambda: is_gone(grandchild), "the command's group to end")
    assert outcomes(repository) == ["revoked"]


def test_an_outage_is_not_a_lost_lease(server, repository, start_deploy):
    run, grandchild = start_deploy(ttl="2s")
    outage = server.fail(503, times=4)
    until(lambda: outage.hits == 4, "renewals to fail")
    last = repository.holder()["expires_at"]

    until(lambda: repository.holder()["expires_at"] > last, "a renewal")

    assert not run.ended
    assert not is_gone(grandchild)


def test_a_killed_run_is_recovered_only_once_its_command_is_gone_too(
    cli, server, repository, start_deploy
):
    run, grandchild = start_deploy()
    group = os.getpgid(grandchild)
    run.kill()
    server.clock_skew = HOUR
    try_acquire(cli).expect("busy")

    os.killpg(group, signal.SIGKILL)
    until(lambda: is_gone(grandchild) and is_gone(group), "the command's group to end")

    assert acquire(cli).fence == 2
    [receipt] = repository.runs()
    assert receipt["outcome"] == "recovered"
    assert receipt["proof"]


def test_a_run_that_is_only_asleep_is_not_recovered(cli, server, start_deploy):
    run, _ = start_deploy()
    run.signal(signal.SIGSTOP)
    server.clock_skew = HOUR

    try_acquire(cli).expect("busy")


ESCAPES = {"group": "timeout 600", "session": "setsid", "orphan": "env -i setsid --fork"}


@pytest.mark.parametrize("through", ESCAPES.values(), ids=ESCAPES)
def test_what_left_the_commands_group_is_gone_before_the_lease_is_freed(
    server, repository, start_deploy, through
):
    run, deploy = start_deploy(through=through, end="sleep 600")
    was_gone = []
    server.before(is_push, lambda: was_gone.append(is_gone(deploy)))

    run.signal(signal.SIGTERM)

    assert run.wait().status == 128 + signal.SIGTERM
    assert was_gone == [True]
    assert outcomes(repository) == ["cancelled"]


def test_a_signal_just_as_the_command_starts_stops_it_before_the_lease_is_freed(
    cli, server, repository
):
    code = """if True:
        import pathlib, signal, subprocess
        start = subprocess.Popen.__init__

        def start_and_be_cancelled(self, command, **options):
            start(self, command, **options)
            if command[0].endswith("sleep"):
                pathlib.Path("pid").write_text(str(self.pid))
                signal.raise_signal(signal.SIGTERM)

        subprocess.Popen.__init__ = start_and_be_cancelled
        from publish_lease.__main__ import cli; cli()
    """
    unlucky = replace(cli, program=(sys.executable, "-c", code))
    note, was_gone = cli.cwd / "pid", []
    server.before(
        lambda request: is_push(request) and note.exists(),
        lambda: was_gone.append(is_gone(int(note.read_text()))),
    )

    answer = unlucky("run", "--", "sleep", "30", target=TARGET)

    assert answer.status == 128 + signal.SIGTERM
    assert was_gone == [True]
    assert outcomes(repository) == ["cancelled"]


def test_what_a_finished_command_left_running_is_stopped_and_named(cli, repository, start_deploy):
    run, deploy = start_deploy(through="setsid", end="until [ -e end ]; do sleep .1; done")

    (cli.cwd / "end").touch()

    assert f"sleep ({deploy})" in run.wait().expect("released").stderr
    assert is_gone(deploy)


@pytest.mark.parametrize("end", ["exit 0", "kill $PPID; wait"], ids=["finished", "cancelled"])
def test_the_lease_is_kept_if_something_cannot_be_stopped(cli, repository, end):
    # As when it runs under sudo. The tests may be root's, and nothing withstands root.
    code = (
        "import psutil; psutil.Process.terminate = psutil.Process.kill = lambda _: None;"
        " from publish_lease.__main__ import cli; cli()"
    )
    powerless = replace(cli, program=(sys.executable, "-c", code))
    script = f"until [ -e end ]; do sleep .1; done & {end}"

    answer = powerless("run", "--", "sh", "-c", script, target=TARGET)

    (cli.cwd / "end").touch()
    assert answer.status != 0
    assert "cannot be stopped" in answer.text
    assert f"--lease-id {repository.holder()['lease_id']}" in answer.text


def test_a_killed_run_is_not_recovered_while_its_deploy_lives_in_another_session(
    cli, server, start_deploy
):
    run, deploy = start_deploy(through="setsid")
    shell = psutil.Process(deploy).parent()
    run.kill()
    shell.kill()
    until(lambda: is_gone(shell.pid), "the command to end")
    server.clock_skew = HOUR

    assert f"sleep ({deploy})" in try_acquire(cli).expect("busy")["message"]


def test_an_orphan_that_has_ended_is_not_left_as_a_zombie(cli):
    script = "sh -c 'sleep .1 & echo $! > pid'; while kill -0 $(cat pid); do sleep .1; done"

    cli("run", "--", "timeout", "60", "sh", "-c", script, target=TARGET).expect("released")


@pytest.mark.parametrize(
    "parent", ['trap "" CHLD; exec "$@"', '"$@" 2>&-', '"$@" >&-', '"$@" <&- >&- 2>&-']
)
def test_an_odd_parent_changes_neither_the_status_nor_the_receipt(cli, repository, parent):
    odd = replace(cli, program=("bash", "-c", parent, "-", *cli.program))

    answer = odd("run", "--", "sh", "-ec", "echo out; echo error >&2; exit 7", target=TARGET)

    assert answer.status == 7, answer
    assert outcomes(repository) == ["failure"]
