"""What the gate costs on a large site."""

from collections.abc import Callable
from functools import partial

from benchmarks.bench import LONGEST_COMMAND, TARGET, Bench, Row, Settings, interleave, open_bench
from benchmarks.publishing import POSTS, Blog
from tests.rigs.cli import Cost
from tests.rigs.repository import git

OLD_HOME = 4_000_000  # bytes that do not compress


class _Worded(Blog):
    """Its posts have words, so that each new one is searched for among the others."""

    def _text(self, size: int) -> str:
        return self.random.randbytes(size * 2 // 5).hex(" ", 2)


def one_new_post(settings: Settings) -> Row:
    posts = settings.scaled(10_000)
    with open_bench(delay=0) as bench:
        blog = _Worded(bench, posts, files_per_post=1)
        blog.publish()
        [cost] = interleave(settings.repeats, blog.publish_a_new_post)
        downloaded = _downloaded(blog)
    return Row(
        f"One new post among {posts:,}, lease included",
        "no old contents downloaded",
        f"{cost.seconds:.1f} s and {cost.peak_mb:.0f} MB; {downloaded / 1e6:.2f} MB downloaded",
        downloaded < OLD_HOME,
    )


def _downloaded(blog: Blog) -> int:
    """The bytes that a new post's publish downloads, when the page that it changes was large."""
    padding = blog.random.randbytes(OLD_HOME).hex()
    (blog.build / "index.html").write_text(f"<title>Home</title>{padding}")
    blog.publish()
    blog.bench.server.requests.clear()
    blog.publish_a_new_post()
    return sum(request.bytes_out for request in blog.bench.server.requests)


class _Redesigned(_Worded):
    """A tenth as many drafts as posts, all of one name, and a new stylesheet in every page."""

    def __init__(self, bench: Bench, posts: int) -> None:
        super().__init__(bench, 1)
        self._bodies = {f"{n // 100}/{n % 100}/post-{n}": self._prose() for n in range(posts)}
        for name, body in self._bodies.items():
            self._write(f"content/posts/{name}.md", f"---\ntitle: {name}\ntags: [a]\n---\n{body}")
        for number in range(posts // 10):
            self._write(
                f"content/posts/{number}/idea.md", f"---\ndraft: true\n---\n{self._prose()}"
            )
        self._commit()
        self._edition = 0

    def redesign(self) -> Cost:
        (self.build / f"site.{self._edition}.css").unlink(missing_ok=True)
        self._edition += 1
        self._write(f"public/site.{self._edition}.css", "p {}")
        head = f'<link rel="stylesheet" href="/site.{self._edition}.css"></head><body>'
        menu = "".join(f'<a href="/posts/{name}/">{name}</a>' for name in list(self._bodies)[:20])
        for name, body in self._bodies.items():
            page = f"<html><head><title>{name}</title>{head}{menu}<p>{body}</p></body></html>"
            self._write(f"public/posts/{name}/index.html", page)
        return self.publish()

    def add_near_copies(self) -> Cost:
        """Publish a hundredth more posts, each a public one with its start changed."""
        self._edition += 1
        for name, body in list(self._bodies.items())[::100]:
            copy, text = f"{name}-again-{self._edition}", self._text(200) + body[200:]
            self._write(f"content/posts/{copy}.md", f"---\ntitle: {copy}\n---\n{text}")
            self._write(f"public/posts/{copy}/index.html", f"<title>{copy}</title><p>{text}")
        self._commit()
        self.bench.start_job()
        options = POSTS | {"target": TARGET, "near_copies": "warn", "limit": LONGEST_COMMAND}
        answer, cost = self.bench.job.measure("deploy", **options)
        assert any("near-copy" in warning for warning in answer.expect("published")["warnings"])
        return cost

    def _commit(self) -> None:
        git(self.checkout, "add", "content")
        git(self.checkout, "-c", "maintenance.auto=false", "commit", "-qm", "Write")

    def _prose(self) -> str:
        return " ".join(f"{self._text(60)}." for _ in range(40))

    def _write(self, path: str, text: str) -> None:
        (self.checkout / path).parent.mkdir(parents=True, exist_ok=True)
        (self.checkout / path).write_text(text)


def every_page_changed(settings: Settings) -> Row:
    return _beside_a_tenth(settings, "Every page changed", _Redesigned.redesign)


def near_copies_sought(settings: Settings) -> Row:
    return _beside_a_tenth(
        settings, "A hundredth more, all near-copies", _Redesigned.add_near_copies
    )


def _beside_a_tenth(settings: Settings, name: str, work: Callable[[_Redesigned], Cost]) -> Row:
    posts = settings.scaled(10_000)
    with open_bench(delay=0) as one, open_bench(delay=0) as other:
        blogs = _Redesigned(one, posts // 10), _Redesigned(other, posts)
        for blog in blogs:
            blog.redesign()
        small, large = interleave(settings.repeats, *(partial(work, blog) for blog in blogs))
    time, memory = large.seconds / small.seconds, large.peak_mb / small.peak_mb
    return Row(
        f"{name}, {posts:,} posts and {posts // 10:,} drafts",
        "time and memory at most 12 times those of a tenth of it",
        f"{large.seconds:.1f} s, {time:.1f} times; {large.peak_mb:.0f} MB, {memory:.1f} times",
        max(time, memory) <= 12,
    )
