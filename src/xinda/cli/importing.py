"""`xinda import`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import click

from xinda.cli import options
from xinda.cli.extras import require_extra
from xinda.cli.messages import say
from xinda.glossary import Glossary
from xinda.translator import count_cores


@click.command("import")
@click.argument("model", metavar="FOLDER_OR_HUB_ID")
@options.output(required=True, metavar="DIR", help="The model folder to write.")
@click.option(
    "--corpus",
    "corpora",
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="Pairs to build and test a shortlist with.",
)
@click.option(
    "--precision",
    type=click.Choice(["int8", "float32"]),
    show_default="int8, if the model bears it",
)
@options.threads
def importing(
    model: str,
    output: Path,
    corpora: Sequence[Path],
    precision: Literal["int8", "float32"] | None,
    threads: int | None,
) -> None:
    """Convert a Marian model, such as Helsinki-NLP/opus-mt-en-zh, into a model folder."""
    require_extra("train", "importing")

    from xinda.training.marian.importing import import_marian
    from xinda.training.publishing import Judge

    import_marian(
        model, output, precision, corpora, Judge(Glossary(), threads or count_cores(), say)
    )
    say(f"Finished. Translate with: xinda translate -m {output}")
