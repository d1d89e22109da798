"""Settings that do not suit a dataset, found before any training."""

from collections.abc import Sequence

from leafboard.core.errors import StudyError
from leafboard.core.study import Study, merged_names
from leafboard.core.trial import Candidate, Fold
from leafboard_classifiers import Step, fit_chain
from leafboard_datasets import Dataset

_ROWS_TO_TRY = 500
# Whole groups seldom make exactly the share that a protocol aims for.
_TRAIN_SIZE_SLACK = 0.1


def refuse_unfit(
    dataset: Dataset, folds: Sequence[Fold], chosen: Sequence[Candidate], study: Study
) -> None:
    """Raise a StudyError for a merge, a training size or a chain that cannot work here."""
    merged_names(dataset.name, list(dataset.classes), study.merge)
    available = 1 - min(len(fold.test) for fold in folds) / len(dataset.X)
    for size in filter(None, study.train_size):
        if size > available + _TRAIN_SIZE_SLACK:
            raise StudyError(
                f"--train-size {size:g} is a share of all of {dataset.name}, but its test rows "
                f"leave only {available:.2f}."
            )
    refuse_unfit_chains(dataset, chosen)


def refuse_unfit_chains(dataset: Dataset, chosen: Sequence[Candidate]) -> None:
    """Raise a StudyError for a chain of our own steps that cannot be fitted here."""
    chains = {candidate.training["preprocess"]: candidate.steps for candidate in chosen}
    for text, steps in chains.items():
        if steps and dataset.axis is not None and all(isinstance(step, Step) for step in steps):
            try:
                # Only to see whether it can be fitted. Each trial fits its own.
                fit_chain(
                    steps, dataset.X[:: -(-len(dataset.X) // _ROWS_TO_TRY)], None, dataset.axis
                )
            except ValueError as error:
                raise StudyError(
                    f"--preprocess {text} does not suit {dataset.name}: {error}.\n"
                    "Choose other steps, or --preprocess none."
                ) from None


def skip_reason(candidate: Candidate, dataset: Dataset) -> str | None:
    """Why a candidate cannot take a dataset, if it cannot."""
    own_steps = any(isinstance(step, Step) for step in candidate.steps)
    if (candidate.input == "spectra" or own_steps) and dataset.axis is None:
        these = "features lie on no band axis" if dataset.photos is None else "are photographs"
        return f"needs spectra, and these {these}"
    if candidate.input not in ("feature maps", "images"):
        return None
    if dataset.photos is None:
        return "needs photographs"
    if candidate.training["preprocess"] or candidate.training["augment"]:
        return f"takes {candidate.input}, which --preprocess and --augment cannot treat"
    return None
