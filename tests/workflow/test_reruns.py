"""The exact cells that run after each kind of change."""

import json
import os
import shutil

import pytest

PACKAGE = "scripts/fewsplice"
NEW_CODE = "\n_EDITED = True\n"


def test_nothing_changed(project):
    assert project.run() == set()


def test_touched_inputs_and_a_fresh_checkout_of_the_same_code(project):
    for folder in ("in put", "scripts", "rules", "examples", "envs"):
        for path in (project.folder / folder).rglob("*"):
            if "__pycache__" not in path.parts:
                path.touch()
    (project.folder / "Snakefile").touch()
    assert project.run() == set()


def test_a_renamed_input(project):
    (project.folder / "in put/near.fa").rename(project.folder / "other.fa")
    project.config["datasets"]["near"]["genome"] = "other.fa"
    assert project.run() == set()
    assert "other.fa" in (project.folder / "results/provenance.json").read_text()


def test_edited_comments_docs_and_table_code(project):
    table = project.folder / "results/table1.md"
    written = table.stat().st_mtime_ns
    project.append("README.md", "More words.")
    project.append(f"{PACKAGE}/learners/encoding.py", "# a comment\n")
    source = project.folder / PACKAGE / "methods/ensembles.py"
    source.write_text(source.read_text().replace('"""', '"""Reworded. ', 1))
    for module in (project.folder / PACKAGE / "report").rglob("*.py"):
        project.append(module, NEW_CODE)
    assert project.run() == set()
    assert table.stat().st_mtime_ns > written


def test_one_methods_setting_and_back(project):
    before = project.tables()
    project.config["methods"]["CTEOD"]["rounds"] = 5
    assert project.run() == project.cells(method="CTEOD")
    assert project.tables() != before

    project.config["methods"]["CTEOD"]["rounds"] = 3
    shutil.rmtree(project.folder / ".snakemake")
    assert project.run() == set()
    assert project.tables() == before


@pytest.mark.parametrize(
    ("path", "methods"),
    [
        ("examples/weight_matrix.py", ["mine"]),
        (f"{PACKAGE}/methods/da_lr_mix.py", ["da_lr_mix"]),
        (f"{PACKAGE}/learners/picking.py", ["LBE", "CTEOD"]),
        (f"{PACKAGE}/learners/logistic.py", ["lr_target", "da_lr_mix"]),
    ],
)
def test_code_that_some_methods_use(project, path, methods):
    project.append(path, NEW_CODE)
    assert project.run() == set().union(*(project.cells(method=name) for name in methods))


def test_a_file_that_a_users_method_imports(project):
    project.append("examples/weight_matrix.py", "import my_constants\n")
    project.append("examples/my_constants.py", "SIZE = 1\n")
    project.run()
    project.append("examples/my_constants.py", "SIZE = 2\n")
    assert project.run() == project.cells(method="mine")


@pytest.mark.parametrize(
    ("study", "key", "added", "name"),
    [
        ("ensembles", "ratios", 3, "ratio"),
        ("ensembles", "organisms", "far", "organism"),
        ("ensembles", "methods", "STEP", "method"),
        ("adaptation", "sizes", 55, "size"),
        ("adaptation", "targets", "far", "target"),
        ("adaptation", "methods", "lr_source", "method"),
    ],
)
def test_an_addition_runs_only_new_cells(project, study, key, added, name):
    before = project.tables()
    project.config[study][key].insert(0, added)
    ran = project.run()
    assert ran
    assert ran == project.cells(**{name: added})
    for table in ("table1_cells.tsv", "table5_4_cells.tsv"):
        assert set(before[table].splitlines()) <= set(project.tables()[table].splitlines())


def test_the_seed_even_without_snakemakes_records(project):
    before = project.tables()
    shutil.rmtree(project.folder / ".snakemake")
    project.config["seed"] = 1
    assert project.run() == project.cells()
    assert all(project.tables()[name] != text for name, text in before.items())


@pytest.mark.parametrize(
    ("module", "wanted"),
    [
        ("learners/encoding.py", {}),
        ("genome/fasta.py", {}),
        ("protocol/ensembles.py", {"study": "ensembles"}),
        ("protocol/adaptation.py", {"study": "adaptation"}),
    ],
)
def test_shared_code(project, module, wanted):
    project.append(f"{PACKAGE}/{module}", NEW_CODE)
    assert project.run() == project.cells(**wanted)


def test_new_content_with_the_same_size_and_an_older_time(project):
    genome = project.folder / "in put/source.fa"
    genome.write_text(genome.read_text().replace("CCCC", "CCAC"))
    os.utime(genome, (1e9, 1e9))
    assert project.run() == project.cells(study="adaptation") - project.cells(method="lr_target")


def test_a_removed_ratio_and_method(project):
    project.config["ensembles"] |= {"ratios": [5], "methods": ["LBE", "mine"]}
    assert project.run() == set()
    rows = [line.split("\t")[1:3] for line in project.tables()["table1.tsv"].splitlines()[1:]]
    assert rows == [["5", "LBE"], ["5", "mine"]]


def test_a_table_asked_for_by_its_file_name(project):
    before = project.tables()
    project.config["seed"] = 1
    ran = project.run("--rerun-triggers", "mtime", targets=["results/table1.tsv"])
    assert ran == project.cells(study="ensembles")
    assert project.tables()["table1.tsv"] != before["table1.tsv"]
    assert '"seed": 1' in (project.folder / "results/provenance.json").read_text()


def results(project):
    return {path.stem for path in project.folder.glob("results/*")}


@pytest.mark.parametrize("keys_lost", [False, True])
def test_a_study_that_is_turned_off_takes_its_results_along(project, keys_lost):
    before = project.tables()
    if keys_lost:
        (project.folder / "work/result_keys.json").unlink()
    project.append("results/notes.txt", "mine")
    project.config["adaptation"]["targets"] = []
    assert project.run(targets=["table1"]) == set()
    assert results(project) == {"table1", "table1_cells", "provenance", "notes"}
    assert "table5_4.tsv" in project.output
    [moved] = project.folder.glob("work/superseded/*/table5_4.tsv")
    assert moved.read_text() == before["table5_4.tsv"]


def test_one_table_leaves_only_what_is_still_current(project):
    project.run(targets=["report"])
    project.append("results/figures/mine.txt", "mine")
    project.config["ensembles"]["ratios"] = [2]
    project.run(targets=["table1"])
    assert results(project) == {
        "table1",
        "table1_cells",
        "table5_4",
        "table5_4_cells",
        "provenance",
    }
    provenance = json.loads((project.folder / "results/provenance.json").read_text())
    assert provenance["studies"] == ["ensembles", "adaptation"]
    assert list(project.folder.glob("work/superseded/*/figures/mine.txt"))


def test_code_edited_during_a_run_leaves_no_result(project):
    project.append(
        "examples/weight_matrix.py",
        "import sys\nif 'ensemble_cell' in sys.argv: open(__file__, 'a').write('#')\n",
    )
    assert project.run(fails=True, targets=["table1"]) == set()
    assert "weight_matrix.py changed while the workflow ran" in project.output
    assert project.tables() == {}
