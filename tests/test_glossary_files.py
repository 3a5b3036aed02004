"""A glossary gives the same entries however it was saved, or says what is wrong."""

import pytest

from xinda import Glossary, XindaError
from xinda.formats import glossaries

ENTRIES = {"server": ("伺服器",), "load, peak": ("峰值",), "Redwood Sync": ("",)}


def read(tmp_path, text, name="terms.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return {entry.source: entry.targets for entry in Glossary(tmp_path / name)}


@pytest.mark.parametrize("encoding", ["gbk", "big5", "utf-8-sig", "utf-16"])
def test_any_usual_encoding(tmp_path, encoding):
    text = '英文,中文\r\nserver,伺服器\r\n"load, peak",峰值\r\nRedwood Sync,\r\n'
    assert read(tmp_path, text, encoding=encoding) == ENTRIES


@pytest.mark.parametrize(
    "text",
    [
        "server\t伺服器\nload, peak\t峰值\nRedwood Sync",
        "English;Chinese\nserver;伺服器\nload, peak;峰值\nRedwood Sync;\n",
        "sep=;\nserver;伺服器\nload, peak;峰值\nRedwood Sync;\n",
        "伺服器\tserver\n峰值\tload, peak\n\tRedwood Sync\n",
        'Our terms,\n\nzh-CN,en\n伺服器,server\n峰值,"load, peak"\n,Redwood Sync\n,\n',
        '# a comment\n server , 伺服器 ,,\r"load, peak", 峰值\rRedwood\xa0Sync,\r',
    ],
)
def test_any_usual_layout(tmp_path, text):
    assert read(tmp_path, text) == ENTRIES


def test_quotes_in_a_typed_tsv_file_are_text(tmp_path):
    assert read(tmp_path, '"smart" mode\t智能模式\n', "a.tsv") == {'"smart" mode': ("智能模式",)}


def test_a_first_entry_is_not_taken_for_a_header(tmp_path):
    assert read(tmp_path, "source,源\ntarget,目标\n") == {"source": ("源",), "target": ("目标",)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no entries"),
        ("server,服务器\n,节点\n", "line 2: the target '节点' has no source"),
        ("server 服务器\nnode 节点\n", "line 1: .* two columns"),
        ("server,服务器\nload, peak,峰值\n", "line 2: more than two columns"),
        ('server,服务器\n"node,节点\n', "line 2: .*double quotes"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(XindaError, match=f"terms.csv.*{message}"):
        read(tmp_path, text)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.tsv").open("wb") as file:
        file.truncate(glossaries.MAX_GLOSSARY_BYTES + 1)
    with pytest.raises(XindaError, match="larger than the limit of 64 MB"):
        Glossary(tmp_path / "huge.tsv")
