"""Packing the genome and dividing it into parts."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from uuid import uuid4

import pyarrow.compute as pc

from mirscan.errors import InputError
from mirscan.settings import ScanSettings
from mirscan.workspace.folder import GENOME, PLAN, Plan, Run, checksum_bases
from mirscan.workspace.genome import BASES, RECORDS, Genome, pack_genome, survey_genome

# Small genomes get enough parts to share among workers, and large ones few enough files.
WANTED_PARTS = 32
SMALLEST_PART, LARGEST_PART = 100_000, 1_000_000

logger = logging.getLogger(__name__)


def plan(
    genomes: Sequence[Path], out: Path, settings: ScanSettings, part_size: int | None = None
) -> Run:
    """Start a run in `out`, or open the one there if its genome and settings are these."""
    if (out / PLAN).exists():
        run = Run(out)
        require_settings(run, asdict(settings))
        if all(map(run.bases_intact, run.parts)):
            _require_genome(run, survey_genome(genomes).checksum)
            return run
        part_size = run.plan.part_size
    draft = out / f".{GENOME}.{uuid4().hex}"
    draft.mkdir(parents=True)
    try:
        return _install(_draw_up(genomes, draft, settings, part_size), draft, out)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def require_settings(run: Run, wanted: Mapping[str, object]) -> None:
    for name, value in wanted.items():
        if (saved := getattr(run.settings, name)) != value:
            raise InputError(
                f"{run.path}: this run has --{name.replace('_', '-')} {saved}, not {value}; "
                "repeat its settings or use another --out"
            )


def _require_genome(run: Run, checksum: str) -> None:
    if checksum != run.plan.genome_checksum:
        raise InputError(f"{run.path}: this run is of a different genome; use another --out")


def _draw_up(
    genomes: Sequence[Path], draft: Path, settings: ScanSettings, part_size: int | None
) -> Plan:
    survey, genome = pack_genome(genomes, draft), Genome(draft)
    size = part_size or min(max(-(-genome.size // WANTED_PARTS), SMALLEST_PART), LARGEST_PART)
    return Plan(
        genome_checksum=survey.checksum,
        bases=pc.sum(survey.records["length"]).as_py(),
        records=len(survey.records),
        masked=survey.masked,
        settings=settings,
        part_size=size,
        part_checksums=[
            checksum_bases(genome, at, at + size) for at in range(0, genome.size, size)
        ],
    )


def _install(drawn: Plan, draft: Path, out: Path) -> Run:
    """Of jobs that plan at once, the first to rename its draft wins, and all adopt its plan."""
    drawn.write(draft / PLAN)
    try:
        draft.rename(out / GENOME)
    except OSError:
        if not any((folder / PLAN).is_file() for folder in (out, out / GENOME)):
            raise InputError(f"{out / GENOME}: in the way; use another --out") from None
    if not (out / PLAN).exists():
        Plan.read(out / GENOME / PLAN).write(out / PLAN)
    run = Run(out)
    require_settings(run, asdict(drawn.settings))
    _require_genome(run, drawn.genome_checksum)
    if not all(map(run.bases_intact, run.parts)):
        for name in (BASES, RECORDS):
            (draft / name).replace(out / GENOME / name)
    logger.info("plan: %s bases in %d parts", f"{drawn.bases:,}", len(run.parts))
    return Run(out)
