"""Reading site options from `.github/publish-lease.yml`."""

import json
import re
from pathlib import Path
from typing import Any

from ..model.fields import Field, decode_text, yaml_fields
from ..model.status import Invalid
from ..model.text import did_you_mean, printable
from .options import OPTIONS, SITE_OPTIONS

LARGEST_CONFIG = 1_000_000


def read_config(path: str, directory: str = ".") -> dict[str, tuple[str, list[str]]]:
    """Each option that the file sets: where it does, and its values as text."""
    try:
        with open(Path(directory, path), "rb") as file:
            data = file.read(LARGEST_CONFIG + 1)
    except OSError as error:
        raise Invalid(
            f"config {printable(path)} cannot be read: {error.strerror}. Check the path."
        ) from None
    if len(data) > LARGEST_CONFIG:
        raise Invalid(
            f"config {printable(path)} is over the limit of 1 MB. Use globs in place of lists of"
            " paths."
        )

    given: dict[str, tuple[str, list[str]]] = {}
    for field in yaml_fields(decode_text(data), path):
        where = f"{path}, line {field.line}"
        if field.name in given:
            raise Invalid(
                f"{where}: {field.name} is set twice. Keep one, and make it a list if it needs"
                " to be."
            )
        _check_against_schema(field, where)
        items = [field.value] if isinstance(field.value, str) else list(field.value or ())
        given[field.name] = (where, [] if field.value in ("~", "null") else items)
    return given


def schema(name: str) -> dict[str, Any]:
    """The schemas are inside an installed package, and beside it in a checkout or the image."""
    package = Path(__file__).parent.parent
    folder = package / "schemas" if (package / "schemas").is_dir() else package.parent / "schemas"
    loaded: dict[str, Any] = json.loads((folder / f"{name}.schema.json").read_bytes())
    return loaded


def _check_against_schema(field: Field, where: str) -> None:
    from jsonschema import Draft202012Validator

    value: object = (
        {}
        if field.value is None
        else field.value
        if isinstance(field.value, str)
        else list(field.value)
    )
    error = next(Draft202012Validator(schema("config")).iter_errors({field.name: value}), None)
    if error is None:
        return
    name = printable(field.name[:80])
    if error.validator == "additionalProperties":
        if field.name in OPTIONS:
            raise Invalid(f"{where}: {name} is not a site option. Give it as an input or a flag.")
        nearest = did_you_mean(
            re.sub("[_ ]", "-", field.name), (option.name for option in SITE_OPTIONS)
        )
        raise Invalid(
            f"{where}: there is no option {name!r}.{nearest or ' docs/reference.md lists them.'}"
        )
    expected = (
        "text, or a list of text" if OPTIONS[field.name].shape == "list" else "one plain value"
    )
    raise Invalid(
        f"{where}: {name} takes {expected}. Put quotes around a value that starts with {{, [ or *."
    )
