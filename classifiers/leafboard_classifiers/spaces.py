"""What tuning tries for each built-in classifier, as data."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Space:
    """What tuning tries for a classifier. Its budget is `inputs` times the points of the `grid`.

    Attributes:
        grid: The values to try for each setting.
        whitened: Settings that suit a whitened input.
        inputs: On how many inputs, the best by a cheap probe, the model itself is tried. With one,
            and nothing else to try, the probe alone decides.
        per_band: Settings whose values are divided by the number of bands.
        shortcut: A name in `tuning.shortcuts`, for a model whose settings can share their work.
        fixed: Settings that are better than the published ones on any input.
        unprocessed: Also try the values as they are, in case the probe misjudges this model.
        short: Settings that shorten its fits on the inner folds.
        wider: More values for the grid on an input that is given, and so perhaps not whitened.
        frees: For a setting that the user gives, others that would then overrule it or clash.
    """

    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    whitened: Mapping[str, Any] = field(default_factory=dict)
    inputs: int = 1
    per_band: tuple[str, ...] = ()
    shortcut: str | None = None
    fixed: Mapping[str, Any] = field(default_factory=dict)
    unprocessed: bool = False
    short: Mapping[str, Any] = field(default_factory=dict)
    wider: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    frees: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def names(self) -> set[str]:
        """The settings that it decides."""
        return {*self.grid, *self.whitened, *self.fixed}

    def widened(self) -> Space:
        """The space for an input that is given."""
        grid = {name: (*values, *self.wider.get(name, ())) for name, values in self.grid.items()}
        return replace(self, grid=grid)

    def without(self, given: Collection[str]) -> Space:
        """The space that leaves these settings as they were given."""
        left = {*given, *(other for name in given for other in self.frees.get(name, ()))}
        own: dict[str, Any] = {
            part: {name: value for name, value in getattr(self, part).items() if name not in left}
            for part in ("grid", "whitened", "fixed", "short")
        }
        return replace(self, **own)


# Standardising again would undo the whitening.
_AS_IT_IS = {"scale": False}
_COVARIANCE = ("solver", "shrinkage")

LDA = Space(
    # Unshrunk, its own covariance would undo the whitening's ridge.
    whitened={"solver": "lsqr", "shrinkage": 0.6},
    inputs=4,
    frees=dict.fromkeys(("solver", "covariance_estimator", "tol"), _COVARIANCE),
)
SHRINKAGE_LDA = Space(inputs=4)
PLS_DA = Space(
    {"components": (2, 4, 8, 16, 32)},
    {**_AS_IT_IS, "rule": "nearest"},
    inputs=4,
    frees={"max_components": ("components",)},
)
LOGISTIC = Space(
    {"C": (3, 30, 300)}, _AS_IT_IS, inputs=4, per_band=("C",), wider={"C": (3000, 30000)}
)
SVM = Space(
    {"C": (1, 10)},
    _AS_IT_IS,
    inputs=8,
    per_band=("C",),
    shortcut="linear-svm",
    unprocessed=True,
    wider={"C": (100, 1000, 10000)},
)
RBF_SVM = Space(
    {"gamma": (0.1, 0.5, 2), "C": (3, 30)},
    _AS_IT_IS,
    inputs=6,
    per_band=("gamma",),
    shortcut="radial-svm",
    unprocessed=True,
    wider={"gamma": (0.02,), "C": (300, 3000)},
)
KNN = Space(
    {"n_neighbors": (1, 5, 15, 31)}, _AS_IT_IS, inputs=16, shortcut="neighbours", unprocessed=True
)
FOREST = Space(fixed={"n_estimators": 300}, unprocessed=True, short={"n_estimators": 30})
BOOSTING = Space(
    fixed={"max_features": 0.1}, unprocessed=True, short={"max_iter": 10, "learning_rate": 0.3}
)
ANN = Space(whitened={**_AS_IT_IS, "decay": 0.002, "epochs": 100}, fixed={"refits": 3})

# On all the training rows, where early stopping would give some up.
_ONE_CYCLE = {"patience": None, "one_cycle": True, "batch_size": 16, "smoothing": 0.1}
_FREED = {"epochs": ("min_steps",), "patience": ("epochs", "min_steps", "one_cycle")}


def cnn(learning_rate: float) -> Space:
    """A convolutional network's training. A whitened input is learned sooner, and bears noise."""
    start = {"linear_start": True, "pad": True, "learning_rate": learning_rate}
    return Space(
        whitened={**_AS_IT_IS, "noise": 0.9, "epochs": 10, "min_steps": 300},
        fixed={**_ONE_CYCLE, **start, "epochs": 30, "min_steps": 900},
        frees=_FREED,
    )


_BANDS_AS_NODES = {"nodes": "bands", "regions": 16, "graph": "neighbours"}
GCN = Space(
    whitened={**_AS_IT_IS, "noise": 0.9, "epochs": 20, "min_steps": 600},
    fixed={
        **_ONE_CYCLE,
        **_BANDS_AS_NODES,
        "learning_rate": 0.003,
        "epochs": 60,
        "min_steps": 1800,
    },
    frees=_FREED | dict.fromkeys(("architecture", "levels"), ("nodes", "regions")),
)
