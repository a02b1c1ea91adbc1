"""Splitting a source file into its header and its body, in the forms that generators read."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Self

from ..document import Record
from ..fields import yaml_data
from ..status import Invalid

LARGEST_FRONT_MATTER = 64 * 1024  # rule 33

_NULL = {"", "~", "null"}
_OPENING = re.compile(r"\s*+(---|\+\+\+|;;;)[ \t]*+(\w*+)[ \t]*\n")
_CLOSING = {
    "---": re.compile(r"^(?:---+|\.\.\.)[ \t]*$", re.MULTILINE),
    "+++": re.compile(r"^\+\+\+[ \t]*$", re.MULTILINE),
    ";;;": re.compile(r"^;;;[ \t]*$", re.MULTILINE),
}
# `Name: value`, and the same as reStructuredText, AsciiDoc, Org, TOML and JSON spell it.
_LINE = re.compile(r"""^(?::|#\+)?["']?([\w-]++)["']?[ \t]*+[:=](.*)""", re.MULTILINE)
_UNFENCED = re.compile(r"\s*+((?:(?:#\+|\")?[\w-]++\"?:.*+\n?(?:[ \t-]++[^\s-].*+\n?)*+)++)")
_TITLED = re.compile(r"\s*+(?:(?:[#=*~-]{3,}+\n)?(.++)\n[#=*~-]{3,}+|= (.++))\n\s*+((?::.++\n?)++)")
_SCRIPT_FIELD = re.compile(r"""\b(\w++)["']?\s*+[:=]\s*+("[^"\n]*"|'[^'\n]*'|\w+)""")
_HEADER_NAMES = {"title", "date", "slug", "status", "draft", "published", "layout"}


class Header(Record):
    """Fields by their names in any letter case. A dot in a name leads into a nested mapping."""

    data: Mapping[str, object] = {}
    problem: str = ""  # why only its plain lines could be read

    @classmethod
    def of(cls, data: Mapping[str, object], problem: str = "") -> Self:
        return cls(data={name.strip().lower(): data[name] for name in data}, problem=problem)

    def values(self, *names: str) -> tuple[str, ...]:
        found = (item for name in names for item in self._items(name))
        texts = (str(item).strip() for item in found if not isinstance(item, dict | list | None))
        return tuple(t.encode(errors="replace").decode() for t in texts if t.lower() not in _NULL)

    def value(self, *names: str) -> str:
        return next(iter(self.values(*names)), "")

    def parts(self, name: str) -> list[Self]:
        """The mapping, or each of the mappings, under a name."""
        return [self.of(item) for item in self._items(name) if isinstance(item, dict)]

    def _items(self, name: str) -> Iterator[object]:
        first, _, rest = name.partition(".")
        if first not in self.data:
            return
        if rest:
            yield from (item for part in self.parts(first) for item in part._items(rest))
        else:
            value = self.data[first]
            for item in value if isinstance(value, list) else [value]:
                yield from item if isinstance(item, list) else [item]


def split(text: str, file: str) -> tuple[Header, str]:
    if opening := _OPENING.match(text):
        return _fenced(text, opening, file)
    if text.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            fields, end = json.JSONDecoder().raw_decode(text.lstrip())
            if file.endswith(".ipynb"):
                return split(_cells(Header.of(fields)).lstrip("{"), file)
            return Header.of(fields), text.lstrip()[end:]
    return _unfenced(text, file)


def read_data(text: str, file: str) -> Header:
    """A file that is all settings. One that cannot be parsed is its generator's to refuse."""
    return _parsed(text, file.rpartition(".")[2], file)


def _fenced(text: str, opening: re.Match[str], file: str) -> tuple[Header, str]:
    fence, rest = opening[1], text[opening.end() :]
    closing = _CLOSING[fence].search(rest)
    if closing is None:
        return _lines(rest, f"{file}: the header is never closed with a {fence} line."), rest
    head, body = rest[: closing.start()], rest[closing.end() :]
    if len(head.encode()) > LARGEST_FRONT_MATTER:
        raise Invalid(f"{file}: the front matter is over the limit of 64 KiB. Move data out of it.")
    language = opening[2].lower() or {"---": "yaml", "+++": "toml", ";;;": "json"}[fence]
    return _parsed("\n" * opening[0].count("\n") + head, language, file), body


def _unfenced(text: str, file: str) -> tuple[Header, str]:
    start = text[:LARGEST_FRONT_MATTER]
    if titled := _TITLED.match(start):
        return _lines(f"title: {titled[1] or titled[2]}\n{titled[3]}"), text[titled.end() :]
    if (block := _UNFENCED.match(start)) and _HEADER_NAMES & (
        header := _lines(block[1])
    ).data.keys():
        rest = text[block.end() :]
        if closing := _CLOSING["---"].match(rest):  # Hexo needs no opening fence
            return _parsed(block[1], "yaml", file), rest[closing.end() :]
        return header, rest.removeprefix(";;;")
    return Header(), text


def _parsed(head: str, language: str, file: str) -> Header:
    try:
        if language in ("yaml", "yml"):
            return Header.of(yaml_data(head, file))
        if language == "toml":
            import tomllib

            return Header.of(tomllib.loads(head))
        if language == "json":
            return Header.of(json.loads(head if head.lstrip().startswith("{") else f"{{{head}}}"))
    except Invalid as error:
        return _lines(head, error.message)
    except (ValueError, RecursionError) as error:
        return _lines(head, f"{file}: this is not valid {language.upper()} ({error}).")
    # Eleventy's JavaScript, which is not run: only its literal values are read.
    return Header.of({name: _plain(value) for name, value in _SCRIPT_FIELD.findall(head)[::-1]})


def _lines(head: str, problem: str = "") -> Header:
    return Header.of({name: _plain(value) for name, value in _LINE.findall(head)[::-1]}, problem)


def _plain(value: str) -> str | list[str]:
    """One value, or a list of them in brackets."""
    text = value.partition(" #")[0].strip().strip(",")
    if text.startswith("[") and text.endswith("]") and text.count("[") == 1:
        return [item.strip().strip("\"'") for item in text[1:-1].split(",")]
    return text.strip().strip("\"'")


def _cells(notebook: Header) -> str:
    """A notebook's prose. Quarto takes the header from its first cell."""
    cells = (cell for cell in notebook.parts("cells") if cell.value("cell_type") != "code")
    lines = (cell.data.get("source", "") for cell in cells)
    return "\n\n".join("".join(map(str, x)) if isinstance(x, list) else str(x) for x in lines)
