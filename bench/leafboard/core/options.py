"""Every option of the harness. Flags, keywords, study files, baselines and keys follow from here.

`leafboard_datasets` has those for reading data, and explains their form. `--help` imports this
module, so it must stay quick to import.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypedDict

from annotated_types import Ge, Gt, Interval

from leafboard_classifiers import VALIDATION_SHARE
from leafboard_datasets import File, Option, ReadingOptions, SourceOptions, declared

Protocol = Literal["given", "kfold", "holdout", "fixed-test"]
PROTOCOLS: dict[Protocol, str] = {
    "given": "the data's own split column: train and test, or fold numbers",
    "kfold": "stratified k-fold, by group where there are groups",
    "holdout": "one stratified 70/30 split, by group where there are groups",
    "fixed-test": "one test set, given or 30%; k-fold on the rest gives training and validation",
}
AUTO = "auto"
"""As a chain, or as its last step: the steps that tuning chooses."""
FOLDED = ("kfold", "fixed-test")


def _grid(metavar: str, default: Any, kind: Any, **limits: Any) -> Option:
    """A training option. `CandidateModel` gets it by name, if it has such a parameter."""
    stored = Annotated[kind, Interval(**limits)]
    return Option(metavar, default, commas=True, per_candidate=True, stored=stored)


class ModelOptions(TypedDict, total=False):
    """What is compared."""

    models: Annotated[Any, Option("A,B", ["quick"], repeats=True, commas=True)]
    """Names, presets, module:Class or file.py:Class. Default: quick."""


class TrainingOptions(TypedDict, total=False):
    """How a classifier is trained."""

    settings: Annotated[
        Mapping[str, Mapping[str, Any]] | None,
        Option("MODEL.PARAM=VALUE", {}, "--set", repeats=True, stored=dict[str, dict[str, Any]]),
    ]
    """Change the settings of a model, a family or "all"."""
    preprocess: Annotated[Any, Option("STEP,STEP", "", repeats=True, per_candidate=True)]
    """A chain of steps, such as "snv,d1" or "paper"; "auto" chooses one."""
    augment: Annotated[int | Sequence[int] | None, _grid("N", 0, int, ge=0, le=100)]
    """Add this many blends for each training spectrum."""
    validation: Annotated[
        float | Sequence[float] | None, _grid("SHARE", VALIDATION_SHARE, float, gt=0, lt=0.5)
    ]
    """The share of the training rows for models that validate. Default: 0.1."""
    tune: Annotated[bool | Sequence[bool] | None, Option("", True, per_candidate=True, stored=bool)]
    """Choose each built-in model's input and main settings within its training rows."""
    seed: Annotated[int | None, Option("N", 0, stored=Annotated[int, Ge(0)])]
    """Decides every split and every model's randomness. Default: 0."""


class ProtocolOptions(TypedDict, total=False):
    """How classifiers are tested."""

    train_size: Annotated[
        float | Sequence[float | None] | None, _grid("SHARE", None, float | None, gt=0, le=1)
    ]
    """Train on this share of all the data. The test rows stay the same."""
    protocol: Annotated[Protocol | None, Option("NAME")]
    """given, kfold, holdout or fixed-test. Default: given, else kfold."""
    folds: Annotated[int | None, Option("K", stored=Annotated[int, Ge(2)])]
    """The number of folds. Default: 5, or fewer where there are fewer groups."""
    repeats: Annotated[int | None, Option("R", 1, stored=Annotated[int, Interval(ge=1, le=1000)])]
    """Repeat the protocol, with new folds and seeds."""
    merge: Annotated[Mapping[str, Sequence[Any]] | None, Option("NAME=A,B", {}, repeats=True)]
    """Score these classes as one."""
    rank_by: Annotated[str | None, Option("METRIC", "ccr")]
    """The metric that ranks, such as f_score, auc or log_loss. Default: ccr."""


class BackboneOptions(TypedDict, total=False):
    """What turns photographs into features."""

    backbone: Annotated[str | Sequence[str] | None, _grid("NAME[:SIZE]", None, str | None)]
    """For photographs: the pretrained network."""


class WeightsOptions(TypedDict, total=False):
    """Where that network comes from."""

    weights: Annotated[File, Option("FILE", path=True)]
    """For photographs: a local file of that network's weights. Default: a download."""


class StudyOptions(
    ReadingOptions, ModelOptions, TrainingOptions, ProtocolOptions, BackboneOptions, WeightsOptions
):
    """Everything that decides a leaderboard."""


class WorkerOptions(TypedDict, total=False):
    """How trials are run."""

    jobs: Annotated[int | None, Option("N", stored=Annotated[int, Ge(1)])]
    """Worker processes. Default: one for each core, as memory allows."""
    timeout: Annotated[
        float | None, Option("SECONDS", stored=Annotated[float, Gt(0), Interval(le=1e9)])
    ]
    """Stop any trial after this many seconds."""


class RunOptions(WorkerOptions, total=False):
    """Everything that never changes a result."""

    scheduler: Annotated[str | None, Option("ADDRESS")]
    """Run on the workers of the Dask scheduler at this address."""
    cache: Annotated[bool | None, Option("", True)]
    """Reuse finished trials, and keep new ones."""
    out: Annotated[File, Option("DIR", path=True)]
    """The folder for the results. The command's default is one in leafboard-results."""
    report: Annotated[bool | None, Option("", True)]
    """Draw the figures and report.html in that folder."""
    explain: Annotated[bool | None, Option("", False)]
    """Also find what each model looked at. It takes longer."""
    progress: Annotated[bool | None, Option(None, True)]
    """Show progress on standard error."""


class CompareOptions(StudyOptions, RunOptions):
    """The options of `compare` and `leafboard run`."""


class FitOptions(ReadingOptions, TrainingOptions, BackboneOptions, WeightsOptions, total=False):
    """The options of `fit`."""

    bands_of: Annotated[Any, Option("DATA")]
    """Train on the bands of this other data, which the model is for."""


class PredictOptions(SourceOptions, WeightsOptions, total=False):
    """The options of `predict`."""

    scale: Annotated[float | None, Option("FACTOR")]
    """Multiply the values by this first: 100 makes fractions percent."""


TRAINING = {name: o.default for name, o in declared(StudyOptions).items() if o.per_candidate}
"""The options of which each candidate has its own value, with their defaults."""
PATHS = tuple(name for name, option in declared(StudyOptions).items() if option.path)
