"""The planned jobs, and their steps run in this process."""

import importlib
import re
from pathlib import Path

import numpy as np
import pytest
import yaml

from fewsplice.files import read_json
from fewsplice.methods import make_method
from fewsplice.protocol.adaptation import load_source
from fewsplice.protocol.trial import Trial
from fewsplice.protocol.tuning import tune_and_judge
from fewsplice.workflow.plan import listed
from fewsplice.workflow.studies import make_plan

ROOT = Path(__file__).parents[2]
RULES = ("simulate", "encode", "adaptation_split", "source_fit", "filtered_fits", "adaptation_cell")
OUTPUTS = {
    "simulate": ("fa", "gff3"),
    "encode": ("windows.npy", "labels.npy", "places.npy", "json"),
}


def planned(folder, methods, settings=None, **study):
    config = yaml.safe_load((ROOT / "config.yaml").read_bytes())
    dataset = {"simulate": {"genes": 60, "divergence": 0.1}, "instances": 1650}
    datasets = dict.fromkeys(("s", "t", "other"), dataset)
    config |= {"imbalance": 10, "datasets": datasets, "methods": settings or {}}
    config["ensembles"]["organisms"] = []
    config["adaptation"] |= {"source": "s", "targets": ["t"], "sizes": [220], "folds": 2}
    config["adaptation"] |= {"methods": methods, **study}
    return make_plan(config, folder)


def jobs_of(plan, rule):
    return [job for job in plan.jobs.values() if job.rule == rule]


def outputs(plan, job):
    return [plan.start / f"{job.key}.{suffix}" for suffix in OUTPUTS.get(job.rule, ["out"])]


def inputs(plan, job):
    """As the rules name them."""
    needs = {role: outputs(plan, listed(job)[0]) for role, job in job.needs.items()}
    if job.rule == "simulate":
        return {}
    if job.rule == "encode":
        fasta, gff = needs["genome"]
        return {"genome": [fasta], "annotation": [gff], "labelled": []}
    found = {role: needs[role][0] for role in ("splits", "shared") if role in needs}
    found["windows"], found["labels"] = (needs.get("dataset") or needs["source"])[:2]
    if job.rule == "adaptation_split":
        del found["windows"]
    elif "dataset" in needs and "source" in needs:
        found["source_windows"], found["source_labels"] = needs["source"][:2]
    return found


def run(plan):
    for job in (job for rule in RULES for job in jobs_of(plan, rule)):
        step = importlib.import_module(f"fewsplice.steps.{job.rule}")
        step.main(*outputs(plan, job), **inputs(plan, job), **job.settings)
    return [(job, read_json(outputs(plan, job)[0])) for job in jobs_of(plan, "adaptation_cell")]


def test_each_method_gets_the_feature_sets_that_it_can_take(tmp_path):
    settings = {"pinned": {"use": "da_nb", "features": "1mer+3mer"}}
    plan = planned(tmp_path, ["lr_target", "da_svm", "tsvm", "pinned"], settings)
    cells = [job.settings for job in jobs_of(plan, "adaptation_cell")]
    assert [(cell["method"], cell["features"]) for cell in cells if cell["fold"] == 0] == [
        ("lr_target", "1mer"),
        ("lr_target", "1mer+3mer"),
        ("da_svm", "1mer"),
        ("tsvm", "own"),
        ("pinned", "1mer+3mer"),
    ]


@pytest.mark.parametrize(
    ("settings", "source_fits", "filtered_fits"),
    [
        ({}, 2, 4),
        ({"da_lr_mix": {"delta": 0.5, "penalty": 1000}, "em_lr_soft": {"alpha": 0.5}}, 2, 4),
        ({"da_lr_mix": {"penalty": 10}}, 4, 4),
        ({"em_lr_soft": {"kept": [0.5]}}, 2, 8),
    ],
)
def test_cells_share_a_fit_only_if_its_settings_agree(
    tmp_path, settings, source_fits, filtered_fits
):
    plan = planned(tmp_path, ["lr_source", "da_lr_mix", "em_lr_soft", "em_lr_both"], settings)
    assert len(jobs_of(plan, "source_fit")) == source_fits
    assert len(jobs_of(plan, "filtered_fits")) == filtered_fits


@pytest.mark.parametrize(
    ("change", "rerun"),
    [
        ({"tuning": "budget"}, {"da_lr_mix"}),
        ({"source": "other"}, {"lr_source", "da_lr_mix"}),
    ],
)
def test_a_change_reruns_only_the_cells_that_it_can_affect(tmp_path, change, rerun):
    methods = ["lr_source", "lr_target", "da_lr_mix"]
    before, after = planned(tmp_path, methods), planned(tmp_path, methods, **change)
    new = [job for job in jobs_of(after, "adaptation_cell") if job.key not in before.jobs]
    assert {job.settings["method"] for job in new} == rerun


@pytest.mark.parametrize("tuning", ["validation", "budget"])
def test_shared_fits_give_the_records_of_unshared_ones(tmp_path, tuning):
    settings = {
        "da_lr_prior": {"penalty": 100, "lambda_target": [1, 100]},
        "em_lr_both": {"penalty": 50, "alpha": 0.4, "beta": 0.4, "kept": [0.9, 0.3]},
    }
    plan = planned(tmp_path, list(settings), settings, tuning=tuning, features=["1mer+3mer"])
    for job, record in run(plan):
        files = inputs(plan, job)
        assert np.load(files["shared"]).size
        method = make_method(record["method"], features="1mer+3mer", **settings[record["method"]])
        trial = Trial.load(files["windows"], files["labels"], files["splits"], record["fold"])
        source = load_source(files["source_windows"], files["source_labels"])
        expected = tune_and_judge(method, trial, tuning, source=source)
        assert expected.items() <= record.items()


def test_a_size_beyond_the_pool_gives_skipped_records(tmp_path):
    records = [record for _, record in run(planned(tmp_path, ["em_lr_hard"], sizes=[5000]))]
    assert len(records) == 4
    for record in records:
        assert re.fullmatch("the pool of 1,023 windows cannot supply 5,000 .*", record["skipped"])
        assert "auprc" not in record


def test_a_users_classifier_need_not_take_a_source(tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Mine:\n"
        "    def fit(self, X, y): return self\n"
        "    def decision_function(self, X): return (X[:, 50:60] % 2).sum(axis=1)\n"
    )
    plan = planned(tmp_path, ["mine"], {"mine": {"use": str(tmp_path / "mine.py")}})
    records = [record for _, record in run(plan)]
    assert [record["features"] for record in records] == ["own", "own"]
    assert all(record["auprc"] > 0.1 for record in records)
