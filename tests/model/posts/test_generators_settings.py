"""A generator's own settings and meanings decide what is a draft, and what is withdrawn."""

import pytest

from publish_lease.model.gate.finding import Kind
from tests.rigs.gated_site import GatedSite, page, post

MKDOCS = "markdown_extensions:\n- emoji: !!python/name:material.emoji\nexclude_docs: |\n"


@pytest.mark.parametrize(
    ("folder", "name", "text"),
    [
        ("docs", "mkdocs.yml", MKDOCS + "  # Stale\n  old.md\n"),
        ("docs", "mkdocs.yml", MKDOCS + "  /posts/\n  !one.md\n"),
        ("src", "mkdocs.yml", "\ufeffdocs_dir: src\r\nexclude_docs: posts/old.md\r\n"),
        ("docs", "mkdocs.yml", "draft_docs: |\n  ol*.md\n"),
        ("content", "hugo.toml", r"ignoreFiles = ['/content/posts/old\.md$']"),
        ("content", "config/_default/hugo.yaml", "ignoreFiles: [old]"),
        ("content", "config.toml", 'ignored_content = ["*old.md"]'),
        ("source", "_config.yml", "skip_render: posts/old.md"),
        ("site", "_config.yml", "exclude: [site/posts/old.md]"),
        ("src", ".eleventyignore", "src/posts/old.md\n"),
        ("blog", "_quarto.yml", 'project:\n  render: ["*.md", "!blog/posts/old.md"]'),
        ("content", "pelicanconf.py", "IGNORE_FILES = [\n  '.#*',\n  'old.*',\n]"),
        ("docs", "docs/conf.py", 'exclude_patterns = ["posts/old.md"]'),
    ],
)
def test_a_post_that_the_settings_exclude_is_withdrawn(folder, name, text):
    site, posts = GatedSite(public=False), (f"{folder}/posts/*.md",)
    site.sources = {f"{folder}/posts/{slug}.md": post(slug, slug) for slug in ("one", "old")}
    site.built = {f"{slug}.html": page(slug) for slug in ("index", "one", "old")}
    site.publish(posts=posts)
    del site.built["old.html"]
    assert site.refused(posts=posts).findings == {Kind.POST_LOST: ["old.html"]}

    site.sources[name] = text
    assert site.passes(posts=posts).result.notes == (f"Withdrawn:\n  {folder}/posts/old.md",)


@pytest.mark.parametrize(
    "files",
    [{"hugo.toml": "ignoreFiles = ['(']"}, {"mkdocs.yml": "exclude_docs: ["}, {"conf.py": "\0"}],
)
def test_settings_that_cannot_be_read_exclude_nothing(files):
    site = GatedSite()
    site.sources |= files

    assert site.passes().result.notes == ()


@pytest.mark.parametrize(
    ("section", "settings", "drafts"),
    [
        ("_index.fr.md", "", ["b"]),
        ("_index.md", "", ["a", "c"]),
        ("_index.en.md", "", ["a", "c"]),
        ("_index.md", 'defaultContentLanguage = "fr"', ["a", "b"]),
    ],
)
def test_a_cascade_holds_for_its_own_language(section, settings, drafts):
    site = GatedSite(public=False)
    site.sources = {f"posts/{name}.md": post(name, name) for name in ("a", "b.fr", "c.en")}
    site.sources |= {
        "hugo.toml": settings,
        f"posts/{section}": post("All", cascade="{draft: true}"),
    }
    site.built = {f"{name}.html": page(name) for name in "abc"}

    assert site.refused().findings == {Kind.DRAFT_PAGE: [f"{name}.html" for name in drafts]}


@pytest.mark.parametrize(
    ("path", "field", "settings", "is_a_draft"),
    [
        ("proposals/p.md", {"status": "Draft"}, "_config.yml", False),
        ("proposals/p.md", {"status": "Draft"}, "pelicanconf.py", True),
        ("proposals/p.md", {"published": "false"}, "_config.yml", True),
        ("posts/p.md", {"status": "Draft"}, "_config.yml", True),
    ],
)
def test_outside_posts_a_status_counts_only_where_the_generator_reads_it(
    path, field, settings, is_a_draft
):
    site = GatedSite()
    site.sources |= {settings: "", path: post("Proposal", **field)}
    site.built[path.replace(".md", ".html")] = page("Proposal")

    assert bool(site.judge().refusal) == is_a_draft


@pytest.mark.parametrize(
    ("date", "is_named"),
    [("2026-06-01 08:00:00", True), ("2026-06-02T01:00", True), ("2026-06-03", False)],
)
def test_a_post_that_is_dated_hours_ahead_and_has_no_page_is_named(date, is_named):
    site = GatedSite()
    site.sources["posts/launch.md"] = post("Launch", date=date)

    assert ("posts/launch.md" in site.passes().warnings) == is_named
