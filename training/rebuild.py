"""Rebuild the files in mirscan/weights/, or those named, and their entries in the manifest.

python -m training.rebuild DATA [NAME...] [--into FOLDER]
"""

import argparse
import json
from hashlib import sha256
from importlib import import_module
from pathlib import Path

from mirscan.drafts import published
from mirscan.weights import WEIGHTS
from mirscan.workspace.node import one_library_thread
from training.sources import SOURCES, fingerprint

# Modules of training.models, each after any whose file it uses.
MODELS = (
    "families",
    "cut_sites",
    "reads",
    "diversity",
    "classify_hairpin",
    "classify_ssf",
    "conserved_matures",
    "essential_conservation",
    "essential_xgem",
)
DOWNLOAD = "run python -m training.download"
ASSEMBLE = "assemble it as docs/contributing.md says, or name only the other models"


def model_named(name):
    return import_module(f"training.models.{name}")


def record(name, data, folder, families):
    """Enter a built file in its folder's manifest, with the families that it has seen."""
    model, path = model_named(name), folder / "manifest.json"
    manifest = json.loads(path.read_text()) if path.exists() else {}
    manifest[model.FILE] = {
        "sha256": sha256((folder / model.FILE).read_bytes()).hexdigest(),
        "command": f"python -m training.rebuild DATA {name}",
        "seen": model.SEEN,
        "left_out": model.LEFT_OUT,
        "inputs": {file: fingerprint(data / file) for file in model.INPUTS},
        "credit": sorted({SOURCES[file].credit for file in model.INPUTS}),
        "families": families,
    }
    with published(path) as draft:
        draft.write_text(json.dumps(dict(sorted(manifest.items())), indent=2) + "\n")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", choices=MODELS)
    parser.add_argument("--into", type=Path, default=WEIGHTS)
    given = parser.parse_args(arguments)
    names = [name for name in MODELS if name in given.names or not given.names]
    for file in (file for name in names for file in model_named(name).INPUTS):
        if not (given.data / file).exists():
            remedy = DOWNLOAD if SOURCES[file].url else ASSEMBLE
            parser.exit(1, f"{given.data / file}: missing; {remedy}\n")
    for name in names:
        print(name, flush=True)
        model = model_named(name)
        with one_library_thread(), published(given.into / model.FILE) as draft:
            families = model.build(given.data, draft)
        record(name, given.data, given.into, families)


if __name__ == "__main__":
    main()
