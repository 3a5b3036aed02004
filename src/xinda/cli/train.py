"""`xinda train`"""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from xinda.cli import options
from xinda.engine.folder import BUNDLED, ModelFolder
from xinda.errors import XindaError
from xinda.glossary import Glossary
from xinda.translator import count_cores

_EXTRA = ("torch", "onnx", "onnxscript", "pydantic", "filelock")


def train(
    corpora: Annotated[
        list[Path],
        Argument(metavar="CORPUS...", help="Files of english<TAB>chinese, compressed or not."),
    ],
    output: Annotated[
        Path, Option("-o", "--output", metavar="DIR", help="The model folder to write or resume.")
    ],
    arch: Annotated[
        str | None, Option(metavar="NAME", help="The kind of network.  [default: transformer]")
    ] = None,
    minutes: Annotated[
        float | None,
        Option(metavar="N", help="Training time, summed over resumes.  [default: 5]"),
    ] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Steps, in place of --minutes.")] = None,
    dev: Annotated[Path | None, Option(metavar="FILE", help="Pairs to validate on.")] = None,
    glossaries: options.Glossaries = None,
    parent: Annotated[
        Path | None,
        Option("--from", metavar="MODEL", help="A model folder to go on from, or 'bundled'."),
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings, in TOML.")] = None,
    seed: Annotated[int, Option(min=0, max=2**32, metavar="N", help="The random seed.")] = 0,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a model on pair files. The same command again resumes."""
    if not all(map(find_spec, _EXTRA)):
        raise XindaError(
            "training needs the train extra; in Xinda's folder: pip install '.[train]'"
        )
    if arch not in (None, "transformer"):
        raise XindaError(f"unknown architecture {arch!r}; choose transformer")

    from xinda.cli.training_monitor import TerminalMonitor
    from xinda.training import job
    from xinda.training.schedule import Limit
    from xinda.training.settings import Settings, read_settings

    if parent == Path("bundled") and not parent.exists():
        parent = BUNDLED
    request = job.Job(
        corpora,
        output,
        Limit(minutes, steps),
        read_settings(config) if config else Settings(),
        dev,
        Glossary(glossaries or (), encoding=encoding),
        ModelFolder(parent) if parent else None,
        seed,
        threads or count_cores(),
        encoding,
    )
    with TerminalMonitor() as monitor:
        job.train(request, monitor)
