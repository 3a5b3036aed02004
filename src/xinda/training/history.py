"""A run's figures over time, as `metrics.jsonl` and `loss.png`."""

import io
import json
from contextlib import suppress
from pathlib import Path

from xinda.formats.files import write_bytes
from xinda.training.schedule import Progress

METRICS, PLOT = "metrics.jsonl", "loss.png"


class History:
    def __init__(self, folder: Path, steps_done: int) -> None:
        """Rows from after the checkpoint are dropped, since those steps will be taken again."""
        self._folder = folder
        self._rows: list[dict[str, float]] = []
        with suppress(OSError, ValueError, LookupError, TypeError):
            rows = map(json.loads, (folder / METRICS).read_bytes().splitlines())
            self._rows.extend(row for row in rows if row["step"] <= steps_done)
        write_bytes(
            folder / METRICS, "".join(f"{json.dumps(row)}\n" for row in self._rows).encode()
        )

    def add(self, progress: Progress, **figures: float) -> None:
        row = {"step": progress.steps, "epoch": progress.epochs, "tokens": progress.tokens}
        row |= {"seconds": progress.seconds, **figures}
        self._rows.append({name: round(value, 6) for name, value in row.items()})
        with (self._folder / METRICS).open("a", encoding="utf-8") as file:
            print(json.dumps(self._rows[-1]), file=file)

    def draw(self) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(10, 3.8), layout="constrained")
        losses, bleus = figure.subplots(1, 2, sharex=True)
        losses.plot(*self._series("loss"), color="C0", linewidth=1.2, label="Training")
        losses.plot(
            *self._series("validation_loss"), "o-", color="C1", markersize=4, label="Validation"
        )
        losses.legend(frameon=False)
        bleus.plot(*self._series("bleu"), "o-", color="C2", markersize=4)
        for axes, title in ((losses, "Loss per token"), (bleus, "Validation BLEU, greedy")):
            axes.set(title=title, xlabel="Step", ylim=(0, None))
            axes.grid(alpha=0.3)
        image = io.BytesIO()
        figure.savefig(image, dpi=120)
        write_bytes(self._folder / PLOT, image.getvalue())

    def _series(self, name: str) -> tuple[list[float], list[float]]:
        rows = [row for row in self._rows if name in row]
        return [row["step"] for row in rows], [row[name] for row in rows]
