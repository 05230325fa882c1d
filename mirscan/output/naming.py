"""The names of loci and of their arms, which the GFF3 and the FASTA files share."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from mirscan.duplex.arms import ARMS
from mirscan.errors import UsageError
from mirscan.output.tables import joined

NAME_PREFIX = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,31}")


def check_name_prefix(name_prefix: str | None) -> None:
    if name_prefix is not None and not NAME_PREFIX.fullmatch(name_prefix):
        raise UsageError(
            f"--name-prefix must be up to 32 letters, digits, '_', '.' or '-', such as cel, "
            f"not {name_prefix!r}"
        )


def named_loci(candidates: pa.Table, name_prefix: str | None) -> pa.Table:
    """The candidates with a `name`. It ends in the id, so it is as unique and stable as that."""
    check_name_prefix(name_prefix)
    if name_prefix is None:
        return candidates.drop_columns("name").append_column("name", candidates["id"])
    # Viral families already begin with their species.
    family = pc.replace_substring_regex(candidates["family"], f"^{re.escape(name_prefix)}-", "")
    names = joined(name_prefix, family.fill_null("novel"), candidates["id"], separator="-")
    return candidates.drop_columns("name").append_column("name", names)


def named_arms(loci: pa.Table) -> pa.Table:
    """One row for each arm that has been placed, in rank order; `parent` is its locus."""
    arms = pa.concat_tables(_arm_of(loci, arm) for arm in ARMS)
    return arms.filter(pc.field("start").is_valid()).sort_by("rank")


def _arm_of(loci: pa.Table, arm: str) -> pa.Table:
    return pa.table(
        {name: joined(loci[name], arm, separator="-") for name in ("id", "name")}
        | {name: loci[name] for name in ("chrom", "strand", "rank")}
        | {name: loci[f"{name}_{arm}"] for name in ("start", "end", "sequence", "source")}
        | {"role": pc.if_else(pc.equal(loci["mature_arm"], arm), "mature", "star")}
        | {"parent": loci["id"]}
    )
