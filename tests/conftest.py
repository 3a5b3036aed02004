import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings

from xinda import Translator
from xinda.training.run import Run

from serving import serve
from toy import toy_pairs, write_pairs

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

os.environ["OMP_NUM_THREADS"] = "1"  # tests run side by side, and tiny networks need no more
os.environ["no_proxy"] = ",".join(filter(None, [os.environ.get("no_proxy"), "127.0.0.1"]))
torch.set_num_threads(1)

STORED_MODEL = Path(__file__).parent / "data" / "format-1"


@pytest.fixture(scope="session")
def translator():
    return Translator(threads=2)


@pytest.fixture(scope="session")
def data():
    """The public evaluation data, which is not part of the repository."""
    path = Path(os.environ.get("XINDA_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not path.is_dir():
        pytest.skip("the evaluation data is absent; set XINDA_DATA to its folder")
    return path


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """With a glossary of its own, in which a ledger is 鑫账."""
    folder = tmp_path_factory.mktemp("server")
    (folder / "terms.tsv").write_text("ledger\t鑫账\n", "utf-8")
    with serve(folder / "data", "-g", folder / "terms.tsv") as running:
        yield running


@pytest.fixture
def corpus(tmp_path):
    return write_pairs(tmp_path / "toy.tsv", toy_pairs()[:230])


@pytest.fixture
def no_export(monkeypatch):
    """Exporting takes seconds, and tests of the loop read only its checkpoint."""
    monkeypatch.setattr(Run, "_export", lambda self, is_final: None)


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    programs = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    if not (program := next(programs, None)):
        pytest.skip("needs Chromium or Chrome")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def xinda(tmp_path):
    """Run the real command in a scratch folder."""

    def run(*arguments, stdin="", env=None, **options):
        result = subprocess.run(
            [sys.executable, "-m", "xinda", *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            cwd=tmp_path,
            env=os.environ | (env or {}),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300} | options,
        )
        result.stdout, result.stderr = (result.stdout or b"").decode(), result.stderr.decode()
        assert "Traceback" not in result.stderr
        return result

    return run
