"""An HTML page as a visitor reads it: its text, and the stylesheets and scripts that it loads."""

import re
from enum import StrEnum
from html.parser import HTMLParser

from ..document import Record
from ..fields import decode_text

_NOT_SHOWN = {"script", "style", "template", "noscript", "iframe", "title", "desc", "metadata"}
# These stand inside a line of text. Any other tag of HTML's own starts a new block.
_INLINE = re.compile(
    "a|abbr|b|bd[io]|big|cite|code|data|del|dfn|em|font|i|img|ins|kbd|mark|nobr|q|r[bpt]|ruby|s"
    "|samp|small|span|strike|strong|su[bp]|time|tt|u|var|wbr|.+-.+"
)
_SCRIPT_TYPE = re.compile(r"|.*(javascript|ecmascript|module)")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f"
    "\U00020000-\U0003ffff"
)
_WORD = rf"(?:[{_UNSPACED}]|[^\s{_UNSPACED}]+)\s*"  # slow to compile, so only on first use
_NO_WIDTH = re.compile("[\u00ad\u200b\u2060\ufeff]")


class AssetKind(StrEnum):
    STYLESHEET = "stylesheet"
    SCRIPT = "script"
    MODULE = "module"  # a script that browsers run only if it is served as JavaScript


class Load(Record):
    kind: AssetKind
    link: str  # as the page spells it


class Visible(Record):
    title: str
    blocks: tuple[str, ...]  # each heading, paragraph, item or cell, with single spaces
    loads: tuple[Load, ...]
    base: str  # of `<base href>`, which relative links start from; empty if there is none


def read_page(data: bytes) -> Visible:
    reader = _Reader()
    # Some versions of Python's parser raise on a malformed `<![` section.
    reader.feed(decode_text(data).replace("<![", "<!-[") + "\n")
    # It is not closed. A browser drops a tag that never ends, and `close` takes minutes over many.
    blocks = (_squeezed("".join(parts)) for parts in reader.blocks)
    return Visible(
        title=_squeezed("".join(reader.title)),
        blocks=tuple(filter(None, blocks)),
        loads=tuple(dict.fromkeys(reader.loads)),
        base=reader.base,
    )


def words(block: str) -> list[str]:
    """Each word keeps the space after it, so `"".join(words(block))` is the block again.

    In a script with no spaces, such as Chinese or Japanese, each character counts as a word.
    """
    return re.findall(_WORD, block)


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title: list[str] = []
        self.blocks: list[list[str]] = [[]]
        self.loads: list[Load] = []
        self.base = ""
        self._hidden_by, self._depth = "", 0  # the outermost open tag whose content is not shown
        self._is_past_title = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._depth:
            self._depth += tag == self._hidden_by
            return
        if tag in ("link", "script", "base"):
            self._note_load(tag, {name: (value or "").strip() for name, value in reversed(attrs)})
        elif tag == "svg":
            self._is_past_title = True  # a picture's title is not the page's
        elif tag not in _NOT_SHOWN:
            self._end_block(tag)
        if tag in _NOT_SHOWN:
            self._hidden_by, self._depth = tag, 1

    def handle_endtag(self, tag: str) -> None:
        if self._depth:
            self._depth -= tag == self._hidden_by
            self._is_past_title |= tag == "title"
        elif tag not in ("svg", "link"):
            self._end_block(tag)

    def handle_data(self, data: str) -> None:
        if not self._depth:
            self.blocks[-1].append(data)
        elif self._hidden_by == "title" and not self._is_past_title:
            self.title.append(data)

    def _end_block(self, tag: str) -> None:
        if self.blocks[-1] and not _INLINE.fullmatch(tag):
            self.blocks.append([])

    def _note_load(self, tag: str, values: dict[str, str]) -> None:
        link = values.get("src" if tag == "script" else "href", "")
        if tag == "base":
            self.base = self.base or link
        elif link and (kind := _script_kind(values) if tag == "script" else _link_kind(values)):
            self.loads.append(Load(kind=kind, link=link))


def _script_kind(values: dict[str, str]) -> AssetKind | None:
    language = values.get("type", "").lower()
    if "nomodule" in values or not _SCRIPT_TYPE.fullmatch(language):
        return None
    return AssetKind.MODULE if language.endswith("module") else AssetKind.SCRIPT


def _link_kind(values: dict[str, str]) -> AssetKind | None:
    relations = values.get("rel", "").lower().split()
    preloaded = values.get("as", "").lower() if "preload" in relations else ""
    if "stylesheet" in relations or preloaded == "style":
        return AssetKind.STYLESHEET
    if "modulepreload" in relations:
        return AssetKind.MODULE
    return AssetKind.SCRIPT if preloaded == "script" else None


def _squeezed(text: str) -> str:
    return " ".join(_NO_WIDTH.sub("", text).split())
