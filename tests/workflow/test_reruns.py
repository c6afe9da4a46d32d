"""What runs again, and what `results/` holds afterwards. test_keys.py has each kind of change."""

import json
import shutil
import subprocess
import sys


def results(project):
    return {path.name for path in project.folder.glob("results/*.tsv")}


def provenance(project):
    return json.loads((project.folder / "results/provenance.json").read_text())


def test_a_moved_project_touched_inputs_and_a_fresh_checkout_of_the_same_code(project):
    for folder in ("in put", "scripts", "rules", "examples", "envs"):
        for path in (project.folder / folder).rglob("*"):
            if "__pycache__" not in path.parts:
                path.touch()
    (project.folder / "Snakefile").touch()
    project.run()
    assert "Nothing to be done" in project.output


def test_a_renamed_input_and_edited_table_code(project):
    (project.folder / "in put/near.fa").rename(project.folder / "other.fa")
    project.config["datasets"]["near"]["genome"] = "other.fa"
    project.append("scripts/fewsplice/report/formats.py", "markdown = lambda table: 'edited'\n")
    assert project.run(targets=["table1"]) == set()
    assert provenance(project)["datasets"]["near"]["origin"]["genome"] == "other.fa"
    assert (project.folder / "results/table1.md").read_text() == "edited"


def test_a_change_and_back_even_without_snakemakes_records(project):
    before = project.tables()
    project.config["methods"]["CTEOD"]["rounds"] = 5
    project.config["ensembles"]["ratios"] = [5, 3]
    ran = project.run()
    assert ran == project.cells(method="CTEOD") | project.cells(ratio=3)
    then, now = (set(t["table1_cells.tsv"].splitlines()) for t in (before, project.tables()))
    assert {row for row in then if "near\t5\tLBE" in row} < now
    assert not any("near\t2\t" in row for row in now)

    project.config["methods"]["CTEOD"]["rounds"] = 3
    project.config["ensembles"]["ratios"] = [2, 5]
    shutil.rmtree(project.folder / ".snakemake")
    assert project.run() == set()
    assert project.tables() == before


def test_one_file_runs_one_study_and_leaves_no_outdated_result(project):
    before = project.tables()
    project.config["seed"] = 1
    ran = project.run("--rerun-triggers", "mtime", targets=["results/table1.tsv"])
    assert ran == project.cells(study="ensembles")
    assert project.tables()["table1.tsv"] != before["table1.tsv"]
    assert results(project) == {"table1.tsv"}
    assert provenance(project)["config"]["seed"] == 1
    assert provenance(project)["studies"] == ["ensembles"]


def test_a_users_files_stay_and_so_does_what_is_still_current(project):
    (project.folder / "results/figures").mkdir()
    project.append("results/figures/my_fig.pdf", "mine")
    project.run(targets=["report"])
    figure = next(project.folder.glob("results/figures/*.png"))
    figure.unlink()
    project.run(targets=["report"])
    assert figure.exists()
    project.append("results/table1.tex", "% my edit")
    project.config["ensembles"]["ratios"] = [2]
    project.run(targets=["table1"])
    assert results(project) == {f"table{n}.tsv" for n in ("1", "1_cells", "5_4", "5_4_cells")}
    assert provenance(project)["studies"] == ["ensembles", "adaptation"]
    assert not (project.folder / "results/report.html").exists()
    assert [path.name for path in project.folder.glob("results/figures/*")] == ["my_fig.pdf"]
    [edited] = project.folder.glob("results/replaced/*/*")
    assert edited.read_text().endswith("% my edit")


def test_code_edited_during_a_run_leaves_no_result(project):
    project.add_to_method("open(__file__, 'a').write('#')")
    assert project.run(fails=True, targets=["table1"]) == set()
    assert "weight_matrix.py changed while the workflow ran" in project.output


def test_forcing_one_cell_by_its_names(project):
    target = "work/cells/method=CTEOD,ratio=5,fold=1.tsv"
    ran = project.run("--forcerun", "ensemble_cell", targets=[target])
    assert ran == project.cells(method="CTEOD", ratio=5, fold=1)
    assert (project.folder / target).read_text() in project.output


def test_prune_deletes_only_what_is_ours_and_unneeded(project):
    def prune(*arguments):
        command = [sys.executable, "-m", "fewsplice", "prune", *arguments]
        return subprocess.run(command, cwd=project.folder, capture_output=True, text=True)

    def files():
        return {path for top in ("work", "logs") for path in project.folder.glob(f"{top}/**/*.*")}

    project.append("work/mine.0123456789ab.txt", "mine")
    project.config["ensembles"]["methods"].remove("CTEOD")
    project.command()
    before = files()
    assert "--configfile" in prune().stderr
    assert ".CTEOD." in prune("--configfile", "mine.yaml", "--dry-run").stdout
    assert files() == before

    assert prune("--configfile", "mine.yaml").returncode == 0
    assert not any("CTEOD" in path.name for path in files())
    assert project.folder / "work/mine.0123456789ab.txt" in files()
    assert project.run() == set()
