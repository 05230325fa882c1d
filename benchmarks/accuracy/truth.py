"""Known loci and curated genes, and matching calls to them."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from mirscan.evaluation import locus_of_calls
from mirscan.reference.names import describe_names
from mirscan.sequence.fasta import read_sequences
from mirscan.sequence.intervals import is_minus, leaders, same_places
from training.cut_sites.examples import CURATED


class Gene(NamedTuple):
    """One of MirGeneDB's. Spans count from the start of the window."""

    name: str
    family: str
    window: str
    precursor: tuple[int, int]
    arms: dict[str, tuple[int, int]]
    guides: set[str]


def curated_genes(data):
    records, genes = read_sequences(data / CURATED), []
    families = describe_names(records)["family"].to_pylist()
    for record, family in zip(records.to_pylist(), families, strict=True):
        marks = re.findall(r" (pre|[35]p)(\*?)=(\d+)-(\d+)", record["header"])
        spans = {key: (int(first) - 1, int(last)) for key, _, first, last in marks}
        guides = {key for key, star, *_ in marks if not star} - {"pre"}
        window = record["sequence"].replace("U", "T")
        genes.append(Gene(record["name"], family, window, spans.pop("pre"), spans, guides))
    # Further cuts of one hairpin, and its antisense gene, are not loci of their own.
    return [gene for gene in genes if not re.search(r"-(as|v[2-9])\b", gene.name)]


def read_bed(path):
    names = csv.ReadOptions(column_names=["chrom", "start", "end", "name", "score", "strand"])
    text = csv.ConvertOptions(column_types={"chrom": pa.string()})
    return csv.read_csv(path, names, csv.ParseOptions(delimiter="\t"), text)


def write_fasta(path, sequences):
    path.write_text("".join(f">{name}\n{letters}\n" for name, letters in sequences))
    return path


def one_per_place(genome, entries):
    """Paralogues and mirror images are listed at each other's loci."""
    return entries.take(np.unique(leaders(genome.spans(entries), np.arange(len(entries)))))


def loci_of(genome, calls, known):
    return locus_of_calls(genome.spans(calls), genome.spans(known))


def on_a_known_strand(genome, calls, entries):
    call, entry = same_places(genome.spans(calls), genome.spans(entries))
    return np.isin(np.arange(len(calls)), call[is_minus(calls)[call] == is_minus(entries)[entry]])


def five_prime_end(row, suffix=""):
    """Of a locus, or of its arm with a suffix such as `_5p`."""
    return row[f"start{suffix}" if row["strand"] == "+" else f"end{suffix}"]


def end_within(locus, offset):
    """The 5' end, as `five_prime_end` counts it, of what starts so far into a locus."""
    return five_prime_end(locus) + (offset if locus["strand"] == "+" else -offset)
