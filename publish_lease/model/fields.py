"""Reading a file that a person saved: its text, and a YAML mapping of names to plain values."""

import codecs
from collections.abc import Iterable
from typing import TYPE_CHECKING

from .document import Record
from .status import Invalid

if TYPE_CHECKING:
    import yaml

DEEPEST_NESTING = 40


class Field(Record):
    """A scalar or a list of scalars, always as text. Anything more nested is None."""

    name: str
    line: int
    value: str | tuple[str, ...] | None


def decode_text(data: bytes) -> str:
    """The same text, whatever byte order mark and line endings the file was saved with."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def yaml_fields(text: str, file: str, first_line: int = 1) -> list[Field]:
    """Read the top level of a mapping. Aliases are never expanded, so they cannot multiply."""
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        # Composing recurses, and parsing does not. Each level of nesting takes one of these marks.
        if sum(map(text.count, "[{-:?")) > DEEPEST_NESTING:
            _refuse_deep_nesting(yaml.parse(text, Loader=loader), file)
        root = yaml.compose(text, Loader=loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{file}, line {mark.line + first_line}" if mark else file
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise Invalid(
            f"{where}: this is not valid YAML ({problem}). Indent with spaces, and put quotes"
            " around a value that has a colon or starts with *, { or [."
        ) from None
    if root is None or root.value == "":
        return []
    if not isinstance(root, yaml.MappingNode):
        raise Invalid(f"{file}, line {first_line}: expected lines of the form `name: value`.")
    return _fields(root, first_line, set())


def _refuse_deep_nesting(events: Iterable["yaml.Event"], file: str) -> None:
    import yaml

    depth = 0
    for event in events:
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST_NESTING:
            raise Invalid(f"{file} nests more than {DEEPEST_NESTING} levels deep. Flatten it.")


def _fields(mapping: "yaml.MappingNode", first_line: int, seen: set[int]) -> list[Field]:
    import yaml

    if id(mapping) in seen or len(seen) > DEEPEST_NESTING:
        return []
    seen.add(id(mapping))
    inherited, own = [], []
    for key, node in mapping.value:
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        if key.value == "<<":
            for base in (item for item in items if isinstance(item, yaml.MappingNode)):
                inherited += _fields(base, first_line, seen)
        elif isinstance(key, yaml.ScalarNode):
            value = None
            if isinstance(node, yaml.ScalarNode):
                value = node.value
            elif len(items) <= 1000 and all(isinstance(item, yaml.ScalarNode) for item in items):
                value = tuple(item.value for item in items)
            own.append(Field(name=key.value, line=key.start_mark.line + first_line, value=value))
    return inherited + own
