import bz2
import gzip
import lzma
import os
import threading
from collections import Counter
from pathlib import Path

import pytest

from mirscan.errors import InputError, UsageError
from mirscan.sequencing import files
from mirscan.sequencing.libraries import library_names

SAVED = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "lower": bytes.lower,
    "rna": lambda data: data.replace(b"T", b"U"),
    "marked": lambda data: b"\xef\xbb\xbf" + data,
    "blank ends": lambda data: b"\n" + data + b"\n\n",
    "blank lines": lambda data: data.replace(b"\n@", b"\n\n@").replace(b"\n>", b"\n\n>"),
    "unended": bytes.rstrip,
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(files, "BLOCK", 5_000)
    monkeypatch.setattr(files, "BATCH", 500)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", ["fastq", "collapsed"])
def test_how_a_file_was_saved_changes_nothing(lab, form, saved):
    inserts = lab.inserts()
    clean = getattr(lab, form)(lab.raw(inserts)).read_bytes()
    assert lab.counted(lab.place(lab.write(SAVED[saved](clean)))) == Counter(inserts)


def test_raw_trimmed_and_collapsed_reads_agree(lab):
    inserts = [*lab.inserts(), "", "ACGT", lab.bases(35), ""]
    wrapped = "".join(f">r{n}\n{read[:9]}\n{read[9:]}\n" for n, read in enumerate(inserts))
    paths = (
        lab.fastq(lab.raw(inserts), "raw.fq"),
        lab.fastq(inserts),
        lab.collapsed(inserts, "c.fa"),
    )
    reads = lab.place(*paths, lab.write(wrapped))
    formats = [library.format for library in reads.libraries]
    assert formats == ["FASTQ", "FASTQ", "collapsed FASTA", "FASTA"]
    assert [library.trimmed for library in reads.libraries] == [3_004, 0, 0, 0]
    for number, library in enumerate(reads.libraries):
        assert lab.counted(reads, number) == Counter(inserts[:3_000])
        assert (library.reads, library.kept, library.placed) == (3_004, 3_000, 3_000)
        assert +Counter(dict(enumerate(library.lengths))) == Counter(map(len, inserts))


def test_qualities_may_look_like_headers(lab):
    inserts = lab.inserts()
    text = "".join(f"@r\n{r}\n+\n{'@+'[n % 2] * len(r)}\n" for n, r in enumerate(inserts))
    assert lab.counted(lab.place(lab.write(text))) == Counter(inserts)


def test_a_pipe_is_read(lab):
    inserts, pipe = lab.inserts(), lab.folder / "pipe"
    os.mkfifo(pipe)
    data = gzip.compress(lab.fastq(lab.raw(inserts)).read_bytes())
    threading.Thread(target=pipe.write_bytes, args=[data], daemon=True).start()
    assert lab.counted(lab.place(pipe)) == Counter(inserts)


@pytest.mark.parametrize(
    "header",
    "seq_{0}_x{1},seq_{0}_x{1} rnatype:mirna,seq_x{1},{0}-{1},lib_Cd{0}_{1},u{0};size={1};,"
    "{0}_count={1},{2}({1}),t{0:07} {1},t{0:07}\t{1},{0}#{1},{1},read{0}_{1},s{0}:{1}".split(","),
)
def test_collapsed_names(lab, header):
    inserts = lab.inserts()
    assert lab.counted(lab.place(lab.collapsed(inserts, header=header))) == Counter(inserts)


@pytest.mark.parametrize(
    "header",
    "{0},read_{0},1-{0},read_x{0},SRR1.{0} {0} length={1},r{0} {1},M1:7:{0}:{1} 1:N:0:2,r{0}/1,"
    "r{0}_2,seq_1_x300".split(","),
)
def test_other_numbers_in_names_are_not_counts(lab, header):
    inserts = lab.inserts()
    text = "".join(f">{header.format(n, len(r))}\n{r}\n" for n, r in enumerate(inserts, 1))
    assert lab.counted(lab.place(lab.write(text))) == Counter(inserts)


def test_collapsed_fastq(lab):
    read = lab.genome.letters[:22]
    reads = lab.place(lab.write(f"@seq_1_x5000000000\n{read}\n+\n{'I' * 22}\n"))
    assert lab.counted(reads) == {read: 5_000_000_000}
    assert lab.everywhere(reads).pooled.tolist() == [5_000_000_000]


def test_collapsed_reads_with_unknown_counts_are_refused(lab):
    reads = [lab.genome.letters[at : at + n] for at in range(11_000) for n in (21, 22)]
    with pytest.raises(InputError, match="no read occurs twice"):
        lab.place(lab.collapsed(reads, header="{1}times_{0}"))


@pytest.mark.parametrize("lost", [2, 30, 52, 54, 80, 106])
def test_truncated_fastq(lab, lost):
    whole = lab.fastq(lab.raw(lab.inserts())).read_bytes()
    for data in (whole[:-lost], gzip.compress(whole)[:-lost]):
        with pytest.raises(InputError, match=r"library.txt: [^\n]*truncated[^\n]*$"):
            lab.place(lab.write(data))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "empty"),
        ("<html>", "neither FASTQ nor FASTA"),
        ("@HD\tVN:1.0\n", "alignments"),
        (">1\nT0120123\n", "colour space"),
        (">1\nMEEPQSDPSV\n", "no base"),
        (">a_x5\nACGT\n>b\nACGT\n", "has no count"),
        (">chr1\n" + "ACGT" * 300_000, "short reads"),
        (">a\n", "none of its 1 reads"),
        (">a\n" + "N" * 22, "none of its 1 reads"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_are_named_with_the_cause(lab, text, cause):
    with pytest.raises(InputError, match=f"library.txt: .*{cause}"):
        lab.place(lab.write(text))


def test_library_names():
    paths = [Path(path) for path in ("a/liver.1.FQ.gz", "a/lung.fq", "b/lung.fq")]
    assert library_names(paths) == ["liver.1", "a/lung.fq", "b/lung.fq"]
    with pytest.raises(UsageError, match="twice"):
        library_names([Path("a.fq"), Path("b/../a.fq")])
