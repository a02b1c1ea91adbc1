"""Going back to the last publication is never refused, and is no excuse for a new fault."""

import pytest

from publish_lease.model.gate.finding import Kind
from tests.rigs.gated_site import GatedSite, page

ACCIDENTS = {
    "wiped": lambda built: {"site.css": built["site.css"]},
    "sources pushed": lambda built: {"posts/spring.md": "Words.", "Makefile": "all:"},
    "another base": lambda built: {p: t.replace('="/', '="/pre/') for p, t in built.items()},
    "another theme": lambda built: (
        {p: t.replace("site.css", "other.css") for p, t in built.items()} | {"other.css": "a {}"}
    ),
}


def after(accident, *, is_forced=False):
    """A site with oddities that are public, after someone has pushed a broken build."""
    site = GatedSite(public=False)
    site.built |= {"thanks.html": page("Thanks", head='<script src="/never.js"></script>')}
    site.built |= {"notes.bin": "Nothing refers to this."}
    site.publish()
    good, site.is_forced = site.built, is_forced
    site.built = ACCIDENTS[accident](good)
    site.deploy_by_other_means()
    site.built = good
    return site


@pytest.mark.parametrize("accident", ACCIDENTS)
@pytest.mark.parametrize("gate", ["auto", "enforce"])
def test_the_last_publication_goes_out_again_with_an_edit(accident, gate):
    site = after(accident)
    site.write_home("Mended.")

    assert site.passes(gate=gate).warnings == ""


@pytest.mark.parametrize("accident", ["wiped", "sources pushed"])
def test_a_repair_goes_out_though_a_forced_push_left_only_the_manifest(accident):
    after(accident, is_forced=True).passes()


@pytest.mark.parametrize("accident", ACCIDENTS)
@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("db.sql", "-- MySQL dump 10.13", Kind.SECRET),
        ("thanks.html", page("Thanks", head='<script src="/new.js"></script>'), Kind.NOT_THERE),
    ],
)
def test_a_repair_may_not_bring_a_fault_of_its_own(accident, path, text, kind):
    site = after(accident)
    site.built[path] = text

    assert site.refused().findings == {kind: [path]}


def test_a_new_warning_on_a_page_does_not_make_its_old_fault_new():
    site = after("wiped")
    site.built["thanks.html"] += "".join(f'<img src="{n}.png">' for n in range(3))

    assert "thanks.html (it shows" in site.passes().warnings


def test_a_stray_page_only_warns_in_a_repair():
    site = after("wiped")
    site.built["plans.html"] = page("Plans")

    assert "plans.html" in site.passes().warnings


def test_a_page_may_not_load_a_file_that_only_the_outside_push_had():
    site = after("another theme")
    site.built["thanks.html"] = page("Thanks", head='<link rel=stylesheet href="/other.css">')

    assert site.refused().findings == {Kind.NOT_LOADED: ["other.css"]}


def test_filling_a_blank_page_is_a_repair():
    site = GatedSite()
    site.built["posts/spring/index.html"] = ""
    site.publish(gate="report")
    site.built["posts/spring/index.html"] = page("Spring", head='<script src="/no.js"></script>')

    site.passes()


def adopting(old, new):
    site = GatedSite(public=False)
    own = site.built
    site.built = own | dict.fromkeys(old, "Theirs.")
    site.deploy_by_other_means()
    site.built = own | dict.fromkeys(new, "Ours.")
    return site


def test_the_first_publish_may_not_delete_most_of_the_branch_and_the_refusal_counts_it_all():
    site = adopting([f"charts/{n}.tgz" for n in range(30)], [])

    outcome = site.refused()

    assert list(outcome.findings) == [Kind.MOST_GONE]
    assert "removes 30 files, 30 of which this site did not publish" in outcome.refusal.message
    site.passes(keep=("charts",))


def test_the_first_publish_may_replace_many_hashed_files():
    adopting([f"js/{n}.a1.js" for n in range(30)], [f"js/{n}.b2.js" for n in range(30)]).passes()
