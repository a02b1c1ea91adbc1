"""Where a preview lies, and what its comment says."""

import pytest
from markdown_it import MarkdownIt

from publish_lease.model.observations import PullRequest
from publish_lease.model.owner import Job
from publish_lease.model.receipts import Run
from publish_lease.model.site.options import SiteOptions
from publish_lease.model.site.previews import (
    MOST_SWEPT,
    comment_on,
    counts_for,
    may_sweep,
    preview_options,
    to_ask_about,
)
from publish_lease.model.target import Site, Target


@pytest.mark.parametrize(
    ("parent", "given", "folder", "served"),
    [
        ("", "/", "pr-preview/pr-7", "/pr-preview/pr-7/"),
        ("", "/pr-preview/", "pr-preview/pr-7", "/pr-preview/pr-7/"),
        ("", "/my-pr-preview/", "pr-preview/pr-7", "/my-pr-preview/pr-preview/pr-7/"),
        ("docs/drafts", "/blog/drafts/", "docs/drafts/pr-7", "/blog/drafts/pr-7/"),
        ("drafts", "/elsewhere/pr-7/", "drafts/pr-7", "/elsewhere/pr-7/"),
        ("a b", "/", "a b/pr-7", "/a%20b/pr-7/"),
    ],
)
def test_site_url_may_be_the_roots_the_parents_or_the_previews(parent, given, folder, served):
    options = SiteOptions(destination_dir=parent, site_url=f"https://example.com{given}")
    preview = preview_options(options, 7)
    assert (preview.destination_dir, preview.site_url) == (folder, f"https://example.com{served}")


@pytest.mark.parametrize("is_live", [True, False])
@pytest.mark.parametrize("url", [None, "https://example.com/><img src=x>/"])
def test_a_folder_a_branch_and_an_address_stay_text_in_the_comment(is_live, url):
    site = Site(target=Target.parse("a--><img>"), folder="`--><img src=x>@everyone/pr-7")
    event = PullRequest(number=7, head="a" * 40, is_closed=not is_live)

    page = MarkdownIt().render(comment_on(event, site, url, is_live=is_live))

    assert ("<img" in page, "@everyone" in page, page.count("-->")) == (False, False, 1)


def run_of(event, repository="acme/blog"):
    url = f"https://example.com/{repository}/actions/runs/1"
    return Run(lease_id="a" * 16, owner_run_id="github-run-1", fence=1, url=url, event=event)


@pytest.mark.parametrize(
    ("asking", "folder", "event", "expected"),
    [
        (None, "pr-preview/pr-7", None, False),
        ("", "docs/next/pr-7", "pull_request", False),
        ("docs/next/pr-7", "docs/next/pr-7", "pull_request", True),
        (None, "news/pr-2024", "push", True),
        (None, "docs", "pull_request", True),
    ],
)
def test_a_preview_counts_only_for_itself(asking, folder, event, expected):
    assert counts_for(asking, folder, run_of(event)) is expected


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (run_of("pull_request", "Acme/Blog"), True),
        (run_of("pull_request", "acme/blog-theme"), False),
        (run_of("push"), False),
    ],
)
def test_only_this_repositorys_previews_are_swept(run, expected):
    job = Job(server="https://example.com", repository="acme/blog", run_id=9)

    assert may_sweep(run, job) is expected


def test_a_sweep_is_bounded_and_a_few_runs_reach_every_doubtful_preview():
    sites = [Site(target=Target.parse("gh-pages"), folder=f"p/pr-{n}") for n in range(1, 31)]

    turns = [to_ask_about(sites, {1, 2, 3, 4, 5}, turn) for turn in (4, 5, 6)]

    assert [len(turn) for turn in turns] == [MOST_SWEPT] * 3
    assert {site for turn in turns for site in turn} == set(sites[5:])
