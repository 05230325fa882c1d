"""What other loci say of a plant's guides."""

import numpy as np
import pytest

from mirscan import api
from mirscan.duplex.paralogues import PIECE, PIECES, support
from mirscan.sequence.fasta import read_records
from mirscan.sequence.words import NO_WORD

FLANK = 600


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


@pytest.fixture(scope="module")
def loci(reference_data):
    """Of Arabidopsis chr1, whose families the model has not seen, each with its flanks."""
    genome = next(read_records(reference_data / "genomes/ath.fa.gz")).letters
    lines = (reference_data / "known/ath.mirbase22.bed").read_text().splitlines()
    rows = map(str.split, lines)
    return {row[3][4:]: genome[int(row[1]) - FLANK : int(row[2]) + FLANK] for row in rows}


@pytest.fixture
def scan(reference_data, tmp_path_factory):
    """The best loci of some contigs, found without homology."""
    hairpins = read_records(reference_data / "mirbase/hairpin.fa.gz")
    unrelated = next(record for record in hairpins if record.name == "osa-MIR160a")

    def best_loci(*contigs, top=10):
        folder = tmp_path_factory.mktemp("plant")
        (folder / "known.fa").write_text(f">{unrelated.name}\n{unrelated.letters}\n")
        (folder / "genome.fa").write_text("".join(f">{n}\n{x}\n" for n, x in enumerate(contigs)))
        settings = api.PredictSettings(folder / "known.fa", clade="plant", top=top)
        return api.run(folder / "genome.fa", settings, out=folder / "run").candidates.to_pylist()

    return best_loci


def first_arms(rows):
    best = next(row for row in rows if row["chrom"] == "0")
    return best["sequence_5p"], best["sequence_3p"], best["mature_arm"]


def test_paralogues_correct_each_others_matures(scan, loci):
    core = "GGCAUUCUGUCCAC"  # of miR394
    assert core not in first_arms(scan(loci["MIR394a"], loci["MIR171b"]))[0]
    assert core in first_arms(scan(loci["MIR394a"], loci["MIR394b"]))[0]


def test_a_second_haplotype_changes_no_arms_and_costs_little(scan, loci):
    contigs = [loci[name] for name in ("MIR774a", "MIR829", "MIR161")]
    once, twice = scan(*contigs), scan(*contigs, *contigs)
    assert first_arms(twice) == first_arms(once)
    assert twice[0]["score"] > once[0]["score"] - 2


def test_each_gene_of_a_tandem_array_is_a_locus_of_its_own(scan, loci):
    gene = loci["MIR161"][FLANK:-FLANK]
    rows = scan(gene * 6, top=6)
    assert sorted(row["start_5p"] // len(gene) for row in rows) == list(range(6))
    assert all(abs(row["start_3p"] - row["start_5p"]) < len(gene) for row in rows)
