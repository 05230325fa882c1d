"""Where the profiles match a stretch of a genome, and how like a precursor each place folds."""

import numpy as np
import pyarrow as pa

from mirscan.arrays import first_of_each, place_in_group, with_columns
from mirscan.duplex.model import shipped_model
from mirscan.duplex.sites import Duplexes
from mirscan.duplex.stars import duplexes_holding, paired_stars
from mirscan.hairpins.embed import MARGIN
from mirscan.hairpins.places import fold_places
from mirscan.reference.matching import LEAST_OTHER_BITS, SUPPORT_BITS, ProfileMatcher
from mirscan.reference.matures import LENGTH
from mirscan.reference.profiles import Profiles
from mirscan.sequence.alphabet import reverse_complement
from mirscan.sequence.copies import copies_and_masking
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import in_genome, on_strand
from mirscan.sequence.packing import letters_of

PIECE, OVERLAP = 500_000, 1000  # searched at once
PLACE_WIDTH, FAMILIES_AT_A_PLACE = 8, 3
BITS_FOR_A_DOUBLE_VOTE = 3
LOWER_STEM, LONGEST_FOLDED = 16, 700
SITE_SHIFTS = np.arange(-2, 3)
WORST_SITE, SCREENED_SITE = -12.0, -5.0  # the larger network is spared sites that screen lower
STAR_TOLERANCE = 3
ARM_COLUMNS = ("start_5p", "end_5p", "start_3p", "end_3p")
# Positions are on the genome's axis.
HITS = pa.schema(
    [
        *(
            (name, pa.int64()) for name in ("profile", *ARM_COLUMNS, "low", "high")
        ),  # the gene's ends
        ("minus", pa.bool_()),
        ("placed", pa.bool_()),  # whether the arms are more than a rough guess
        *((name, pa.float32()) for name in ("bits_5p", "bits_3p", "support", "cut_site")),
        ("paired", pa.int64()),  # bases of the worse arm
        ("copies", pa.float32()),
        ("masked", pa.float32()),
    ]
)


def find_hits(
    genome: Genome,
    region: tuple[int, int],
    profiles: Profiles,
    wide: np.ndarray,
    temperature: float,
) -> pa.Table:
    """HITS whose arms start in the region."""
    matcher, family = (
        ProfileMatcher(profiles, wide),
        np.unique(profiles.families, return_inverse=True)[1],
    )
    found = []
    for start in range(region[0], min(region[1], genome.size), PIECE):
        for minus in (False, True):
            hits = _search(genome, (start, min(start + PIECE, region[1])), minus, matcher, profiles)
            found.append(_best_at_each_place(hits, profiles, family))
    hits = fold_hits(genome, pa.concat_tables(found).combine_chunks(), profiles, temperature)
    return hits.select(HITS.names).cast(HITS)


def fold_hits(genome: Genome, hits: pa.Table, profiles: Profiles, temperature: float) -> pa.Table:
    """Animals' first, with the cut site's score, and with a star that pairs where none matches."""
    plant = profiles.plant[hits["profile"].to_numpy()]
    kingdoms = (("animal", ~plant), ("plant", plant))
    return pa.concat_tables(
        _folded(genome, hits.filter(of), profiles, name, temperature) for name, of in kingdoms
    )


def arms_of(table: pa.Table) -> np.ndarray:
    """By row, side and end."""
    return np.column_stack([table[name].to_numpy() for name in ARM_COLUMNS]).reshape(-1, 2, 2)


def arm_columns(arms: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(ARM_COLUMNS, arms.reshape(-1, 4).T, strict=True))


def extent(arms: np.ndarray) -> np.ndarray:
    """The span of both arms and the loop between them."""
    return np.column_stack([arms[..., 0].min(axis=1), arms[..., 1].max(axis=1)])


def bits_of(hits: pa.Table) -> np.ndarray:
    """By side. An arm that does not match tells nothing against a hit."""
    return np.column_stack([hits["bits_5p"], hits["bits_3p"]]).clip(0)


def total_bits(hits: pa.Table) -> np.ndarray:
    return bits_of(hits).sum(axis=1)


def guide_sides(hits: pa.Table, profiles: Profiles) -> np.ndarray:
    """The profile's, or else the side that matches better."""
    guides = profiles.guides[hits["profile"].to_numpy()] * hits["placed"].to_numpy()
    return np.where(guides == 0, bits_of(hits).argmax(axis=1), guides < 0)


def _search(
    genome: Genome,
    region: tuple[int, int],
    minus: bool,
    matcher: ProfileMatcher,
    profiles: Profiles,
) -> pa.Table:
    low, high = region[0] - OVERLAP, region[1] + OVERLAP
    letters = letters_of(genome.packed(low, high))
    hits = matcher.search(reverse_complement(letters) if minus else letters)
    arms = np.stack([hits.starts, hits.starts + profiles.lengths[hits.profile]], axis=2)
    arms = high - arms[..., ::-1] if minus else low + arms
    starts, ends = extent(arms).T
    record = genome.record_at(starts.clip(0))
    kept = (region[0] <= starts) & (starts < region[1])
    kept &= ends <= np.minimum(genome.bounds[record, 1], starts + LONGEST_FOLDED)
    columns = {"profile": hits.profile, "minus": np.full(len(arms), minus)}
    # A gene runs from arm to arm, or as far as its relatives do if their arms are only guessed.
    tails = (
        profiles.tails[hits.profile][:, :: -1 if minus else 1]
        * ~profiles.placed[hits.profile, None]
    )
    columns |= {"low": starts - tails[:, 0], "high": ends + tails[:, 1]}
    columns |= {"placed": profiles.placed[hits.profile], "support": profiles.support[hits.profile]}
    columns |= {"bits_5p": hits.bits[:, 0], "bits_3p": hits.bits[:, 1]}
    return pa.table(columns | arm_columns(arms)).filter(kept)


def _best_at_each_place(hits: pa.Table, profiles: Profiles, family: np.ndarray) -> pa.Table:
    """One profile can have an odd guide strand or 5' end, so those of a family vote on both."""
    arms, profile = arms_of(hits), hits["profile"].to_numpy()
    place, sides = arms.sum(axis=(1, 2)) // (4 * PLACE_WIDTH), profiles.guide_sides[profile]
    merit = total_bits(hits) + SUPPORT_BITS * hits["support"].to_numpy()
    five_prime = arms[np.arange(len(hits)), sides, hits["minus"].to_numpy() * 1]
    cut = np.unique(five_prime * len(family) + family[profile], return_inverse=True)[1]
    votes = np.bincount(cut, 2 ** (merit / BITS_FOR_A_DOUBLE_VOTE))[cut]
    best = first_of_each(place * len(family) + family[profile], -votes, -merit)
    return hits.take(best[place_in_group(place[best], -votes[best]) < FAMILIES_AT_A_PLACE])


def _folded(
    genome: Genome, hits: pa.Table, profiles: Profiles, kingdom: str, temperature: float
) -> pa.Table:
    arms, minus, rows = arms_of(hits), hits["minus"].to_numpy(), np.arange(len(hits))
    windows = extent(arms) + np.array([-LOWER_STEM, LOWER_STEM])
    if "precursor" in hits.column_names:
        windows = extent(np.stack([windows, np.column_stack([hits["low"], hits["high"]])], axis=1))
    hairpins = fold_places(genome, windows, minus, temperature)
    hairpins, places = (
        hairpins.append_column("extended", genome.around(hairpins, MARGIN)),
        genome.spans(hairpins),
    )
    inside = np.stack([on_strand(arms[:, side], places, minus) for side in (0, 1)], axis=1)

    guide = guide_sides(hits, profiles)
    duplexes = duplexes_holding(hairpins, inside[rows, guide], guide)
    stars, fits = paired_stars(duplexes, inside[rows, guide], guide)
    # A star stays where the profile put it only if it matches, and lies opposite the mature.
    apart = abs(stars[:, 0] - inside[rows, 1 - guide, 0]) > STAR_TOLERANCE
    moved = fits & (apart | (bits_of(hits)[rows, 1 - guide] < LEAST_OTHER_BITS))
    inside[rows[moved], 1 - guide[moved]] = stars[moved]

    arms = np.stack([in_genome(inside[:, side], places, minus) for side in (0, 1)], axis=1)
    copies, masked = copies_and_masking(genome.packed_rows(hairpins))
    columns = {
        "cut_site": _site_scores(duplexes, inside[:, 0, 0], kingdom),
        "paired": duplexes.paired(duplexes.origins[:, None] + inside[..., 0], LENGTH).min(axis=1),
        "copies": copies,
        "masked": masked,
    }
    return with_columns(
        hits, columns | arm_columns(arms.clip(places[:, :1, None], places[:, 1:, None]))
    )


def _site_scores(duplexes: Duplexes, starts: np.ndarray, kingdom: str) -> np.ndarray:
    model, rows = shipped_model(kingdom), np.arange(len(starts))
    sites = duplexes.sites_at(
        rows.repeat(len(SITE_SHIFTS)), (starts[:, None] + SITE_SHIFTS).ravel()
    )
    screened = model.screen.scores(duplexes, sites).reshape(-1, len(SITE_SHIFTS))
    scores, best = screened.max(axis=1), rows * len(SITE_SHIFTS) + screened.argmax(axis=1)
    closer = scores >= SCREENED_SITE
    scores[closer] = model.site_scores(duplexes, sites.take(best[closer])).mean(axis=1)
    return scores.clip(WORST_SITE)
