"""Seeded sequences agree with the model, and the model notices when a fix is taken out."""

from collections import Counter

import pytest

from publish_lease.steps import new_claim
from publish_lease.steps.builds import site_commit
from publish_lease.steps.builds.site_tree import SiteTree
from publish_lease.steps.gating import build_check
from publish_lease.steps.gating.ancestry import SourceHistory
from tests.sequences.machine import play

RESULTS = {
    "deploy: already-published",
    "deploy: gate-failed",
    "deploy: published",
    "deploy: superseded",
    "lookup: ok",
    "preview: published",
    "preview: removed",
    "publish: published",
    "remove: invalid",
    "remove: removed",
    "rollback: invalid",
    "rollback: rolled-back",
    "run: released",
}


def test_sequences_agree_with_the_model():
    seen = Counter()
    play(0, 150, seen)
    assert seen.keys() >= RESULTS


def returns(value):
    return lambda *_: value


@pytest.mark.parametrize(
    ("owner", "name", "without_the_fix", "expected"),
    [
        pytest.param(
            SourceHistory,
            "triggered_by",
            returns(None),
            "it should be superseded",
            id="a job with no checkout has no revision",
        ),
        pytest.param(
            SiteTree,
            "refuse_collisions",
            returns(None),
            "it should be gate-failed",
            id="a file replaces another's folder",
        ),
        pytest.param(
            SiteTree,
            "has_ended",
            returns(False),
            "the branch is wrong at docs|refused for no reason",
            id="a deleted site keeps its folder",
        ),
        pytest.param(
            build_check,
            "shape",
            returns("always the same"),
            "it is not published already",
            id="a new mode or a volatile page is no change",
        ),
        pytest.param(
            SiteTree,
            "has_changed_since",
            returns(False),
            "it went back too far|refused for no reason",
            id="rollback overlooks a failed deploy",
        ),
        pytest.param(
            new_claim,
            "_adopted",
            returns(None),
            "refused for no reason: .* no earlier publication",
            id="a first publish cannot be rolled back",
        ),
        pytest.param(
            site_commit,
            "beside_revision",
            returns({}),
            "the branch is wrong at",
            id="revision deletes what is others'",
        ),
    ],
)
def test_the_model_finds_a_fault(owner, name, without_the_fix, expected, monkeypatch):
    monkeypatch.setattr(owner, name, without_the_fix)
    with pytest.raises(AssertionError, match=expected):
        play(0, 2000, Counter(), shortens=False)
