"""Hide a genome's known precursors from miRBase, for holdout.py.

    python -m benchmarks.accuracy.splits $DATA KNOWN.bed FOLDS
        five folds of families
    python -m benchmarks.accuracy.splits $DATA KNOWN.bed FOLDS cel cbr crm cbn
        one, without these species

Kinship is defined here apart from mirscan's own families, so that a fault there cannot leak.
"""

import re
import sys
from pathlib import Path

import numpy as np
from pyarrow import csv
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.accuracy.truth import read_bed
from mirscan.sequence.alphabet import decode, encode
from mirscan.sequence.fasta import read_records
from mirscan.sequence.words import both_strands
from training.mirbase import read_matures

FOLDS, WORD, FEWEST_TRIPLETS = 5, 18, 9
SEED, COMPARED, MOST_MISMATCHES = slice(1, 8), 20, 3
FAMILY = re.compile(r"(?<=-)(?:bantam|[a-z]+-?[a-z]*\d*)")


def words(text, length):
    return {text[start : start + length] for start in range(len(text) - length + 1)}


def share_family_or_word(records, rows):
    """A row for each of `rows`, and a column for each record. Simple repeats are no kinship."""
    strands = decode(both_strands(encode(record.letters for record in records))).to_pylist()

    def tokens(row):
        family = FAMILY.search(records[row].name.lower())[0]
        return words(strands[row], WORD) | words(strands[-1 - row], WORD) | {family}

    wanted = {token for row in rows for token in tokens(row)}
    wanted = {t for t in wanted if t.islower() or len(words(t, 3)) >= FEWEST_TRIPLETS}
    holds = CountVectorizer(analyzer=tokens, vocabulary=wanted).transform(range(len(records)))
    return (holds[rows] @ holds.T).toarray() > 0


def share_mature(data, records, rows):
    row_of, table = {record.name: row for row, record in enumerate(records)}, read_matures(data)
    owners, matures = [], np.zeros((len(table), COMPARED), np.uint8)
    for mature, entry in zip(matures, table.to_pylist(), strict=True):
        owners.append(row_of[entry["hairpin"]])
        letters = records[owners[-1]].letters[entry["start"] - 1 : entry["end"]][:COMPARED]
        mature[: len(letters)] = list(letters.encode())
    owners, shared = np.array(owners), np.zeros((len(rows), len(records)), bool)
    for kin, row in zip(shared, rows, strict=True):
        for mature in matures[owners == row]:
            differs = (matures != mature) & (matures > 0) & (mature > 0)
            alike = ~differs[:, SEED].any(axis=1) & (differs.sum(axis=1) <= MOST_MISMATCHES)
            kin[owners[alike]] = True
    return shared


def balanced_folds(related):
    """Whole families, the largest first, each to the fold that is then smallest."""
    families, filled = connected_components(related)[1], np.zeros(FOLDS, int)
    sizes = np.bincount(families)
    fold_of = np.empty_like(sizes)
    for family in np.argsort(-sizes, kind="stable"):
        fold_of[family] = filled.argmin()
        filled[fold_of[family]] += sizes[family]
    return [fold_of[families] == fold for fold in range(FOLDS)]


def write_bed(table, path):
    layout = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    csv.write_csv(table, path, layout)


def main(data, known, folder, species):
    records = list(read_records(data / "mirbase/hairpin.fa.gz"))
    names, entry_of = np.unique(known["name"].to_numpy(), return_inverse=True)
    row_of = {record.name: row for row, record in enumerate(records)}
    rows = [row_of[name] for name in names]
    kin = share_family_or_word(records, rows) | share_mature(data, records, rows)
    (folder / "calls").mkdir(parents=True)
    write_bed(known, folder / "known.bed")
    if species:
        dropped = np.isin([record.name.partition("-")[0] for record in records], species)
        write_bed(known.filter(~kin[:, ~dropped].any(axis=1)[entry_of]), folder / "orphans.bed")
        folds = [(np.ones(len(rows), bool), dropped)]
    else:
        folds = [(hidden, kin[hidden].any(axis=0)) for hidden in balanced_folds(kin[:, rows])]
    for fold, (hidden, withheld) in enumerate(folds):
        write_bed(known.filter(hidden[entry_of]), folder / f"hidden{fold}.bed")
        given = (records[row] for row in np.flatnonzero(~withheld))
        text = "".join(f">{record.header}\n{record.letters}\n" for record in given)
        (folder / f"positives{fold}.fa").write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), read_bed(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:])
