"""`xinda import`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from xinda.cli import options
from xinda.cli.extras import require_extra
from xinda.cli.messages import say
from xinda.glossary import Glossary
from xinda.translator import count_cores


def import_model(
    model: Annotated[
        str, Argument(metavar="FOLDER_OR_HUB_ID", help="Such as Helsinki-NLP/opus-mt-en-zh.")
    ],
    output: Annotated[
        Path, Option("-o", "--output", metavar="DIR", help="The model folder to write.")
    ],
    corpora: Annotated[
        list[Path] | None,
        Option("--corpus", metavar="FILE", help="Pairs to build and test a shortlist with."),
    ] = None,
    precision: Annotated[
        Literal["int8", "float32"] | None, Option(help="[default: int8, if the model bears it]")
    ] = None,
    threads: options.Threads = None,
) -> None:
    """Convert a Marian model, such as OPUS-MT, into a model folder."""
    require_extra("train", "importing")

    from xinda.training.marian.importing import import_marian
    from xinda.training.publishing import Judge

    import_marian(
        model, output, precision, corpora or (), Judge(Glossary(), threads or count_cores(), say)
    )
    say(f"Finished. Translate with: xinda translate -m {output}")
