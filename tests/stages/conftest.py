"""A small genome with real human precursors planted in it, scanned once for all tests here."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from mirscan import api
from mirscan.cli.main import run

SPACING = 2500
UNTOLD = ["hsa-mir-21", "hsa-mir-22", "hsa-mir-122", "hsa-mir-143", "hsa-mir-145", "hsa-mir-223"]
MASKED, COPIED, CLUSTERED, DIVERGED = "hsa-mir-375", "hsa-mir-451a", "hsa-mir-183", "hsa-mir-155"


def mirror(letters):
    return letters[::-1].translate(str.maketrans("ACGT", "TGCA"))


@dataclass
class Planted:
    folder: Path
    places: dict  # name: (chrom, start, end, strand)
    records: dict
    positives: dict

    def fasta(self, name, sequences):
        path = self.folder / name
        path.write_text("".join(f">{key}\n{letters}\n" for key, letters in sequences.items()))
        return path

    def predict(self, name, **settings):
        settings = {"positives": self.folder / "positives.fa"} | settings
        return api.predict(api.PredictSettings(**settings), self.folder / "run", self.folder / name)

    def command(self, *arguments):
        return run([*map(str, arguments), "-o", str(self.folder / "run")])

    def at(self, name, prediction):
        """The candidates that cover the middle of a planted precursor."""
        chrom, start, end, _ = self.places[name]
        rows = prediction.candidates.to_pylist()
        return [
            r for r in rows if r["chrom"] == chrom and r["start"] < (start + end) // 2 < r["end"]
        ]


@pytest.fixture(scope="session")
def planted(tmp_path_factory, human, precursors):
    classic = [name for name in precursors if re.fullmatch(r"hsa-mir-[12]\d\d?[a]?(-1)?", name)]
    told = [name for name in sorted(classic) if name not in [*UNTOLD, CLUSTERED, DIVERGED]]
    inserts = {name: precursors[name] for name in [*told[::2][:45], *UNTOLD, DIVERGED]}
    letters = inserts[DIVERGED]
    inserts[DIVERGED] = letters[:29] + "CCCC" + letters[33:]
    inserts[MASKED] = precursors[MASKED].lower()
    inserts[CLUSTERED] = precursors[CLUSTERED] + "A" * 20 + precursors["hsa-mir-96"]
    inserts |= {f"{COPIED}#{copy}": precursors[COPIED] for copy in range(14)}

    records, places = {"chr1": "", "chr2": ""}, {}
    for index, (name, insert) in enumerate(inserts.items()):
        chrom = f"chr{index % 2 + 1}"
        strand = "-" if index % 3 == 0 and name not in (MASKED, CLUSTERED) else "+"
        records[chrom] += human[index * SPACING : (index + 1) * SPACING]
        places[name] = chrom, len(records[chrom]), len(records[chrom]) + len(insert), strand
        records[chrom] += (mirror(insert) if strand == "-" else insert) + "TTTTT"

    hidden = [*UNTOLD, MASKED, COPIED, CLUSTERED, "hsa-mir-96", "hsa-mir-451b"]
    drawn = np.random.default_rng(0).choice(sorted(precursors), 100, replace=False).tolist()
    positives = {name: precursors[name] for name in [*told, DIVERGED, *drawn] if name not in hidden}
    found = Planted(tmp_path_factory.mktemp("planted"), places, records, positives)
    found.fasta("positives.fa", positives)
    api.extract(found.fasta("genome.fa", records), found.folder / "run")
    return found


@pytest.fixture(scope="session")
def default_list(planted):
    return planted.predict("default")


@pytest.fixture(scope="session")
def long_list(planted):
    return planted.predict("long", top=2000)
