"""Arms as a fold shows them: the stem that holds a mature, and the star that lies opposite."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import first_of_each
from mirscan.duplex.model import shipped_model
from mirscan.duplex.sites import OVERHANG, Duplexes
from mirscan.features.batch import Batch
from mirscan.folding.stems import Stems, find_stems
from mirscan.hairpins.embed import MARGIN
from mirscan.hairpins.stems import EVERY_STEM, main_stems
from mirscan.sequence.alphabet import Ragged, Strings, decode, from_text, gather
from mirscan.sequence.intervals import shared_length
from mirscan.sequence.structure import pair_table

LEAST_PAIRED, STAR_LENGTHS = 12, (18, 26)
LONGEST_FOLDED, USUAL_ARM = 600, 21


def fold_bare(sequences: Strings) -> pa.Table:
    """Hairpins whose surroundings are unknown."""
    hairpins = Batch.from_sequences(sequences).table
    extended = pc.binary_join_element_wise("N" * MARGIN, hairpins["sequence"], "N" * MARGIN, "")
    return hairpins.append_column("extended", extended)


def duplexes_holding(hairpins: pa.Table, matures: np.ndarray, sides: np.ndarray) -> Duplexes:
    """Of each fold's stems, the one with most of the mature on that side; or else its best."""
    brackets, offsets = from_text(hairpins["structure"])
    partners = pair_table(brackets, offsets)
    stems, chosen = (
        find_stems(partners, offsets, EVERY_STEM),
        np.array(main_stems(partners, offsets)),
    )
    sides_of_stems = np.where(
        sides[stems.row], [stems.tip_end, stems.end], [stems.start, stems.tip_start]
    )
    shared = shared_length(sides_of_stems.T, matures[stems.row])
    best = first_of_each(stems.row, -shared)
    best = best[shared[best] > 0]
    chosen[:, stems.row[best]] = stems.take(best)
    return Duplexes(hairpins, Stems(*chosen))


def paired_stars(
    duplexes: Duplexes, matures: np.ndarray, sides: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each star, with 2-nt overhangs, and whether the mature pairs well enough to have one."""
    starts, ends = matures.T + duplexes.origins
    facing = duplexes.opposite.take([ends - 1 - OVERHANG, starts], mode="clip") - duplexes.origins
    stars = np.column_stack([facing[0], facing[1] + OVERHANG + 1])
    lengths = np.diff(stars)[:, 0]
    fits = (duplexes.paired(starts, 21) >= LEAST_PAIRED) & (lengths == lengths.clip(*STAR_LENGTHS))
    return stars, fits & np.where(sides, stars[:, 1] <= matures[:, 0], stars[:, 0] >= matures[:, 1])


def rough_arms(codes: Ragged, kingdom: str) -> np.ndarray:
    """By the screen alone, in each sequence's middle. They serve to find a gene, not to show it."""
    skipped = (codes.lengths - LONGEST_FOLDED).clip(0) // 2
    middles = gather(codes.values, codes.offsets[:-1] + skipped, codes.offsets[1:] - skipped)
    duplexes = Duplexes(fold_bare(decode(middles)))
    sites = shipped_model(kingdom).best_sites(duplexes, 1)[0]
    starts = np.column_stack([sites.start, sites.facing + OVERHANG + 1 - USUAL_ARM])
    starts += (skipped - duplexes.origins)[:, None]
    last = (codes.lengths - USUAL_ARM).clip(1)
    starts[:, 0] = starts[:, 0].clip(0, last - 1)
    starts[:, 1] = starts[:, 1].clip(starts[:, 0] + 1, last)
    return np.stack([starts, starts + USUAL_ARM], axis=2)
