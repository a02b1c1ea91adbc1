"""What a publisher's container runs: one job after another, each adding a post to the site.

A job checks the site out, adds its post and publishes the result. A post is tried again, by a new
run, until it is acknowledged. Without a lease the job commits and pushes with force, as deploy
scripts do.
"""

import io
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from dulwich import porcelain

from tests.faults.board import ACKNOWLEDGED, BRANCH, REPOSITORY, Board

BOARD = Board(Path("/board"))
REMOTE = f"{os.environ['GITHUB_SERVER_URL']}/{REPOSITORY}.git"
CREDENTIALS = {"username": "x-access-token", "password": os.environ["GITHUB_TOKEN"]}


@dataclass(frozen=True)
class Job:
    publisher: int
    run: int
    post: str
    workspace: Path

    def with_lease(self) -> str:
        # A short wait, because a killed waiter's ticket holds up the line until it is overdue.
        lease = self._step("acquire", "--ttl=5s", "--wait=45s")
        if lease["result"] != "acquired":
            return lease["result"]
        held, result = f"--lease-id={lease['lease_id']}", "failed"
        if self._write_post():
            site = ["--site-dir=.", "--posts=posts/*.md", f"--site-url={BOARD.urls()['site']}"]
            result = self._step("publish", held, *site, "--verify-timeout=30s")["result"]
        outcome = "success" if result in ACKNOWLEDGED else "failure"
        self._step("release", held, f"--outcome={outcome}")
        return result

    def without_lease(self) -> str:
        if not self._write_post():
            return "failed"
        try:
            porcelain.add(self.workspace)
            bot = b"Bot <bot@example.com>"
            porcelain.commit(self.workspace, f"Add {self.post}", author=bot, committer=bot)
            report = io.BytesIO()
            porcelain.push(
                self.workspace, REMOTE, BRANCH, report, report, force=True, **CREDENTIALS
            )
        except Exception as error:
            return self.note("push", "failed", repr(error))
        landed = f"Ref refs/heads/{BRANCH} updated".encode() in report.getvalue()
        return self.note("push", "published" if landed else "rejected")

    def note(self, step: str, result: str, message: str = "") -> str:
        BOARD.note(
            self.publisher, run=self.run, post=self.post, step=step, result=result, message=message
        )
        return result

    def _write_post(self) -> bool:
        try:
            porcelain.clone(
                REMOTE, self.workspace, depth=1, errstream=io.BytesIO(), **CREDENTIALS
            ).close()
        except Exception as error:
            self.note("checkout", "failed", repr(error))
            return False
        posts = self.workspace / "posts"
        (posts / f"{self.post}.md").write_text(f"---\ntitle: {self.post}\n---\nOn {self.post}.\n")
        (posts / f"{self.post}.html").write_text(f"<title>{self.post}</title>\n")
        return True

    def _step(self, command: str, *options: str) -> dict[str, str]:
        done = subprocess.run(
            [
                sys.executable,
                "-Im",
                "publish_lease",
                command,
                "--json",
                f"--target={BRANCH}",
                *options,
            ],
            env=os.environ | {"GITHUB_RUN_ID": str(self.run), "GITHUB_RUN_ATTEMPT": "1"},
            cwd=self.workspace if self.workspace.exists() else "/",
            stdout=subprocess.PIPE,
        )
        answer = json.loads(done.stdout)
        self.note(command, answer["result"], answer.get("message", ""))
        return answer


def main(publisher: int, mode: str) -> None:
    # dulwich sets no limit of its own, and a checkout that was cut off would wait for ever.
    socket.setdefaulttimeout(20)
    while True:
        post = f"bot{publisher}-post{len(BOARD.acknowledged(publisher)) + 1}"
        if BOARD.time_is_up and all(each["post"] != post for each in BOARD.journal(publisher)):
            return
        with tempfile.TemporaryDirectory() as folder:
            job = Job(publisher, BOARD.latest_run(publisher) + 1, post, Path(folder, "blog"))
            job.note("start", "started")
            result = job.with_lease() if mode == "lease" else job.without_lease()
        BOARD.complete(job.run)
        if result not in ACKNOWLEDGED:
            time.sleep(1)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
