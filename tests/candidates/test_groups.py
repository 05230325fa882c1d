import numpy as np
from Bio.Seq import reverse_complement

from mirscan.candidates.groups import clusters, copy_groups, most_holders
from mirscan.sequence.alphabet import encode


def test_copies_share_a_group_but_a_repeat_beside_a_precursor_does_not_join_it(precursors):
    real, repeat = precursors["hsa-mir-21"], precursors["hsa-mir-1268a"]
    loci = [
        (0, real),
        (40, real[40:] + repeat),  # overlaps the first in the genome
        (1000, repeat),
        (2000, reverse_complement(real)),
        (3000, real[:30] + repeat),
        (4000, repeat),
    ]
    spans = np.array([(start, start + len(letters)) for start, letters in loci])
    assert copy_groups(encode(letters for _, letters in loci), spans).tolist() == [0, 1, 1, 0, 0, 1]


def test_diverged_copies_are_counted_across_their_groups(precursors):
    generator, letters = np.random.default_rng(0), np.array(list(precursors["hsa-mir-548d-1"]))
    drawn = generator.choice(list("ACGT"), (500, len(letters)))
    copies = np.where(generator.random(drawn.shape) < 0.15, drawn, letters)
    sequences = encode([precursors["hsa-mir-21"], *map("".join, copies)])
    groups = copy_groups(sequences, np.arange(501)[:, None] * 1000 + [0, 100])
    holders = most_holders(sequences)
    assert holders[0] == 1
    assert (holders >= 12).mean() > (np.bincount(groups)[groups] >= 12).mean() + 0.2


def test_clusters_keep_to_one_strand_and_skip_unlisted_loci():
    starts = np.array([5000, 0, 300, 40_000, 20_000, 12_000])
    members = np.array([1, 1, 1, 1, 1, 0], bool)
    found = clusters(np.column_stack([starts, starts + 80]), np.array([0, 0, 1, 0, 0, 0]), members)
    assert found.tolist() == [0, 0, -1, -1, -1, -1]
