"""Objects that are not ours go through skops, which builds only the types that it is allowed."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from leafboard.core.portable import command_line
from leafboard_classifiers import MODULE_PREFIX, STORED_NAMES, ModelError, imported
from leafboard_datasets import listed

# skops itself allows scikit-learn's estimators. These are the passive parts that they hold.
_PARTS = {
    "numpy": "dtype",
    "scipy.sparse._csr": "csr_array",
    "sklearn.calibration": "_CalibratedClassifier _SigmoidCalibration _TemperatureScaling",
    "sklearn.ensemble._hist_gradient_boosting.predictor": "TreePredictor",
    "sklearn.feature_selection._mutual_info": "mutual_info_classif",
    "sklearn.feature_selection._univariate_selection": "chi2 f_classif",
    "sklearn.gaussian_process._gpc": "_BinaryGaussianProcessClassifierLaplace",
    "sklearn.gaussian_process.kernels": "ConstantKernel Matern Product RBF Sum WhiteKernel",
    "sklearn.metrics._classification": "accuracy_score balanced_accuracy_score f1_score log_loss",
    "sklearn.metrics._dist_metrics": "EuclideanDistance64 ManhattanDistance64",
    "sklearn.metrics._scorer": "_CurveScorer _PassthroughScorer _Scorer",
    "sklearn.model_selection._split": (
        "GroupKFold KFold StratifiedGroupKFold StratifiedKFold _CVIterableWrapper"
    ),
    "sklearn.multiclass": "_ConstantPredictor",
    "sklearn.neighbors._ball_tree": "BallTree",
    "sklearn.neighbors._kd_tree": "KDTree",
    "sklearn.neural_network._stochastic_optimizers": "AdamOptimizer SGDOptimizer",
    "sklearn.tree._tree": "Tree",
    "sklearn.utils._bunch": "Bunch",
    "sklearn.utils._metadata_requests": "MetadataRequest MethodMetadataRequest",
}
ALLOWED = (
    *(f"{module}.{name}" for module, names in _PARTS.items() for name in names.split()),
    *(target.replace(":", ".") for target in STORED_NAMES.values()),
)

PlugIns = Mapping[str, str]
"""The types outside ALLOWED: what `--trust` calls each, and what skops calls it."""


def dumped(value: Any) -> tuple[bytes, PlugIns]:
    """The value as a skops file, and the plug-ins in it."""
    from skops import io

    data: bytes = io.dumps(value)
    return data, {_target(n): n for n in io.get_untrusted_types(data=data) if n not in ALLOWED}


def restored(data: bytes, trusted: Sequence[str]) -> Any:
    """The value in a skops file that holds only allowed and `trusted` types."""
    from skops import io

    return io.loads(data, trusted=[*ALLOWED, *trusted])


@contextmanager
def trusting(source: str, needed: PlugIns, trust: Sequence[Any]) -> Iterator[list[str]]:
    """Import what the user trusts, never what the file names. Gives skops's names for those."""
    granted, aliases = [], {}
    # A plug-in's file comes first, since it makes its neighbours importable.
    for target in sorted(trust, key=lambda target: ".py:" not in str(target)):
        if isinstance(target, str) and ":" not in target:
            raise ModelError(f'--trust takes module:Class or file.py:Class, not "{target}".')
        kind = imported(target) if isinstance(target, str) else target
        if not hasattr(kind, "__name__"):
            raise ModelError(f"--trust takes a class or a function, and {target} is neither.")
        granted.append(f"{kind.__module__}.{kind.__name__}")
        # A file's module is named after its place and its text, which may both have changed.
        module = needed.get(_target(granted[-1]), "").rpartition(".")[0]
        if module.startswith(MODULE_PREFIX) and kind.__module__.startswith(MODULE_PREFIX):
            aliases[module] = sys.modules[kind.__module__]
            granted.append(f"{module}.{kind.__name__}")
    if missing := [target for target, name in needed.items() if name not in granted]:
        raise ModelError(
            f"{source} needs code that is neither leafboard's nor scikit-learn's: "
            f"{listed(missing)}. Loading would run it. If you trust that code and whoever made "
            f"this file, add: {trust_flags(missing)}"
        )
    displaced = {name: sys.modules[name] for name in aliases if name in sys.modules}
    sys.modules.update(aliases)
    try:
        yield granted
    finally:
        for name in aliases:
            del sys.modules[name]
        sys.modules.update(displaced)


def trust_flags(targets: Sequence[str]) -> str:
    """The flags that trust these targets, safe to paste into a shell."""
    return command_line(word for target in targets for word in ("--trust", target))


def _target(name: str) -> str:
    module, _, attribute = name.rpartition(".")
    if module.startswith(MODULE_PREFIX):
        module = Path(sys.modules[module].__file__ or module).name
    return f"{module}:{attribute}"
