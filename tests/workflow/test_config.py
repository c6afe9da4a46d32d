from pathlib import Path

import pytest
import yaml
from snakemake.utils import update_config

from fewsplice.errors import InputError
from fewsplice.workflow.config import checked_config
from fewsplice.workflow.methods import resolve_method

CHECKOUT = Path(__file__).parents[2]


def check(text):
    config = yaml.safe_load((CHECKOUT / "config.yaml").read_text())
    update_config(config, yaml.safe_load(text))
    config = checked_config(config)
    for name, entry in config["methods"].items():
        resolve_method(name, entry, CHECKOUT)
    return config


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sed: 1", "unknown key 'sed'; the nearest valid one is 'seed'"),
        ("ensembles: {ratio: [5]}", "ensembles: unknown key 'ratio'.*'ratios'"),
        ("ensembles: {methods: [cteod]}", "ensembles.methods: unknown method 'cteod'.*'CTEOD'"),
        ("ensembles: {organisms: [c_elegnas]}", "unknown data set 'c_elegnas'.*'c_elegans'"),
        ("ensembles: {ratios: [100]}", "ensembles.ratios: 100 is above imbalance.* 99"),
        ("ensembles: {ratios: [5, 5]}", "ensembles.ratios: .* non-unique"),
        ("ensembles: {ratios: ['1:5']}", "ensembles.ratios: '1:5' is not a whole number"),
        ("ensembles: {budgets: [scale]}", "ensembles.budgets: unknown value 'scale'.*'scaled'"),
        ("ensembles: {folds: 1}", "ensembles.folds: 1 is less than the minimum of 2"),
        ("adaptation: {targets: [c_elegans]}", "c_elegans is also the source"),
        ("{ensembles: {organisms: []}, adaptation: {targets: []}}", "both empty"),
        ("datasets: {mine: {genome: g.fa}}", "mine needs `windows`, or both"),
        ("datasets: {mine: {genome: g, anotation: a}}", "datasets.mine: unknown key.*'annotation'"),
        ("methods: {CTEODD: {rounds: 3}}", "methods: unknown method 'CTEODD'.*'CTEOD'"),
        ("methods: {CTEOD: {round: 3}}", "methods.CTEOD: unknown setting 'round'.*'rounds'"),
        ("methods: {CTEOD: {partner: maybe}}", "methods.CTEOD: partner must be one of"),
        ("methods: {x: {use: CTEOF}}", "methods.x.use: unknown method 'CTEOF'"),
        ("methods: {x: {use: missing.py}}", "methods.x.use: there is no file"),
        ("methods: {svm_ensemble: {estimator: svm.Nope}}", "no classifier 'svm.Nope'"),
    ],
)
def test_refusals_name_the_key_and_the_nearest_valid_one(text, message):
    with pytest.raises(InputError, match=message):
        check(text)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("ensembles: {ratios: ['5', 10.0], folds: '3'}", "ensembles: {ratios: [5, 10], folds: 3}"),
        ("ensembles: {organisms: c_elegans}", "ensembles: {organisms: [c_elegans]}"),
        ("{datasets: , methods: {LBE: }}", "methods: {LBE: {}}"),
        ("catalogue: {c_elegans: {instances: 1e5}}", "catalogue: {c_elegans: {instances: 100000}}"),
        (
            "methods: {svm_ensemble: {estimator_settings: {C: 1e-3}}}",
            "methods: {svm_ensemble: {estimator_settings: {C: 0.001}}}",
        ),
    ],
)
def test_values_as_people_type_them(typed, clean):
    assert repr(check(typed)) == repr(check(clean))


@pytest.mark.parametrize("path", sorted(CHECKOUT.glob("examples/*.yaml")), ids=lambda p: p.name)
def test_the_examples_are_valid(path):
    assert check(path.read_text()) != check("{}")


def test_the_conda_environment_has_the_pinned_versions():
    pinned = (CHECKOUT / "envs/requirements.txt").read_text().split()
    environment = yaml.safe_load((CHECKOUT / "envs/environment.yaml").read_text())
    assert set(environment["dependencies"][-1]["pip"]) <= set(pinned)
