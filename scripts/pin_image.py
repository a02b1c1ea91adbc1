#!/usr/bin/env python3
"""Makes action.yml name a published image, so that a job pulls it and builds nothing."""

import argparse
import re
from pathlib import Path

BY_DIGEST = re.compile(r"[a-z0-9][a-z0-9._:/-]*@sha256:[0-9a-f]{64}")
DOCKERFILE = re.compile(r"^( +image: )Dockerfile$", re.MULTILINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", help="NAME@sha256:DIGEST")
    parser.add_argument("action", type=Path, help="the action.yml to rewrite")
    arguments = parser.parse_args()

    if not BY_DIGEST.fullmatch(arguments.image):
        parser.error(f"{arguments.image} is not a lower-case NAME@sha256:DIGEST; a tag could move")
    text = arguments.action.read_text(encoding="utf-8")
    pinned, count = DOCKERFILE.subn(rf"\1docker://{arguments.image}", text)
    if count != 1:
        parser.error(f"{arguments.action} must say 'image: Dockerfile' once; is it pinned already?")
    arguments.action.write_text(pinned, encoding="utf-8")


if __name__ == "__main__":
    main()
