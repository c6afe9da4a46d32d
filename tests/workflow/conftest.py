import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

CHECKOUT = Path(__file__).parents[2]
SHIPPED = ("Snakefile", "config.yaml", "rules", "profiles", "envs", "examples", "scripts")
CELL_NAMES = ("study", "organism", "target", "ratio", "size", "fold", "method")


def small_config():
    return {
        "imbalance": 10,
        "datasets": {
            name: {"genome": f"in put/{name}.fa", "annotation": f"in put/{name}.gff3"}
            for name in ("source", "near", "far")
        },
        "ensembles": {
            "organisms": ["near"],
            "ratios": [2, 5],
            "folds": 2,
            "methods": ["LBE", "CTEOD", "mine"],
        },
        "adaptation": {
            "source": "source",
            "targets": ["near"],
            "sizes": [110],
            "folds": 1,
            "features": ["1mer"],
            "methods": ["lr_target", "da_lr_mix", "mine"],
        },
        "methods": {"CTEOD": {"rounds": 3}, "mine": {"use": "examples/weight_matrix.py"}},
    }


@pytest.fixture
def config():
    return small_config()


class Project:
    """A copy of the checkout with a small config, in a folder with spaces in its name."""

    def __init__(self, folder):
        self.folder = folder
        self.config = small_config()
        self.environment = {k: v for k, v in os.environ.items() if k != "SNAKEMAKE_PROFILE"}

    def command(self, *arguments, targets=("table1", "table5_4")):
        (self.folder / "mine.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        options = ("--configfile", "mine.yaml", "--cores", "2")
        return [sys.executable, "-m", "snakemake", *targets, *options, *arguments]

    def start(self, *arguments, **options):
        """In a process group of its own, so that a test can end it with all its jobs."""
        return subprocess.Popen(
            self.command(*arguments, **options),
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, fails=False, **options):
        """Returns the cells that ran. What the terminal showed is left in `self.output`."""
        before = self.records()
        process = self.start(*arguments, **options)
        self.output = process.communicate()[0]
        assert bool(process.returncode) == fails, self.output
        return {self._cell(path) for path, _ in self.records() - before}

    def records(self):
        return {(p, p.stat().st_mtime_ns) for p in self.folder.glob("work/*_cell/**/[!.]*.json")}

    def cells(self, **wanted):
        """The cells with all the wanted names, of each published study as it was last gathered."""
        receipts = self.folder.glob("results/.published/*.json")
        studies = {study for path in receipts for study in json.loads(path.read_text())["studies"]}
        gathered = (
            max(self.folder.glob(f"work/gather/{s}.*"), key=os.path.getmtime) for s in studies
        )
        return {
            tuple(map(cell.get, CELL_NAMES))
            for path in gathered
            for cell in json.loads(path.read_text())["cells"]
            if wanted.items() <= cell.items()
        }

    @staticmethod
    def _cell(path):
        return tuple(map(json.loads(path.read_text()).get, CELL_NAMES))

    def tables(self):
        return {path.name: path.read_text() for path in self.folder.glob("results/*.tsv")}

    def append(self, path, text):
        with (self.folder / path).open("a") as file:
            file.write(text)

    def add_to_method(self, statement):
        """Make the example method run `statement` as it fits, not when the config is checked."""
        source = self.folder / "examples/weight_matrix.py"
        text = source.read_text()
        assert "        # Nearly" in text
        source.write_text(
            text.replace("        # Nearly", f"        {statement}\n        # Nearly")
        )

    def forget_results(self):
        for name in ("work", "results", "logs", ".snakemake"):
            shutil.rmtree(self.folder / name)


def new_project(folder, simulated):
    folder.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy2)(
            CHECKOUT / name, folder / name
        )
    shutil.copytree(simulated, folder / "in put")
    return Project(folder)


@pytest.fixture(scope="session")
def _finished(tmp_path_factory, simulated):
    project = new_project(tmp_path_factory.mktemp("finished") / "my project", simulated)
    assert len(project.run()) == 15
    return project


@pytest.fixture
def fresh(tmp_path, simulated):
    return new_project(tmp_path / "my project", simulated)


@pytest.fixture
def project(tmp_path, _finished):
    """A project whose run has finished, and which has since been moved."""
    return Project(Path(shutil.copytree(_finished.folder, tmp_path / "moved project")))
