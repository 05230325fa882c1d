"""Searching a run's genome for the reference, a stretch at a time. It needs no hairpins."""

from collections.abc import Callable
from functools import partial

import pyarrow as pa

from mirscan.duplex.model import FILE
from mirscan.homology import matches
from mirscan.homology.hits import find_hits
from mirscan.homology.homology import Homology, Search, find_homology
from mirscan.homology.search import Aligner
from mirscan.homology.young import YoungSearch
from mirscan.reference.profiles import Members, Profiles
from mirscan.reference.reference import Reference
from mirscan.sequence.genome import Genome
from mirscan.settings import PredictSettings
from mirscan.stages.label import choose_aligner
from mirscan.weights import checksum
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import STRETCH, Run
from mirscan.workspace.parts import PartStore

DEFINITION = 1  # raise this whenever the search changes, so that caches are not reused

type Step = Callable[[Genome, tuple[int, int]], pa.Table]


def find_genes(
    run: Run, workers: Workers, reference: Reference, settings: PredictSettings
) -> Homology:
    run.require_genome()
    genome, profiles, temperature = run.genome, reference.profiles, run.settings.temperature
    cached = partial(_by_stretch, run, workers, [DEFINITION, checksum(FILE), reference.checksum])
    hits = cached(
        "hits",
        partial(find_hits, profiles=profiles, wide=reference.breadth > 1, temperature=temperature),
    )
    found = Search(hits.read_all(), matches.SCHEMA.empty_table())
    if reference.positives:
        aligner = choose_aligner(run, settings.aligner)
        step = partial(_matches, hits, profiles, reference.positives.members, aligner)
        found = found._replace(matches=matches.distinct(cached(aligner, step).read_all()))

    homology = find_homology(genome, reference, found, settings.taxa, temperature)
    if young := YoungSearch.planned(reference, homology, temperature):
        more = cached("young", young, young.checksum).read_all()
        found = found._replace(hits=pa.concat_tables([found.hits, more]))
        homology = find_homology(genome, reference, found, settings.taxa, temperature)
    return homology


def _by_stretch(
    run: Run, workers: Workers, key: list, name: str, step: Step, *more: str
) -> PartStore:
    store = run.searched(name, *key, *more).absolute()
    workers.run(partial(_write_stretch, run, store, step), store.missing(), "genes")
    return store


def _write_stretch(run: Run, store: PartStore, step: Step, stretch: int) -> None:
    store.write(
        stretch,
        step(run.genome, (stretch * STRETCH, min((stretch + 1) * STRETCH, run.genome.size))),
    )


def _matches(
    hits: PartStore,
    profiles: Profiles,
    members: Members,
    aligner: Aligner,
    genome: Genome,
    region: tuple[int, int],
) -> pa.Table:
    found = hits.read(region[0] // STRETCH)
    return matches.find_matches(genome, region, found, profiles, members, aligner)
