"""Comparing the families of several genomes, from their summaries alone."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from mirscan.candidates.schema import Completeness
from mirscan.errors import InputError, UsageError
from mirscan.output.comparison import Compared, comparison_page, copies_table, share_a_reference
from mirscan.output.readers import read_summary
from mirscan.textfiles import printable
from mirscan.workspace.outputs import Outputs

DEFAULT_NAME = "candidates"

logger = logging.getLogger(__name__)


def compare(given: Sequence[Path], page: Path | None = None) -> pa.Table:
    """A run folder stands for the summary in it."""
    if not given:
        raise UsageError("give at least one summary to compare")
    paths = [path / f"{DEFAULT_NAME}.json" if path.is_dir() else path for path in given]
    genomes = list(map(_read, paths, _names(paths), strict=True))
    if not share_a_reference(genomes):
        logger.warning("compare: the references differ, so a 0 may be a family that was not sought")
    if page:
        outputs = Outputs.claim("compare", page, [""], page.parent, paths, flag="--html")
        with outputs.drafts() as draft:
            draft("").write_text(comparison_page(genomes), encoding="utf-8", newline="\n")
    return copies_table(genomes)


def _read(path: Path, name: str) -> Compared:
    summary = read_summary(path)
    if summary.get("mirscan_version") == "0.1.0":
        raise InputError(
            f"{path}: mirscan 0.1.0 did not count families; run `mirscan annotate` on that genome"
        )
    try:
        reference, completeness = summary["positives"], Completeness(**summary["completeness"])
        families = {family: int(copies) for family, copies in summary["families"].items()}
        return Compared(name, reference["file"], reference["checksum"], completeness, families)
    except AttributeError, KeyError, TypeError, ValueError:
        raise InputError(f"{path}: this summary is damaged; write the results again") from None


def _names(paths: Sequence[Path]) -> list[str]:
    """What tells the paths apart: worm and fly, for results/worm/out and results/fly/out."""
    places = [Path(os.path.normpath(path.absolute())) for path in paths]
    stems = [place.with_name(place.name.removesuffix(".gz")).with_suffix("") for place in places]
    parts = [list(stem.parts[:-1] if stem.name == DEFAULT_NAME else stem.parts) for stem in stems]
    for end in (0, -1):
        while min(map(len, parts)) > 1 and len({each[end] for each in parts}) == 1:
            for each in parts:
                each.pop(end)
    names = ["/".join(each) for each in parts]
    if len({"family", *names}) <= len(names):
        names = list(map(str, paths))
    for place in places:
        if places.count(place) > 1:
            raise UsageError(f"{place}: given twice; name each summary once")
    return list(map(printable, names))
