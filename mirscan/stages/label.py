"""Finding known RNAs in the genome, and the hairpins that lie at each match."""

import logging
from dataclasses import dataclass
from functools import partial
from typing import cast, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.drafts import published
from mirscan.errors import InputError
from mirscan.homology.rule import MAX_LENGTH
from mirscan.homology.search import Aligner, PrecursorSearcher, default_aligner
from mirscan.reference.known import Known
from mirscan.sequence.alphabet import Ragged, gather
from mirscan.sequence.intervals import same_places, spans_of
from mirscan.sequence.packing import letters_of
from mirscan.stages.extract import require_hairpins
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import Run
from mirscan.workspace.parts import PartStore, Share

DEFINITION = 1  # raise this whenever the rule changes, so that caches are not reused

logger = logging.getLogger(__name__)
_searchers: dict[tuple[str, Aligner], PrecursorSearcher] = {}


@dataclass(frozen=True)
class _Search:
    checksum: str
    aligner: Aligner
    names: pa.ChunkedArray
    codes: Ragged

    def store(self, run: Run) -> PartStore:
        return run.derived("labels", self.aligner, DEFINITION, self.checksum)

    def searcher(self) -> PrecursorSearcher:
        """A process prepares each set once."""
        if (key := (self.checksum, self.aligner)) not in _searchers:
            _searchers.clear()
            _searchers[key] = PrecursorSearcher(self.codes, self.aligner)
        return _searchers[key]


def label(
    run: Run, workers: Workers, known: Known, aligner: Aligner | None = None, share: Share = Share()
) -> PartStore:
    """Write the parts that are missing, with one row for each match and hairpin at its place.

    `label` is `positive` for a hairpin on the match's strand and `mirror` for one opposite. It
    is null, like `id` and `row`, for a match with no hairpin in its part.
    """
    require_hairpins(run, share)
    aligner = choose_aligner(run, aligner)
    search = _Search(known.checksum, aligner, known.table["name"], known.codes)
    store = search.store(run)
    workers.run(partial(_label_part, run, search), store.missing(share.of(run.parts)), "label")
    logger.info("label: %s", store.folder)
    return store


def choose_aligner(run: Run, wanted: Aligner | None) -> Aligner:
    """A run keeps to its first aligner, so that results do not depend on a node's PATH."""
    record = run.path / "labels" / ".aligner"
    noted = record.read_text(errors="replace") if record.exists() else ""
    first = cast(Aligner, noted) if noted in get_args(Aligner) else None
    aligner = wanted or first or default_aligner()
    if aligner == "blast" and default_aligner() != "blast":
        raise InputError("blastn is not on the PATH; install BLAST+ or pass --aligner builtin")
    if not first:
        with published(record) as draft:
            draft.write_text(aligner)
    return aligner


def read_labels(run: Run, store: PartStore) -> pa.Table:
    """Every part's rows, with `row` counted through the whole run."""
    labels = store.read_all()
    counts = [store.rows(part) for part in run.parts]
    rows = pc.add(labels["row"], pa.array(np.repeat(run.first_rows[:-1], counts)))
    return labels.set_column(labels.column_names.index("row"), "row", rows)


def _label_part(run: Run, search: _Search, part: int) -> None:
    run.require_genome(run.around(part))
    start, end = run.region(part)
    matches = _find_matches(run, search, start, end)
    hairpins = run.hairpins.read(part, ["id", "chrom", "start", "end", "strand"])
    match, row = same_places(spans_of(matches), run.genome.spans(hairpins, (start, end)))
    middles = spans_of(matches).sum(axis=1) // 2
    alone = np.setdiff1d(np.flatnonzero((middles >= start) & (middles < end)), match)

    matches = matches.take(np.r_[match, alone])
    rows = pa.concat_arrays([pa.array(row), pa.nulls(len(alone), pa.int64())])
    hairpins = hairpins.take(rows)
    chrom, origins = run.genome.locate(matches["start"].to_numpy())
    starts, ends = spans_of(matches, -origins).T
    columns = {
        "id": hairpins["id"],
        "row": rows,
        "label": pc.if_else(pc.equal(hairpins["strand"], matches["strand"]), "positive", "mirror"),
        "name": search.names.take(matches["precursor"]),
        "precursor": matches["precursor"],
        "identity": matches["identity"],
    }
    place = {"chrom": chrom, "start": starts, "end": ends, "strand": matches["strand"]}
    search.store(run).write(part, pa.table(columns | place))


def _find_matches(run: Run, search: _Search, start: int, end: int) -> pa.Table:
    """Matches in and around a region, placed on the genome's axis."""
    margin = run.settings.window + min(MAX_LENGTH, int(search.codes.lengths.max()))
    bounds = run.genome.records_within(start - margin, end + margin).clip(
        start - margin, end + margin
    )
    letters = letters_of(run.genome.packed(bounds[0, 0], bounds[-1, 1]))
    found = search.searcher().search(gather(letters, *(bounds - bounds[0, 0]).T))
    starts, ends = spans_of(found, bounds[found["piece"].to_numpy(), 0]).T
    kept = found.select(["precursor", "strand", "identity"])
    return kept.append_column("start", pa.array(starts)).append_column("end", pa.array(ends))
