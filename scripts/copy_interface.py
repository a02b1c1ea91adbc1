#!/usr/bin/env python3
"""Copies the inputs and outputs of action.yml to the end of composite/action.yml."""

from pathlib import Path

import yaml

PROJECT = Path(__file__).parent.parent
DIVIDER = "# From here on, scripts/copy_interface.py writes this file from ../action.yml.\n"


def main() -> None:
    action = yaml.safe_load((PROJECT / "action.yml").read_text(encoding="utf-8"))
    for name, output in action["outputs"].items():
        output["value"] = f"${{{{ steps.step.outputs.{name} }}}}"
    interface = {section: action[section] for section in ("inputs", "outputs")}

    composite = PROJECT / "composite" / "action.yml"
    by_hand, _ = composite.read_text(encoding="utf-8").split(DIVIDER)
    copied = yaml.safe_dump(interface, sort_keys=False, allow_unicode=True, width=90)
    composite.write_text(by_hand + DIVIDER + copied, encoding="utf-8")


if __name__ == "__main__":
    main()
