"""Whole runs, as users start them."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pandas as pd
import platformdirs
import pytest
import yaml
from Bio import SeqIO
from sklearn.metrics import average_precision_score

from fewsplice.commands.run import environment
from fewsplice.dna import decode
from fewsplice.genome.dataset import dataset_from_genome

CHECKOUT = Path(__file__).parents[2]


def fewsplice(folder, *arguments):
    command = [sys.executable, "-m", "fewsplice", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def markdown_rows(text):
    """The cells of the first table of ratios, by ratio and method."""
    lines = re.search(r"^\| Ratio .*?\n\n", text, re.MULTILINE | re.DOTALL)[0].strip().splitlines()
    header, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def test_the_demo_runs_every_default_method_and_says_simulated(tmp_path, monkeypatch):
    done = fewsplice(tmp_path, "demo")
    results = tmp_path / "demo/results"
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]
    assert all(name in done.stdout for name in ("STEPD", "em_lr_both", "da_svm", "motif_em"))
    for path in results.glob("[!.]*.*"):
        assert "simulated" in path.read_text().lower(), path
    assert re.search(r"\d+ of \d+ jobs, .* left", done.stderr)
    assert "wildcards:" not in done.stderr

    table = markdown_rows((results / "table1.md").read_text())
    shown = markdown_rows((CHECKOUT / "README.md").read_text())
    assert len(shown) >= 2
    assert all(row.items() <= table[ratio].items() for ratio, row in shown.items())

    # The docs' examples read this demo's genomes.
    monkeypatch.chdir(tmp_path)
    for page in ("python.md", "motif-em.md"):
        text = (CHECKOUT / "docs" / page).read_text()
        [example] = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
        exec(example, {})

    fewsplice(tmp_path, "demo", "--report", tmp_path / "snakemake.html")
    assert "auPRC" in (tmp_path / "snakemake.html").read_text()


def test_the_example_method_joins_both_tables(project):
    assert "\tmine\t" in project.tables()["table1.tsv"]
    assert "\town\tmine\t" in project.tables()["table5_4.tsv"]


def test_provenance_repeats_the_run_in_another_directory_on_one_core(project):
    provenance = json.loads((project.folder / "results/provenance.json").read_text())
    genome = (project.folder / "in put/near.fa").read_bytes()
    assert provenance["datasets"]["near"]["sha256"]["genome"] == hashlib.sha256(genome).hexdigest()
    (project.folder / "again.json").write_text(json.dumps(provenance["config"]))
    arguments = (
        "table1",
        "--configfile",
        "again.json",
        "table5_4",
        "--directory",
        "else where",
        "-c1",
    )
    fewsplice(project.folder, "run", *arguments)
    for name, text in project.tables().items():
        assert (project.folder / "else where/results" / name).read_text() == text


def test_donors_from_a_genome_and_from_labelled_windows(fresh, simulated):
    files = simulated / "far.fa", simulated / "far.gff3"
    data = dataset_from_genome(*files, site="donor", imbalance=10, instances=1100)
    rows = (f"{decode(w)},{2 * y - 1}\n" for w, y in zip(data.windows, data.labels, strict=True))
    (fresh.folder / "theirs.csv").write_text("".join(rows))
    fresh.config["site"] = "donor"
    fresh.config["datasets"]["source"] = {"windows": "theirs.csv"}
    fresh.config["ensembles"] |= {"ratios": [5], "methods": ["motif_em"]}
    fresh.config["adaptation"]["methods"] = ["lr_source"]
    fresh.run()
    for table in ("table1_cells.tsv", "table5_4_cells.tsv"):
        assert float(fresh.tables()[table].splitlines()[1].split("\t")[5]) > 0.3
    assert "donors" in (fresh.folder / "results/table1.md").read_text()


def test_local_jobs_are_forked_from_one_process_that_leaves_nothing(project):
    noted = "import os; open('sockets', 'a').write(os.environ['FEWSPLICE_WARM_SOCKET'] + '\\n')"
    project.add_to_method(f"import sys; assert 'llvmlite' in sys.modules; {noted}")
    assert project.run("--jobs", "2")
    [socket] = set((project.folder / "sockets").read_text().splitlines())
    assert not Path(socket).parent.exists()


def test_odd_names_stay_text(fresh):
    name = "a b/{c}'$(touch x)\";é"
    fresh.config["datasets"][name] = fresh.config["datasets"]["near"]
    fresh.config["methods"][name] = {"use": "LBE"}
    fresh.config["ensembles"] |= {"organisms": [name], "methods": [name], "ratios": [2]}
    assert {(cell[1], cell[-1]) for cell in fresh.run(targets=["table1"])} == {(name, name)}
    assert not (fresh.folder / "x").exists()


def test_a_bad_config_is_one_line_before_any_job(fresh):
    fresh.config["ensembles"]["methods"] = ["LEB"]
    fresh.run(fails=True)
    assert fresh.output.splitlines()[-1].startswith("Error in the config: ensembles.methods")
    assert "Traceback" not in fresh.output
    assert not (fresh.folder / "work").exists()


def test_the_default_grid(tmp_path):
    done = fewsplice(tmp_path, "run", "--dry-run", "--quiet", "rules")
    counts = dict(re.findall(r"^(\w+) +(\d+)$", done.stdout, re.MULTILINE))
    assert counts["download"] == "10"
    assert counts["ensemble_cell"] == str(5 * 13 * 10 * 10)
    assert counts["adaptation_cell"] == str(4 * 4 * 3 * 18)


def test_the_released_version_gave_the_same_values(tmp_path):
    released = Path(__file__).with_name("released")
    provenance = json.loads((released / "provenance.json").read_text())
    (tmp_path / "again.json").write_text(json.dumps(provenance["config"]))
    shutil.copytree(released, tmp_path / "results")
    (tmp_path / "results/report.md").write_text("of the released version")
    fewsplice(tmp_path, "run", "table1", "table5_4", "--configfile", "again.json")
    set_aside = {path.name for path in tmp_path.glob("results/replaced/*/*")}
    assert set_aside == {"report.md", "table1_cells.tsv", "table5_4_cells.tsv"}
    for name in ("table1_cells.tsv", "table5_4_cells.tsv"):
        then, now = (pd.read_csv(f / name, sep="\t") for f in (released, tmp_path / "results"))
        # It summed the ensembles' scores in single precision, which broke a few ties.
        pd.testing.assert_frame_equal(now.iloc[:, : then.shape[1]], then, atol=2e-5)
    repeated = json.loads((tmp_path / "results/provenance.json").read_text())
    assert provenance.keys() <= repeated.keys()
    assert repeated["datasets"] == provenance["datasets"]

    done = fewsplice(
        tmp_path, "run", "table1", "table5_4", "--configfile", released / "config.yaml"
    )
    assert "Nothing to be done" in done.stderr


def test_repeats_a_budget_a_sweep_scikit_learn_and_predictions(fresh):
    rows = (fresh.folder / "in put/near.gff3").read_text().splitlines(keepends=True)
    cut = next(n for n in range(len(rows) // 2, len(rows)) if "\tgene\t" in rows[n])
    (fresh.folder / "a.gff3").write_text("".join(rows[:cut]))
    (fresh.folder / "b.gff3").write_text("".join(rows[cut:]))
    fresh.config["datasets"]["near"]["annotation"] = ["a.gff3", "b.gff3"]
    fresh.config |= {"repeats": 2, "predictions": ["STEO"]}
    fresh.config["ensembles"] |= {"ratios": [5], "budgets": [0.2], "methods": ["STEO", "ridge"]}
    fresh.config["methods"] |= {
        "STEO": {"sweep": {"rounds": [1, 2]}},
        "ridge": {"use": "sklearn.linear_model.RidgeClassifier", "class_weight": {0: 1, 1: 5}},
    }
    fresh.run(targets=["table1"])
    cells = pd.read_csv(fresh.folder / "results/table1_cells.tsv", sep="\t")
    cells = cells.set_index(["method", "repeat", "fold"]).auprc
    assert set(cells.index.levels[0]) == {"STEO(rounds=1)", "STEO(rounds=2)", "ridge"}
    assert len(cells) == 12
    assert cells["ridge"].nunique() == 4
    assert cells["ridge"].min() > 1.5 / 6  # chance is one in six

    files = sorted(fresh.folder.glob("results/predictions/**/*.tsv.gz"))
    scores = pd.concat(pd.read_csv(path, sep="\t") for path in files)
    assert len(files) == 4
    for cell, rows in scores.groupby(["method", "repeat", "fold"]):
        assert average_precision_score(rows.label, rows.score) == pytest.approx(
            cells[cell], abs=1e-6
        )
    genome = SeqIO.to_dict(SeqIO.parse(fresh.folder / "in put/near.fa", "fasta"))
    for site in scores.head(200).itertuples():
        letters = genome[site.contig].seq[site.position : site.position + 2]
        assert letters == ("AG" if site.strand == "+" else "CT")
    [summary] = fresh.folder.glob("work/encode/near.*/summary.json")
    whole = dataset_from_genome(
        *(fresh.folder / f"in put/near.{end}" for end in ("fa", "gff3")), imbalance=10
    )
    assert json.loads(summary.read_text())["true_sites"] == whole.labels.sum()


def test_a_users_settings_reach_the_job_as_they_were_typed(project):
    settings = {"tags": ["007", "true"], "weights": {0: 1, 1: 99}, "day": date(2024, 5, 1)}
    project.append(
        "examples/weight_matrix.py",
        "import datetime\ndef check(self, **settings):\n"
        f"    assert settings == {settings!r}\n"
        "    self.flank, self.pseudocount = 9, 1\nWeightMatrix.__init__ = check\n",
    )
    project.config["methods"]["mine"] |= settings
    assert len(project.run(targets=["table1"])) == 4
    provenance = json.loads((project.folder / "results/provenance.json").read_text())
    assert settings.items() <= yaml.safe_load(provenance["config_yaml"])["methods"]["mine"].items()


@pytest.mark.parametrize("prefix", ["", "fs/"])
def test_the_docs_rule_works_through_module(tmp_path, simulated, prefix):
    [text] = re.findall(r"```snakemake\n(.*?)```", (CHECKOUT / "docs/running.md").read_text(), re.S)
    if prefix:
        text = text.replace("    config:", f"    prefix: {prefix!r}\n    config:")
        text = text.replace('"results/table1', f'"{prefix}results/table1')
    (tmp_path / "Snakefile").write_text(text)
    near = {"genome": str(simulated / "near.fa"), "annotation": str(simulated / "near.gff3")}
    ensembles = {"organisms": ["near"], "ratios": [2], "folds": 2, "methods": ["LBE"]}
    config = {"imbalance": 10, "datasets": {"near": near}, "ensembles": ensembles}
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump({"fewsplice": config, "other": 1}))
    command = [sys.executable, "-m", "snakemake", "--cores", "2", "results/best.tsv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "LBE" in (tmp_path / "results/best.tsv").read_text()
    # Table 5.4 is on, and would begin with downloads.
    assert "download" not in done.stderr
    assert json.loads((tmp_path / prefix / "results/provenance.json").read_text())["studies"] == [
        "ensembles"
    ]


def test_a_users_rule_that_fails_is_not_done(project):
    project.append(
        "Snakefile", 'rule mine:\n output: "out"\n shell: "echo partial > out; exit 1"\n'
    )
    project.run(fails=True, targets=["out"])
    assert not (project.folder / "out").exists()
    for profile in (CHECKOUT / "profiles").glob("*/config.yaml"):
        assert not {"keep-incomplete", "ignore-incomplete"} & set(
            yaml.safe_load(profile.read_text())
        )


def test_the_progress_line_counts_only_the_jobs_that_will_run(project):
    project.config["seed"] = 1
    project.run("--until", "resample", targets=["table1"])
    assert "100% 3 of 3 jobs" in project.output


def test_no_home_makes_no_folder_named_tilde(monkeypatch, tmp_path):
    def no_user(uid):
        raise KeyError(uid)

    monkeypatch.delenv("HOME")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr("pwd.getpwuid", no_user)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.environ", environment())
    assert Path(platformdirs.user_cache_dir("snakemake")).is_relative_to(tmp_path / ".snakemake")


def test_learning_curves_and_a_scan_of_a_bare_genome(fresh):
    # The test blocks begin at 750 kb, so one contig's genes are moved there.
    sequences = SeqIO.to_dict(SeqIO.parse(fresh.folder / "in put/near.fa", "fasta"))
    sequences["simulated1"].seq = "N" * 750_000 + sequences["simulated1"].seq
    SeqIO.write(sequences.values(), fresh.folder / "in put/near.fa", "fasta")
    rows = pd.read_csv(fresh.folder / "in put/near.gff3", sep="\t", header=None, comment="#")
    rows.loc[rows[0] == "simulated1", [3, 4]] += 750_000
    rows.to_csv(fresh.folder / "in put/near.gff3", sep="\t", header=False, index=False)
    fresh.config["datasets"]["bare one"] = {"genome": "in put/far.fa"}
    fresh.config["genomes"] = {"organisms": ["near"], "genes": [5, 10**6], "scan": ["bare one"]}
    fresh.config["repeats"] = 2
    assert {cell[0] for cell in fresh.run(targets=["genomes"])} == {"genomes"}
    curve = pd.read_csv(fresh.folder / "results/genomes.tsv", sep="\t")
    assert list(zip(curve.genes, curve.draw, strict=True)) == [(5, 0), (5, 0), (5, 1), (5, 1)]
    assert curve.auprc.min() > 0.2
    assert curve.auprc.nunique() > 2
    scores = pd.read_csv(
        fresh.folder / "results/scans/bare one.bed.gz", sep="\t", header=None, comment="#"
    )
    assert set(scores[3]) == {"acceptor", "donor"}
    provenance = json.loads((fresh.folder / "results/provenance.json").read_text())
    assert provenance["datasets"]["bare one"]["sha256"].keys() == {"genome"}
