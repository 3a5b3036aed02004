"""Model folders: stored ones open, and damaged ones are refused."""

import json
import shutil

import pytest

from xinda import Translator, XindaError
from xinda.engine.folder import FILES, MANIFEST

from conftest import STORED_MODEL


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(STORED_MODEL, tmp_path / "模型", ignore=shutil.ignore_patterns("run"))


def test_a_folder_of_format_1_translates(model):
    translator = Translator(model)
    assert translator.translate("Open the old file.").text == "打开旧的文件。"
    assert (
        translator.translate("Copy the new token.", glossary={"token": "词元"}).text
        == "复制新的词元。"
    )


@pytest.mark.parametrize("name", [MANIFEST, *FILES])
def test_a_damaged_or_missing_file_is_named(model, name):
    (model / name).write_bytes((model / name).read_bytes()[:-9])
    with pytest.raises(XindaError, match=f"{name} is damaged"):
        Translator(model)
    (model / name).unlink()
    with pytest.raises(XindaError, match=name):
        Translator(model)


def test_a_newer_format_asks_for_an_upgrade(model):
    (model / MANIFEST).write_text(json.dumps({"format_version": 99}))
    with pytest.raises(XindaError, match=r"format version 99.*upgrade"):
        Translator(model)
