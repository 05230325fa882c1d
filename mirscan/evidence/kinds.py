"""What kind of thing an annotated feature is, in the words of the main genome databases."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from mirscan.evidence.formats import BED, GFF, Layout

KINDS = ("coding", "trna", "rrna", "repeat", "other")
SMALL_RNAS = r"(sn|sno|sca|sc|srp_?|y_|vault_?|misc_|rnase_m?r?p_|telomerase_)RNA"

# A label must match a pattern whole, in any case. The first match decides.
GFF_TYPES = {
    "coding": r"CDS",
    "trna": r"(Mt_|pseudogenic_)?tRNA(_gene|_pseudogene)?",
    "rrna": r"(Mt_|pseudogenic_)?rRNA(_gene|_pseudogene|_primary_transcript)?",
    # An inverted repeat is left out, because every precursor is one.
    "repeat": r"(?!inverted_repeat$).*(repeat|transpos|satellite|helitron|low_complexity).*"
    r"|(LINE|SINE|mobile_genetic)_element|MITE",
    "other": rf"{SMALL_RNAS}(_gene)?",
}
REPEAT_CLASSES = {"trna": r"tRNA", "rrna": r"rRNA", "other": SMALL_RNAS, "repeat": r".*"}
BED_NAMES = {
    "coding": r"(.*[^a-z])?CDS([^a-z].*)?",
    "trna": r"(?!.*SINE)(.*[^a-z])?tRNA([^a-z].*)?",
    "rrna": r"(.*[^a-z])?r[RD]NA([^a-z].*)?|5S",
    "repeat": r".*(repeat|transpos|satellite|helitron|gypsy|copia|low_complexity).*"
    r"|(.*[^a-z])?(LINE|SINE|LTR|MITE)([^a-z].*)?|DNA/.*|Alu[JSY].*|L1(M|P|HS).*"
    r"|\([ACGT]+\)n|AT\dTE\d+",
    "other": r".*",
}
# GTF calls every gene a gene, and tells its class in an attribute.
GENE_PARTS = pa.array(["gene", "ncRNA_gene", "transcript", "exon"])
BIOTYPE = r'(?:biotype|gene_type)[ =]"?(?P<biotype>\w+)'
# WormBase lists retired and merely predicted coding sequences beside the curated ones.
UNCURATED = pa.array(["history", "Genefinder", "GeneMarkHMM", "jigsaw", "mGene", "twinscan"])


def kinds_of(layout: Layout, features: pa.Table) -> pa.ChunkedArray:
    """Null for what says nothing against a precursor, such as a gene, an intron or a variant."""
    if layout is not GFF:
        return _classify(features["label"], BED_NAMES if layout is BED else REPEAT_CLASSES)
    biotypes = pc.struct_field(pc.extract_regex(features["attributes"], BIOTYPE), "biotype")
    labels = pc.if_else(pc.is_in(features["label"], GENE_PARTS), biotypes, features["label"])
    masked = pc.if_else(pc.equal(features["source"], "RepeatMasker"), "repeat", None)
    kinds = pc.coalesce(_classify(labels.fill_null(""), GFF_TYPES), masked)
    return pc.if_else(pc.is_in(features["source"], UNCURATED), None, kinds)


def _classify(labels: pa.ChunkedArray, patterns: dict[str, str]) -> pa.ChunkedArray:
    compiled = [(kind, re.compile(pattern, re.IGNORECASE)) for kind, pattern in patterns.items()]
    distinct = labels.unique()
    kinds = [
        next((kind for kind, pattern in compiled if pattern.fullmatch(label)), None)
        for label in distinct.to_pylist()
    ]
    return pc.take(pa.array(kinds, pa.string()), pc.index_in(labels, distinct))
