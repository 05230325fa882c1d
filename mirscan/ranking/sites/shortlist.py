"""From a part's hairpins to the few that are described in full. No positive plays a part in this.

Each step keeps a fixed number for each Mb, so the cost is the same in any genome.
"""

import numpy as np
import pyarrow as pa

from mirscan.arrays import best_rows, ratio, with_columns
from mirscan.duplex.mirtrons import LIKELY
from mirscan.duplex.model import CutModel
from mirscan.duplex.sites import duplexes_of
from mirscan.ranking.sites.description import describe
from mirscan.sequence.alphabet import offsets_of
from mirscan.sequence.genome import Genome
from mirscan.sequence.packing import letters_of, levels_of

SCORED_PER_MB, DESCRIBED_PER_MB, MIRTRONS_PER_MB = 400, 130, 10
FEWEST_MB = 0.6  # a smaller part has this one's quotas, since a virus is dense with genes
REPEAT_COST, REPEAT_REACH = 4, 50  # for choosing only: the score's own cost is fitted


def screen_part(
    genome: Genome, hairpins: pa.Table, region: tuple[int, int], model: CutModel
) -> pa.Table:
    """As the model screens each hairpin, and the `repeat_cost` that was taken from its `score`."""
    costs = REPEAT_COST * _repeated(genome, genome.spans(hairpins, region)).astype(np.float32)
    screened = model.screened(duplexes_of(genome, hairpins))
    return pa.table(screened | {"score": screened["score"] - costs, "repeat_cost": costs})


def shortlist_part(
    genome: Genome,
    hairpins: pa.Table,
    region: tuple[int, int],
    model: CutModel,
    screened: pa.Table,
    temperature: float,
) -> pa.Table:
    """The best hairpins' descriptions, after their `row` in the part.

    `model` has the genome's prior. The screen has none, so a rare mirtron is still described.
    """
    megabases = max(FEWEST_MB, np.count_nonzero(letters_of(genome.packed(*region))) / 1e6)
    mirtrons = likely_mirtrons(screened, round(MIRTRONS_PER_MB * megabases))
    rows = best_rows(screened["score"].to_numpy(), round(SCORED_PER_MB * megabases))
    rows = np.union1d(rows, mirtrons)
    hairpins = hairpins.take(rows)
    duplexes = duplexes_of(genome, hairpins)
    cuts = model.cuts(duplexes)
    scores = {
        "cut_site": cuts.scores.mean(axis=1),
        "stem": model.stem_scores(hairpins).mean(axis=1),
    }
    merit = scores["cut_site"] + scores["stem"] / 2 - 1.5 * screened["repeat_cost"].to_numpy()[rows]
    merit[np.isin(rows, mirtrons)] = np.inf
    kept = best_rows(merit, round(DESCRIBED_PER_MB * megabases))
    sites = cuts.sites.take(kept)
    columns = describe(genome, hairpins.take(kept), duplexes, sites, model, temperature)
    columns["cut_site"] = model.pooled_scores(duplexes, cuts.take(kept), temperature).mean(axis=1)
    scores |= model.mirtron_odds(duplexes, duplexes.sites(model.kingdom))
    return with_columns(pa.table({"row": rows} | scores).take(kept), columns)


def likely_mirtrons(screened: pa.Table, most: int) -> np.ndarray:
    """They are described however they screen."""
    if "mirtron" not in screened.column_names:
        return np.zeros(0, np.int64)
    odds = screened["mirtron"].to_numpy() - screened["repeat_cost"].to_numpy()
    rows = best_rows(odds, most)
    return rows[odds[rows] >= LIKELY]


def _repeated(genome: Genome, spans: np.ndarray) -> np.ndarray:
    """The share of the words in and beside each span that recur elsewhere in the genome."""
    if not len(spans):
        return np.zeros(0)
    low, high = spans.min() - REPEAT_REACH, spans.max() + REPEAT_REACH
    levels, ends = levels_of(genome.packed(low, high)), spans - low + [-REPEAT_REACH, REPEAT_REACH]
    recurring, words = (np.diff(offsets_of(levels > level)[ends])[:, 0] for level in (1, 0))
    return ratio(recurring, words)
