from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pytest
from scipy.stats import chisquare

from mirscan.sequence.alphabet import decode, encode
from mirscan.sequence.shuffle import shuffles, shuffles_of_row


def shuffled(sequences, count, seed=0):
    return decode(shuffles(encode(sequences), count, seed)).to_pylist()


def test_dinucleotides_and_ends_are_kept():
    random = np.random.default_rng(0)
    sequences = ["".join(random.choice(list("AACGUUN"), size)) for size in range(120)]
    sequences += ["A" * 50, "AC" * 40 + "G", "G" + "U" * 30]
    results = shuffled(sequences, 5)
    for original, result in zip(np.repeat(sequences, 5), results, strict=True):
        assert Counter(pairwise(result)) == Counter(pairwise(original))
        assert (result[:1], result[-1:]) == (original[:1], original[-1:])


@pytest.mark.parametrize("sequence", ["ACAGACGGA", "AACAGCCAU", "GUGGNUNGU", "AAACACCCA"])
def test_every_possible_shuffle_is_equally_likely(sequence):
    edges = sorted(pairwise(sequence))
    orders = {
        sequence[0] + "".join(middle) + sequence[-1] for middle in permutations(sequence[1:-1])
    }
    possible = {order for order in orders if sorted(pairwise(order)) == edges}
    drawn = shuffled([sequence], 30_000)
    assert set(drawn) == possible
    assert chisquare(list(Counter(drawn).values())).pvalue > 0.001
    # Each shuffle starts from the edge lists that the last one left, which must not show.
    successive = Counter(zip(drawn[::2], drawn[1::2], strict=True))
    assert len(successive) == len(possible) ** 2
    assert chisquare(list(successive.values())).pvalue > 0.001


def test_shuffles_depend_only_on_the_sequence_and_the_seed():
    sequence, other = "GGAUCCGUAGCUAGCUAAGCUUGCAUGCCGAU", "ACGUACGUUGCA"
    alone = shuffled([sequence], 4)
    assert shuffled([other, sequence], 4)[4:] == alone
    assert decode(shuffles_of_row(encode([other, sequence]), 1, 4)).to_pylist() == alone
    assert shuffled([sequence], 4, seed=1) != alone
