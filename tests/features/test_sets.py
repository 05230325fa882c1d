import numpy as np
import pyarrow as pa
import pytest

from mirscan.errors import UsageError
from mirscan.features.batch import Batch
from mirscan.features.sets import check_input_size, compute_features, resolve_parameters

WIDTHS = {"fs1": 28, "fs2": 79, "mirank": 36, "ssf": 98, "kmer": 1024, "mismatch": 16}
WIDTHS |= {"subsequence": 16, "triplet": 32, "psedsspc": 515}
AWKWARD = ["", "A", "GC", "N" * 40, "A" * 70, "GGGGNNNNCCCC", "AU" * 35, "GGGAAACCC"]


def features(name, table):
    return compute_features(name, Batch(table), {"shuffles": 9} if name == "ssf" else {})


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    sequences = ["".join(random.choice(list("ACGU" * 8 + "N"), size)) for size in range(5, 150, 12)]
    return Batch.from_sequences(sequences + AWKWARD).table


@pytest.mark.parametrize("name", WIDTHS)
def test_every_value_is_a_finite_float32(name, table):
    result = features(name, table)
    assert result.shape == (len(table), WIDTHS[name])
    assert set(result.schema.types) == {pa.float32()}
    assert np.isfinite(np.column_stack(result.columns)).all()


@pytest.mark.parametrize("name", WIDTHS)
def test_a_row_does_not_depend_on_its_batch(name, table):
    pieces = [table[:0], table[:1], table[1:6], table[6:14], table[14:15], table[15:]]
    together = features(name, table)
    assert pa.concat_tables(features(name, piece) for piece in pieces) == together
    backwards = np.arange(len(table))[::-1]
    assert features(name, table.take(backwards)) == together.take(backwards)


def test_the_type_of_the_energy_column_does_not_matter(table):
    narrow = table.set_column(2, "mfe", table["mfe"].cast(pa.float32()))
    assert features("fs2", narrow) == features("fs2", table)


def test_parameters_are_typed_ordered_and_completed():
    resolved = resolve_parameters("psedsspc", {"weight": 1, "distance": "3"})
    assert repr(resolved) == "{'distance': 3, 'lags': 5, 'weight': 1.0}"


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("fs3", {}, "no feature set 'fs3'; choose from"),
        ("fs2", {"k": 2}, "no parameter 'k'; it takes none"),
        ("kmer", {"K": 2}, "no parameter 'K'; choose from k"),
        ("kmer", {"k": 7}, "a whole number from 1 to 6"),
        ("kmer", {"k": 2.5}, "a whole number"),
        ("kmer", {"k": ""}, "a whole number"),
        ("subsequence", {"decay": "nan"}, "a number from 0 to 1"),
        ("fs1", {"zd": "yes"}, "estimate or exact"),
    ],
)
def test_bad_names_and_parameters_are_refused(name, parameters, message):
    with pytest.raises(UsageError, match=message):
        resolve_parameters(name, parameters)


def test_exact_zd_is_refused_for_large_inputs():
    check_input_size("fs1", {}, np.full(10**6, 100))
    with pytest.raises(UsageError, match="use zd=estimate"):
        compute_features("fs1", Batch(pa.table({"sequence": ["ACGU" * 50] * 501})), {"zd": "exact"})


@pytest.mark.parametrize("structure", ["((...)", "(...))", ")....(", "(...)"])
def test_malformed_structures_are_refused(structure):
    batch = Batch(pa.table({"sequence": ["GGAACC"], "structure": [structure]}))
    with pytest.raises(ValueError, match="structure"):
        compute_features("triplet", batch)
