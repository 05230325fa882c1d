"""What real libraries confirm, and how they are counted.

    reads.py DATA human        MirGeneDB's human genes, planted in chr20, with only worm positives
    reads.py DATA arabidopsis  chr1, with miRBase less Arabidopsis as positives
    reads.py DATA decoys       tRNAs, rRNAs, snRNAs and snoRNAs
    reads.py DATA counts       beside cutadapt, Bowtie and featureCounts

A locus is expressed if 20 reads start with the first 18 bases of one of its matures.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import dnaio
import pandas as pd

from mirscan import api
from mirscan.sequence.fasta import read_records

EXPRESSED, HEAD = 20, 18
BACKGROUND = 20_000_000
HELD_OUT = "hsa_mLu_3", "hsa_nLu_2", "hsa_nLu_3", "ath_GSM118374", "ath_GSM366870"
ADAPTER = "TGGAATTCTCGGGTGCCAAGG"


def records(path, wanted=""):
    found = (record for record in read_records(path) if re.match(wanted, record.name))
    return {record.header: record.letters.upper().replace("U", "T") for record in found}


def write_fasta(path, entries):
    path.write_text("".join(f">{header}\n{letters}\n" for header, letters in entries.items()))
    return path


def positives(data, work, wanted):
    return write_fasta(work / "positives.fa", records(data / "mirbase/hairpin.fa.gz", wanted))


def libraries(data, pattern):
    """All of them, and those that the weights have not seen."""
    paths = sorted((data / "reads").glob(pattern))
    return {"all": paths, "held out": [p for p in paths if p.name.startswith(HELD_OUT)]}


def heads(paths):
    counts = Counter()
    for path in paths:
        for header, letters in records(path).items():
            counts[letters[:HEAD]] += int(header.rpartition("_x")[2])
    return counts


def bed(data, name):
    columns = ["chrom", "start", "end", "name", "score", "strand"]
    return pd.read_csv(data / "known" / f"{name}.bed", sep="\t", names=columns)


def at(loci, start, end, strand=None):
    there = loci[(loci.start < (start + end) // 2) & (loci.end > (start + end) // 2)]
    return there[there.strand == strand] if strand else there


def planted(data, work, windows):
    """Evenly spaced in the end of chr20, whose own genes are erased. Returns their starts too."""
    (chromosome,) = records(data / "genomes/hsa20.fa.gz").values()
    letters = bytearray(chromosome.encode())
    for gene in bed(data, "hsa20.mirbase22").itertuples():
        letters[gene.start : gene.end] = b"N" * (gene.end - gene.start)
    letters, step = letters[-BACKGROUND:], (BACKGROUND - 100_000) // len(windows)
    order = random.Random(0).sample(sorted(windows), len(windows))
    starts = {header: slot * step + step // 2 for slot, header in enumerate(order)}
    for header, start in starts.items():
        letters[start : start + len(windows[header])] = windows[header].encode()
    return write_fasta(work / "genome.fa", {"planted": letters.decode()}), starts


def human_genes(data):
    windows = records(data / "flanked/mirgenedb.fa.gz", "Hsa-")
    return {h: letters for h, letters in windows.items() if not re.search(r"-(as|v[2-9])\b", h)}


def human(data, work):
    windows, worm = human_genes(data), positives(data, work, "cel-")
    genome, starts = planted(data, work, windows)
    for name, paths in libraries(data, "hsa_[mn]*").items():
        settings = api.PredictSettings(worm, reads=tuple(paths))
        loci = api.run(genome, settings, api.ScanSettings(rule="fast"), work / "run").candidates
        loci, counts, exact, planted_ids = loci.to_pandas(), heads(paths), [], set()
        for header, origin in starts.items():
            start, end = (origin + int(x) for x in re.search(r"pre=(\d+)-(\d+)", header).groups())
            matures = [int(first) - 1 for first in re.findall(r" [35]p=(\d+)", header)]
            planted_ids.update(at(loci, start, end).id)
            if any(counts[windows[header][first:][:HEAD]] >= EXPRESSED for first in matures):
                found = at(loci, start, end, "+").to_dict("records")
                firsts = [row[f"start_{row['mature_arm']}"] - origin for row in found]
                exact.append(firsts[0] in matures if firsts else None)
        listed = [each for each in exact if each is not None]
        others = loci[~loci.id.isin(planted_ids) & (loci.reads_5p + loci.reads_3p >= 10)]
        print(
            f"{name}: {len(listed)} of {len(exact)} expressed genes listed, {sum(listed)} with "
            f"the exact 5' end; {len(others)} other listed loci have 10 reads"
        )


def arabidopsis(data, work):
    known, others = bed(data, "ath.mirbase22"), positives(data, work, "(?!ath-|aly-)")
    hairpins = {h.split()[0]: s for h, s in records(data / "mirbase/hairpin.fa.gz", "ath-").items()}
    matures = records(data / "mirbase/mature.fa.gz", "ath-").values()
    for name, paths in libraries(data, "ath_*").items():
        settings = api.PredictSettings(others, reads=tuple(paths))
        loci = api.run(data / "genomes/ath.fa.gz", settings, out=work / "ath").candidates
        loci, counts, listed, known_ids = loci.to_pandas(), heads(paths), {}, set()
        deep = [mature for mature in matures if counts[mature[:HEAD]] >= EXPRESSED]
        for gene in known.itertuples():
            known_ids.update(at(loci, gene.start, gene.end).id)
            if any(mature in hairpins[gene.name] for mature in deep):
                listed[gene.name] = len(at(loci, gene.start, gene.end, gene.strand)) > 0
        new = loci[~loci.id.isin(known_ids) & (loci.reads_5p + loci.reads_3p >= 10)]
        print(
            f"{name}: {sum(listed.values())} of {len(listed)} expressed genes listed; "
            f"{len(new)} listed loci with 10 reads are not in miRBase; "
            f"MIR163 listed: {listed.get('ath-MIR163')}; missed:",
            *(gene for gene, found in listed.items() if not found),
        )


def decoys(data, work):
    for clade, pattern, trnas, others in (
        ("animal", "hsa_[mn]*", "Homo", "dre"),
        ("plant", "ath_*", "Arabidopsis", "ath"),
    ):
        rnas = records(data / "decoys/trna.fa.gz", trnas)
        rnas |= records(data / f"decoys/ncrna_{others}.fa.gz")
        distinct = {letters: header for header, letters in rnas.items() if len(letters) < 4_000}
        genome, starts = planted(data, work, {h: letters for letters, h in distinct.items()})
        for name, paths in libraries(data, pattern).items():
            settings = api.PredictSettings(clade=clade, reads=tuple(paths))
            loci = api.annotate(genome, settings, work / clade).candidates.to_pandas()
            confirmed, counts, deep, passed = loci[loci.confirmed], heads(paths), 0, []
            for header, start in starts.items():
                words = (rnas[header][i:][:HEAD] for i in range(len(rnas[header])))
                deep += any(counts[word] >= EXPRESSED for word in words)
                end = start + len(rnas[header])
                if ((confirmed.start < end) & (confirmed.end > start)).any():
                    passed.append(header)
            print(f"{clade}, {name}: {len(passed)} confirmed; {deep} have 20 reads", *passed)


def counts(data, work):
    genome, _ = planted(data, work, human_genes(data))
    raw, trimmed = data / "reads/hsa_raw.fq.gz", work / "trimmed.fq"
    shell("cutadapt", "-a", ADAPTER, "-m", 18, "-M", 28, "-o", trimmed, raw)
    with dnaio.open(trimmed) as reads:
        tally = Counter(read.sequence for read in reads).most_common()
    named = {f"seq_{number}_x{count}": letters for number, (letters, count) in enumerate(tally)}
    tables = []
    for path in (raw, trimmed, write_fasta(work / "collapsed.fa", named)):
        found = api.annotate(genome, api.PredictSettings(reads=(path,)), work / "run")
        tables.append(found.counts.to_pandas().set_index("id").iloc[:, 0])
    print("raw, trimmed and collapsed give one table:", all(map(tables[0].equals, tables)))

    (letters,) = records(genome).values()
    letters += "N" + letters[::-1].translate(str.maketrans("ACGT", "TGCA"))
    arms = records(work / "run/candidates.mature.fa")
    single = [header.split()[0] for header, arm in arms.items() if letters.count(arm[:HEAD]) == 1]
    shell("bowtie-build", genome, work / "index")
    for mismatches in (0, 1):
        options = "-v", mismatches, "-m", 1, "--best", "--strata", "-S"
        shell("bowtie", *options, "-x", work / "index", trimmed, work / "aligned.sam")
        options = "-t", "miRNA", "-g", "ID", "-s", 1, "-a", work / "run/candidates.gff3"
        shell("featureCounts", *options, "-o", work / "theirs.tsv", work / "aligned.sam")
        theirs = pd.read_csv(work / "theirs.tsv", sep="\t", comment="#", index_col=0).iloc[:, -1]
        both = pd.concat([tables[0], theirs], axis=1).loc[single]
        for name, some in (("all", both), ("with a read", both[both.sum(axis=1) > 0])):
            print(
                f"bowtie -v {mismatches}, {len(some)} single-copy arms ({name}): "
                f"Spearman {some.corr('spearman').iloc[0, 1]:.4f}"
            )


def shell(*command):
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def main():
    tests = {test.__name__: test for test in (human, arabidopsis, decoys, counts)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("test", choices=tests)
    parser.add_argument("--work", type=Path, help="a folder that keeps the scan for a second time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tests[options.test](options.data, options.work or Path(folder))


if __name__ == "__main__":
    main()
