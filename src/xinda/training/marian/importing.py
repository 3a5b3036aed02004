"""`xinda import` from end to end: read, convert, calibrate, shortlist, write."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from xinda.corpus.preparation import Corpus, Preparer, name_corpus
from xinda.engine import markers
from xinda.engine.folder import SHORTLIST, ModelFolder
from xinda.engine.model import Model
from xinda.engine.runtime import Decoding, Graphs, Runtime
from xinda.engine.search import SearchOptions
from xinda.engine.shortlist import Ids
from xinda.engine.vocabularies.marian import MarianVocabulary
from xinda.errors import XindaError
from xinda.formats.files import describe, make_folder, read_lines, scratch_beside
from xinda.formats.pairs import read_corpora
from xinda.glossary import Glossary
from xinda.lines import Line
from xinda.text.segments import Segment
from xinda.training.batches import Batch
from xinda.training.live import LiveGraphs
from xinda.training.marian.conversion import convert, shape_of
from xinda.training.marian.reading import read_marian
from xinda.training.marian.shortlisting import growing_shortlists, whole_vocabulary
from xinda.training.publishing import Exported, Judge, export_model
from xinda.training.weights import Precision

_SAMPLES = Path(__file__).with_name("samples.txt")
_MOST_DIVERGENCE = 0.05  # of int8 from float32, in nats for each token
_MOST_BLEU_LOST = 0.2
_FEWEST_PAIRS = 500


def import_marian(
    model: str, output: Path, precision: Precision | None, corpora: Sequence[Path], judge: Judge
) -> None:
    """Without a `precision`, it is int8 if the model bears that."""
    with _new_folder(output) as folder:
        marian = read_marian(model)
        network, vocabulary = convert(marian), marian.vocabulary
        corpus = _prepare(corpora, vocabulary, judge) if corpora else None
        judge.say(f"Converting {network.size:,} parameters")
        shortlist, live = whole_vocabulary(vocabulary), LiveGraphs(network)
        probe, *samples = _translate_samples(Model(live, vocabulary, shortlist))

        def export(precision: Precision) -> Exported:
            shape = shape_of(marian.config)
            exported = export_model(network, shape, vocabulary, shortlist, precision, samples)
            exported.write(folder)
            return exported

        exported = export(precision or "int8")
        if not precision:
            lost = _divergence(live, Runtime(ModelFolder(folder)), probe, shortlist.common)
            if lost > _MOST_DIVERGENCE:
                judge.say(f"Keeping float32, since int8 strays from it by {lost:.2f} nats a token")
                exported = export("float32")
        if corpus:
            _shorten(exported, folder, vocabulary, corpus, judge)


@contextmanager
def _new_folder(path: Path) -> Iterator[Path]:
    """Give a scratch folder, which becomes `path` only if the block succeeds."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise XindaError(f"{path} already exists; choose another -o")
    make_folder(scratch := scratch_beside(path.resolve()))
    try:
        yield scratch
        scratch.replace(path.resolve())
    except OSError as error:
        raise XindaError(f"cannot write {path}: {describe(error)}") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _prepare(corpora: Sequence[Path], vocabulary: MarianVocabulary, judge: Judge) -> Corpus:
    preparer, name = Preparer(Glossary(), judge.threads, judge.say), name_corpus(corpora)
    corpus = preparer.prepare(
        read_corpora(corpora, None), name, lambda _: vocabulary, dev_share=0.5
    )
    if len(corpus.examples) + len(corpus.dev) < _FEWEST_PAIRS:
        raise XindaError(
            f"{name} is too small to test a shortlist on; give {_FEWEST_PAIRS} pairs or more"
        )
    return corpus


def _translate_samples(model: Model) -> list[Batch]:
    """The model's own translations, to find and to check its int8 ranges with."""
    glossary = Glossary()
    lines = [
        Line(Segment(text), glossary, model.vocabulary) for text in read_lines(_SAMPLES, "utf-8")
    ]
    requests = [draft.request._replace(spelt=None) for line in lines for draft in line.drafts]
    pairs = [
        (request.ids, [*best.ids, markers.END])
        for request, (best, *_) in zip(
            requests, model.search(requests, SearchOptions(1)), strict=True
        )
    ]
    return [Batch.pad(pairs[::5]), *(Batch.pad([pair]) for n, pair in enumerate(pairs) if n % 5)]


def _divergence(exact: Graphs, rough: Graphs, batch: Batch, words: Ids) -> float:
    """The mean Kullback-Leibler divergence of two models' predictions for a batch's tokens."""
    offered = np.tile([markers.END, *words], (len(batch.source), 1))
    decodings = [Decoding(graphs, batch.source, offered) for graphs in (exact, rough)]
    previous, total = np.full((len(offered), 1), markers.START), 0.0
    for position, ids in enumerate(batch.target.T):
        wanted, found = (
            decoding.step(previous, position)[ids != markers.PAD] for decoding in decodings
        )
        total += float((np.exp(wanted) * (wanted - found)).sum())
        previous = ids[:, None]
    return total / batch.tokens


def _shorten(
    whole: Exported, folder: Path, vocabulary: MarianVocabulary, corpus: Corpus, judge: Judge
) -> None:
    """Write the shortest list that costs next to nothing on the held-out pairs."""
    needed = judge.report("Whole vocabulary", folder, corpus.dev).bleu - _MOST_BLEU_LOST
    for shortlist in growing_shortlists(vocabulary, corpus.examples):
        replace(whole, files=whole.files | {SHORTLIST: shortlist.serialize()}).write(folder)
        label = f"Shortlist of {len(shortlist.common):,} common pieces"
        if judge.report(label, folder, corpus.dev).bleu >= needed:
            return
    judge.say(f"Keeping the whole vocabulary: each shortlist cost over {_MOST_BLEU_LOST} BLEU")
    whole.write(folder)
