"""Options and exit statuses that several commands share."""

from functools import partial
from pathlib import Path
from typing import get_args

import click
from click import Choice, IntRange, option

from xinda.engine.search import DEFAULT_BEAM, MAX_BEAM
from xinda.text.scripts import Script
from xinda.translator import MAX_THREADS

CHECK_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

PATH = click.Path(path_type=Path, readable=False)  # whoever opens it says what is wrong

glossaries = option(
    "-g",
    "--glossary",
    "glossaries",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="A TSV, CSV, XLSX, TBX or JSON glossary. Of several, the later wins.",
)
model = option(
    "-m", "--model", type=PATH, metavar="DIR", help="A model folder, in place of the bundled model."
)
beam = option(
    "--beam",
    type=IntRange(1, MAX_BEAM),
    default=DEFAULT_BEAM,
    metavar="N",
    help="Hypotheses to keep; 1 is the fastest.",
)
threads = option(
    "--threads",
    type=IntRange(1, MAX_THREADS),
    metavar="N",
    show_default="one a core",
    help="Threads to use.",
)
encoding = option(
    "--encoding",
    metavar="NAME",
    show_default="detected",
    help="The input files' encoding, such as gb18030.",
)
report = option(
    "--report",
    type=PATH,
    metavar="FILE",
    help="Write each segment's terms and problems, as .html or .jsonl.",
)
to = option(
    "--to",
    type=Choice(get_args(Script)),
    default="zh-Hans",
    help="The script and region of the Chinese.",
)
seed = partial(option, "--seed", default=0, metavar="N", help="The random seed.")
aligned = option(
    "--aligned", is_flag=True, help="Read two files line for line, even if they hold tabs."
)
as_json = option("--json", "as_json", is_flag=True, help="Print JSON.")
output = partial(option, "-o", "--output", type=PATH)
paths = partial(click.argument, nargs=-1, type=PATH, required=True)
