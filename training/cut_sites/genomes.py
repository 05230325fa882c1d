"""Real genomes, without their own known genes and with examples planted in them, scanned."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mirscan.homology.search import PrecursorSearcher
from mirscan.reference.known import Known
from mirscan.sequence.alphabet import N, Ragged, decode, encode
from mirscan.sequence.fasta import read_records
from mirscan.sequence.intervals import spans_of
from mirscan.settings import ScanSettings
from mirscan.stages.extract import extract
from mirscan.stages.plan import plan
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import Run
from training import mirbase

# Each genome's kingdom, and how many of its bases are used. No test genome is among them.
GENOMES = frozendict(
    hsa21=("animal", 30_000_000),
    hsa22=("animal", 22_000_000),
    bna=("plant", 20_000_000),
    aly=("plant", 10_000_000),
)
FILES = tuple(f"genomes/{name}.fa.gz" for name in GENOMES)
CLUSTER_GAP = 10_000
EXACT, CONSERVED_GENERA = 0.985, 5
ERASED_FLANK = 20


class Planted(NamedTuple):
    name: str
    kingdom: str
    run: Run
    genes: pa.Table  # the `family`, `start` and `end` of each planted precursor


def plant_genome(data, name, entries, folder):
    """`entries` have a `window`. Those that are neighbours in their own genome stay so."""
    kingdom, bases = GENOMES[name]
    random = np.random.default_rng(list(name.encode()))
    letters = np.concatenate(
        [encode([r.letters]).values for r in read_records(data / f"genomes/{name}.fa.gz")]
    )
    letters = letters[letters != N][-bases:]
    _erase_known(letters, Known.read(data / mirbase.HAIRPINS), kingdom, random)
    genes = _plant(letters, _one_of_each_family(entries, random))
    folder.mkdir(parents=True, exist_ok=True)
    text = decode(Ragged(letters, np.array([0, len(letters)])))[0].as_py()
    (folder / f"{name}.fa").write_text(f">{name}\n{text}\n")
    run = plan([folder / f"{name}.fa"], folder / name, ScanSettings())
    extract(run, Workers())
    return Planted(name, kingdom, run, genes)


def _erase_known(letters, known, kingdom, random):
    """Diverged copies of a young entry stay, since most are repeats to be learnt as such."""
    known = known.subset(known.column("clade") == kingdom)
    matches = PrecursorSearcher(known.codes, "builtin").search(
        Ragged(letters, np.array([0, len(letters)]))
    )
    conserved = known.genera[matches["precursor"].to_numpy()] >= CONSERVED_GENERA
    for start, end in spans_of(
        matches.filter(conserved | (matches["identity"].to_numpy() >= EXACT))
    ):
        random.shuffle(letters[max(0, start - ERASED_FLANK) : end + ERASED_FLANK])


def _one_of_each_family(entries, random):
    """Clusters that share no family with each other, so that only true paralogues are copies."""
    clusters = _clusters(entries.to_pylist())
    holders = defaultdict(list)
    for cluster in clusters:
        for entry in cluster:
            holders[entry["family"]].append(cluster)
    chosen, used = [], set()
    for family in random.permutation(sorted(holders)):
        cluster = holders[family][random.integers(len(holders[family]))]
        if used.isdisjoint(families := {entry["family"] for entry in cluster}):
            chosen.append(cluster)
            used |= families
    return chosen


def _clusters(entries):
    clusters = [[entry] for entry in entries if not entry["track"]]
    last = None
    for entry in sorted(
        (e for e in entries if e["track"]), key=lambda e: (e["track"], e["position"])
    ):
        if (
            last
            and last["track"] == entry["track"]
            and entry["position"] - last["position"] < CLUSTER_GAP
        ):
            clusters[-1].append(entry)
        else:
            clusters.append([entry])
        last = entry
    return clusters


def _plant(letters, clusters):
    """Evenly spaced, on the forward strand."""
    pieces = []
    for cluster in clusters:
        offsets = [0]
        for before, entry in pairwise(cluster):
            offsets.append(
                offsets[-1] + max(len(before["window"]), entry["position"] - before["position"])
            )
        pieces.append(list(zip(offsets, cluster, strict=True)))
    lengths = [piece[-1][0] + len(piece[-1][1]["window"]) for piece in pieces]
    gap, at, genes = (len(letters) - sum(lengths)) // (len(pieces) + 1), 0, []
    for piece, length in zip(pieces, lengths, strict=True):
        at += gap
        for offset, entry in piece:
            window, start = entry["window"], at + offset
            letters[start : start + len(window)] = encode([window]).values
            start += window.find(entry["precursor"])
            genes.append(
                {"family": entry["family"], "start": start, "end": start + len(entry["precursor"])}
            )
        at += length
    return pa.Table.from_pylist(genes)
