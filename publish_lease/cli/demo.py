"""`publish-lease demo`: the real commands, as real processes, on a temporary repository."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import indent

import click

from ..model.status import Invalid, Status

CLI = (sys.executable, "-m", "publish_lease")
TARGET = ("--target", "gh-pages")
PUBLISH = (*CLI, "publish", "--site-dir", "public", "--posts", "posts/*.md")
# Stand-ins for a deploy script. The second goes on until its input is closed.
NOTHING = (sys.executable, "-c", "")
HOLD = (sys.executable, "-c", "import sys; print('deploying...', flush=True); sys.stdin.read()")
PAUSE_ONCE = b"""#!/bin/sh
[ -e paused ] && exit
: >paused
while [ -e paused ]; do sleep 0.1; done
"""


def run_demo() -> int:
    if shutil.which("git") is None:
        raise Invalid("The demo keeps its repository on disk, which needs git. Install it.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        demo = _Demo(Path(folder))
        scenes = (demo.race, demo.recover, demo.publish, demo.fence_off, demo.roll_back)
        for scene in (*scenes, demo.show_receipts):
            scene()
    if demo.surprises:
        click.secho(f"\nThe demo did not go as it should: {'; '.join(demo.surprises)}.", fg="red")
    return 1 if demo.surprises else 0


class _Demo:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.surprises: list[str] = []
        self.scenes = 0
        # Inside a workflow or a lease, the demo must still touch nothing but its own repository.
        ambient = re.compile("GITHUB_|GH_|GIT_|PUBLISH_LEASE_")
        self.environ = {k: v for k, v in os.environ.items() if not ambient.match(k)}
        self.environ.setdefault("COLUMNS", "100")  # its tables go through a pipe
        self.environ["PUBLISH_LEASE_REMOTE"] = str(folder / "site.git")
        self.git("init", "--quiet", "--bare")

    def race(self) -> None:
        self.scene("Two publishers race. One holds the lease, and the other waits its turn.")
        with self.holding("first", "--reason", "nightly build") as first:
            with self.started("run", *TARGET, "--", *NOTHING) as second:
                self.follow("second", second, until="Waiting for")
                assert first.stdin
                first.stdin.close()
                self.follow("first", first)
                self.follow("second", second)
            self.expect("the second publisher", second.returncode, Status.RELEASED)

    def recover(self) -> None:
        if sys.platform == "win32":
            return  # where `run` has no process group by which to prove that it is gone
        self.scene("A holder is killed. Once its lease has expired, the next run proves it gone.")
        with self.holding("doomed", "--ttl", "1s") as doomed:
            doomed.kill()
            click.echo("  (killed)")
        time.sleep(2)
        self.run(Status.RELEASED, "run", *TARGET, "--", *NOTHING)

    def publish(self) -> None:
        self.scene("The site is published for the first time, and then with one new post.")
        for slug in ("hello", "second-post"):
            self.write_post(slug)
            self.run(Status.PUBLISHED, "run", *TARGET, "--", *PUBLISH)
        self.scene("A retry of the same build deploys nothing.")
        self.run(Status.ALREADY_PUBLISHED, "run", *TARGET, "--", *PUBLISH)
        self.scene("A build that includes a draft is refused.")
        self.write_post("secret-plan", "draft: true\n")
        self.run(Status.GATE_FAILED, "run", *TARGET, "--", *PUBLISH)

    def fence_off(self) -> None:
        self.scene("A holder is paused, and loses its lease. When it wakes, its push is refused.")
        shutil.rmtree(self.folder / "public/secret-plan")
        (self.folder / "posts/secret-plan.md").unlink()
        self.write_post("late-news")
        lease_id = json.loads(self.call("acquire", *TARGET, "--json").stdout)["lease_id"]
        held, before = (*TARGET, "--lease-id", lease_id), self.git("rev-parse", "gh-pages")
        with self.push_paused() as wait_for_pause:
            late = self.started(*PUBLISH[len(CLI) :], *held)
            wait_for_pause(late)
            click.echo("  (paused: it has checked its lease, and its push is on the way)")
            self.run(Status.REVOKED, "revoke", *held, "--reason", "it does not answer")
        with late:
            self.follow("late", late)
        self.expect("the paused publisher", late.returncode, Status.NO_LEASE)
        if self.git("rev-parse", "gh-pages") == before:
            click.echo("  (gh-pages has not moved)")
        else:
            self.surprises.append("the paused publisher moved gh-pages")

    @contextmanager
    def push_paused(self) -> Iterator[Callable[[subprocess.Popen[str]], None]]:
        """A hook holds the next push just before git judges it, until the block ends."""
        remote = Path(self.environ["PUBLISH_LEASE_REMOTE"])
        hook, flag = remote / "hooks/pre-receive", remote / "paused"
        hook.parent.mkdir(exist_ok=True)
        hook.write_bytes(PAUSE_ONCE)
        hook.chmod(0o755)
        self.git("config", "core.hooksPath", "hooks")  # whatever the user's own settings name

        def wait_for_pause(process: subprocess.Popen[str]) -> None:
            while not flag.exists() and process.poll() is None:
                time.sleep(0.05)

        try:
            yield wait_for_pause
        finally:
            hook.unlink()
            flag.unlink(missing_ok=True)

    def roll_back(self) -> None:
        self.scene("The new post is rolled back, as a new commit.")
        self.run(Status.ROLLED_BACK, "rollback", *TARGET, "--reason", "wrong date")
        click.echo(indent(self.git("log", "--format=%h %s", "gh-pages"), "  gh-pages: "), nl=False)

    def show_receipts(self) -> None:
        self.scene("Each lease and each publication has left a receipt.")
        self.run(Status.OK, "history", *TARGET)
        runs = json.loads(self.call("history", "--json").stdout)["runs"]
        for proof in filter(None, (run["proof"] for run in runs)):
            click.echo(indent(f"The takeover's proof: {json.dumps(proof, indent=2)}", "  "))
        self.run(Status.OK, "audit")

    def scene(self, title: str) -> None:
        self.scenes += 1
        click.secho(f"\n{self.scenes}. {title}", bold=True)

    def write_post(self, slug: str, extra: str = "") -> None:
        for path, text in (
            (f"posts/{slug}.md", f"---\ntitle: {slug}\n{extra}---\nAll about {slug}.\n"),
            (f"public/{slug}/index.html", f"<title>{slug}</title>All about {slug}.\n"),
            ("public/index.html", f"<title>Home</title>The latest: {slug}\n"),
        ):
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(text)

    def git(self, *arguments: str) -> str:
        command = ("git", "--git-dir", self.environ["PUBLISH_LEASE_REMOTE"], *arguments)
        return subprocess.check_output(command, env=self.environ, text=True)

    def call(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        with self.started(*arguments) as process:
            output, _ = process.communicate()
        return subprocess.CompletedProcess(arguments, process.returncode, output)

    def run(self, expected: Status, *arguments: str) -> None:
        shown = shlex.join((*CLI, *arguments)).replace(shlex.join(CLI), "publish-lease")
        click.secho(f"  $ {shown.replace(shlex.join(NOTHING), './deploy.sh')}", dim=True)
        done = self.call(*arguments)
        click.echo(indent(done.stdout, "  "), nl=False)
        self.expect(arguments[0], done.returncode, expected)
        if f"{expected}: " not in done.stdout:
            self.surprises.append(f"{arguments[0]} did not answer {expected}")

    def started(self, *arguments: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            (*CLI, *arguments),
            cwd=self.folder,
            env=self.environ,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    @contextmanager
    def holding(self, name: str, *options: str) -> Iterator[subprocess.Popen[str]]:
        with self.started("run", *TARGET, *options, "--", *HOLD) as process:
            self.follow(name, process, until="deploying")
            yield process

    def follow(self, name: str, process: subprocess.Popen[str], until: str | None = None) -> None:
        assert process.stdout
        for line in process.stdout:
            click.echo(f"  {name:>6} | {line}", nl=False)
            if until and until in line:
                return
        if until:
            self.surprises.append(f"the {name} publisher never said {until!r}")

    def expect(self, what: str, exit_code: int, expected: Status) -> None:
        if exit_code != expected.exit_code:
            self.surprises.append(f"{what} exited with {exit_code}")
