"""A model whose callers take turns, and share batches."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice

from xinda.engine.model import Batch, Model, Results, capacity
from xinda.engine.runtime import Graphs
from xinda.engine.shortlist import Shortlist
from xinda.engine.vocabularies import Vocabulary
from xinda.server import metrics

Waiting = tuple[Batch, Future[Results]]


class SharedModel(Model):
    """Each caller gets one batch searched in its turn, so none waits for a long document.

    Other callers' sentences of the same length ride along, as far as there is room.
    """

    def __init__(
        self, graphs: Graphs, vocabulary: Vocabulary, shortlist: Shortlist, threads: int = 1
    ) -> None:
        super().__init__(graphs, vocabulary, shortlist, threads)
        self._callers: deque[deque[Waiting]] = deque()
        self._has_work = threading.Condition()
        for _ in range(self._threads):
            threading.Thread(target=self._work, daemon=True).start()

    def search_batches(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Results]]:
        waiting = [(batch, Future[Results]()) for batch in batches]
        if waiting:
            with self._has_work:
                self._callers.append(deque(waiting))
                self._has_work.notify(len(waiting))
        return ((batch, future.result()) for batch, future in waiting)

    def _work(self) -> None:
        while True:
            with self._has_work:
                self._has_work.wait_for(lambda: self._callers)
                riders = self._take_turn()
            requests = list(chain.from_iterable(batch.requests for batch, _ in riders))
            metrics.BATCH_SENTENCES.observe(len(requests))
            try:
                found = iter(self.search_batch(riders[0][0]._replace(requests=requests)))
                for batch, future in riders:
                    future.set_result(list(islice(found, len(batch.requests))))
            except Exception as error:  # for its callers to raise; this thread must live on
                for _, future in riders:
                    future.set_exception(error)

    def _take_turn(self) -> list[Waiting]:
        riders = [self._callers[0].popleft()]
        self._callers.rotate(-1)
        first, _ = riders[0]
        kind = first._replace(requests=[])
        room = capacity(first.length, first.options.beam) - len(first.requests)
        for caller in self._callers:
            for waiting in list(caller):
                batch, _ = waiting
                if batch._replace(requests=[]) == kind and len(batch.requests) <= room:
                    room -= len(batch.requests)
                    riders.append(waiting)
                    caller.remove(waiting)
        self._callers = deque(filter(None, self._callers))
        return riders
