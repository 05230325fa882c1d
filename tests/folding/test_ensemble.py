import numpy as np
import pytest
import RNA

from mirscan.errors import InputError
from mirscan.folding.energies import loop_energies
from mirscan.folding.partition.ensemble import ensembles
from mirscan.limits import LARGEST_WINDOW
from mirscan.sequence.alphabet import encode


def vienna(sequence, **details):
    """MFE, G, Q and D."""
    compound = RNA.fold_compound(sequence, RNA.md(**details))
    mfe = compound.mfe()[1]
    compound.exp_params_rescale(mfe)
    free_energy = compound.pf()[1]
    p = np.array(compound.bpp())
    p = p[p > 0]
    return mfe, free_energy, -(p * np.log2(p)).sum(), (p * (1 - p)).sum()


def random_sequences(lengths, letters="ACGU"):
    random = np.random.default_rng(1)
    return ["".join(random.choice(list(letters), length)) for length in lengths]


def assert_matches_vienna(sequences, energy_tolerance=0.01, tolerance=0.01, **details):
    # ViennaRNA rounds the energies of hairpin loops over 30 nt for the MFE, but not here.
    mfe, free_energy, entropy, diversity = np.array([vienna(s, **details) for s in sequences]).T
    ours = ensembles(encode(sequences), mfe, details.get("temperature", 37.0))
    assert ours.free_energy == pytest.approx(free_energy, abs=energy_tolerance)
    assert ours.entropy == pytest.approx(entropy, rel=tolerance, abs=1e-6)
    assert ours.diversity == pytest.approx(diversity, rel=tolerance, abs=1e-6)


def test_random_sequences():
    assert_matches_vienna(random_sequences([*range(1, 20), *range(20, 130, 5), 250]))


def test_sequences_with_n():
    assert_matches_vienna([*random_sequences(range(30, 110, 10), "ACGU" * 3 + "N"), "N" * 30])


def test_special_hairpins():
    assert_matches_vienna([f"GGAC{loop}GUCC" for loop in loop_energies(37.0).special_hairpins])


def test_interior_loops_of_every_kind_up_to_and_past_the_largest():
    gaps = [(a, b) for a in (0, 1, 2, 3, 15, 28, 29, 30, 31) for b in (0, 1, 2, 3, 15, 28, 29, 30)]
    assert_matches_vienna([f"GGGGGG{'A' * a}GCGCGCGAAAGCGCGC{'A' * b}CCCCCC" for a, b in gaps])


def test_extreme_stems_stay_finite():
    assert_matches_vienna(["G" * 198 + "AAAA" + "C" * 198, "GC" * 100 + "A" * 200, "AU" * 60])


@pytest.mark.parametrize("temperature", [10.0, 60.0])
def test_other_temperatures(temperature):
    # With smoothing on, ViennaRNA would also stop rounding its energies to 0.01 kcal/mol.
    sequences = random_sequences([40, 70, 100])
    assert_matches_vienna(sequences, 0.05, 0.03, temperature=temperature, pf_smooth=0)


def test_the_scale_does_not_change_the_results():
    codes = encode(random_sequences([90]) * 2)
    for first, second in ensembles(codes, np.array([0.0, -60.0])):
        assert first == pytest.approx(second, rel=1e-9)


def test_a_row_does_not_depend_on_its_batch():
    sequences = random_sequences([150, 8, 0, 60, 61, 140])
    together = np.array(ensembles(encode(sequences), np.full(6, -10.0)))
    for row, sequence in enumerate(sequences):
        alone = np.array(ensembles(encode([sequence]), np.array([-10.0])))
        assert np.array_equal(alone[:, 0], together[:, row])


def test_overflow_is_refused():
    with pytest.raises(InputError, match="overflows on a sequence of 404 nt"):
        ensembles(encode(["G" * 200 + "AAAA" + "C" * 200]), np.zeros(1))


def test_long_sequences_are_refused():
    with pytest.raises(InputError, match="takes at most"):
        ensembles(encode(["A" * (LARGEST_WINDOW + 1)]), np.zeros(1))
