"""What is uploaded for Pages, read back by GNU tar."""

import random
import subprocess

import pytest

from publish_lease.clock import Clock
from publish_lease.outside import artifacts
from publish_lease.outside.api import ApiError
from publish_lease.outside.artifacts import Artifacts
from tests.rigs.pages_api import tar_in
from tests.rigs.pull_request_api import Reply

FILES = {
    "index.html": b"Home",
    ".well-known/security.txt": b"",
    f"blog/{'é' * 90}/蜂.html": b"x" * 512,
    "blog/noise.bin": random.Random(0).randbytes(300_000),
}


class Hasty(Clock):
    def sleep(self, seconds):
        pass


@pytest.fixture
def upload(pages, monkeypatch):
    monkeypatch.setattr(artifacts, "BLOCK", 25_000)

    def run(meanwhile=lambda: None):
        files = ((path, (body[:3], body[3:])) for path, body in FILES.items())
        number = Artifacts(pages.variables, Hasty(), lambda _: None).upload(files, meanwhile)
        return pages.artifacts[number - 1]

    return run


def test_the_artifact_is_a_tar_of_dot_that_anyone_may_read(upload, tmp_path):
    def tar(*options):
        done = subprocess.run(["tar", *options], input=packed, capture_output=True, check=True)
        return [line.split() for line in done.stdout.decode().splitlines()]

    packed = tar_in(upload())

    entries = tar("-tvf", "-")
    assert {entry[0] for entry in entries} == {"drwxr-xr-x", "-rw-r--r--"}
    assert [entry[-1] for entry in entries[:3]] == ["./", "./index.html", "./.well-known/"]
    (into := tmp_path / "unpacked").mkdir()
    tar("-xf", "-", "-C", into)
    found = (file for file in into.rglob("*") if file.is_file())
    assert {str(file.relative_to(into)): file.read_bytes() for file in found} == FILES


def test_each_call_is_tried_again_after_an_outage_and_nothing_is_doubled(upload, pages):
    parts = ("CreateArtifact", "comp=block&", "comp=blocklist", "FinalizeArtifact")
    pages.failures = {part: [Reply(503), Reply(429)] for part in parts}

    assert tar_in(upload()).count(FILES["blog/noise.bin"]) == 1
    assert not any(pages.failures.values())


def test_a_full_quota_is_final(upload, pages, api):
    pages.failures = {"Create": [Reply(500, {"msg": "insufficient usage to create artifact"})]}
    with pytest.raises(ApiError):
        upload()
    assert len(api.requests) == 1


def test_nothing_more_is_sent_once_the_caller_says_stop(upload, api):
    def stop():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        upload(stop)
    assert [call.method for call in api.requests] == ["POST"]
