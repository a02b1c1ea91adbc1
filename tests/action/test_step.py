"""What a step reads from its inputs, and what it leaves in the log, the outputs and the summary."""

import base64
import re
from urllib.parse import unquote

import markdown
import pytest

from tests.action.runner import FILES, METADATA, commands_in, read_variables
from tests.rigs.cli import until
from tests.rigs.git_server import WRITE_TOKEN, anything
from tests.rigs.repository import STATE, queue_ref

HOSTILE = (
    "x\n::set-output name=result::forged\r::stop-commands::y ##[add-mask]z\nEOF\nresult=forged\n"
    "```\n# Forged | <img src=x> [link](https://example.com/forged)"
)
OUR_COMMANDS = {"error", "warning", "notice", "group", "endgroup"}


@pytest.fixture
def site(job):
    """Writes pages into the workspace's `public` folder."""

    def write(**pages):
        (job.workspace / "public").mkdir(exist_ok=True)
        for name, title in pages.items():
            (job.workspace / f"public/{name}.html").write_text(f"<title>{title}</title>")
        return job.workspace / "public"

    return write


def annotation(step):
    [error] = re.findall(r"^::error.*?::(.*)$", step.log, re.MULTILINE)
    return unquote(error)


def assert_stays_text(step):
    """Rule 32, for a step that has repeated HOSTILE."""
    assert "forged" in step.log + step.summary
    assert set(commands_in(step.log)) <= OUR_COMMANDS
    assert set(step.outputs) <= set(METADATA["outputs"])
    assert step["result"] != "forged"
    page = rendered(step.summary)
    assert not re.search(r"<img|<h1>Forged|<a [^>]*forged", page), page


def rendered(summary):
    return markdown.markdown(summary, extensions=["fenced_code", "tables"])


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({}, "target"),
        ({"target": "two..dots"}, "two..dots"),
        ({"target": "gh-pages", "ttl": "soon"}, "soon"),
        ({"target": "gh-pages", "hand_over": "perhaps"}, "hand-over"),
        ({"target": "gh-pages", "command": "aquire"}, "acquire"),
        ({"target": "gh-pages", "command": "run"}, "run"),
        ({"target": "gh-pages", "tll": "5m"}, "tll"),
        ({"target": "gh-pages", "site_dir": "public"}, "site-dir"),
        ({"target": "gh-pages", "state_branch": "main"}, "main"),
        ({"target": "gh-pages", "reason": "x" * 501}, "500"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_an_annotation_that_names_the_cause_and_nothing_is_written(
    job, server, inputs, cause
):
    step = job(**inputs).expect("invalid")

    assert cause in annotation(step)
    assert job.post(step, "failure").status == 0
    assert server.pushes == []


def test_a_wrong_token_is_denied(job, server):
    assert "token" in annotation(job(target="gh-pages", token="expired").expect("denied"))
    assert server.pushes == []


def test_publish_never_acquires_for_itself(job, server, site):
    site(index="Home")
    job(command="publish", target="gh-pages", site_dir="public").expect("no-lease")
    assert server.pushes == []


def test_the_outputs_describe_the_lease_and_later_steps_need_not_repeat_them(job, repository):
    lease = job(target="refs/heads/main").expect("acquired")

    holder = repository.holder("main")
    assert set(lease.outputs) <= set(METADATA["outputs"])
    assert (lease["target"], lease["fence"]) == ("main", "1")
    assert (lease["lease-id"], lease["expires-at"]) == (holder["lease_id"], holder["expires_at"])
    assert lease["base-revision"] == repository.tip("main")
    exported = read_variables(lease.file("GITHUB_ENV"))
    assert (exported["PUBLISH_LEASE_ID"], exported["PUBLISH_LEASE_TARGET"]) == (
        holder["lease_id"],
        "main",
    )
    assert job(command="renew", ttl="2h").expect("renewed")["expires-at"] > lease["expires-at"]


def test_a_branch_that_does_not_exist_yet_has_an_empty_base_revision(job):
    """`ref: ${{ steps.lease.outputs.base-revision }}` must not ask for a ref named "None"."""
    assert job(target="gh-pages").expect("acquired").outputs.get("base-revision", "") == ""


def test_the_summary_says_who_waited_for_whom_and_links_each_receipt(new_job, server, repository):
    first, second = new_job(), new_job()
    held = first(target="gh-pages").expect("acquired")
    lease = second.start(target="gh-pages", reason="Nightly build")
    until(lambda: repository.tip(queue_ref()), "the ticket")
    first.post(held)
    lease.expect("acquired")
    repository.push("gh-pages", {"index.html": "Home"})
    before = set(repository.paths(STATE))

    post = second.post(lease).expect("released")

    for fact in ("gh-pages", lease["lease-id"], "Nightly build", "github-run-1"):
        assert fact in rendered(lease.summary)
    assert "```mermaid" in post.summary
    links = re.findall(rf'href="{server.url}/acme/blog/blob/([^"]+)"', rendered(post.summary))
    receipts = {path for path in repository.paths(STATE) if path not in before}
    for folder in ("candidates/", "runs/", "publications/"):
        [receipt] = [path for path in receipts if path.startswith(folder)]
        assert any(unquote(link).endswith(receipt) for link in links), post.summary


def test_the_summary_of_a_publish_shows_changes_checks_and_the_way_back(job, site, host):
    job(target="gh-pages").expect("acquired")
    publish = {"command": "publish", "site_dir": "public", "site_url": host.url}
    public = site(index="Home", altered="Before", dropped="Old")
    job(**publish).expect("published")
    site(altered="After", fresh="New")
    (public / "dropped.html").unlink()

    step = job(**publish, checks="links=passed\nspelling=skipped").expect("published")

    page = rendered(step.summary)
    for fact in ("fresh", "altered", "dropped", "links", "skipped", "publish-lease rollback"):
        assert fact in page
    assert f'href="{host.url}' in page


def test_a_busy_step_says_who_holds_the_target_and_links_their_run(new_job, server):
    new_job()(target="gh-pages").expect("acquired")

    busy = new_job()(target="gh-pages", wait=0).expect("busy")

    for text in (annotation(busy), rendered(busy.summary)):
        assert f"{server.url}/acme/blog/actions/runs/1" in text


def test_a_summary_of_a_huge_refusal_is_not_dropped_for_its_size(job, site):
    job(target="gh-pages").expect("acquired")
    site(**{f"{number}-{'long' * 50}": "" for number in range(6000)})

    step = job(command="stage", site_dir="public", deny="*.html").expect("gate-failed")

    assert 0 < len(step.summary.encode()) < 1024 * 1024


def test_a_reason_stays_text_for_its_holder_and_for_those_it_keeps_out(new_job):
    holder, other = new_job(), new_job()
    lease = holder(target="gh-pages", reason=HOSTILE).expect("acquired")

    assert_stays_text(lease)
    assert_stays_text(other(target="gh-pages", wait=0).expect("busy"))
    assert_stays_text(other(command="status", target="gh-pages").expect("ok"))
    assert_stays_text(holder.post(lease).expect("released"))


def test_a_servers_message_stays_text(job, server):
    server.fail(403, anything, text=HOSTILE)
    assert_stays_text(job(target="gh-pages").expect("denied"))


def test_a_bad_input_stays_text(job):
    assert_stays_text(job(target="gh-pages", ttl=HOSTILE).expect("invalid"))


def test_a_file_name_stays_text(job, site):
    job(target="gh-pages").expect("acquired")
    (site(index="Home") / f".env{HOSTILE.replace('/', '')}").touch()
    assert_stays_text(job(command="stage", site_dir="public").expect("gate-failed"))


@pytest.mark.parametrize("in_the_url", [False, True], ids=["token-input", "remote-url"])
def test_the_token_is_in_no_log_no_runner_file_and_nothing_stored(
    job, server, repository, site, in_the_url
):
    """Rule 31. A server that repeats the credentials in its refusal is the hardest case."""
    basic = base64.b64encode(f"x-access-token:{WRITE_TOKEN}".encode()).decode()
    remote = server.url_of("acme/blog", WRITE_TOKEN if in_the_url else None)
    site(index="Home")

    lease = job(target="gh-pages", remote=remote).expect("acquired")
    job(command="publish", site_dir="public").expect("published")
    job.post(lease).expect("released")
    server.fail(403, text=f"No entry for {WRITE_TOKEN} (Authorization: Basic {basic})")
    job(target="gh-pages", remote=remote).expect("denied")

    left = [text for step in job.steps for text in (step.log, *map(step.file, FILES))]
    left.append(repository.everything_stored().decode(errors="replace"))
    assert [text for text in left if WRITE_TOKEN in text or basic in text] == []
