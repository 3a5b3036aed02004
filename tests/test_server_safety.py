"""Who may use a server, what it refuses, and what it keeps."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import pytest
import requests

from conftest import STORED_MODEL
from serving import serve

HELLO = {"q": "Hello", "source": "en", "target": "zh"}
PAIR = {"source_lang": "en", "target_lang": "zh"}


def test_another_address_needs_a_key(xinda):
    result = xinda("serve", "--host", "0.0.0.0", "--data-dir", "data", env={"XINDA_API_KEY": " "})
    assert result.returncode == 2 and "needs a key" in result.stderr


def test_a_taken_port_is_named(xinda, server):
    result = xinda("serve", "--port", server.url.rpartition(":")[2], "--data-dir", "data")
    assert result.returncode == 2 and "already in use" in result.stderr


def test_a_key_is_checked_wherever_a_protocol_sends_it(tmp_path):
    with serve(tmp_path, "--api-key", "secret", "-m", STORED_MODEL) as server:
        assert server.post("/translate", json=HELLO).status_code == 400
        assert server.post("/translate", json=HELLO | {"api_key": "密"}).status_code == 403
        assert server.post("/translate", data=HELLO | {"api_key": "secret"}).ok
        assert server.post("/v2/usage", data={"auth_key": "secret"}).ok
        headers = {"Authorization": "DeepL-Auth-Key secret", "Host": "translate.example"}
        assert server.get("/v2/usage", headers=headers).ok
        is_open = {
            path
            for path, methods in server.get("/openapi.json").json()["paths"].items()
            for method in methods
            if "API key" not in server.request(method, path).text
        }
        assert is_open == {"/health", "/languages", "/frontend/settings", "/download_file/{name}"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "moz-extension://a"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Host": "127.0.0.1.rebound.example"},
    ],
)
def test_another_site_can_neither_read_nor_change_glossaries(server, headers):
    form = {"name": "planted", "entries": "a\t甲", **PAIR}
    assert server.post("/v2/glossaries", data=form, headers=headers).status_code == 403
    assert server.get("/v2/glossaries", headers=headers).status_code == 403
    assert "planted" not in server.get("/v2/glossaries", headers={"Origin": server.url}).text


def test_large_requests_are_refused(server):
    assert server.post("/translate", json=HELLO | {"q": "a " * 50_001}).status_code == 413
    assert server.post("/translate", data=iter([b"q=" + b"a" * 2**20])).status_code == 413
    upload = {"file": ("a.txt", b"a" * 21 * 2**20)}
    assert server.post("/v2/document", files=upload, data=PAIR).status_code == 413


def test_no_text_is_logged(server):
    server.post("/translate?q=confidential&source=en&target=zh")
    server.post("/translate?q=confidential&source=en&target=confidential")
    assert server.log.read_text() == f"Serving on {server.url}\n"


def test_uploads_expire_and_survive_a_restart(tmp_path):
    def upload(lines):
        text = "".join(f"Open the old file number {n}.\n\n" for n in range(lines))
        return server.post("/v2/document", files={"file": ("a.md", text)}, data=PAIR).json()

    def ask(handle, part=""):
        return server.post(f"/v2/document/{handle['document_id']}{part}", json=handle)

    with serve(tmp_path, "-m", STORED_MODEL) as server:
        old, accepted = upload(1), upload(2000)
        assert ask(accepted, "/result").status_code == 503
        server.process.terminate()
        server.process.wait()
    os.utime(tmp_path / "uploads" / old["document_id"] / "state.json", (0, 0))
    with serve(tmp_path, "-m", STORED_MODEL) as server:
        assert ask(accepted, "/result").content.count(b"\n\n") == 2000
        assert ask(old).status_code == 404
        killed = upload(20_000)
    assert not (tmp_path / "uploads" / old["document_id"]).exists()
    with serve(tmp_path, "-m", STORED_MODEL) as server:
        assert ask(killed).json()["error_message"] == "the server stopped; send it again"


def test_acknowledged_writes_survive_kills(tmp_path):
    acknowledged, numbers = set(), count()

    def write_until_killed():
        with suppress(requests.RequestException):
            for number in numbers:
                change = {"dictionaries": [{"entries": f"term{number}\t甲", **PAIR}]}
                assert server.request("PATCH", path, json=change).ok
                acknowledged.add(f"term{number}\t甲")

    shutil.copy(STORED_MODEL.with_name("glossaries-1.sqlite"), tmp_path / "glossaries.sqlite")
    kills = int(os.environ.get("XINDA_KILLS", 3))
    for kill in range(kills + 1):
        with ThreadPoolExecutor(4) as pool, serve(tmp_path, "-m", STORED_MODEL) as server:
            (stored,) = server.get("/v2/glossaries").json()["glossaries"]
            path = f"/v3/glossaries/{stored['glossary_id']}"
            entries = server.get(f"{path.replace('v3', 'v2')}/entries").content.decode()
            assert {"token\t词元", *acknowledged} <= set(entries.split("\n"))
            writers = [pool.submit(write_until_killed) for _ in range(4)]
            time.sleep(0.2 + kill / 37 % 0.2)
        for writer in writers:
            writer.result()
    assert len(acknowledged) > kills


def test_a_newer_or_damaged_store_is_left_alone(xinda, tmp_path):
    with closing(sqlite3.connect(store := tmp_path / "glossaries.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "upgrade Xinda" in xinda("serve", "--port=0", "--data-dir", ".").stderr
    store.write_bytes(b"junk" * 100)
    assert "cannot open" in xinda("serve", "--port=0", "--data-dir", ".").stderr
    assert store.read_bytes() == b"junk" * 100


def test_generated_requests_find_no_fault(tmp_path):
    with serve(tmp_path, "-m", STORED_MODEL) as server:
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{server.url}/openapi.json",
        ]
        examples = os.environ.get("XINDA_EXAMPLES", "3")
        phases = "fuzzing" if examples == "3" else "coverage,fuzzing,stateful"
        options = ["--checks=not_a_server_error", "--seed=0", f"--phases={phases}", "-n", examples]
        result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
        print(result.stdout)
        assert result.returncode == 0
