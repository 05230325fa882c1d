"""A second search, for what the first has shown to be likely.

A large family that has diverged in this genome may have more members like the ones found. And in
plants, a close relative's young genes may have kept the rest of a precursor better than its mature.
"""

from dataclasses import dataclass
from hashlib import sha256
from typing import Self

import numpy as np
import pyarrow as pa

from mirscan.arrays import first_of_each, with_columns
from mirscan.duplex.stars import rough_arms
from mirscan.hairpins.places import places_at
from mirscan.homology.alignment import local_matches
from mirscan.homology.hits import HITS, arm_columns, arms_of, find_hits, fold_hits
from mirscan.homology.homology import CLEAR_ODDS, Homology
from mirscan.reference.profiles import Members, Profiles, build_profiles
from mirscan.reference.reference import Reference
from mirscan.sequence.alphabet import Ragged, encode, gather
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import in_genome, on_strand
from mirscan.sequence.packing import letters_of

DIVERGED_BITS, FEWEST_GENERA = 52, 3
LEAST_SIBLINGS = 4  # genes of its family in the genome, without which more are unlikely
SECOND_HAND_SUPPORT = -3  # likeness to a gene that was itself only inferred proves less

CLOSE_KIN, MOST_PRECURSORS, LONGEST_PRECURSOR = 0.5, 2000, 1000
LEAST_SCORE, BITS_PER_POINT, MOST_ARM_BITS = 64, 0.8, 38
UNALIGNED_ENDS = 20
LEAST_PAIRED, LEAST_CUT_SITE = 14, -7  # a young gene's target matches too, but only one arm of it


@dataclass(frozen=True)
class FurtherSearch:
    profiles: Profiles  # the reference's
    diverged: Profiles | None  # each is named after the index of the reference's that found it
    young: Ragged
    young_profiles: np.ndarray
    temperature: float

    @classmethod
    def planned(
        cls, genome: Genome, reference: Reference, homology: Homology, temperature: float
    ) -> Self | None:
        diverged, young = _diverged(genome, reference, homology.genes), _young(reference, homology)
        if diverged is None and not len(young[1]):
            return None
        return cls(reference.profiles, diverged, *young, temperature)

    @property
    def checksum(self) -> str:
        arrays = [self.young_profiles, *(self.diverged.arrays().values() if self.diverged else ())]
        return sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()

    def __call__(self, genome: Genome, region: tuple[int, int]) -> pa.Table:
        """HITS, of the reference's profiles."""
        found = [HITS.empty_table()]
        if self.diverged:
            hits = find_hits(
                genome, region, self.diverged, np.ones(len(self.diverged), bool), self.temperature
            )
            origins = self.diverged.names.astype(np.int64)[hits["profile"].to_numpy()]
            found.append(
                with_columns(
                    hits, {"profile": origins, "support": np.full(len(hits), SECOND_HAND_SUPPORT)}
                )
            )
        if len(self.young_profiles):
            found.append(self._aligned(genome, region))
        return pa.concat_tables(hits.select(HITS.names).cast(HITS) for hits in found)

    def _aligned(self, genome: Genome, region: tuple[int, int]) -> pa.Table:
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
        return hits.filter(
            (hits["paired"].to_numpy() >= LEAST_PAIRED)
            & (hits["cut_site"].to_numpy() >= LEAST_CUT_SITE)
        )


def _diverged(genome: Genome, reference: Reference, genes: pa.Table) -> Profiles | None:
    profile, family = (
        genes["profile"].to_numpy(),
        np.unique(genes["family"], return_inverse=True)[1],
    )
    genes = genes.filter(
        (genes["bits"].to_numpy() < DIVERGED_BITS)
        & (genes["odds"].to_numpy() >= CLEAR_ODDS)
        & genes["placed"].to_numpy()
        & (reference.breadth[profile] >= FEWEST_GENERA)
        & (np.bincount(family)[family] >= LEAST_SIBLINGS)
    )
    if not len(genes):
        return None
    arms, places, minus = arms_of(genes), genome.spans(genes), genes["minus"].to_numpy()
    spans = np.stack([on_strand(arms[:, side], places, minus) for side in (0, 1)], axis=1)
    profiles, profile, nobody = (
        reference.profiles,
        genes["profile"].to_numpy(),
        np.full(len(genes), ""),
    )
    labels = profile.astype(str), profiles.families[profile], nobody, nobody, nobody
    traits = profiles.plant[profile], spans, genes["placed"].to_numpy(), profiles.guides[profile]
    return build_profiles(
        Members(encode(genes["sequence"]), *labels, *traits, np.ones(len(genes)))
    )[0]


def _young(reference: Reference, homology: Homology) -> tuple[Ragged, np.ndarray]:
    """The close relatives' precursors of young families, and their profiles."""
    if homology.clade != "plant" or not (positives := reference.positives):
        return encode([]), np.zeros(0, np.int64)
    wanted = (homology.kinship >= CLOSE_KIN) & ~reference.ancient & reference.profiles.plant
    values, offsets = positives.members.codes
    rows = np.flatnonzero(wanted[positives.profile] & (np.diff(offsets) <= LONGEST_PRECURSOR))[
        :MOST_PRECURSORS
    ]
    return gather(values, offsets[rows], offsets[rows + 1]), positives.profile[rows]
