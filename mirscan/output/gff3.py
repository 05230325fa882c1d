"""GFF3 in miRBase's layout: each hairpin, followed by the arms that derive from it."""

import re
from collections.abc import Mapping, Sequence
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

from mirscan.output.tables import Column, joined, rounded, write_lines

# mirtop takes the database from the second word of the last header line that says "microRNAs".
HEADER = (
    "##gff-version 3\n"
    "# microRNAs: mirscan\n"
    "# mirscan predicts microRNAs; they are candidates until reads confirm them\n"
)
# The standard would escape more, but bedtools and samtools compare names without decoding them.
RESERVED_IN_SEQID = r"^[#>]"
RESERVED_IN_VALUE = r"[\x00-\x1f\x7f%;=&,]"
ALONG_THE_GENOME = [(name, "ascending") for name in ("chrom", "start", "end", "id")]
# Each attribute, and the column that holds it.
LOCUS_ATTRIBUTES = (
    {"ID": "id", "Name": "label"}
    | {name: name for name in ("status", "rank", "tier", "family", "match")}
    | {"Alias": "alias"}
)
ARM_ATTRIBUTES = {
    "ID": "id",
    "Name": "label",
    "Derives_from": "parent",
    "role": "role",
    "evidence": "source",
    "Alias": "alias",
}


def write_gff3(loci: pa.Table, arms: pa.Table, handle: TextIO) -> None:
    """`loci` and `arms` come from `naming`. Hairpins are sorted by record and start."""
    loci = loci.sort_by(ALONG_THE_GENOME)
    scores = rounded("score", loci["score"]).cast(pa.string()).fill_null(".")
    of_loci = {key: loci[name] for key, name in LOCUS_ATTRIBUTES.items()}
    of_arms = {key: arms[name] for key, name in ARM_ATTRIBUTES.items()}
    hairpins = feature_lines(loci, "miRNA_primary_transcript", of_loci, scores)
    features = (loci["id"], hairpins), (arms["parent"], feature_lines(arms, "miRNA", of_arms))
    handle.write(HEADER)
    write_by_locus(loci["id"], features, handle)


def write_by_locus(ids: Column, features: Sequence[tuple[Column, Column]], handle: TextIO) -> None:
    """Each kind of feature is given as its loci and its lines. A locus's lines come together."""
    table = pa.concat_tables(
        pa.table({"line": lines, "place": pc.index_in(loci, ids)}) for loci, lines in features
    )
    write_lines(table.sort_by("place")["line"], handle)


def feature_lines(
    features: pa.Table, kind: str, attributes: Mapping[str, Column], score: Column | str = "."
) -> Column:
    pairs = (
        joined(f"{key}=", _escaped(values, RESERVED_IN_VALUE)) for key, values in attributes.items()
    )
    return joined(
        _escaped(features["chrom"], RESERVED_IN_SEQID),
        "mirscan",
        kind,
        pc.add(features["start"], 1),
        features["end"],
        score,
        features["strand"],
        ".",
        pc.binary_join_element_wise(*pairs, ";", null_handling="skip"),
        separator="\t",
    )


def _escaped(column: Column, reserved: str) -> Column:
    """Percent-encoded. An empty value becomes null, since GFF3 forbids it."""
    strings = column.cast(pa.string())
    strings = pc.if_else(pc.equal(strings, ""), None, strings)
    if not pc.any(pc.match_substring_regex(strings, reserved)).as_py():
        return strings
    values = [value and re.sub(reserved, _percent, value) for value in strings.to_pylist()]
    return pa.array(values, pa.string())


def _percent(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode())
