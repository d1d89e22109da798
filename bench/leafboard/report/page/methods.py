"""A methods paragraph, written from what the run did."""

from collections.abc import Iterator
from typing import Any

from leafboard.audit.precautions import RUNS
from leafboard.core.metrics import METRIC_NAMES
from leafboard.core.options import AUTO
from leafboard.core.trial import given_chain, is_tuned
from leafboard.report.figures.scorecard import Scorecard
from leafboard.report.findings import open_leaks
from leafboard.report.summary import describe_dataset, describe_protocol
from leafboard_classifiers import BUILT_IN
from leafboard_datasets import counted, listed

_DESCRIBED = {entry.name: entry for entry in BUILT_IN}


def methods(cards: list[Scorecard], manifest: dict[str, Any]) -> str:
    """What was compared, on what, and how it was judged."""
    rows = [outcome.row for card in cards for outcome in card.standings.ok.values()]
    if not rows:
        return ""
    parts = [*_models(rows, manifest), *_data(cards, manifest["study"]), *_training(rows)]
    return " ".join([*parts, *_statistics(cards)])


def _models(rows: list[dict[str, Any]], manifest: dict[str, Any]) -> Iterator[str]:
    models = dict.fromkeys(map(_model, rows))
    candidates = len({row["candidate"] for row in rows})
    variants = f", in {candidates} configurations," if candidates > len(models) else ""
    versions = manifest["versions"]
    yield (
        f"We {'compared' if candidates > 1 else 'evaluated'} {counted(len(models), 'classifier')}"
        f"{variants} with leafboard {versions['leafboard']} (Python {versions['python']}, "
        f"scikit-learn {versions['scikit-learn']}, seed {manifest['study']['seed']}): "
        f"{listed(list(models), 40)}."
    )
    built_in = [_DESCRIBED[row["source"]] for row in rows if row["source"] in _DESCRIBED]
    if papers := sorted({entry.paper for entry in built_in if entry.family != "classic"} - {""}):
        yield f"The networks follow {listed(papers)}."


def _model(row: dict[str, Any]) -> str:
    entry = _DESCRIBED.get(row["source"])
    return f"{row['model']} ({entry.summary})" if entry else str(row["model"])


def _data(cards: list[Scorecard], study: dict[str, Any]) -> Iterator[str]:
    for card in cards:
        facts = card.truth.facts
        size = describe_dataset(facts).removeprefix(f"{facts['name']}: ")
        yield f"The dataset {facts['name']} ({size}) was tested on {describe_protocol(facts)}."
        if facts["protocol"] == "fixed-test":
            yield "Each fit was validated on one of those folds and trained on the others."
        if facts["grouped_by"] not in (None, "as given", RUNS):
            yield f"The groups were given by {facts['grouped_by']}."
        if facts["audit"]["screened"] and facts["audit"]["ruined_scans"]:
            yield "Grossly aberrant scans, judged within each training fold, were not trained on."
        if leaks := list(open_leaks(facts)):
            yield f"Its scores are probably too high, because {', and '.join(leaks)}."
    for name, members in study["merge"].items():
        yield f"The classes {listed(members)} were learned apart and scored as one, {name}."


def _training(rows: list[dict[str, Any]]) -> Iterator[str]:
    def used(key: str) -> list[Any]:
        return list(dict.fromkeys(row.get(key) for row in rows))

    if tuned := [row["model"] for row in rows if is_tuned(row)]:
        yield (
            f"Within each training fold, {listed(list(dict.fromkeys(tuned)), 40)} had any settings "
            "that were left open chosen by the Brier score on four inner folds of whole groups."
        )
    if any(chain != given_chain(chain) for chain in used("preprocess")):
        yield (
            "Inputs were chosen on those inner folds too, from a shortlist that a discriminant "
            "analysis made: the values or, for spectra, their logarithm or a Savitzky-Golay "
            "derivative, whitened within classes at one of seven strengths, with or without vector "
            "normalisation."
        )
    if any(chains := [given_chain(chain) for chain in used("preprocess") if chain != AUTO]):
        named = [chain.replace(",", " + ") or "none" for chain in chains]
        yield f"The preprocessing was {' or '.join(named)}."
    if any(backbones := used("backbone")):
        yield f"Photographs were read by the pretrained backbone {' or '.join(backbones)}."
    if any(blends := used("augment")):
        counts = " or ".join(map(str, blends))
        yield f"For each training sample, {counts} blends with another of its class were added."
    if sizes := [f"{size:.0%}" for size in used("train_size") if size]:
        yield f"Training was limited to {' or '.join(sizes)} of the samples."
    yield (
        "Every model had the same splits, and everything learned from data, including scaling, "
        "early stopping and any search, used the training fold alone."
    )


def _statistics(cards: list[Scorecard]) -> Iterator[str]:
    metric = cards[0].standings.metric
    name = "the correct classification rate (CCR)" if metric == "ccr" else METRIC_NAMES[metric]
    interval = "Korn-Graubard" if metric == "ccr" else "bootstrap"
    units = {"sample" if card.truth.groups is None else "group" for card in cards}
    unit = units.pop() if len(units) == 1 else "group, or else the sample,"
    yield (
        f"Models were scored by {name}, with 95% {interval} intervals that take the {unit} as the "
        "independent unit and the fitted models as fixed. Recall, specificity, precision, F-score "
        "and AUC are one-versus-rest and macro-averaged."
    )
    if any(len(card.ranked) > 1 for card in cards):
        yield (
            "Pairs of models were compared by a sign-flip permutation test on the same units, with "
            "the family-wise error rate held at 5% by the maximum statistic."
        )
        if len(cards) > 1:
            yield (
                "Across datasets they were compared by mean rank and Wilcoxon's signed-rank test "
                "with Holm's correction (Demšar 2006)."
            )
