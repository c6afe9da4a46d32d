import numpy as np
import pytest

from fewsplice.report import verdict_tables
from fewsplice.report.claims.adaptation import targets_by_distance
from fewsplice.report.claims.verdict import LEVEL_WITH, MARGIN, Case, Claim, Side, judge
from fewsplice.report.published import ALL_ORGANISMS, published
from fewsplice.report.study import Study
from report import gathered
from report.gathered import CLASSIFIERS, ENSEMBLES, ORGANISMS

TABLE1, TABLE5_4 = published("ensembles"), published("adaptation")
AGREES = {f"{n}_agrees": {"use": n, "partner": "agrees"} for n in ENSEMBLES if n.startswith("CT")}
NO_DIFFERENCE = {"E8", "E9", "A12d"}


def words(study):
    findings = verdict_tables.on_paper_claims(Study(study))
    return {
        condition: {verdict.claim.label: verdict.word for verdict in verdicts}
        for condition, verdicts in findings.verdicts.items()
    }


def like_table1(turn=lambda value: value, **options):
    def truth(ratio, method, **_):
        return turn(TABLE1.auprc["stated", ALL_ORGANISMS, ratio, method][0])

    return gathered.ensembles(truth, 1e-4, ratios=TABLE1.axis("ratio"), **options)


def like_table5_4(turn=lambda value: value):
    def truth(target, features, size, method, **_):
        return turn(TABLE5_4.auprc[target, features, size, method][0])

    def weight(target):
        return turn(ORGANISMS.index(target) / 5)

    sizes = TABLE5_4.axis("size")
    return gathered.adaptation(truth, 1e-4, weight, targets=ORGANISMS[1:], sizes=sizes)


@pytest.fixture(scope="module")
def as_published():
    return {
        verdict.claim.label: verdict
        for study in (TABLE1, TABLE5_4)
        for verdict in verdict_tables.on_paper_claims(study).as_published
    }


def test_every_comparison_but_one_points_the_claimed_way_in_the_published_tables(as_published):
    wrong_way = [
        (label, comparison.subject, comparison.place)
        for label, verdict in as_published.items()
        for comparison in verdict.comparisons
        if not verdict.claim.expects(comparison.estimate.effect)
    ]
    assert wrong_way == [("E2", "LBE vs STEO", "1:20")]
    untested = [label for label, verdict in as_published.items() if not verdict.comparisons]
    assert untested == ["A11a", "A11b", "A11c"]


def test_where_a_published_table_contradicts_a_claim_about_every_case(as_published):
    every_case = ("E1", "E2", "E3", "A12a", "A12b", "A12c")
    assert {label: verdict_tables.exceptions(as_published[label]) for label in every_case} == {
        "E1": [],
        "E2": ["LBE vs STEO at 1:20 (−0.003)"],
        "E3": [],
        "A12a": ["da_nb vs da_lr_prior at P. pacificus, 1mer, 40,000 (−0.011)"],
        "A12b": ["da_lr_mix vs da_nb at D. melanogaster, 1mer+3mer, 40,000 (−0.016)"],
        "A12c": [],
    }


def test_the_margin_is_the_smallest_that_the_published_table_meets(as_published):
    effects = [case.effect for label in ("E8", "E9") for case in as_published[label].claim.cases]
    assert np.ceil(np.abs(effects).max() * 100) / 100 == MARGIN


def test_cells_like_the_published_ones_uphold_the_claims():
    found = words(like_table1())["stated budget, partner unsure"]
    found |= words(like_table5_4())["this run"]
    assert len(found) == 22
    assert {label: word for label, word in found.items() if word != "holds"} == {"E2": "fails"}


def test_cells_with_every_difference_reversed_refute_them():
    found = words(like_table1(lambda value: 1 - value))["stated budget, partner unsure"]
    found |= words(like_table5_4(lambda value: 1 - value))["this run"]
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
    assert {condition: found["E3"] for condition, found in words(study).items()} == {
        "stated budget, partner unsure": "fails",
        "stated budget, partner agrees": "holds",
        "scaled budget, partner unsure": "fails",
        "scaled budget, partner agrees": "fails",
    }


def test_a_variant_with_other_settings_does_not_stand_in_for_a_papers_method():
    variants = {"short": {"use": "STEPD", "rounds": 5}, "renamed": {"use": "STEOD"}}
    study = gathered.ensembles(methods=["LBE", *variants], variants=variants)
    assert Study(study).lineup() == {"LBE": "LBE", "STEOD": "renamed"}
    assert words(study)["stated budget, partner unsure"]["E5"] == "not tested"


def test_repeating_a_case_at_nested_ratios_adds_no_certainty():
    first, second = (Side("one", folds) for folds in np.random.default_rng(0).random((2, 5)))
    case = Case("a vs b", "all ratios", "", first, second)
    once, often = (judge(Claim("", "", [case] * count), 0.1).overall for count in (1, 13))
    assert often.interval() == pytest.approx(once.interval())


@pytest.mark.parametrize(("expected", "truth"), [((0, np.inf), 0), (LEVEL_WITH, MARGIN)])
def test_a_claim_on_its_boundary_is_decided_at_most_one_time_in_twenty(expected, truth):
    rng = np.random.default_rng(0)

    def decided():
        cases = [
            Case(
                "", str(place), "", Side(name, rng.normal(truth, 0.02, 4)), Side(name, np.zeros(4))
            )
            for place in range(4)
            for name in "abc"
        ]
        return judge(Claim("", "", cases, expected), 0).word != "undecided"

    assert np.mean([decided() for _ in range(300)]) <= 0.05


def test_the_thesis_orders_its_own_targets_and_the_config_orders_others():
    known = targets_by_distance(Study(gathered.adaptation(targets=["a_thaliana", "p_pacificus"])))
    assert known == (["p_pacificus", "a_thaliana"], ["p_pacificus"], ["a_thaliana"], "")
    others = targets_by_distance(Study(gathered.adaptation(targets=["z", "a"])))
    assert others.order == ["z", "a"] and "order in the config" in others.note


@pytest.mark.parametrize(
    ("make", "methods"), [(gathered.ensembles, ENSEMBLES), (gathered.adaptation, CLASSIFIERS)]
)
def test_a_new_method_meets_the_best_of_the_papers_and_no_other_newcomer(make, methods):
    scores = {methods[2]: 0.6, "motif_em": 0.7, "weak": 0.5, "strong": 0.9}
    study = make(
        lambda method, **_: scores.get(method, 0.3), 1e-3, methods=(*methods, *list(scores)[1:])
    )
    (verdicts,) = verdict_tables.on_newcomers(Study(study)).verdicts.values()
    assert [(v.claim.label, v.word, round(v.overall.effect, 2)) for v in verdicts] == [
        ("motif_em", "holds", 0.1),
        ("weak", "fails", -0.1),
        ("strong", "holds", 0.3),
    ]


def test_a_setting_that_was_not_searched_gives_no_verdict():
    study = gathered.adaptation()
    for cell in study["cells"]:
        cell["grid"] = [point for point in cell["grid"] if point["settings"].get("beta") == 0.8]
    found = words(study)["this run"]
    assert found["A11a"] == found["A11c"] == "not tested" != found["A11b"]
