"""Each request of readback has a query of its own, so that a cache does not answer it."""

HOUR = 3600


def test_a_cache_that_holds_the_last_marker_does_not_hide_the_next(live_blog, host, repository):
    host.cache_seconds = HOUR
    for slug in ("frost", "thaw"):
        live_blog.site.add_post(slug)

        live_blog.publish(verify_timeout=0).expect("published")

        assert repository.publications()[-1]["evidence"] == "live"


def test_a_cache_that_holds_a_miss_does_not_hide_a_site_that_was_late(live_blog, host, repository):
    host.cache_seconds = HOUR
    host.freeze(answers=1)
    live_blog.site.add_post("frost")

    live_blog.publish(verify_timeout=30).expect("published")

    assert repository.publications()[-1]["evidence"] == "live"
