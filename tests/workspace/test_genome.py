import io
import json
import zlib
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mirscan.errors import InputError
from mirscan.output.tables import write_bed
from mirscan.reference.known import Known
from mirscan.sequence import fasta
from mirscan.sequence.packing import is_masked
from mirscan.settings import ScanSettings
from mirscan.stages.export import export_windows
from mirscan.stages.extract import extract
from mirscan.stages.features import FeatureChoice, features
from mirscan.stages.label import label
from mirscan.stages.plan import plan
from mirscan.workspace import packer
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import Run
from mirscan.workspace.parts import Share


@pytest.fixture
def planned(tmp_path):
    def planned(text, name="run", part_size=None):
        (tmp_path / f"{name}.fa").write_text(text)
        return plan([tmp_path / f"{name}.fa"], tmp_path / name, ScanSettings(), part_size)

    return planned


def test_packing_does_not_depend_on_block_sizes(planned, human, monkeypatch):
    text = f">a\n{human[:3000]}{'N' * 500}{human[:900].lower()}\n>empty\n>b\n{human[5000:5600]}\n"
    whole = planned(text, "whole").plan
    monkeypatch.setattr(fasta, "BLOCK", 37)
    monkeypatch.setattr(packer, "CHUNK", 101)
    assert planned(text, "pieces").plan == whole


def test_rows_in_any_order_come_with_their_margins_on_their_strands(planned, human, monkeypatch):
    monkeypatch.setattr("mirscan.sequence.genome.READ_TOGETHER", 100)
    records = {"a": human[:700], "b": human[700:1000] + human[1000:1300].lower()}
    genome = planned("".join(f">{name}\n{letters}\n" for name, letters in records.items())).genome
    rows = [("b", 590, 600, "-"), ("a", 3, 400, "+"), ("b", 0, 7, "-"), ("a", 5, 9, "-")]
    table = pa.table(list(zip(*rows, strict=True)), names=["chrom", "start", "end", "strand"])
    expected = []
    for name, start, end, strand in rows:
        letters = f"{'N' * 20}{records[name]}{'N' * 20}"[start : end + 40].upper().replace("T", "U")
        mirror = letters[::-1].translate(str.maketrans("ACGU", "UGCA"))
        expected.append(letters if strand == "+" else mirror)
    assert genome.around(table, 20).to_pylist() == expected
    assert genome.around(table[:0]).to_pylist() == []


def test_case_counts_only_as_a_mask(planned, human):
    letters = human[:2000].upper()
    forms = (
        letters,
        letters.lower(),
        letters.replace("T", "U"),
        letters[:999] + letters[999:].lower(),
    )
    upper, lower, rna, masked = (planned(f">a\n{x}\n", str(n)).plan for n, x in enumerate(forms))
    assert upper == lower == rna and not upper.masked
    assert masked.masked and masked.genome_checksum != upper.genome_checksum


def test_a_later_format_is_refused(planned):
    path = planned(">a\nACGT\n").path
    fields = json.loads((path / "plan.json").read_text())
    (path / "plan.json").write_text(json.dumps(fields | {"format_version": 99}))
    with pytest.raises(InputError, match="later mirscan"):
        Run(path)


def test_positions_past_2_to_the_32_survive_every_stage(planned, human, example):
    size, skipped = 100_000, 43_000
    shift, text = size * skipped, f">a\n{'N' * 2000}{human[250_000:253_000]}\n"
    near, far = planned(text, "near", size), planned(text, "far", size)
    # The same run behind a gap, which a sparse file holds without using the disk.
    with (far.genome.folder / "bases.bin").open("wb") as bases:
        bases.seek(shift)
        bases.write((near.genome.folder / "bases.bin").read_bytes())
    length = near.plan.bases + shift
    pq.write_table(
        pa.table({"name": ["a"], "length": [length]}), far.genome.folder / "records.parquet"
    )
    checksums = [zlib.crc32(bytes(size))] * skipped + near.plan.part_checksums
    replace(far.plan, bases=length, part_checksums=checksums).write(far.path / "plan.json")
    far, known = Run(far.path), Known.read(example / "precursors.fa.gz")

    tables = []
    for run, part in ((near, 0), (far, skipped)):
        share = Share(part + 1, part + 1)
        extract(run, Workers(), share)
        features(run, Workers(), FeatureChoice(), share)
        tables.append(
            [run.hairpins.read(part), label(run, Workers(), known, "builtin", share).read(part)]
        )
    for ours, theirs in zip(*tables, strict=True):
        assert len(ours)
        for column in ("start", "end"):
            assert (ours[column].to_numpy() + shift == theirs[column].to_numpy()).all()
    hairpins, bed = tables[1][0], io.StringIO()
    assert far.genome.around(hairpins).to_pylist() == hairpins["sequence"].to_pylist()
    write_bed(hairpins, bed)
    assert bed.getvalue().startswith(f"a\t{hairpins['start'][0]}\t")
    export_windows(far, f"a:{length}-{length}", "bed", bed)
    assert f"\t{length}\t" in bed.getvalue()


def test_short_scaffolds_of_a_masked_genome_may_be_all_repeat(planned, human, monkeypatch):
    monkeypatch.setattr(packer, "CHUNK", 101)
    records = human[:999] + human[:999].lower(), human[:90].lower(), human[:999].lower()
    run = planned("".join(f">{n}\n{letters}\n" for n, letters in enumerate(records)))
    masked = [is_masked(run.genome.packed(*span)).sum() for span in run.genome.bounds]
    assert masked == [999, 90, 0]
