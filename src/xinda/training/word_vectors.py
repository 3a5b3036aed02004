"""Start the embeddings from word vectors in GloVe's or fastText's text form."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from xinda.engine import markers
from xinda.engine.vocabularies import Vocabulary
from xinda.errors import XindaError
from xinda.formats.files import read_lines
from xinda.formats.pairs import MAX_CORPUS_FILE_BYTES
from xinda.text.typography import HAN_CHARACTER
from xinda.training.networks.base import Network, Shape, Sizes
from xinda.training.settings import VectorSettings


def check_widths(settings: VectorSettings, shape: Shape) -> None:
    """Refuse vectors that do not fit, from their first line alone."""
    for path, side in zip(settings.paths, ("source", "target"), strict=True):
        if path is None:
            continue
        key = f"{side}_embedding" if getattr(shape, f"{side}_embedding", None) else "width"
        if (found := _width_of(path)) != getattr(shape, key):
            raise XindaError(
                f"{path} has vectors of width {found}, and the network's are "
                f"{getattr(shape, key)} wide; set network.{key} = {found} in --config"
            )


@torch.no_grad()
def load_vectors(
    network: Network, vocabulary: Vocabulary, settings: VectorSettings
) -> dict[str, Tensor]:
    """Write the vectors into the network, and return the rows written, by their tables' names."""
    names: dict[Tensor, str] = {part: name for name, part in network.named_parameters()}
    written: dict[str, list[Tensor]] = defaultdict(list)
    for path, is_english in zip(settings.paths, (True, False), strict=True):
        if path is None:
            continue
        found = _find_vectors(path, _ids_by_word(vocabulary, is_english))
        ids = torch.tensor(list(found), device=network.output_bias.device)
        table, rows = network.source_rows(ids) if is_english else network.target_rows(ids)
        # Of the same length as the other rows, which start as unit vectors.
        table.weight[rows] = functional.normalize(torch.tensor([*found.values()])).to(rows.device)
        written[names[table.weight]].append(rows)
    return {name: torch.cat(rows) for name, rows in written.items()}


def _ids_by_word(vocabulary: Vocabulary, is_english: bool) -> dict[str, list[int]]:
    sizes, ids = Sizes.of(vocabulary), defaultdict(list)
    first = markers.FIRST_TEXT_ID + (sizes.total - sizes.source if is_english else 0)
    for number in range(first, sizes.total if is_english else sizes.target):
        text = vocabulary.texts[number]
        if text.startswith(" ") if is_english else HAN_CHARACTER.search(text):  # a whole word
            for word in {text.strip(), text.strip().lower()}:
                ids[word].append(number)
    return ids


def _find_vectors(path: Path, ids_by_word: dict[str, list[int]]) -> dict[int, list[float]]:
    """The commoner spellings come first in such a file, and win."""
    width, found = _width_of(path), dict[int, list[float]]()
    for number, word, rest in _read(path):
        # GloVe has a few words with spaces in them, which no token is.
        if word not in ids_by_word or len(cells := rest.split()) > width:
            continue
        try:
            vector = list(map(float, cells))
        except ValueError:
            vector = []
        if len(vector) != width or not torch.tensor(vector).isfinite().all():
            raise XindaError(f"{path}, line {number}: {word!r} is not followed by {width} numbers")
        for each in ids_by_word[word]:
            found.setdefault(each, vector)
    if not found:
        raise XindaError(f"{path} has no word of the corpus; is it in the other language?")
    return found


def _width_of(path: Path) -> int:
    _, _, rest = next(_read(path), (0, "", ""))
    try:
        if vector := list(map(float, rest.split())):
            return len(vector)
    except ValueError:
        pass
    raise XindaError(f"{path} has no word vectors; each line must be a word and then its numbers")


def _read(path: Path) -> Iterator[tuple[int, str, str]]:
    """Each line's number, word and rest. fastText begins with a line of two counts."""
    for number, line in enumerate(read_lines(path, limit=MAX_CORPUS_FILE_BYTES), 1):
        word, rest, *_ = *line.split(maxsplit=1), "", ""
        if word and not (number == 1 and word.isdigit() and rest.strip().isdigit()):
            yield number, word, rest
