"""Read and check the files of a Marian model in the Hugging Face layout. No code in them is run."""

import json
import pickle
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import safetensors.torch
import torch
from google.protobuf.message import DecodeError
from pydantic import BaseModel, PositiveInt, TypeAdapter, ValidationError, model_validator
from safetensors import SafetensorError
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from torch import Tensor

from xinda.engine.vocabularies.marian import MarianVocabulary
from xinda.errors import XindaError
from xinda.formats.files import read_text, reading
from xinda.text.typography import HAN
from xinda.training.hub import find_file, find_optional_file

_MAX_FILE_BYTES = 16 * 2**30
_ENGLISH = {"en", "eng"}
_CHINESE = {"zh", "zho", "cmn"}
_FAMILIES = {"mul", "sit", "zhx"}  # whose models write Chinese if they have a tag for it
_LEAST_HAN_SHARE = 0.05
_NEED = "Xinda needs English into Chinese"


class Config(BaseModel):
    """The defaults are those of `transformers`, which leaves them out of the file."""

    d_model: PositiveInt = 1024
    encoder_layers: PositiveInt = 12
    decoder_layers: PositiveInt = 12
    encoder_attention_heads: PositiveInt = 16
    decoder_attention_heads: PositiveInt = 16
    encoder_ffn_dim: PositiveInt = 4096
    decoder_ffn_dim: PositiveInt = 4096
    activation_function: Literal["relu", "swish", "silu", "gelu"] = "gelu"
    scale_embedding: bool = False
    decoder_start_token_id: int = 58100
    share_encoder_decoder_embeddings: Literal[True] = True
    tie_word_embeddings: Literal[True] = True
    normalize_before: Literal[False] = False
    normalize_embedding: Literal[False] = False

    @model_validator(mode="after")
    def _sides_agree(self) -> Self:
        encoder = self.encoder_attention_heads, self.encoder_ffn_dim
        if encoder != (self.decoder_attention_heads, self.decoder_ffn_dim):
            raise ValueError("the encoder and the decoder differ in their heads or widths")
        if self.d_model % self.encoder_attention_heads or self.d_model % 2:
            raise ValueError("its heads do not divide its width")
        return self


@dataclass(frozen=True)
class MarianModel:
    name: str
    config: Config
    vocabulary: MarianVocabulary
    rows: list[int]  # for START, END, UNKNOWN and then each piece, its id in the Marian model
    weights: dict[str, Tensor]


def read_marian(model: str) -> MarianModel:
    """The small files come first, so that a wrong model's weights are never fetched."""
    config = _read_config(model)
    ids = _read_json(find_file(model, "vocab.json"), dict[str, int])
    special = [config.decoder_start_token_id, ids.get("</s>", -1), ids.get("<unk>", -1)]
    if min(*special, *ids.values()) < 0:
        raise XindaError(f"{model} has no </s> or no <unk> in its vocab.json; give a whole model")
    pieces = [
        piece
        for piece, n in sorted(ids.items(), key=lambda item: item[1])
        if n not in special and piece != "<pad>"
    ]
    source, target = (
        _read_pieces(find_file(model, f"{side}.spm")) for side in ("source", "target")
    )
    vocabulary = MarianVocabulary(pieces, source, target, has_markers=False)
    _check_languages(model, vocabulary)
    weights = _read_weights(find_file(model, "model.safetensors", "pytorch_model.bin"))
    return MarianModel(
        model, config, vocabulary, [*special, *map(ids.__getitem__, pieces)], weights
    )


def _read_config(model: str) -> Config:
    fields = _read_json(find_file(model, "config.json"), dict[str, Any])
    if (kind := fields.get("model_type")) != "marian":
        raise XindaError(
            f"{model} is of type {kind!r}, and only Marian models can be imported, "
            "such as Helsinki-NLP/opus-mt-en-zh"
        )
    try:
        return Config.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        cause = (
            f"{first['loc'][0]} is {first['input']!r}" if first["loc"] else first["ctx"]["error"]
        )
        raise XindaError(
            f"{model} is a kind of Marian model that Xinda cannot run: {cause}"
        ) from error


def _check_languages(model: str, vocabulary: MarianVocabulary) -> None:
    path = find_optional_file(model, "tokenizer_config.json")
    named = _read_json(path, dict[str, Any]) if path else {}
    source, target = (str(named.get(f"{side}_lang") or "") for side in ("source", "target"))
    reads, writes = (set(re.findall("[a-z]+", codes.lower())) for codes in (source, target))
    has_tag = bool(vocabulary.source_prefix)
    if (reads and not reads & _ENGLISH) or (
        writes and not writes & (_CHINESE | _FAMILIES) and not has_tag
    ):
        raise XindaError(f"{model} translates {source or '?'} into {target or '?'}; {_NEED}")
    is_han = vocabulary.matching(f"[{HAN}]")[vocabulary.target_ids()]
    if not has_tag and is_han.sum() <= _LEAST_HAN_SHARE * len(is_han):
        raise XindaError(f"{model} does not write Chinese; {_NEED}")


def _read_json(path: Path, kind: Any) -> Any:
    try:
        return TypeAdapter(kind).validate_python(json.loads(read_text(path, "utf-8")))
    except ValueError as error:
        raise _damaged(path) from error


def _read_pieces(path: Path) -> bytes:
    with reading(path, _MAX_FILE_BYTES):
        try:
            model = ModelProto.FromString(path.read_bytes())
        except DecodeError as error:
            raise _damaged(path) from error
    if not (model.pieces and model.HasField("normalizer_spec")):  # which stands last in the file
        raise _damaged(path)
    model.normalizer_spec.add_dummy_prefix = model.normalizer_spec.remove_extra_whitespaces = False
    return model.SerializeToString()


def _read_weights(path: Path) -> dict[str, Tensor]:
    try:
        with reading(path, _MAX_FILE_BYTES):
            if path.suffix == ".bin":
                stored = torch.load(path, "cpu", weights_only=True)
            else:
                stored = safetensors.torch.load_file(path)
        return {name.removeprefix("model."): part.float() for name, part in stored.items()}
    except pickle.UnpicklingError as error:
        raise XindaError(f"{path} is damaged, or holds code, which Xinda does not run") from error
    except (SafetensorError, RuntimeError, AttributeError, LookupError, struct.error) as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> XindaError:
    return XindaError(f"{path} is damaged or cut short; download it again")
