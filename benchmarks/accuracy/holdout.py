"""Rank a genome once for each fold of a hold-out split, and measure what the docs report.

    python -m benchmarks.accuracy.holdout $DATA RUN FOLDS [--clade virus] [--relative OTHER.fa] \
        [--subset SOME.bed] [--top 3000]

RUN is an extracted run folder, and FOLDS is from splits.py. Calls go to FOLDS/calls/foldK.tsv. The
ablation subtracts one part from the loci's scores and sorts them again; nothing is refitted.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.accuracy import truth
from mirscan import api
from mirscan.evaluation import false_calls_above
from mirscan.metrics import average_precision
from training.mirbase import read_matures

FEW_FALSE, NEAR = 1000, 2
LAST_PARTS = "likeness", "seed", "cluster"  # the others cannot be parted from the likeness


def arms_placed(entry, call, starts):
    """How many of a known precursor's annotated arms its call places within two bases."""
    if not call or call["strand"] != entry["strand"]:
        return 0
    ours = list(filter(None, (truth.five_prime_end(call, arm) for arm in ("_5p", "_3p"))))
    return sum(
        any(abs(truth.end_within(entry, start) - end) <= NEAR for end in ours) for start in starts
    )


def measure_fold(genome, calls, entries, hidden, starts):
    known = truth.one_per_place(genome, entries)
    found, rows = truth.loci_of(genome, calls, known), calls.to_pylist()
    listed, status = calls["tier"].to_numpy() == "listed", calls["status"].to_numpy()
    first = [np.append(np.flatnonzero(found == locus), -1)[0] for locus in hidden]
    novel = np.flatnonzero(listed & (status == "novel"))
    last = rows[novel[-1]] if len(novel) else {"recall": 0, "false_calls": 0}
    fold = {
        "hidden": hidden,
        "false": false_calls_above(found, len(known))[hidden],
        "listed": np.isin(hidden, found[listed]),
        "strand": np.append(truth.on_a_known_strand(genome, calls, entries), False)[first],
        "list": [
            [
                last["recall"],
                last["false_calls"],
                np.sum(listed & (found < 0) & (status == "novel")),
            ]
        ],
        "arms": [
            (
                arms_placed(entry, row >= 0 and rows[row], starts[entry["name"]]),
                len(starts[entry["name"]]),
            )
            for entry, row in zip(known.take(hidden).to_pylist(), first, strict=True)
        ],
    }
    for part in LAST_PARTS:
        values = calls[f"score_{part}"].fill_null(0).to_numpy()
        order = np.argsort(values - calls["score"].to_numpy(), kind="stable")
        fold[f"without {part}"] = false_calls_above(found[order], len(known))[hidden]
    return fold


def summarise(pooled, subsets):
    false = pooled["false"]
    promised, expected, seen = pooled["list"].mean(axis=0).round(2)
    chosen = {"all": np.ones(len(false), bool)} | {
        k: np.isin(pooled["hidden"], v) for k, v in subsets.items()
    }
    return {
        "loci": {name: int(among.sum()) for name, among in chosen.items()},
        "average precision": {k: round(average_precision(false[v]), 3) for k, v in chosen.items()},
        **{k: round(average_precision(v), 3) for k, v in pooled.items() if k.startswith("without")},
        "right strand": pooled["strand"][false <= FEW_FALSE].mean().round(3),
        "arms within 2 nt": np.divide(*pooled["arms"].sum(axis=0)).round(3),
        "recall of the list": {k: pooled["listed"][v].mean().round(3) for k, v in chosen.items()},
        "recall promised": promised,
        "listed novel loci away from known ones, and false calls promised": [seen, expected],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "run", "folds"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--clade")
    parser.add_argument("--subset", type=Path, help="loci to measure on their own as well")
    parser.add_argument("--top", type=int, default=50_000, help="a locus below so many is missed")
    parser.add_argument("--relative", type=Path, action="append", default=[])
    given = parser.parse_args()
    genome, entries = api.Run(given.run).genome, truth.read_bed(given.folds / "known.bed")
    starts, pooled = defaultdict(list), defaultdict(list)
    for row in read_matures(given.data).to_pylist():
        starts[row["hairpin"]].append(row["start"] - 1)

    def loci_in(path):
        found = truth.loci_of(genome, truth.read_bed(path), truth.one_per_place(genome, entries))
        return np.unique(found[found >= 0])

    options = {"clade": given.clade, "relatives": tuple(given.relative), "top": given.top}
    for fold, bed in enumerate(sorted(given.folds.glob("hidden*.bed"))):
        settings = api.PredictSettings(given.folds / f"positives{fold}.fa", **options)
        calls = api.predict(settings, given.run, given.folds / f"calls/fold{fold}").candidates
        for name, values in measure_fold(genome, calls, entries, loci_in(bed), starts).items():
            pooled[name].append(values)
    beds = {"orphans": given.folds / "orphans.bed", "subset": given.subset}
    subsets = {name: loci_in(path) for name, path in beds.items() if path and path.exists()}
    print(json.dumps(summarise({k: np.concatenate(v) for k, v in pooled.items()}, subsets)))


if __name__ == "__main__":
    main()
