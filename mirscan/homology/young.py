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
from mirscan.sequence.intervals import in_genome
from mirscan.sequence.packing import letters_of

CLOSE_KIN, MOST_PRECURSORS, LONGEST_PRECURSOR = 0.5, 2000, 1000
LEAST_SCORE, BITS_PER_POINT, MOST_ARM_BITS = 64, 0.8, 38
UNALIGNED_ENDS = 20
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
        wanted = (homology.kinship >= CLOSE_KIN) & ~reference.ancient & reference.profiles.plant
        values, offsets = positives.members.codes
        rows = np.flatnonzero(wanted[positives.profile] & (np.diff(offsets) <= LONGEST_PRECURSOR))
        if not len(rows := rows[:MOST_PRECURSORS]):
            return None
        young = gather(values, offsets[rows], offsets[rows + 1])
        return cls(reference.profiles, young, positives.profile[rows], temperature)

    @property
    def checksum(self) -> str:
        return sha256(self.young_profiles.tobytes()).hexdigest()

    def __call__(self, genome: Genome, region: tuple[int, int]) -> pa.Table:
        """HITS."""
        low = region[0] - LONGEST_PRECURSOR
        text = letters_of(genome.packed(low, region[1] + LONGEST_PRECURSOR))
        rows, minus, spans, scores = local_matches(self.young, text, LEAST_SCORE)
        kept = first_of_each(rows, -scores)  # the orthologue, and not the genes that it targets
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
