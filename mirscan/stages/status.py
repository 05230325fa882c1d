"""What a run has done, and what it lacks."""

from dataclasses import dataclass

from mirscan.workspace.folder import Run
from mirscan.workspace.parts import PartStore, name_parts

KINDS = ("features", "labels")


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
    for store in [run.hairpins, *_derived_stores(run)]:
        missing = store.missing(verify=verify)
        state = f"missing or damaged parts: {name_parts(missing)}" if missing else "complete"
        lines.append(f"{store.folder.relative_to(run.path)}: {state}")
        complete &= not missing
    lines += [f"{kind}: not started" for kind in KINDS if not any(run.path.glob(f"{kind}/*-*"))]
    written = (run.path / "candidates.tsv").exists()
    lines.append(f"candidates.tsv: {'written' if written else 'not written'}")
    return Status(lines, complete)


def _derived_stores(run: Run) -> list[PartStore]:
    folders = (path for kind in KINDS for path in run.path.glob(f"{kind}/*-*"))
    return [
        PartStore(folder, folder.name.rpartition("-")[2], len(run.parts))
        for folder in sorted(folders)
        if folder.is_dir()
    ]
