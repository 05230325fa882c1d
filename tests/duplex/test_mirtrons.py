"""The worm's mirtrons, whose families the model has not seen."""

import numpy as np
import pyarrow as pa
import pytest

from mirscan.duplex.mirtrons import LIKELY, NO_INTRON
from mirscan.duplex.model import shipped_model, within
from mirscan.duplex.sites import Duplexes
from mirscan.hairpins.embed import FLANK, embed
from mirscan.ranking.sites import terms
from mirscan.ranking.sites.shortlist import likely_mirtrons
from mirscan.sequence.alphabet import N
from mirscan.settings import ScanSettings

# miRBase's precursors, which are whole introns, and their matures.
MIRTRONS = {
    "GUGAGUUAGAUCUCAUAUCCUUCCGCAAAAUGGAAAUGAUAUGUAAUCUAGCUUACAG": "UGAUAUGUAAUCUAGCUUACAG",
    "GUAAGUUCAUGAUUUCUCCCAUAUAUUUUUCAUGAGAGAGAUCAUUGGACUUACAG": "AGAGAGAUCAUUGGACUUACAG",
    "GUAAGUUCAGAGUUGAAUUAUCUUGAUCAUAUUUGAUAAUACAACUUCUGGGCUUCCAG": "UAAUACAACUUCUGGGCUUCCAG",
}
LET_7 = "UCCGGUGAGGUAGUAGGUUGUAUAGUUUGGAAUAUUACCACCGGUGAACUAUGCAAUUUUCUACCUUACCGGA"


def folded(sequence):
    hairpins = embed(pa.array([f"AAAG{sequence}AAAA"]), np.full(FLANK, N, np.uint8), ScanSettings())
    return hairpins, Duplexes(hairpins)


def odds(sequence):
    return shipped_model("animal").screened(folded(sequence)[1])["mirtron"][0]


@pytest.mark.parametrize("intron", MIRTRONS)
def test_a_mirtron_needs_both_splice_sites(intron):
    assert odds(intron) > LIKELY + 2
    assert odds(f"GC{intron[2:]}") == odds(f"{intron[:-2]}AA") == NO_INTRON


@pytest.mark.parametrize(("intron", "mature"), MIRTRONS.items())
def test_a_mirtrons_arms_end_at_its_splice_sites(intron, mature):
    hairpins, duplexes = folded(intron)
    spans, guides = shipped_model("animal").careful_arms(duplexes, 37)
    arms = [f"AAAG{intron}"[slice(*span)] for span in spans[0] + hairpins["start"][0].as_py()]
    assert intron.startswith(arms[0]) and arms[guides[0]] == mature


def test_an_ordinary_precursor_is_no_mirtron_and_plants_have_no_model_of_them():
    assert odds(LET_7) < LIKELY
    assert list(shipped_model("plant").screened(folded(LET_7)[1])) == ["score"]


def test_the_odds_of_cutting_and_of_splicing_add():
    weights = within(shipped_model("animal").weights, "weights")
    measures = {"cut_site": np.array([-9.0, 0, 5]), "mirtron": np.array([-2, -4, NO_INTRON])}
    parts = terms.weigh(measures, weights)
    expected = np.exp(parts["cut_site"]) + np.exp(measures["mirtron"])
    assert np.exp(parts["cut_site"] + parts["mirtron"]) == pytest.approx(expected)


def test_a_cluster_vouches_for_cutting_alone():
    weights = within(shipped_model("animal").weights, "weights")
    measures = {"cut_site": np.array([-15.0, 0]), "mirtron": np.array([0, NO_INTRON])}
    alone, clustered = (
        sum(terms.weigh(measures | {"cluster": np.full(2, odds)}, weights).values())
        for odds in (0, 3)
    )
    assert clustered[0] == pytest.approx(alone[0], abs=0.01)
    assert clustered[1] > alone[1] + 1


def test_only_the_likeliest_mirtrons_outside_repeats_pass_the_screen():
    screened = pa.table({"mirtron": [-3.0, -1, -9, -4, -2], "repeat_cost": [0.0, 0, 0, 4, 0]})
    assert likely_mirtrons(screened, 2).tolist() == [1, 4]
    assert likely_mirtrons(screened, 5).tolist() == [0, 1, 4]
