"""The report in Chromium, with real keys, clicks, the clipboard, downloads and printing."""

import base64
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from mirscan.candidates.schema import Completeness, LibrarySummary, Recall
from mirscan.output import report

MARKUP = "</script><img src=x onerror=document.title='hacked'><!--{{7*7}}&amp;"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def show(browser, written):
    def open_report(prediction, name_prefix=None):
        path = written(prediction, name_prefix)
        browser.visit(path(".html").as_uri())
        return path

    return open_report


def loci_of(prediction):
    return prediction.candidates.sort_by("rank").to_pylist()


def column(browser, number):
    return browser.texts(f".locus td:nth-child({number})")


def ranks(browser):
    return [int(rank.replace(",", "")) for rank in column(browser, 1)]


def search(browser, text):
    browser.find("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE)
    browser.driver.execute_cdp_cmd("Input.insertText", {"text": text})
    return ranks(browser)


def choose(browser, menu, label):
    Select(browser.find(f"#{menu}")).select_by_visible_text(label)
    return ranks(browser)


def pasted(browser):
    field = browser.find("#search")
    field.send_keys(Keys.CONTROL, "a", "v")
    return field.get_property("value")


def printout(browser, tool, folder):
    pdf = browser.driver.execute_cdp_cmd("Page.printToPDF", {"preferCSSPageSize": True})["data"]
    (folder / "page.pdf").write_bytes(base64.b64decode(pdf))
    return "".join(tool("pdftotext", "-raw", folder / "page.pdf", "-").split())


def with_evidence(prediction, edited):
    changes = {
        rank: {"overlaps": [None, "repeat", "coding,repeat", None][rank % 4]}
        | {"reads_5p": 4.5 * (rank - 1), "reads_3p": 0.0, "confirmed": rank > 25}
        for rank in range(1, len(prediction.candidates) + 1)
    }
    return edited(prediction, changes)


def test_sorting_and_paging(predicted, browser, show):
    show(prediction := predicted())
    assert ranks(browser) == list(range(1, 26))
    browser.click("Next")
    assert ranks(browser) == [26, 27, 28, 29, 30]
    choose(browser, "page-size", "100 a page")
    copies = sorted(locus["copies"] for locus in loci_of(prediction))
    for expected in (copies, copies[::-1]):
        browser.click("Copies")
        assert list(map(int, column(browser, 10))) == expected
    browser.click("Family")
    assert ranks(browser) == sorted(range(1, 31), key=lambda rank: rank % 3 == 0)


def test_a_focused_row_lets_keys_through(predicted, browser, show):
    show(prediction := predicted(4))
    rows = browser.driver.find_elements("css selector", ".locus")
    rows[1].send_keys(Keys.TAB)
    assert browser.driver.switch_to.active_element == rows[2]
    ActionChains(browser.driver).double_click(rows[2].find_element("tag name", "code")).perform()
    assert browser.driver.switch_to.active_element == rows[2]
    ActionChains(browser.driver).key_down(Keys.CONTROL).send_keys("c").key_up(
        Keys.CONTROL
    ).perform()
    rows[3].send_keys(Keys.ENTER)
    assert "open" in rows[3].get_attribute("class")
    assert pasted(browser).strip() == loci_of(prediction)[2]["sequence_3p"]


def test_a_mature_finds_every_locus_that_holds_it(predicted, edited, browser, show):
    mature, prediction = "UGAGGUAGUAGGUUGUAUAGUU", predicted(10)
    places = {2: "C" * 9 + mature, 5: mature[2:], 7: "C" * 50 + mature[:-2], 10: "C" * 30 + mature}
    places[3] = "C" * 9 + mature.replace("UUGU", "UAGU")
    show(
        edited(
            prediction, {rank: {"sequence": text.ljust(70, "C")} for rank, text in places.items()}
        )
    )
    for text in (mature, mature.replace("U", "T").lower(), f" 5′-{mature}-3′ "):  # noqa: RUF001
        assert search(browser, text) == [2, 5, 7, 10]
    assert search(browser, f"AAAAAAAAAA{loci_of(prediction)[0]['sequence']}") == [1]


def test_regions_as_people_write_them(predicted, browser, show):
    show(prediction := predicted(30, ("chr1",)))
    rank_at = {locus["start"]: locus["rank"] for locus in loci_of(prediction)}
    both = sorted([rank_at[1100], rank_at[1200]])
    spellings = [
        "chr1:1,170-1,201",
        "chr1: 1170 - 1201",
        "Chr1:1170..1201",
        "1:1,170\N{EN DASH}1,201",
    ]
    assert [search(browser, text) for text in spellings] == [both] * 4
    assert search(browser, "chr1:1,171-1,200") == search(browser, "chr2:1170-1201") == []
    assert search(browser, "chr1:1101") == [rank_at[1100]]
    assert search(browser, browser.texts(".locus td:nth-child(2) small")[0]) == [rank_at[1100]]


def test_names_as_the_databases_spell_them(predicted, edited, browser, show):
    genes = {
        1: ("let-7a-1", "let-7", "hsa-let-7a-1"),
        2: ("let-7-o1", "let-7", "Hsa-Let-7-P2a1_pre"),
        4: ("mir-21", "mir-21", "Hsa-Mir-21_pre"),
        5: ("mir-210", "mir-210", "hsa-mir-210"),
        7: ("MIR156a", "MIR156", "ath-MIR156a"),
        8: ("mir-15", "mir-15", "Mmu-Mir-15-P1_pre"),
        10: ("mir-BART1", "ebv-mir-BART1", "ebv-mir-BART1"),
    }
    keys = "name", "family", "match"
    show(
        edited(
            predicted(10),
            {rank: dict(zip(keys, names, strict=True)) for rank, names in genes.items()},
        )
    )
    expected = {
        "hsa-let-7a-5p MIRLET7A1 let7a": [1],
        "Hsa-Let-7-P2a1_3p* Mmu-Let-7-P2a1-v1_pre let-7-o1": [2],
        "let-7 LET-7 cel-let-7-5p": [1, 2],
        "hsa-miR-21-5p miR21 Hsa-Mir-21_5p MIR-21 microRNA-21 hsa-miR-21*": [4],
        "ath-miR156a-5p miR156 MIR156A": [7],
        "ebv-miR-BART1-5p bart": [10],
    }
    for spellings, found in expected.items():
        for name in spellings.split():
            assert (name, search(browser, name), browser.texts("#notes")) == (name, found, [""])
    for name, found in (("hsa-let-7g-5p", [1, 2]), ("hsa-miR-195-5p", [8])):
        assert search(browser, name) == found
        assert "these are of its family" in browser.find("#notes").text
    assert search(browser, "hsa-miR-2") == []
    assert "try its mature sequence" in browser.find("#notes").text


def test_a_capped_list_keeps_its_genes_and_says_what_was_not_searched(
    predicted, browser, show, monkeypatch
):
    monkeypatch.setattr(report, "MOST_ROWS", 10)
    show(predicted(20))
    assert "holds 17 of 20 loci" in browser.find("#capped").text
    assert not browser.find("#notes").is_displayed()
    assert search(browser, "mir-20") == [20]
    assert "3 lower-ranked loci were not searched" in browser.find("#notes").text


def test_filters_combine_and_their_rows_download_as_in_the_files(predicted, edited, browser, show):
    path = show(
        prediction := with_evidence(predicted(60, ("chr2", '=a"b', "chr10")), edited), "cel"
    )
    assert choose(browser, "status", "Novel") == list(range(3, 61, 3))
    assert choose(browser, "tier", "Below") == list(range(21, 61, 3))
    assert choose(browser, "overlap", "Repeat") == [21, 30, 33, 42, 45, 54, 57]
    kept = choose(browser, "reads", "100 reads or more")
    assert kept == [30, 33, 42, 45, 54, 57]
    lines = path(".tsv").read_text().splitlines()
    assert browser.download("TSV", "loci.tsv").splitlines() == [lines[at] for at in (0, *kept)]
    ids = {locus["id"] for locus in loci_of(prediction) if locus["rank"] in kept}
    bed = [line for line in path(".bed").read_text().splitlines() if line.split("\t")[3] in ids]
    assert browser.download("BED", "loci.bed").splitlines() == bed
    browser.click("Show all")
    assert browser.download("FASTA", "loci.fa") == path(".fa").read_text()


def test_a_copied_link_opens_its_locus(predicted, browser, show):
    show(prediction := predicted(30, ("a&b#é%",)))
    locus = loci_of(prediction)[27]
    search(browser, locus["name"])
    browser.find(".locus").click()
    browser.click("Copy link")
    browser.wait(lambda: "Copied" in browser.texts("button"))
    browser.visit(pasted(browser))
    assert (ranks(browser), browser.texts(".details dd")[0]) == ([28], locus["id"])
    browser.click("Show all")
    assert "#" not in browser.driver.current_url


def test_drawings_colour_the_arms_and_keep_letters_apart(predicted, browser, show):
    show(prediction := predicted(10))
    drawings = browser.driver.execute_script(
        """all(".locus:not(.open)").forEach((row) => row.click());
        const letters = (drawing, role) => [...drawing.querySelectorAll(`[class^=on-${role}]`)];
        return all(".lettered").map((drawing) => ({
          arms: ["mature", "star"].map((role) =>
            letters(drawing, role).map((node) => node.textContent).join("")),
          points: letters(drawing, "").map((node) => ["x", "y"].map((a) => +node.getAttribute(a))),
        }));"""
    )
    for locus, drawing in zip(loci_of(prediction), drawings, strict=True):
        arms = [locus["sequence_5p"] or "", locus["sequence_3p"] or ""]
        assert drawing["arms"] == (arms if locus["mature_arm"] == "5p" else arms[::-1])
        points = np.array(drawing["points"]) @ [1, 1j]
        assert len(points) == len(locus["sequence"])
        assert abs(points - points[:, None])[np.triu_indices(len(points), 1)].min() > 10


def test_a_saved_drawing_carries_its_colours(predicted, browser, show):
    show(prediction := predicted(1))
    saved = ElementTree.fromstring(browser.download("Save hairpin as SVG", "mir-1.svg"))
    letters = "".join(text.text for text in saved.iter(f"{SVG}text"))
    assert letters.startswith(loci_of(prediction)[0]["sequence"])
    assert saved.find(f"{SVG}path[@class='mature']").get("stroke") == "rgb(200, 67, 31)"
    assert saved.get("fill") == "none"


def test_reads_lie_under_their_letters(predicted, browser, show):
    (locus,) = loci_of(prediction := predicted(1))
    reads = {"id": [locus["id"]] * 3, "start": [46, 4, -3], "end": [68, 26, 18]}
    reads |= {"antisense": [False, False, True], "reads": [7.5, 1200.0, 300.0]}
    show(replace(prediction, reads=pa.table(reads)))
    pile = ElementTree.fromstring(browser.download("Save reads as SVG", "mir-1.reads.svg"))
    letters = [text for text in pile if text.get("class", "").startswith("letter on-")]
    covered = []
    for bar in (rect for rect in pile if rect.get("class", "").startswith("read ")):
        left, width = float(bar.get("x")), float(bar.get("width"))
        under = (text.text for text in letters if left < float(text.get("x")) < left + width)
        covered.append((bar.get("class").split()[1], "".join(under)))
    arms = [("sense", locus[f"sequence_{arm}"]) for arm in ("5p", "3p")]
    assert covered == [("antisense", locus["sequence"][:18]), *arms]
    assert browser.texts(".pile .level") == ["1,200", "300"]
    assert "1,507.5 reads" in browser.find(".details .note").text


def test_libraries_are_listed(predicted, edited, browser, show):
    prediction = with_evidence(predicted(), edited)
    lengths = {"21": 500, "22": 1500}
    library = LibrarySummary(
        "<b>leaf", "FASTQ", "TGGAATTC", None, [0, 0], 2000, 1900, 90, 8, lengths
    )
    show(replace(prediction, summary=replace(prediction.summary, libraries=[library])))
    cells = ["<b>leafFASTQ", "TGGAATTC", "2,000", "1,900", "90", "8", "peak at 22"]
    assert browser.texts("#libraries td") == cells
    assert "Reads confirm 2." in browser.texts(".tiles .novel")[0]


def test_a_printout_cuts_nothing_off(predicted, edited, browser, show, tool, tmp_path):
    long = {
        "sequence": "G" * 150 + "ACUACUAC" + "C" * 150,
        "structure": "(" * 150 + "." * 8 + ")" * 150,
    }
    prediction = with_evidence(predicted(30, ("scaffold_" + "long" * 12,)), edited)
    show(prediction := edited(prediction, {1: long}))
    printed = printout(browser, tool, tmp_path)
    for locus in loci_of(prediction):
        assert f"{locus['chrom']}:{locus['start'] + 1:,}-{locus['end']:,}" in printed
    assert printed.count("coding,repeat") == 8
    assert "C" * 68 + ")" * 68 in printed
    assert len(ranks(browser)) == 25


def test_one_locus_prints_alone(predicted, browser, show, tool, tmp_path):
    show(prediction := predicted(5))
    browser.driver.execute_script("print = () => {}")  # headless Chromium has no dialog
    browser.click("Print")
    printed = printout(browser, tool, tmp_path)
    assert "worm.fa.gz" in printed and loci_of(prediction)[0]["sequence"] in printed
    assert "mir-2" not in printed
    assert "mir-2" in printout(browser, tool, tmp_path)


def test_the_top_names_the_genome_and_shows_the_cut_off(predicted, browser, show):
    show(prediction := predicted())
    assert browser.find("h1").text == "microRNA genes of worm.fa.gz"
    complete, _, _, novel = browser.texts(".tiles li")
    assert complete.startswith("75% complete It has 3 of the 4 families expected in Nematoda")
    assert novel.startswith("6 novel") and "4 below the cut-off" in novel
    assert (
        "10 novel loci, with 50% recall (90% interval 40% to 60%) and about 3 false calls"
        in browser.find("#recall").text
    )
    browser.click("Copy")
    browser.wait(lambda: "Copied" in browser.texts("button"))
    assert pasted(browser) == prediction.summary.methods


def test_a_locus_says_why_it_ranks_there(predicted, edited, browser, show):
    parts = {"score_cut_site": 1.5, "score_repeat": -2.0, "score_fold": 3.3, "score_seed": 0.0}
    show(edited(predicted(1), {1: parts | {"status": "novel", "false_calls": 2.5}}))
    reasons = browser.texts(".reasons li")
    assert [reason[:4] for reason in reasons] == ["+3.3", "+1.5", "\N{MINUS SIGN}2.0"]
    assert "How repetitive" in reasons[2]
    assert "about 2.5 would be false calls" in browser.find(".reasons").text


def test_the_pictures_show_every_family_and_lead_to_their_loci(predicted, browser, show):
    prediction, missing = predicted(3, ("I",)), [f"mir-{number}" for number in range(50, 250)]
    completeness = Completeness(["Metazoa"], 202, 2, 0.01, sorted(missing))
    summary = replace(
        prediction.summary, completeness=completeness, families={"mir-1": 1, "mir-2": 4}
    )
    show(replace(prediction, summary=summary))
    assert (browser.texts(".missing li"), browser.texts(".copies li")) == (
        missing,
        ["mir-2 4", "mir-1 1"],
    )
    browser.find(".copies a").click()
    browser.wait(lambda: ranks(browser) == [2])
    browser.click("Show all")
    tick, bar = (browser.find(f"#genome-map .{name}") for name in ("novel", "bar"))
    share = (tick.rect["x"] - bar.rect["x"]) / bar.rect["width"]
    assert share == pytest.approx(loci_of(prediction)[2]["start"] / 300, abs=0.01)
    browser.driver.execute_script("arguments[0].scrollIntoView()", tick)
    ActionChains(browser.driver).move_to_element(tick).click().perform()
    browser.wait(lambda: ranks(browser) == [3])


def test_markup_is_shown_as_text(predicted, edited, browser, show):
    prediction = edited(predicted(1, (MARKUP,)), {1: {MARKUP: MARKUP, "name": MARKUP}})
    summary = replace(
        prediction.summary,
        positives=replace(prediction.summary.positives, file=MARKUP),
        completeness=Completeness([MARKUP], 2, 1, 0.5, [MARKUP]),
        families={MARKUP: 1},
        genome_files=[MARKUP],
        methods=MARKUP,
    )
    show(replace(prediction, summary=summary))
    assert browser.texts("img") == []
    places = "title h1 .locus .facts .evidence .copies .missing #completeness #paragraph #run"
    assert all(MARKUP in browser.texts(place)[0] for place in places.split())


@pytest.mark.parametrize("count", [0, 3])
def test_a_page_with_little_to_say(predicted, browser, show, count):
    prediction = predicted(count)
    summary = replace(
        prediction.summary,
        hairpins=None,
        method=None,
        genome_files=[],
        recall=Recall("The genome was not scanned."),
        completeness=Completeness([], 0, 0, None, []),
    )
    path = show(replace(prediction, summary=summary, positives=prediction.positives[:0]))
    text = browser.find("body").text
    assert "microRNA genes of chr2" in text and "The genome was not scanned." in text
    assert "Scores are not probabilities" in text and not browser.texts(".plot")
    assert ("No locus is on the list" in text) == (count == 0)
    page = path(".html").read_text(encoding="utf-8")
    assert not re.search(r'\bsrc=|href="[^#]|url\(|@import|fetch\(', page)
