"""Whole runs, as users start them."""

import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path

from fewsplice.dna import decode
from fewsplice.genome.dataset import dataset_from_genome

CHECKOUT = Path(__file__).parents[2]


def fewsplice(folder, *arguments):
    command = [sys.executable, "-m", "fewsplice", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_the_demo_runs_every_default_method_and_says_simulated(tmp_path, monkeypatch):
    done = fewsplice(tmp_path, "demo")
    results = tmp_path / "demo/results"
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]
    assert all(name in done.stdout for name in ("STEPD", "em_lr_both", "da_svm", "motif_em"))
    for path in results.glob("*.*"):
        assert "simulated" in path.read_text().lower(), path
    assert re.search(r"\d+ of \d+ jobs, .* left", done.stderr)
    assert "wildcards:" not in done.stderr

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


def test_one_core_gives_the_same_bytes_as_two(project):
    expected = project.tables()
    project.forget_results()
    assert project.run("--cores", "1") == project.cells()
    assert project.tables() == expected


def test_provenance_repeats_the_run_in_another_directory(project):
    provenance = json.loads((project.folder / "results/provenance.json").read_text())
    genome = (project.folder / "in put/near.fa").read_bytes()
    assert provenance["datasets"]["near"]["sha256"]["genome"] == hashlib.sha256(genome).hexdigest()
    (project.folder / "again.json").write_text(json.dumps(provenance["config"]))
    arguments = ("table1", "--configfile", "again.json", "table5_4", "--directory", "else where")
    fewsplice(project.folder, "run", *arguments)
    for name, text in project.tables().items():
        assert (project.folder / "else where/results" / name).read_text() == text


def test_one_table_needs_nothing_of_the_other_study(fresh):
    (fresh.folder / "in put/source.fa").write_text("not a genome")
    assert {cell[0] for cell in fresh.run(targets=["table1"])} == {"ensembles"}
    assert (fresh.folder / "results/provenance.json").exists()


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


def test_a_target_with_the_sources_sequences_is_refused(fresh):
    (fresh.folder / "in put/near.fa").write_bytes((fresh.folder / "in put/source.fa").read_bytes())
    fresh.run(fails=True)
    assert "near has the sequences of the source" in fresh.output


def test_a_table_that_would_have_no_row_is_refused(fresh):
    fresh.config["adaptation"] |= {"features": ["1mer+3mer"], "methods": ["da_svm"]}
    fresh.run(fails=True)
    assert "none of adaptation.methods takes 1mer+3mer" in fresh.output
