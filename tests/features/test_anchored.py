import numpy as np
import pyarrow as pa
import pytest
import RNA

from mirscan.features import context
from mirscan.features.batch import Batch
from mirscan.features.sets import compute_features
from mirscan.sequence.alphabet import encode, reverse_complement


def describe(sequence, structure):
    table = pa.table({"sequence": [sequence], "structure": [structure], "mfe": [-1.0]})
    return compute_features("anchored", Batch(table)).to_pylist()[0]


SEQUENCE = "GGCAUGAGCUGGCGAAAGCUAGCACAGAUGCC"
STRUCTURE = "((((((.((((((....)))))).))..))))"


def test_a_stem_counted_by_hand():
    found = describe(SEQUENCE, STRUCTURE)
    names = "pairs", "gu", "gc", "mismatches", "bulges", "asymmetry", "gap", "helix"
    assert [found[f"band_0_44_{name}"] for name in names] == [12, 1, 8, 1, 1, 2, 2, 6]
    assert (found["tip_length"], found["forked"], found["band_44_60_pairs"]) == (4, 0, 0)


def test_band_energies_are_viennarnas(precursors):
    checked = 0
    for letters in list(precursors.values())[:60]:
        sequence = letters.replace("T", "U")
        structure, compound = RNA.fold(sequence)[0], RNA.fold_compound(sequence)
        found = describe(sequence, structure)
        if structure.rindex("(") < structure.index(")") and found["stem_height"] < 44:
            closing = [i + 1 for i, bracket in enumerate(structure) if bracket == "("][:-1]
            energy = sum(compound.eval_loop_pt(i, RNA.ptable(structure)) for i in closing)
            assert found["band_0_44_energy"] == energy // 50
            checked += 1
    assert checked > 15


def test_tails_change_no_band():
    bare, tailed = describe(SEQUENCE, STRUCTURE), describe(f"AAAA{SEQUENCE}A", f"....{STRUCTURE}.")
    assert {name for name in bare if bare[name] != tailed[name]} <= {"length", "energy_per_base"}


def surroundings(packed, start, end, minus=False, record=None):
    bounds = np.array([record or (0, len(packed))])
    loop = (start + end) // 2 - minus
    places = context.Places(*(np.array([value]) for value in (start, end, loop, minus)), bounds)
    return {name: values[0] for name, values in context.context(packed, places).items()}


def test_context_is_the_same_on_either_strand(human):
    letters = encode([human[:3000]]).values
    forward = surroundings(letters, 1400, 1500)
    assert forward == pytest.approx(
        surroundings(reverse_complement(letters), 1500, 1600, True), abs=2
    )
    assert forward["context_upstream_pyrimidines"] != 0


def test_context_stops_at_the_records_end():
    packed = encode(["G" * 500 + "N" + "A" * 300 + "N" + "C" * 500]).values
    assert surroundings(packed, 600, 700, record=(501, 801))["context_gc_far"] == 0


def test_a_whole_intron_is_recognised_on_its_own_strand(human):
    mirtron = "GTGAGTTAGATCTCATATCCTTCCGCAAAATGGAAATGATATGTAATCTAGCTTACAG"  # cel-mir-62
    start, end = 1000, 1000 + len(mirtron)
    letters = encode([human[:start] + mirtron + human[start:2000]]).values
    score = surroundings(letters, start, end)["context_intron"]
    assert score > 8
    assert surroundings(letters, start, end, True)["context_intron"] < score - 2
    mirrored = reverse_complement(letters), len(letters) - end, len(letters) - start, True
    assert surroundings(*mirrored)["context_intron"] == score
