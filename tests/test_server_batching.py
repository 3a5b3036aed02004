"""Requests share batches, and take turns."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from xinda import Translator
from xinda.engine.folder import ModelFolder
from xinda.server import service
from xinda.server.refusals import RefusalError, refuse
from xinda.server.service import Order, Service, read_by_script
from xinda.server.shared_model import SharedModel

from conftest import STORED_MODEL
from toy import toy_pairs

SOURCES = [english for english, _ in toy_pairs()]


@pytest.fixture
def model():
    """One worker, which keeps the sizes of its batches, and waits at a gate before each."""
    model = SharedModel.open(ModelFolder(STORED_MODEL), 1)
    model.sizes, model.gate, search = [], threading.Event(), model.search_batch

    def watched(batch):
        model.sizes.append(len(batch.requests))
        model.gate.wait()
        return search(batch)

    model.search_batch = watched
    yield model
    model.gate.set()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_callers_share_batches_and_get_what_they_would_alone(model):
    with ThreadPoolExecutor(20) as pool:
        results = pool.map(Translator(model).translate, SOURCES[:20])
        wait_until(lambda: sum(model.sizes) + len(model._callers) == 20)
        model.gate.set()
        assert list(results) == Translator(STORED_MODEL).translate(SOURCES[:20])
    assert len(model.sizes) <= 3


def test_a_long_document_does_not_hold_up_a_sentence(model):
    with ThreadPoolExecutor(2) as pool:
        pool.submit(Translator(model).translate, SOURCES)
        wait_until(lambda: model.sizes)
        pool.submit(
            Translator(model).translate, "Open the old file and the red page and the new table."
        )
        wait_until(lambda: len(model._callers) == 2)
        model.gate.set()
    assert model.sizes.index(1) == 2 and len(model.sizes) >= 9


def test_identical_requests_merge_and_a_full_queue_refuses(model, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "_MAX_PENDING_REQUESTS", 2)
    served = Service(model, read_by_script([], None), 4, tmp_path)

    async def ask():
        orders = [Order((SOURCES[n],), "zh-Hans") for n in (0, 0, 1, 2, 1)]
        answers = asyncio.gather(*map(served.translate, orders), return_exceptions=True)
        await asyncio.sleep(0)
        model.gate.set()
        return await answers

    first, same, second, refused, same_again = asyncio.run(ask())
    assert first is same and second is same_again and sum(model.sizes) == 2
    assert isinstance(refused, RefusalError)
    answer = refuse("/v2/translate", refused.status, str(refused))
    assert answer.status_code == 429 and answer.headers["retry-after"].isdigit()


def test_a_fault_reaches_its_caller_and_the_worker_lives_on(model):
    model.search_batch, working = lambda batch: 1 / 0, model.search_batch
    with pytest.raises(ZeroDivisionError):
        Translator(model).translate(SOURCES[0])
    model.search_batch = working
    model.gate.set()
    assert Translator(model).translate(SOURCES[0]).text == toy_pairs()[0][1]


def test_metrics_count_requests(server):
    server.post("/translate", json={"q": "Hello", "source": "en", "target": "zh"})
    assert server.metric('xinda_requests_total{route="/translate",status="200"}') >= 1
    assert server.metric("xinda_batch_sentences_count") >= 1
