"""From the genes and the best hairpins to a ranked table of loci, with what is known of each."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import with_columns
from mirscan.candidates.groups import copy_groups, most_holders
from mirscan.candidates.plants import favour_likeliest, pool_arms
from mirscan.candidates.pool import gene_hairpins, place_genes, proposed_hairpins, ranked_hairpins
from mirscan.candidates.schema import LOCI
from mirscan.duplex.arms import PREDICTION, Arms
from mirscan.duplex.model import kingdom_of, shipped_model
from mirscan.evidence.protocol import Evidence, Query
from mirscan.hairpins.scanned import Scan
from mirscan.homology.homology import Homology
from mirscan.homology.verdict import REPEAT_COPIES, REPEAT_MASKED
from mirscan.ranking.protocol import Classification, LogOdds, Ranking
from mirscan.sequence.alphabet import encode
from mirscan.sequence.composition import is_vertebrate
from mirscan.sequence.copies import copies_and_masking
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import is_minus, leaders, same_places

HAIRPINS_FOR_A_LOCUS = 2


@dataclass(frozen=True)
class Loci:
    table: pa.Table  # LOCI, best first
    columns: pa.Table  # the evidence's, after an `id`


@dataclass(frozen=True)
class LocusFinder:
    genome: Genome
    temperature: float
    homology: Homology
    evidence: Evidence
    # Each hairpin's predicted spans and strengths. Finders in one genome and clade can share them.
    predicted: dict[tuple[object, ...], tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def genes_alone(self) -> Loci:
        """With any other loci that the evidence confirms."""
        return self._loci(None, None, None)

    def with_ranking(self, scan: Scan, ranking: Ranking, wanted: int = 0) -> Loci:
        """At least `wanted` loci, if the genome has so many."""
        count = HAIRPINS_FOR_A_LOCUS * wanted
        while True:
            loci = self._loci(scan, ranking, ranked_hairpins(scan, ranking, count))
            if len(loci.table) >= wanted or count >= len(ranking.scores):
                return loci
            count *= 2

    @property
    def _clade(self) -> str:
        return self.homology.clade or "animal"

    def _loci(self, scan: Scan | None, ranking: Ranking | None, ranked: pa.Table | None) -> Loci:
        genome, genes = self.genome, self.homology.genes
        genes = genes.filter(~self.evidence.excluded(genes))
        if scan and ranking and len(ranking.negative_rows):
            gene, row = scan.rows_at(genome.spans(genes))
            negative = gene[np.isin(row, ranking.negative_rows)]
            genes = genes.filter(~np.isin(np.arange(len(genes)), negative))
        proposed = self.evidence.proposed(genome, self.temperature, self._clade)
        others = _stacked([ranked, *(proposed_hairpins(genome, each, ranked) for each in proposed)])
        hairpins = gene_hairpins(genes, scan, ranking)
        if others:
            hairpins = _stacked([hairpins, others.filter(~self.evidence.excluded(others))])

        arms = self._predicted_arms(hairpins)
        if self._clade == "plant":
            merits = pool_arms(genome, hairpins, arms)
            if isinstance(ranking, LogOdds):
                hairpins = favour_likeliest(genome, hairpins, arms, merits)
        place_genes(genome, genes, arms)
        hairpins = arms.enclosed(genome, hairpins, self.temperature)
        found = self.evidence.assess(Query(hairpins, arms, self._clade, self.temperature))
        hairpins = arms.enclosed(genome, hairpins, self.temperature)

        scores, is_paper = hairpins["score"].to_numpy(), isinstance(ranking, Classification)
        columns = {"certain": (np.arange(len(hairpins)) < len(genes)) | found.confirmed}
        if found.support is not None and not is_paper:
            scores, columns["score_evidence"] = scores + found.support, found.support
        hairpins = with_columns(
            hairpins, columns | arms.columns(hairpins) | {"score": scores.round(4)}
        )
        order = _one_for_each_place(genome, hairpins, arms)
        table = self._with_copies(hairpins.take(order), is_paper)
        absent = {x.name: pa.nulls(len(table)) for x in LOCI if x.name not in table.column_names}
        table = with_columns(table, absent).select(LOCI.names).cast(LOCI)
        return Loci(table, with_columns(hairpins.select(["id"]), found.columns).take(order))

    def _predicted_arms(self, hairpins: pa.Table) -> Arms:
        columns = (hairpins[name].to_pylist() for name in ("id", "structure", "examined"))
        keys = list(zip(*columns, strict=True))
        new = np.flatnonzero([key not in self.predicted for key in keys])
        model = shipped_model(kingdom_of(self._clade)).with_prior(is_vertebrate(self.genome))
        arms = Arms.predicted(self.genome, hairpins.take(new), model, self.temperature)
        for row, spans, strengths in zip(new, arms.spans, arms.strengths, strict=True):
            self.predicted[keys[row]] = spans, strengths
        spans = np.array([self.predicted[key][0] for key in keys], np.int64).reshape(-1, 2, 2)
        strengths = np.array([self.predicted[key][1] for key in keys]).reshape(-1, 2)
        return Arms(spans, np.full(strengths.shape, PREDICTION), strengths)

    def _with_copies(self, loci: pa.Table, is_paper: bool) -> pa.Table:
        """The paper's method knows no repeats."""
        copies, masked = copies_and_masking(self.genome.packed_rows(loci))
        examined, first = np.flatnonzero(loci["examined"]), np.arange(len(loci))
        compared = loci.select(["chrom", "start", "end", "sequence"]).take(examined)
        sequences = encode(compared["sequence"])
        first[examined] = examined[copy_groups(sequences, self.genome.spans(compared))]
        copies[examined] = np.maximum(copies[examined], most_holders(sequences))
        copies = np.maximum(np.bincount(first)[first], copies.round().astype(np.int64))
        repeat = (copies >= REPEAT_COPIES) | (masked >= REPEAT_MASKED)
        repeat[same_places(self.genome.spans(loci), self.homology.repeats)[0]] = True
        columns = {"group": loci["id"].take(first), "copies": copies, "masked": masked.round(2)}
        return with_columns(
            loci, columns | {"repeat": repeat & ~loci["certain"].to_numpy() & (not is_paper)}
        )


def _stacked(tables: list[pa.Table | None]) -> pa.Table | None:
    present = [table for table in tables if table is not None]
    return (
        pa.concat_tables(present, promote_options="permissive").combine_chunks()
        if present
        else None
    )


def _one_for_each_place(genome: Genome, hairpins: pa.Table, arms: Arms) -> np.ndarray:
    """The rows that stand for their places, best first.

    A place runs from arm to arm, since a hairpin's ends may cover a neighbour. Genes come first,
    and two certain loci may share a place if each has its own strand.
    """
    minus, certain = is_minus(hairpins), hairpins["certain"].to_numpy()
    is_gene = pc.not_equal(hairpins["status"], "novel").to_numpy()
    spans = np.where(is_gene[:, None], genome.spans(hairpins), arms.extents(genome, hairpins))
    this, that = same_places(spans, spans)
    apart = (is_gene[this] & is_gene[that]) | (
        certain[this] & certain[that] & (minus[this] != minus[that])
    )
    # Two views of a stem that are cut at different heights can share little but their loop.
    ids = hairpins["id"].combine_chunks()
    twin = pc.index_in(ids, ids).to_numpy()
    rows = np.arange(len(twin))
    rivals = np.r_[this[~apart], rows, twin], np.r_[that[~apart], twin, rows]
    by_score = np.argsort(-hairpins["score"].to_numpy(), kind="stable")
    turns = np.argsort(by_score) - len(spans) * (certain.astype(int) + is_gene)
    return by_score[leaders(spans, turns, rivals)[by_score] == by_score]
