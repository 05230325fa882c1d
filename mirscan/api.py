"""The stages as Python functions. Results are Arrow tables, and are also written to `out`.

With `threads` above 1, workers are spawned, so a script needs `if __name__ == "__main__":`.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import pyarrow as pa
lazy from pyarrow.dataset import Dataset

from mirscan.candidates.schema import Prediction
from mirscan.evidence.protocol import Evidence
from mirscan.features.batch import Batch
from mirscan.features.parameters import Value
from mirscan.reference.known import Known
from mirscan.sequence.alphabet import Strings
from mirscan.settings import CLADES, EXPERIMENTS, PredictSettings, ScanSettings, check_choice
from mirscan.stages.compare import compare as _compare
from mirscan.stages.extract import extract as _extract, require_hairpins
from mirscan.stages.features import FeatureChoice, features as _features
from mirscan.stages.genes import find_genes
from mirscan.stages.label import choose_aligner, label as _label, read_labels
from mirscan.stages.plan import plan, prepare
from mirscan.stages.predict import (
    Request,
    annotate as _annotate,
    predict as _predict,
    read_reference,
)
from mirscan.stages.score import score as _score
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import PLAN, Run
from mirscan.workspace.outputs import Outputs, resolve_prefix
lazy from mirscan.stages.evaluate import SUFFIXES, evaluate as _evaluate  # loads matplotlib

__all__ = ["PredictSettings", "Prediction", "ScanSettings"]
__all__ += [
    "annotate",
    "compare",
    "evaluate",
    "extract",
    "features",
    "fold",
    "label",
    "predict",
    "run",
    "score",
]

type File = str | PathLike[str]
DEFAULT_OUT = "mirscan_out"
DEFAULT_SCAN, DEFAULT_SETTINGS = ScanSettings(), PredictSettings()


def fold(sequences: Strings, temperature: float = 37.0) -> pa.Table:
    """`sequence` as RNA, with RNAfold's `structure` and its `mfe` in kcal/mol."""
    ScanSettings(temperature=temperature)
    given = [sequences] if isinstance(sequences, str) else sequences
    return Batch.from_sequences(given, temperature).table


def extract(
    genomes: File | Sequence[File],
    out: File = DEFAULT_OUT,
    scan: ScanSettings = DEFAULT_SCAN,
    threads: int = 1,
    stream: bool = False,
) -> pa.Table | Dataset:
    """The genome's hairpins. With `stream` they stay on disk, to be read a batch at a time."""
    started = plan(_paths(genomes), Path(out), scan)
    with Workers(threads) as workers:
        _extract(started, workers)
    return started.hairpins.dataset() if stream else started.hairpins.read_all()


def features(
    out: File = DEFAULT_OUT,
    name: str = "anchored",
    parameters: Mapping[str, Value] | None = None,
    threads: int = 1,
    stream: bool = False,
) -> pa.Table | Dataset:
    """A named feature set, row for row with the hairpins, and streamed like them."""
    choice = FeatureChoice(name, parameters or {})
    with Workers(threads) as workers:
        store = _features(Run(Path(out)), workers, choice)
    return store.dataset() if stream else store.read_all()


def label(positives: File, out: File = DEFAULT_OUT, threads: int = 1) -> pa.Table:
    """One row for each match of a positive and each hairpin at its place."""
    opened, known = Run(Path(out)), Known.read(Path(positives))
    with Workers(threads) as workers:
        return read_labels(opened, _label(opened, workers, known))


def annotate(
    genomes: File | Sequence[File],
    settings: PredictSettings = DEFAULT_SETTINGS,
    out: File = DEFAULT_OUT,
    prefix: File | None = None,
    name_prefix: str | None = None,
    threads: int = 1,
    scan: ScanSettings | None = None,
) -> Prediction:
    """The known and conserved genes, without folding the genome.

    `scan` is for a later scan in the same folder; by default it is that of any run there.
    """
    request = Request.checked(settings, Path(out), prefix, name_prefix, _paths(genomes))
    earlier = Run(Path(out)).settings if Path(out, PLAN).exists() else DEFAULT_SCAN
    started = prepare(_paths(genomes), Path(out), scan or earlier)
    evidence = Evidence.open(settings, started.genome)
    with Workers(threads) as workers:
        homology = find_genes(started, workers, request.reference, settings)
    return _annotate(started, request, homology, evidence)


def predict(
    settings: PredictSettings = DEFAULT_SETTINGS,
    out: File = DEFAULT_OUT,
    prefix: File | None = None,
    name_prefix: str | None = None,
    threads: int = 1,
    scheduler: str | None = None,
) -> Prediction:
    """Rank an extracted run."""
    opened, request = Run(Path(out)), Request.checked(settings, Path(out), prefix, name_prefix, [])
    require_hairpins(opened)
    evidence = Evidence.open(settings, opened.genome)
    with Workers(threads, scheduler) as workers:
        homology = find_genes(opened, workers, request.reference, settings)
        return _predict(opened, workers, request, homology, evidence)


def run(
    genomes: File | Sequence[File],
    settings: PredictSettings = DEFAULT_SETTINGS,
    scan: ScanSettings = DEFAULT_SCAN,
    out: File = DEFAULT_OUT,
    prefix: File | None = None,
    name_prefix: str | None = None,
    threads: int = 1,
    engine: str = "vector",
    scheduler: str | None = None,
) -> Prediction:
    """Extract and predict. Every input is checked before the genome is folded."""
    request = Request.checked(settings, Path(out), prefix, name_prefix, _paths(genomes))
    started = plan(_paths(genomes), Path(out), scan)
    evidence = Evidence.open(settings, started.genome)
    choose_aligner(started, settings.aligner)
    with Workers(threads, scheduler) as workers:
        homology = find_genes(started, workers, request.reference, settings)
        homology.require_clade(request.reference)
        _extract(started, workers, engine=engine)
        return _predict(started, workers, request, homology, evidence)


def compare(summaries: File | Sequence[File], html: File | None = None) -> pa.Table:
    """`family`, and its copies in each genome. `html` is a page to write, with their picture."""
    return _compare(_paths(summaries), Path(html) if html else None)


def evaluate(
    settings: PredictSettings = DEFAULT_SETTINGS,
    out: File = DEFAULT_OUT,
    experiment: str = "families",
    prefix: File | None = None,
    threads: int = 1,
) -> pa.Table:
    """Cross-validated measures, one row a test."""
    check_choice("--experiment", experiment, EXPERIMENTS)
    reference, opened = read_reference(settings), Run(Path(out))
    target = resolve_prefix(prefix, Path(out), "evaluation")
    outputs = Outputs.claim("evaluate", target, SUFFIXES, Path(out), settings.files)
    evidence = Evidence.open(settings, opened.genome)
    with Workers(threads) as workers:
        return _evaluate(opened, workers, settings, reference, evidence, outputs, experiment)


def score(
    sequences: File, out: File = DEFAULT_OUT, prefix: File | None = None, clade: str | None = None
) -> pa.Table:
    """The sequences of a FASTA file, scored, and ranked against any prediction in `out`."""
    check_choice("--clade", clade or CLADES[0], CLADES)
    return _score(
        Path(sequences), Path(out), resolve_prefix(prefix, Path(out), "candidates"), clade
    )


def _paths(files: File | Sequence[File]) -> list[Path]:
    return [Path(files)] if isinstance(files, str | PathLike) else [Path(file) for file in files]
