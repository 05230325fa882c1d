"""Annotated features and excluded regions, and the hairpins that overlap them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.errors import InputError
from mirscan.evidence.formats import GFF, Layout, read_features
from mirscan.evidence.kinds import KINDS, kinds_of
from mirscan.evidence.records import ABSENT, record_numbers, record_rows
from mirscan.limits import LONGEST_RECORD
from mirscan.sequence.intervals import spans_of

REGIONS = pa.schema(
    [("chrom", pa.string()), ("start", pa.int64()), ("end", pa.int64()), ("strand", pa.string())]
)
ANNOTATIONS = REGIONS.append(pa.field("kind", pa.string()))
# The types under which a GFF3 file describes a record itself.
LANDMARKS = pa.array(
    ["region", "chromosome", "chromosome_arm", "scaffold", "supercontig", "contig"]
)


def read_annotations(paths: Sequence[Path], records: pa.Table) -> pa.Table:
    """The features of each of the KINDS that lie on the genome's records."""
    tables = [ANNOTATIONS.empty_table()]
    for path in paths:
        features = _read_on_genome(path, records, kinds_of).select(ANNOTATIONS.names)
        if features["kind"].null_count == len(features):
            raise InputError(
                f"{path}: no coding sequence, structural RNA or repeat is annotated on this "
                "genome; to flag other features, supply them as BED"
            )
        tables.append(features.drop_null())
    return pa.concat_tables(tables)


def read_regions(paths: Sequence[Path], records: pa.Table) -> pa.Table:
    """Every feature that lies on the genome's records, whatever its kind."""
    tables = [
        _read_on_genome(path, records, lambda _, block: pa.nulls(len(block), pa.string()))
        for path in paths
    ]
    return pa.concat_tables([ANNOTATIONS.empty_table(), *tables]).select(REGIONS.names)


def overlap_columns(annotations: pa.Table, loci: pa.Table) -> pa.Table:
    """`overlaps`: the kinds that share a base with each locus, joined by commas; null if none."""
    bits = np.zeros(len(loci), np.int64)
    for bit, kind in enumerate(KINDS):
        bits[excluded(annotations.filter(pc.field("kind") == kind), loci)] |= 1 << bit
    listings = [
        ",".join(kind for bit, kind in enumerate(KINDS) if chosen >> bit & 1) or None
        for chosen in range(1 << len(KINDS))
    ]
    return pa.table({"overlaps": pa.array(listings).take(bits)})


def excluded(regions: pa.Table, hairpins: pa.Table) -> np.ndarray:
    """Whether each hairpin shares a base with a region, on either strand."""
    names = regions["chrom"].unique()
    covered, spans = (
        spans_of(table, record_rows(table["chrom"], names) * LONGEST_RECORD)
        for table in (regions, hairpins)
    )
    covered = covered[np.argsort(covered[:, 0])]
    # Nested features would make a list of overlapping pairs huge; the furthest end is enough.
    reach = np.r_[np.iinfo(np.int64).min, np.maximum.accumulate(covered[:, 1])]
    return reach[np.searchsorted(covered[:, 0], spans[:, 1])] > spans[:, 0]


def _read_on_genome(
    path: Path, records: pa.Table, classify: Callable[[Layout, pa.Table], pa.ChunkedArray]
) -> pa.Table:
    blocks = [
        _without_text(layout, block).append_column("kind", classify(layout, block))
        for layout, block in read_features(path)
    ]
    if not blocks:
        return ANNOTATIONS.empty_table()
    features = pa.concat_tables(blocks)
    names = features["chrom"].unique()
    numbers = record_numbers(path, names.to_pylist(), records)
    numbers = numbers[pc.index_in(features["chrom"], names).to_numpy()]
    features, numbers = features.filter(numbers != ABSENT), numbers[numbers != ABSENT]

    lengths = records["length"].to_numpy()[numbers]
    start, end = features["start"].to_numpy(), features["end"].to_numpy()
    # On a circular record, GFF3 lets a feature run on past the end.
    circular = np.isin(numbers, numbers[features["circular"].to_numpy()])
    _check_ends(path, features.append_column("length", [lengths]).filter(~circular))
    whole_record = features["landmark"].to_numpy() & (start == 0) & (end == lengths)
    return features.select(ANNOTATIONS.names).filter(~whole_record & (end > start))


def _without_text(layout: Layout, block: pa.Table) -> pa.Table:
    """Keep only what is needed of the attributes, which are most of a file."""
    landmark, circular = np.zeros((2, len(block)), bool)
    chrom = block["chrom"]
    if layout is GFF:
        landmark = pc.is_in(block["label"], LANDMARKS).to_numpy()
        attributes = block["attributes"].filter(landmark)
        circular[landmark] = pc.match_substring(attributes, "Is_circular=true").to_numpy()
        names = chrom.unique()
        chrom = pc.take([unquote(name) for name in names.to_pylist()], pc.index_in(chrom, names))
    kept = {name: block[name] for name in ("start", "end", "strand", "line")}
    return pa.table({"chrom": chrom, **kept, "landmark": landmark, "circular": circular})


def _check_ends(path: Path, features: pa.Table) -> None:
    for feature in features.filter(pc.field("end") > pc.field("length"))[:1].to_pylist():
        raise InputError(
            f"{path}: line {feature['line']} ends at {feature['end']:,}, but "
            f"{feature['chrom']!r} has {feature['length']:,} bases; the file is for another "
            "assembly, so use one made for this genome"
        )
