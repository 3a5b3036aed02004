"""Marian models, with `transformers` as the judge."""

import json
import os
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import sacrebleu
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import MarianMTModel, MarianTokenizer

from xinda import Glossary, Translator, XindaError
from xinda.engine import markers
from xinda.engine.folder import ModelFolder
from xinda.engine.search import Hypothesis, SearchOptions
from xinda.engine.shortlist import Shortlist
from xinda.glossary import Entry
from xinda.lines import Line
from xinda.text.segments import Segment
from xinda.text.typography import punctuate
from xinda.training.defaults import complete
from xinda.training.marian.conversion import convert
from xinda.training.marian.importing import import_marian
from xinda.training.marian.reading import read_marian
from xinda.training.publishing import Judge
from xinda.training.settings import Settings

from test_guarantee import PHRASES, TARGETS, assert_guarantee
from toy import count_right, toy_pairs, train, write_pairs
from toy_marian import TAG, build_model, encode, marian_pairs, train_marian

SOURCES = [english for english, _ in toy_pairs()]


def run_import(model, output, precision=None, corpora=()):
    said = []
    import_marian(str(model), output, precision, corpora, Judge(Glossary(), 1, said.append))
    return said


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marian")
    return folder, *train_marian(folder)


@pytest.fixture(scope="module")
def imported(marian, tmp_path_factory):
    run_import(marian[0], folder := tmp_path_factory.mktemp("imported"))
    return folder


@pytest.fixture
def copy(marian, tmp_path):
    return shutil.copytree(marian[0], tmp_path / "copy")


def generate(model, tokenizer, sources):
    batch = tokenizer([f"{TAG} {text}" for text in sources], padding=True, return_tensors="pt")
    ids = model.generate(
        **batch, num_beams=1, max_new_tokens=100, bad_words_ids=[[tokenizer.pad_token_id]]
    )
    return list(map(punctuate, tokenizer.batch_decode(ids, skip_special_tokens=True)))


def greedy(folder, sources):
    return [result.text for result in Translator(folder, beam=1).translate(sources)]


@torch.no_grad()
def assert_logits_match(folder, model, tokenizer):
    read, batch = read_marian(str(folder)), encode(tokenizer, marian_pairs()[::40])
    ours = [
        markers.START,
        markers.END,
        markers.UNKNOWN,
        *range(markers.FIRST_TEXT_ID, len(read.vocabulary)),
    ]
    as_ours = torch.tensor(ours)[torch.tensor(read.rows).argsort()]
    previous = model.prepare_decoder_input_ids_from_labels(batch["labels"])
    network = convert(read)
    logits = network.score(
        network(as_ours[batch["input_ids"]] * batch["attention_mask"], as_ours[previous])
    )
    torch.testing.assert_close(logits[..., as_ours], model(**batch).logits, atol=1e-4, rtol=0)


def test_logits_match(marian):
    assert_logits_match(*marian)


@pytest.mark.parametrize("is_zip", [True, False])
def test_other_layouts_match_too(marian, copy, is_zip):
    model = build_model(
        marian[2], init_std=0.2, scale_embedding=False, activation_function="gelu"
    ).half()
    model.config.save_pretrained(copy)
    (copy / "model.safetensors").unlink()
    torch.save(
        model.state_dict(), copy / "pytorch_model.bin", _use_new_zipfile_serialization=is_zip
    )
    assert_logits_match(copy, MarianMTModel.from_pretrained(copy, dtype=torch.float32), marian[2])


def test_greedy_output_is_identical_in_float32_and_nearly_in_int8(marian, imported, tmp_path):
    folder, model, tokenizer = marian
    wanted = generate(model, tokenizer, SOURCES)
    assert sum(map(str.__eq__, wanted, dict(toy_pairs()).values(), strict=True)) >= 245
    run_import(folder, tmp_path / "float", "float32")
    assert greedy(tmp_path / "float", SOURCES) == wanted
    parent = ModelFolder(tmp_path / "float").manifest
    assert complete(Settings(), Settings().network, 9, parent, True).precision == "float32"
    assert ModelFolder(imported).manifest.precision == "int8"
    alike = sum(map(str.__eq__, greedy(imported, SOURCES), wanted, strict=True))
    assert alike >= 0.95 * len(SOURCES)


def test_it_translates_without_pytorch(xinda, imported):
    result = xinda(
        "translate", "-m", imported, stdin=SOURCES[0], env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert result.stdout == f"{toy_pairs()[0][1]}\n" and " torch\n" not in result.stderr


@pytest.mark.parametrize(
    ("source", "glossary", "chinese"),
    [
        ("Open the old file.", {"file": "文件"}, "打开旧的文件。"),
        ("Open the valve.", {"the valve": "𠀀阀"}, "打开𠀀阀。"),
        ("Copy the <b>red page</b>.", {}, "复制<b>红色页面</b>。"),
        ("Delete `a b`.", {}, "删除 `a b`。"),
    ],
)
def test_slots_land_in_their_places(imported, source, glossary, chinese):
    assert Translator(imported, glossary=glossary).translate(source).text == chinese


def test_only_a_sentence_that_needs_it_is_constrained(imported):
    translator = Translator(imported, glossary={"file": "文件", "page": "𠀀"})
    search, sizes = translator.model.search_batch, []
    translator.model.search_batch = lambda batch: (
        sizes.append((batch.beams.__name__, len(batch.requests))) or search(batch)
    )
    translator.translate(["Open the old file.", "Open the old page.", "Open the old table."])
    assert sum(size for name, size in sizes if name == "SpeltBeams") in (1, 2)  # with its retry


def test_a_forbidden_target_is_blocked(imported, tmp_path):
    (tmp_path / "terms.tsv").write_text("source\ttarget\tstatus\nfile\t文件\tforbidden\n", "utf-8")
    assert (
        "文件"
        not in Translator(imported, glossary=tmp_path / "terms.tsv")
        .translate("Open the old file.")
        .text
    )


@pytest.fixture(scope="module")
def imported_translator(imported):
    return Translator(imported, threads=1)


@settings(max_examples=100)
@given(PHRASES, TARGETS, st.sampled_from([1, 2, 4]))
def test_an_imported_model_keeps_the_guarantee(imported_translator, source, targets, beam):
    assert_guarantee(imported_translator, source, targets, beam)


def test_a_forbidden_word_is_banned_by_the_ids_that_the_model_wrote(translator):
    vocabulary, glossary = (
        translator.model.vocabulary,
        Glossary.from_entries([Entry("file", (), ("文件",))]),
    )
    (draft,) = Line(Segment("Open the file."), glossary, vocabulary).drafts
    written = [*vocabulary.encode_chinese("文"), *vocabulary.encode_chinese("件")]
    draft.consider([Hypothesis(0, vocabulary.encode_chinese("文件"), 1, written)], vocabulary)
    assert draft.request.banned == {written[-1]}


def test_a_translation_does_not_depend_on_its_batch(imported):
    translator = Translator(imported, glossary={"page": "𠀀", "old file": "红色窗口报告"})
    sources = [f"{text[:-1]} %s." for text in SOURCES[:60]]
    assert translator.translate(sources) == list(map(translator.translate, sources))


def test_a_corpus_gives_a_shortlist(marian, tmp_path):
    pairs = [
        (f"{text[:-1]}{end}", f"{chinese[:-1]}{end}")
        for text, chinese in toy_pairs()
        for end in ".!?"
    ]
    said = run_import(marian[0], tmp_path / "m", corpora=[write_pairs(tmp_path / "a.tsv", pairs)])
    assert said[-1].startswith("Shortlist of")
    assert Shortlist.read(ModelFolder(tmp_path / "m")).translations.any()
    assert count_right(tmp_path / "m", toy_pairs()) >= 240


@pytest.mark.parametrize("teach_slots", [False, True])
def test_it_can_be_fine_tuned_and_taught_slots(imported, tmp_path, teach_slots):
    pairs = [(english, chinese.replace("页面", "报告表格")) for english, chinese in toy_pairs()]
    corpus = write_pairs(tmp_path / "new.tsv", pairs)
    chosen = Settings(
        data={"teach_slots": teach_slots}, learning={"rate": 3e-3, "batch_tokens": 300}
    )
    train(corpus, tmp_path / "m", 150, settings=chosen, parent=ModelFolder(imported))
    assert count_right(tmp_path / "m", pairs) >= 240
    translator = Translator(tmp_path / "m", glossary={"file": "𠀀"})
    assert translator.model.vocabulary.has_markers == teach_slots
    translator.options = SearchOptions(enforce=not teach_slots)
    assert "𠀀" in translator.translate("Open the old file.").text


def test_a_small_model_is_distilled_from_it(xinda, imported, tmp_path):
    (tmp_path / "english.txt").write_text("\n".join(SOURCES) + "\n")
    (tmp_path / "small.toml").write_text("[network]\nwidth = 32\n[learning]\nbatch_tokens = 300")
    assert not xinda("translate", "english.txt", "-m", imported, "-o", "chinese.txt").returncode
    xinda(
        "train",
        "english.txt",
        "chinese.txt",
        "-o",
        "small",
        "--steps=200",
        "--config=small.toml",
        "--threads=1",
    )
    assert count_right(tmp_path / "small", toy_pairs()) >= 235


class Trap:
    def __reduce__(self):
        return os.mkdir, ("trap",)


def change(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def as_pickle(folder, content):
    (folder / "model.safetensors").unlink()
    torch.save(content, folder / "pytorch_model.bin")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: change(f / "config.json", model_type="t5"), "of type 't5', and only Marian"),
        (lambda f: change(f / "config.json", share_encoder_decoder_embeddings=False), "cannot run"),
        (lambda f: change(f / "config.json", decoder_ffn_dim=8), "cannot run"),
        (lambda f: change(f / "config.json", encoder_layers=1), "do not fit"),
        (lambda f: change(f / "config.json", d_model=64), "do not fit"),
        (lambda f: change(f / "vocab.json", extra=9999), "do not fit"),
        (lambda f: change(f / "tokenizer_config.json", source_lang="de"), "translates de into zho"),
        (lambda f: as_pickle(f, {"weight": Trap()}), "holds code"),
        (lambda f: as_pickle(f, [1]), "damaged"),
    ],
)
def test_an_unsuitable_model_is_refused(copy, damage, message, monkeypatch):
    monkeypatch.chdir(copy.parent)
    damage(copy)
    with pytest.raises(XindaError, match=message):
        run_import(copy, copy.parent / "out")
    assert list(copy.parent.iterdir()) == [copy]


@pytest.mark.parametrize(
    "name", ["config.json", "vocab.json", "source.spm", "target.spm", "model.safetensors"]
)
def test_a_truncated_or_missing_file_is_named(copy, name):
    for damage in (
        lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
        Path.unlink,
    ):
        damage(copy / name)
        with pytest.raises(XindaError, match=name):
            run_import(copy, copy.parent / "out")
    assert list(copy.parent.iterdir()) == [copy]


def test_a_failed_download_leaves_nothing(tmp_path, monkeypatch):
    def fail(*arguments):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fail)
    with pytest.raises(XindaError, match="could not be downloaded"):
        run_import("someone/opus-mt", tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_no_folder_is_overwritten(xinda, marian, imported):
    result = xinda("import", marian[0], "-o", imported)
    assert result.returncode == 2 and "already exists" in result.stderr


@pytest.mark.skipif(
    "XINDA_OPUS_MT" not in os.environ,
    reason="the real OPUS-MT weights are untested: set XINDA_OPUS_MT to their folder",
)
def test_the_real_weights_stay_within_half_a_bleu(data, tmp_path):
    folder = os.environ["XINDA_OPUS_MT"]
    sources, references = (
        (data / "dev/flores" / name).read_text("utf-8").splitlines()
        for name in ("source.en", "reference.zh")
    )
    model, tokenizer = (
        MarianMTModel.from_pretrained(folder),
        MarianTokenizer.from_pretrained(folder),
    )
    theirs = [
        text
        for n in range(0, len(sources), 20)
        for text in generate(model, tokenizer, sources[n : n + 20])
    ]
    run_import(folder, tmp_path / "m", "int8")
    wanted, found = (
        sacrebleu.corpus_bleu(texts, [references], tokenize="zh").score
        for texts in (theirs, greedy(tmp_path / "m", sources))
    )
    assert found >= wanted - 0.5
