"""The docs' commands and examples work as written."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mirscan.cli.main import mirscan

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND = re.compile(r"^[ $]*mirscan (?:-q )?(\w(?:\\\n|[^\n#>|])+)", re.MULTILINE)
CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
INLINE_CODE = re.compile(r"`([^`]+)`")


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in PAGES for block in pattern.findall(page.read_text())]


@pytest.fixture
def inputs(tmp_path, monkeypatch, human, precursors):
    """Small stand-ins for the files that the docs name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    told = [f"hsa-mir-{number}" for number in ("10a", "17", "31", "34a", "122", "143")]
    untold = [f"hsa-mir-{number}" for number in (1304, 3919, 1265, 629)]  # of no shipped family
    names = ["hsa-mir-1-1", "hsa-mir-133a-2", *told, *list(precursors)[:20]]
    planted = "".join(
        human[500 * place :][:500] + precursors[name] for place, name in enumerate(told + untold)
    )
    points = np.random.default_rng(0).normal(size=(60, 2)) + np.arange(60)[:, None] // 20
    texts = {
        "genome.fa": f">chr1\n{human[249_000:263_000]}{planted}\n",
        "relative.fa": f">scaffold\n{human[251_000:252_000]}\n",
        "hairpin.fa": "".join(f">{name}\n{precursors[name]}\n" for name in names),
        "mature.fa": ">hsa-miR-1-3p\nUGGAAUGUAAAGAAGUAUGUAU\n",
        "sequences.fa": f">let-7b\n{precursors['hsa-let-7b']}\n",
        "genes.gff3": "##gff-version 3\nchr1\t.\tCDS\t100\t900\t.\t+\t0\tID=a\n",
        "features.tsv": "id\tx\ty\n"
        + "".join(f"r{i}\t{x}\t{y}\n" for i, (x, y) in enumerate(points)),
        "labels.tsv": "id\tlabel\nr0\t1\nr1\t1\nr58\t-1\nr59\t-1\n",
    }
    for name, text in texts.items():
        Path(name).write_text(text)
    shutil.copytree(ROOT / "example", "example")


def test_shell_blocks_run_in_order(inputs):
    for block in blocks("sh"):
        done = subprocess.run(["bash", "-eo", "pipefail", "-c", block], capture_output=True)
        assert done.returncode == 0, f"{block}\n{done.stderr.decode()}"
    header, *picked = (line.split("\t") for line in Path("picked.tsv").read_text().splitlines())
    assert {row[header.index("status")] for row in picked} == {"novel"}
    assert Path("templates.fa").read_text().count(">") == len(picked)
    assert Path("families.tsv").read_text().startswith("family\tmirscan_out\trelative_out\n")
    assert Path("hairpins.fa").read_text().startswith(">chr1_")


def test_python_blocks_run(inputs):
    for block in blocks("python"):
        exec(block, {})
    # The example holds copies of repeat-like precursors, which must not hide its own species.
    assert Path("api_out/candidates.tsv").read_text().count("\tknown\t") >= 5


def test_the_config_file_is_accepted(inputs):
    (block,) = blocks("toml")
    Path("options.toml").write_text(block)
    subprocess.run(["mirscan", "plan", "genome.fa", "--config", "options.toml"], check=True)
    assert '"temperature": 25' in Path("mirscan_out/plan.json").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_options_and_links_exist(page):
    text = page.read_text()
    code = "\n".join([*CODE_BLOCK.findall(text), *INLINE_CODE.findall(CODE_BLOCK.sub("", text))])
    for line in COMMAND.findall(code):
        name, *words = line.split()
        command = mirscan.commands[name]
        commands = [command, *getattr(command, "commands", {}).values()]
        options = [option for each in commands for option in each.params]
        flags = {flag for option in options for flag in option.opts + option.secondary_opts}
        flags.add("--help")
        assert {word for word in shlex.split(" ".join(words)) if word[:2] == "--"} <= flags
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings}
