"""Folding the genome's windows and writing their hairpins, part by part."""

import logging
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.errors import InputError
from mirscan.folding.engines import Engine, load_engine, verify
from mirscan.hairpins.places import hairpin_ids
from mirscan.hairpins.scan import find_hairpins
from mirscan.sequence.alphabet import N, gather, reverse_complement
from mirscan.sequence.intervals import in_genome, spans_of
from mirscan.sequence.packing import letters_of
from mirscan.sequence.windows import tile
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import Run
from mirscan.workspace.parts import Share, name_parts

WINDOWS_TO_VERIFY = 3
# A hairpin's fate depends on the views that overlap it, and on those that overlap them.
MARGIN_IN_WINDOWS = 2
LEAST_MARGIN = 1000  # the fast rule's pieces do not shrink with the smallest windows

logger = logging.getLogger(__name__)


def extract(run: Run, workers: Workers, share: Share = Share(), engine: str = "vector") -> None:
    """Write whichever of the share's parts are missing or damaged."""
    if not share.of(run.parts):
        logger.info("extract: nothing to do, since the run has only %d parts", len(run.parts))
        return
    missing = run.hairpins.missing(share.of(run.parts))
    if missing and engine != "vienna":
        _verify_kernel(run, missing)
    workers.run(partial(_extract_part, run, engine), missing, "extract")
    count = sum(map(run.hairpins.rows, share.of(run.parts)))
    logger.info("extract: %s hairpins in %s", f"{count:,}", run.hairpins.folder)


def require_hairpins(run: Run, share: Share = Share()) -> None:
    """Also checks the packed genome under them, which later stages read."""
    if run.only_annotated:
        raise InputError(
            f"{run.path}: this genome has not been scanned for hairpins; run `mirscan extract` "
            "first, or, for its conserved genes alone, use `mirscan annotate` and its files"
        )
    if missing := run.hairpins.missing(share.of(run.parts)):
        raise InputError(
            f"{run.hairpins.folder}: missing or damaged parts: {name_parts(missing)}; "
            "run `mirscan extract` to finish them"
        )
    run.require_genome(share.of(run.parts))


def windows_of(run: Run, start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
    records = run.genome.records_within(start, end)
    return tile(records, run.settings.window, run.settings.step, (start, end))


def _verify_kernel(run: Run, parts: list[int]) -> None:
    """This also compiles the kernel once, before workers would each do so."""
    for part in parts:
        run.require_genome(run.around(part))
        start, end = run.region(part)
        codes = letters_of(run.genome.packed(start, end + run.settings.window))
        windows = np.maximum(0, windows_of(run, start, end)[0] - start)
        windows = windows[codes[windows.sum(axis=1) // 2] != N]
        if len(windows):
            chosen = windows[:: -(-len(windows) // WINDOWS_TO_VERIFY)]
            starts, ends = chosen.T
            if run.settings.rule == "fast":  # it folds pieces of up to half a window
                starts, ends = (3 * starts + ends) // 4, (starts + 3 * ends) // 4
            verify(load_engine("vector", run.settings.temperature), gather(codes, starts, ends))
            return


def _extract_part(run: Run, engine_name: str, part: int) -> None:
    run.require_genome(run.around(part))
    engine = load_engine(engine_name, run.settings.temperature)
    start, end = run.region(part)
    found = pa.concat_tables(_scan_strand(run, start, end, strand, engine) for strand in "+-")
    owned = found.filter((pc.field("loop") >= start) & (pc.field("loop") < end))
    run.hairpins.write(part, _named(run, owned.sort_by([("loop", "ascending")])))


def _scan_strand(run: Run, start: int, end: int, strand: str, engine: Engine) -> pa.Table:
    """Hairpins around a region, placed on the genome's axis."""
    margin = max(MARGIN_IN_WINDOWS * run.settings.window, LEAST_MARGIN)
    windows, owners = windows_of(run, start - margin, end + margin)
    low, high = start - margin - run.settings.window, end + margin + run.settings.window
    codes = letters_of(run.genome.packed(low, high))
    windows = windows - low
    if strand == "-":
        windows, owners = len(codes) - windows[::-1, ::-1], owners[::-1]
        codes = reverse_complement(codes)
    found = find_hairpins(codes, windows, owners, run.settings, engine)
    place, minus = np.array([[low, high]]), np.array([strand == "-"])
    starts, ends = in_genome(spans_of(found), place, minus).T
    loops = in_genome(found["loop"].to_numpy()[:, None] + [0, 1], place, minus)[:, 0]
    placed = {"start": starts, "end": ends, "strand": pa.repeat(strand, len(found)), "loop": loops}
    return pa.table(placed | {k: found[k] for k in found.column_names if k not in placed})


def _named(run: Run, hairpins: pa.Table) -> pa.Table:
    """The same rows, with ids and with positions counted within their records."""
    columns = dict(zip(hairpins.column_names, hairpins.columns, strict=True))
    chrom, origins = run.genome.locate(hairpins["loop"].to_numpy())
    for name in ("start", "end", "loop"):
        columns[name] = pa.array(columns[name].to_numpy() - origins)
    ids = hairpin_ids(chrom, columns["loop"], columns["strand"])
    return pa.table({"id": ids, "chrom": chrom} | columns)
