"""A rollback leaves others' files, does not wait for a readback, and what it took down stays so."""

import pytest

from tests.rigs.cli import until
from tests.rigs.folders import code_in, page

COMMIT = "c" * 40


def test_an_unrelated_push_changes_nothing_about_a_rollback(folders, repository):
    folders.publish(files={"dose.txt": "Five"})
    folders.publish("wrong.html", files={"dose.txt": "Fifty", "CNAME": "demo.example.org"})
    repository.push("gh-pages", {"google1234.html": "Mine"})

    assert folders("rollback").expect("rolled-back")["warnings"] == []

    assert folders.paths == {"index.html", "dose.txt", "google1234.html"}
    assert repository.read("gh-pages", "dose.txt") == b"Five"


def test_it_names_whose_edit_went(folders, repository):
    folders.publish("a.html")
    commit = repository.push("gh-pages", {"a.html": page("Defaced"), "app.zip": "zip"})

    [warning] = folders("rollback").expect("rolled-back")["warnings"]

    assert "a.html" in warning
    assert commit[:10] in warning
    assert repository.read("gh-pages", "a.html").decode() == page("a.html")
    assert "app.zip" in folders.paths


def roll_back_to_others_files(folders, repository):
    repository.push("gh-pages", {"index.html": page("Old"), "charts/index.yaml": "v1"})
    folders.build()
    folders.deploy(approve=code_in(folders.deploy())).expect("published")
    folders("rollback").expect("rolled-back")
    folders("resume").expect("ok")


def test_files_from_before_the_first_build_are_not_the_sites_own_afterwards(folders, repository):
    roll_back_to_others_files(folders, repository)
    folders.build("a.html")

    assert folders.deploy().expect("gate-failed")["missing"] == ["charts/index.yaml"]


def test_nor_are_they_after_a_revision_is_rolled_back(folders, repository):
    roll_back_to_others_files(folders, repository)
    revision = repository.push("release", {"index.html": page("New")})
    code = code_in(folders("deploy", revision=revision))
    folders("deploy", revision=revision, approve=code).expect("published")
    folders("rollback").expect("rolled-back")
    folders("resume").expect("ok")

    refusal = folders("deploy", revision=repository.push("release", {"index.html": page("Newer")}))

    assert refusal.expect("gate-failed")["missing"] == ["charts/index.yaml"]


def test_an_edit_that_outlives_the_rollback_of_a_revision_is_still_theirs(folders, repository):
    folders.publish(files={"prices.txt": "10"})
    files = {"index.html": page("New"), "prices.txt": "10"}
    folders("deploy", revision=repository.push("release", files)).expect("published")
    repository.push("gh-pages", {"prices.txt": "12"})
    folders("rollback").expect("rolled-back")
    folders("resume").expect("ok")
    repository.push("gh-pages", {"notes.txt": "Now nothing says that this is a source"})
    folders.build(files={"prices.txt": "11"})

    assert "prices.txt" in folders.deploy().expect("gate-failed")["message"]


def test_a_kept_file_is_still_theirs_after_a_revision_is_rolled_back(folders, repository):
    repository.push("gh-pages", {"notes.txt": "Old"})
    folders.publish(keep="notes.txt")
    repository.push("gh-pages", {"notes.txt": "New"})
    revision = repository.push("release", {"index.html": page("New")})
    folders("deploy", revision=revision, keep="notes.txt").expect("published")

    for _ in range(2):
        folders("rollback").expect("rolled-back")

    assert repository.read("gh-pages", "notes.txt") == b"New"


@pytest.mark.parametrize("place", ["folders", "rsync"])
def test_the_build_that_was_taken_down_is_refused_and_its_key_is_withdrawn(place, request):
    site = request.getfixturevalue(place)

    def build(stamp):
        site.build(files={"pay.html": page("Pay") + f"<!-- built at {stamp} -->"})

    site.publish()
    build("noon")
    site.deploy(source_revision=COMMIT, idempotency_key="pay").expect("published")
    site("rollback", reason="private", **getattr(site, "options", {})).expect("rolled-back")
    site("resume").expect("ok")
    assert site("lookup", idempotency_key="pay")["state"] == "withdrawn"

    assert "private" in site.deploy().expect("gate-failed")["message"]
    build("midnight")
    code = code_in(site.deploy(source_revision=COMMIT))
    site.deploy(source_revision=COMMIT, approve=code).expect("published")
    assert site("lookup", idempotency_key="pay")["state"] == "published"


def test_a_retry_is_done_though_the_rollback_left_no_file_of_ours(folders, repository, host):
    (folders.cli.cwd / "hello.md").write_text("# Hello\n")
    options = {"posts": "*.md", "idempotency_key": "hello", "site_url": host.url}
    repository.push("gh-pages", {"index.html": page("Old")})
    folders.publish("hello.html", **options)
    folders("rollback").expect("rolled-back")
    repository.push("gh-pages", {"index.html": page("Mended by hand")})
    folders("rollback").expect("rolled-back")
    folders("resume").expect("ok")

    [warning] = folders.deploy(**options).expect("already-published")["warnings"]

    assert "hello.html" in warning
    assert folders.paths == {"index.html"}
    assert folders("lookup", url=f"{host.url}index.html")["state"] != "published"


def test_a_commit_that_only_deletes_a_comment_is_a_correction(folders):
    folders.publish()
    folders.publish(files={"a.html": page("A") + "<!-- a secret -->"}, source_revision=COMMIT)
    folders("rollback").expect("rolled-back")
    folders("resume").expect("ok")

    folders.publish(files={"a.html": page("A")}, source_revision="d" * 40)


def test_a_holder_that_only_reads_back_gives_way(rsync, repository):
    rsync.publish(files={"price.txt": "10"})
    rsync.build(files={"price.txt": "20"})
    options = rsync.deploy_options(expect_text="Absent", ttl=3, on_failure="rollback")
    holder = rsync.folders.cli.start("deploy", target=rsync.target, **options)
    until(lambda: "Not live yet" in holder.stderr, "the readback")

    rsync.roll_back(wait="60s").expect("rolled-back")

    assert "a rollback waits" in holder.wait().expect("not-live")["message"]
    assert rsync.served("price.txt") == "10"
    assert len(repository.publications()) == 2
