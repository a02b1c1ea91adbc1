"""Spelling a path from the disk as Linux would, so that every system publishes the same names."""

import os
import sys


def composed(name: str) -> str:
    """macOS may give é as e and an accent. Git joins the two there, and so do a page's links."""
    if sys.platform != "darwin" or name.isascii():
        return name
    import unicodedata

    return unicodedata.normalize("NFC", name)


def portable(path: str) -> str:
    return composed(path.replace(os.sep, "/"))


def relative(path: str, directory: str = ".") -> str:
    """A path as seen from `directory`, with nothing in it of this machine.

    It starts with `..` if it lies outside.
    """
    path = path.replace("\\", "/")
    if not (os.path.isabs(path) or ".." in path or ":" in path):
        return portable(os.path.normpath(path))
    full = os.path.join(directory, path)
    try:
        found = os.path.relpath(full, directory)
        if found.startswith(".."):  # perhaps only through a link, as /tmp is one on macOS
            folder, name = os.path.split(full)
            real = os.path.join(os.path.realpath(folder), name)
            inside = os.path.relpath(real, os.path.realpath(directory))
            found = found if inside.startswith("..") else inside
    except ValueError:  # on Windows, no path leads to another drive
        found = f"../{path}"
    return portable(found)
