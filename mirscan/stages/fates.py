"""What became of each relevant positive, and of each family that the genome should have."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.homology.mature_search import KIN_FLOOR
from mirscan.stages.loci import Loci
from mirscan.stages.study import Study

NEAREST_SPECIES = 5
FATE_OF_TIER = {"listed": "listed", "below": "below the cut-off", "repeat": "repeat"}


def positive_fates(study: Study, loci: Loci, ranked: pa.Table) -> pa.Table:
    """A positive with several copies is reported at the best-ranked one."""
    fate = np.full(len(study.known), "not in the genome", dtype=object)
    as_mature = ranked.filter(pc.field("matched") == "mature")["match"].combine_chunks()
    fate[pc.is_in(study.known.table["name"], as_mature).to_numpy()] = "mature only"
    fate[study.relevant_matches["precursor"].to_numpy()] = "no hairpin"
    fate[study.placed["precursor"].to_numpy()] = "excluded"
    kept = study.placed.filter(np.isin(study.placed["row"], loci.rows))
    locus = np.full(len(study.known), len(ranked))
    found = loci.locus_of_row[np.searchsorted(loci.rows, kept["row"])]
    np.minimum.at(locus, kept["precursor"].to_numpy(), found)
    has_locus = locus < len(ranked)
    best = ranked.select(["id", "rank", "tier"]).take(pa.array(locus, mask=~has_locus))
    fate[has_locus] = [FATE_OF_TIER[tier] for tier in best["tier"].drop_null().to_pylist()]
    names = {"name": study.known.table["name"], "family": study.known.names["family"]}
    table = pa.table(names | {"fate": fate, "id": best["id"], "rank": best["rank"]})
    return table.filter(study.relevance.relevant)


def nearest_species(study: Study) -> list[str]:
    codes, first = np.unique(study.known.column("species"), return_index=True)
    kinship = study.kinship[first] * (codes != "")
    order = np.argsort(-kinship, kind="stable")[:NEAREST_SPECIES]
    return [str(codes[index]) for index in order if kinship[index] > 2 * KIN_FLOOR]


def expected_families(study: Study, listed: pa.Table) -> pa.Table:
    """Those that at least half of the nearest species have."""
    species = nearest_species(study) or [""]
    entries = study.known.names.filter(pc.field("species").isin(species))
    holders = entries.group_by("family").aggregate([("species", "count_distinct")])
    expected = holders.filter(2 * holders["species_count_distinct"].to_numpy() >= len(species))
    expected = expected.sort_by([("species_count_distinct", "descending"), ("family", "ascending")])
    member = (
        pc.index_in(listed["family"], expected["family"].combine_chunks()).drop_null().to_numpy()
    )
    counts = np.bincount(member, minlength=len(expected))
    best = pc.index_in(expected["family"], listed["family"].combine_chunks())
    return pa.table(
        {
            "family": expected["family"],
            "relatives": expected["species_count_distinct"],
            "found": counts > 0,
            "loci": counts,
            "best_id": listed["id"].take(best),
        }
    )
