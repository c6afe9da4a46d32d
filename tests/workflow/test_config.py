import sys
from pathlib import Path

import pytest
import yaml
from snakemake.cli import get_argument_parser

from fewsplice.commands.run import snakemake_command
from fewsplice.errors import InputError
from fewsplice.workflow import digests
from fewsplice.workflow.config import checked_config, merged_config, refuse_yaml_traps
from fewsplice.workflow.methods import resolve_method
from fewsplice.workflow.plan import Plan

CHECKOUT = Path(__file__).parents[2]


def check(text):
    config = merged_config(CHECKOUT / "config.yaml", yaml.safe_load(text))
    plan = Plan(checked_config(config), CHECKOUT)
    plan.methods(plan.config["methods"])
    return plan.config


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
        ("ensembles: {budgets: [5]}", "ensembles.budgets: 5 is greater than the maximum of 1"),
        ("predictions: [CTEODD]", "predictions: unknown method of a study 'CTEODD'.*'CTEOD'"),
        ("methods: {STEO: {rounds: 2, sweep: {rounds: [1]}}}", "rounds is both fixed and swept"),
        ("methods: {STEO: {sweep: {round: [1]}}}", "unknown setting 'round'"),
        ("methods: {f: {use: sklearn.svm.LinearSVC, c: 1}}", "unknown setting 'c'.*'C'"),
        ("ensembles: {folds: 1}", "ensembles.folds: 1 is less than the minimum of 2"),
        ("adaptation: {sizes: [2,500]}", "adaptation.sizes: 2 windows hold no true site"),
        ("ensembles:", "ensembles: it is empty"),
        ("{ensembles: {organisms: []}, adaptation: {targets: []}}", "both empty"),
        ("datasets: {mine: {annotation: a}}", "mine needs `windows`, or both"),
        ("datasets: {c_elegans: {genome: g.fa}}", "organisms: data set c_elegans needs `windows`"),
        ("{datasets: {w: {windows: w}}, genomes: {scan: [w]}}", "scan: data set w needs `genome`"),
        ("genomes: {genes: [al]}", "genomes.genes: unknown value 'al'.*'all'"),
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
        ("methods: {CTEOD: {rounds: '20'}}", "methods: {CTEOD: {rounds: 20}}"),
        ("ensembles: {budgets: [stated, '5e-2']}", "ensembles: {budgets: [stated, 0.05]}"),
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


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nensembles: {ratios: [1:5, 10]}", "line 2: YAML reads 1:5 in base 60; write 5"),
        ("ensembles: {folds: 3}\nensembles: {ratios: [5]}", "line 2: `ensembles` is there twice"),
        ("adaptation: {sizes: [160,000]}", "no commas"),
    ],
)
def test_what_yaml_would_misread_is_refused(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        refuse_yaml_traps(tmp_path / "mine.yaml")


def test_a_users_settings_keep_the_types_that_their_quotes_give_them(tmp_path):
    text = "methods: {m: {use: m.py, tags: ['007', 'true', '1e-3'], C: 1e-3, weights: {0: 1}}}"
    (tmp_path / "mine.yaml").write_text(text)
    given = yaml.safe_load(text)
    given["methods"]["m"] |= {"flank": "15", "name": "15"}  # as Snakemake reads --config
    typed = ["methods={m: {flank: 15, name: '15'}}"]
    config = merged_config(CHECKOUT / "config.yaml", given, [tmp_path / "mine.yaml"], typed)
    assert checked_config(config)["methods"]["m"] == {
        **{"use": "m.py", "tags": ["007", "true", "1e-3"], "C": 0.001},
        **{"weights": {0: 1}, "flank": 15, "name": "15"},
    }


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


PLAIN_CLASS = """
class Mine:
    def __init__(self, random_state, **settings): self.settings = settings
    def fit(self, X, y): ...
    def decision_function(self, X): return X[:, 0] * SIGN
"""


def test_two_users_methods_with_files_of_the_same_names(tmp_path):
    for folder, name in (("one", "A"), ("two", "B")):
        method = f"from my_util import {name} as SIGN" + PLAIN_CLASS
        write_files(tmp_path / folder, {"m.py": method, "my_util.py": f"{name} = 1"})
        resolved = resolve_method("mine", {"use": f"{folder}/m.py", "anything": 3}, tmp_path)
        assert resolved.estimator.settings == {"anything": 3}


def test_each_scikit_learn_class_has_a_code_of_its_own(tmp_path):
    text = "from sklearn.svm import SVC\nclass A(SVC): ...\nclass B(SVC): ..."
    write_files(tmp_path, {"two.py": text})
    uses = ("two.py:A", "two.py:B", "sklearn.svm.SVC", "sklearn.svm.LinearSVC")
    assert len({resolve_method("mine", {"use": use}, tmp_path).code for use in uses}) == 4


def test_a_setting_that_is_only_punctuation_names_no_folder(tmp_path):
    write_files(tmp_path, {"m.py": PLAIN_CLASS})
    entry = {"use": "m.py", "separators": ["/", ".", "..", ""]}
    assert len(resolve_method("mine", entry, tmp_path).files) == 1


def test_a_users_code_is_followed_through_links_and_relative_imports(tmp_path):
    files = {
        "lib/m.py": "from my_package.sub.a import SIGN" + PLAIN_CLASS,
        "lib/my_package/sub/a.py": "from ..constants import SIGN",
        "lib/my_package/constants.py": "SIGN = 1",
    }
    write_files(tmp_path, files)
    (tmp_path / "m.py").symlink_to("lib/m.py")
    found = resolve_method("mine", {"use": "m.py"}, tmp_path).files
    assert {Path(file.path) for file in found} == {tmp_path / name for name in files}


def test_a_users_code_is_followed_wherever_python_finds_it(tmp_path, monkeypatch):
    extends_path = f"import sys; sys.path.insert(0, {str(tmp_path / 'lab')!r})\n"
    files = {
        "m.py": extends_path + "import yaml, json, my_lab_tools" + PLAIN_CLASS,
        "lab/my_lab_tools.py": "def later(): from my_checkout.signs import SIGN",
        "on_path/my_checkout/__init__.py": "",
        "on_path/my_checkout/signs.py": "SIGN = 1",
    }
    write_files(tmp_path, files)
    monkeypatch.syspath_prepend(tmp_path / "on_path")
    found = resolve_method("mine", {"use": "m.py"}, tmp_path).files
    assert {Path(file.path) for file in found} == {tmp_path / name for name in files}
    assert "my_lab_tools" not in sys.modules


@pytest.mark.parametrize(
    "line",
    [
        "from fewsplice import methods",
        "import fewsplice.methods",
        "from fewsplice.methods import TSVM",
    ],
)
def test_a_built_in_method_that_a_user_wraps_is_followed(tmp_path, monkeypatch, line):
    write_files(tmp_path, {"m.py": line + PLAIN_CLASS})
    parse, parsed = digests._parse, []
    monkeypatch.setattr(digests, "_parse", lambda path: parsed.append(path.name) or parse(path))
    resolve_method("mine", {"use": "m.py"}, tmp_path)
    assert "tsvm.py" in parsed


@pytest.mark.parametrize("named", ["data/deep/weights.txt", "data"])
def test_a_file_or_folder_in_a_users_settings_counts_by_its_content(tmp_path, named):
    codes = []
    for content in ("1", "2", "1"):
        write_files(tmp_path, {"m.py": PLAIN_CLASS, "data/deep/weights.txt": content})
        entry = {"use": "m.py", "files": [str(tmp_path / named)], "motif": "A" * 5000}
        codes.append(resolve_method("mine", entry, tmp_path).code)
    assert codes[0] == codes[2] != codes[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class A:\n  def fit(self, X, y): ...", "A needs decision_function or predict_proba"),
        ("def fit(:", "SyntaxError"),
        ("SIGN = 1", "must define one class with a fit method"),
    ],
)
def test_an_unusable_file_is_refused(tmp_path, text, message):
    write_files(tmp_path, {"m.py": text})
    with pytest.raises(InputError, match=f"^methods.mine: .*{message}"):
        resolve_method("mine", {"use": "m.py"}, tmp_path)


@pytest.mark.parametrize(
    "typed",
    [
        "table1 --configfile a.yaml b.yaml --config seed=1 site=donor -k",
        "--configfile a.yaml -k --configfile=b.yaml --config seed=1 -C site=donor table1",
        "-C seed=1 --configfiles a.yaml b.yaml --config=site=donor -k -- table1",
    ],
)
def test_no_config_on_the_command_line_is_lost(typed):
    command = snakemake_command(typed.split(), False, config_files=[Path("demo.yaml")])
    parsed = get_argument_parser().parse_args(command[command.index("snakemake") + 1 :])
    assert list(map(str, parsed.configfile)) == ["demo.yaml", "a.yaml", "b.yaml"]
    assert parsed.config == ["seed=1", "site=donor"]
    assert list(parsed.targets) == ["table1"]
