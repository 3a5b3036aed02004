"""Options and exit statuses that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from xinda.engine.search import MAX_BEAM
from xinda.text.scripts import Script
from xinda.translator import MAX_THREADS

CHECK_FAILED, BAD_INPUT = 1, 2

Glossaries = Annotated[
    list[Path] | None,
    Option(
        "-g",
        "--glossary",
        metavar="FILE",
        help="A TSV, CSV, XLSX, TBX or JSON glossary. Of several, the later wins.",
    ),
]
Model = Annotated[
    Path | None,
    Option("-m", "--model", metavar="DIR", help="A model folder, in place of the bundled model."),
]
Beam = Annotated[
    int, Option(min=1, max=MAX_BEAM, metavar="N", help="Hypotheses to keep; 1 is the fastest.")
]
Threads = Annotated[
    int | None,
    Option(min=1, max=MAX_THREADS, metavar="N", help="Threads to use.  [default: one a core]"),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="The input files' encoding, such as gb18030.  [default: detected]"),
]
Report = Annotated[
    Path | None,
    Option(metavar="FILE", help="Write each segment's terms and problems, as .html or .jsonl."),
]
To = Annotated[Script, Option(help="The script and region of the Chinese.")]
Aligned = Annotated[
    bool, Option("--aligned", help="Read two files line for line, even if they hold tabs.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
