import csv
import json
import random
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fewsplice.report import formats
from fewsplice.steps import adaptation_table, ensemble_table
from report import gathered
from report.gathered import CLASSIFIERS, ENSEMBLES, ORGANISMS

ODD_NAMES = ("=1+1", "<b>a|b</b>", r"50%_of_$x&{y}#\z~^", "[*]", "_a_--b")


def write(folder, study):
    """Run the study's table step; the TSVs come back as rows and the rest as text."""
    step = ensemble_table if study["study"] == "ensembles" else adaptation_table
    paths = [folder / f"{study['study']}{end}" for end in (".tsv", "_cells.tsv", ".md", ".tex")]
    (folder / "study.json").write_text(json.dumps(study))
    step.main(*paths, folder / "study.json")
    texts = [path.read_text("utf-8") for path in paths]
    return *(list(csv.DictReader(t.splitlines(), delimiter="\t")) for t in texts[:2]), *texts[2:]


def markdown_rows(text):
    lines = [line for line in text.splitlines() if line.startswith("| ") and "---" not in line]
    return [[cell.strip() for cell in line[2:-2].split(" | ")] for line in lines]


def test_table1_matches_means_and_t_tests_worked_out_from_the_cells(tmp_path):
    study = gathered.ensembles(lambda method, **_: 0.4 + ENSEMBLES.index(method) / 100)
    rows, cells, _, _ = write(tmp_path, study)
    assert list(rows[0])[:5] == ["budget", "ratio", "method", "auprc", "significant_organisms"]
    assert list(cells[0])[:7] == [
        *("budget", "organism", "ratio", "fold", "method", "auprc", "labelled_true_sites")
    ]
    scores = np.array([cell["auprc"] for cell in study["cells"]]).reshape(3, 3, 4, 9)
    assert [float(cell["auprc"]) for cell in cells] == pytest.approx(
        scores.transpose(0, 1, 3, 2).ravel(), abs=1e-6
    )
    assert [float(row["auprc"]) for row in rows] == pytest.approx(
        scores.mean(axis=(0, 2)).ravel(), abs=1e-4
    )
    counts = (stats.ttest_rel(scores[..., 1:], scores[..., :1], axis=2).pvalue < 0.05).sum(axis=0)
    assert len(set(counts.ravel())) > 2
    assert [row["significant_organisms"] for row in rows] == [
        count for at_ratio in counts for count in ("", *map(str, at_ratio))
    ]


def test_five_organisms_get_the_papers_marks_in_either_direction(tmp_path):
    shifts = {"CTEO": (5, 0.1), "STEO": (4, -0.1), "CTEP": (3, 0.1), "STEP": (2, 0.1)}

    def truth(method, organism, **_):
        organisms, shift = shifts.get(method, (0, 0))
        return 0.5 + shift * (ORGANISMS.index(organism) < organisms)

    study = gathered.ensembles(truth, 0, ORGANISMS, [5], methods=ENSEMBLES[:6])
    assert markdown_rows(write(tmp_path, study)[2])[1] == [
        *("1:5", "0.500", r"**0.600** \*", "0.420 †", "**0.560** ◇", "**0.540**", "0.500")
    ]


def test_other_numbers_of_organisms_get_a_count(tmp_path):
    study = gathered.ensembles(
        lambda method, **_: 0.5 + (method != "LBE") / 10, 0, ["mine"], [5], 2, methods=ENSEMBLES[:2]
    )
    assert markdown_rows(write(tmp_path, study)[2])[1] == ["1:5", "0.500", "**0.600** 1/1"]


def test_without_lbe_nothing_is_tested_or_bold(tmp_path):
    rows, _, markdown, _ = write(tmp_path, gathered.ensembles(methods=ENSEMBLES[1:]))
    assert {row["significant_organisms"] for row in rows} == {""}
    assert "**0" not in markdown and "t-test" not in markdown


def test_table5_4_gives_mean_deviation_and_the_best_of_each_column(tmp_path):
    def truth(method, fold, **_):
        return (0.6 if method == "motif_em" else 0.3) + fold / 100

    study = gathered.adaptation(truth, 0, targets=["t"], methods=(*CLASSIFIERS, "motif_em"))
    rows, cells, markdown, _ = write(tmp_path, study)
    assert list(rows[0].items())[:6] == [
        *(("target", "t"), ("features", "1mer"), ("method", "lr_source"), ("size", "2500")),
        *(("auprc_percent", "31.00"), ("sd_percent", "1.00")),
    ]
    assert len(rows) == 2 * (9 + 8 + 1)
    assert {c["chosen_settings"] for c in cells if c["method"] == "da_lr_mix"} == {"delta=0.6"}
    bold = [row for row in markdown_rows(markdown) if "**" in row[2]]
    assert bold == [["own", "motif_em (fewsplice)", *["**61.00 ± 1.00**"] * 2]]


def test_caveats_stand_beside_the_tables(tmp_path):
    ensembles = gathered.ensembles(
        budgets=["stated", "scaled"],
        methods=["LBE", "CTEP_agrees", "motif_em", "mine"],
        variants={"CTEP_agrees": {"use": "CTEP", "partner": "agrees"}},
        site="donor",
    )
    ensembles["datasets"]["p_pacificus"]["true_sites"] = 529
    for text in write(tmp_path, ensembles)[2:]:
        text = text.replace("\\", "")
        assert "on partial rebuilt data" in text and "not a reproduction" in text
        assert "P. pacificus (529 of 1,600 true sites)" in text
        assert "at 1:99, 10.0% of the training windows are labelled" in text
        assert "fewsplice's own, not in the published study: motif_em" in text
        assert "Added by the user, not in the published study: mine" in text
        assert "partner=agrees: CTEP_agrees (a variant of CTEP)" in text
        assert "The sites are donors" in text
    assert "far more labels" in write(tmp_path, gathered.adaptation())[2]
    assert "far more labels" not in write(tmp_path, gathered.adaptation(tuning="budget"))[2]


def test_a_size_that_any_fold_skipped_is_left_out_and_named(tmp_path):
    def truth(target, size, fold, **_):
        return None if (target, size, fold) == ("p_pacificus", 16000, 1) else 0.5

    rows, _, markdown, _ = write(tmp_path, gathered.adaptation(truth))
    assert {row["size"] for row in rows if row["target"] == "p_pacificus"} == {"2500"}
    assert markdown_rows(markdown)[1][3] == "–"
    assert "Left out: P. pacificus at 16,000 labels (the pool is too small)." in markdown


@pytest.mark.parametrize("make", [gathered.ensembles, gathered.adaptation])
class TestEitherTable:
    def test_every_file_says_simulated(self, tmp_path, make):
        rows, cells, markdown, latex = write(tmp_path, make(simulated=True))
        assert {row["data"] for row in rows + cells} == {"simulated"}
        assert "on simulated data" in markdown and "on simulated data" in latex

    def test_with_every_cell_skipped_only_the_reason_is_left(self, tmp_path, make):
        rows, cells, markdown, _ = write(tmp_path, make(lambda **_: None))
        assert rows == cells == [] and "Left out" in markdown

    def test_the_order_of_folds_changes_nothing(self, tmp_path, make):
        study = make()
        expected = write(tmp_path, study)
        order = random.Random(0).sample(range(4), 4)
        study["cells"].sort(key=lambda cell: order[cell["fold"]])
        assert write(tmp_path, study) == expected

    def test_names_stay_text(self, tmp_path, make):
        rows, _, markdown, latex = write(tmp_path, make(methods=ODD_NAMES))
        assert {row["method"] for row in rows} == {"'=1+1", *ODD_NAMES[1:]}
        assert r"\<b\>a\|b\</b\>" in markdown and r"\_a\_--b" in markdown
        assert len({len(row) for row in markdown_rows(markdown)}) == 1
        assert r"50\%\_of\_\$x\&\{y\}\#\textbackslash{}z" in latex


@pytest.mark.parametrize("name", ["=A1", "+A1", "-A1", "@A1", "\t=A1", " =A1"])
def test_no_tsv_field_is_a_formula(name):
    text = formats.tsv(pd.DataFrame({"name": [name]}), 2)
    assert list(csv.reader(text.splitlines(), delimiter="\t")) == [["name"], ["'" + name]]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_within_the_page(tmp_path):
    methods = (*ENSEMBLES, *ODD_NAMES)
    write(tmp_path, gathered.ensembles(lambda method, **_: len(method) / 30, 0.2, ORGANISMS))
    (tmp_path / "ensembles.tex").rename(tmp_path / "marks.tex")
    greek = "αβγδεζηθικλμνξπρστυφχψω ΓΔΘΛΞΠΣΥΦΨΩ ∆≤≥≈ 3′ −1"
    write(tmp_path, gathered.ensembles(organisms=(*ODD_NAMES[:2], greek), methods=methods))
    write(tmp_path, gathered.adaptation(methods=(*CLASSIFIERS, *ODD_NAMES)))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        r"\input{marks}\input{ensembles}\input{adaptation}\end{document}"
    )
    run = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-2000:]
    assert "Float too large" not in run.stdout


def test_the_table_steps_import_no_heavy_library():
    code = (
        "import sys, fewsplice.steps.ensemble_table, fewsplice.steps.adaptation_table;"
        "print(*{'matplotlib', 'sklearn', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
