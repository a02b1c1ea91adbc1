"""Telling whether the source and the lease are in one repository."""

import pytest

from publish_lease.front.environment import Environment
from publish_lease.model.location import Location


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("https://github.com/acme/blog.git", "git@github.com:Acme/Blog", True),
        ("https://github.com/acme/blog", "https://github.com/acme/site", False),
        ("https://x:y@git.example/blog.git", "https://git.example:443/blog/", True),
        ("https://git.example/blog", "https://git.example:8443/blog", False),
        ("ann@git.example:blog", "bob@git.example:blog", False),
        ("/srv/blog/.git", "file:///srv/blog/", True),
        ("/srv/blog", "/srv/blog.git", False),
    ],
)
def test_only_another_spelling_is_the_same_repository(one, other, is_same):
    assert Environment({}).is_same(Location.parse(one), Location.parse(other)) is is_same
