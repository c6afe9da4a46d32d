import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fewsplice.report import sensitivity, verdict_tables
from fewsplice.report.claims import adaptation, ensembles, judging
from fewsplice.report.claims.adaptation import targets_by_distance
from fewsplice.report.claims.verdict import LEVEL_WITH, MARGIN, Claim, as_claimed, judge
from fewsplice.report.published import published
from fewsplice.report.readings import reading_name, roles
from fewsplice.report.study import Study, select
from report import gathered
from report.gathered import CLASSIFIERS, ENSEMBLES, ORGANISMS

TABLE1 = published(Study(gathered.ensembles(folds=1)))
TABLE5_4 = published(Study(gathered.adaptation(folds=1)))
CLAIMS = {"ensembles": ensembles.claims, "adaptation": adaptation.claims}
AGREES = {f"{n}_agrees": {"use": n, "partner": "agrees"} for n in ENSEMBLES if n.startswith("CT")}
NO_DIFFERENCE = {"E8", "E9", "A12d"}


def judged(study):
    return judging.on_paper_claims(study, CLAIMS[study.name])


def words(study):
    found = judged(Study(study))
    return {
        reading_name(reading, reading): dict.fromkeys(
            (claim.label for claim in found.claims), "not tested"
        )
        | select(found.verdicts, reading=index).set_index("claim")["word"].to_dict()
        for index, reading in enumerate(found.readings)
    }


def like_table1(turn=lambda value: value, **options):
    values = TABLE1.cells.set_index(["ratio", "method"])["auprc"].to_dict()

    def truth(ratio, method, **_):
        return turn(values[ratio, method])

    return gathered.ensembles(truth, 1e-4, ratios=TABLE1.values("ratio"), **options)


def like_table5_4(turn=lambda value: value):
    values = TABLE5_4.cells.set_index(TABLE5_4.names)["auprc"].to_dict()

    def truth(target, features, size, method, **_):
        return turn(values[target, features, size, method])

    def weight(target):
        return turn(ORGANISMS.index(target) / 5)

    sizes = TABLE5_4.values("size")
    return gathered.adaptation(truth, 1e-4, weight, targets=ORGANISMS[1:], sizes=sizes)


@pytest.fixture(scope="module")
def as_published():
    return {"E": (TABLE1, judged(TABLE1)), "A": (TABLE5_4, judged(TABLE5_4))}


def test_every_comparison_but_one_points_the_claimed_way_in_the_published_tables(as_published):
    found = pd.concat(judgement.comparisons for _, judgement in as_published.values())
    wrong_way = found.loc[~as_claimed(found), ["claim", "subject", "place"]]
    assert wrong_way.to_numpy().tolist() == [["E2", "LBE vs STEO", "1:20"]]
    labels = {claim.label for _, judgement in as_published.values() for claim in judgement.claims}
    assert labels - set(found["claim"]) == {"A11a", "A11b", "A11c"}


def test_where_a_published_table_contradicts_a_claim_about_every_case(as_published):
    every_case = ("E1", "E2", "E3", "A12a", "A12b", "A12c")
    found = {name: verdict_tables.exceptions(*as_published[name[0]], name) for name in every_case}
    assert found == {
        "E1": [],
        "E2": ["LBE vs STEO at 1:20 (−0.003)"],
        "E3": [],
        "A12a": ["da_nb vs da_lr_prior at P. pacificus, 1mer, 40,000 (−0.011)"],
        "A12b": ["da_lr_mix vs da_nb at D. melanogaster, 1mer+3mer, 40,000 (−0.016)"],
        "A12c": [],
    }


def test_the_margin_is_the_smallest_that_the_published_table_meets(as_published):
    pairs = as_published["E"][1].pairs.query("claim in ['E8', 'E9']")
    effects = pairs["value"] - pairs["second"]
    assert np.ceil(np.abs(effects).max() * 100) / 100 == MARGIN


def test_cells_like_the_published_ones_uphold_the_claims():
    found = words(like_table1())["budget stated, partner unsure, augment positives"]
    found |= words(like_table5_4())[""]
    assert len(found) == 22
    assert {label: word for label, word in found.items() if word != "holds"} == {"E2": "fails"}


def test_cells_with_every_difference_reversed_refute_them():
    found = words(like_table1(lambda value: 1 - value))[
        "budget stated, partner unsure, augment positives"
    ]
    found |= words(like_table5_4(lambda value: 1 - value))[""]
    # The factory's β is always high, and reversing leaves a small difference small.
    assert {label for label, word in found.items() if word != "fails"} == {"A11c", *NO_DIFFERENCE}


def test_noise_alone_decides_nothing():
    (found,) = words(gathered.ensembles(noise=0.2)).values()
    assert set(found.values()) == {"undecided"}


def test_identical_cells_are_equal_and_beat_nothing():
    (found,) = words(gathered.ensembles(noise=0)).values()
    assert {label for label, word in found.items() if word != "undecided"} == {"E8", "E9"}
    assert found["E8"] == found["E9"] == "holds"


def test_a_falling_baseline_is_not_flat():
    (found,) = words(gathered.ensembles(lambda ratio, **_: 0.6 - ratio / 250)).values()
    assert found["E9"] == "fails"


def test_each_budget_and_partner_reading_is_judged_on_its_own_cells():
    def truth(budget, method, **_):
        if method == "LBE":
            return 0.5 if budget == "stated" else 0.9
        return 0.3 if method == "CTEPD" else 0.7

    methods = (*ENSEMBLES, *AGREES)
    study = gathered.ensembles(
        truth, budgets=["stated", "scaled"], methods=methods, variants=AGREES
    )
    assert {reading: found["E3"] for reading, found in words(study).items()} == {
        "budget stated, partner unsure, augment positives": "fails",
        "budget stated, partner agrees, augment positives": "holds",
        "budget scaled, partner unsure, augment positives": "fails",
        "budget scaled, partner agrees, augment positives": "fails",
    }


def overview(study):
    study = Study(study)
    (panel,) = verdict_tables.overview(study, judged(study), None).panels
    return {claim.text.partition(":")[0]: verdict for claim, verdict in panel.rows}


def test_a_reading_is_named_only_where_it_changes_a_verdict():
    def truth(method, **_):
        if method.startswith("STEPD"):
            return 0.9 if method.endswith("both") else 0.6
        return 0.7 if "D" in method else 0.5

    variants = gathered.all_readings()
    options = {"budgets": ["stated", "scaled"], "variants": variants}
    found = overview(gathered.ensembles(truth, 1e-3, methods=(*ENSEMBLES, *variants), **options))
    assert (found["E5"].text, found["E5"].details[-1]) == ("fails", "but holds with augment both")
    assert found["E4"].text == "holds" and "with" not in " ".join(found["E4"].details)


def test_a_reading_that_lacks_the_failing_method_does_not_rescue_a_claim():
    variants = {"CTEO_agrees": AGREES["CTEO_agrees"]}
    scores = {"LBE": 0.5, "CTEPD": 0.3}
    study = gathered.ensembles(
        lambda method, **_: scores.get(method, 0.7),
        methods=(*ENSEMBLES, *variants),
        variants=variants,
    )
    verdict = overview(study)["E3"]
    assert verdict.text == "fails" and "agrees" not in " ".join(verdict.details)


def test_the_sensitivity_table_finds_the_reading_that_gives_the_published_values():
    values = TABLE1.cells.set_index(["ratio", "method"])["auprc"].to_dict()
    variants = gathered.all_readings()

    def truth(ratio, method, **_):
        role = variants.get(method, {"use": method})["use"]
        return values[ratio, role] - 0.09 * (role == method and role in ("CTEPD", "STEPD"))

    methods, ratios = (*ENSEMBLES, *variants), TABLE1.values("ratio")
    study = gathered.ensembles(truth, 0, ["one"], ratios, 2, methods=methods, variants=variants)
    (table,) = sensitivity.tables(Study(study))
    rows = [dict(zip((c.text for c in table.header), r, strict=True)) for r in table.panels[0].rows]
    assert len(rows) == 3 * 2 * 2 and {row["Values"].text for row in rows} == {"117"}
    (nearest,) = ([cell.text for cell in row.values()] for row in rows if row["Distance"].bold)
    assert nearest[:3] == ["average precision", "unsure", "both"]
    assert nearest[-3:] == ["0.000", "+0.000", "117"]
    assert [cell.text for cell in rows[0].values()][-3:] == ["0.020", "−0.020", "91"]
    # The stand-in's trapezoid on predictions is (1 + auPRC) / 2.
    assert float(rows[4]["Bias"].text) == pytest.approx(
        (1 - 0.02 - np.mean(list(values.values()))) / 2, abs=1e-3
    )
    assert "sensitivity analysis" in table.caption
    holding = table.notes[0].partition("fail")[0]
    assert "all 12 readings" in holding and "E7" in holding and "E5" not in holding


def test_a_variant_with_other_settings_does_not_stand_in_for_a_papers_method():
    variants = {"short": {"use": "STEPD", "rounds": 5}, "renamed": {"use": "STEOD"}}
    study = gathered.ensembles(methods=["LBE", *variants], variants=variants)
    assert roles(Study(study)) == {"LBE": "LBE", "renamed": "STEOD"}
    assert words(study)["budget stated"]["E5"] == "not tested"


def pairs_of(values, **levels):
    """Pairs whose differences are `values`, one for each combination of `levels`."""
    pairs = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    pairs = pairs.assign(value=values, second=0, second_organism=pairs["organism"])
    return pairs.assign(subject="a vs b", repeat=0, test_share=0)


def test_repeating_a_case_at_nested_ratios_adds_no_certainty():
    values = np.random.default_rng(0).random(5)
    pairs = pairs_of(values, reading=[0], place=["all"], organism=["one"], fold=range(5))
    once, often = (judge([Claim("", "", [pairs] * n)], [{}]).verdicts["low"] for n in (1, 13))
    assert often.item() == pytest.approx(once.item())


@pytest.mark.parametrize(("expected", "truth"), [((0, np.inf), 0), (LEVEL_WITH, MARGIN)])
def test_a_claim_on_its_boundary_is_decided_at_most_one_time_in_twenty(expected, truth):
    values = np.random.default_rng(0).normal(truth, 0.02, 300 * 4 * 3 * 4)
    pairs = pairs_of(values, reading=range(300), place=range(4), organism=range(3), fold=range(4))
    found = judge([Claim("", "", [pairs], expected)], [{}] * 300)
    assert (found.verdicts["word"] != "undecided").mean() <= 0.05


@pytest.mark.parametrize(("repeats", "folds", "test_windows"), [(1, 2, 30_000), (3, 6, 10_000)])
def test_table5_4_corrects_by_its_real_test_fold_over_its_pool(repeats, folds, test_windows):
    study = gathered.adaptation(
        targets=["t"], sizes=[2500], features=["1mer"], folds=folds, repeats=repeats
    )
    for cell in study["cells"]:
        cell |= {"test_windows": test_windows, "training_windows": 100_000}
    scores = pd.DataFrame(study["cells"]).pivot_table("auprc", ["repeat", "fold"], "method")
    gains = scores["da_lr_mix"] - scores["lr_target"]
    t = gains.mean() / np.sqrt(gains.var() * (1 / len(gains) + test_windows / 100_000))
    found = select(judged(Study(study)).comparisons, subject="da_lr_mix vs lr_target")
    assert found["p_corrected"].item() == pytest.approx(2 * stats.t.sf(abs(t), len(gains) - 1))


def test_the_thesis_orders_its_own_targets_and_the_config_orders_others():
    known = targets_by_distance(Study(gathered.adaptation(targets=["a_thaliana", "p_pacificus"])))
    assert known == (["p_pacificus", "a_thaliana"], ["p_pacificus"], ["a_thaliana"], [])
    others = targets_by_distance(Study(gathered.adaptation(targets=["z", "a"])))
    assert others.order == ["z", "a"] and "order in the config" in others.notes[0]


@pytest.mark.parametrize(
    ("make", "methods"), [(gathered.ensembles, ENSEMBLES), (gathered.adaptation, CLASSIFIERS)]
)
def test_a_new_method_meets_the_best_of_the_papers_and_motif_em(make, methods):
    scores = {methods[2]: 0.6, "motif_em": 0.7, "weak": 0.5, "middling": 0.65}
    study = make(
        lambda method, **_: scores.get(method, 0.3), 1e-3, methods=(*methods, *list(scores)[1:])
    )
    found = judging.on_newcomers(Study(study))
    subjects = found.comparisons.groupby("claim")["subject"].first().str.partition(",")[0]
    assert [
        (subjects[v.claim], v.word, round(v.effect, 2)) for v in found.verdicts.itertuples()
    ] == [
        (f"motif_em vs {methods[2]}", "holds", 0.1),
        (f"weak vs {methods[2]}", "fails", -0.1),
        ("weak vs motif_em", "fails", -0.2),
        (f"middling vs {methods[2]}", "holds", 0.05),
        ("middling vs motif_em", "fails", -0.05),
    ]


def test_a_setting_that_was_not_searched_gives_no_verdict():
    study = gathered.adaptation()
    for cell in study["cells"]:
        cell["grid"] = [point for point in cell["grid"] if point["settings"].get("beta") == 0.8]
    found = words(study)[""]
    assert found["A11a"] == found["A11c"] == "not tested" != found["A11b"]
