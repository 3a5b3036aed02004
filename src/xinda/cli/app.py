"""The commands, and the one place where an error becomes a message and an exit status."""

import os
import sys
from importlib import import_module

import click

from xinda.cli.messages import warn
from xinda.cli.options import BAD_INPUT, INTERRUPTED
from xinda.errors import XindaError
from xinda.formats.files import describe

_COMMANDS = "translate check glossary evaluate serve train corpus attention import info".split()


class _Commands(click.Group):
    """Imports only the command that is called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            self.commands = {name: click.Command(name) for name in _COMMANDS}  # to suggest from
            return None
        name = "importing" if cmd_name == "import" else cmd_name
        return getattr(import_module(f"xinda.cli.{name}"), name)

    def invoke(self, ctx: click.Context) -> object:
        """Click would exit with 1 for these, as if a check had failed."""
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except BrokenPipeError:  # its reader, such as `head`, has all that it wants
            sys.exit()


@click.group(cls=_Commands, context_settings={"show_default": True, "max_content_width": 120})
@click.version_option(package_name="xinda", message="xinda %(version)s")
def _xinda() -> None:
    """Translate English into Chinese, offline, with your terminology guaranteed."""


def main() -> None:
    # Whatever the locale says, Chinese must reach a pipe whole.
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            _xinda(prog_name="xinda")
        finally:
            sys.stdout.flush()
    except XindaError as error:
        _fail(str(error))
    except OSError as error:
        # Python would fail again, at exit, to write what is left in the buffer.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            _fail(f"{error.filename or 'cannot write the output'}: {describe(error)}")
        if isinstance(status := error.__context__, SystemExit):
            raise status from None


def _fail(message: str) -> None:
    warn(message)
    sys.exit(BAD_INPUT)
