"""Known precursors with their arms, as hairpins that a scan would cut, each with its true site."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import blocks, first_of_each, with_columns
from mirscan.duplex.sites import OVERHANG, Duplexes
from mirscan.hairpins.embed import MARGIN, embedded_hairpins
from mirscan.reference.names import describe_names
from mirscan.reference.taxonomy import lineages
from mirscan.sequence.fasta import read_sequences
from mirscan.settings import ScanSettings
from training import mirbase
from training.held_out import may_be_learnt

CURATED, ARABIDOPSIS = "flanked/mirgenedb.fa.gz", "flanked/ath_mirbase.fa.gz"
ABSENT = -1000  # an arm that is not annotated
KEPT_FLANK, LONGEST = 60, 520
LEAST_PAIRED, MOST_MISFIT = 11, 7  # of an arm, and of an overhang
ONE_ARM = 99  # the misfit of an entry that has no second arm to fit


def read_entries(data):
    """Those that may be learnt from.

    `sequence` has any flanks, and `start_5p` to `end_3p` count from its first base. `guide_5p` and
    `guide_3p` say which arms may be the guide.
    """
    entries = pa.Table.from_pylist([*_curated(data), *_of_mirbase(data)])
    names = describe_names(entries)
    clades = pc.if_else(entries["curated"], "animal", names["clade"])
    entries = with_columns(entries, {"family": names["family"], "clade": clades})
    genera = pc.if_else(entries["curated"], names["species"], names["genus"]).to_pylist()
    holders = Counter(
        family for family, _ in set(zip(names["family"].to_pylist(), genera, strict=True))
    )
    entries = entries.append_column("genera", [[holders[x] for x in names["family"].to_pylist()]])
    return entries.filter(may_be_learnt(entries) & entries["usable"].to_numpy())


def _curated(data):
    for record in read_sequences(data / CURATED).to_pylist():
        found = re.findall(r" (pre|[35]p)(\*?)=(\d+)-(\d+)", record["header"])
        spans = {key: (int(first) - 1, int(last)) for key, _, first, last in found}
        guides = {key for key, star, *_ in found if not star}
        locus = re.search(r" locus=(\S+):(\d+)-(\d+):([+-])", record["header"])
        genus = re.search(r" species=([A-Za-z]+)", record["header"])[1]
        yield _entry(record, record["sequence"], spans, guides) | {
            "mammal": "Mammalia" in lineages()[genus],
            "curated": True,
            # Further cuts of one hairpin, and its antisense gene, would count it twice.
            "usable": not re.search(r"-(as|v[2-9])\b", record["name"]),
            "track": locus and f"{record['name'][:3]} {locus[1]} {locus[4]}",
            "position": locus and int(f"{locus[4]}{locus[2]}"),
            "window": record["sequence"],
        }


def _of_mirbase(data):
    windows = {r["name"]: r["sequence"] for r in read_sequences(data / ARABIDOPSIS).to_pylist()}
    matures = defaultdict(list)
    for row in mirbase.read_matures(data).to_pylist():
        matures[row["hairpin"]].append((row["start"] - 1, row["end"], int(row["mature_acc"][5:])))
    for record in read_sequences(data / mirbase.HAIRPINS).to_pylist():
        hairpin, window = record["sequence"], windows.get(record["name"], "")
        at = window.find(hairpin)
        shift = min(at, KEPT_FLANK) if at >= 0 else 0
        letters = window[at - shift : at + len(hairpin) + KEPT_FLANK] if at >= 0 else hairpin
        arms = sorted(matures[record["name"]])
        sides = ["5p", "3p"] if len(arms) > 1 else [_side(*arm[:2], len(hairpin)) for arm in arms]
        spans = {
            side: (arm[0] + shift, arm[1] + shift) for side, arm in zip(sides, arms, strict=False)
        }
        # The arm that miRBase numbered long before the other is the one that was found first.
        first = min((arm[2] for arm in arms), default=0)
        guides = {side for side, arm in zip(sides, arms, strict=False) if arm[2] < first + 3}
        yield _entry(record, letters, spans | {"pre": (shift, shift + len(hairpin))}, guides) | {
            "mammal": False,
            "curated": False,
            "usable": 1 <= len(arms) <= 2 and len(letters) <= LONGEST,
            "window": window if at >= 0 else None,
        }


def _side(start, end, length):
    return "5p" if start + end < length else "3p"


def _entry(record, letters, spans, guides):
    entry = {"name": record["name"], "header": record["header"], "sequence": letters}
    entry["precursor"] = letters[slice(*spans["pre"])]
    entry["guides"] = [letters[slice(*spans[arm])] for arm in sorted(guides - {"pre"})]
    for arm in ("5p", "3p"):
        entry[f"start_{arm}"], entry[f"end_{arm}"] = spans.get(arm, (ABSENT, ABSENT))
        entry[f"guide_{arm}"] = arm in guides
    return entry


@dataclass
class Examples:
    """Row for row. `starts` are the annotated arms', as indices into the tokens, or ABSENT."""

    entries: pa.Table
    hairpins: pa.Table
    duplexes: Duplexes
    starts: np.ndarray
    site: np.ndarray  # where the 5p arm starts, or would
    misfit: np.ndarray  # how far both overhangs are from two bases
    flank: np.ndarray  # the true bases below the site, on the shorter side

    def __getitem__(self, name):
        return self.entries[name].to_numpy()

    def weights(self, chosen, power):
        """A large family counts for more than a small one, but far from in proportion."""
        families = np.unique(self["family"], return_inverse=True)[1]
        weights = chosen * np.bincount(families, chosen > 0)[families].clip(1) ** -power
        return weights / max(weights.sum(), 1e-9)


def cut_examples(entries, pool):
    """The hairpin of each entry in which its arms pair best, if they pair as arms should."""
    hairpins = all_hairpins(entries["sequence"], pool)
    source = hairpins["source"].to_numpy()
    paired = _place_arms(entries.take(source), hairpins)[1]
    best = first_of_each(source, -paired)
    best = best[paired[best] >= LEAST_PAIRED]
    return _place_arms(entries.take(source[best]), hairpins.take(best))[0]


def all_hairpins(sequences, pool):
    found = []
    for block in blocks(len(sequences)):
        hairpins = embedded_hairpins(sequences[block], pool, ScanSettings())
        found.append(with_columns(hairpins, {"source": pc.add(hairpins["source"], block.start)}))
    return pa.concat_tables(found)


def _place_arms(entries, hairpins):
    """Examples, and the paired bases of each one's worse arm; 0 if the arms do not fit."""
    duplexes = Duplexes(hairpins)
    origins = duplexes.origins - hairpins["start"].to_numpy()
    starts, ends = (
        np.column_stack([entries[f"{x}_5p"], entries[f"{x}_3p"]]) for x in ("start", "end")
    )
    given = starts != ABSENT
    starts, ends = starts + origins[:, None], ends + origins[:, None]
    loops = duplexes.origins + (duplexes.stems.tip_start + duplexes.stems.tip_end) // 2
    fits = ((starts + ends > 2 * loops[:, None]) == [False, True]) & (
        (starts >= duplexes.offsets[:-1, None] + MARGIN - 6)
        & (ends <= duplexes.offsets[1:, None] - MARGIN + 8)
    )
    facing = duplexes.opposite.take(starts, mode="clip")
    misfits = abs(ends[:, ::-1] - 1 - facing - OVERHANG)
    both = given.all(axis=1)
    from_3p = duplexes.opposite.take(ends[:, 1] - 1 - OVERHANG, mode="clip")
    site = np.where(given[:, 0], starts[:, 0], from_3p)
    lengths = pc.binary_length(entries["sequence"]).to_numpy()
    flank = np.minimum(site - origins, origins + lengths - 1 - duplexes.opposite[site])
    paired = np.where(given, duplexes.paired(starts, 21) * fits, 21).min(axis=1)
    paired *= ~both | (misfits.max(axis=1) <= MOST_MISFIT)
    misfit = np.where(both, misfits.sum(axis=1), ONE_ARM)
    return Examples(
        entries, hairpins, duplexes, np.where(given, starts, ABSENT), site, misfit, flank
    ), paired
