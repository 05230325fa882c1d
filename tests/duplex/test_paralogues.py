"""What other loci say of a plant's guides."""

import numpy as np
import pytest

from mirscan import api
from mirscan.duplex.paralogues import PIECE, PIECES, support
from mirscan.sequence.fasta import read_records
from mirscan.sequence.intervals import chains
from mirscan.sequence.words import NO_WORD


def plain_support(scores, words, places):
    """Every two words, piece by piece."""
    odds, places = (
        np.exp(scores).ravel(),
        np.broadcast_to(places[:, None, None], words.shape).ravel(),
    )
    chances = odds / np.bincount(places, odds)[places] * (words.ravel() != NO_WORD)
    pieces = words.reshape(-1, 1) >> 2 * PIECE * np.arange(PIECES) & 4**PIECE - 1
    changed = (pieces[:, None] != pieces).sum(axis=2)
    likeness = np.select([changed == 0, changed == 1, changed == 2], [1, 6 / 21, 1 / 21])
    totals = (likeness * (places[:, None] != places)) @ chances
    return totals.reshape(words.shape) * (words != NO_WORD)


@pytest.mark.parametrize("seed", range(5))
def test_support_is_what_comparing_every_two_guides_gives(seed):
    random, shape = np.random.default_rng(seed), (12, 4, 2)
    words = random.choice(random.integers(4 ** (PIECES * PIECE), size=4), shape)
    for _ in range(2):
        words ^= random.integers(3, size=shape) << 2 * random.integers(PIECES * PIECE, size=shape)
    words[0, 0] = NO_WORD
    scores, places = random.normal(size=shape), random.integers(7, size=len(words))
    expected = plain_support(scores, words, places)
    assert expected.max() > 0.1
    assert support(scores, words, places) == pytest.approx(expected, abs=1e-5)


def test_overlapping_hairpins_are_one_place():
    spans = np.array([[50, 60], [0, 30], [5, 10], [25, 40], [40, 45]])
    assert chains(spans).tolist() == [2, 0, 0, 0, 1]


def test_paralogues_correct_each_others_matures(reference_data, tmp_path):
    """Families that the model has not seen, found without homology."""
    genome = next(read_records(reference_data / "genomes/ath.fa.gz")).letters
    matures = {
        r.name.upper(): r.letters for r in read_records(reference_data / "mirbase/mature.fa.gz")
    }
    lines = (reference_data / "known/ath.mirbase22.bed").read_text().splitlines()
    loci = {row[3]: genome[int(row[1]) - 600 : int(row[2]) + 600] for row in map(str.split, lines)}
    hairpins = read_records(reference_data / "mirbase/hairpin.fa.gz")
    unrelated = next(r for r in hairpins if r.name == "osa-MIR160a")
    (tmp_path / "positives.fa").write_text(f">{unrelated.name}\n{unrelated.letters}\n")

    def placed(*names):
        path = tmp_path / f"{'_'.join(names)}.fa"
        path.write_text("".join(f">{name}\n{loci[name]}\n" for name in names))
        settings = api.PredictSettings(tmp_path / "positives.fa", clade="plant", top=10)
        rows = api.run(path, settings, out=path.with_suffix("")).candidates.to_pylist()
        best = next(row for row in rows if row["chrom"] == names[0])
        core = matures[names[0].upper()][2:-4].replace("T", "U")
        return any(core in best[f"sequence_{arm}"] for arm in ("5p", "3p"))

    assert not placed("ath-MIR394a", "ath-MIR171b")
    assert placed("ath-MIR394a", "ath-MIR394b")
