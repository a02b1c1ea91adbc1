"""The `publish-lease` command, made from the table of options."""

import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from .. import __version__
from ..front.commands import COMMANDS, Command
from ..front.guard import guarded
from ..front.invocation import find_command, parse
from ..front.log import Log
from ..front.options import Option
from ..model.status import Invalid
from ..steps.result import Result, refused
from .output import show

PROGRAM = "publish-lease"


def main(arguments: list[str]) -> int:
    try:
        status = _group.main(arguments, prog_name=PROGRAM, standalone_mode=False)
    except click.Abort:
        status = 130
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        status = 0
    except (click.UsageError, Invalid) as error:
        hint = (
            f" See `{error.ctx.command_path} --help`."
            if isinstance(error, click.UsageError) and error.ctx
            else ""
        )
        message = error.format_message() if isinstance(error, click.UsageError) else error.message
        result = refused(Invalid(message + hint))
        own = arguments[: arguments.index("--")] if "--" in arguments else arguments
        show(result, Log(sys.stderr), as_json="--json" in own)
        status = result.exit_code
    return int(status or 0)


def _invoke(command: Command, json: bool, argv: Sequence[str] = (), **options: Any) -> int:
    log = Log(sys.stderr)
    given = {
        option.name: ["true"] if value is True else [value] if isinstance(value, str) else value
        for option in command.options
        if (value := options[option.field])
    }

    def work() -> Result:
        invocation = parse(command, given, os.environ)
        from ..front.environment import Environment
        from ..front.session import Session

        session = Session(invocation, Environment(os.environ), log)
        return session.run(argv, spare_stdout=json) if command.starts_program else session.execute()

    return guarded(work, partial(show, log=log, as_json=json, aside=command.starts_program), log)


def _parameter(option: Option) -> click.Option:
    default = f" [default: {option.default}]" if option.default and option.shape != "flag" else ""
    repeat = " May be repeated." if option.shape == "list" else ""
    return click.Option(
        [f"--{option.name}", option.field],
        is_flag=option.shape == "flag" or None,  # False would make the value optional
        multiple=option.shape == "list",
        metavar=option.metavar,
        type=click.Path(readable=False) if option.metavar in ("DIR", "FILE") else None,
        help=option.help + repeat + default,
    )


def _example(name: str, arguments: str) -> str:
    return f"\b\nExample:\n  {PROGRAM} {name} {arguments}".rstrip()


class _Commands(click.Group):
    """Builds only the command that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS, *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands or (ctx.resilient_parsing and cmd_name not in COMMANDS):
            return self.commands.get(cmd_name)
        command = find_command(cmd_name)
        parameters: list[click.Parameter] = [_parameter(option) for option in command.options]
        parameters.append(
            click.Option(["--json"], is_flag=True, help="Print the result as one JSON object.")
        )
        if command.starts_program:
            parameters.append(click.Argument(["argv"], nargs=-1, metavar="-- COMMAND..."))
        return click.Command(
            command.name,
            callback=partial(_invoke, command),
            params=parameters,
            help=command.help,
            short_help=command.help,
            epilog=_example(command.name, command.example),
        )


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_example("run", COMMANDS["run"].example),
)
@click.version_option(__version__, prog_name=PROGRAM, message="%(prog)s %(version)s")
def _group() -> None:
    """No lease, no publish. Publishers take turns, builds are checked, and git keeps receipts."""


@_group.command(epilog=_example("demo", ""))
def demo() -> int:
    """Show a race, a crash, a publish and a rollback, on a temporary repository."""
    from .demo import run_demo

    return run_demo()


@_group.command(epilog=_example("completion", "bash >> ~/.bashrc"))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> int:
    """Print the script that sets up completion in a shell."""
    from click.shell_completion import shell_complete

    return shell_complete(_group, {}, PROGRAM, "_PUBLISH_LEASE_COMPLETE", f"{shell}_source")
