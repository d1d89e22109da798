"""`leafboard fit` and `leafboard predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leafboard.cli.common import Data, Texts, command, option
from leafboard.core.options import FitOptions, PredictOptions

if TYPE_CHECKING:
    import pandas as pd
    from rich.table import Table


@command(FitOptions)
def fit(
    data: Data,
    model: Annotated[str, option("NAME", "A name, module:Class or file.py:Class.", "--model")],
    out: Annotated[Path, option("FILE", "Where the model goes, such as rust.leafboard.")],
    **flags: Any,
) -> None:
    """Train one classifier on all the data, and save it with its preprocessing.

    Exits with 1 if the training failed, and with 2 on bad input.
    """
    from leafboard.fitting.api import fit_study

    fit_study(flags | {"data": data, "models": model}, out, progress=True)


@command(PredictOptions)
def predict(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A model from `leafboard fit`.")],
    data: Data,
    out: Annotated[Path, option("CSV", "Where the predictions go. A cube's map goes beside it.")],
    trust: Annotated[
        Texts, option("MODULE:CLASS", "Let the model use this plug-in, and so run its code.")
    ] = None,
    **flags: Any,
) -> None:
    """Classify new samples with a saved model, or map a cube."""
    from leafboard.console.terminal import console, say
    from leafboard.predict.model import load_model

    model = load_model(file, trust or ())
    say(f"The model is {model}.")
    console().print(_counts(model.predict(data, out=out, **flags)))


def _counts(predictions: pd.DataFrame) -> Table:
    from leafboard.console.terminal import table

    far = predictions.groupby("predicted", observed=False)["far"]
    rows = [
        (name, f"{count:,}", f"{flagged:,}")
        for (name, count), flagged in zip(far.count().items(), far.sum(), strict=True)
    ]
    return table(["Class", "Samples", "Far"], rows, numeric=["Samples", "Far"])
