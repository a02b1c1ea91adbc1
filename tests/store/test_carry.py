"""What is carried between steps is only a cache: its loss or damage costs requests, and no more."""

import os
from pathlib import Path

import pytest

from publish_lease.clock import Clock
from publish_lease.git.repository import Repository
from publish_lease.model.target import Target
from publish_lease.outside.step_cache import FILES_KEPT, StepCache
from publish_lease.store import carry
from publish_lease.store.layout import DEFAULT_STATE_BRANCH, Witness
from publish_lease.store.snapshot import Store
from publish_lease.store.transact import transact
from publish_lease.store.write import Write
from tests.rigs.git_server import WRITE_TOKEN
from tests.rigs.leases import acquire, outcomes
from tests.rigs.memory_remote import MemoryRemote
from tests.rigs.memory_step_cache import MemoryStepCache

TARGET = Target.parse("gh-pages")


def next_step(remote, step_cache):
    return Store(
        Repository(remote, Clock()), DEFAULT_STATE_BRANCH, read_only=False, step_cache=step_cache
    )


def write(store, **files):
    def plan(snapshot):
        return Write(answer=None, subject="", lock=snapshot.lock, files=files)

    transact(lambda: store.read(TARGET), plan)


def test_no_damaged_byte_changes_what_is_read():
    remote, step_cache = MemoryRemote(), MemoryStepCache()
    write(next_step(remote, step_cache), note=Witness(fence=3, serial=4))
    [(name, (_, sound))] = step_cache.copies.items()
    lock = next_step(remote, None).read(TARGET).lock

    for at in range(0, len(sound), 7):
        for damaged in (sound[:at], sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :]):
            step_cache.write(name, damaged)
            snapshot = next_step(remote, step_cache).read(TARGET)
            assert (snapshot.lock, snapshot.state.get("note", Witness).fence) == (lock, 3)


def test_a_carried_commit_does_not_pass_for_one_that_the_remote_has():
    step_cache, old, made_anew = MemoryStepCache(), MemoryRemote(), MemoryRemote()
    write(next_step(old, step_cache))
    write(next_step(made_anew, None))
    store = next_step(made_anew, step_cache)

    store.read(TARGET)

    assert not store.repository.has_commit(old.refs[TARGET.lock_ref])


def test_what_does_not_fit_is_left_out(monkeypatch):
    monkeypatch.setattr(carry, "MOST_BYTES", 2000)
    remote, step_cache = MemoryRemote(), MemoryStepCache()

    write(next_step(remote, step_cache), **{f"f{n}": Witness(fence=n, serial=0) for n in range(20)})

    [(_, data)] = step_cache.copies.values()
    assert 1000 < len(data) <= 2000
    assert next_step(remote, step_cache).read(TARGET).state.get("f19", Witness).fence == 19


def test_only_the_latest_files_are_kept_and_nothing_else_is_touched(tmp_path):
    (tmp_path / "theirs").write_text("")
    step_cache = StepCache({"RUNNER_TEMP": str(tmp_path)})

    for number in range(2 * FILES_KEPT):
        step_cache.write(str(number), b"data")

    assert len(os.listdir(tmp_path)) == FILES_KEPT + 1
    assert (tmp_path / "theirs").exists()


def test_the_file_is_private_and_holds_no_credential(cli, server):
    acquire(cli, remote=server.url_of("acme/blog", WRITE_TOKEN))

    [file] = Path(cli.environment["HOME"], ".cache/publish-lease").iterdir()
    assert file.stat().st_mode & 0o077 == 0
    assert WRITE_TOKEN.encode() not in file.read_bytes()


@pytest.mark.parametrize("home", [None, os.devnull])
def test_a_lease_needs_no_place_for_it(cli, repository, home):
    acquire(cli.with_env(HOME=home)).release()

    assert outcomes(repository) == ["success"]
    assert os.listdir(cli.cwd) == []
