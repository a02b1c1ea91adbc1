"""Which program starts a user's command, on each system."""

import ntpath
import os
import shutil
from collections.abc import Mapping, Sequence

from ..model.status import Invalid

CommandLine = Sequence[str] | str  # Windows' cmd reads its line itself, so it gets one string


def shell_line(command: str, variables: Mapping[str, str], platform: str) -> CommandLine:
    """Bash where there is one. It stops at the first failure, also inside a pipeline."""
    script = command.replace("\r\n", "\n")
    if bash := _bash(variables, platform):
        return [bash, "--noprofile", "--norc", "-e", "-o", "pipefail", "-c", script]
    if platform != "win32":
        return ["/bin/sh", "-e", "-c", script]
    steps = " && ".join(line for line in script.split("\n") if line.strip())  # it reads one line
    return f'"{variables.get("COMSPEC", "cmd.exe")}" /d /s /c "{steps}"'


def program_line(command: Sequence[str], variables: Mapping[str, str], platform: str) -> list[str]:
    """The command of `run`. Windows does not read a #! line, so Git's bash starts such a script."""
    if not command:
        raise Invalid("run needs a command, as in: publish-lease run --target X -- ./deploy.sh")
    name, *arguments = command
    if platform == "win32" and _is_script(name):
        bash = _bash(variables, platform)
        if bash is None:
            raise Invalid(
                f"{name!r} is a script, and Windows needs bash to start it. Install Git for"
                " Windows, or put the script's interpreter before its name."
            )
        script = os.path.abspath(name).replace("\\", "/")
        return [bash, "--noprofile", "--norc", "-c", '"$0" "$@"', script, *arguments]
    program = shutil.which(name, path=variables.get("PATH"))
    if program is None:
        raise Invalid(
            f"{name!r} is not a program that can be run. Check its path, and that it is"
            " executable (chmod +x)."
        )
    return [program, *arguments]


def _is_script(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return path.lower().endswith(".sh") or file.read(2) == b"#!"
    except OSError:
        return False


def _bash(variables: Mapping[str, str], platform: str) -> str | None:
    path = variables.get("PATH")
    if platform != "win32":
        return shutil.which("bash", path=path)
    # The bash.exe that comes with Windows starts WSL, which has none of the job's tools.
    bash = shutil.which("bash.exe", path=path)
    if bash and ntpath.basename(ntpath.dirname(bash)).lower() not in ("system32", "windowsapps"):
        return bash
    git = shutil.which("git.exe", path=path)
    beside_git = git and os.path.join(os.path.dirname(os.path.dirname(git)), "bin", "bash.exe")
    return beside_git if beside_git and os.path.isfile(beside_git) else None
