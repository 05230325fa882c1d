import re
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest

from mirscan.errors import InputError
from mirscan.sequence.fasta import read_records
from mirscan.sequencing import libraries, placed, search, shelves


def naive_places(lab, read):
    """(start, minus, templated) of each longest match."""
    for size in range(len(read), max(18, len(read) - 3) - 1, -1):
        found = [
            (match.start(), bool(minus), size)
            for minus, letters in enumerate([read[:size], lab.reverse(read[:size])])
            for match in re.finditer(f"(?={letters})", lab.genome.letters.upper())
        ]
        if found:
            return found
    return []


def rows_of(lab, found):
    columns = found.start, found.minus, found.templated, found.tail, found.places, found.pooled
    return list(zip(*(column.tolist() for column in columns), lab.spell(found.read), strict=True))


@pytest.fixture
def small_batches(monkeypatch):
    for module, name, value in [
        (search, "PART", 97),
        (search, "CONTEXTS", 40),
        (search, "PLACES", 30),
        (placed, "BATCH", 1_500),
        (placed, "PIECE", 50),
        (placed, "MOST_PLACES", 4),
        (libraries, "BATCH", 100),
        (shelves, "SAMPLING", 7),
    ]:
        monkeypatch.setattr(module, name, value)


@pytest.mark.parametrize("seed", range(8))
def test_places_are_those_of_a_naive_search(lab, small_batches, seed):
    random = lab.random
    random.seed(seed)
    unit = lab.bases(40)
    units = [unit, lab.reverse(unit), unit.lower(), unit[:21], "A" * 25, "T" * 19, "CA" * 12, "N"]
    lab.use("".join(random.choice([*units, lab.bases(30), lab.bases(1)]) for _ in range(80)))
    pool = []
    for _ in range(300):
        at = random.choice([0, lab.genome.size - 20, *random.sample(range(lab.genome.size), 20)])
        read = lab.genome.letters[at : at + random.randint(17, 29)].upper().replace("N", "A")
        pool.append(random.choice([read, lab.reverse(read)]) + lab.bases(random.randrange(5)))
    samples = [random.choices(pool, k=400) for _ in range(3)]
    paths = [lab.fastq(sample, f"{number}.fq") for number, sample in enumerate(samples)]
    reads, pooled = lab.place(*paths, adapter="none"), sum(map(Counter, samples), Counter())
    places = {read: naive_places(lab, read) for read in pooled if 18 <= len(read) <= 28}
    expected = sorted(
        (start, minus, size, len(read) - size, len(found), pooled[read], read)
        for read, found in places.items()
        for start, minus, size in found
    )
    assert sorted(rows_of(lab, lab.everywhere(reads))) == expected

    starts = np.array(random.sample(range(-20, lab.genome.size), 30))
    spans = np.column_stack([starts, starts + random.choices(range(60), k=30)])
    inside = [row for row in expected if any(low <= row[0] < high for low, high in spans)]
    assert sorted(rows_of(lab, reads.starting_in(spans))) == inside

    stored = [row for piece in reads.pieces() for row in rows_of(lab, piece)]
    assert [row[0] for row in stored] == sorted(row[0] for row in stored)
    assert set(stored) <= set(expected)
    assert Counter(row[-1] for row in stored) == {
        read: len(found) if len(found) <= 4 else 1 for read, found in places.items() if found
    }
    for number, sample in enumerate(samples):
        counts = Counter(read for read in sample if places.get(read))
        assert lab.counted(reads, number) == counts
        assert reads.libraries[number].placed == counts.total()


def test_a_tandem_gene_is_stored_once_and_found_at_any_copy(lab):
    gene = lab.bases(150)
    lab.use(lab.bases(1_000) + gene * 600)
    reads = lab.place(lab.fastq([gene[10:32]] * 70 + [gene[10:31]] * 5))
    [stored] = reads.pieces()
    assert (stored.start.tolist(), stored.places.tolist()) == ([1_010] * 2, [600] * 2)
    found = reads.starting_in(np.array([[1_000, 1_300]]) + 150 * 400)
    assert found.start.tolist() == [61_010] * 2 + [61_160] * 2
    assert reads.counts(np.unique(found.read)).sum() == 75


def test_questions_about_nothing(lab):
    reads = lab.place(lab.fastq(lab.inserts()))
    found = reads.starting_in(np.zeros((0, 2), int))
    assert len(found.start) == 0
    assert reads.counts(found.read).shape == (0, 1)


def test_a_library_needs_one_placed_read(lab):
    foreign = [lab.bases(22) for _ in range(500)] * 2
    assert lab.place(lab.fastq([*foreign, lab.genome.letters[:22]])).libraries[0].placed == 1
    with pytest.raises(InputError, match=r"other.fq: none of its 1,000 reads.*species"):
        lab.place(lab.fastq(lab.inserts()), lab.fastq(foreign, "other.fq"))


@pytest.mark.skipif(not shutil.which("bowtie"), reason="Bowtie is absent")
def test_untailed_places_are_bowties(lab, reference_data):
    lab.use(next(read_records(reference_data / "genomes" / "ath.fa.gz")).letters[-2_000_000:])
    path = reference_data / "reads" / "ath_GSM118373.fa.xz"
    kept = [record.letters for record in read_records(path) if 18 <= len(record.letters) <= 28]
    genome, index = lab.write(f">piece\n{lab.genome.letters}\n"), lab.folder / "index"
    subprocess.run(["bowtie-build", "-q", genome, index], check=True, capture_output=True)
    command = "bowtie", "-v", "0", "-a", "-x", index, lab.fastq(kept)
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    fields = (line.split("\t") for line in lines)
    expected = sorted((int(row[3]), row[1] == "-", kept[int(row[0][1:])]) for row in fields)
    rows = rows_of(lab, lab.everywhere(lab.place(path)))
    assert len(expected) > 1_000
    assert sorted((row[0], row[1], row[-1]) for row in rows if row[3] == 0) == expected
