import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from fewsplice.report import inventory
from fewsplice.report.figures import canvas, ensembles
from fewsplice.report.figures.logos import letter_heights
from fewsplice.report.study import Study
from fewsplice.steps import report_page
from report import gathered
from report.gathered import CLASSIFIERS, ENSEMBLES

ODD_NAME = '<script>document.title="ran"</script>$\\frac$'
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# Loads the page in frames of two widths, and writes what a reader would get into its own body.
PROBE = """<iframe src="report.html" width="1400"></iframe>
<iframe src="report.html" width="375"></iframe>
<script>onload = () => document.body.textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => {
    page.querySelectorAll("details").forEach(fold => fold.open = true);
    return {
      title: page.title,
      scripts: page.scripts.length,
      first: page.querySelector("h2").innerText,
      drawn: [...page.images].map(image => image.naturalWidth > 0),
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      names: page.body.innerText.includes("document.title"),
    };
  }));
</script>"""


def write(folder, *studies, usage=gathered.USAGE):
    paths = [folder / f"input{index}.json" for index in range(len(studies) + 1)]
    for path, content in zip(paths, (gathered.PROVENANCE, *studies), strict=True):
        path.write_text(json.dumps(content))
    report_page.main(
        folder / "report.html", folder / "figures", folder / "report.md", paths[0], paths[1:], usage
    )
    return (folder / "report.md").read_text("utf-8")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    write(
        folder,
        gathered.ensembles(
            lambda method, ratio, **_: "killed" if (method, ratio) == ("STEP", 20) else 0.5,
            noise=0,
            organisms=[ODD_NAME],
            budgets=["stated", 0.05],
            methods=(*ENSEMBLES, ODD_NAME),
        ),
        gathered.adaptation(noise=0, methods=(*CLASSIFIERS, "motif_em"), simulated=True),
        gathered.genomes(),
    )
    return folder


def test_every_figure_is_written_in_three_formats_and_linked(results):
    links = re.findall(r"!\[.*\]\((.*)\)", (results / "report.md").read_text("utf-8"))
    assert len(links) == 10 and len(list((results / "figures").iterdir())) == 30
    for link in links:
        assert (results / link).read_bytes().startswith(b"\x89PNG")
        assert ElementTree.parse((results / link).with_suffix(".svg")).getroot().tag.endswith("svg")
        pdf = (results / link).with_suffix(".pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf
        assert " data" not in (results / link).with_suffix(".svg").read_text("utf-8")


def test_the_findings_the_main_figure_and_the_tables_come_before_the_verdicts(results):
    summary = (results / "report.md").read_text("utf-8")
    sections = re.findall(r"^## (.*)", summary, re.MULTILINE)
    assert sections[:5] == ["Findings", "Table 1", "Table 5.4", "Genomes", "Verdicts"]
    opening = summary.partition("## Table 1")[0]
    assert re.findall(r"figures/(\w*)", opening) == ["auprc_by_ratio"]
    assert "Table 1 has gaps: 8 cells failed." in opening
    assert "At 2,500 labels, the mean auPRC over 3 organisms is 0.500 for motif_em" in opening
    assert "0.505 with 0 genes and 0.805 with all genes" in opening


def test_bands_are_the_corrected_error_over_all_repeats():
    study = Study(gathered.ensembles(organisms=["a", "b"], ratios=[99], methods=["LBE"], repeats=3))
    scores = study.cells["auprc"].to_numpy().reshape(2, 12)
    error = np.sqrt((scores.var(axis=1, ddof=1) * (1 / 12 + 1 / 9)).sum()) / 2
    points = canvas.mean_points(study.cells.assign(panel=""), "ratio")
    assert (points["y"].item(), points["error"].item()) == pytest.approx((scores.mean(), error))


def test_the_figure_against_labels_has_a_point_for_each_number_of_labels(monkeypatch):
    scores = {0.1: 0.7, "stated": 0.2, 0.05: 0.6, 0.01: 0.2}  # two of them label 14 sites
    study = gathered.ensembles(
        lambda budget, **_: scores[budget], 0, ratios=[5], budgets=scores, methods=["LBE"]
    )
    monkeypatch.setattr(ensembles, "finish", lambda figure, *_: figure)
    (figure,) = ensembles.auprc_by_labels(Study(study))
    points = figure.axes[0].lines[0].get_xydata()
    np.testing.assert_allclose(points, [[14, 0.2], [72, 0.6], [144, 0.7]])


def test_each_of_several_annotations_is_listed_with_its_checksum():
    files = {"origin": {"annotation": ["a.tab", "b.tab"]}, "sha256": {"annotation": ["aa", "bb"]}}
    [table] = inventory.dataset_origins({"mine": files}).blocks
    listed = [(row[2].text, *row[2].details) for row in table.panels[0].rows]
    assert listed == [("a.tab", "SHA-256 aa"), ("b.tab", "SHA-256 bb")]


def test_the_page_needs_no_other_file(results):
    page = (results / "report.html").read_text("utf-8")
    assert set(re.findall(r'(?:src|href)="(#|\w*)', page)) == {"#", "data"}
    assert "<script" not in page


def test_the_page_has_the_published_values_the_caveats_and_the_costs(results):
    page = (results / "report.html").read_text("utf-8")
    for text in ("0.452 (+0.048)", "64.20 (−14.20)", "standardises", "The data are simulated"):
        assert text in page and text in (results / "report.md").read_text("utf-8")
    for text in ("1,234.5", "a_thaliana/genome.fa.gz", "ab" * 32, "p, corrected"):
        assert text in page


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_a_browser_shows_it_wide_and_narrow(results, tmp_path):
    (results / "probe.html").write_text(PROBE)
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *("--allow-file-access-from-files", f"--user-data-dir={tmp_path}", "--dump-dom"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]
    shown = subprocess.run(
        [CHROMIUM, *flags, (results / "probe.html").as_uri()],
        capture_output=True,
        text=True,
        timeout=300,
    )
    views = json.loads(re.search(r"<body>(.*)</body>", shown.stdout, re.DOTALL)[1])
    assert len(views) == 2
    for view in views:
        assert view.pop("title").startswith("fewsplice")
        assert view == {
            "scripts": 0,
            "first": "Findings",
            "drawn": [True] * 10,
            "overflow": 0,
            "names": True,
        }


def test_the_smallest_study_gives_a_page_with_the_same_bytes_every_time(tmp_path):
    study = gathered.ensembles(
        organisms=["one"], ratios=[7], folds=2, methods=["LBE"], site="donor"
    )
    summary = write(tmp_path, study, usage={})
    assert "E1" not in summary and "9 not tested" in summary
    assert "Table 1: 9 claims not tested" in (tmp_path / "report.html").read_text("utf-8")
    assert "No published value matches" in summary
    first = (tmp_path / "report.html").read_bytes()
    write(tmp_path, study, usage={})
    assert (tmp_path / "report.html").read_bytes() == first


def test_a_study_of_new_methods_alone_beside_one_with_no_results(tmp_path):
    nothing = gathered.ensembles(
        lambda ratio, **_: None if ratio == 5 else "killed", organisms=["one"]
    )
    alone = gathered.adaptation(source="one", targets=["two"], sizes=[300], methods=["motif_em"])
    summary = write(tmp_path, nothing, alone)
    assert "Table 1 has no results" in summary and "13 not tested" in summary


def test_purity_pools_the_picks_of_folds_that_stop_at_different_rounds(monkeypatch):
    study = gathered.ensembles(organisms=["one"], ratios=[5], folds=2, methods=["STEO"])
    study["cells"][0]["picks"] = [[2, 2, 4, 4], [0, 0, 4, 3], [4, 1, 0, 0]]
    study["cells"][1]["picks"] = [[6, 0, 4, 0]]
    monkeypatch.setattr(ensembles, "finish", lambda figure, *_: figure)
    with canvas.house_style():
        (figure,) = ensembles.purity(Study(study), Study(study).cells)
    true_sites, decoys = (axes.lines[0].get_xydata().tolist() for axes in figure.axes)
    assert true_sites == [[1, 0.25], [3, 0.25]]
    assert decoys == [[1, 0.5], [2, 0.75]]


def test_purity_pools_neighbouring_rounds_of_a_long_run(monkeypatch):
    study = gathered.ensembles(organisms=["one"], ratios=[4], folds=1, methods=["STEP"])
    study["cells"][0]["picks"] = [[1, 1, 0, 0], [3, 0, 0, 0]] * 10
    monkeypatch.setattr(ensembles, "finish", lambda figure, *_: figure)
    (figure,) = ensembles.purity(Study(study), Study(study).cells)
    purity, chance = figure.axes[0].lines
    assert purity.get_xydata().tolist() == [[first + 0.5, 0.25] for first in range(1, 20, 2)]
    assert list(chance.get_ydata()) == [0.2, 0.2]


def test_a_logo_shows_information_in_bits():
    frequencies = np.array([[1, 0, 0, 0], [0.5, 0, 0.5, 0], [0.25] * 4])
    expected = [[2, 0, 0, 0], [0.5, 0, 0.5, 0], [0] * 4]
    np.testing.assert_allclose(letter_heights(frequencies), expected, atol=1e-12)


def test_a_size_with_too_few_true_sites_to_search(tmp_path):
    study = gathered.adaptation(
        targets=["fly"],
        sizes=[100, 2500],
        features=["1mer"],
        methods=["em_lr_both"],
        tuning="budget",
    )
    for cell in study["cells"]:
        if cell["size"] == 100:
            cell |= {"grid": [], "labelled_true_sites": 1}
    text = write(tmp_path, study)
    assert "alpha_beta_grid.png" in text
    assert "With 100 labels there is one true site" in text


def test_donors_are_named_before_any_result(tmp_path):
    study = gathered.ensembles(organisms=["fly"], methods=["LBE"], site="donor")
    assert "The sites are donors" in write(tmp_path, study).partition("## Findings")[0]
