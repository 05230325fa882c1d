import os
import random
import shlex
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pyarrow as pa
import pytest
from Bio.Seq import reverse_complement
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from mirscan.candidates.schema import (
    CANDIDATES,
    Completeness,
    PositivesUsed,
    Prediction,
    Recall,
    RecallPoint,
    Summary,
)
from mirscan.cli.main import run
from mirscan.output.methods import methods_paragraph
from mirscan.output.writers import SUFFIXES, write_prediction
from mirscan.workspace.outputs import Outputs

STRUCTURE = ".." + "(" * 10 + "..." + "(" * 18 + "." * 9 + ")" * 28
SPACING = 100
ARM_OFFSETS = {"5p": 4, "3p": 46}
ARM_LENGTH = 22
CURVE = [
    RecallPoint(0, 0, 0, 0.1, 9.0, 0.0),
    RecallPoint(10, 0.5, 0.4, 0.6, 2.0, 3.0),
    RecallPoint(100, 0.75, 0.5, 1, -1.0, 80.0),
]
CHROMIUM = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1360,1000",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


def locus_at(genome, chrom, start, rank):
    strand = "+-"[rank % 2]
    end = start + len(STRUCTURE)
    letters = genome[chrom][start:end]
    sequence = (letters if strand == "+" else reverse_complement(letters)).replace("T", "U")
    status = ("novel", "known", "homolog")[rank % 3]
    locus = {
        "id": f"{chrom}_{start + 37}_{'pm'[rank % 2]}",
        "chrom": chrom,
        "start": start,
        "end": end,
        "strand": strand,
        "score": 10 / rank,
        "status": status,
        "rank": rank,
        "tier": "listed" if rank <= 20 else "below",
        "mature_arm": "5p" if rank % 4 < 2 else "3p",
        "copies": 1 + rank * 7 % 11,
        "mfe": -20.100000381469727,
        "sequence": sequence,
        "structure": STRUCTURE,
    }
    if status != "novel":
        locus |= {"family": f"mir-{rank}", "match": f"cbr-mir-{rank}a", "identity": 0.98765}
        locus["name"] = f"mir-{rank}"
    # Every fifth locus lacks its 3p arm, and every tenth has none at all.
    for arm in ("5p", "3p")[: 2 - (rank % 5 == 0) - (rank % 10 == 0)]:
        offset = ARM_OFFSETS[arm]
        first = start + offset if strand == "+" else end - offset - ARM_LENGTH
        locus |= {
            f"start_{arm}": first,
            f"end_{arm}": first + ARM_LENGTH,
            f"sequence_{arm}": sequence[offset : offset + ARM_LENGTH],
            f"source_{arm}": "prediction",
        }
    return locus


@pytest.fixture
def predicted(tmp_path):
    """Makes a prediction on a random genome, which is saved as genome.fa. Rows are in no order."""

    def make(count=30, chroms=("chr2", "NC_003279.8", "chr10")):
        chance = random.Random(0)
        genome = {name: "".join(chance.choices("ACGT", k=SPACING * count)) for name in chroms}
        records = "".join(f">{name}\n{letters}\n" for name, letters in genome.items())
        (tmp_path / "genome.fa").write_text(records, encoding="utf-8")
        loci = [
            locus_at(genome, chance.choice(chroms), SPACING * place, rank)
            for place, rank in enumerate(chance.sample(range(1, count + 1), count))
        ]
        statuses = Counter(locus["status"] for locus in loci)
        summary = Summary(
            mirscan_version="1.2.3",
            genome_checksum="0123456789abcdef" * 4,
            bases=sum(map(len, genome.values())),
            records=len(genome),
            hairpins=1234,
            settings={"window": 600, "overlap": 100, "temperature": 37.0, "rule": "nested"},
            method="sites",
            positives=PositivesUsed(
                "hairpin.fa", "fedcba9876543210" * 4, 90, 80, 7, "animal", None, ["cbr"]
            ),
            counts={"total": count} | {key: statuses[key] for key in ("known", "homolog", "novel")},
            cutoff="The list ends where recall levels off.",
            recall=Recall("From 40 held-out families.", CURVE[1], CURVE),
            completeness=Completeness(["Metazoa", "Nematoda"], 4, 3, 0.75, ["let-7"]),
            families=dict(Counter(locus["family"] for locus in loci if "family" in locus)),
            genome_files=["worm.fa.gz"],
            versions={"mirscan": "1.2.3", "ViennaRNA": "2.8.0", "BLAST+": None},
        )
        summary = replace(summary, methods=methods_paragraph(summary))
        records = pa.table({"name": list(genome), "length": list(map(len, genome.values()))})
        positives = {"name": ["cbr-mir-1a", "cbr-let-7"], "fate": ["ranked", "no hairpin"]}
        families = {"family": ["mir-1", "let-7"], "found": [True, False], "loci": [2, 0]}
        candidates = pa.Table.from_pylist(loci, CANDIDATES)
        tables = pa.table(positives), pa.table(families)
        return Prediction(candidates, summary, *tables, records=records)

    return make


@pytest.fixture
def written(tmp_path):
    """Writes a prediction, and gives a function from a suffix to its file."""

    def write(prediction, name_prefix=None, prefix="out/run.v1"):
        outputs = Outputs("predict", tmp_path / prefix, SUFFIXES)
        with outputs.drafts() as draft:
            write_prediction(prediction, draft, name_prefix)
        return outputs.path

    return write


@pytest.fixture
def tool():
    """Runs a program, or skips the test if it is not installed."""

    def run_program(program, *arguments):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
        done = subprocess.run([program, *arguments], capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run_program


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Runs mirscan in the test's folder. Gives what it printed, or its message if it must fail."""
    monkeypatch.chdir(tmp_path)

    def call(line, status=0):
        assert run(shlex.split(line)) == status
        printed = capsys.readouterr()
        assert not (status and printed.out)
        return printed.err if status else printed.out

    return call


@pytest.fixture
def edited():
    """Changes a prediction's loci: `changes` gives new values, or new columns, by rank."""

    def edit(prediction, changes):
        loci = [
            locus | changes.get(locus["rank"], {}) for locus in prediction.candidates.to_pylist()
        ]
        table = pa.Table.from_pylist(loci, prediction.candidates.schema)
        for name in dict.fromkeys(name for values in changes.values() for name in values):
            if name not in table.column_names:
                table = table.append_column(name, [[locus.get(name) for locus in loci]])
        return replace(prediction, candidates=table)

    return edit


@pytest.fixture(scope="session")
def chromium():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium or chromedriver is not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in CHROMIUM:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def browser(chromium, tmp_path):
    """Acts on a page as a reader would. Any error in the page's scripts fails the test."""
    downloads = tmp_path / "downloads"
    saving = {"behavior": "allow", "downloadPath": str(downloads)}
    chromium.execute_cdp_cmd("Browser.setDownloadBehavior", saving)

    def find(selector):
        return chromium.find_element("css selector", selector)

    def texts(selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)"
        return [" ".join(text.split()) for text in chromium.execute_script(script, selector)]

    def click(label):
        chromium.find_element("xpath", f"//button[.='{label}']").click()

    def wait(condition):
        return WebDriverWait(chromium, 20, 0.05).until(lambda _: condition())

    def download(label, name):
        click(label)
        wait(lambda: (downloads / name).exists() and not any(downloads.glob("*.crdownload")))
        return (downloads / name).read_text(encoding="utf-8")

    def visit(address):
        chromium.get("about:blank")
        chromium.get(address)

    actions = {act.__name__: act for act in (find, texts, click, wait, download, visit)}
    yield SimpleNamespace(driver=chromium, **actions)
    assert chromium.get_log("browser") == []
