"""A mirtron through whole runs, in human DNA and in DNA that has kept its CpGs."""

import numpy as np
import pytest

from mirscan import api
from mirscan.duplex.model import VERTEBRATE_MIRTRON_COST

MIR_62 = "GTGAGTTAGATCTCATATCCTTCCGCAAAATGGAAATGATATGTAATCTAGCTTACAG"
EXONS = "CAACAACAACAACAACAAAG", "AACAACAACAACAACAACAA"
BASES, PLACE = 120_000, 60_000


def scores_in(folder, letters):
    """The planted locus, and what `score` says of its sequence in that run."""
    folder.mkdir()
    gene = MIR_62.join(EXONS)
    (folder / "genome.fa").write_text(f">one\n{letters[:PLACE]}{gene}{letters[PLACE:BASES]}\n")
    (folder / "gene.fa").write_text(f">gene\n{gene}\n")
    settings = api.PredictSettings(clade="animal", top=100)
    loci = api.run([folder / "genome.fa"], settings, out=folder / "run").candidates.to_pylist()
    locus = next(row for row in loci if row["start"] < PLACE + 50 < row["end"])
    return locus, api.score(folder / "gene.fa", folder / "run")["score"][0].as_py()


def test_a_mirtron_leads_the_list_but_counts_for_less_in_a_vertebrate(human, tmp_path):
    random = "".join(np.random.default_rng(0).choice(list("ACGT"), BASES))
    plain, plain_score = scores_in(tmp_path / "plain", random)
    vertebrate, vertebrate_score = scores_in(tmp_path / "human", human)
    assert plain["rank"] == 1 and plain["score_mirtron"] > 2
    assert plain["sequence_3p"] == "UGAUAUGUAAUCUAGCUUACAG" and plain["mature_arm"] == "3p"
    assert plain_score > vertebrate_score + VERTEBRATE_MIRTRON_COST / 2
    for locus, alone in ((plain, plain_score), (vertebrate, vertebrate_score)):
        intrinsic = sum(locus[f"score_{part}"] for part in ("cut_site", "mirtron", "fold"))
        assert alone == pytest.approx(intrinsic, abs=0.7)
