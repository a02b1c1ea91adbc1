"""The source files that a generator's own settings leave out, or mark as drafts."""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ..site.patterns import Globs, at_any_depth, with_contents
from ..status import Invalid
from .front_matter import Header, read_data

_QUOTED = re.compile(r"""["']([^"'\n]++)["']""")


class Exclusion(NamedTuple):
    covers: Callable[[str], bool]
    is_draft: bool = False


def exclusions(path: str, read: Callable[[str], str]) -> Iterator[Exclusion]:
    """Those of one file, if it is a generator's settings. A pattern that is not ours is skipped."""
    folder, _, name = path.rpartition("/")
    with suppress(Invalid, re.error, RecursionError, OverflowError):
        if name == "_config.yml":  # Hexo's or Jekyll's
            config = read_data(read(path), path)
            source = posixpath.join(folder, config.value("source_dir", "source") or "source")
            yield _globs(source, *config.values("skip_render", "exclude"))
            yield _globs(folder, *config.values("exclude", "ignore"))
        elif name in ("mkdocs.yml", "mkdocs.yaml"):
            config = _yaml_keys(read(path), "docs_dir|exclude_docs|draft_docs")
            docs = posixpath.join(folder, config.value("docs_dir") or "docs")
            yield Exclusion(_ignored(docs, config.value("exclude_docs")))
            yield Exclusion(_ignored(docs, config.value("draft_docs")), is_draft=True)
        elif name == ".eleventyignore":
            yield Exclusion(_ignored(folder, read(path), is_anchored=True))
        elif name == "_quarto.yml":
            render = read_data(read(path), path).values("project.render")
            yield _globs(folder, *(pattern[1:] for pattern in render if pattern.startswith("!")))
        elif re.fullmatch(r"(?:config|hugo|zola)\.(?:toml|ya?ml|json)", name) and (
            "ignore" in read(path).lower()
        ):
            config = read_data(read(path), path)
            yield _globs(folder, *at_any_depth(config.values("ignored_content")))  # Zola's
            yield from map(_expression, config.values("ignorefiles"))  # Hugo's
        elif name == "pelicanconf.py":
            yield _globs(folder, *at_any_depth(_listed(read(path), "IGNORE_FILES")))
        elif name == "conf.py":  # Sphinx's
            yield _globs(folder, *_listed(read(path), "exclude_patterns"))


def _globs(folder: str, *patterns: str) -> Exclusion:
    paths = (posixpath.normpath(posixpath.join(folder, p.lstrip("/"))) for p in patterns)
    return Exclusion(Globs(with_contents(paths)).__contains__)


def _expression(pattern: str) -> Exclusion:
    """Hugo searches a file's absolute path."""
    expression = re.compile(pattern)
    return Exclusion(lambda path: expression.search(f"/{path}") is not None)


def _ignored(folder: str, text: str, *, is_anchored: bool = False) -> Callable[[str], bool]:
    """Lines as in .gitignore: the last one that matches decides, and `!` takes a file back."""
    rules = []
    for line in (line.partition(" #")[0].strip() for line in text.splitlines()):
        if line and not line.startswith("#"):
            pattern = [line.removeprefix("!")]
            covers = _globs(folder, *(pattern if is_anchored else at_any_depth(pattern))).covers
            rules.append((covers, not line.startswith("!")))
    return lambda path: next((is_out for covers, is_out in rules[::-1] if covers(path)), False)


def _yaml_keys(text: str, names: str) -> Header:
    """Only these keys, since the rest of the file may have tags that only MkDocs can read."""
    blocks = re.findall(rf"(?m)^(?:{names}):.*+\n?(?:[ \t].*+\n?|\n)*+", text)
    return read_data("".join(blocks), "mkdocs.yml")


def _listed(code: str, name: str) -> list[str]:
    """The literal strings of a list in Python settings, which are not run."""
    assigned = re.search(rf"(?m)^{name} *+= *+[\[(]([^\])]*+)", code)
    return _QUOTED.findall(assigned[1]) if assigned else []
