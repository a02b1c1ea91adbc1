"""A commit of the source, and what a generator makes of it."""

import re
from dataclasses import dataclass, field

from tests.sequences.files import File, page


@dataclass(frozen=True, eq=False)
class Commit:
    """Of the source. Its build has each post as a page, and every other file as it is."""

    sha: str
    files: dict = field(repr=False)
    parent: "Commit | None" = field(repr=False)

    def descends_from(self, other):
        return self.parent is not None and (
            self.parent is other or self.parent.descends_from(other)
        )

    @property
    def posts(self):
        return {path: file for path, file in self.files.items() if path.endswith(".md")}

    @property
    def build(self):
        posts = self.posts
        pages = {page_of(path): page(file.data.decode()) for path, file in posts.items()}
        return {path: file for path, file in self.files.items() if path not in posts} | pages


def page_of(post):
    return f"{post.removeprefix('posts/').removesuffix('.md')}/index.html"


def home(text, stylesheet, script):
    loads = f'<link rel="stylesheet" href="/{stylesheet}"><script src="/{script}"></script>'
    return File(f"<html><title>Home</title>{loads}<body><p>{text}</p></body></html>".encode())


def home_and_its_files(files):
    """`files` are paths with their bytes."""
    return ["index.html", *re.findall(r'(?:href|src)="/(.+?)"', files["index.html"].decode())]
