import shutil

import numpy as np
import pytest
from Bio.Align import PairwiseAligner
from Bio.Seq import reverse_complement

from mirscan.errors import InputError, MirscanError
from mirscan.homology.rule import Proposals, judge
from mirscan.homology.search import PrecursorSearcher, default_aligner
from mirscan.sequence.alphabet import encode
from mirscan.sequence.fasta import read_sequences

needs_blast = pytest.mark.skipif(not shutil.which("blastn"), reason="BLAST+ is not installed")


@pytest.fixture(params=["builtin", pytest.param("blast", marks=needs_blast)])
def aligner(request):
    return request.param


@pytest.fixture
def dna():
    generator = np.random.default_rng(1)
    return lambda length: "".join(generator.choice(list("ACGT"), length))


def changed(sequence, positions):
    other = dict(zip("ACGT", "CATG", strict=True))
    return "".join(other[x] if i in positions else x for i, x in enumerate(sequence))


def matches(precursors, pieces, aligner):
    table = PrecursorSearcher(encode(precursors), aligner).search(encode(pieces))
    return [(*list(row.values())[:-1], round(row["identity"], 3)) for row in table.to_pylist()]


def test_places_strands_and_identity(dna, aligner):
    one, two = dna(100), dna(80)
    pieces = [dna(50) + changed(one, {1, 50}) + dna(9), "", "N" * 30 + reverse_complement(two)]
    assert matches([one, "", two], pieces, aligner) == [
        (0, 0, 50, 150, "+", 0.98),
        (2, 2, 30, 110, "-", 1.0),
    ]


def test_gaps_move_the_end(dna, aligner):
    precursor = dna(100)
    pieces = [precursor[:50] + "NNN" + precursor[50:], precursor[:50] + precursor[54:]]
    assert matches([precursor], [dna(20) + x + dna(20) for x in pieces], aligner) == [
        (0, 0, 20, 123, "+", 1.0),
        (0, 1, 20, 116, "+", 0.96),
    ]


def test_limits_of_identity_and_coverage(dna, aligner):
    precursor = dna(100)
    ten = set(range(30, 90, 6))
    pieces = [changed(precursor, ten), changed(precursor, ten | {90})]
    pieces += [precursor[20:], precursor[21:], precursor[:80], precursor[:50], precursor[50:]]
    assert matches([precursor], pieces, aligner) == [
        (0, 0, 0, 100, "+", 0.9),
        (0, 2, 0, 80, "+", 0.8),
        (0, 4, 0, 80, "+", 0.8),
    ]


def test_a_mirror_image_stays_only_if_it_ties(dna, aligner):
    arm = dna(45)
    palindrome = arm + reverse_complement(arm)
    hairpin = arm + "AAAA" + reverse_complement(arm)
    assert [m[4] for m in matches([palindrome], [dna(9) + palindrome], aligner)] == ["+", "-"]
    assert matches([hairpin], [reverse_complement(hairpin)], aligner) == [(0, 0, 0, 94, "-", 1.0)]


@pytest.mark.parametrize("spacer", [0, 40])
def test_600_copies_are_all_found(dna, aligner, spacer):
    precursor = dna(70)
    genome = "".join(precursor + dna(spacer) for _ in range(600))
    starts = [match[2] for match in matches([precursor], [genome], aligner)]
    assert starts == list(range(0, len(genome), 70 + spacer))


def test_microsatellites_propose_nothing_but_can_be_part_of_a_match(dna, aligner):
    precursors = ["TG" * 18 + dna(14) + "CA" * 18 for _ in range(200)]
    genome = "TG" * 100_000 + dna(30) + precursors[7] + "A" * 100_000
    found = matches(precursors, [genome], aligner)
    assert (7, 0, 200_030, 200_116, "+", 1.0) in found
    assert all(abs(match[2] - 200_030) < 12 for match in found)


@pytest.mark.parametrize("pieces", [[], [""], ["N" * 500], ["ACG"], ["A" * 500]])
def test_nothing_to_find(dna, aligner, pieces):
    assert matches([dna(70), "N" * 70], pieces, aligner) == []


def test_the_rule_agrees_with_biopython(dna):
    reference = PairwiseAligner(mode="local", match_score=1, mismatch_score=-3, gap_score=-3)
    generator = np.random.default_rng(2)
    verdicts = []
    for _ in range(300):
        precursor = dna(int(generator.integers(60, 160)))
        copy = list(precursor)
        for at in generator.choice(len(copy), int(generator.integers(0, 20))):
            copy[at] = dna(int(generator.choice([0, 1, 1, 1, 2])))
        piece = dna(30) + "".join(copy) + dna(30)
        allowed = set()
        for alignment, _ in zip(reference.align(precursor, piece), range(200), strict=False):
            covered = np.ptp(alignment.coordinates[0])
            similar = 10 * alignment.counts().identities >= 9 * alignment.length
            allowed.add(bool(similar and 10 * covered >= 8 * len(precursor)))
        place = Proposals(np.array([0]), np.array([30]), np.array([50]))
        verdicts.append(len(judge(encode([precursor]), encode([piece]), place)) == 1)
        assert verdicts[-1] in allowed
    assert 30 < sum(verdicts) < 270


@needs_blast
def test_the_aligners_agree_on_the_example(example):
    precursors = encode(read_sequences(example / "precursors.fa.gz")["sequence"])
    genome = encode(read_sequences(example / "genome.fa.gz")["sequence"])
    blast, builtin = (
        {tuple(row.values()) for row in PrecursorSearcher(precursors, x).search(genome).to_pylist()}
        for x in ("blast", "builtin")
    )
    exact = {match for match in blast if match[-1] == 1}
    assert len(exact) >= 6
    assert exact == {match for match in builtin if match[-1] == 1}
    assert len(blast & builtin) >= 0.8 * len(blast | builtin)


def test_missing_or_broken_blast_is_one_line(dna, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert default_aligner() == "builtin"
    with pytest.raises(MirscanError, match="makeblastdb is not on the PATH"):
        matches([dna(70)], [dna(70)], "blast")
    for program in ("blastn", "makeblastdb"):
        (tmp_path / program).write_text("#!/bin/sh\necho report=$BLAST_USAGE_REPORT >&2; exit 3")
        (tmp_path / program).chmod(0o755)
    assert default_aligner() == "blast"
    with pytest.raises(MirscanError, match=r"status 3 \(report=false\)"):
        matches([dna(70)], [dna(70)], "blast")


@pytest.mark.parametrize("precursors", [[], [""], ["A" * 300_000]], ids=["none", "empty", "long"])
def test_unusable_precursors_are_refused(precursors):
    with pytest.raises(InputError, match="supply precursor sequences"):
        matches(precursors, ["ACGT"], "builtin")
