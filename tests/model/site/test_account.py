"""What a deploy removes or overwrites that it did not publish (rule 21)."""

import pytest

from publish_lease.model.site.losses import Losses, Published, condensed, count_losses


def files(**blobs):
    return {path: (0o100644, blob) for path, blob in blobs.items()}


OURS = Published(files=files(a="1", b="1", chart="1"), listed={"a", "b"})
PENDING = Published(files=files(a="2", c="1"), listed={"a", "c"})
REPORTED = Published(files=files(a="1", chart="1"), listed=None)


@pytest.mark.parametrize(
    ("there", "after", "ours", "expected"),
    [
        (files(a="1", b="1"), files(a="2"), [OURS], Losses()),
        (files(a="1", b="1", chart="1"), files(a="1"), [OURS], Losses(deleted=("chart",))),
        (
            files(a="edited", b="edited"),
            files(a="1"),
            [OURS],
            Losses(deleted=("b",), overwritten=("a",)),
        ),
        (files(a="edited"), files(a="edited"), [OURS], Losses()),
        (files(chart="1"), files(chart="2"), [OURS], Losses(overwritten=("chart",))),
        (files(a="1"), files(a="1", b="1", new="1"), [OURS], Losses(restored=("b",))),
        (files(a="2", b="1", c="1"), files(a="3"), [PENDING, OURS], Losses()),
        (files(a="1", chart="1"), files(a="2"), [REPORTED], Losses(deleted=("chart",))),
        (files(a="1", b="1"), files(a="2", c="1"), [], Losses(deleted=("b",), overwritten=("a",))),
    ],
    ids=[
        "own",
        "another-tool",
        "edited",
        "edit-is-in-the-build",
        "once-kept",
        "taken-down",
        "pending",
        "reported",
        "adopted",
    ],
)
def test_only_what_the_site_did_not_publish_is_a_loss(there, after, ours, expected):
    assert count_losses(there, after, ours) == expected


def test_a_full_folder_does_not_push_a_lone_file_out_of_the_list():
    paths = [*(f"charts/{n:03}.tgz" for n in range(240)), "dev/a.js", "dev/b.js", "verify.html"]

    assert condensed(paths) == [
        "charts/ (240 files, from charts/000.tgz on)",
        "dev/a.js",
        "dev/b.js",
        "verify.html",
    ]
