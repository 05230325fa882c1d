"""The report of a prediction. Its template, style and scripts are in page/."""

from collections import Counter
from functools import cache
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.candidates.schema import CANDIDATES, SCORE_PARTS, Prediction
from mirscan.output.drawing import RecallPlot, genome_map, hairpin_layout, read_piles
from mirscan.output.naming import described_loci, named_loci
from mirscan.output.pages import natural_order, render
from mirscan.output.tables import Column, bed_scores, rounded
from mirscan.reference.shipped import shipped_names

MOST_ROWS = 5_000
SCRIPTS = [
    f"{name}.js"
    for name in "elements saving loci hairpin reads details search downloads genome table".split()
]


def write_report(prediction: Prediction, name_prefix: str | None, handle: TextIO) -> None:
    """The candidates must be in rank order."""
    summary, candidates = prediction.summary, prediction.candidates
    is_gene = pc.is_valid(candidates["name"]).to_numpy()
    shown = candidates.filter(is_gene | (np.arange(len(candidates)) < MOST_ROWS))
    novel = candidates.filter(pc.field("status") == "novel")
    page = render(
        "report.html",
        SCRIPTS if len(shown) else SCRIPTS[:2],  # the others draw loci
        summary=summary,
        first_record=prediction.records["name"][0].as_py(),
        plot=RecallPlot(summary.recall.curve),
        rows=len(candidates),
        shown=len(shown),
        novel_tiers=Counter(novel["tier"].to_pylist()),
        confirmed=novel["confirmed"].to_pylist().count(True) if summary.libraries else None,
        data=_data(prediction, shown, name_prefix),
        fates=Counter(prediction.positives["fate"].to_pylist()).most_common(),
        copies=sorted(summary.families.items(), key=lambda row: (-row[1], natural_order(row[0]))),
        missing=sorted(summary.completeness.missing, key=natural_order),
    )
    handle.write(page)


def _data(prediction: Prediction, shown: pa.Table, name_prefix: str | None) -> dict[str, object]:
    """What the page's scripts work from. `derived` has more columns, which the TSV lacks."""
    columns = {name: _values(name, shown[name]) for name in shown.column_names}
    tracks, places = genome_map(prediction.records, shown)
    families = set(columns["family"])
    return {
        "columns": columns,
        "derived": {
            "layout": list(map(cache(hairpin_layout), columns["structure"])),
            "place": places,
            "pile": read_piles(prediction.reads, shown),
            "bedScore": bed_scores(shown).tolist(),
            "header": described_loci(named_loci(shown, name_prefix))["description"].to_pylist(),
        },
        "extras": [name for name in columns if name not in CANDIDATES.names],
        "scoreParts": dict(SCORE_PARTS),
        "synonyms": [pair for pair in shipped_names("synonyms").items() if pair[1] in families],
        "tracks": tracks,
        "leftOut": len(prediction.candidates) - len(shown),
    }


def _values(name: str, column: Column) -> list:
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_finite(column), rounded(name, column), None)
    return column.to_pylist()
