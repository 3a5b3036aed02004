"""Where the decoder looks in the source as it writes each token, as a picture."""

import io
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from xinda.engine import markers
from xinda.engine.folder import ModelFolder
from xinda.engine.model import Model
from xinda.engine.search import SearchOptions
from xinda.engine.slots import Source, decode_target, encode_target
from xinda.engine.vocabularies import Vocabulary
from xinda.errors import XindaError
from xinda.formats.files import write_bytes
from xinda.glossary import Glossary
from xinda.lines import Line, search_and_retry
from xinda.text.segments import Segment
from xinda.text.spans import MASK, Spans
from xinda.training.batches import Batch
from xinda.training.loss import predict
from xinda.training.networks.attention import Glance
from xinda.training.weights import open_network

_INCHES_PER_TOKEN = 0.34
_MARKER_LABELS = {
    markers.END: "⟨end⟩",
    markers.UNKNOWN: "⟨unknown⟩",
    markers.AS: "⟨as⟩",
    markers.TERM_END: "⟨term's end⟩",
    markers.IS_NAME: "⟨a name⟩",
    markers.IS_NUMBER: "⟨a number⟩",
    markers.IS_PLACEHOLDER: "⟨a placeholder⟩",
    markers.IS_MARKUP: "⟨markup⟩",
}


def draw_attention(folder: ModelFolder, sentence: str, glossary: Glossary, path: Path) -> str:
    """Draw the mean over all layers and heads, and return the translation."""
    if (kind := path.suffix.lower()[1:]) not in ("png", "svg"):
        raise XindaError(f"cannot write {path}: end its name with .png or .svg")
    vocabulary, model = folder.vocabulary, Model.open(folder)
    line = Line(Segment(sentence), glossary, vocabulary)
    if len(drafts := list(line.drafts)) != 1:
        raise XindaError(f"give one English sentence, not {len(drafts)}")
    (draft,) = drafts
    search_and_retry(model, drafts, SearchOptions())
    source, target = draft.source, [*draft.ids, markers.END]
    if source.spelt:  # whose model writes no markers
        written = decode_target(draft.ids, source, vocabulary)
        target = encode_target(written, source, vocabulary) or target
    weights = _watch(folder, Batch.pad([(source.ids, target)]))
    english, chinese = (
        _labels(ids, source, draft.spans, vocabulary, ids is target) for ids in (source.ids, target)
    )
    write_bytes(path, _draw(weights, english, chinese, kind))
    return line.finish().text


@torch.no_grad()
def _watch(folder: ModelFolder, batch: Batch) -> Tensor:
    network, seen = open_network(folder), list[Tensor]()

    def record(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        seen.append(Glance.weights(*inputs[:2])[0].mean(0))

    for layer in network.modules():
        if isinstance(layer, Glance):
            layer.register_forward_pre_hook(record)
    predict(network, batch)
    if not seen:
        raise XindaError(f"{folder.path} has no attention to draw; train one with --arch lstm")
    return torch.stack(seen).mean(0)


def _labels(
    ids: list[int], source: Source, spans: Spans, vocabulary: Vocabulary, is_target: bool
) -> list[str]:
    def label(number: int) -> str:
        if number in source.slots:
            held = [spans[mask] for mask in MASK.findall(source.slots[number])]
            text = "".join(span.target if is_target else span.source for span in held)
            return f"⟨{text[:20]}⟩"
        return _MARKER_LABELS.get(number) or vocabulary.texts[number].strip() or "·"

    return list(map(label, ids))


def _draw(weights: Tensor, english: list[str], chinese: list[str], kind: str) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    fonts = ["DejaVu Sans", *find_chinese_font()]
    if kind == "png" and len(fonts) == 1:
        raise XindaError(
            "this machine has no Chinese font; install one, such as fonts-noto-cjk, "
            "or write an .svg, which a browser draws with its own fonts"
        )
    style = {
        "font.family": [*fonts, "sans-serif"],
        "svg.fonttype": "none",
        "text.parse_math": False,
    }
    size = [_INCHES_PER_TOKEN * len(english) + 2.4, _INCHES_PER_TOKEN * len(chinese) + 1.4]
    image = io.BytesIO()
    with rc_context(style), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        figure = Figure(figsize=(size[0], size[1]), layout="constrained")
        axes = figure.subplots()
        figure.colorbar(axes.imshow(weights, cmap="Blues", vmin=0), shrink=0.7, label="Attention")
        axes.xaxis.tick_top()
        axes.set_xticks(
            range(len(english)), english, rotation=55, ha="left", rotation_mode="anchor"
        )
        axes.set_yticks(range(len(chinese)), chinese, fontsize=12)
        figure.savefig(image, format=kind, dpi=130, bbox_inches="tight")
    return image.getvalue()


def find_chinese_font() -> list[str]:
    """The name of an installed font with Simplified Chinese in it, if there is one."""
    from matplotlib import font_manager

    # Matplotlib's own list is cached, and misses any font that was installed since.
    for path in sorted(font_manager.findSystemFonts(), key=lambda path: ("Bold" in path, path)):
        try:
            font = font_manager.get_font(path)
            if font.scalable and all(map(font.get_char_index, map(ord, "们这说译"))):
                font_manager.fontManager.addfont(path)
                return [font.family_name]
        except OSError, RuntimeError:  # a font that FreeType cannot read
            continue
    return []
