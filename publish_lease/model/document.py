"""How records become the JSON files that are stored, and back."""

from datetime import datetime
from typing import Annotated, Any, ClassVar, TypeVar, dataclass_transform

import msgspec

from .status import Corrupt, Invalid

FORMAT_VERSION = 1
MEGABYTE = 1_000_000

Time = Annotated[datetime, msgspec.Meta(tz=True)]
Count = Annotated[int, msgspec.Meta(ge=0)]
Revision = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{40}$")]
Id = Annotated[str, msgspec.Meta(pattern="^[0-9a-z][0-9a-z_-]{0,63}$")]


class _KeywordsOnly(msgspec.StructMeta):
    """msgspec hands `frozen` down to subclasses, but not `kw_only`."""

    def __new__(
        cls, name: str, bases: tuple[type, ...], body: dict[str, Any], **config: Any
    ) -> Any:
        return super().__new__(cls, name, bases, body, kw_only=True, **config)


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Record(msgspec.Struct, metaclass=_KeywordsOnly, frozen=True, forbid_unknown_fields=True):
    """An immutable value. A stored field that we do not know is an error, lest we drop it."""


class Document(Record, tag_field="schema_version", tag=FORMAT_VERSION):
    """A record that is a file of its own."""

    size_limit: ClassVar[int] = MEGABYTE  # rule 33


class _Versioned(msgspec.Struct):
    schema_version: int


D = TypeVar("D", bound=Document)


def encode(document: Document) -> bytes:
    data = msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"
    if len(data) > document.size_limit:
        raise Invalid(
            f"The {type(document).__name__.lower()} to be stored would be {len(data):,} bytes, and"
            f" the limit is {document.size_limit // MEGABYTE} MB. Publish less at once, or split"
            " the site with destination-dir."
        )
    return data


def decode(kind: type[D], data: bytes, where: str) -> D:
    """Read a document, or refuse (rule 5). `where` names the file and its commit."""
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        version = msgspec.json.decode(data, type=_Versioned).schema_version
        if version > FORMAT_VERSION:
            raise Corrupt(
                f"{where} has format version {version}, and this publish-lease reads up to"
                f" {FORMAT_VERSION}. Nothing was overwritten. Upgrade publish-lease.",
                repairable=False,
            )
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Corrupt(f"{where} cannot be read: {str(error)[:200]}.") from None
