"""`xinda train` from end to end: prepare, start or resume, train, export."""

from dataclasses import replace
from pathlib import Path

import torch

from xinda.corpus.preparation import DEV_SHARE, Corpus, Preparer, name_corpus
from xinda.engine.folder import ModelFolder, Stage
from xinda.engine.model import Model
from xinda.engine.shortlist import Shortlist
from xinda.errors import XindaError
from xinda.formats.files import write_bytes
from xinda.formats.pairs import read_corpora, read_pairs
from xinda.training.batches import Place
from xinda.training.beginnings import begin
from xinda.training.defaults import choose_shape, complete, inherit_shape
from xinda.training.job import Job
from xinda.training.keeper import Keeper
from xinda.training.live import LiveGraphs
from xinda.training.loop import Loop, Monitor
from xinda.training.loss import Teacher
from xinda.training.machine import Machine
from xinda.training.networks.base import Sizes
from xinda.training.publishing import Judge, export_model
from xinda.training.run_folder import RunFolder
from xinda.training.schedule import Limit, Schedule
from xinda.training.settings import Settings
from xinda.training.stepper import Plan, Stepper
from xinda.training.summary import summarise
from xinda.training.trainer import read_progress
from xinda.training.validation import Validator
from xinda.training.weights import open_network, read_weights
from xinda.training.workers import Team


def lead(job: Job, team: Team, monitor: Monitor) -> None:
    job.check()
    folder = RunFolder(job.output)
    with folder.claim(job.identify()):
        Run(job, folder, team, monitor).finish()


def follow(team: Team, threads: int, monitor: Monitor) -> None:
    """Take the steps that the leader calls."""
    stepper = Stepper(team.listen(), Machine.choose(threads), team)
    stepper.trainer.restore(*team.listen())
    while pace := team.listen():
        loss, _ = stepper.step(pace, monitor.wants_to_stop)
        monitor.show(0, stepper.trainer.progress, loss)


class Run:
    def __init__(self, job: Job, folder: RunFolder, team: Team, monitor: Monitor) -> None:
        self._job, self._folder, self._team, self._monitor = job, folder, team, monitor
        self._earlier = job.parent.manifest.stages if job.parent else []
        preparer = Preparer(job.glossary, job.threads, monitor.say)
        given_dev = list(read_pairs(job.dev, job.encoding)) if job.dev else []
        self._corpus = corpus = folder.open_corpus(lambda: self._prepare(preparer))
        self._dev = preparer.prepare_dev(
            given_dev if job.dev else corpus.dev, job.dev, corpus.vocabulary
        )
        self._settings = self._settle()
        self._schedule = Schedule(
            replace(job.limit, epochs=self._settings.stopping.epochs), self._settings.learning
        )
        self._machine = Machine.choose(job.threads)
        self._stepper = Stepper(team.tell(self._plan()), self._machine, team)
        self._trainer = self._stepper.trainer
        self._shortlist = self._build_shortlist()
        self._keeper = Keeper(self._trainer, self._settings.stopping, folder)

    def _prepare(self, preparer: Preparer) -> Corpus:
        job, data = self._job, self._job.settings.data
        files = read_corpora(job.corpora, job.encoding, job.aligned, data.max_pairs)
        name = name_corpus(job.corpora)
        return preparer.prepare(
            files, name, job.find_vocabulary, data.split, 0 if job.dev else DEV_SHARE, job.seed
        )

    def _settle(self) -> Settings:
        job, pairs = self._job, len(self._corpus.examples)
        if self._folder.network:
            shape = inherit_shape(job.settings.network, self._folder.network, job.output)
        elif job.parent:
            shape = inherit_shape(
                job.settings.network, job.parent.manifest.network, job.parent.path
            )
        else:
            shape = choose_shape(job.settings.network, pairs, any(job.settings.vectors.paths))
        self._folder.settle_network(shape.model_dump())
        asked = job.settings.stopping
        if not self._dev and (asked.patience or asked.keep == "best" or asked.average > 1):
            raise XindaError("patience, keep and average in --config need validation; give --dev")
        return complete(
            job.settings, shape, pairs, job.parent.manifest if job.parent else None, bool(self._dev)
        )

    def _plan(self) -> Plan:
        vocabulary, examples = self._corpus.vocabulary, self._corpus.examples
        teacher, share = self._job.teacher, self._settings.learning.teacher_share
        return Plan(
            self._settings,
            Sizes.of(vocabulary),
            examples,
            self._job.weigh(examples),
            self._settings.data.marked_share * vocabulary.has_markers,
            self._machine.tokens_at_once,
            self._job.seed,
            sum(stage.steps for stage in self._earlier),
            Teacher(open_network(teacher), share) if teacher else None,
        )

    def _build_shortlist(self) -> Shortlist:
        examples, parent = self._corpus.examples, self._job.parent
        extend = Shortlist.read(parent).extended if parent else Shortlist.build
        return extend(examples.translations, examples.target_counts, self._corpus.vocabulary)

    def finish(self) -> None:
        job, say, network = self._job, self._monitor.say, self._trainer.network
        self._start()
        self._keeper.begin(self._dev)
        if self._team.size > 1:
            self._team.tell((self._trainer.serialize(), self._trainer.progress))
        model = Model(LiveGraphs(network), self._corpus.vocabulary, self._shortlist)
        validator = Validator(self._dev, self._trainer, model) if self._dev else None
        loop = Loop(
            self._stepper,
            self._schedule,
            validator,
            self._keeper,
            self._folder,
            self._team,
            self._monitor,
        )
        if loop.is_done and self._is_exported():
            self._team.tell(None)
            say(f"{job.output} has already {self._describe_end()}")
            return
        workers = f"{self._team.size} workers, this one on " * (self._team.size > 1)
        size, limit = f"{network.size:,} parameters", self._schedule.limit
        say(f"Training {size} for {limit}, on {workers}{self._machine}")
        if not validator:
            say("There are no pairs to validate on; give some with --dev")
        loop.train()
        if self._keeper.has_lost_patience:
            say(f"Stopping early: {self._settings.stopping.patience} validations brought no gain")
        self._export(is_final=loop.is_done)
        state = "Finished" if loop.is_done else "Stopped; the same command resumes"
        say(f"{state}. Translate with: xinda translate -m {job.output}")

    def _describe_end(self) -> str:
        if self._keeper.has_lost_patience:
            return "stopped early; raise stopping.patience to train on"
        return f"reached its limit of {self._schedule.limit}; raise that to train on"

    @torch.no_grad()
    def _start(self) -> None:
        trainer, network, parent = self._trainer, self._trainer.network, self._job.parent
        if self._folder.checkpoint.exists():
            path = self._checkpoint_to_resume()
            progress = read_progress(path)
            trainer.restore(path.read_bytes(), progress)
            self._monitor.say(f"Resuming from step {progress.steps:,}")
            return
        with trainer.uncompiled():
            self._monitor.say(summarise(network))
        if parent:
            network.load_state_dict(read_weights(network, parent))
            trainer.progress.place = Place(self._earlier[-1].pools if self._earlier else 0)
            return
        written = begin(network, self._corpus, self._settings)
        if written:
            self._monitor.say(f"Found vectors for {sum(map(len, written.values())):,} tokens")
        trainer.frozen_rows = written if self._settings.vectors.frozen else {}

    def _checkpoint_to_resume(self) -> Path:
        """A run that is given more steps redoes its decay, and so equals one that never stopped."""
        last, earlier = self._folder.checkpoint, self._folder.before_decay
        steps, decayed_for = self._schedule.limit.steps, read_progress(last).step_limit
        if not (steps and decayed_for and steps > decayed_for and earlier.exists()):
            return last
        # One from before the last decay began belongs to an older limit.
        former = replace(self._schedule, limit=Limit(steps=decayed_for))
        return earlier if former.is_decaying(read_progress(earlier)) else last

    @property
    def _export_stamp(self) -> bytes:
        chosen = self._settings.model_dump_json(include={"precision", "stopping"})
        return f"{self._trainer.progress.tokens} {chosen}".encode()

    def _is_exported(self) -> bool:
        try:
            model = ModelFolder(self._job.output).manifest
        except XindaError:
            return False
        if self._folder.exported.exists():
            return self._folder.exported.read_bytes() == self._export_stamp
        # A run of format 1 left no stamp.
        is_latest = model.stages and model.stages[-1].tokens == self._trainer.progress.tokens
        return bool(is_latest) and model.precision == self._settings.precision

    def _export(self, is_final: bool) -> None:
        job, say, network = self._job, self._monitor.say, self._trainer.network.cpu()
        kept = ", ".join(f"{step:,}" for step in self._keeper.load_kept(say))
        say(f"Exporting the model{f' from step {kept}' if kept else ''}")
        if job.parent and (share := self._settings.stopping.parent_share):
            # Part of the way back, a model regains old skills faster than it loses new ones.
            old, new = read_weights(network, job.parent), network.state_dict()
            network.load_state_dict({name: new[name].lerp(old[name], share) for name in new})
        exported = export_model(
            network,
            self._settings.network,
            self._corpus.vocabulary,
            self._shortlist,
            self._settings.precision,
            self._stepper.stream.sample(),
            [*self._earlier, self._stage()],
        )
        judge, dev = Judge(job.glossary, job.threads, say), [pair.unmasked() for pair in self._dev]
        if job.parent and dev:
            exported = judge.choose(job.parent, exported, dev)
        exported.write(job.output)
        write_bytes(self._folder.exported, self._export_stamp)
        for label, rows in (("Validation", [] if job.parent else dev), ("Test", self._corpus.test)):
            if rows and is_final:
                judge.report(label, job.output, rows)

    def _stage(self) -> Stage:
        progress = self._trainer.progress
        return Stage(
            pairs=len(self._corpus.examples),
            steps=progress.steps,
            tokens=progress.tokens,
            seconds=round(progress.seconds, 1),
            cpu_seconds=round(progress.cpu_seconds, 1),
            pools=progress.place.pool + 1,
        )
