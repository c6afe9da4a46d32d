"""The installed package, outside the checkout. Run by `make test-installs`."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from benchmarks.genome_data import write_fasta
from fewsplice.genome.fasta import read_contigs

CHECKOUT = Path(__file__).parents[1]
SMALL = """
ensembles: {organisms: [simulated_near], ratios: [5], methods: [LBE, CTEOD, motif_em]}
adaptation: {targets: [simulated_far], sizes: [420], folds: 1, methods: [em_lr_both]}
"""


def call(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tables(results):
    found = {path.name: path.read_bytes() for path in results.glob("*.tsv")}
    assert len(found) == 4
    return found


@pytest.fixture(scope="module", params=["wheel", "git"])
def fewsplice(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    package = f"git+{CHECKOUT.as_uri()}"
    if request.param == "wheel":
        call(sys.executable, "-m", "build", "--outdir", folder, CHECKOUT, cwd=folder)
        [package] = folder.glob("*.whl")
    call(sys.executable, "-m", "venv", "env", cwd=folder)
    pins = CHECKOUT / "envs/requirements.txt"
    call(folder / "env/bin/pip", "install", "--constraint", pins, package, cwd=folder)
    return folder / "env/bin/fewsplice"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "my study"
    folder.mkdir()
    (folder / "small.yaml").write_text(SMALL)
    return folder


def test_the_demo_and_a_genome_with_no_labels(fewsplice, folder):
    assert "motif_em" in call(fewsplice, "demo", "--configfile", "small.yaml", cwd=folder)
    assert (folder / "demo/results/report.html").exists()
    genome = next(folder.glob("demo/work/simulate/*/simulated.fa"))
    sites = call(fewsplice, "scan", "--genome", genome, "--threshold", 0.9, "-o", "-", cwd=folder)
    assert 1000 < len(sites.splitlines()) < 3000  # its 250 genes have about 2,500 sites


def test_the_mouse_with_no_labels(fewsplice, folder, real_data):
    contigs = read_contigs(real_data / "mouse/genome.fa.gz")
    write_fasta(folder / "mouse.fa", [(name, codes[:100_000]) for name, codes in contigs])
    printed = call(fewsplice, "train", "--genome", "mouse.fa", "-o", "model", cwd=folder)
    assert "source: mammal" in printed
    scan = ("scan", "--model", "model", "--genome", "mouse.fa", "--threshold", 0.5, "-o", "-")
    assert len(call(fewsplice, *scan, cwd=folder).splitlines()) > 100


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="some lower bounds have no such wheel")
def test_the_lower_bounds_install_together_and_work(folder):
    declared = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = [requirement.replace(">=", "==") for requirement in declared]
    call(sys.executable, "-m", "venv", "env", cwd=folder)
    python = folder / "env/bin/python"
    call(python, "-m", "pip", "install", CHECKOUT, "pytest", *lowest, cwd=folder)
    fewsplice = folder / "env/bin/fewsplice"
    assert "motif_em" in call(fewsplice, "demo", "--configfile", "small.yaml", cwd=folder)
    # The demo trains no network, and so never calls jax or optax.
    call(python, "-m", "pytest", "tests/genemodel/test_network.py", cwd=CHECKOUT)


@pytest.mark.skipif(not shutil.which("sbatch"), reason="needs SLURM: see tests/local-slurm")
def test_slurm_gives_the_local_bytes(fewsplice, folder):
    call(fewsplice, "demo", "--configfile", "small.yaml", cwd=folder)
    configs = ("--configfile", CHECKOUT / "examples/demo.yaml", "small.yaml")
    hurry = ("--slurm-init-seconds-before-status-checks", 2)
    call(fewsplice, "run", "--slurm", "--cores", 2, *hurry, *configs, cwd=folder)
    assert tables(folder / "results") == tables(folder / "demo/results")


@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda")
def test_conda_gives_the_same_bytes(folder):
    demo = (sys.executable, "-m", "fewsplice", "demo", "--configfile", "small.yaml")
    call(*demo, cwd=folder)
    expected = tables(folder / "demo/results")
    shutil.rmtree(folder / "demo")
    call(*demo, "--sdm", "conda", cwd=folder)
    assert any(folder.glob("demo/.snakemake/conda/*/bin/python"))
    assert tables(folder / "demo/results") == expected
