"""The names of loci and of their arms, which the GFF3 and the FASTA files share."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import with_columns
from mirscan.duplex.arms import ARMS
from mirscan.errors import UsageError
from mirscan.output.tables import Column, joined

NAME_PREFIX = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,31}")


def check_name_prefix(name_prefix: str | None) -> None:
    if name_prefix is not None and not NAME_PREFIX.fullmatch(name_prefix):
        raise UsageError(
            f"--name-prefix must be up to 32 letters, digits, '_', '.' or '-', such as cel, "
            f"not {name_prefix!r}"
        )


def named_loci(candidates: pa.Table, name_prefix: str | None) -> pa.Table:
    """The candidates with a `label`, which is the GFF3's Name, and with an `alias`.

    Without a prefix the label is the id, by which mirtop finds a hairpin in the FASTA file.
    """
    check_name_prefix(name_prefix)
    if name_prefix is None:
        return with_columns(candidates, {"label": candidates["id"], "alias": candidates["name"]})
    unnamed = joined(candidates["family"].fill_null("novel"), candidates["id"], separator="-")
    # Viral families already begin with their species.
    own = f"^{re.escape(name_prefix)}-"
    stems = pc.replace_substring_regex(pc.coalesce(candidates["name"], unnamed), own, "")
    labels = joined(name_prefix, stems, separator="-")
    return with_columns(candidates, {"label": labels, "alias": pa.nulls(len(labels), pa.string())})


def named_arms(loci: pa.Table) -> pa.Table:
    """One row for each arm that has been placed, in rank order; `parent` is its locus."""
    arms = pa.concat_tables(_arm_of(loci, arm) for arm in ARMS)
    return arms.filter(pc.field("start").is_valid()).sort_by("rank")


def described(features: pa.Table, *words: Column | str) -> pa.Table:
    """Named loci or arms for `write_fasta`, with these words between any label and any alias."""
    label = pc.if_else(pc.equal(features["label"], features["id"]), None, features["label"])
    parts = label, *words, joined("Alias=", features["alias"])
    description = pc.binary_join_element_wise(*parts, " ", null_handling="skip")
    return features.select(["id", "sequence"]).append_column("description", description)


def described_loci(loci: pa.Table) -> pa.Table:
    return described(loci, loci["status"], loci["family"])


def _arm_of(loci: pa.Table, arm: str) -> pa.Table:
    return pa.table(
        {name: joined(loci[name], arm, separator="-") for name in ("id", "label", "alias")}
        | {name: loci[name] for name in ("chrom", "strand", "rank")}
        | {name: loci[f"{name}_{arm}"] for name in ("start", "end", "sequence", "source")}
        | {"role": pc.if_else(pc.equal(loci["mature_arm"], arm), "mature", "star")}
        | {"parent": loci["id"], "side": pa.repeat(arm, len(loci))}
    )
