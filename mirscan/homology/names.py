"""What the names and headers of known miRNAs say: species, genus, family and clade."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import pyarrow as pa

NAME = re.compile(
    r"""(?:(?P<species>[a-z][a-z0-9]{2,6})-)??
    (?: (?:mir-)?(?P<word>bantam|iab-\d+)
      | (?P<animal>(?:mir|let|lin|lsy)-\d+)
      | mir(?P<plant>\d+)
      | (?P<novel>novel-\d+)
      | mir-(?P<viral>[a-z].*?)(?:-[35]p(?:\.\d)?)?$
    )""",
    re.IGNORECASE | re.VERBOSE,
)
GENUS = re.compile(r"\S+\s+MI(?:MAT)?\d+\s+([A-Z][a-z]+)\s")
CLADE_OF_STYLE = {"word": "animal", "animal": "animal", "plant": "plant", "viral": "virus"}
# miRBase names these like animals or plants, but they are neither: a slime mould,
# a dinoflagellate, a brown alga, a diatom and three oomycetes.
PROTISTS = frozenset({"ddi", "smc", "esi", "pti", "pin", "pra", "psj"})


class _Name(NamedTuple):
    species: str
    family: str
    clade: str  # as this entry alone suggests
    # The databases give some codes to different species: hvu is barley, Hvu is Hydra.
    code: str


def describe_names(entries: pa.Table) -> pa.Table:
    """`species`, `genus`, `family` and `clade` for each row; "" where it cannot be told.

    `entries` has `name`, and `header` if there is one.
    """
    names = entries["name"].to_pylist()
    headers = entries["header"].to_pylist() if "header" in entries.column_names else names
    parsed = [_parse(name, header) for name, header in zip(names, headers, strict=True)]
    clades = _clades(parsed)
    genera = [
        found[1] if clade != "virus" and (found := GENUS.match(header)) else ""
        for header, clade in zip(headers, clades, strict=True)
    ]
    columns = {
        "species": [name.species for name in parsed],
        "genus": genera,
        "family": [name.family for name in parsed],
        "clade": clades,
    }
    return pa.table({key: pa.array(values, pa.string()) for key, values in columns.items()})


def _parse(name: str, header: str) -> _Name:
    found = NAME.match(name)
    if not found or not (found["species"] or found["word"] or found["animal"] or found["plant"]):
        return _Name("", name, "", "")
    code, style = found["species"] or "", str(found.lastgroup)
    species = code.lower()
    # Viral and novel miRNAs are numbered within each species, so the species is in the family.
    if style == "viral":
        family = f"{species}-mir-{found[style]}"
    elif style == "novel":
        family = f"{species}-{found[style].lower()}"
    else:
        family = f"MIR{found[style]}" if style == "plant" else found[style].lower()
    clade = "virus" if "virus" in header.lower() else CLADE_OF_STYLE.get(style, "")
    return _Name(species, family, clade, code)


def _clades(names: list[_Name]) -> list[str]:
    """Each species goes with most of its entries."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for name in names:
        if name.clade and name.code and name.code not in PROTISTS:
            votes[name.code][name.clade] += 1
    verdicts = {code: max(sorted(count), key=count.__getitem__) for code, count in votes.items()}
    return [verdicts.get(name.code, "") for name in names]
