"""A real `xinda serve` process, for tests and benchmarks."""

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path

    def request(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.url + path, timeout=120, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, **options):
        return self.request("POST", path, **options)

    def metric(self, name):
        lines = self.get("/metrics").text.splitlines()
        return next(float(line.split()[-1]) for line in lines if line.startswith(name))


@contextmanager
def serve(data_dir, *arguments):
    command = [sys.executable, "-m", "xinda", "serve", "--port=0", "--data-dir", data_dir]
    with tempfile.NamedTemporaryFile() as file:
        process = subprocess.Popen(list(map(str, [*command, *arguments])), stdout=file, stderr=file)
        log = Path(file.name)
        try:
            while "Serving on" not in (said := log.read_text()) or not said.endswith("\n"):
                assert process.poll() is None, said
                time.sleep(0.02)
            yield Server(said.partition("Serving on ")[2].split()[0], process, log)
            assert ' File "' not in log.read_text(), log.read_text()
        finally:
            process.kill()
            process.wait()
