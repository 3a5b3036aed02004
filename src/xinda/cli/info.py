"""`xinda info`"""

import json
from pathlib import Path

import click

from xinda.cli import options
from xinda.cli.extras import require_extra
from xinda.engine.folder import FILES, ModelFolder


@click.command()
@options.model
@click.option("--layers", is_flag=True, help="List the network's layers.")
@options.as_json
def info(model: Path | None, layers: bool, as_json: bool) -> None:
    """Describe a model."""
    folder = ModelFolder(model)
    if layers:
        require_extra("train", "--layers")
        from xinda.training.summary import summarise
        from xinda.training.weights import open_network

        print(summarise(open_network(folder)))
        return
    manifest, stages = folder.manifest, folder.manifest.stages
    facts = {
        "path": str(folder.path),
        **manifest.network,
        "feed_forward": manifest.network.get("feed_forward"),
        "parameters": manifest.parameters,
        "source_vocabulary": folder.vocabulary.source_size,
        "target_vocabulary": folder.vocabulary.target_size,
        "precision": manifest.precision,
        "bytes": sum((folder.path / name).stat().st_size for name in FILES),
        "trained_steps": sum(stage.steps for stage in stages),
        "trained_tokens": sum(stage.tokens for stage in stages),
        "trained_minutes": round(sum(stage.seconds for stage in stages) / 60, 1),
        "trained_core_hours": round(sum(stage.cpu_seconds for stage in stages) / 3600, 2),
    }
    if as_json:
        print(json.dumps(facts, indent=2, ensure_ascii=False))
        return
    for name, value in facts.items():
        if value is not None:
            print(f"{name.replace('_', ' '):20}{f'{value:,}' if type(value) is int else value}")
