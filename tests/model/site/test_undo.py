"""Undoing our own commits on a branch that others commit to as well."""

import pytest

from publish_lease.model.site.going_back import undo, without_comments


@pytest.mark.parametrize(
    ("now", "steps", "files", "conflicts"),
    [
        ({"a": 3, "theirs": 1}, [{"a": (2, 3)}, {"a": (1, 2)}], {"a": 1, "theirs": 1}, []),
        ({"new": 1}, [{"new": (None, 1), "old": (1, None)}], {"old": 1}, []),
        ({"a": 1}, [{"a": (1, 2)}], {"a": 1}, []),
        ({"a": 9}, [{"a": (1, 2)}], {"a": 9}, ["a"]),
        ({"a": 3}, [{"a": (9, 3)}, {"a": (1, 2)}], {"a": 9}, ["a"]),
        ({"a/theirs": 1}, [{"a": (1, None)}], {"a": 1, "a/theirs": 1}, ["a"]),
    ],
    ids=[
        "two steps",
        "added and removed",
        "undone by hand already",
        "edited since",
        "edited in between",
        "a folder has taken its place",
    ],
)
def test_undo(now, steps, files, conflicts):
    assert undo(now, steps) == (files, conflicts)


def test_what_only_looks_like_a_comment_stays():
    page = b"a<!-- 10:00\n-->b<SCRIPT>x = '<!-- 1 -->'</script><!-- never closed"

    assert without_comments(page) == b"ab<SCRIPT>x = '<!-- 1 -->'</script>"
