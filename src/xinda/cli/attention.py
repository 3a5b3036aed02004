"""`xinda attention`"""

from collections.abc import Sequence
from pathlib import Path

import click

from xinda.cli import options
from xinda.cli.extras import require_extra
from xinda.engine.folder import ModelFolder
from xinda.glossary import Glossary
from xinda.translator import check_line


@click.command()
@click.argument("sentence")
@options.output(required=True, metavar="FILE", help="A .png or an .svg.")
@options.model
@options.glossaries
def attention(sentence: str, output: Path, model: Path | None, glossaries: Sequence[Path]) -> None:
    """Draw where a model looks as it translates one sentence of English."""
    require_extra("train", "a heat map")
    check_line(sentence, "the sentence")

    from xinda.training.heat_map import draw_attention

    print(draw_attention(ModelFolder(model), sentence, Glossary(glossaries), output))
