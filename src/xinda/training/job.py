"""`xinda train` from end to end: prepare, start or resume, train, export."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from xinda.corpus.examples import Examples
from xinda.corpus.preparation import Preparer
from xinda.engine.folder import (
    SHORTLIST,
    VOCABULARY,
    WEIGHTS,
    Manifest,
    ModelFolder,
    Stage,
    write_model,
)
from xinda.engine.shortlist import Shortlist
from xinda.engine.vocabulary import Vocabulary
from xinda.errors import XindaError
from xinda.glossary import Glossary
from xinda.training.batches import Batch, BatchStream, Place, group_by_length
from xinda.training.export import export_network
from xinda.training.loop import Loop, Monitor
from xinda.training.loss import CandidateSampler
from xinda.training.machine import Machine
from xinda.training.networks.base import Network
from xinda.training.networks.transformer import Transformer
from xinda.training.pretrained import borrow_embeddings
from xinda.training.run_folder import Identity, RunFolder, digest
from xinda.training.schedule import Limit, Schedule
from xinda.training.settings import Settings
from xinda.training.trainer import Trainer, read_progress
from xinda.training.weights import load_weights

_MAX_DEV_PAIRS = 1000


@dataclass(frozen=True)
class Job:
    corpora: Sequence[Path]
    output: Path
    limit: Limit = field(default_factory=Limit)
    settings: Settings = field(default_factory=Settings)
    dev: Path | None = None
    glossary: Glossary = field(default_factory=Glossary)
    parent: ModelFolder | None = None
    seed: int = 0
    threads: int = 1
    encoding: str | None = None


def train(job: Job, monitor: Monitor) -> None:
    if job.parent:
        job = replace(job, settings=job.settings.for_fine_tuning(job.parent))
    _check_patterns(job)
    if job.dev:
        digest(job.dev)  # a missing file should not wait for the corpus to be prepared
    run = RunFolder(job.output)
    with run.claim(_identify(job)):
        if _is_finished(job, run):
            monitor.say(
                f"{job.output} has already reached its limit of {job.limit}; "
                "raise --minutes or --steps to train on"
            )
            return
        preparer = Preparer(job.glossary, job.encoding, job.threads, monitor.say)
        if not run.is_prepared:
            wanted = job.parent.vocabulary if job.parent else job.settings.data.vocabulary_size
            run.save_data(*preparer.prepare(job.corpora, wanted))
        vocabulary, examples = run.load_data()
        dev = preparer.prepare_dev(job.dev, vocabulary) if job.dev else []
        dev = dev[:: len(dev) // _MAX_DEV_PAIRS + 1]
        loop = _build_loop(job, run, vocabulary, examples, group_by_length(dev, 1000), monitor)
        loop.train()
        monitor.say("Exporting the model")
        _export(job, loop, vocabulary, examples)
    state = "Stopped; the same command resumes" if monitor.wants_to_stop else "Finished"
    monitor.say(f"{state}. Translate with: xinda translate -m {job.output}")


def _identify(job: Job) -> Identity:
    terms = repr([(entry.source, entry.targets) for entry in job.glossary]).encode()
    return {
        "corpus": [digest(path) for path in job.corpora],
        "glossary": hashlib.sha256(terms).hexdigest()[:16],
        "--from model": job.parent.checksums[WEIGHTS] if job.parent else None,
        "--seed": job.seed,
        "network": job.settings.network.model_dump(),
        "vocabulary size": job.settings.data.vocabulary_size,
    }


def _is_finished(job: Job, run: RunFolder) -> bool:
    """Whether the run has reached its limit, and its last step was exported."""
    if (
        not run.checkpoint.exists()
        or job.limit.share_done(last := read_progress(run.checkpoint)) < 1
    ):
        return False
    try:
        exported = ModelFolder(job.output).manifest
    except XindaError:
        return False
    return (
        exported.stages[-1].tokens == last.tokens and exported.precision == job.settings.precision
    )


def _build_loop(
    job: Job,
    run: RunFolder,
    vocabulary: Vocabulary,
    examples: Examples,
    dev: list[Batch],
    monitor: Monitor,
) -> Loop:
    learning, machine = job.settings.learning, Machine.choose(job.threads)
    schedule = Schedule(job.limit, learning)
    earlier = job.parent.manifest.stages if job.parent else []
    torch.manual_seed(job.seed)
    network = Transformer(len(vocabulary), job.settings.network, learning.dropout)
    trainer = Trainer(network, CandidateSampler(examples), learning, machine, job.seed)
    if run.checkpoint.exists():
        trainer.load(_checkpoint_to_resume(run, schedule))
        monitor.say(f"Resuming from step {trainer.progress.steps:,}")
    elif job.parent:
        load_weights(network, job.parent)
        trainer.progress.place = Place(earlier[-1].pools if earlier else 0)
    else:
        _start_from_scratch(network, vocabulary, examples, learning.embeddings_from)
    monitor.say(f"Training {network.size:,} parameters for {job.limit}, on {machine}")
    batches_in_step = -(-learning.batch_tokens // machine.tokens_at_once)
    stream = BatchStream(
        examples,
        _weigh(job, examples),
        job.settings.data.marked_share,
        learning.batch_tokens // batches_in_step,
        job.seed,
    )
    earlier_steps = sum(stage.steps for stage in earlier)
    return Loop(trainer, stream, dev, schedule, run, monitor, batches_in_step, earlier_steps)


def _checkpoint_to_resume(run: RunFolder, schedule: Schedule) -> Path:
    """A run that is given more steps redoes its decay, and so equals one that never stopped."""
    steps, decayed_for = schedule.limit.steps, read_progress(run.checkpoint).step_limit
    if not (steps and decayed_for and steps > decayed_for and run.before_decay.exists()):
        return run.checkpoint
    # One from before the last decay began belongs to an older limit.
    former = replace(schedule, limit=Limit(steps=decayed_for))
    return (
        run.before_decay if former.is_decaying(read_progress(run.before_decay)) else run.checkpoint
    )


@torch.no_grad()
def _start_from_scratch(
    network: Network, vocabulary: Vocabulary, examples: Examples, embeddings_from: str | None
) -> None:
    counts = examples.target_counts + 0.1
    network.output_bias.copy_(torch.from_numpy(np.log(counts / counts.sum())))
    if embeddings_from:
        table = network.embedding.weight
        table.copy_(borrow_embeddings(table.cpu(), vocabulary, embeddings_from))


def _check_patterns(job: Job) -> None:
    for pattern in (*job.settings.data.weights, *job.settings.data.drop_worst):
        if not any(fnmatch(path.name, pattern) for path in job.corpora):
            raise XindaError(f"no corpus file is named like {pattern!r}; mend it in --config")


def _weigh(job: Job, examples: Examples) -> NDArray[np.float64]:
    def by_example(by_pattern: dict[str, float], default: float) -> NDArray[np.float64]:
        by_file = [
            next((value for key, value in by_pattern.items() if fnmatch(path.name, key)), default)
            for path in job.corpora
        ]
        return np.array(by_file)[examples.files]

    data = job.settings.data
    weights = by_example(data.weights, 1.0) * (
        examples.ranks >= 100 * by_example(data.drop_worst, 0)
    )
    if not weights.any():
        raise XindaError("the weights and drop_worst in --config leave no pair to train on")
    return weights


def _export(job: Job, loop: Loop, vocabulary: Vocabulary, examples: Examples) -> None:
    progress = loop.trainer.progress
    stage = Stage(
        pairs=len(examples),
        steps=progress.steps,
        tokens=progress.tokens,
        seconds=round(progress.seconds, 1),
        cpu_seconds=round(progress.cpu_seconds, 1),
        pools=progress.place.pool + 1,
    )
    shortlist = Shortlist.build(examples.translations, examples.target_counts, vocabulary)
    if job.parent:
        shortlist = Shortlist.read(job.parent).merged_with(shortlist)
    network, precision = loop.trainer.network.cpu(), job.settings.precision
    files = export_network(network, precision, loop.stream.sample())
    files |= {VOCABULARY: vocabulary.serialized, SHORTLIST: shortlist.serialize()}
    stages = [*(job.parent.manifest.stages if job.parent else []), stage]
    manifest = Manifest(job.settings.network.model_dump(), network.size, precision, stages)
    write_model(job.output, manifest, files)
