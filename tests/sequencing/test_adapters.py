import shutil
import subprocess
from collections import Counter

import dnaio
import numpy as np
import pytest

from mirscan.errors import InputError, UsageError
from mirscan.sequence.alphabet import from_text
from mirscan.sequencing import adapters
from mirscan.sequencing.adapters import KITS, choose_adapter
from mirscan.sequencing.files import open_reads
from mirscan.sequencing.trimming import insert_lengths

TRUSEQ, NEBNEXT, QIASEQ = list(KITS)[:3]
RAW = {"hsa_raw": TRUSEQ, "mmu_raw": TRUSEQ, "cel_raw": NEBNEXT}
needs_cutadapt = pytest.mark.skipif(not shutil.which("cutadapt"), reason="cutadapt is absent")


def sequences_of(path):
    with dnaio.open(path) as records:
        return [record.sequence for record in records]


def differing_from_cutadapt(path, adapter, folder):
    trimmed = folder / "trimmed.fq"
    subprocess.run(["cutadapt", "--quiet", "-a", adapter, "-o", trimmed, path], check=True)
    lengths = insert_lengths(from_text(sequences_of(path)), adapter, adapters.PARTIAL)
    return np.mean(lengths != list(map(len, sequences_of(trimmed))))


@needs_cutadapt
@pytest.mark.parametrize("name", RAW)
def test_real_reads_are_cut_as_by_cutadapt(reference_data, tmp_path, name):
    path = reference_data / "reads" / f"{name}.fq.gz"
    assert differing_from_cutadapt(path, RAW[name], tmp_path) < 0.0005


@needs_cutadapt
@pytest.mark.parametrize("adapter", [TRUSEQ, TRUSEQ[:8], NEBNEXT + "GAACTCCAGTCAC"])
@pytest.mark.parametrize(
    ("sizes", "limit"), [([1], 0.01), ([0, 1, 1], 0.02)], ids=["plain", "gaps"]
)
def test_damaged_adapters_are_cut_as_by_cutadapt(lab, adapter, sizes, limit):
    """They differ in ties, and where a gap takes a partial adapter across a multiple of ten."""
    reads = []
    for _ in range(5_000):
        damaged = adapter
        for _ in range(lab.random.randrange(4)):
            at, (old, new) = lab.random.randrange(len(damaged)), lab.random.choices(sizes, k=2)
            damaged = damaged[:at] + lab.bases(new) + damaged[at + old :]
        reads += lab.raw([lab.bases(lab.random.randrange(52))], damaged)
    assert differing_from_cutadapt(lab.fastq(reads), adapter, lab.folder) < limit


@pytest.mark.parametrize("listed", [True, False])
def test_real_libraries(reference_data, monkeypatch, listed):
    if not listed:
        monkeypatch.setattr(adapters, "KITS", {"CCCCGGGGCCCCGGGG": ""})
    for path in (reference_data / "reads").glob("*z"):
        adapter = choose_adapter(path, next(open_reads(path)[1]), None)
        assert adapter.sequence == RAW.get(path.name.split(".")[0], ""), path


@pytest.mark.parametrize("cycles", [36, 50, 100])
@pytest.mark.parametrize("adapter", [*KITS, "CAGTTCGACGGATATCGCTAG"])
def test_the_adapter_is_found(lab, adapter, cycles):
    inserts = lab.inserts()
    reads = lab.place(lab.fastq(lab.raw(inserts, adapter, cycles)))
    assert reads.libraries[0].adapter[:12] == adapter[:12]
    assert lab.counted(reads) == Counter(inserts)


@pytest.mark.parametrize("adapter", [TRUSEQ, "CAGTTCGACGGATATCGCTAG", ""])
@pytest.mark.parametrize("length", [22, 33])
def test_one_abundant_rna_is_no_adapter(lab, adapter, length):
    rna = lab.genome.letters[:length]
    variants = [rna[:at] + base + rna[at + 1 :] for at in range(length) for base in "ACGT"]
    inserts = [rna] * 10_000 + variants + lab.inserts(100)
    library = lab.place(lab.fastq(lab.raw(inserts, adapter) if adapter else inserts)).libraries[0]
    assert library.adapter[:15] == adapter[:15]
    assert library.lengths[length] == sum(len(insert) == length for insert in inserts)


def test_an_unknown_linker_before_a_umi_and_a_known_adapter(lab):
    inserts = lab.inserts()
    linked = [insert + "CAGTTCGACGGATATC" + lab.bases(8) for insert in inserts]
    assert lab.counted(lab.place(lab.fastq(lab.raw(linked, NEBNEXT, 75)))) == Counter(inserts)


@pytest.mark.parametrize("given", [None, TRUSEQ])
@pytest.mark.parametrize("raw", [0, 1_500])
def test_trimmed_reads_keep_ends_that_look_like_the_adapter(lab, given, raw):
    lab.use(lab.bases(19) + "TGG" + lab.genome.letters)
    inserts = lab.inserts() + [lab.genome.letters[:22]] * 500
    path = lab.fastq(lab.raw(inserts[:raw]) + inserts[raw:])
    assert lab.counted(lab.place(path, adapter=given)) == Counter(inserts)


@pytest.mark.parametrize("adapter", ["TCGTATGCCGTCTTCTGCTTG", "CTGTAGGCACCATCAAT"])
def test_an_inserts_end_does_not_make_a_longer_adapter(lab, adapter):
    insert = lab.bases(19) + "ATA"
    lab.use(insert)
    assert lab.counted(lab.place(lab.fastq(lab.raw([insert] * 50, adapter)))) == {insert: 50}


def test_mir_22_is_not_qiaseq(lab):
    mir_22 = "AAGCTGCCAGTTGAAGAACTGT"
    lab.use(mir_22 + lab.genome.letters)
    inserts = lab.inserts() + [mir_22] * 3_000
    reads = lab.place(lab.fastq([lab.bases(10) + insert for insert in inserts]))
    assert lab.counted(reads) == Counter(inserts)


def test_ns_before_a_given_adapter_are_random_bases(lab):
    insert = lab.genome.letters[:22]
    paths = lab.fastq(lab.raw([insert + lab.bases(4)]), "raw.fq"), lab.fastq([insert])
    reads = lab.place(*paths, adapter="NNNN" + TRUSEQ)
    assert lab.counted(reads, 0) == lab.counted(reads, 1) == {insert: 1}


def test_a_given_adapter_overrides(lab):
    inserts = lab.inserts()
    path = lab.fastq(lab.raw(inserts))
    assert lab.place(path, adapter="uggaauucucgg").libraries[0].adapter == TRUSEQ[:12]
    for given in ("none", NEBNEXT):
        with pytest.raises(InputError, match=r"none of its 3,000 reads.*--adapter"):
            lab.place(path, adapter=given)
    with pytest.raises(UsageError, match="no adapter"):
        lab.place(path, adapter="truseq")


def test_second_reads_are_refused(lab):
    reads = lab.raw(map(lab.reverse, lab.inserts()), "GATCGTCGGACTGTAGAACTCTGAAC")
    with pytest.raises(InputError, match="second reads"):
        lab.place(lab.fastq(reads))
