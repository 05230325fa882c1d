"""What the positives say about each of some hairpins: its status, its best match, its arms."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mirscan.arrays import first_of_each
from mirscan.homology.arms import arm_hits
from mirscan.homology.matures import LENGTH
from mirscan.homology.relevance import CONSERVED_GENERA, WIDELY_CONSERVED_GENERA
from mirscan.stages.study import Study

HOMOLOG_BITS = 16.0
LEAST_BITS, MOST_BITS, WORTH_OF_A_BIT = 11.0, 30.0, 0.35
KNOWN_WORTH, CONSERVED_MATCH_WORTH = 25.0, 3.0
# Target sites and decayed copies match too, so a homolog must also be a good hairpin: within
# this share of the genome's best, and within a smaller one the weaker its match is.
WIDEST_SHARE, SHARE_WITHOUT_WORTH, ALWAYS_GOOD_ENOUGH = 1 / 450, 1 / 25_000, 200


@dataclass(frozen=True)
class Homology:
    columns: dict[str, pa.Array | np.ndarray]
    worth: np.ndarray  # to add to the score
    arms: pa.Table  # hits that place an arm; `sequence` is the hairpin's index


class _Matches:
    """Each hairpin's best match so far."""

    def __init__(self, count: int) -> None:
        self.precursor, self.genera = np.full(count, -1), np.zeros(count, np.int64)
        self.identity, self.worth = np.zeros(count), np.zeros(count)
        self.own, self.whole = np.zeros(count, bool), np.zeros(count, bool)

    def add_matures(self, study: Study, hits: pa.Table) -> None:
        best = hits.take(first_of_each(hits["sequence"].to_numpy(), -hits["bits"].to_numpy()))
        at, bits, support = (best[name].to_numpy() for name in ("sequence", "bits", "support"))
        credit = _credit(study, support)
        self.worth[at] = WORTH_OF_A_BIT * (bits.clip(max=MOST_BITS) - LEAST_BITS) * credit
        self.precursor[at] = np.where((bits >= HOMOLOG_BITS) & (credit > 0), best["precursor"], -1)
        self.genera[at], self.identity[at] = support, 1 - best["mismatches"].to_numpy() / LENGTH

    def add_precursors(self, study: Study, rows: np.ndarray) -> None:
        matches = study.best_matches.filter(np.isin(study.best_matches["row"], rows))
        at = np.searchsorted(rows, matches["row"])
        self.precursor[at], self.identity[at] = matches["precursor"], matches["identity"]
        self.own[at], self.whole[at] = matches["own"], True
        self.genera[at] = np.maximum(self.genera[at], study.known.genera[self.precursor[at]])
        conserved = CONSERVED_MATCH_WORTH * _credit(study, self.genera[at])
        self.worth[at] = np.maximum(self.worth[at], conserved)


def find_homology(
    study: Study, rows: np.ndarray, hairpins: pa.Table, searched: np.ndarray, standing: np.ndarray
) -> Homology:
    """`rows` ascend. `standing` is each one's rank in the genome as a hairpin, from 0."""
    hits, best = _best_hits(study, hairpins, searched), _Matches(len(rows))
    best.add_matures(study, hits)
    best.add_precursors(study, rows)
    share = np.where(best.whole, 1, SHARE_WITHOUT_WORTH * 2**best.worth).clip(max=WIDEST_SHARE)
    good = standing < np.maximum(ALWAYS_GOOD_ENOUGH, share * study.run.first_rows[-1])
    related = best.own | (good & (best.precursor >= 0))
    shown = related | best.whole
    columns = {
        "status": np.where(best.own, "known", np.where(related, "homolog", "novel")),
        "family": study.known.names["family"].take(pa.array(best.precursor, mask=~related)),
        "match": study.known.table["name"].take(pa.array(best.precursor, mask=~shown)),
        "identity": pa.array(best.identity.round(3), mask=~shown),
        "matched": pa.array(np.where(best.whole, "precursor", "mature"), mask=~shown),
        "confident": best.own | (related & (_credit(study, best.genera) > 0)),
        "conserved": best.own | (related & (best.genera >= _widely(study))),
    }
    # Without a mature file, only conservation tells where in a precursor its mature lies.
    placed = (hits["support"].to_numpy() >= CONSERVED_GENERA) | (study.sources.matures is not None)
    placed &= related[hits["sequence"]] & (hits["bits"].to_numpy() >= HOMOLOG_BITS)
    return Homology(
        columns, np.where(best.own, KNOWN_WORTH, best.worth * good), hits.filter(placed)
    )


def _best_hits(study: Study, hairpins: pa.Table, searched: np.ndarray) -> pa.Table:
    """The best in each arm."""
    hits = arm_hits(study.kin_searcher, hairpins.filter(searched), LEAST_BITS)
    index = np.flatnonzero(searched)[hits["sequence"].to_numpy()]
    hits = hits.set_column(0, "sequence", pa.array(index))
    return hits.take(first_of_each(2 * index + hits["side"].to_numpy(), -hits["bits"].to_numpy()))


def _credit(study: Study, genera: np.ndarray) -> np.ndarray:
    """An entry that no other genus shares is too often a piece of a repeat or of another RNA."""
    possible = min(CONSERVED_GENERA, study.known.genera.max())
    return np.ones(len(genera)) if possible == 1 else ((genera - 1) / (possible - 1)).clip(0, 1)


def _widely(study: Study) -> int:
    return int(np.clip(study.known.genera.max(), CONSERVED_GENERA, WIDELY_CONSERVED_GENERA))
