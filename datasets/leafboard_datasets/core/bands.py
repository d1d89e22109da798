"""Tell from the headers which columns are bands, and where each lies on the axis."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from leafboard_datasets.core.arrays import Floats, Mask

Family = dict[int, float]
"""Columns whose headers differ only in their number, each with that number."""

_BAND = re.compile(
    r"(?P<prefix>\D*?)(?P<number>(?:^-)?\d+(?:[.,_]\d+)?(?:e[-+]?\d+)?)"
    r"(?P<suffix>\D*(?:cm\W{0,2}1\W*|1/cm\W*)?)"
)
_SPECTRAL = re.compile(r"|[xbrw]|wl|wn|nm|.*(wave|wvl|band|chan|refl|abs|spec[^i]|nir|lambda).*")
_METADATA = re.compile(
    r"unnamed|id|rep(l|licate|eat|etition)?|year|date|day|week|time|plot|block|site|batch|trial"
    r"|sample|plant|leaf|label|class|group|fold|split|note|comment|level"
)
_AXIS_NAME = re.compile(
    r"(?i)\W*(wave|wvl|lambda|λ|freq|raman|(wl|wn|nm|cm|bands?|channel|shift|x)(\b|_))"
)
_UNITS = {
    "1/cm": r"cm\W{0,2}1|cm⁻¹|1/cm|wave.?number",
    "nm": r"(?<![a-z])nm(?![a-z])|nanomet",
    "micrometers": r"(?<![a-z])[µμu]m(?![a-z])|microm|micron",
}


class Band(NamedTuple):
    """A header such as "Wave_400 nm": ("wave", "nm", 400.0)."""

    prefix: str
    suffix: str
    position: float


def parse_band(header: str) -> Band | None:
    """The parts of a header that holds exactly one number, a unit such as cm-1 aside."""
    match = _BAND.fullmatch(header.casefold())
    if match is None:
        return None
    prefix, suffix = (re.sub(r"[\W_]", "", match[part]) for part in ("prefix", "suffix"))
    return Band(prefix, suffix, float(re.sub("[,_]", ".", match["number"])))


def unit_in(name: str) -> str | None:
    """The unit of a band axis that a name mentions, such as "Wavenumber (cm-1)"."""
    return next((unit for unit, usual in _UNITS.items() if re.search(usual, name.lower())), None)


def is_axis_name(name: str) -> bool:
    """Whether this names a band axis, and not one band."""
    bare = re.sub(_UNITS["1/cm"], "cm", name.lower())
    return bool(_AXIS_NAME.match(name) or unit_in(name)) and not parse_band(bare)


def is_ordered(positions: ArrayLike) -> bool:
    """Whether these could be an axis: they rise or fall, but for a detector's step back."""
    steps = np.sign(np.diff(positions))
    return bool(len(steps) >= 2 and steps.all() and abs(steps.sum()) >= 0.6 * len(steps))


def is_even(positions: ArrayLike) -> bool:
    """Whether most steps are nearly as long as the last, unlike those of sorted measurements."""
    steps = np.abs(np.diff(positions))
    return bool(np.mean(np.abs(np.diff(steps)) <= 0.25 * steps[1:]) >= 0.7)


def onward(axis: Floats) -> Mask:
    """The bands to keep where an axis steps back: of two detectors that overlap, the lower's."""
    step = 1 if axis[0] < axis[-1] else -1
    rising = axis[::step]
    return np.r_[True, rising[1:] > np.maximum.accumulate(rising)[:-1]][::step]


def families(headers: Sequence[str]) -> list[Family]:
    """The sets of columns that could be the bands, largest first."""
    found: dict[tuple[str, str], Family] = defaultdict(dict)
    for j, band in enumerate(map(parse_band, headers)):
        if band and not _METADATA.fullmatch(band.prefix):
            found[band.prefix, band.suffix][j] = band.position
    axes = {name: _without_strays(family) for name, family in found.items() if len(family) >= 3}
    axes = {name: family for name, family in axes.items() if len(family) >= 3}
    # trait1, trait2, ... are bands only where nothing else is, and they are most of the table.
    likely = [f for (prefix, _), f in axes.items() if _SPECTRAL.fullmatch(prefix) or _is_axis(f)]
    counting = [f for f in axes.values() if len(f) >= 10 or 2 * len(f) > len(headers)]
    return sorted(likely or counting, key=len, reverse=True)


def _is_axis(family: Family) -> bool:
    return min(family.values()) > 1 and not all(map(_is_year, family.values()))


def _without_strays(family: Family) -> Family:
    """Drop numbered columns that stand apart from the axis, such as a harvest called 2019."""
    runs = [
        {j: family[j] for _, j in run}
        for _, run in itertools.groupby(enumerate(family), lambda pair: pair[1] - pair[0])
    ]
    main = max(runs, key=len)
    step = float(np.median(np.diff(sorted(main.values())))) if len(main) > 1 else np.inf
    parts = [_trimmed(run) for run in runs if run is main or _continues(run, main, step)]
    return {j: position for part in parts for j, position in part.items()}


def _continues(run: Family, main: Family, step: float) -> bool:
    """Whether columns cut off from the main run, by the label for one, belong to its axis."""
    own, others = list(run.values()), list(main.values())
    if _are_years(own, step):
        others = [others[0] if min(run) < min(main) else others[-1]]
    elif len(own) >= 10:
        return True
    return bool(0 < np.abs(np.subtract.outer(own, others)).min() <= 3 * step)


def _trimmed(run: Family) -> Family:
    """Drop years, and counters such as 1, 2, 3, that either end reaches only by a jump."""
    columns = list(run)
    for _ in range(2):
        strays = list(itertools.takewhile(_may_stray, (run[j] for j in columns)))
        steps = np.abs(np.diff([run[j] for j in columns[max(len(strays) - 1, 0) :]]))
        if strays and len(steps) > 2:
            step = float(np.median(steps[1:]))
            least = np.inf if all(map(_is_year, strays)) else 100
            if steps[0] > max(0 if _are_years(strays, step) else least, 3 * step):
                columns = columns[len(strays) :]
        columns.reverse()
    return {j: run[j] for j in columns}


def _may_stray(position: float) -> bool:
    return _is_year(position) or position in range(10)


def _are_years(positions: list[float], step: float) -> bool:
    """Bands lie from 1980 to 2050 too, but there they are spaced like the rest of their axis."""
    alike = np.allclose(np.abs(np.diff(positions)), abs(step))
    are_bands = alike and len(positions) >= (15 if abs(step) == 1 else 2)
    return all(map(_is_year, positions)) and not are_bands


def _is_year(position: float) -> bool:
    return position.is_integer() and 1980 <= position <= 2050


def is_numbered(axis: Floats) -> bool:
    """Whether an ascending axis only counts its bands, as an array's does."""
    steps = np.diff(axis)
    return bool(
        axis[0] in (0, 1) and not (steps % 1).any() and 2 * (steps == 1).sum() >= len(steps)
    )


def band_columns(headers: Sequence[str]) -> set[int]:
    """The columns of every set that is so large that it can only be bands."""
    return {j for family in families(headers) if len(family) >= 10 for j in family}
