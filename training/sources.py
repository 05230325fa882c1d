"""The public files that the weights are trained on. A new one is a row in SOURCES."""

import gzip
from collections.abc import Callable
from hashlib import sha256
from typing import NamedTuple

from mirscan.sequence.fasta import read_sequences
from training import mirbase


class Source(NamedTuple):
    url: str | None  # None if the file is put together by hand, as docs/contributing.md says
    credit: str
    convert: Callable[[str], str] = str  # from the text at `url` to the file's


def _github(repository, commit, path):
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"


MIRBASE, MIRBASE_CREDIT = "https://mirbase.org/download/CURRENT", "miRBase 22; Kozomara et al. 2019"
MIRNA_DAT = _github(
    "svsuresh/parse_mirbase_db", "a5f661b9fbc11555b1fbf7ab95ecb86cd152ac83", "miRNA.dat.gz"
)
SSF = _github("mmdzb/BioSeq-BLM", "358e87da635161d1f0f4c6068cb05c6e808fb236", "example/Seq")
MIRBOOST = _github(
    "eleventh83/deepMiRGene",
    "9fab512db2fb92f7600a873f3064c2a98a10d1e2",
    "reproduce/dataset/sequences",
)
XGEM = _github("minhui803/XGEM", "3379bdd3a40c847ee5d9d04247aa9ede6b31644e", "dataset")
XGEM_CREDIT = "Min et al. 2022; Ru et al. 2019; Bartel 2018"
PLANTS = "https://ftp.ensemblgenomes.ebi.ac.uk/pub/plants/release-58/fasta"
HUMAN = "https://ftp.ensembl.org/pub/grch37/current/fasta/homo_sapiens/dna/Homo_sapiens.GRCh37"
MIRGENEDB_CREDIT = "MirGeneDB 2.1; Fromm et al. 2022"
MIRGENEDB = _github(
    "jontejj/mirdeepsquared",
    "b7eb1d9c88753f320cbffba4ada6ae8acd9a24ee",
    "resources/ALL-precursors_in_mirgene_db.fas",
)

# By path in the data folder. One that ends in .gz is stored compressed.
SOURCES = {
    mirbase.HAIRPINS: Source(MIRNA_DAT, MIRBASE_CREDIT, mirbase.hairpins_of_dat),
    mirbase.POSITIONS: Source(MIRNA_DAT, MIRBASE_CREDIT, mirbase.positions_of_dat),
    mirbase.MATURES: Source(f"{MIRBASE}/mature.fa", MIRBASE_CREDIT),
    "mirgenedb/precursors.fa.gz": Source(MIRGENEDB, MIRGENEDB_CREDIT),
    "mirgenedb/mature.fa.gz": Source("https://mirgenedb.org/fasta/ALL?mat=1", MIRGENEDB_CREDIT),
    "flanked/mirgenedb.fa.gz": Source(
        None, f"{MIRGENEDB_CREDIT}; Umu et al. 2023; Kang et al. 2021"
    ),
    "flanked/ath_mirbase.fa.gz": Source(None, "miRBase 22 in TAIR10; mirLibSpark"),
    **{
        f"genomes/hsa{number}.fa.gz": Source(
            f"{HUMAN}.dna.chromosome.{number}.fa.gz", "GRCh37; Genome Reference Consortium"
        )
        for number in (21, 22)
    },
    "genomes/bna.fa.gz": Source(
        f"{PLANTS}/brassica_napus/dna/Brassica_napus.AST_PRJEB5043_v1.dna.toplevel.fa.gz",
        "Chalhoub et al. 2014",
    ),
    "genomes/aly.fa.gz": Source(None, "Arabidopsis lyrata petraea; NCBI GCA_026151145.1"),
    "genomes/ath.fa.gz": Source(
        f"{PLANTS}/arabidopsis_thaliana/dna/Arabidopsis_thaliana.TAIR10.dna.chromosome.1.fa.gz",
        "TAIR10",
        lambda text: ">chr1\n" + text.partition("\n")[2],
    ),
    **{
        f"reads/hsa_{name}.fa.xz": Source(None, "Høye et al.; eirikhoye/mirna_pipeline 09bae30")
        for name in ("mLi_1", "mLi_2", "nCR_2", "nLu_1")
    },
    "reads/ath_GSM118373.fa.xz": Source(None, "GEO GSM118373; Rajagopalan et al. 2006"),
    "reads/ath_GSM154336.fa.xz": Source(None, "GEO GSM154336; Carrington laboratory"),
    "decoys/trna.fa.gz": Source(None, "GtRNAdb"),
    **{f"decoys/ncrna_{code}.fa.gz": Source(None, "Ensembl") for code in ("ath", "dre")},
    "benchmarks/imirna_ssf/human_pos.fa": Source(
        f"{SSF}/rna_pos.txt", "Liu et al. 2015; Chen et al. 2016"
    ),
    "benchmarks/imirna_ssf/xue_neg.fa": Source(f"{SSF}/rna_neg.txt", "Xue et al. 2005"),
    "benchmarks/mirboost/human_neg.fa": Source(f"{MIRBOOST}/human_neg.fa", "Tran et al. 2015"),
    **{
        f"benchmarks/xgem/{name}.fa": Source(f"{XGEM}/{path}.fasta", XGEM_CREDIT)
        for name, path in {
            "ru_essential": "dataset2/sample/P",
            "ru_nonessential": "dataset2/sample/N",
            "mouse_remaining": "dataset3/sample/remove_experiment_data_1061",
            "independent_essential": "dataset4/sample/P_8",
            "independent_nonessential": "dataset4/sample/N_8",
        }.items()
    },
}


def fingerprint(path):
    """Of the content. In FASTA only the letters count, since copies differ in wrapping and case."""
    if ".fa" in path.suffixes:
        content = "\n".join(read_sequences(path)["sequence"].to_pylist()).encode()
    else:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return sha256(content).hexdigest()[:16]
