from itertools import count

import numpy as np
import pyarrow as pa
import pytest
import RNA
from Bio.Align import PairwiseAligner
from Bio.Seq import reverse_complement

from mirscan.evidence.relatives import counterparts
from mirscan.evidence.relatives.source import conservation
from mirscan.homology import alignment
from mirscan.sequence.alphabet import encode


def dna(length, seed):
    return "".join(np.random.default_rng(seed).choice(list("ACGT"), length))


def changed(sequence, positions):
    swapped = dict(zip("ACGT", "CATG", strict=True))
    return "".join(swapped[base] if at in positions else base for at, base in enumerate(sequence))


STEM = dna(35, 1)
HAIRPIN = STEM + "AACAAACCAAACACAAACAACCAAACAACA" + changed(reverse_complement(STEM), {5, 17, 28})
ARMS = np.array([[[8, 29], [73, 94]]])
LOOP_CHANGED = changed(HAIRPIN, range(37, 63, 3))


def table_of(*sequences):
    structures, energies = zip(*map(RNA.fold, sequences), strict=True)
    return pa.table({"sequence": sequences, "structure": structures, "mfe": energies})


@pytest.fixture
def relative(tmp_path):
    serial = count()

    def write(*inserts, flank=300):
        path = tmp_path / f"{next(serial)}.fa"
        records = (f">r{n}\n{dna(flank, 7)}{x}{dna(flank, 8)}\n" for n, x in enumerate(inserts))
        path.write_text("".join(records))
        return path

    return write


def judged(*paths):
    return conservation(paths, table_of(HAIRPIN), ARMS, 37.0).to_pylist()[0]


@pytest.mark.parametrize("flank", [0, 300])
@pytest.mark.parametrize("turn", [str, reverse_complement, str.lower])
def test_kept_arms_around_a_changed_loop_count_most(relative, turn, flank):
    row = judged(relative(turn(LOOP_CHANGED), flank=flank))
    assert row.pop("support") == 1.5
    assert row == {
        "relatives_found": 1,
        "relative_identity": 0.91,
        "arms_kept": True,
        "fold_kept": True,
    }


def test_even_conservation_counts_little(relative):
    assert judged(relative(HAIRPIN))["support"] == 0.25
    assert judged(relative(changed(HAIRPIN, {17, 45, 82})))["support"] == 0.25


def test_an_insertion_in_the_loop_is_bridged(relative):
    row = judged(relative(HAIRPIN[:50] + "C" * 25 + HAIRPIN[50:]))
    assert (row["relative_identity"], row["fold_kept"]) == (1, True)


def test_broken_arms_repeats_and_absence_count_nothing(relative):
    broken = judged(relative(changed(HAIRPIN, range(9, 29, 3))))
    assert list(broken.values()) == [1, 0.93, False, False, 0]
    repeat = judged(relative(*[LOOP_CHANGED] * 30))
    assert (repeat["fold_kept"], repeat["support"]) == (True, 0)
    assert list(judged(relative("")).values()) == [0, None, False, False, 0]


def test_the_most_telling_relative_is_described(relative):
    paths = relative(HAIRPIN), relative(LOOP_CHANGED), relative("")
    assert judged(*paths) == judged(*paths[::-1]) == judged(paths[1]) | {"relatives_found": 2}


@pytest.mark.parametrize("chunk", [320, 352, 400])
def test_a_counterpart_across_two_chunks_is_whole(relative, monkeypatch, chunk):
    path = relative(LOOP_CHANGED, HAIRPIN[:40])
    expected = judged(path)
    monkeypatch.setattr(counterparts, "CHUNK", chunk)
    assert judged(path) == expected


def test_rows_keep_their_order(relative):
    paths, table = [relative(LOOP_CHANGED)], table_of(dna(120, 3), HAIRPIN, "A" * 100)
    result = conservation(paths, table, ARMS.repeat(3, axis=0), 37.0)
    assert result["relatives_found"].to_pylist() == [0, 1, 0]
    assert conservation(paths, table[:0], ARMS[:0], 37.0).schema == result.schema


@pytest.mark.parametrize("seed", range(20))
def test_alignments_score_as_biopythons(seed):
    sequence, cut = dna(100, seed), 25 + seed
    copy = changed(sequence, set(np.random.default_rng(seed).integers(0, 100, 10).tolist()))
    copy = copy[:cut] + copy[cut + seed % 7 : 70] + dna(seed % 5, 99) + copy[70:]
    window = dna(40, 98) + copy + dna(40, 97)
    facing = alignment.align_rows(encode([sequence]), encode([window]), np.array([0]))
    letters = np.flatnonzero(facing != alignment.UNALIGNED)
    gaps = np.r_[np.diff(letters), np.diff(facing[letters])] - 1
    score = sum(2 if sequence[at] == window[facing[at]] else -3 for at in letters)
    reference = PairwiseAligner(
        mode="local", match_score=2, mismatch_score=-3, open_gap_score=-6, extend_gap_score=-1
    )
    assert score - (5 + gaps[gaps > 0]).sum() == reference.score(sequence, window)
