"""`xinda attention`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from xinda.cli import options
from xinda.cli.extras import require_extra
from xinda.engine.folder import BUNDLED, ModelFolder
from xinda.glossary import Glossary
from xinda.translator import check_line


def attention(
    sentence: Annotated[str, Argument(metavar="SENTENCE", help="One sentence of English.")],
    output: Annotated[Path, Option("-o", "--output", metavar="FILE", help="A .png or an .svg.")],
    model: options.Model = None,
    glossaries: options.Glossaries = None,
) -> None:
    """Draw where a model looks as it translates a sentence."""
    require_extra("train", "a heat map")
    check_line(sentence, "the sentence")

    from xinda.training.heat_map import draw_attention

    print(
        draw_attention(ModelFolder(model or BUNDLED), sentence, Glossary(glossaries or ()), output)
    )
