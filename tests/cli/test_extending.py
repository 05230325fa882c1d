"""A new ranker, or a new source of evidence, is one class and one line."""

import json
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mirscan import api, settings
from mirscan.candidates.schema import CANDIDATES
from mirscan.duplex.arms import READS, Placement
from mirscan.evidence import protocol as evidence
from mirscan.ranking import protocol as ranking
from mirscan.ranking.errors import ErrorRates


class ByEnergy(ranking.Ranker):
    def fit_and_score(self, reference, homology, negative_rows):
        parts = [part["mfe"].to_numpy() for _, part in self.scan.hairpins.parts(["mfe"])]
        return ranking.Classification(-np.concatenate(parts) - 60, negative_rows, "energy")


class OnMinus(evidence.Source):
    def excluded(self, places):
        return pc.equal(places["chrom"], "20").to_numpy()

    def assess(self, query):
        minus = pc.equal(query.hairpins["strand"], "-").to_numpy()
        rows = np.flatnonzero(minus)
        arms = Placement(rows, 0 * rows, np.tile([0, 20], (len(rows), 1)), 1 + 0 * rows, READS)
        return evidence.Finding({"minus": minus}, 100.0 * minus, [arms])


def test_every_listed_name_is_a_ranker_or_a_source():
    assert all(issubclass(resolve_name(x), ranking.Ranker) for x in settings.METHODS.values())
    for option in settings.EVIDENCE.values():
        assert issubclass(resolve_name(f"mirscan.evidence.{option.source}"), evidence.Source)


def test_a_ranker(here, monkeypatch):
    monkeypatch.setattr(ranking, "resolve_name", lambda _: ByEnergy)
    found = api.predict(api.PredictSettings(Path("positives.fa")), "done")
    novel = found.candidates.filter(pc.field("status") == "novel")
    hairpins = pq.read_table("done/hairpins")
    energies = hairpins["mfe"].take(pc.index_in(novel["id"], hairpins["id"])).to_numpy()
    assert len(novel) and np.allclose(novel["score"], -energies - 60, atol=0.01)
    assert "energy's threshold" in json.loads(Path("done/candidates.json").read_text())["cutoff"]


def test_a_source_excludes_scores_places_arms_and_adds_columns(here, monkeypatch):
    def flat(self, *_):
        rows = np.arange(len(self.scan.hairpins))
        errors = ErrorRates(np.arange(5.0), np.arange(5), -np.arange(50.0), 1, 50, "")
        return ranking.LogOdds(0.0 * rows, rows[:0], rows, {}, errors)

    monkeypatch.setattr(ByEnergy, "fit_and_score", flat)
    monkeypatch.setattr(ranking, "resolve_name", lambda _: ByEnergy)
    monkeypatch.setattr(evidence, "resolve_name", lambda _: OnMinus)
    chosen = api.PredictSettings(clade="animal", relatives=(Path("any"),), top=20)
    table = api.predict(chosen, "done").candidates.filter(pc.field("rank") <= 20)
    assert table.column_names == [*CANDIDATES.names, "minus"] and len(table) == 20
    for row in table.to_pylist():
        assert row["minus"] and row["score"] >= 100 and row["chrom"] != "20"
        assert (row["end_5p"], row["source_5p"]) == (row["end"], "reads")
