"""What small-RNA reads say about hairpins: whether they were cut as precursors are, and where."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import ratio
from mirscan.evidence.bams import check_libraries
from mirscan.evidence.libraries import Libraries, Tallies
from mirscan.evidence.piles import Piles, ReadDuplexes, pair_up, pile_up

__all__ = ["Libraries", "check_libraries", "read_evidence", "read_stacks"]

HAIRPINS_AT_ONCE = 2_000
STACK_LENGTHS, LEAST_STACK = (20, 24), 10
# An arm is placed by its dominant read if that has such a length, and enough share its 5' end.
ARM_LENGTHS, LEAST_ARM_READS, LEAST_PRECISION = (18, 26), 3, 0.5
LEAST_PAIRED = 0.6
OVERHANG, LOOSE_OVERHANGS = 2, (0, 4)

# How much a dominant length counts. In plants, most reads of 23 and 24 nt are siRNAs.
PLANT_LENGTHS = {20: 1.0, 21: 1.0, 22: 1.0, 23: 0.3, 24: 0.3}
ANIMAL_LENGTHS = {19: 0.3, 20: 1.0, 21: 1.0, 22: 1.0, 23: 1.0, 24: 1.0, 25: 0.3}
# One sharp stack earns little, because piRNAs and tRNA fragments make those too.
FOR_STACK, FOR_STAR, FOR_OVERHANG, FOR_REPLICATION = 3, 4, 2, 1


def read_stacks(libraries: Libraries) -> pa.Table:
    """Places where enough reads of a microRNA's length have both ends in common, deepest first."""
    parts = [Tallies.of(np.zeros(0, np.int64), np.zeros(0))]
    for tallies in libraries.pooled():
        kept = _between(tallies.length, STACK_LENGTHS) & (tallies.reads >= LEAST_STACK)
        parts.append(Tallies(*(column[kept] for column in tallies)))
    stacks = Tallies(*map(np.concatenate, zip(*parts, strict=True)))
    record = np.searchsorted(libraries.origins, stacks.start, side="right") - 1
    start = stacks.start - libraries.origins[record]
    columns = {
        "chrom": libraries.names.take(record),
        "start": start,
        "end": start + stacks.length,
        "strand": pc.if_else(stacks.minus, "-", "+"),
        "reads": stacks.reads.round(1),
    }
    return pa.table(columns).sort_by([("reads", "descending")])


def read_evidence(libraries: Libraries, hairpins: pa.Table, clade: str) -> pa.Table:
    """Row for row. Every clade but `plant` is judged as an animal."""
    return pa.concat_tables(
        _evidence(libraries, hairpins.slice(start, HAIRPINS_AT_ONCE), clade == "plant")
        for start in range(0, max(len(hairpins), 1), HAIRPINS_AT_ONCE)
    )


def _evidence(libraries: Libraries, hairpins: pa.Table, plant: bool) -> pa.Table:
    piles = pile_up(libraries, hairpins)
    duplexes = pair_up(hairpins, piles)
    mature = np.arange(len(hairpins)), piles.same_start.argmax(axis=1)
    silent = piles.on_arm.sum(axis=1) == 0
    criteria = _meets_plant_criteria if plant else _meets_animal_criteria
    columns = {
        "reads_5p": _rounded(piles.on_arm[:, 0]),
        "reads_3p": _rounded(piles.on_arm[:, 1]),
        "reads_antisense": _rounded(piles.antisense),
        "read_length": pa.array(piles.length[mature], mask=silent),
        "read_precision": pa.array(_precision(piles).round(3), mask=silent),
        "star_overhang": _has_star(piles, duplexes, (OVERHANG, OVERHANG)),
        "libraries": (piles.exact[mature] > 0).sum(axis=1),
        "meets_criteria": criteria(hairpins, piles, duplexes),
        **_arm_columns(hairpins, piles),
        "support": _support(piles, duplexes, mature, PLANT_LENGTHS if plant else ANIMAL_LENGTHS),
    }
    return pa.table(columns)


def _rounded(reads: np.ndarray) -> np.ndarray:
    """NumPy sums no reads at all as integers, and every batch must have the same types."""
    return reads.astype(np.float64).round(1)


def _arm_columns(hairpins: pa.Table, piles: Piles) -> dict[str, pa.Array]:
    left, right = hairpins["start"].to_numpy(), hairpins["end"].to_numpy()
    minus = pc.equal(hairpins["strand"], "-").to_numpy()
    placed = _between(piles.length, ARM_LENGTHS) & _is_precise(piles)
    placed &= piles.same_start >= LEAST_ARM_READS
    columns = {}
    for arm, name in enumerate(("5p", "3p")):
        first, length = piles.start[:, arm], piles.length[:, arm]
        start = np.where(minus, right - first - length, left + first)
        for side, position in (("start", start), ("end", start + length)):
            columns[f"{side}_{name}"] = pa.array(position.clip(left, right), mask=~placed[:, arm])
    return columns


def _support(
    piles: Piles,
    duplexes: ReadDuplexes,
    mature: tuple[np.ndarray, np.ndarray],
    length_weights: dict[int, float],
) -> np.ndarray:
    """Points for the signs of processing, scaled down by each doubt about the pile."""
    star = _ramp(piles.same_start.min(axis=1), 0, LEAST_ARM_READS)
    points = (
        FOR_STACK
        + FOR_STAR * star * _has_star(piles, duplexes, LOOSE_OVERHANGS)
        + FOR_OVERHANG * star * _has_star(piles, duplexes, (OVERHANG, OVERHANG))
        + FOR_REPLICATION * ((piles.exact[mature] > 0).sum(axis=1) > 1)
    )
    length = piles.length[mature]
    in_duplex = np.maximum(piles.same_start, piles.variants).sum(axis=1)
    trust = (
        _ramp(np.log1p(piles.same_start[mature]), np.log1p(2), np.log1p(50))
        * _ramp(ratio(in_duplex, piles.total), 0.4, 0.75)
        * _ramp(_precision(piles), 0.35, 0.7)
        * _ramp(ratio(duplexes.paired[mature], length), 0.4, LEAST_PAIRED)
        * sum(weight * (length == size) for size, weight in length_weights.items())
    )
    return points * trust


def _meets_animal_criteria(hairpins: pa.Table, piles: Piles, duplexes: ReadDuplexes) -> np.ndarray:
    """miRBase's for a high-confidence entry."""
    fewer = piles.on_arm.min(axis=1)
    return (
        ((fewer >= 10) | ((fewer >= 5) & (piles.on_arm.sum(axis=1) >= 100)))
        & _has_star(piles, duplexes, LOOSE_OVERHANGS)
        & _is_precise(piles).all(axis=1)
        & (hairpins["mfe"].to_numpy() < -0.2 * _sizes(hairpins))
    )


def _meets_plant_criteria(hairpins: pa.Table, piles: Piles, duplexes: ReadDuplexes) -> np.ndarray:
    """Axtell and Meyers's of 2018, as miRScore states them."""
    confirmed = (piles.exact > 0).all(axis=1) & (piles.exact.sum(axis=1) >= 10)
    return (
        confirmed.any(axis=1)
        & _has_star(piles, duplexes, (OVERHANG, OVERHANG))
        & (duplexes.mismatches < 5)
        & (duplexes.bulged <= 3)
        & _between(piles.length, (20, 24)).all(axis=1)
        & (piles.variants.sum(axis=1) >= 0.75 * piles.total)
        & (_sizes(hairpins) <= 300)
    )


def _has_star(piles: Piles, duplexes: ReadDuplexes, overhangs: tuple[int, int]) -> np.ndarray:
    fitting = _between(piles.length, ARM_LENGTHS) & _between(duplexes.overhangs, overhangs)
    return fitting.all(axis=1) & (duplexes.pairs >= LEAST_PAIRED * piles.length.mean(axis=1))


def _is_precise(piles: Piles) -> np.ndarray:
    return piles.same_start >= LEAST_PRECISION * piles.on_arm


def _precision(piles: Piles) -> np.ndarray:
    return ratio(piles.same_start.sum(axis=1), piles.on_arm.sum(axis=1))


def _sizes(hairpins: pa.Table) -> np.ndarray:
    return hairpins["end"].to_numpy() - hairpins["start"].to_numpy()


def _between(values: np.ndarray, limits: tuple[int, int]) -> np.ndarray:
    return (values >= limits[0]) & (values <= limits[1])


def _ramp(values: np.ndarray, none: float, full: float) -> np.ndarray:
    return np.interp(values, (none, full), (0, 1))
