"""miRBase's files: where they lie in the data folder, and reading its miRNA.dat."""

import re

import pyarrow.csv

HAIRPINS, MATURES = "mirbase/hairpin.fa.gz", "mirbase/mature.fa.gz"
POSITIONS = "mirbase/mature_in_hairpin.tsv.gz"


def read_matures(data):
    options = pyarrow.csv.ParseOptions(delimiter="\t")
    return pyarrow.csv.read_csv(data / POSITIONS, parse_options=options)


def hairpins_of_dat(text):
    return "".join(
        f">{name} {accession} {_field(entry, 'DE')}\n{_sequence(entry)}\n"
        for name, accession, entry in _entries(text)
    )


def positions_of_dat(text):
    rows = [("hairpin", "hairpin_acc", "mature", "mature_acc", "start", "end", "evidence")]
    for name, accession, entry in _entries(text):
        for feature in re.split(r"(?m)^FT   (?=\S)", entry)[1:]:
            if span := re.match(r"miRNA +(\d+)\.\.(\d+)", feature):
                given = dict(re.findall(r'/(\w+)="?([^"\n]*)', feature))
                mature = given["product"], given["accession"], *span.groups()
                rows.append((name, accession, *mature, given.get("evidence", "")))
    return "".join("\t".join(row) + "\n" for row in rows)


def _entries(text):
    for entry in filter(str.strip, re.split(r"(?m)^//", text)):
        yield _field(entry, "ID").split()[0], _field(entry, "AC").rstrip(";"), entry


def _field(entry, code):
    return " ".join(re.findall(rf"(?m)^{code}   (.*\S)", entry))


def _sequence(entry):
    return re.sub(r"[^A-Z]", "", entry.partition("\nSQ ")[2].partition("\n")[2].upper())
