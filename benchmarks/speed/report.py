"""The cost of writing the results, and the time that Chromium takes to open the report.

python -m benchmarks.speed.report $DATA

The rows are miRBase precursors with invented positions and scores. Only their size matters here.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mirscan.candidates.schema import (
    CANDIDATES,
    SCORE_PARTS,
    Completeness,
    PositivesUsed,
    Prediction,
    Recall,
    Summary,
)
from mirscan.duplex.arms import ARMS
from mirscan.folding.engines import load_engine
from mirscan.output.tables import write_tsv
from mirscan.output.writers import write_prediction
from mirscan.sequence.alphabet import encode, to_text
from mirscan.sequence.fasta import read_sequences

PRECURSORS = 5_000  # one for each row of the report, since equal folds are laid out only once
GENES = 500
REPEATS = 5
CHROMIUM = [
    "chromium",
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
# Asking for the height makes the browser lay out the whole page before the clock is read.
CLOCK = "<script>document.body.offsetHeight; document.title = `${performance.now()} ms`</script>"


def folded_precursors(data: Path) -> pa.Table:
    known = read_sequences(data / "mirbase" / "hairpin.fa.gz")
    sample = known.take(np.random.default_rng(0).choice(len(known), PRECURSORS, replace=False))
    folds = load_engine("vector", 37.0).fold(encode(sample["sequence"]))
    structures, energies = to_text(folds.structures), folds.energies / 100
    return pa.table({"sequence": sample["sequence"], "structure": structures, "mfe": energies})


def prediction_of(precursors: pa.Table, rows: int) -> Prediction:
    """As with a long `--top`, the best are genes and the rest are novel."""
    rank = np.arange(1, rows + 1)
    loci = precursors.take(rank % len(precursors))
    start = 1000 * rank
    end = start + pc.utf8_length(loci["sequence"]).to_numpy()
    ids = [f"chr1_{position}_p" for position in start]
    columns = dict(zip(loci.column_names, loci.columns, strict=True))
    columns |= {"id": ids, "group": ids, "start": start, "end": end, "rank": rank}
    columns |= {"score": 1 / rank, "status": np.where(rank <= GENES, "homolog", "novel")}
    columns["name"] = [f"mir-1-o{number}" if number <= GENES else None for number in rank]
    for arm, first, cut in zip(ARMS, (start + 2, end - 24), ((2, 24), (-24, -2)), strict=True):
        letters = pc.utf8_slice_codeunits(loci["sequence"], *cut)
        columns |= {f"start_{arm}": first, f"end_{arm}": first + 22, f"sequence_{arm}": letters}
        columns[f"source_{arm}"] = pa.repeat("prediction", rows)
    same = {"chrom": "chr1", "strand": "+", "tier": "listed", "mature_arm": "5p", "copies": 1}
    same |= {"family": "mir-1", "match": "cel-mir-1", "identity": 0.9, "recall": 0.5, "masked": 0.0}
    columns |= {name: pa.repeat(value, rows) for name, value in same.items()}
    columns |= {f"score_{part}": np.round(np.sin(rank), 2) for part in SCORE_PARTS}
    empty = {column.name: pa.nulls(rows, column.type) for column in CANDIDATES}
    candidates = pa.table(empty | columns, schema=CANDIDATES)
    counts = dict.fromkeys(("total", "known", "homolog", "novel"), rows)
    positives = PositivesUsed("", "", 0, 0, 0, "", None, [])
    unknown = Completeness([], 0, 0, None, [])
    summary = Summary("", "", 0, 0, 0, {}, "", positives, counts, "", Recall(""), unknown, {})
    families = pa.table({"family": [], "found": [], "loci": []})
    records = pa.table({"name": ["chr1"], "length": [end.max()]})
    return Prediction(candidates, summary, pa.table({"fate": []}), families, records=records)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def seconds_to_open(page: Path, text: str) -> float:
    page.write_text(text + CLOCK, encoding="utf-8")
    with tempfile.TemporaryDirectory() as profile:
        command = [*CHROMIUM, f"--user-data-dir={profile}", "--dump-dom", page.as_uri()]
        document = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(re.findall(r"<title>([\d.]+) ms", document)[0]) / 1000


def time_tsv(candidates: pa.Table) -> None:
    tables = [candidates] * (1_000_000 // len(candidates))
    with Path(os.devnull).open("w", encoding="utf-8") as handle:
        ours = cpu_seconds(lambda: write_tsv(tables, handle))
    peer = cpu_seconds(lambda: pyarrow.csv.write_csv(pa.concat_tables(tables), os.devnull))
    print(f"a million rows of TSV: {ours:.1f} CPU s; {ours / peer:.1f} times Arrow's CSV writer")


def main(data: Path, scratch: Path) -> None:
    precursors = folded_precursors(data)
    for rows in (5_000, 50_000):
        prediction = prediction_of(precursors, rows)
        taken = cpu_seconds(
            partial(write_prediction, prediction, (scratch / str(rows)).with_suffix, "cel")
        )
        print(f"all files, {rows:,} loci: {taken:.2f} CPU s")
    time_tsv(prediction.candidates)
    report = (scratch / "5000.html").read_text(encoding="utf-8")
    for name, text in (("the report with 5,000 loci", report), ("an empty page", "<body>")):
        times = [seconds_to_open(scratch / "timed.html", text) for _ in range(REPEATS)]
        print(f"{name}, {len(text) / 1e6:.1f} MB: opens in {statistics.median(times):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args().data, Path(folder))
