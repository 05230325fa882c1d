"""GFF3 for a GenBank submission: each gene, with its hairpin and its arms as children.

The rules are those of https://www.ncbi.nlm.nih.gov/genbank/genomes_gff/. NCBI's reader knows the
types `primary_transcript` and `miRNA`, ignores Name, and links features only by Parent.
"""

import re
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import with_columns
from mirscan.errors import UsageError
from mirscan.output.gff3 import ALONG_THE_GENOME, feature_lines, write_by_locus
from mirscan.output.naming import named_arms
from mirscan.output.tables import joined

LOCUS_TAG_PREFIX = re.compile(r"[A-Za-z][A-Za-z0-9]{2,11}")


def check_locus_tag(prefix: str | None) -> None:
    if not LOCUS_TAG_PREFIX.fullmatch(prefix or ""):
        raise UsageError(
            "--format ncbi needs --locus-tag with the prefix that NCBI registered for the genome: "
            "3 to 12 letters and digits, starting with a letter"
        )


def with_locus_tags(loci: pa.Table, prefix: str) -> pa.Table:
    """The letters keep them apart from the tags of the genome's other genes.

    Novel loci come last, so that the length of their list does not change a conserved gene's tag.
    """
    loci = loci.sort_by(ALONG_THE_GENOME)
    loci = loci.take(pc.sort_indices(pc.equal(loci["status"], "novel")))
    tags = [f"{prefix}_mir{number:05}" for number in range(1, len(loci) + 1)]
    return with_columns(loci, {"locus_tag": pa.array(tags, pa.string())})


def write_ncbi(loci: pa.Table, version: str, handle: TextIO) -> None:
    """`loci` are named and tagged. A star that only prediction places is left out."""
    loci = loci.sort_by(ALONG_THE_GENOME)
    tags, is_novel = loci["locus_tag"], pc.equal(loci["status"], "novel")
    names = pc.if_else(pc.is_null(loci["name"]), None, pc.coalesce(loci["alias"], loci["label"]))
    products = joined("microRNA ", pc.coalesce(names, tags))
    method = pc.if_else(is_novel, "ab initio prediction", "profile")
    gene = {"ID": tags, "locus_tag": tags, "gene": names}
    hairpin = {
        "ID": joined(tags, "-pre"),
        "Parent": tags,
        "product": joined(products, " precursor"),
    }
    hairpin["inference"] = joined(method, "mirscan", version, separator=":")

    arms = named_arms(loci)
    arms = arms.filter((pc.field("role") == "mature") | (pc.field("source") != "prediction"))
    owners = pc.index_in(arms["parent"], loci["id"])
    arm = {
        "ID": joined(tags.take(owners), arms["side"], separator="-"),
        "Parent": tags.take(owners),
        "ncRNA_class": pa.repeat("miRNA", len(arms)),
        "product": joined(products.take(owners), arms["side"], separator="-"),
    }
    features = [
        (loci["id"], feature_lines(loci, "gene", gene)),
        (loci["id"], feature_lines(loci, "primary_transcript", hairpin)),
        (arms["parent"], feature_lines(arms, "miRNA", arm)),
    ]
    handle.write("##gff-version 3\n")
    write_by_locus(loci["id"], features, handle)
