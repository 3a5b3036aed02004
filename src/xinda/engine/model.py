"""A loaded model, which searches any number of sentences in batches over several threads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from xinda.engine.folder import ModelFolder
from xinda.engine.runtime import Runtime
from xinda.engine.search import Hypothesis, Request, Searcher, SearchOptions
from xinda.engine.shortlist import Shortlist
from xinda.text.spans import CONTENT

# A sentence is padded to the same length alone as in any batch, so its sums round the same way.
_LENGTH_STEP = 4
_BATCH_TOKENS = 1200
_BATCH_HYPOTHESES = 128


class Model:
    def __init__(self, folder: ModelFolder, threads: int) -> None:
        self.vocabulary = folder.vocabulary
        self._threads = threads
        shortlist = Shortlist.read(folder)
        is_content = self.vocabulary.matching(CONTENT.pattern)
        filler = next((int(n) for n in shortlist.common if is_content[n]), int(is_content.argmax()))
        self._searcher = Searcher(Runtime(folder), shortlist, is_content, filler)

    def search(self, requests: Sequence[Request], options: SearchOptions) -> list[list[Hypothesis]]:
        """Each request's translations, best first."""
        results: list[list[Hypothesis]] = [[] for _ in requests]

        def search_batch(batch: tuple[int, list[int]]) -> None:
            length, numbers = batch
            found = self._searcher.search([requests[n] for n in numbers], length, options)
            for number, hypotheses in zip(numbers, found, strict=True):
                results[number] = hypotheses

        batches = list(_batch(requests, options.beam))
        if self._threads == 1 or len(batches) < 2:
            for batch in batches:
                search_batch(batch)
        else:
            with ThreadPoolExecutor(self._threads) as pool:
                list(pool.map(search_batch, batches))
        return results


def _batch(requests: Sequence[Request], beam: int) -> Iterator[tuple[int, list[int]]]:
    """Each batch's padded length and its requests' numbers. The slowest come first."""
    by_length = defaultdict(list)
    for number, request in enumerate(requests):
        by_length[-(-len(request.ids) // _LENGTH_STEP) * _LENGTH_STEP].append(number)
    for length, numbers in sorted(by_length.items(), reverse=True):
        most = min(_BATCH_TOKENS // length, _BATCH_HYPOTHESES // beam)
        parts = -(-len(numbers) // most)
        for part in range(parts):
            yield length, numbers[part::parts]
