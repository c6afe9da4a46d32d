"""Each method that is not the papers', against the best of theirs in the same run."""

from collections.abc import Iterator

from fewsplice.report.claims.ensembles import cases_between
from fewsplice.report.claims.verdict import Case, Claim, Side
from fewsplice.report.study import Study
from fewsplice.report.wording import species


def _by_ratio(study: Study, method: str, budget: str) -> Iterator[Case]:
    rivals = study.methods_from("paper")
    for ratio in study.axis("ratio", budget=budget):
        present = study.axis("method", budget=budget, ratio=ratio)
        means = {
            n: study.mean(budget=budget, ratio=ratio, method=n) for n in present if n in rivals
        }
        if means:
            rival = max(means, key=means.__getitem__)
            sides = (ratio, method), (ratio, rival)
            yield from cases_between(study, budget, f"{method} vs {rival}", f"1:{ratio}", *sides)


def _by_target_and_size(study: Study, method: str) -> Iterator[Case]:
    rivals = study.methods_from("paper")
    for target, features, size, _ in sorted(
        study.keys(method=method), key=lambda key: study.axis("target").index(key[0])
    ):
        if keys := [key for key in study.keys(target=target, size=size) if key[-1] in rivals]:
            rival = max(keys, key=lambda key: study.auprc[key].mean())
            yield Case(
                f"{method} vs {rival[-1]} ({rival[1]})",
                f"{species(target)}, {size:,} labels",
                features,
                Side(target, study.auprc[target, features, size, method]),
                Side(target, study.auprc[rival]),
            )


def claims(study: Study, budget: str = "") -> list[Claim]:
    """`budget` is for the ensembles only."""
    by_ratio = study.name == "ensembles"
    everywhere = "at every ratio" if by_ratio else "for every target and size"
    return [
        Claim(
            method,
            f"Beats the best of the papers' methods {everywhere}.",
            list(
                _by_ratio(study, method, budget) if by_ratio else _by_target_and_size(study, method)
            ),
        )
        for method in study.methods_from("fewsplice", "user")
    ]
