"""A loaded model, which searches any number of sentences in batches over several threads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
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

    def search(self, requests: Sequence[Request], options: SearchOptions) -> Results:
        """Each request's translations, best first, with a marker for each slot."""
        if self.vocabulary.has_markers:
            return self._run(Beams, requests, options)
        free = self._run(Beams, [request._replace(rules=Rules()) for request in requests], options)
        results = list(map(self._find_slots, requests, free))
        lacking = [number for number, found in enumerate(results) if not found]
        again = [self._respell(requests[number], free[number][0]) for number in lacking]
        for number, found in zip(lacking, self._run(SpeltBeams, again, options), strict=True):
            results[number] = found
        return results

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

    def _run(
        self, beams: type[Beams], requests: Sequence[Request], options: SearchOptions
    ) -> Results:
        groups = list(_group(requests, options.beam))
        batches = [
            Batch(beams, length, options, [requests[n] for n in numbers])
            for length, numbers in groups
        ]
        results: Results = [[] for _ in requests]
        for (_, numbers), found in zip(groups, self.search_batches(batches), strict=True):
            for number, hypotheses in zip(numbers, found, strict=True):
                results[number] = hypotheses
        return results

    def search_batches(self, batches: Sequence[Batch]) -> list[Results]:
        if self._threads == 1 or len(batches) < 2:
            return list(map(self.search_batch, batches))
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(self.search_batch, batches))

    def search_batch(self, batch: Batch) -> Results:
        return batch.beams(self._searcher, batch.requests, batch.length, batch.options).run()


def _group(requests: Sequence[Request], beam: int) -> Iterator[tuple[int, list[int]]]:
    """Each batch's padded length and its requests' numbers. The slowest come first."""
    by_length = defaultdict(list)
    for number, request in enumerate(requests):
        by_length[-(-len(request.ids) // _LENGTH_STEP) * _LENGTH_STEP].append(number)
    for length, numbers in sorted(by_length.items(), reverse=True):
        parts = -(-len(numbers) // capacity(length, beam))
        for part in range(parts):
            yield length, numbers[part::parts]


def capacity(length: int, beam: int) -> int:
    """The most sentences in a batch."""
    return min(_BATCH_TOKENS // length, _BATCH_HYPOTHESES // beam)
