"""`xinda train`"""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from xinda.cli import options
from xinda.cli.extras import require_extra
from xinda.engine.folder import BUNDLED, ModelFolder
from xinda.glossary import Glossary
from xinda.translator import count_cores


@click.command()
@options.paths("corpora", metavar="CORPUS...")
@options.output(required=True, metavar="DIR", help="The model folder to write or resume.")
@click.option("--arch", metavar="NAME", help="transformer (the default), lstm, gru or conv.")
@click.option(
    "--minutes",
    type=float,
    metavar="N",
    show_default="5",
    help="Training time, summed over resumes.",
)
@click.option("--steps", type=int, metavar="N", help="Steps, in place of --minutes.")
@click.option(
    "--dev",
    type=options.PATH,
    metavar="FILE",
    show_default="held out",
    help="Pairs to validate on.",
)
@options.glossaries
@click.option(
    "--from",
    "parent",
    type=options.PATH,
    metavar="MODEL",
    help="A model folder to go on from, or 'bundled'.",
)
@click.option("--config", type=options.PATH, metavar="FILE", help="Settings, in TOML.")
@options.seed(type=click.IntRange(0, 2**32))
@options.aligned
@options.threads
@options.encoding
def train(
    corpora: Sequence[Path],
    output: Path,
    arch: str | None,
    minutes: float | None,
    steps: int | None,
    dev: Path | None,
    glossaries: Sequence[Path],
    parent: Path | None,
    config: Path | None,
    seed: int,
    aligned: bool,
    threads: int | None,
    encoding: str | None,
) -> None:
    """Train a model on pair files, or on two files that match line for line.

    The same command again resumes.
    """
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
            Glossary(glossaries, encoding=encoding),
            ModelFolder(parent) if parent else None,
            seed,
            threads,
            encoding,
            aligned,
        )
        run.lead(job, team, monitor)
