"""Pieces of Markdown, in which all text from outside stays text (rule 32)."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from textwrap import dedent
from urllib.parse import quote

from ..front.rows import Brief, Cell, Link, Quoted, Table
from ..model.text import printable

# An underscore inside a word is no markup. It stays, so that a token can still be found and hidden.
_MARKUP = re.compile(
    r"[\\`*{}\[\]<>&|~$#!@]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/|(?<=www)\.|^[-+=\s]|(?<=^\d)[.)]"
    r"|:(?=[\w+-]+:)(?!\d\d:)"
)
# GitHub looks for mentions and emoji codes in the rendered text, so escaping does not stop them.
_LIVELY = re.compile(r"(?<!\w)@\w[\w/-]*|:(?:[\w+-]*[a-z][\w+-]*|[+-]1|\d{3,4}):", re.ASCII | re.I)


def escaped(outside: str) -> str:
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", printable(outside))


def code(outside: str) -> str:
    return f"<code>{escaped(outside)}</code>"


def text(outside: str) -> str:
    """One line in which nothing is markup. Letters and the marks inside names stay readable."""
    line = printable(outside)
    between = map(escaped, _LIVELY.split(line))
    return next(between) + "".join(code(each) + next(between) for each in _LIVELY.findall(line))


def block(outside: str, language: str = "text") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", outside)), default=0))
    lines = "\n".join(map(printable, outside.split("\n")))
    return f"{fence}{language}\n{lines}\n{fence}"


def prose(message: str) -> Iterator[str]:
    """A message's sentences become paragraphs, which wrap, and what it indents becomes blocks."""
    lines = filter(str.strip, message.split("\n"))
    for is_indented, group in groupby(lines, lambda line: line.startswith(" ")):
        part = list(group)
        yield from [block(dedent("\n".join(part)))] if is_indented else map(text, part)


def link(label: str, url: str | None) -> str:
    if not url or not url.startswith(("http://", "https://")):
        return text(label)
    return f"[{text(label)}]({quote(url, safe=':/%?=')})"


def cell(content: Cell) -> str:
    match content:
        case Link():
            return link(*content)
        case Quoted():
            return code(content.text)
        case Brief():
            return text(content.text)
    return text(content)


def table(content: Table) -> str:
    rows = [
        map(text, content.header),
        ["---"] * len(content.header),
        *(map(cell, row) for row in content.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def folded(title: str, parts: Iterable[str]) -> str:
    """A part that opens on a click, or nothing if it would be empty."""
    body = "\n\n".join(parts)
    return body and f"<details><summary>{text(title)}</summary>\n\n{body}\n\n</details>"
