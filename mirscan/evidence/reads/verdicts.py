"""What the reads say of hairpins: whether each was cut as a precursor is, and where."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from mirscan.arrays import blocks, ratio, with_columns
from mirscan.duplex.arms import ARMS
from mirscan.duplex.sites import OVERHANG
from mirscan.evidence.reads import model, trnas
from mirscan.evidence.reads.criteria import failed_criteria, is_well_paired
from mirscan.evidence.reads.piles import HAIRPINS_AT_ONCE, pile_up
from mirscan.evidence.reads.products import FLANK, Products, between, is_inside
from mirscan.hairpins.embed import MARGIN
from mirscan.hairpins.places import places_at
from mirscan.sequence.alphabet import encode
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import in_genome, is_minus, leaders, overlapping, spans_of
from mirscan.sequencing.placed import PlacedReads

LEAST_DEPTH = 10  # reads with the mature's 5' end, to confirm a locus
LEAST_IN_DUPLEX = 0.5  # of the reads on both strands
# An arm is placed by its dominant read if that has such a length, and enough share its 5' end.
ARM_LENGTHS, LEAST_ARM_READS, LEAST_ARM_SHARE = (18, 26), 3, 1 / 3
SAME_ARM = 6  # bases by which two views of one duplex may differ

# Each column, with its type and its value for a hairpin without reads on its own strand.
SHOWN = frozendict(
    reads_5p=(pa.float64(), 0),
    reads_3p=(pa.float64(), 0),
    reads_antisense=(pa.float64(), 0),
    read_length=(pa.int64(), None),
    read_precision=(pa.float64(), None),
    star_overhang=(pa.bool_(), False),
    libraries=(pa.int64(), 0),
    meets_criteria=(pa.bool_(), False),
    failed_criteria=(pa.string(), "reads"),
    confirmed=(pa.bool_(), False),
)
COLUMNS = SHOWN | {
    "log_odds": (pa.float64(), None),
    "side": (pa.int64(), 0),  # of the mature
    "read": (pa.int64(), 0),  # its word
    "paired": (pa.bool_(), False),  # so that an unseen star has a place
    **{f"placed_{arm}": (pa.bool_(), False) for arm in ARMS},
    **{f"{name}_{arm}": (pa.int64(), 0) for name in ("start", "end", "depth") for arm in ARMS},
}


def judge(
    reads: PlacedReads, genome: Genome, hairpins: pa.Table, kingdom: str
) -> tuple[pa.Table, np.ndarray]:
    """The COLUMNS, row for row, and a mask of one confirmed hairpin for each gene."""
    schema = pa.schema((name, kind) for name, (kind, _) in COLUMNS.items())
    parts = [pa.Table.from_pylist([{name: blank for name, (_, blank) in COLUMNS.items()}], schema)]
    taken, antisense = np.zeros(len(hairpins), np.int64), np.zeros(len(hairpins))
    for rows, products in products_of(reads, genome, hairpins, antisense):
        taken[rows] = sum(map(len, parts)) + np.arange(len(rows))
        parts.append(pa.table(_columns(reads, genome, products, kingdom), schema))
    verdicts = pa.concat_tables(parts).take(taken)
    confirmed, leading = _contest(genome, hairpins, verdicts)
    columns = {"reads_antisense": antisense.round(1), "confirmed": confirmed}
    return with_columns(verdicts, columns), leading


def products_of(
    reads: PlacedReads, genome: Genome, hairpins: pa.Table, antisense: np.ndarray
) -> Iterator[tuple[np.ndarray, Products]]:
    """Batches of the rows that have reads on their own strand. All get their `antisense` reads."""
    order = np.argsort(genome.spans(hairpins)[:, 0], kind="stable")
    for block in blocks(len(order), HAIRPINS_AT_ONCE):
        rows = order[block]
        some = hairpins.select(["chrom", "start", "end", "strand", "structure", "mfe"]).take(rows)
        piles = pile_up(reads, genome, some, FLANK)
        inside = is_inside(piles, np.diff(spans_of(some))[:, 0])
        antisense[rows] = piles.total(inside & piles.antisense, len(rows), shared=True)
        if (read := piles.total(inside & ~piles.antisense, len(rows)) > 0).any():
            piles, some = piles.take(read[piles.row]), some.filter(read)
            piles = piles._replace(row=np.cumsum(read)[piles.row] - 1)
            yield (
                rows[read],
                Products(some.append_column("extended", genome.around(some, MARGIN)), piles),
            )


def arm_spans(verdicts: pa.Table) -> np.ndarray:
    """By hairpin and side, from the hairpin's first base."""
    ends = [verdicts[f"{end}_{arm}"].to_numpy() for arm in ARMS for end in ("start", "end")]
    return np.column_stack(ends).reshape(-1, 2, 2)


def _columns(
    reads: PlacedReads, genome: Genome, products: Products, kingdom: str
) -> dict[str, object]:
    dominant = products.piles.read[products.dominant]
    copies = reads.counts(dominant.ravel()).toarray().reshape(len(products), 2, -1)
    copies *= products.seen[..., None]
    trna = _is_of_trna(genome, products)
    failed = failed_criteria(products, copies, trna, kingdom)
    meets = failed.to_numpy(zero_copy_only=False) == ""
    log_odds = model.log_odds(model.measure(products, kingdom), kingdom)
    placed, shown = _is_placed(products), products.total(products.on_arm, shared=True).round(1)
    precise = products.total(products.on_arm & (products.shifts[..., 0] == 0))
    clear = placed[products.mature] & _is_clear(products, kingdom) & ~trna
    has_deep_star = products.has_star() & (products.depths[products.star] >= LEAST_DEPTH)
    has_deep_star &= is_well_paired(products)
    by_arm = {"reads": shown, "placed": placed, "depth": products.depths.astype(np.int64)}
    by_arm |= {"start": products.spans[..., 0], "end": products.spans[..., 1]}
    return {
        **{
            f"{name}_{arm}": both[:, side]
            for name, both in by_arm.items()
            for side, arm in enumerate(ARMS)
        },
        "reads_antisense": np.zeros(len(products)),
        "read_length": products.lengths[products.mature],
        "read_precision": ratio(precise.sum(1), products.total(products.on_arm).sum(1)).round(3),
        "star_overhang": products.has_star((OVERHANG, OVERHANG)),
        "libraries": (copies[products.mature] > 0).sum(axis=1),
        "meets_criteria": meets,
        "failed_criteria": failed,
        "confirmed": meets | (clear & ((log_odds >= 0) | has_deep_star)),
        "log_odds": log_odds,
        "side": products.side,
        "read": dominant[products.mature],
        "paired": products.is_paired,
    }


def _is_clear(products: Products, kingdom: str) -> np.ndarray:
    """What no odds make up for. SiRNAs are scattered, come from both strands, or have 24 nt."""
    in_duplex, near = products.total(products.in_duplex), products.total(products.near)
    clear = products.is_paired & (products.depths[products.mature] >= LEAST_DEPTH)
    clear &= in_duplex >= LEAST_IN_DUPLEX * near
    if kingdom == "plant":
        clear &= (products.lengths[products.mature] <= 22) | products.has_star()
    return clear


def _is_of_trna(genome: Genome, products: Products) -> np.ndarray:
    hairpins, minus = products.hairpins, is_minus(products.hairpins)
    matures = in_genome(products.spans[products.mature], genome.spans(hairpins), minus)
    return trnas.in_trna(*encode(genome.around(places_at(genome, matures, minus), trnas.REACH)))


def _is_placed(products: Products) -> np.ndarray:
    rivals = products.total(products.shifts[..., 0] < model.OVERLAPPING)
    enough = products.depths >= np.maximum(LEAST_ARM_READS, LEAST_ARM_SHARE * rivals)
    return enough & between(products.lengths, ARM_LENGTHS) & products.beside_loop[:, None]


def _contest(
    genome: Genome, hairpins: pa.Table, verdicts: pa.Table
) -> tuple[np.ndarray, np.ndarray]:
    """Reads confirm one duplex at a place, and no false one made of two neighbours' arms.

    Returns the hairpins that show such a duplex, and the best of them for each.
    """
    rows = np.flatnonzero(verdicts["confirmed"])
    hairpins, found = hairpins.take(rows), verdicts.take(rows)
    minus, places = is_minus(hairpins), genome.spans(hairpins)
    spans = in_genome(arm_spans(found).reshape(-1, 4)[:, [0, 3]], places, minus)
    this, that = overlapping(*[spans + np.array([SAME_ARM, -SAME_ARM])] * 2)
    depths = np.maximum(found["depth_5p"], found["depth_3p"])
    turns = np.argsort(np.lexsort((minus, -found["log_odds"].to_numpy(), -depths)))
    # A gene on the other strand needs reads of its own.
    read = found["read"].to_numpy()
    rivals = (minus[this] == minus[that]) | (read[this] == read[that])
    leader = leaders(spans, turns, (this[rivals], that[rivals]))
    confirmed, leading = np.zeros((2, len(verdicts)), bool)
    confirmed[rows] = (abs(spans - spans[leader]) <= SAME_ARM).all(axis=1) & (
        minus == minus[leader]
    )
    leading[rows] = leader == np.arange(len(rows))
    return confirmed, leading
