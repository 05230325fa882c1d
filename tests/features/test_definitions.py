"""Each feature against a worked example, a naive implementation or ViennaRNA."""

from collections import Counter
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
import RNA

from mirscan.features import complexity, diversity, ssf, triplets, words
from mirscan.features.batch import Batch
from mirscan.features.entropy import structure_energies
from mirscan.features.sets import compute_features
from mirscan.sequence.alphabet import decode, encode
from mirscan.sequence.shuffle import shuffles

LET_7C = "GCAUCCGGGUUGAGGUAGUAGGUUGUAUGGUUUAGAGUUACACCCUGGGAGUUAACUGUACAACCUUCUAGCUUUCCUUGGAGC"


def random_sequences(lengths, letters="ACGU" * 5 + "N"):
    random = np.random.default_rng(2)
    return ["".join(random.choice(list(letters), length)) for length in lengths]


def row_of(name, structure):
    sequence = structure.translate(str.maketrans("(.)", "GAC"))
    table = pa.table({"sequence": [sequence], "structure": [structure], "mfe": [-10.0]})
    return compute_features(name, Batch(table)).to_pylist()[0]


def test_xue_triplets_of_let_7c():
    counts = "0 2 1 1 0 1 3 9  0 1 0 3 1 4 4 11  0 1 0 4 0 0 2 6  0 1 1 4 4 2 3 12"
    columns = triplets.xue_triplets(Batch.from_sequences([LET_7C]))
    assert np.concatenate(list(columns.values())) * 81 == pytest.approx(
        np.fromstring(counts, sep=" ")
    )


def test_mirank_splits_the_arms_at_the_deepest_loop():
    row = row_of("mirank", ".((...))..(((.....))).")
    assert [row["paired_5p"], row["paired_3p"]] == pytest.approx([7 / 13, 3 / 4])
    assert row["loop_share"] == pytest.approx(5 / 22)


def test_the_last_six_of_fs2():
    row = row_of("fs2", "(((((..((((....))))((......)))))))")
    assert list(row.values())[73:77] == [2, 4.5, 5, 6]
    assert row["dD"] == pytest.approx(row["diversity"] / 2 / 34)
    assert row["mfei3"] == pytest.approx(-10 / 34 / 4)


@pytest.mark.parametrize(
    ("structure", "stems", "connectivity"),
    [
        ("((.((...)).))", 1, 2),
        ("((..((...))))", 2, 1),
        ("((.(.((...)).).))", 2, 1),
        ("((...))((...))", 2, 1),
        ("((((...))((...))))", 3, 1),
        ("((..((..((...))))))", 3, 2 - 2**0.5),
    ],
)
def test_stems_and_their_tree(structure, stems, connectivity):
    row = row_of("fs1", structure)
    assert row["Avg_Bp_Stem"] == pytest.approx(structure.count("(") / stems)
    assert row["dF"] == pytest.approx(connectivity)


@pytest.mark.parametrize(("k", "mismatches"), [(1, 0), (2, 1), (3, 2), (4, 2), (2, 5)])
def test_mismatch_counts(k, mismatches):
    (sequence,) = random_sequences([40])
    windows = [w for i in range(41 - k) if "N" not in (w := sequence[i : i + k])]
    expected = [
        sum(RNA.hamming_distance(word, window) <= mismatches for window in windows)
        for word in words.word_names(k)
    ]
    assert words.mismatch_counts(encode([sequence]), k, mismatches)[0].tolist() == expected


@pytest.mark.parametrize(("k", "decay"), [(1, 0.5), (2, 0), (3, 0.7), (4, 1)])
def test_subsequence_weights(k, decay):
    sequence, expected = "ACGGNUACUUGAGC", Counter()
    for places in combinations(range(len(sequence)), k):
        span = places[-1] - places[0] + 1
        expected["".join(sequence[p] for p in places)] += 1 if span == k else decay**span
    weights = words.subsequence_weights(encode([sequence]), k, decay)[0]
    assert weights == pytest.approx([expected[word] for word in words.word_names(k)])


def naive_dust(sequence):
    best, masked = {}, set()
    for size in range(4, 65):
        for start in range(len(sequence) - size + 1):
            if "N" not in sequence[start : start + size]:
                counts = Counter(sequence[i : i + 3] for i in range(start, start + size - 2))
                score = sum(c * (c - 1) / 2 for c in counts.values()) / (size - 3)
                inside = max(best.get((start, size - 1), 0), best.get((start + 1, size - 1), 0))
                best[start, size] = max(score, inside)
                if score > 2.5 and score >= inside:
                    masked.update(range(start, start + size))
    return len(masked)


def test_dust():
    sequences = random_sequences([30, 80, 100], "AAAAAAAAAAAACCUUUGN")
    sequences += [LET_7C[:30] + "CA" * 9 + LET_7C[30:], "A" * 70 + "N" + "A" * 7]
    assert complexity.dust_masked(encode(sequences)).tolist() == list(map(naive_dust, sequences))


@pytest.mark.parametrize("temperature", [27.0, 47.0])
def test_energies_of_fixed_structures(temperature):
    batch = Batch.from_sequences(random_sequences(range(10, 200, 6)))
    details = RNA.md(temperature=temperature)
    expected = [
        RNA.fold_compound(row["sequence"], details).eval_structure(row["structure"])
        for row in batch.table.to_pylist()
    ]
    assert structure_energies(batch, temperature) == pytest.approx(expected, abs=1e-4)


def test_p_values_count_the_shuffles_that_are_as_stable():
    sequences = [LET_7C, *random_sequences([40, 50]), "A" * 20]
    expected = []
    for sequence in sequences:
        copies = decode(shuffles(encode([sequence]), 19, seed=3)).to_pylist()
        expected.append(1 + sum(RNA.fold(c)[1] <= RNA.fold(sequence)[1] for c in copies))
    assert ssf.p_values(Batch.from_sequences(sequences), 19, 3) * 20 == pytest.approx(expected)
    assert (expected[0], expected[-1]) == (1, 20)


def test_exact_zd():
    def vienna_diversity(sequence):
        compound = RNA.fold_compound(sequence)
        compound.pf()
        return compound.mean_bp_distance() / 2

    sequence = LET_7C[20:40]
    copies = decode(shuffles(encode([sequence]), 1000)).to_pylist()
    background = np.array([vienna_diversity(copy) for copy in copies])
    expected = (vienna_diversity(sequence) - background.mean()) / background.std(ddof=1)
    batch = Batch.from_sequences([sequence, "GC" * 8])
    exact = compute_features("fs1", batch, {"zd": "exact"})["zD"].to_pylist()
    assert exact == pytest.approx([expected, 0], abs=1e-3)


def test_the_estimate_of_the_shuffles_is_close():
    codes = encode([LET_7C, *random_sequences([60, 130], "ACGU")])
    mean, deviation = diversity.sampled_moments(codes, 200)
    estimates = diversity.estimated_moments(codes)
    assert estimates[0] == pytest.approx(mean, rel=0.12)
    assert estimates[1] == pytest.approx(deviation, rel=0.2)
