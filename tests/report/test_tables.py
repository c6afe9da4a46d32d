import csv
import json
import random
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fewsplice.report import formats
from fewsplice.steps import adaptation_table, ensemble_table, genome_table
from report import gathered
from report.gathered import CLASSIFIERS, ENSEMBLES, ORGANISMS

ODD_NAMES = ("=1+1", "<b>a|b</b>", r"50%_of_$x&{y}#\z~^", "[*]", "_a_--b")


def write(folder, study):
    """Run the study's table step; the TSVs come back as rows and the rest as text."""
    step = ensemble_table if study["study"] == "ensembles" else adaptation_table
    paths = [folder / f"{study['study']}{end}" for end in (".tsv", "_cells.tsv", ".md", ".tex")]
    (folder / "study.json").write_text(json.dumps(study))
    step.main(*paths, folder / f"{study['study']}_tabular.tex", folder / "study.json")
    texts = [path.read_text("utf-8") for path in paths]
    return *(list(csv.DictReader(t.splitlines(), delimiter="\t")) for t in texts[:2]), *texts[2:]


def markdown_rows(text):
    lines = [line for line in text.splitlines() if line.startswith("| ") and "---" not in line]
    return [[cell.strip() for cell in line[2:-2].split(" | ")] for line in lines]


def test_table1_matches_means_and_t_tests_worked_out_from_the_cells(tmp_path):
    study = gathered.ensembles(lambda method, **_: 0.4 + ENSEMBLES.index(method) / 100)
    rows, cells, _, _ = write(tmp_path, study)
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


@pytest.mark.parametrize(
    ("make", "summary", "by_fold"),
    [
        (
            gathered.ensembles,
            "budget ratio method auprc significant_organisms organisms data",
            "budget organism ratio fold method auprc labelled_true_sites data repeat",
        ),
        (
            gathered.adaptation,
            "target features method size auprc_percent sd_percent data",
            "target features method size fold auprc chosen_settings rounds stop_reason data repeat",
        ),
    ],
)
def test_new_columns_follow_the_released_ones(tmp_path, make, summary, by_fold):
    rows, cells, _, _ = write(tmp_path, make())
    assert " ".join(rows[0]).startswith(summary) and " ".join(cells[0]).startswith(by_fold)


def test_repeats_are_all_averaged_and_get_the_corrected_test(tmp_path):
    study = gathered.ensembles(lambda method, **_: 0.4 + ENSEMBLES.index(method) / 100, repeats=5)
    rows, cells, markdown, _ = write(tmp_path, study)
    scores = np.array([cell["auprc"] for cell in study["cells"]]).reshape(3, 3, 20, 9)
    means = scores.mean(axis=(0, 2)).ravel()
    assert [float(row["auprc"]) for row in rows] == pytest.approx(means, abs=1e-4)
    gains = scores[..., 1:] - scores[..., :1]
    shares = 16000 / (1440 * np.array([[6], [21], [100]]))
    t = gains.mean(axis=2) / np.sqrt(gains.var(axis=2, ddof=1) * (1 / 20 + shares))
    counts = (2 * stats.t.sf(abs(t), 19) < 0.05).sum(axis=0).ravel().tolist()
    assert len(set(counts)) > 2
    assert [int(row["significant_organisms"]) for row in rows if row["method"] != "LBE"] == counts
    assert {cell["repeat"] for cell in cells} == set("01234")
    assert "5 repeats of 4 folds" in markdown and "repeated folds" in markdown


def test_a_numeric_budget_has_its_own_panel(tmp_path):
    rows, _, markdown, latex = write(tmp_path, gathered.ensembles(budgets=["stated", 0.05]))
    assert list(dict.fromkeys(row["budget"] for row in rows)) == ["stated", "0.05"]
    assert "72 labelled true sites; at 1:99, 5.0% of the training windows" in markdown
    assert re.findall(r"\\label\{(.*)\}", latex) == ["tab:table1", "tab:table1-2"]
    bare = (tmp_path / "ensembles_tabular.tex").read_text("utf-8")
    assert re.findall(r"\\begin\{(\w*)", bare) == ["tabular"] and "Label budget: 0.05" in bare


def test_the_genomes_table_has_a_row_for_each_cell_and_site(tmp_path):
    study = gathered.genomes()
    names = {"organism": "mine", "draw": 0}
    study["cells"][-1] = names | {"genes": "all", "failed": "out of memory"}
    study["cells"].append(names | {"genes": 1000, "skipped": "it has 700 genes"})
    (tmp_path / "study.json").write_text(json.dumps(study))
    genome_table.main(tmp_path / "genomes.tsv", tmp_path / "genomes.md", tmp_path / "study.json")
    lines = (tmp_path / "genomes.tsv").read_text().splitlines()
    assert len(lines) == 1 + 2 * 6 * 2
    assert lines[1].split("\t") == [
        *("a_thaliana", "0", "0", "acceptor", "900", "0.610000", "0.510000", "0.255000"),
        *("", "False", "custom", ""),
    ]
    assert lines[-1].split("\t") == [
        "mine",
        "all",
        "0",
        "donor",
        *[""] * 6,
        "custom",
        "out of memory",
    ]
    markdown = (tmp_path / "genomes.md").read_text("utf-8")
    rows = markdown_rows(markdown)
    assert [row[0] for row in rows[1:5]] == ["0", "10", "100", "all"]
    assert rows[3][1:3] == ["0.720 / 0.710", "0.820 / 0.810"] and rows[3][-1] == "1 of 2"
    assert rows[-1][:2] == ["all", "failed"]
    assert "mine at 1000 genes (it has 700 genes)" in markdown and "out of memory" in markdown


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

    def test_a_failed_cell_leaves_a_marked_gap_and_moves_no_other_value(self, tmp_path, make):
        study = make()
        whole, _, _, _ = write(tmp_path, study)
        lost = study["cells"][1]
        kept = ("budget", "organism", "ratio", "target", "features", "size", "repeat", "fold")
        study["cells"][1] = {name: lost[name] for name in (*kept, "method") if name in lost}
        study["cells"][1]["failed"] = "ValueError: no"
        rows, cells, markdown, latex = write(tmp_path, study)
        (gap,) = (row for row, before in zip(rows, whole, strict=True) if row != before)
        assert (gap["method"], gap["failed_cells"]) == (lost["method"], "1")
        assert gap.get("auprc", gap.get("auprc_percent")) == ""
        assert [(c["auprc"], c["failed"]) for c in cells if c["failed"]] == [("", "ValueError: no")]
        assert sum(row.count("failed") for row in markdown_rows(markdown)) == 1
        assert "& failed" in latex
        assert f"Failed: 1 cell of {lost['method']} (the first: ValueError: no)." in markdown

    def test_with_every_cell_failed_the_table_is_all_gaps(self, tmp_path, make):
        rows, _, markdown, _ = write(tmp_path, make(lambda **_: "killed"))
        assert rows and all(row["failed_cells"] != "0" for row in rows)
        assert markdown_rows(markdown)[1][-1] == "failed"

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
        r"\input{marks}\input{ensembles}\input{adaptation}\ref{tab:table5_4}"
        r"\clearpage\tiny\input{adaptation_tabular}\end{document}"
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
