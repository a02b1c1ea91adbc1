"""`diff`, and the same view in a dry run."""

import os

import pytest
from rich.cells import cell_len

from tests.rigs.git_server import READ_TOKEN
from tests.rigs.publisher import Publisher
from tests.rigs.sites import HugoSite, MkDocsSite

WORDS = {
    "English": ("Give each colony fifty litres of syrup. ", "fifty", "five"),
    "Chinese": ("秋天的时候每一群蜜蜂都要喂足够的糖浆以便过冬。", "糖浆", "花粉"),
}
AROUND = {
    "English": "Bees need care in every season of the year. ",
    "Chinese": "养蜂一年四季都要用心。",
}


def prices(word, **more):
    return {"prices/index.html": f"<title>Prices</title><p>{word} a month.</p>", **more}


def lay_out_hugo(site, menu, built):
    items = "".join(f'<li><a href="/">{name}</a></li>' for name in menu)
    site.write(
        "layouts/_default/baseof.html",
        f'<title>{{{{ .Title }}}}</title><ul>{items}</ul>{{{{ block "main" . }}}}{{{{ end }}}}'
        "<footer>Built {{ now }}</footer>",
    )


def lay_out_mkdocs(site, menu, built):
    links = "".join(f"\n  - {name}: https://example.com/{name}" for name in menu)
    site.write(
        "mkdocs.yml",
        f"site_name: Bees\ncopyright: Built {built}\nnav:\n  - guides/feeding.md{links}\n",
    )


@pytest.mark.parametrize(
    ("generator", "lay_out"), [(HugoSite, lay_out_hugo), (MkDocsSite, lay_out_mkdocs)]
)
def test_one_word_beside_a_new_menu_and_build_time_is_on_one_screen(
    cli, tmp_path, generator, lay_out
):
    blog = Publisher(cli.with_env(COLUMNS=80), generator(tmp_path / "blog"))
    for name in "abcd":
        blog.site.write(f"docs/{name}.md", f"# {name}")
    for turn, menu in enumerate([["About"], ["About", "Shop"]]):
        for slug, language in (("feeding", "English"), ("wei", "Chinese")):
            sentence, old, new = WORDS[language]
            body = AROUND[language] * 9 + sentence.replace(old, [old, new][turn])
            blog.site.add_post(slug, body=body + AROUND[language] * 9)
        lay_out(blog.site, menu, f"2026-12-0{turn + 1} 10:00:00")
        blog.site.build()
        blog("deploy", site_dir=blog.site.site_dir).expect("published")

    screen = blog("diff", json=False).stdout

    assert len(screen.splitlines()) <= 24
    assert max(map(cell_len, screen.splitlines())) <= 80
    for words in ("[-fifty-]", "{+five+}", "[-糖浆-]{+花粉+}", "{+Shop+}", "Built"):
        assert screen.count(words) == 1, screen


def test_it_compares_the_last_two_with_no_checkout_in_few_requests(folders, server):
    folders.publish("old.html", files=prices("Ten", **{"a.js": "1"}))
    first = folders.publish("old.html", files=prices("Two", **{"a.js": "1"}))["publication_id"]
    last = folders.publish(files=prices("Nine", **{"b.png": "2"}))["publication_id"]
    server.requests.clear()

    answer = folders.cli.with_env(GITHUB_TOKEN=READ_TOKEN)("diff").expect("ok")

    assert len(server.requests) <= 6
    assert (answer["from_id"], answer["to_id"], answer["target"]) == (first, last, "gh-pages")
    assert (answer["added"], answer["removed"]) == (["b.png"], ["a.js", "old.html"])
    assert answer["changed"] == ["prices/index.html"]
    assert answer["pages"][-1]["words"] == ["[-Two-] {+Nine+} a month."]
    backwards = folders("diff", **{"from": last[:6], "to": first[:6].lstrip("0")})
    assert "[-Nine-] {+Two+}" in backwards["message"]


def test_a_first_publication_is_compared_with_the_site_that_it_took_over(folders, repository):
    repository.push("gh-pages", prices("Ten", **{"CNAME": "a.example", "1.0/a.html": "Kept"}))
    folders.publish(files=prices("Two"), keep="1.0")

    answer = folders("diff").expect("ok")

    assert (answer["from_id"], answer["added"], answer["removed"]) == (None, ["index.html"], [])
    assert "[-Ten-] {+Two+}" in answer["message"]


def test_each_site_is_compared_with_itself_and_a_preview_only_if_it_is_named(folders):
    root = folders.publish(files=prices("Ten"))["publication_id"]
    for word, folder in (("One", "v1"), ("Two", ""), ("Six", "v1"), ("New", "pr-preview/pr-7")):
        last = folders.publish(files=prices(word), destination_dir=folder)["publication_id"]

    assert "[-One-] {+Six+}" in folders("diff")["message"]
    assert "[-Ten-] {+Two+}" in folders("diff", **{"from": root})["message"]
    assert folders("diff", destination_dir="pr-preview/pr-7")["to_id"] == last
    for options, cause in (
        ({"from": root, "to": last}, "of one site"),
        ({"to": root, "destination_dir": "v1"}, "Leave destination-dir out"),
        ({"to": "999"}, "has no publication 999"),
        ({"destination_dir": "v2"}, "Nothing has been published on v2/"),
        ({"target": "gh-page"}, "Did you mean gh-pages?"),
    ):
        assert cause in folders("diff", **options).expect("invalid")["message"]


def test_on_a_host_it_compares_kept_builds_and_names_those_that_are_left(folders):
    host = {"target": "environment:production"}
    gone, *_ = (
        folders.publish(files=prices(word), deploy_command="true", keep_builds=2, **host)
        for word in ("One", "Ten", "Two")
    )

    assert "[-Ten-] {+Two+}" in folders("diff", **host).expect("ok")["message"]
    kept = folders("history", **host)["kept_builds"]
    refusal = folders("diff", **host, **{"from": gone["publication_id"]}).expect("invalid")
    assert len(kept) == 2
    assert all(name in refusal["message"] for name in kept)
    assert folders("status", **host)["targets"][0]["sites"][0]["kept_builds"] == kept


def test_after_a_force_push_it_says_that_the_commit_is_gone(folders, repository):
    folders.publish(files=prices("Ten"))
    folders.publish(files=prices("Two"))
    repository.git("update-ref", "refs/heads/gh-pages", repository.tip("main"))
    repository.git("gc", "--quiet", "--prune=now")

    assert "force push" in folders("diff").expect("invalid")["message"]
    assert folders("history", url="/prices/").expect("ok")["page"][0]["change"] == "changed"
    assert "force push" in folders("status").expect("ok")["message"]


def test_a_dry_run_shows_the_words_and_a_deploy_downloads_no_page(folders, server):
    large = prices("Ten", **{"js/picker.js": "1"})
    large["big.html"] = f"<title>Big</title><!-- {os.urandom(200_000).hex()} -->"
    folders.publish(files=large)
    folders.build(files=prices("Nine", **{"big.html": "<title>Big</title>"}))

    def downloaded(**options):
        server.requests.clear()
        return folders.deploy(**options), sum(each.bytes_out for each in server.requests)

    answer, size = downloaded(dry_run=True)
    assert (answer.expect("staged")["removed"], answer["markup_only"]) == (["js/picker.js"], 1)
    assert answer["changed"] == ["big.html", "prices/index.html"]
    shown = folders.deploy(dry_run=True, json=False).stdout
    assert shown.count("[-Ten-] {+Nine+} a month.") == shown.count("- /js/picker.js") == 1
    assert downloaded()[1] < 100_000 < size
    assert "[-Nine-] {+Ten+}" in folders("rollback", dry_run=True).expect("staged")["message"]


@pytest.mark.parametrize("columns", [None, 40])
def test_a_pages_words_are_no_command_to_a_terminal_or_a_runner(folders, columns):
    folders.publish(files=prices("Ten"))
    hostile = "\x1b[2J\x07 [bold]b[/bold] :smile: ##[error]x " + "::error::x " * 9
    folders.publish(files=prices(hostile, **{"\x1b[1m.html": f"<title>{hostile}</title>"}))
    cli = folders.cli.with_env(COLUMNS=columns)

    for shown in (cli("diff", json=False), cli("history", url="/prices/", json=False)):
        assert ":smile:" in "".join(shown.stdout.split())
        assert not any(mark in shown.stdout for mark in ("\x1b", "\x07", "##["))
        assert not any(line.lstrip().startswith("::") for line in shown.stdout.splitlines())


def test_a_dry_run_with_no_kept_build_says_that_it_cannot_tell_all(folders):
    host = {"target": "slot:docs", "deploy_command": "true", "keep_builds": 0}
    folders.publish(files=prices("Ten"), **host)
    folders.build("new.html", files=prices("Two"))

    answer = folders.deploy(dry_run=True, **host).expect("staged")

    assert (answer["added"], answer["pages"][0]["title"]) == (["new.html"], "new.html")
    assert "more may have changed" in answer["message"]
