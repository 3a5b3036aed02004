"""The server beside the Python API, and under load: python benchmarks/server.py DATA [--minutes N]

The server's time is the CPU time that it reports of itself, so the clients' does not count.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import fmean, median
from typing import Any

from xinda import Translator
from xinda.formats.files import read_lines

CLIENTS = 32


class Client:
    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port)
        self.statuses: Counter[int] = Counter()

    def ask(self, method: str, path: str, fields: dict[str, Any] | None = None) -> bytes:
        self._connection.request(method, path, json.dumps(fields) if fields else None)
        response = self._connection.getresponse()
        self.statuses[response.status] += 1
        return response.read()

    def translate(self, *texts: str, **options: str) -> None:
        self.ask("POST", "/v2/translate", {"text": texts, "target_lang": "ZH", **options})

    def close(self) -> None:
        self._connection.close()


def read_metric(port: int, name: str) -> float:
    with closing(Client(port)) as client:
        lines = client.ask("GET", "/metrics").decode().splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith(name))


@contextmanager
def serve(glossary: Path) -> Iterator[int]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "xinda", "serve", "--port=0", f"--data-dir={folder}"]
        with subprocess.Popen([*command, f"-g{glossary}"], stderr=subprocess.PIPE) as process:
            try:
                assert process.stderr
                yield int(process.stderr.readline().rpartition(b":")[2])
            finally:
                process.terminate()


def report_throughput(port: int, translator: Translator, sentences: list[str]) -> None:
    began, cpu_began = time.perf_counter(), time.process_time()
    translator.translate(sentences)
    batch = time.perf_counter() - began, time.process_time() - cpu_began
    waiting = iter(sentences)

    def send_all(client: Client) -> int:
        for sentence in waiting:
            client.translate(sentence)
        return client.statuses[200]

    began, cpu_began = time.perf_counter(), read_metric(port, "process_cpu_seconds")
    with ThreadPoolExecutor(CLIENTS) as pool:
        assert sum(pool.map(send_all, [Client(port) for _ in range(CLIENTS)])) == len(sentences)
    served = time.perf_counter() - began, read_metric(port, "process_cpu_seconds") - cpu_began
    print(
        f"{CLIENTS} clients: {len(sentences) / served[0]:.0f} sentences/s, against "
        f"{len(sentences) / batch[0]:.0f} in a batch; by CPU time, {batch[1] / served[1]:.0%}"
    )


def report_latency(port: int, translator: Translator, sentences: list[str]) -> None:
    client, direct, extra = Client(port), [], []
    for sentence in sentences:
        began = time.perf_counter()
        translator.translate(sentence)
        direct.append((middle := time.perf_counter()) - began)
        client.translate(sentence)
        extra.append(time.perf_counter() - middle - direct[-1])
    print(
        f"One client: the Python API takes a median of {1000 * median(direct):.1f} ms, and the "
        f"server {1000 * median(extra):.1f} ms more ({1000 * fmean(extra):.1f} on average)"
    )


def report_load(port: int, sentences: list[str], minutes: int) -> None:
    """New texts all the time: single ones, lists, markup, and glossaries that come and go."""
    deadline = time.monotonic() + 60 * minutes

    def work(seed: int) -> Counter[int]:
        rng, client = random.Random(seed), Client(port)
        while time.monotonic() < deadline:
            texts = [f"{text} ({rng.randrange(10**6)})" for text in rng.sample(sentences, 8)]
            if (roll := rng.random()) < 0.85:
                client.translate(texts[0])
            elif roll < 0.95:
                client.translate(
                    *(f"<p><b>Note</b>: {text}</p>" for text in texts), tag_handling="html"
                )
            else:
                new = {
                    "name": "x",
                    "source_lang": "en",
                    "target_lang": "zh",
                    "entries": "time\t时间",
                }
                id = json.loads(client.ask("POST", "/v2/glossaries", new))["glossary_id"]
                client.translate(texts[0], glossary_id=id)
                client.ask("DELETE", f"/v2/glossaries/{id}")
        return client.statuses

    with ThreadPoolExecutor(CLIENTS) as pool:
        statuses, megabytes = pool.map(work, range(CLIENTS)), []
        for _ in range(minutes):
            time.sleep(60)
            megabytes.append(round(read_metric(port, "process_resident_memory") / 2**20))
        print(
            f"Answers by status: {dict(sum(statuses, Counter[int]()))}; MB each minute: {megabytes}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=int, default=0, help="of load, in place of the timings")
    options = parser.parse_args()
    sentences = list(read_lines(options.data / "dev/flores/source.en"))
    translator = Translator(glossary=(glossary := options.data / "dev/kubernetes/glossary.tsv"))
    with serve(glossary) as port:
        if options.minutes:
            report_load(port, sentences, options.minutes)
            return
        report_latency(port, translator, sentences[:100])
        report_throughput(port, translator, sentences)


if __name__ == "__main__":
    main()
