"""The process group in which a user's command runs. A lease names it, for rule 11's proof."""

import itertools
import os
import subprocess
import sys

from ..model.owner import Process

HAS_GROUPS = sys.platform != "win32"
# It outlasts what is sent to the whole group, such as Ctrl-C or a script's `kill 0`.
_PLACEHOLDER = ["/bin/sh", "-c", "trap '' HUP INT QUIT TERM; read _"]
_numbers = itertools.count(1)


class Group:
    """The lease must name the group before any command starts, so a placeholder founds it.

    The placeholder keeps the group in being between two commands. It ends with us, since that
    closes its input.
    """

    def __init__(self) -> None:
        self._founder: subprocess.Popen[bytes] | None = None
        if HAS_GROUPS:
            self._founder = subprocess.Popen(
                _PLACEHOLDER,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={},
                process_group=0,
            )
        self.id = self._founder.pid if self._founder else None
        # Windows has no groups. There the number only tells one command's mark from another's.
        self.process = Process(pid=os.getpid(), group=self.id or next(_numbers))

    def close(self) -> None:
        """End the placeholder, and nothing else."""
        if founder := self._founder:
            self._founder = None
            founder.kill()
            founder.communicate()
