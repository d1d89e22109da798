"""Hold a few of the new samples against the training data, before classifying any."""

import numpy as np

from leafboard.modelfile.domain import Domain
from leafboard.predict.matching import Match
from leafboard_classifiers import Floats
from leafboard_datasets import DataError

_SCALES = (100, 0.01, 10_000, 0.0001)
_HARDLY_ANY, _MANY = 0.02, 0.2
_NOTABLE_RATIO = 5


def settled(
    source: str, matches: list[Match], glimpse: Floats, domain: Domain, scale: float | None
) -> Match:
    """The match that brings the glimpse nearest the training data. Other units are refused."""

    def distances(match: Match, factor: float) -> Floats:
        return np.asarray(domain.distance(match._replace(scale=factor).apply(glimpse)[0]), float)

    usable = [match for match in matches if len(distances(match, 1))]
    if not usable:
        return matches[0]._replace(scale=scale or 1)
    best = min(usable, key=lambda match: float(np.median(distances(match, scale or 1))))
    if scale is not None or np.mean(distances(best, 1) <= 1) > _HARDLY_ANY:
        return best._replace(scale=scale or 1)
    near, factor = max((np.mean(distances(m, f) <= 1), f) for m in usable for f in _SCALES)
    if near >= _MANY:
        raise DataError(
            f"The values of {source} are {_times(1 / factor)} the training data's, as when one is "
            f"in percent and the other in fractions. Convert them with --scale {factor:g}, or take "
            "them as they are with --scale 1."
        )
    ratio = domain.size_ratio(best.apply(glimpse)[0])
    if 1 / _NOTABLE_RATIO < ratio < _NOTABLE_RATIO:
        return best
    note = f"The values are about {_times(ratio)} the training data's. --scale converts units."
    return best._replace(notes=(*best.notes, note))


def _times(ratio: float) -> str:
    factor = f"{float(f'{max(ratio, 1 / ratio):.2g}'):,g}"
    return f"{factor} times {'larger' if ratio > 1 else 'smaller'} than"
