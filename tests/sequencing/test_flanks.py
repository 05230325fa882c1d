from collections import Counter

import pytest

from mirscan.errors import InputError
from mirscan.sequence.fasta import read_records
from mirscan.sequencing import files


def flanked(lab, inserts, before, after):
    return [lab.bases(before) + insert + lab.bases(after) for insert in inserts]


@pytest.mark.parametrize("flanks", [(4, 4), (0, 4), (2, 2), (1, 0), (12, 0), (0, 8)])
@pytest.mark.parametrize("genes", [1, 400])
def test_random_bases_are_cut(lab, flanks, genes):
    inserts = lab.inserts(genes=genes)
    trimmed = flanked(lab, inserts, *flanks)
    paths = lab.fastq(lab.raw(trimmed), "raw.fq"), lab.fastq(trimmed), lab.collapsed(trimmed)
    reads = lab.place(*paths)
    for number, library in enumerate(reads.libraries):
        assert library.random_bases == flanks
        assert lab.counted(reads, number) == Counter(inserts)
        assert library.lengths[22] == sum(len(insert) == 22 for insert in inserts)


def test_random_bases_are_found_in_a_sorted_file(lab, monkeypatch):
    monkeypatch.setattr(files, "BLOCK", 2_000)
    monkeypatch.setattr(files, "BATCH", 100)
    inserts = lab.inserts()
    path = lab.fastq(sorted(flanked(lab, inserts, 4, 4)))
    assert lab.counted(lab.place(path)) == Counter(inserts)


def test_a_umi_after_the_adapter_is_passed_over(lab):
    inserts = lab.inserts()
    linked = [insert + "AACTGTAGGCACCATCAAT" + lab.bases(12) for insert in inserts]
    reads = lab.place(lab.fastq(lab.raw(linked, "AGATCGGAAGAGCACACGTCT", 75)))
    assert "UMI" in reads.libraries[0].kit
    assert lab.counted(reads) == Counter(inserts)


@pytest.mark.parametrize("cycles", [50, 100])
def test_poly_a_libraries_are_refused(lab, cycles):
    tailed = ["GGG" + insert + "A" * lab.random.randint(15, 30) for insert in lab.inserts()]
    with pytest.raises(InputError, match="SMARTer"):
        lab.place(lab.fastq(lab.raw(tailed, "GATCGGAAGAGCACACGTCTG", cycles)))


@pytest.mark.parametrize(
    ("pattern", "cuts"),
    [("GGG{}", "-u 3"), ("{}TCACT", "-u -5"), ("NNNNNNNNCA{}", "-u 10"), ("NNNCGANNN{}", "-u 9")],
)
def test_fixed_bases_are_refused_with_the_cut(lab, pattern, cuts):
    fill = lambda: "".join(lab.bases(1) if c == "N" else c for c in pattern)  # noqa: E731
    with pytest.raises(InputError, match=f"UMI or a barcode.*'cutadapt {cuts}'"):
        lab.place(lab.fastq([fill().format(insert) for insert in lab.inserts()]))


def test_random_bases_are_refused_if_no_rna_repeats(lab):
    inserts = [lab.genome.letters[at : at + 20] for at in range(0, 19_000, 20)]
    with pytest.raises(InputError, match="'cutadapt -u 4 -u -4'"):
        lab.place(lab.fastq(flanked(lab, inserts, 4, 4)))


def test_tails_are_not_random_bases(lab):
    inserts = [insert + "T" * lab.random.randrange(4) for insert in lab.inserts()]
    assert lab.counted(lab.place(lab.fastq(inserts))) == Counter(inserts)


def test_real_libraries_on_a_small_piece_of_genome(lab, reference_data, precursors):
    lab.use("N".join(letters for name, letters in precursors.items() if "let-7a" in name))
    reads = lab.place(*sorted((reference_data / "reads").glob("[hm]*z")))
    assert {library.random_bases for library in reads.libraries} == {(0, 0)}


def test_real_reads_with_random_bases(lab, reference_data, precursors):
    lab.use("N".join(precursors.values()))
    records = read_records(reference_data / "reads" / "hsa_nLu_1.fa.xz")
    records = [record for record in records if "TGGAATTC" not in record.letters]
    counts = [int(record.name.rpartition("_x")[2]) for record in records]
    inserts = lab.random.choices([record.letters for record in records], counts, k=20_000)
    nextflex = lab.fastq(lab.raw(flanked(lab, inserts, 4, 4), cycles=75), "nextflex.fq")
    reads = lab.place(lab.fastq(inserts), nextflex)
    assert reads.libraries[1].random_bases == (4, 4)
    assert lab.counted(reads, 1) == lab.counted(reads, 0)
