"""`xinda info`"""

import json

from xinda.cli import options
from xinda.engine.folder import BUNDLED, FILES, ModelFolder


def info(model: options.Model = None, as_json: options.Json = False) -> None:
    """Describe a model."""
    folder = ModelFolder(model or BUNDLED)
    manifest, stages = folder.manifest, folder.manifest.stages
    facts = {
        "path": str(folder.path),
        **manifest.network,
        "parameters": manifest.parameters,
        "source_vocabulary": len(folder.vocabulary),
        "target_vocabulary": len(folder.vocabulary),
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
        print(f"{name.replace('_', ' '):20}{value:{',' if isinstance(value, int) else ''}}")
