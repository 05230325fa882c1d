"""A second search, in a plant that has a close relative among the positives.

That relative's young genes may have kept the rest of their precursor better than their mature.
"""

from dataclasses import dataclass
from hashlib import sha256
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import first_of_each
from mirscan.duplex.stars import rough_arms
from mirscan.hairpins.places import places_at
from mirscan.homology.alignment import local_matches
from mirscan.homology.hits import HITS, arm_columns, fold_hits
from mirscan.homology.homology import Homology
from mirscan.reference.profiles import Profiles
from mirscan.reference.reference import Reference
from mirscan.sequence.alphabet import Ragged, encode, gather
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import in_genome, overlapping, shared_length
from mirscan.sequence.packing import letters_of

CLOSE_KIN, MOST_PRECURSORS, LONGEST_PRECURSOR = 0.5, 2000, 1000
LEAST_SCORE, BITS_PER_POINT, MOST_ARM_BITS = 64, 0.8, 38
UNALIGNED_ENDS, SHARE_OF_BEST = 20, 0.9
LEAST_PAIRED, LEAST_CUT_SITE = 14, -7  # a young gene's target matches too, but only one arm of it


@dataclass(frozen=True)
class YoungSearch:
    profiles: Profiles
    young: Ragged  # the precursors
    young_profiles: np.ndarray
    temperature: float

    @classmethod
    def planned(cls, reference: Reference, homology: Homology, temperature: float) -> Self | None:
        if homology.clade != "plant" or not (positives := reference.positives):
            return None
        profiles = reference.profiles
        wanted = (homology.kinship >= CLOSE_KIN) & ~reference.ancient & profiles.plant
        values, offsets = positives.members.codes
        rows = np.flatnonzero(wanted[positives.profile] & (np.diff(offsets) <= LONGEST_PRECURSOR))
        if not len(rows := rows[:MOST_PRECURSORS]):
            return None
        young = gather(values, offsets[rows], offsets[rows + 1])
        return cls(profiles, young, positives.profile[rows], temperature)

    @property
    def checksum(self) -> str:
        return sha256(self.young_profiles.tobytes()).hexdigest()

    def __call__(self, genome: Genome, region: tuple[int, int]) -> pa.Table:
        """HITS."""
        low = region[0] - LONGEST_PRECURSOR
        text = letters_of(genome.packed(low, region[1] + LONGEST_PRECURSOR))
        rows, minus, spans, scores = local_matches(self.young, text, LEAST_SCORE)
        spans, scores = _joined(2 * rows + minus, spans, scores, self.young.lengths[rows])
        best = np.zeros(len(self.young_profiles))
        np.maximum.at(best, rows, scores)
        # The orthologues, and not the genes that they target.
        kept = np.flatnonzero(scores >= SHARE_OF_BEST * best[rows])
        kept = kept[(spans[kept, 0] + low >= region[0]) & (spans[kept, 0] + low < region[1])]
        profile, minus, scores = self.young_profiles[rows[kept]], minus[kept], scores[kept]
        places = places_at(genome, spans[kept] + low + [-UNALIGNED_ENDS, UNALIGNED_ENDS], minus)
        spans = genome.spans(places)
        inside = rough_arms(encode(genome.around(places)), "plant")
        arms = np.stack([in_genome(inside[:, side], spans, minus) for side in (0, 1)], axis=1)
        # Both strands reach the limit, so the excess is kept, though small, to choose between them.
        bits = (BITS_PER_POINT * scores / 2).clip(max=MOST_ARM_BITS) + 3 * np.log2(
            scores / LEAST_SCORE
        )
        columns = {"profile": profile, "minus": minus, "low": spans[:, 0], "high": spans[:, 1]}
        columns |= {
            "placed": np.zeros(len(bits), bool),
            "support": np.zeros(len(bits)),
            "bits_5p": bits,
            "bits_3p": bits,
        }
        hits = fold_hits(
            genome, pa.table(columns | arm_columns(arms)), self.profiles, self.temperature
        )
        hits = hits.select(HITS.names).cast(HITS)
        return hits.filter(
            (pc.field("paired") >= LEAST_PAIRED) & (pc.field("cut_site") >= LEAST_CUT_SITE)
        )


def _joined(
    tracks: np.ndarray, spans: np.ndarray, scores: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each alignment with its best neighbour, if the two are halves of one precursor.

    A long loop gains and loses so much that each arm aligns alone.
    """
    this, that = overlapping(spans, spans + lengths[:, None] * [-1, 1])
    whole = np.column_stack(
        [np.minimum(spans[this, 0], spans[that, 0]), np.maximum(spans[this, 1], spans[that, 1])]
    )
    fits = (tracks[this] == tracks[that]) & (np.diff(whole)[:, 0] <= lengths[this])
    fits &= shared_length(spans[this], spans[that]) <= UNALIGNED_ENDS
    best = np.flatnonzero(fits)[first_of_each(this[fits], -scores[that[fits]])]
    spans, joined = spans.copy(), scores.copy()
    spans[this[best]], joined[this[best]] = whole[best], scores[this[best]] + scores[that[best]]
    return spans, joined
