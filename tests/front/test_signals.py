"""A signal can strike anywhere. Wherever it does, no ticket and no lease stays (rule 13)."""

import signal
import sys
from dataclasses import replace

import pytest

from tests.rigs.git_server import is_push, is_push_to
from tests.rigs.leases import TARGET, acquire, outcomes

CANCELLED = 128 + signal.SIGTERM

# The command line, which runs `strike` once its first push has been answered.
UNLUCKY = """
import signal, sys
from publish_lease.__main__ import cli
from publish_lease.git.smart import SmartRemote

def cancel(*_):
    signal.raise_signal(signal.SIGTERM)

{strike}

def push_and_strike(*arguments, push=SmartRemote.push):
    SmartRemote.push = push
    answer = push(*arguments)
    strike()
    return answer

SmartRemote.push = push_and_strike
cli()
"""
IN_A_FINALIZER = """
class Garbage:
    __del__ = cancel

def strike():
    Garbage()
"""
IN_CODE_THAT_HIDES_ERRORS = """
def strike():
    try:
        cancel()
    except BaseException:
        pass
"""
# Python runs a handler as a function starts, and after a built-in one returns.
WHILE_TAKING_A_CONNECTION = """
def strike():
    places = []

    def watch(frame, event, _):
        if event in ("call", "c_return") and (places or frame.f_code.co_name == "_get_conn"):
            places.append(event)
            if len(places) == {}:
                cancel()

    sys.setprofile(watch)
"""
IN_CODE_THAT_FAILS_AS_IT_UNWINDS = """
def strike():
    try:
        cancel()
    finally:
        raise RuntimeError("release unlocked lock")
"""
AS_THE_ANSWER_IS_MADE = """
def strike():
    from publish_lease.steps.result import LeaseResult
    LeaseResult.of = cancel
"""
STRIKES = {
    "in code that fails as it unwinds": IN_CODE_THAT_FAILS_AS_IT_UNWINDS,
    "in a finalizer": IN_A_FINALIZER,
    "in code that hides errors": IN_CODE_THAT_HIDES_ERRORS,
    **{f"in the pool, place {n}": WHILE_TAKING_A_CONNECTION.format(n) for n in range(1, 9)},
}


def unlucky(cli, strike):
    return replace(cli, program=(sys.executable, "-c", UNLUCKY.format(strike=strike)))


@pytest.mark.parametrize("place", STRIKES)
def test_a_waiter_leaves_the_line_wherever_the_signal_strikes(cli, place):
    acquire(cli)

    answer = unlucky(cli, STRIKES[place])("acquire", target=TARGET)

    assert (answer["result"], answer.status) == ("cancelled", CANCELLED)
    assert "Traceback" not in answer.stderr
    assert cli("status", target=TARGET)["queue"] == []


def test_a_signal_that_python_drops_still_stops_the_command_of_run(cli, repository):
    answer = unlucky(cli, IN_A_FINALIZER)("run", "--", "sleep", "30", target=TARGET)

    assert answer.status == CANCELLED
    assert outcomes(repository) == ["cancelled"]


def test_a_second_signal_does_not_cut_the_clean_up_short(cli, server, repository):
    acquire(cli)
    ticket = server.hold(is_push, landed=True)
    outage = server.fail(503, is_push_to("refs/publish-left/"), times=1)
    leaving = server.hold(is_push_to("refs/publish-left/"), skip=1)
    waiter = cli.start("acquire", target=TARGET)
    ticket.wait()
    waiter.signal(signal.SIGTERM)
    leaving.wait()

    waiter.signal(signal.SIGINT)
    leaving.release()

    assert (waiter.wait().status, outage.hits) == (CANCELLED, 1)
    assert [push.status for push in server.pushes[-2:]] == [503, 200]
    assert cli("status", target=TARGET)["queue"] == []


@pytest.mark.parametrize("command", ["run", "remove"])
def test_a_signal_while_the_lease_is_being_released_still_frees_it(
    blog, server, repository, command
):
    words = {"run": ["--", "true"], "remove": ["--destination-dir=absent", "--reason=unused"]}
    release = server.hold(is_push, skip=1)
    running = blog.cli.start(command, *words[command], target=TARGET)
    release.wait()

    running.signal(signal.SIGTERM)

    assert running.wait().status == CANCELLED
    assert (repository.holder(), outcomes(repository)[-1]) == (None, "cancelled")


@pytest.mark.parametrize("words", [["acquire"], ["run", "--", "true"]], ids=["acquire", "run"])
def test_a_signal_just_after_the_lease_is_won_frees_it(cli, repository, words):
    answer = unlucky(cli, AS_THE_ANSWER_IS_MADE)(*words, target=TARGET)

    assert (answer.status, outcomes(repository)) == (CANCELLED, ["cancelled"])
