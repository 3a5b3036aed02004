import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from xinda import Translator

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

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
