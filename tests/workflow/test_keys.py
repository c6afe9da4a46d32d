"""The exact cells that get new keys, and so run, after each kind of change."""

import os
import shutil
from pathlib import Path

import pytest

from fewsplice.errors import InputError
from fewsplice.workflow import digests, genomes
from fewsplice.workflow.config import merged_config
from fewsplice.workflow.results import plan_selection
from fewsplice.workflow.studies import make_plan

CHECKOUT = Path(__file__).parents[2]
NEW_CODE = "\n_EDITED = True\n"


class Planner:
    """Plans the small config in this process. Edits to the package are seen, and not made."""

    def __init__(self, folder, config):
        self.folder, self.config, self.edits = folder, config, {}
        self.before = self.cells()

    def plan(self):
        digests.code_of.cache_clear()
        digests.step_digest.cache_clear()
        return make_plan(merged_config(CHECKOUT / "config.yaml", self.config), self.folder)

    def cells(self, **wanted):
        jobs = [job for job in self.plan().jobs.values() if job.rule.endswith("_cell")]
        return {job.key for job in jobs if wanted.items() <= (job.settings | job.planned).items()}

    def new_cells(self):
        return self.cells() - self.before


@pytest.fixture
def planner(tmp_path, simulated, config, monkeypatch):
    shutil.copytree(simulated, tmp_path / "in put")
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    planner, parse = Planner(tmp_path, config), digests._parse

    def parse_edited(path):
        if path.is_relative_to(tmp_path):
            return parse.__wrapped__(path)
        if edit := planner.edits.get(path):
            (tmp_path / path.name).write_text(edit(path.read_text()))
            return parse.__wrapped__(tmp_path / path.name)
        return parse(path)

    monkeypatch.setattr(digests, "_parse", parse_edited)
    yield planner
    digests.code_of.cache_clear()
    digests.step_digest.cache_clear()


def test_comments_docstrings_and_table_code(planner):
    planner.edits = {
        digests.PACKAGE / "learners/encoding.py": lambda text: text + "# a comment\n",
        digests.PACKAGE / "methods/ensembles.py": lambda text: text.replace('"""', '"""New. ', 1),
    }
    for path in (digests.PACKAGE / "report").rglob("*.py"):
        planner.edits[path] = lambda text: text + NEW_CODE
    assert planner.new_cells() == set()


@pytest.mark.parametrize(
    ("module", "wanted"),
    [
        ("methods/da_lr_mix.py", [{"method": "da_lr_mix"}]),
        ("methods/ensembles.py", [{"method": "LBE"}, {"method": "CTEOD"}]),
        ("learners/logistic.py", [{"method": "lr_target"}, {"method": "da_lr_mix"}]),
        ("learners/encoding.py", [{}]),
        ("genome/fasta.py", [{}]),
        ("protocol/ensembles.py", [{"study": "ensembles"}]),
        ("protocol/adaptation.py", [{"study": "adaptation"}]),
    ],
)
def test_our_code(planner, module, wanted):
    planner.edits[digests.PACKAGE / module] = lambda text: text + NEW_CODE
    assert planner.new_cells() == set().union(*(planner.cells(**names) for names in wanted))


@pytest.mark.parametrize("module", ["kernels.py", "sites/trellis.py", "genes/kernels.py"])
def test_compiled_code_that_is_imported_by_name(planner, module):
    planner.config["genomes"] = {"organisms": ["near"]}
    planner.before = planner.cells()
    assert (digests.PACKAGE / "genemodel" / module).exists()
    planner.edits[digests.PACKAGE / "genemodel" / module] = lambda text: text + NEW_CODE
    assert planner.new_cells() == planner.cells(study="genomes")


def test_a_users_method_and_a_file_that_it_imports(planner):
    method = Path("examples/weight_matrix.py")
    method.write_text(method.read_text() + "import my_constants\n")
    for size in (1, 2):
        Path("examples/my_constants.py").write_text(f"SIZE = {size}\n")
        assert planner.new_cells() == planner.cells(method="mine")
        planner.before = planner.cells()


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
def test_an_addition(planner, study, key, added, name):
    planner.config[study][key].insert(0, added)
    assert planner.new_cells() == planner.cells(**{name: added}) != set()


def test_another_repeat(planner):
    planner.config["repeats"] = 2
    assert planner.new_cells() == planner.cells(repeat=1) != set()


def test_the_shipped_model_is_in_the_keys_of_the_genomes_study_alone(planner, monkeypatch):
    planner.config |= {"repeats": 2, "genomes": {"organisms": ["near"], "genes": [0, 10, "all"]}}
    planner.before = planner.cells()
    assert len(planner.cells(study="genomes")) == 4
    monkeypatch.setattr(genomes, "data_digest", lambda folder: "another model")
    assert planner.new_cells() == planner.cells(study="genomes")


def test_the_mammal_is_planned_from_its_two_data_sets(planner):
    assert "mammal" not in planner.plan().targets
    datasets = planner.config["datasets"]
    datasets |= {"human_chr19": datasets["near"], "human_chr20": datasets["far"]}
    needs = planner.plan().results["mammal.model"].needs["made"].needs
    assert [Path(file.path).name for file in needs["chr20"]] == ["far.fa", "far.gff3"]


def test_the_seed(planner):
    planner.config["seed"] = 1
    assert planner.new_cells() == planner.cells()


def test_new_content_with_the_same_size_and_an_older_time(planner):
    genome = Path("in put/source.fa")
    genome.write_text(genome.read_text().replace("CCCC", "CCAC"))
    os.utime(genome, (1e9, 1e9))
    expected = planner.cells(study="adaptation") - planner.cells(method="lr_target")
    assert planner.new_cells() == expected


def test_downloads_keep_the_names_that_they_were_released_with(planner):
    planner.config["datasets"]["near"]["genome"] = "https://example.org/near.fa"
    [key] = [key for key, job in planner.plan().jobs.items() if job.rule == "download"]
    assert key == "9ab812d706c1"


def test_a_target_with_the_sources_sequences_is_refused(planner):
    shutil.copy("in put/source.fa", "in put/near.fa")
    with pytest.raises(InputError, match="near has the sequences of the source"):
        planner.plan()


def test_a_wrong_checksum_is_refused(planner):
    planner.config["datasets"]["near"]["sha256"] = {"genome": "0" * 64}
    with pytest.raises(InputError, match=r"datasets.near.genome: .*near.fa has the SHA-256"):
        planner.plan()


def test_a_table_that_would_have_no_row_is_refused(planner):
    planner.config["adaptation"] |= {"features": ["1mer+3mer"], "methods": ["da_svm"]}
    with pytest.raises(InputError, match=r"none of adaptation.methods takes 1mer\+3mer"):
        planner.plan()


def test_cells_are_chosen_by_their_names(planner):
    planner.config["methods"]["CTEOD"] = {"sweep": {"rounds": [1, 2], "partner": ["agrees"]}}
    plan = planner.plan()
    for selection, count in {
        "method=CTEOD": 8,
        "method=CTEOD(rounds=2, partner=agrees),ratio=5,fold=1": 1,
        "study=adaptation,method=mine": 1,
    }.items():
        assert len(plan_selection(plan, selection).needs["cells"]) == count
    with pytest.raises(InputError, match=r"unknown method 'LEB'.*'LBE'"):
        plan_selection(plan, "method=LEB")
