#!/usr/bin/env python3
"""Checks, from a job, the things that publish-lease takes on trust from GitHub.

It runs in a checkout, with GITHUB_TOKEN set, and prints one line for each fact. It speaks the push
protocol itself, because git would refuse a stale push before the server had the chance to.
"""

import argparse
import base64
import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from http.client import HTTPResponse
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

ABSENT = "0" * 40

Fact = tuple[str, bool]
T = TypeVar("T")


def refs() -> Iterator[Fact]:
    with git_request("info/refs?service=git-receive-pack") as answer:
        capabilities = answer.read().partition(b"\0")[2].partition(b"\n")[0].split()
        yield "The server advertises atomic pushes", b"atomic" in capabilities
        yield "The server sends its time", "Date" in answer.headers

    # Siblings: both descend from `first`, as the commits of two contenders do.
    first = commit("first")
    winner, loser = commit("winner", "-p", first), commit("loser", "-p", first)
    lock, other = (f"refs/publish-lease-check/{uuid.uuid4().hex}" for _ in range(2))
    try:
        push((ABSENT, first, lock), (ABSENT, first, other))
        yield "The token may create custom refs", tip(lock) == tip(other) == first
        push((first, winner, lock))
        yield "A ref moves from the commit that it is at", tip(lock) == winner
        push((first, loser, lock))
        yield "A ref does not move from a stale commit", tip(lock) == winner
        push((ABSENT, loser, lock))
        yield "A ref that exists is not created again", tip(lock) == winner
        push((first, loser, other), (first, loser, lock))
        yield "One stale ref rejects a whole atomic push", tip(other) == first
    finally:
        for ref in (lock, other):
            if (at := tip(ref)) != ABSENT:
                push((at, ABSENT, ref))


def job(job_id: str) -> Iterator[Fact]:
    yield "job.check_run_id is set", job_id.isdigit()
    if not job_id.isdigit():
        return
    found = api(f"actions/jobs/{job_id}")
    yield "It is the id of a job of this run", str(found["run_id"]) == os.environ["GITHUB_RUN_ID"]
    yield "A job that is running is not completed", found["status"] != "completed"


def post_step(lease_id: str, state_branch: str) -> Iterator[Fact]:
    git("fetch", "--quiet", "--depth=1", "origin", state_branch)
    paths = git("ls-tree", "-r", "--name-only", "FETCH_HEAD", "runs").decode().splitlines()
    receipts = [path for path in paths if path.endswith(f"/{lease_id}.json")]
    yield "The post step runs after a failure, and releases the lease", len(receipts) == 1
    for path in receipts:
        outcome = json.loads(git("show", f"FETCH_HEAD:{path}"))["outcome"]
        yield "The post step sees the job's final status", outcome == "failure"


def pages(seconds: str) -> Iterator[Fact]:
    """GitHub's docs say that such a push starts no build, and users say that it does."""
    site = api("pages")
    is_from_branch = site.get("build_type") != "workflow"
    yield "Pages is built from a branch", is_from_branch
    if not is_from_branch:
        return
    ref = f"refs/heads/{site['source']['branch']}"
    git("fetch", "--quiet", "--depth=1", "origin", ref)
    message = "Check that a push starts a Pages build"
    same = git("commit-tree", "FETCH_HEAD^{tree}", "-p", "FETCH_HEAD", "-m", message)
    pushed = same.decode().strip()
    git("push", "--quiet", "origin", f"{pushed}:{ref}")

    def is_started() -> bool:
        return any(build["commit"] == pushed for build in api("pages/builds"))

    started = within(int(seconds), is_started)
    yield "A push with the workflow's token starts a Pages build", started


def pages_versions(seconds: str) -> Iterator[Fact]:
    """This run has deployed two builds, whose .well-known/build.txt say first and second."""
    yield "A run step gets no runtime token", not os.environ.get("ACTIONS_RUNTIME_TOKEN")
    listed = api(f"actions/runs/{os.environ['GITHUB_RUN_ID']}/artifacts")["artifacts"]
    *_, first, second = (each["id"] for each in sorted(listed, key=lambda a: a["created_at"]))
    address = f"{api('pages')['html_url'].rstrip('/')}/.well-known/build.txt"

    def is_served(word: bytes) -> bool:
        try:
            with urlopen(f"{address}?{uuid.uuid4().hex}", timeout=60) as answer:
                return bool(answer.read().startswith(word))
        except HTTPError:
            return False

    def comes_live(word: bytes) -> bool:
        return within(int(seconds), lambda: is_served(word))

    def outcome(artifact: int, version: str) -> str:
        return create(artifact, version) or final_status(version)

    yield "A second build of one commit goes live, with its dot paths", comes_live(b"second")
    yield "A made-up version is 404", outcome(second, uuid.uuid4().hex).startswith("404")
    unpushed = commit(uuid.uuid4().hex)
    yield "A commit that was not pushed is 404", outcome(second, unpushed).startswith("404")

    used = commit(uuid.uuid4().hex)
    cancelled = commit("cancelled", "-p", used)
    last, branch = commit("last", "-p", cancelled), f"refs/heads/publish-lease-check-{used[:12]}"
    push((ABSENT, last, branch))
    try:
        is_live = outcome(first, used) == "succeed" and comes_live(b"first")
        yield "A new commit of an orphan branch is a version that goes live", is_live
        is_idle = outcome(second, used) == "succeed" and not comes_live(b"second")
        yield "A version that was used before succeeds, and changes nothing", is_idle
        create(second, cancelled)
        refusal = create(second, last)
        is_told = refusal.startswith("400") and "in progress" in refusal
        yield "A deployment is refused while another is in progress", is_told
        api(f"pages/deployments/{cancelled}/cancel", {})
        yield "A deployment can be cancelled", final_status(cancelled) == "deployment_cancelled"
        yield "A version that was cancelled never succeeds", outcome(second, cancelled) != "succeed"
    finally:
        push((last, ABSENT, branch))


def create(artifact: int, version: str) -> str:
    """Starts a Pages deployment. Gives the status and the words of a refusal, or else nothing."""
    url, token = (os.environ[f"ACTIONS_ID_TOKEN_REQUEST_{name}"] for name in ("URL", "TOKEN"))
    with request(url, f"Bearer {token}") as answer:
        identity = json.load(answer)["value"]
    body = {"artifact_id": artifact, "pages_build_version": version, "oidc_token": identity}
    try:
        api("pages/deployments", body)
    except HTTPError as error:
        return f"{error.code} {error.read()!r}"
    return ""


def final_status(version: str) -> str:
    def status() -> str:
        found = api(f"pages/deployments/{version}")["status"] or ""
        return found if found.endswith(("succeed", "failed", "cancelled", "lost")) else ""

    return within(600, status)


def within(seconds: int, look: Callable[[], T]) -> T:
    """Looks until there is something, or the time is up."""
    deadline = time.monotonic() + seconds
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(5)
    return found


def api(path: str, body: object = None) -> Any:
    repository = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}"
    sent = None if body is None else json.dumps(body).encode()
    with request(f"{repository}/{path}", f"Bearer {os.environ['GITHUB_TOKEN']}", sent) as answer:
        return json.loads(answer.read() or "null")


def git(*arguments: str, stdin: str = "") -> bytes:
    command = ["git", "-c", "user.name=Check", "-c", "user.email=check@example.com", *arguments]
    return subprocess.run(command, input=stdin.encode(), stdout=subprocess.PIPE, check=True).stdout


def commit(message: str, *parent: str) -> str:
    empty_tree = git("mktree").decode().strip()
    return git("commit-tree", empty_tree, "-m", message, *parent).decode().strip()


def tip(ref: str) -> str:
    return git("ls-remote", "origin", ref).decode()[:40] or ABSENT


def push(*moves: tuple[str, str, str]) -> None:
    """Asks to move each (old, new, ref). What happened is judged by reading again, as in rule 2."""
    lines = [" ".join(move) for move in moves]
    lines[0] += "\0report-status atomic"
    body = "".join(f"{len(line) + 4:04x}{line}" for line in lines).encode() + b"0000"
    if commits := "".join(f"{new}\n" for _, new, _ in moves if new != ABSENT):
        body += git("pack-objects", "--quiet", "--revs", "--stdout", stdin=commits)
    with git_request("git-receive-pack", body) as answer:
        print(f"  server: {answer.read()!r}", file=sys.stderr)


def git_request(path: str, body: bytes | None = None) -> HTTPResponse:
    remote = f"{os.environ['GITHUB_SERVER_URL']}/{os.environ['GITHUB_REPOSITORY']}.git"
    basic = base64.b64encode(f"x-access-token:{os.environ['GITHUB_TOKEN']}".encode()).decode()
    return request(f"{remote}/{path}", f"Basic {basic}", body)


def request(url: str, authorization: str, body: bytes | None = None) -> HTTPResponse:
    kind = "x-git-receive-pack-request" if url.endswith("/git-receive-pack") else "json"
    headers = {"Content-Type": f"application/{kind}"} if body else {}
    asking = Request(url, body, headers)
    asking.add_unredirected_header("Authorization", authorization)
    answer: HTTPResponse = urlopen(asking, timeout=60)
    return answer


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    checks = parser.add_subparsers(required=True)
    for check, parameters in (
        (refs, []),
        (job, ["job_id"]),
        (post_step, ["lease_id", "state_branch"]),
        (pages, ["seconds"]),
        (pages_versions, ["seconds"]),
    ):
        command = checks.add_parser(check.__name__.replace("_", "-"))
        command.set_defaults(check=check)
        for parameter in parameters:
            command.add_argument(parameter)
    arguments = vars(parser.parse_args())

    all_hold = True
    for fact, holds in arguments.pop("check")(**arguments):
        print(f"- {'holds' if holds else '**FAILS**'}: {fact}", flush=True)
        all_hold &= holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except HTTPError as error:
        sys.exit(f"{error.url} answered {error.code}: {error.read()!r}")
