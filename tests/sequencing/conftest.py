import random
from collections import Counter

import numpy as np
import pytest

from mirscan.sequence.alphabet import Ragged, offsets_of
from mirscan.sequence.packing import pack
from mirscan.sequencing.placed import place_libraries
from mirscan.sequencing.words import LONGEST, WORD_BITS, lengths_of


class Genome:
    def __init__(self, letters):
        self.letters, self.size, self._bases = letters, len(letters), pack(letters)

    def packed(self, start, end):
        inside = self._bases[max(0, start) : max(0, end)]
        return np.pad(inside, (max(0, -start), end - max(0, start) - len(inside)))


class Lab:
    """Makes libraries from a random genome, and places them."""

    adapter = "TGGAATTCTCGGGTGCCAAGG"

    def __init__(self, folder):
        self.folder, self.random = folder, random.Random(1)
        self.use(self.bases(20_000))

    def use(self, letters):
        self.genome = Genome(letters)

    def bases(self, length):
        return "".join(self.random.choices("ACGT", k=length))

    def inserts(self, reads=3_000, genes=40):
        """A few genes hold most reads, and their 3' ends vary, as in a real library."""
        starts = self.random.sample(range(0, self.genome.size - 30, 40), genes)
        drawn = self.random.choices(starts, [1 / (1 + rank) for rank in range(genes)], k=reads)
        lengths = self.random.choices([20, 21, 22, 23, 24], [1, 2, 8, 2, 1], k=reads)
        return [self.genome.letters[at : at + n] for at, n in zip(drawn, lengths, strict=True)]

    def raw(self, inserts, adapter=adapter, cycles=50):
        rest = "AACTCCAGTCACATCACGATCTCGTATGCCGTCTTCTGCTTG" + "A" * 10 + "G" * cycles
        return [(insert + adapter + rest)[:cycles] for insert in inserts]

    def write(self, text, name="library.txt"):
        (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return self.folder / name

    def fastq(self, reads, name="library.fq"):
        records = (f"@r{n}\n{read}\n+\n{'I' * len(read)}\n" for n, read in enumerate(reads))
        return self.write("".join(records), name)

    def collapsed(self, reads, name="library.fa", header="seq_{0}_x{1}"):
        counts = enumerate(Counter(reads).most_common(), 1)
        return self.write(
            "".join(f">{header.format(i, n, r)}\n{r}\n" for i, (r, n) in counts), name
        )

    def place(self, *paths, adapter=None):
        return place_libraries(paths, self.genome, adapter)

    def everywhere(self, reads):
        return reads.starting_in(np.array([[0, self.genome.size]]))

    def counted(self, reads, library=0):
        """The count of each placed read, by its sequence."""
        words = np.unique(self.everywhere(reads).read)
        counts = reads.counts(words).toarray()[:, library].tolist()
        return +Counter(dict(zip(self.spell(words), counts, strict=True)))

    @staticmethod
    def spell(words):
        codes, offsets = unpack_words(words)
        text = np.frombuffer(b"NACGT", np.uint8)[codes].tobytes().decode()
        return [text[offsets[row] : offsets[row + 1]] for row in range(len(words))]

    @staticmethod
    def reverse(letters):
        return letters[::-1].translate(str.maketrans("ACGT", "TGCA"))


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def unpack_words(words):
    """The reads' letter codes, 5' to 3', tails included."""
    columns, lengths = np.arange(LONGEST), lengths_of(words)
    codes = (words[:, None] >> WORD_BITS - 2 * (columns + 1) & 3).astype(np.uint8) + 1
    return Ragged(codes[columns < lengths[:, None]], offsets_of(lengths))
