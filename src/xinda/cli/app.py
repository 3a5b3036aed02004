"""The commands, and the one place where an error becomes a message and an exit status."""

import os
import sys
from typing import Annotated

import typer

from xinda.cli import (
    attention,
    check,
    corpus,
    evaluate,
    glossary,
    importing,
    info,
    serve,
    train,
    translate,
)
from xinda.cli.messages import warn
from xinda.cli.options import BAD_INPUT
from xinda.errors import XindaError
from xinda.formats.files import describe

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    translate.translate,
    check.check,
    train.train,
    evaluate.evaluate,
    serve.serve,
    attention.attention,
    info.info,
):
    app.command()(command)
app.command("import")(importing.import_model)
app.add_typer(corpus.app, name="corpus")
app.add_typer(glossary.app, name="glossary")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"xinda {version('xinda')}")
        raise typer.Exit


@app.callback()
def _xinda(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Translate English into Chinese, offline, with your terminology guaranteed."""


def main() -> None:
    # Whatever the locale says, Chinese must reach a pipe whole.
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            app(prog_name="xinda")
        finally:
            sys.stdout.flush()
    except XindaError as error:
        _fail(str(error))
    except OSError as error:
        # Python would fail again, at exit, to write what is left in the buffer.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            _fail(f"{error.filename or 'cannot write the output'}: {describe(error)}")


def _fail(message: str) -> None:
    warn(message)
    sys.exit(BAD_INPUT)
