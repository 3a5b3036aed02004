"""A small Marian model, which `transformers` trains until it translates."""

import io
import json
import random

import torch
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

from toy import toy_pairs

TAG = ">>cmn_Hans<<"


def marian_pairs():
    """Like any real corpus, it has some letters and brackets to copy."""
    rng, pairs = random.Random(0), toy_pairs()
    for english, chinese in toy_pairs():
        letter, (verb, rest) = rng.choice("XYZ"), english[:-1].split(" the ")
        pairs.append((f"{verb} {letter}.", f"{chinese[:2]} {letter}。"))
        pairs.append((f"{verb} the [{rest}].", f"{chinese[:2]}[{chinese[2:-1]}]。"))
    return pairs


def write_tokenizer(folder, pairs, size=90):
    """Its ids are shuffled, so that they are nothing like SentencePiece's own."""
    pieces = set()
    for side, texts in zip(("source", "target"), zip(*pairs, strict=True), strict=True):
        model = io.BytesIO()
        options = {"vocab_size": size, "hard_vocab_limit": False, "character_coverage": 1}
        SentencePieceTrainer.train(
            sentence_iterator=iter(texts), model_writer=model, minloglevel=2, **options
        )
        (folder / f"{side}.spm").write_bytes(model.getvalue())
        processor = SentencePieceProcessor(model_proto=model.getvalue())
        pieces.update(processor.id_to_piece(list(range(3, len(processor)))))
    shuffled = random.Random(0).sample(sorted(pieces), len(pieces))
    ids = {
        piece: n for n, piece in enumerate(["</s>", "<unk>", ">>yue<<", TAG, *shuffled, "<pad>"])
    }
    (folder / "vocab.json").write_text(json.dumps(ids))
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    tokenizer = MarianTokenizer(*files, source_lang="eng", target_lang="zho")
    tokenizer.save_pretrained(folder)
    return tokenizer


def build_model(tokenizer, width=48, layers=2, heads=4, **options):
    torch.manual_seed(0)
    sizes = {"layers": layers, "attention_heads": heads, "ffn_dim": 4 * width}
    config = {
        "vocab_size": len(tokenizer),
        "d_model": width,
        "activation_function": "swish",
        "scale_embedding": True,
        "dropout": 0.0,
        "pad_token_id": tokenizer.pad_token_id,
        "decoder_start_token_id": tokenizer.pad_token_id,
        **{
            f"{side}_{name}": size
            for side in ("encoder", "decoder")
            for name, size in sizes.items()
        },
    }
    model = MarianMTModel(MarianConfig(**config | options))
    model.final_logits_bias.normal_(std=0.3)
    return model.eval()


def encode(tokenizer, pairs):
    english, chinese = zip(*pairs, strict=True)
    batch = tokenizer(
        [f"{TAG} {text}" for text in english],
        text_target=list(chinese),
        padding=True,
        return_tensors="pt",
    )
    batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
    return batch


def train_marian(folder):
    pairs, rng = marian_pairs(), random.Random(0)
    model = build_model(tokenizer := write_tokenizer(folder, pairs), init_std=0.08)
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=300)
    for _ in range(schedule.total_steps):
        model(**encode(tokenizer, rng.sample(pairs, 32))).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    model.save_pretrained(folder)
    return model, tokenizer
