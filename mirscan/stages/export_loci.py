"""Writing out chosen loci of a prediction: with flanks, as antisense arms, or for NCBI."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import blocks, with_columns
from mirscan.errors import InputError
from mirscan.output.naming import described, named_arms, named_loci
from mirscan.output.ncbi import check_locus_tag, with_locus_tags, write_ncbi
from mirscan.output.readers import read_candidates, read_summary
from mirscan.output.tables import joined, without_apostrophes, write_bed, write_fasta
from mirscan.sequence.alphabet import Ragged, decode, encode, reverse_complement
from mirscan.sequence.intervals import is_minus, on_strand, spans_of
from mirscan.stages.fold import as_rnafold
from mirscan.textfiles import open_text
from mirscan.workspace.folder import Run

LOCI_AT_ONCE = 200  # each may have long flanks

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choice:
    """Which loci of the results at `prefix`; all of them, if neither words nor a file is given."""

    prefix: Path
    words: Sequence[str] = ()  # ids, names or families
    file: Path | None = None  # with one at the start of each line
    name_prefix: str | None = None

    @property
    def is_made(self) -> bool:
        return bool(self.words or self.file)

    def path(self, suffix: str) -> Path:
        return Path(f"{self.prefix}{suffix}")

    def all_loci(self) -> pa.Table:
        if not self.path(".tsv").exists():
            raise InputError(
                f"{self.path('.tsv')}: no results here; run `mirscan annotate` or `mirscan "
                "predict` first, or give their --out or --prefix"
            )
        return named_loci(read_candidates(self.path(".tsv")), self.name_prefix)

    def among(self, loci: pa.Table) -> pa.Table:
        if not self.is_made:
            return loci
        words = [*self.words, *(_first_words(self.file) if self.file else [])]
        if not words:
            logger.warning("export: %s names no locus, so there is nothing to write", self.file)
        wanted = pa.array(words, pa.string())
        by_id = pc.is_in(loci["id"], wanted).to_numpy()
        # Ids are exact, since record names may differ by case alone.
        others = wanted.filter(pc.invert(pc.is_in(wanted, loci["id"])))
        names = [pc.utf8_lower(loci[column]) for column in ("name", "label", "family")]
        present = pa.chunked_array([column.combine_chunks() for column in names])
        if absent := others.filter(pc.invert(pc.is_in(pc.utf8_lower(others), present))).to_pylist():
            raise InputError(
                f"{self.path('.tsv')}: no locus has the id, name or family {absent[0]!r}; "
                "spell it as this file does"
            )
        by_name = [pc.is_in(column, pc.utf8_lower(others)).to_numpy() for column in names]
        return loci.filter(np.any([by_id, *by_name], axis=0))


def export_loci(run: Run, choice: Choice, file_format: str, flank: int, output: TextIO) -> None:
    loci = choice.among(choice.all_loci())
    if file_format == "fold":
        columns = (loci[name].to_pylist() for name in ("id", "sequence", "structure", "mfe"))
        output.write(as_rnafold(*columns))
        return
    _require_same_genome(run, choice, loci)
    if file_format == "bed":
        write_bed(_widened(run, loci, flank).sort_by("chrom"), output)
        return
    for rows in blocks(len(loci), LOCI_AT_ONCE):
        write_fasta(_with_flanks(run, loci[rows], flank), output)


def export_antisense(choice: Choice, output: TextIO) -> None:
    """The reverse complement of each arm, 5' to 3', as a probe is ordered."""
    arms = named_arms(choice.among(choice.all_loci()))
    codes, offsets = encode(arms["sequence"])
    backwards = decode(Ragged(reverse_complement(codes), offsets[-1] - offsets[::-1]))
    probes = with_columns(arms, {"sequence": backwards[::-1]})
    write_fasta(described(probes, "antisense", arms["role"], arms["source"]), output)


def export_ncbi(choice: Choice, locus_tag: str | None, output: TextIO) -> None:
    """Tags are given before the choice is made, so that it does not change a gene's."""
    check_locus_tag(locus_tag)
    loci = choice.among(with_locus_tags(choice.all_loci(), str(locus_tag)))
    if not choice.is_made:
        is_gene = pc.field("status") != "novel"
        if "confirmed" in loci.column_names:
            is_gene |= pc.field("confirmed")
        genes = loci.filter(is_gene & (pc.field("tier") == "listed"))
        if left_out := len(loci) - len(genes):
            logger.info("export: left out %d unconfirmed loci; --loci can choose them", left_out)
        loci = genes
    write_ncbi(loci, read_summary(choice.path(".json"))["mirscan_version"], output)


def _first_words(path: Path) -> list[str]:
    """A plain list, or a table such as the candidates, whose header is skipped."""
    with open_text(path) as handle:
        words = [line.split(maxsplit=1)[0] for line in handle if line.strip()]
    unquoted = [re.sub(r'^"(.*)"$', lambda found: found[1].replace('""', '"'), w) for w in words]
    listed = unquoted[unquoted[:1] == ["id"] :]
    return without_apostrophes(pa.array(listed, pa.string())).to_pylist()


def _require_same_genome(run: Run, choice: Choice, loci: pa.Table) -> None:
    is_foreign = read_summary(choice.path(".json"))["genome_checksum"] != run.plan.genome_checksum
    if is_foreign or pc.index_in(loci["chrom"], run.genome.records["name"]).null_count:
        raise InputError(
            f"{choice.path('.tsv')}: these results are not of the genome in {run.path}; "
            "give the --out that they came from"
        )
    run.require_genome(set((run.genome.spans(loci) // run.plan.part_size).ravel().tolist()))


def _widened(run: Run, loci: pa.Table, flank: int) -> pa.Table:
    """A flank stops at the end of its record."""
    records = run.genome.records
    lengths = records["length"].take(pc.index_in(loci["chrom"], records["name"])).to_numpy()
    start, end = (spans_of(loci) + np.array([-flank, flank])).clip(0, lengths[:, None]).T
    return with_columns(loci, {"start": start, "end": end})


def _with_flanks(run: Run, loci: pa.Table, flank: int) -> pa.Table:
    """The hairpin in upper case and its flanks in lower, on the locus's own strand."""
    wide = _widened(run, loci, flank)
    inner = on_strand(spans_of(loci), spans_of(wide), is_minus(loci))
    sequences = [
        letters[:start].lower() + letters[start:end] + letters[end:].lower()
        for letters, (start, end) in zip(run.genome.around(wide).to_pylist(), inner, strict=True)
    ]
    first = pc.add(wide["start"], 1)
    place = joined(wide["chrom"], ":", first, "-", wide["end"], "(", wide["strand"], ")")
    hairpin = joined("hairpin=", pa.array(inner[:, 0] + 1), "-", pa.array(inner[:, 1]))
    return described(with_columns(loci, {"sequence": sequences}), place, hairpin)
