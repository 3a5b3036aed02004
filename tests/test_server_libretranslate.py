"""A published LibreTranslate client, and the rest of that protocol, against a real server."""

from urllib.error import HTTPError

import pytest
from libretranslatepy import LibreTranslateAPI


def test_the_clients_calls(server):
    client = LibreTranslateAPI(server.url)
    assert "鑫账" in client.translate("Open the ledger.", "en", "zh")
    assert client.detect("This is one of them.") == [{"language": "en", "confidence": 100}]
    assert client.detect("這是一本書。")[0]["language"] == "zh-Hant"
    assert client.detect("Guten Morgen") == [{"language": "en", "confidence": 0}]
    english, *_ = client.languages()
    assert english["code"] == "en" and {"zh", "zh-Hans", "zh-Hant"} <= set(english["targets"])
    with pytest.raises(HTTPError) as caught:
        client.translate("Hello.", "en", "es")
    assert caught.value.code == 400 and b'"error"' in caught.value.read()


def test_a_batch_gets_lists(server):
    query = {"q": ["<b>ledger</b> &amp; file", "A book"], "source": "auto", "target": "zt"}
    answer = server.post("/translate", json=query | {"format": "html", "alternatives": 2}).json()
    assert "<b>鑫账</b>" in answer["translatedText"][0] and "書" in answer["translatedText"][1]
    assert [each["language"] for each in answer["detectedLanguage"]] == ["en", "en"]
    assert answer["alternatives"] == [[], []]
    assert list(server.post("/translate?q=Hi&source=en&target=zh").json()) == ["translatedText"]


@pytest.mark.parametrize(
    "body",
    [b'{"q": "", "source": "en", "target": "zh"}', b"q=Hi", b'{"q": "\\ud800"}', b"q=%ff", b"{"],
)
def test_bad_queries_are_refused(server, body):
    answer = server.post("/translate", data=body)
    assert answer.status_code == 400 and isinstance(answer.json()["error"], str)


def test_a_file_comes_back_as_an_attachment(server):
    file = ('说 "a";.html', "<p>Open the ledger.</p>".encode("utf-16"))
    answer = server.post(
        "/translate_file", files={"file": file}, data={"source": "en", "target": "zh"}
    )
    result = server.get(answer.json()["translatedFileUrl"].removeprefix(server.url))
    assert "鑫账" in result.content.decode()
    assert result.headers["content-type"] == "application/octet-stream"
    assert result.headers["content-disposition"].startswith(
        "attachment; filename*=utf-8''%E8%AF%B4"
    )
    id_alone = answer.json()["translatedFileUrl"].rpartition("/")[2][:32]
    for name in (f"{'0' * 32}.html", f"{id_alone}.html", id_alone):
        assert server.get(f"/download_file/{name}").status_code == 404


def test_half_a_character_in_a_file_is_no_fault(server):
    file = ("a.json", b'{"a": "\\ud800 Open the file"}')
    assert server.post(
        "/translate_file", files={"file": file}, data={"source": "en", "target": "zh"}
    ).ok


def test_settings_health_and_suggestions(server):
    assert ".docx" in server.get("/frontend/settings").json()["supportedFilesFormat"]
    assert server.get("/health").json() == {"status": "ok"}
    assert server.post("/suggest", data={"q": "a", "s": "b"}).status_code == 403
