"""What the positives say about each of some hairpins: its status, its best match, its arms."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mirscan.hairpins.stems import first_of_each
from mirscan.homology.arms import arm_hits
from mirscan.homology.matures import LENGTH
from mirscan.homology.relevance import CONSERVED_GENERA
from mirscan.stages.study import Study

HOMOLOG_BITS = 16.0
LEAST_BITS, MOST_BITS, WORTH_OF_A_BIT = 11.0, 30.0, 0.35
KNOWN_WORTH, CONSERVED_MATCH_WORTH = 25.0, 3.0
WIDELY_CONSERVED_GENERA = 10  # more than a transposon of one order of mammals reaches


@dataclass(frozen=True)
class Homology:
    columns: dict[str, pa.Array | np.ndarray]
    worth: np.ndarray  # to add to the score
    arms: pa.Table  # hits that place an arm; `sequence` is the hairpin's index


def find_homology(
    study: Study, rows: np.ndarray, hairpins: pa.Table, searched: np.ndarray
) -> Homology:
    """`rows` ascend. Matures are looked for only in the `searched` hairpins."""
    known, count = study.known, len(rows)
    hits = _best_hits(study, hairpins, searched)
    best = hits.take(first_of_each(hits["sequence"].to_numpy(), -hits["bits"].to_numpy()))
    at, bits, support = (best[name].to_numpy() for name in ("sequence", "bits", "support"))
    precursor, identity, worth = np.full(count, -1), np.zeros(count), np.zeros(count)
    genera, own = np.zeros(count, np.int64), np.zeros(count, bool)
    worth[at] = WORTH_OF_A_BIT * (bits.clip(max=MOST_BITS) - LEAST_BITS) * _credit(study, support)
    named = (bits >= HOMOLOG_BITS) & (_credit(study, support) >= 0.5)
    precursor[at[named]], genera[at[named]] = best["precursor"].to_numpy()[named], support[named]
    identity[at] = 1 - best["mismatches"].to_numpy() / LENGTH

    matches = study.best_matches.filter(np.isin(study.best_matches["row"], rows))
    at = np.searchsorted(rows, matches["row"])
    precursor[at], identity[at], own[at] = (matches[x] for x in ("precursor", "identity", "own"))
    genera[at] = known.genera[precursor[at]]
    worth[at] = np.maximum(worth[at], CONSERVED_MATCH_WORTH * _credit(study, genera[at]))

    source = pa.array(precursor, mask=precursor < 0)
    columns = {
        "status": np.where(own, "known", np.where(precursor < 0, "novel", "homolog")),
        "family": known.names["family"].take(source),
        "match": known.table["name"].take(source),
        "identity": pa.array(identity.round(3), mask=precursor < 0),
        "confident": own | ((precursor >= 0) & (_credit(study, genera) >= 0.5)),
        "conserved": own | (genera >= WIDELY_CONSERVED_GENERA),
    }
    # Without a mature file, only conservation tells where in a precursor its mature lies.
    placed = (hits["support"].to_numpy() >= CONSERVED_GENERA) | (study.sources.matures is not None)
    placed &= (precursor >= 0)[hits["sequence"]] & (hits["bits"].to_numpy() >= HOMOLOG_BITS)
    return Homology(columns, np.where(own, KNOWN_WORTH, worth), hits.filter(placed))


def _best_hits(study: Study, hairpins: pa.Table, searched: np.ndarray) -> pa.Table:
    hits = arm_hits(study.kin_searcher, hairpins.filter(searched), LEAST_BITS)
    index = np.flatnonzero(searched)[hits["sequence"].to_numpy()]
    hits = hits.set_column(0, "sequence", pa.array(index))
    return hits.take(first_of_each(2 * index + hits["side"].to_numpy(), -hits["bits"].to_numpy()))


def _credit(study: Study, genera: np.ndarray) -> np.ndarray:
    """An entry that no other genus shares is too often a piece of a repeat or of another RNA."""
    possible = min(CONSERVED_GENERA, study.known.genera.max())
    return np.ones(len(genera)) if possible == 1 else ((genera - 1) / (possible - 1)).clip(0, 1)
