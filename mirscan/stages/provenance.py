"""What a prediction says of its own making: the genome, the programs, and a methods paragraph."""

from dataclasses import replace

import RNA

from mirscan.candidates.schema import Prediction
from mirscan.homology.blast import blast_version
from mirscan.homology.search import Aligner
from mirscan.output.methods import methods_paragraph
from mirscan.workspace.folder import Run


def with_provenance(prediction: Prediction, run: Run, aligner: Aligner | None) -> Prediction:
    """`aligner` is None if no precursors were given to match."""
    versions = {
        "mirscan": prediction.summary.mirscan_version,
        "ViennaRNA": RNA.__version__,
        "BLAST+": blast_version() if aligner == "blast" else None,
    }
    summary = replace(prediction.summary, genome_files=run.genome_files, versions=versions)
    summary = replace(summary, methods=methods_paragraph(summary))
    return replace(prediction, summary=summary, records=run.genome.records)
