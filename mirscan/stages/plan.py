"""Packing the genome and dividing it into parts."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from mirscan.drafts import clear_abandoned, drafted
from mirscan.errors import InputError
from mirscan.sequence.genome import BASES, RECORDS, Genome
from mirscan.settings import ScanSettings
from mirscan.textfiles import printable
from mirscan.workspace.folder import FOLDERS, GENOME, GENOME_FILES, PLAN, Plan, Run, checksum_bases
from mirscan.workspace.packer import Survey, pack_genome, survey_genome

# Small genomes get enough parts to share among workers, and large ones few enough files.
WANTED_PARTS = 32
SMALLEST_PART, LARGEST_PART = 100_000, 1_000_000

logger = logging.getLogger(__name__)


def plan(
    genomes: Sequence[Path], out: Path, settings: ScanSettings, part_size: int | None = None
) -> Run:
    """Prepare a run that is to be scanned."""
    return begin_scan(prepare(genomes, out, settings, part_size), {})


def begin_scan(run: Run, wanted: Mapping[str, Any]) -> Run:
    """The folder of hairpins fixes the settings, even while it is empty."""
    run = _with_settings(run, wanted)
    run.hairpins.folder.mkdir(exist_ok=True)
    return run


def prepare(
    genomes: Sequence[Path], out: Path, settings: ScanSettings, part_size: int | None = None
) -> Run:
    """Start a run in `out`, or open the one there if its genome and settings are these."""
    if (run := _existing(out)) is None:
        _start(genomes, out, settings, part_size)
        return Run(out)
    if not run.only_annotated:  # before the genome is read, and afresh if another job just began
        require_settings(Run(out), asdict(settings))
    clear_abandoned(out)
    if run.genome_intact():
        _require_genome(run, survey_genome(genomes))
    else:
        _restore(genomes, run)
    return _with_settings(run, asdict(settings))


def _with_settings(run: Run, wanted: Mapping[str, Any]) -> Run:
    """`annotate` scans nothing, so it leaves them open. Any other run must have them already."""
    if run.only_annotated and (settings := replace(run.settings, **wanted)) != run.settings:
        for folder in (run.path / GENOME, run.path):
            replace(run.plan, settings=settings).write(folder / PLAN)
    require_settings(run := Run(run.path), wanted)
    return run


def require_settings(run: Run, wanted: Mapping[str, object]) -> None:
    for name, value in wanted.items():
        if (saved := getattr(run.settings, name)) != value:
            raise InputError(
                f"{run.path}: this run has --{name.replace('_', '-')} {saved}, not {value}; "
                "repeat its settings or use another --out"
            )


def _require_genome(run: Run, survey: Survey) -> None:
    if survey.checksum == run.plan.genome_checksum:
        return
    if survey.literal_checksum == run.plan.genome_checksum:
        raise InputError(
            f"{run.path}: mirscan 0.1.0 took this genome's lower-case records for repeats; "
            "scan it again with another --out"
        )
    raise InputError(f"{run.path}: this run is of a different genome; use another --out")


def _existing(out: Path) -> Run | None:
    """A run begins when its genome folder appears, with a plan inside that is then copied out."""
    # In this order, because another job may be starting the run at this moment.
    taken = [out / name for name in FOLDERS if (out / name).exists()]
    if (first := out / GENOME / PLAN).is_file():
        with suppress(InputError):
            return Run(out)
        Plan.read(first).write(out / PLAN)
    if (out / PLAN).exists():
        return Run(out)
    if taken:
        raise InputError(f"{taken[0]}: in the way, and no part of a run; use another --out")
    return None


def _start(genomes: Sequence[Path], out: Path, settings: ScanSettings, size: int | None) -> None:
    """Of jobs that plan at once, the first to rename its draft wins, and all adopt its plan."""
    with drafted(out / GENOME) as draft:
        survey, drawn = _draw_up(genomes, draft, settings, size)
        try:
            draft.rename(out / GENOME)
        except OSError:
            if not (out / GENOME / PLAN).is_file():
                raise
    Plan.read(out / GENOME / PLAN).write(out / PLAN)
    run = Run(out)
    require_settings(run, asdict(settings))
    _require_genome(run, survey)
    logger.info("plan: %s bases in %d parts", f"{drawn.bases:,}", len(run.parts))
    logger.info("plan: %.1f%% of the genome is soft-masked as repeats", 100 * survey.masked_share)


def _restore(genomes: Sequence[Path], run: Run) -> None:
    with drafted(run.genome.folder) as draft:
        survey, drawn = _draw_up(genomes, draft, run.settings, run.plan.part_size)
        _require_genome(run, survey)
        if drawn != run.plan:
            raise InputError(f"{run.path / PLAN}: damaged; use another --out")
        run.genome.folder.mkdir(exist_ok=True)
        for name in (BASES, RECORDS, GENOME_FILES, PLAN):
            (draft / name).replace(run.genome.folder / name)
    logger.info("plan: restored %s", run.genome.folder)


def _draw_up(
    genomes: Sequence[Path], draft: Path, settings: ScanSettings, part_size: int | None
) -> tuple[Survey, Plan]:
    draft.mkdir()
    survey, genome = pack_genome(genomes, draft), Genome(draft)
    size = part_size or min(max(-(-genome.size // WANTED_PARTS), SMALLEST_PART), LARGEST_PART)
    drawn = Plan(
        genome_checksum=survey.checksum,
        bases=pc.sum(survey.records["length"]).as_py(),
        records=len(survey.records),
        masked=bool(survey.has_mask.any()),
        settings=settings,
        part_size=size,
        part_checksums=[
            checksum_bases(genome, at, at + size) for at in range(0, genome.size, size)
        ],
    )
    names = (printable(path.name) for path in genomes if _is_named(path))
    (draft / GENOME_FILES).write_text("".join(f"{name}\n" for name in names), encoding="utf-8")
    drawn.write(draft / PLAN)
    return survey, drawn


def _is_named(path: Path) -> bool:
    """Standard input and a shell's pipes have names that say nothing of the genome."""
    return path.is_file() and str(path.parent) not in ("/dev", "/dev/fd")
