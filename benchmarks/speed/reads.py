"""What raw reads cost, against the worm's genome.

    reads.py DATA speed    one library, beside cutadapt, Bowtie and featureCounts
    reads.py DATA memory   fifty libraries

A generated library draws its common reads from the real worm libraries, and its rare ones from
all over the genome, so that it has a real library's share of distinct sequences. That share is
measured at 0.1 to 1 million reads, and would be lower at ten. Needs GNU time, and for
fifty libraries 25 GB in TMPDIR.
"""

import argparse
import gzip
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path

import dnaio
import numpy as np
from timing import MIRSCAN, measure
from xopen import xopen

from mirscan.sequence.alphabet import COMPLEMENT
from mirscan.sequence.fasta import read_pieces
from mirscan.sequence.packing import letters_of, pack

ADAPTER = "AGATCGGAAGAGCACACGTCT"
AFTER_INSERT = ADAPTER + "GAACTCCAGTCACATCACGATCTCGTATGCCGTCTTCTGCTTGAAAAAAAAAAGG"
RAW = {"cel_raw": ADAPTER[:10], "hsa_raw": "TGGAATTCTC", "mmu_raw": "TGGAATTCTC"}
KEPT = range(18, 29)
BLOCK = 250_000
COMMON_INSERTS, ERROR_RATE = 5_000, 0.001
LETTERS = np.frombuffer(b"NACGT", np.uint8)


def mirscan_command(data, work, libraries):
    """The search for conserved genes is kept in the run folder, so only the first call pays it."""
    reads = (word for library in libraries for word in ("--reads", library))
    genome = data / "genomes" / "cel.fa.gz"
    return *MIRSCAN, "annotate", genome, "-o", work / "run", "--threads", 1, *reads


def real_inserts(path):
    inserts, seed = Counter(), RAW.get(path.name.split(".")[0])
    with dnaio.open(path) as records:
        for record in records:
            if seed:
                inserts[record.sequence.partition(seed)[0]] += 1
            else:
                inserts[record.sequence] += int(record.name.rpartition("_x")[2])
    return inserts


def distinct_share(inserts):
    counts = [count for insert, count in inserts.items() if len(insert) in KEPT]
    return len(counts) / sum(counts)


class Sequencer:
    """Writes raw worm libraries with the real one's names, qualities and lengths."""

    def __init__(self, data, genome, cycles):
        self.cycles = cycles
        self.genome, raw = letters_of(genome), data / "reads" / "cel_raw.fq.gz"
        inserts = real_inserts(raw)
        self.lengths = np.array([min(len(insert), cycles) for insert in inserts.elements()])
        mirnas = real_inserts(data / "reads" / "cel_mirdeep2_tutorial.fa.xz")
        common = dict(inserts.most_common(COMMON_INSERTS))
        common |= {insert: count / 10 for insert, count in mirnas.items()}
        self.common = np.array([pack((insert + AFTER_INSERT)[:cycles]) for insert in common])
        self.weights = np.array(list(common.values())) / sum(common.values())
        self.common_kept = self.weights[[len(insert) in KEPT for insert in common]].sum()
        with dnaio.open(raw) as records:
            lines = [
                f"@{r.name:56.56}\n{'':{cycles}}\n+\n{r.qualities:#<{cycles}.{cycles}}\n"
                for r in records
            ]
        self.records = np.array([np.frombuffer(line.encode(), np.uint8) for line in lines])

    def write(self, path, reads, share, seed):
        random = np.random.default_rng(seed)
        odds = share / (1 - share) * self.common_kept / np.isin(self.lengths, KEPT).mean()
        with xopen(path, "wb", compresslevel=1, threads=0) as file:
            for done in range(0, reads, BLOCK):
                size = min(BLOCK, reads - done)
                codes = self.common[random.choice(len(self.common), size, p=self.weights)]
                rare = random.random(size) < odds / (1 + odds)
                codes[rare] = self._rare(random, rare.sum())
                errors = random.integers(codes.size, size=int(codes.size * ERROR_RATE * 4 / 3))
                codes.flat[errors] = random.integers(1, 5, len(errors))
                records = self.records[random.integers(len(self.records), size=size)]
                records[:, 58 : 58 + self.cycles] = LETTERS[codes]
                file.write(records.tobytes())
        return path

    def _rare(self, random, size):
        windows = np.lib.stride_tricks.sliding_window_view(self.genome, self.cycles)
        codes = windows[random.integers(len(windows), size=size)]
        codes[::2] = COMPLEMENT[codes[::2, ::-1]]
        lengths = random.choice(self.lengths, size)
        for length in np.unique(lengths):
            codes[lengths == length, length:] = pack(AFTER_INSERT)[: self.cycles - length]
        return codes


def peer_commands(data, work, library):
    """Bowtie has its quickest settings: no mismatches, and one place for each read."""
    with (
        (data / "known" / "cel.mirbase22.bed").open() as bed,
        (work / "genes.saf").open("w") as saf,
    ):
        for chrom, start, end, name, _, strand in map(str.split, bed):
            print(name, chrom, int(start) + 1, end, strand, sep="\t", file=saf)
    (work / "cel.fa").write_bytes(gzip.decompress((data / "genomes" / "cel.fa.gz").read_bytes()))
    index, trimmed, aligned = work / "index", work / "trimmed.fq", work / "aligned.sam"
    counting = "-F", "SAF", "-s", 1, "-a", work / "genes.saf", "-o", work / "counts.tsv"
    return [
        ("cutadapt", "-a", ADAPTER, "-m", KEPT[0], "-M", KEPT[-1], "-o", trimmed, library),
        ("bowtie-build", work / "cel.fa", index),
        ("bowtie", "-v", 0, "-k", 1, "-S", "-x", index, trimmed, aligned),
        ("featureCounts", *counting, aligned),
    ]


def speed(options, work, sequencer, shares):
    share = options.share or shares["cel_raw.fq.gz"]
    library = sequencer.write(work / "cel_raw.fq.gz", options.reads, share, 0)
    print(f"distinct share of the generated library\t{distinct_share(real_inserts(library)):.3f}")
    measure(*mirscan_command(options.data, work, [options.data / "reads" / "cel_raw.fq.gz"]))
    without = measure(*mirscan_command(options.data, work, [])).seconds
    seconds, _, gigabytes = measure(*mirscan_command(options.data, work, [library]))
    print(f"mirscan, added by the reads\t{seconds - without:.1f} CPU s\t{gigabytes:.2f} GB")
    chain = 0
    for command in peer_commands(options.data, work, library):
        cost, _, gigabytes = measure(*command)
        print(f"{command[0]}\t{cost:.1f} CPU s\t{gigabytes:.2f} GB")
        chain += cost
    print(f"the chain takes {chain / (seconds - without):.1f} times as long")


def memory(options, work, sequencer, shares):
    each = cycle([options.share] if options.share else shares.values())
    libraries = [
        sequencer.write(work / f"library{seed}.fq.gz", options.reads, next(each), seed)
        for seed in range(options.libraries)
    ]
    seconds, _, gigabytes = measure(*mirscan_command(options.data, work, libraries))
    print(f"mirscan, {len(libraries)} libraries\t{seconds:.1f} CPU s\t{gigabytes:.2f} GB")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("test", choices=["speed", "memory"])
    parser.add_argument("--reads", type=int, default=10_000_000)
    parser.add_argument("--cycles", type=int, default=76)
    parser.add_argument("--libraries", type=int, default=50)
    parser.add_argument(
        "--share", type=float, help="default: the worm's; for memory, each real one"
    )
    parser.add_argument("--work", type=Path, help="a folder that keeps the files")
    options = parser.parse_args()
    real = sorted((options.data / "reads").glob("*z"))
    shares = {path.name: distinct_share(real_inserts(path)) for path in real}
    print("distinct shares", *(f"{name} {share:.3f}" for name, share in shares.items()), sep="\t")
    pieces = read_pieces(options.data / "genomes" / "cel.fa.gz")
    genome = np.concatenate([pack("N" * bool(piece.header) + piece.letters) for piece in pieces])
    with tempfile.TemporaryDirectory() as folder:
        test = speed if options.test == "speed" else memory
        test(
            options,
            options.work or Path(folder),
            Sequencer(options.data, genome, options.cycles),
            shares,
        )


if __name__ == "__main__":
    main()
