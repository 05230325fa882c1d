"""The families that weights for new genes must not see, and whatever resembles their members."""

from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.reference.families import telling_words
from mirscan.reference.names import describe_names
from mirscan.sequence.alphabet import encode
from mirscan.sequence.words import NO_WORD, row_of_letters

WORD = 18
COMPARED, MISMATCHES = 20, 3  # of two matures with one seed


@cache
def held_out_families():
    lines = Path(__file__).with_name("held_out_families.txt").read_text().splitlines()
    return frozenset(name for line in lines if not line.startswith("#") for name in line.split())


def may_be_learnt(entries):
    """For each entry, which has a `family`, a `precursor` and a list of `guides`.

    An entry is out if it shares a family, a long word or a near-identical mature with a member.
    """
    is_member = pc.is_in(entries["family"], pa.array(held_out_families())).to_numpy()
    codes = encode(entries["precursor"])
    words, rows = telling_words(codes, WORD), row_of_letters(codes)
    shared = np.isin(words, np.unique(words[is_member[rows]])) & (words != NO_WORD)
    related = np.bincount(rows, shared, len(entries)) > 0
    return ~(is_member | related | _has_like_mature(entries, entries.filter(is_member)))


def _has_like_mature(entries, members):
    by_seed = defaultdict(set)
    for mature in pc.list_flatten(members["guides"]).to_pylist():
        by_seed[mature[1:8]].add(mature[:COMPARED])
    return np.array(
        [
            any(
                sum(map(str.__ne__, mature, other, strict=False)) <= MISMATCHES
                for mature in matures
                for other in by_seed[mature[1:8]]
            )
            for matures in entries["guides"].to_pylist()
        ]
    )


def families_of(*records):
    """By their names. Each argument is a table of records."""
    return sorted({name for each in records for name in describe_names(each)["family"].to_pylist()})
