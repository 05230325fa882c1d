"""What a run has done, and what it lacks."""

from dataclasses import dataclass

from mirscan.settings import ScanSettings
from mirscan.workspace.folder import Run
from mirscan.workspace.parts import PartStore, name_parts

KINDS = ("genes", "features", "labels")


@dataclass(frozen=True)
class Status:
    lines: list[str]
    complete: bool  # whether everything that was started is whole


def status(run: Run, verify: bool) -> Status:
    """Without `verify`, only the parts' footers are read."""
    plan = run.plan
    lines = [f"genome: {plan.bases:,} bases, {plan.records:,} records, {len(run.parts):,} parts"]
    damaged = verify and not run.genome_intact()
    if damaged:
        lines.append("genome: damaged; run `mirscan extract GENOME` to restore it")
    complete = not damaged
    written = (run.path / "candidates.tsv").exists()
    scanned = [] if written and run.only_annotated else [run.hairpins]
    lines += _settings(run) if scanned else ["hairpins: none, since the genome was only annotated"]
    for store in [*scanned, *_derived_stores(run)]:
        missing = store.missing(verify=verify)
        lines.append(f"{store.folder.relative_to(run.path)}: {_describe(store, missing)}")
        complete &= not missing
    # Results need only some of the kinds, so the others are then not wanting.
    absent = (kind for kind in KINDS if not written and not any(run.path.glob(f"{kind}/*-*")))
    lines += [f"{kind}: not started" for kind in absent]
    lines.append(f"candidates.tsv: {'written' if written else 'not written'}")
    return Status(lines, complete)


def _settings(run: Run) -> list[str]:
    """Only those that are not the defaults."""
    changed = sorted(vars(run.settings).items() - vars(ScanSettings()).items())
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in changed)
    return [f"settings: {flags}"] if flags else []


def _describe(store: PartStore, missing: list[int]) -> str:
    damaged = [part for part in missing if store.path(part).exists()]
    kinds = {"not yet written": sorted(set(missing) - set(damaged)), "damaged parts": damaged}
    faults = [f"{kind}: {name_parts(parts)}" for kind, parts in kinds.items() if parts]
    done = f"{store.count - len(missing):,} of {store.count:,} parts done"
    return "; ".join([done, *faults]) if missing else "complete"


def _derived_stores(run: Run) -> list[PartStore]:
    folders = (path for kind in KINDS for path in run.path.glob(f"{kind}/*-*"))
    return [
        PartStore(
            folder,
            folder.name.rpartition("-")[2],
            run.stretches if folder.parent.name == "genes" else len(run.parts),
        )
        for folder in sorted(folders)
        if folder.is_dir()
    ]
