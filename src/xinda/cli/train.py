"""`xinda train`"""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from xinda.cli import options
from xinda.cli.extras import require_extra
from xinda.engine.folder import BUNDLED, ModelFolder
from xinda.glossary import Glossary
from xinda.translator import count_cores


def train(
    corpora: Annotated[
        list[Path],
        Argument(metavar="CORPUS...", help="Pair files, or two files that match line for line."),
    ],
    output: Annotated[
        Path, Option("-o", "--output", metavar="DIR", help="The model folder to write or resume.")
    ],
    arch: Annotated[
        str | None, Option(metavar="NAME", help="transformer (the default), lstm, gru or conv.")
    ] = None,
    minutes: Annotated[
        float | None,
        Option(metavar="N", help="Training time, summed over resumes.  [default: 5]"),
    ] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Steps, in place of --minutes.")] = None,
    dev: Annotated[
        Path | None, Option(metavar="FILE", help="Pairs to validate on.  [default: held out]")
    ] = None,
    glossaries: options.Glossaries = None,
    parent: Annotated[
        Path | None,
        Option("--from", metavar="MODEL", help="A model folder to go on from, or 'bundled'."),
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings, in TOML.")] = None,
    seed: Annotated[int, Option(min=0, max=2**32, metavar="N", help="The random seed.")] = 0,
    aligned: options.Aligned = False,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a model on pair files. The same command again resumes."""
    require_extra("train", "training")

    from xinda.cli.training_monitor import TerminalMonitor
    from xinda.training import run
    from xinda.training.job import Job
    from xinda.training.schedule import Limit
    from xinda.training.settings import read_settings
    from xinda.training.workers import join_team

    threads = threads or max(1, count_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
    if parent == Path("bundled") and not parent.exists():
        parent = BUNDLED
    with join_team() as team, TerminalMonitor(quiet=not team.is_led_here) as monitor:
        if not team.is_led_here:
            run.follow(team, threads, monitor)
            return
        job = Job(
            corpora,
            output,
            Limit(minutes, steps),
            read_settings(config, arch),
            dev,
            Glossary(glossaries or (), encoding=encoding),
            ModelFolder(parent) if parent else None,
            seed,
            threads,
            encoding,
            aligned,
        )
        run.lead(job, team, monitor)
