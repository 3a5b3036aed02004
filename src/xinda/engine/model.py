"""A loaded model, which searches any number of sentences in batches over several threads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import NamedTuple, Self

from xinda.engine import markers
from xinda.engine.folder import ModelFolder
from xinda.engine.rules import Rules, obeys
from xinda.engine.runtime import Graphs, Runtime
from xinda.engine.search import Beams, Hypothesis, Request, Searcher, SearchOptions
from xinda.engine.shortlist import Shortlist
from xinda.engine.slots import MAX_TOKENS, encode_parts, frame
from xinda.engine.spelt_search import SpeltBeams
from xinda.engine.vocabularies import Vocabulary

# A sentence is padded to the same length alone as in any batch, so its sums round the same way.
_LENGTH_STEP = 4
_BATCH_TOKENS = 1200
_BATCH_HYPOTHESES = 128

Results = list[list[Hypothesis]]


class Batch(NamedTuple):
    beams: type[Beams]
    length: int
    options: SearchOptions
    requests: list[Request]


class Model:
    def __init__(
        self, graphs: Graphs, vocabulary: Vocabulary, shortlist: Shortlist, threads: int = 1
    ) -> None:
        self.vocabulary, self._threads = vocabulary, threads
        self._searcher = Searcher(graphs, vocabulary, shortlist)

    @classmethod
    def open(cls, folder: ModelFolder, threads: int = 1) -> Self:
        return cls(Runtime(folder), folder.vocabulary, Shortlist.read(folder), threads)

    def search(self, requests: Iterable[Request], options: SearchOptions) -> Results:
        """Each request's translations, best first, with a marker for each slot."""
        found = dict(self.search_each(enumerate(requests), options))
        return [found[number] for number in range(len(found))]

    def search_each[Key](
        self, requests: Iterable[tuple[Key, Request]], options: SearchOptions
    ) -> Iterator[tuple[Key, list[Hypothesis]]]:
        """In any order, so that the search goes on while its caller reads and checks text."""
        if self.vocabulary.has_markers:
            yield from self._run(Beams, requests, options)
            return
        lacking = []
        unruled = (((key, each), each._replace(rules=Rules())) for key, each in requests)
        for (key, request), free in self._run(Beams, unruled, options):
            if found := self._find_slots(request, free):
                yield key, found
            else:
                lacking.append((key, self._respell(request, free[0])))
        yield from self._run(SpeltBeams, lacking, options)

    def _find_slots(self, request: Request, free: list[Hypothesis]) -> list[Hypothesis]:
        """The free translations that spell every slot where the rules allow it."""
        if not (request.spelt and request.spelt.spellings):
            return free
        return [
            hypothesis._replace(ids=encode_parts(parts, self.vocabulary), written=hypothesis.ids)
            for hypothesis in free
            if (parts := request.spelt.find_slots(self.vocabulary.decode(hypothesis.ids)))
            and obeys(request.rules, parts)
        ]

    def _respell(self, request: Request, free: Hypothesis) -> Request:
        """Hide the terms that the model would not write, if it can read their stand-ins."""
        assert request.spelt
        spelt = request.spelt.hiding_terms_absent_from(self.vocabulary.decode(free.ids))
        ids = frame(self.vocabulary.encode_english(spelt.english), self.vocabulary)
        if len(ids) > MAX_TOKENS or ids.count(markers.UNKNOWN) > request.ids.count(markers.UNKNOWN):
            return request
        return request._replace(ids=ids, spelt=spelt)

    def _run[Key](
        self, beams: type[Beams], requests: Iterable[tuple[Key, Request]], options: SearchOptions
    ) -> Iterator[tuple[Key, list[Hypothesis]]]:
        """Sentences that differ only inside their slots are searched once."""
        askers: dict[Request, list[Key]] = defaultdict(list)

        def distinct() -> Iterator[Request]:
            for key, request in requests:
                (keys := askers[request]).append(key)
                if len(keys) == 1:
                    yield request

        groups = _group(distinct(), options.beam)
        batches = (Batch(beams, length, options, group) for length, group in groups)
        for batch, results in self.search_batches(batches):
            for request, hypotheses in zip(batch.requests, results, strict=True):
                yield from ((key, hypotheses) for key in askers[request])

    def search_batches(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Results]]:
        """All are taken before any result is given, or `_run` would miss a request's repeats."""
        batches = iter(batches)
        first = list(islice(batches, None if self._threads == 1 else 2))
        if self._threads == 1 or len(first) < 2:
            yield from zip(first, map(self.search_batch, first), strict=True)
            return
        pool = ThreadPoolExecutor(self._threads)
        try:
            yield from pool.map(
                lambda batch: (batch, self.search_batch(batch)), chain(first, batches)
            )
        finally:
            pool.shutdown(cancel_futures=True)

    def search_batch(self, batch: Batch) -> Results:
        return batch.beams(self._searcher, batch.requests, batch.length, batch.options).run()


def _group(requests: Iterable[Request], beam: int) -> Iterator[tuple[int, list[Request]]]:
    """Batches with their padded lengths, as soon as they are full. Then the rest, slowest first."""
    by_length = defaultdict(list)
    for request in requests:
        length = -(-len(request.ids) // _LENGTH_STEP) * _LENGTH_STEP
        by_length[length].append(request)
        if len(by_length[length]) >= capacity(length, beam):
            yield length, by_length.pop(length)
    yield from sorted(by_length.items(), reverse=True)


def capacity(length: int, beam: int) -> int:
    """The most sentences in a batch."""
    return min(_BATCH_TOKENS // length, _BATCH_HYPOTHESES // beam)
