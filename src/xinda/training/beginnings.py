"""What a new network is given before its first step: frequencies, and better embeddings."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from xinda.corpus.examples import Examples
from xinda.corpus.preparation import Corpus
from xinda.engine import markers
from xinda.training.networks.base import Network
from xinda.training.pretrained import borrow_embeddings
from xinda.training.settings import Settings
from xinda.training.word_vectors import load_vectors

_OWN_WEIGHT = 0.4  # or synonyms would start equal
_TRANSLATION_WEIGHTS = (1.0, 0.4, 0.2)


@torch.no_grad()
def begin(network: Network, corpus: Corpus, settings: Settings) -> dict[str, Tensor]:
    """Return the rows that were given word vectors, by their tables' names."""
    counts = corpus.examples.target_counts[: network.sizes.target] + 0.1
    network.output_bias.copy_(torch.from_numpy(np.log(counts / counts.sum())))
    if encoder := settings.learning.embeddings_from:
        table = network.embedding.weight
        table.copy_(borrow_embeddings(table.cpu(), corpus.vocabulary.texts[: len(table)], encoder))
    else:
        _pair_embeddings(network, corpus.examples)
    return load_vectors(network, corpus.vocabulary, settings.vectors)


def _pair_embeddings(network: Network, examples: Examples) -> None:
    """Start each English token near its likeliest translations, if the sides share a table.

    The network then has one mapping to learn, and not one for each word.
    """
    table = network.embedding.weight
    source_counts = np.bincount(examples.sources.values, minlength=len(examples.translations))
    is_english = (source_counts > examples.target_counts) & (examples.translations[:, 0] > 0)
    is_english[: markers.FIRST_TEXT_ID] = False
    english = np.flatnonzero(is_english)
    source_table, rows = network.source_rows(torch.from_numpy(english).to(table.device))
    if source_table is not network.embedding:
        return
    chinese = rows.new_tensor(examples.translations[english, : len(_TRANSLATION_WEIGHTS)])
    weights = table.new_tensor(_TRANSLATION_WEIGHTS) * (chinese >= markers.FIRST_TEXT_ID)
    meanings = (table[chinese] * weights[..., None]).sum(1)
    table[rows] = functional.normalize(_OWN_WEIGHT * table[rows] + network.source_for(meanings))
